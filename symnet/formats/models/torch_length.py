"""The length of the signal that a convolutional model takes. Only a dense layer further on can tell it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from symnet.formats.models.refusals import Misfit
from symnet.formats.models.steps import Convolve, Layout
from symnet.formats.models.torch_inputs import ask_for_shape

_LONG = 4096  # room for the kernels of any model that is small enough to print


def signal_layout(
    weights: list[Any], convolutions_on: Callable[[Layout], list[Convolve]], read_on: Callable[[Layout], Any]
) -> Layout | None:
    """The only shape on which the model can be read, or None if it does not begin with a convolution."""
    for channels in dict.fromkeys(kernels.shape[1] for kernels in weights if kernels.ndim == 3):
        for shaped in (_as_channels, _as_row):
            if convolutions := convolutions_on(shaped(channels, _LONG)):
                if _fits(read_on, shaped(channels, _LONG)):
                    ask_for_shape("it runs on any length")
                layouts = [shaped(channels, length) for length in _lengths(convolutions, weights)]
                return _only_fit(read_on, layouts)
    return None


def _as_channels(channels: int, length: int) -> Layout:
    return Layout((1, channels, length))


def _as_row(channels: int, length: int) -> Layout:
    """For a model that gives its input the channels itself."""
    return Layout((1, channels * length))


def _lengths(convolutions: list[Convolve], weights: list[Any]) -> Iterator[int]:
    """The shortest two that the convolutions turn into as many values as a side of a weight matrix has."""
    for side in dict.fromkeys(side for matrix in weights if matrix.ndim == 2 for side in matrix.shape):
        length, rest = divmod(side, len(convolutions[-1].weights))
        if rest:
            continue
        for window in (conv.window for conv in reversed(convolutions)):
            reach = 1 + window.dilation[0] * (window.kernel[0] - 1)
            length = max(1, window.stride[0] * (length - 1) + reach - sum(window.padding[0]))
        yield from (length, length + 1)


def _fits(read_on: Callable[[Layout], Any], layout: Layout) -> bool:
    with suppress(Misfit):
        read_on(layout)
        return True
    return False


def _only_fit(read_on: Callable[[Layout], Any], layouts: list[Layout]) -> Layout:
    fitting = [layout for layout in dict.fromkeys(layouts) if _fits(read_on, layout)]
    if not fitting:
        ask_for_shape()
    if len(fitting) > 1:
        ask_for_shape(f"both {fitting[0].example} and {fitting[1].example} fit its weights")
    return fitting[0]
