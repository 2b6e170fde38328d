"""A picture that is no network of units: boxes, discs, lines and labels. Lengths are points; y runs up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from symnet.figures.marks import Pen
from symnet.figures.scene import FONT, Point
from symnet.figures.theme import Theme
from symnet.typeset import measure
from symnet.typeset.tree import Node

_MARGIN = 3.0
_WIDER = 1.05  # widths are estimates, and nothing may be cut off


@dataclass(frozen=True, kw_only=True)
class Stepped:
    step: int = 1  # in which it arrives
    last: int | None = None  # after which it goes again

    def shows_in(self, step: int) -> bool:
        return self.step <= step <= (self.last or step)


@dataclass(frozen=True)
class Box(Stepped):
    """`x` and `y` are its centre. With a `corner` of half its sides it is a disc."""

    x: float
    y: float
    w: float
    h: float
    fill: str | None
    pen: Pen | None = None
    corner: float = 0


@dataclass(frozen=True)
class Stroke(Stepped):
    points: Sequence[Point]
    pen: Pen
    is_arrow: bool = False


@dataclass(frozen=True)
class Writing(Stepped):
    """Centred on its point. A `backed` one hides the lines behind it."""

    x: float
    y: float
    node: Node
    size: float = FONT
    color: str | None = None
    upright: bool = False  # it reads from below
    backed: bool = False
    is_flush_right: bool = False  # its right end is exact, and its centre an estimate

    @property
    def extent(self) -> Point:
        along, across = width_of(self.node, self.size), 1.25 * self.size
        return (across, along) if self.upright else (along, across)


Mark = Box | Stroke | Writing


def width_of(node: Node, size: float = FONT) -> float:
    return _WIDER * size * measure.width(node)


def disc(at: Point, radius: float, fill: str, pen: Pen) -> Box:
    return Box(*at, 2 * radius, 2 * radius, fill, pen, radius)


def _corners(mark: Mark) -> Iterator[Point]:
    if isinstance(mark, Stroke):
        yield from mark.points
        return
    w, h = mark.extent if isinstance(mark, Writing) else (mark.w, mark.h)
    yield from ((mark.x - w / 2, mark.y - h / 2), (mark.x + w / 2, mark.y + h / 2))


@dataclass(frozen=True)
class Bounds:
    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def of(cls, marks: Sequence[Mark]) -> "Bounds":
        x, y = zip(*(corner for mark in marks for corner in _corners(mark)), strict=True)
        return cls(min(x), max(x), min(y), max(y))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2


def is_tidy(marks: Sequence[Mark]) -> bool:
    """Whether no label runs into another, or into a box that is not its own."""
    boxes = {(mark.x, mark.y): mark for mark in marks if isinstance(mark, Box)}
    free = [mark for mark in marks if isinstance(mark, Writing) and (mark.x, mark.y) not in boxes]
    inner = [replace(box, w=box.w - box.corner / 2, h=box.h - box.corner / 2) for box in boxes.values()]
    marks = [*free, *inner]
    labels = [Bounds.of([mark]) for mark in marks]
    return not any(
        min(a.right, b.right) > max(a.left, b.left) and min(a.top, b.top) > max(a.bottom, b.bottom) + 2
        for a, b in combinations(labels, 2)
    )


def moved(marks: Sequence[Mark], dx: float, dy: float) -> list[Mark]:
    return [
        replace(mark, points=[(x + dx, y + dy) for x, y in mark.points])
        if isinstance(mark, Stroke)
        else replace(mark, x=mark.x + dx, y=mark.y + dy)
        for mark in marks
    ]


def at_step(marks: Sequence[Mark], step: int) -> list[Mark]:
    return [replace(mark, step=step) for mark in marks]


def in_a_row(groups: Sequence[Sequence[Mark]], gap: float, centred: bool = True) -> list[Mark]:
    """From left to right: each `centred` on one line, or else at the height that it has."""
    marks: list[Mark] = []
    left = 0.0
    for group in groups:
        own = Bounds.of(group)
        marks += moved(group, left - own.left, -own.centre[1] if centred else 0)
        left += own.right - own.left + gap
    return marks


def in_a_column(groups: Sequence[Sequence[Mark]], gap: float) -> list[Mark]:
    marks: list[Mark] = []
    top = 0.0
    for group in filter(None, groups):
        own = Bounds.of(group)
        marks += moved(group, -own.centre[0], top - own.top)
        top -= own.top - own.bottom + gap
    return marks


@dataclass(frozen=True)
class Sketch:
    """Later marks cover earlier ones. Its lower left corner is at (0, 0)."""

    marks: Sequence[Mark] = field(repr=False)
    width: float
    height: float
    theme: Theme
    description: str = ""
    rounded: bool = False  # whether any of its numbers is
    scale: float = 1
    transparent: bool = False
    colors: Mapping[str, str] = field(default_factory=dict)  # by name, if it has more than the theme

    @classmethod
    def around(
        cls, marks: Sequence[Mark], theme: Theme, description: str = "", rounded: bool = False
    ) -> "Sketch":
        own = Bounds.of(marks)
        width, height = own.right - own.left + 2 * _MARGIN, own.top - own.bottom + 2 * _MARGIN
        inside = moved(marks, _MARGIN - own.left, _MARGIN - own.bottom)
        return cls(inside, width, height, theme, description, rounded)

    @property
    def steps(self) -> int:
        return max(mark.step for mark in self.marks)

    @property
    def labels(self) -> list[Node]:
        return [mark.node for mark in self.marks if isinstance(mark, Writing)]

    def still(self) -> "Sketch":
        return replace(self, marks=at_step(self.marks, 1))

    def widened(self, width: float) -> "Sketch":
        """With blank space on both sides."""
        return replace(self, marks=moved(self.marks, (width - self.width) / 2, 0), width=width)
