"""The step in which each part of a network arrives. Equations and diagrams share it, and so keep step."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from symnet.model.nodes import LAST, Quantity
from symnet.model.roles import Role

Place = tuple[Any, Any]  # a layer, and a unit or None


def place_of(q: Quantity | None) -> Place | None:
    """Units are counted one channel after another. A weight is of the unit, or the channel, that it feeds."""
    if q is None or not q.dims:
        return None
    layer = q.layer + int(q.folded and q.role == Role.UNIT)
    dims = q.dims
    at: Sequence[Any] = q.at or [1 if size == 1 else None for size in dims]
    if q.is_weights:
        at, dims = at[:1], dims[:1]
    if not all(isinstance(i, Integral) for i in at):
        return layer, None
    unit = 0
    for i, size in zip(at, dims, strict=True):
        unit = unit * size + int(i) - 1
    return layer, unit + 1


@dataclass(frozen=True)
class Pace:
    """`way` is "layer", "unit", or "backward" for the layers from the last to the first."""

    way: str
    layers: tuple[Any, ...]  # those after the inputs
    sizes: tuple[Any, ...]
    max_units: int

    def step(self, place: Place) -> int:
        """From 1. The inputs are there from the start."""
        layer, unit = place
        if layer == 0:
            return len(self.layers) + 1 if self.way == "backward" else 1
        before = self._before(layer)
        if self.way == "backward":
            return len(self.layers) - before
        if self.way == "layer":
            return before + 1
        earlier = sum(self._within(size, size) for size in self.sizes[:before])
        return earlier + self._within(unit or 1, self.sizes[before])

    def _before(self, layer: Any) -> int:
        if layer in self.layers:
            return self.layers.index(layer)
        return self.layers.index(LAST - 1)  # one of those that dots stand for, in a network of any depth

    def _within(self, unit: Any, size: Any) -> int:
        """In a wide layer, the dots and all after them come third."""
        if isinstance(size, int) and size <= self.max_units:
            return int(unit)
        return int(unit) if unit in (1, 2) else 3
