"""Printed calculations: each step follows from the printed numbers, and a quantity has one value."""

import re

import books
import numpy as np
import pytest
from calculator import displays, half_a_last_place, number, worked
from numpy.testing import assert_allclose
from reader import equations
from support import NOTATIONS, SMOOTH, plain_output, random_network

import symnet
from symnet import Network, load


@pytest.mark.parametrize("carry", [False, True])
@pytest.mark.parametrize(("seed", "book"), list(enumerate(NOTATIONS * 2)))
def test_a_calculator_reproduces_every_line_of_a_step(seed, book, carry):
    loss, last = [("half_squared", None), ("cross_entropy", "softmax"), ("binary_cross_entropy", "sigmoid")][
        seed % 3
    ]
    net, rng = random_network(seed, SMOOTH, last, widest=3, depth=1 + seed % 3), np.random.default_rng(seed)
    x, y = rng.normal(size=net.sizes[0]), np.eye(net.sizes[-1])[0]
    step = symnet.worked_step(net, x, y, book, loss=loss, carry=carry, digits=3 + seed % 2)
    assert len(list(worked(step.latex(), books.letter(book, net, backward=True)))) > net.parameter_count


@pytest.mark.parametrize("weight", [-30, -1000, -1e6])
def test_a_unit_that_cancels_to_nearly_nothing_spoils_no_other_number(weight):
    net = symnet.Network([1, 1, 1], ["gelu", "linear"], [[[weight]], [[1]]], [[0], [0]])
    assert symnet.worked_step(net, [1], [1], rate=0.5).network.biases[1] == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(12))
def test_a_worked_forward_pass_follows_and_ends_in_the_true_output(seed):
    net = random_network(seed, SMOOTH, "tanh")
    x = np.random.default_rng(seed).normal(size=net.sizes[0])
    latex = symnet.evaluate(net, x).latex()
    *_, (_, result) = worked(latex, books.letter("prince", net))
    allowed = half_a_last_place(result) * (10 if "Each result is used as rounded" in latex else 1)
    assert abs(number(list(result), None) - plain_output(net, x)[-1]) <= allowed


@pytest.mark.parametrize("seed", range(12))
def test_products_boundaries_and_chain_rules_follow_from_their_printed_numbers(seed):
    rng = np.random.default_rng(seed)
    product = symnet.matrix_product(rng.normal(size=(2, 3)), rng.normal(size=(3, 2)))
    assert len(list(worked(product.latex(), None))) == 4
    net = Network([2, 2, 1], ["tanh", "linear"]).initialized(seed)
    assert list(worked(symnet.chain_rule(net, 1, 1, 1, input=[1, 2], target=[1]).latex(), None))
    given, solved, _ = symnet.boundary(Network([2, 1], ["step"]).initialized(seed)).text().split("\n\n")
    (w1, w2, b), results = (re.findall(r"-?\d+\.\d+", re.sub("− ?", "-", line)) for line in (given, solved))
    for above, result in zip((w1, b), results, strict=True):
        assert abs(-float(above) / float(w2) - float(result)) <= half_a_last_place(result)


def test_a_long_calculation_carries_rounded_results_and_still_gives_exact_ones():
    net, x = Network([6, 6, 6, 6, 6, 1], ["tanh"] * 5).initialized(1), np.arange(6) / 4
    step = symnet.worked_step(net, x, [1])
    assert len(list(worked(step.latex(), books.letter("prince", net)))) > 2 * net.parameter_count
    assert "used as rounded" in step.text() and not re.search(r"[1-9]\d{9}", step.text())
    assert float(step.loss) == pytest.approx((plain_output(net, x)[0] - 1) ** 2 / 2, rel=1e-12)


def test_the_calculator_notices_a_wrong_last_digit():
    line = "\\begin{align*}\n  f &= 0.3355 \\times 0.5 - 0.1674 \\approx %s\n\\end{align*}"
    assert list(worked(line % "0.00035", None)) == [("f", "0.00035")]
    with pytest.raises(AssertionError):
        list(worked(line % "0.00036", None))


def part(notes, title):
    return re.search(rf"\\subsection\*\{{{title}\}}(.*?)\\(sub)?section", notes, re.S)[1]


def listed_forward(notes):
    names = {}
    exec(re.search(r"\\begin\{verbatim\}(.*?)\\end\{verbatim\}", notes, re.S)[1], names)
    return names


@pytest.mark.parametrize(
    ("net", "book"),
    [
        (Network([3, 4, 2], ["tanh", "softmax"]).initialized(1), "ng"),
        (
            Network([2, 2, 2, 1], ["elu", "elu", "sigmoid"], biases=False, dtype="float32").initialized(2),
            "prince",
        ),
    ],
    ids=repr,
)
def test_a_lecture_on_long_weights_follows_from_its_printed_numbers(net, book, tmp_path):
    written = symnet.build(net, tmp_path, book)
    notes, letter = (tmp_path / "notes.tex").read_text(), books.letter(book, net)
    assert len(list(worked(notes, letter))) > 2 * net.parameter_count
    assert len(list(worked((tmp_path / "handout.tex").read_text(), letter))) >= 3
    example, step = (
        set(worked(part(notes, title), letter)) for title in ("A worked example", "One step, with numbers")
    )
    assert len(example) >= 2 * sum(net.sizes[1:]) - 2 and example <= step
    assert "rounded to 4 significant digits" in notes and "rounded to 4" in repr(written)

    printed = {abs(float(text)) for text in re.findall(r"\d+\.\d+", part(notes, "A worked example"))}
    listing = listed_forward(notes)
    for k, weights in enumerate(net.weights, 1):
        assert set(np.abs(listing[f"W{k}"]).flat) <= printed
        assert_allclose(listing[f"W{k}"].T, weights, rtol=5e-4)


def test_the_listing_of_a_large_network_reads_its_weights_from_beside_the_notes(cli):
    net = Network([12, 10, 2]).initialized(4)
    symnet.build(net, ".")
    with open("notes.tex") as notes:
        found = listed_forward(notes.read())["forward"](np.ones(12))
    assert_allclose(found, plain_output(net, np.ones(12)), atol=2e-3)


def test_weights_keep_the_digits_that_their_cancelling_terms_need(tmp_path):
    net = Network([1, 1], ["linear"], [[[1.23456789]]], [[-123456.1]], example=[100000])
    symnet.build(net, tmp_path)
    ((_, result),) = worked(part((tmp_path / "notes.tex").read_text(), "A worked example"), None)
    assert float(result) == pytest.approx(0.689, abs=0.005)


def test_build_works_the_step_that_backprop_does(cli, tmp_path):
    assert cli("build backprop -o out --loss half_squared --rate 0.25")[0] == 0
    notes = (tmp_path / "out" / "notes.tex").read_text()
    step = symnet.worked_step(load("backprop"), rate=0.25, carry=True).latex()
    assert equations(displays(step)[-1]) == equations(displays(part(notes, "One step, with numbers"))[-1])
    assert r"We take half the \emph{squared error}" in notes and "the halved squared error." in step


@pytest.mark.parametrize(
    ("about", "loss"),
    [
        ({"output_names": ["cat", "dog"]}, "cross-entropy"),
        ({"example": [1], "target": [0, 1]}, "cross-entropy"),
        ({"output_names": ["rent", "price"], "example": [1], "target": [0.5, 3]}, "squared error"),
    ],
)
def test_a_classifier_that_ends_in_scores_is_taught_with_cross_entropy(about, loss, tmp_path):
    written = symnet.build(Network([1, 2], **about).initialized(), tmp_path)
    assert rf"We take the \emph{{{loss}}}" in (tmp_path / "notes.tex").read_text() and "--loss" in repr(
        written
    )
