"""The remarks that go with an index that is computed, as in a convolution."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import sympy

from symnet.documents.blocks import Block, line
from symnet.model.nodes import Kronecker, Quantity, Repeated, Statement, Summation


def computed_indices(statements: Sequence[Statement]) -> list[Block]:
    """For the lines that print with their letters. In the others, such terms are left out."""
    lettered = [own for own in statements if own.ranges and not own.listed]
    remarks: list[Block] = []
    if any(_leaves(side, own.ranges) for own in lettered for side in (*own.via, own.rhs)):
        remarks.append(line("remarks.indices.outside"))
    if any(_is_computed(place) for own in lettered for place in getattr(own.lhs, "at", ())):
        remarks.append(line("remarks.indices.computed"))
    if any(
        _is_computed(place) for own in lettered for test in own.rhs.atoms(Kronecker) for place in test.args
    ):
        remarks.append(line("remarks.indices.brackets"))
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
