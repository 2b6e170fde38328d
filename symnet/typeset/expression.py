"""Any ordinary SymPy as the math tree. What the tree has no nodes for is left to SymPy's LaTeX printer."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr, S
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.printing.latex import LatexPrinter as SympyPrinter

from symnet.derive.folding import Activated, Positive
from symnet.formats.words import phrase
from symnet.model.activations import Activation
from symnet.model.errors import SymnetWarning
from symnet.model.nodes import Nonlinearity, Quantity
from symnet.model.roles import Role
from symnet.typeset import own_symbols, tree
from symnet.typeset.display import MAX_MATRIX_COLUMNS
from symnet.typeset.latex import LatexPrinter
from symnet.typeset.lecture_order import Order, is_negative
from symnet.typeset.lower import FUNCTIONS, RELATIONS, stands_apart
from symnet.typeset.measure import height
from symnet.typeset.numbers import number_node
from symnet.typeset.own_symbols import Verbatim
from symnet.typeset.tree import Fence, Letter, Node, Script, row
from symnet.typeset.vocabulary import Vocabulary, key_of

_RAISED_BY_NAME = (sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh)
_NAMED = (*_RAISED_BY_NAME, sympy.erf, sympy.sign, sympy.atan, sympy.asin, sympy.acos, sympy.Max, sympy.Min)
_FLOAT_DIGITS = 15
_SHORT_DECIMAL = 10**6
_SPARE_LETTERS = "kmnpqrstuvabcd"

Power = tuple[Expr, Expr]  # a base and its exponent
Fold = Callable[[sympy.Basic, list[Activation]], sympy.Basic]  # finds the activations in it


class ExpressionPrinter(LatexPrinter):
    def math(self, node: Node) -> str:
        if isinstance(node, Verbatim):
            return node.text
        if isinstance(node, Fence) and any(isinstance(own, Verbatim) for own in tree.walk(node)):
            return rf"\left{node.pair[0]} {self.math(node.body)} \right{node.pair[1]}"
        return super().math(node)


class _Fallback(SympyPrinter):
    """SymPy's print of the outermost node, around ours of what is inside."""

    def __init__(self, expression: "Expression") -> None:
        super().__init__()
        self.expression = expression

    def _print(self, expr: Any, **settings: Any) -> str:
        ours = (sympy.Symbol, sympy.Indexed, sympy.MatrixSymbol, sympy.Add, sympy.Mul, sympy.Pow, sympy.Float)
        if isinstance(expr, (*ours, Activated, Positive)):
            return ExpressionPrinter().math(self.expression.node(expr))
        return str(super()._print(expr, **settings))


def _bracketed(node: Node) -> Node:
    return Fence("()", node)


def _commas(nodes: Iterable[Node]) -> Node:
    return tree.joined(nodes, tree.COMMA)


class Expression:
    """Without `digits`, no number is rounded."""

    def __init__(self, vocabulary: Vocabulary, digits: int | None, coloured: bool, fold: Fold) -> None:
        self.fold = fold
        self.vocabulary, self.digits, self.coloured = vocabulary, digits, coloured
        self.speller, self.rounded = vocabulary.lowering.speller, False
        self.functions = {link.activation: link.function for link in reversed(self.speller.links)}
        self.order = Order(self.quantity, self.speller.convention, vocabulary.has_values)
        self._has_e = False

    def whole(self, expr: sympy.Basic) -> Node:
        expr = _with_letters_for_dummies(expr)
        names = expr.atoms(sympy.Symbol) - {own.label for own in expr.atoms(sympy.IndexedBase)}
        looks: dict[Node, sympy.Symbol] = {}
        for symbol in sorted(names, key=sympy.srepr):
            other = looks.setdefault(tree.uncolored(self.node(symbol)), symbol)
            if other != symbol:
                warnings.warn(
                    f"{sympy.srepr(other)} and {sympy.srepr(symbol)} are different symbols that print alike. "
                    "Rename one, or take the network's own from .symbol().",
                    SymnetWarning,
                    stacklevel=4,
                )
        self._has_e = Script(Letter("e")) in looks
        return self.node(self.fold(expr, [own for own in self.functions if own]))

    def quantity(self, named: sympy.Basic) -> Quantity | None:
        q = self.vocabulary.quantities.get(key_of(named))
        if q is None or not isinstance(named, sympy.Indexed):
            return q
        at = [int(i) if i.is_Integer else i for i in named.indices]
        if len(at) != len(q.dims) or not all(map(_is_plain_index, named.indices)):
            return None
        return q.entry(*(at[::-1] if self.speller.convention.sender_first and q.is_flat else at))

    def node(self, expr: Any) -> Node:
        negative, node = self._signed(expr)
        return row(tree.NEGATIVE, node) if negative else node

    def _signed(self, expr: Any) -> tuple[bool, Node]:
        if isinstance(expr, sympy.Rational | sympy.Float):
            return bool(expr < 0), self._number(abs(expr))
        if expr in (S.Infinity, S.NegativeInfinity):
            return bool(expr < 0), tree.Sign("∞")
        if isinstance(expr, sympy.Mul | sympy.Pow):
            return self._product(expr)
        if isinstance(expr, sympy.Add):
            return False, self._sum(self.order.terms(expr))
        for kind in (self._named, self._function, self._matrix, self._statement, self._operator):
            if (node := kind(expr)) is not None:
                return False, node
        return False, Verbatim(_Fallback(self)._print(expr))

    def _is_decimal(self, size: Expr) -> bool:
        """A weight is 0.5, and a factor from calculus is ½."""
        if size.is_Float or size.q == 1:
            return True
        if self.vocabulary.has_values:
            return bool(10**20 % size.q == 0)
        return bool(size.q >= 10 and _SHORT_DECIMAL % size.q == 0)

    def _number(self, size: Expr) -> Node:
        value = Fraction(Decimal(str(sympy.Float(size, _FLOAT_DIGITS)))) if size.is_Float else None
        value = Fraction(size.p, size.q) if value is None else value
        if self.digits and (self._is_decimal(size) or size.q >= 100):
            node, rounded = number_node(value, self.digits)
            self.rounded |= rounded
            return node
        if size.is_Integer:
            return tree.Digits(str(size))
        if self._is_decimal(size):
            node, rounded = number_node(value, 60)
            self.rounded |= rounded
            return node
        return tree.Frac(tree.Digits(str(size.p)), tree.Digits(str(size.q)), small=True)

    def _sum(self, terms: Sequence[Expr]) -> Node:
        items: list[Node] = []
        for term in terms:
            negative, node = self._signed(term)
            if isinstance(term, sympy.Add) or self._is_loose(term, node):
                node = _bracketed(node)
            if items:
                items.append(tree.MINUS if negative else tree.PLUS)
            elif negative:
                items.append(tree.NEGATIVE)
            items.append(node)
        return row(*items)

    def _is_loose(self, expr: Expr, node: Node) -> bool:
        """Whether it is SymPy's print, and may not end where it seems to."""
        is_call = isinstance(expr, sympy.Function) and not isinstance(expr, sympy.Mod)
        return isinstance(node, Verbatim) and not (is_call or expr.is_Atom or expr.is_Order)

    def _factors(self, product: Expr) -> tuple[Expr, list[Power]]:
        """Its number, and the rest: 2 (y − t) for 2 y − 2 t, and σ (1 − σ) for −σ (σ − 1)."""
        number, powers, waiting = S.One, [], [product]
        while waiting:
            factor = waiting.pop(0)
            if isinstance(factor, sympy.Mul):
                waiting[:0] = factor.args
            elif isinstance(factor, sympy.Rational | sympy.Float):
                number *= factor
            else:
                powers.append(factor.args if isinstance(factor, sympy.Pow) else (factor, S.One))
        for n, (base, exponent) in enumerate(powers):
            if not (base.is_Add and base.is_commutative and exponent == 1):
                continue
            sizes = {abs(term.as_coeff_Mul()[0]) for term in base.args}
            common = sizes.pop() if len(sizes) == 1 and min(sizes).is_Integer else S.One
            if all(map(is_negative, base.args)) or (number < 0 and base.as_coeff_Add()[0] == -common):
                common = -common
            number, powers[n] = number * common, (sympy.Add(*(term / common for term in base.args)), exponent)
        scalars = sorted(
            (own for own in powers if own[0].is_commutative), key=lambda p: self.order.factor(p[0])
        )
        return number, [*scalars, *(own for own in powers if not own[0].is_commutative)]

    def _product(self, product: Expr) -> tuple[bool, Node]:
        number, powers = self._factors(product)
        size, above, below = abs(number), list[Power](), list[Power]()
        for base, exponent in powers:
            if exponent.is_Number and exponent < 0 and base.is_commutative:
                below.append((base, -exponent))
            else:
                above.append((base, exponent))
        if not below:
            lead = [] if (size - 1).is_zero and above else [(size, S.One)]
            return bool(number < 0), self._side_by_side([*lead, *above], alone=number == 1)
        top, bottom = (size, S.One) if self._is_decimal(size) else size.as_numer_denom()
        above = above if top == 1 and above else [(top, S.One), *above]
        below = below if bottom == 1 else [(bottom, S.One), *below]
        return bool(number < 0), tree.Frac(self._side_by_side(above), self._side_by_side(below))

    def _side_by_side(self, powers: Sequence[Power], alone: bool = True) -> Node:
        if alone and len(powers) == 1 and powers[0][1] == 1:
            return self.node(powers[0][0])
        items: list[Node] = []
        for n, (base, exponent) in enumerate(powers, 1):
            node = self._factor(base, n == len(powers)) if exponent == 1 else self._power(base, exponent)
            after_a_number = len(items) == 1 and powers[0][0].is_Number and not isinstance(node, Fence)
            if items and base.is_Number and not isinstance(node, tree.Root):
                items.append(tree.TIMES)
            elif items and (after_a_number or stands_apart(node) or stands_apart(items[-1])):
                items.append(tree.THIN)
            items.append(node)
        return row(*items)

    def _factor(self, expr: Expr, last: bool = True) -> Node:
        negative, node = self._signed(expr)
        reaches_on = isinstance(expr, sympy.Sum | sympy.Derivative | sympy.Piecewise) and not last
        is_compound = isinstance(expr, sympy.Add | sympy.HadamardProduct) or self._is_loose(expr, node)
        if negative or is_compound or (reaches_on and not isinstance(node, tree.Frac)):
            return _bracketed(self.node(expr))
        return node

    def _power(self, base: Expr, exponent: Expr) -> Node:
        if exponent == S.Half:
            return tree.Root(self.node(base))
        return self._raised(base, self.node(exponent), exponent.is_Integer and exponent > 0)

    def _raised(self, base: Expr, exponent: Node, is_count: bool = False) -> Node:
        node = self.node(base)
        by_name = is_count and isinstance(base, (*_RAISED_BY_NAME, Activated))
        if by_name and isinstance(node, tree.Row) and isinstance(node.items[0], tree.Word):
            return row(Script(node.items[0], sup=exponent), *node.items[1:])  # tanh²(z)
        is_single = isinstance(tree.uncolored(node), Script | Letter | tree.Digits | tree.Matrix | Fence)
        return tree.power(node if is_single else _bracketed(node), exponent)

    def _named(self, expr: Any) -> Node | None:
        constants = {S.Pi: Letter("π"), S.Exp1: Letter("e", "upright" if self._has_e else "italic")}
        if not isinstance(expr, sympy.Symbol | sympy.MatrixSymbol | sympy.Indexed):
            return constants.get(expr)
        if (q := self.quantity(expr)) is not None:
            node, ink = self.speller.quantity(q), self.vocabulary.lowering.color(q)
            return tree.Colored(node, ink) if ink and self.coloured else node
        if not isinstance(expr, sympy.Indexed):
            return own_symbols.spelled(expr.name)
        base, at = (
            own_symbols.spelled(str(expr.base)),
            tree.joined(map(self.node, expr.indices), tree.Sign(",")),
        )
        return replace(base, sub=at) if isinstance(base, Script) and not base.sub else Script(base, at)

    def _call(self, name: Node, *arguments: Expr) -> Node:
        return row(
            name, Fence(self.speller.settings["function.brackets"], _commas(map(self.node, arguments)))
        )

    def _activation(self, activation: Activation, z: Expr) -> Nonlinearity:
        """Of the layer whose sum z is, since some books write that layer's number."""
        layers = {q.layer + int(q.role == Role.UNIT) for q in self.order.quantities(z)}
        links = (own for own in reversed(self.speller.links) if own.activation == activation)
        return next((own.function for own in links if own.out.layer in layers), self.functions[activation])

    def _function(self, expr: Any) -> Node | None:
        match expr:
            case Activated():
                return self._call(
                    self.speller.function(self._activation(expr.activation, expr.args[0])), *expr.args
                )
            case Positive():
                return self.speller.slope_at(
                    self._activation(Activation("relu"), expr.args[0]), self.node(expr.args[0])
                )
            case sympy.exp():
                exponent = self.node(expr.args[0])
                if height(exponent) or self._has_e or expr.args[0].has(sympy.exp):
                    return row(tree.Word("exp"), _bracketed(exponent))
                return Script(Letter("e"), sup=exponent)
            case sympy.log() if len(expr.args) == 1:
                return self._call(tree.Word(self.speller.settings["function.logarithm"]), *expr.args)
            case sympy.Abs():
                return Fence("||", self.node(expr.args[0]))
            case sympy.KroneckerDelta():
                i, j = map(self.node, expr.args[:2])
                return row(tree.INDICATOR, Fence("[]", row(i, tree.EQUALS, j)))
            case AppliedUndef():
                return self._call(own_symbols.spelled(expr.name), *expr.args)
        if isinstance(expr, _NAMED):
            return self._call(tree.Word(FUNCTIONS.get(expr.func.__name__, expr.func.__name__)), *expr.args)
        return None

    def _matrix(self, expr: Any) -> Node | None:
        match expr:
            case sympy.MatrixBase() if 0 < expr.cols <= MAX_MATRIX_COLUMNS and expr.rows:
                return tree.Matrix(tuple(tuple(map(self.node, own)) for own in expr.tolist()))
            case sympy.Transpose():
                return self._raised(expr.arg, tree.Sign("⊤"))
            case sympy.MatPow():
                return self._raised(expr.base, self.node(expr.exp))
            case sympy.HadamardProduct():
                parts = (
                    _bracketed(self.node(own)) if own.is_MatMul else self._factor(own) for own in expr.args
                )
                return tree.joined(parts, self.speller.entrywise_sign)
            case ElementwiseApplyFunction() if expr.function.expr.args == expr.function.variables:
                body = expr.function.expr
                if isinstance(body, Activated):
                    return self._call(
                        self.speller.function(self._activation(body.activation, expr.expr), True), expr.expr
                    )
                if isinstance(body, (*_NAMED, AppliedUndef)) and isinstance(
                    call := self.node(body), tree.Row
                ):
                    return self._call(call.items[0], expr.expr)
        return None

    def _statement(self, expr: Any) -> Node | None:
        match expr:
            case sympy.Rel():
                return self.relation(expr.lhs, RELATIONS[expr.rel_op], expr.rhs)
            case sympy.And() | sympy.Or():
                word = phrase("common.formula.and" if isinstance(expr, sympy.And) else "common.formula.or")
                parts = (
                    self.node(own) if own.is_Relational else _bracketed(self.node(own)) for own in expr.args
                )
                return tree.joined(parts, tree.Text(f" {word} "))
            case sympy.Piecewise():
                return tree.Cases(tuple((self.node(value), self._when(holds)) for value, holds in expr.args))
        return None

    def relation(self, left: Expr, sign: str, right: Expr) -> Node:
        before, self.rounded = self.rounded, False
        sides = self.node(left), self.node(right)
        sign = "≈" if sign == "=" and self.rounded else sign
        self.rounded |= before
        return row(sides[0], tree.Sign(sign, "relation"), sides[1])

    def _when(self, holds: Any) -> Node:
        if holds is sympy.true:
            return tree.Text(phrase("common.formula.otherwise"))
        return row(tree.Text(phrase("common.formula.if") + " "), self.node(holds))

    def _operator(self, expr: Any) -> Node | None:
        if isinstance(expr, sympy.Sum):
            limits = reversed(expr.limits)
            sigmas = (
                tree.Sigma(row(self.node(i), tree.Sign("="), self.node(a)), self.node(b))
                for i, a, b in limits
            )
            return row(*sigmas, self._factor(expr.function))
        if not isinstance(expr, sympy.Derivative):
            return None
        partial, order = tree.Sign("∂"), sum(n for _, n in expr.variable_count)
        above = partial if order == 1 else Script(partial, sup=self.node(order))
        below = row(*(row(partial, self._side_by_side([own])) for own in reversed(expr.variable_count)))
        if isinstance(expr.expr, sympy.Symbol | sympy.Indexed | AppliedUndef):
            return tree.Frac(row(above, self.node(expr.expr)), below)
        return row(tree.Frac(above, below), _bracketed(self.node(expr.expr)))


def _is_plain_index(index: Expr) -> bool:
    """Such as 2 i − 1."""
    terms = (term.as_coeff_Mul() for term in sympy.Add.make_args(index))
    return all(n.is_Integer and (own == 1 or (own.is_Symbol and len(own.name) == 1)) for n, own in terms)


def _with_letters_for_dummies(expr: sympy.Basic) -> sympy.Basic:
    """Each gets a letter that nothing else has."""
    taken = {own.name for own in expr.atoms(sympy.Symbol) if not own.is_Dummy}
    letters = {}
    for n, dummy in enumerate(sorted(expr.atoms(sympy.Dummy), key=lambda own: own.dummy_index)):
        name = next(own for own in (dummy.name, *_SPARE_LETTERS, f"k_{n}") if own not in taken)
        taken.add(name)
        letters[dummy] = sympy.Symbol(name, **dummy.assumptions0)
    return expr.xreplace(letters)
