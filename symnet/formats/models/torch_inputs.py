"""The shapes on which to try a PyTorch model, which does not say what it takes."""

from collections.abc import Iterator
from math import isqrt
from typing import Any, NoReturn

from symnet.formats.models.steps import Layout, Shape
from symnet.model.errors import SymnetError, brief, whole
from symnet.model.network import MAX_UNITS

_CHANNELS = (1, 3)
_BATCHES = (1, 2)  # squeeze() takes the batch's axis off a single example


def ask_for_shape(why: str = "its weights do not show it") -> NoReturn:
    raise SymnetError(
        f"the shape of the model's input cannot be inferred: {why}. Give that of one example, as in "
        "from_torch(model, input_shape=(channels, length)), (channels, height, width) or (tokens, features)."
    )


def given_layouts(input_shape: Any) -> list[Layout]:
    sizes = input_shape if isinstance(input_shape, tuple | list) else [input_shape]
    if not sizes:
        raise SymnetError(f"input_shape is {brief(input_shape)}. Give one example's, such as (1, 28, 28).")
    shape = tuple(whole(size, "a size in input_shape", 1, MAX_UNITS) for size in sizes)
    whole(Layout(shape, None).inputs, "the number of inputs in input_shape", 1, MAX_UNITS)
    tokens_first = [Layout((shape[0], 1, shape[1]), 1)] if len(shape) == 2 else []
    return [Layout((1, *shape)), Layout(shape, None), Layout((2, *shape)), *tokens_first]


def _pictures(size: int) -> Iterator[Shape]:
    """The squarest first."""
    found = []
    for channels in _CHANNELS:
        for short in range(1, isqrt(size // channels) + 1):
            long, rest = divmod(size, channels * short)
            if not rest:
                found.append((long / short, channels, short, long))
    for _, channels, short, long in sorted(found):
        for sides in dict.fromkeys([(short, long), (long, short)]):
            yield channels, *sides
            if channels == 1:
                yield sides
            yield *sides, channels


def guessed_layouts(weights: list[Any]) -> Iterator[Layout]:
    """A side of one of the weight matrices is the number of inputs: rows, single vectors, then pictures."""
    columns = [matrix.shape[-1] for matrix in weights]
    rows = [matrix.shape[0] for matrix in weights]
    sizes = list(dict.fromkeys(columns + rows)) or [1]
    for size in sizes:
        yield Layout((1, size))
    for size in sizes:
        yield Layout((size,), None)
        yield Layout((size, 1), 1)
    for size in sizes:
        yield Layout((2, size))
    for batch in _BATCHES:
        for size in sizes:
            for picture in _pictures(size):
                yield Layout((batch, *picture))
