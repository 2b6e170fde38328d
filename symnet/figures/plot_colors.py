"""What the colours of a plot stand for: units, layers, or the paths through one weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symnet.model.errors import SymnetError, brief, choose, place
from symnet.model.graph import Highlight
from symnet.model.network import Network, changed, require_dense_chain, require_numbers
from symnet.typeset import tree
from symnet.typeset.spelling import Speller

_WRITTEN = {"unit": "unit", "layer": "layer", "path": "path:LAYER,UNIT,SOURCE"}


@dataclass(frozen=True)
class Weight:
    """Counted from 1; source 0 is the bias."""

    layer: int
    unit: int
    source: int

    def symbol(self, speller: Speller) -> tree.Node:
        link = speller.links[self.layer - 1]
        if self.source:
            return speller.quantity(link.weights.entry(self.unit, self.source))
        assert link.bias is not None
        return speller.quantity(link.bias.entry(self.unit))

    def removed_from(self, net: Network) -> Network:
        assert net.weights is not None and net.biases is not None
        weights = [np.array(matrix) for matrix in net.weights]
        biases: list[Any] = [False if bias is None else np.array(bias) for bias in net.biases]
        if self.source:
            weights[self.layer - 1][self.unit - 1, self.source - 1] = 0
        else:
            biases[self.layer - 1][self.unit - 1] = 0
        return changed(net, weights=weights, biases=biases)


def coloring(
    given: Any, net: Network, plot: str, ways: Sequence[str] = tuple(_WRITTEN)
) -> str | Weight | None:
    """ "unit", "layer", or the weight of "path:2,1,3"; `ways` are those that mean something in this plot."""
    if given is None:
        return None
    offer = " or ".join(_WRITTEN[way] for way in ways)
    with place(f"color {brief(given)}"):
        if not isinstance(given, str):
            raise SymnetError(f"Write {offer}.")
        name, _, numbers = given.partition(":")
        way = choose({"paths": "path"}.get(name, name), _WRITTEN, "colouring")
        if way not in ways:
            raise SymnetError(f"the {plot} plot cannot be coloured by {way}. Write {offer}.")
        require_dense_chain(net, "colouring a plot")
        require_numbers(net)
        if way == "path":
            found = Highlight.at("paths", [number.strip() for number in numbers.split(",")], net)
            return Weight(found.layer, found.unit, found.source or 0)
        if numbers:
            raise SymnetError(f"{way} takes no numbers. Write {offer}.")
        if len(net.sizes) < 3:
            raise SymnetError("the network has no hidden layer to colour. Leave the colour out.")
    return way
