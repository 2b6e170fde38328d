"""From the private nodes to the ordinary SymPy that users get."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from sympy import Expr, ImmutableMatrix, MatrixExpr, Piecewise

from symnet.derive.chain import Convention
from symnet.derive.forward import entries, listing
from symnet.derive.slopes import derivative
from symnet.derive.writing import Lookup, is_outside, written_out
from symnet.model import nodes
from symnet.model.activations import Activation, Z, is_joint
from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.model.tensors import Index, with_indices


@dataclass(frozen=True)
class Converter:
    """Vectors and matrices of known size become explicit matrices of symbols, which survive `lambdify`."""

    convention: Convention
    name: Callable[[Quantity], str]  # of an entry's Symbol, or of a whole's MatrixSymbol or IndexedBase
    indexed: bool  # entries are `Indexed`, so that a `Sum` can run over them
    leaf: Lookup
    activations: Mapping[Any, Activation | None] = field(default_factory=dict)  # by layer, for slopes

    def convert(self, expr: Expr) -> Any:
        match expr:
            case Quantity():
                return self._quantity(expr)
            case nodes.Terms():
                terms = [self.convert(arg) for arg in expr.args]
                return reduce(add, terms) if any(map(_is_matrix, terms)) else sympy.Add(*terms)
            case nodes.Factors():
                return _scalar_if_single(reduce(mul, map(self.convert, expr.args)))
            case nodes.Minus():
                return -self.convert(expr.args[0])
            case nodes.Ratio():
                return self.convert(expr.args[0]) / self.convert(expr.args[1])
            case nodes.Raised():
                return self.convert(expr.args[0]) ** self.convert(expr.args[1])
            case nodes.Called():
                return expr.args[0].function(*map(self.convert, expr.args[1:]))
            case nodes.Kronecker():
                return sympy.KroneckerDelta(*map(self.convert, expr.args))
            case nodes.Hadamard():
                return reduce(_entrywise, map(self.convert, expr.args))
            case nodes.Summation() | nodes.Repeated():
                index, size, body = expr.args
                return sympy.Sum(self.convert(body), (self.convert(index), 1, size))
            case nodes.Dot():
                left, right = map(self.convert, expr.args)
                if isinstance(left, ImmutableMatrix):
                    return left.dot(right)
                return sympy.Trace(left.T * right) if _is_matrix(left) else left * right
            case nodes.Transposed():
                inner = self.convert(expr.args[0])
                return inner.T if _is_matrix(inner) else inner
            case nodes.Grid():
                rows = [[self.convert(entry) for entry in row.args] for row in expr.args]
                return _scalar_if_single(ImmutableMatrix(rows))
            case nodes.Listing():
                items = [self.convert(arg) for arg in expr.args]
                column = ImmutableMatrix(
                    [e for item in items for e in (item if _is_matrix(item) else [item])]
                )
                return column.T if self.convention.rows else column
            case nodes.Applied():
                return self._applied(expr.args[0], self.convert(expr.args[1]))
            case nodes.Component():
                return self._component(*expr.args)
            case nodes.Ones():
                return ImmutableMatrix.ones(int(expr.args[0]), 1) if expr.args else sympy.Integer(1)
            case nodes.Largest():
                return sympy.Max(*self._candidates(expr))
            case nodes.Wins():
                return self._wins(self.convert(expr.args[0]), self._candidates(expr.args[1]))
            case nodes.AtMost():
                return sympy.Le(*map(self.convert, expr.args))
            case nodes.Among():
                condition, item = map(self.convert, expr.args)
                holds = condition if isinstance(expr.args[0], nodes.AtMost) else sympy.Ne(condition, 0)
                return Piecewise((item, holds), (-sympy.oo, True))
            case nodes.Lowest():
                return -sympy.oo
            case nodes.LayerIndex():
                return sympy.Symbol(expr.name)
        return expr.xreplace({index: sympy.Symbol(index.name) for index in expr.atoms(Index)})

    def _candidates(self, largest: Expr) -> list[Expr]:
        return [self.convert(item) for item in written_out(largest, None, {}).args]

    def _wins(self, place: Expr, items: list[Expr]) -> Expr:
        def is_first_largest(n: int) -> Any:
            return sympy.And(
                *(items[n] > own for own in items[:n]), *(items[n] >= own for own in items[n + 1 :])
            )

        cases = (sympy.And(sympy.Eq(place, n + 1), is_first_largest(n)) for n in range(len(items)))
        return Piecewise((1, sympy.Or(*cases)), (0, True))

    def _quantity(self, q: Quantity) -> Any:
        if (
            q.role == Role.SLOPE
            and q.at
            and self.leaf(q) is q
            and (activation := self.activations.get(q.layer))
        ):
            return derivative(activation).xreplace({Z: self.convert(q.as_role(Role.PRE))})
        if is_outside(q):
            return sympy.S.Zero
        lone = len(self.convention.letters) == 2 and all(size == 1 for size in q.dims)
        if q.at and self.indexed and not lone:
            at = [self.convert(sympy.sympify(i, strict=True)) for i in q.at]
            if self.convention.sender_first and q.is_flat:
                at.reverse()
            return sympy.IndexedBase(sympy.Symbol(self.name(q.entry())))[at]
        if q.at or not q.dims:
            value = self.leaf(q)
            return sympy.Symbol(self.name(q)) if value is q else value
        if not all(isinstance(size, int) for size in q.dims):
            return self.matrix_symbol(q)
        whole = (
            nodes.Listing(1, *listing(q).args)
            if q.folded and q.role == Role.UNIT
            else entries(q, self.convention)
        )
        return self.convert(written_out(whole, None, {}))

    def matrix_symbol(self, q: Quantity) -> MatrixExpr:
        *first, last = q.dims
        dims = (*first, last + int(q.folded), 1)[:2]
        transposed = self.convention.sender_first if first else self.convention.rows
        return sympy.MatrixSymbol(self.name(q), *(dims[::-1] if transposed else dims))

    def _applied(self, function: nodes.Nonlinearity, z: Any) -> Any:
        activation = function.activation
        if activation is None:
            return z.applyfunc(sympy.Function(f"a_{function.layer}"))
        if not is_joint(activation):
            return z.applyfunc(lambda e: apply(activation, e)) if _is_matrix(z) else apply(activation, z)
        if isinstance(z, ImmutableMatrix) and min(z.shape) > 1:  # each token on its own
            rows = ImmutableMatrix([activation(row) for row in (z if self.convention.rows else z.T).tolist()])
            return rows if self.convention.rows else rows.T
        if isinstance(z, ImmutableMatrix):
            return ImmutableMatrix(*z.shape, activation(list(z)))
        if not _is_matrix(z):
            return activation([z])[0]
        powers = z.applyfunc(sympy.exp)
        return powers / (sympy.OneMatrix(1, z.rows) * powers * sympy.OneMatrix(z.cols, 1))[0, 0]

    def _component(self, function: nodes.Nonlinearity, unit: Expr, totals: Expr) -> Expr:
        if unit.is_Integer and not isinstance(totals.args[0], nodes.Repeated):
            return self._applied(function, self.convert(totals))[int(unit) - 1]
        index, size, item = totals.args[0].args
        other = sympy.Dummy("k")
        own, others = (sympy.exp(self.convert(with_indices(item, {index: i}))) for i in (unit, other))
        return own / sympy.Sum(others, (other, 1, size))


def calculated(formula: Expr, leaf: Lookup = lambda q: q) -> Expr:
    """As ordinary SymPy, with a number for each quantity that has one."""
    return Converter(Convention(), str, False, leaf).convert(formula)


def apply(activation: Activation, z: Expr) -> Expr:
    """``activation(z)``, quick also where z holds other activations.

    SymPy multiplies out every combination of cases when a condition holds a `Piecewise`. So conditions
    get an equal expression that has none.
    """
    if not z.has(Piecewise):
        return activation(z)
    switch = sympy.Dummy(real=True)
    definition = activation(Z).replace(lambda e: e.is_Relational, lambda e: e.xreplace({Z: switch}))
    return definition.xreplace({Z: z, switch: z.replace(Piecewise, without_cases)})


def without_cases(*cases: Any) -> Expr:
    (value, condition), *rest = cases
    if not rest:
        return value
    if not isinstance(condition, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge):
        return Piecewise(*cases)
    side = sympy.sign(condition.gts - condition.lts, evaluate=False)
    strict = isinstance(condition, sympy.Lt | sympy.Gt)
    holds = side * (1 + side) / 2 if strict else 1 + side * (1 - side) / 2
    return value * holds + without_cases(*rest) * (1 - holds)


def _entrywise(left: Any, right: Any) -> Any:
    if isinstance(left, ImmutableMatrix):
        return left.multiply_elementwise(right)
    return sympy.hadamard_product(left, right)


def _is_matrix(value: Any) -> bool:
    return bool(getattr(value, "is_Matrix", False))


def _scalar_if_single(value: Any) -> Any:
    return value[0, 0] if isinstance(value, ImmutableMatrix) and value.shape == (1, 1) else value
