"""The forward and the backward pass: derived, and worked through with numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from sympy import Expr

from symnet.derive import backward, forward, paths
from symnet.derive.chain import Link
from symnet.derive.exact import Vector, exact_pass
from symnet.derive.step import Rounding, Sheet, Step, entries_of, step
from symnet.derive.writing import instances, shown, written_out
from symnet.documents.blocks import Block, Math, Part, line
from symnet.documents.subject import Subject, fitted, require, require_close
from symnet.model.graph import Highlight
from symnet.model.losses import Loss, step_layer
from symnet.model.network import completed
from symnet.model.nodes import Each, Quantity, Statement
from symnet.model.numbers import Numbers
from symnet.numeric.compile import Compiled, parameters
from symnet.numeric.gradients import parameter_wholes
from symnet.numeric.report import Tally
from symnet.numeric.verification import usual_losses
from symnet.numeric.verify_gradients import TOLERANCE, case_for, compare_backward, sample_case
from symnet.typeset import tree
from symnet.typeset.display import GAP_LINE, slope_definitions
from symnet.typeset.lower import Lowering
from symnet.typeset.numbers import shown_value
from symnet.typeset.prose import listed
from symnet.typeset.tree import Line
from symnet.typeset.worked import calculation, given_line, values_of, worked_layer


def worked_forward(s: Subject, x: Numbers, every_layer: bool = False) -> tuple[list[Block], Vector]:
    """The input, then a display for each layer; and the exact output."""
    found = exact_pass(s.net, x)
    output = found["unit", len(s.links)]
    if not step_layer(s.net):  # at a jump, float64 may rightly fall on the other side
        sizes = max(1.0, *(float(np.abs(v.values).max()) for v in found.values()))
        require_close(
            output.values / Fraction(sizes),
            Compiled(s.net)(x.floats[None, :]) / sizes,
            "the worked example agrees with the compiled network",
            1e-6,
        )
    numbers = Lowering(s.speller, values_of(s.net, found), s.digits)
    layers = [
        worked_layer(link, numbers, s.max_units) if link else [GAP_LINE]
        for link in (s.links if every_layer else s.shown_links())
    ]
    return [fitted([given_line(s.links[0].source, numbers, s.max_units)]), *map(fitted, layers)], output


def lecture_loss(s: Subject) -> Loss:
    """The book's squared error; but cross-entropy for softmax, and for logistic regression."""
    losses = usual_losses(s.net, s.speller.settings["training.squared_loss"])
    return losses[-1] if s.links[-1].joint or len(s.links) == 1 else losses[0]


def backward_statements(s: Subject, form: str, loss: Loss, steps: bool = True) -> list[Statement]:
    """The loss, the steps to its error term where slopes cancel, and the pass."""
    statements = list(backward.FORMS[form](s.links, s.training, loss))
    if steps and backward.cancels(s.links[-1], loss):
        at = 1 + s.training.objective
        (derived,) = backward.cancellation(s.links, replace(s.training, telling=form == "index"), loss)
        repeated = statements[at].lhs == derived.lhs
        statements[at : at + repeated] = [derived]
    return statements


def slope_lines(s: Subject, loss: Loss, first: int = 1) -> list[Line]:
    """The derivative of each activation that the backward pass uses, from layer `first` on."""
    cancels = backward.cancels(s.links[-1], loss)
    return slope_definitions(s.speller, s.links[first - 1 : -1 if cancels else None])


def chain_rule_statements(s: Subject, loss: Loss, mark: Highlight) -> list[Statement]:
    """Checked against the compiled gradient."""
    statements = paths.chain_rule(s.net, s.links, s.training, loss, mark)
    if case := sample_case(completed(s.net, 0), loss, np.random.default_rng(0)):
        compare_backward(case, statements, s.training, tally := Tally(), "")
        require(tally.error <= TOLERANCE, "the chain rule gives the gradient")
    return statements


def significant(digits: int) -> Rounding:
    def rounding(value: Fraction) -> Fraction:
        return Fraction(shown_value(value, digits, exact=False))

    return rounding


def checked_step(
    s: Subject,
    loss: Loss,
    x: Numbers,
    y: Numbers,
    rate: Fraction,
    carry: Rounding | None,
    fixed_biases: bool,
    only_gradients: bool = False,
) -> Step:
    """The step in full precision must agree with the compiled gradients.

    With `carry` it is then made again.
    """
    exact = step(s.net, s.links, s.training, loss, x, y, rate, None, fixed_biases, only_gradients)
    case = case_for(s.net, loss, x.floats[None, :], y.floats[None, :])
    exact_corner = any(
        q.role == "pre" and v == 0 and case.values["pre", q.layer][q.at[0] - 1, 0] != 0
        for q, v in exact.before.values.items()
    )
    for whole, old, gradient in zip(
        parameter_wholes(s.links), parameters(s.net), case.gradients, strict=True
    ):
        if whole in exact.moved and not exact_corner:  # there, float64 may take the other slope
            require_close(
                values_in(exact.after, whole),
                old - float(rate) * gradient,
                "the worked step agrees with the compiled gradients",
                1e-7,
            )
    return exact if carry is None else step(s.net, s.links, s.training, loss, x, y, rate, carry, fixed_biases)


def gradients_by_parameter(done: Step) -> dict[Quantity, Expr]:
    return {
        q.as_role(q.role[1:]): value
        for q, value in done.before.values.items()
        if q.role in ("dweight", "dbias")
    }


def values_in(sheet: Sheet, whole: Quantity) -> Any:
    """An array of SymPy numbers."""
    cells = [sheet.values[whole.entry(*(i + 1 for i in at))] for at in np.ndindex(*whole.dims)]
    return np.array(cells, dtype=object).reshape(whole.dims)


def worked_lines(
    s: Subject, statements: Iterable[Statement], sheet: Sheet, results: Sheet | None = None
) -> list[Line]:
    """Each statement as formula, numbers, result. New values of a parameter are in `results`."""
    numbers, lines = Lowering(s.speller, sheet.leaf, s.digits), []
    for statement in statements:
        for at in instances(statement, s.max_units):
            if at is None:
                lines.append(GAP_LINE)
                continue
            lhs, rhs = (written_out(side, s.max_units, at) for side in (statement.lhs, statement.rhs))
            own = results or sheet
            lines += calculation(
                lhs, rhs, s.lowering(), numbers, own.values[lhs], lhs in own.rounded, statement.relation
            )
    return lines


def worked_layers(s: Subject, links: Sequence[Link], sheet: Sheet) -> list[Block]:
    c = replace(s.training, split=True)
    return [fitted(worked_lines(s, forward.scalar([link], c), sheet)) for link in links]


def _pass(s: Subject, sheet: Sheet, loss: Loss) -> list[Block]:
    total = worked_lines(s, backward.loss_lines(s.links, s.training, loss, Each), sheet)
    return [*worked_layers(s, s.links, sheet), fitted(total)]


def error_terms(s: Subject, done: Step, down_to: int = 1) -> list[Block]:
    """A display for each layer, from the output back: its slopes, then its error terms."""
    scalar, blocks = list(backward.scalar(s.links, s.training, done.loss)), list[Block]()
    for link in reversed(s.links[down_to - 1 :]):
        k = link.out.layer
        slopes = [
            Statement(q, formula)
            for q, formula in done.slopes.items()
            if q.layer == k and q.at[0] in shown(link.units, s.max_units)
        ]
        own = [st for st in scalar if st.lhs.layer == k and st.lhs.role in ("delta", "dunit")]
        blocks.append(fitted(worked_lines(s, [*slopes, *own], done.before)))
    return blocks


def _given(s: Subject, sheet: Sheet, wholes: Sequence[Quantity]) -> list[tree.Node]:
    return [s.is_(q, list(values_in(sheet, q).flat)) for q in wholes]


def step_parts(s: Subject, done: Step) -> list[Part]:
    before, after, links, c = done.before, done.after, s.links, s.training
    total = backward.scalar_of("loss", links)
    scalar, wanted = list(backward.scalar(links, c, done.loss)), [q.as_role(f"d{q.role}") for q in done.moved]
    gradients = [
        fitted(
            worked_lines(s, [st for st in scalar if st.lhs.entry() in wanted and st.lhs.layer == k], before)
        )
        for k in range(len(links), 0, -1)
    ]

    def update(whole: Quantity) -> Statement:
        each = entries_of(whole)
        return replace(each, rhs=backward.update(each.lhs, links, c), relation="←")

    updates = [
        fitted(worked_lines(s, [update(q) for q in done.moved if q.layer == k.out.layer], before, after))
        for k in links
    ]
    given = [
        *_given(s, before, [links[0].source, links[-1].out.as_role("target")]),
        s.is_(rate := backward.scalar_of("rate", links), before.values[rate]),
    ]
    old, new = before.values[total], after.values[total]
    change = "stays at" if new == old else "falls to" if new < old else "rises to"
    notes = " Each result is used as rounded, so last digits may differ from exact work." * bool(before.carry)
    fixed = len(done.moved) < len(parameter_wholes(links))
    return [
        Part(
            "Forward pass and loss", [line("Take {}." + notes, listed(given)), *_pass(s, before, done.loss)]
        ),
        Part("Error terms", error_terms(s, done)),
        Part("Gradients", gradients),
        Part("New weights", [*[line("The biases are held fixed.")] * fixed, *updates]),
        Part(
            "New loss",
            [
                *_pass(s, after, done.loss),
                line(
                    f"The loss {change} {{}}." + " The rate is too large here." * bool(new > old), s.cell(new)
                ),
            ],
        ),
    ]


def chain_rule_numbers(s: Subject, statement: Statement, sheet: Sheet) -> Math:
    """The last line of a chain rule with numbers in it."""
    value: Expr = sheet.value(written_out(statement.rhs, None, {}), s.training)
    lines = calculation(
        statement.lhs,
        written_out(statement.rhs, s.max_units, {}),
        s.lowering(),
        Lowering(s.speller, sheet.leaf, s.digits),
        value if value.is_Rational else value.evalf(30),
        formula_shown=False,
    )
    return fitted(lines)
