"""One request for a diagram, and the parts that every kind of diagram makes from it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from sympy import Expr

from symnet.derive.chain import Link
from symnet.derive.exact import Vector
from symnet.derive.writing import parameter_values
from symnet.figures.glyphs import glyph
from symnet.figures.rows import MAX_COLUMNS
from symnet.figures.scene import EDGE_WIDTH, SMALL, TONED_WIDTH, Item, Label, Point, Wire, words
from symnet.figures.theme import Theme
from symnet.model import activations
from symnet.model.colouring import Colouring
from symnet.model.connections import entry_of
from symnet.model.graph import Highlight, role_of
from symnet.model.network import Network
from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.lower import Lowering
from symnet.typeset.measure import height
from symnet.typeset.spelling import Speller

T = TypeVar("T")


@dataclass
class Drawing:
    net: Network
    speller: Speller
    theme: Theme
    weights: str = "none"  # as `symnet.diagram` has them, or "largest": of the `edge_values` in each gap
    upward: bool = False
    biases: bool = True
    captions: bool = True
    glyphs: bool = True
    signs: bool = False
    digits: int = 2
    max_units: int = 8
    highlight: Highlight | None = None
    found: Mapping[tuple[Role, int], Vector] = field(default_factory=dict)  # the values for one input
    shapes: bool = True  # where edges get no labels, the matrices may be labelled
    only_marked: bool = False  # label the highlighted edges alone
    only_first: bool = False  # label a shared parameter on one edge, and fade its others
    edge_values: Mapping[Quantity, Any] | None = None  # shown in place of the weights' own values
    colouring: Colouring | None = None
    room: Point | None = None  # the width and height to fit, with type at full size
    keep_biases: bool = False  # the "1" nodes stay, however little room there is
    only_layer: int | None = None  # with its sources
    reveal: str | None = None  # "forward" or "backward": a step for each layer
    errors: Mapping[int, Sequence[Expr]] | None = None  # by layer; shown in place of the units' values
    legend: bool = True
    brief: bool = False  # captions of one line
    names: bool = True  # the user's, of inputs and outputs
    numbers_alone: bool = False  # a unit with a value shows no symbol
    sum_label: bool = True  # on the neuron's edge from its sum
    max_layers: int = MAX_COLUMNS
    memory: dict[Hashable, Any] = field(default_factory=dict, repr=False)  # shared with its other versions

    def __post_init__(self) -> None:
        self.curves: dict[str, list[list[Point]]] = {}

    def remembered(self, key: Hashable, find: Callable[[], T]) -> T:
        """Finding what fits tries many versions of one drawing, which differ only in what they leave out."""
        if key not in self.memory:
            self.memory[key] = find()
        found: T = self.memory[key]
        return found

    def symbol(self, q: Quantity) -> tree.Node:
        return self.remembered(q, lambda: self.speller.quantity(q))

    def link(self, k: Any) -> Link:
        return next(link for link in self.speller.links if link.out.layer == k)

    def units(self, k: Any) -> Quantity:
        return self.speller.links[0].source if k == 0 else self.link(k).out

    def role(self, k: Any) -> str:
        return role_of(k, self.speller.links[-1].out.layer)

    def glyph(self, k: Any) -> str | None:
        """The name of the curve in the units of layer k."""
        activation = self.link(k).activation if k != 0 and self.glyphs else None
        if activation is None:
            return None
        if activations.is_linear(activation) and (self.role(k) == "output" or not self.link(k).parameters):
            return None
        namesakes = sum(other.name == activation.name for other in set(self.net.activations))
        if activations.kind_of(activation) and namesakes == 1:
            name = activation.name.replace("_", " ")
        else:
            name = f"activation {self.net.activations.index(activation) + 1}"
        if name not in self.curves:
            self.curves[name] = self.remembered(name, lambda: glyph(activation))
        return name

    def tone(self, q: Quantity | None) -> int | None:
        return None if self.colouring is None or q is None else self.colouring.tone(q)

    def number(self, q: Quantity) -> Expr:
        """What is shown as the value of one entry."""
        if q.role in (Role.WEIGHT, Role.BIAS):
            if self.edge_values is not None:
                return self.edge_values[q]
            return Lowering(self.speller, parameter_values(self.net)).filled(q)
        place = int(np.ravel_multi_index([i - 1 for i in q.at], q.dims))
        if q.role == Role.ERROR and self.errors:
            return self.errors[q.layer][place]
        return self.found[q.role, q.layer].number(place)

    def value(self, q: Quantity) -> Label:
        return Label(tree.row(), SMALL, number=self.remembered(("number", q), lambda: self.number(q)))

    def unit(self, units: Quantity, i: Any) -> Item:
        """Unit i, counted one channel after another."""
        k, role = units.layer, self.role(units.layer)
        q = units.entry(i) if len(units.dims) == 1 else entry_of(units, i)
        name = {"input": "x", "output": "y"}.get(role) or f"h{k if isinstance(k, int) else 'K'}-"
        name += str(i) if isinstance(i, int) else "n"
        item = Item(name, role, Label(self.symbol(q)), glyph=self.glyph(k), tone=self.tone(q), place=(k, i))
        item.quantity = q
        names = {"input": self.net.input_names, "output": self.net.output_names}.get(role)
        if names and self.names and isinstance(units.dims[0], int):
            item.outside = words(names[i - 1])
        if self.errors and k in self.errors:
            self._show_value(item, q.as_role(Role.ERROR))
            item.faded = bool(self.number(q.as_role(Role.ERROR)).is_zero)
        elif self.found:
            self._show_value(item, q)
            item.faded = k > 0 and self.net.activations[k - 1].name == "relu" and self.number(q) == 0
        return item

    def _show_value(self, item: Item, q: Quantity) -> None:
        symbol = self.symbol(q)
        if self.numbers_alone or height(symbol):
            item.label, item.glyph = self.value(q), None
        else:
            item.label, item.value = Label(symbol), self.value(q)

    def one(self, k: Any) -> Item:
        return Item(f"one{k if isinstance(k, int) else 'K'}", "bias", Label(tree.Digits("1")))

    def dots(self, name: str, across: bool = True) -> Item:
        return Item(name, "dots", Label(tree.VDOTS if across != self.upward else tree.CDOTS))

    def wire(self, tail: Item, head: Item, parameter: Quantity | None, marked: bool = False) -> Wire:
        if parameter is None:
            return Wire(tail, head, "fixed", faded=tail.faded)
        role = "bias" if tail.role == "bias" else "edge"
        wire = Wire(tail, head, role, marked=marked, tone=self.tone(parameter), quantity=parameter)
        wire.width = EDGE_WIDTH if wire.tone is None else TONED_WIDTH
        if marked:
            wire.width = 1.2
        elsewhere = self.highlight is not None and head.name != "sum"
        wire.faded = not marked and (elsewhere or (head if self.errors else tail).faded)
        if marked or not self.only_marked:
            wire.label = self._edge_label(parameter)
        wire.behind = self.room is not None and wire.faded and wire.label is None
        if self.signs:
            value = float(self.number(parameter))
            wire.role = {1: "positive", -1: "negative", 0: "edge"}[int(np.sign(value))]
            wire.width = abs(value)
        return wire

    def _edge_label(self, parameter: Quantity) -> Label | None:
        if self.weights == "values":
            return self.value(parameter)
        return Label(self.symbol(parameter)) if self.weights == "symbols" else None
