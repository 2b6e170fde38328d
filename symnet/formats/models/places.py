"""Where a model holds the values of the network's last layer, however it has reshaped and reordered them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from symnet.formats.models.steps import Shape


def counted(shape: Shape) -> Any:
    """1, 2, 3 and so on, in this shape."""
    return np.arange(1, prod(shape) + 1).reshape(shape)


def is_in_order(numbers: Any) -> bool:
    return np.array_equal(numbers, counted(numbers.shape))


@dataclass(frozen=True)
class Places:
    """An array of the model. Each entry of its first example has the number of its value, and any other 0."""

    numbers: Any

    @classmethod
    def in_order(cls, own: Any) -> "Places":
        return cls(np.where(own, np.cumsum(own).reshape(own.shape), 0))

    @property
    def own(self) -> Any:
        return self.numbers > 0

    @property
    def order(self) -> Any:
        """The values as the model lines them up, counted from 0."""
        return self.numbers[self.own] - 1

    def reshaped(self, shape: Shape) -> "Places":
        return Places(self.numbers.reshape(shape))

    def each(self, constant: Any) -> Any:
        """Its number for each value, in the network's order."""
        return np.broadcast_to(constant, self.numbers.shape)[self.own][np.argsort(self.order)]

    def is_one_line(self, axis: int) -> bool:
        """Whether the values are one whole line along this axis."""
        if not self.numbers.ndim:
            return True
        lines = self.along([axis])
        return len(lines) == 1 and bool(lines.all())

    def along(self, axes: Sequence[int]) -> Any:
        """The lines, planes or blocks along these axes that hold any of the values, one after another."""
        turned, holding = self._turned(axes)
        return turned[holding]

    def replaced(self, axes: Sequence[int], parts: Any) -> "Places":
        """With other `parts`, of any size, in place of those that `along` gives."""
        _, holding = self._turned(axes)
        numbers = np.zeros((*holding.shape, *parts.shape[1:]), int)
        numbers[holding] = parts
        return Places(np.moveaxis(numbers, range(-len(axes), 0), axes))

    def _turned(self, axes: Sequence[int]) -> tuple[Any, Any]:
        last = tuple(range(-len(axes), 0))
        turned = np.moveaxis(self.numbers, axes, last)
        return turned, np.asarray(turned.any(axis=last))
