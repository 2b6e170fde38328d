"""The linear regions of a two-input ReLU network inside a box, by cutting polygons along each unit's line."""

import numpy as np

from symnet.derive.pieces import leak_of, require_piecewise_linear
from symnet.model.errors import TooLarge
from symnet.model.network import Network, layers_of
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.trace import trace

MAX_REGIONS, MAX_UNITS = 5_000, 256


def _halves(corners: Floats, values: Floats) -> list[Floats]:
    """The polygon on each side of the line where `values`, given at its corners, is zero."""
    tiny = 1e-9 * np.abs(values).max()
    values = np.where(np.abs(values) > tiny, values, 0)
    if values.min() >= 0 or values.max() <= 0:
        return [corners]
    sides: tuple[list[Floats], list[Floats]] = [], []
    for a, b, u, v in zip(corners, np.roll(corners, -1, axis=0), values, np.roll(values, -1), strict=True):
        for side, sign in zip(sides, (1, -1), strict=True):
            if sign * u >= 0:
                side.append(a)
            if u * v < 0:
                side.append(a + (b - a) * u / (u - v))
    return [np.array(side) for side in sides]


def linear_regions(net: Network, box: tuple[float, float, float, float]) -> list[Floats]:
    """The corners of each polygon within which no hidden unit switches."""
    require_piecewise_linear(net, 2, "linear regions are drawn")
    if sum(net.sizes[1:-1]) > MAX_UNITS:
        raise TooLarge(f"linear regions are drawn for up to {MAX_UNITS} hidden units. Use a smaller network.")
    left, right, bottom, top = box
    # A corner's row is its position, then the latest layer's values: all are linear within a polygon.
    polygons = [
        np.tile(np.array([[left, bottom], [right, bottom], [right, top], [left, top]], dtype=float), 2)
    ]
    for layer in layers_of(net)[:-1]:
        assert layer.weights is not None
        leak, bias = float(leak_of(layer.activation) or 0), layer.bias.floats if layer.bias else 0
        polygons = [np.column_stack([p[:, :2], p[:, 2:] @ layer.weights.floats.T + bias]) for p in polygons]
        for unit in range(layer.units * (leak != 1)):
            polygons = [half for p in polygons for half in _halves(p, p[:, 2 + unit])]
            if len(polygons) > MAX_REGIONS:
                raise TooLarge(
                    f"there are over {MAX_REGIONS:,} regions in view. Use a smaller network or interval."
                )
        for p in polygons:
            p[:, 2:] *= np.where(p[:, 2:] < 0, leak, 1)
    return [p[:, :2] for p in polygons]


def lines_of(net: Network, polygons: list[Floats]) -> dict[tuple[int, int], list[Floats]]:
    """For a layer and a unit, both from 1, the sides of the polygons along which that unit switches."""
    sides = np.concatenate([np.stack([p, np.roll(p, -1, axis=0)], axis=1) for p in polygons])
    values = trace(net, sides.reshape(-1, 2)).values
    middles = sides.mean(axis=1)
    size = np.ptp(sides.reshape(-1, 2), axis=0)
    _, once = np.unique(((middles - middles.min(axis=0)) / size).round(7), axis=0, return_index=True)
    free = np.isin(np.arange(len(sides)), once)  # two polygons share each side
    lines = {}
    for k, activation in enumerate(net.activations[:-1], 1):
        for unit, sums in enumerate(np.abs(values[Role.PRE, k]), 1):
            own = free & (sums.reshape(-1, 2).max(axis=1) < 1e-7 * sums.max())
            if own.any() and leak_of(activation) != 1:
                lines[k, unit], free = list(sides[own]), free & ~own
    return lines
