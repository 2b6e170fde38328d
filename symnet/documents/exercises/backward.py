"""Questions on gradients: one by the chain rule, and a step of gradient descent."""

from fractions import Fraction
from functools import partial

from symnet.checking import training
from symnet.checking.answers import Sought
from symnet.checking.warrant import given
from symnet.derive import backward, paths
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Variant, is_curved, live_units
from symnet.documents.exercises.example import Example, examples
from symnet.documents.exercises.question import (
    Ask,
    Draft,
    Question,
    is_short,
    reached,
    unsuitable_unless,
    value_of,
)
from symnet.documents.explain import passes
from symnet.documents.explain.by_hand import brief_layers
from symnet.documents.prose import say
from symnet.model.graph import Highlight
from symnet.model.nodes import Quantity, Statement
from symnet.model.roles import GRADIENT_OF, Role
from symnet.typeset.prose import Prose

_CLEAR_OF_ZERO = 10  # tolerances
_SMALLEST_CHANGE = 0.002


def _require_visible(ask: Ask, change: float) -> None:
    unsuitable_unless(abs(change) > max(1e-3, _CLEAR_OF_ZERO * (ask.tolerance or 0)))


def _example(v: Variant, layer: int) -> Example:
    """The first at which a weight of the layer has a gradient worth asking for."""
    return next(example for example in examples(v) if example.askable(layer))


def draft_gradient(v: Variant) -> Draft:
    """The work is in the paths, which go through the live units of the later layers."""
    e = _example(v, 1)
    q = v.one_of(e.askable(1))
    return Draft(
        [e.gradient(q)], live_units(e.values)[1:] or live_units(e.values), partial(gradient, v, e, q)
    )


def gradient(v: Variant, e: Example, q: Quantity) -> Question:
    s, done = e.s, e.worked(Fraction(1), [q])
    rule, *grouped = v.once(
        ("paths", q),
        partial(paths.chain_rule, s.net, s.links, s.convention, e.loss, Highlight("paths", 1, *q.at)),
    )
    sheet = done.before
    solution: list[Block] = [line("sheets.gradient.forward"), brief_layers(s, s.links, sheet)]
    if grouped or any(part.role == Role.ERROR for part in rule.rhs.atoms(Quantity)):
        solution += [line("sheets.gradient.by_units"), *e.backward_lines(done, [rule.lhs])]
    else:
        slopes = [Statement(slope, formula) for slope, formula in done.slopes.items() if rule.rhs.has(slope)]
        sheet.rounded.discard(rule.lhs)
        sheet.work([rule])  # path by path, as it is printed
        solution += [
            line("sheets.gradient.by_paths", weight=s.symbol(q)),
            v.once(("derivatives", q), lambda: s.claim([Statement(rule.lhs, rule.via[0])])),
            line("sheets.gradient.numbers"),
            passes.worked_lines(s, [*slopes, rule], sheet),
        ]
    sought, wrong = Sought(rule.lhs, e.scene()), e.wrong(q)
    ask = value_of(s, "sheets.gradient.ask", sought, sheet.values[rule.lhs], wrong)
    _require_visible(ask, e.gradient(q))
    steps = e.forward_step(done), say("sheets.gradient.step_rule"), say("sheets.gradient.step_factors")
    return Question(e.prompt(), [ask.after(*steps)], solution)


def draft_descent(v: Variant) -> Draft:
    """The weight leads into the last hidden layer, so its gradient takes two error terms in any network."""
    layer = max(1, len(v.s.links) - 1)
    e = _example(v, layer)
    weight = v.one_of(e.askable(layer))
    bias = e.s.links[weight.layer - 1].bias
    moved = [weight, *([] if bias is None else [bias.entry(weight.at[0])])]
    rate = e.falling_rate(moved)
    answers = [e.parameter(q) - float(rate) * e.gradient(q) for q in moved]
    unsuitable_unless(all(abs(rate * e.gradient(q)) > _SMALLEST_CHANGE for q in moved))
    unsuitable_unless(is_curved(e.s.net) or v.keeps_weights or all(map(is_short, answers)))
    return Draft(answers, None, partial(descent, e, moved, rate))


def descent(e: Example, moved: list[Quantity], rate: Fraction) -> Question:
    s, done, scene, asks = e.s, e.worked(rate, moved), e.scene(), list[Ask]()
    training.add_step(scene, float(rate))
    gradients = [q.as_role(GRADIENT_OF[q.role]) for q in moved]
    for q, slope in zip(moved, gradients, strict=True):
        wrong = e.wrong(q, e.parameter(q), -float(rate))
        ask = value_of(s, "sheets.descent.ask", Sought(q, scene, new=True), done.after.values[q], wrong)
        _require_visible(ask, float(rate) * e.gradient(q))
        earlier: list[Prose] = [] if asks else [e.forward_step(done)]
        asks.append(ask.after(*earlier, (reached(s, slope, done.before.values[slope], e.gradient(q)),)))
    solution: list[Block] = [
        line("sheets.gradient.forward"),
        brief_layers(s, s.links, done.before),
        line("sheets.descent.backward"),
        *e.backward_lines(done, gradients),
        line("sheets.descent.update"),
        e.update_lines(done, moved),
    ]
    task = line("sheets.descent.task", rate=s.equals(backward.scalar_of(Role.RATE, s.links), given(rate)))
    return Question([*e.prompt(), task], asks, solution)
