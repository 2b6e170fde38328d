"""The values of a few layers as grids of numbers, one under another. Lengths are points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.marks import Area, Mark, Note, Pen, rectangle
from symnet.figures.route import arrow, side_by_side
from symnet.figures.styles import tint
from symnet.figures.theme import Theme
from symnet.model.numbers import Floats
from symnet.typeset import tree
from symnet.typeset.measure import width as width_of

_ROW, _GAP = 12.0, 13.0
MOST_ROWS, MOST_COLUMNS = 11, 6


@dataclass(frozen=True)
class Numbered:
    """The cell that is `marked` is framed."""

    symbol: tree.Node
    values: Floats  # a matrix
    tone: int
    marked: tuple[int, int] | None = None


def _numeral(value: float) -> tree.Node:
    """Only a rounded number ends in zeros."""
    text = f"{abs(value):.2f}"
    if float(text) == abs(value):
        text = text.rstrip("0").rstrip(".")
    return tree.row(*[tree.NEGATIVE] * (value < 0), tree.Digits(text))


def is_rounded(grids: Sequence[Numbered]) -> bool:
    return any(float(f"{value:.2f}") != value for grid in grids for value in grid.values.flat)


def _cells(grid: Numbered, top: float, width: float, theme: Theme) -> Iterator[Mark]:
    rows, columns = grid.values.shape

    def outline(row: int, column: int) -> Floats:
        x, y = (column - columns / 2) * width, top - row * _ROW
        return rectangle((x, x + width), (y - _ROW, y))

    for place, value in np.ndenumerate(grid.values):
        yield Area([corners := outline(*place)], tint(theme, grid.tone), Pen(theme["edge"], 0.4))
        yield Note(corners[:, 0].mean(), corners[:, 1].mean(), [_numeral(float(value))])
    if grid.marked:
        yield Area([outline(*grid.marked)], None, Pen(theme["highlight"], 1.4))
    yield Note(-columns * width / 2 - 5 * width_of(grid.symbol) - 5, top - rows * _ROW / 2, [grid.symbol], 10)


def grids_plot(grids: Sequence[Numbered], theme: Theme) -> Canvas:
    """An arrow leads from each to the next."""
    numerals = (_numeral(float(value)) for grid in grids for value in grid.values.flat)
    width, top = max(16, 9 * max(map(width_of, numerals)) + 5), 0.0
    marks: list[Mark] = []
    for n, grid in enumerate(grids):
        if n:
            marks += arrow([(0, top + _GAP - 1), (0, top + 1)], Pen(theme["edge"], 0.8))
        marks += _cells(grid, top, width, theme)
        top -= len(grid.values) * _ROW + _GAP
    return side_by_side([marks], theme)
