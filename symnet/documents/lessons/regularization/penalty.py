"""The L2 penalty: its gradient, why that is weight decay, and why under Adam it is not."""

from fractions import Fraction
from itertools import cycle

import numpy as np

from symnet.checking import regularization as checks
from symnet.checking.warrant import given, require, require_close
from symnet.derive import regularization as derived
from symnet.derive.regularization import COUNT, PENALTY
from symnet.documents.blocks import Part, flowed
from symnet.documents.explain.formulas import Formulas, letter
from symnet.documents.explain.optimizers import (
    LOSS,
    as_in_book,
    first_line,
    formulas_for,
    rule_block,
    settings_of,
    whose_rule,
)
from symnet.documents.explain.regularization import decay_rule, penalty_and_slope
from symnet.documents.lecture import Lecture, plot
from symnet.documents.subject import Subject
from symnet.figures.regularization import Named, decay_plot, penalty_plot
from symnet.model.nodes import Partial, Terms
from symnet.model.numbers import Floats
from symnet.model.optimizers import DECAY, RATE, G, Optimizer, W
from symnet.numeric.stepping import path_of

_SLOPE = Partial(LOSS, W)
_WORKED = {W: Fraction(2), _SLOPE: Fraction("0.5")}
_STRENGTHS = Fraction(0), Fraction("0.05"), Fraction("0.2")  # the worked step has the last
_SWINGS = 0.1, 20  # the sizes of two weights' gradients


def _formulas(s: Subject) -> Formulas:
    own = {
        PENALTY: letter("R", "regularization.symbols.penalty"),
        COUNT: letter(COUNT.name, "regularization.symbols.count"),
    }
    return Formulas(s, {**formulas_for(s).letters, **own})


def _descent(s: Subject, strength: Fraction = _STRENGTHS[-1]) -> Optimizer:
    return as_in_book(s, "sgd", weight_decay=strength)


def _sketch(f: Formulas) -> tuple[Floats, list[Named]]:
    weights = np.linspace(-1, 3, 201)
    loss, cost = (weights - 2) ** 2 + 0.3, weights**2 / 2
    require(0 < weights[(loss + cost).argmin()] < weights[loss.argmin()], "the lowest point moves towards 0")
    curves = {LOSS: loss, PENALTY: cost, Terms(LOSS, PENALTY): loss + cost}
    return weights, [([f.lowering.lower(name)], values) for name, values in curves.items()]


def penalty(lec: Lecture, s: Subject) -> Part:
    f, descent = _formulas(s), _descent(s)
    t = lec.topic(
        "regularization.penalty",
        loss=f.symbol(LOSS),
        cost=f.symbol(PENALTY),
        decay=f.symbol(DECAY),
        weight=f.symbol(W),
        is_halved=descent.book.halves_penalty,
        has_biases=descent.book.decays_biases,
    )
    t = t.given(count=t.say("count", n=f.symbol(COUNT) if s.speller.settings["sum_limits"] else ()))
    formula, slope = penalty_and_slope(f, descent)
    figure = plot("penalty", t.say("caption"), penalty_plot(*_sketch(f), f.letters[W], lec.theme))
    slide = t.slide(figure, ["lead", formula], ["then", slope])
    return t.part(slide, figure=figure, formula=formula, slope=slope)


def _left_alone(s: Subject, strength: Fraction) -> Floats:
    """A weight on which the loss does not depend."""
    path = path_of(_descent(s, strength), np.zeros_like, [float(_WORKED[W])], 100)[:, 0]
    require_close(path[1:] / path[:-1], np.full(100, path[1] / path[0]), "each step keeps the same share")
    require((path[-1] < path[0]) == (strength > 0), "a penalty shrinks the weight")
    return path


def decay(lec: Lecture, s: Subject) -> Part:
    f, descent = _formulas(s), _descent(s)
    step = derived.decay_step(descent, _SLOPE)
    rule = decay_rule(f, step, _SLOPE, descent)
    worked, _ = f.worked([step], {**descent.settings, **_WORKED})
    unpenalised, _ = f.worked(
        _descent(s, Fraction(0)).rule, {RATE: descent.rate, G: _WORKED[_SLOPE], **_WORKED}
    )
    t = lec.topic(
        "regularization.decay",
        rate=f.symbol(RATE),
        weight=f.symbol(W),
        start=f.equals(W, given(_WORKED[W])),
        gradient=s.cell(given(_WORKED[_SLOPE])),
        settings=settings_of(f, descent),
        plain_rate=f.equals(RATE, given(descent.rate)),
    )
    curves = [([f.equals(DECAY, given(own))], _left_alone(s, own)) for own in _STRENGTHS]
    figure = plot("weight-decay", t.say("caption"), decay_plot(curves, f.letters[W], lec.theme))
    whose = flowed(whose_rule(f, descent))
    slide = t.slide(figure, ["lead", rule], ["then", worked])
    return t.part(slide, rule=rule, worked=worked, unpenalised=unpenalised, whose=whose, figure=figure)


def _swinging(optimizer: Optimizer) -> Floats:
    """Two weights whose gradients change sign at every step, so that the loss takes them nowhere."""
    signs = cycle((1, -1))
    return path_of(optimizer, lambda _: next(signs) * np.array(_SWINGS), [1, 1], 200)


def adamw(lec: Lecture, s: Subject) -> Part:
    f = _formulas(s)
    adam, decoupled = (as_in_book(s, name, rate="0.025", weight_decay="0.4") for name in ("adam", "adamw"))
    uneven, even = _swinging(adam), _swinging(decoupled)
    checks.require_uneven_decay(uneven, even)
    t = lec.topic(
        "regularization.adamw",
        gradient=f.symbol(G),
        small_size=s.cell(given(Fraction(str(_SWINGS[0])))),
        large_size=s.cell(given(_SWINGS[1])),
        rate=f.equals(RATE, given(adam.rate)),
        strength=f.equals(DECAY, given(adam.settings[DECAY])),
        decay=f.symbol(DECAY),
    )
    curves = [
        ([t.text("small")], uneven[:, 0]),
        ([t.text("large")], uneven[:, 1]),
        ([t.text("both")], even[:, 0]),
    ]
    figure = plot("adamw", t.say("caption"), decay_plot(curves, f.letters[W], lec.theme))
    rule = rule_block(f, decoupled)
    added, shrunk = first_line(f, adam), first_line(f, decoupled)
    slide = t.slide(figure, "plotted", ["lead", added], ["then", shrunk])
    return t.part(slide, added=added, rule=rule, figure=figure)
