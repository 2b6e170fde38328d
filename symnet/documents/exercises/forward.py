"""Questions on the forward pass: work it through, and say which ReLUs are active."""

from collections.abc import Iterable
from functools import cache, partial

import numpy as np

from symnet.checking.answers import Sought
from symnet.checking.scene import scene_at
from symnet.checking.warrant import given, require
from symnet.derive.exact import Sheet, each_entry, forward_sheet
from symnet.documents.blocks import Paragraph, line
from symnet.documents.exercises.draws import Values, Variant, live_units, value_in, values_for
from symnet.documents.exercises.question import (
    Ask,
    Draft,
    Question,
    choice,
    of_wrong_networks,
    reached,
    rounded,
    unsuitable_unless,
    value_of,
)
from symnet.documents.explain.by_hand import brief_layers, given_tensor
from symnet.documents.explain.passes import worked_layers
from symnet.documents.prose import Inline, listed, say
from symnet.documents.subject import Subject
from symnet.model.network import Network
from symnet.model.nodes import Quantity
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.typeset.prose import Prose

_MOST_OUTPUTS = 3


def stated(s: Subject, q: Quantity, values: Numbers) -> Inline:
    numbers = [values.exact(j) for j in range(len(values.floats))]
    if len(q.dims) > 1:
        return given_tensor(s, q, numbers)
    return s.equals(q.entry(1) if q.dims == (1,) else q, given(numbers))


def _take(s: Subject, x: Numbers) -> Paragraph:
    return line("sheets.forward.task", input=stated(s, s.links[0].source, x))


def results(s: Subject, entries: Iterable[Quantity], sheet: Sheet, values: Values) -> Prose:
    """A step of the marking scheme."""
    return listed([reached(s, q, sheet.values[q], value_in(values, q)) for q in entries])


def steps_to(s: Subject, q: Quantity, sheet: Sheet, values: Values, earlier: list[Quantity]) -> list[Prose]:
    """What `q` is computed from, beyond the `earlier` parts and what they took."""
    link, first = s.links[q.layer - 1], max((own.layer for own in earlier), default=1)
    working = (k for k in s.links[first - 1 : q.layer - 1] if k.layer.has_weights or not k.linear)
    steps = [[own for own in each_entry(k.out) if own not in earlier] for k in working]
    if q.role == Role.UNIT and not link.linear:
        steps.append([own for own in [link.pre.entry(*q.at)] if own not in earlier])
    return [results(s, entries, sheet, values) for entries in steps if entries]


def draft_forward_pass(v: Variant) -> Draft:
    s, (x, values) = v.s, v.input()
    first, last = s.links[0], s.links[-1]
    wanted = [last.out.entry(i) for i in range(1, min(last.units, _MOST_OUTPUTS) + 1)]
    if first is not last:
        wanted.insert(0, first.out.entry(v.one_of(np.flatnonzero(values[Role.UNIT, 1]).tolist()) + 1))
    elif not last.linear:
        wanted.insert(0, last.pre.entry(1))
    answers = [value_in(values, q) for q in wanted]
    return Draft(answers, sum(live_units(values)), partial(forward_pass, s, x, values, wanted))


def forward_pass(s: Subject, x: Numbers, values: Values, wanted: list[Quantity]) -> Question:
    sheet, scene = forward_sheet(s.net, x, rounded), scene_at(s.net, x.floats)
    wrong_pass = cache(partial(values_for, x=x))

    def ask(n: int, q: Quantity) -> Ask:
        mistakes = of_wrong_networks(s.net, lambda wrong: value_in(wrong_pass(wrong), q))
        found = value_of(s, "sheets.forward.ask", Sought(q, scene), sheet.values[q], mistakes)
        return found.after(*steps_to(s, q, sheet, values, wanted[:n]))

    asks = [ask(n, q) for n, q in enumerate(wanted)]
    return Question([_take(s, x)], asks, worked_layers(s, s.links, sheet))


def relu_layers(net: Network) -> list[int]:
    return [k for k, activation in enumerate(net.activations, 1) if activation.name == "relu"]


def _active_units(s: Subject, values: Values) -> tuple[Quantity, ...]:
    return tuple(
        s.links[k - 1].out.entry(int(i) + 1)
        for k in relu_layers(s.net)
        for i in np.flatnonzero(values[Role.PRE, k] > 0)
    )


def draft_active(v: Variant) -> Draft:
    """Every sum has to be worked out, however many units turn out active."""
    s, layers = v.s, relu_layers(v.s.net)
    x, values = v.input(lambda found: any((found[Role.PRE, k] < 0).any() for k in layers))
    return Draft([_active_units(s, values)], None, partial(active, s, x, values))


def active(s: Subject, x: Numbers, values: Values) -> Question:
    def named(found: Values) -> Inline | str:
        units = _active_units(s, found)
        return s.symbol(*units) if units else "none"

    mistakes = of_wrong_networks(s.net, lambda wrong: named(values_for(wrong, x)))
    ask = choice(say("sheets.active.ask"), named(values), mistakes)
    unsuitable_unless(ask.wrong)
    sheet, layers = forward_sheet(s.net, x, rounded), relu_layers(s.net)
    worked = {(Role.PRE, k): sheet.vector(s.links[k - 1].pre).values for k in layers}
    require(named(worked) == named(values), "the active units are those of the worked solution")
    sums = (results(s, each_entry(s.links[k - 1].pre), sheet, values) for k in layers)
    return Question([_take(s, x)], [ask.after(*sums)], [brief_layers(s, s.links[: layers[-1]], sheet)])
