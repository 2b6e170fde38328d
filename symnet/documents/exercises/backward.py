"""Questions on gradients: one by the chain rule, and a step of gradient descent."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial

import numpy as np

from symnet.checking import training
from symnet.checking.answers import Sought
from symnet.checking.scene import Scene
from symnet.checking.warrant import given
from symnet.derive import backward, paths
from symnet.derive.chain import parameters_of
from symnet.derive.step import Step, StepRequest, step
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Variant, signed
from symnet.documents.exercises.forward import stated
from symnet.documents.exercises.question import Ask, Question, rounded, unsuitable_unless, value_of
from symnet.documents.explain import passes, remarks
from symnet.documents.subject import Subject
from symnet.model.graph import Highlight
from symnet.model.losses import Loss
from symnet.model.nodes import Quantity, Repeated, Statement
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import GRADIENT_OF, Role
from symnet.numeric.compile import parameters
from symnet.numeric.gradients import Backward
from symnet.numeric.mistakes import Mistake, gradient_mistakes

_SMALLEST, _LARGEST = 0.02, 200  # of a gradient that is asked for
_RATES = {1: Fraction(1, 2), 15: Fraction(1, 10), np.inf: Fraction(1, 100)}  # for gradients below each size
_CLEAR_OF_ZERO = 10  # tolerances


@dataclass(frozen=True)
class _Example:
    """An input, its target, and the gradients in full precision."""

    s: Subject
    loss: Loss
    x: Numbers
    y: Numbers
    gradients: list[Floats]

    def entry(self, arrays: list[Floats], q: Quantity) -> float:
        """One weight's or bias's place in a list of arrays; NaN if a mistake gave the array another shape."""
        array = arrays[parameters_of(self.s.links).index(q.entry())]
        return float(array[tuple(i - 1 for i in q.at)]) if array.shape == q.dims else np.nan

    def askable(self, layer: int) -> list[Quantity]:
        weights = self.s.links[layer - 1].weights
        entries = (weights.entry(i + 1, j + 1) for i, j in np.ndindex(*weights.dims))
        return [q for q in entries if _SMALLEST <= abs(self.entry(self.gradients, q)) <= _LARGEST]

    def mistakes(self) -> list[Mistake]:
        usual = gradient_mistakes(self.s.net, self.loss, mean=False)
        return [
            replace(m, compute=cache(partial(m.compute, self.x.floats[None], self.y.floats[None])))
            for m in usual
        ]

    def worked(self, rate: Fraction) -> Step:
        request = StepRequest(self.x, self.y, rate, only_gradients=True)
        return step(self.s.net, self.s.convention, self.loss, request, rounded)

    def scene(self) -> Scene:
        """What the question describes, from the code that runs."""
        scene = training.scene_with_loss(self.s.net, self.loss, self.x.floats, self.y.floats)
        training.add_gradients(scene)
        return scene

    def prompt(self) -> list[Block]:
        s, output = self.s, self.s.links[-1].out
        x, y = stated(s, s.links[0].source, self.x), stated(s, output.as_role(Role.TARGET), self.y)
        loss = list(backward.loss_lines(s.links, s.convention, self.loss, Repeated))
        symbols = [*remarks.backward_symbols(s), *remarks.backward_letter(s)]
        return [*symbols, line("sheets.gradient.task", input=x, target=y), s.claim(loss)]


def _example(v: Variant) -> _Example:
    """The first input at which a weight of the first layer has a gradient worth asking for."""
    loss = passes.lecture_loss(v.s)
    s = v.s.backward(loss)
    compiled, size = Backward.of(s.links, loss), s.net.sizes[-1]
    for x, values in v.inputs():
        if s.net.activations[-1].name in ("sigmoid", "softmax", "tanh"):
            y = 1.0 * (np.arange(size) == v.rng.integers(max(2, size)))
        else:
            y = values[Role.UNIT, len(s.links)].round() + signed(v.rng, 2, size) + 0.0
        gradients = compiled(x.floats[None], y[None], parameters(s.net))[1]
        if (example := _Example(s, loss, x, Numbers(y), gradients)).askable(1):
            break
    return example


def _wrong(
    e: _Example, q: Quantity, usual: list[Mistake], start: float = 0, factor: float = 1
) -> list[Mistake]:
    """Each gives start + factor × its own gradient of `q`."""

    def result(mistake: Mistake) -> float:
        return start + factor * e.entry(mistake.compute(), q)

    return [replace(mistake, compute=partial(result, mistake)) for mistake in usual]


def _require_visible(ask: Ask, change: float) -> None:
    unsuitable_unless(abs(change) > max(1e-3, _CLEAR_OF_ZERO * (ask.tolerance or 0)))


def _scalar_lines(e: _Example, done: Step, wanted: list[Quantity]) -> list[Block]:
    """The error terms down to the layer of the gradients `wanted`, and then those."""
    scalar = list(backward.scalar(e.s.links, e.s.convention, e.loss))
    lines = passes.worked_lines(e.s, [paths.scalar_rule(q, scalar) for q in wanted], done.before)
    return [*passes.error_terms(e.s, done, wanted[0].layer), lines]


def gradient(v: Variant) -> Question:
    e = _example(v)
    s = e.s
    q, done = v.one_of(e.askable(1)), e.worked(Fraction(1))
    (rule, *grouped), sheet = (
        paths.chain_rule(s.net, s.links, s.convention, e.loss, Highlight("paths", 1, *q.at)),
        done.before,
    )
    solution: list[Block] = [line("sheets.gradient.forward"), *passes.worked_layers(s, s.links, sheet)]
    if grouped or any(part.role == Role.ERROR for part in rule.rhs.atoms(Quantity)):
        solution += [line("sheets.gradient.by_units"), *_scalar_lines(e, done, [rule.lhs])]
    else:
        slopes = [Statement(slope, formula) for slope, formula in done.slopes.items() if rule.rhs.has(slope)]
        sheet.rounded.discard(rule.lhs)
        sheet.work([rule])  # path by path, as it is printed
        solution += [
            line(
                "sheets.gradient.by_paths",
                weight=s.symbol(q),
            ),
            s.claim([Statement(rule.lhs, rule.via[0])]),
            line("sheets.gradient.numbers"),
            passes.worked_lines(s, [*slopes, rule], sheet),
        ]
    sought, wrong = Sought(rule.lhs, e.scene()), _wrong(e, q, e.mistakes())
    ask = value_of(s, "sheets.gradient.ask", sought, sheet.values[rule.lhs], wrong)
    _require_visible(ask, e.entry(e.gradients, q))
    return Question(e.prompt(), [ask], solution)


def descent(v: Variant) -> Question:
    e = _example(v)
    s = e.s
    weight = v.one_of(q for k in range(1, len(s.links) + 1) for q in e.askable(k))
    bias = s.links[weight.layer - 1].bias
    moved = [weight, *([] if bias is None else [bias.entry(weight.at[0])])]
    largest = max(abs(e.entry(e.gradients, q)) for q in moved)
    rate = next(rate for below, rate in _RATES.items() if largest < below)
    done, mistakes, old = e.worked(rate), e.mistakes(), parameters(s.net)
    scene, asks = e.scene(), []
    training.add_step(scene, float(rate))
    for q in moved:
        wrong = _wrong(e, q, mistakes, e.entry(old, q), -float(rate))
        asks.append(
            value_of(s, "sheets.descent.ask", Sought(q, scene, new=True), done.after.values[q], wrong)
        )
        _require_visible(asks[-1], float(rate) * e.entry(e.gradients, q))
    updates = [statement for q in moved for statement in backward.update(q, s.links, s.convention)]
    solution: list[Block] = [
        line("sheets.gradient.forward"),
        *passes.worked_layers(s, s.links, done.before),
        line("sheets.descent.backward"),
        *_scalar_lines(e, done, [q.as_role(GRADIENT_OF[q.role]) for q in moved]),
        line("sheets.descent.update"),
        passes.worked_lines(s, updates, done.before, done.after),
    ]
    task = line(
        "sheets.descent.task",
        rate=s.equals(backward.scalar_of(Role.RATE, s.links), given(rate)),
    )
    return Question([*e.prompt(), task], asks, solution)
