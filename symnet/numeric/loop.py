"""A layer as a plain loop over the stored weights. It is the second opinion in verification, so it
shares no code with the equations or the compiled function: each kind and activation is typed again here."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symnet.model.activations import settings
from symnet.model.layer import Layer
from symnet.model.numbers import exact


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


def _dense(_: Layer, weights: Any, bias: Any, source: Any) -> Any:
    return np.array([row @ source for row in weights]) + bias


def _conv(layer: Layer, weights: Any, bias: Any, source: Any) -> Any:
    kind: Any = layer.kind
    padded, length = np.pad(source, [(0, 0), (kind.padding, kind.padding)]), layer.shapes.units[1]
    totals = np.reshape(bias, (-1, 1))
    for k in range(kind.kernel):
        totals = totals + weights[:, :, k] @ padded[:, k * kind.dilation :: kind.stride][:, :length]
    return totals


def _scaled(centred: Any, variance: Any, layer: Layer, weights: Any, bias: Any) -> Any:
    kind: Any = layer.kind
    return weights * centred / (variance + float(exact(kind.eps))) ** 0.5 + bias


def _layer_norm(layer: Layer, weights: Any, bias: Any, source: Any) -> Any:
    kind: Any = layer.kind
    size = source.shape[-1]
    centred = source - source.sum(axis=-1, keepdims=True) / size
    variance = (centred * centred).sum(axis=-1, keepdims=True) / (size - 1 if kind.unbiased else size)
    return _scaled(centred, variance, layer, weights, bias)


def _batch_norm(layer: Layer, weights: Any, bias: Any, source: Any) -> Any:
    mean, variance = (numbers.floats for numbers in layer.kept.values())
    return _scaled(source.T - mean, variance, layer, weights, bias).T


def _batch_norm_in_training(layer: Layer, weights: Any, bias: Any, sources: Any, _: Any) -> Any:
    channels_last = np.moveaxis(sources, 1, -1)
    values = channels_last.reshape(-1, len(weights))
    return np.moveaxis(_scaled(channels_last - values.mean(0), values.var(0), layer, weights, bias), -1, 1)


def _dropout_in_training(layer: Layer, _: Any, __: Any, sources: Any, masks: Any) -> Any:
    kind: Any = layer.kind
    return np.where(masks, sources / (1 - float(exact(kind.p))), 0)


TOTALS: dict[str, Callable[..., Any]] = {
    "dense": _dense,
    "conv": _conv,
    "flatten": lambda layer, weights, bias, source: source.ravel(),
    "dropout": lambda layer, weights, bias, source: source,
    "layer_norm": _layer_norm,
    "batch_norm": _batch_norm,
}
# These take and give a whole batch, with the examples first.
IN_TRAINING: dict[str, Callable[..., Any]] = {
    "dropout": _dropout_in_training,
    "batch_norm": _batch_norm_in_training,
}


def loop_totals(layer: Layer, weights: Any, bias: Any, units: Sequence[Any]) -> Any:
    """The layer before its activation, from the units of all earlier layers, in numbers of any type."""
    totals = TOTALS[layer.kind.name](layer, weights, 0 if bias is None else bias, units[-1])
    return totals if layer.skip is None else totals + units[layer.skip]


def loop_in_training(layers: Sequence[Layer], parameters: Sequence[Any], inputs: Any, masks: Any) -> Any:
    """The outputs of a batch. Each layer has its weights and bias in `parameters`, and perhaps `masks`."""
    units = [[example] for example in inputs]
    for k, (layer, (weights, bias)) in enumerate(zip(layers, parameters, strict=True), 1):
        if layer.kind.name in IN_TRAINING:
            sources, shift = np.array([own[-1] for own in units]), 0 if bias is None else bias
            totals = IN_TRAINING[layer.kind.name](layer, weights, shift, sources, masks.get(k))
            if layer.skip is not None:
                totals = totals + np.array([own[layer.skip] for own in units])
        else:
            totals = [loop_totals(layer, weights, bias, own) for own in units]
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
