"""Gradients, training, worked steps, and the diagnosis of other people's code."""

import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import (
    ACTIVATIONS,
    LOSSES,
    SMOOTH,
    numeric_gradient,
    plain_output,
    random_network,
    squeezed,
)

import symnet
from symnet import Network, SymnetError, dataset, gradients, load, train
from symnet.testing import assert_matches


@pytest.mark.parametrize("widest", [1, 2, 4])
@pytest.mark.parametrize("examples", [1, 2, 7])
@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(list(LOSSES)), st.sampled_from(["sum", "mean"]))
def test_gradients_agree_with_differences_of_plain_numpy(widest, examples, seed, loss, reduction):
    last = {"cross_entropy": "softmax", "binary_cross_entropy": ("sigmoid", "softmax")[seed % 2]}.get(loss)
    net = random_network(seed, SMOOTH, last, widest)
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(examples, net.sizes[0])), rng.dirichlet(np.ones(net.sizes[-1]), examples)
    found = gradients(net, x, y, loss=loss, reduction=reduction)
    share = examples if reduction == "mean" else 1

    def total(k, weights=None, bias=None):
        own = [list(net.weights), list(net.biases)]
        own[weights is None][k] = bias if weights is None else weights
        return LOSSES[loss](plain_output(Network(net.sizes, net.activations, *own), x), y) / share

    assert found.loss == pytest.approx(total(0, net.weights[0]))
    for k, (weights, bias) in enumerate(zip(net.weights, net.biases, strict=True)):
        assert_allclose(
            found.weights[k],
            numeric_gradient(lambda w, k=k: total(k, weights=w), weights),
            atol=1e-6,
            rtol=1e-5,
        )
        assert (found.biases[k] is None) == (bias is None)
        if bias is not None:
            assert_allclose(
                found.biases[k], numeric_gradient(lambda b, k=k: total(k, bias=b), bias), atol=1e-6, rtol=1e-5
            )


def test_two_hidden_layers_of_tanh():
    net = Network([1, 1, 1, 1], ["tanh", "tanh", "linear"], [[[1]]] * 3, [[0]] * 3)
    assert gradients(net, 0.5, symnet.lambdify(net)(0.5) - 1).weights[0][0, 0] == pytest.approx(
        0.319904, abs=5e-7
    )


def test_relu_has_slope_zero_at_zero():
    net = Network([1, 1], ["relu"], [[[1]]], [[0]])
    assert gradients(net, 0, 1).biases[0][0] == 0 and symnet.worked_step(net, 0, 1).network == net


def test_a_step_updates_the_bias_too():
    net = Network([1, 1], weights=[[[2]]], biases=[[1]])
    assert symnet.worked_step(net, 3, 5, rate=0.1).network == Network(
        [1, 1], weights=[[[1.4]]], biases=[[0.8]]
    )
    trained = train(net, 3, 5, rate=0.1, steps=1).network
    assert_allclose([trained.weights[0][0, 0], trained.biases[0][0]], [1.4, 0.8])


@pytest.mark.parametrize(
    ("name", "loss"),
    [
        *((name, "squared") for name in SMOOTH),
        ("sigmoid", "binary_cross_entropy"),
        ("softmax", "cross_entropy"),
    ],
)
def test_slopes_and_losses_are_finite_far_out(name, loss):
    found = gradients(
        Network([1, 2], [name], [[[1], [-1]]], [[0, 0]]), [-1000, 1000], [[1, 0], [0, 1]], loss=loss
    )
    assert np.isfinite([found.loss, *found.weights[0].ravel(), *found.biases[0]]).all()


@pytest.mark.parametrize(
    ("net", "form", "notation", "loss", "expected"),
    [
        ("1-3-3-1", "general", "prince", "squared", [
            r"\frac{\partial \ell_i}{\partial \boldsymbol{\beta}_K} = \frac{\partial \ell_i}{\partial "
            r"\mathbf{f}_K}",
            r"\frac{\partial \ell_i}{\partial \boldsymbol{\Omega}_K} = \frac{\partial \ell_i}{\partial "
            r"\mathbf{f}_K} \mathbf{h}^{\top}_K",
            r"\mathbb{I}[\mathbf{f}_{K-1} > 0] \odot (\boldsymbol{\Omega}^{\top}_K \frac{\partial "
            r"\ell_i}{\partial \mathbf{f}_K})"]),
        ("backprop", "general", "nielsen", "half_squared", [
            r"\delta^{L-1} = ((w^L)^{\top} \delta^L) \odot "
            r"\sigma'(z^{L-1})", r"\sigma'(z) = \sigma(z)(1 - \sigma(z))"]),
        ("backprop", "index", "nielsen", "half_squared", [r"\frac{\partial C}{\partial w^3_{jk}} = "
                                                          r"\delta^3_j a^2_k"]),
        ("sigmoid", "index", "udacity", "half_squared", [r"\delta^o_k = (y_k - \hat{y}_k) f'(o_k)",
        r"= -\delta^h_j x_i", r"\Delta w_{ij} = \eta \delta^h_j x_i"]),
        ("2-3-2", "compact", "ng", "cross_entropy", [r"\nabla_{W^{[1]}} J", r"\circ", r"log"]),
        ("2-3-2", "compact", "d2l", "half_squared", [
            r"\frac{\partial J}{\partial \mathbf{o}} = \mathbf{o} - \mathbf{y}",
            r"\frac{\partial J}{\partial \mathbf{b}^{(1)}} = \frac{\partial J}{\partial \mathbf{z}^{(1)}}"]),
        ("2-3-2", "general", "d2l", "half_squared", [r"\mathbf{W}^{(L)}"]),
        ("backprop", "scalar", "goodfellow", "squared", [r"\partial W^{(2)}_{1,2}", r"\sigma'(a^{(2)}_1)"]),
        ("backprop", "compact", "goodfellow", "squared", [r"\nabla_{\boldsymbol{W}^{(2)}} J"]),
        ("backprop", "index", "bishop", "binary_cross_entropy", [r"t_k ln y_k"]),
        ("backprop", "index", "prince", "squared", [r"sig'[f'_j]"]),
        ("backprop", "index", "prince", "binary_cross_entropy", [r"log[1 - y_j]"]),
        ("sigmoid", "scalar", "ng", "binary_cross_entropy", [r"\frac{\hat{y} - y}{\hat{y}(1 - \hat{y})}",
        r"\delta^{[2]}_1 = \hat{y} - y"]),
        ("mnist", "compact", "goodfellow", "cross_entropy", [r"\boldsymbol{g}^{(2)} = \hat{\boldsymbol{y}} - "
                                                             r"\boldsymbol{y}", r"\mathbb{I}[i = j]"]),
    ],
)  # fmt: skip
def test_the_books_own_shapes(net, form, notation, loss, expected):
    printed = squeezed(symnet.backprop(load(net), form, notation, loss=loss).latex())
    for line in expected:
        assert squeezed(line) in printed


def test_paths_are_written_out_or_grouped():
    assert symnet.chain_rule(load("mlp"), 1, 1, 1).latex().count(r"\partial \theta_{11}") == 1 + 3
    assert (
        symnet.chain_rule(load("mnist"), 1, 5, 7, "ng", loss="cross_entropy").latex().count(r"\delta^{[1]}_5")
        == 2
    )


def test_a_target_may_be_a_label_of_the_network():
    net = Network([1, 3], ["softmax"], output_names=["1", "2", "3"]).initialized()
    step = symnet.worked_step(net, [2], 3, loss="cross_entropy")
    assert float(step.loss) == pytest.approx(-np.log(plain_output(net, [2])[2]))
    unit = Network([1, 1], ["step"], [[[1]]], [[0]], class_names=["1", "2"])
    assert "class 1 (labelled “2”) lies to its right" in symnet.boundary(unit).text()


def test_gradients_are_checked_near_the_example_where_small_inputs_saturate():
    net = Network([1, 1], ["sigmoid"], [[[2]]], [[-100]], example=[50])
    assert symnet.verify(net, loss="binary_cross_entropy").notes == ()


def test_a_chain_of_single_units_trains_on_a_batch(cli):
    assert (
        cli("train 2-1-1 --activations sigmoid,sigmoid --data or")[0] == cli("exercises 1-1-1 -o out")[0] == 0
    )


def test_training_with_cross_entropy_on_scores_keeps_them_scores():
    x, y = dataset("or")
    runs = [
        train(Network([2, 2], [last]), x, y, loss="cross_entropy", steps=5) for last in ("linear", "softmax")
    ]
    assert np.array_equal(runs[0].losses, runs[1].losses) and runs[0].network.activations[0].name == "linear"


@pytest.mark.parametrize("activation", ["relu", "gelu", "softmax"])
def test_weights_of_very_different_sizes_are_verified(activation):
    weights, biases = [[[3e7, -1e4], [1e-8, 2e-10]], [[0.5, -4e11]]], [[1e-11, 7e9], [0]]
    assert symnet.verify(Network([2, 2, 1], [activation, "linear"], weights, biases)).ok


def test_carrying_uses_the_rounded_value():
    net = Network([1, 1], weights=[[[1.26]]], biases=False)
    assert symnet.worked_step(net, 1, 0, carry=True, digits=2).loss == Fraction("0.85")  # ½ × 1.3² = 0.845


@pytest.mark.parametrize(
    ("name", "sizes", "rate", "steps"),
    [("xor", [2, 4, 1], 1, 500), ("circles", [2, 4, 1], 1, 500), ("spirals", [2, 12, 12, 1], 0.4, 3000)],
)
def test_the_documented_settings_learn(name, sizes, rate, steps):
    x, y = dataset(name)
    run = train(
        Network(sizes, ["tanh"] * (len(sizes) - 2) + ["sigmoid"]),
        x,
        y,
        loss="binary_cross_entropy",
        reduction="mean",
        rate=rate,
        steps=steps,
    )
    assert ((plain_output(run.network, x) > 0.5) == y).all() and len(run.losses) == steps + 1


def test_mini_batches_are_seeded_and_visit_every_example():
    net, x, y = Network([3, 1], weights=[[[0, 0, 0]]], biases=False), np.eye(3), [1, 2, 3]
    assert train(net, x, y, rate=1, epochs=1, batch_size=1).network.weights[0].tolist() == [[1, 2, 3]]
    runs = [
        train(load("xor"), *dataset("circles"), steps=9, rate=0.01, batch_size=8, seed=seed).network
        for seed in (1, 1, 2)
    ]
    assert runs[0] == runs[1] != runs[2]
    seen = []
    train(net, x, y, steps=2, progress=lambda *state: seen.append(state[:2]))
    assert seen == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: train(load("1-1"), [1, 2], [1, 2], rate=5), "diverged.*Lower the rate"),
        (lambda: train(load("perceptron"), *dataset("or")), "step.*perceptron"),
        (lambda: train(load("xor"), np.zeros((4, 2)), [0, 1]), "4 input rows and 2 targets"),
        (lambda: train(load("xor"), [[0, np.nan]], [0]), "example 1"),
        (lambda: train(load("xor"), *dataset("xor"), rate=0), "above zero"),
        (lambda: gradients(load("backprop"), [[0, 0]], [5]), "class from 0 to 1"),
        (lambda: gradients(load("sigmoid"), [0, 0, 0], [2], loss="binary_cross_entropy"), "from 0 to 1"),
        (lambda: train(load("perceptron"), [[0, 0]], [-1], rule="perceptron"), "0 and 1"),
    ],
)
def test_bad_training(call, message):
    with pytest.raises(SymnetError, match=message):
        call()


NET = Network([2, 3, 3, 2], ["tanh", "relu", "linear"]).initialized(5)
(W1, W2, W3), (B1, B2, B3), relu = NET.weights, NET.biases, ACTIVATIONS["relu"]


def forward(x, w2=W2, b2=B2, first=np.tanh, last=lambda z: z):
    return last(relu(first(x @ W1.T + B1) @ w2.T + b2) @ W3.T + B3)


def backward(x, y, factor=1, slope=True, back=W2, turn=False):
    h1 = np.tanh(x @ W1.T + B1)
    h2 = relu(h1 @ W2.T + B2)
    d3 = factor * (h2 @ W3.T + B3 - y)
    d2 = d3 @ W3 * (h2 > 0)
    d1 = d2 @ back * (1 - h1**2 if slope else 1)
    return [h.T @ d if turn else d.T @ h for d, h in ((d1, x), (d2, h1), (d3, h2))], [
        d.sum(axis=0) for d in (d1, d2, d3)
    ]


def test_right_code_passes():
    assert symnet.verify(NET, against=lambda x: forward(x).astype(np.float32), against_gradients=backward).ok
    assert symnet.verify(
        NET, against_gradients=lambda x, y: backward(x, y, 2 / len(x)), loss="squared", reduction="mean"
    ).ok


@pytest.mark.parametrize(
    ("options", "mistake"),
    [
        ({"against": lambda x: forward(x, w2=W2.T)}, "transposed weights: .* layer 2"),
        ({"against": lambda x: forward(x, b2=0)}, "a missing bias: .* layer 2"),
        ({"against": lambda x: forward(x, first=lambda z: z)}, "a missing activation: .* layer 1"),
        ({"against": lambda x: forward(x, last=relu)}, "an extra activation: relu"),
        ({"against": lambda x: forward(x, b2=-B2)}, "a flipped sign"),
        ({"against": lambda x: forward(x) + 0.01}, "$"),
        ({"against_gradients": lambda x, y: backward(x, y, -1)}, "a flipped sign"),
        ({"against_gradients": lambda x, y: backward(x, y, 2)}, "a missing ½"),
        ({"against_gradients": backward, "reduction": "mean"}, "sum for mean"),
        (
            {"against_gradients": lambda x, y: backward(x, y, slope=False)},
            "a missing activation slope: .* layer 1",
        ),
        ({"against_gradients": lambda x, y: backward(x, y, back=W2.T)}, "transposed weights: .* layer 2"),
        (
            {"against_gradients": lambda x, y: backward(x, y, turn=True)},
            "transposed weights: each weight gradient",
        ),
    ],
)
def test_usual_mistakes_are_named(options, mistake):
    report = symnet.verify(NET, **options)
    (failed,) = (check for check in report.checks if not check.ok)
    assert re.match(mistake, failed.mistake) and "smallest failing input found, X = [[" in str(report)


def test_the_smallest_failing_input_is_shown():
    assert "X = [[0, 0]]:" in str(symnet.verify(NET, against=lambda x: forward(x, b2=0)))
    assert "X = [[0, -1]]:" in str(symnet.verify(NET, against=lambda x: forward(x) + (x[:, 1:] < 0)))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: 1 / 0, "raised ZeroDivisionError"),
        (lambda x: None, "returned None"),
        (lambda x: forward(x).T, "got shape"),
    ],
)
def test_code_that_fails_is_a_failed_check(function, message):
    report = symnet.verify(NET, against=function)
    assert not report.ok and message in str(report)


def test_the_assertion_for_a_course_passes_right_code_and_diagnoses_wrong_code():
    assert_matches(NET, forward, against_gradients=backward)
    with pytest.raises(AssertionError, match="a missing bias"):
        assert_matches(NET, lambda x: forward(x, b2=0), against_gradients=backward)
    with pytest.raises(AssertionError, match="sum for mean"):
        assert_matches(NET, forward, against_gradients=backward, reduction="mean")
    with pytest.raises(SymnetError, match="nothing to check"):
        assert_matches(NET)


def test_a_rate_that_raises_the_loss_is_pointed_out(recwarn):
    """For (w x - 1)² at x = 1 a step multiplies the error by 1 - 2 rate, so it grows past the rate 1."""
    net = Network([1, 1], "identity", weights=[[[0]]], biases=[[0]])
    settings = {"loss": "squared", "steps": 3, "fixed_biases": True}
    train(net, [[1]], [[1]], rate=0.9, **settings)
    assert not recwarn
    with pytest.warns(symnet.SymnetWarning, match="loss rose at the rate 1.1"):
        train(net, [[1]], [[1]], rate=1.1, **settings)
