"""Questions on the forward pass: work it through, say which ReLUs are active, find the mistake in it."""

from dataclasses import replace
from functools import partial

import numpy as np
from sympy import Expr

from symnet.checking.answers import Sought
from symnet.checking.scene import scene_at
from symnet.checking.warrant import given, require
from symnet.derive import forward
from symnet.derive.exact import Sheet, forward_sheet
from symnet.derive.writing import written_out
from symnet.documents.blocks import Block, Paragraph, line
from symnet.documents.exercises.draws import Values, Variant, values_for
from symnet.documents.exercises.question import (
    Answer,
    Ask,
    Question,
    choice,
    numbers,
    of_wrong_networks,
    rounded,
    unsuitable_unless,
    value_of,
)
from symnet.documents.explain.passes import numbered_lines, worked_layers
from symnet.documents.prose import Inline, quoted, say
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.network import Network
from symnet.model.nodes import Quantity, Statement
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.mistakes import FORMULA_MISTAKES, Mistake, Slip, wrong_formulas

_MOST_OUTPUTS = 3
_VISIBLE = 0.05  # a planted mistake changes its line's result by at least this


def stated(s: Subject, q: Quantity, values: Numbers) -> Inline:
    return s.equals(
        q.entry(1) if q.dims == (1,) else q, given([values.exact(j) for j in range(len(values.floats))])
    )


def _take(s: Subject, x: Numbers) -> Paragraph:
    return line("sheets.forward.task", input=stated(s, s.links[0].source, x))


def _value(values: Values, q: Quantity) -> float:
    return float(values[q.role, q.layer][q.at[0] - 1])


def forward_pass(v: Variant) -> Question:
    s, (x, values) = v.s, v.input()
    first, last, sheet = s.links[0], s.links[-1], forward_sheet(s.net, x, rounded)
    wanted = [last.out.entry(i) for i in range(1, min(last.units, _MOST_OUTPUTS) + 1)]
    if first is not last:
        wanted.insert(0, first.out.entry(v.one_of(np.flatnonzero(values[Role.UNIT, 1]).tolist()) + 1))
    elif not last.linear:
        wanted.insert(0, last.pre.entry(1))

    def ask(q: Quantity) -> Ask:
        mistakes = of_wrong_networks(s.net, lambda wrong: _value(values_for(wrong, x), q))
        return value_of(
            s, "sheets.forward.ask", Sought(q, scene_at(s.net, x.floats)), sheet.values[q], mistakes
        )

    return Question([_take(s, x)], list(map(ask, wanted)), worked_layers(s, s.links, sheet))


def relu_layers(net: Network) -> list[int]:
    return [k for k, activation in enumerate(net.activations, 1) if activation.name == "relu"]


def active(v: Variant) -> Question:
    s, layers = v.s, relu_layers(v.s.net)
    x, values = v.input(lambda found: any((found[Role.PRE, k] < 0).any() for k in layers))

    def named(found: Values) -> Inline | str:
        units = [
            s.links[k - 1].out.entry(int(i) + 1)
            for k in layers
            for i in np.flatnonzero(found[Role.PRE, k] > 0)
        ]
        return s.symbol(*units) if units else "none"

    mistakes = of_wrong_networks(s.net, lambda wrong: named(values_for(wrong, x)))
    ask = choice(say("sheets.active.ask"), named(values), mistakes)
    unsuitable_unless(ask.wrong)
    sheet = forward_sheet(s.net, x, rounded)
    worked = {(Role.PRE, k): sheet.vector(s.links[k - 1].pre).values for k in layers}
    require(named(worked) == named(values), "the active units are those of the worked solution")
    return Question([_take(s, x)], [ask], worked_layers(s, s.links[: layers[-1]], sheet))


def mistake(v: Variant) -> Question:
    """One line has a usual mistake, and the later ones follow rightly from it."""
    s, (x, values) = v.s, v.input()
    right: list[Statement] = []
    plantable: list[tuple[int, Slip, str, Expr]] = []
    for link in s.links:
        units = range(1, link.units + 1)
        by_unit = [
            forward.unit_lines(link, i, forward.unit_sum(link, i, s.convention), split=False) for i in units
        ]
        plantable += [
            (len(right) + i - 1, name, words, written_out(wrong, None, {}))
            for i in units
            for name, words, wrong in wrong_formulas(s.links, link, i, s.convention, computable=True)
        ]
        right += [
            Statement(q, written_out(rhs, None, {}))
            for group in zip(*by_unit, strict=True)
            for q, rhs in group
        ]

    def worked(statements: list[Statement]) -> Sheet:
        sheet = replace(start, values=dict(start.values), rounded=set())
        sheet.work(statements)
        return sheet

    start = forward_sheet(s.net, x, rounded)
    s.check(right)
    true = worked(right)
    visible = [p for p in plantable if abs(true.value(p[3]) - true.values[right[p[0]].lhs]) > _VISIBLE]
    kind = v.one_of(dict.fromkeys(name for _, name, _, _ in visible))
    at, _, words, formula = v.one_of(p for p in visible if p[1] == kind)
    q = right[at].lhs
    shown = [*right[:at], Statement(q, formula), *right[at + 1 :]]
    sheet = worked(shown)
    faulty = [n for n, own in enumerate(shown, 1) if own not in right]
    others = [
        Answer(say(f"{name.table}.name"), name, phrase(f"{name.table}.absent", n=at + 1, what=words))
        for name in FORMULA_MISTAKES
        if name != kind
    ]
    asks = [
        numbers(s, say("sheets.mistake.ask_line"), at + 1, faulty),
        Ask(say("sheets.mistake.ask_kind"), Answer(say(f"{kind.table}.name"), kind), others),
        numbers(
            s,
            say("sheets.mistake.ask_result"),
            true.values[q],
            _value(values, q),
            [Mistake(kind, words, partial(float, sheet.values[q]))],
        ),
    ]
    several = len(shown) > 1
    task = "sheets.mistake.task" if several else "sheets.mistake.task_one_line"
    prompt = line(task, input=stated(s, s.links[0].source, x))
    solution: list[Block] = [
        line("sheets.mistake.how", n=given(at + 1), what=quoted(words)),
        numbered_lines(s, [right[at]], true, at + 1),
    ]
    return Question([prompt, numbered_lines(s, shown, sheet)], asks[not several :], solution)
