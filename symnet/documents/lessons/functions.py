"""Lessons 10, 11, 12 and 14: what hidden units build, and why they need an activation."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import sympy

from symnet.checking import counts, lines
from symnet.checking.warrant import equal, require
from symnet.derive import forward
from symnet.derive.pieces import pieces_of
from symnet.documents.blocks import Block, Bullets, Part, aside, line
from symnet.documents.explain import functions, matrices
from symnet.documents.lecture import Lecture, plot
from symnet.documents.prose import in_words, say
from symnet.documents.subject import Subject
from symnet.figures import curves
from symnet.model.activations import BUILT_IN, Activation, is_linear, kind_of
from symnet.model.errors import TooLarge
from symnet.model.network import Network
from symnet.numeric.verification import why_no_gradients
from symnet.typeset.prose import Table
from symnet.typeset.spelling import name_of

WAVE = sympy.sin(2 * sympy.pi * sympy.Symbol("x"))
wave = sympy.lambdify(sympy.Symbol("x"), WAVE, "math")


def building(lec: Lecture, s: Subject) -> list[Part]:
    parts = []
    if len(s.links) == 2 and s.net.sizes[1] <= 8 and s.net.sizes[2] == 1:
        how = aside(
            "Each hidden unit computes a line, and its activation bends that line at one point. "
            "The output scales the bent lines and adds them."
        )
        caption = say(
            "The pre-activations, the activations, the weighted activations, and their sum. "
            "Each unit keeps its colour."
        )
        parts.append(
            Part(
                "From lines to a function",
                [how, plot("buildup", caption, curves.buildup_plot(s.net, s.speller, lec.theme))],
            )
        )
    try:
        pieces = pieces_of(s.net)
    except TooLarge:
        return [
            *parts,
            Part(
                "The function",
                [
                    plot(
                        "function",
                        say("The function that the network computes."),
                        curves.function_plot(s.net, s.speller, lec.theme),
                    )
                ],
            ),
        ]
    checked = lines.joints([piece.start for piece in pieces[1:]], pieces, s.net)
    joints = list(map(float, checked.value))
    figure = plot(
        "function",
        say("The function that the network computes. Dots mark its joints."),
        curves.function_plot(s.net, s.speller, lec.theme, joints=joints),
    )
    opening = (
        line(
            "The function is piecewise linear, with {}. At each, a hidden unit switches on or off:",
            in_words(equal(len(joints), len(checked.value), "the joints are counted"), "joint"),
        )
        if joints
        else line("The function is one line:")
    )
    return [*parts, Part("The exact formula", [opening, functions.pieces_block(s, pieces), figure])]


def nonlinearity(lec: Lecture, s: Subject) -> list[Part]:
    already = all(link.linear for link in s.links[:-1])
    opening = (
        "The hidden layers are linear, so they multiply out:"
        if already
        else "Leave out the hidden activations, and the layers multiply out:"
    )
    closing = line(
        "This is a single affine map, however many layers there were. "
        "Depth adds nothing without a nonlinearity."
    )
    return [Part("Linear layers collapse", [line(opening), *matrices.collapse_blocks(s)[0], closing])]


def approximation(lec: Lecture, s: Subject) -> list[Part]:
    statement: list[Block] = [
        line(
            "Take any continuous function on a closed, bounded domain, any tolerance above zero, "
            "and a continuous activation that is not a polynomial."
        ),
        line(
            "Then some network with *one* hidden layer of finitely many units, and a linear output, "
            "is within that tolerance of the function everywhere on the domain."
        ),
        Bullets(
            [
                say("The theorem does not say how many units it takes."),
                say("Nor does it say how to find the weights."),
            ]
        ),
    ]
    interval = Fraction(0), Fraction(1)
    fits = {units: functions.interpolation(wave, units, *interval) for units in (4, 8, 16, 32, 64)}
    errors = [error for _, error in fits.values()]
    require(
        all(3 < a / b < 5 for a, b in pairwise(errors[1:])),
        "doubling the units quarters the error",
    )
    first = lec.subject(fits[4][0])
    target = functions.target_function(
        first, WAVE.xreplace({sympy.Symbol("x"): first.links[0].source.entry(1)}), wave
    )
    construction: list[Block] = [
        line(
            "For one input the weights can be written down. Let one ReLU unit switch on at each of a row of "
            "equally spaced points, and weight it by the change of slope there."
        ),
        line("For {} between 0 and 1, with four units:", target),
        first.define(forward.scalar(first.links, replace(first.convention, split=False)), values=True),
    ]
    canvas = curves.approximation_plot(
        wave, [fits[units] for units in (4, 8, 16)], first.speller, lec.theme, (0, 1)
    )
    largest = [functions.largest_error(wave, fit, *interval) for fit in fits.values()]
    table = Table(
        [say("units"), *(say("{}", in_words(counts.width(net, 1))) for net, _ in fits.values())],
        [[say("largest error"), *(say("{}", replace(first, digits=2).cell(error)) for error in largest)]],
        "l" + "c" * len(fits),
    )
    growing: list[Block] = [
        table,
        aside(
            "The errors are measured on a fine grid. From eight units on, "
            "each doubling divides the error by about four."
        ),
        plot("approximation", say("ReLU networks that meet {} at equally spaced points.", target), canvas),
    ]
    return [
        Part("The theorem", statement),
        Part("A construction", construction),
        Part("More units, less error", growing),
    ]


def _one_activation(lec: Lecture, s: Subject, activation: Activation, number: int) -> Part:
    kind = kind_of(activation)
    blocks: list[Block] = [
        functions.activation_lines(s, activation, slope=has_slope(activation)),
        *([line(f"activations.{activation.name}.use")] if kind else []),
    ]
    if has_slope(activation):
        blocks += functions.corners(s, [activation])
        blocks.append(
            plot(
                f"activation-{number}",
                say("The activation {} and its slope.", name_of(activation)),
                curves.activation_plot([activation], lec.theme),
            )
        )
    title = kind.label if kind else activation.name
    return Part(title[0].upper() + title[1:] if kind else title, blocks)


def has_slope(activation: Activation) -> bool:
    return kind_of(activation) is not None or why_no_gradients(Network([1, 1], [activation])) is None


def activations(lec: Lecture, s: Subject) -> list[Part]:
    if not lec.course:
        used = [a for a in dict.fromkeys(s.net.activations) if not is_linear(a)]
        return [_one_activation(lec, s, a, n) for n, a in enumerate(used[:12], 1)]
    main = [Activation(name) for name in ("step", "relu", "elu", "tanh", "sigmoid", "softmax")]
    others = [
        Activation(name) for name in BUILT_IN if name not in (*(a.name for a in main), "heaviside", "linear")
    ]
    for activation in others:
        functions.activation_lines(s, activation)
    smooth = plot(
        "activations", say("Relatives of ReLU, and their slopes."), curves.activation_plot(others, lec.theme)
    )
    outputs = [
        ("a number", "linear"),
        ("a positive number", "softplus"),
        ("one of two classes", "sigmoid"),
        ("one of several classes", "softmax"),
    ]
    choice: list[Block] = [
        line(
            "For hidden layers, start with ReLU: its slope does not fade as its input grows. "
            "The output layer follows from what is predicted:"
        ),
        Table(
            [say("to predict"), say("use")],
            [[say(what), say("{}", name_of(Activation(name)))] for what, name in outputs],
            "ll",
        ),
        aside(
            "A linear output is no activation at all: {}.",
            functions.activation_inline(s, Activation("linear")),
        ),
    ]
    return [
        *(_one_activation(lec, s, a, n) for n, a in enumerate(main, 1)),
        Part("Relatives of ReLU", [functions.use_table(others), smooth]),
        Part("Their definitions", [functions.activation_lines(s, a, slope=False) for a in others]),
        Part("Which to choose", choice),
    ]
