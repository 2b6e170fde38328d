"""Drawing a layer's weights, with a variance that suits how many values go into a unit and out of one."""

from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
import sympy

from symnet.model.layer import Layer, neutral
from symnet.model.numbers import Floats
from symnet.model.roles import Role

FAN_IN, FAN_OUT = sympy.symbols("fan_in fan_out", positive=True)
SCHEMES = ("default", "he", "xavier")


def variance(scheme: str, fan_in: Any = FAN_IN, fan_out: Any = FAN_OUT) -> Any:
    """Of symbols, or of numbers."""
    return {"default": 1 / fan_in, "he": 2 / fan_in, "xavier": 2 / (fan_in + fan_out)}[scheme]


def drawn(layer: Layer, scheme: str, rng: "np.random.Generator") -> dict[Role, Floats]:
    """Normal weights, and biases: by default drawn like them, and else zero."""
    if layer.kind.starts_neutral:
        return dict(zip(layer.parameter_shapes, neutral(layer.shapes), strict=False))
    found = {}
    for part in layer.parts:
        units, *sources = part.stored.get(part.roles[0], (1,))
        fan_in, fan_out = Fraction(prod(sources)), Fraction(units * prod(sources[1:]))
        spread = float(1 / variance(scheme, fan_in, fan_out)) ** -0.5
        for role, shape in part.shapes.items():
            is_drawn = role == part.roles[0] or scheme == "default"
            found[role] = rng.normal(0, spread, shape) if is_drawn else np.zeros(shape)
    return found
