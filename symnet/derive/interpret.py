"""The one evaluator: the value of a statement's side, in floats or in exact numbers.

An index is bound to an array of all its values, along an axis of its own, so a sum over a wide layer
is one NumPy operation. Matrices must fit exactly: nothing is broadcast that a reader would not add.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr

from symnet.derive.chain import Convention
from symnet.model import nodes
from symnet.model.activations import Activation, is_joint
from symnet.model.in_numpy import in_numpy
from symnet.model.nodes import Quantity, Statement
from symnet.model.roles import Role
from symnet.model.tensors import entries_in

Array = NDArray[Any]
Bound = Mapping[Expr, Array]


class Misfit(Exception):
    """Shapes or indices that do not fit: the equation is wrong."""


@dataclass(frozen=True)
class Interpreter:
    convention: Convention
    # (role, layer, 0-based index arrays) to the values there
    lookup: Callable[[Role, int, tuple[Array, ...]], Array]
    # applies an activation to each entry; a joint one reads along the last axis
    apply: Callable[[Activation, Array], Array]

    def value(self, expr: Expr, bound: Bound) -> Array:
        """One value for each combination of the bound indices (which count from 1)."""
        return np.asarray(self._value(expr, bound))

    def tensor(self, statement: Statement) -> Array:
        """Every entry of the tensor that the statement defines."""
        bound = all_values(statement.ranges)
        values = self.value(statement.rhs, bound)
        tensor = np.zeros(statement.lhs.dims, values.dtype)
        tensor[tuple(np.broadcast_to(_index(i, bound), _shape(bound)) for i in statement.lhs.at)] = values
        return tensor

    def number(self, expr: Expr) -> Any:
        return int(expr) if expr.is_Integer else float(expr)

    def called(self, function: Any, *arguments: Array) -> Array:
        if any(argument.dtype == object for argument in arguments):
            return np.frompyfunc(function, len(arguments), 1)(*arguments)
        return _in_numpy(function, len(arguments))(*arguments)

    def summed(self, terms: Array) -> Array:
        """Along the last axis."""
        return np.asarray(terms.sum(axis=-1))

    def entries(self, q: Quantity, at: tuple[Array, ...]) -> Array:
        return self.lookup(q.role, q.layer, at)

    def _value(self, expr: Expr, bound: Bound) -> Any:
        match expr:
            case Quantity(at=()):
                return self._whole(expr) if expr.dims else self._entry(expr, bound)
            case Quantity():
                return self._entry(expr, bound)
            case nodes.Terms():
                return self._sum([self.value(arg, bound) for arg in expr.args])
            case nodes.Summation() | nodes.Repeated():
                return self.summed(self._each(expr, bound))
            case nodes.Factors():
                return reduce(
                    np.multiply if bound else matrix_product, (self.value(a, bound) for a in expr.args)
                )
            case nodes.Minus():
                return -self.value(expr.args[0], bound)
            case nodes.Ratio():
                return self.value(expr.args[0], bound) / self.value(expr.args[1], bound)
            case nodes.Raised():
                base, exponent = (self.value(arg, bound) for arg in expr.args)
                return self.called(sympy.Pow, base, exponent)
            case nodes.Called():
                return self.called(expr.args[0].function, *(self.value(arg, bound) for arg in expr.args[1:]))
            case nodes.Kronecker():
                return self._indicator(_index(expr.args[0], bound) == _index(expr.args[1], bound), bound)
            case nodes.Hadamard():
                first, *others = (self.value(arg, bound) for arg in expr.args)
                for other in others:
                    check_alike(first, other)
                return reduce(np.multiply, others, first)
            case nodes.Dot():
                left, right = (self.value(arg, bound).ravel() for arg in expr.args)
                return matrix_product(left[None, :], right[:, None])
            case nodes.Transposed():
                return self.value(expr.args[0], bound).T
            case nodes.Listing() | nodes.Grid():
                return np.concatenate([self._items(arg, bound) for arg in expr.args], axis=len(bound))
            case nodes.Applied():
                activation, z = expr.args[0].activation, self.value(expr.args[1], bound)
                if is_joint(activation) and z.ndim == 2 and not self.convention.rows:
                    return self.apply(activation, z.T).T  # each column on its own
                return self.apply(activation, z).reshape(z.shape)
            case nodes.Largest():
                return self._candidates(expr, bound).max(axis=-1)
            case nodes.Wins():
                first = self._candidates(expr.args[1], bound).argmax(axis=-1)
                return self._indicator(first == _index(expr.args[0], bound), bound)
            case nodes.AtMost():
                return self._indicator(_index(expr.args[0], bound) <= _index(expr.args[1], bound), bound)
            case nodes.Among():
                holds, item = (self.value(arg, bound) for arg in expr.args)
                return np.where(holds.astype(float) != 0, item, self.number(-sympy.oo))
            case nodes.Lowest():
                return np.broadcast_to(self.number(-sympy.oo), _shape(bound))
            case nodes.Ones() if expr.args:
                return np.ones((int(expr.args[0]), 1))
            case nodes.Component():
                function, unit, totals = expr.args
                if not any(i in bound for q in totals.atoms(Quantity) for i in q.at):  # one list serves all
                    outputs = self.apply(function.activation, self.value(totals, {}))
                    return np.broadcast_to(outputs[_index(unit, bound)], _shape(bound))
                outputs = self.apply(function.activation, self.value(totals, bound))
                return np.take_along_axis(outputs, _index(unit, bound)[..., None], axis=-1)[..., 0]
        return np.broadcast_to(1 if isinstance(expr, nodes.Ones) else self.number(expr), _shape(bound))

    def _indicator(self, holds: Array, bound: Bound) -> Array:
        one, zero = self.number(sympy.S.One), self.number(sympy.S.Zero)
        return np.broadcast_to(np.where(holds, one, zero), _shape(bound))

    def _candidates(self, largest: Expr, bound: Bound) -> Array:
        """Its items along a last axis."""

        def items(arg: Expr, inner: Bound) -> Array:
            if isinstance(arg, nodes.Repeated):
                index, size, body = arg.args
                outer = {name: values[..., None] for name, values in inner.items()}
                return items(body, {**outer, index: np.arange(1, int(size) + 1)})
            return self._entry(arg, inner, -sympy.oo) if isinstance(arg, Quantity) else self.value(arg, inner)

        return np.concatenate(
            [items(arg, bound).reshape(*_shape(bound), -1) for arg in largest.args], axis=-1
        )

    def _sum(self, terms: list[Array]) -> Array:
        for term in terms[1:]:
            check_alike(terms[0], term)
        return self.summed(np.stack(np.broadcast_arrays(*terms), axis=-1))

    def _each(self, expr: Expr, bound: Bound) -> Array:
        index, size, body = expr.args
        inner = {name: values[..., None] for name, values in bound.items()}
        return self.value(body, {**inner, index: np.arange(1, int(size) + 1)})

    def _items(self, arg: Expr, bound: Bound) -> Array:
        if isinstance(arg, nodes.Repeated):
            return self._each(arg, bound)
        value = self.value(arg, bound)
        return (
            value.ravel() if isinstance(arg, Quantity) and not arg.at else np.expand_dims(value, len(bound))
        )

    def _entry(self, q: Quantity, bound: Bound, outside: Expr = sympy.S.Zero) -> Array:
        at = tuple(_index(i, bound) for i in q.at)
        inside = [(i >= 0) & (i < size) for i, size in zip(at, q.dims, strict=True)]
        if all(own.all() for own in inside):
            return np.broadcast_to(self.entries(q, at), _shape(bound))
        if q.is_flat and all(isinstance(i, sympy.Symbol) for i in q.at):
            raise Misfit(f"an index of a {q.role} in layer {q.layer} is out of range")
        nearest = tuple(np.clip(i, 0, size - 1) for i, size in zip(at, q.dims, strict=True))
        values = np.where(reduce(np.logical_and, inside), self.entries(q, nearest), self.number(outside))
        return np.broadcast_to(values, _shape(bound))

    def _whole(self, q: Quantity) -> Array:
        values = self.entries(q, np.ix_(*map(np.arange, q.dims)))
        if len(q.dims) == 1:
            values = np.concatenate([[1], values]) if q.folded else values
            return values[None, :] if self.convention.rows else values[:, None]
        if q.folded:
            values = np.column_stack([self.lookup(Role.BIAS, q.layer, (np.arange(q.dims[0]),)), values])
        return values.T if self.convention.transposes(q) else values


def _shape(bound: Bound) -> tuple[int, ...]:
    return np.broadcast_shapes(*(values.shape for values in bound.values()))


def all_values(ranges: Mapping[Any, Any]) -> dict[Expr, Array]:
    """Each index with all its values, along an axis of its own."""
    return dict(zip(ranges, np.ix_(*(np.arange(1, size + 1) for size in ranges.values())), strict=True))


def blocks_of(ranges: Mapping[Any, Any], side: Expr, terms_at_once: int) -> list[dict[Expr, Array]]:
    """All values of the indices, those of the longest a few at a time."""
    bound = all_values(ranges)
    if not bound:
        return [bound]
    axis, longest = max(enumerate(ranges), key=lambda pair: ranges[pair[1]])
    blocks = min(ranges[longest], 1 + math.prod(ranges.values()) * _terms(side) // terms_at_once)
    return [bound | {longest: block} for block in np.array_split(bound[longest], blocks, axis)]


def _terms(expr: Expr) -> int:
    if isinstance(expr, nodes.Summation | nodes.Repeated):
        return int(expr.args[1]) * _terms(expr.args[2])
    is_one_list = isinstance(expr, nodes.Component) and len(entries_in(expr)[0].dims) == 1
    return 1 if is_one_list else max(map(_terms, expr.args), default=1)


@cache
def _in_numpy(function: Any, arguments: int) -> Callable[..., Array]:
    symbols = sympy.symbols(f"x:{arguments}")
    return in_numpy(symbols, function(*symbols), {"erf": np.vectorize(math.erf)})


def _computed(i: Any, bound: Bound) -> Any:
    if i in bound:
        return bound[i]
    if isinstance(i, sympy.Add | sympy.Mul):
        return reduce(np.add if i.is_Add else np.multiply, (_computed(arg, bound) for arg in i.args))
    return int(i)


def _index(i: Any, bound: Bound) -> Array:
    """0-based, with as many axes as there are bound indices."""
    values = np.asarray(_computed(i, bound)) - 1
    return np.reshape(values, (1,) * (len(bound) - values.ndim) + values.shape)


def check_alike(a: Array, b: Array) -> None:
    if a.shape != b.shape and (a.size, b.size) != (1, 1):
        raise Misfit(f"it combines shapes {a.shape} and {b.shape}")


def matrix_product(a: Array, b: Array) -> Array:
    if a.size == 1 or b.size == 1:
        return np.asarray(a * b)
    if a.shape[1] != b.shape[0]:
        raise Misfit(f"it multiplies shapes {a.shape} and {b.shape}")
    return a @ b
