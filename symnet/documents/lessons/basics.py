"""What every lesson builds on. Each part is given once, by the first lesson that needs it."""

from dataclasses import replace

from symnet.checking import counts
from symnet.checking.warrant import given
from symnet.derive import forward
from symnet.derive.writing import shown
from symnet.documents.blocks import Figure, Part, Slide
from symnet.documents.explain import functions
from symnet.documents.explain.description import description, reading
from symnet.documents.lecture import ALONE, BESIDE, Lecture, plot
from symnet.documents.prose import quoted
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import curves, predictions
from symnet.figures.canvas import Canvas
from symnet.formats.words import has_entry
from symnet.model import colouring
from symnet.model.activations import Activation, Z, is_joint, is_linear, kind_of
from symnet.model.network import Network, shape_name
from symnet.model.nodes import Statement
from symnet.numeric.verification import why_no_gradients
from symnet.typeset.spelling import activation_name

STEPS = ("step", "heaviside")
MOST_ACTIVATIONS = 12
_MOST_REVEALED = 4  # layers
_MOST_LABELLED = 13  # parameters, on a slide


def by_input(s: Subject) -> colouring.Colouring:
    """Each input shares its colour with its weight into the first unit."""
    link = s.links[0]
    sources = [j for j in shown(link.sources, s.max_units) if j]
    return colouring.chosen(
        {q: tone for tone, j in enumerate(sources) for q in (link.source[j], link.weights[1, j])}
    )


def _unit(lec: Lecture, s: Subject) -> Part:
    link, tones = s.links[0], by_input(s)
    t = lec.topic(
        "basics.unit",
        input=s.symbol(link.source[1]),
        weight=s.symbol(link.weights[1, 1]),
        result=s.symbol(link.out[1]),
        biased=link.bias is not None,
    )
    total = Statement((link.out if link.linear else link.pre)[1], forward.unit_sum(link, 1, s.convention))
    equation = lec.coloured(s, tones).define([total])
    figure = lec.diagram(s, "neuron", t.say("caption"), "neuron", colouring=tones, room=(412, 110))
    return t.part(t.slide(figure, equation), figure=figure, equation=equation)


def has_slope(activation: Activation) -> bool:
    return kind_of(activation) is not None or why_no_gradients(Network([1, 1], [activation])) is None


def about(lec: Lecture, activation: Activation, aspect: str) -> Topic:
    """The words on its "shape" or its "slope": its own, or else those for any activation."""
    own = f"activations.{activation.name}.{aspect}"
    key = own if kind_of(activation) and has_entry(f"{own}.title") else f"activations.other.{aspect}"
    return lec.topic(key, name=quoted(activation_name(activation)))


def _shares(lec: Lecture, t: Topic, function: Activation) -> Canvas:
    sums = (2, 1, 0)
    labels = [t.text("sum", value=given(value)) for value in sums]
    return predictions.bars_plot(list(map(float, function(list(sums)))), labels, lec.theme)


def activation(lec: Lecture, s: Subject, function: Activation) -> list[Part]:
    if is_linear(function) or not lec.is_new(function):
        return []
    own = about(lec, function, "shape")
    t = lec.topic("basics.activation", **own.values, z=s.named(Z, "argument"), behaviour=own.say("text"))
    t = t.given(is_joint=is_joint(function))
    formula, figure = functions.activation_lines(s, function, slope=False), None
    if is_joint(function):
        figure = plot(lec.fresh("shape"), t.say("caption"), _shares(lec, t, function))
    elif has_slope(function):
        canvas = curves.activation_plot([function], lec.theme, slopes=False)
        figure = plot(lec.fresh("shape"), t.say("caption"), canvas)
    slide = own.slide(figure, [t.passage("lead"), formula])
    return [t.part(slide, formula=formula, figure=figure)]


def layer_colours(lec: Lecture, s: Subject) -> Subject:
    return lec.coloured(s, colouring.by_layer(s.net))


def small_diagram(lec: Lecture, s: Subject, kind: str = "network") -> Figure:
    """Coloured by layer, to stand beside equations. Its steps reveal the layers."""
    key = s.net, kind, s.math(s.links[-1].out)  # some books rename the output in the backward pass
    if key not in lec.figures:
        reveal = "forward" if kind == "network" and 1 < len(s.links) <= _MOST_REVEALED else None
        look = {"colouring": colouring.by_layer(s.net), "room": BESIDE, "reveal": reveal, "biases": False}
        lec.figures[key] = lec.diagram(s, lec.fresh("layers"), (), kind, **look)
    return lec.figures[key]


def still(lec: Lecture, s: Subject) -> Figure:
    return replace(small_diagram(lec, s), steps=1)


def _first_units(s: Subject) -> list[Statement]:
    return [
        Statement(*sides)
        for link in s.links
        for sides in forward.unit_lines(link, 1, forward.unit_sum(link, 1, s.convention), s.convention.split)
    ]


def _equations_slide(lec: Lecture, s: Subject, t: Topic) -> Slide:
    """Every unit if there is room; else one of each layer; else one unit."""
    s, figure = replace(layer_colours(lec, s), max_units=4), small_diagram(lec, s)
    every, first = s.by_layer(forward.scalar(s.links, s.convention)), s.by_layer(_first_units(s))
    return or_briefer(
        t.slide(figure, *every),
        t.slide(figure, [t.passage("first_units"), first[0]], *first[1:]),
        t.slide(still(lec, s), ["first_unit", first[0]]),
    )


def _layers(lec: Lecture, s: Subject, name: str, opens: bool) -> Part:
    t = lec.topic(
        "basics.layers",
        description=description(s),
        reading=reading(s),
        shape=quoted(shape_name(s.net)),
        depth=counts.hidden_layers(s.net),
    )
    terms, slides = t.passage("terms") if lec.is_new("layers") else [], []
    if terms or opens:
        overview = t["overview"] if terms else t["again"]
        weights = "auto" if s.net.parameter_count <= _MOST_LABELLED else "none"
        whole = lec.diagram(s, lec.fresh("overview"), (), room=ALONE, weights=weights)
        slides.append(overview.slide(whole, "lead"))
    slides.append(_equations_slide(lec, s, t["equations"] if slides else t["example"]))
    figure = lec.diagram(s, name, t.say("caption"))
    return t.part(*slides, terms=terms, figure=figure, equations=s.form("scalar"))


def _single_unit(lec: Lecture, s: Subject, name: str) -> Part:
    t = lec.topic("basics.single", is_step=s.net.activations[0].name in STEPS)
    figure = lec.diagram(s, name, t.say("caption"), colouring=by_input(s), room=BESIDE)
    equation = lec.coloured(s, by_input(s)).form("scalar")
    return t.part(t.slide(figure, ["lead", equation]), figure=figure, equation=equation)


def units(lec: Lecture, s: Subject) -> list[Part]:
    parts = [_unit(lec, s)] if lec.is_new("unit") else []
    for function in list(dict.fromkeys(s.net.activations))[:MOST_ACTIVATIONS]:
        parts += activation(lec, s, function)
    return parts


def network(lec: Lecture, s: Subject, name: str | None = None) -> list[Part]:
    """Its units, its layers and its equations. A lesson that is about the network names its figure."""
    parts = units(lec, s)
    if not lec.is_new(s.net):
        return parts
    file = name or lec.fresh("example")
    if s.net.sizes[1:] == (1,):
        return [*parts, _single_unit(lec, s, file)]
    return [*parts, _layers(lec, s, file, opens=name is not None)]
