"""Plots of how weights start: their paths in training, the sums that they give, and what ReLU keeps."""

from collections.abc import Sequence

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.lettering import Part
from symnet.figures.marks import DASHED, Area, Axis, Curve, Entry, Mark, Note, Panel, Pen, padded
from symnet.figures.styles import faded, pen, zero_line
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.numbers import Floats
from symnet.typeset.highlight import color_of


def twins_plot(
    steps: Sequence[int], runs: Sequence[tuple[str, Floats]], names: Sequence[Part], theme: Theme
) -> Canvas:
    """A panel for each titled run, which has a column for each of two weights. One shows under the other."""
    pens = Pen(color_of(0, theme), 2), Pen(color_of(1, theme), 1.3, DASHED)
    if theme.dashes:
        pens = Pen(faded(theme, theme["text"], 0.4), 2.6), Pen(theme["text"], 1, DASHED)
    up = Axis(limits=padded(np.concatenate([weights for _, weights in runs])), ticks=3)
    panels = []
    for title, weights in runs:
        curves = [Curve(np.array(steps), own, line) for own, line in zip(weights.T, pens, strict=True)]
        panels.append(Panel([zero_line(theme), *curves], Axis(numbered=False, whole=True), up, [title], 9))
    panels[-1].x = Axis([phrase("plots.loss.step")], whole=True)
    legend: list[Entry] = [(line, [name]) for line, name in zip(pens, names, strict=True)]
    return Canvas((175, 160), theme, [[panel] for panel in panels], legend)


def sums_plot(draws: Sequence[tuple[Part, Floats]], label: Part, theme: Theme) -> Canvas:
    """The outline of a histogram for each named set of sums."""
    reach = round(3 * max(float(sums.std()) for _, sums in draws))
    edges = np.linspace(-reach, reach, 42)
    marks: list[Mark] = []
    for n, (_, sums) in enumerate(draws):
        shares = np.histogram(sums, edges)[0] / len(sums)
        marks.append(Curve(np.repeat(edges, 2), np.pad(np.repeat(shares, 2), 1), pen(theme, n, 1.1)))
    panel = Panel(marks, Axis([label], ticks=5), Axis([phrase("initialization.plot.share")]))
    legend: list[Entry] = [(pen(theme, n, 1.1), [name]) for n, (name, _) in enumerate(draws)]
    return Canvas((175, 150), theme, [[panel]], legend)


def halves_plot(label: Part, theme: Theme) -> Canvas:
    """A bell curve, above the same times the square: that area is the second moment."""
    x = np.linspace(0, 3.6, 61)
    bell, colors = np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), {-1: theme["edge"], 1: color_of(0, theme)}

    def panel(y: Floats, title: str, along: Axis) -> Panel:
        marks: list[Mark] = []
        for side, color in colors.items():
            outline = np.column_stack([side * np.array([0, *x, x[-1]]), [0, *y, 0]])
            fill = faded(theme, color, 0.3 if side > 0 else 0.1)
            marks += [Area([outline], fill), Curve(side * x, y, Pen(color, 1.1))]
        up = Axis(limits=(0, 0.42), ticks=0)
        return Panel(marks, along, up, [phrase(f"initialization.plot.{title}")], 9)

    above, below = panel(bell, "bell", Axis(numbered=False)), panel(x**2 * bell, "squares", Axis([label]))
    for side, name in ((-1, "lost"), (1, "kept")):
        below.marks.append(Note(1.5 * side, 0.09, [phrase(f"initialization.plot.{name}")]))
    return Canvas((175, 150), theme, [[above], [below]])
