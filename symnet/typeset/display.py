"""Statements as a display that fits the page: dots for wide layers, breaks in long lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy

from symnet.derive.chain import Link
from symnet.derive.slopes import slope_formula
from symnet.derive.writing import instances, printed_terms, written_out
from symnet.model.activations import Activation, Z, elementary, is_joint, is_linear
from symnet.model.errors import TooLarge
from symnet.model.nodes import (
    GAP,
    Applied,
    Called,
    Dots,
    Grid,
    Head,
    Nonlinearity,
    Quantity,
    Ratio,
    Statement,
    Terms,
)
from symnet.model.roles import SHARED
from symnet.typeset import measure, pattern, tree
from symnet.typeset.breaking import broken, with_product_signs
from symnet.typeset.latex import html_display, latex_display, markdown_display
from symnet.typeset.lower import Lowering
from symnet.typeset.measure import display_width
from symnet.typeset.spelling import Speller
from symnet.typeset.text import text_display
from symnet.typeset.tree import Line, Node, row
from symnet.typeset.typst import typst_display

MAX_UNITS = 8  # wider layers get dots
MAX_MATRIX_COLUMNS = 10  # amsmath's own limit
MAX_TERMS = 2_000  # symbols in one printed equation
_ONE_LINE = 26.0  # ems; a longer derivation takes a line for each step

PRINTERS = {
    "latex": latex_display,
    "typst": typst_display,
    "markdown": markdown_display,
    "html": html_display,
    "text": text_display,
}
GAP_LINE = Line(None, tree.VDOTS)
SOFTMAX_SUMS = sympy.symbols("z_i z_1 z_n")  # the unit's own, the first and the last

Formulas = dict[Nonlinearity, sympy.Expr]  # in terms of Z, or of SOFTMAX_SUMS


def given_by(lhs: sympy.Expr) -> Quantity | None:
    """The quantity on a left side. Entries that are listed there give their whole."""
    if isinstance(lhs, Quantity):
        return lhs
    found = (own for own in sympy.preorder_traversal(lhs) if isinstance(own, Quantity))
    return next((q.entry() for q in found), None)


def _lines(statements: Sequence[Statement], lowering: Lowering, limit: int, width: float) -> Iterator[Line]:
    for statement in statements:
        for at in instances(statement, limit):
            if at is None or statement is GAP:
                yield GAP_LINE
                continue
            lhs = written_out(statement.lhs, limit, at)
            left, about = lowering.lower(lhs), given_by(lhs)
            steps = []
            for side in (*statement.via, statement.rhs):
                right, rounded = lowering.side(written_out(side, limit, at))
                steps.append(
                    row(tree.APPROX if rounded else tree.Sign(statement.relation, "relation"), right)
                )
            if sum(map(measure.width, [left, *steps])) < min(width - 2, _ONE_LINE):
                steps = [row(*steps)]
            yield from (Line(None if n else left, step, about=about) for n, step in enumerate(steps))


def display(statements: Sequence[Statement], lowering: Lowering, width: float, max_units: int) -> list[Line]:
    """The statements with as few dots as the width allows."""
    if any(s.rhs.has(Grid) for s in statements):
        max_units = min(max_units, MAX_MATRIX_COLUMNS)
    wholes = (q for link in lowering.speller.links for q in (link.source, *link.parameters, link.out))
    sizes = {n for q in wholes for n in q.dims if isinstance(n, int)}
    limits = sorted({max_units, 4, 3} | {n for n in sizes if n > 3}, reverse=True)
    lines: list[Line] = []
    for limit in (n for n in limits if n <= max_units):
        if max(printed_terms(s.rhs, limit) for s in statements) <= MAX_TERMS:
            lines = broken(list(_lines(statements, lowering, limit, width)), width)
            # Where there are dots anyway, more of them look better than a matrix on a second line.
            split = any(
                isinstance(i, tree.Half) and i.rows > 2
                for line in lines
                for i in getattr(line.right, "items", ())
            )
            if display_width(lines) <= width and not (split and max(sizes, default=0) > limit):
                return lines
    if not lines:
        raise TooLarge(
            f"even with dots, one equation would have over {MAX_TERMS:,} symbols. "
            "Use the scalar or the compact form."
        )
    signed = (
        replace(line, right=with_product_signs(line.right)) for line in _lines(statements, lowering, 3, width)
    )
    return lines if display_width(lines) <= width else broken(list(signed), width)


def shape_of(q: Quantity, speller: Speller) -> Node:
    """Such as Ω₁ ∈ ℝ^{2×4}."""
    convention, dims = speller.convention, list(q.dims)
    dims[-1] += int(q.folded)
    if len(dims) == 2 and not q.is_weights and convention.has_tokens:
        dims = dims[::-1] if convention.transposes(q) else dims
    elif len(dims) > 2 or (len(dims) == 2 and not q.is_weights):
        if convention.vectors == "batch" and q.role not in SHARED:  # the rest is the same in every book
            dims = [sympy.Symbol("n"), *dims]
    elif convention.is_vector(q):
        dims = [1, dims[1]] if convention.rows else dims[1:]
    elif len(dims) == 2:
        dims = dims[::-1] if convention.sender_first else dims
    elif convention.vectors == "batch" and q.role not in SHARED:
        dims = [sympy.Symbol("n" if isinstance(speller.links[0].source.dims[0], int) else "N"), *dims]
    elif convention.rows:
        dims = [1, *dims]

    reals: Node = tree.Letter("R", "blackboard")
    if dims != [1]:
        reals = tree.Script(
            reals,
            sup=tree.joined((pattern.index_node(speller.layer_number(n)) for n in dims), tree.Sign("×")),
        )
    return row(speller.quantity(q), tree.IN, reals)


def shapes(links: Sequence[Link], speller: Speller, folded: bool) -> list[Line]:
    """One line a layer: the shapes of its weights, bias and units."""
    lines = []
    for link in links:
        parts = [link.weights.fold()] if folded and link.bias else link.parameters
        first, *rest = (shape_of(q, speller) for q in (*parts, link.out))
        assert isinstance(first, tree.Row)
        lines.append(
            Line(
                first.items[0], row(*first.items[1:], *(n for r in rest for n in (tree.COMMA, tree.QUAD, r)))
            )
        )
    return lines


def formula_of(activation: Activation) -> sympy.Expr:
    if not is_joint(activation):
        return elementary(activation)
    own, first, last = (Called(Head(sympy.exp), z) for z in SOFTMAX_SUMS)
    return Ratio(own, Terms(first, Dots(), last))


def formulas_in(links: Sequence[Link]) -> Formulas:
    """What each function in the equations stands for, once each."""
    first = {link.activation: link.function for link in reversed(links)}
    used = dict.fromkeys(link.activation for link in links)
    return {first[own]: formula_of(own) for own in used if own is not None and not is_linear(own)}


def slopes_in(speller: Speller, links: Sequence[Link]) -> Formulas:
    """The derivative of each activation in its textbook shape, once for each way in which it is written."""
    curved = [link for link in links if link.activation is not None and not link.linear and not link.joint]
    functions = {speller.slope_at(link.function, tree.Letter("z")): link.function for link in curved}
    return {function: slope_formula(function, Z) for function in functions.values()}


def softmax_line(formula: sympy.Expr, lowering: Lowering) -> Line:
    _, first, last = map(lowering.lower, SOFTMAX_SUMS)
    sums = tree.joined([first, tree.LDOTS, last], tree.COMMA)
    name = tree.Script(tree.Word("softmax"), tree.Letter("i"))
    left = row(name, tree.Fence(lowering.speller.settings["function.brackets"], sums))
    return Line(left, row(tree.EQUALS, lowering.lower(formula)))


def formula_line(function: Nonlinearity, formula: sympy.Expr, lowering: Lowering) -> Line:
    speller = lowering.speller
    assert function.activation is not None
    if is_joint(function.activation):
        return softmax_line(formula, lowering)
    right = row(tree.EQUALS, lowering.lower(formula))
    if speller.is_generic(function):
        argument = tree.Fence(speller.settings["function.brackets"], tree.Letter("z"))
        right = row(tree.EQUALS, speller.name(function.activation), argument, right)
    return Line(lowering.lower(Applied(function, Z)), right)


def slope_line(function: Nonlinearity, formula: sympy.Expr, lowering: Lowering) -> Line:
    return Line(
        lowering.speller.slope_at(function, tree.Letter("z")), row(tree.EQUALS, lowering.lower(formula))
    )
