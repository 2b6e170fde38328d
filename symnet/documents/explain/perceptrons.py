"""One unit: its boundary, its training trace, separability, and the least-squares line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from string import ascii_uppercase
from typing import Any

import sympy
from sympy import Expr

from symnet.checking import lines as checks
from symnet.checking.dots import require_abridged
from symnet.checking.perceptron import Run, case_holds, rule_holds
from symnet.checking.warrant import CLAIM, NOTHING, given, require
from symnet.derive import perceptron
from symnet.derive.boundary import Solved, solve_boundary
from symnet.derive.forward import plus_bias, unit_sum
from symnet.derive.regression import Fit
from symnet.derive.separability import Verdict
from symnet.derive.writing import written_out
from symnet.documents.blocks import Block, Math, Paragraph, line
from symnet.documents.prose import Inline, in_words, inline, joined, quoted, say
from symnet.documents.subject import Subject, fitted
from symnet.model.network import Network
from symnet.model.nodes import Factors, Minus, Quantity, Ratio, Statement, Terms
from symnet.model.numbers import Numbers
from symnet.typeset import tree
from symnet.typeset.guards import Calculation
from symnet.typeset.measure import width
from symnet.typeset.prose import Prose, Table
from symnet.typeset.tree import Line

_TRACE_ROWS = 24
ZERO = sympy.S.Zero


def _equation(left: tree.Node, rounded: bool, right: tree.Node) -> Line:
    """A long left side goes to the right of the alignment, where lines can break."""
    rest = tree.row(tree.APPROX if rounded else tree.EQUALS, right)
    return Line(left, rest) if width(left) < 14 else Line(None, tree.row(left, rest))


def solved_boundary(s: Subject, values: bool) -> Solved:
    return solve_boundary(s.net, s.convention, s.lowering(values).leaf)


def side_of(solved: Solved, inputs: int) -> str | None:
    """Where class 1 lies, if the numbers say."""
    if solved.variable is None or not solved.pivot.is_Number:
        return None
    sides = ("below", "above") if inputs > 1 and solved.variable.at == (inputs,) else ("left", "right")
    return sides[bool(solved.pivot > 0)]


def _divisions(s: Subject, solved: Solved) -> list[Calculation]:
    """Each number of the solution is minus a weight, or the bias, over the weight of the unknown."""
    assert solved.variable is not None
    link, numbers = s.links[0], s.lowering(values=True)
    pivot = link.weights.entry(1, *solved.variable.at)
    results = {link.weights.entry(1, *x.at): slope for x, slope in solved.slopes.items()}
    if link.bias is not None:
        results[link.bias.entry(1)] = solved.intercept
    return [Calculation.of(value, numbers.filled(Minus(Ratio(q, pivot)))) for q, value in results.items()]


def _condition(s: Subject, weight: Quantity, relation: str) -> Inline:
    """A case that is supposed, not asserted."""
    return inline(s.relation(Statement(weight, ZERO, relation=relation)), NOTHING)


def _where_class_one_lies(s: Subject, solved: Solved) -> Prose:
    assert solved.variable is not None
    n, leaf = s.net.sizes[0], s.lowering(values=True).leaf
    weight, side = s.links[0].weights.entry(1, *solved.variable.at), side_of(solved, n)
    if side is None:
        shape = {1: "point", 2: "line"}.get(n, "plane")
        positive, zero = (_condition(s, weight, relation) for relation in ">=")
        return say(f"results.side.of_any_{shape}", positive=positive, zero=zero)
    larger = side in ("above", "right")
    require(
        larger == checks.class_one_is_larger(solved.total, solved.variable, leaf), "class 1 is on that side"
    )
    if n > 2 and side in ("left", "right"):
        side = "larger" if larger else "smaller"
    name = say("results.side.class_one")
    if s.net.class_names:
        name = say("results.side.labelled", label=quoted(s.net.class_names[1]))
    sign = Statement(weight, ZERO, relation=">" if larger else "<")
    since = inline(s.relation(sign), checks.sign_holds(sign, leaf))
    return say(f"results.side.{side}", sign=since, class_one=name, input=s.symbol(solved.variable))


def boundary_blocks(s: Subject, solved: Solved, values: bool) -> list[Block]:
    if solved.variable is None:
        return [line("results.boundary.none")]
    if values:
        s = s.guarded(_divisions(s, solved))
    link, lowering = s.links[0], s.lowering(values)
    zero = _equation(*lowering.side(written_out(solved.total, s.max_units, {})), s.math(ZERO))
    whole, short = (Statement(solved.variable, solved.right_side(limit)) for limit in (None, s.max_units))
    require_abridged(short, whole)
    shape = say("results.boundary." + solved.shape(s.net.sizes[0]).replace(" ", "_"))
    start = fitted([zero], s.check([Statement(link.pre.entry(1), solved.total)], defining=True))
    already_solved = solved.pivot == 1 and solved.right_side() == Terms(ZERO)
    return [
        *([] if already_solved else [start]),
        s.warranted([short], checks.boundary_holds(solved.total, whole, lowering.leaf), lowering),
        Paragraph(joined(shape, " ", _where_class_one_lies(s, solved))),
    ]


def rule_block(s: Subject) -> Math:
    rule = perceptron.rule(s.links[0], s.convention)
    return s.warranted(rule, rule_holds(rule, s.setting))


def case_row(s: Subject, target: int, output: int, rule: Sequence[Statement]) -> list[Prose]:
    """What the rule comes to for this target and output."""
    case_holds(rule, target, output, s.setting)
    cells = [
        in_words(given(target)),
        in_words(given(output)),
        *(inline(s.relation(own), CLAIM) for own in rule),
    ]
    return [joined(cell) for cell in cells]


def trace_table(s: Subject, run: Run, only_errors: bool = False) -> Table:
    """Every step of a short run; of a long one, the first and last errors."""
    link, places = s.links[0], list[int | None](range(len(run.updates)))
    if only_errors or len(places) > _TRACE_ROWS:
        places = [n for n, own in enumerate(run.updates) if own.output != own.target]
    if len(places) > _TRACE_ROWS:
        places = [*places[:12], None, *places[-4:]]
    header = [
        say("results.perceptron.epoch"),
        *(
            joined(s.symbol(q))
            for q in (link.source, perceptron.TARGET, link.pre.entry(1), link.out.entry(1))
        ),
        *(
            say("results.perceptron.new", symbol=s.symbol(q))
            for q in (link.weights, link.bias)
            if q is not None
        ),
    ]
    rows: list[list[Prose]] = []
    for n in places:
        if n is None:
            rows.append([joined(tree.VDOTS)] * len(header))
            continue
        update = run.updates[n]
        numbers = [*map(given, (update.epoch, update.input, update.target)), *run.row(n).values()]
        cells = [joined(s.cell(number)) for number in numbers]
        if update.output == update.target:
            cells[5:] = [(), ()]
        rows.append(cells[: len(header)])
    return Table(header, rows, "c" * len(header))


def _combination(s: Subject, numbers: Sequence[Fraction]) -> Expr:
    """Σ number × weight + number × bias, without zero terms and factors of 1."""
    link = s.links[0]
    assert link.bias is not None

    def term(number: Fraction, q: Quantity) -> Expr:
        return q if number == 1 else Factors(sympy.Rational(number), q)

    weighted = [term(v, link.weights.entry(1, j)) for j, v in enumerate(numbers[:-1], 1) if v]
    return Terms(
        *(
            part
            for arg in plus_bias(Terms(*weighted), term(numbers[-1], link.bias.entry(1)), s.convention).args
            for part in (arg.args if isinstance(arg, Terms) else [arg])
        )
    )


def line_network(line_numbers: Sequence[Fraction]) -> Network:
    return Network([len(line_numbers) - 1, 1], ["step"], [[line_numbers[:-1]]], [[line_numbers[-1]]])


def separability_blocks(
    s: Subject, x: Numbers, labels: Sequence[int], verdict: Verdict, lettered: bool = False
) -> list[Block]:
    """`s` is a perceptron with as many inputs, in symbols. Among numbered equations, use `lettered`."""
    n = s.net.sizes[0]
    shape = {1: "threshold", 2: "line", 3: "plane"}.get(n, "hyperplane")

    def point(e: int) -> list[Fraction]:
        return [*(x.exact(e, j) for j in range(n)), Fraction(1)]

    if verdict.line is not None:
        own = replace(s, net=line_network(verdict.line), digits=30)
        positive = Statement(unit_sum(own.links[0], 1, own.convention), ZERO, relation=">")
        points = [point(e) for e in range(len(labels))]
        warrant = checks.separation_holds(positive, own.lowering(values=True).leaf, points, labels)
        return [
            line(f"results.separable.{shape}"),
            fitted([Line(None, own.relation(positive, values=True))], warrant),
        ]
    sums = [
        [
            sum(times * point(e)[j] for e, times in verdict.multipliers.items() if labels[e] == label)
            for j in range(n + 1)
        ]
        for label in (1, 0)
    ]
    require(sums[0] == sums[1] and sums[0][-1] > 0, "the inequalities contradict each other")
    exact = replace(s, digits=30)

    def demand(numbers: Sequence[Any], label: int) -> Inline:
        combination = _combination(s, [Fraction(v) for v in numbers])
        inequality = Statement(combination, ZERO, relation=">" if label else "≤")
        return inline(exact.relation(inequality), checks.demand_holds(inequality, numbers, label))

    names = {e: ascii_uppercase[n] if lettered else str(n + 1) for n, e in enumerate(verdict.multipliers)}
    rows = [
        [
            joined("(", quoted(names[e]), ")"),
            joined(exact.cell(given(point(e)[:-1]))),
            joined(given(labels[e])),
            joined(demand(point(e), labels[e])),
        ]
        for e in verdict.multipliers
    ]
    heads = [say("results.inseparable.class"), say("results.inseparable.needs")]
    table = Table([(), joined(s.symbol(s.links[0].source)), *heads], rows, "cccr")
    added, warrant = [], NOTHING
    for label, total in ((1, demand(sums[0], 1)), (0, demand(sums[1], 0))):
        parts = [_multiple(times, names[e]) for e, times in verdict.multipliers.items() if labels[e] == label]
        added.append(Line(tree.joined(parts, tree.PLUS), tree.row(tree.Sign("⇒", "relation"), total)))
        warrant += total.warrant
    return [table, fitted(added, warrant), line(f"results.inseparable.{shape}")]


def _multiple(times: int, label: str) -> tree.Node:
    """Of the inequality with this label."""
    name = tree.Fence("()", tree.Digits(label) if label.isdecimal() else tree.Word(label))
    return tree.row(tree.Digits(str(times)), tree.TIMES, name) if times > 1 else name


def _solving(fit: Fit, i: int, value: Fraction) -> Calculation:
    """Unknown i, from the normal equations as they print."""

    def redo(shown: Mapping[Expr, Expr]) -> Expr:
        matrix = fit.matrix.xreplace(shown)
        return matrix.LUsolve(fit.right.xreplace(shown))[i] if matrix.det() else sympy.nan

    return Calculation(sympy.Rational(value), [*fit.matrix, *fit.right], redo)


def fit_blocks(s: Subject, fit: Fit, x: Numbers, y: Numbers) -> list[Block]:
    """`s` is the fitted unit."""
    link, (weights, bias) = s.links[0], perceptron.start_of(fit.network)
    s = s.guarded([_solving(fit, i, value) for i, value in enumerate([*weights, bias])])
    normal = [
        Statement(_combination(s, [Fraction(v.p, v.q) for v in fit.matrix.row(i)]), fit.right[i])
        for i in range(fit.matrix.rows)
    ]
    lowering, lines = s.lowering(), []
    for equation in normal:
        (left, rough), (right, rounded) = lowering.side(equation.lhs), lowering.side(equation.rhs)
        lines.append(_equation(left, rough or rounded, right))
    solution = [Statement(link.out.entry(1), unit_sum(link, 1, s.convention))]
    return [
        line("results.fit.normal", n=given(len(x.floats))),
        fitted(lines, checks.fit_holds(normal, s.net, x.floats, y.floats)),
        line("results.fit.solution"),
        s.warranted(solution, s.check(solution), s.lowering(values=True)),
    ]
