"""The window that convolution and pooling slide along each axis of a channel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symnet.model.errors import SymnetError, brief, count, whole
from symnet.model.kinds.base import Shape, shape_text
from symnet.model.tensors import Index, indices

_MOST = 100_000


@dataclass(frozen=True)
class Window:
    """Along one axis of the given `size`. With `ceil`, a last window may hang over the end."""

    size: int
    kernel: int
    stride: int
    dilation: int
    before: int  # padding
    after: int
    ceil: bool = False

    @property
    def reach(self) -> int:
        return 1 + self.dilation * (self.kernel - 1)

    @property
    def padded(self) -> int:
        return self.before + self.size + self.after

    @property
    def outputs(self) -> int:
        whole_steps, rest = divmod(self.padded - self.reach, self.stride)
        starts_inside = (whole_steps + 1) * self.stride < self.before + self.size
        return 1 + whole_steps + bool(self.ceil and rest and starts_inside)

    def seen(self, output: Any, place: Any) -> Any:
        """The position that an output reads at a place of its window. All count from 1."""
        return 1 + self.stride * (output - 1) + self.dilation * (place - 1) - self.before


def frozen(setting: Any) -> Any:
    """A list as a tuple, and one of a single number as that number."""
    if not isinstance(setting, list | tuple | np.ndarray):
        return setting
    items = tuple(map(frozen, setting))
    return items[0] if len(items) == 1 and not isinstance(items[0], tuple) else items


def _per_axis(setting: Any, key: str, source: Shape) -> tuple[Any, ...]:
    axes = len(source) - 1
    if not isinstance(setting, tuple):
        return (setting,) * axes
    if len(setting) != axes:
        raise SymnetError(
            f"{key} is {brief(list(setting))}, but the layer is fed {shape_text(source)}, which has "
            f"{count(axes, 'direction')} after the channels. Give one number, or one for each."
        )
    return setting


def windows_of(
    source: Shape, what: str, kernel: Any, stride: Any, padding: Any, dilation: Any = 1, ceil: bool = False
) -> list[Window]:
    if len(source) not in (2, 3):
        raise SymnetError(
            f"{what} takes channels × length, such as 1×{source[-1]}, or channels × height × width, "
            f"but it is fed {shape_text(source)}. Give the inputs such a shape."
        )
    settings = {"kernel": kernel, "stride": stride, "dilation": dilation}
    by_axis = [
        [whole(n, key, 1, _MOST) for n in _per_axis(own, key, source)] for key, own in settings.items()
    ]
    windows = []
    for size, ends, *own in zip(source[1:], _per_axis(padding, "padding", source), *by_axis, strict=True):
        ends = ends if isinstance(ends, tuple) and len(ends) == 2 else (ends, ends)
        before, after = (whole(end, "padding", 0, _MOST) for end in ends)
        windows.append(Window(size, own[0], own[1], own[2], before, after, ceil))
    if any(window.reach > window.padded for window in windows):
        covered = shape_text((source[0], *(window.reach for window in windows)))
        order = " Channels come first, unlike in Keras." if source[0] > source[-1] else ""
        raise SymnetError(
            f"the kernel covers {covered}, but the layer is fed {shape_text(source)}. "
            f"Shorten the kernel, or add padding.{order}"
        )
    return windows


def sliding(windows: list[Window]) -> tuple[list[Index], list[Index], list[Any]]:
    """For each axis: the index of the output, that within the window, and the position that is read."""
    outputs = indices("ij"[: len(windows)], [window.outputs for window in windows])
    places = indices("kl"[: len(windows)], [window.kernel for window in windows])
    return outputs, places, [window.seen(i, k) for window, i, k in zip(windows, outputs, places, strict=True)]
