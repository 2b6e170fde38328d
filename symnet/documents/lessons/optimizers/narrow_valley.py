"""The narrow valley: how to read its contours, and why gradient descent is slow in it."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import sympy

from symnet.checking import optimizers as checks
from symnet.checking.warrant import given, require, require_close
from symnet.documents.blocks import Part
from symnet.documents.explain.optimizers import LOSS
from symnet.documents.lecture import plot
from symnet.documents.lessons.optimizers.stage import ACROSS, ALONG, CURVATURE, Stage, final_loss
from symnet.figures import surfaces
from symnet.figures.surfaces import Trail
from symnet.model.nodes import Factors, Partial, Raised, Statement, Terms
from symnet.numeric import valley

_TONES = {ALONG: 2, ACROSS: 3}
_WIDER = (-5.8, 3.8), (-2.6, 2.6)  # so that a contour closes
_HEIGHTS = [(-((10 * level - 4.05) ** 0.5), 0.45) for level in (1, 2, 3)]  # on those contours
_TOO_LARGE, _ITS_TONE = Fraction("0.52"), 1


def contours(stage: Stage) -> Part:
    t, point, nudges = stage.topic("valley"), np.array([0.7, -0.4]), 1e-3 * np.eye(2)
    curvatures = dict(zip(_TONES, map(sympy.Rational, valley.CURVATURES), strict=True))
    terms = {w: Factors(curvature / 2, Raised(w, 2)) for w, curvature in curvatures.items()}
    slopes = [Statement(Partial(LOSS, w), Factors(curvature, w)) for w, curvature in curvatures.items()]
    measured = (valley.loss_at(point + nudges) - valley.loss_at(point - nudges)) / 2e-3
    require_close(valley.gradient_at(point), measured, "the paths follow the valley's gradient")
    at = {ALONG: point[0], ACROSS: point[1], LOSS: valley.loss_at(point)}
    at |= {own.lhs: slope for own, slope in zip(slopes, measured, strict=True)}
    tones = {terms[w]: tone for w, tone in _TONES.items()}
    f = stage.coloured(tones | {own.rhs: tone for own, tone in zip(slopes, _TONES.values(), strict=True)})
    formula, gradients = f.define([Statement(LOSS, Terms(*terms.values()))], at), f.claim(slopes, at)

    cuts = [
        Trail([t.text("flat")], np.array([[_WIDER[0][0], 0], [_WIDER[0][1], 0]]), _TONES[ALONG]),
        Trail([t.text("steep")], np.array([[0, _WIDER[1][0]], [0, _WIDER[1][1]]]), _TONES[ACROSS]),
    ]
    surface = replace(stage.surface, box=_WIDER, levels=range(1, 17))
    canvas = surfaces.contours_plot(surface, cuts, _HEIGHTS, stage.lec.theme, stage.size)
    figure = plot("optimizers-valley", t.say("caption"), canvas)
    low, high = (stage.f.equals(CURVATURE, given(own)) for own in valley.CURVATURES)
    t = t.given(low=stage.in_tone(low, _TONES[ALONG]), high=stage.in_tone(high, _TONES[ACROSS]))
    slide = t.slide(figure, ["lead", formula], "then", "so")
    return t.part(slide, formula=formula, gradients=gradients, figure=figure)


def zigzag(stage: Stage) -> Part:
    s, stable = stage.f.s, stage.tuned("sgd")
    slow, wild = (
        Trail([stage.rate_is(own.rate)], valley.path(own), tone)
        for own, tone in ((stable, 0), (stage.tuned("sgd", rate=_TOO_LARGE), _ITS_TONE))
    )
    require(checks.crossings(slow.points[:, 1]) == valley.STEPS, "gradient descent crosses at every step")
    require((np.diff(np.abs(slow.points), axis=0) < 0).all(), "gradient descent nears the minimum")
    require(slow.points[-1, 0] < -0.5, "gradient descent ends short of the minimum")
    require((np.diff(np.abs(wild.points[:, 1])) > 0).all(), "above the limit, the swings grow")
    require(final_loss(wild) > valley.loss_at(wild.points[0]), "above the limit, gradient descent diverges")
    flat, steep = (s.cell(checks.stable_limit(2 / own, own)) for own in valley.CURVATURES)
    t = stage.topic(
        "zigzag",
        start=s.cell(given(list(valley.START))),
        flat=flat,
        steep=steep,
        stable=stage.in_tone(stage.rate_is(stable.rate), slow.tone),
        unstable=stage.in_tone(stage.rate_is(_TOO_LARGE), wild.tone),
    )
    figure = stage.paths("zigzag", t, [slow, wild])
    return t.part(t.slide(figure, "lead", "then", "so"), figure=figure)
