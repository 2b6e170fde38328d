"""The forward and the backward pass: derived, and worked through with numbers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any

from sympy import Expr

from symnet.checking import activations, worked
from symnet.checking.passes import result_in, values_in
from symnet.checking.warrant import DEFINITION, NOTHING, Warrant, given
from symnet.derive import backward, forward
from symnet.derive.chain import Link, parameters_of
from symnet.derive.exact import Sheet
from symnet.derive.step import Step, entries_of
from symnet.derive.writing import instances, shown, with_index, written_out
from symnet.documents.blocks import Block, Math, Part, line
from symnet.documents.explain import functions
from symnet.documents.prose import listed, say
from symnet.documents.subject import Subject, fitted
from symnet.formats.words import phrase
from symnet.model.losses import Loss
from symnet.model.nodes import GAP, Dots, Quantity, Repeated, Statement
from symnet.model.numbers import Numbers
from symnet.model.roles import GRADIENT_BY, GRADIENT_OF, Role, family, is_gradient_of_a_parameter
from symnet.numeric.verification import usual_losses
from symnet.typeset import tree
from symnet.typeset.display import GAP_LINE, slopes_in
from symnet.typeset.guards import READABLE_GUARDS, Calculation
from symnet.typeset.rounding import printed_network, printed_numbers
from symnet.typeset.tree import Line
from symnet.typeset.worked import calculation, given_line

CARRIED = "remarks.carried"
_NO_ERROR_TERMS = (Role.LOSS, Role.OBJECTIVE, Role.WEIGHT_GRADIENT, Role.BIAS_GRADIENT)


@dataclass(frozen=True)
class Working:
    """One printed line. The result of an update is on another sheet than its operands."""

    statement: Statement
    in_full: Callable[[], Expr]  # the formula without dots
    operands: Sheet
    results: Sheet

    @property
    def result(self) -> Expr:
        return self.results.leaf(self.statement.lhs)


def _workings(
    s: Subject, statements: Iterable[Statement], sheet: Sheet, updated: Sheet | None = None
) -> Iterator[Working | None]:
    """None stands for lines that are left out."""
    for statement in statements:
        for at in instances(statement, s.max_units):
            if at is None or statement is GAP:
                yield None
                continue
            lhs, rhs = (written_out(side, s.max_units, at) for side in (statement.lhs, statement.rhs))
            results = updated if updated and statement.relation == "←" else sheet
            in_full = partial(written_out, statement.rhs, None, at)
            yield Working(Statement(lhs, rhs, relation=statement.relation), in_full, sheet, results)


def _guarded(s: Subject, workings: Iterable[Working | None]) -> Subject:
    calculations = []
    for working in filter(None, workings):
        numbers = replace(s.lowering(), leaf=working.operands.leaf)
        calculations.append(Calculation.of(working.result, numbers.filled(working.statement.rhs)))
    return s.guarded(calculations, READABLE_GUARDS)


def _redone(s: Subject, working: Working) -> Warrant:
    printed, sheet = working.statement, working.operands
    if not printed.rhs.has(Dots):
        worked.require_redoable(printed.rhs, working.result, replace(s.lowering(), leaf=sheet.leaf))
    return worked.line_holds(working.in_full(), working.result, sheet.leaf, working.results.carry)


def _require_formulas(s: Subject, statements: Sequence[Statement], sheet: Sheet) -> None:
    """A slope's formula is that of one case, so it is checked at its own point. The others hold anywhere."""
    slopes = [own for own in statements if own is not GAP and own.lhs.role == Role.SLOPE]
    s.check(own for own in statements if own not in slopes)
    for own in slopes:
        activation = s.net.activations[own.lhs.layer - 1]
        activations.case_holds(
            activation, own.rhs, own.lhs.as_role(Role.PRE), sheet.leaf(own.lhs.as_role(Role.PRE))
        )


def worked_lines(
    s: Subject, statements: Iterable[Statement], sheet: Sheet, updated: Sheet | None = None
) -> Math:
    """Each statement as formula, numbers, result. New values of a parameter are in `updated`."""
    _require_formulas(s, statements := list(statements), sheet)
    numbers, lines, warrant = replace(s.lowering(), leaf=sheet.leaf), [], NOTHING
    for working in _workings(s, statements, sheet, updated):
        if working is None:
            lines.append(GAP_LINE)
            continue
        own = working.statement
        rounded = own.lhs in working.results.rounded
        lines += calculation(own.lhs, own.rhs, s.lowering(), numbers, working.result, rounded, own.relation)
        warrant += _redone(s, working)
    return fitted(lines, warrant)


def numbered_lines(s: Subject, statements: list[Statement], sheet: Sheet, first: int = 1) -> Math:
    """Numbers alone. Only the arithmetic is claimed, since a formula may be wrong on purpose."""
    filled, lines, warrant = replace(s.lowering(), leaf=sheet.leaf), [], NOTHING
    for n, statement in enumerate(statements, first):
        q = statement.lhs
        (own,) = calculation(
            q, statement.rhs, s.lowering(), filled, sheet.values[q], q in sheet.rounded, formula_shown=False
        )
        assert own.left is not None
        lines.append(Line(tree.Fence("()", tree.Digits(str(n))), tree.row(tree.QUAD, own.left, own.right)))
        warrant += worked.line_holds(statement.rhs, sheet.values[q], sheet.leaf, sheet.carry)
    return fitted(lines, warrant)


def _unit_by_unit(s: Subject, link: Link) -> list[Statement]:
    """Each unit's sum and then its output; but softmax needs every sum first."""
    statements = list(forward.scalar([link], replace(s.convention, split=True)))
    if link.joint:
        return statements
    steps, statements = statements[: len(link.steps)], statements[len(link.steps) :]
    regrouped = steps
    for settings in zip_longest(*(instances(own, s.max_units) for own in statements)):
        if not any(at is not None for at in settings):
            regrouped.append(GAP)
        regrouped += [_at(own, at) for own, at in zip(statements, settings, strict=True) if at is not None]
    return regrouped


def _at(statement: Statement, at: Mapping[Expr, Any]) -> Statement:
    lhs, rhs = statement.lhs, statement.rhs
    for index, value in at.items():
        lhs, rhs = with_index(lhs, index, value), with_index(rhs, index, value)
    return Statement(lhs, rhs, tuple(pair for pair in statement.over if pair[0] not in at))


def as_printed(s: Subject, x: Numbers) -> tuple[Subject, Numbers]:
    """Carried work starts from the numbers that the reader sees."""
    return replace(s, net=printed_network(s.net, s.digits)), printed_numbers(x, s.digits)


def worked_forward(s: Subject, sheet: Sheet, links: Sequence[Link | None]) -> list[Block]:
    """The input, then a display for each layer."""
    layers = [_unit_by_unit(s, link) if link else [GAP] for link in links]
    s = _guarded(s, _workings(s, (statement for layer in layers for statement in layer), sheet))
    inputs = given_line(s.links[0].source, replace(s.lowering(), leaf=sheet.leaf), s.max_units)
    return [fitted([inputs], DEFINITION), *(worked_lines(s, layer, sheet) for layer in layers)]


def lecture_loss(s: Subject) -> Loss:
    """The book's squared error; but cross-entropy for softmax, and for logistic regression."""
    losses = usual_losses(s.net, s.speller.settings["training.squared_loss"])
    return losses[-1] if s.links[-1].joint or len(s.links) == 1 else losses[0]


def backward_statements(s: Subject, form: str, loss: Loss, steps: bool = True) -> list[Statement]:
    """The loss, the steps to its error term where slopes cancel, and the pass."""
    statements = list(backward.FORMS[form](s.links, s.convention, loss))
    if steps and backward.cancels(s.links[-1], loss):
        at = 1 + s.convention.objective
        (derived,) = backward.cancellation(
            s.links, replace(s.convention, letter_marks_layer=form == "index"), loss
        )
        repeated = statements[at].lhs == derived.lhs
        statements[at : at + repeated] = [derived]
    return statements


def slope_lines(s: Subject, loss: Loss, first: int = 1) -> tuple[list[Line], Warrant]:
    """The derivative of each activation that the backward pass uses, from layer `first` on."""
    cancels = backward.cancels(s.links[-1], loss)
    return functions.slope_lines(s, slopes_in(s.speller, s.links[first - 1 : -1 if cancels else None]))


def slope_blocks(s: Subject, loss: Loss, first: int = 1) -> list[Block]:
    lines, warrant = slope_lines(s, loss, first)
    return [fitted(lines, warrant)] if lines else []


def gradients_by_parameter(done: Step) -> dict[Quantity, Expr]:
    return {
        q.as_role(GRADIENT_BY[q.role]): value
        for q, value in done.before.values.items()
        if is_gradient_of_a_parameter(q.role)
    }


def worked_layers(s: Subject, links: Sequence[Link], sheet: Sheet) -> list[Block]:
    convention = replace(s.convention, split=True)
    return [worked_lines(s, forward.scalar([link], convention), sheet) for link in links]


def _pass(s: Subject, sheet: Sheet, loss: Loss) -> list[Block]:
    total = worked_lines(s, backward.loss_lines(s.links, s.convention, loss, Repeated), sheet)
    return [*worked_layers(s, s.links, sheet), total]


def _shown_slopes(s: Subject, done: Step) -> list[Statement]:
    return [
        Statement(q, formula)
        for q, formula in done.slopes.items()
        if all(i in shown(size, s.max_units) for i, size in zip(q.at, q.dims, strict=True))
    ]


def error_terms(s: Subject, done: Step, down_to: int = 1) -> list[Block]:
    """A display for each layer, from the output back: its slopes, then its error terms."""
    scalar, blocks = list(backward.FORMS["scalar"](s.links, s.convention, done.loss)), list[Block]()
    for link in reversed(s.links[down_to - 1 :]):
        k = link.out.layer
        slopes = [own for own in _shown_slopes(s, done) if own.lhs.layer == k]
        errors = [own for own in scalar if own.lhs.layer == k and family(own.lhs.role) not in _NO_ERROR_TERMS]
        if errors:  # no gradient needs those of a first layer without weights
            blocks.append(worked_lines(s, [*slopes, *errors], done.before))
    return blocks


def _given(s: Subject, sheet: Sheet, wholes: Sequence[Quantity]) -> list[tree.Node]:
    return [s.equals(q, given(list(values_in(sheet, q).flat))) for q in wholes]


def _updates(s: Subject, whole: Quantity) -> list[Statement]:
    each = entries_of(whole)
    return [
        replace(own, over=each.over, listed=True) for own in backward.update(each.lhs, s.links, s.convention)
    ]


def _guarded_for(s: Subject, done: Step) -> Subject:
    forward_pass = list(forward.scalar(s.links, replace(s.convention, split=True)))
    slopes = _shown_slopes(s, done)
    updates = [statement for whole in done.moved for statement in _updates(s, whole)]
    first = [*forward_pass, *slopes, *backward.FORMS["scalar"](s.links, s.convention, done.loss), *updates]
    second = [*forward_pass, *backward.loss_lines(s.links, s.convention, done.loss, Repeated)]
    return _guarded(s, [*_workings(s, first, done.before, done.after), *_workings(s, second, done.after)])


def step_parts(s: Subject, done: Step) -> list[Part]:
    s = _guarded_for(s, done)
    before, after, links, convention = done.before, done.after, s.links, s.convention
    total = backward.scalar_of(Role.LOSS, links)
    scalar, wanted = (
        list(backward.FORMS["scalar"](links, convention, done.loss)),
        [q.as_role(GRADIENT_OF[q.role]) for q in done.moved],
    )
    gradients, updates = list[Block](), list[Block]()
    for k in dict.fromkeys(q.layer for q in done.moved):
        own = [st for st in scalar if st.lhs.entry() in wanted and st.lhs.layer == k]
        gradients.insert(0, worked_lines(s, own, before))
        own = [st for q in done.moved if q.layer == k for st in _updates(s, q)]
        updates.append(worked_lines(s, own, before, after))
    if len(done.moved) < len(parameters_of(links)):
        updates.insert(0, line("results.step.fixed_biases"))
    start = [
        *_given(s, before, [links[0].source, links[-1].out.as_role(Role.TARGET)]),
        s.equals(rate := backward.scalar_of(Role.RATE, links), given(before.values[rate])),
    ]
    opening = [line("results.step.start", values=listed(start), loss=say(f"common.losses.{done.loss.name}"))]
    if before.rounded or after.rounded:
        opening.append(line(CARRIED))
    closing = line(_verdict(before.values[total], after.values[total]), value=s.cell(result_in(after, total)))
    return [
        Part(phrase("results.step.titles.forward"), [*opening, *_pass(s, before, done.loss)]),
        Part(phrase("results.step.titles.errors"), error_terms(s, done)),
        Part(phrase("results.step.titles.gradients"), gradients),
        Part(phrase("results.step.titles.weights"), updates),
        Part(phrase("results.step.titles.loss"), [*_pass(s, after, done.loss), closing]),
    ]


def _verdict(old: Expr, new: Expr) -> str:
    if new > old:
        return "results.step.rises"
    return "results.step.stays" if new == old else "results.step.falls"


def chain_rule_numbers(s: Subject, statement: Statement, sheet: Sheet) -> Math:
    """The last line of a chain rule with numbers in it."""
    value: Expr = sheet.value(written_out(statement.rhs, None, {}))
    result = value if value.is_Rational else value.evalf(30)
    formula = written_out(statement.rhs, s.max_units, {})
    s = s.guarded([Calculation.of(result, replace(s.lowering(), leaf=sheet.leaf).filled(formula))])
    numbers = replace(s.lowering(), leaf=sheet.leaf)
    s.check([statement])
    warrant = worked.line_holds(
        written_out(statement.rhs, None, {}), sheet.leaf(statement.lhs), sheet.leaf, None
    )
    if not formula.has(Dots):
        worked.require_redoable(formula, result, numbers)
    return fitted(
        calculation(statement.lhs, formula, s.lowering(), numbers, result, formula_shown=False), warrant
    )
