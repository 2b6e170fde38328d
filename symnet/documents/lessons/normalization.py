"""Lesson 21: standardised inputs, and batch and layer normalisation."""

from dataclasses import replace

import numpy as np
import sympy
from sympy import Expr

from symnet.checking import normalization as runs
from symnet.checking.batches import Batch
from symnet.checking.normalization import LAYER
from symnet.checking.warrant import given
from symnet.derive.arranging import arranged, with_index_values
from symnet.derive.batches import EXAMPLE, SIZE, BatchLine
from symnet.documents.blocks import Block, Figure, Part
from symnet.documents.explain import passes
from symnet.documents.explain.batches import BatchPass, by_entries, giving
from symnet.documents.explain.formulas import Formulas, letter
from symnet.documents.explain.mentions import roughly
from symnet.documents.explain.tiles import numbers_as_tile
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics
from symnet.documents.lessons.batches import layout, reminder
from symnet.documents.lessons.perceptron import pets
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import normalization as plots
from symnet.figures import tiles, training
from symnet.formats.words import phrase
from symnet.model import colouring
from symnet.model.activations import Activation
from symnet.model.kinds import BatchNorm, LayerKind, LayerNorm
from symnet.model.nodes import Factors, Minus, Quantity, Raised, Ratio, Statement, Summation, Terms
from symnet.model.numbers import Numbers, exact
from symnet.model.roles import Role
from symnet.numeric.standardizing import Scale

_BATCH = Batch(
    Numbers(np.array([[1.0, 6, 2], [7, 2, 0], [9, 2, 4], [15, 6, 6]])),
    Numbers(np.array([[-6.0], [-3], [-2], [-2]])),
)
_MOVED = 3  # the example whose value changes, in the picture of the mistake
_STATISTICS = (Role.BATCH_MEAN, Role.BATCH_VARIANCE, Role.MEAN, Role.VARIANCE)
_DIGITS = 8  # carried, so that the two decimals of a picture are right


def _standardizing_lines(s: Subject, own: BatchPass) -> tuple[Block, Block]:
    """Held against the scaling that training uses."""
    column = pets().x[:, :1]
    scale, x, scaled = Scale.of(column, has_bias=True), sympy.IndexedBase("x"), sympy.IndexedBase("scaled")
    mean, variance = sympy.symbols("mean variance")
    letters = {
        x.label: letter("x", "input"),
        scaled.label: letter(r"\hat{x}", "normalization.standardized"),
        mean: letter(r"\mu", "normalization.mean"),
        variance: letter("v", "normalization.variance"),
        SIZE: own.size,
    }
    values = {
        x: column[:, 0],
        scaled: scale(column)[:, 0],
        mean: scale.centre[0],
        variance: scale.spread[0] ** 2,
        SIZE: len(column),
    }

    def average(term: Expr) -> Expr:
        return Factors(Ratio(1, SIZE), Summation(EXAMPLE, SIZE, term))

    f, deviation = Formulas(s, letters), Terms(x[EXAMPLE], Minus(mean))
    statistics = [Statement(mean, average(x[EXAMPLE])), Statement(variance, average(Raised(deviation, 2)))]
    scaling = Statement(scaled[EXAMPLE], Ratio(deviation, Raised(variance, sympy.S.Half)))
    return f.define(statistics, values), f.define([scaling], values | {EXAMPLE: 1})


def _standardizing(lec: Lecture, s: Subject, own: BatchPass) -> Part:
    (low, raw), (high, standardized) = runs.raw_and_standardized(pets())
    t = layout(lec, own, "normalization.inputs").given(low=s.cell(given(low)), high=s.cell(given(high)))
    curves = [(t.text("raw"), raw), (t.text("standardized"), standardized)]
    canvas = training.loss_plot(curves, lec.theme, (phrase("plots.loss.step"), phrase("plots.loss.mean")))
    figure, (statistics, scaling) = (
        plot("standardizing", t.say("caption"), canvas),
        _standardizing_lines(s, own),
    )
    slide = t.slide(figure, ["lead", statistics, scaling])
    return t.part(slide, statistics=statistics, scaling=scaling, figure=figure)


def _line(lines: list[BatchLine], role: Role, layer: int = LAYER) -> BatchLine:
    return giving(lines, layer, role)[0]


def _entry(own: BatchPass, role: Role, layer: int = LAYER) -> Quantity:
    return _line(own.forward, role, layer).entries.lhs


def _grid(lec: Lecture, own: BatchPass, t: Topic, name: str, by_example: bool) -> Figure:
    worked = own.worked(_BATCH, backward=False)
    lines = [
        _line(own.forward, Role.UNIT, LAYER - 1),
        *giving(own.forward, LAYER, *_STATISTICS, Role.NORMALIZED),
    ]
    values, *statistics, result = (numbers_as_tile(worked, line, by_example) for line in lines)
    values = replace(values, label=own.speller.quantity(_incoming(own)))
    canvas = tiles.statistics_plot(values, statistics, result, lec.theme)
    return replace(plot(name, t.say("caption"), canvas), rounded=True)


def _incoming(own: BatchPass) -> Quantity:
    """A value that goes into the layer, with the indices that the layer gives it."""
    return next(
        q for q in _line(own.forward, Role.NORMALIZED).entries.rhs.atoms(Quantity) if q.role == Role.UNIT
    )


def _topic(lec: Lecture, own: BatchPass, key: str) -> Topic:
    link, (unit, _) = own.speller.links[LAYER - 1], _incoming(own).at
    assert link.bias is not None
    mean, variance = (own.symbol(line.entries.lhs) for line in giving(own.forward, LAYER, *_STATISTICS))
    return layout(lec, own, key).given(
        value=own.symbol(_incoming(own)),
        unit=own.s.symbol(unit),
        mean=mean,
        variance=variance,
        normalized=own.symbol(_entry(own, Role.NORMALIZED)),
        result=own.symbol(_entry(own, Role.PRE)),
        scale=own.symbol(link.weights[unit]),
        shift=own.symbol(link.bias[unit]),
        epsilon=own.symbol(_entry(own, Role.EPSILON)),
        tiny=own.s.cell(given(exact(BatchNorm.eps))),
    )


def _steps(own: BatchPass) -> list[Block]:
    groups = _STATISTICS, [Role.NORMALIZED], [Role.PRE]
    return [own.block(by_entries(giving(own.forward, LAYER, *roles))) for roles in groups]


def _batch_norm(lec: Lecture, own: BatchPass) -> Part:
    t, (statistics, normalizing, scaling) = _topic(lec, own, "normalization.batch"), _steps(own)
    figure = _grid(lec, own, t, "batch-norm", by_example=False)
    slide = t.slide(figure, statistics, normalizing, scaling)
    return t.part(slide, statistics=statistics, normalizing=normalizing, scaling=scaling, figure=figure)


def _in_use(lec: Lecture, own: BatchPass) -> Part:
    runs.require_lone_example_is_lost(own.net, own.loss, _BATCH)
    s, kept = own.s, [line.entries.lhs for line in own.keeping]
    t = _topic(lec, own, "normalization.use").given(examples=given(runs.BATCH_SIZE))
    symbols = own.speller.quantity(_entry(own, Role.BATCH_MEAN)), own.speller.quantity(kept[0])
    figure = plot(
        "running-mean",
        t.say("caption"),
        plots.running_plot(*runs.running_mean(own.net, own.loss), symbols, lec.theme),
    )
    keeping = own.block(own.keeping)
    (equation,) = (own for own in s.links[LAYER - 1].equations if own.left.role == Role.NORMALIZED)
    using = s.define(
        [with_index_values(arranged(equation, s.convention), {equation.left.at[0]: kept[0].at[0]})]
    )
    slide = or_briefer(
        t.slide(figure, ["lead", keeping], ["then", using]),
        t.slide(figure, ["lead", keeping], ["then", using], point=()),
    )
    return t.part(slide, keeping=keeping, using=using, figure=figure)


def _backward(lec: Lecture, own: BatchPass) -> Part:
    t, lines = _topic(lec, own, "normalization.backward"), by_entries(own.backward)
    last = _line(lines, Role.UNIT_GRADIENT, LAYER - 1)
    roles = Role.NORMALIZED_GRADIENT, Role.BATCH_MEAN_GRADIENT, Role.BATCH_VARIANCE_GRADIENT
    tones = {
        term: roles.index(q.role)
        for term in last.entries.rhs.args
        for q in term.atoms(Quantity)
        if q.role in roles
    }
    tinted = own.coloured(lec.coloured(own.s, colouring.chosen(tones)).color)
    nodes = [
        _incoming(own),
        *(_entry(own, role) for role in (Role.BATCH_MEAN, Role.BATCH_VARIANCE, Role.NORMALIZED, Role.PRE)),
        own.total.whole,
    ]
    figure = plot(
        "batch-norm-ways",
        t.say("caption"),
        plots.ways_plot(list(map(own.speller.quantity, nodes)), lec.theme),
    )
    statistics, gathered = own.block(giving(lines, LAYER, *roles[1:])), tinted.block([last])
    slide = or_briefer(t.slide(figure, statistics, gathered), t.slide(figure, ["lead", gathered]))
    scaling = own.block(giving(lines, LAYER, Role.WEIGHT_GRADIENT, Role.BIAS_GRADIENT, roles[0]))
    return t.part(slide, figure=figure, scaling=scaling, statistics=statistics, gathered=gathered)


def _mistake(lec: Lecture, own: BatchPass) -> Part:
    found, value = runs.mistake(own.net, own.loss, _BATCH, _MOVED), _incoming(own).entry(1, _MOVED)
    s = replace(own.s, digits=2)
    right, wrong = roughly(s, found.derived), roughly(s, found.mistaken)
    t = lec.topic("normalization.mistake", value=own.symbol(value), right=right, wrong=wrong)
    labels, slopes = (
        (own.speller.quantity(value), own.speller.total_loss),
        [found.derived.value, found.mistaken.value],
    )
    figure = plot(
        "batch-norm-mistake",
        t.say("caption"),
        plots.tangents_plot(found.values, found.losses, slopes, labels, lec.theme),
    )
    numbers = own.worked(_BATCH, backward=False).given([own.speller.links[-1].weights, own.targets])
    return t.part(t.slide(figure, "lead", "then"), numbers=numbers, figure=figure)


def _layer_norm(lec: Lecture, own: BatchPass) -> Part:
    t, (statistics, normalizing, scaling) = _topic(lec, own, "normalization.layer"), _steps(own)
    figure = _grid(lec, own, t, "layer-norm", by_example=True)
    slide = t.slide(figure, statistics, normalizing, scaling)
    return t.part(slide, statistics=statistics, normalizing=normalizing, scaling=scaling, figure=figure)


def _deep(lec: Lecture, s: Subject) -> Part:
    t = lec.topic(
        "normalization.deep",
        depth=given(runs.DEPTH),
        width=given(runs.WIDTH),
        rate=s.cell(given(runs.DEEP_RATE)),
        steps=given(runs.DEEP_STEPS),
    )
    curves = list(zip([t.text("without"), t.text("with")], runs.deep_runs(), strict=True))
    canvas = training.loss_plot(curves, lec.theme, (phrase("plots.loss.step"), phrase("plots.loss.mean")))
    figure = plot("deep-batch-norm", t.say("caption"), canvas)
    return t.part(t.slide(figure, "lead", "then", "so"), figure=figure)


def _pass_of(lec: Lecture, kind: LayerKind) -> BatchPass:
    """It verifies its network in training, and each line that is taken from it."""
    s = Subject(runs.around(kind), lec.notation, _DIGITS, checker=lec.checker)
    return BatchPass(s, passes.lecture_loss(s))


def normalization(lec: Lecture, s: Subject) -> list[Part]:
    parts, own = reminder(lec, s), _pass_of(lec, BatchNorm())
    if "batches" not in lec.taught:
        t = lec.topic("normalization.reminder")
        parts.append(t.part(t.slide(None, "batch", "mini")))
    return [
        *parts,
        _standardizing(lec, s, own),
        _batch_norm(lec, own),
        _in_use(lec, own),
        _backward(lec, own),
        _mistake(lec, own),
        _layer_norm(lec, _pass_of(lec, LayerNorm())),
        *basics.activation(lec, s, Activation("sigmoid")),
        _deep(lec, s),
    ]
