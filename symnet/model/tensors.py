"""The language in which layers state their equations: tensors, indices and sums, in SymPy's arithmetic.

Indices count from 1. An entry at a computed index outside its tensor, or at a fraction, is 0.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr

from symnet.model.nodes import Listing, Quantity, Repeated, Summation

_ENTRY = sympy.Symbol("entry")  # it is written out, so never printed


class Index(sympy.Dummy):
    """It runs from 1 to `size`. Two indices differ even if they have the same letter."""

    size: Any

    def __new__(cls, letter: str, size: Any) -> "Index":
        self = super().__new__(cls, letter)
        self.size = size
        return self


def indices(letters: Iterable[str], sizes: Iterable[Any]) -> list[Index]:
    return [Index(letter, size) for letter, size in zip(letters, sizes, strict=True)]


def axes_of(tensor: Quantity) -> list[Index]:
    """An index for each axis of a layer's units: channels first, then positions."""
    letters = "i" if len(tensor.dims) == 1 else "cijlm"[: len(tensor.dims)]
    return indices(letters, tensor.dims)


def total(body: Expr, *over: Index) -> Expr:
    """Σ over the indices, the first outermost. A factor without them stands before the Σ."""
    for index in reversed(over):
        inside = [factor for factor in sympy.Mul.make_args(body) if index in free_indices(factor)]
        outside = [factor for factor in sympy.Mul.make_args(body) if factor not in inside]
        body = sympy.Mul(*outside, Summation(index, index.size, sympy.Mul(*inside)) if inside else index.size)
    return body


def listing(vector: Quantity) -> Expr:
    """All its entries, one after another."""
    return Listing(Repeated(_ENTRY, vector.dims[0], vector[_ENTRY]))


@dataclass(frozen=True)
class Equation:
    """``left = right`` for all values of the indices on the left.

    Where `right` has a name of its own, `shorthand` is what is printed and run.
    """

    left: Quantity
    right: Expr
    shorthand: Expr | None = None

    @property
    def written(self) -> Expr:
        return self.right if self.shorthand is None else self.shorthand


def free_indices(expr: Any) -> list[Index]:
    """Those that no Σ binds, in the order in which they first stand."""
    if isinstance(expr, Index):
        return [expr]
    if isinstance(expr, Quantity):
        parts = expr.at
    elif isinstance(expr, Summation | Repeated):
        return [index for index in free_indices(expr.args[2]) if index != expr.args[0]]
    else:
        parts = getattr(expr, "args", ())
    return list(dict.fromkeys(index for part in parts for index in free_indices(part)))


def entries_in(expr: Expr) -> list[Quantity]:
    """In the order in which they first stand."""
    return list(dict.fromkeys(part for part in sympy.preorder_traversal(expr) if isinstance(part, Quantity)))


def is_plain(entry: Quantity) -> bool:
    """Whether each axis has an index of its own, which runs over all of it."""
    sizes = tuple(index.size if isinstance(index, Index) else None for index in entry.at)
    return sizes == entry.dims and len(set(entry.at)) == len(entry.at)


def position(index: Any, values: Mapping[Any, Any]) -> Any:
    """One place in an entry's `at`, with values for some of its indices. A whole number becomes an int."""
    if isinstance(index, int):
        return index
    found = values.get(index, index) if index.is_Symbol else index.xreplace(_as_sympy(values))
    return int(found) if getattr(found, "is_Integer", False) else found


def _as_sympy(values: Mapping[Any, Any]) -> dict[Any, Expr]:
    return {index: sympy.sympify(value, strict=True) for index, value in values.items()}


def with_indices(expr: Expr, values: Mapping[Any, Any]) -> Expr:
    """`expr` with indices set to numbers, or to other indices."""
    entries = {q: q.entry(*(position(i, values) for i in q.at)) for q in expr.atoms(Quantity) if q.at}
    return expr.xreplace({**_as_sympy(values), **entries})


def inlined(expr: Expr, definition: Equation) -> Expr:
    """`expr` with the definition in place of each entry of the tensor that it defines."""
    entries = [q for q in entries_in(expr) if q.entry() == definition.left.entry()]
    values = {q: dict(zip(definition.left.at, q.at, strict=True)) for q in entries}
    return expr.xreplace({q: with_indices(definition.right, at) for q, at in values.items()})
