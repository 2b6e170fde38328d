"""Lesson 14: the slope of each activation, and which to choose."""

from symnet.derive.backward import joint_slope
from symnet.derive.slopes import SIGMOID, textbook_shape
from symnet.documents.blocks import Block, Part
from symnet.documents.explain import functions
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics
from symnet.documents.prose import joined, quoted
from symnet.documents.subject import Subject
from symnet.figures import curves
from symnet.model.activations import BUILT_IN, Activation, Z, is_joint, is_linear
from symnet.model.network import Network
from symnet.typeset.prose import Table
from symnet.typeset.spelling import activation_name

_MAIN = ("step", "relu", "elu", "tanh", "sigmoid", "softmax")
_MOST_USED = ("relu", "sigmoid", "softmax")  # if one is new, its shape has a part of its own
_OUTPUTS = {"number": "linear", "positive": "softplus", "two": "sigmoid", "several": "softmax"}


def softmax_slope(lec: Lecture, s: Subject) -> Block:
    """In the network's own symbols, if it has such a layer."""
    if not any(link.joint and link.units > 1 for link in s.links):
        s = lec.subject(Network([2, 3], ["softmax"]))
    return s.claim([joint_slope(next(link for link in s.links if link.joint and link.units > 1))])


def _slope(lec: Lecture, s: Subject, activation: Activation, number: int) -> list[Part]:
    own = basics.about(lec, activation, "slope")
    parts = basics.activation(lec, s, activation) if activation.name in _MOST_USED else []
    if not is_joint(activation) and textbook_shape(activation).has(SIGMOID):
        parts += basics.activation(lec, s, Activation("sigmoid"))
    formula = softmax_slope(lec, s) if is_joint(activation) else functions.activation_lines(s, activation)
    shape = basics.about(lec, activation, "shape").say("text") if lec.is_new(activation) else ()
    t = lec.topic(
        "activations.slopes", **own.values, z=s.named(Z, "argument"), shape=shape, slope=own.say("text")
    )
    figure = plot(f"activation-{number}", t.say("caption"), curves.activation_plot([activation], lec.theme))
    corners = functions.corners(s, [activation])
    return [
        *parts,
        t.part(own.slide(figure, formula, spare=1), formula=formula, corners=corners, figure=figure),
    ]


def _relatives(lec: Lecture, s: Subject) -> Part:
    others = [Activation(name) for name in BUILT_IN if name not in (*_MAIN, "heaviside", "linear")]
    for activation in others:
        functions.activation_lines(s, activation)  # checks the slope that is plotted
    t = lec.topic("activations.relatives", z=s.named(Z, "argument"))
    figure = plot("activations", t.say("caption"), curves.activation_plot(others, lec.theme))
    formulas = [functions.activation_lines(s, activation, slope=False) for activation in others]
    slides = t.slide(figure), t["formulas"].slide(None, formulas)
    return t.part(*slides, formulas=formulas, uses=functions.use_table(others), figure=figure)


def _choice(lec: Lecture, s: Subject) -> Part:
    t = lec.topic("activations.choice", identity=functions.activation_inline(s, Activation("linear")))
    rows = [
        [t.say(what), joined(quoted(activation_name(Activation(name))))] for what, name in _OUTPUTS.items()
    ]
    table = Table([t.say("predict"), t.say("choose")], rows, "ll")
    return t.part(t.slide(None, "lead", ["then", table]), table=table)


def activations(lec: Lecture, s: Subject) -> list[Part]:
    used = [a for a in dict.fromkeys(s.net.activations) if not is_linear(a)][: basics.MOST_ACTIVATIONS]
    parts = basics.network(lec, s) if "layers" not in lec.taught else []
    slopes = [
        part
        for number, activation in enumerate(map(Activation, _MAIN) if lec.course else used, 1)
        if basics.has_slope(activation)
        for part in _slope(lec, s, activation, number)
    ]
    if slopes:
        parts.append(lec.topic("activations.why").part())
    return [*parts, *slopes, _relatives(lec, s), _choice(lec, s)] if lec.course else [*parts, *slopes]
