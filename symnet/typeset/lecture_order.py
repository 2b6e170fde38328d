"""The order in which a lecturer writes the terms and factors of ordinary SymPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from numbers import Integral
from typing import Any

import sympy
from sympy import Expr

from symnet.derive.chain import Convention
from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.typeset.vocabulary import named_in

_ROLES = (Role.WEIGHT, Role.BIAS, Role.ERROR, Role.UNIT_GRADIENT, Role.PRE, Role.UNIT)


def is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_negative)


def _number(index: Any) -> float:
    return int(index) if isinstance(index, Integral) else inf


@dataclass(frozen=True)
class Order:
    quantity: Callable[[sympy.Basic], Quantity | None]  # None for the lecturer's own symbols
    convention: Convention
    has_values: bool  # a number may be a bias

    def quantities(self, expr: Expr) -> list[Quantity]:
        return [q for q in map(self.quantity, named_in(expr)) if q is not None]

    def _place(self, q: Quantity) -> tuple[float, ...]:
        """Later layers first, as in a product of matrices; then by unit and source."""
        at = [_number(i) for i in q.at or [1] * len(q.dims)]
        if q.role == Role.BIAS:
            at += [0 if self.convention.bias_first else inf] * 4
        return (q.role not in (Role.WEIGHT, Role.BIAS), q.role == Role.TARGET, -_number(q.layer), *at)

    def _term(self, term: Expr) -> tuple[Any, ...]:
        places = sorted(set(map(self._place, self.quantities(term))))
        return not places, [*places, (inf,)]

    def terms(self, total: Expr) -> list[Expr]:
        """θ₁₀ + θ₁₁ x and x² + 2 x + 1, but 1 + e⁻ᶻ; and no minus in front where a plus is to be had."""
        usual = total.as_ordered_terms() if total.is_commutative else total.args
        if total.has(sympy.Order):  # a series rises
            return list(usual)
        numbers = [term for term in usual if term.is_Number]
        terms = sorted((term for term in usual if not term.is_Number), key=self._term)
        if self.has_values and any(map(self.quantities, terms)) and not self._completes(numbers, terms):
            return [*numbers, *terms] if self.convention.bias_first else [*terms, *numbers]
        terms = [*numbers, *terms] if self._completes(numbers, terms) else [*terms, *numbers]
        first = next((n for n, term in enumerate(terms) if not is_negative(term)), 0)
        return [terms.pop(first), *terms]

    def _completes(self, numbers: Sequence[Expr], terms: Sequence[Expr]) -> bool:
        return numbers == [1] and len(terms) == 1 and terms[0].has(sympy.Function)

    def factor(self, base: Expr) -> tuple[Any, ...]:
        """2 η (y − t) w x a′[z]."""
        if base.is_number:
            return (0,)
        if isinstance(base, sympy.Symbol | sympy.Indexed):
            q = self.quantity(base)
            return (1,) if q is None else (3, self._rank(q), self._place(q))
        if base.is_Add and any(q.role == Role.TARGET for q in self.quantities(base)):
            return (2,)
        if base.is_Add and not base.has(sympy.Function):
            return (4, self._term(base))
        return (5 if base.is_Add or isinstance(base, sympy.Function) else 6, self._term(base), base.is_Add)

    def _rank(self, q: Quantity) -> int:
        if q.role == Role.UNIT and self.convention.rows:
            return -1
        return _ROLES.index(q.role) if q.role in _ROLES else len(_ROLES)
