"""Pictures of residual networks: their paths, and sizes block by block."""

from collections.abc import Sequence

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.marks import (
    DOTTED,
    Area,
    Axis,
    Curve,
    Dots,
    Entry,
    Mark,
    Marker,
    Note,
    Panel,
    Pen,
    rectangle,
)
from symnet.figures.route import BYPASS, arrow, side_by_side
from symnet.figures.styles import BESIDE, pen, tint
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.numbers import Floats
from symnet.typeset.highlight import color_of
from symnet.typeset.prose import prose_width
from symnet.typeset.tree import Node


def paths_plot(
    names: Sequence[str], paths: Sequence[Sequence[bool]], ends: tuple[Node, Node], theme: Theme
) -> Canvas:
    """A row for each path. It has a box for each part that it goes through, and passes the others by."""
    widths = [9 * prose_width((name,)) + 10 for name in names]
    lefts, plain = np.cumsum([6, *(width + 7 for width in widths)]), Pen(theme["edge"], 0.8)
    marks: list[Mark] = []
    for row, path in enumerate(paths):
        y = -17.0 * row if len(paths) > 4 else -24.0 * row
        marks += [Note(-10, y, [ends[0]], 10), *arrow([(0, y), (lefts[-1] + 4, y)], plain)]
        marks.append(Note(lefts[-1] + 14, y, [ends[1]], 10))
        for name, left, width, is_taken in zip(names, lefts, widths, path, strict=False):
            if is_taken:
                corners = rectangle((left, left + width), (y - 6, y + 6))
                marks += [Area([corners], tint(theme, 0), Pen(color_of(0, theme), 0.6))]
                marks += [Note(left + width / 2, y, [name])]
            else:
                marks.append(Curve([left, left + width], [y, y], pen(theme, BYPASS, 2)))
    return side_by_side([marks], theme)


def by_block_plot(
    curves: Sequence[tuple[str, Floats, int]], label: str, theme: Theme, doubling: bool = False
) -> Canvas:
    """Each curve has a name, a size before the first block and after each, and a tone."""
    blocks = np.arange(len(curves[0][1]))
    marks: list[Mark] = []
    legend: list[Entry] = []
    for name, sizes, tone in curves:
        marks.append(Curve(blocks, np.log10(sizes), line := pen(theme, tone, 1.1)))
        if not theme.dashes:
            marks.append(Dots(blocks, np.log10(sizes), Marker(line.color, 2.6)))
        legend.append((line, [name]))
    if doubling:
        line = Pen(theme["text"], 0.8, DOTTED)
        marks.append(Curve(blocks, np.log10(curves[0][1][0] * 2.0**blocks), line))
        legend.append((line, [phrase("residual.variance.doubling")]))
    along = Axis([phrase("residual.axis")], ticks=5, whole=True)
    return Canvas(BESIDE, theme, [[Panel(marks, along, Axis([label], ticks=5, powers=True))]], legend)
