"""A network's function: its pieces, its error against another, its counts, its activations."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from symnet.checking import activations, counts
from symnet.checking import lines as straight
from symnet.checking.warrant import NOTHING, Number, Warrant, require_close
from symnet.derive.chain import Link
from symnet.derive.counts import regions
from symnet.derive.pieces import Piece, interpolating, sampled
from symnet.derive.slopes import slope_at_corner, slope_formula
from symnet.derive.writing import shown
from symnet.documents.blocks import Block, Math, fixed, line
from symnet.documents.explain.matrices import shape_node
from symnet.documents.prose import Inline, inline, joined, quoted, say
from symnet.documents.subject import Subject, fitted
from symnet.model.activations import Activation, Z, is_joint, kind_of
from symnet.model.network import Network, is_dense_chain, layers_of
from symnet.model.nodes import Factors, Minus, Nonlinearity, Quantity, Terms
from symnet.numeric.compile import Compiled
from symnet.typeset import tree
from symnet.typeset.display import (
    GAP_LINE,
    Formulas,
    formula_line,
    formula_of,
    formulas_in,
    slope_line,
    softmax_line,
)
from symnet.typeset.prose import Prose, Table
from symnet.typeset.spelling import activation_name, name_of
from symnet.typeset.tree import Line

_MOST_PIECES = 10
_MOST_FORMULAS = 16
_ERROR_POINTS = 2001
_LESS, _AT_MOST = tree.Sign("<", "relation"), tree.Sign("≤", "relation")


def _piece_formula(piece: Piece, x: Quantity) -> sympy.Expr:
    slope, intercept = sympy.Rational(piece.slope), sympy.Rational(piece.intercept)
    if slope == 0:
        return Terms(intercept)
    term = {1: x, -1: Minus(x)}.get(slope, Factors(slope, x))
    return Terms(term, intercept) if intercept else Terms(term)


def _bounds(x: tree.Node, start: tree.Node | None, end: tree.Node | None, closed: bool) -> tree.Node:
    if start and not end:
        return tree.row(x, tree.Sign("≥", "relation"), start)
    left = [start, _AT_MOST] if start else []
    right = [_AT_MOST if closed else _LESS, end] if end else []
    return tree.row(*left, x, *right)


def pieces_block(s: Subject, pieces: Sequence[Piece], output: int = 1) -> Math:
    """The formula in cases."""
    x, lowering = s.links[0].source.entry(1), s.lowering()
    rows: list[tuple[tree.Node, tree.Node]] = []
    cases = []
    for n in range(len(pieces)) if len(pieces) <= _MOST_PIECES else [0, 1, 2, None, -2, -1]:
        if n is None:
            rows.append((tree.VDOTS, tree.Row(())))
            continue
        formula, ends = _piece_formula(pieces[n], x), (pieces[n].start, pieces[n].end)
        cases.append((formula, *ends))
        start, end = (lowering.lower(sympy.Rational(v)) if math.isfinite(v) else None for v in ends)
        rows.append(
            (lowering.lower(formula), _bounds(s.math(x), start, end, closed=n in (-1, len(pieces) - 1)))
        )
    whole_line = len(pieces) == 1 and not math.isfinite(pieces[0].start)
    right = tree.row(
        tree.APPROX if lowering.rounded else tree.EQUALS,
        rows[0][0] if whole_line else tree.Cases(tuple(rows)),
    )
    return fixed(
        [Line(s.math(s.links[-1].out.entry(output)), right)], straight.pieces_hold(cases, s.net, output)
    )


def _grid(units: int, low: Fraction, high: Fraction) -> Any:
    """With at least 8 points between knots."""
    return np.linspace(float(low), float(high), units * 2 * max(4, _ERROR_POINTS // (2 * units)) + 1)


def largest_error(function: Callable[[float], Any], fit: tuple[Network, float], *ends: Fraction) -> Number:
    net, error = fit
    return straight.largest_error(error, function, _grid(net.sizes[1], *ends), net.sizes[1])


def target_function(s: Subject, formula: sympy.Expr, function: Callable[[float], Any]) -> Inline:
    return inline(s.math(formula), straight.function_holds(formula, function))


def cuts(s: Subject, formula: sympy.Expr, units: sympy.Symbol) -> Inline:
    return inline(s.math(formula), counts.cuts_hold(formula, units))


def interpolation(
    function: Callable[[float], Any], units: int, low: Fraction, high: Fraction
) -> tuple[Network, float]:
    """The network, and its largest error on a fine grid."""
    net, x = interpolating(function, units, low, high), _grid(units, low, high)
    between = (len(x) - 1) // units
    truth, found = np.array([sampled(function, value) for value in x.tolist()]), Compiled(net)(x)[:, 0]
    require_close(found[::between], truth[::between], "the network meets the function at every knot", 1e-6)
    return net, float(np.abs(found - truth).max())


def big_number(s: Subject, number: Number) -> Inline:
    if not 10**4 <= number.value < 10**12:
        return s.cell(number)
    return inline(tree.joined(map(tree.Digits, f"{number.value:,}".split(",")), tree.THIN), number.warrant)


def weights_shape(s: Subject, weights: Quantity) -> Inline:
    turned = s.convention.sender_first and len(weights.dims) == 2
    shape = weights.dims[::-1] if turned else weights.dims
    return inline(shape_node(*shape), counts.shape_holds(shape, weights, s.convention))


def shapes_of(s: Subject, links: Sequence[Link], turned: Sequence[Link] = ()) -> Inline:
    """Those `turned` have their rows and columns swapped, as in a wrong answer."""
    shapes = [weights_shape(s, link.weights) for link in links]
    written = (
        tree.row(*own.items[:: -1 if link in turned else 1]) for link, own in zip(links, shapes, strict=True)
    )
    warrant = NOTHING if turned else sum((own.warrant for own in shapes), NOTHING)
    return inline(tree.joined(written, tree.row(tree.COMMA, tree.QUAD)), warrant)


def _count_rows(s: Subject, k: int) -> list[list[Prose]]:
    """One for each part of the layer, such as its queries. A matrix has all its heads."""
    link, layer, rows = s.links[k - 1], layers_of(s.net)[k - 1], list[list[Prose]]()
    for part in layer.parts:
        weights = bias = say("results.counts.none")
        if part.weights:
            whole = Quantity(part.roles[0], link.out.layer, part.weights)
            stored = Quantity(whole.role, whole.layer, part.stored[whole.role])
            weights = joined(s.symbol(whole), ": ", weights_shape(s, stored))
        if part.bias:
            whole = Quantity(part.roles[1], link.out.layer, part.bias)
            biases = counts.entries(math.prod(part.bias), link, whole.role)
            bias = joined(s.symbol(whole), ": ", s.cell(biases))
        total = counts.entries(sum(map(math.prod, part.stored.values())), link, *part.shapes)
        rows.append([() if rows else joined(s.symbol(link.out)), weights, bias, joined(big_number(s, total))])
    return rows


def count_table(s: Subject) -> Table:
    rows: list[list[Prose]] = []
    for k in shown(len(s.links), 8):
        rows += [[joined(tree.VDOTS)] * 4] if k is None else _count_rows(s, k)
    total = big_number(s, counts.parameters(s.net.parameter_count, s.links))
    rows.append([say("results.counts.total"), (), (), joined(total)])
    return Table(
        [
            say("results.counts.into"),
            say("results.counts.weights"),
            say("results.counts.biases"),
            say("results.counts.parameters"),
        ],
        rows,
        "lllr",
    )


def count_blocks(s: Subject) -> list[Block]:
    blocks: list[Block] = [count_table(s)]
    if is_dense_chain(s.net) and (found := regions(s.net)):
        key = "results.regions.most" if found[1] == "at most" else "results.regions.reached"
        number = big_number(s, counts.regions(*found, s.net))
        blocks.append(line(key if s.links[-1].linear else f"{key}_before", n=number))
    return blocks


def _lines_of(
    s: Subject, formulas: Formulas, write: Callable[..., Line], check: Callable[..., Warrant]
) -> tuple[list[Line], Warrant]:
    lines, warrant, pairs = [], NOTHING, list(formulas.items())
    for n in shown(len(pairs), _MOST_FORMULAS):
        if n is None:
            lines.append(GAP_LINE)
            continue
        function, formula = pairs[n - 1]
        lines.append(write(function, formula, s.lowering()))
        warrant += check(function.activation, formula)
    return lines, warrant


def slope_lines(s: Subject, slopes: Formulas) -> tuple[list[Line], Warrant]:
    return _lines_of(s, slopes, slope_line, activations.slope_holds)


def definitions(s: Subject) -> list[Block]:
    """What each function in the equations stands for."""
    lines, warrant = _lines_of(s, formulas_in(s.links), formula_line, activations.formula_holds)
    return [fitted(lines, warrant)] if lines else []


def activation_lines(s: Subject, activation: Activation, slope: bool = True) -> Math:
    """Its definition and derivative, under its own name."""
    formula = formula_of(activation)
    warrant = activations.formula_holds(activation, formula)
    if is_joint(activation):
        return fitted([softmax_line(formula, s.lowering())], warrant)
    unlike = Network([1, 1, 1, 1], [activation, "softmax", "linear"])  # such layers go by their names
    named = replace(s, net=unlike).lowering()
    name, argument = (
        named.speller.name(activation),
        tree.Fence(s.speller.settings["function.brackets"], tree.Letter("z")),
    )
    lines = [Line(tree.row(name, argument), tree.row(tree.EQUALS, named.lower(formula)))]
    if slope:
        kind = kind_of(activation)
        jumps = kind is not None and kind.jumps
        shape = sympy.S.Zero if jumps else slope_formula(Nonlinearity(activation, 1), Z)
        right = tree.row(tree.EQUALS, named.lower(shape))
        if jumps:
            right = tree.row(right, tree.QUAD, named.condition(sympy.Ne(Z, 0)))
        lines.append(Line(tree.row(tree.meaning(tree.Script(name, primes=1), "slope"), argument), right))
        warrant += activations.slope_holds(activation, shape)
    return fitted(lines, warrant)


def activation_inline(s: Subject, activation: Activation) -> Inline:
    formula, argument = (
        formula_of(activation),
        tree.Fence(s.speller.settings["function.brackets"], tree.Letter("z")),
    )
    written = tree.row(name_of(activation), argument, tree.EQUALS, s.math(formula))
    return inline(written, activations.formula_holds(activation, formula))


def corners(s: Subject, chosen: Sequence[Activation]) -> list[Block]:
    """A slope at a corner is chosen, not derived."""
    return [
        line(
            "remarks.backward.corner",
            activation=s.speller.name(activation),
            slope=s.cell(activations.slope_at(activation, sympy.S.Zero, slope)),
        )
        for activation in dict.fromkeys(chosen)
        if (slope := slope_at_corner(activation)) is not None
    ]


def use_table(chosen: Sequence[Activation]) -> Table:
    rows = [
        [joined(quoted(activation_name(a))), say(f"activations.{a.name}.use")] for a in chosen if kind_of(a)
    ]
    return Table([say("results.uses.activation"), say("results.uses.use")], rows, "lp")
