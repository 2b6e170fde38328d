"""A batch in training. Each equation for one example gets an index for the example, and so becomes one of
matrices wherever it has such a form."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy
from sympy import Expr

from symnet.derive import backward
from symnet.derive.arranging import arranged, flat_products, lettered
from symnet.derive.chain import Convention, Link
from symnet.derive.matrices import Matrices, NoMatrixForm
from symnet.model import nodes
from symnet.model.losses import Loss
from symnet.model.nodes import Factors, Quantity, Ratio, Statement, Summation
from symnet.model.roles import SHARED, Role
from symnet.model.tensors import Index, entries_in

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
    def axes(q: Quantity) -> int:
        return 2 if q.is_weights or is_of_an_example(q) else 1

    line = lifted(line, _ACROSS)
    if any(q.at and len(q.at) != axes(q) for q in (line.lhs, *entries_in(line.rhs))):
        return None
    try:
        return Matrices(partial(is_transposed, convention=convention)).statement(line)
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
