"""Max and mean pooling: each channel alone, and without parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any, ClassVar

import numpy as np

from symnet.model.errors import SymnetError, truth
from symnet.model.kinds.base import LayerKind, Shape, Shapes
from symnet.model.kinds.maximum import WINNER, maximum
from symnet.model.kinds.windows import Window, frozen, sliding, windows_of
from symnet.model.nodes import Quantity
from symnet.model.numbers import Numbers
from symnet.model.roles import Role, shared_role
from symnet.model.tensors import Equation, axes_of, total

COUNT = shared_role("count", is_kept=True)


@dataclass(frozen=True)
class _Pool(LayerKind):
    has_channels = True
    kernel: Any
    stride: Any = None
    padding: Any = 0
    ceil: bool = False

    def __post_init__(self) -> None:
        vars(self).update({key: frozen(getattr(self, key)) for key in self.setting_names()})
        vars(self)["stride"] = self.kernel if self.stride is None else self.stride

    def windows(self, source: Shape) -> list[Window]:
        return windows_of(
            source, "pooling", self.kernel, self.stride, self.padding, 1, truth(self.ceil, "ceil")
        )

    def shapes(self, source: Shape) -> Shapes:
        for window in (windows := self.windows(source)):
            if (padding := max(window.before, window.after)) >= window.kernel:
                raise SymnetError(
                    f"a padding of {padding} would fill a whole window of {window.kernel}. Pad less."
                )
        return Shapes(units=(source[0], *(window.outputs for window in windows)))


@dataclass(frozen=True)
class MaxPool(_Pool):
    """The largest value in each window. The settings are those of `Conv`; `stride` is `kernel` unless given.

    Padding never wins, and of equal values the first gets the gradient. `ceil` keeps a last partial window.
    """

    name = "max_pool"
    symbols: ClassVar = {WINNER: "m"}

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Sequence[Equation]:
        c, (outputs, places, seen) = axes_of(x)[0], sliding(self.windows(x.dims))
        return maximum(f[c, *outputs], x[c, *seen], places)


@dataclass(frozen=True)
class MeanPool(_Pool):
    """The mean of each window, as set for `MaxPool`. Padded zeros count, unless `count_padding` is off."""

    name = "mean_pool"
    symbols: ClassVar = {COUNT: "N"}
    count_padding: bool = True

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Equation:
        windows = self.windows(x.dims)
        c, (outputs, places, seen) = axes_of(x)[0], sliding(windows)
        count: Any = prod(window.kernel for window in windows)
        if self.kept(x.dims):
            count = Quantity(COUNT, f.layer, f.dims[1:])[outputs]
        return Equation(f[c, *outputs], total(x[c, *seen], *places) / count)

    def kept(self, source: Shape) -> Mapping[Role, Numbers]:
        """How many values each window has, if some have fewer than the kernel."""
        windows = self.windows(source)
        counts = [self._counts(window) for window in windows]
        if all(set(own) == {window.kernel} for own, window in zip(counts, windows, strict=True)):
            return {}
        return {COUNT: Numbers(reduce(np.multiply.outer, (np.array(own, dtype=float) for own in counts)))}

    def _counts(self, window: Window) -> list[int]:
        first, last = 1, window.size
        if truth(self.count_padding, "count_padding"):
            first, last = 1 - window.before, window.size + window.after
        ends = ((window.seen(i, 1), window.seen(i, window.kernel)) for i in range(1, window.outputs + 1))
        return [min(end, last) - max(start, first) + 1 for start, end in ends]
