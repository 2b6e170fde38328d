"""Published worked examples of convolution, pooling, graph layers, attention and residual blocks."""

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

import symnet
from symnet import Attention, Conv, Dense, Graph, MaxPool, MeanPool, sequential
from symnet.numeric.trace import trace


def counting(first, *shape):
    return first + np.arange(np.prod(shape)).reshape(shape)


def conv(weights, bias=False, **settings):
    channels, _, *kernel = np.shape(weights)
    return Conv(channels, kernel, weights=weights, bias=bias, **settings)


def part(weights, bias=False):
    return {"weights": weights, "bias": bias}


# Each has its layer, the input, the output, and half a unit of the last published digit.
# Raschka's book reverses its kernels, so here they are turned round.
CASES = {
    "CS231n's notes: conv1d stride1": (
        conv([[[1, 0, -1]]], padding=1),
        [[1, 2, -1, 1, -3]],
        [[-2, 2, 1, 2, 1]],
        1e-12,
    ),
    "Raschka: conv1d flipped kernel": (
        conv([[[2, 1, 3, 0, 1]]], padding=2),
        [[1, 3, 2, 4, 5, 6, 1, 3]],
        [[5, 14, 16, 26, 24, 34, 19, 22]],
        1e-12,
    ),
    "Dive into Deep Learning: conv2d basic": (
        conv([[[[0, 1], [2, 3]]]]),
        counting(0, 1, 3, 3),
        [[[19, 25], [37, 43]]],
        1e-12,
    ),
    "Dive into Deep Learning: conv2d edge detector": (
        conv([[[[1, -1]]]]),
        [
            [
                [1, 1, 0, 0, 0, 0, 1, 1],
                [1, 1, 0, 0, 0, 0, 1, 1],
                [1, 1, 0, 0, 0, 0, 1, 1],
                [1, 1, 0, 0, 0, 0, 1, 1],
                [1, 1, 0, 0, 0, 0, 1, 1],
                [1, 1, 0, 0, 0, 0, 1, 1],
            ]
        ],
        [
            [
                [0, 1, 0, 0, 0, -1, 0],
                [0, 1, 0, 0, 0, -1, 0],
                [0, 1, 0, 0, 0, -1, 0],
                [0, 1, 0, 0, 0, -1, 0],
                [0, 1, 0, 0, 0, -1, 0],
                [0, 1, 0, 0, 0, -1, 0],
            ]
        ],
        1e-12,
    ),
    "Dive into Deep Learning: conv2d two in three out": (
        conv(
            [
                [[[0, 1], [2, 3]], [[1, 2], [3, 4]]],
                [[[1, 2], [3, 4]], [[2, 3], [4, 5]]],
                [[[2, 3], [4, 5]], [[3, 4], [5, 6]]],
            ]
        ),
        [[[0, 1, 2], [3, 4, 5], [6, 7, 8]], [[1, 2, 3], [4, 5, 6], [7, 8, 9]]],
        [[[56, 72], [104, 120]], [[76, 100], [148, 172]], [[96, 128], [192, 224]]],
        1e-12,
    ),
    "ONNX's operator tests: conv2d padding": (
        conv([[[[1, 1, 1], [1, 1, 1], [1, 1, 1]]]], padding=1),
        counting(0, 1, 5, 5),
        [
            [
                [12, 21, 27, 33, 24],
                [33, 54, 63, 72, 51],
                [63, 99, 108, 117, 81],
                [93, 144, 153, 162, 111],
                [72, 111, 117, 123, 84],
            ]
        ],
        1e-12,
    ),
    "ONNX's operator tests: conv2d stride2": (
        conv([[[[1, 1, 1], [1, 1, 1], [1, 1, 1]]]], stride=2),
        counting(0, 1, 7, 5),
        [[[54, 72], [144, 162], [234, 252]]],
        1e-12,
    ),
    "WebNN's baseline tests: conv2d 1x1": (
        conv([[[[1]], [[4]], [[7]]], [[[2]], [[5]], [[8]]], [[[3]], [[6]], [[9]]]]),
        [[[1, 4, 7], [10, 13, 16]], [[2, 5, 8], [11, 14, 17]], [[3, 6, 9], [12, 15, 18]]],
        [
            [[30, 66, 102], [138, 174, 210]],
            [[36, 81, 126], [171, 216, 261]],
            [[42, 96, 150], [204, 258, 312]],
        ],
        1e-12,
    ),
    "Raschka: conv2d flipped kernel": (
        conv([[[[1, 1, 0], [1, 2, 1], [3, 0, 1]]]], padding=1),
        [[[1, 3, 2, 4], [5, 6, 1, 3], [1, 2, 0, 2], [3, 4, 3, 2]]],
        [[[11, 25, 32, 13], [19, 25, 24, 13], [13, 28, 25, 17], [11, 17, 14, 9]]],
        1e-12,
    ),
    "CS231n's notes: max 2x2": (
        MaxPool(2, 2, 0),
        [[[1, 1, 2, 4], [5, 6, 7, 8], [3, 2, 1, 0], [1, 2, 3, 4]]],
        [[[6, 8], [3, 4]]],
        1e-12,
    ),
    "Dive into Deep Learning: max drops remainder": (MaxPool(3, 3, 0), counting(0, 1, 4, 4), [[[10]]], 1e-12),
    "ONNX's operator tests: mean ceil": (
        MeanPool(3, 2, 0, ceil=True, count_padding=False),
        counting(1, 1, 4, 4),
        [[[6, 7.5], [12, 13.5]]],
        1e-12,
    ),
    "ONNX's operator tests: mean padding not counted": (
        MeanPool(5, 1, 2, count_padding=False),
        counting(1, 1, 5, 5),
        [
            [
                [7, 7.5, 8, 8.5, 9],
                [9.5, 10, 10.5, 11, 11.5],
                [12, 12.5, 13, 13.5, 14],
                [14.5, 15, 15.5, 16, 16.5],
                [17, 17.5, 18, 18.5, 19],
            ]
        ],
        1e-12,
    ),
    "ONNX's operator tests: mean padding counted": (
        MeanPool(5, 1, 2),
        counting(1, 1, 5, 5),
        [
            [
                [2.52, 3.6, 4.8, 4.08, 3.24],
                [4.56, 6.4, 8.4, 7.04, 5.52],
                [7.2, 10, 13, 10.8, 8.4],
                [6.96, 9.6, 12.4, 10.24, 7.92],
                [6.12, 8.4, 10.8, 8.88, 6.84],
            ]
        ],
        5.1e-05,
    ),
    "Prince, Understanding Deep Learning: self attention": (
        Attention(
            scaled=False,
            query=part(
                [
                    [1.764052346, 0.4001572084, 0.9787379841, 2.2408931992],
                    [1.8675579901, -0.9772778799, 0.9500884175, -0.1513572083],
                    [-0.1032188518, 0.4105985019, 0.1440435712, 1.454273507],
                    [0.7610377251, 0.1216750165, 0.4438632327, 0.3336743274],
                ],
                [-1.6138978476, -0.2127402802, -0.8954665612, 0.3869024979],
            ),
            key=part(
                [
                    [1.4940790732, -0.2051582638, 0.3130677017, -0.8540957393],
                    [-2.5529898158, 0.6536185954, 0.8644361989, -0.7421650204],
                    [2.269754624, -1.4543656746, 0.0457585173, -0.18718385],
                    [1.5327792144, 1.4693587699, 0.1549474257, 0.3781625196],
                ],
                [-0.5108051376, -1.1806321841, -0.0281822283, 0.4283318705],
            ),
            value=part(
                [
                    [-0.8877857476, -1.9807964682, -0.3479121493, 0.1563489691],
                    [1.2302906807, 1.2023798488, -0.3873268174, -0.3023027506],
                    [-1.0485529651, -1.4200179372, -1.7062701906, 1.9507753952],
                    [-0.5096521818, -0.4380743016, -1.25279536, 0.7774903558],
                ],
                [0.0665172224, 0.3024718977, -0.6343220937, -0.362741166],
            ),
        ),
        [
            [1.7886284734, 0.4365098505, 0.0964974681, -1.8634927034],
            [-0.2773882025, -0.3547589793, -0.0827414815, -0.6270006768],
            [-0.043818169, -0.4772180304, -1.3138647534, 0.8846223805],
        ],
        [
            [0.94744244, -0.24348429, -0.91310441, -0.44522983],
            [1.64201168, -0.08470004, 4.02764044, 2.18690791],
            [1.61949281, -0.06641533, 3.96863308, 2.15858316],
        ],
        6.1e-09,
    ),
    "Karim, Illustrated: Self-Attention: self attention": (
        Attention(
            scaled=False,
            query=part([[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 1, 1]]),
            key=part([[0, 1, 0, 1], [0, 1, 1, 1], [1, 0, 0, 0]]),
            value=part([[0, 0, 1, 1], [2, 3, 0, 1], [0, 0, 3, 0]]),
        ),
        [[1, 0, 1, 0], [0, 2, 0, 2], [1, 1, 1, 1]],
        [[1.9366, 6.6831, 1.5951], [2, 7.964, 0.054], [1.9997, 7.7599, 0.3584]],
        5.1e-05,
    ),
    "Raschka: scaled attention": (
        Attention(
            query=part(
                [[0.2961119413, 0.2516707182, 0.0739724636], [0.516562283, 0.6885567904, 0.8665219545]]
            ),
            key=part(
                [[0.1365798712, 0.1840564609, 0.3152539134], [0.1024790406, 0.7264467478, 0.6871066689]]
            ),
            value=part(
                [[0.075635314, 0.316411972, 0.1185683012], [0.1966381669, 0.4017401338, 0.8273953795]]
            ),
        ),
        [
            [0.43, 0.15, 0.89],
            [0.55, 0.87, 0.66],
            [0.57, 0.85, 0.64],
            [0.22, 0.58, 0.33],
            [0.77, 0.25, 0.1],
            [0.05, 0.8, 0.55],
        ],
        [
            [0.2996, 0.8053],
            [0.3061, 0.821],
            [0.3058, 0.8203],
            [0.2948, 0.7939],
            [0.2927, 0.7891],
            [0.299, 0.804],
        ],
        5.1e-05,
    ),
    "a practice problem on dilation, with its published answer corrected": (
        conv([[[[0, 1], [1, 0]]]], dilation=2),
        counting(1, 1, 4, 4),
        [[[12, 14], [20, 22]]],
        1e-12,
    ),
    "Chen, GCN-tutorial: a directed graph": (
        Graph(
            2, [[0, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 0], [1, 0, 1, 0]], weights=[[1, 0], [0, 1]], bias=False
        ),
        [[0, 0], [1, -1], [2, -2], [3, -3]],
        [[1, -1], [6, -6], [3, -3], [5, -5]],
        1e-12,
    ),
}


@pytest.mark.parametrize(("layer", "x", "expected", "rounding"), CASES.values(), ids=CASES)
def test_compiled_and_by_hand(layer, x, expected, rounding):
    net = sequential(np.shape(x), [layer])
    assert_allclose(symnet.lambdify(net)(x), expected, rtol=0, atol=rounding)
    by_hand = np.array(symnet.evaluate(net, x, max_units=3).output, dtype=float)
    assert_allclose(by_hand, np.ravel(expected), rtol=0, atol=rounding)


@pytest.mark.parametrize(
    ("kernel", "padding", "dilation", "total"),
    [
        ([0.33, 0.33, 0.33], 1, 1, 71.1),
        ([0.2, 0.2, 0.2, 0.2, 0.2], 2, 1, 69.6),
        ([0.33, 0.33, 0.33], 2, 2, 68.3),
    ],
)
def test_the_sums_of_princes_notebook_on_convolution(kernel, padding, dilation, total):
    net = sequential((1, 12), [conv([[kernel]], padding=padding, dilation=dilation)])
    assert symnet.lambdify(net)(
        [[5.2, 5.3, 5.4, 5.1, 10.1, 10.3, 9.9, 10.3, 3.2, 3.4, 3.3, 3.1]]
    ).sum() == pytest.approx(total, abs=0.051)


def test_the_first_of_equal_values_gets_the_gradient():
    """TensorFlow's report 4886. A second channel, with a weight of 0, probes one position's gradient."""
    for x, expected in (([1, 2, 2, 2], [0, 1, 0, 0]), ([1, 2, 2, 2], [0, 1, 0, 0])):
        for place in range(4):
            kernel = [[[[1]], [[0]]]]
            net = sequential((2, 2, 2), [conv(kernel), MaxPool(2)])
            inputs = np.concatenate([x, np.eye(4)[place]])
            gradient = symnet.gradients(net, [inputs], [[max(x) - 1]]).weights[0]
            assert gradient[0, 1].item() == expected[place]


def test_raschkas_causal_weights():
    """Build a Large Language Model (From Scratch), chapter 3."""
    layer = Attention(
        causal=True,
        query=part(
            [[0.3160590827, 0.456808567, 0.5118348598], [-0.1682853997, -0.3378770351, -0.0917738676]]
        ),
        key=part([[0.4058058262, -0.4704205394, 0.2368052006], [0.2133607417, -0.2600506544, -0.5105429888]]),
        value=part(
            [[0.2525698841, -0.1414782703, -0.196181342], [0.5191074014, -0.0851675794, -0.2043270469]]
        ),
    )
    x = np.array(
        [
            [0.43, 0.15, 0.89],
            [0.55, 0.87, 0.66],
            [0.57, 0.85, 0.64],
            [0.22, 0.58, 0.33],
            [0.77, 0.25, 0.1],
            [0.05, 0.8, 0.55],
        ]
    )
    weights = trace(sequential((6, 3), [layer]), x.reshape(1, -1)).values["attention", 1][..., 0]
    assert_allclose(
        weights,
        [
            [1, 0, 0, 0, 0, 0],
            [0.5517, 0.4483, 0, 0, 0, 0],
            [0.38, 0.3097, 0.3103, 0, 0, 0],
            [0.2758, 0.246, 0.2462, 0.2319, 0, 0],
            [0.2175, 0.1983, 0.1984, 0.1888, 0.1971, 0],
            [0.1935, 0.1663, 0.1666, 0.1542, 0.1666, 0.1529],
        ],
        rtol=0,
        atol=5.1e-5,
    )


def test_princes_walks_of_two_steps():
    """Figure 13.4."""
    hop = Graph(
        8,
        edges=[[1, 2], [1, 4], [2, 3], [2, 4], [2, 5], [3, 5], [4, 5], [5, 6], [5, 8], [6, 7], [6, 8]],
        self_loops=False,
        weights=np.eye(8),
        bias=False,
    )
    assert symnet.lambdify(sequential((8, 8), [hop, hop]))(np.eye(8)).tolist() == [
        [2, 1, 1, 1, 2, 0, 0, 0],
        [1, 4, 1, 2, 2, 1, 0, 1],
        [1, 1, 2, 2, 1, 1, 0, 1],
        [1, 2, 2, 3, 1, 1, 0, 1],
        [2, 2, 1, 1, 5, 1, 1, 1],
        [0, 1, 1, 1, 1, 3, 0, 1],
        [0, 0, 0, 0, 1, 0, 1, 1],
        [0, 1, 1, 1, 1, 1, 1, 2],
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [3, 6, 5]),
        ({"aggregation": "mean"}, [1.5, 2, 2.5]),
        ({"aggregation": "kipf"}, [1 / 2 + 2 / 6**0.5, 4 / 6**0.5 + 2 / 3, 2 / 6**0.5 + 3 / 2]),
        ({"aggregation": "mean", "self_loops": False, "self_weight": 1}, [3, 4, 5]),
        (
            {"aggregation": "kipf", "self_loops": False, "self_weight": 1},
            [1 + 2**0.5, 2 + 8**0.5, 3 + 2**0.5],
        ),
        ({"aggregation": "max", "self_loops": False}, [2, 3, 2]),
        ({"self_loops": False, "root": {"weights": [[10]]}}, [12, 24, 32]),
    ],
)
def test_the_variants_on_a_path_of_three_nodes(settings, expected):
    net = sequential((3, 1), [Graph(1, edges=[[1, 2], [2, 3]], weights=[[1]], bias=False, **settings)])
    assert_allclose(symnet.lambdify(net)([1, 2, 3]).ravel(), expected)


def test_the_residual_block_of_deep_ml():
    """Problem 113."""
    first, second = [[[1, 0], [0, 1]], [[0.5, 0], [0, 0.5]]]
    layers = [
        Dense(2, weights=w, bias=False, activation="relu", skip=skip)
        for w, skip in ((first, None), (second, 0))
    ]
    assert_allclose(symnet.lambdify(sequential(2, layers))([[1, 2], [-1, 2]]), [[1.5, 3], [0, 3]])


@pytest.mark.parametrize(
    ("has_skips", "expected"),
    [
        (True, [0.2216979, 0.2069411, 0.32897, 0.2665732, 1.325854]),
        (False, [0.0002017359, 0.0001201116, 0.000715204, 0.001398874, 0.005049645]),
    ],
)
def test_raschkas_gradients_with_and_without_skips(has_skips, expected):
    """Chapter 4, whose GELU is the one with tanh. It computes in float32."""
    torch = pytest.importorskip("torch")
    torch.manual_seed(123)
    inner = sympy.sqrt(2 / sympy.pi)
    gelu = symnet.Activation(
        "gelu_tanh", lambda z: z * (1 + sympy.tanh(inner * (z + z**3 * 44715 / 10**6))) / 2
    )
    layers = []
    for k, units in enumerate([3, 3, 3, 3, 1]):
        weights, bias = (own.detach().double().numpy() for own in torch.nn.Linear(3, units).parameters())
        skip = k if has_skips and units == 3 else None
        layers.append(Dense(units, weights=weights, bias=bias, activation=gelu, skip_after=skip))
    found = symnet.gradients(sequential(3, layers), [1, 0, -1], [0], loss="squared").weights
    assert_allclose([np.abs(own).mean() for own in found], expected, rtol=1e-5)
