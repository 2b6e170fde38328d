"""Arithmetic by hand: given arrays, and lines that are written and worked out from the same numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
import sympy

from symnet.checking.warrant import DEFINITION, close, given, require
from symnet.derive.exact import Rounding
from symnet.documents.blocks import Math
from symnet.documents.explain.cases import in_rows
from symnet.documents.prose import Inline, inline, joined
from symnet.documents.subject import Subject
from symnet.model.nodes import Grid, Listing
from symnet.model.numbers import Floats, as_fraction
from symnet.typeset import tree

_HALF_A_PLACE = 5.1e-5

Worked = tuple[Inline, Fraction]  # a line, and its result as it is carried on


@dataclass(frozen=True)
class RootOf:
    """The square root of a product, as a divisor."""

    factors: Sequence[Any]


@dataclass(frozen=True)
class Arithmetic:
    s: Subject
    carry: Rounding  # to four decimal places or more

    def array(self, values: Floats) -> Inline:
        """Given numbers: a matrix, or a list."""
        if values.ndim == 1:
            items = tree.joined(map(self._plain, self._carried(values)), tree.COMMA)
            return inline(tree.Fence("()", items), DEFINITION)
        rows = (Listing(*map(sympy.Rational, self._carried(row))) for row in values)
        return inline(self.s.lowering().lower(Grid(*rows)), DEFINITION)

    def arrays(self, arrays: Floats, names: Sequence[str] = ()) -> Math:
        """Side by side, each after its name if they have any."""
        shown = list(map(self.array, arrays))
        if names:
            joined(*names)  # refuses numbers and relations
            shown = [
                inline(tree.row(tree.Text(name), tree.THIN, own), own.warrant)
                for name, own in zip(names, shown, strict=True)
            ]
        return in_rows([shown], breaks=False)

    def sum_of(self, terms: Sequence[Sequence[Any]], over: Any = None) -> Worked:
        """Products of numbers, added up. `over` divides the sum: a number, or a `RootOf`."""
        products = [self._carried(term) for term in terms]
        written = (self._product(term, opens=not n) for n, term in enumerate(products))
        left, value = tree.joined(written, tree.PLUS), sum(map(prod, products), Fraction())
        expected = float(np.sum([np.prod(np.array(term, dtype=float)) for term in terms]))
        if over is None:
            return self._result(left, value, expected)
        divisor, below = self._divisor(over)
        left = tree.row(tree.Fence("()", left) if len(terms) > 1 else left, tree.Sign("/"), below)
        return self._result(left, value / divisor, expected / float(divisor))

    def exp(self, exponent: Fraction) -> Worked:
        written = tree.row(tree.Word("exp"), tree.Fence("()", self._plain(exponent)))
        return self._result(written, np.e ** float(exponent), float(np.exp(float(exponent))))

    def _carried(self, values: Any) -> list[Fraction]:
        flat = np.ravel(np.array(values, dtype=object))
        return [self.carry(as_fraction(sympy.Rational(value))) for value in flat]

    def _plain(self, value: Fraction) -> tree.Node:
        node, is_rounded = self.s.number(given(value))
        require(not is_rounded, "a line by hand prints the numbers that it calculates with")
        return node

    def _product(self, factors: Sequence[Fraction], opens: bool) -> tree.Node:
        """A negative number has brackets, unless it opens the line."""
        written = []
        for n, value in enumerate(factors):
            is_bare = value >= 0 or (opens and n == 0)
            written.append(self._plain(value) if is_bare else tree.Fence("()", self._plain(value)))
        return tree.joined(written, tree.CDOT)

    def _divisor(self, over: Any) -> tuple[float | Fraction, tree.Node]:
        if isinstance(over, RootOf):
            factors = self._carried(over.factors)
            return float(prod(factors)) ** 0.5, tree.Root(self._product(factors, opens=True))
        (value,) = self._carried(over)
        return value, self._plain(value)

    def _result(self, left: tree.Node, value: float | Fraction, expected: float) -> Worked:
        (carried,) = self._carried(value)
        error = _HALF_A_PLACE / max(1, abs(expected))
        warrant = close(float(carried), expected, "a line of a worked solution is right", error).warrant
        sign = tree.EQUALS if abs(float(carried) - float(value)) < 1e-12 else tree.APPROX
        return inline(tree.row(left, sign, self._plain(carried)), warrant), carried
