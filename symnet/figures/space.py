"""The boundary of a unit with three inputs: a plane in a box, seen from the side."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np

from symnet.derive.boundary import check_one_unit
from symnet.figures.canvas import Canvas
from symnet.figures.labels import class_name, input_label
from symnet.figures.lettering import NEW_LINE, Part
from symnet.figures.marks import Area, Axis, Curve, Entry, Interval, Mark, Note, Panel, Pen, padded
from symnet.figures.sampling import require_inputs
from symnet.figures.styles import class_dots, faded, sample_of
from symnet.figures.theme import Theme
from symnet.figures.ticks import ticks_of
from symnet.model.errors import SymnetError
from symnet.model.network import Network, require_numbers
from symnet.model.numbers import Floats
from symnet.numeric.datasets import Points
from symnet.numeric.predictions import scores, true_classes
from symnet.typeset.spelling import Speller

_ELEVATION = np.radians(16)
_CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))
_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1]


def _cut(z: Floats) -> Floats:
    """The corners, in order, of the polygon in which a plane meets the cube. `z` is 0 on it."""
    crossed = [(a, b) for a, b in _EDGES if z[a] != z[b] and z[a] * z[b] <= 0]
    if len(crossed) < 3:
        raise SymnetError("the plane does not pass through the plotted box. Give a wider interval, or data.")
    cut = np.array([_CUBE[a] + (_CUBE[b] - _CUBE[a]) * z[a] / (z[a] - z[b]) for a, b in crossed])
    flat = (cut - cut.mean(axis=0)) @ np.linalg.svd(cut - cut.mean(axis=0))[2][:2].T
    return cut[np.argsort(np.arctan2(*flat.T))]


def _view(normal: Floats, turn: float) -> Floats:
    """Rows: rightwards, upwards, and towards a viewer who stands `turn` degrees aside from the normal."""
    facing = np.degrees(np.arctan2(normal[1], normal[0]))
    around = min(facing - turn, facing + turn, key=lambda angle: abs(angle % 90 - 45))
    around = np.radians(around - around % 90 + np.clip(around % 90, 25, 65))  # no wall is seen edge-on
    right = np.array([-np.sin(around), np.cos(around), 0])
    eye = np.array([*(np.cos(_ELEVATION) * np.array([np.cos(around), np.sin(around)])), np.sin(_ELEVATION)])
    return np.array([right, np.cross(eye, right), eye])


def _scale(n: int, limits: Interval, view: Floats, speller: Speller, theme: Theme) -> list[Mark]:
    """The numbers and the symbol of input n: along a near edge of the floor, or up the left side."""
    edge, outwards = np.array([*np.sign(view[2, :2]), -1]), np.array([-1.0, 0])
    if n == 2:
        edge[:2] = -np.sign(view[0, :2])
    else:
        outwards = np.array([0.55 * np.sign(view[0, 1 - n] * edge[1 - n]), -0.8])

    def beside(share: float, distance: float) -> Floats:
        return view[:2] @ np.where(np.arange(3) == n, share, edge) + distance * outwards

    low, high = limits
    x, y = beside(0, 0.72)
    marks: list[Mark] = [Note(x, y, input_label(speller, n), 10)]
    for value, label in ticks_of(Axis(ticks=2, whole=1.2 < high - low < 2), limits):
        share = 2 * (value - low) / (high - low) - 1
        tick, (x, y) = np.array([beside(share, 0), beside(share, 0.07)]), beside(share, 0.28)
        marks += [Curve(tick[:, 0], tick[:, 1], Pen(theme["edge"], 0.6)), Note(x, y, label, 8)]
    return marks


def plane_plot(
    net: Network,
    data: Points | None,
    speller: Speller,
    theme: Theme,
    interval: Interval | None = None,
) -> Canvas:
    """The boundary of a unit with three inputs, cut off at the walls of a box."""
    check_one_unit(net, "the plane plot")
    require_inputs(net, data, 3, "plane")
    require_numbers(net)
    bias, *ends = scores(net, np.eye(4, 3, -1))[:, 1]
    weights = np.array(ends) - bias
    middle = np.round(-bias * weights / (weights @ weights or 1))  # the plane's point nearest the origin
    low, high = (np.full(3, end) for end in interval) if interval else (middle - 2.7, middle + 2.7)
    if data is not None and not interval:
        low, high = np.transpose([padded(column, 0.15) for column in data.x.T])
    centre, half = (high + low) / 2, (high - low) / 2
    cut = _cut(scores(net, centre + _CUBE * half)[:, 1])
    view = _view(weights * half, 72 if data else 30)  # with data nearly edge-on, so that both sides show
    corners, wire = _CUBE @ view[:2].T, Pen(faded(theme, theme["edge"], 0.45), 0.5)
    marks: list[Mark] = [Curve(corners[[a, b], 0], corners[[a, b], 1], wire) for a, b in _EDGES]
    plane = Area([cut @ view[:2].T], f"{theme['edge']}48", Pen(theme["text"], 0.7))
    legend: list[Entry] = []
    if data is None:
        marks.append(plane)
    else:
        rows = sample_of(len(data.x))
        x, classes = data.x[rows], true_classes(data)[rows]
        points = (x - centre) / half @ view[:2].T
        is_near = scores(net, x)[:, 1] * ((weights * half) @ view[2]) >= 0
        behind, before = (
            class_dots(np.where(side[:, None], points, np.nan), classes, theme, 0.85)
            for side in (~is_near, is_near)
        )
        marks += [*behind.values(), plane, *before.values()]
        legend = [(replace(dots.marker, size=4.5), [class_name(n, net, data)]) for n, dots in before.items()]
    for n in range(3):
        marks += _scale(n, (low[n], high[n]), view, speller, theme)
    title: list[Part] = []
    if net.input_names:
        title = [part for n in range(3) for part in (NEW_LINE, *input_label(speller, n, net.input_names))][1:]
    along, up = Axis(limits=(-2.1, 1.5), ticks=0), Axis(limits=(-2.0, 1.6), ticks=0)
    panel = Panel(marks, along, up, title, 9, is_square=True)
    return Canvas((170, 150 + 30 * bool(title)), theme, [[panel]], legend)
