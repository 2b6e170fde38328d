"""What a plot calls a network's inputs, units and classes."""

from collections.abc import Sequence

from symnet.figures.lettering import Part
from symnet.formats.words import phrase
from symnet.model.connections import entry_of
from symnet.model.network import Network
from symnet.numeric.datasets import Points
from symnet.typeset import tree
from symnet.typeset.spelling import Speller


def input_label(speller: Speller, n: int, names: Sequence[str] | None = None, layer: int = 1) -> list[Part]:
    """The symbol of input n of the layer, from 0, and the user's name for it."""
    symbol = speller.quantity(entry_of(speller.links[layer - 1].source, n + 1))
    return [symbol, f": {names[n]}"] if names else [symbol]


def word_label(text: str) -> tree.Node:
    """For an axis that is otherwise named by a symbol."""
    return tree.Text(text)


def input_names(net: Network | None, data: Points | None) -> Sequence[str] | None:
    return (net and net.input_names) or (data and data.input_names) or None


def unit_symbol(speller: Speller, n: int, layer: int = 0) -> tree.Node:
    """Of unit n, from 0, in a layer from 1; by default of an output."""
    return speller.quantity(entry_of(speller.links[layer - 1].out, n + 1))


def given_class_name(n: int, net: Network | None, data: Points | None) -> str | None:
    if net is not None and net.class_names:
        return net.class_names[n]
    if data is not None and data.class_names and n < len(data.class_names):
        return data.class_names[n]
    if net is not None and net.output_names and net.sizes[-1] > 1:
        return net.output_names[n]
    return None


def class_name(n: int, net: Network | None, data: Points | None) -> str:
    return given_class_name(n, net, data) or phrase("plots.classes.numbered", n=n)
