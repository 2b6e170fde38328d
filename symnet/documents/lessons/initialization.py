"""Lesson 19: why weights start at random, and how large they should be."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from symnet.checking import initialization as checks
from symnet.checking.warrant import equal, given, require
from symnet.derive import backward, paths
from symnet.documents.blocks import Figure, Part
from symnet.documents.explain import initialization as explain
from symnet.documents.explain.formulas import Formulas
from symnet.documents.explain.initialization import FACTOR, FAN_IN, VARIANCE
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics
from symnet.documents.prose import joined
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic
from symnet.figures.depth import depth_plot
from symnet.figures.initialization import halves_plot, sums_plot, twins_plot
from symnet.model import colouring
from symnet.model.activations import Activation
from symnet.model.initialization import variance
from symnet.model.losses import LOSSES
from symnet.model.network import Network, changed
from symnet.model.nodes import Expected
from symnet.model.numbers import Floats
from symnet.numeric.compile import Compiled, parameters
from symnet.numeric.datasets import points
from symnet.typeset.prose import Table

_WIDTH, _DEPTH, _EXAMPLES = 100, 20, 50  # of the measured networks
_HE = variance("he", Fraction(_WIDTH), Fraction(_WIDTH))
_FACTORS = (Fraction(2), Fraction(1), Fraction(1, 2))  # times He's variance
_RATE, _STEPS, _LUCKY_SEED = 0.2, range(0, 201, 8), 11  # of training on XOR, which two units often fail
_SEED = 0


@dataclass(frozen=True)
class _Stacks:
    """Deep networks of equally wide ReLU layers, and the inputs that they are measured on."""

    he: Network
    by_variance: dict[Fraction, Network]  # the same weights, scaled
    x: Floats


def _stacks() -> _Stacks:
    he = Network([_WIDTH] * (_DEPTH + 1), ["relu"] * _DEPTH).initialized(_SEED, "he")
    assert he.weights is not None
    scaled = {
        factor * _HE: changed(he, weights=[own * factor**0.5 for own in he.weights]) for factor in _FACTORS
    }
    return _Stacks(he, scaled, np.random.default_rng(_SEED + 1).normal(size=(_EXAMPLES, _WIDTH)))


def _topic(lec: Lecture, name: str, f: Formulas) -> Topic:
    symbols = {
        "weight": explain.WEIGHT,
        "input": explain.INPUT,
        "sum": explain.SUM,
        "value": explain.VALUE,
        "gradient": explain.GRADIENT,
        "later": explain.LATER_GRADIENT,
        "variance": VARIANCE,
        "factor": FACTOR,
        "fan_in": FAN_IN,
        "fan_out": explain.FAN_OUT,
        "expected": Expected,
    }
    named = {key: f.symbol(own) for key, own in symbols.items()}
    return lec.topic(f"initialization.{name}", width=given(_WIDTH), depth=given(_DEPTH), **named)


def _recalled(lec: Lecture, s: Subject) -> list[Part]:
    """What the lesson takes from those before it, if they were left out."""
    parts = [*basics.network(lec, s), *basics.activation(lec, s, Activation("tanh"))]
    if "backward symbols" in lec.taught:
        return parts
    t = lec.topic("initialization.recalled")
    terms = t.passage("terms")
    return [*parts, t.part(t.slide(None, terms), terms=terms)]


def _on_xor(net: Network) -> tuple[Floats, Floats]:
    """The weights from the first input, step by step, from an equal start and from a random one."""
    data, loss = points("xor"), LOSSES["half_squared"]

    def filled(value: float) -> Network:
        arrays = [np.full_like(own, value) for own in parameters(net)]
        return changed(net, weights=arrays[::2], biases=[0 * own for own in arrays[1::2]])

    def solves(own: Network) -> bool:
        return bool(np.array_equal(Compiled(own)(data.x) > 0.5, data.y))

    same, drawn = (
        checks.trained(start, data, loss, _RATE, _STEPS)
        for start in (filled(0.5), net.initialized(_LUCKY_SEED, "he"))
    )
    checks.require_twins(same[-1])
    checks.require_only_last_bias(checks.trained(filled(0), data, loss, _RATE, range(0, 11, 10))[-1])
    require(solves(drawn[-1]) and not solves(same[-1]), "only the random start learns XOR")
    first, second = (np.array([parameters(own)[0][:, 0] for own in run]) for run in (same, drawn))
    return first, second


def _symmetry(lec: Lecture, forward: Subject) -> Part:
    loss = LOSSES[forward.speller.settings["training.squared_loss"]]
    s = forward.backward(loss)
    first, scalar = s.links[0], list(backward.scalar(s.links, s.convention, loss))
    weights = [first.weights[unit, 1] for unit in (1, 2)]
    t = lec.topic("initialization.symmetry", first=s.symbol(weights[0]), second=s.symbol(weights[1]))
    errors = lec.coloured(s, colouring.by_unit(s.net, 1)).claim(
        paths.scalar_rule(backward.delta(first)[unit], scalar) for unit in (1, 2)
    )
    runs = list(zip((t.text("equal"), t.text("random")), _on_xor(s.net), strict=True))
    figure = plot("twins", t.say("caption"), twins_plot(_STEPS, runs, list(map(s.math, weights)), lec.theme))
    return t.part(t.slide(figure, ["lead", errors], "then"), errors=errors, figure=figure)


def _sum(lec: Lecture, f: Formulas, unit: checks.Draws) -> Part:
    t = _topic(lec, "sum", f).given(
        squared=explain.weight_variance(f, unit), one=f.equals(VARIANCE, given(1))
    )
    draws = [(f.equals(FAN_IN, given(n)), checks.unit_draws(n, 1, 5000).sums) for n in (4, 16, 64)]
    figure = plot("sums", t.say("caption"), sums_plot(draws, f.letters[explain.SUM], lec.theme))
    steps, briefly = explain.moment_of_sum(f, unit)
    return t.part(t.slide(figure, "lead", ["then", briefly]), steps=steps, figure=figure)


def _relu(lec: Lecture, f: Formulas, unit: checks.Draws) -> Part:
    t, half = _topic(lec, "relu", f), explain.halving(f, unit)
    figure = plot("halves", t.say("caption"), halves_plot(f.letters[explain.SUM], lec.theme))
    slide = t.slide(figure, "lead", ["then", half])
    return t.part(slide, half=half, smaller=explain.variance_after_relu(f), figure=figure)


def _by_variance(lec: Lecture, t: Topic, f: Formulas, stacks: _Stacks, panel: str) -> Figure:
    named = [(f.equals(VARIANCE, given(own)), net) for own, net in stacks.by_variance.items()]
    return plot(f"{panel}-by-layer", t.say("caption"), depth_plot(named, stacks.x, lec.theme, [panel]))


def _forward(lec: Lecture, f: Formulas, unit: checks.Draws, stacks: _Stacks) -> Part:
    t, factor, he = _topic(lec, "forward", f), explain.layer_factor(f, unit), explain.scheme(f, "he")
    figure = _by_variance(lec, t, f, stacks, "activations")
    t = t.given(level=f.equals(VARIANCE, equal(_HE, Fraction(2, _WIDTH), "He's variance")))
    slide = t.slide(figure, ["lead", factor], ["then", he])
    return t.part(slide, ratio=factor, he=he, figure=figure)


def _factors(t: Topic, f: Formulas, stacks: _Stacks) -> Table:
    s, rows = replace(f.s, digits=2), []
    for factor, (own, net) in zip(_FACTORS, stacks.by_variance.items(), strict=True):
        sizes, predicted = checks.stack_sizes(net, stacks.x), equal(_WIDTH * own / 2, factor, "the factor")
        measured = (
            checks.factor_of(way, float(factor)) for way in (sizes.activations, sizes.gradients[::-1])
        )
        rows.append([joined(s.cell(number)) for number in (given(own), predicted, *measured)])
    header = [t["head"].say(column) for column in ("variance", "predicted", "forward", "back")]
    return Table(header, rows, "cccc")


def _backward(lec: Lecture, f: Formulas, unit: checks.Draws, stacks: _Stacks) -> Part:
    t, back = _topic(lec, "backward", f), explain.way_back(f, unit)
    figure = _by_variance(lec, t, f, stacks, "gradients")
    slide = t.slide(figure, ["lead", back], "then")
    return t.part(slide, back=back, table=_factors(t, f, stacks), figure=figure)


def _defaults(lec: Lecture, f: Formulas, stacks: _Stacks) -> Part:
    t, xavier, pytorch = _topic(lec, "defaults", f), explain.scheme(f, "xavier"), explain.pytorch_default(f)
    nets = {  # in this order, each variance keeps the colour that it had
        "pytorch": checks.as_in_pytorch(stacks.he, _SEED),
        "he": stacks.he,
        "xavier": stacks.he.initialized(_SEED, "xavier"),
    }
    for name, factor in (("pytorch", 1 / 6), ("xavier", 1 / 2)):
        checks.factor_of(checks.stack_sizes(nets[name], stacks.x).gradients[::-1], factor)
    named = [(t["names"].text(name), net) for name, net in nets.items()]
    figure = plot("defaults", t.say("caption"), depth_plot(named, stacks.x, lec.theme))
    beside = plot("default-gradients", (), depth_plot(named, stacks.x, lec.theme, ["gradients"]))
    slide = t.slide(beside, ["lead", xavier], ["then", pytorch])
    return t.part(slide, xavier=xavier, pytorch=pytorch, figure=figure)


def initialization(lec: Lecture, s: Subject) -> list[Part]:
    """`s` is a network of two ReLU units that can solve XOR."""
    f, unit, stacks = explain.formulas_for(s), checks.unit_draws(), _stacks()
    return [
        *_recalled(lec, s),
        _symmetry(lec, s),
        _sum(lec, f, unit),
        _relu(lec, f, unit),
        _forward(lec, f, unit, stacks),
        _backward(lec, f, unit, stacks),
        _defaults(lec, f, stacks),
    ]
