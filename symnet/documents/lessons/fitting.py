"""Lessons 3 and 4: how one unit learns a class, and a number."""

from dataclasses import replace
from fractions import Fraction

from symnet.checking.perceptron import Run
from symnet.checking.warrant import given, require_close
from symnet.derive import perceptron as rule
from symnet.derive.regression import least_squares
from symnet.documents.blocks import Figure, Part
from symnet.documents.explain import perceptrons as explain
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics, forms, perceptron
from symnet.documents.prose import joined
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import curves, planes
from symnet.model.losses import LOSSES
from symnet.model.network import Network, changed
from symnet.model.numbers import Numbers
from symnet.numeric.compile import Compiled
from symnet.numeric.datasets import Points, points
from symnet.numeric.descent import descend
from symnet.typeset.prose import Table

_RATE, _FEW_STEPS, _MANY_STEPS = Fraction(1, 10), 5, 1500  # of the fit by training


def _rule(lec: Lecture, s: Subject) -> Part:
    link = s.links[0]
    lec.taught.add("rule")
    target, output = s.named(rule.TARGET, "target"), s.symbol(link.out[1])
    t = lec.topic("rule.rule", target=target, output=output, rate=s.named(rule.RATE, "rate"))
    rows = [
        explain.case_row(s, target, 1 - target, rule.rule(link, s.convention, 2 * target - 1))
        for target in (1, 0)
    ]
    header = [joined(target), joined(output), t.say("weights"), t.say("bias")][: len(rows[0])]
    update, cases = explain.rule_block(s), Table(header, rows, "ccll"[: len(header)])
    return t.part(t.slide(None, ["lead", update], ["then", cases]), update=update, cases=cases)


def _learnt(lec: Lecture, s: Subject, data: Points, t: Topic, name: str) -> tuple[Run, Figure]:
    rate = lec.rate or Fraction(1)
    updates = rule.trace(s.net, Numbers(data.x), Numbers(data.y), rate, epochs=20)
    learnt = rule.with_numbers(s.net, updates[-1].weights, updates[-1].bias)
    require_close(Compiled(learnt)(data.x), data.y, "the rule learns the examples")
    canvas = planes.training_plot(planes.rule_states(s.net, updates), data, s.speller, lec.theme)
    return Run(s.setting, updates, rate), plot(name, t.say("caption"), canvas)


def _ending(s: Subject, run: Run, t: Topic) -> Topic:
    link = s.links[0]
    assert link.bias is not None
    return t.given(
        rate=s.equals(rule.RATE, given(run.rate)),
        epoch=run.first_clean_epoch(),
        weights=s.equals(link.weights, run.last()["weights"]),
        bias=s.equals(link.bias, run.last()["bias"]),
    )


def training_rule(lec: Lecture, s: Subject) -> list[Part]:
    parts = [*perceptron.story(lec, s), *forms.network(lec, s), _rule(lec, s)]
    if s.net.sizes[0] != 2 or s.links[0].bias is None:
        return parts
    s, t = lec.subject(Network([2, 1], s.net.activations, [[[0, 0]]], [[0]])), lec.topic("rule.or")
    run, figure = _learnt(lec, s, points("or"), t, "training")
    t, table = _ending(s, run, t), explain.trace_table(s, run, only_errors=len(run.updates) > 10)
    parts.append(t.part(t.slide(None, ["lead", table]), t["moves"].slide(figure), table=table, figure=figure))
    if lec.course:
        t = lec.topic("rule.pets")
        run, figure = _learnt(lec, s, perceptron.pets(), t, "training-pets")
        t = _ending(s, run, t)
        parts.append(t.part(t.slide(figure), figure=figure))
    return parts


def _least_squares(lec: Lecture, s: Subject, t: Topic, data: Points, name: str) -> Part:
    x, y = Numbers(data.x.copy()), Numbers(data.y.copy())
    fit = least_squares(x, y)
    *_, normal, _, solution = explain.fit_blocks(lec.subject(fit.network), fit, x, y)
    canvas = curves.regression_plot(data, [(t.text("line"), fit.network)], s.speller, lec.theme)
    figure, model = plot(name, t.say("caption"), canvas), s.form("scalar")
    slide = or_briefer(
        t.slide(figure, ["lead", model], ["then", normal], ["so", solution]),
        t.slide(figure, ["lead", model], ["so", solution]),
    )
    return t.part(slide, model=model, normal=normal, solution=solution, figure=figure)


def _by_training(lec: Lecture, s: Subject, data: Points) -> Part:
    t = lec.topic("regression.training", rate=s.cell(given(_RATE)), steps=given(_FEW_STEPS))
    best, start = (
        least_squares(Numbers(data.x), Numbers(data.y)).network,
        changed(s.net, None, [[[0]]], [[0]]),
    )
    early, late = (
        descend(start, data.x, data.y, LOSSES["half_squared"], rate=float(_RATE), steps=n, mean=True)[0]
        for n in (_FEW_STEPS, _MANY_STEPS)
    )
    require_close(Compiled(late)(data.x), Compiled(best)(data.x), "training tends to the best line", 1e-6)
    lines = [(t.text("best"), best), (t.text("early"), early)]
    figure = plot("regression", t.say("caption"), curves.regression_plot(data, lines, s.speller, lec.theme))
    line = replace(s, net=early, digits=3).form("scalar", values=True)
    return t.part(t.slide(figure, "lead", ["then", line]), line=line, figure=figure)


def regression(lec: Lecture, s: Subject) -> list[Part]:
    parts, t = basics.network(lec, s) if "unit" not in lec.taught else [], lec.topic("regression.fit")
    if lec.data is not None:
        return [*parts, _least_squares(lec, s, t.given(data=t.passage("own")), lec.data, "regression")]
    data = replace(points("line"), input_names=(t.text("age"),))
    header, row = (
        [name, *(joined(s.cell(given(Numbers(values).exact(n, 0)))) for n in range(len(values)))]
        for name, values in ((t.say("age"), data.x), (t.say("mass"), data.y))
    )
    table = Table(header, [row], "l" + "c" * len(data.x))
    exact = _least_squares(lec, s, t.given(data=t.passage("puppies", table=table)), data, "least-squares")
    return [*parts, exact, _by_training(lec, s, data)]
