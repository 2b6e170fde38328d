"""The columns and edges of the diagram that shows a network unit by unit."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil, prod

from symnet.figures.drawing import Drawing
from symnet.figures.rows import Rows
from symnet.figures.scene import Item, Wire
from symnet.model.connections import Term, entry_of, uses_of
from symnet.model.graph import Edge
from symnet.model.network import is_dense_chain
from symnet.model.nodes import Quantity

_CHANNEL_GAP = 0.4  # in rows
_DOTS_HEIGHT = 0.6
_NEAR = 64  # so many of the units behind dots are searched for edges

Connection = tuple[int, int, Quantity | None]  # from, to, and by which parameter


@dataclass
class Shown:
    """What is drawn of one layer."""

    has_channels: bool
    column: list[Item] = field(default_factory=list)
    units: dict[int, Item] = field(default_factory=dict)  # by their numbers
    behind_dots: dict[Item, range] = field(default_factory=dict)  # how a channel goes on


def shown_of(drawing: Drawing, k: int, rows: Rows) -> Shown:
    """An item for each of the rows of layer k, with a gap between channels."""
    units = drawing.units(k)
    shown, length = Shown(len(units.dims) > 1), prod(units.dims[1:])
    for n, i in enumerate(rows):
        if i is None:
            item = drawing.dots(f"dots{k}-{n}")
            if not is_dense_chain(drawing.net):
                item.rows = _DOTS_HEIGHT
            last = max(shown.units)
            if rest_of_channel := range(last + 1, ceil(last / length) * length + 1):
                shown.behind_dots[item] = rest_of_channel[:_NEAR]
        else:
            item = shown.units[i] = drawing.unit(units, i)
            if n and i % length == 1:
                item.space = _CHANNEL_GAP
        shown.column.append(item)
    return shown


def _connections(terms: Sequence[Term], tails: Collection[int], heads: Collection[int]) -> list[Connection]:
    connections: list[Connection] = []
    for term in terms:
        uses = uses_of(term, heads, set(tails) - {0})
        for j, i, number in zip(uses.sources, uses.heads, uses.parameters, strict=True):
            parameter = None if term.parameter is None else entry_of(term.parameter, number)
            if j in tails:
                connections.append((int(j), int(i), parameter))
    return sorted(connections, key=lambda connection: connection[:2])


def wires_between(
    drawing: Drawing,
    terms: Sequence[Term],
    tails: Mapping[int, Item],
    heads: Mapping[int, Item],
    marked: set[Edge],
) -> list[Wire]:
    """`tails` and `heads` are by their units' numbers, with 0 for the "1"."""
    k = terms[0].head.layer
    key = ("connections", k, frozenset(tails), frozenset(heads))
    connections = drawing.remembered(key, lambda: _connections(terms, tails, heads))
    fan_in = Counter(i for _, i, _ in connections)
    first_use: dict[Quantity | None, tuple[int, int]] = {}
    for j, i, parameter in sorted(connections, key=lambda use: (-fan_in[use[1]], use[1])):
        first_use.setdefault(parameter, (j, i))  # in a whole window, which padding does not cut short
    wires = []
    for j, i, parameter in connections:
        wire = drawing.wire(tails[j], heads[i], parameter, ((k - 1, j), (k, i)) in marked)
        if drawing.only_first and parameter is not None and first_use[parameter] != (j, i):
            wire.label, wire.faded, wire.behind = None, True, True
        wires.append(wire)
    return wires


def wires_of_dots(terms: Sequence[Term], before: Shown, after: Shown) -> list[Wire]:
    """Faint edges where windows reach past the parts of channels that are drawn."""
    pairs: list[tuple[Item, Item]] = []
    for term in terms:
        if term.source is None:
            continue
        for dots, hidden in before.behind_dots.items():
            if after.has_channels:
                pairs += [(dots, after.units[i]) for i in uses_of(term, after.units, hidden).heads]
        for dots, hidden in after.behind_dots.items():
            pairs += [(before.units[j], dots) for j in uses_of(term, hidden, before.units).sources]
    return [Wire(tail, head, "edge", faded=True, behind=True) for tail, head in dict.fromkeys(pairs)]
