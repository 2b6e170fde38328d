"""Convolution, pooling, graph layers and attention: against PyTorch, and through every pass."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import ROOT

import symnet
from symnet import (
    Attention,
    Conv,
    Dense,
    Flatten,
    Graph,
    LayerNorm,
    MaxPool,
    MeanPool,
    Readout,
    SymnetError,
    sequential,
)
from symnet.derive.chain import Convention
from symnet.model.kinds import attention, graph
from symnet.model.kinds.windows import Window
from symnet.model.network import layers_of
from symnet.numeric import arrays
from symnet.numeric.verify import forward_checks

FAMILIES = ["signal", "image", "graph", "attention"]


def twins(family, seed):
    pytest.importorskip("torch")
    from twins import twins

    return twins(family, seed)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("family", FAMILIES)
def test_outputs_and_gradients_are_pytorchs(family, seed, monkeypatch):
    net, function = twins(family, seed)
    torch, rng = pytest.importorskip("torch"), np.random.default_rng(seed)
    monkeypatch.setattr(arrays, "_AT_ONCE", 100)
    x, y = rng.normal(size=(5, *net.shapes[0])), rng.normal(size=(5, *net.shapes[-1]))
    pairs = [
        [None if own is None else torch.tensor(own, requires_grad=True) for own in pair]
        for pair in zip(net.weights, net.biases, strict=True)
    ]
    outputs = function(torch.tensor(x), pairs)
    ((outputs - torch.tensor(y)).square().sum() / 2).backward()
    assert_allclose(symnet.lambdify(net)(x), outputs.detach(), rtol=1e-12, atol=1e-12)
    found = symnet.gradients(net, x, y)
    for ours, theirs in zip(zip(found.weights, found.biases, strict=True), pairs, strict=True):
        for gradient, parameter in zip(ours, theirs, strict=True):
            if parameter is not None:
                size = max(1, *(np.abs(own).max() for own in found.weights if own is not None))
                assert_allclose(gradient, parameter.grad, rtol=0, atol=1e-12 * size)


PATH = [[1, 2], [2, 3]]
SMALL = {
    "image": sequential(
        (1, 4, 3), [Conv(1, 2, (2, 1), 1, activation="tanh"), MaxPool(2, 1, 1), MeanPool(3, 2, 1, True)]
    ),
    "graph": sequential(
        (3, 2),
        [
            Graph(2, edges=PATH, aggregation="kipf", root=True),
            Graph(1, edges=PATH, aggregation="max"),
            Readout(),
        ],
    ),
    "attention": sequential((2, 2), [Attention(activation="tanh"), Readout("max")]),
    "transformer": sequential(
        (3, 2), [Attention(2, causal=True, output=True, skip=0), Dense(3), LayerNorm()]
    ),
}


@pytest.mark.parametrize(
    ("name", "notation"), list(zip(SMALL, ["d2l", "prince", "udacity", "ng"], strict=True))
)
def test_every_pass_takes_every_kind(name, notation, tmp_path):
    net = SMALL[name].initialized(0)
    assert symnet.verify(net, notation=notation).ok
    x, y = np.sin(np.arange(net.sizes[0])).round(1), np.ones(net.sizes[-1])
    worked = symnet.worked_step(net, x, y, notation, rate=0.1, digits=9, max_units=3).network
    trained = symnet.train(net, [x], [y], rate=0.1, steps=1).network
    for ours, theirs in zip(worked.weights + worked.biases, trained.weights + trained.biases, strict=True):
        assert (ours is None and theirs is None) or np.allclose(ours, theirs, rtol=0, atol=1e-12)
    for own in (SMALL[name], trained):
        symnet.save(own, tmp_path / "net.toml")
        assert symnet.load(tmp_path / "net.toml") == own


def test_tokens_are_columns_or_rows_as_in_the_book():
    net = sequential((3, 2), [Attention()])
    prince, d2l = (symnet.equations(net, "compact", own).text() for own in ("prince", "d2l"))
    assert "S = (1/√d) Kᵀ Q\nA = softmax[S]\nY = V A" in prince and "is a column" in prince
    assert "S = (1/√d) Q Kᵀ\nA = softmax(S)\nO = A V" in d2l and "is a row" in d2l


def test_a_masked_score_and_padding_are_minus_infinity():
    causal = symnet.equations(sequential((2, 1), [Attention(causal=True)])).text()
    assert "α₁,₂ = softmax₂[s₁,₁, −∞]" in causal
    pooled = symnet.evaluate(sequential((1, 2), [MaxPool(2, padding=1)]), [-3, -4])
    assert pooled.output == (-3, -4) and "max[−∞, −3] = −3" in pooled.text()


def test_huge_scores_do_not_overflow():
    same = {"weights": [[100]], "bias": False}
    net = sequential((2, 1), [Attention(query=same, key=same, value=same)])
    assert symnet.lambdify(net)([1, 2]).ravel().tolist() == [200, 200]
    assert all(np.isfinite(own).all() for own in symnet.gradients(net, [[1, 2]], [[0, 0]]).weights)


def test_the_graph_of_units_joins_only_neighbours():
    net = sequential((3, 1), [Graph(1, edges=PATH, self_loops=False, bias=False)])
    assert {(tail[1], head[1]) for tail, head in symnet.graph(net).edges()} == {
        (1, 2),
        (2, 1),
        (2, 3),
        (3, 2),
    }


@pytest.mark.parametrize(
    ("name", "owner", "attribute", "wrong"),
    [
        ("image", Window, "seen", lambda self, i, k: self.stride * (i - 1) + k),
        ("graph", graph, "sqrt", lambda product: product),
        ("attention", attention, "sqrt", lambda size: size),
        ("transformer", attention, "AtMost", lambda u, t, right=attention.AtMost: right(t, u)),
    ],
)
def test_a_wrong_equation_fails_the_plain_loop(planting, name, owner, attribute, wrong):
    net = sequential(SMALL[name].shapes[0], [layers_of(SMALL[name])[0].described()])
    planting.setattr(owner, attribute, wrong)
    checks = forward_checks(net.initialized(0), Convention(), 0)
    assert "loop" in [check.name for check in checks if not check.ok]


def test_a_small_convolutional_network_learns_the_digits():
    digits = pytest.importorskip("sklearn.datasets").load_digits()
    layers = [Conv(8, 3, padding=1, activation="relu"), MaxPool(2), Flatten(), Dense(10)]
    settings = {"optimizer": "adam", "rate": 0.01, "batch_size": 64, "epochs": 20, "validation": 0.25}
    net = sequential((1, 8, 8), layers)
    run = symnet.train(net, digits.data / 16, digits.target, loss="cross_entropy", **settings)
    assert run.validation_accuracy >= 0.95


@pytest.mark.parametrize(
    ("inputs", "layers", "message"),
    [
        ((1, 4, 4), [Conv(1, 5)], "layer 1: the kernel covers 1×5×5, but the layer is fed 1×4×4"),
        ((8, 8, 1), [Conv(1, 3)], "Channels come first"),
        ((1, 4, 4), [MaxPool(2), MeanPool(3)], "layer 2: the kernel covers 1×3×3"),
        (
            (2, 4, 4),
            [Conv(1, 2, weights=np.ones((1, 3, 2, 2)))],
            "are 1×3×2×2, but .* fed by 2×4×4, needs 1×2×2×2",
        ),
        ((1, 4, 4), [Conv(1, (2, 2, 2))], "has 2 directions"),
        ((1, 4), [MaxPool(2, padding=2)], "would fill a whole window"),
        ((1, 4, 4), [MaxPool(2), Dense(1)], "layer 2: .* Put a flatten layer before it"),
        ((3, 4), [Attention(3)], "layer 1: 3 heads do not divide the 4 features"),
        ((3, 2), [Attention(key={"weights": [[1, 2, 3]]})], "the key weights are 1×3, but .* needs 1×2"),
        (3, [Attention()], "attention takes tokens × features"),
        (
            (3, 1),
            [Graph(1, edges=[[1, 2]], aggregation="kipf", self_loops=False)],
            "layer 1: node 3 is isolated",
        ),
        ((3, 1), [Graph(1, edges=[[0, 1]])], "a node is 0. Give a whole number from 1 to 3"),
        ((2, 1), [Graph(1, [[1, 1], [1, 0]])], "node 1 is joined to itself"),
        ((3, 1), [Graph(1, [[0, 1], [1, 0]])], "adjacency is 2×2, but the layer is fed 3 nodes"),
        ((3, 1), [Graph(1)], "either adjacency or edges"),
    ],
)
def test_what_does_not_fit_is_refused_with_its_numbers(inputs, layers, message):
    with pytest.raises(SymnetError, match=message):
        sequential(inputs, layers)


def test_a_network_too_large_to_compute_is_only_described():
    net = sequential((3, 224, 224), [Conv(64, 3, padding=1), MaxPool(2), Flatten(), Dense(4096)])
    assert net.parameter_count == 64 * 28 + (64 * 112 * 112 + 1) * 4096
    for job in (net.initialized, lambda: symnet.verify(net), lambda: symnet.backprop(net, "index")):
        with pytest.raises(SymnetError, match="can only be described"):
            job()


@pytest.mark.parametrize(("name", "expected"), [("image", [2.875]), ("tokens", [9, -3])])
def test_stored_files_still_open(name, expected):
    """The convolution gives the rows (1, 1), (1, 1) and (12, 13); each token ends as (3, −1)."""
    net = symnet.load(ROOT / "tests" / "stored" / "format-2" / f"{name}.toml")
    assert_allclose(symnet.lambdify(net)(net.example).ravel(), expected)


def test_a_mask_is_explained_and_a_norms_symbols_are_numbered_as_the_book_numbers_layers():
    assert "counts as −∞" in str(symnet.equations(sequential((3, 2), [Attention(causal=True)]), "index"))
    norms = sequential(3, [LayerNorm(), LayerNorm()])
    assert "a² = γ⁽²⁾" in str(symnet.equations(norms, "index", "nielsen")).replace("ⱼ", "")
