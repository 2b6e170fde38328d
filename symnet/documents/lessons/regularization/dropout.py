"""Dropout: its two equations, a pass with a given mask, and why it leaves the mean as it is."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from symnet.checking import regularization as checks
from symnet.checking.warrant import given, require, require_close
from symnet.derive import regularization as derived
from symnet.derive.chain import Link, chain
from symnet.derive.regularization import MASK, PASSED, VALUE, J, P
from symnet.documents.blocks import Figure, Part
from symnet.documents.explain.formulas import Formulas
from symnet.documents.explain.regularization import MEAN, dropout_formulas, dropout_passes
from symnet.documents.lecture import Lecture, plot
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic
from symnet.figures.dropout import dropped_plot
from symnet.figures.labels import input_label, unit_symbol
from symnet.figures.lettering import Part as Lettering
from symnet.figures.regularization import running_mean_plot
from symnet.model.kinds.dropout import Dropout
from symnet.model.network import in_training, sequential
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled
from symnet.numeric.gradients import drawn_for

_P = 0.4
_VALUES = [Fraction(own) for own in ("1.2", "0.9", "0.3", "1.8")]
_FIRST_MASK, _WORKED_MASK = [1, 0, 1, 0], [1, 0, 0, 1]
_NET = sequential(len(_VALUES), [Dropout(_P)])
_DRAWS, _DRAWS_SHOWN = 20_000, 100


def _network(lec: Lecture, s: Subject, t: Topic, hidden: Sequence[Lettering], mask: list[int]) -> Figure:
    inputs = [input_label(s.speller, n)[0] for n in range(s.net.sizes[0])]
    outputs = [unit_symbol(s.speller, n) for n in range(s.net.sizes[-1])]
    canvas = dropped_plot(inputs, hidden, outputs, mask, lec.theme)
    return plot(lec.fresh("dropout"), t.say("caption"), canvas)


def _equations(lec: Lecture, f: Formulas, t: Topic, link: Link) -> Part:
    forward, backward = dropout_passes(f, link, _P)
    hidden = [f.lowering.lower(PASSED[n + 1]) for n in range(len(_VALUES))]
    figure = _network(lec, f.s, t, hidden, _FIRST_MASK)
    slide = t.slide(figure, ["lead", forward], ["then", backward])
    return t.part(slide, forward=forward, backward=backward, figure=figure)


def _worked(lec: Lecture, f: Formulas, t: Topic, link: Link) -> Part:
    units = range(1, len(_VALUES) + 1)
    start = {P: Fraction(str(_P))}
    for n, value, stays in zip(units, _VALUES, _WORKED_MASK, strict=True):
        start |= {VALUE[n]: value, MASK[n]: Fraction(stays)}
    worked, found = f.worked([derived.dropout_forward(link, n) for n in units], start)
    passed = [found[PASSED[n]] for n in units]
    require_close(passed, checks.passed_on(link, _VALUES, _WORKED_MASK), "the worked pass is the layer's")
    t = t.given(values=f.s.cell(given(_VALUES)), masks=f.s.cell(given(_WORKED_MASK)))
    figure = _network(lec, f.s, t, [f.lowering.lower(own) for own in passed], _WORKED_MASK)
    return t.part(t.slide(figure, "lead", worked), worked=worked, figure=figure)


def _mean(lec: Lecture, f: Formulas, t: Topic, link: Link) -> Part:
    values = np.array(_VALUES, dtype=float)
    masks = drawn_for([link], _DRAWS, np.random.default_rng(2))[link.pre.as_role(Role.MASK)]
    passed = checks.passed_on(link, values, masks)[0]
    measured = {MEAN: passed.mean(), P: _P, J: 1, VALUE: values}
    mean = f.claim([derived.dropout_mean(link, MEAN)], measured, tolerance=0.03)
    shown = passed[:_DRAWS_SHOWN]
    require(abs(shown.mean() / values[0] - 1) < 0.1, "the mean so far settles near the unit's value")
    require_close(Compiled(_NET)(values[None, :]), values, "in use, dropout does nothing")
    t = t.given(own=f.s.cell(given(_VALUES[0])))
    labels = f.lowering.lower(PASSED[J]), f.lowering.lower(VALUE[J])
    figure = plot("dropout-mean", t.say("caption"), running_mean_plot(shown, values[0], labels, lec.theme))
    return t.part(t.slide(figure, ["lead", mean], "then"), mean=mean, figure=figure)


def dropout(lec: Lecture, s: Subject) -> list[Part]:
    f, (link,) = dropout_formulas(s), chain(in_training(_NET))
    names = {
        "value": f.symbol(VALUE[J]),
        "passed": f.symbol(PASSED[J]),
        "mask": f.symbol(MASK[J]),
        "p": f.symbol(P),
        "probability": f.equals(P, given(Fraction(str(_P)))),
    }
    return [
        _equations(lec, f, lec.topic("regularization.dropout", **names), link),
        _worked(lec, f, lec.topic("regularization.masked", **names), link),
        _mean(lec, f, lec.topic("regularization.mean", **names), link),
    ]
