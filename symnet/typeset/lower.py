"""Lowering SymPy to the math tree. Order, brackets and signs are decided here, once, for every format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

import sympy
from sympy import Expr

from symnet.derive.ordering import ordered
from symnet.derive.writing import Lookup
from symnet.formats.words import phrase
from symnet.model import nodes
from symnet.model.errors import SymnetError
from symnet.model.nodes import Quantity
from symnet.model.numbers import as_fraction, exact, shortest
from symnet.model.roles import PARAMETERS
from symnet.typeset import pattern, tree
from symnet.typeset.measure import height
from symnet.typeset.numbers import DEFAULT_DIGITS, number_node
from symnet.typeset.spelling import Speller
from symnet.typeset.tree import Fence, Letter, Node, Script, row

RELATIONS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "==": "=", "!=": "≠"}
_FENCES = {sympy.Abs: "||", sympy.floor: "⌊⌋", sympy.ceiling: "⌈⌉"}
FUNCTIONS = {
    "Max": "max",
    "Min": "min",
    "sign": "sgn",
    "atan": "arctan",
    "asin": "arcsin",
    "acos": "arccos",
}

Signed = tuple[bool, Node]  # whether it is negative, and the rest


def _negated(node: Node) -> Node:
    if isinstance(node, tree.Colored):
        return tree.Colored(_negated(node.body), node.ink)
    return row(tree.NEGATIVE, node)


def stands_apart(factor: Node) -> bool:
    """Whether it is a function or a word, which would run into its neighbours."""
    bare = tree.uncolored(factor)
    return isinstance(bare, tree.Row) or (isinstance(bare, Script) and isinstance(bare.base, tree.Word))


def with_subscript(letter: Node, index: Node) -> Node:
    return replace(letter, sub=index) if isinstance(letter, Script) else Script(letter, index)


@dataclass
class Lowering:
    """`rounded` turns True once any number has been rounded. `guards` are extra digits, by number's size."""

    speller: Speller
    leaf: Lookup = lambda q: q
    digits: int = DEFAULT_DIGITS
    color: Callable[[Expr], tree.Ink | None] = lambda _: None
    guards: Mapping[Fraction, int] = field(default_factory=dict)
    rounded: bool = False
    letters: Mapping[Expr, Node] = field(default_factory=dict)  # of a formula that is about no one network

    def lower(self, expr: Expr) -> Node:
        if isinstance(expr, nodes.Factors) and self._vanishes(expr) and self._has_symbol(expr):
            expr = sympy.S.Zero
        negative, node = self._signed(expr)
        return _negated(node) if negative else node

    def side(self, expr: Expr) -> tuple[Node, bool]:
        """One side of an equation, and whether it holds a rounded number."""
        self.rounded = False
        return self.lower(expr), self.rounded

    def condition(self, holds: Expr) -> Node:
        return row(tree.Text(phrase("common.formula.if") + " "), self.lower(holds))

    def filled(self, expr: Expr) -> Expr:
        """With the numbers that print in place of its quantities."""
        return expr.xreplace({q: self._value(q) for q in expr.atoms(Quantity)})

    def _value(self, expr: Expr) -> Expr:
        if not isinstance(expr, Quantity):
            return expr
        value = self.leaf(expr)
        if self.speller.single and expr.role in PARAMETERS and value.is_Rational:
            short = float(shortest(float(value)))
            return value if short == float(value) else sympy.Rational(exact(short))
        return value

    def _signed(self, expr: Expr) -> Signed:
        value = self._value(expr)
        if isinstance(value, sympy.Rational | sympy.Float):
            number = as_fraction(value)
            digits = self.digits + self.guards.get(abs(number), 0)
            node, rounded = number_node(abs(number), digits, value.is_Rational)
            self.rounded |= rounded
            negative = number < 0
        elif isinstance(expr, nodes.Factors | nodes.Terms) and (plain := self._as_by_hand(expr)) != expr:
            negative, node = self._signed(plain)
        elif isinstance(expr, nodes.Factors):
            negative, node = self._factors(expr.args)
        elif isinstance(expr, nodes.Minus):
            negative, node = True, self._factor(expr.args[0])
        elif isinstance(expr, nodes.Terms) and len(expr.args) == 1:
            negative, node = self._signed(expr.args[0])
        elif isinstance(expr, sympy.Add | sympy.Mul | sympy.Pow):
            negative, node = self._signed(ordered(expr))
        else:
            negative, node = False, self._lecture(expr) or self._ordinary(expr)
        ink = self.color(expr)
        return negative, tree.Colored(node, ink) if ink else node

    def _as_by_hand(self, expr: Expr) -> Expr:
        """Beside symbols, without terms of 0 and factors of 1. Numbers alone mirror a formula, and stay."""
        plain = self._without_zeros(expr) if isinstance(expr, nodes.Terms) else self._without_one(expr)
        return plain if plain != expr and self._has_symbol(expr) else expr

    def _without_zeros(self, total: Expr) -> Expr:
        kept = [term for term in total.args if not self._vanishes(term)]
        if nodes.Dots() in kept and not any(map(self._has_symbol, kept)):  # the dots need terms to continue
            kept = [term for term in total.args if not self._is_exactly(term, 0)]
        return nodes.Terms(*kept) if kept else sympy.S.Zero

    def _without_one(self, product: Expr) -> Expr:
        numbers = [factor for factor in product.args if self._value(factor).is_Number]
        if len(numbers) != 1 or not self._is_exactly(numbers[0], 1, -1):
            return product
        rest = nodes.Factors(*(factor for factor in product.args if factor != numbers[0]))
        return rest if self._value(numbers[0]) > 0 else nodes.Minus(rest)

    def _vanishes(self, expr: Expr) -> bool:
        if isinstance(expr, nodes.Factors):
            return any(map(self._vanishes, expr.args))
        if isinstance(expr, nodes.Terms):
            return all(map(self._vanishes, expr.args))
        return self._is_exactly(expr, 0)

    def _is_exactly(self, expr: Expr, *numbers: int) -> bool:
        """A highlighted weight does not count, since it is there to be seen."""
        value = self._value(expr)
        if not (value.is_Integer and value in numbers):
            return False
        ink = self.color(expr)
        return ink is None or not ink.singles_out

    def _has_symbol(self, expr: Expr) -> bool:
        return any(not self._value(own).is_Number for own in expr.atoms(Quantity, sympy.Symbol))

    def _sum(self, terms: Iterable[Expr]) -> Node:
        items: list[Node] = []
        for term in terms:
            negative, node = self._signed(term)
            if items:
                items += [tree.MINUS if negative else tree.PLUS, node]
            else:
                items.append(_negated(node) if negative else node)
        return row(*items)

    def _factor(self, expr: Expr) -> Node:
        """In brackets if it is a sum or negative."""
        negative, node = self._signed(expr)
        if negative:
            return Fence("()", _negated(node))
        bare = tree.uncolored(node)
        is_product = isinstance(bare, tree.Row) and tree.TIMES in bare.items
        is_sum = self._is_sum(expr) and not isinstance(bare, Script)  # all but one symbol may have gone
        return Fence("()", node) if is_sum or (is_product and self._value(expr).is_Number) else node

    def _is_numeric(self, expr: Expr) -> bool:
        if isinstance(expr, nodes.Node) and not isinstance(expr, nodes.Grid | nodes.Listing | nodes.Dots):
            return all(map(self._is_numeric, expr.args))
        return isinstance(expr, nodes.Head | nodes.Nonlinearity | nodes.Dots) or bool(
            self._value(expr).is_Number
        )

    def _factors(self, factors: Sequence[Expr]) -> Signed:
        """Numbers alone are joined by ×. Beside symbols, a number leads and gives the term its sign."""
        numbers = [f for f in factors if self._value(f).is_Number]
        if len(numbers) > 1 or all(map(self._is_numeric, factors)):
            return False, tree.joined(map(self._factor, factors), tree.TIMES)
        negative = False
        items: list[Node] = []
        for factor in sorted(factors, key=lambda f: f not in numbers):
            if not items:
                negative, node = (
                    (False, self._factor(factor)) if self._is_sum(factor) else self._signed(factor)
                )
            else:
                node = self._factor(factor)
                beside_a_function = any(map(stands_apart, (node, items[-1])))
                after_a_number = len(items) == 1 and numbers and not isinstance(node, Fence)
                if beside_a_function or after_a_number:
                    items.append(tree.THIN)
            inner_sum = isinstance(factor, nodes.Summation) and factor is not factors[-1]
            items.append(Fence("()", node) if inner_sum or isinstance(factor, nodes.Dot) else node)
        return negative, row(*items)

    def _is_sum(self, expr: Expr) -> bool:
        return isinstance(expr, sympy.Add | nodes.Terms) and (
            len(expr.args) > 1 or self._is_sum(expr.args[0])
        )

    def _lecture(self, expr: Expr) -> Node | None:
        """The nodes that keep a lecture's order."""
        match expr:
            case Quantity():
                return self.speller.quantity(expr)
            case nodes.Terms():
                return self._sum(expr.args)
            case nodes.Ratio():
                return tree.Frac(
                    self.lower(expr.args[0]), self.lower(expr.args[1]), all(a.is_Integer for a in expr.args)
                )
            case nodes.Raised():
                return self._power(*expr.args)
            case nodes.Called():
                return self._function(expr.args[0].function, expr.args[1:])
            case nodes.Kronecker():
                i, j = map(self.lower, expr.args)
                return row(tree.INDICATOR, Fence("[]", row(i, tree.EQUALS, j)))
            case nodes.Partial():
                return tree.partial(*map(self.lower, expr.args))
            case nodes.Hadamard():
                parts = (
                    Fence("()", self.lower(a))
                    if isinstance(a, nodes.Factors) and not a.args[0].is_Number
                    else self._factor(a)
                    for a in expr.args
                )
                return tree.joined(parts, self.speller.entrywise_sign)
            case nodes.Dot():
                return tree.joined(map(self.lower, expr.args), tree.CDOT)
            case nodes.Transposed():
                return tree.power(self.lower(expr.args[0]), tree.Sign("⊤"))
            case nodes.Summation():
                index, size, body = expr.args
                sigma = tree.Sigma(self.lower(index), None)
                if self.speller.settings["sum_limits"]:
                    sigma = tree.Sigma(
                        row(sigma.below, tree.Sign("="), tree.Digits("1")),
                        pattern.index_node(self.speller.layer_number(size)),
                    )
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
            case nodes.Largest():
                return self._call(tree.Word("max"), nodes.Listing(*expr.args))
            case nodes.Wins():
                place, largest = expr.args
                first = self._call(tree.Word("argmax"), nodes.Listing(*largest.args))
                return row(tree.INDICATOR, Fence("[]", row(pattern.index_node(place), tree.Sign("="), first)))
            case nodes.Among():
                return self._among(*expr.args)
            case nodes.Lowest():
                return row(tree.NEGATIVE, tree.Sign("∞"))
            case nodes.Ones():
                return Letter("1", "bold")
        return None

    def _among(self, condition: Expr, item: Expr) -> Node:
        if (value := self._value(condition)).is_Number:
            return self.lower(item if value != 0 else nodes.Lowest())
        if isinstance(condition, nodes.AtMost):
            first, last = map(self.lower, condition.args)
            holds = row(last, tree.Sign("≥", "relation"), first)
        else:
            holds = row(self.lower(condition), tree.Sign(">", "relation"), tree.Digits("0"))
        return row(self.lower(item), tree.Text(f" {phrase('common.formula.if')} "), holds)

    def _is_vector(self, expr: Expr) -> bool:
        """Whether the value has several entries."""
        if isinstance(expr, Quantity):
            return not expr.at and expr.dims[:1] not in ((), (1,))
        if isinstance(expr, nodes.Factors | nodes.Dot):  # the weights decide
            weights = expr.args[self.speller.convention.rows and isinstance(expr, nodes.Factors)]
            if isinstance(weights, nodes.Grid):
                return len(weights.args[0].args if self.speller.convention.rows else weights.args) > 1
            return self._is_vector(weights)
        return isinstance(expr, nodes.Grid) or (
            isinstance(expr, nodes.Terms | nodes.Transposed) and any(map(self._is_vector, expr.args))
        )

    def _list(self, items: Iterable[Expr]) -> Node:
        return tree.joined(
            (tree.LDOTS if isinstance(i, nodes.Dots) else self.lower(i) for i in items), tree.COMMA
        )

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
                return self.letters.get(expr) or pattern.fill(pattern.parse(expr.name), {})
            case sympy.Indexed():
                return with_subscript(self.lower(expr.base.label), pattern.index_node(expr.indices))
            case sympy.Piecewise():
                return self._cases(expr)
            case sympy.Rel():
                return row(
                    self.lower(expr.lhs), tree.Sign(RELATIONS[expr.rel_op], "relation"), self.lower(expr.rhs)
                )
            case sympy.And() | sympy.Or():
                word = phrase("common.formula.and" if isinstance(expr, sympy.And) else "common.formula.or")
                return tree.joined(map(self.lower, expr.args), tree.Text(f" {word} "))
            case sympy.Function() | sympy.Max() | sympy.Min():
                return self._function(expr.func, expr.args)
        if expr in (sympy.pi, sympy.E):
            return Letter("π" if expr == sympy.pi else "e")
        raise SymnetError(f"symnet cannot print {type(expr).__name__}. Write it with elementary functions.")

    def _function(self, function: type, arguments: Sequence[Expr]) -> Node:
        if function is sympy.exp:
            exponent = self.lower(arguments[0])
            return (
                row(tree.Word("exp"), Fence("()", exponent))
                if height(exponent)
                else Script(Letter("e"), sup=exponent)
            )
        if function is nodes.Expected:
            return row(self.letters[function], Fence("[]", self.lower(arguments[0])))
        if function in _FENCES:
            return Fence(_FENCES[function], self.lower(arguments[0]))
        if function is sympy.log:
            name, brackets = (self.speller.settings[f"function.{key}"] for key in ("logarithm", "brackets"))
            if brackets == "()" and isinstance(self._value(arguments[0]), Quantity):
                return row(tree.Word(name), tree.THIN, self.lower(arguments[0]))
            return row(tree.Word(name), Fence(brackets, self.lower(arguments[0])))
        name = FUNCTIONS.get(function.__name__, function.__name__)
        return row(
            tree.Word(name) if name.isascii() and name.isalnum() else tree.Text(name),
            Fence("()", self._list(arguments)),
        )

    def _power(self, base: Expr, exponent: Expr) -> Node:
        if exponent == sympy.S.Half:
            return tree.Root(self.lower(base))
        node, raised = self._factor(base), self.lower(exponent)
        if exponent.is_Rational and exponent.q == 2 and exponent > 0:
            raised = row(tree.Digits(str(exponent.p)), tree.Sign("/"), tree.Digits("2"))
        if (
            isinstance(base, nodes.Called | nodes.Applied)
            and isinstance(node, tree.Row)
            and exponent.is_Integer
            and not getattr(node.items[0], "sup", None)
        ):
            return row(tree.power(node.items[0], raised), *node.items[1:])  # tanh²(z)
        return tree.power(node, raised)

    def _cases(self, expr: Expr) -> Node:
        rows = []
        for value, condition in expr.args:
            if condition is sympy.true and len(expr.args) == 2 and expr.args[0].cond.is_Relational:
                condition = expr.args[0].cond.negated
            when = (
                tree.Text(phrase("common.formula.otherwise"))
                if condition is sympy.true
                else self.condition(condition)
            )
            rows.append((self.lower(value), when))
        return tree.Cases(tuple(rows))
