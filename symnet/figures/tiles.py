"""Matrices drawn as grids of cells, whose rows or columns are tinted. Lengths are points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.marks import Area, Axis, Mark, Note, Panel, Pen, rectangle
from symnet.figures.styles import faded, tint
from symnet.figures.theme import Theme
from symnet.typeset.highlight import color_of
from symnet.typeset.tree import Node

_SQUARE = 10.0  # an empty cell
_NUMBERED = 28.0, 13.0  # a cell with a number in it
_GAP, _SIGN, _LABEL = 9.0, 12.0, 26.0


@dataclass(frozen=True)
class Tile:
    label: Node
    shape: tuple[int, int]  # rows, columns
    tinted: int | None = None  # the axis along which the colour changes
    size: Node | None = None  # printed beneath it
    numbers: Sequence[Sequence[Node]] = ()


def _cells(tile: Tile, left: float, top: float, cell: tuple[float, float], theme: Theme) -> Iterator[Mark]:
    width, height = cell
    for place in np.ndindex(*tile.shape):
        x, y = left + place[1] * width, top - place[0] * height
        fill = faded(theme, theme["edge"], 0.1)
        if tile.tinted is not None:
            tone = place[tile.tinted]
            fill = tint(theme, tone) if tile.numbers else _strong(theme, tone)
        yield Area([rectangle((x, x + width), (y - height, y))], fill, Pen(theme["edge"], 0.4))
        if tile.numbers:
            yield Note(x + width / 2, y - height / 2, [tile.numbers[place[0]][place[1]]])


def _strong(theme: Theme, tone: int) -> str:
    """Without colours, the shades of grey tell the tones apart."""
    if theme.dashes:
        return faded(theme, theme["text"], 0.22 + 0.2 * (tone % 4))
    return faded(theme, color_of(tone, theme), 0.6)


def bare_canvas(marks: list[Mark], width: float, height: float, theme: Theme) -> Canvas:
    """With no axes. Its corner is at the lower left."""
    panel = Panel(marks, Axis(limits=(-1, width + 1), ticks=0), Axis(limits=(-1, height + 1), ticks=0))
    return Canvas((width + 10, height + 8), theme, [[panel]])


def equation_plot(items: Sequence[Tile | Node], theme: Theme) -> Canvas:
    """Tiles and signs from left to right, each tile between its symbol and its size."""
    tallest = _SQUARE * max(item.shape[0] for item in items if isinstance(item, Tile))
    middle, left = 13 + tallest / 2, 0.0
    marks: list[Mark] = []
    for item in items:
        if not isinstance(item, Tile):
            marks.append(Note(left + _SIGN / 2, middle, [item], 11))
            left += _SIGN + _GAP
            continue
        height, width = (_SQUARE * cells for cells in item.shape)
        room = max(width, _LABEL)
        marks += _cells(item, left + (room - width) / 2, middle + height / 2, (_SQUARE, _SQUARE), theme)
        marks.append(Note(left + room / 2, middle + tallest / 2 + 11, [item.label], 11))
        marks.append(Note(left + room / 2, 5, [item.size or ""]))
        left += room + _GAP
    return bare_canvas(marks, left - _GAP, tallest + 34, theme)


def statistics_plot(values: Tile, statistics: Sequence[Tile], result: Tile, theme: Theme) -> Canvas:
    """Each statistic stands at the end of the row or column that it is taken over, and the result below."""
    (width, height), columns = _NUMBERED, values.shape[1]
    are_beside = values.tinted == 0
    stacked = [values, result] if are_beside else [values, *statistics, result]
    total = top = sum(tile.shape[0] * height + _GAP / 2 for tile in stacked) + _GAP / 2
    right = _LABEL + columns * width
    marks: list[Mark] = []
    for tile in statistics if are_beside else ():
        marks += _cells(tile, right + _GAP / 2, top, _NUMBERED, theme)
        marks.append(Note(right + (_GAP + width) / 2, top + 8, [tile.label], 10))
        right += _GAP / 2 + width
    for tile in stacked:
        top -= _GAP if tile is result else 0
        marks += _cells(tile, _LABEL, top, _NUMBERED, theme)
        marks.append(Note(_LABEL / 2 - 2, top - tile.shape[0] * height / 2, [tile.label], 10))
        top -= tile.shape[0] * height + _GAP / 2
    return bare_canvas(marks, right, total + 15 * are_beside, theme)
