"""What the colours of a plot stand for: units, layers, or the paths through one weight."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symnet.model.colouring import colouring_of
from symnet.model.errors import SymnetError, brief, place
from symnet.model.graph import split
from symnet.model.network import Network, changed, require_dense_chain, require_numbers
from symnet.typeset import tree
from symnet.typeset.spelling import Speller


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


@dataclass(frozen=True)
class Units:
    """Each unit of this layer has its own colour."""

    layer: int


@dataclass(frozen=True)
class Layers:
    """Each layer has its own colour."""


Way = Units | Layers | Weight


def way_of(given: Any, net: Network) -> Way | None:
    """From what diagrams and equations take too, such as "unit", "unit:2", "layer" or "path:2,1,3"."""
    if given is None:
        return None
    found = colouring_of(given, net)
    with place(f"color {brief(given)}"):
        require_dense_chain(net, "colouring a plot")
        require_numbers(net)
        if found.paths:
            return Weight(found.paths.layer, found.paths.unit, found.paths.source or 0)
        _, *numbers = split(given) if isinstance(given, str) else given
        layer = int(numbers[0]) if numbers else 1
        if layer > len(net.sizes) - 2:
            raise SymnetError(
                f"a plot colours hidden layers, and layer {layer} is the output. "
                "Choose an earlier one, or leave the colour out."
            )
    return Units(layer) if found.way == "unit" else Layers()
