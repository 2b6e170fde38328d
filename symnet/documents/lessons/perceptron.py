"""Lessons 1 and 2: one unit, and the line that it draws."""

from dataclasses import replace

import numpy as np
import sympy

from symnet.checking.warrant import require_close
from symnet.documents.blocks import Figure, Part
from symnet.documents.explain import perceptrons as explain
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics, forms, worked
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import planes
from symnet.formats.words import phrase
from symnet.model.network import Network, has_numbers
from symnet.numeric.compile import Compiled
from symnet.numeric.datasets import Points, points, truth_table

INPUTS = sympy.Symbol("n")


def pets() -> Points:
    """The story of the course's first lessons."""
    mass, length, dog, cat = (phrase(f"perceptron.pets.{name}") for name in ("mass", "length", "dog", "cat"))
    return replace(points("pets"), input_names=(mass, length), class_names=(dog, cat))


def story(lec: Lecture, s: Subject) -> list[Part]:
    if not lec.course or not lec.is_new("pets"):
        return []
    t = lec.topic("perceptron.pets")
    figure = plot("pets", t.say("caption"), planes.boundary_plot([("", None, pets())], s.speller, lec.theme))
    return [t.part(t.slide(figure, "lead"), figure=figure)]


def perceptron(lec: Lecture, s: Subject) -> list[Part]:
    if s.net.sizes[1] > 1:
        parts = [*basics.network(lec, s, lec.main("units")), *forms.with_indices(lec, s)]
        return [*parts, *worked.forward_pass(lec, s), *forms.with_matrices(lec, s)]
    parts = [*story(lec, s), *basics.network(lec, s, lec.main("perceptron")), *worked.forward_pass(lec, s)]
    t = lec.topic("perceptron.general", n=s.named(INPUTS, "count"))
    return [*parts, t.part(general=s.form("general"), indexed=s.form("index")), *forms.with_matrices(lec, s)]


def _reach(net: Network) -> float:
    """How far from the origin a plot must go to show the line."""
    assert net.weights is not None and net.biases is not None
    bias = 0 if net.biases[0] is None else net.biases[0][0]
    return 2 * max(1.0, float(abs(bias) / np.abs(net.weights[0]).max()))


def _line(lec: Lecture, s: Subject, t: Topic) -> Figure | None:
    if s.net.sizes[0] != 2 or not s.net.weights or not s.net.weights[0].any():
        return None
    data = pets() if lec.course else lec.data
    if data and lec.course:
        require_close(Compiled(s.net)(data.x), data.y, "the perceptron tells all the pets apart")
    if data and not worked.predicts_classes(lec, s):
        data = None
    interval = None if data else (-_reach(s.net), _reach(s.net))
    canvas = planes.boundary_plot([("", s.net, data)], s.speller, lec.theme, interval)
    return plot("boundary", t.say("caption"), canvas)


def _plane(lec: Lecture) -> Part:
    s, t = lec.subject(Network([3, 1], ["step"], [[[1, 1, 1]]], [[-1.5]])), lec.topic("boundary.plane")
    majority = truth_table(lambda row: sum(row) >= 2, 3)
    require_close(Compiled(s.net)(majority.x), majority.y, "the plane takes a majority vote")
    figure = plot("plane", t.say("caption"), planes.plane_plot(s.net, majority, s.speller, lec.theme))
    zero, solved, side = explain.boundary_blocks(s, explain.solved_boundary(s, True), True)
    slide = t.slide(figure, ["lead", zero], ["then", solved])
    return t.part(slide, zero=zero, solved=solved, side=side, figure=figure)


def boundary(lec: Lecture, s: Subject) -> list[Part]:
    parts = [*story(lec, s), *basics.network(lec, s)]
    t = lec.topic("boundary.symbols", last=s.symbol(s.links[0].source[s.net.sizes[0]]))
    zero, solved, side = explain.boundary_blocks(s, explain.solved_boundary(s, False), False)
    slide = t.slide(None, ["lead", zero], ["then", solved], side)
    parts.append(t.part(slide, zero=zero, solved=solved, side=side))
    if has_numbers(s.net):
        t = lec.topic("boundary.pets" if lec.course else "boundary.numbers")
        blocks, figure = explain.boundary_blocks(s, explain.solved_boundary(s, True), True), _line(lec, s, t)
        steps = (
            [blocks[0], [*lec.topic("boundary").passage("so"), *blocks[1:]]] if len(blocks) > 2 else blocks
        )
        slide = or_briefer(t.slide(figure, *steps), t.slide(None, *steps))
        parts.append(t.part(slide, working=blocks, figure=figure))
    return [*parts, _plane(lec)] if lec.course else parts
