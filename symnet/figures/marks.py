"""What a plot is made of, in the coordinates of its data. Sizes are points, and colours are "#rrggbb"."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from symnet.figures.lettering import Part
from symnet.model.numbers import Floats

Interval = tuple[float, float]
DASHED, DOTTED = (4.0, 2.0), (1.2, 1.8)


@dataclass(frozen=True)
class Pen:
    color: str
    width: float = 1.4
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Marker:
    """With a pen it is outlined, and with no fill it is a ring."""

    fill: str | None
    size: float = 4
    shape: int = 0  # a circle, a square, a diamond, and so on
    pen: Pen | None = None


@dataclass(frozen=True)
class Curve:
    """It has a gap wherever a value is not finite."""

    x: Any
    y: Any
    pen: Pen


@dataclass(frozen=True)
class Dots:
    x: Any
    y: Any
    marker: Marker


@dataclass(frozen=True)
class Area:
    """Each outline has a row for each corner. One inside another is a hole."""

    outlines: Sequence[Floats]
    fill: str | None
    pen: Pen | None = None


@dataclass(frozen=True)
class Rule:
    """A line right across the panel."""

    at: float
    pen: Pen
    upright: bool = False


@dataclass(frozen=True)
class Arrow:
    """It arches over the straight way."""

    start: tuple[float, float]
    end: tuple[float, float]
    pen: Pen


@dataclass(frozen=True)
class Note:
    """Centred on its point, or else starting just right of it."""

    x: float
    y: float
    parts: Sequence[Part]
    size: float = 9
    color: str | None = None
    centred: bool = True


Mark = Curve | Dots | Area | Rule | Arrow | Note
Entry = tuple[Pen | Marker, Sequence[Part]]  # of a legend: a sample, and what it means


@dataclass(frozen=True)
class Axis:
    """Without limits, it shows all curves and dots."""

    label: Sequence[Part] = ()
    limits: Interval | None = None
    ticks: int = 4  # about so many steps; with 0, no line either
    numbered: bool = True
    whole: bool = False  # ticks at whole numbers only
    powers: bool = False  # its values are exponents of ten
    names: Sequence[Part] = ()  # at 0, 1, 2, …, in place of numbers and a line
    size: float = 9


@dataclass
class Panel:
    """Later marks cover earlier ones."""

    marks: list[Mark]
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    title: Sequence[Part] = ()
    title_size: float = 10
    background: str | None = None
    is_square: bool = False
    width: float = 1  # its share, beside the other panels
    rows: int = 1  # how many it spans

    def limits(self) -> tuple[Interval, Interval]:
        drawn = [mark for mark in self.marks if isinstance(mark, Curve | Dots)]
        x = np.concatenate([[], *(np.ravel(mark.x) for mark in drawn)])
        y = np.concatenate([[], *(np.ravel(mark.y) for mark in drawn)])
        return self.x.limits or padded(x, 0.03), self.y.limits or padded(y)


def padded(values: Floats, share: float = 0.08) -> Interval:
    """Limits that show every finite value."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    if high - low <= 1e-13 * abs(high):
        return low - max(0.5, 0.1 * abs(low)), high + max(0.5, 0.1 * abs(high))
    return low - share * (high - low), high + share * (high - low)


def rectangle(x: Interval, y: Interval) -> Floats:
    return np.array([[x[0], y[0]], [x[1], y[0]], [x[1], y[1]], [x[0], y[1]]], dtype=float)
