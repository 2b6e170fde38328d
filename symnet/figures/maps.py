"""Small pictures for the lessons on convolution and pooling: whole maps of numbers, side by side."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from symnet.derive.exact import each_entry
from symnet.figures import cells
from symnet.figures.cells import Board, Cell, Grid, Picture, fill_of
from symnet.figures.theme import Theme
from symnet.figures.window import window_picture
from symnet.figures.window_layout import STAR
from symnet.figures.window_view import INPUT, KERNEL, OUTPUT, Entries, Request
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats
from symnet.typeset import tree

Tone = Callable[[Quantity], int | None]


def _numbers(
    r: Request, whole: Quantity, tone: Tone, first: Callable[[Quantity], int] = lambda _: 1
) -> Board:
    """A tensor with one channel."""
    entries, across = Entries.of(r, each_entry(whole)), whole.dims[-1]
    assert not entries.any_rounded
    row = [
        Cell(entries.lower(q), None if (n := tone(q)) is None else fill_of(n), first=first(q))
        for q in each_entry(whole)
    ]
    return Grid([row[n : n + across] for n in range(0, len(row), across)]).board()


def images(pixels: Sequence[Floats], theme: Theme, description: str) -> Picture:
    """One under the other. Pixels other than 0 are coloured."""
    grids = (
        Grid([[Cell(fill=cells.line_of(INPUT) if on else None) for on in row] for row in own])
        for own in pixels
    )
    return Picture(cells.stacked((grid.board() for grid in grids), 10), theme, description)


def compared(requests: Sequence[Request], names: Sequence[str], description: str) -> Picture:
    """A window of each, one more in each step."""
    boards = [
        cells.stacked(
            [cells.caption(name), window_picture(replace(r, captions=False), False).board]
        ).from_step(n)
        for n, (r, name) in enumerate(zip(requests, names, strict=True), 1)
    ]
    spare = requests[0].room[0] - sum(board.width for board in boards) - 7
    return Picture(
        cells.side_by_side(boards, min(26, spare / (len(boards) - 1))), requests[0].theme, description
    )


def shifted(requests: Sequence[Request], names: Sequence[str], description: str) -> Picture:
    """Input, kernel and output in a row for each request. What is not 0 is coloured."""
    rows = []
    for step, r in enumerate(requests, 1):
        wholes = r.sliding.link.source, r.sliding.link.weights, r.sliding.result
        source, kernel, result = (
            (_numbers(r, whole, _unless_zero(r, tone)), cells.caption(name if step == len(requests) else ""))
            for whole, tone, name in zip(wholes, (INPUT, KERNEL, OUTPUT), names, strict=True)
        )
        star, equals = cells.written(STAR, 12), cells.written(tree.Sign("=", "tight"), 12)
        rows.append(cells.side_by_side([source, star, kernel, equals, result], 6).from_step(step))
    return Picture(cells.stacked(rows, 10), requests[0].theme, description)


def _unless_zero(r: Request, tone: int) -> Tone:
    return lambda q: tone if r.values and r.values(q) != 0 else None


def sent_back(r: Request, gradient: Quantity, names: Sequence[str], description: str) -> Picture:
    """The input of pooling, and the gradients by its output and by that input. Each window has a colour."""
    link, values = r.sliding.link, r.values
    assert values is not None

    def window_of(q: Quantity) -> int:
        at = [(i - 1) // window.stride for i, window in zip(q.at[1:], r.sliding.windows, strict=True)]
        return int(np.ravel_multi_index(at, link.out.dims[1:]))

    def if_it_counts(q: Quantity) -> int | None:
        return window_of(q) if values(gradient[q.at]) != 0 else None

    outputs = each_entry(r.sliding.upstream)
    grids = [
        _numbers(r, link.source, if_it_counts),
        _numbers(r, r.sliding.upstream, outputs.index),
        _numbers(r, gradient, if_it_counts, lambda _: 2),
    ]
    source, upstream, result = ((grid, cells.caption(name)) for grid, name in zip(grids, names, strict=True))
    return Picture(
        cells.side_by_side([source, Board(10, 1), upstream, cells.arrow(), result], 6), r.theme, description
    )
