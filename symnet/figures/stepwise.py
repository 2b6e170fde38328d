"""Plots of what an optimiser does to one parameter, step by step."""

from collections.abc import Callable, Sequence

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.lettering import Part
from symnet.figures.marks import Area, Axis, Curve, Dots, Mark, Marker, Panel, Pen, rectangle
from symnet.figures.styles import BESIDE, faded, hollow
from symnet.figures.surfaces import Size, Trail, trail_pen
from symnet.figures.theme import Theme
from symnet.model.numbers import Floats
from symnet.typeset.highlight import color_of


def _dotted_line(x: Floats, y: Floats, tone: int, theme: Theme) -> list[Mark]:
    line = trail_pen(theme, tone, 1)
    return [Curve(x, y, line), Dots(x, y, Marker(line.color, 2.4))]


def series_plot(
    trails: Sequence[Trail], labels: tuple[Part, Part], theme: Theme, size: Size = BESIDE, first: int = 0
) -> Canvas:
    """Each trail has a number for each step from the `first`, and none is negative."""
    marks: list[Mark] = []
    for trail in trails:
        marks += _dotted_line(
            first + np.arange(len(trail.points), dtype=float), trail.points, trail.tone, theme
        )
    top = 1.08 * max(float(own.points.max()) for own in trails)
    panel = Panel(marks, Axis([labels[0]], ticks=5, whole=True), Axis([labels[1]], (0, top)))
    return Canvas(size, theme, [[panel]], [(trail_pen(theme, own.tone, 1.2), own.name) for own in trails])


def hops_plot(
    loss_at: Callable[[Floats], Floats],
    trails: Sequence[Trail],
    labels: tuple[Part, Part],
    theme: Theme,
    size: Size,
) -> Canvas:
    """A panel for each trail, whose values of the parameter hop along the curve of the loss."""
    reach = 1.08 * max(float(np.abs(own.points).max()) for own in trails)
    x = np.linspace(-reach, reach, 61)
    curve, panels = Curve(x, loss_at(x), Pen(theme["edge"], 0.8)), []
    for n, trail in enumerate(trails):
        losses = loss_at(trail.points)
        start = Dots(trail.points[0], losses[0], hollow(theme, theme["text"], 4.5))
        marks = [curve, *_dotted_line(trail.points, losses, trail.tone, theme), start]
        up = Axis([] if n else [labels[1]], ticks=2, numbered=not n)
        panels.append(Panel(marks, Axis([labels[0]]), up, trail.name, title_size=9))
    return Canvas(size, theme, [panels])


def bars_plot(
    heights: Floats, toned: int, labels: tuple[Part, Part], theme: Theme, size: Size = BESIDE
) -> Canvas:
    """A bar at 0, 1, 2, … So many of the first are `toned`, each in its own colour."""
    marks: list[Mark] = []
    for n, height in enumerate(heights):
        outline = [rectangle((n - 0.36, n + 0.36), (0, height))]
        if n < toned:
            fill = faded(theme, color_of(n, theme), 0.15 if theme.dashes else 1)
            marks.append(Area(outline, fill, trail_pen(theme, n, 1) if theme.dashes else None))
        else:
            marks.append(Area(outline, faded(theme, theme["edge"], 0.35)))
    along = Axis([labels[0]], (-0.7, len(heights) - 0.3), ticks=5, whole=True)
    return Canvas(size, theme, [[Panel(marks, along, Axis([labels[1]], (0, 1.08 * float(heights.max()))))]])
