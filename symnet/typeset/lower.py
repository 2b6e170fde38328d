"""Lowering SymPy to the math tree. Order, brackets and signs are decided here, once, for every format."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symnet.derive.writing import Leaf
from symnet.model import nodes
from symnet.model.errors import SymnetError
from symnet.model.nodes import Quantity
from symnet.typeset import pattern, tree
from symnet.typeset.numbers import DEFAULT_DIGITS, number_node
from symnet.typeset.spelling import Speller
from symnet.typeset.tree import Fence, Letter, Node, Script, row

_RELATIONS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "==": "=", "!=": "≠"}
_FUNCTIONS = {"log": "ln", "Max": "max", "Min": "min", "sign": "sgn", "atan": "arctan", "asin": "arcsin", "acos": "arccos"}

Signed = tuple[bool, Node]  # whether it is negative, and the rest


@dataclass
class Lowering:
    """`rounded` turns True once any number has been rounded."""

    speller: Speller
    leaf: Leaf = lambda q: q
    digits: int = DEFAULT_DIGITS
    color: Callable[[Quantity], str | None] = lambda _: None
    rounded: bool = False

    def lower(self, expr: Expr) -> Node:
        negative, node = self._signed(expr)
        return row(tree.NEGATIVE, node) if negative else node

    def side(self, expr: Expr) -> tuple[Node, bool]:
        """One side of an equation, and whether it holds a rounded number."""
        self.rounded = False
        return self.lower(expr), self.rounded

    def _value(self, expr: Expr) -> Expr:
        return self.leaf(expr) if isinstance(expr, Quantity) else expr

    def _signed(self, expr: Expr) -> Signed:
        value = self._value(expr)
        if isinstance(value, sympy.Rational | sympy.Float):
            ratio = sympy.Rational(value)
            node, rounded = number_node(abs(Fraction(ratio.p, ratio.q)), self.digits, value.is_Rational)
            self.rounded |= rounded
            negative = ratio.p < 0
        elif isinstance(expr, nodes.Factors):
            negative, node = self._factors(expr.args)
        elif isinstance(expr, sympy.Mul):
            negative, node = self._fraction(expr)
        else:
            negative, node = False, self._lecture(expr) or self._ordinary(expr)
        color = self.color(expr) if isinstance(expr, Quantity) else None
        return negative, tree.Colored(node, color) if color else node

    def _sum(self, terms: Iterable[Expr]) -> Node:
        items: list[Node] = []
        for term in terms:
            negative, node = self._signed(term)
            items += [(tree.MINUS if negative else tree.PLUS)] if items else [tree.NEGATIVE] * negative
            items.append(node)
        return row(*items)

    def _factor(self, expr: Expr) -> Node:
        """In brackets if it is a sum or negative."""
        negative, node = self._signed(expr)
        if negative:
            return Fence("()", row(tree.NEGATIVE, node))
        is_sum = isinstance(expr, sympy.Add | nodes.Terms) and len(expr.args) > 1
        is_product = isinstance(node, tree.Row) and tree.TIMES in node.items
        return Fence("()", node) if is_sum or (is_product and self._value(expr).is_Number) else node

    def _factors(self, factors: Iterable[Expr]) -> Signed:
        """Numbers alone are joined by ×. Beside symbols, a number leads and gives the term its sign."""
        factors = list(factors)
        numbers = [f for f in factors if self._value(f).is_Number]
        others = [f for f in factors if f not in numbers]
        if len(numbers) > 1 or not others:
            return False, tree.joined(map(self._factor, factors), tree.TIMES)
        negative, items = False, []
        for number in numbers:
            negative, node = self._signed(number)
            items += [node, tree.THIN]
        for factor in others:
            if items and items[-1] != tree.THIN and isinstance(factor, nodes.Applied | nodes.Component | sympy.Function):
                items.append(tree.THIN)
            items.append(self._factor(factor))
        return negative, row(*items)

    def _lecture(self, expr: Expr) -> Node | None:
        """The nodes that keep a lecture's order."""
        match expr:
            case Quantity():
                return self.speller.quantity(expr)
            case nodes.Terms():
                return self._sum(expr.args)
            case nodes.Dot():
                return tree.joined(map(self.lower, expr.args), tree.CDOT)
            case nodes.Transposed():
                return tree.power(self.lower(expr.args[0]), tree.Sign("⊤"))
            case nodes.Over():
                index, size, body = expr.args
                sigma = tree.Sigma(self.lower(index), None)
                if self.speller.settings["sum_limits"]:
                    sigma = tree.Sigma(row(sigma.below, tree.Sign("="), tree.Digits("1")), pattern.index_node(size))
                return row(sigma, self._factor(body))
            case nodes.Listing():
                return Fence("()", self._list(expr.args))
            case nodes.Grid():
                return self._grid(expr)
            case nodes.Applied():
                function, argument = expr.args
                return self._call(self.speller.function(function, self._is_vector(argument)), argument)
            case nodes.Component():
                function, unit, totals = expr.args
                return self._call(Script(self.speller.function(function), self.lower(unit)), totals)
            case nodes.Dots():
                return tree.CDOTS
            case nodes.Ones():
                return Letter("1", "bold")
        return None

    def _is_vector(self, expr: Expr) -> bool:
        """Whether the value has several entries."""
        if isinstance(expr, Quantity):
            return not expr.at and expr.dims[0] != 1
        if isinstance(expr, nodes.Factors | nodes.Dot):  # the weights decide
            weights = expr.args[self.speller.convention.rows and isinstance(expr, nodes.Factors)]
            if isinstance(weights, nodes.Grid):
                return len(weights.args[0].args if self.speller.convention.rows else weights.args) > 1
            return self._is_vector(weights)
        return isinstance(expr, nodes.Grid) or (
            isinstance(expr, nodes.Terms | nodes.Transposed) and any(map(self._is_vector, expr.args))
        )

    def _list(self, items: Iterable[Expr]) -> Node:
        return tree.joined((tree.LDOTS if isinstance(i, nodes.Dots) else self.lower(i) for i in items), tree.COMMA)

    def _call(self, name: Node, argument: Expr) -> Node:
        body = self._list(argument.args) if isinstance(argument, nodes.Listing) else self.lower(argument)
        return row(name, Fence(self.speller.settings["function.brackets"], body))

    def _grid(self, grid: Expr) -> Node:
        first = tuple(map(self.lower, grid.args[0].args))
        gap = tuple(tree.DDOTS if cell == tree.CDOTS else tree.VDOTS for cell in first)
        return tree.Matrix(
            tuple(gap if isinstance(r, nodes.Dots) else tuple(map(self.lower, r.args)) for r in grid.args)
        )

    def _ordinary(self, expr: Expr) -> Node:
        """Ordinary SymPy, as in the definitions of activations."""
        match expr:
            case sympy.Symbol():
                return pattern.parse(expr.name)
            case sympy.Add():
                return self._sum(_in_reading_order(expr))
            case sympy.Pow():
                return self._power(expr)
            case sympy.exp():
                return Script(Letter("e"), sup=self.lower(expr.args[0]))
            case sympy.Abs():
                return Fence("||", self.lower(expr.args[0]))
            case sympy.Piecewise():
                return self._cases(expr)
            case sympy.Rel():
                return row(self.lower(expr.lhs), tree.Sign(_RELATIONS[expr.rel_op], "relation"), self.lower(expr.rhs))
            case sympy.And() | sympy.Or():
                return tree.joined(map(self.lower, expr.args), tree.Text(f" {type(expr).__name__.lower()} "))
            case sympy.Function() | sympy.Max() | sympy.Min():
                name = _FUNCTIONS.get(type(expr).__name__, type(expr).__name__)
                word = tree.Word(name) if name.isascii() and name.isalnum() else tree.Text(name)
                return row(word, Fence("()", self._list(expr.args)))
        if expr in (sympy.pi, sympy.E):
            return Letter("π" if expr == sympy.pi else "e")
        raise SymnetError(f"symnet cannot print {type(expr).__name__}. Write it with elementary functions.")

    def _power(self, expr: Expr) -> Node:
        base, exponent = expr.args
        if exponent.is_Rational and exponent < 0:
            return self._fraction(expr)[1]
        if exponent == sympy.S.Half:
            return tree.Root(self.lower(base))
        node, raised = self._factor(base), self.lower(exponent)
        if isinstance(base, sympy.Function) and isinstance(node, tree.Row) and exponent.is_Integer:
            return row(Script(node.items[0], sup=raised), *node.items[1:])  # tanh²(z)
        return tree.power(node, raised)

    def _fraction(self, expr: Expr) -> Signed:
        coefficient, factors = expr.as_coeff_mul()
        size, above, below = abs(coefficient), [], []
        for factor in sorted(factors, key=lambda f: (isinstance(f, sympy.Add), isinstance(f, sympy.Function))):
            base, exponent = (factor, sympy.S.One) if isinstance(factor, sympy.exp) else factor.as_base_exp()
            if base.is_Integer and exponent == sympy.S.Half and size.q % base == 0:  # z/√2, not √2 z/2
                size, exponent = size * base, -exponent
            (below if exponent.is_Rational and exponent < 0 else above).append(base ** abs(exponent) if exponent.is_Rational else factor)
        if size.p == 1 and 1 < size.q < 10:
            below.insert(0, sympy.Integer(size.q))
        elif size != 1:
            above.insert(0, size)

        def product(parts: list[Expr]) -> Node:
            return self.lower(parts[0]) if len(parts) == 1 else self._factors(parts)[1]

        if not below:
            return bool(coefficient < 0), self._factors(above)[1]
        return bool(coefficient < 0), tree.Frac(product(above or [sympy.S.One]), product(below))

    def _cases(self, expr: Expr) -> Node:
        rows = []
        for value, condition in expr.args:
            if condition is sympy.true and len(expr.args) == 2 and expr.args[0].cond.is_Relational:
                condition = expr.args[0].cond.negated
            when = tree.Text("otherwise") if condition is sympy.true else row(tree.Text("if "), self.lower(condition))
            rows.append((self.lower(value), when))
        return tree.Cases(tuple(rows))


def _in_reading_order(total: Expr) -> list[Expr]:
    """2x + 1, but 1 + e⁻ᶻ and 1 − σ; and no minus in front where a plus is to be had."""
    constant, rest = total.as_coeff_Add()
    terms = sorted(rest.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())
    leads = constant > 0 and (rest.has(sympy.Function) or terms[0].could_extract_minus_sign())
    return terms if constant == 0 else [constant, *terms] if leads else [*terms, constant]
