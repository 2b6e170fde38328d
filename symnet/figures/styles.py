"""What several plots draw alike: pens, tints, the zero line, points and rings."""

from typing import Any

import numpy as np

from symnet.figures.marks import DASHED, DOTTED, Dots, Marker, Pen, Rule
from symnet.figures.theme import Theme
from symnet.model.numbers import Floats

BESIDE = 195, 150  # points: a plot that shares a slide with equations
FULL_WIDTH = 412
MOST_POINTS = 600
_DASHES = ((), DASHED, DOTTED, (5.0, 1.8, 1.2, 1.8))


def color_of(theme: Theme, n: int) -> str:
    """Of the n-th unit, layer or class, from 0."""
    return theme.series[n % len(theme.series)]


def pen(theme: Theme, n: int, width: float = 1.4) -> Pen:
    """Of the n-th curve."""
    return Pen(color_of(theme, n), width, _DASHES[n % 4] if theme.dashes else ())


def joint_marker(theme: Theme, n: int) -> Marker:
    return Marker(color_of(theme, n), 4.5, n if theme.dashes else 0)


def hollow(theme: Theme, color: str, size: float = 3.5) -> Marker:
    return Marker(theme["background"], size, pen=Pen(color, 0.8))


def faded(theme: Theme, color: str, share: float) -> str:
    """That share of the colour, on the background."""
    pairs = zip(bytes.fromhex(color[1:]), bytes.fromhex(theme["background"][1:]), strict=True)
    return "#" + bytes(round(share * own + (1 - share) * paper) for own, paper in pairs).hex()


def tint(theme: Theme, n: int) -> str:
    return faded(theme, color_of(theme, n), (0.25, 0.06)[n % 2] if theme.dashes else 0.17)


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
        n: Dots(points[classes == n, 0], points[classes == n, 1], Marker(color_of(theme, n), size, n))
        for n in np.unique(classes).astype(int).tolist()
    }
