"""Questions on one parameter: two steps of momentum or of Adam, and a step with weight decay."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.formulas import value_of
from symnet.checking.warrant import given
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Variant, signed
from symnet.documents.exercises.question import (
    DECIMALS,
    Ask,
    ByHand,
    Pitfall,
    Question,
    numbers,
    unsuitable_unless,
)
from symnet.documents.explain import optimizers as explain
from symnet.documents.explain.formulas import letter
from symnet.documents.explain.legend import legend
from symnet.documents.prose import listed, say
from symnet.model import optimizers as o
from symnet.model.nodes import Factors, Minus, Partial, Raised, Ratio, Statement, Terms
from symnet.model.optimizers import Optimizer
from symnet.numeric.stepping import Stepper

_PENALTY, _SHRINKAGE = sympy.symbols("penalty shrinkage")
_STEPS = 2

Rule = Sequence[Statement]
State = Mapping[Expr, Any]


@dataclass(frozen=True)
class _Task:
    """A `gradient` for each step: a number, or a formula of the parameter."""

    optimizer: Optimizer
    start: Fraction
    gradients: Sequence[Expr]

    @property
    def opening(self) -> State:
        return {**self.optimizer.settings, o.W: self.start, o.M: 0, o.V: 0}

    @property
    def rule(self) -> list[Statement]:
        """Without ε, which hand work neglects."""

        def neglecting(expr: Expr) -> Expr:
            return expr.replace(lambda e: isinstance(e, Terms) and o.EPS in e.args, lambda e: e.args[0])

        return [replace(own, rhs=neglecting(own.rhs)) for own in self.optimizer.rule]

    def lines(self, step: int, rule: Rule) -> list[Statement]:
        return [Statement(o.G, self.gradients[step - 1], relation="←"), *rule]

    def after(self, steps: int, rule: Rule, between: Callable[[State], State] = lambda _: {}) -> State:
        """In full precision. `between` gives the values that are changed after each step but the last."""
        values = dict(self.opening)
        for step in range(1, steps + 1):
            values |= {**(between(values) if step > 1 else {}), o.T: step}
            for own in self.lines(step, rule):
                values[own.lhs] = value_of(own.rhs, values)
        return values

    def as_it_runs(self, steps: int) -> dict[Expr, float]:
        """From the code that trains."""
        settings = {**self.optimizer.settings, o.EPS: Fraction(0)}
        stepper = Stepper(replace(self.optimizer, settings=settings), np.array([float(self.start)]))
        for gradient in self.gradients[:steps]:
            stepper.step(np.array([float(value_of(gradient, {o.W: stepper.point[0]}))]))
        return {own: values[0] for own, values in stepper.state.items()}

    def worked(self, f: ByHand) -> tuple[list[Block], list[State]]:
        """The solution, and the values after each step."""
        blocks, states = list[Block](), [self.opening]
        for step in range(1, len(self.gradients) + 1):
            display, values = f.worked(self.lines(step, self.rule), {**states[-1], o.T: step})
            blocks += [line("update.step", n=given(step)), display]
            states.append(values)
        return blocks, states[1:]


def _formulas(v: Variant) -> ByHand:
    return ByHand(v.s, explain.formulas_for(v.s).letters)


def _tenths(v: Variant, *options: int) -> Fraction:
    return Fraction(v.one_of(options), 10)


def _with(rule: Rule, left: Expr, right: Expr) -> list[Statement]:
    return [replace(own, rhs=right) if own.lhs == left else own for own in rule]


def _uphill(rule: Rule) -> list[Statement]:
    return _with(rule, o.W, rule[-1].rhs.replace(Minus, lambda step: step))


def _asks(
    f: ByHand,
    task: _Task,
    states: list[State],
    wanted: list[tuple[Expr, int]],
    wrong: Mapping[str, Callable[[int], State]],
) -> list[Ask]:
    """Each symbol after its step. `wrong` gives, by the name of a pitfall, the values after so many steps."""

    def ask(symbol: Expr, step: int) -> Ask:
        def result(name: str) -> float:
            return float(wrong[name](step)[symbol])

        pitfalls = [Pitfall(name, partial(result, name)) for name in wrong]
        prompt = say("sheets.steps.ask", symbol=f.symbol(symbol), n=given(step))
        found = numbers(f.s, prompt, states[step - 1][symbol], task.as_it_runs(step)[symbol], pitfalls)
        return found.after(say("sheets.steps.step", symbol=f.symbol(symbol)))

    return [ask(*pair) for pair in wanted]


def _rule_and_letters(f: ByHand, optimizer: Optimizer, key: str) -> list[Block]:
    rule = explain.rule_block(f, optimizer)
    return [line(key), rule, legend(rule), *explain.whose_rule(f, optimizer)]


def momentum(v: Variant) -> Question:
    """On the parabola, so that the second gradient depends on the first step."""
    f = _formulas(v)
    optimizer = explain.as_in_book(v.s, "momentum", rate=_tenths(v, 1, 2, 3, 4), momentum=_tenths(v, 6, 8, 9))
    task = _Task(optimizer, Fraction(signed(v.rng, 9)), [Factors(2, o.W)] * _STEPS)
    other = replace(optimizer, book=replace(optimizer.book, averages=not optimizer.book.averages))
    wrong: dict[str, Callable[[int], State]] = {
        "no_share" if optimizer.book.averages else "extra_share": partial(task.after, rule=other.rule),
        "forgotten": partial(task.after, rule=task.rule, between=lambda _: {o.M: 0}),
        "old_gradient": partial(
            replace(task, gradients=[sympy.Rational(2 * task.start)] * _STEPS).after, rule=task.rule
        ),
        "uphill": partial(task.after, rule=_uphill(task.rule)),
    }
    solution, states = task.worked(f)
    unsuitable_unless(states[-1][o.M] and states[-1][o.W])
    loss, slope = explain.parabola(f)
    start, settings = f.equals(o.W, given(task.start)), explain.settings_of(f, optimizer)
    prompt = [
        *_rule_and_letters(f, optimizer, "sheets.momentum.rule"),
        line("sheets.momentum.task", loss=loss, start=start, settings=settings),
        *explain.starting_values(f, optimizer),
    ]
    asks = _asks(f, task, states, [(o.W, 1), (o.M, 2), (o.W, 2)], wrong)
    return Question(prompt, asks, [line("sheets.momentum.how", slope=slope), *solution])


def _adam_pitfalls(task: _Task) -> Iterator[tuple[str, Callable[[int], State]]]:
    rule, corrected = task.rule, {o.M: o.M_CORRECTED, o.V: o.V_CORRECTED}
    uncorrected = _with(_with(rule, o.M_CORRECTED, o.M), o.V_CORRECTED, o.V)
    yield "uncorrected", partial(task.after, rule=uncorrected)
    yield (
        "stored",
        partial(task.after, rule=rule, between=lambda old: {a: old[b] for a, b in corrected.items()}),
    )
    yield (
        "step_stays",
        partial(task.after, rule=[replace(own, rhs=own.rhs.xreplace({o.T: 1})) for own in rule]),
    )
    rootless = rule[-1].rhs.replace(Raised, lambda base, _: base)
    yield "no_root", partial(task.after, rule=_with(rule, o.W, rootless))
    yield "uphill", partial(task.after, rule=_uphill(rule))


def adam(v: Variant) -> Question:
    """Whole gradients and a γ of two decimals keep both memories exact."""
    f = _formulas(v)
    settings = {"rate": _tenths(v, 1, 2, 5), "momentum": _tenths(v, 8, 9), "beta2": "0.99"}
    optimizer = explain.as_in_book(v.s, "adam", **settings)
    first, second = (sympy.Integer(int(own)) for own in signed(v.rng, 6, _STEPS))
    unsuitable_unless(abs(first) != abs(second))
    task = _Task(optimizer, Fraction(signed(v.rng, 3)), [first, second])
    solution, states = task.worked(f)
    unsuitable_unless(abs(states[1][o.W] - states[0][o.W]) > optimizer.rate / 5)
    values = listed([f.equals(own, given(optimizer.settings[own])) for own in (o.RATE, o.BETA, o.GAMMA)])
    gradients = {name: f.equals(o.G, given(own)) for name, own in (("first", first), ("second", second))}
    start = f.equals(o.W, given(task.start))
    prompt = [
        *_rule_and_letters(f, optimizer, "sheets.adam.rule"),
        line("sheets.adam.task", start=start, settings=values, eps=f.symbol(o.EPS), **gradients),
        *explain.starting_values(f, optimizer),
        line("sheets.steps.rounding", n=given(DECIMALS)),
    ]
    asks = _asks(f, task, states, [(o.W, 1), (o.V, 2), (o.W, 2)], dict(_adam_pitfalls(task)))
    return Question(prompt, asks, [*solution, line("sheets.adam.first_step")])


def decay(v: Variant) -> Question:
    """The penalty is given and not the rule, so its derivative is the student's to find."""
    s, own = v.s, {_PENALTY: letter("R", "penalty"), _SHRINKAGE: letter("c", "shrinkage")}
    f = ByHand(s, {**explain.formulas_for(s).letters, **own})
    optimizer = explain.as_in_book(s, "sgd", rate=_tenths(v, 1, 2, 5), weight_decay=_tenths(v, 1, 2, 3, 4))
    gradient, halves = sympy.Rational(int(signed(v.rng, 8)), 2), optimizer.book.halves_penalty
    task = _Task(optimizer, Fraction(signed(v.rng, 5)), [gradient])
    unsuitable_unless(abs(task.start) > 1)
    # With no other gradient, a step goes down the penalty alone.
    idle = replace(task, gradients=[sympy.S.Zero])
    kept = idle.as_it_runs(1)[o.W] / task.start
    pull = (1 - kept) * task.start / optimizer.rate
    size = Ratio(o.DECAY, 2) if halves else o.DECAY
    penalty = Statement(_PENALTY, Factors(size, Raised(o.W, 2)))
    slope = Statement(Partial(_PENALTY, o.W), task.rule[0].rhs.args[1])
    shrinkage = Statement(_SHRINKAGE, Terms(1, Minus(Factors(*[2] * (not halves), o.RATE, o.DECAY))))
    measured = {**task.opening, _PENALTY: pull * task.start / 2, slope.lhs: pull, _SHRINKAGE: kept}

    other = replace(optimizer, book=replace(optimizer.book, halves_penalty=not halves))
    rules = {
        "extra_two" if halves else "no_two": other.rule,
        "no_penalty": task.rule[1:],
        "rewarded": _with(task.rule, o.G, Terms(o.G, Minus(slope.rhs))),
        "no_rate": [Statement(o.W, Terms(task.rule[-1].rhs, Minus(slope.rhs)))],
    }

    def pitfalls(of: _Task, scale: Fraction) -> list[Pitfall]:
        return [
            Pitfall(name, partial(lambda own: of.after(1, own)[o.W] / scale, rule))
            for name, rule in rules.items()
        ]

    step, after = f.worked(task.rule, {**task.opening, o.G: gradient}, with_formulas=True)
    factor, found = f.worked([shrinkage], task.opening, with_formulas=True)
    unsuitable_unless(after[o.G] and after[o.W])
    weight, c = f.symbol(o.W), f.symbol(_SHRINKAGE)
    asks = [
        numbers(
            s, say("sheets.decay.ask", symbol=weight), after[o.W], task.as_it_runs(1)[o.W],
            pitfalls(task, Fraction(1)),
        ).after(say("sheets.decay.step")),
        numbers(
            s, say("sheets.decay.ask_factor", factor=c, symbol=weight), found[_SHRINKAGE], kept,
            pitfalls(idle, task.start),
        ),
    ]  # fmt: skip
    stated = {
        "start": f.equals(o.W, given(task.start)),
        "gradient": f.equals(o.G, given(gradient)),
        "penalty": f.stated(penalty, measured),
        "decay": f.equals(o.DECAY, given(optimizer.settings[o.DECAY])),
        "rate": f.equals(o.RATE, given(optimizer.rate)),
    }
    solution: list[Block] = [
        line("sheets.decay.how", slope=f.stated(slope, measured)),
        step,
        line("sheets.decay.shrinks"),
        factor,
        *([] if halves else [line("update.differences.whole_penalty", decay=f.symbol(o.DECAY))]),
    ]
    return Question([line("sheets.decay.task", **stated)], asks, solution)
