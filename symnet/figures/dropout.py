"""A small network with some hidden units crossed out."""

from collections.abc import Sequence
from itertools import product

from symnet.figures.canvas import Canvas
from symnet.figures.lettering import Part
from symnet.figures.marks import DOTTED, Axis, Curve, Dots, Mark, Marker, Note, Panel, Pen
from symnet.figures.styles import faded
from symnet.figures.theme import Theme

_SIZE = 150, 145  # points; the panel's coordinates are about the same
_UNIT, _PITCH, _REACH = 24, 36, 58  # a circle's diameter, and the distances within and between layers
_ARM = 11  # of a cross


def _column(x: float, labels: Sequence[Part]) -> list[tuple[float, float]]:
    return [(x, _PITCH * ((len(labels) - 1) / 2 - n)) for n in range(len(labels))]


def _unit(x: float, y: float, label: Part, role: str, theme: Theme) -> list[Mark]:
    circle = Marker(theme[f"{role} fill"], _UNIT, pen=Pen(theme[f"{role} line"], 0.9))
    return [Dots(x, y, circle), Note(x, y, [label], 10)]


def _crossed_out(x: float, y: float, theme: Theme) -> list[Mark]:
    circle = Marker(theme["background"], _UNIT, pen=Pen(faded(theme, theme["edge"], 0.6), 0.9))
    stroke = Pen(theme["highlight"], 1.6)
    arms = (Curve([x - _ARM, x + _ARM], [y - rise, y + rise], stroke) for rise in (_ARM, -_ARM))
    return [Dots(x, y, circle), *arms]


def dropped_plot(
    inputs: Sequence[Part], hidden: Sequence[Part], outputs: Sequence[Part], mask: Sequence[int], theme: Theme
) -> Canvas:
    """The labels of three layers, of up to four units. A hidden unit whose mask is 0 loses its label."""
    first, middle, last = _column(-_REACH, inputs), _column(0, hidden), _column(_REACH, outputs)
    live, idle = Pen(theme["edge"], 0.9), Pen(faded(theme, theme["edge"], 0.45), 0.6, DOTTED)
    marks: list[Mark] = [
        Curve([x, other_x], [y, other_y], live if stays else idle)
        for ((x, y), stays), (other_x, other_y) in product(zip(middle, mask, strict=True), first + last)
    ]
    for places, labels, role in ((first, inputs, "input"), (last, outputs, "output")):
        for (x, y), label in zip(places, labels, strict=True):
            marks += _unit(x, y, label, role, theme)
    for (x, y), label, stays in zip(middle, hidden, mask, strict=True):
        marks += _unit(x, y, label, "hidden", theme) if stays else _crossed_out(x, y, theme)
    across, up = (Axis(limits=(4 - side / 2, side / 2 - 4), ticks=0) for side in _SIZE)
    return Canvas(_SIZE, theme, [[Panel(marks, across, up)]])
