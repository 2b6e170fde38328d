"""What an architecture's picture is made of: a stack of sheets for each layer, and a ⊕ for each skip."""

import math
from dataclasses import dataclass, replace

from symnet.derive.fields import has_rows
from symnet.figures import captions
from symnet.figures.drawing import Drawing
from symnet.figures.placed import box, circle
from symnet.figures.scene import Item, Label, Point, words
from symnet.formats.words import phrase
from symnet.model.activations import is_linear
from symnet.model.connections import skips_into
from symnet.model.kinds import Shape, shape_text
from symnet.model.layer import Layer
from symnet.model.network import layers_of
from symnet.typeset import tree
from symnet.typeset.spelling import activation_name

SUM = 12.0  # the diameter of ⊕
_OFFSET = 2.4  # from one map to the next
_BAR = 7.0
_MOST_SHEETS = 7
_LONG = 32  # a shorter vector is drawn short, even if it is the longest


@dataclass(eq=False)
class Stage:
    """Its `items` lie around (0, 0). Arrows end at the first of them."""

    items: list[Item]
    lines: list[Label]
    layer: int = 0  # the last one that it stands for
    adds: int | None = None  # the layer that a skip brings to this ⊕

    @property
    def body(self) -> Item:
        return self.items[0]

    @property
    def text_width(self) -> float:
        return max((line.w for line in self.lines), default=0)


def dots(name: str, lines: list[Label]) -> Stage:
    return Stage([Item(name, "dots", Label(tree.CDOTS), box=(16, 12), w=16, h=12)], lines)


def _between(least: float, most: float, n: int, largest: int) -> float:
    """Sizes are only suggested, or the last maps would be specks."""
    return least + (most - least) * math.log(n + 1) ** 2 / math.log(largest + 1) ** 2


def _sheets(
    shape: Shape, shapes: tuple[Shape, ...], by_rows: bool, tallest: float
) -> list[tuple[Point, Point]]:
    """The size and the centre of each, from the back: maps for channels, bars for tokens, or one bar."""
    alike = [own for own in shapes if len(own) == len(shape)]
    if len(shape) == 1:
        return [((_BAR, _between(10, tallest, shape[0], max(_LONG, *map(max, alike)))), (0, 0))]
    if by_rows:
        width, rows = (
            _between(10, 36, shape[1], max(_LONG // 2, *(own[1] for own in alike))),
            min(shape[0], _MOST_SHEETS),
        )
        return [((width, _BAR), (0, (_BAR + 1) * ((rows - 1) / 2 - n))) for n in range(rows)]
    count = min(shape[0], _MOST_SHEETS) + (shape[0] > 100)
    longest = max(max(own[1:]) for own in alike)
    height, *across = (_between(7, tallest - 12, n, longest) for n in shape[1:][-2:])
    shifts = [_OFFSET * (n - (count - 1) / 2) for n in range(count)]
    return [((across[0] if across else _BAR, height), (shift, -shift)) for shift in shifts]


def _stack(drawing: Drawing, layers: range, tallest: float) -> list[Item]:
    net, k = drawing.net, layers[-1]
    sheets = _sheets(net.shapes[k], net.shapes, has_rows(net), tallest)
    role = drawing.role(k)
    if role == "hidden" and not layers_of(net)[k - 1].parameters:
        role = "input"  # as quiet, since it learns nothing
    items = [box(f"layer{k}-{n}", role, *sheet) for n, sheet in enumerate(sheets, 1)]
    width = 2 * max(abs(item.x) + item.w / 2 for item in items)
    height = 2 * max(abs(item.y) + item.h / 2 for item in items)
    for item in items:
        item.tone = drawing.tone(drawing.units(k))
        item.marked = bool(drawing.highlight and any(own.layer in layers for own in drawing.highlight.each))
    items.insert(0, box(f"layer{k}", "dots", (width + 2, height)))
    for item in items:
        item.place = (k, None)
    return items


def _activation(layer: Layer) -> list[Label]:
    return [] if is_linear(layer.activation) else [words(activation_name(layer.activation))]


def _lines(drawing: Drawing, layers: range) -> list[Label]:
    k = layers[-1]
    shape = words(shape_text(drawing.net.shapes[k]))
    if not drawing.captions:
        return [shape]
    if k == 0:
        return [shape, words(phrase("shapes.picture.input"))]
    layer = layers_of(drawing.net)[k - 1]
    lines = [shape, *map(words, captions.name_and_settings(layer))]
    lines[1].tone = drawing.tone(drawing.units(k))
    lines += _activation(layer) if layer.skip is None else []
    if len(layers) > 1:
        lines.append(words(phrase("shapes.picture.repeated", n=len(layers))))
    return lines + (captions.matrices(drawing, drawing.link(k)) if drawing.weights == "matrices" else [])


def _runs(drawing: Drawing) -> list[range]:
    """Layers that repeat are drawn once, unless something tells them apart."""
    layers, shapes = layers_of(drawing.net), drawing.net.shapes
    origins = {origin for layer in layers for origin in skips_into(layer).values()}
    told_apart = drawing.highlight or drawing.colouring or drawing.weights == "matrices"
    runs = [range(1), range(1, 2)]
    for k in range(2, len(shapes)):
        before, own = layers[k - 2 : k]
        is_same = (before.kind, before.activation, shapes[k - 1]) == (own.kind, own.activation, shapes[k])
        is_joined = skips_into(before) or skips_into(own) or k - 1 in origins
        if is_same and not is_joined and not told_apart and drawing.captions and len(layers) > 8:
            runs[-1] = range(runs[-1].start, k + 1)
        else:
            runs.append(range(k, k + 1))
    return runs


def stages(drawing: Drawing, tallest: float) -> list[Stage]:
    """An activation stands under the ⊕ if it comes after the sum."""
    found = []
    for run in _runs(drawing):
        k = run[-1]
        found.append(Stage(_stack(drawing, run, tallest), _lines(drawing, run), k))
        layer = layers_of(drawing.net)[k - 1]
        for added, origin in skips_into(layer).items() if k else ():
            plus = replace(circle(f"sum{k}-{added}", "input", SUM), glyph="plus", place=(k, None))
            lines = _activation(layer) if added == "before" and drawing.captions else []
            found.append(Stage([plus], lines, k, origin))
    return found
