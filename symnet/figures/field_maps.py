"""A receptive field in two dimensions: one map for each layer, from left to right."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from symnet.derive.fields import Fields
from symnet.figures.drawing import Drawing
from symnet.figures.field_parts import MOST_SHOWN, cones, empty, names, shaded, span
from symnet.figures.placed import Placed, box, circle, hang
from symnet.figures.scene import Item, Point, words

_FINEST_GRID = 2.0
_GAP = 20.0  # between maps

Strokes = list[list[Point]]


def _grid(size: Point, cells: Sequence[int]) -> Strokes:
    (w, h), (rows, columns) = size, cells
    across = [[(-w / 2, y), (w / 2, y)] for y in (h * (n / rows - 0.5) for n in range(1, rows))]
    return across + [[(x, -h / 2), (x, h / 2)] for x in (w * (n / columns - 0.5) for n in range(1, columns))]


def _some(fields: Fields, layers: list[int]) -> list[int]:
    """Of too many, the last at each size of map; and then evenly."""
    if len(layers) > MOST_SHOWN:
        inner = [k for k, after in pairwise(layers[1:]) if fields.positions[k] != fields.positions[after]]
        layers = [0, *inner, layers[-1]] if len(inner) >= MOST_SHOWN - 2 else layers
    count = min(len(layers), MOST_SHOWN)
    return [layers[round(n * (len(layers) - 1) / (count - 1))] for n in range(count)]


def in_maps(drawing: Drawing, fields: Fields, layers: list[int], room: Point) -> Placed:
    """One channel of each layer, with a box around what the unit depends on."""
    down, across = cones(fields, layers[-1])
    layers = _some(fields, [k for k in layers if down[k] and across[k]])  # a skip may be its only path
    spans = {k: (span(down[k]), span(across[k])) for k in layers}
    texts = [
        [shaded(spans[k], fields.positions[k]), *map(words, names(fields, k))] * drawing.captions
        for k in layers
    ]
    scene = empty(drawing, texts)
    widths = [max((line.w for line in lines), default=0) for lines in texts]
    longest = max(max(fields.positions[k]) for k in layers)
    shares = {k: (max(fields.positions[k]) / longest) ** 0.4 / max(fields.positions[k]) for k in layers}

    def rooms(side: float) -> list[float]:
        maps = (side * shares[k] * fields.positions[k][1] for k in layers)
        return [max(own + _GAP, text + 8) for own, text in zip(maps, widths, strict=True)]

    side = min(room[1] - 14 - 10.5 * max(map(len, texts)), 16.0 * longest)
    while side > 40 and sum(rooms(side)) > room[0]:
        side -= 1
    x, before = 0.0, None
    lowest = max(side * shares[k] * fields.positions[k][0] for k in layers) / 2
    for k, lines, width in zip(layers, texts, rooms(side), strict=True):
        (rows, columns), cell, x = fields.positions[k], side * shares[k], x + width / 2
        size = columns * cell, rows * cell
        centre = (
            x + cell * (min(across[k]) + max(across[k]) - 1 - columns) / 2,
            -cell * (min(down[k]) + max(down[k]) - 1 - rows) / 2,
        )
        part = box(f"seen{k}", "hidden", (max(6, spans[k][1] * cell), max(6, spans[k][0] * cell)), centre)
        if k == layers[-1]:
            part = circle("unit", "output", max(cell, 5), centre)
        column = [box(f"map{k}", "input", size, (x, 0)), part]
        if cell >= _FINEST_GRID and rows * columns > 1:
            column.append(replace(box(f"grid{k}", "dots", size, (x, 0)), glyph=f"grid {k}", faded=True))
            scene.glyphs[f"grid {k}"] = _grid(size, (rows, columns))
        if before:
            part.glyph, scene.glyphs[f"cone {k}"] = f"cone {k}", _cone(before, part)
        scene.columns.append(column)
        hang(lines, x, -lowest - 5)
        x, before = x + width / 2, part
    return scene


def _cone(wide: Item, narrow: Item) -> Strokes:
    """From the corners of one to those of the other, around the centre of the second."""
    inset = 0.9  # where a rounded corner lies
    x, y = wide.x + wide.w / 2 - inset - narrow.x, wide.y - narrow.y
    end = (inset - narrow.w / 2, narrow.h / 2 - inset) if narrow.box else (0, narrow.h / 2)
    return [[(x, y + side * (wide.h / 2 - inset)), (end[0], side * end[1])] for side in (1, -1)]
