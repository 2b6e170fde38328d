"""AdaGrad, RMSprop and Adam, which divide each gradient by its usual size."""

import numpy as np
import sympy

from symnet.checking import optimizers as checks
from symnet.checking.formulas import value_of
from symnet.checking.warrant import given, require, require_close
from symnet.documents.blocks import Block, Part
from symnet.documents.explain import optimizers as explain
from symnet.documents.explain.mentions import function_name
from symnet.documents.lecture import plot
from symnet.documents.lessons.optimizers.momentum import parabola_topic
from symnet.documents.lessons.optimizers.stage import TONES, Stage, final_loss, trail_of
from symnet.documents.prose import say
from symnet.figures import stepwise, surfaces
from symnet.figures.surfaces import Trail
from symnet.model.nodes import Called, Factors, Head, Minus, Raised, Ratio, Statement, Terms
from symnet.model.optimizers import BETA, EPS, GAMMA, M_CORRECTED, V_CORRECTED, G, M, Optimizer, T, V, W
from symnet.typeset.lower import FUNCTIONS

_STEADY_STEPS = 25
_STACKED = 150, 150  # points, of two maps
_GRADIENTS = (0.05, -3.0, 400.0)  # for a first step: small and large, of either sign
_ABOUT = 1e-4  # what ε may change


def adagrad_and_rmsprop(stage: Stage) -> Part:
    rmsprop = stage.tuned("rmsprop")
    adagrad = stage.tuned("adagrad", rate=rmsprop.rate)
    stalled, going = trail_of(adagrad), trail_of(rmsprop)
    for trail in (stalled, going):
        along, across = trail.points[1] - trail.points[0]
        require_close(along, across, "the first step is as long in both directions", _ABOUT)
        require(trail.points[:, 1].max() < 0.01, "divided gradients do not zigzag")
    require((np.diff(stalled.points, 2, axis=0) < 0).all(), "AdaGrad's steps keep shrinking")
    require(stalled.points[-1, 0] < -2.5, "AdaGrad does not get halfway")
    require(final_loss(going) < 0.01, "RMSprop all but arrives")
    t = stage.topic(
        "scaling",
        common=stage.rate_is(rmsprop.rate),
        share=stage.f.equals(GAMMA, given(rmsprop.settings[GAMMA])),
    )
    canvas = surfaces.paths_apart_plot(stage.sparse_surface, [stalled, going], stage.lec.theme, _STACKED, 1)
    figure = plot("optimizers-scaling", t.say("caption"), canvas)
    summed, faded = stage.rule(adagrad, [V]), stage.rule(rmsprop, [V])
    return t.part(
        t.slide(figure, ["lead", summed], ["then", faded]),
        adagrad=summed,
        adagrad_remarks=stage.remarks(adagrad),
        rmsprop=faded,
        rmsprop_remarks=stage.remarks(rmsprop),
        figure=figure,
    )


def adam(stage: Stage) -> Part:
    own, usual = stage.tuned("adam"), stage.as_in_book("adam")
    trail = trail_of(own)
    along, across = trail.points[1] - trail.points[0]
    require_close(along, across, "Adam sets out diagonally", _ABOUT)
    require(trail.points[:, 1].max() > 0.1 and final_loss(trail) < 0.01, "Adam overshoots, and settles")
    t = stage.topic(
        "adam", settings=explain.settings_of(stage.f, own), usual=explain.settings_of(stage.f, usual)
    )
    figure, rule = stage.paths("adam", t, [trail]), stage.rule(own, [M_CORRECTED, V_CORRECTED])
    return t.part(t.slide(figure, ["lead", rule]), rule=rule, remarks=stage.remarks(own), figure=figure)


def _corrected(optimizer: Optimizer, symbol: sympy.Expr) -> sympy.Expr:
    """The rule's own formula for it."""
    return next(own.rhs for own in optimizer.rule if own.lhs == symbol)


def correction(stage: Stage) -> Part:
    own, gradient, raw_tone, tone = stage.as_in_book("adam"), 0.7, TONES["momentum"], 0
    run, steps = checks.fed(own, [gradient] * _STEADY_STEPS), np.arange(1, _STEADY_STEPS + 1)
    at = {**own.settings, G: gradient, T: 7, M: run[M][6], V: run[V][6]}
    at[M_CORRECTED] = value_of(_corrected(own, M_CORRECTED), at)
    f = stage.coloured({M: raw_tone, M_CORRECTED: tone})
    short = f.claim([Statement(M, Factors(Terms(1, Minus(Raised(BETA, T))), G))], at)
    whole = f.claim([Statement(M_CORRECTED, G, via=(_corrected(own, M_CORRECTED),))], at)
    squares = f.stated(Statement(V, Factors(Terms(1, Minus(Raised(GAMMA, T))), Raised(G, 2))), at)
    require_close(
        np.diff(run[W], prepend=0) / -float(own.rate), np.ones(len(steps)), "no step is off", _ABOUT
    )

    t = stage.topic("correction", squares=squares, share=f.equals(BETA, given(own.settings[BETA])))
    raw = run[M] / gradient
    trails = [
        Trail([f.letters[M]], raw, raw_tone),
        Trail([f.letters[M_CORRECTED]], raw / (1 - float(own.settings[BETA]) ** steps), tone),
    ]
    labels = f.letters[T], t.text("up")
    canvas = stepwise.series_plot(trails, labels, stage.lec.theme, stage.size, first=1)
    figure = plot("optimizers-correction", t.say("caption"), canvas)
    return t.part(t.slide(figure, ["lead", short], ["then", whole]), short=short, whole=whole, figure=figure)


def _sign_of_gradient(stage: Stage, optimizer: Optimizer) -> Block:
    """The direction of the first step, held against first steps of all sizes."""
    direction = Ratio(M_CORRECTED, Terms(Raised(V_CORRECTED, sympy.S.Half), EPS))
    sign = Called(Head(sympy.sign), G)
    statements = [
        Statement(M_CORRECTED, G),
        Statement(V_CORRECTED, Raised(G, 2)),
        Statement(direction, sign, relation="≈"),
    ]
    for gradient in _GRADIENTS:
        run = {symbol: values[0] for symbol, values in checks.fed(optimizer, [gradient]).items()}
        at = {**optimizer.settings, **run, G: gradient, T: 1}
        at |= {own: value_of(_corrected(optimizer, own), at) for own in (M_CORRECTED, V_CORRECTED)}
        require_close(run[W] / -float(optimizer.rate), np.sign(gradient), "a first step is the rate", _ABOUT)
        display = stage.f.claim(statements, at, _ABOUT)
    return display


def first_step(stage: Stage) -> Part:
    own = stage.as_in_book("adam", rate="0.1")
    t = parabola_topic(stage, "first_step", own)
    (first, second), (once, twice) = explain.two_steps_on_parabola(stage.f, own)
    require_close([1 - once, once - twice], [own.rate] * 2, "both steps are about the rate", 1e-3)
    t, sign = (
        t.given(rate_is=stage.rate_is(own.rate), sgn=function_name(FUNCTIONS["sign"])),
        _sign_of_gradient(stage, own),
    )
    slide = t.slide(first, "lead", ["then", sign])
    return t.part(slide, sign=sign, first=first, second=second, carried=say("remarks.carried"))
