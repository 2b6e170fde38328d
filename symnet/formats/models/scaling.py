"""Steps that only scale, shift or pick values, and so can be folded into the weights that follow."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from symnet.formats.models.steps import Shape
from symnet.model.kinds import BatchNorm


def per_entry(values: Any, shape: Shape, axis: int) -> Any:
    """From a number for each unit, one for each entry along an axis. None if they vary along another."""
    lines = np.moveaxis(np.reshape(values, shape), axis, 0).reshape(shape[axis], -1)
    return lines[:, 0] if (lines == lines[:, :1]).all() else None


@dataclass(frozen=True)
class Scaling:
    """factor × values[columns] + offset, and the names of the steps that add up to it."""

    columns: Any
    factor: Any
    offset: Any
    names: tuple[str, ...] = ()
    norm: BatchNorm | None = None  # if it is just that
    has_gains: bool = False  # a step has several factors, as a BatchNorm has that is written out

    @classmethod
    def of(cls, size: int, factor: Any = 1, offset: Any = 0, *names: str) -> "Scaling":
        return cls(np.arange(size), np.full(size, factor, float), np.full(size, offset, float), names)

    @classmethod
    def picking(cls, columns: Any, *names: str) -> "Scaling":
        return cls(np.asarray(columns), np.ones(len(columns)), np.zeros(len(columns)), names)

    def then(self, later: "Scaling") -> "Scaling":
        factor = later.factor * self.factor[later.columns]
        offset = later.factor * self.offset[later.columns] + later.offset
        names, has_gains = self.names + later.names, self.has_gains or later.has_gains
        return Scaling(self.columns[later.columns], factor, offset, names, None, has_gains)

    def into_dense(self, weights: Any, bias: Any, sources: int) -> tuple[Any, Any]:
        if self.offset.any():
            bias = weights @ self.offset + (0 if bias is None else bias)
        if (self.factor != 1).any():
            weights = weights * self.factor
        folded = np.zeros((len(weights), sources), weights.dtype)
        np.add.at(folded.T, self.columns, weights.T)  # a column may be used twice
        return folded, bias

    def along(self, shape: Shape, axis: int) -> "Scaling | None":
        """For the entries along an axis of the values, if it picks none and is the same along the others."""
        if not np.array_equal(self.columns, np.arange(prod(shape))):
            return None
        factor, offset = per_entry(self.factor, shape, axis), per_entry(self.offset, shape, axis)
        return None if factor is None or offset is None else Scaling.of(len(factor), factor, offset)

    def into_kernels(self, weights: Any, bias: Any) -> tuple[Any, Any]:
        """It has a number for each source channel."""
        positions = tuple(range(2, weights.ndim))
        if self.offset.any():
            bias = weights.astype(float).sum(axis=positions) @ self.offset + (0 if bias is None else bias)
        return weights * np.expand_dims(self.factor, (0, *positions)), bias
