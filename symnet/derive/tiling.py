"""The way back through mean pooling, where each value lies in exactly one window."""

from symnet.derive import forward
from symnet.derive.arranging import flat_products
from symnet.derive.backward import delta
from symnet.derive.chain import Convention, Link
from symnet.model.kinds import MeanPool
from symnet.model.nodes import Factors, Statement, Summation
from symnet.model.tensors import entries_in, with_indices


def _tiles(link: Link) -> bool:
    kind = link.layer.kind
    return isinstance(kind, MeanPool) and all(
        own.kernel == own.stride and own.size == own.kernel * own.outputs and not own.before + own.after
        for own in kind.windows(link.source.dims)
    )


def by_window(line: Statement, link: Link, links: list[Link], convention: Convention) -> Statement:
    """A line of the index form that the link hands back, with no search for a value's windows if it has one.

    The index on the left is then the one that the forward pass computes, and the sums have one term.
    """
    if not _tiles(link) or link.layer.skip is not None or not isinstance(line.rhs, Factors):
        return line
    sums = [factor for factor in line.rhs.args if factor.has(Summation)]
    if [type(own) for own in sums] != [Summation] or entries_in(sums[0])[0].entry() != delta(link):
        return line
    mean = next(own for own in forward.index(links, convention) if own.lhs.layer == link.out.layer)
    (read,) = (q for q in entries_in(mean.rhs) if q.entry() == link.source)
    places = sorted(((own.args[0], own.args[1]) for own in mean.rhs.atoms(Summation)), key=str)
    moved = {index: at for index, at in zip(line.lhs.at, read.at, strict=True) if not isinstance(index, int)}
    handed = delta(link).entry(*mean.lhs.at)
    factors = (handed if own in sums else with_indices(own, moved) for own in line.rhs.args)
    return Statement(
        line.lhs.entry(*read.at), flat_products(Factors(*factors)), (*mean.ranges.items(), *places)
    )
