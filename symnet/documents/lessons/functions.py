"""Lessons 11 and 12: why hidden units need an activation, and what they can do with one."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import sympy

from symnet.checking import counts
from symnet.checking.warrant import require
from symnet.derive import forward
from symnet.derive.products import OFFSET, PRODUCT
from symnet.documents.blocks import Part
from symnet.documents.explain import functions, matrices
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics, forms
from symnet.documents.prose import joined
from symnet.documents.subject import Subject
from symnet.documents.topic import or_briefer
from symnet.figures import curves
from symnet.model.activations import Activation
from symnet.model.network import changed
from symnet.typeset.prose import Table

WAVE = sympy.sin(2 * sympy.pi * sympy.Symbol("x"))
wave = sympy.lambdify(sympy.Symbol("x"), WAVE, "math")
_INTERVAL = Fraction(0), Fraction(1)
_MOST_PRINTED = 60  # parameters


def nonlinearity(lec: Lecture, s: Subject) -> list[Part]:
    parts = forms.network(lec, s)
    t = lec.topic(
        "nonlinearity.collapse",
        is_linear=all(link.linear for link in s.links[:-1]),
        matrix=s.named(PRODUCT, "all_weight"),
    )
    biased = any(link.bias for link in s.links)
    t = t.given(bias=t.say("bias", offset=s.named(OFFSET, "all_bias")) if biased else ())
    own = basics.layer_colours(lec, s)
    (collapse, _, equivalent), single = matrices.collapse_blocks(own)
    numbers, figure = [], None
    if single and s.net.parameter_count <= _MOST_PRINTED:
        straight = changed(s.net, ["linear"] * (len(s.links) - 1) + [s.net.activations[-1]])
        numbers = t.passage("numbers", weights=replace(own, net=straight).form("matrix", values=True))
    if single and s.net.sizes[0] == s.net.sizes[-1] == 1:
        figure = plot("collapse", t.say("caption"), curves.collapse_plot(s.net, single, s.speller, lec.theme))
    slide = t.slide(figure or basics.small_diagram(lec, s, "blocks"), ["lead", collapse], "then")
    slide = or_briefer(slide, replace(slide, picture=None))
    return [*parts, t.part(slide, collapse=collapse, numbers=numbers, equivalent=equivalent, figure=figure)]


def approximation(lec: Lecture, s: Subject) -> list[Part]:
    parts, theorem = basics.network(lec, s), lec.topic("approximation.theorem")
    fits = {units: functions.interpolation(wave, units, *_INTERVAL) for units in (4, 8, 16, 32, 64)}
    errors = [error for _, error in fits.values()]
    require(all(3 < a / b < 5 for a, b in pairwise(errors[1:])), "doubling the units quarters the error")
    first = lec.subject(fits[4][0])
    parts += basics.activation(lec, first, Activation("relu"))
    formula = WAVE.xreplace({sympy.Symbol("x"): first.links[0].source.entry(1)})
    t = lec.topic("approximation.construction", function=functions.target_function(first, formula, wave))
    units = first.define(forward.scalar(first.links, replace(first.convention, split=False)), values=True)
    largest = [functions.largest_error(wave, fit, *_INTERVAL) for fit in fits.values()]
    table = Table(
        [t.say("units"), *(joined(counts.width(net, 1)) for net, _ in fits.values())],
        [[t.say("error"), *(joined(replace(first, digits=2).cell(error)) for error in largest)]],
        "l" + "c" * len(fits),
    )
    canvas = curves.approximation_plot(wave, [fits[n] for n in (4, 8, 16)], first.speller, lec.theme, (0, 1))
    figure = plot("approximation", t.say("caption"), canvas)
    construction = t.part(t.slide(figure), network=units, table=table, figure=figure)
    return [*parts, construction, theorem.part(theorem.slide(None, "lead", "then"))]
