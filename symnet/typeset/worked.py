"""Worked lines: the formula, the numbers put in, the result. A rounded value is marked ≈."""

from math import prod

import numpy as np
from sympy import Expr

from symnet.derive.writing import shown
from symnet.model.nodes import Applied, Quantity
from symnet.typeset import tree
from symnet.typeset.lower import Lowering
from symnet.typeset.measure import width
from symnet.typeset.tree import Line, row

_ONE_LINE = 29.0  # ems; a longer calculation puts its numbers on a second line


def calculation(
    lhs: Expr, formula: Expr, symbols: Lowering, numbers: Lowering, value: Expr,
    rounded: bool = False, relation: str = "=", formula_shown: bool = True,
) -> list[Line]:  # fmt: skip
    """lhs = formula = numbers = value. `rounded` says that the value is a rounded result, carried on."""
    (filled, rough), (result, long) = numbers.side(formula), numbers.side(value)
    first = (
        row(tree.Sign(relation, "relation"), symbols.lower(formula))
        if formula_shown and formula.atoms(Quantity)
        else row()
    )
    second = row(tree.APPROX if rough else tree.EQUALS, filled)
    if result != tree.uncolored(filled):
        # A ReLU or a step gives exactly 0 or 1 for a rounded argument too, since rounding keeps the sign.
        flat = isinstance(formula, Applied) and formula.args[0].activation.name in (
            "relu",
            "step",
            "heaviside",
        )
        second = row(second, tree.APPROX if rounded or long or (rough and not flat) else tree.EQUALS, result)
    if width(first) + width(second) <= _ONE_LINE or first == row():
        return [Line(symbols.lower(lhs), row(first, second), about=lhs)]
    return [Line(symbols.lower(lhs), first, about=lhs), Line(None, second, about=lhs)]


def given_line(whole: Quantity, numbers: Lowering, limit: int) -> Line:
    """x₁ = 15, x₂ = 43."""
    items: list[tree.Node] = []
    for n in shown(prod(whole.dims), limit):
        if items:
            items += [tree.COMMA, tree.QUAD]
        if n is None:
            items.append(tree.LDOTS)
            continue
        entry = whole.entry(*(int(i) + 1 for i in np.unravel_index(n - 1, whole.dims)))
        value, rounded = numbers.side(entry)
        items += [numbers.speller.quantity(entry), tree.APPROX if rounded else tree.EQUALS, value]
    return Line(items[0], row(*items[1:]))
