"""Drawing a layer's weights, with a variance that suits how many values go into a unit and out of one."""

from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
import sympy

from symnet.model.layer import Layer, neutral
from symnet.model.numbers import Floats

FAN_IN, FAN_OUT = sympy.symbols("fan_in fan_out", positive=True)
SCHEMES = ("default", "he", "xavier")


def variance(scheme: str, fan_in: Any = FAN_IN, fan_out: Any = FAN_OUT) -> Any:
    """Of symbols, or of numbers."""
    return {"default": 1 / fan_in, "he": 2 / fan_in, "xavier": 2 / (fan_in + fan_out)}[scheme]


def drawn(layer: Layer, scheme: str, rng: "np.random.Generator") -> tuple[Floats | None, Floats | None]:
    """Normal weights, and a bias: by default drawn like them, and else zero."""
    shape, bias = layer.shapes.weights, layer.shapes.bias if layer.has_bias else None
    if layer.kind.starts_neutral:
        ones, zeros = neutral(layer.shapes)
        return ones, zeros if layer.has_bias else None
    fan_in, fan_out = prod((shape or ())[1:]), (shape or (1,))[0] * prod((shape or ())[2:])
    spread = float(1 / variance(scheme, Fraction(fan_in), Fraction(fan_out))) ** -0.5
    weights = None if shape is None else rng.normal(0, spread, shape)
    if bias is None:
        return weights, None
    return weights, rng.normal(0, spread, bias) if scheme == "default" else np.zeros(bias)
