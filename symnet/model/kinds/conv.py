"""Convolution along one axis or two. As in PyTorch, the kernel is not flipped."""

from dataclasses import dataclass
from typing import Any

from symnet.model.errors import whole
from symnet.model.kinds.base import LayerKind, Shape, Shapes
from symnet.model.kinds.windows import Window, frozen, sliding, windows_of
from symnet.model.nodes import Quantity
from symnet.model.tensors import Equation, indices, total


@dataclass(frozen=True)
class Conv(LayerKind):
    """From (channels, length) or (channels, height, width) to `channels` of its own.

    Each setting is a number, or one for each axis. `padding` counts the zeros at each end of an axis, or is
    a pair for its two ends: ``[[0, 1], [0, 1]]``.
    """

    name = "conv"
    has_channels = True
    channels: int
    kernel: Any
    stride: Any = 1
    padding: Any = 0
    dilation: Any = 1

    def __post_init__(self) -> None:
        vars(self).update({key: frozen(getattr(self, key)) for key in self.setting_names()})

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Equation:
        (c, d), (outputs, places, seen) = indices("cd", w.dims[:2]), sliding(self.windows(x.dims))
        return Equation(f[c, *outputs], b[c] + total(w[c, d, *places] * x[d, *seen], d, *places))

    def windows(self, source: Shape) -> list[Window]:
        return windows_of(source, "a convolution", self.kernel, self.stride, self.padding, self.dilation)

    def shapes(self, source: Shape) -> Shapes:
        channels, windows = whole(self.channels, "channels", 1, 100_000), self.windows(source)
        return Shapes(
            units=(channels, *(window.outputs for window in windows)),
            weights=(channels, source[0], *(window.kernel for window in windows)),
            bias=(channels,),
        )

    @classmethod
    def settings_from(cls, weights: Shape) -> dict[str, Any]:
        kernel = weights[2:] or weights[-1:]
        return {"channels": weights[0], "kernel": kernel if len(set(kernel)) > 1 else kernel[0]}
