"""What compiled equations call. An array's last axis runs over the examples, unless it holds parameters."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from symnet.model.numbers import Floats

__all__ = [
    "Layout",
    "added",
    "contracted",
    "first_largest",
    "gathered",
    "matmul",
    "reduced",
    "scattered",
    "softmax_along",
]
_AT_ONCE = 50_000  # values of a view that are copied for one product, and so stay in the cache


def matmul(left: Floats, right: Floats) -> Floats:
    return left * right if left.shape[1] == 1 else left @ right


def added(fresh: Floats, *others: Floats) -> Floats:
    """Into an array that nothing else refers to."""
    for other in others:
        fresh += other
    return fresh


class Layout(NamedTuple):
    """Computed positions. Along axis a of the tensor, each index i adds `steps[a][i]` to `starts[a]`."""

    shape: tuple[int, ...]
    starts: tuple[int, ...]
    steps: tuple[tuple[int, ...], ...]
    sizes: tuple[int, ...]  # of the indices

    def margins(self) -> list[tuple[int, int]]:
        """How far the positions pass each end of each axis."""
        margins = []
        for size, start, steps in zip(self.shape, self.starts, self.steps, strict=True):
            spans = [step * (count - 1) for step, count in zip(steps, self.sizes, strict=True)]
            first, last = start + sum(min(0, own) for own in spans), start + sum(max(0, own) for own in spans)
            margins.append((max(0, -first), max(0, last + 1 - size)))
        return margins

    def padded(self, examples: tuple[int, ...], outside: float) -> tuple[Floats, Floats]:
        """An array that holds every position, and the part of it that is the tensor."""
        spans = list(zip(self.margins(), self.shape, strict=True))
        whole = np.full([*(before + size + after for (before, after), size in spans), *examples], outside)
        return whole, whole[tuple(slice(before, before + size) for (before, _), size in spans)]

    def view(self, padded: Floats) -> Floats:
        """With an axis for each index."""
        axes, margins = len(self.shape), self.margins()
        first = padded[
            tuple(slice(s + before, None) for s, (before, _) in zip(self.starts, margins, strict=True))
        ]
        strides = [int(np.dot(steps, padded.strides[:axes])) for steps in zip(*self.steps, strict=True)]
        shape = (*self.sizes, *padded.shape[axes:])
        return np.lib.stride_tricks.as_strided(first, shape, (*strides, *padded.strides[axes:]))

    def overlapping(self) -> list[int]:
        """Indices that must be held fixed, for the others to reach no position twice."""
        held: list[int] = []
        for steps in self.steps:
            moving = sorted((i for i, step in enumerate(steps) if step), key=lambda i: abs(steps[i]))
            spans = np.cumsum([abs(steps[i]) * (self.sizes[i] - 1) for i in moving])
            if any(abs(steps[i]) <= span for i, span in zip(moving[1:], spans, strict=False)):
                held += sorted(moving, key=lambda i: self.sizes[i])[:-1]
        return sorted(set(held))


def gathered(tensor: Floats, layout: Layout, outside: float = 0.0) -> Floats:
    """A view of the entries at computed positions."""
    if any(map(any, layout.margins())):
        padded, inside = layout.padded(tensor.shape[len(layout.shape) :], outside)
        inside[...] = tensor
        return layout.view(padded)
    return layout.view(np.ascontiguousarray(tensor))


def scattered(values: Floats, layout: Layout, has_examples: bool) -> Floats:
    """A tensor in which each of the values is added at its computed position."""
    padded, inside = layout.padded(values.shape[-1:] if has_examples else (), 0.0)
    view, held = layout.view(padded), layout.overlapping()
    values = np.broadcast_to(values, view.shape)
    if not held:
        view[...] = values
        return inside
    view, values = (np.moveaxis(own, held, range(len(held))) for own in (view, values))
    for at in product(*(range(layout.sizes[i]) for i in held)):
        view[at] += values[at]
    return inside


def reduced(operation: Any, items: Floats, axes: int) -> Floats:
    """Over the first axes. Each item is a view, so one operation for each is quicker than NumPy's reduce."""
    if prod(items.shape[:axes]) > 64:
        return operation.reduce(items, axis=tuple(range(axes)))
    first, *others = (items[at] for at in np.ndindex(*items.shape[:axes]))
    found = np.asarray(operation(first, others[0]) if others else first.copy())
    for other in others[1:]:
        operation(found, other, out=found)
    return found


def first_largest(items: Floats, axes: int) -> Floats:
    """1 at the first of the largest along the first axes, and else 0."""
    largest, found = reduced(np.maximum, items, axes), np.empty(items.shape)
    is_open = np.ones(largest.shape, dtype=bool)
    for at in np.ndindex(*items.shape[:axes]):
        found[at] = wins = is_open & (items[at] == largest)
        is_open ^= wins
    return found


def softmax_along(scores: Floats, axis: int) -> Floats:
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def contracted(left: Floats, right: Floats, stacked: int, summed: int) -> Floats:
    """(stack…, rows…, sum…) times (stack…, sum…, columns…), as products of matrices.

    `right` may be a view of overlapping windows, which is copied a part at a time.
    """
    stack, rows = left.shape[:stacked], left.shape[stacked : left.ndim - summed]
    inner, columns = right.shape[stacked : stacked + summed], right.shape[stacked + summed :]
    matrix = left.reshape(*stack, prod(rows), prod(inner))
    if stacked or not columns:
        found = matrix @ right.reshape(*stack, prod(inner), prod(columns))
    elif abs(right.strides[-1]) <= abs(right.strides[summed - 1]):
        found = _by_columns(matrix, right, summed)
    else:
        found = _by_terms(matrix, np.moveaxis(right, range(summed), range(-summed, 0)), len(columns))
    return found.reshape(*stack, *rows, *columns)


def _parts(view: Floats, axis: int) -> Sequence[tuple[Floats, slice]]:
    """Each as a matrix whose columns begin at that axis, with the place of those among all."""
    count, rest = view.shape[axis], prod(view.shape[axis + 1 :])
    step = count if view.flags.c_contiguous else max(1, _AT_ONCE * count // view.size)
    before = (slice(None),) * axis
    return [(view[*before, n : n + step], slice(n * rest, (n + step) * rest)) for n in range(0, count, step)]


def _by_columns(matrix: Floats, right: Floats, summed: int) -> Floats:
    found = np.empty((len(matrix), right.size // matrix.shape[1]))
    for part, columns in _parts(right, summed):
        np.matmul(matrix, part.reshape(matrix.shape[1], -1), out=found[:, columns])
    return found


def _by_terms(matrix: Floats, turned: Floats, kept: int) -> Floats:
    """`turned` has the summed axes last, since it is copied quickest along its shortest stride."""
    found = np.zeros((prod(turned.shape[:kept]), len(matrix)))
    for part, terms in _parts(turned, kept):
        found += part.reshape(len(found), -1) @ matrix[:, terms].T
    return found.T
