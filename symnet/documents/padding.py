"""The remarks that go with other layers than dense ones: on computed indices, and on their own symbols."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import sympy

from symnet.checking.warrant import NOTHING
from symnet.documents.blocks import Block, line
from symnet.documents.prose import inline, say
from symnet.formats.words import has_entry
from symnet.model.nodes import Among, Grid, Kronecker, Largest, Quantity, Repeated, Statement, Summation, Wins
from symnet.model.roles import KEPT
from symnet.model.tensors import entries_in
from symnet.typeset.spelling import Speller


def computed_indices(statements: Sequence[Statement]) -> list[Block]:
    """For the lines that print with their letters. In the others, such terms are left out."""
    lettered = [own for own in statements if own.ranges and not own.listed]
    remarks: list[Block] = []
    leaving = [own for own in lettered if any(_leaves(side, own.ranges) for side in (*own.via, own.rhs))]
    if any(not own.rhs.has(Largest) for own in leaving):
        remarks.append(line("remarks.indices.outside"))
    if any(own.rhs.has(Largest) for own in leaving):
        remarks.append(line("remarks.indices.outside_a_maximum"))
    if any(own.rhs.has(Among) for own in statements):
        remarks.append(line("remarks.indices.among"))
    if any(own.rhs.has(Wins) for own in statements):
        remarks.append(line("remarks.indices.argmax"))
    if any(_is_computed(place) for own in lettered for place in getattr(own.lhs, "at", ())):
        remarks.append(line("remarks.indices.computed"))
    if any(
        _is_computed(place) for own in lettered for test in own.rhs.atoms(Kronecker) for place in test.args
    ):
        remarks.append(line("remarks.indices.brackets"))
    return remarks


def own_symbols(statements: Sequence[Statement], speller: Speller) -> list[Block]:
    """What a layer keeps has no equation, so it is named. And how tokens lie in a matrix."""
    entries = [q for own in statements for side in (own.lhs, own.rhs) for q in entries_in(side)]
    remarks: list[Block] = []
    for q in {q.role: q for q in reversed(entries) if q.role in KEPT}.values():
        if has_entry(key := f"kinds.{q.role}.clause"):
            clause = say(key, symbols=inline(speller.quantity(q), NOTHING), n=1)
            remarks.append(line("symbols.key.here", clauses=clause))
    in_matrices = (
        own.rhs.has(Grid) or not all(q.at or q.is_flat for q in entries_in(own.rhs)) for own in statements
    )
    if speller.convention.has_tokens and any(in_matrices):
        remarks.append(line("remarks.tokens.rows" if speller.convention.rows else "remarks.tokens.columns"))
    return remarks


def _is_computed(place: Any) -> bool:
    return isinstance(place, sympy.Add | sympy.Mul)


def _leaves(expr: sympy.Expr, ranges: dict[sympy.Symbol, int]) -> bool:
    if isinstance(expr, Repeated | Summation):
        index, size, body = expr.args
        return _leaves(body, {**ranges, index: size})
    if not isinstance(expr, Quantity):
        return any(_leaves(arg, ranges) for arg in expr.args)
    computed = [
        (i, size) for i, size in zip(expr.at, expr.dims, strict=False) if not getattr(i, "is_Symbol", False)
    ]
    return any(
        not (value.is_Integer and 1 <= value <= size)
        for i, size in computed
        for value in _extremes(i, ranges)
    )


def _extremes(index: Any, ranges: dict[sympy.Symbol, int]) -> list[sympy.Expr]:
    """An affine index is largest and smallest at the ends of the ranges."""
    index = sympy.sympify(index)
    letters = list(index.free_symbols & ranges.keys())
    ends = ({1, int(ranges[letter])} for letter in letters)
    values = (index.subs(dict(zip(letters, at, strict=True))) for at in product(*ends))
    return [value for value in values if value.is_number]
