"""Dropout: its two equations, a pass with a given mask, and why it leaves the mean as it is."""

from fractions import Fraction

import numpy as np
import sympy

from symnet.checking import regularization as checks
from symnet.checking.warrant import NOTHING, given, require, require_close
from symnet.derive import regularization as derived
from symnet.derive.chain import Link, chain
from symnet.derive.regularization import MASK, PASSED, VALUE, J, P
from symnet.documents.blocks import Figure, Part
from symnet.documents.explain.formulas import Formulas, letter
from symnet.documents.explain.optimizers import LOSS
from symnet.documents.lecture import Lecture, plot
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic
from symnet.figures.dropout import dropped_plot
from symnet.figures.labels import input_label, unit_symbol
from symnet.figures.regularization import running_mean_plot
from symnet.formats.words import phrase
from symnet.model.kinds.dropout import Dropout
from symnet.model.network import in_training, sequential
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled
from symnet.numeric.gradients import drawn_for
from symnet.typeset import tree
from symnet.typeset.tree import Node

_P = 0.4
_VALUES = [Fraction(own) for own in ("1.2", "0.9", "0.3", "1.8")]
_FIRST_MASK, _WORKED_MASK = [1, 0, 1, 0], [1, 0, 0, 1]
_NET = sequential(len(_VALUES), [Dropout(_P)])
_MEAN = sympy.Symbol("mean")
_DRAWS, _DRAWS_SHOWN = 20_000, 100


def _formulas(s: Subject) -> Formulas:
    hidden = s.speller.symbol(s.links[0].out[1]).base
    letters = {
        VALUE.label: tree.meaning(hidden, "hidden"),
        PASSED.label: tree.meaning(tree.Accent(hidden, "tilde"), "regularization.symbols.passed"),
        MASK.label: letter(Dropout.symbols[Role.MASK], "kinds.mask"),
        P: letter(Dropout.symbols[Role.DROPPED], "kinds.dropped"),
        LOSS: s.speller.total_loss,
        _MEAN: tree.Text(phrase("regularization.mean.word")),
    }
    return Formulas(s, letters)


def _symbol(f: Formulas, entry: sympy.Expr) -> Inline:
    return inline(f.lowering.lower(entry), NOTHING)


def _network(lec: Lecture, s: Subject, t: Topic, hidden: list[Node], mask: list[int]) -> Figure:
    inputs = [input_label(s.speller, n)[0] for n in range(s.net.sizes[0])]
    outputs = [unit_symbol(s.speller, n) for n in range(s.net.sizes[-1])]
    canvas = dropped_plot(inputs, hidden, outputs, mask, lec.theme)
    return plot(lec.fresh("dropout"), t.say("caption"), canvas)


def _equations(lec: Lecture, f: Formulas, t: Topic, link: Link) -> Part:
    there, back = derived.dropout_forward(link), derived.dropout_backward(link, LOSS)
    defined, claimed = checks.dropout_holds(there, back, link, _P)
    forward, backward = f.warranted([there], defined), f.warranted([back], claimed)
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
    measured = {_MEAN: passed.mean(), P: _P, J: 1, VALUE: values}
    mean = f.claim([derived.dropout_mean(link, _MEAN)], measured, tolerance=0.03)
    shown = passed[:_DRAWS_SHOWN]
    require(abs(shown.mean() / values[0] - 1) < 0.1, "the mean so far settles near the unit's value")
    require_close(Compiled(_NET)(values[None, :]), values, "in use, dropout does nothing")
    t = t.given(own=f.s.cell(given(_VALUES[0])))
    labels = f.lowering.lower(PASSED[J]), f.lowering.lower(VALUE[J])
    figure = plot("dropout-mean", t.say("caption"), running_mean_plot(shown, values[0], labels, lec.theme))
    return t.part(t.slide(figure, ["lead", mean], "then"), mean=mean, figure=figure)


def dropout(lec: Lecture, s: Subject) -> list[Part]:
    f, (link,) = _formulas(s), chain(in_training(_NET))
    names = {
        "value": _symbol(f, VALUE[J]),
        "passed": _symbol(f, PASSED[J]),
        "mask": _symbol(f, MASK[J]),
        "p": f.symbol(P),
        "probability": f.equals(P, given(Fraction(str(_P)))),
    }
    return [
        _equations(lec, f, lec.topic("regularization.dropout", **names), link),
        _worked(lec, f, lec.topic("regularization.masked", **names), link),
        _mean(lec, f, lec.topic("regularization.mean", **names), link),
    ]
