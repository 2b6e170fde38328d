"""Numbers from books and courses. Each test names its source."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal

import symnet
from symnet import Activation, Network, load
from symnet.derive.exact import exact_pass
from symnet.model.numbers import Numbers

CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
PRINCE_X = [
    0.09291784, 0.46809093, 0.93089486, 0.67612654, 0.73441752, 0.86847339, 0.49873225, 0.51083168,
    0.18343972, 0.99380898,
    0.27840809, 0.38028817, 0.12055708, 0.56715537, 0.92005746, 0.7707227, 0.85278176, 0.0531595, 0.87168699,
    0.58858043,
]  # fmt: skip


def as_printed(found, published):
    """Equal once rounded to the published digits."""
    for value, text in zip(np.ravel(found), published.split(), strict=True):
        assert abs(float(value) - float(text)) <= 0.5001 * 10 ** -len(text.partition(".")[2]), (value, text)


def layer_values(net, x, role, k):
    return exact_pass(net, Numbers.of(x, "x"))[role, k].values.tolist()


def backward_values(net, x, y, loss, notation="prince-deep"):
    """The value of any symbol, from the sides of the public equations."""
    backward = symnet.backprop(net, notation=notation, loss=loss)
    known = {backward.symbol("target", unit=i): sympy.Float(v) for i, v in enumerate(y, 1)}
    known |= {backward.symbol("input", unit=i): sympy.Float(v) for i, v in enumerate(x, 1)}
    for k, weights in enumerate(net.weights, 1):
        known |= {
            backward.symbol("weight", layer=k, unit=i + 1, source=j + 1): sympy.Float(w)
            for (i, j), w in np.ndenumerate(weights)
        }
        for role in ("pre", "unit"):
            known |= {
                backward.symbol(role, layer=k, unit=i): sympy.Float(float(v))
                for i, v in enumerate(layer_values(net, x, role, k), 1)
            }
    for eq in backward:
        known[eq.lhs] = eq.rhs.xreplace(known)
    return lambda role, k, i=1: float(known[backward.symbol(role, layer=k, unit=i)])


def test_prince_notebook_3_1():
    targets = [
        -0.15934537, 0.18195445, 0.45127015, 0.13921448, 0.09366691, 0.30567674, 0.37229117, 0.40716968,
        -0.08131792, 0.41187806,
        0.36943738, 0.3994327, 0.01906257, 0.3582041, 0.45256496, -0.0183121, 0.02957665, -0.24354444,
        0.14803884, 0.2682497,
    ]  # fmt: skip
    as_printed(((symnet.lambdify(load("shallow"))(PRINCE_X)[:, 0] - targets) ** 2).sum(), "9.385")
    as_printed(symnet.gradients(load("shallow"), PRINCE_X, targets, loss="squared").loss, "9.385")
    assert symnet.pieces(load("shallow"))[1].slope == 0


def test_prince_notebook_5_2():
    net = Network(
        [1, 3, 1], ["relu", "sigmoid"], [[[-1], [1.8], [0.65]], [[-24, -8, 50]]], [[0.3, -1, -0.5], [2.6]]
    )
    targets = np.array([0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 1])
    p = symnet.lambdify(net)(PRINCE_X)[:, 0]
    as_printed(np.where(targets, p, 1 - p).prod(), "0.000070237")
    as_printed(symnet.gradients(net, PRINCE_X, targets, loss="binary_cross_entropy").loss, "9.563639387")


def test_prince_notebook_7_1():
    functions = [
        Activation("sin", sympy.sin),
        Activation("exp", sympy.exp),
        Activation("cos", sympy.cos),
        "linear",
    ]
    net = Network([1] * 5, functions, [[[0.1]], [[-0.4]], [[2]], [[3]]], [[1], [2], [-3], [0.4]])
    as_printed([layer_values(net, [2.3], "pre", k) for k in (1, 2, 3, 4)], "1.230 1.623 7.137 2.372")
    as_printed([layer_values(net, [2.3], "unit", k) for k in (1, 2, 3)], "0.942 5.068 0.657")
    g = symnet.gradients(net, 2.3, 2, loss="squared")
    as_printed(g.loss, "0.139")
    as_printed(g.biases, "2.281 -17.060 -1.683 0.745")
    as_printed(g.weights, "5.246 -16.079 -8.530 0.489")
    value = backward_values(net, [2.3], [2], "squared")
    as_printed([value("error", k) for k in (1, 2, 3, 4)], "2.281 -17.060 -1.683 0.745")
    as_printed([value("error", k + 1) * net.weights[k][0, 0] for k in (1, 2, 3)], "6.824 -3.366 2.234")
    assert symnet.verify(net).ok


def test_prince_problem_4_8():
    weights, biases = [[[1], [1], [-1]], [[-12, 9, -6]]], [["-1/6", "-1/3", "2/3"], [4]]
    net = Network([1, 3, 1], weights=weights, biases=biases)
    assert [symnet.evaluate(net, [x]).output[0] for x in (0, "1/6", "1/3", "2/3", 1)] == [0, 1, 0, 1, 0]
    assert [piece.slope for piece in symnet.pieces(net)[1:]] == [-6, 3, -3]
    assert [piece.start for piece in symnet.pieces(net)[1:]] == [
        Fraction(1, 6),
        Fraction(1, 3),
        Fraction(2, 3),
    ]
    twice = Network([1, 3, 1, 3, 1], ["relu", "linear"] * 2, weights * 2, biases * 2)
    assert len(symnet.pieces(twice, interval=(0, 1))) == 16


def test_mazur_step_by_step():
    net, x, y = load("backprop"), [0.05, 0.1], [0.01, 0.99]
    assert layer_values(net, x, "pre", 1)[0] == Fraction("0.3775")
    h, out = layer_values(net, x, "unit", 1), symnet.lambdify(net)(x)
    as_printed(
        [*h, layer_values(net, x, "pre", 2)[0], *out],
        "0.593269992 0.596884378 1.105905967 0.75136507 0.772928465",
    )
    as_printed(
        [*(out - y) ** 2 / 2, out[0] - y[0], out[0] * (1 - out[0]), h[0] * (1 - h[0])],
        "0.274811083 0.023560026 0.74136507 0.186815602 0.241300709",
    )
    g, value = symnet.gradients(net, x, y), backward_values(net, x, y, "half_squared", "nielsen")
    as_printed(
        [g.loss, value("error", 2), g.weights[1][0, 0], g.weights[0][0, 0]],
        "0.298371109 0.138498562 0.082167041 0.000438568",
    )
    through = [value("error", 2, i + 1) * net.weights[1][i, 0] for i in (0, 1)]
    assert_allclose([*through, sum(through)], [0.055399425, -0.019049119, 0.036350306], rtol=0, atol=1e-9)
    run, worked = (
        symnet.train(net, x, y, rate=0.5, steps=1, fixed_biases=True),
        symnet.worked_step(net, rate=0.5, fixed_biases=True, digits=9),
    )
    for trained, loss in ((run.network, run.losses[-1]), (worked.network, worked.new_loss)):
        as_printed(
            trained.weights,
            "0.149780716 0.19956143 0.24975114 0.29950229 0.35891648 0.408666186 0.511301270 0.561370121",
        )
        assert abs(loss - 0.291027924) < 2e-7  # the published figure is this far from its own weights' loss
        assert_array_equal(trained.biases, net.biases)
    assert all(
        number in worked.text() for number in ("0.593269992", "0.138498562", "0.298371109", "0.408666186")
    )
    long = symnet.train(net, x, y, rate=0.5, steps=10_000, fixed_biases=True)
    as_printed(long.losses[9999], "0.0000351085")
    assert_allclose(symnet.lambdify(long.network)(x), [0.015912196, 0.984065734], rtol=0, atol=3e-6)


def test_udacity_backpropagation_lesson():
    net, x = Network([2, 1, 1], ["sigmoid", "sigmoid"], [[[0.4, -0.2]], [[0.1]]], False), [0.1, 0.3]
    value = backward_values(net, x, [1], "half_squared", "udacity")
    as_printed(
        [value("pre", 1), value("unit", 1), value("unit", 2), value("error", 2), value("error", 1)],
        "-0.02 0.495 0.512 0.122 0.003",
    )
    new = symnet.worked_step(net, x, [1], "udacity", rate=0.5).network.weights
    as_printed(new[1] - net.weights[1], "0.0302")
    assert_allclose(new[0] - net.weights[0], [[0.00015, 0.00045]], rtol=0, atol=1e-5)


def test_goodfellow_xor():
    net = load("xor")
    assert [layer_values(net, x, "pre", 1) for x in CORNERS] == [[0, -1], [1, 0], [1, 0], [2, 1]]
    assert [layer_values(net, x, "unit", 1) for x in CORNERS] == [[0, 0], [1, 0], [1, 0], [2, 1]]
    assert_array_equal(symnet.lambdify(net)(CORNERS), [[0], [1], [1], [0]])
    best = symnet.least_squares(CORNERS, [0, 1, 1, 0]).network
    assert (best.weights[0].tolist(), best.exact_bias(1, 1)) == ([[0, 0]], Fraction(1, 2))


def test_nielsen_nand():
    net = Network([2, 1], ["step"], [[[-2, -2]]], [[3]])
    assert [layer_values(net, x, "pre", 1)[0] for x in CORNERS] == [3, 1, 1, -1]
    assert_array_equal(symnet.lambdify(net)(CORNERS)[:, 0], [1, 1, 1, 0])


def test_cs231n_softmax():
    weights = [[0.01, -0.05, 0.1, 0.05], [0.7, 0.2, 0.05, 0.16], [0, -0.45, -0.2, 0.03]]
    net, x = Network([4, 3], ["softmax"], [weights], [[0, 0.2, -0.3]]), [-15, 22, -44, 56]
    scores = layer_values(net, x, "pre", 1)
    assert scores == [Fraction("-2.85"), Fraction("0.86"), Fraction("0.28")]
    as_printed(np.exp(np.array(scores, dtype=float)), "0.058 2.36 1.32")
    assert_allclose(symnet.lambdify(net)(x), [0.016, 0.631, 0.353], atol=1e-3)
    for target in (2, [0, 0, 1]):
        as_printed(symnet.gradients(net, x, target, loss="cross_entropy").loss, "1.04")


def test_cornell_cs472_perceptron_trace():
    trace = symnet.train(
        Network([2, 1], ["heaviside"]), CORNERS, [0, 1, 1, 1], rule="perceptron", rate=0.5
    ).trace
    assert [u.pre_activation for u in trace[:7]] == [0, -0.5, 0, 0.5, 0, 0, -0.5]
    assert [u.output for u in trace[:6]] == [1, 0, 1, 1, 1, 1]
    assert [(*u.weights, -u.bias) for u in trace[:6]] == [
        (0, 0, 0.5),
        *[(0, 0.5, 0)] * 3,
        *[(0, 0.5, 0.5)] * 2,
    ]


@pytest.mark.parametrize(
    ("sizes", "regions"),
    [
        ([2, 3, 1], 7),
        ([2, 5, 1], 16),
        ([3, 3, 1], 8),
        ([1, 95, 1], 96),
        ([10, 8, 1], 256),
        ([10, 50, 1], 13432735556),
        ([1, *[10] * 5, 1], 161051),
        ([1, *[5] * 10, 1], 60466176),
    ],
)
def test_prince_region_counts(sizes, regions):
    assert symnet.counts(Network(sizes)).regions == regions


@pytest.mark.parametrize(
    ("sizes", "parameters"),
    [
        ([10, 8, 1], 97),
        ([1, 4, 2], 18),
        ([1, 95, 1], 286),
        ([1, *[5] * 10, 1], 286),
        ([1, *[10] * 5, 1], 471),
        ([10, *[50] * 5, 1], 10801),
        ([3, 4, 2], 26),
        ([3, 4, 4, 1], 41),
    ],
)
def test_prince_and_cs231n_parameter_counts(sizes, parameters):
    assert symnet.counts(Network(sizes)).parameters == parameters
