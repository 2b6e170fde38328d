"""The symbols of a layer with one channel, as books write them: without the index that is always 1."""

from dataclasses import replace

from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.pattern import index_node
from symnet.typeset.spelling import Speller


class OneChannel(Speller):
    def symbol(self, q: Quantity) -> tree.Script:
        channels = 2 if q.is_weights else 1
        if q.role == Role.BIAS and q.dims == (1,):
            return tree.meaning(self.family(q), "bias")
        if q.at and len(q.dims) > channels and set(q.dims[:channels]) == {1}:
            symbol = super().symbol(q.entry(*q.at[channels:]))
            if q.is_weights and symbol.sense:  # with a comma between its indices, as the inputs have
                symbol = tree.meaning(
                    replace(symbol, sub=index_node(q.at[2:]), sense=None), symbol.sense.meaning
                )
            return symbol
        return super().symbol(q)


def without_channels(speller: Speller) -> Speller:
    notation = (speller.forward or speller).notation
    return OneChannel(notation, speller.links, speller.single, speller.forward)
