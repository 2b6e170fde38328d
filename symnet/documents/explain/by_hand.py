"""Displays for pen and paper: given numbers, a forward pass in brief, and results without their working."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from sympy import Expr, Rational

from symnet.checking import worked
from symnet.checking.warrant import DEFINITION, NOTHING, Number, Warrant, given
from symnet.derive import forward
from symnet.derive.chain import Link
from symnet.derive.exact import Sheet, each_entry
from symnet.derive.writing import instances, written_out
from symnet.documents.blocks import Block, Math
from symnet.documents.explain import remarks
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import Subject, fitted
from symnet.model.network import is_dense_chain
from symnet.model.nodes import Grid, Listing, Quantity, Statement
from symnet.typeset import tree
from symnet.typeset.tree import Line
from symnet.typeset.worked import calculation

_BETWEEN = tree.row(tree.COMMA, tree.QUAD)


def given_tensor(s: Subject, whole: Quantity, numbers: Sequence[Fraction]) -> Inline:
    """Entry by entry, since a tuple would not say which is which."""
    entries = (s.equals(q, given(number)) for q, number in zip(each_entry(whole), numbers, strict=True))
    return inline(tree.joined(entries, tree.COMMA), DEFINITION)


def matrix_of(s: Subject, number: Number, shape: tuple[int, ...]) -> Inline:
    """Its entries come row after row."""
    rows = np.array([Rational(own) for own in number.value]).reshape(shape)
    return inline(s.lowering().lower(Grid(*(Listing(*row) for row in rows))), number.warrant)


def given_parameters(s: Subject) -> Block:
    if is_dense_chain(s.net):
        return remarks.stated_parameters(s)
    leaf = s.lowering(values=True).leaf
    wholes = [whole for link in s.links for whole in (*link.parameters, *link.given)]
    stated = ([s.equals(q, given(leaf(q))) for q in each_entry(whole)] for whole in wholes)
    lines = [Line(None, tree.joined(entries, _BETWEEN)) for entries in stated]
    return fitted(lines, Warrant(definitions=s.net.parameter_count))


def _line_holds(statement: Statement, sheet: Sheet) -> Warrant:
    return worked.line_holds(statement.rhs, sheet.values[statement.lhs], sheet.leaf, sheet.carry)


def _each_line(statements: Sequence[Statement]) -> Iterator[tuple[Expr, Expr]]:
    for own in statements:
        for at in instances(own, None):
            assert at is not None  # nothing is left out
            yield written_out(own.lhs, None, at), written_out(own.rhs, None, at)


def brief_layers(s: Subject, links: Sequence[Link], sheet: Sheet) -> Math:
    """Numbers alone, with each unit's output on the line of its sum."""
    symbols = s.lowering()
    numbers, lines, warrant = replace(symbols, leaf=sheet.leaf), dict[Quantity, Line](), NOTHING
    for link in links:
        statements = list(forward.scalar([link], replace(s.convention, split=True)))
        s.check(statements)
        for q, formula in _each_line(statements):
            (new,) = calculation(
                q, formula, symbols, numbers, sheet.values[q], q in sheet.rounded, formula_shown=False
            )
            assert new.left is not None
            warrant += _line_holds(Statement(q, formula), sheet)
            its_sum = link.pre.entry(*q.at)
            if its_sum in lines and not link.joint:
                right = tree.row(lines[its_sum].right, _BETWEEN, new.left, new.right)
                lines[its_sum] = replace(lines[its_sum], right=right)
            else:
                lines[q] = new
    return fitted(list(lines.values()), warrant)


def numbered_results(s: Subject, statements: Sequence[Statement], sheet: Sheet) -> Math:
    """Only the arithmetic behind each is claimed, since a formula may be wrong on purpose."""
    lines, warrant = [], NOTHING
    for n, statement in enumerate(statements, 1):
        q = statement.lhs
        value, _ = s.number(given(sheet.values[q]))
        relation = tree.APPROX if q in sheet.rounded else tree.EQUALS
        number = tree.Fence("()", tree.Digits(str(n)))
        lines.append(Line(number, tree.row(tree.QUAD, s.symbol(q), relation, value)))
        warrant += _line_holds(statement, sheet)
    return fitted(lines, warrant)
