"""Where there is no background to hide an edge behind a label, the edge has a gap."""

import cmath
import math
from collections.abc import Iterable, Iterator

from symnet.figures.scene import Label, Point

_ABOVE = 0.4  # the gap beyond a label's top and bottom


def _turn(label: Label) -> complex:
    return cmath.rect(1, math.radians(label.angle))


def _reach(label: Label) -> complex:
    return complex(label.w / 2 + label.backing, label.h / 2 + _ABOVE)


def corners(label: Label) -> list[Point]:
    reach = _reach(label)
    around = (reach, -reach.conjugate(), -reach, reach.conjugate())
    return [(label.x + own.real, label.y + own.imag) for own in (c * _turn(label) for c in around)]


def _hidden(start: Point, end: Point, label: Label) -> tuple[float, float]:
    """From where to where, as shares of the line. It is empty if the line misses the label."""
    a, b = (complex(x - label.x, y - label.y) / _turn(label) for x, y in (start, end))
    low, high, reach = 0.0, 1.0, _reach(label)
    for first, last, most in ((a.real, b.real, reach.real), (a.imag, b.imag, reach.imag)):
        run = (last - first) or 1e-9
        enters, leaves = sorted((side * most - first) / run for side in (-1, 1))
        low, high = max(low, enters), min(high, leaves)
    return low, high


def visible_parts(start: Point, end: Point, labels: Iterable[Label]) -> Iterator[list[Point]]:
    def at(share: float) -> Point:
        return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])

    hidden = sorted(span for span in (_hidden(start, end, label) for label in labels) if span[0] < span[1])
    reached = 0.0
    for low, high in [*hidden, (1.0, 1.0)]:
        if low > reached:
            yield [at(reached), at(low)]
        reached = max(reached, high)
