"""A maximum, for the kinds that take one. It is the sum over its items, with all but the winner masked."""

from collections.abc import Sequence
from math import prod

from sympy import Expr

from symnet.model.nodes import Among, Largest, Quantity, Repeated, Wins
from symnet.model.roles import aiding_role
from symnet.model.tensors import Equation, Index, indices, total, with_indices

WINNER = aiding_role("winner")


def maximum(
    left: Quantity, item: Quantity, over: Sequence[Index], condition: Expr | None = None
) -> list[Equation]:
    """`left` is the largest `item` as the indices run, among those for which any `condition` holds."""
    others = indices([index.name for index in over], [index.size for index in over])
    items = with_indices(
        item if condition is None else Among(condition, item), dict(zip(over, others, strict=True))
    )
    for index in reversed(others):
        items = Repeated(index, index.size, items)
    sizes = [index.size for index in over]
    winner = Quantity(WINNER, left.layer, (*left.dims, *sizes))[*left.at, *over]
    place = 1 + sum((index - 1) * prod(sizes[axis + 1 :]) for axis, index in enumerate(over))
    return [
        Equation(winner, Wins(place, Largest(items))),
        Equation(left, total(winner * item, *over), shorthand=Largest(items)),
    ]
