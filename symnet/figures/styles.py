"""What several plots draw alike: pens, tints, the zero line, points and rings."""

from typing import Any

import numpy as np

from symnet.figures.marks import Dots, Marker, Pen, Rule
from symnet.figures.theme import Theme
from symnet.model.colouring import tone_of_unit
from symnet.model.numbers import Floats
from symnet.typeset.highlight import color_of, mixed, pen_of

BESIDE = 195, 150  # points: a plot that shares a slide with equations
FULL_WIDTH = 412
MOST_POINTS = 600


def unit_tones(units: int) -> list[int]:
    """Their places in the theme's series, as in diagrams and equations."""
    return [tone_of_unit(unit, units) or 0 for unit in range(1, units + 1)]


def pen(theme: Theme, n: int, width: float = 1.4) -> Pen:
    """Of the n-th curve."""
    return Pen(color_of(n, theme), width, pen_of(n).dashes if theme.dashes else ())


def joint_marker(theme: Theme, n: int) -> Marker:
    return Marker(color_of(n, theme), 4.5, n if theme.dashes else 0)


def hollow(theme: Theme, color: str, size: float = 3.5) -> Marker:
    return Marker(theme["background"], size, pen=Pen(color, 0.8))


def faded(theme: Theme, color: str, share: float) -> str:
    """That share of the colour, on the background."""
    return mixed(theme["background"], color, share)


def tint(theme: Theme, n: int) -> str:
    return faded(theme, color_of(n, theme), (0.25, 0.06)[n % 2] if theme.dashes else 0.17)


def zero_line(theme: Theme) -> Rule:
    return Rule(0, Pen(faded(theme, theme["edge"], 0.5), 0.4))


def ring(x: Any, y: Any, theme: Theme, size: float = 11) -> Dots:
    return Dots(x, y, Marker(None, size, pen=Pen(theme["text"], 0.9)))


def point_size(points: int) -> float:
    if points < 9:
        return 6
    return 3.2 if points < 250 else 2


def sample_of(rows: int, marked: int | None = None) -> Any:
    """The rows to draw: all, or always the same few hundred."""
    if rows <= MOST_POINTS:
        return np.arange(rows)
    chosen = np.random.default_rng(0).choice(rows, MOST_POINTS, replace=False)
    return np.union1d(chosen, np.array([] if marked is None else [marked], dtype=int))


def class_dots(points: Floats, classes: Floats, theme: Theme, scale: float = 1) -> dict[int, Dots]:
    """For each class that occurs. `points` has two columns."""
    size = scale * point_size(len(points))
    return {
        n: Dots(points[classes == n, 0], points[classes == n, 1], Marker(color_of(n, theme), size, n))
        for n in np.unique(classes).astype(int).tolist()
    }
