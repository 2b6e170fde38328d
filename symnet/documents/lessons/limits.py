"""Lesson 5: what no line separates, and how a hidden layer does."""

import sympy

from symnet.checking.passes import checked_forward, result_in
from symnet.checking.warrant import equal, given, require
from symnet.derive.perceptron import labels_of
from symnet.derive.separability import decide
from symnet.documents.blocks import Block, Figure, Part
from symnet.documents.explain.perceptrons import separability_blocks
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics
from symnet.documents.prose import joined
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import planes
from symnet.formats.network_file import read_network
from symnet.formats.words import phrase
from symnet.model.losses import LOSSES
from symnet.model.network import Network, has_numbers
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.datasets import Points, points
from symnet.numeric.descent import descend
from symnet.numeric.predictions import scores
from symnet.numeric.trace import trace
from symnet.typeset.prose import Table
from symnet.typeset.rounding import significant

# Sizes, rate and steps with which full-batch descent on the mean binary cross-entropy learns each set.
RECIPES = {"circles": ([2, 4, 1], 1.0, 500), "spirals": ([2, 12, 12, 1], 0.4, 3000)}


def _classifies(net: Network, data: Points) -> bool:
    return bool((scores(net, data.x).argmax(axis=1) == data.y[:, 0]).all())


def solves_xor(net: Network) -> bool:
    return net.sizes[0] == 2 and net.sizes[-1] == 1 and has_numbers(net) and _classifies(net, points("xor"))


def _contradiction(s: Subject, data: Points) -> list[Block]:
    x, labels = Numbers(data.x), labels_of(Numbers(data.y))
    found = decide(x, labels)
    require(found.line is None, "no line separates the set")
    return separability_blocks(s, x, labels, found, lettered=True)


def _no_line(lec: Lecture, s: Subject) -> Part:
    t, (table, sums, _) = lec.topic("limits.xor"), _contradiction(s, points("xor"))
    assert isinstance(table, Table)
    canvas = planes.boundary_plot([("", None, points("xor"))], s.speller, lec.theme)
    figure = plot("xor-points", t.say("caption"), canvas)
    proof = t["proof"].slide(table, "lead", ["then", sums])
    return t.part(t.slide(figure, "lead"), proof, figure=figure, table=table, sums=sums)


def _others(lec: Lecture, s: Subject) -> Part:
    for name in RECIPES:
        _contradiction(s, points(name))
    t = lec.topic("limits.others")
    sets = [(phrase(f"limits.sets.{name}"), None, points(name)) for name in ("xor", *RECIPES)]
    figure = plot("inseparable", t.say("caption"), planes.boundary_plot(sets, s.speller, lec.theme))
    return t.part(t.slide(figure), figure=figure)


def _hidden_plane(lec: Lecture, s: Subject, t: Topic) -> Figure | None:
    """The four points as two hidden units see them, and the line that the output draws there."""
    if s.net.sizes[1:] != (2, 1):
        return None
    assert s.net.weights is not None and s.net.biases is not None
    xor, last = points("xor"), Network([2, 1], s.net.activations[1:], s.net.weights[1:], s.net.biases[1:])
    moved = Points(trace(s.net, xor.x).values[Role.UNIT, 1].T, xor.y)
    require(_classifies(last, moved), "a line separates the hidden values")
    canvas = planes.boundary_plot([("", last, moved)], s.speller, lec.theme, layer=2)
    return plot("xor-hidden", t.say("caption"), canvas)


def _solution(lec: Lecture, s: Subject) -> Part:
    require(solves_xor(s.net), "the network solves XOR")
    xor, shown = points("xor"), [s.links[0].out, s.links[-1].out][len(s.links) > 2 :]
    rows = []
    for x in xor.x:
        sheet = checked_forward(s.net, Numbers(x), significant(s.digits))
        cells = [given(list(map(sympy.Integer, x))), *(result_in(sheet, q) for q in shown)]
        rows.append([joined(s.cell(number)) for number in cells])
    header = [joined(s.symbol(q)) for q in (s.links[0].source, *shown)]
    t = lec.topic("limits.solved", is_signed=s.net.activations[-1].name == "tanh")
    table, numbers = Table(header, rows, "c" * len(header)), s.form("scalar", values=True)
    figure = plot(
        "xor-regions", t.say("caption"), planes.boundary_plot([("", s.net, xor)], s.speller, lec.theme)
    )
    slide = or_briefer(t.slide(figure, numbers, table), t.slide(figure, table))
    inside = _hidden_plane(lec, s, t["inside"])
    slides = [slide, t["inside"].slide(inside, "lead", spare=2)] if inside else [slide]
    return t.part(*slides, numbers=numbers, table=table, inside=inside, figure=figure)


def _trained(name: str) -> tuple[str, Network, Points]:
    data, (sizes, rate, steps) = points(name), RECIPES[name]
    start = Network(sizes, ["tanh"] * (len(sizes) - 2) + ["sigmoid"]).initialized(0)
    net, _ = descend(start, data.x, data.y, LOSSES["binary_cross_entropy"], rate=rate, steps=steps, mean=True)
    require(_classifies(net, data), f"the trained network classifies all the {name}")
    return f"{phrase(f'limits.sets.{name}')}: {'-'.join(map(str, sizes))}", net, data


def _others_solved(lec: Lecture, s: Subject) -> Part:
    trained = list(map(_trained, RECIPES))
    total = equal(
        sum(len(data.x) for _, _, data in trained),
        sum(len(points(name).y) for name in RECIPES),
        "the points are counted",
    )
    t = lec.topic("limits.trained", points=total)
    figure = plot("learnt-regions", t.say("caption"), planes.boundary_plot(trained, s.speller, lec.theme))
    return t.part(t.slide(figure), figure=figure)


def limits(lec: Lecture, own: Subject) -> list[Part]:
    unit = lec.subject(Network([2, 1], ["step"]))
    solver = own if len(own.links) > 1 else lec.subject(read_network("xor"))
    parts = [] if "unit" in lec.taught else basics.network(lec, unit)
    parts.append(_no_line(lec, unit))
    if lec.course:
        parts.append(_others(lec, unit))
    parts += [*basics.network(lec, solver), _solution(lec, solver)]
    return [*parts, _others_solved(lec, unit)] if lec.course else parts
