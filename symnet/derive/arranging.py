"""From an index equation to a statement in a book's order: term by term, or with its index letters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sympy import Expr, Symbol
from sympy.core.cache import cacheit

from symnet.derive.chain import Convention, Link, has_tokens
from symnet.derive.ordering import ordered
from symnet.model.nodes import Factors, LayerIndex, Node, Quantity, Repeated, Statement, Summation, Terms
from symnet.model.roles import Role, family
from symnet.model.tensors import Equation, Index, entries_in, free_indices, with_indices

# Then come sums, and the slope.
_FACTOR_ORDER = (Role.MASK, Role.WEIGHT, Role.ERROR, Role.UNIT, Role.UNIT_GRADIENT)
_TWINS = {"c": "d", "d": "c", "t": "u", "u": "t"}  # a second channel or token keeps a letter of its sort
_SPARE_LETTERS, _SPARE_BESIDE_AXES = "jkmlpqrsuv", "jklpqrsuvmz"
_IN_A_PLANE = {"i": "p", "j": "q"}  # rows and columns change their letters together


def in_order(expr: Expr, convention: Convention) -> Expr:
    def term_rank(term: Expr) -> int:
        if isinstance(term, Quantity) and family(term.role) == Role.BIAS:
            return 0 if convention.bias_first else 2
        if isinstance(term, Quantity) and term.role == Role.EPSILON:
            return 4
        return 3 if isinstance(term, Quantity) else 1  # what skips ahead comes last

    def factor_rank(factor: Expr) -> int:
        role = family(factor.role) if isinstance(factor, Quantity) else None
        if role == Role.SLOPE:
            return -1 if convention.slope_first else len(_FACTOR_ORDER) + 1
        return _FACTOR_ORDER.index(role) if role in _FACTOR_ORDER else len(_FACTOR_ORDER)

    return ordered(expr, {}, term_rank, factor_rank)


@cacheit
def arranged(equation: Equation, convention: Convention) -> Statement:
    over = tuple((index, index.size) for index in free_indices(equation.left))
    return Statement(equation.left, in_order(equation.written, convention), over)


def with_index_values(statement: Statement, values: dict[Any, Any]) -> Statement:
    over = tuple((values.get(index, index), size) for index, size in statement.over)
    lhs, rhs, *via = (with_indices(side, values) for side in (statement.lhs, statement.rhs, *statement.via))
    return replace(statement, lhs=lhs, rhs=rhs, via=tuple(via), over=over)


def flat_products(expr: Expr) -> Expr:
    """A product of products as one, with its numbers first."""
    if not isinstance(expr, Node):
        return expr
    args = [flat_products(arg) for arg in expr.args]
    if isinstance(expr, Factors):
        factors = (factor for arg in args for factor in (arg.args if isinstance(arg, Factors) else [arg]))
        args = sorted(factors, key=lambda factor: not factor.is_Number)
    return type(expr)(*args)


def without_single_sums(expr: Expr) -> Expr:
    """A sum of one term is that term."""
    if not isinstance(expr, Node):
        return expr
    if isinstance(expr, Summation) and expr.args[1] == 1:
        return without_single_sums(with_indices(expr.args[2], {expr.args[0]: 1}))
    return type(expr)(*map(without_single_sums, expr.args))


def term_by_term(expr: Expr) -> Expr:
    """With the terms of each Σ as terms of their own."""

    def terms(part: Expr) -> Expr:
        return (
            Repeated(*part.args[:2], terms(part.args[2]))
            if isinstance(part, Summation)
            else term_by_term(part)
        )

    if isinstance(expr, Summation):
        return Terms(terms(expr))
    if isinstance(expr, Terms):
        return Terms(*map(terms, expr.args))
    return type(expr)(*map(term_by_term, expr.args)) if isinstance(expr, Node) else expr


def has_a_letter_for_each_layer(links: Sequence[Link], convention: Convention) -> bool:
    return len(convention.letters) > 2 and all(link.layer.is_plain for link in links)


def layer_letter(links: Sequence[Link], place: int, convention: Convention) -> Symbol:
    """For the inputs (0) or the units of a link (from 1).

    It tells its layer only while no letter is used twice, and no activation lists its entries by number.
    """
    letters = convention.letters
    letter_marks_layer = (
        convention.letter_marks_layer and len(links) < len(letters) and not any(link.joint for link in links)
    )
    return (LayerIndex if letter_marks_layer else Symbol)(letters[place % len(letters)])


def lettered(statement: Statement, links: Sequence[Link], convention: Convention) -> Statement:
    """With the book's letters. Unless each layer has its letter, an index of one value is 1."""
    by_layer = has_a_letter_for_each_layer(links, convention)
    if not by_layer:
        statement = with_index_values(statement, {index: 1 for index, size in statement.over if size == 1})
        rhs, *via = map(without_single_sums, (statement.rhs, *statement.via))
        statement = replace(statement, rhs=rhs, via=tuple(via))
    sides = (statement.lhs, *statement.via, statement.rhs)
    entries = [q for side in sides for q in entries_in(side)]
    own_indices = (i for q in entries if not q.is_flat for i in free_indices(q))
    names = {index.name for index in own_indices}
    places = {links[0].source.layer: 0} | {link.out.layer: n for n, link in enumerate(links, 1)}

    def wishes(index: Index) -> Iterator[Symbol]:
        if by_layer:
            layer = next(q.layer for q in entries if q.at == (index,))
            yield layer_letter(links, places[layer], convention)
        if all(q.is_flat or len(q.dims) == 1 for q in entries) and index.name != "t":
            yield from map(Symbol, convention.letters)
        own = "t" if index.name == "c" and has_tokens(links) else index.name
        if _IN_A_PLANE.keys() <= names and _IN_A_PLANE.keys() & set(convention.reserved):
            own = _IN_A_PLANE.get(own, own)
        spare = _SPARE_LETTERS if all(q.is_flat for q in entries) else _SPARE_BESIDE_AXES
        yield from map(
            Symbol, [own, *_TWINS.get(own, ""), *sorted(spare, key=lambda letter: letter in names)]
        )

    letters: dict[Index, Symbol] = {}

    def name(index: Index, taken: list[str]) -> list[str]:
        letters[index] = next(letter for letter in wishes(index) if letter.name not in taken)
        return [*taken, letters[index].name]

    def name_sums(expr: Expr, taken: list[str]) -> None:
        if isinstance(expr, Summation):
            taken = name(expr.args[0], taken)
        for arg in expr.args:
            name_sums(arg, taken)

    taken = list(convention.reserved)
    for index in statement.ranges:
        taken = name(index, taken)
    for side in sides:
        name_sums(side, taken)
    return with_index_values(statement, letters)
