"""Lesson 17: several examples in one step, and their passes in matrices."""

from collections.abc import Sequence

import numpy as np
import sympy
from sympy import Expr

from symnet.checking import batch_sizes
from symnet.checking.batches import Batch
from symnet.checking.warrant import equal, given, require
from symnet.derive import backward
from symnet.derive.batches import EXAMPLE, SIZE, is_of_an_example
from symnet.documents.blocks import Block, Part
from symnet.documents.explain import passes
from symnet.documents.explain.batches import BatchPass, by_entries, giving
from symnet.documents.explain.formulas import Formulas
from symnet.documents.explain.mentions import ONES, index_letter
from symnet.documents.explain.tiles import line_as_tiles
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics, forms
from symnet.documents.prose import joined
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import tiles, training
from symnet.figures.batches import paths_plot, shares_plot
from symnet.figures.labels import word_label
from symnet.model import colouring
from symnet.model.network import Network
from symnet.model.nodes import Factors, Minus, Partial, Quantity, Ratio, Statement, Terms
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.typeset.prose import Table

_NET = Network([2, 3, 1], ["relu", "linear"], [[[1, 1], [2, -1], [-1, 2]], [[1, 2, -1]]], [[0, -1, -1], [1]])
_BATCH = Batch(
    Numbers(np.array([[1.0, 0], [2, 1], [0, 1], [1, 2]])), Numbers(np.array([[0.0], [7], [3], [-1]]))
)
_TOTAL, _WEIGHT, _RATE = sympy.symbols("total weight rate")


def reminder(lec: Lecture, s: Subject) -> list[Part]:
    """What a lesson on training needs, if the one on backpropagation has not come before."""
    parts = forms.network(lec, s)
    if "backward symbols" not in lec.taught and lec.is_new("training in brief"):
        t = lec.topic("batches.reminder")
        parts.append(t.part(t.slide(None, "loss", "gradient", "passes")))
    return parts


def _example_of(expr: Expr) -> int | None:
    """The tone of an entry that belongs to one example."""
    if isinstance(expr, Quantity) and is_of_an_example(expr) and expr.at and expr.at[-1] != EXAMPLE:
        return int(expr.at[-1]) - 1
    return None


def _formulas(own: BatchPass) -> Formulas:
    links, speller = own.speller.links, own.speller
    letters = {
        _TOTAL: speller.total_loss,
        _WEIGHT: speller.quantity(links[-1].weights[1, 1]),
        _RATE: speller.quantity(backward.scalar_of(Role.RATE, links)),
        SIZE: own.size,
    }
    return Formulas(own.s, letters)


def _sum(lec: Lecture, own: BatchPass, found: batch_sizes.Shares) -> Part:
    losses = sympy.symbols(f"loss1:{_BATCH.size + 1}")
    partials = [Partial(loss, _WEIGHT) for loss in (*losses, _TOTAL)]
    slopes = [sympy.Integer(round(slope)) for slope in found.slopes]
    values = dict(zip([*losses, _TOTAL], found.losses[:, len(found.weights) // 2], strict=True))
    values |= dict(zip(partials, found.slopes, strict=True))
    names = [own.loss_of_example(n) for n, _ in enumerate(losses, 1)]
    letters = {**_formulas(own).letters, **dict(zip(losses, names, strict=True))}

    def coloured(*groups: Sequence[Expr]) -> Formulas:
        tones = {key: n for group in groups for n, key in enumerate(group)}
        return Formulas(lec.coloured(own.s, colouring.chosen(tones)), letters)

    f = coloured(losses)
    total = f.define([Statement(_TOTAL, Terms(*losses))], values)
    gradient = coloured(partials[:-1], slopes[:-1]).claim(
        [Statement(partials[-1], slopes[-1], via=(Terms(*partials[:-1]), Terms(*slopes[:-1])))], values
    )
    t = lec.topic(
        "batches.sum",
        size=own.size_is(_BATCH.size),
        first=f.symbol(losses[0]),
        loss=f.symbol(_TOTAL),
        weight=f.symbol(_WEIGHT),
    )
    labels = letters[_WEIGHT], word_label(t.text("axis"))
    canvas = shares_plot(found.weights, found.losses[:-1], [*names, letters[_TOTAL]], labels, lec.theme)
    figure = plot("batch-sum", t.say("caption"), canvas)
    slide = t.slide(figure, ["lead", total], ["then", gradient])
    return t.part(slide, total=total, gradient=gradient, figure=figure)


def _update(f: Formulas, found: batch_sizes.Comparison) -> Block:
    whole, slope = found.runs[-1], Partial(_TOTAL, _WEIGHT)
    rule = [Statement(_WEIGHT, Terms(_WEIGHT, Minus(Factors(Ratio(_RATE, SIZE), slope))), relation="←")]
    before = {
        _WEIGHT: whole.path[0, 0],
        _RATE: sympy.Rational(found.rate),
        SIZE: whole.size,
        slope: found.first_slope,
    }
    return f.assign(rule, before, {_WEIGHT: whole.path[1, 0]})


def _sizes(lec: Lecture, own: BatchPass) -> list[Part]:
    found, f = batch_sizes.compared_sizes(own.loss), _formulas(own)
    t = lec.topic(
        "batches.stochastic",
        size=own.size,
        loss=f.symbol(_TOTAL),
        letter=f.symbol(_RATE),
        rate=f.equals(_RATE, given(found.rate)),
        examples=given(found.runs[-1].size),
        steps=given(batch_sizes.STEPS),
    )
    names = [t.text("name", n=given(run.size)) for run in found.runs]
    paths = [(name, run.path) for name, run in zip(names, found.runs, strict=True)]
    labels = word_label(t.text("weight")), word_label(t.text("bias"))
    figure = plot(
        "batch-paths", t.say("caption"), paths_plot(paths, found.rings, found.best, labels, lec.theme)
    )
    rule = _update(f, found)
    stochastic = t.part(t.slide(figure, ["lead", rule], "then"), rule=rule, figure=figure)

    t = lec.topic("batches.epochs", **t.values)
    curves = [(name, run.losses) for name, run in zip(names, found.runs, strict=True)]
    canvas = training.loss_plot(curves, lec.theme, (t.text("along"), t.text("up")))
    figure = plot("batch-epochs", t.say("caption"), canvas)
    rows = [[joined(given(run.size)), joined(run.steps_per_epoch)] for run in found.runs]
    table = Table([t.say("batch"), t.say("per_epoch")], rows, "cc")
    return [stochastic, t.part(t.slide(figure, ["lead", table], "then"), figure=figure, table=table)]


def layout(lec: Lecture, own: BatchPass, key: str) -> Topic:
    """With what the words need to say where the examples stand."""
    return lec.topic(
        key,
        in_rows=own.speller.convention.rows,
        size=own.size,
        example=index_letter(EXAMPLE.name),
        ones=ONES,
    )


def _forward(lec: Lecture, own: BatchPass) -> Part:
    t = layout(lec, own, "batches.forward").given(
        inputs=own.symbol(own.inputs), shape=own.shape_of(own.inputs), targets=own.symbol(own.targets)
    )
    first, *others = own.forward
    canvas = tiles.equation_plot(line_as_tiles(own, first, _BATCH.size), lec.theme)
    figure = plot("batch-forward", t.say("caption"), canvas)
    slide = or_briefer(
        t.slide(figure, "lead", ["then", own.block(others)]), t.slide(figure, "lead", own.block(others))
    )
    return t.part(
        slide,
        figure=figure,
        shapes=own.given_shapes(),
        lines=own.block(own.forward),
        loss=own.block([own.total]),
    )


def _backward(lec: Lecture, own: BatchPass) -> Part:
    t = layout(lec, own, "batches.backward").given(is_negative=own.speller.convention.negative_error)
    t = t.given(error=own.symbol(own.backward[0].whole))
    tinted = own.coloured(basics.layer_colours(lec, own.s).color)
    layers = [tinted.block(giving(own.backward, layer, *Role)) for layer in (2, 1)]
    passing = or_briefer(
        t.slide(basics.still(lec, own.s.backward(own.loss)), *layers), t.slide(None, *layers)
    )
    weights = giving(own.backward, 1, Role.WEIGHT_GRADIENT)
    canvas = tiles.equation_plot(line_as_tiles(own, weights[0], _BATCH.size), lec.theme)
    figure, entry = plot("batch-backward", t.say("caption"), canvas), own.block(by_entries(weights))
    adding = t["adding"].slide(figure, ["lead", entry])
    return t.part(passing, adding, lines=own.block(own.backward), figure=figure, entry=entry)


def _worked(lec: Lecture, plain: BatchPass, shares: batch_sizes.Shares) -> Part:
    own = plain.coloured(lec.coloured(plain.s, colouring.Colouring(_example_of)).color)
    worked, (_, hidden, *_) = own.worked(_BATCH), own.forward
    require(not worked.sheet.rounded, "the worked batch is exact")
    error, weights = (giving(own.backward, 2, role) for role in (Role.ERROR, Role.WEIGHT_GRADIENT))
    slope = equal(
        worked.entries(weights[0].whole)[0], round(shares.slopes[-1]), "it is the sum of the slopes"
    )
    t = lec.topic(
        "batches.worked", slope=own.s.cell(slope), weight=own.symbol(own.speller.links[-1].weights[1, 1])
    )
    product = [t.passage("then", hidden=own.symbol(hidden.whole)), worked.block(weights)]
    slide = or_briefer(
        t.slide(None, ["lead", worked.block(error)], product),
        t.slide(None, worked.block(error), product),
    )
    return t.part(
        slide,
        start=worked.start(),
        forward=worked.block([*own.forward, own.total]),
        last=worked.block(giving(own.backward, 2, *Role)),
        first=worked.block(giving(own.backward, 1, *Role)),
    )


def batches(lec: Lecture, example: Subject) -> list[Part]:
    parts, s = reminder(lec, example), lec.subject(_NET)
    own = BatchPass(s, passes.lecture_loss(s))
    shares = batch_sizes.shares(_NET, own.loss, _BATCH)
    lec.taught.add("batches")
    return [
        *parts,
        _sum(lec, own, shares),
        *_sizes(lec, own),
        *basics.activation(lec, s, _NET.activations[0]),
        _forward(lec, own),
        _backward(lec, own),
        _worked(lec, own, shares),
    ]
