"""Compiled functions, exact evaluation and verification."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import ACTIVATIONS, EXAMPLES, NOTATIONS, plain_output, random_network, squeezed

import symnet
from symnet import Activation, Network, SymnetError, evaluate, lambdify, load


@given(st.integers(0, 10**6))
def test_compiled_exact_and_plain_numpy_agree(seed):
    net = random_network(seed)
    x = np.random.default_rng(seed).normal(size=(5, net.sizes[0]))
    assert_allclose(lambdify(net)(x), plain_output(net, x), atol=1e-12)
    assert_allclose(np.array(evaluate(net, x[0]).output, dtype=float), plain_output(net, x[0]), atol=1e-12)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(NOTATIONS))
def test_verification_passes_on_sound_networks(seed, notation):
    report = symnet.verify(random_network(seed), notation=notation, seed=seed)
    assert report.ok and all(check.values for check in report.checks), report


@pytest.mark.parametrize("name", [*EXAMPLES, "1-" + "5-" * 100 + "1"])
def test_examples_verify(name):
    report = symnet.verify(load(name))
    assert (
        report.ok and "largest error" in str(report) and report._repr_html_().count("✓") == len(report.checks)
    )
    assert ("drawn" in str(report)) == (load(name).weights is None)


@pytest.mark.parametrize(
    "function",
    [
        sympy.Abs,
        sympy.sign,
        sympy.floor,
        sympy.log,
        sympy.sqrt,
        sympy.erf,
        lambda z: sympy.Max(0.1 * z, z),
        lambda z: sympy.Piecewise((0, z < 0), (z, z < 6), (6, True)),
    ],
)
def test_custom_activations_verify(function):
    net = Network(
        [2, 2, 1],
        [Activation("mine", function), "linear"],
        [[[1, 0.5], [0.25, 1]], [[1, -2]]],
        [[1.5, 2], [0]],
    )
    assert symnet.verify(net).ok
    assert_allclose(
        lambdify(net)([1, 2]), [float(function(sympy.Float(3.5)) - 2 * function(sympy.Float(4.25)))]
    )


def test_shapes():
    f, g = lambdify(load("sigmoid")), lambdify(load("mlp"))
    assert [f(x).shape for x in (np.zeros(3), np.zeros((1, 3)), np.zeros((0, 3)))] == [(1,), (1, 1), (0, 1)]
    assert [g(x).shape for x in (0.5, [0.5], [1, 2, 3], [[1], [2]])] == [(1,), (1, 1), (3, 1), (2, 1)]
    x = np.linspace(-1, 2, 20_000)  # several blocks
    assert_allclose(g(x), plain_output(load("mlp"), x[:, None]), atol=1e-12)


def test_a_constant_gives_a_value_for_each_example():
    assert_array_equal(lambdify(Network([1, 1], weights=[[[0]]], biases=[[2]]))([1, 2, 3]), [[2], [2], [2]])


def test_the_bias_is_added_per_unit_with_as_many_examples_as_units():
    assert_array_equal(
        lambdify(Network([1, 3], weights=[[[0]] * 3], biases=[[1, 2, 3]]))([5, 6, 7]), [[1, 2, 3]] * 3
    )


def test_the_dummy_vector_on_a_batch_has_a_row_per_example():
    eqs = symnet.equations(load("1-3-1"), "augmented")
    assert eqs[0].rhs == sympy.Matrix([1, eqs.symbol("input")])
    whole = symnet.equations(Network([1, 1], weights=[[[2]]], biases=[[1]]), "augmented", values=True)
    assert_array_equal(sympy.lambdify(whole.symbol("input"), whole[2].rhs)(np.arange(3)), [1, 3, 5])


def test_lists_and_bytes_compute_as_floats_and_stay_unchanged():
    f, x = lambdify(Network([1, 1], ["relu"], [[[2]]], [[-1]])), np.array([200.0, -3.0])
    assert f([200]).tolist() == f(np.array([200], dtype=np.uint8)).tolist() == [[399]]
    f(x)
    assert x.tolist() == [200, -3]


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_pass_nan_and_stay_finite_far_out(name):
    f = lambdify(Network([1, 2], [name], [[[1], [-1]]], False))
    assert np.isnan(f(np.nan)).all() and np.isfinite(f([-1000, 1000])).all()


def test_decimals_are_exact():
    assert evaluate(Network([3, 1], weights=[[[1, 1, -1]]], biases=False), [0.1, 0.2, 0.3]).output == (0,)
    assert evaluate(Network([1, 1], ["step"], [[[0.1]]], [[-0.3]]), [3]).output == (0,)
    assert evaluate(Network([1, 1], ["heaviside"], [[[0.1]]], [[-0.3]]), [3]).output == (1,)
    assert Network([1, 1], weights=[[["1/3"]]]).exact_weight(1, 1, 1) == Fraction(1, 3)


def test_irrationals_that_cancel_are_zero_at_a_step():
    net = Network([1, 2, 1], ["sigmoid", "heaviside"], [[[1], [-1]], [[1, 1]]], [[0, 0], [-1]])
    assert [evaluate(net, [x]).output for x in (0.3, 1, 2.7)] == [(1,)] * 3


def test_worked_lines():
    assert "(−3.1)×15 + 0.9×43 + 2.5 = −5.3" in evaluate(load("perceptron"), [15, 43]).text()
    net = Network([1, 1, 1], weights=[[[-1]], [[1]]], biases=[[-5], [0]])
    assert squeezed(r"-5 + (-1) \times (-1) = -4") in squeezed(evaluate(net, [-1]).latex())
    text = evaluate(load("backprop"), [0.05, 0.1]).text()
    assert "= 0.3775" in text and "a[0.3775] ≈ 0.5933" in text and "≈ 0.6 + 0.4×0.5933" in text


def test_weights_in_the_call_replace_the_networks():
    f = lambdify(load("1-1"))
    assert f(3, weights=[[[2]]], biases=[[1]]) == 7
    with pytest.raises(SymnetError, match="no weight values"):
        f(3)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.zeros((3, 5)), "transposed"),
        ([1, 2], "3 inputs"),
        ("abc", "real numbers"),
        ([[1, 2, 3], [1]], "equal length"),
        ([1, None, 2], "real numbers"),
    ],
)
def test_bad_inputs(x, message):
    with pytest.raises(SymnetError, match=message):
        lambdify(load("sigmoid"))(x)


def test_initialization_is_seeded_and_scaled():
    net = load("400-300-1")
    first = net.initialized(seed=1)
    assert first == net.initialized(seed=1) != net.initialized(seed=2) and net.weights is None
    assert abs(first.weights[0].std() - 0.05) < 0.001 and abs(first.biases[0].std() - 0.05) < 0.01
    with pytest.raises(ValueError, match="read-only"):
        first.weights[0][0, 0] = 1
    with pytest.raises(AttributeError):
        first.title = "changed"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Network([2, 0, 1]), "layer 1 is 0"),
        (lambda: Network([2]), "List the inputs"),
        (lambda: Network([2, 1.5]), "whole number"),
        (lambda: Network([2, 1], ["rleu"]), "Did you mean 'relu'"),
        (lambda: Network([2, 2, 1], ["relu"]), "1 item for 2 layers"),
        (
            lambda: Network([2, 1], weights=[[[1], [2]]]),
            "weights are 2×1, but 1 unit fed by 2 needs 1×2 .* transposed",
        ),
        (lambda: Network([2, 2], weights=[[[1, 2], [3]]]), "differ in length"),
        (lambda: Network([2, 1], weights=[np.array([[1, np.nan]])]), "row 1, column 2: nan"),
        (lambda: Network([1, 1], weights=[[["__import__('os')"]]]), "not a finite number"),
        (lambda: Network([1, 1], weights=[[["1e999999999"]]]), "not a finite number"),
        (lambda: Network([1, 2], biases=[[1]]), "1 value, but the layer has 2 units"),
        (lambda: Network([99_999, 99_999]), "limit is 20,000,000"),
        (lambda: Activation("sine", np.sin), "one SymPy expression"),
        (lambda: Activation("sine", lambda z: "sin(z)"), "one SymPy expression"),
        (lambda: Activation("relu", sympy.sin), "built-in"),
        (lambda: Activation("elu", alpah=1), "Did you mean 'alpha'"),
    ],
)
def test_bad_networks(make, message):
    with pytest.raises(SymnetError, match=message):
        make()
