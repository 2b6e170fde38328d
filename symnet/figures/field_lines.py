"""A receptive field along one axis: a line of units for each layer, with the input at the bottom."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symnet.derive.fields import Fields
from symnet.figures.drawing import Drawing
from symnet.figures.field_parts import MOST_IN_A_LINE, cones, empty, names, shaded
from symnet.figures.layout import measure
from symnet.figures.placed import Placed, box, circle, hang
from symnet.figures.scene import Item, Label, Point, Wire, words
from symnet.formats.words import phrase
from symnet.typeset import tree

_BESIDE = 3  # inputs shown on either side of the field
_DOTS = 14.0

Places = dict[int, dict[int, float]]  # of the units that are shown, by layer and position; in inputs


def _centres(fields: Fields, layers: Sequence[int]) -> dict[int, tuple[float, float]]:
    """Where each layer's first unit stands, and its step, in inputs: over the middle of its field."""
    reaches, inputs = [] if fields.by_rows else fields.reaches(0), fields.positions[0][0]
    found = {}
    for k in layers:
        if k < len(reaches) and reaches[k].jump:
            found[k] = (reaches[k].first + reaches[k].last) / 2, float(reaches[k].jump)
        else:
            found[k] = 1 + (inputs - fields.positions[k][0]) / 2, 1.0
    return found


def _places(fields: Fields, layers: Sequence[int], seen: Sequence[set[int]]) -> Places:
    """Of a long input, only the surroundings of the cone. The leftmost is at 0."""
    places = {
        k: {i + 1: first + step * i for i in range(fields.positions[k][0])}
        for k, (first, step) in _centres(fields, layers).items()
    }
    if fields.positions[0][0] > MOST_IN_A_LINE // 2:
        in_cone = [places[k][i] for k in layers for i in seen[k]]
        low, high = min(in_cone) - _BESIDE, max(in_cone) + _BESIDE
        places = {k: {i: at for i, at in own.items() if low <= at <= high} for k, own in places.items()}
    least = min(at for own in places.values() for at in own.values())
    return {k: {i: at - least for i, at in own.items()} for k, own in places.items()}


def _dots(k: int, line: dict[int, Item], size: int) -> list[Item]:
    """At each end where the line goes on."""
    found = []
    for side, i, name in ((-1, min(line), "before"), (1, max(line), "after")):
        if 1 <= i + side <= size:
            centre = line[i].x + side * (line[i].w / 2 + 9), line[i].y
            found.append(replace(box(f"{name}{k}", "dots", (12, 8), centre), label=Label(tree.CDOTS)))
    return found


def _heading(fields: Fields, k: int) -> list[Label]:
    name, *settings = names(fields, k)
    if settings:
        name = phrase("shapes.picture.heading", layer=name, kind=settings.pop(0))
    return [words(text) for text in (name, ", ".join(settings)) if text]


def in_lines(drawing: Drawing, fields: Fields, layers: list[int], room: Point) -> Placed:
    (seen,) = cones(fields, layers[-1])
    places, headings = _places(fields, layers, seen), [_heading(fields, k) for k in layers]
    counts = [shaded([len(seen[k])], fields.positions[k]) for k in layers]
    texts = [[*lines, count] for lines, count in zip(headings, counts, strict=True)]
    scene = empty(drawing, texts if drawing.captions else [])
    left, right = max(line.w for lines in headings for line in lines), max(count.w for count in counts)
    length = max(at for own in places.values() for at in own.values())
    edge = 8 + _DOTS * any(len(places[k]) < fields.positions[k][0] for k in layers)
    pitch = min(26, max(7, (room[0] - left - right - 2 * edge - 2 * scene.margin - 1) / (length + 1)))
    diameter, rise = min(15, pitch - 2), min(46, max(26, (room[1] - 32) / (len(layers) - 1)))
    units: dict[int, dict[int, Item]] = {}
    for row, k in enumerate(layers):
        y, inside = row * rise, "output" if k == layers[-1] else "hidden"
        units[k] = {
            i: circle(f"unit{k}-{i}", inside if i in seen[k] else "input", diameter, (pitch * at, y))
            for i, at in places[k].items()
        }
        scene.columns.append([*units[k].values(), *_dots(k, units[k], fields.positions[k][0])])
        hang(headings[row], 0, y + sum(line.h for line in headings[row]) / 2)
        for line in headings[row]:
            line.x = line.w / 2 - left - edge - pitch / 2
        counts[row].x, counts[row].y = pitch * (length + 0.5) + edge + counts[row].w / 2, y
    if fields.by_rows and diameter >= 14:
        for i, item in units[0].items():
            item.label = Label(tree.Digits(str(i)), 9)
    for before, k in pairwise(layers):
        for i in sorted(seen[k]):
            sources = sorted(fields.read_by(k, 0, [i]))
            scene.wires += [Wire(units[before][j], units[k][i], "edge", width=0.4) for j in sources]
    measure([scene])
    return scene
