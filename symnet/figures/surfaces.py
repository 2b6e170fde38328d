"""A loss of two parameters as a map of contours, with paths or single steps on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.lettering import Part
from symnet.figures.marks import Area, Axis, Curve, Dots, Entry, Mark, Marker, Note, Panel, Pen, padded
from symnet.figures.sampling import Box
from symnet.figures.styles import BESIDE, faded, hollow
from symnet.figures.theme import Theme
from symnet.figures.ticks import significant
from symnet.model.numbers import Floats
from symnet.typeset.highlight import color_of, pen_of

Point = tuple[float, float]
Size = tuple[float, float]  # points
_SAMPLES, _FEWER_SAMPLES = 61, 31  # along each side: of a lone panel, and of one among several
_SHARES = np.linspace(0.15, 0.95, 8) ** 2  # of the view, that lie below each contour
_MOST_DOTS = 61
_AROUND = 32, 38  # about what axes and legend take of a plot's width and height
_HEAD = 5.5  # of an arrow
_STAR = 6  # among the shapes of markers


@dataclass(frozen=True)
class Surface:
    """`loss_at` takes a row for each point, and gives a loss for each."""

    loss_at: Callable[[Floats], Floats]
    labels: tuple[Part, Part]  # along, and up
    box: Box | None = None  # without one, the view holds the paths that do not diverge
    levels: Sequence[float] | None = None  # rising; without them, contours are spread over the view
    lowest: Point | None = None  # gets a star

    def losses(self, points: Any) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.loss_at(np.asarray(points, dtype=float)), dtype=float).ravel()


@dataclass(frozen=True)
class Trail:
    """A path, with a row for the start and one after each step. `tone` is its place in the theme's series."""

    name: Sequence[Part]
    points: Floats
    tone: int


def trail_pen(theme: Theme, tone: int, width: float) -> Pen:
    """Grey would be lost among the contours. So in print, dashes and weight alone tell paths apart."""
    if not theme.dashes:
        return Pen(color_of(tone, theme), width)
    return Pen(theme["text"], width * pen_of(tone).width, pen_of(tone).dashes)


def _diverges(surface: Surface, points: Floats) -> bool:
    """Whether it ends higher than it began, or nowhere."""
    if not (np.abs(points) < 1e100).all():
        return True
    first, last = surface.losses(points[[0, -1]])
    return not last <= first


def _view(surface: Surface, trails: Sequence[Trail]) -> Box:
    if surface.box:
        return surface.box
    shown = [own.points for own in trails if not _diverges(surface, own.points)]
    if not shown:  # then the first steps show how it goes wrong
        shown = [own.points[:4] for own in trails]
    points = np.vstack([*shown, *(own.points[:1] for own in trails), *filter(None, [surface.lowest])])
    points = points[(np.abs(points) < 1e100).all(axis=1)]
    return padded(points[:, 0], 0.15), padded(points[:, 1], 0.15)


def _ground(surface: Surface, box: Box, theme: Theme, samples: int = _SAMPLES) -> list[Mark]:
    """The lower, the more it is shaded. It reaches past the view, so that its own border does not show."""
    from contourpy import contour_generator

    u, v = np.meshgrid(*(np.linspace(*padded(np.array(side), 0.03), samples) for side in box))
    losses = np.ma.masked_invalid(surface.losses(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape))
    if not losses.count() or losses.min() == losses.max():
        return []
    levels = np.unique(
        np.quantile(losses.compressed(), _SHARES) if surface.levels is None else surface.levels
    )
    contours: Any = contour_generator(u, v, losses, fill_type="OuterOffset")
    below, line = 2 * losses.min() - losses.max(), Pen(faded(theme, theme["edge"], 0.42), 0.35)
    marks: list[Mark] = []
    for n, level in enumerate(levels[levels > losses.min()][::-1], 1):
        pieces = zip(*contours.filled(below, level), strict=True)
        outlines = [own for corners, starts in pieces for own in np.split(corners, starts[1:-1])]
        marks.append(Area(outlines, faded(theme, theme["edge"], 0.15 * (n / len(levels)) ** 2), line))
    return marks


def _head(start: Floats, end: Floats, color: str, box: Box, size: Size) -> tuple[Area, Floats]:
    """Of an arrow, and the middle of its base."""
    scale = np.array(size) / np.ptp(box, axis=1)
    way = (end - start) * scale
    back = _HEAD * way / (np.hypot(*way) or 1)
    base, side = end - back / scale, 0.4 * back[::-1] * [1, -1] / scale
    return Area([np.array([end, base + side, base - side])], color), base


def _inside(points: Floats, box: Box) -> Any:
    low, high = np.transpose(box)
    return ((low <= points) & (points <= high)).all(axis=1)


def _exit(start: Floats, end: Floats, box: Box) -> Floats:
    """Where the line from a point in the view to one beyond it crosses the border."""
    way, (low, high) = end - start, np.transpose(box)
    moves = way != 0
    return start + way * ((np.where(way > 0, high, low) - start)[moves] / way[moves]).min()


def _trail(trail: Trail, box: Box, theme: Theme, size: Size) -> list[Mark]:
    """One that leaves the view for good ends in an arrow at the border."""
    seen = np.flatnonzero(_inside(trail.points, box))
    if not seen.size:
        return []
    points, beyond = trail.points[: seen[-1] + 1], trail.points[seen[-1] + 1 :]
    line = trail_pen(theme, trail.tone, 1)
    dots = points if len(points) <= _MOST_DOTS else points[-1:]
    marks: list[Mark] = [Dots(dots[:, 0], dots[:, 1], Marker(line.color, 2.4))]
    if beyond.size and np.isfinite(beyond[0]).all():
        head, base = _head(points[-1], _exit(points[-1], beyond[0], box), line.color, box, size)
        points, marks = np.vstack([points, base]), [*marks, head]
    return [Curve(points[:, 0], points[:, 1], line), *marks]


def _landmarks(surface: Surface, starts: Sequence[Any], theme: Theme) -> list[Mark]:
    marks: list[Mark] = [Dots(x, y, hollow(theme, theme["text"], 4.5)) for x, y in starts]
    if surface.lowest:
        marks.append(Dots(*surface.lowest, Marker(theme["text"], 4.5, _STAR)))
    return marks


def _panel(marks: list[Mark], surface: Surface, box: Box) -> Panel:
    return Panel(marks, Axis([surface.labels[0]], box[0], ticks=5), Axis([surface.labels[1]], box[1]))


def _panel_size(size: Size) -> Size:
    return size[0] - _AROUND[0], size[1] - _AROUND[1]


def paths_plot(surface: Surface, trails: Sequence[Trail], theme: Theme, size: Size = BESIDE) -> Canvas:
    """All paths on one map."""
    box = _view(surface, trails)
    marks = _ground(surface, box, theme)
    for trail in trails:
        marks += _trail(trail, box, theme, _panel_size(size))
    marks += _landmarks(surface, [own.points[0] for own in trails], theme)
    legend = [(trail_pen(theme, own.tone, 1.2), own.name) for own in trails]
    return Canvas(size, theme, [[_panel(marks, surface, box)]], legend)


def paths_apart_plot(
    surface: Surface, trails: Sequence[Trail], theme: Theme, size: Size, most_columns: int = 3
) -> Canvas:
    """A small map for each path, without axes. All show the same view."""
    box, rows = _view(surface, trails), -(-len(trails) // most_columns)
    ground, columns = _ground(surface, box, theme, _FEWER_SAMPLES), -(-len(trails) // rows)
    panels = []
    for n, trail in enumerate(trails):
        solid = replace(trail, tone=0) if theme.dashes else trail
        path = _trail(solid, box, theme, (size[0] / columns, size[1] / rows))
        gap = [" "] if n < (rows - 1) * columns else []  # keeps a title away from the map above it
        marks = [*ground, *path, *_landmarks(surface, [trail.points[0]], theme)]
        panels.append(Panel(marks, Axis(gap, box[0], 0), Axis((), box[1], 0), trail.name, title_size=9))
    return Canvas(size, theme, [panels[first : first + columns] for first in range(0, len(panels), columns)])


def arrows_plot(
    surface: Surface, arrows: Sequence[Trail], theme: Theme, size: Size = BESIDE, under: Sequence[Mark] = ()
) -> Canvas:
    """Each trail is one straight arrow, and the first has the ring. Other marks go `under` them."""
    box = _view(surface, arrows)
    marks = [*_ground(surface, box, theme), *under]
    legend: list[Entry] = []
    for arrow in arrows:
        (start, end), line = arrow.points, trail_pen(theme, arrow.tone, 1.3)
        head, base = _head(start, end, line.color, box, _panel_size(size))
        marks += [Curve([start[0], base[0]], [start[1], base[1]], line), head]
        legend.append((line, arrow.name))
    marks += _landmarks(surface, [arrows[0].points[0]], theme)
    return Canvas(size, theme, [[_panel(marks, surface, box)]], legend)


def contours_plot(
    surface: Surface, cuts: Sequence[Trail], heights: Sequence[Point], theme: Theme, size: Size = BESIDE
) -> Canvas:
    """With straight lines through it, and the loss written at each of the points `heights`."""
    box = _view(surface, cuts)
    marks = _ground(surface, box, theme)
    marks += [Curve(own.points[:, 0], own.points[:, 1], trail_pen(theme, own.tone, 1.2)) for own in cuts]
    for (x, y), number in zip(heights, significant(surface.losses(heights).tolist(), 2), strict=True):
        marks += [Dots(x, y, Marker(theme["background"], 10)), Note(x, y, number)]
    legend = [(trail_pen(theme, own.tone, 1.2), own.name) for own in cuts]
    return Canvas(size, theme, [[_panel([*marks, *_landmarks(surface, [], theme)], surface, box)]], legend)
