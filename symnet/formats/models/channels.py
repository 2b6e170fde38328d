"""Layers that slide a window over each channel: convolution and pooling."""

from dataclasses import replace
from typing import Any

import numpy as np

from symnet.formats.models.draft import Draft
from symnet.formats.models.places import Places, counted
from symnet.formats.models.refusals import Misfit, refuse
from symnet.formats.models.stack import Stack
from symnet.formats.models.steps import Convolve, Pool, Shape, Step, Window
from symnet.model.kinds import Conv, MaxPool, MeanPool


def slide(stack: Stack, places: Places, action: Convolve | Pool, step: Step, padded_by: str) -> Places:
    """`padded_by` names the step before, if that put zeros around the values."""
    window = action.window
    last = -1 if window.channels_last else 0
    axes = list(range(last - len(window.kernel), last))
    if isinstance(action, Convolve):
        axes.insert(0, -1 if window.channels_last else axes[0] - 1)
    parts = places.along(axes)
    numbers = parts[0] if isinstance(action, Convolve) else parts
    if padded_by:
        numbers, window = _unpadded(numbers, window)
    if numbers.size != stack.width or not numbers.all():
        what = f"{step.what}, which does not take one example as channels × positions,"
        refuse(what, "Keep the examples on an axis of their own, and pad only the positions.", Misfit)
    if stack.has_rows:
        refuse(f"{step.what}, after a layer on tokens or nodes,", "Take the mean, sum or maximum over them.")
    sizes = tuple(step.shape[axis] for axis in axes)
    if isinstance(action, Convolve):
        stack.arrange(numbers, step.what, "channels")
        stack.convolve(Draft(Conv, sizes, action.weights, action.bias, _settings(window)), step.what)
    else:
        if padded_by and (action.how == "max" or (action.window.pads and not action.counts_padding)):
            refuse(f"{padded_by}, which pads for {step.what},", "Use the pooling's own padding.")
        pool = replace(action, window=window, counts_padding=action.counts_padding or bool(padded_by))
        _pool(stack, numbers, pool, sizes, step.what)
    return places.replaced(axes, counted((len(parts), *sizes)))


def _unpadded(numbers: Any, window: Window) -> tuple[Any, Window]:
    """The zeros around the values become the window's own padding."""
    inside = [(int(at.min()), int(at.max()) + 1) for at in np.nonzero(numbers)[1:]]
    padding = tuple(
        (before + start, after + size - end)
        for (before, after), (start, end), size in zip(window.padding, inside, numbers.shape[1:], strict=True)
    )
    return numbers[:, *(slice(*ends) for ends in inside)], replace(window, padding=padding)


def _pool(stack: Stack, numbers: Any, pool: Pool, sizes: Shape, what: str) -> None:
    window = pool.window
    if set(window.dilation) != {1}:
        refuse(f"{what}, with dilation,", "Pool over windows without gaps.")
    one_axis = len(stack.shape) == 2 if stack.layers else len(stack.inputs.layout.example) < 3
    if one_axis and len(sizes) == 2 and numbers.shape[1] == 1:  # PyTorch pools a signal as a picture
        numbers, sizes = numbers[:, 0], sizes[1:]
        window = Window(window.kernel[1:], window.stride[1:], window.padding[1:], (1,))
    settings = _settings(window) | {"kernel": _brief(window.kernel), "ceil": pool.ceil}
    del settings["dilation"]
    if pool.how == "mean" and window.pads:
        settings["count_padding"] = pool.counts_padding
    stack.arrange(numbers, what, "channels")
    kind = MaxPool if pool.how == "max" else MeanPool
    stack.add(Draft(kind, (len(numbers), *sizes), settings=settings), what)


def pool_whole(stack: Stack, axes: tuple[int, ...], how: str, what: str) -> None:
    """One window covers all of these axes."""
    if how == "sum":
        refuse(f"{what}, a sum over the positions of each channel,", "Take their mean.")
    kernel = tuple(size if axis in axes else 1 for axis, size in enumerate(stack.shape))[1:]
    shape = tuple(1 if axis in axes else size for axis, size in enumerate(stack.shape))
    stack.add(Draft(MaxPool if how == "max" else MeanPool, shape, settings={"kernel": _brief(kernel)}), what)


def _settings(window: Window) -> dict[str, Any]:
    is_even = all(before == after for before, after in window.padding)
    padding = _brief(tuple(before for before, _ in window.padding)) if is_even else window.padding
    return {"stride": _brief(window.stride), "padding": padding, "dilation": _brief(window.dilation)}


def _brief(sizes: Shape) -> int | Shape:
    """One number, if it holds for every axis."""
    return sizes[0] if len(set(sizes)) == 1 else sizes
