"""The network as a networkx graph, and the parts of it that can be highlighted.

A node is (layer, unit), counted from 1, with the inputs as layer 0. Unit 0 of a layer is the "1" that
carries the biases of the next.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from symnet.model.activations import is_joint
from symnet.model.errors import SymnetError, TooLarge, brief, choose, place, whole
from symnet.model.network import Network, layers_of

if TYPE_CHECKING:
    import networkx

MAX_EDGES = 1_000_000

Unit = tuple[int, int]
Edge = tuple[Unit, Unit]


def graph(net: Network) -> "networkx.DiGraph":
    """The network as a networkx graph, with one edge for each parameter.

    Nodes are (layer, unit): the inputs are layer 0, units count from 1, and unit 0 is the "1" that
    carries the next layer's biases. Nodes have a `role`; edges have a `role` and, if known, a `weight`.

    >>> graph(Network([1, 3, 1])).number_of_edges()
    10
    """
    if sum(layer.parameters for layer in layers_of(net)) > MAX_EDGES:
        raise TooLarge(f"the graph would have {net.parameter_count:,} edges. The limit is {MAX_EDGES:,}.")
    return subgraph(net, [range(1, size + 1) for size in net.sizes])


def subgraph(net: Network, units: Sequence[Collection[int]]) -> "networkx.DiGraph":
    """The graph on some units of each layer."""
    import networkx

    layers, found = layers_of(net), networkx.DiGraph()
    for k, own in enumerate(units):
        if k < len(layers) and layers[k].has_bias:
            found.add_node((k, 0), role="bias")
        role = "input" if k == 0 else "output" if k == len(layers) else "hidden"
        found.add_nodes_from(((k, i) for i in own), role=role)
    for k, layer in enumerate(layers, 1):
        for i in units[k]:
            for j in [0] * layer.has_bias + list(units[k - 1]):
                numbers, at = (layer.weights, (i - 1, j - 1)) if j else (layer.bias, (i - 1,))
                known = {"weight": numbers.floats.item(at)} if numbers else {}
                found.add_edge((k - 1, j), (k, i), role="weight" if j else "bias", **known)
    return found


def split(text: str) -> list[str]:
    """The parts of ``"weight:2,1,3"``, however they are separated."""
    return re.split(r"[\s:,=.]+", text.strip())


@dataclass(frozen=True)
class Highlight:
    """A "unit" with what feeds it, one "weight", or all "paths" from a weight to the output."""

    kind: str
    layer: int
    unit: int
    source: int | None  # 0 is the bias

    @classmethod
    def of(cls, given: Any, net: Network) -> "Highlight":
        """From ``"weight:2,1,3"`` or ``("weight", 2, 1, 3)``."""
        parts = split(given) if isinstance(given, str) else given
        with place(f"highlight {brief(given)}"):
            if not isinstance(parts, list | tuple) or len(parts) not in (3, 4):
                raise SymnetError(
                    "Write unit:LAYER,UNIT or weight:LAYER,UNIT,SOURCE or paths:LAYER,UNIT,SOURCE."
                )
            return cls.at(choose(parts[0], ["unit", "weight", "paths"], "highlight"), parts[1:], net)

    @classmethod
    def at(cls, kind: str, numbers: Sequence[Any], net: Network) -> "Highlight":
        """From the layer, the unit and, for a weight, the source."""
        wanted = "LAYER,UNIT" if kind == "unit" else "LAYER,UNIT,SOURCE"
        if len(numbers) != len(split(wanted)):
            raise SymnetError(f"Give the numbers {wanted}.")
        k, i, *j = (int(p) if re.fullmatch(r"\d{1,9}", str(p)) else p for p in numbers)
        layer = layers_of(net)[whole(k, "the layer, counted after the inputs,", 1, len(net.sizes) - 1) - 1]
        source = whole(j[0], "the source", int(not layer.has_bias), layer.sources) if j else None
        return cls(kind, int(k), whole(i, "the unit", 1, layer.units), source)

    def units_in(self, layer: int) -> set[int]:
        """The units that must be drawn for the highlight to show."""
        if layer == self.layer:
            return {self.unit}
        return {self.source} if layer == self.layer - 1 and self.source else set()

    def edges(self, net: Network, found: "networkx.DiGraph") -> set[Edge]:
        import networkx

        head = (self.layer, self.unit)
        if self.source is None:
            return set(found.in_edges(head))
        edges = {((self.layer - 1, self.source), head)}
        if self.kind == "paths":
            joint = is_joint(net.activations[self.layer - 1])  # softmax hands one sum to its whole layer
            starts = [node for node in found if node[0] == self.layer and node[1]] if joint else [head]
            edges |= set(networkx.edge_bfs(found, starts))
        return edges


def visible(size: int, limit: int, needed: Collection[int] = ()) -> list[int | None]:
    """The units to draw, with None for dots. Dots never stand for a single unit.

    >>> visible(784, 8), visible(784, 8, {4})
    ([1, 2, None, 784], [1, 2, 3, 4, None, 784])
    """
    kept = range(1, size + 1) if size <= limit else sorted({1, *[2] * (limit > 3), size, *needed})
    out: list[int | None] = []
    for before, unit in zip([0, *kept], kept, strict=False):
        out += [unit] if unit - before == 1 else [unit - 1 if unit - before == 2 else None, unit]
    return out
