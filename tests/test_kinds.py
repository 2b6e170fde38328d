"""Convolution, flatten, skips, and kinds from outside the package, through every pass."""

import json
from dataclasses import dataclass
from pathlib import Path

import books
import numpy as np
import pytest
import sympy
from calculator import worked
from numpy.testing import assert_allclose
from support import ACTIVATIONS, NOTATIONS, article, numeric_gradient, pdflatex, squeezed

import symnet
from symnet import Conv, Dense, Flatten, SymnetError, sequential
from symnet.model.kinds import LayerKind, Shapes
from symnet.model.tensors import Equation, indices, total

SIGNAL = sequential(
    (2, 5),
    [
        Conv(2, kernel=3, stride=2, padding=1, activation="tanh"),
        Conv(2, kernel=2, dilation=2, padding=1, activation="relu", skip=1, bias=False),
        Flatten(),
        Dense(2, activation="softmax"),
    ],
).initialized(1)
RESIDUAL = sequential(
    2,
    [
        Dense(2, activation="tanh", skip_after=0),
        Dense(2, activation="sigmoid", skip=1),
        Dense(2, activation="tanh", skip=0, skip_after=1),
    ],
).initialized(2)
FILTER = sequential((1, 4), [Conv(2, kernel=2, activation="tanh")]).initialized(3)
NETWORKS = {"signal": SIGNAL, "residual": RESIDUAL, "filter": FILTER}


@dataclass(frozen=True)
class Gain(LayerKind):
    name = "gain"

    def equation(self, x, w, b, f):
        (i,) = indices("i", x.dims)
        return Equation(f[i], b[i] + w[i] * x[i])

    def shapes(self, source):
        return Shapes(units=source, weights=source, bias=source)


@dataclass(frozen=True)
class Distance(LayerKind):
    """Not linear in its weights, nor in its source."""

    name = "distance"
    units: int

    def equation(self, x, w, b, f):
        i, j = indices("ij", w.dims)
        return Equation(f[i], b[i] - total((x[j] - w[i, j]) ** 2, j))

    def shapes(self, source):
        return Shapes(units=(self.units,), weights=(self.units, *source), bias=(self.units,))


@dataclass(frozen=True)
class MeanOfPairs(LayerKind):
    name = "mean_of_pairs"

    def equation(self, x, w, b, f):
        i, k = indices("ik", (*f.dims, 2))
        return Equation(f[i], total(x[2 * (i - 1) + k], k) / 2)

    def shapes(self, source):
        return Shapes(units=(source[0] // 2,))


OUTSIDE = sequential(
    3, [Gain(activation="tanh"), Distance(4, activation="sigmoid"), MeanOfPairs(), Dense(1)]
).initialized(4)


def convolved(x, kernels, stride=1, padding=0, dilation=1):
    padded, reach = np.pad(x, ((0, 0), (padding, padding))), dilation * (kernels.shape[2] - 1) + 1
    windows = [padded[:, n : n + reach : dilation] for n in range(0, padded.shape[1] - reach + 1, stride)]
    return np.array([[(kernel * window).sum() for window in windows] for kernel in kernels])


def signal(x, w, b):
    first = np.tanh(convolved(x, w[0], stride=2, padding=1) + b[0][:, None])
    second = np.maximum(0, convolved(first, w[1], padding=1, dilation=2) + first)
    return ACTIVATIONS["softmax"](w[3] @ second.ravel() + b[3])


def residual(x, w, b):
    first = np.tanh(w[0] @ x + b[0]) + x
    second = ACTIVATIONS["sigmoid"](w[1] @ first + b[1] + first)
    return np.tanh(w[2] @ second + b[2] + x) + first


def outside(x, w, b):
    first = np.tanh(w[0] * x + b[0])
    second = ACTIVATIONS["sigmoid"](b[1] - ((first - w[1]) ** 2).sum(axis=1))
    return w[3] @ second.reshape(2, 2).mean(axis=1) + b[3]


CASES = {
    "signal": (SIGNAL, signal),
    "residual": (RESIDUAL, residual),
    "filter": (FILTER, lambda x, w, b: np.tanh(convolved(x, w[0]) + b[0][:, None])),
    "outside": (OUTSIDE, outside),
}
every_case = pytest.mark.parametrize(("net", "plain"), CASES.values(), ids=CASES)


def example(net):
    rng = np.random.default_rng(0)
    return rng.normal(size=net.shapes[0]).round(1), rng.random(net.shapes[-1]).round(1)


def plain_gradients(net, plain, x, y):
    """Of the halved squared error: by the weights, then by the biases."""

    def by(side, k):
        def loss(moved):
            parameters = [list(net.weights), list(net.biases)]
            parameters[side][k] = moved
            return ((plain(x, *parameters) - y) ** 2).sum() / 2

        return numeric_gradient(loss, (net.weights, net.biases)[side][k])

    return [by(side, k) for side, own in enumerate((net.weights, net.biases)) for k in present(own)]


def present(arrays):
    return [k for k, array in enumerate(arrays) if array is not None]


def arrays_of(owner):
    return [array for array in (*owner.weights, *owner.biases) if array is not None]


@every_case
def test_compiled_and_exact_values_are_those_of_plain_numpy(net, plain):
    x, _ = example(net)
    expected = plain(x, net.weights, net.biases)
    assert_allclose(symnet.lambdify(net)(np.array([x, x])), [expected, expected], atol=1e-13)
    assert_allclose(np.array(symnet.evaluate(net, x).output, dtype=float), expected.ravel(), atol=1e-13)


@every_case
def test_gradients_and_a_worked_step_are_those_of_finite_differences(net, plain):
    x, y = example(net)
    expected, found = plain_gradients(net, plain, x, y), symnet.gradients(net, [x], [y])
    moved = symnet.worked_step(net, x, y, rate=1, digits=12).network
    for slope, ours, old, new in zip(
        expected, arrays_of(found), arrays_of(net), arrays_of(moved), strict=True
    ):
        assert_allclose(ours, slope, atol=1e-8)
        assert_allclose(old - new, slope, atol=1e-8)


@every_case
def test_a_calculator_reproduces_the_worked_step(net, plain):
    step = symnet.worked_step(net, *example(net))
    assert len(list(worked(step.latex(), books.letter("prince", net, backward=True)))) > net.parameter_count


@every_case
def test_the_sides_of_the_scalar_form_compute_the_output(net, plain):
    x, _ = example(net)
    equations = symnet.equations(net, values=True)
    places = np.ndindex(net.shapes[0])
    known = {equations.symbol("input", unit=n): x[at] for n, at in enumerate(places, 1)}
    for equation in equations:
        known[equation.lhs] = equation.rhs.xreplace(known)
    outputs = [known[equations.symbol("output", unit=n + 1)] for n in range(net.sizes[-1])]
    assert_allclose(np.array(outputs, dtype=float), plain(x, net.weights, net.biases).ravel(), atol=1e-12)


@every_case
def test_every_form_has_ordinary_sides(net, plain):
    for form in ("scalar", "index", "matrix", "compact"):
        printed = [symnet.equations(net, form, values=True, shapes=True), symnet.backprop(net, form)]
        for equations in printed:
            for side in (equations[0].lhs, equations[0].rhs, equations[-1].lhs, equations[-1].rhs):
                assert "symnet" not in repr({type(part) for part in sympy.preorder_traversal(side)})


@pytest.mark.parametrize("carry", [False, True])
@pytest.mark.parametrize("after", [[], [Dense(1)]])
def test_a_linear_layer_that_adds_afterwards_is_worked(carry, after):
    net = sequential(2, [Dense(3, activation="relu"), Dense(2, skip_after=0), *after]).initialized(0)
    step = symnet.worked_step(net, [1, 2], [1] * net.sizes[-1], carry=carry)
    assert list(worked(step.latex(), books.letter("prince", net, backward=True)))


def test_dots_stand_only_for_terms_that_exist():
    padded = symnet.equations(sequential((1, 20), [Conv(1, 11, padding=5)]), notation="nielsen", width=200)
    assert padded.text().splitlines()[0].count(" x") == 6 and "⋯" not in padded.text().splitlines()[0]
    strided = sequential((1, 40), [Conv(1, 3), Conv(1, 3, stride=2, padding=1)])
    errors = [
        line for line in symnet.backprop(strided, notation="nielsen").text().splitlines() if "δ" in line
    ]
    by_position = [line for line in errors if line.split()[0] in ("δ₁,₁²", "δ₁,₂²", "δ₁,₃₈²")]
    assert [line.count("w") for line in by_position] == [1, 2, 1] and "⋯" not in "".join(by_position)


def test_strides_show_in_the_indices():
    printed = symnet.equations(SIGNAL, "index", "goodfellow").latex()
    assert all(index in squeezed(printed) for index in ("d,2(i-1)+k-1", "d,i+2(k-1)-1", "3(c-1)+i"))


def test_a_sum_in_a_side_runs_over_its_terms():
    loss = symnet.backprop(RESIDUAL, "compact", "nielsen")[0].rhs.doit()
    assert len(loss.free_symbols) == 4
    kernel = symnet.equations(FILTER, "compact", "goodfellow")[0].rhs.doit()
    assert len(kernel.atoms(sympy.Indexed)) == 1 + 2 + 2


@pytest.mark.parametrize("form", ["scalar", "index", "matrix", "compact"])
def test_every_form_can_show_a_kernels_values(form):
    net = sequential(
        (1, 3), [Conv(1, 2, weights=[[[5, 7]]], bias=[9]), Flatten(), Dense(1, weights=[[3, 4]])]
    )
    printed = symnet.equations(net, form, "nielsen", values=True).text()
    assert "5 x₁,₂ + 7 x₁,₃ + 9" in printed and "4" in printed.replace("⁴", "")


@pytest.mark.parametrize("book", NOTATIONS)
def test_verify_passes_in_every_notation(book):
    for net in [SIGNAL, RESIDUAL, FILTER, OUTSIDE][NOTATIONS.index(book) % 2 :: 2]:
        report = symnet.verify(net, notation=book)
        assert report.ok and {"forms", "differences", "backward forms"} <= {c.name for c in report.checks}


@pytest.mark.parametrize(
    "layers",
    [
        [Dense(2), Dense(2, activation="relu", skip=1, skip_after=1)],
        [Dense(2, activation="sigmoid", skip_after=0)],
    ],
)
def test_verify_passes_where_the_last_layer_adds_after_its_activation(layers):
    assert symnet.verify(sequential(2, layers)).ok


def test_the_print_compiles(tmp_path):
    parts = [
        make(net, form, book).latex()
        for net, book in ((SIGNAL, "prince"), (SIGNAL, "ng"), (RESIDUAL, "udacity"), (OUTSIDE, "goodfellow"))
        for form in ("scalar", "index", "matrix", "compact")
        for make in (symnet.equations, symnet.backprop)
    ]
    pdflatex(article(tmp_path, "\n".join(parts)))


def test_a_wrong_convolution_is_caught_by_the_plain_loop(planting):
    def flipped(self, x, w, b, f):
        c, d, k, i = indices("cdki", (*w.dims, f.dims[1]))
        return Equation(f[c, i], b[c] + total(w[c, d, k] * x[d, i + self.kernel - k], d, k))

    planting.setattr(Conv, "equation", flipped)
    failed = {check.name for check in symnet.verify(FILTER).checks if not check.ok}
    assert {"loop", "differences"} <= failed


@pytest.mark.parametrize(("activation", "loss"), [("softmax", "cross_entropy"), ("linear", "cross_entropy")])
def test_huge_logits_stay_finite(activation, loss):
    net = sequential((1, 2), [Conv(1, 1, weights=[[[1]]], bias=[0]), Flatten(activation=activation)])
    found = symnet.gradients(net, [[[1000, -1000]]], [1], loss=loss)
    assert found.loss == 2000 and found.weights[0].item() == 2000 and found.biases[0].item() == 0
    assert np.isfinite(symnet.lambdify(net)([[1000, -1000]])).all()


def test_a_new_batch_size_compiles_nothing(monkeypatch):
    x, y = example(SIGNAL)
    function = symnet.lambdify(SIGNAL)
    symnet.gradients(SIGNAL, [x], [y])
    monkeypatch.delattr(sympy, "lambdify")
    assert function([x] * 7).shape == (7, 2) and symnet.gradients(SIGNAL, [x] * 7, [y] * 7).loss > 0


def test_training_finds_a_known_filter():
    x, kernel = np.random.default_rng(0).normal(size=(20, 1, 6)), np.array([[[1, -2, 0.5]]])
    y = [convolved(one, kernel) + 0.25 for one in x]
    run = symnet.train(sequential((1, 6), [Conv(1, 3)]), x, y, reduction="mean", steps=300)
    assert_allclose(run.network.weights[0], kernel, atol=1e-6)
    assert_allclose(run.network.biases[0], [0.25], atol=1e-6)


@pytest.mark.parametrize("name", NETWORKS)
def test_the_commands(name, cli):
    net, plain = CASES[name]
    x, y = example(net)
    symnet.save(net, "net.toml")
    given, wanted = (",".join(map(str, values.ravel())) for values in (x, y))
    Path("x.csv").write_text(f"{given}\n" * 2)
    Path("xy.csv").write_text(f"{given},{wanted}\n" * 2)
    for command in (
        "equations net.toml --form compact --shapes",
        "equations net.toml --form matrix --values",
        "backprop net.toml",
        f"backprop net.toml --input={given} --target={wanted}",
        f"eval net.toml --input={given}",
        f"eval net.toml --input={given} --steps",
        "train net.toml --data xy.csv --steps 3 -o trained.toml",
    ):
        status, out, err = cli(command)
        assert status == 0 and out, f"{command}\n{err}"
    assert symnet.load("trained.toml").shapes == net.shapes
    found = json.loads(cli("eval net.toml --data x.csv --json")[1])["output"]
    assert_allclose(found, [plain(x, net.weights, net.biases).ravel()] * 2, atol=1e-13)


@pytest.mark.parametrize(
    ("inputs", "layers", "message"),
    [
        ((1, 4), [Conv(2, 5)], "layer 1: the kernel covers 1×5, but the layer is fed 1×4"),
        ((2, 4), [Conv(1, 2, weights=[[[1, 2]]])], "layer 1: weights are 1×1×2, .* fed by 2×4, needs 1×2×2"),
        ((1, 4), [Conv(2, 2), Dense(1)], "layer 2: .* of 6 values here, but it is fed 2×3. Put a flatten"),
        (4, [Conv(2, 2)], "layer 1: .* such as 1×4, .* it is fed 4"),
        ((1, 9, 9, 9), [Conv(2, 2)], "layer 1: a convolution takes .* fed 1×9×9×9"),
        (2, [Dense(3), Dense(2, skip=1)], "layer 2: .* layer 1 is 3, and this layer is 2"),
        (2, [Dense(2, skip_after=1)], "layer 1: skip_after, an earlier layer"),
    ],
)
def test_shapes_that_do_not_fit_are_refused(inputs, layers, message):
    with pytest.raises(SymnetError, match=message):
        sequential(inputs, layers)


@pytest.mark.parametrize(
    "call",
    [
        symnet.boundary,
        symnet.collapse,
        symnet.conventions,
        symnet.listing,
        symnet.pieces,
        lambda net: symnet.chain_rule(net, 1, 1, 1),
        lambda net: symnet.equations(net, "expanded"),
        lambda net: symnet.equations(net, highlight="unit:1,1"),
        lambda net: symnet.equations(net, "augmented"),
        lambda net: symnet.backprop(net, "general"),
        lambda net: symnet.train(net, [np.zeros(net.sizes[0])], [1], rule="perceptron"),
    ],
)
def test_what_is_for_dense_chains_refuses_others(call, cli):
    for net in (SIGNAL, RESIDUAL):
        with pytest.raises(SymnetError, match="chain of dense layers"):
            call(net)
    assert not list(Path().iterdir())


def test_counts():
    assert symnet.counts(SIGNAL).parameters == (2 * 2 * 3 + 2) + 2 * 2 * 2 + (2 * 6 + 2)
    skipping = sequential(1, [Dense(1, activation="relu", skip_after=0), Dense(1)])
    assert symnet.counts(skipping).regions is None
