"""An arranged plot as Typst."""

from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from symnet.figures.frames import SAMPLE, TICK, Arrangement, Frame, Placed
from symnet.figures.marks import Area, Arrow, Curve, Dots, Mark, Marker, Note, Pen, Rule
from symnet.figures.theme import Theme
from symnet.model.numbers import Floats
from symnet.typeset.typst import typst_dashes

_FAR = 1e4  # points
_SHAPES = (  # after the circle: corners, the angle of the first, and the radii that they take in turn
    (4, 45, [1.25]), (4, 0, [1.3]), (3, -90, [1.4]), (3, 90, [1.4]),
    (8, 0, [1.5, 0.55]), (10, -90, [1.5, 0.65]), (8, 45, [1.5, 0.55]),
)  # fmt: skip
DEFINITIONS = """#let at(p) = (p.at(0) * 1pt, p.at(1) * 1pt)
#let through(points) = (curve.move(at(points.at(0))), ..points.slice(1).map(p => curve.line(at(p))))
#let lines(stroke, runs) = place(curve(stroke: stroke, ..runs.map(through).flatten()))
#let area(fill, stroke, outlines) = place(curve(
  fill: fill, stroke: stroke, fill-rule: "even-odd",
  ..outlines.map(points => (..through(points), curve.close(mode: "straight"))).flatten(),
))
#let dots(shape, points) = for (x, y) in points { place(dx: x * 1pt, dy: y * 1pt, shape) }
"""


def _color(color: str | None) -> str:
    return f'rgb("{color}")' if color else "none"


def _stroke(pen: Pen | None) -> str:
    if pen is None:
        return "none"
    return (
        f'(paint: {_color(pen.color)}, thickness: {pen.width:g}pt, join: "round"{typst_dashes(pen.dashes)})'
    )


def _points(points: Any) -> str:
    return "(" + "".join(f"({x:.2f},{y:.2f})," for x, y in np.asarray(points, dtype=float).tolist()) + ")"


def _lines(pen: Pen, runs: Any) -> str:
    return f"#lines({_stroke(pen)}, ({''.join(f'{_points(run)},' for run in runs)}))"


def _area(fill: str | None, pen: Pen | None, outlines: Any) -> str:
    return f"area({_color(fill)}, {_stroke(pen)}, ({''.join(f'{_points(points)},' for points in outlines)}))"


def _dots(marker: Marker, points: Any) -> str:
    radius, shape = marker.size / 2, marker.shape % (len(_SHAPES) + 1)
    if shape:
        corners, first, radii = _SHAPES[shape - 1]
        angles = np.radians(first + 360 / corners * np.arange(corners))
        outline = radius * np.resize(radii, corners) * np.array([np.cos(angles), np.sin(angles)])
        return f"#dots({_area(marker.fill, marker.pen, [outline.T])}, {_points(points)})"
    circle = f"circle(radius: {radius:g}pt, fill: {_color(marker.fill)}, stroke: {_stroke(marker.pen)})"
    return f"#dots({circle}, {_points(np.asarray(points) - radius)})"


def _corners(points: Floats) -> Floats:
    """Without the points at which the line goes straight on."""
    steps = np.diff(points, axis=0)
    turned = np.cumsum(np.abs(np.diff(np.unwrap(np.arctan2(*steps.T)), prepend=np.arctan2(*steps[0]))))
    turns = np.diff(np.floor(turned / 0.004)) != 0
    return points[np.concatenate([[True], turns, [True]])]


def _runs(points: Floats) -> list[Floats]:
    """Between the gaps."""
    pieces = np.split(points, np.flatnonzero(np.isnan(points).any(axis=1)))
    runs = (piece[~np.isnan(piece).any(axis=1)] for piece in pieces)
    return [_corners(run) for run in runs if len(run) > 1]


def _in_frame(frame: Frame, x: Any, y: Any) -> Floats:
    points = np.column_stack([np.ravel(frame.across(x)), np.ravel(frame.down(y))])
    return np.where(np.isfinite(points), points.clip(-_FAR, _FAR), np.nan)


def _arrow(start: Floats, end: Floats, pen: Pen) -> Iterator[str]:
    """From just beside one dot to just beside another."""
    way = end - start
    length = float(np.hypot(*way))
    if not length > 6:
        return
    up = np.array([way[1], -way[0]]) * (1 if way[0] > 0 else -1)
    bend = (start + end) / 2 + up * max(0.25, min(1.2, 14 / length))
    t = np.linspace(0, 1, 60)[:, None]
    arch = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
    arch = arch[(np.hypot(*(arch - start).T) > 3.5) & (np.hypot(*(arch - end).T) > 3.5)]
    shaft = arch[np.hypot(*(arch - arch[-1]).T) > 4.5]
    if len(shaft) > 1:
        side = 0.4 * (arch[-1] - shaft[-1])[::-1] * [1, -1]
        yield _lines(pen, [_corners(shaft)])
        yield "#" + _area(pen.color, None, [[arch[-1], shaft[-1] + side, shaft[-1] - side]])


def _mark(frame: Frame, mark: Mark) -> Iterator[str]:
    match mark:
        case Curve(x, y, pen):
            yield _lines(pen, _runs(_in_frame(frame, x, y)))
        case Dots(x, y, marker):
            points = _in_frame(frame, x, y)
            inside = ((points > -0.01) & (points < [frame.width + 0.01, frame.height + 0.01])).all(axis=1)
            yield _dots(marker, points[inside])
        case Area(outlines, fill, pen):
            yield "#" + _area(fill, pen, [np.nan_to_num(_in_frame(frame, *points.T)) for points in outlines])
        case Rule(at, pen, upright):
            x, y = ([at, at], frame.y_limits) if upright else (frame.x_limits, [at, at])
            if min(limits := frame.x_limits if upright else frame.y_limits) <= at <= max(limits):
                yield _lines(pen, [_in_frame(frame, x, y)])
        case Arrow(start, end, pen):
            yield from _arrow(_in_frame(frame, *start)[0], _in_frame(frame, *end)[0], pen)
        case Note():
            pass  # set with the other texts
        case _:
            assert_never(mark)


def _axes(frame: Frame) -> list[Any]:
    runs: list[Any] = []
    if frame.panel.x.ticks and not frame.panel.x.names:
        runs.append([(0, frame.height), (frame.width, frame.height)])
        places = [frame.across(value) for value, _ in frame.x_ticks]
        runs += [[(x, frame.height), (x, frame.height + TICK)] for x in places]
    if frame.panel.y.ticks and not frame.panel.y.names:
        runs.append([(0, 0), (0, frame.height + 0.3)])
        runs += [[(0, y), (-TICK, y)] for y in (frame.down(value) for value, _ in frame.y_ticks)]
    return runs


def _panel(frame: Frame, theme: Theme) -> Iterator[str]:
    """Marks end at the panel's border, but dots that nothing covers may lie across it."""
    marks = frame.panel.marks
    last = max((n for n, mark in enumerate(marks, 1) if isinstance(mark, Curve | Area | Rule)), default=0)
    size = f"width: {frame.width:.2f}pt, height: {frame.height:.2f}pt"
    yield f"#place(dx: {frame.left:.2f}pt, dy: {frame.top:.2f}pt, box({size})["
    yield f"#place(box({size}, fill: {_color(frame.panel.background)}, clip: true)["
    for mark in marks[:last]:
        yield from _mark(frame, mark)
    yield "])"
    yield _lines(Pen(theme["edge"], 0.6), _axes(frame))
    for mark in marks[last:]:
        yield from _mark(frame, mark)
    yield "])"


def _text(placed: Placed, theme: Theme) -> str:
    body = f"text(fill: {_color(placed.color or theme['text'])}, {placed.text.typst()})"
    body = f"box(width: {placed.width + 0.02:.3f}pt, height: {placed.height:.2f}pt, {body})"
    if placed.angle:
        body = f"rotate({-placed.angle:g}deg, {body})"
    return (
        f"#place(dx: {placed.x - placed.width / 2:.2f}pt, dy: {placed.y - placed.height / 2:.2f}pt, {body})"
    )


def page(plot: Arrangement, paper: str | None) -> str:
    size = f"width: {plot.width:.2f}pt, height: {plot.height:.2f}pt"
    return f"#set page({size}, margin: 0pt, fill: {_color(paper)})\n"


def painted(plot: Arrangement, theme: Theme) -> Iterator[str]:
    for frame in plot.frames:
        yield from _panel(frame, theme)
    for sample, x, y in plot.samples:
        if isinstance(sample, Pen):
            yield _lines(sample, [[(x - SAMPLE / 2, y), (x + SAMPLE / 2, y)]])
        else:
            yield _dots(sample, [(x, y)])
    for placed in plot.texts:
        yield _text(placed, theme)
