"""What each kind of diagram shows: its units, edges and captions, still without geometry."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, product
from typing import Any

from symnet.derive.chain import Link
from symnet.figures import captions
from symnet.figures.drawing import Drawing
from symnet.figures.numerals import write_numbers
from symnet.figures.reveal import schedule
from symnet.figures.rows import MAX_COLUMNS, layers_shown, units_shown
from symnet.figures.scene import Caption, Item, Label, Scene, Wire, words
from symnet.figures.theme import toned
from symnet.figures.wiring import Shown, shown_of, wires_between, wires_of_dots
from symnet.formats.words import phrase
from symnet.model.connections import terms_of
from symnet.model.graph import Edge, subgraph, visible
from symnet.model.network import is_dense_chain, layers_of
from symnet.model.nodes import LAST, Quantity
from symnet.typeset import tree

_WIDEST_EDGE = 2.2
_BLOCK_WITH_SHAPES = 75.0  # the length of a block, and of an arrow that carries shapes
_MOST_UNLIKE_BLOCKS = 8  # dots say less where the layers differ
_GENERAL_LAYERS: dict[int, list[Any]] = {
    4: [0, 1, None, LAST],
    5: [0, 1, None, LAST - 1, LAST],
    6: [0, 1, 2, None, LAST - 1, LAST],
}


def network(drawing: Drawing) -> Scene:
    """Unit by unit."""
    net, mark = drawing.net, drawing.highlight
    layers, rows = _layers(drawing, drawing.max_layers), units_shown(net, drawing.max_units, mark)
    marked = _marked_edges(drawing, tuple(tuple(i for i in row if i) for row in rows))
    columns: list[list[Item]] = []
    shown: dict[int, Shown] = {}
    numbered: dict[int, dict[int, Item]] = {}  # the units of each layer, and 0 for its "1"
    wires: list[Wire] = []
    for k in layers:
        if k is None:
            columns.append([drawing.dots(f"more{len(columns)}-{n}", across=False) for n in range(3)])
            continue
        shown[k] = shown_of(drawing, k, rows[k])
        numbered[k] = dict(shown[k].units)
        if k - 1 in shown:
            terms = drawing.remembered(("terms", k), partial(terms_of, layers_of(net)[k - 1], k))
            if drawing.biases and any(term.source is None for term in terms):
                numbered[k - 1][0] = drawing.one(k - 1)
                columns[-1].insert(0, numbered[k - 1][0])
            wires += wires_between(drawing, terms, numbered[k - 1], shown[k].units, marked)
            wires += wires_of_dots(terms, shown[k - 1], shown[k])
        columns.append(shown[k].column)
    for c, k in enumerate(layers):
        if k is None:
            wires += _bridges(*columns[c - 1 : c + 2])
    with_source = {(own.layer - 1, own.source) for own in (mark.each if mark else ())}
    for k, i in {head for _, head in marked} | with_source:
        if i is not None and i in numbered.get(k, {}):
            numbered[k][i].marked = True
    return _of_layers(drawing, layers, columns, wires, "after")


def general(drawing: Drawing) -> Scene:
    """K layers of any widths, with dots between them."""
    layers: list[Any] = _GENERAL_LAYERS[min(max(drawing.max_layers, 4), 6)]
    if len(drawing.speller.links) == 1:
        layers = [0, 1]
    columns: list[list[Item]] = []
    wires = []
    tails: dict[Any, Item] = {}
    for k, following in pairwise([*layers, None]):
        if k is None:
            columns.append([drawing.dots(f"more{n}", across=False) for n in range(3)])
            tails = {}
            continue
        units = drawing.units(k)
        shown = [1, 2, None, units.dims[0]] if drawing.max_units > 3 else [1, None, units.dims[0]]
        if units.dims[0] == 1:
            shown = [1]
        column = [drawing.dots(f"dots{len(columns)}") if i is None else drawing.unit(units, i) for i in shown]
        heads = {i: item for i, item in zip(shown, column, strict=True) if i is not None}
        for j, i in product(tails, heads):
            wires.append(drawing.wire(tails[j], heads[i], _parameter(drawing.link(k), i, j)))
        tails = heads
        if drawing.biases and following is not None and drawing.link(following).bias:
            column.insert(0, drawing.one(k))
            tails = {0: column[0]} | heads
        columns.append(column)
    if None in layers:
        c = layers.index(None)
        wires += _bridges(*columns[c - 1 : c + 2])
    return _of_layers(drawing, layers, columns, wires, "after")


def blocks(drawing: Drawing) -> Scene:
    """One block for each layer."""
    net, mark = drawing.net, drawing.highlight
    unlike = not is_dense_chain(net) and drawing.max_layers == MAX_COLUMNS
    layers = _layers(drawing, _MOST_UNLIKE_BLOCKS if unlike else drawing.max_layers)
    columns: list[list[Item]] = []
    for k in layers:
        if k is None:
            columns.append([drawing.dots(f"more{len(columns)}", across=False)])
            continue
        symbol = Label(drawing.speller.quantity(drawing.units(k)))
        block = Item(f"layer{k}", drawing.role(k), symbol, glyph=drawing.glyph(k))
        length = 30 + 22 * math.log10(net.sizes[k])
        block.box = (length, 28) if drawing.upward else (30, length)
        block.marked = mark is not None and any(own.layer == k for own in mark.each)
        block.place = (k, None)
        block.tone = drawing.tone(drawing.units(k))
        columns.append([block])
    wires = [Wire(a, b, "edge", width=0.8, tone=b.tone) for (a,), (b,) in pairwise(columns)]
    narrow = drawing.room is not None and drawing.room[0] < _BLOCK_WITH_SHAPES * len(columns)
    return _of_layers(drawing, layers, columns, wires, "after" if narrow else "on")


def neuron(drawing: Drawing) -> Scene:
    """Inputs, weights, Σ, activation, output: of the highlighted unit, or else of the first."""
    mark, speller = drawing.highlight, drawing.speller
    k, i = (mark.layer, mark.unit) if mark else (drawing.only_layer or 1, 1)
    link = drawing.link(k)
    shown = visible(link.source.dims[0], drawing.max_units, mark.units_in(k - 1) if mark else ())
    inputs = [
        drawing.dots(f"dots{n}") if j is None else drawing.unit(link.source, j) for n, j in enumerate(shown)
    ]
    if drawing.biases and link.bias:
        shown, inputs = [0, *shown], [drawing.one(k - 1), *inputs]
    total, out = Item("sum", "hidden", Label(tree.Letter("Σ", "upright"), 14)), drawing.unit(link.out, i)
    for item in (*inputs, out):
        item.glyph = None
    marked = {(own.layer, own.unit, own.source) for own in (mark.each if mark else ())}
    wires = [
        drawing.wire(item, total, _parameter(link, i, j), (k, i, j) in marked)
        for item, j in zip(inputs, shown, strict=True)
        if j is not None
    ]
    steps, titles = [total, out], ["diagrams.neuron.sum", "diagrams.neuron.output"]
    if not link.linear:
        name = Label(speller.function(link.function))
        steps.insert(1, Item("activation", "hidden", name, glyph=drawing.glyph(k), box=(30, 30)))
        titles.insert(1, "diagrams.neuron.activation")
    for step in steps:
        step.tone = out.tone
    wires += [Wire(a, b, "edge", width=0.7, tone=out.tone) for a, b in pairwise(steps)]
    if not link.linear and drawing.sum_label:
        pre = link.pre.entry(i)
        wires[-2].label = Label(speller.quantity(pre))
        if drawing.found and drawing.numbers_alone:
            wires[-2].label = drawing.value(pre)
        elif drawing.found:
            wires[-2].label = Label(tree.row(speller.quantity(pre), tree.EQUALS), number=drawing.number(pre))
    named = zip(
        [0, 0.5, 1, 2, 3], ["diagrams.neuron.inputs", "diagrams.neuron.weights", *titles], strict=False
    )
    texts = [
        Caption(at, "before", [words(phrase(key))])
        for at, key in named
        if drawing.captions and not (drawing.brief and at == 0.5)
    ]
    if drawing.weights == "matrices":
        texts.append(Caption(0.5, "after", captions.matrices(drawing, link)))
    return _scene(drawing, [inputs, *([step] for step in steps)], wires, texts)


SCENES: dict[str, Callable[[Drawing], Scene]] = {
    "network": network,
    "neuron": neuron,
    "general": general,
    "blocks": blocks,
}


def _parameter(link: Link, i: Any, j: Any) -> Quantity:
    """In a dense layer: into unit i from unit j, or from the "1" if j is 0."""
    return link.weights.entry(i, j) if j != 0 or link.bias is None else link.bias.entry(i)


def _bridges(before: Sequence[Item], dots: Sequence[Item], after: Sequence[Item]) -> list[Wire]:
    """Faint edges into and out of the layers that are left out."""
    pairs = [*product(before, dots), *product(dots, after)]
    real = {item for item in (*before, *after) if item.role not in ("dots", "bias")}
    return [Wire(tail, head, "edge", faded=True) for tail, head in pairs if tail in real or head in real]


def _marked_edges(drawing: Drawing, units: tuple[tuple[int, ...], ...]) -> set[Edge]:
    net, mark = drawing.net, drawing.highlight
    if mark is None:
        return set()
    return drawing.remembered((mark, units), lambda: mark.edges(net, subgraph(net, units)))


def _layers(drawing: Drawing, most: int) -> list[int | None]:
    if drawing.only_layer is not None:
        return [drawing.only_layer - 1, drawing.only_layer]
    return layers_shown(drawing.net, drawing.highlight, most)


def _of_layers(
    drawing: Drawing, layers: Sequence[Any], columns: list[list[Item]], wires: list[Wire], side: str
) -> Scene:
    """A scene with a column for each of `layers`. The shapes of the parameters go on `side`."""
    scene = _scene(drawing, columns, wires, captions.layer_captions(drawing, layers, side))
    if drawing.only_layer is None and not is_dense_chain(drawing.net):
        scene.skips = captions.skips(drawing.net, layers)
    if drawing.reveal:
        weighted = [k is not None and bool(drawing.link(k).parameters) for k in layers[1:]]
        schedule(scene, [False, *weighted], drawing.reveal)
    return scene


def _scene(drawing: Drawing, columns: list[list[Item]], wires: list[Wire], texts: list[Caption]) -> Scene:
    description = captions.description(drawing.net)
    scene = Scene(columns, wires, texts, drawing.curves, drawing.theme, description, drawing.upward)
    if drawing.signs:
        signed = [wire for wire in wires if wire.role in ("positive", "negative") or wire.width == 0]
        largest = max((wire.width for wire in signed), default=0) or 1
        for wire in signed:
            wire.width = 0.3 + (_WIDEST_EDGE - 0.3) * wire.width / largest
    scene.backward = bool(drawing.errors) or drawing.reveal == "backward"
    scene.rounded = write_numbers(list(scene.labels()), drawing.digits)
    if drawing.legend:
        scene.legend = captions.legend(drawing, scene.rounded)
    if drawing.colouring:
        things: list[Item | Wire | Label] = [*scene.items, *wires, *scene.free_labels()]
        scene.theme = toned(drawing.theme, {thing.tone for thing in things if thing.tone is not None})
    return scene
