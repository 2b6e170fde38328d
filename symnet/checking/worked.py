"""Worked lines: the formula is calculated again from its numbers, both in full and as they print."""

from collections.abc import Callable
from fractions import Fraction

import sympy
from sympy import Expr

from symnet.checking.warrant import CLAIM, Warrant, require
from symnet.derive.exact import DIGITS, Rounding
from symnet.derive.ordinary import calculated
from symnet.derive.writing import Lookup
from symnet.model.nodes import Quantity
from symnet.model.numbers import as_fraction
from symnet.typeset.guards import BEYOND_CALCULATORS, MOST_GUARDS
from symnet.typeset.lower import Lowering
from symnet.typeset.numbers import shown_value

_NOISE = sympy.Rational(1, 10 ** (DIGITS - 15))  # of irrational numbers that cancel
_TINY = sympy.Float(1e-300)  # a sheet takes less for 0


def _number(formula: Expr, leaf: Callable[[Quantity], Expr], what: str) -> Expr:
    value = calculated(formula, leaf)
    value = value if value.is_Rational else value.evalf(DIGITS)
    require(value.is_Rational or value.is_Float, what)
    return sympy.S.Zero if value.is_Float and abs(value) < _TINY else value


def line_holds(formula: Expr, result: Expr, leaf: Lookup, carry: Rounding | None) -> Warrant:
    """`formula` has every term. With `carry`, the result may be its value rounded."""
    what = "each worked line gives its result"
    exact = calculated(formula, leaf)
    if exact.is_Rational and exact == result:
        return CLAIM
    # Far out, SymPy would work at 1 + erf for minutes to find digits that are below the noise.
    value = _number(exact.xreplace({erf: erf.evalf(DIGITS) for erf in exact.atoms(sympy.erf)}), leaf, what)
    size = max([1, *(abs(leaf(q)) for q in formula.atoms(Quantity))])
    if abs(value - result) > abs(result) / 10**12 + _NOISE * size**2:
        require(carry and carry(as_fraction(value)) == as_fraction(result), what)
    return CLAIM


def require_redoable(formula: Expr, result: Expr, lowering: Lowering) -> None:
    """From the numbers as they print, a calculator gives the printed result, to its last digit.

    Guard digits promise that, up to their limits. Beyond those the line is marked ≈, and `line_holds` is all.
    """

    def guards(number: Expr) -> int:
        return lowering.guards.get(abs(as_fraction(number)), 0)

    def printed(number: Expr) -> Expr:
        digits = lowering.digits + guards(number)
        return sympy.Rational(Fraction(shown_value(as_fraction(number), digits, number.is_Rational)))

    filled = lowering.filled(formula)
    operands = {number: printed(number) for number in filled.atoms(sympy.Number)}
    rounded = [number for number, own in operands.items() if as_fraction(number) != as_fraction(own)]
    promised = lowering.digits < BEYOND_CALCULATORS and not lowering.speller.single
    if promised and rounded and max(map(guards, rounded)) < MOST_GUARDS:
        what = "each worked line follows from its numbers as printed"
        redone = _number(filled.xreplace(operands), lambda q: q, what)
        require(abs(redone - printed(result)) <= abs(printed(result)) / 10 ** (lowering.digits - 1), what)
