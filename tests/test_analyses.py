"""The derivations of the lecture, and its plots."""

import math
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from PIL import Image
from support import HOSTILE, NOTATIONS, article, pdf_text, pdflatex, plain_output, plain_pass, random_network

import symnet
from symnet import Network, SymnetError, dataset, load
from symnet.numeric.regions import linear_regions


def unit(weights, bias):
    return Network([len(weights), 1], ["step"], [[weights]], [[bias]])


def test_the_boundary_in_symbols():
    found, (w1, w2, b, x1, x2) = (
        symnet.boundary(Network([2, 1], ["step"])),
        sympy.symbols("w_1 w_2 b x_1 x_2"),
    )
    assert (found.lhs, found.rhs, found.side) == (x2, -w1 / w2 * x1 - b / w2, None)
    assert r"-\frac{w_1}{w_2} x_1 - \frac{b}{w_2}" in found.latex() and "vertical" in found.text()


@pytest.mark.parametrize(
    ("weights", "bias", "kind", "side", "rhs"),
    [
        ([1, 2], -4, "line", "above", "2 - x_1/2"),
        ([1, -2], 0, "line", "below", "x_1/2"),
        ([0, 2], 1, "line", "above", "-1/2"),
        ([-2, 0], 1, "vertical line", "left", "1/2"),
        ([3], -1, "point", "right", "1/3"),
        ([1, 1, 1], -1, "plane", "above", "1 - x_1 - x_2"),
        ([0, 0, 0, 1], 0, "hyperplane", "above", "0"),
        ([0, 0], 1, "none", None, None),
    ],
)
def test_the_boundary_and_its_special_cases(weights, bias, kind, side, rhs):
    found = symnet.boundary(unit(weights, bias))
    assert (found.kind, found.side, found.rhs) == (kind, side, rhs and sympy.S(rhs))


def test_the_rule_learns_or_and_moves_the_bias_with_the_weights():
    run = symnet.train(Network([2, 1], ["step"]), *dataset("or"), rule="perceptron", rate=1)
    assert (run.network, run.converged, run.losses.tolist()) == (unit([1, 1], 0), True, [1, 2, 1, 0])
    assert not symnet.train(Network([2, 1], ["step"]), *dataset("xor"), rule="perceptron").converged


@pytest.mark.parametrize(("inputs", "count"), [(2, 14), (3, 104)])
def test_the_number_of_threshold_functions(inputs, count):
    """OEIS A000609."""
    corners = list(product((0, 1), repeat=inputs))
    assert (
        sum(bool(symnet.separable(corners, labels)) for labels in product((0, 1), repeat=len(corners)))
        == count
    )


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3), st.booleans()), min_size=1, max_size=9))
def test_separability_comes_with_its_proof(rows):
    x, y = np.array(rows)[:, :2] / 2, np.array(rows)[:, 2]
    found = symnet.separable(x, y)
    if found:
        assert plain_output(found.network, x)[:, 0].tolist() == y.tolist()
    else:
        assert min(found.witness.values()) > 0
        assert not sum(
            times * (2 * y[e] - 1) * np.append(x[e], 1) for e, times in found.witness.items()
        ).any()


def test_xor_gives_its_contradiction():
    text = symnet.separable(*dataset("xor")).text()
    assert "w₁ + w₂ + 2 b > 0" in text and "w₁ + w₂ + 2 b ≤ 0" in text
    assert [bool(symnet.separable(*dataset(name))) for name in ("pets", "circles", "spirals")] == [
        True,
        False,
        False,
    ]


def test_a_gap_too_narrow_for_floats_is_still_seen():
    tiny = Fraction(1, 10**25)
    assert symnet.separable([[0, 0], [2, 2], [1, 1 + tiny]], [0, 0, 1]) and not symnet.separable(
        [[0, 0], [2, 2], [1, 1]], [0, 0, 1]
    )


def test_least_squares_agrees_with_numpy():
    x, y = dataset("line")
    net = symnet.least_squares(x, y).network
    assert_allclose([net.weights[0][0, 0], net.biases[0][0]], np.polyfit(x[:, 0], y[:, 0], 1))


def test_a_matrix_product_cell_by_cell():
    found = symnet.matrix_product([[1, 2, 3], [4, 5, 6]], [[10, 11], [20, 21], [30, 31]])
    assert (
        found.value.tolist() == [[140, 146], [320, 335]]
        and "1×10 + 2×20 + 3×30 = 10 + 40 + 90 = 140" in found.text()
    )
    with pytest.raises(
        SymnetError, match=r"a row of A has 3 entries, and a column of B has 2\. Did you mean A Bᵀ or Aᵀ B"
    ):
        symnet.matrix_product(np.ones((2, 3)), np.ones((2, 3)))


@given(st.integers(0, 10**6), st.sampled_from(NOTATIONS))
def test_linear_layers_collapse(seed, notation):
    net = random_network(seed, ["linear"], depth=2 + seed % 4)
    x = np.random.default_rng(seed).normal(size=(3, net.sizes[0]))
    assert_allclose(plain_output(symnet.collapse(net, notation).network, x), plain_output(net, x), atol=1e-12)


@given(st.integers(0, 10**6))
def test_pieces_are_the_function_and_no_two_neighbours_share_a_line(seed):
    rng = np.random.default_rng(seed)
    sizes = [1, *rng.integers(1, 5, rng.integers(1, 4)), 1]
    weights, biases = (
        [rng.integers(-2, 3, (m, n)) for n, m in pairwise(sizes)],
        [rng.integers(-2, 3, m) for m in sizes[1:]],
    )
    net = Network(
        sizes, [*rng.choice(["relu", "relu", "leaky_relu"], len(sizes) - 2), "linear"], weights, biases
    )
    found = symnet.pieces(net)
    assert (found[0].start, found[-1].end) == (-math.inf, math.inf)
    assert all(a.end == b.start and a.slope != b.slope for a, b in pairwise(found))
    x = np.linspace(-6, 6, 241)
    ours = [next(float(p.slope) * v + float(p.intercept) for p in found if p.start <= v <= p.end) for v in x]
    assert_allclose(ours, plain_output(net, x[:, None])[:, 0], atol=1e-9)


def test_interpolating_a_parabola_has_the_known_error():
    found = symnet.interpolate(lambda x: x * x, 10, (0, 2))
    assert found.network.sizes == (1, 10, 1) and found.error == pytest.approx(0.2**2 / 4)


def test_no_region_count_is_claimed_where_no_formula_holds():
    assert [symnet.counts(net).regions for net in (load("sigmoid"), load("2-4-4-1"), load("2-6-6-1"))] == [
        None,
        None,
        16 * 22,
    ]


@pytest.mark.parametrize("seed", range(4))
def test_linear_regions_tile_the_box_and_each_has_its_own_pattern(seed):
    net = load("2-4-3-1").initialized(seed)
    polygons = linear_regions(net, (-2, 2, -2, 2))
    areas = [abs((p[:, 0] * np.roll(p[:, 1], 1) - p[:, 1] * np.roll(p[:, 0], 1)).sum()) / 2 for p in polygons]
    patterns = []
    for polygon in polygons:
        pres, _ = plain_pass(net, 0.99 * polygon + 0.01 * polygon.mean(axis=0))
        (pattern,) = {tuple(row) for row in np.column_stack([pres[1], pres[2]]) > 0}
        patterns.append(pattern)
    assert sum(areas) == pytest.approx(16) and len(set(patterns)) == len(patterns)


@given(st.integers(0, 10**6), st.sampled_from(["row", "column"]))
def test_listings_run(seed, vectors):
    net, namespace = random_network(seed), {}
    exec(symnet.listing(net, vectors), namespace)
    x = np.random.default_rng(seed).normal(size=net.sizes[0])
    assert_allclose(namespace["forward"](x), plain_output(net, x), atol=1e-12)


def test_results_compile_in_a_lecturers_document(tmp_path):
    results = [
        symnet.boundary(load("perceptron")),
        symnet.boundary(load("30-1")),
        symnet.separable(*dataset("circles")),
        symnet.pieces(load("mlp")),
    ]
    results += [
        symnet.collapse(load("mnist").initialized()),
        symnet.counts(load("mnist")),
        symnet.conventions(load("mnist")),
        symnet.interpolate(math.sin, 20),
    ]
    results += [
        symnet.matrix_product(np.full((7, 9), 1.25), np.full((9, 6), -0.5)),
        symnet.least_squares(*dataset("line")),
        symnet.worked_step(load("backprop")),
    ]
    results += [
        symnet.train(load("perceptron"), *dataset("xor"), rule="perceptron"),
        symnet.chain_rule(load("mlp"), 1, 1, 1, input=[0.8], target=[1]),
    ]
    pdflatex(article(tmp_path, "\n\n".join(result.latex() for result in results)))
    assert all(result._repr_markdown_() for result in results)


@pytest.mark.parametrize("theme", ["default", "dark", "greyscale"])
@pytest.mark.parametrize(
    ("kind", "net", "data"),
    [
        ("activations", None, None), ("function", "mlp", None), ("buildup", "shallow", None),
        ("approximation", None, None),
        ("regression", "1-1", "line"), ("boundary", "perceptron", "pets"), ("boundary", "2-1", "spirals"),
        ("plane", unit([1, 2, -1], 0.5), None),
        ("regions", "xor", None), ("training", Network([2, 1], ["step"]), "and"), ("loss", "2-3-1", "xor"),
    ],
)  # fmt: skip
def test_plots_are_drawn_in_their_theme(kind, net, data, theme, tmp_path):
    figure = symnet.plot(kind, load(net) if isinstance(net, str) else net, data=data, theme=theme)
    pixels = np.asarray(Image.open(figure.save(tmp_path / "plot.png")).convert("RGB")).astype(int)
    assert (pixels[0, 0].max() < 60) == (theme == "dark") and len(np.unique(pixels)) > 20
    assert (np.ptp(pixels, axis=2).max() < 3) == (theme == "greyscale")
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    assert (border == pixels[0, 0]).all(), "something is cut off"


@pytest.mark.parametrize(
    ("weights", "bias", "orange"),
    [([1, 1], 1, 1), ([1, 1], 9, 1), ([0, 0], 0, 0), ([1, 0], -0.5, 0.5), ([-1, -1], -1, 0)],
)
def test_each_side_of_a_boundary_has_its_classs_tint(weights, bias, orange, tmp_path):
    pixels = np.asarray(
        Image.open(symnet.plot("boundary", unit(weights, bias), data="or").save(tmp_path / "a.png")).convert(
            "RGB"
        )
    ).astype(int)
    warm, cool = (
        (pixels.min(axis=2) > 190) & (sign * (pixels[..., 0] - pixels[..., 2]) > 20) for sign in (1, -1)
    )
    assert warm.sum() / (warm.sum() + cool.sum()) == pytest.approx(orange, abs=0.05)


def test_the_training_gif_has_a_frame_for_each_update(tmp_path):
    run = symnet.train(Network([2, 1], ["step"]), *dataset("or"), rule="perceptron", rate=1)
    assert Image.open(symnet.plot("training", run).save(tmp_path / "a.gif")).n_frames == 1 + 4


def test_plots_keep_text_and_bytes(tmp_path):
    net = Network([1, 1], weights=[[[1]]], biases=False, input_names=[HOSTILE])
    for suffix in ("svg", "png", "pdf"):
        first, second = (symnet.plot("function", net).save(tmp_path / f"{n}.{suffix}") for n in (1, 2))
        assert first.read_bytes() == second.read_bytes()
    assert HOSTILE.replace(" ", "") in pdf_text(first).replace(" ", "")
