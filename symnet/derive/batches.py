"""A batch in training. Each equation for one example gets an index for the example, and so becomes one of
matrices wherever it has such a form."""

from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Expr

from symnet.derive import backward
from symnet.derive.arranging import arranged, flat_products, lettered
from symnet.derive.chain import Convention, Link
from symnet.derive.wholes import NoMatrixForm
from symnet.model import nodes
from symnet.model.losses import Loss
from symnet.model.nodes import Factors, Ones, Quantity, Ratio, Statement, Summation, Transposed
from symnet.model.roles import SHARED, Role
from symnet.model.tensors import Index, entries_in, free_indices, is_plain

EXAMPLE, SIZE = sympy.Symbol("n"), sympy.Symbol("N", integer=True, positive=True)
_ACROSS = Index("n", SIZE)  # the example, until it is gone into a matrix


def is_of_an_example(q: Quantity) -> bool:
    return q.role not in SHARED and q.role != Role.LOSS


def for_all(whole: Quantity, size: Any = SIZE) -> Quantity:
    """With the examples as its last axis."""
    return Quantity(whole.role, whole.layer, (*whole.dims, size)) if is_of_an_example(whole) else whole


def _varies(expr: Expr) -> bool:
    return any(map(is_of_an_example, entries_in(expr)))


def _summed(expr: Expr, example: Expr) -> Expr:
    """Over the examples, with what is the same for all in front."""
    if not _varies(expr):
        return expr
    if isinstance(expr, nodes.Minus):
        return nodes.Minus(_summed(expr.args[0], example))
    if isinstance(expr, Ratio) and not _varies(expr.args[1]):
        return Factors(Ratio(1, expr.args[1]), _summed(expr.args[0], example))
    if isinstance(expr, Factors) and not _varies(expr.args[0]):
        first, *rest = expr.args
        return flat_products(Factors(first, _summed(Factors(*rest) if rest[1:] else rest[0], example)))
    return Summation(example, SIZE, expr)


def lifted(line: Statement, example: Expr = EXAMPLE) -> Statement:
    def with_example(side: Expr) -> Expr:
        return side.xreplace({q: for_all(q)[*q.at, example] for q in entries_in(side) if is_of_an_example(q)})

    lhs, rhs = with_example(line.lhs), with_example(line.rhs)
    if is_of_an_example(lhs):
        return replace(line, lhs=lhs, rhs=rhs, over=(*line.over, (example, SIZE)))
    return replace(line, rhs=_summed(rhs, example))


def is_transposed(whole: Quantity, convention: Convention) -> bool:
    """Whether its first axis runs across the page."""
    return convention.sender_first if whole.is_weights and len(whole.dims) == 2 else convention.rows


@dataclass(frozen=True)
class _Matrices:
    """A vector is a matrix with None for one of its two indices."""

    convention: Convention

    def statement(self, line: Statement) -> Statement:
        line = lifted(line, _ACROSS)
        return Statement(line.lhs.entry(), self.matrix(flat_products(line.rhs), *self.axes(line.lhs)))

    def axes(self, q: Quantity) -> tuple[Any, Any]:
        """The index that runs down, and the one that runs across."""
        wanted = 2 if q.is_weights or is_of_an_example(q) else 1
        if len(q.at) != wanted or not is_plain(q):
            raise NoMatrixForm
        first, second = (*q.at, None)[:2]
        return (second, first) if is_transposed(q, self.convention) else (first, second)

    def matrix(self, expr: Expr, down: Any, across: Any) -> Expr:
        match expr:
            case Quantity():
                return self._whole(expr, down, across)
            case nodes.Terms() | nodes.Minus():
                return type(expr)(*(self.matrix(arg, down, across) for arg in expr.args))
            case nodes.Applied():
                return nodes.Applied(expr.args[0], self.matrix(expr.args[1], down, across))
            case nodes.Component():
                return nodes.Applied(expr.args[0], entries_in(expr)[0].entry())
            case Ratio() if not free_indices(expr.args[1]):
                return Factors(Ratio(1, expr.args[1]), self.matrix(expr.args[0], down, across))
            case Factors():
                numbers = [factor for factor in expr.args if not free_indices(factor)]
                others = [self.matrix(own, down, across) for own in expr.args if own not in numbers]
                product = nodes.Hadamard(*others) if others[1:] else others[0]
                return Factors(*numbers, product) if numbers else product
            case Summation():
                return self._product(expr.args[0], expr.args[2], down, across)
        raise NoMatrixForm

    def _whole(self, q: Quantity, down: Any, across: Any) -> Expr:
        own = self.axes(q)
        if own == (down, across):
            return q.entry()
        if own == (across, down):
            return q.entry() if q.dims == (1, 1) else Transposed(q.entry())
        if own == (down, None) and across == _ACROSS:
            return Factors(q.entry(), Transposed(Ones()))
        if own == (None, across) and down == _ACROSS:
            return Factors(Ones(), q.entry())
        raise NoMatrixForm

    def _product(self, inner: Index, body: Expr, down: Any, across: Any) -> Expr:
        if inner == _ACROSS and across is None:
            return Factors(self.matrix(body, down, inner), Ones())
        if inner == _ACROSS and down is None:
            return Factors(Transposed(Ones()), self.matrix(body, inner, across))
        if not isinstance(body, Factors) or len(body.args) != 2:
            raise NoMatrixForm
        left, right = sorted(body.args, key=lambda factor: down not in free_indices(factor))
        return Factors(self.matrix(left, down, inner), self.matrix(right, inner, across))


@dataclass(frozen=True)
class BatchLine:
    entries: Statement
    matrices: Statement | None

    @property
    def printed(self) -> Statement:
        return self.matrices or self.entries

    @property
    def whole(self) -> Quantity:
        return self.entries.lhs.entry()


def _in_matrices(line: Statement, convention: Convention) -> Statement | None:
    try:
        return _Matrices(convention).statement(line)
    except NoMatrixForm:
        return None


def _both(line: Statement, links: list[Link], convention: Convention) -> BatchLine:
    entries = lettered(line, links, convention)
    return BatchLine(lifted(replace(entries, rhs=flat_products(entries.rhs))), _in_matrices(line, convention))


def forward_lines(links: list[Link], convention: Convention) -> list[BatchLine]:
    return [_both(arranged(own, convention), links, convention) for link in links for own in link.equations]


def loss_line(links: list[Link], convention: Convention, loss: Loss) -> BatchLine:
    return BatchLine(lifted(next(backward.loss_lines(links, convention, loss))), None)


def backward_lines(links: list[Link], convention: Convention, loss: Loss) -> list[BatchLine]:
    lines = backward.gradient_lines(links, convention, loss, lambda own: bool(_in_matrices(own, convention)))
    return [_both(line, links, convention) for line in lines]


def keeping_lines(links: list[Link], convention: Convention) -> list[BatchLine]:
    def old_first(line: Statement) -> Statement:
        terms = line.rhs.args if isinstance(line.rhs, nodes.Terms) else [line.rhs]
        return replace(
            line, rhs=nodes.Terms(*sorted(terms, key=lambda term: not term.has(line.lhs))), relation="←"
        )

    lines = (arranged(own, convention) for link in links for own in link.keeping)
    return [BatchLine(lettered(old_first(line), links, convention), None) for line in lines]
