"""Gradient descent on a parabola: three learning rates, and the largest that is stable."""

from fractions import Fraction

import numpy as np

from symnet.checking import optimizers as checks
from symnet.checking.warrant import given, require
from symnet.documents.blocks import Part
from symnet.documents.explain import optimizers as explain
from symnet.documents.explain.optimizers import LOSS
from symnet.documents.lecture import plot
from symnet.documents.lessons.optimizers.stage import CURVATURE, Stage
from symnet.documents.prose import Inline
from symnet.figures import stepwise
from symnet.figures.styles import FULL_WIDTH
from symnet.figures.surfaces import Trail
from symnet.formats.words import phrase
from symnet.model.nodes import Factors, Minus, Partial, Raised, Ratio, Statement, Terms
from symnet.model.optimizers import RATE, W

RATES = {"small": Fraction("0.05"), "good": Fraction("0.3"), "large": Fraction("1.05")}
FACTOR = Terms(1, Minus(Factors(RATE, CURVATURE)))  # by which a step multiplies the parameter
BOUND = Statement(RATE, Ratio(2, CURVATURE), relation="<")
_TONES = 0, 2, 1
_OF_SQUARE = Fraction(2)  # the curvature of w²
_STEPS, _HOPS, _HOPS_HEIGHT = 6, 5, 106


def reminder(stage: Stage) -> Part:
    """For a course without the lesson on backpropagation."""
    t = stage.topic("reminder")
    return t.part(t.slide(None, "lead", "then", "so"))


def three_rates(stage: Stage) -> Part:
    f, (loss, _) = stage.f, explain.parabola(stage.f)
    trails = [
        Trail([stage.rate_is(rate)], checks.on_parabola(rate, _OF_SQUARE, _STEPS) ** 2, tone)
        for tone, rate in zip(_TONES, RATES.values(), strict=True)
    ]
    small, good, large = (own.points for own in trails)
    require((np.diff(small) < 0).all() and small[-1] > 0.25, "at the small rate, the loss falls slowly")
    require(good[3] < 0.01, "at the good rate, the loss is all but gone in three steps")
    require((np.diff(large) > 0).all(), "at the large rate, the loss grows")

    named = {
        key: stage.in_tone(stage.rate_is(RATES[key]), tone) for key, tone in zip(RATES, _TONES, strict=True)
    }
    t = stage.topic("rates", parabola=loss, start=f.equals(W, given(1)), **named)
    labels = phrase("plots.loss.step"), f.letters[LOSS]
    canvas = stepwise.series_plot(trails, labels, stage.lec.theme, stage.size)
    figure = plot("optimizers-rates", t.say("caption"), canvas)
    rule = explain.rule_block(f, stage.as_in_book("sgd"))
    return t.part(t.slide(figure, ["lead", rule], "then"), rule=rule, figure=figure)


def _factor_at(stage: Stage, rate: Fraction) -> Inline:
    after = checks.on_parabola(rate, _OF_SQUARE, 1)[1]
    return stage.f.s.cell(checks.confirmed(1 - rate * _OF_SQUARE, after, "a step multiplies by the factor"))


def largest_rate(stage: Stage) -> Part:
    f, curvature, rate = stage.f, Fraction(3), Fraction(1, 5)
    slope = Statement(Partial(LOSS, W), Factors(CURVATURE, W))
    at = {W: 0.7, CURVATURE: curvature, RATE: rate, LOSS: 0.735}
    at[slope.lhs] = 1.5 * (0.701**2 - 0.699**2) / 0.002
    parabola = Statement(LOSS, Factors(Ratio(1, 2), CURVATURE, Raised(W, 2)))
    step = Statement(W, Factors(FACTOR, W), relation="←")
    after = {W: 0.7 * checks.on_parabola(rate, curvature, 1)[1]}
    update = f.assign([step], at, after)
    bound, below = explain.stable_rates(f, BOUND, CURVATURE, [Fraction(1, 5), curvature])
    t = stage.topic(
        "limit",
        parabola=f.stated(parabola, at),
        slope=f.stated(slope, at),
        below=below,
        difference=f.stated(Statement(Terms(W, Minus(Factors(RATE, CURVATURE, W))), step.rhs), at),
        curvature=f.equals(CURVATURE, given(_OF_SQUARE)),
        limit=f.s.cell(checks.stable_limit(2 / _OF_SQUARE, _OF_SQUARE)),
    )

    trails = []
    for tone, own in zip(_TONES, RATES.values(), strict=True):
        name = t.say("panel", own=stage.rate_is(own), factor=_factor_at(stage, own))
        trails.append(Trail(name, checks.on_parabola(own, _OF_SQUARE, _HOPS), tone))  # type: ignore[arg-type]
    labels, size = (f.letters[W], f.letters[LOSS]), stage.lec.look.room(FULL_WIDTH, _HOPS_HEIGHT)
    canvas = stepwise.hops_plot(np.square, trails, labels, stage.lec.theme, size)
    figure = plot("optimizers-hops", t.say("caption"), canvas)
    slide = t.slide(figure, ["lead", update])
    return t.part(slide, update=update, bound=bound, figure=figure)
