"""The lessons on likelihood and on initialisation, and the sizes by layer."""

import re
from dataclasses import replace
from math import exp, log, pi, sqrt

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from support import NOTATIONS

import symnet
from symnet import Conv, Dense, Flatten, Network, SymnetError
from symnet.checking import initialization as experiments
from symnet.checking import likelihood as cases
from symnet.checking.formulas import value_of
from symnet.documents.blocks import Math
from symnet.documents.explain import initialization as variances
from symnet.documents.explain import likelihood as losses
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.initialization import initialization
from symnet.documents.lessons.likelihood import likelihood
from symnet.documents.subject import Subject
from symnet.figures.depth import depth_plot
from symnet.figures.marks import Curve
from symnet.figures.theme import load_theme
from symnet.model import initialization as schemes
from symnet.model.errors import CheckFailed
from symnet.model.losses import LOSSES
from symnet.model.nodes import Called, Expected, Factors, Head, Minus, Raised, Ratio, Terms
from symnet.numeric.datasets import Points, points
from symnet.numeric.depth import sizes_by_layer
from symnet.typeset import tree
from symnet.typeset.display import PRINTERS
from symnet.typeset.notation import load_notation
from symnet.typeset.prose import Table, prose
from symnet.typeset.text import text_display

THEME = load_theme("default")
LINE = Network([1, 1], weights=[[[2]]], biases=[[1]])
TWO_POINTS = Points(np.array([[0.0], [1.0]]), np.array([[1.0], [4.0]]))  # missed by 0 and by 1
UNIT = experiments.unit_draws()


def subject(net, notation="prince"):
    return Subject(net, load_notation(notation))


def squeezed(display):
    return re.sub(r"\s", "", text_display(display.lines(99)))


def blocks_of(lesson, example):
    lec = Lecture(load_notation("prince"), THEME, course=True)
    lec.taught |= {"unit", "backward symbols", example, *map(symnet.Activation, ["relu", "tanh"])}
    lec.taught |= set(map(symnet.Activation, ["sigmoid", "softmax"]))
    lec.subject = subject  # other tests verify networks
    return [block for part in lesson(lec, subject(example)) for block in part.blocks]


def test_the_printed_likelihoods_follow_from_the_data():
    blocks, data = blocks_of(likelihood, LINE), points("line")
    text = " ".join(prose(block.text, "text") for block in blocks if hasattr(block, "text"))
    best, bias = np.polyfit(data.x[:, 0], data.y[:, 0], 1)
    expected = [
        np.prod(np.exp(-8 * (data.y - weight * data.x - bias) ** 2) * 4 / sqrt(2 * pi))
        for weight in (0.5, best)
    ]
    assert_allclose([float(n) for n in re.findall(r"P ≈ (\d[\d.]*\d)", text)], expected, rtol=0.05)
    assert "ℓᵢ=−log[p]=−yᵢlog[y]−(1−yᵢ)log[1−y]" in [squeezed(own) for own in blocks if isinstance(own, Math)]


def test_the_printed_variances_and_factors_are_the_published_ones():
    blocks = blocks_of(initialization, symnet.load("xor"))
    displays = {squeezed(own) for own in blocks if isinstance(own, Math)}
    assert {"σ²=2/D", "σ²=2/(D+D′)", "σ²=1/(3D)"} <= displays
    (table,) = (own for own in blocks if isinstance(own, Table))
    rows = np.array([[float(prose(cell, "text").strip("≈ ")) for cell in row] for row in table.rows])
    assert_allclose(rows[:, 1:], 50 * rows[:, :1] * np.ones(3), rtol=0.1)


def test_the_cases_by_hand():
    first, second = cases.measurements(LINE, LOSSES["squared"], TWO_POINTS, 1)
    assert_allclose([first.chance, second.chance, second.loss], [0.398942, 0.241971, 1], atol=1e-6)
    assert cases.likelihood_of(LINE, TWO_POINTS, 1).value == pytest.approx(exp(-0.5) / (2 * pi))
    yes, no = cases.answers(Network([1, 1], ["sigmoid"], [[[0]]], [[log(3)]]), LOSSES["binary_cross_entropy"])
    assert_allclose([yes.chance, no.chance, no.loss], [0.75, 0.25, log(4)])


@pytest.mark.parametrize("notation", NOTATIONS)
def test_no_letter_of_a_lesson_is_taken_by_the_book(notation):
    s = subject(Network([2, 2, 1], ["sigmoid", "sigmoid"]), notation)
    function = s.speller.function(s.links[0].function)
    sigmoid = tree.Script(getattr(function, "base", function))  # without its layer
    for f in (losses.formulas_for(s.backward(LOSSES["squared"])), variances.formulas_for(s)):
        letters = [own for key, own in f.letters.items() if not str(key).endswith("s") or key == losses.LOSS]
        assert len({*letters, sigmoid}) == len(letters) + 1


def test_a_wrong_distribution_or_loss_is_noticed(monkeypatch):
    squared, binary = LOSSES["squared"], LOSSES["binary_cross_entropy"]
    f, measured = losses.formulas_for(subject(LINE)), cases.measurements(LINE, squared, TWO_POINTS, 0.5)
    answers = cases.answers(Network([1, 1], ["sigmoid"], [[[1]]], [[1]]), binary)
    factors, terms = [losses.YES_FACTOR, losses.NO_FACTOR], [losses.YES_TERM, losses.NO_TERM]
    losses.squared_error(f, squared, measured, 0.5)
    losses.cross_entropy(f, factors, terms, answers)
    monkeypatch.setattr(losses, "_WIDTH", losses.SPREAD)
    for faulty in (
        lambda: losses.normal(f, measured, 0.5),
        lambda: losses.cross_entropy(f, factors[:1], terms, answers),
        lambda: losses.cross_entropy(f, factors, terms[:1], answers),
        lambda: losses.product(f, [0.5, 0.25], 0.75),
        lambda: cases.by_weight(LINE, TWO_POINTS, 1, np.linspace(-1, 1, 5)),
    ):
        with pytest.raises(CheckFailed):
            faulty()
    monkeypatch.undo()
    with pytest.raises(CheckFailed):
        losses.squared_error(f, LOSSES["half_squared"], measured, 0.5)


def test_an_expectation_is_the_mean_over_the_draws():
    x, a = sympy.symbols("x a")
    centred = Terms(x, Minus(Called(Head(Expected), x)))
    variance = Called(Head(Expected), Raised(Factors(a, centred), 2))
    assert float(value_of(variance, {x: np.array([1.0, 2, 6]), a: 3})) == pytest.approx(42)


@pytest.mark.parametrize("format", PRINTERS)
def test_every_printer_has_the_sign_of_an_expectation(format):
    half = variances.halving(variances.formulas_for(subject(symnet.load("xor"))), UNIT)
    assert re.search(r"𝔼|\\mathbb\{E\}|bb\(E\)", PRINTERS[format](half.lines(99)))


def test_a_wrong_step_about_variances_is_noticed(monkeypatch):
    f = variances.formulas_for(subject(symnet.load("xor")))
    off_centre = UNIT.weights + 0.5
    with pytest.raises(CheckFailed):
        variances.moment_of_sum(f, replace(UNIT, weights=off_centre, sums=(off_centre * UNIT.inputs).sum(0)))
    with pytest.raises(CheckFailed):  # the variance is not what is halved
        variances.halving(f, replace(UNIT, values=UNIT.values - UNIT.values.mean()))
    monkeypatch.setattr(variances, "_HALF", Ratio(2, 5))
    for step in (variances.halving, variances.layer_factor, variances.way_back):
        with pytest.raises(CheckFailed):
            step(f, UNIT)
    monkeypatch.setattr(Network, "initialized", lambda net, *_: experiments.as_in_pytorch(net, 0))
    for name in schemes.SCHEMES:
        with pytest.raises(CheckFailed):
            variances.scheme(f, name)


def test_a_wrong_measurement_is_noticed(monkeypatch):
    net, x = (
        Network([2, 2, 1], ["relu", "relu"]).initialized(1, "he"),
        np.array([[1.0, 2], [2, -1], [-1, -1]]),
    )
    sizes = experiments.stack_sizes(net, x)
    monkeypatch.setattr(
        experiments, "sizes_by_layer", lambda *_: replace(sizes, gradients=2 * sizes.gradients)
    )
    for faulty in (
        lambda: experiments.stack_sizes(net, x),
        lambda: experiments.factor_of(np.array([1, 0.5, 0.25]), 1),
        lambda: experiments.require_twins(net),
        lambda: experiments.require_only_last_bias(net),
    ):
        with pytest.raises(CheckFailed):
            faulty()


def test_sizes_by_layer_by_hand():
    net = Network([1, 2, 1], weights=[[[2], [-1]], [[3, 4]]], biases=False)
    sizes = sizes_by_layer(net, [1, -2])  # the hidden units are (2, 0) and (0, 2), and the outputs 6 and 8
    assert_allclose(sizes.activations, [2.5, 2, 50])
    assert_allclose(sizes.gradients, [12.5, 1])
    forward, back = (
        next(mark for mark in panel.marks if isinstance(mark, Curve))
        for panel in depth_plot([("small", net)], [1, -2], THEME).panels
    )
    assert list(forward.x) == [0, 1, 2] and list(back.x) == [1, 2]
    assert_allclose(10 ** np.append(forward.y, back.y), [2.5, 2, 50, 12.5, 1])


def test_any_network_can_be_plotted_by_layer():
    layers = [Conv(2, 3, activation="tanh"), Flatten(), Dense(3, activation="softmax")]
    convolution = symnet.sequential((1, 4), layers).initialized(0)
    dead = Network([4, 1, 1], weights=[[[0] * 4], [[0]]], biases=False)
    canvas = depth_plot([("convolution", convolution), ("dead", dead)], np.eye(4), THEME)
    assert "dead" in canvas.words() and canvas.encode("svg")


@pytest.mark.parametrize(
    ("networks", "x", "panels"),
    [
        ([], [1], ["gradients"]),
        ([("", LINE)], [1], ["weights"]),
        ([("", LINE)], [np.nan], ["gradients"]),
        ([("", Network([1, 1]))], [1], ["gradients"]),
    ],
)
def test_what_cannot_be_plotted_by_layer_is_refused(networks, x, panels):
    with pytest.raises(SymnetError):
        depth_plot(networks, x, THEME, panels)
