"""The network as a networkx graph, and the parts of it that can be highlighted.

A node is (layer, unit), counted from 1, with the inputs as layer 0. Unit 0 of a layer is the "1" that
carries the biases of the next.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from symnet.model.activations import is_joint
from symnet.model.connections import Uses, skips_into, terms_of, uses_of
from symnet.model.errors import SymnetError, TooLarge, brief, choose, place, whole
from symnet.model.layer import Layer
from symnet.model.network import Network, is_dense_chain, layers_of, require_dense_chain

if TYPE_CHECKING:
    import networkx
from symnet.model.roles import family

MAX_EDGES = 1_000_000
_PLACES = {
    "unit": "LAYER,UNIT",
    "weight": "LAYER,UNIT,SOURCE",
    "paths": "LAYER,UNIT,SOURCE",
    "layer": "LAYER",
}

Unit = tuple[int, int]
Edge = tuple[Unit, Unit]


def graph(net: Network) -> "networkx.DiGraph":
    """The network as a networkx graph, with one edge for each use of a parameter.

    Nodes are (layer, unit): the inputs are layer 0, units count from 1, one channel after another, and
    unit 0 is the "1" that carries the next layer's biases. Nodes have a `role`. Edges have the `role`
    "weight" or "bias" and, if known, a `weight`; or "fixed", as in a flatten layer; or "skip", with
    `added` "before" or "after" the activation. If two edges join the same units, as a skip from the layer
    just before may, the graph is a MultiDiGraph.

    >>> graph(Network([1, 3, 1])).number_of_edges()
    10
    """
    most = 0
    for k, layer in enumerate(layers_of(net), 1):
        most += sum(term.most_uses for term in terms_of(layer, k)) + layer.units * len(skips_into(layer))
    if most > MAX_EDGES:
        amount = f"{most:,}" if is_dense_chain(net) else f"up to {most:,}"
        raise TooLarge(f"the graph would have {amount} edges. The limit is {MAX_EDGES:,}.")
    return subgraph(net, [range(1, size + 1) for size in net.sizes])


def subgraph(net: Network, units: Sequence[Collection[int]]) -> "networkx.DiGraph":
    """The graph on some units of each layer."""
    import networkx

    layers = layers_of(net)
    terms = [terms_of(layer, k) for k, layer in enumerate(layers, 1)]
    nodes: list[tuple[Unit, dict[str, str]]] = []
    for k, own in enumerate(units):
        if k < len(layers) and any(term.source is None for term in terms[k]):
            nodes.append(((k, 0), {"role": "bias"}))
        nodes += [((k, i), {"role": role_of(k, len(layers))}) for i in own]

    def filled(found: "networkx.DiGraph") -> int:
        """Adds everything, and returns the number of edges that it was given."""
        found.add_nodes_from(nodes)
        given = 0
        for k, layer in enumerate(layers, 1):
            for term in terms[k - 1]:
                uses = uses_of(term, units[k], units[k - 1])
                found.add_edges_from(_edges(uses, layer, k))
                given += len(uses.heads)
            for added, origin in skips_into(layer).items():
                shared = sorted(set(units[k]) & set(units[origin]))
                found.add_edges_from((((origin, i), (k, i)) for i in shared), role="skip", added=added)
                given += len(shared)
        return given

    found = networkx.DiGraph()
    if filled(found) > found.number_of_edges():
        found = networkx.MultiDiGraph()
        filled(found)
    return found


def role_of(k: Any, last: Any) -> str:
    """Of the units of layer k."""
    if k == 0:
        return "input"
    return "output" if k == last else "hidden"


def _edges(uses: Uses, layer: Layer, k: int) -> Iterator[tuple[Unit, Unit, dict[str, Any]]]:
    own = uses.term.parameter
    role, numbers = ("fixed", None) if own is None else (family(own.role), layer.numbers(own.role))
    for source, head, parameter in zip(
        uses.sources.tolist(), uses.heads.tolist(), uses.parameters.tolist(), strict=True
    ):
        about: dict[str, Any] = {"role": role}
        if numbers:
            about["weight"] = numbers.floats.item(parameter - 1)
        yield (k - 1, source), (k, head), about


def split(text: str) -> list[str]:
    """The parts of ``"weight:2,1,3"``, however they are separated."""
    return re.split(r"[\s:,=.]+", text.strip())


@dataclass(frozen=True)
class Highlight:
    """A "layer" or a "unit" with what feeds it, one "weight", or all "paths" from a weight to the output."""

    kind: str
    layer: int
    unit: int
    source: int | None  # 0 is the bias; paths without one start at the unit
    others: tuple["Highlight", ...] = ()  # shown with it

    @classmethod
    def of(cls, given: Any, net: Network) -> "Highlight":
        """From ``"weight:2,1,3"`` or ``("weight", 2, 1, 3)``, or a list of such."""
        if isinstance(given, list | tuple) and given and all(map(_is_whole_highlight, given)):
            first, *others = (cls._one(own, net) for own in given)
            return replace(first, others=tuple(others))
        return cls._one(given, net)

    @classmethod
    def _one(cls, given: Any, net: Network) -> "Highlight":
        parts = split(given) if isinstance(given, str) else given
        with place(f"highlight {brief(given)}"):
            if not isinstance(parts, list | tuple) or len(parts) not in (2, 3, 4):
                raise SymnetError(
                    "Write unit:LAYER,UNIT or weight:LAYER,UNIT,SOURCE or paths:LAYER,UNIT,SOURCE or "
                    "layer:LAYER."
                )
            return cls.at(choose(parts[0], _PLACES, "highlight"), parts[1:], net)

    @classmethod
    def at(cls, kind: str, numbers: Sequence[Any], net: Network) -> "Highlight":
        """From the layer, the unit and, for a weight, the source."""
        require_dense_chain(net, "picking out a unit or a weight")
        if len(numbers) != len(split(_PLACES[kind])):
            raise SymnetError(f"Give the numbers {_PLACES[kind]}.")
        k, *rest = (int(p) if re.fullmatch(r"\d{1,9}", str(p)) else p for p in numbers)
        i, *j = rest or [1]
        layer = layers_of(net)[whole(k, "the layer, counted after the inputs,", 1, len(net.sizes) - 1) - 1]
        source = whole(j[0], "the source", int(not layer.has_bias), layer.sources) if j else None
        return cls(kind, int(k), whole(i, "the unit", 1, layer.units), source)

    @property
    def each(self) -> tuple["Highlight", ...]:
        return (replace(self, others=()), *self.others)

    def units_in(self, layer: int) -> set[int]:
        """The units that must be drawn for the highlight to show."""
        heads = {own.unit for own in self.each if own.layer == layer}
        return heads | {own.source for own in self.each if own.layer - 1 == layer and own.source}

    def edges(self, net: Network, found: "networkx.DiGraph") -> set[Edge]:
        import networkx

        if self.others:
            return {edge for own in self.each for edge in own.edges(net, found)}
        if self.kind == "layer":
            return {(tail, head) for tail, head in found.edges if head[0] == self.layer}
        head = (self.layer, self.unit)
        if self.kind == "unit":
            return set(found.in_edges(head))
        edges = set() if self.source is None else {((self.layer - 1, self.source), head)}
        if self.kind == "paths":
            joint = is_joint(net.activations[self.layer - 1])  # softmax hands one sum to its whole layer
            starts = [node for node in found if node[0] == self.layer and node[1]] if joint else [head]
            edges |= set(networkx.edge_bfs(found, starts))
        return edges


def _is_whole_highlight(given: Any) -> bool:
    return isinstance(given, list | tuple) or (isinstance(given, str) and len(split(given)) > 1)


def visible(size: int, limit: int, needed: Collection[int] = ()) -> list[int | None]:
    """The units to draw, with None for dots. Dots never stand for a single unit.

    >>> visible(784, 8), visible(784, 8, {4})
    ([1, 2, None, 784], [1, 2, 3, 4, None, 784])
    """
    if size <= limit:
        return list(range(1, size + 1))
    first = [1, 2] if limit > 3 else [1]
    return with_dots(sorted({*first, size, *needed}), size)


def with_dots(kept: Sequence[int], size: int) -> list[int | None]:
    """The kept units, with None for each run of others. A run of one is filled in."""
    out: list[int | None] = []
    for before, unit in pairwise([0, *kept, size + 1]):
        if unit - before == 2:
            out.append(unit - 1)
        elif unit - before > 2:
            out.append(None)
        out.append(unit)
    return out[:-1]
