"""What each kind of diagram shows: its units, edges and captions, still without geometry."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

from symnet.derive.chain import Link
from symnet.derive.exact import Vector
from symnet.figures.glyphs import glyph
from symnet.figures.scene import EDGE_WIDTH, SMALL, Caption, Item, Label, Point, Scene, Wire
from symnet.figures.theme import Theme
from symnet.model import activations
from symnet.model.errors import count
from symnet.model.graph import Highlight, subgraph, visible
from symnet.model.network import Network, shape_name
from symnet.model.nodes import LAST, Quantity
from symnet.typeset import pattern, tree
from symnet.typeset.display import shape_of
from symnet.typeset.lower import Lowering
from symnet.typeset.spelling import Speller
from symnet.typeset.worked import values_of

MAX_COLUMNS = 7  # deeper networks get dots between layers
_WIDEST_EDGE = 2.2


@dataclass
class Drawing:
    """One request for a diagram. Each kind is a method that builds a fresh scene."""

    net: Network
    speller: Speller
    theme: Theme
    weights: str = "none"
    upward: bool = False
    biases: bool = True
    captions: bool = True
    glyphs: bool = True
    signs: bool = False
    digits: int = 2
    max_units: int = 8
    highlight: Highlight | None = None
    found: Mapping[tuple[str, int], Vector] = field(default_factory=dict)  # the values for one input
    shapes: bool = True  # where edges get no labels, the matrices may be labelled
    only_marked: bool = False  # label the highlighted edges alone
    edge_values: Mapping[Quantity, Any] | None = None  # shown in place of the weights' own values

    def __post_init__(self) -> None:
        self._curves: dict[str, list[list[Point]]] = {}

    def network(self) -> Scene:
        """Unit by unit."""
        links, mark = self.speller.links, self.highlight
        rows = [
            visible(n, self.max_units, mark.units_in(k) if mark else ()) for k, n in enumerate(self.net.sizes)
        ]
        graph = subgraph(self.net, [[i for i in row if i] for row in rows])
        marked = mark.edges(self.net, graph) if mark else set()
        layers = self._layers_shown()
        items: dict[tuple[int, int | None], Item] = {}
        columns: list[list[Item]] = []
        for k, following in pairwise([*layers, None]):
            if k is None:
                columns.append([self._dots(f"more{len(columns)}-{n}", across=False) for n in range(3)])
                continue
            column = [
                self._dots(f"dots{k}-{n}") if i is None else self._unit(self._units(k), i)
                for n, i in enumerate(rows[k])
            ]
            items |= {(k, i): item for i, item in zip(rows[k], column, strict=True)}
            if self.biases and (k, 0) in graph and following is not None:
                items[k, 0] = self._one(k)
                column.insert(0, items[k, 0])
            columns.append(column)
        wires = []
        for tail, head in graph.edges:
            if tail in items and head in items:
                wires.append(
                    self._wire(
                        items[tail], items[head], links[head[0] - 1], head[1], tail[1], (tail, head) in marked
                    )
                )
        for c in (c for c, k in enumerate(layers) if k is None):
            wires += self._bridges(columns[c - 1], columns[c], columns[c + 1])
        for node in {node for edge in marked for node in edge} & set(items):
            items[node].marked = mark is not None and (mark.kind != "unit" or node[0] == mark.layer)
        return self._scene(columns, wires, self._layer_captions(layers, "after"))

    def general(self) -> Scene:
        """K layers of any widths, with dots between them."""
        links = self.speller.links
        layers: list[Any] = [0, 1] if len(links) == 1 else [0, 1, 2, None, LAST - 1, LAST]
        columns: list[list[Item]] = []
        wires = []
        for k, following in pairwise([*layers, None]):
            if k is None:
                columns.append([self._dots(f"more{n}", across=False) for n in range(3)])
                continue
            units = self._units(k)
            shown = [1] if units.dims[0] == 1 else [1, 2, None, units.dims[0]]
            column = [self._dots(f"dots{len(columns)}") if i is None else self._unit(units, i) for i in shown]
            ones = (
                [self._one(k)] if self.biases and following is not None and self._link(following).bias else []
            )
            if columns and layers[len(columns) - 1] is not None:
                sources = [0] * (columns[-1][0].role == "bias") + [1, 2, None, self._link(k).sources]
                for (tail, j), (head, i) in product(
                    zip(columns[-1], sources, strict=True), zip(column, shown, strict=True)
                ):
                    wires += (
                        [self._wire(tail, head, self._link(k), i, j)]
                        if i is not None and j is not None
                        else []
                    )
            columns.append(ones + column)
        if None in layers:
            wires += self._bridges(*columns[2:5])
        return self._scene(columns, wires, self._layer_captions(layers, "after"))

    def blocks(self) -> Scene:
        """One block for each layer."""
        layers = self._layers_shown()
        columns: list[list[Item]] = []
        for k in layers:
            if k is None:
                columns.append([self._dots(f"more{len(columns)}", across=False)])
                continue
            units = self._units(k)
            length = 30 + 22 * math.log10(units.dims[0])
            block = Item(
                f"layer{k}", self._role(k), Label(self.speller.quantity(units)), glyph=self._glyph(k)
            )
            block.box, block.marked = (
                (length, 28) if self.upward else (30, length),
                bool(self.highlight and self.highlight.layer == k),
            )
            columns.append([block])
        return self._scene(
            columns,
            [Wire(a, b, "edge", width=0.8) for (a,), (b,) in pairwise(columns)],
            self._layer_captions(layers, "on"),
        )

    def neuron(self) -> Scene:
        """Inputs, weights, Σ, activation, output: of the highlighted unit, or else of the first."""
        mark = self.highlight
        k, i = (mark.layer, mark.unit) if mark else (1, 1)
        link = self._link(k)
        shown = visible(link.sources, self.max_units, mark.units_in(k - 1) if mark else ())
        inputs = [
            (self._dots(f"dots{n}"), 0) if j is None else (self._unit(link.source, j), j)
            for n, j in enumerate(shown)
        ]
        inputs = [(self._one(k - 1), 0)] * bool(self.biases and link.bias) + inputs
        total, out = Item("sum", "hidden", Label(tree.Letter("Σ", "upright"), 14)), self._unit(link.out, i)
        out.glyph = None
        for item, _ in inputs:
            item.glyph = None
        wires = [
            self._wire(item, total, link, i, j, bool(mark and mark.source == j))
            for item, j in inputs
            if item.role != "dots"
        ]
        steps, titles = [total, out], ["Sum", "Output"]
        if not link.linear:
            name = Label(self.speller.function(link.function))
            steps.insert(1, Item("activation", "hidden", name, glyph=self._glyph(k), box=(30, 30)))
            titles.insert(1, "Activation")
        wires += [Wire(a, b, "edge", width=0.7) for a, b in pairwise(steps)]
        if not link.linear:
            pre = link.pre.entry(i)
            wires[-2].label = Label(
                tree.row(self.speller.quantity(pre), *self._stated(pre))
                if self.found
                else self.speller.quantity(pre)
            )
        named = zip([0, 0.5, 1, 2, 3], ["Inputs", "Weights", *titles], strict=False)
        captions = [Caption(at, "before", [_words(title)]) for at, title in named if self.captions]
        captions += [Caption(0.5, "after", self._matrices(link))] * (self.weights == "matrices")
        return self._scene([[item for item, _ in inputs], *([step] for step in steps)], wires, captions)

    def _link(self, k: Any) -> Link:
        return next(link for link in self.speller.links if link.out.layer == k)

    def _units(self, k: Any) -> Quantity:
        return self.speller.links[0].source if k == 0 else self._link(k).out

    def _role(self, k: Any) -> str:
        return "input" if k == 0 else "output" if k == self.speller.links[-1].out.layer else "hidden"

    def _layers_shown(self) -> list[int | None]:
        needed = {self.highlight.layer, self.highlight.layer + 1} if self.highlight else set()
        total = len(self.net.sizes)
        return [k and k - 1 for k in visible(total, MAX_COLUMNS, {3, total - 1, *needed})]

    def _glyph(self, k: Any) -> str | None:
        activation = None if k == 0 or not self.glyphs else self._link(k).activation
        if activation is None or (activations.is_linear(activation) and self._role(k) == "output"):
            return None
        plain = (
            activations.kind_of(activation)
            and sum(a.name == activation.name for a in set(self.net.activations)) == 1
        )
        name = (
            activation.name.replace("_", " ")
            if plain
            else f"activation {self.net.activations.index(activation) + 1}"
        )
        if name not in self._curves:
            self._curves[name] = glyph(activation)
        return name

    def _stated(self, q: Quantity) -> list[tree.Node]:
        """= or ≈, and the value."""
        given = self.edge_values if q.role in ("weight", "bias") else None
        value, rounded = Lowering(self.speller, values_of(self.net, self.found), self.digits).side(
            q if given is None else given[q]
        )
        return [tree.APPROX if rounded else tree.EQUALS, value]

    def _value(self, q: Quantity) -> Label:
        relation, value = self._stated(q)
        return Label(tree.row(tree.Sign("≈", "tight"), value) if relation == tree.APPROX else value, SMALL)

    def _unit(self, units: Quantity, i: Any) -> Item:
        k, role, q = units.layer, self._role(units.layer), units.entry(i)
        name = {"input": "x", "output": "y"}.get(role) or f"h{k if isinstance(k, int) else 'K'}-"
        item = Item(
            name + (str(i) if isinstance(i, int) else "n"),
            role,
            Label(self.speller.quantity(q)),
            glyph=self._glyph(k),
        )
        names = {"input": self.net.input_names, "output": self.net.output_names}.get(role)
        if names and isinstance(units.dims[0], int):
            item.outside = _words(names[i - 1])
        if self.found:
            item.value = self._value(q)
            item.faded = (
                k > 0
                and self.net.activations[k - 1].name == "relu"
                and self.found["unit", k].values[i - 1] == 0
            )
        return item

    def _one(self, k: Any) -> Item:
        return Item(f"one{k if isinstance(k, int) else 'K'}", "bias", Label(tree.Digits("1")))

    def _dots(self, name: str, across: bool = True) -> Item:
        return Item(name, "dots", Label(tree.VDOTS if across != self.upward else tree.CDOTS))

    def _wire(self, tail: Item, head: Item, link: Link, i: Any, j: Any, marked: bool = False) -> Wire:
        q = link.weights.entry(i, j) if j != 0 or link.bias is None else link.bias.entry(i)
        wire = Wire(
            tail, head, "edge" if j != 0 else "bias", marked=marked, width=1.2 if marked else EDGE_WIDTH
        )
        elsewhere = self.highlight is not None and head.name != "sum"
        wire.faded = not marked and (elsewhere or tail.faded)
        if marked or not self.only_marked:
            wire.label = (
                self._value(q)
                if self.weights == "values"
                else Label(self.speller.quantity(q))
                if self.weights == "symbols"
                else None
            )
        if self.signs:
            value = float(values_of(self.net, {})(q) if self.edge_values is None else self.edge_values[q])
            wire.role, wire.width = (
                "positive" if value > 0 else "negative" if value < 0 else "edge",
                abs(value),
            )
        return wire

    def _bridges(self, before: Sequence[Item], dots: Sequence[Item], after: Sequence[Item]) -> list[Wire]:
        """Faint edges into and out of the layers that are left out."""
        pairs = [*product(before, dots), *product(dots, after)]
        real = {item for item in (*before, *after) if item.role not in ("dots", "bias")}
        return [Wire(tail, head, "edge", faded=True) for tail, head in pairs if tail in real or head in real]

    def _matrices(self, link: Link) -> list[Label]:
        return [Label(shape_of(q, self.speller)) for q in (link.weights, link.bias) if q is not None]

    def _layer_captions(self, layers: Sequence[Any], side: str) -> list[Caption]:
        captions = []
        for c, k in enumerate(layers):
            if k is not None and self.captions:
                captions.append(Caption(c, "before", self._heading(k)))
            if c and k is not None and layers[c - 1] is not None and self.weights == "matrices":
                captions.append(Caption(c - 0.5, side, self._matrices(self._link(k))))
        return captions

    def _heading(self, k: Any) -> list[Label]:
        role, size = self._role(k), self._units(k).dims[0]
        title: tree.Node = tree.Text(role.capitalize())
        if role == "hidden" and len(self.speller.links) > 2:
            title = tree.row(tree.Text("Hidden "), pattern.index_node(self.speller.layer_number(k)))
        activation = None if k == 0 else self._link(k).activation
        name = activations.label(activation) if activation else ""
        if isinstance(size, int):
            return [
                Label(title, SMALL, lined=True),
                _words(count(size, f"{name} unit") if k else count(size, "value")),
            ]
        return [Label(title, SMALL, lined=True), *[_words(name)] * bool(name)]

    def _scene(self, columns: list[list[Item]], wires: list[Wire], captions: list[Caption]) -> Scene:
        names = [*(self.net.input_names or ())[:20], *(self.net.output_names or ())[:20]]
        description = f"{self.net.title or 'Network'} ({shape_name(self.net)})" + (
            f": {', '.join(names)}" if names else ""
        )
        scene = Scene(
            columns, wires, captions, self._curves, self.theme, " ".join(description.split()), self.upward
        )
        if self.signs:
            signed = [wire for wire in wires if wire.role in ("positive", "negative") or wire.width == 0]
            largest = max((wire.width for wire in signed), default=0) or 1
            for wire in signed:
                wire.width = 0.3 + (_WIDEST_EDGE - 0.3) * wire.width / largest
            scene.legend = [
                ("positive", _words("positive")),
                ("negative", _words("negative")),
                (
                    None,
                    _words(
                        "width shows size"
                        if self.edge_values is None
                        else "edges show the loss's derivatives"
                    ),
                ),
            ]
        return scene


def _words(text: str) -> Label:
    return Label(tree.Text(text), SMALL, lined=True)
