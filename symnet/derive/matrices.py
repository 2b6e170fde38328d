"""From an equation with two free indices to one of matrices: for tokens, nodes, or a batch's examples."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sympy import Expr

from symnet.derive.arranging import flat_products
from symnet.model import nodes
from symnet.model.nodes import Factors, Ones, Quantity, Ratio, Statement, Summation, Transposed
from symnet.model.tensors import Index, entries_in, free_indices, is_plain


class NoMatrixForm(Exception):
    """Such as a convolution, or a quotient of vectors: no common symbol writes it."""


def as_letter(whole: Quantity, transposed: bool) -> Expr:
    return Transposed(whole) if transposed and any(size != 1 for size in whole.dims) else whole


@dataclass(frozen=True)
class Matrices:
    """A vector is a matrix with None for one of its two indices."""

    transposes: Callable[[Quantity], bool]  # whether the first axis of a whole runs across the page
    write: Callable[[Quantity, bool], Expr] = as_letter  # a whole as it prints; with True, transposed

    def statement(self, line: Statement) -> Statement:
        right = self.matrix(flat_products(line.rhs), *self.axes(line.lhs))
        return Statement(self.write(line.lhs.entry(), False), right, relation=line.relation)

    def axes(self, q: Quantity) -> tuple[Any, Any]:
        """The index that runs down, and the one that runs across."""
        if len(q.at) not in ((2,) if q.is_weights else (1, 2)) or not is_plain(q):
            raise NoMatrixForm
        first, second = (*q.at, None)[:2]
        return (second, first) if self.transposes(q.entry()) else (first, second)

    def matrix(self, expr: Expr, down: Any, across: Any) -> Expr:
        match expr:
            case Quantity():
                return self._whole(expr, down, across)
            case nodes.Terms() | nodes.Minus():
                return type(expr)(*(self.matrix(arg, down, across) for arg in expr.args))
            case nodes.Applied():
                return nodes.Applied(expr.args[0], self.matrix(expr.args[1], down, across))
            case nodes.Component() if not expr.has(nodes.Among):
                return nodes.Applied(expr.args[0], self.write(entries_in(expr)[0].entry(), False))
            case Ratio() if not free_indices(expr.args[1]):
                return Factors(Ratio(1, expr.args[1]), self.matrix(expr.args[0], down, across))
            case Factors():
                numbers = [factor for factor in expr.args if not free_indices(factor)]
                others = [self.matrix(own, down, across) for own in expr.args if own not in numbers]
                product = nodes.Hadamard(*others) if others[1:] else others[0]
                return flat_products(Factors(*numbers, product)) if numbers else product
            case Summation():
                return self._product(expr.args[0], expr.args[2], down, across)
        raise NoMatrixForm

    def _whole(self, q: Quantity, down: Any, across: Any) -> Expr:
        own = self.axes(q)
        if own in ((down, across), (across, down)):
            return self.write(q.entry(), own != (down, across))
        if own == (down, None):
            return Factors(self.write(q.entry(), False), Transposed(Ones(across.size)))
        if own == (None, across):
            return Factors(Ones(down.size), self.write(q.entry(), False))
        raise NoMatrixForm

    def _product(self, inner: Index, body: Expr, down: Any, across: Any) -> Expr:
        if across is None:
            return Factors(self.matrix(body, down, inner), Ones(inner.size))
        if down is None:
            return Factors(Transposed(Ones(inner.size)), self.matrix(body, inner, across))
        if not isinstance(body, Factors) or len(body.args) != 2:
            raise NoMatrixForm
        left, right = sorted(body.args, key=lambda factor: down not in free_indices(factor))
        return Factors(self.matrix(left, down, inner), self.matrix(right, inner, across))
