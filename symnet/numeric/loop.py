"""A layer as a plain loop over the stored weights. It is the second opinion in verification, so it
shares no code with the equations or the compiled function: each activation is typed again here."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symnet.model.activations import settings
from symnet.model.layer import Layer
from symnet.numeric.loop_kinds import IN_TRAINING, Values
from symnet.numeric.loop_kinds import TOTALS as TOTALS


def _sigmoid(z: float) -> float:
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


FUNCTIONS: dict[str, Callable[..., float]] = {
    "step": lambda z: 1.0 if z > 0 else 0.0,
    "heaviside": lambda z: 1.0 if z >= 0 else 0.0,
    "linear": lambda z: z,
    "relu": lambda z: z if z > 0 else 0.0,
    "leaky_relu": lambda z, slope: z if z > 0 else slope * z,
    "elu": lambda z, alpha: z if z >= 0 else alpha * math.expm1(z),
    "tanh": math.tanh,
    "sigmoid": _sigmoid,
    "softplus": lambda z: z + math.log1p(math.exp(-z)) if z > 0 else math.log1p(math.exp(z)),
    "gelu": lambda z: z * math.erfc(-z / math.sqrt(2)) / 2,
    "silu": lambda z: z * _sigmoid(z),
}


def loop_totals(layer: Layer, values: Values, units: Sequence[Any]) -> Any:
    """The layer before its activation, from the units of all earlier layers, in numbers of any type."""
    totals = TOTALS[layer.kind.name](layer, values, units[-1])
    return totals if layer.skip is None else totals + units[layer.skip]


def loop_in_training(layers: Sequence[Layer], parameters: Sequence[Values], inputs: Any, masks: Any) -> Any:
    """The outputs of a batch. Each layer has its `parameters`, and perhaps `masks`."""
    units = [[example] for example in inputs]
    for k, (layer, values) in enumerate(zip(layers, parameters, strict=True), 1):
        if layer.kind.name in IN_TRAINING:
            sources = np.array([own[-1] for own in units])
            totals = IN_TRAINING[layer.kind.name](layer, values, sources, masks.get(k))
            if layer.skip is not None:
                totals = totals + np.array([own[layer.skip] for own in units])
        else:
            totals = [loop_totals(layer, values, own) for own in units]
        for own, total in zip(units, totals, strict=True):
            own.append(loop_units(layer, total, own))
    return np.array([own[-1] for own in units])


def loop_units(layer: Layer, totals: Any, units: Sequence[Any]) -> Any:
    activated = np.reshape(_activated(layer, totals.ravel().tolist()), totals.shape)
    return activated if layer.skip_after is None else activated + units[layer.skip_after]


def _activated(layer: Layer, totals: list[float]) -> list[float]:
    if layer.activation.name == "softmax":
        top = max(totals)
        powers = [math.exp(z - top) for z in totals]
        total = math.fsum(powers)
        return [power / total for power in powers]
    if layer.activation.name not in FUNCTIONS:  # a custom one has only its definition
        return [float(layer.activation(z).evalf(30)) for z in totals]
    values = [float(value) for value in settings(layer.activation).values()]
    return [FUNCTIONS[layer.activation.name](z, *values) for z in totals]
