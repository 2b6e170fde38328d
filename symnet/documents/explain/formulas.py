"""Formulas that are about no one network: their letters, their displays, and lines worked with numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import sympy
from sympy import Expr

from symnet.checking import formulas as checks
from symnet.checking.formulas import Values
from symnet.checking.warrant import DEFINITION, NOTHING, Number, Warrant
from symnet.checking.worked import line_holds
from symnet.derive.exact import DIGITS
from symnet.documents.blocks import Math
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import Subject, fitted
from symnet.model.nodes import Statement
from symnet.model.numbers import as_fraction
from symnet.typeset import pattern, tree
from symnet.typeset.lower import Lowering, with_subscript
from symnet.typeset.numbers import shown_value
from symnet.typeset.tree import Line, Node


def letter(written: str, meaning: str) -> Node:
    """`written` is as in a notation file. `meaning` is a table of the words, as in `tree.Sense`."""
    return tree.meaning(pattern.fill(pattern.parse(written), {}), meaning)


def numbered(symbol: Node, number: int) -> Node:
    """One of several that share a letter."""
    return with_subscript(symbol, tree.Digits(str(number)))


def spread_letter(s: Subject) -> str:
    """For a standard deviation, as `letter` takes it: σ, unless that is an activation in this book."""
    settings = s.speller.settings
    functions = [settings["function.symbol"], *settings["function.names"].values()]
    return "s" if tree.Letter("σ") in tree.walk(functions) else r"\sigma"


@dataclass(frozen=True)
class Formulas:
    """Statements are made of the ordered nodes, SymPy's symbols, and entries of an `IndexedBase`."""

    s: Subject
    letters: Mapping[Expr, Node]

    @property
    def lowering(self) -> Lowering:
        return replace(self.s.lowering(), letters=self.letters)

    def symbol(self, symbol: Expr) -> Inline:
        """One of the letters, or an entry of one."""
        if isinstance(symbol, sympy.Indexed):
            return inline(self.lowering.lower(symbol), NOTHING)
        return inline(self.letters[symbol], NOTHING)

    def equals(self, symbol: Expr, number: Number) -> Inline:
        right, rounded = self.s.number(number)
        written = tree.row(self.letters[symbol], tree.APPROX if rounded else tree.EQUALS, right)
        return inline(written, DEFINITION if number.warrant == NOTHING else number.warrant)

    def warranted(self, statements: Sequence[Statement], warrant: Warrant) -> Math:
        return self.s.warranted(list(statements), warrant, self.lowering)

    def claim(self, statements: Sequence[Statement], values: Values, tolerance: float = 1e-9) -> Math:
        return self.warranted(statements, checks.holds(statements, values, tolerance))

    def define(self, statements: Sequence[Statement], values: Values, tolerance: float = 1e-9) -> Math:
        """They introduce their left sides, and are held against the `values` all the same."""
        checked = checks.holds(statements, values, tolerance)
        return self.warranted(statements, Warrant(definitions=checked.claims))

    def assign(self, statements: Sequence[Statement], before: Values, after: Values) -> Math:
        """Carried out in order, they must turn the values `before` into those `after`."""
        return self.warranted(statements, checks.assignments_hold(statements, before, after))

    def stated(self, statement: Statement, values: Values, tolerance: float = 1e-9) -> Inline:
        """For use inside a sentence."""
        return inline(self.relation(statement), checks.holds([statement], values, tolerance))

    def relation(self, statement: Statement) -> Node:
        """Unchecked, so no block takes it without a warrant."""
        left, right = map(self.lowering.lower, (statement.lhs, statement.rhs))
        return tree.row(left, tree.Sign(statement.relation, "relation"), right)

    def worked(
        self, statements: Sequence[Statement], given: Values, with_formulas: bool = False
    ) -> tuple[Math, dict[Expr, Expr]]:
        """Each as numbers and result, which is carried on as it prints; and the values at the end."""
        values = {key: sympy.Rational(value) for key, value in given.items()}
        lines, warrant = [], NOTHING
        for statement in statements:
            filled = statement.rhs.xreplace(values)
            exact = checks.value_of(filled, {})
            number = exact if exact.is_Rational else exact.evalf(DIGITS)
            result = sympy.Rational(self.as_printed(as_fraction(number)))
            warrant += line_holds(filled, result, lambda q: q, self.as_printed)
            lines.append(self._line(statement, filled, result, result != exact, with_formulas))
            values[statement.lhs] = result
        return fitted(lines, warrant), values

    def as_printed(self, value: Fraction) -> Fraction:
        shown = shown_value(value, self.s.digits)
        return Fraction(shown if isinstance(shown, Decimal) else shown_value(value, self.s.digits, False))

    def _line(self, statement: Statement, filled: Expr, result: Expr, rounded: bool, whole: bool) -> Line:
        lowering = self.lowering
        (numbers, rough), value = lowering.side(filled), lowering.lower(result)
        sign: Node = tree.Sign(statement.relation, "relation")
        parts = [sign, lowering.lower(statement.rhs), tree.EQUALS] if whole else [sign]
        if rough and parts[-1] == tree.EQUALS:
            parts[-1] = tree.APPROX
        parts.append(numbers)
        if numbers != value:
            parts += [tree.APPROX if rounded or rough else tree.EQUALS, value]
        return Line(lowering.lower(statement.lhs), tree.row(*parts))
