"""A graph, its adjacency matrix, and the messages into one of its nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import sympy

from symnet.figures.grids import Grid, View, digits, text
from symnet.figures.marks import Pen
from symnet.figures.node_places import places_of
from symnet.figures.scene import SMALL
from symnet.figures.sketch import (
    Mark,
    Sketch,
    Stroke,
    Writing,
    at_step,
    disc,
    in_a_column,
    in_a_row,
    is_tidy,
    width_of,
)
from symnet.figures.styles import faded, pen
from symnet.formats.words import phrase
from symnet.model.kinds.graph import ADJACENCY, GATHERED, MIXING, Graph
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, exact
from symnet.typeset import tree
from symnet.typeset.tree import Node

MOST_NODES = 12
_MOST_FEATURES = 3
_RADIUS = 8.5
_LOOP = 7.0  # the radius of a self-loop
_SIDE = 2.6  # how far each of two opposite arrows keeps to its side
_WAYS = np.exp(2j * np.pi * np.arange(24) / 24)


def busiest(matrix: Floats) -> int:
    """The first node with the most neighbours, from 1."""
    return int(np.count_nonzero(matrix, axis=1).argmax()) + 1


def nearest(matrix: Floats, node: int, most: int) -> list[int]:
    """The node, its senders and then the nodes around those, in the order of their numbers."""
    found = dict.fromkeys([node - 1, *np.flatnonzero(matrix[node - 1]).tolist()])
    for n in range(most):
        if n < len(found):
            own = list(found)[n]
            found |= dict.fromkeys(np.flatnonzero(matrix[own] + matrix[:, own]).tolist())
    found |= dict.fromkeys(range(len(matrix)))
    return sorted(n + 1 for n in list(found)[:most])


def _point(z: complex) -> tuple[float, float]:
    return z.real, z.imag


@dataclass(frozen=True)
class GraphView:
    """The `nodes` that are drawn of a graph layer, and the `receiver` among them. They count from 1."""

    view: View
    matrix: Floats
    nodes: Sequence[int]
    receiver: int
    places: Mapping[int, complex]  # in lengths of an edge
    length: float = 42.0

    @classmethod
    def of(cls, view: View, receiver: int | None = None, most: int = MOST_NODES) -> "GraphView":
        matrix = view.link.layer.kept[ADJACENCY].floats
        receiver = receiver or busiest(matrix)
        nodes = nearest(matrix, receiver, most)
        own = np.array(nodes) - 1
        places = places_of(matrix[np.ix_(own, own)]) @ np.array([1, 1j])
        return cls(view, matrix, nodes, receiver, dict(zip(nodes, places.tolist(), strict=True)))

    def within(self, width: float, height: float, least: float = 27) -> "GraphView":
        """With shorter edges, if the centres of the nodes need more room."""
        places = np.array(list(self.places.values()))
        fitting = min(width / max(1, np.ptp(places.real)), height / max(1, np.ptp(places.imag)))
        return replace(self, length=max(least, min(self.length, round(fitting))))

    @cached_property
    def is_directed(self) -> bool:
        return not np.array_equal(self.matrix, self.matrix.T)

    @cached_property
    def is_weighted(self) -> bool:
        return not np.isin(self.matrix, (0, 1)).all()

    @cached_property
    def senders(self) -> list[int]:
        """Of the receiver's messages; with a self-loop, it is among them."""
        return [
            u for u in self.nodes if self.entry(self.receiver, u) or (self.has_loops and u == self.receiver)
        ]

    @property
    def kind(self) -> Graph:
        assert isinstance(self.view.link.layer.kind, Graph)
        return self.view.link.layer.kind

    @property
    def has_loops(self) -> bool:
        return bool(self.kind.self_loops or exact(self.kind.self_weight))

    def entry(self, receiver: int, sender: int) -> float:
        return float(self.matrix[receiver - 1, sender - 1])

    def tone(self, node: int) -> int:
        return self.nodes.index(node)

    def _at(self, node: int) -> complex:
        return self.length * self.places[node]

    def _line(self, sender: int, receiver: int, line: Pen, is_arrow: bool) -> Stroke:
        start, end = self._at(sender), self._at(receiver)
        way = (end - start) / abs(end - start)
        has_twin = self.is_directed and self.entry(receiver, sender) and self.entry(sender, receiver)
        aside = -1j * way * _SIDE if has_twin else 0
        ends = start + _RADIUS * way + aside, end - (_RADIUS + 0.4) * way + aside
        return Stroke([_point(own) for own in ends], line, is_arrow)

    def edges(self, without: Sequence[tuple[int, int]] = ()) -> list[Mark]:
        """`without` has pairs of a sender and a receiver."""
        line, pairs = Pen(self.view.theme["edge"], 0.7), list(combinations(self.nodes, 2))
        if self.is_directed:
            pairs += [(b, a) for a, b in pairs]
        else:
            without = [*without, *((b, a) for a, b in without)]
        drawn = (pair for pair in pairs if self.entry(*pair[::-1]) and pair not in without)
        return [self._line(*pair, line, self.is_directed) for pair in drawn]

    def discs(self, tones: Mapping[int, int], numbers: Mapping[int, int] | None = None) -> list[Mark]:
        """A node without a tone is plain. `numbers` renames them."""
        view, marks = self.view, list[Mark]()
        for node in self.nodes:
            at, tone = _point(self._at(node)), tones.get(node)
            outline = Pen(view.theme["input line"], 0.7) if tone is None else Pen(view.ink(tone), 0.9)
            fill = view.theme["background"] if tone is None else view.tint(tone)
            marks += [disc(at, _RADIUS, fill, outline), Writing(*at, digits((numbers or {}).get(node, node)))]
        return marks

    def _free_way(self, node: int, taken: Sequence[complex] = ()) -> complex:
        """The direction that keeps furthest from its edges, and then from other nodes; rather up or down."""
        here, others = self.places[node], [u for u in self.nodes if u != node]
        joined = [self.places[u] - here for u in others if self.entry(node, u) or self.entry(u, node)]
        angles = [np.abs(np.angle(_WAYS / own)) for own in (*joined, *taken)]
        room = np.min([np.full(len(_WAYS), 1.5), *angles], axis=0) + 0.25 * np.abs(_WAYS.imag)
        gaps = [np.abs(here + 0.6 * _WAYS - self.places[u]) for u in others]
        room += 2 * np.min([np.full(len(_WAYS), 0.9), *gaps], axis=0) + 0.02 * _WAYS.imag * np.sign(
            here.imag + 0.1
        )
        return complex(_WAYS[np.round(room, 3).argmax()])

    def features(self, whole: Quantity, nodes: Sequence[int] = ()) -> dict[int, Node]:
        """Of these nodes or of all, if they are few enough to stand beside them."""
        return self.view.tuples(whole, nodes or self.nodes) if whole.dims[1] <= _MOST_FEATURES else {}

    def beside(self, labels: Mapping[int, Node], has_loop: bool = False) -> list[Mark]:
        marks: list[Mark] = []
        for node, label in labels.items():
            is_looped = has_loop and node == self.receiver and node in self.senders
            way = self._free_way(node, [self._free_way(node)] if is_looped else [])
            across, up = np.clip(1.6 * np.array(_point(way)), -1, 1) * (width_of(label, SMALL) / 2, 5.5)
            at = self._at(node) + (_RADIUS + 2) * way + complex(across, up)
            marks.append(Writing(*_point(at), label, SMALL, self.view.ink(self.tone(node))))
        return marks

    def _loop(self, line: Pen) -> tuple[Stroke, complex]:
        """And where its label stands."""
        way = self._free_way(self.receiver)
        centre = self._at(self.receiver) + (_RADIUS + 0.75 * _LOOP) * way
        arc = centre + _LOOP * way * np.exp(1j * np.linspace(-2.6, 1.5, 18))
        tip = self._at(self.receiver) + (_RADIUS + 0.4) * way * np.exp(0.4j)
        return Stroke([_point(own) for own in (*arc, tip)], line, True), centre + (_LOOP + 7) * way

    def shares(self) -> dict[int, Node]:
        """How much the receiver takes of each sender, unless that is all of each."""
        view = self.view
        if view.number is None or self.kind.aggregation == "max":
            return {}
        whole = view.whole(MIXING) or view[ADJACENCY]
        shares = {u: view.number(whole[self.receiver, u]) for u in self.senders}
        return {} if all(own == 1 for own in shares.values()) else view.written(shares)

    def messages(self) -> list[Mark]:
        """The graph, with an arrow in each sender's colour, and the numbers that have room."""
        view, shares = self.view, self.shares()
        arrows, labels = list[Mark](), list[Mark]()
        for u in self.senders:
            line = replace(pen(view.theme, self.tone(u), 1.2), color=view.ink(self.tone(u)))
            if u == self.receiver:
                arrow, at = self._loop(replace(line, width=1))
            else:
                arrow = self._line(u, self.receiver, line, True)
                at = 0.56 * self._at(u) + 0.44 * self._at(self.receiver)
            arrows.append(arrow)
            if u in shares:
                labels.append(Writing(*_point(at), shares[u], SMALL, line.color, backed=u != self.receiver))
        edges = self.edges([(u, self.receiver) for u in self.senders])
        tones = {u: self.tone(u) for u in (*self.senders, self.receiver)}
        features = self.features(view.link.source, self.senders)
        drawn, beside = [*edges, *arrows, *self.discs(tones)], self.beside(features, has_loop=True)
        versions = ([*drawn, *labels, *beside], [*drawn, *labels])
        return next(filter(is_tidy, versions), drawn)

    def labelled(self, labels: Mapping[int, Node], numbers: Mapping[int, int] | None = None) -> list[Mark]:
        """The graph with a colour for each node."""
        tones = {node: self.tone(node) for node in self.nodes}
        drawn = [*self.edges(), *self.discs(tones, numbers)]
        versions = (labels, {node: own for node, own in labels.items() if node == self.receiver})
        return next(filter(is_tidy, ([*drawn, *self.beside(own)] for own in versions)), drawn)

    def adjacency(self, marked: bool = False) -> list[Mark]:
        """With `marked`, the receiver's entries have the colours of their senders."""
        view, grid = self.view, Grid(self.nodes, self.nodes, not self.view.in_rows, (13, 13))
        contents = view.written({place: sympy.Rational(exact(self.entry(*place))) for place in grid.places})
        grid, grey = grid.fitting(contents), faded(view.theme, view.theme["edge"], 0.16)

        def fill(t: int, u: int) -> str | None:
            if not self.entry(t, u):
                return None
            return view.tint(self.tone(u), 0.4) if marked and t == self.receiver else grey

        zeros = {place: view.theme["edge"] for place in grid.places if not self.entry(*place)}
        marks, names = grid.cells(view.theme, fill, contents, zeros), {n: digits(n) for n in self.nodes}
        if marked:
            row = self.tone(self.receiver)
            corners = ((-0.5, -0.5), (-0.5, len(names) - 0.5), (0.5, len(names) - 0.5), (0.5, -0.5))
            frame = [grid.centre(row + down, across) for down, across in (*corners, *corners[:2])]
            marks.append(Stroke(frame, Pen(view.theme["text"], 1)))
        marks += grid.heads(0, names, text("graphs.picture.receiver"))
        marks += grid.heads(1, names, text("graphs.picture.sender"))
        return [*marks, grid.under(view.symbol(view[ADJACENCY]))]

    def remark(self) -> list[Mark]:
        """If nodes are left out."""
        if len(self.nodes) == len(self.matrix):
            return []
        said = text("graphs.picture.some", shown=len(self.nodes), nodes=len(self.matrix), node=self.receiver)
        return [Writing(0, 0, said, SMALL)]


def messages_sketch(graph: GraphView, captions: bool = True) -> Sketch:
    """Its second step brings the matrix."""
    view, node = graph.view, graph.receiver
    longest, shortest = (62, 54) if graph.shares() else (50, 40)
    drawn = replace(graph, length=longest).within(240, 130, shortest).messages()
    caption = text("graphs.picture.messages", node=node)
    if gathered := view.tuples(view[GATHERED], [node]).get(node):
        caption = tree.row(tree.Text(phrase("graphs.picture.gathers", node=node) + " "), gathered)
    left = in_a_column([drawn, [Writing(0, 0, caption, SMALL)] if captions else []], 8)
    both = in_a_row([left, at_step(graph.adjacency(marked=True), 2)], 22)
    description = phrase("graphs.picture.description", nodes=len(graph.matrix), node=node)
    return view.sketch(in_a_column([both, graph.remark()], 6), description)
