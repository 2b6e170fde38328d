"""Training on standardized columns. The scaling ends up in the first and last weights, so rows stay raw."""

from dataclasses import dataclass, replace

import numpy as np

from symnet.model.activations import is_linear
from symnet.model.connections import skips_into
from symnet.model.errors import SymnetError
from symnet.model.kinds import Conv, Dense, Dropout, Flatten
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of, with_layers
from symnet.model.numbers import Floats, Numbers
from symnet.numeric.datasets import Points

_ALIKE = 1e-12  # of its size: a column that varies less is constant


@dataclass(frozen=True)
class Scale:
    """Each column as (value − centre) / spread. The columns of one channel share their two numbers."""

    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, rows: Floats, has_bias: bool) -> "Scale":
        """Without a bias that can take up the mean, columns are only divided."""
        size = np.abs(rows).max(axis=0)
        size[size == 0] = 1
        centre = (rows / size).mean(axis=0) * has_bias  # in shares of the size, whose squares stay finite
        spread = np.sqrt(((rows / size - centre) ** 2).mean(axis=0))
        return cls(centre * size, np.where(spread > _ALIKE, spread, 1) * size)

    def __call__(self, rows: Floats) -> Floats:
        by_channel = rows.reshape(len(rows), len(self.centre), -1)
        return ((by_channel - self.centre[:, None]) / self.spread[:, None]).reshape(rows.shape)

    @property
    def inverse(self) -> "Scale":
        return Scale(-self.centre / self.spread, 1 / self.spread)


@dataclass(frozen=True)
class Standardizer:
    first: int  # the place, from 0, of the layer that takes up the scale of the inputs
    inputs: Scale
    targets: Scale | None

    @classmethod
    def of(cls, net: Network, data: Points, numeric_target: bool) -> "Standardizer":
        layers = layers_of(net)
        first, last = _first_weighted(layers), layers[-1]
        scales_target = numeric_target and last.is_plain and is_linear(last.activation)
        targets = Scale.of(data.y, last.has_bias) if scales_target else None
        layer = layers[first]
        channels = layer.source_shape[0]
        values = data.x.reshape(len(data.x), channels, -1).swapaxes(1, 2).reshape(-1, channels)
        is_padded = isinstance(layer.kind, Conv) and any(
            own.padded > own.size for own in layer.kind.windows(layer.source_shape)
        )
        return cls(first, Scale.of(values, layer.has_bias and not is_padded), targets)

    def data(self, raw: Points) -> Points:
        return Points(self.inputs(raw.x), self.targets(raw.y) if self.targets else raw.y)

    def for_raw_rows(self, net: Network) -> Network:
        """From a network for standardized ones."""
        layers = list(layers_of(net))
        weights, bias = _arrays(layers[self.first])
        by_channel = weights.reshape(*weights.shape[:2], -1) / self.inputs.spread[:, None]
        bias = bias - by_channel.sum(axis=2) @ self.inputs.centre
        layers[self.first] = _with_arrays(layers[self.first], by_channel.reshape(weights.shape), bias)
        if self.targets:
            (weights, bias), spread = _arrays(layers[-1]), self.targets.spread
            layers[-1] = _with_arrays(
                layers[-1], weights * spread[:, None], bias * spread + self.targets.centre
            )
        return with_layers(net, layers)

    def for_standardized_rows(self, net: Network) -> Network:
        inverse = Standardizer(self.first, self.inputs.inverse, self.targets and self.targets.inverse)
        return inverse.for_raw_rows(net)


def _first_weighted(layers: tuple[Layer, ...]) -> int:
    """Before it, the inputs may only be passed on."""
    for place, layer in enumerate(layers):
        skips = (origin for own in layers for origin in skips_into(own).values())
        takes_it = isinstance(layer.kind, Conv) or (type(layer.kind) is Dense and not layer.source_shape[1:])
        if takes_it and all(origin > place for origin in skips):
            return place
        if type(layer.kind) not in (Dropout, Flatten) or not is_linear(layer.activation):
            break
    raise SymnetError(
        "standardizing is kept in the first weights, which takes a dense layer or a convolution, with no "
        "skip around it. "
        "Begin the network with a batch_norm layer instead."
    )


def _arrays(layer: Layer) -> tuple[Floats, Floats]:
    assert layer.weights is not None
    return layer.weights.floats, layer.bias.floats if layer.bias else np.zeros(len(layer.weights.floats))


def _with_arrays(layer: Layer, weights: Floats, bias: Floats) -> Layer:
    return replace(layer, weights=Numbers(weights), bias=Numbers(bias) if layer.has_bias else None)
