"""The way through a few layers, as a line of values and boxes with bypasses. Lengths are points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.marks import Area, Curve, Mark, Note, Pen, rectangle
from symnet.figures.styles import faded, pen, tint
from symnet.figures.theme import Theme
from symnet.figures.tiles import bare_canvas
from symnet.model.kinds import Shape, shape_text
from symnet.typeset.highlight import color_of, legible
from symnet.typeset.measure import display_height
from symnet.typeset.measure import width as width_of
from symnet.typeset.prose import prose_width
from symnet.typeset.tree import Frac, Line, Node

BYPASS = 2  # its tone
_BOX, _ARROW, _RADIUS, _LANE = 13.0, 10.0, 4.5, 7.0
_GLYPH, _MOST_CELLS, _MOST_SHEETS = 36.0, 8, 4
_FRACTION = 13.0  # its letters are set smaller
_LEAST = 60.0  # width: a narrower canvas would be stretched

Point = tuple[float, float]


@dataclass(frozen=True)
class Values:
    """With a shape, they are drawn as cells."""

    symbol: Node
    shape: Shape = ()
    tone: int | None = None


@dataclass(frozen=True)
class Box:
    name: str
    tone: int | None = None


@dataclass(frozen=True)
class Plus:
    origin: int  # the stop behind which its bypass branches off


Stop = Values | Box | Plus


def _ink(tone: int | None, theme: Theme) -> str:
    return theme["edge"] if tone is None else color_of(tone, theme)


def _fill(tone: int | None, theme: Theme) -> str:
    return faded(theme, theme["edge"], 0.08) if tone is None else tint(theme, tone)


def arrow(points: Sequence[Point], line: Pen) -> Iterator[Mark]:
    *others, tip = np.array(points)
    way = (tip - others[-1]) / np.hypot(*(tip - others[-1]))
    neck, side = tip - 4 * way, 1.8 * way[::-1] * [1, -1]
    xs, ys = np.array([*others, neck]).T
    yield Curve(xs, ys, line)
    yield Area([np.array([tip, neck + side, neck - side])], line.color)


def _cells(shape: Shape, x: float, y: float, tone: int | None, theme: Theme) -> Iterator[Mark]:
    """A sheet for each channel, in rows and columns. Many of any are drawn as a few."""
    *channels, rows, columns = (1, *shape)[-max(2, len(shape)) :]
    sheets = min(channels[-1], _MOST_SHEETS) if channels else 1
    rows, columns, shift = min(rows, _MOST_CELLS), min(columns, _MOST_CELLS), 2.5 * (sheets - 1)
    cell = min(8.0, (_GLYPH - shift) / rows, (_GLYPH + 4 - shift) / columns)
    outline = Pen(_ink(tone, theme), 0.4)
    for sheet in range(sheets):
        back = shift / 2 - 2.5 * sheet
        xs, ys = (at + back + cell * (np.arange(n + 1) - n / 2) for at, n in ((x, columns), (y, rows)))
        yield Area([rectangle((xs[0], xs[-1]), (ys[0], ys[-1]))], _fill(tone, theme), outline)
    yield from (Curve([own, own], [ys[0], ys[-1]], outline) for own in xs[1:-1])
    yield from (Curve([xs[0], xs[-1]], [own, own], outline) for own in ys[1:-1])


def _symbol_width(values: Values) -> float:
    return 10 * width_of(values.symbol) + 4


def _text_width(text: str) -> float:
    return 9 * prose_width((text,))


@dataclass(frozen=True)
class _Line:
    """A place is so far along it, and so far to its side: downwards and right, or rightwards and up."""

    stops: Sequence[Stop]
    upright: bool
    theme: Theme

    @property
    def box_width(self) -> float:
        return max(_text_width(own.name) for own in self.stops if isinstance(own, Box)) + 8

    def point(self, along: float, aside: float = 0) -> Point:
        return (aside, -along) if self.upright else (along, aside)

    def length(self, stop: Stop) -> float:
        if isinstance(stop, Plus):
            return 2 * _RADIUS
        if isinstance(stop, Box):
            return _BOX if self.upright else _text_width(stop.name) + 8
        if not self.upright:
            return max(_symbol_width(stop), _text_width(shape_text(stop.shape)) - 12)
        if not stop.shape:
            return max(14, 10 * display_height([Line(None, stop.symbol)]) - 2)
        return 3 + (min(_GLYPH, 8.0 * stop.shape[-2] + 7.5 * len(stop.shape[2:])) if stop.shape[1:] else 12)

    def spans(self) -> list[tuple[float, float]]:
        is_crowded = self.upright and len(self.stops) > 7
        spans, start = [], 0.0
        forks = {stop.origin for stop in self.stops if isinstance(stop, Plus)}
        for n, stop in enumerate(self.stops):
            spans.append((start, start + self.length(stop)))
            start = spans[-1][1] + (0.75 * _ARROW if is_crowded else _ARROW) + 4 * (n in forks)
        return spans

    def _values(self, stop: Values, x: float, y: float) -> Iterator[Mark]:
        ink = None if stop.tone is None else legible(_ink(stop.tone, self.theme), self.theme["background"])
        size = shape_text(stop.shape)
        if self.upright and stop.shape:
            yield from _cells(stop.shape, x, y, stop.tone, self.theme)
            yield Note(x + 22, y + 6.5, [stop.symbol], 10, ink, centred=False)
            yield Note(x + 22, y - 7.5, [size], centred=False)
            return
        yield Note(x, y, [stop.symbol], _FRACTION if isinstance(stop.symbol, Frac) else 10, ink)
        if size:
            yield Note(x, y - 14, [size])

    def drawn(self, stop: Stop, middle: float) -> Iterator[Mark]:
        (x, y), theme = self.point(middle), self.theme
        if isinstance(stop, Values):
            yield from self._values(stop, x, y)
        elif isinstance(stop, Box):
            half = (self.box_width if self.upright else self.length(stop)) / 2
            corners = rectangle((x - half, x + half), (y - _BOX / 2, y + _BOX / 2))
            outline = Pen(_ink(stop.tone, theme), 0.5 if stop.tone is None else 1.1)
            yield Area([corners], _fill(stop.tone, theme), outline)
            yield Note(x, y, [stop.name])
        else:
            turn, line = np.linspace(0, 2 * np.pi, 33), Pen(theme["text"], 0.8)
            yield Curve(x + _RADIUS * np.cos(turn), y + _RADIUS * np.sin(turn), line)
            yield Curve([x - _RADIUS, x + _RADIUS], [y, y], line)
            yield Curve([x, x], [y - _RADIUS, y + _RADIUS], line)

    def marks(self, backward: bool) -> list[Mark]:
        spans, order = self.spans(), -1 if backward else 1
        marks: list[Mark] = []
        lanes: list[int] = []  # the last stop that each serves so far
        for n, (stop, (start, end)) in enumerate(zip(self.stops, spans, strict=True)):
            marks += self.drawn(stop, middle := (start + end) / 2)
            if n:
                ends = [self.point(spans[n - 1][1]), self.point(start)]
                marks += arrow(ends[::order], Pen(self.theme["edge"], 0.8))
            if isinstance(stop, Plus):
                lane = next((k for k, last in enumerate(lanes) if last <= stop.origin), len(lanes))
                lanes[lane : lane + 1] = [n]
                aside = (self.box_width if self.upright else _BOX) / 2 + _LANE * (lane + 1)
                fork = spans[stop.origin + 1][0] - 4 if backward else spans[stop.origin][1] + 3.5
                way = [(fork, 0), (fork, aside), (middle, aside), (middle, _RADIUS)]
                marks += arrow([self.point(*own) for own in way][::order], pen(self.theme, BYPASS, 1.2))
        return marks


def _corners(mark: Mark) -> list[Point]:
    if isinstance(mark, Curve):
        return list(zip(mark.x, mark.y, strict=True))
    if isinstance(mark, Area):
        return [tuple(corner) for corner in mark.outlines[0]]
    assert isinstance(mark, Note)
    (part,) = mark.parts
    width = _text_width(part) if isinstance(part, str) else mark.size * width_of(part)
    left = mark.x - width / 2 if mark.centred else mark.x + 3
    half = 6 if isinstance(part, str) else max(6, 4.5 * display_height([Line(None, part)]))
    return [(left, mark.y - half), (left + width, mark.y + half)]


def _moved(mark: Mark, x: float, y: float) -> Mark:
    if isinstance(mark, Curve):
        return Curve(np.add(mark.x, x), np.add(mark.y, y), mark.pen)
    if isinstance(mark, Area):
        return Area([np.add(outline, (x, y)) for outline in mark.outlines], mark.fill, mark.pen)
    assert isinstance(mark, Note)
    return Note(mark.x + x, mark.y + y, mark.parts, mark.size, mark.color, mark.centred)


def side_by_side(groups: Sequence[Sequence[Mark]], theme: Theme, gap: float = 8) -> Canvas:
    """Of curves, areas and notes, on a canvas that just holds them. Their tops are level."""
    bounds = [np.array([corner for mark in group for corner in _corners(mark)]) for group in groups]
    height = max(np.ptp(own[:, 1]) for own in bounds)
    width = sum(np.ptp(own[:, 0]) + gap for own in bounds) - gap
    left = max(0, _LEAST - width) / 2
    marks: list[Mark] = []
    for group, own in zip(groups, bounds, strict=True):
        marks += [_moved(mark, left - own[:, 0].min(), height - own[:, 1].max()) for mark in group]
        left += np.ptp(own[:, 0]) + gap
    return bare_canvas(marks, float(max(width, _LEAST)), float(height), theme)


def route_plot(
    routes: Sequence[Sequence[Stop]], theme: Theme, upright: bool = True, backward: bool = False
) -> Canvas:
    """The stops are in the order of the forward pass, also where the arrows point `backward`."""
    return side_by_side([_Line(stops, upright, theme).marks(backward) for stops in routes], theme)
