"""Which unit feeds which, and through which parameter, read off a layer's equation.

Units are numbered from 1, one channel after another. Unit 0 is the "1" that carries the biases.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from symnet.model.in_numpy import in_numpy
from symnet.model.layer import Layer
from symnet.model.nodes import Quantity, Summation
from symnet.model.roles import AIDS, PARAMETERS, Role
from symnet.model.tensors import Equation, Index, entries_in, free_indices, inlined

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Integers = NDArray[np.int64]
else:
    Integers = Any  # importing this module does not yet use NumPy


@dataclass(frozen=True)
class Term:
    """``head = … + parameter · source + …``. A bias has no source, and a plain copy no parameter."""

    head: Quantity
    source: Quantity | None
    parameter: Quantity | None
    among_others: bool = False  # it joins the head to all units but its own
    rows_joined: Any = field(default=None, compare=False)  # as its kind says

    @property
    def entries(self) -> list[Quantity]:
        return [entry for entry in (self.head, self.source, self.parameter) if entry is not None]

    @property
    def indices(self) -> list[Index]:
        return list(dict.fromkeys(index for entry in self.entries for index in free_indices(entry)))

    @property
    def most_uses(self) -> int:
        """Counting those that fall on padding."""
        return prod(index.size for index in self.indices)


@dataclass(frozen=True)
class Uses:
    """The connections that one term makes: an item of each array for each."""

    term: Term
    heads: Integers
    sources: Integers
    parameters: Integers  # numbered like units; 0 where there is none


def entry_of(tensor: Quantity, number: int) -> Quantity:
    """
    >>> entry_of(Quantity(Role.UNIT, 1, (2, 4)), 5).at
    (2, 1)
    """
    return tensor.entry(*(int(i) + 1 for i in np.unravel_index(number - 1, tensor.dims)))


def skips_into(layer: Layer) -> dict[str, int]:
    """The earlier layers that are added "before" and "after" its activation."""
    skips = {"before": layer.skip, "after": layer.skip_after}
    return {added: origin for added, origin in skips.items() if origin is not None}


def terms_of(layer: Layer, k: int) -> list[Term]:
    """Of layer number k, without its skips. Biases come first."""
    *steps, equation = (own for own in layer.equations(k) if own.left.role not in AIDS)
    joined = layer.kind.rows_joined(layer.source_shape)
    terms = []
    for entries in _products(equation.right):
        reached = [own for entry in entries for own in _sources_of(entry, steps)]
        # Through a mean, other units count too, but no parameter belongs to those connections.
        aside = [own for own in reached if own not in entries and own.at != equation.left.at]
        sources: list[Quantity | None] = [own for own in reached if own not in aside]
        parameters: list[Quantity | None] = [entry for entry in entries if entry.role in PARAMETERS]
        if sources or (parameters and not aside):
            terms += [Term(equation.left, *pair) for pair in product(sources or [None], parameters or [None])]
        indirect = [Term(equation.left, source, None, bool(sources), joined) for source in aside]
        terms += sorted(indirect, key=lambda term: term.most_uses)[-1:]  # the widest covers the others
    return sorted(dict.fromkeys(terms), key=lambda term: term.source is not None)


def _sources_of(entry: Quantity, steps: Sequence[Equation]) -> list[Quantity]:
    """The units of the layer before that it is computed from."""
    if entry.role == Role.UNIT:
        return [entry]
    definitions = (inlined(entry, step) for step in steps if step.left.entry() == entry.entry())
    return [
        source for right in definitions for own in entries_in(right) for source in _sources_of(own, steps)
    ]


def _products(expr: Any) -> list[list[Quantity]]:
    """The entries that meet in each product, once sums are multiplied out. Functions are seen through."""
    if isinstance(expr, Quantity):
        return [[expr]]
    if isinstance(expr, Summation):
        return _products(expr.args[2])
    if expr.is_Mul:
        choices = product(*map(_products, expr.args))
        return [[entry for factor in choice for entry in factor] for choice in choices]
    return [entries for part in expr.args for entries in _products(part)] or [[]]


def uses_of(term: Term, heads: Collection[int], sources: Collection[int]) -> Uses:
    """Among the given units of the layer and of the one before."""
    ranges = _ranges_to_reach(term.head, heads)
    if term.source is not None:
        ranges = _ranges_to_reach(term.source, sources) | ranges
    axes = [ranges.get(index, np.arange(1, index.size + 1)) for index in term.indices]
    grid = dict(zip(term.indices, np.meshgrid(*axes, indexing="ij", sparse=True), strict=True))
    numbers = np.broadcast_arrays(*(_numbers(q, grid) for q in (term.head, term.source, term.parameter)))
    head, source, parameter = (array.ravel() for array in numbers)
    kept = np.isin(head, list(heads))
    if term.source is not None:
        kept &= np.isin(source, list(sources))
    if term.rows_joined is not None and term.source is not None:
        rows = ((number - 1) // q.dims[-1] for number, q in ((head, term.head), (source, term.source)))
        kept &= term.rows_joined[tuple(rows)] != 0
    if term.among_others:
        kept &= head != source
    if term.parameter is not None:
        kept &= parameter > 0
    return Uses(term, head[kept], source[kept], parameter[kept])


def _ranges_to_reach(entry: Quantity, units: Collection[int]) -> dict[Index, Integers]:
    """An index that stands alone on an axis need only take the places that the units have there."""
    places = np.unravel_index(np.array(list(units), dtype=np.int64) - 1, entry.dims)
    return {
        index: np.unique(own[own < index.size]) + 1
        for index, own in zip(entry.at, places, strict=True)
        if isinstance(index, Index)
    }


def _numbers(entry: Quantity | None, grid: Mapping[Index, Integers]) -> Integers:
    """The entry's number for each setting of the indices; 0 where there is no such entry."""
    if entry is None:
        return np.array(0)
    before, exists = np.array(0), np.array(True)
    for index, size in zip(entry.at, entry.dims, strict=True):
        place = _evaluated(index, grid)
        nearest = np.rint(place).astype(np.int64)
        exists = exists & (np.abs(place - nearest) < 1e-7) & (nearest >= 1) & (nearest <= size)
        before = before * size + nearest - 1
    return np.where(exists, before + 1, 0)


def _evaluated(index: Any, grid: Mapping[Index, Integers]) -> Any:
    if isinstance(index, Index):
        return grid[index]
    if isinstance(index, int):
        return index
    return in_numpy(list(grid), index)(*grid.values())
