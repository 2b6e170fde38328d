"""Lesson 16: the usual losses are the negative logarithms of predicted distributions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from sympy import Expr

from symnet.checking import likelihood as checks
from symnet.checking.warrant import close, given
from symnet.derive import backward
from symnet.derive.regression import least_squares
from symnet.documents.blocks import Part
from symnet.documents.explain import likelihood as explain
from symnet.documents.explain.cases import stacked
from symnet.documents.explain.formulas import Formulas
from symnet.documents.explain.likelihood import CHANCE, CHANCES, LIKELIHOOD, LOSS, OUTPUT, SPREAD, TARGET
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic
from symnet.figures.likelihood import BELL, LINE, answers_plot, bells_plot, logarithm_plot
from symnet.figures.training import Labels
from symnet.model import colouring
from symnet.model.losses import LOSSES, Loss
from symnet.model.network import Network, changed
from symnet.model.nodes import Repeated
from symnet.model.numbers import Numbers
from symnet.numeric.datasets import Points, points
from symnet.typeset.prose import Table

_SPREAD, _CENTRE = 0.25, 1.5  # in kilograms; the second is the output in a picture
_POOR_WEIGHT = Fraction(1, 2)
_TWO = {"yes": "0.8", "no": "0.2"}  # the distributions in the pictures
_THREE = {"first": "0.6", "second": "0.3", "third": "0.1"}


@dataclass(frozen=True)
class _Puppies:
    """The data of the lesson on regression, with their least-squares line."""

    f: Formulas
    data: Points
    loss: Loss
    cases: Sequence[checks.Case]

    @property
    def line(self) -> Network:
        return self.f.s.net


def _puppies(lec: Lecture) -> _Puppies:
    data = points("line")
    s = lec.subject(least_squares(Numbers(data.x.copy()), Numbers(data.y.copy())).network)
    loss = LOSSES[s.speller.settings["training.squared_loss"]]
    densities = [CHANCE, LIKELIHOOD, *(CHANCES[n + 1] for n in range(len(data.x)))]
    tones = {OUTPUT: LINE} | dict.fromkeys(densities, BELL)
    s = lec.coloured(s.backward(loss), colouring.chosen(tones))
    f = explain.formulas_for(replace(s, digits=2, max_units=4))
    return _Puppies(f, data, loss, checks.measurements(s.net, loss, data, _SPREAD))


def _topic(lec: Lecture, name: str, f: Formulas) -> Topic:
    symbols = {"output": OUTPUT, "target": TARGET, "chance": CHANCE, "likelihood": LIKELIHOOD, "loss": LOSS}
    named = {key: f.symbol(own) for key, own in symbols.items()}
    return lec.topic(f"likelihood.{name}", spread=f.symbol(SPREAD), **named)


def _labels(f: Formulas, symbol: Expr) -> Labels:
    """Of the axes for a probability and for its negative logarithm."""
    return f.letters[symbol], replace(f.lowering, color=lambda _: None).lower(explain.negative_log(symbol))


def _recalled(lec: Lecture, s: Subject) -> list[Part]:
    """What the lesson takes from those before it, if they were left out."""
    parts = basics.network(lec, s) if "unit" not in lec.taught else []
    if "backward symbols" in lec.taught:
        return parts
    t = lec.topic("likelihood.recalled")
    terms = t.passage("terms")
    return [*parts, t.part(t.slide(None, terms), terms=terms)]


def _distribution(lec: Lecture, p: _Puppies) -> Part:
    t = _topic(lec, "distribution", p.f).given(chosen=p.f.equals(SPREAD, given(_SPREAD)))
    density = explain.normal(p.f, p.cases[:3], _SPREAD)
    figure = plot("bells", t.say("caption"), bells_plot([((), p.line)], p.data, _SPREAD, lec.theme))
    return t.part(t.slide(figure, "lead", ["then", density]), density=density, figure=figure)


def _likelihood(lec: Lecture, p: _Puppies) -> list[Part]:
    s, weight = p.f.s, p.f.s.links[0].weights[1, 1]
    assert p.line.weights is not None
    best = close(
        p.line.weights[0].item(), np.polyfit(p.data.x[:, 0], p.data.y[:, 0], 1)[0], "the best weight"
    )
    lines = [(given(_POOR_WEIGHT), changed(p.line, weights=[[[_POOR_WEIGHT]]])), (best, p.line)]
    poor, good = (checks.likelihood_of(net, p.data, _SPREAD) for _, net in lines)
    product, total = explain.product(p.f, [case.chance for case in p.cases], good.value)

    t = _topic(lec, "product", p.f).given(count=given(len(p.cases)), weight=s.symbol(weight))
    t = t.given(poor=p.f.equals(LIKELIHOOD, poor), good=p.f.equals(LIKELIHOOD, good))
    titled = [([s.equals(weight, own)], net) for own, net in lines]
    figure = plot("two-lines", t.say("caption"), bells_plot(titled, p.data, _SPREAD, lec.theme))
    first = t.part(t.slide(figure, ["lead", product], "then"), product=product, figure=figure)

    t = _topic(lec, "logarithm", p.f).given(weight=s.symbol(weight))
    shifts = np.linspace(-0.2, 0.2, 81)
    heights, labels = checks.by_weight(p.line, p.data, _SPREAD, shifts), _labels(p.f, LIKELIHOOD)
    canvas = logarithm_plot(
        best.value + shifts, heights, t.text("peak"), (s.math(weight), *labels), lec.theme
    )
    figure = plot("likelihood", t.say("caption"), canvas)
    return [first, t.part(t.slide(figure, "lead", ["then", total]), total=total, figure=figure)]


def _normal(lec: Lecture, p: _Puppies) -> Part:
    t, s = _topic(lec, "normal", p.f), p.f.s
    t = t.given(is_halved=p.loss.factor != 1, centre=s.cell(given(_CENTRE)))
    error = s.stated(next(backward.loss_lines(s.links, s.convention, p.loss, Repeated)))
    steps = explain.squared_error(p.f, p.loss, p.cases[:3], _SPREAD)
    targets = _CENTRE + _SPREAD * np.linspace(-3.2, 3.2, 81)
    heights, labels = checks.densities(np.array(_CENTRE), targets, _SPREAD), _labels(p.f, CHANCE)
    canvas = logarithm_plot(targets, heights, t.text("peak"), (p.f.letters[TARGET], *labels), lec.theme)
    figure, t = plot("parabola", t.say("caption"), canvas), t.given(error=error)
    return t.part(t.slide(figure, "lead", steps, "then"), steps=steps, figure=figure)


def _classes(
    lec: Lecture, loss: Loss, chances: dict[str, str], factors: Sequence[Expr], terms: Sequence[Expr]
) -> list[Part]:
    """Each answer has a chance in the picture, a factor and a term, and gives them one colour."""
    outputs = len(chances) if loss.targets_sum_to_one else 1
    s = lec.subject(Network([2, 2, outputs], ["sigmoid", loss.partner]))
    parts = basics.activation(lec, s, s.net.activations[-1])
    tones = {own: tone for tone, pair in enumerate(zip(factors, terms, strict=True)) for own in pair}
    f = explain.formulas_for(lec.coloured(s.backward(loss), colouring.chosen(tones)))
    chance, steps = explain.cross_entropy(f, factors, terms, checks.answers(s.net.initialized(0), loss))
    t, steps = _topic(lec, loss.name, f), stacked(steps)
    answers = [(t["answers"].text(name), float(own)) for name, own in chances.items()]
    first = s.cell(given(Fraction(next(iter(chances.values())))))
    figure = plot(
        lec.fresh("answers"),
        t.say("caption", first=first),
        answers_plot(answers, _labels(f, CHANCE), lec.theme),
    )
    slide = t.slide(figure, ["lead", chance], ["then", steps])
    return [*parts, t.part(slide, distribution=chance, steps=steps, figure=figure)]


def _recipe(lec: Lecture) -> Part:
    t, columns = lec.topic("likelihood.recipe"), ("answer", "activation", "distribution", "loss")
    header, *rows = ([t[row].say(own) for own in columns] for row in ("head", "number", "two", "several"))
    return t.part(table=Table(header, rows, "llll"))


def likelihood(lec: Lecture, s: Subject) -> list[Part]:
    parts, p = _recalled(lec, s), _puppies(lec)
    parts += [_distribution(lec, p), *_likelihood(lec, p), _normal(lec, p)]
    factors, terms = (explain.YES_FACTOR, explain.NO_FACTOR), (explain.YES_TERM, explain.NO_TERM)
    parts += _classes(lec, LOSSES["binary_cross_entropy"], _TWO, factors, terms)
    parts += _classes(lec, LOSSES["cross_entropy"], _THREE, explain.CLASS_FACTORS, explain.CLASS_TERMS)
    return [*parts, _recipe(lec)]
