"""How ReLU units build a function of one input: in one hidden layer, in two, and in two networks composed."""

from dataclasses import replace

from symnet.checking import lines
from symnet.checking.warrant import equal
from symnet.derive import forward
from symnet.derive.pieces import pieces_of
from symnet.documents.blocks import Part
from symnet.documents.explain import functions
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics
from symnet.documents.prose import quoted
from symnet.documents.subject import Subject
from symnet.documents.topic import or_briefer
from symnet.figures import buildup, curves
from symnet.model import colouring
from symnet.model.errors import TooLarge
from symnet.model.network import Network, shape_name

_MOST_UNITS, _MOST_IN_A_STRIP = 8, 4

# On [0, 1], the first goes up, down and up again over that same range, and the second has two joints.
_ZIGZAG = [[[3], [3], [3]], [[1, -2, 2]]], [[0, -1, -2], [0]]
_FOLDED = [[[1], [1], [1]], [[2, -3, 2]]], [[0, -0.4, -0.7], [0]]


def _one_layer(lec: Lecture, s: Subject) -> Part:
    t, tones = lec.topic("building.shallow", shape=quoted(shape_name(s.net))), colouring.by_unit(s.net, 1)
    own, slides = lec.coloured(s, tones), []
    if s.net.sizes[1] <= _MOST_IN_A_STRIP:
        diagram = lec.diagram(s, "units", (), colouring=tones, biases=False, room=(200, 110))
        strip = plot("units-strip", (), buildup.units_strip(s.net, s.speller, lec.theme))
        unsplit = forward.scalar(s.links, replace(s.convention, split=False))
        slides.append(t["units"].slide(diagram, *own.by_layer(unsplit), strip=strip))
    figure = plot("buildup", t.say("caption"), buildup.buildup_plot(s.net, s.speller, lec.theme))
    return t.part(*slides, t.slide(figure), numbers=own.form("scalar", values=True), figure=figure)


def second_layer(lec: Lecture, s: Subject) -> Part:
    t = lec.topic("building.deep", shape=quoted(shape_name(s.net)))
    figure = plot("buildup-deep", t.say("caption"), buildup.buildup_plot(s.net, s.speller, lec.theme))
    return t.part(t.slide(figure), numbers=s.form("scalar", values=True), figure=figure)


def _pieces_in_view(net: Network) -> int:
    return sum(piece.start < 1 and piece.end > 0 for piece in pieces_of(net))


def folding(lec: Lecture) -> Part:
    first, second = (Network([1, 3, 1], None, *numbers) for numbers in (_ZIGZAG, _FOLDED))
    both = Network([1, 3, 1, 3, 1], ["relu", "linear"] * 2, _ZIGZAG[0] + _FOLDED[0], _ZIGZAG[1] + _FOLDED[1])
    strokes, pieces = (equal(_pieces_in_view(net), 3, "each unit adds a piece") for net in (first, second))
    total = equal(_pieces_in_view(both), strokes.value * pieces.value, "each stroke repeats the pieces")
    t = lec.topic("deep.folding", strokes=strokes, pieces=pieces, total=total)
    figure = plot("folding", t.say("caption"), buildup.folding_plot(first, second, lec.theme))
    return t.part(t.slide(figure), figure=figure)


def _formula(lec: Lecture, s: Subject) -> Part:
    try:
        pieces = pieces_of(s.net)
    except TooLarge:
        t = lec.topic("building.function")
        figure = plot("function", t.say("caption"), curves.function_plot(s.net, s.speller, lec.theme))
        return t.part(t.slide(figure), figure=figure)
    joints = list(map(float, lines.joints([piece.start for piece in pieces[1:]], pieces, s.net).value))
    t = lec.topic("building.formula", joints=equal(len(joints), len(pieces) - 1, "the joints are counted"))
    color = "unit" if len(s.links) == 2 else "layer"
    canvas = curves.function_plot(s.net, s.speller, lec.theme, joints=joints, data=lec.data, color=color)
    figure, formula = plot("function", t.say("caption"), canvas), functions.pieces_block(s, pieces)
    slide = or_briefer(t.slide(figure, formula), t.slide(figure, "lead"))
    return t.part(slide, formula=formula, figure=figure)


def building(lec: Lecture, s: Subject) -> list[Part]:
    parts, (_, *hidden, outputs) = basics.network(lec, s), s.net.sizes
    if len(hidden) <= 2 and max(hidden) <= _MOST_UNITS and outputs == 1:
        parts.append(_one_layer(lec, s) if len(hidden) == 1 else second_layer(lec, s))
    return [*parts, _formula(lec, s)]
