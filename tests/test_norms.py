"""Dropout and the normalisations: against PyTorch and published numbers, in training and in use."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import symnet
from symnet import BatchNorm, Conv, Dense, Dropout, Flatten, LayerNorm, SymnetError, sequential
from symnet.checking.batches import compiled_values
from symnet.derive.chain import chain
from symnet.model.losses import LOSSES
from symnet.model.network import changed, in_training, layers_of
from symnet.model.roles import Role
from symnet.model.tensors import Equation
from symnet.numeric.gradients import drawn_for

MIXED = [Dense(3, bias=False), BatchNorm(activation="tanh"), LayerNorm(), Dropout(0.25), Dense(2)]


def in_a_batch(layer, x):
    """The outputs of one layer in training, with the examples first."""
    x = np.array(x, dtype=float)
    net, rows = in_training(sequential(x.shape[1:], [layer])), x.reshape(len(x), -1)
    drawn = drawn_for(chain(net), len(x), np.random.default_rng(0))
    return np.moveaxis(compiled_values(net, LOSSES["squared"], rows, rows, drawn)[Role.UNIT, 1], -1, 0)


def test_the_running_statistics_of_a_published_notebook():
    """bilibili_vlogs_from_zch, bn_train_eval.ipynb. The middle feature is constant."""
    x = [[2, 3, 1], [1, 3, 4]]
    assert_allclose(in_a_batch(BatchNorm(), x), [[1, 0, -1], [-1, 0, 1]], atol=5e-5)
    (layer,) = layers_of(symnet.train(sequential(3, [BatchNorm()]), x, x, steps=1).network)
    assert_allclose(
        [layer.kind.running_mean, layer.kind.running_variance], [[0.15, 0.3, 0.25], [0.95, 0.9, 1.35]]
    )


def test_the_channels_of_images_in_deep_ml():
    """Problem 115, which has the digits to show that ε is under the root."""
    x = np.random.RandomState(42).randn(2, 2, 2, 2)
    expected = [
        [[0.42859934, -0.51776438], [0.65360963, 1.95820707]],
        [[0.02353721, 0.02355215], [1.67355207, 0.93490043]],
    ]
    assert_allclose(in_a_batch(BatchNorm(), x)[0], expected, rtol=0, atol=5e-9)


def test_the_tokens_of_deep_ml():
    """Problem 109."""
    net = sequential((3, 4), [LayerNorm(weights=[0.5] * 4, bias=[1] * 4)])
    found = symnet.lambdify(net)(np.random.RandomState(42).randn(2, 3, 4))
    assert_allclose(
        found[0],
        [[0.886, 0.35, 1.013, 1.751], [0.537, 0.537, 1.73, 1.196], [0.708, 1.866, 0.715, 0.712]],
        rtol=0,
        atol=5e-4,
    )


def test_raschkas_layer_norm():
    """Build a Large Language Model (From Scratch), chapter 4."""
    x = [
        [0.2259521, 0.3469538, 0.0, 0.2216043, 0.0, 0.0],
        [0.2132835, 0.2394212, 0.0, 0.5198364, 0.3297472, 0.0],
    ]
    unbiased, usual = (symnet.lambdify(sequential(6, [own]))(x) for own in (LayerNorm(0, True), LayerNorm()))
    assert_allclose(
        unbiased,
        [
            [0.6159, 1.4126, -0.8719, 0.5872, -0.8719, -0.8719],
            [-0.0189, 0.1121, -1.0876, 1.5173, 0.5647, -1.0876],
        ],
        rtol=0,
        atol=5e-5,
    )
    assert_allclose(usual.var(axis=1), [0.9995, 0.9997], rtol=0, atol=5e-5)


def twins(torch):
    """A network and a PyTorch model with the same numbers."""
    nn = torch.nn
    layers = [
        Conv(3, 2),
        BatchNorm(activation="tanh"),
        LayerNorm(),
        Flatten(),
        Dense(4),
        BatchNorm(momentum=0.3),
        Dense(2),
    ]
    model = nn.Sequential(
        *(nn.Conv1d(2, 3, 2), nn.BatchNorm1d(3), nn.Tanh(), nn.LayerNorm(4), nn.Flatten()),
        *(nn.Linear(12, 4), nn.BatchNorm1d(4, momentum=0.3), nn.Linear(4, 2)),
    ).double()
    rng = np.random.default_rng(0)
    for parameter in model.parameters():
        parameter.data = torch.tensor(rng.normal(size=parameter.shape))
    own = [layer for layer in model if not isinstance(layer, nn.Tanh)]
    weights, biases = (
        [getattr(m, key).detach().numpy().copy() if hasattr(m, key) else None for m in own]
        for key in ("weight", "bias")
    )
    return changed(sequential((2, 5), layers), None, weights, biases), model, rng


@pytest.mark.parametrize("training", [True, False])
def test_gradients_are_pytorchs(training):
    torch = pytest.importorskip("torch")
    net, model, rng = twins(torch)
    x, y = rng.normal(size=(6, 2, 5)), rng.normal(size=(6, 2))
    (model.train(training)(torch.tensor(x)) - torch.tensor(y)).square().sum().backward()
    found = symnet.gradients(net, x, y, loss="squared", training=training)
    ours = [own for pair in zip(found.weights, found.biases, strict=True) for own in pair if own is not None]
    for gradient, parameter in zip(ours, model.parameters(), strict=True):
        assert_allclose(gradient, parameter.grad, rtol=1e-10, atol=1e-10)


def test_after_training_it_is_used_and_saved_as_pytorch_would_use_it(tmp_path):
    torch = pytest.importorskip("torch")
    net, model, rng = twins(torch)
    x, y = rng.normal(size=(6, 2, 5)), rng.normal(size=(6, 2))
    optimizer = torch.optim.SGD(model.parameters(), 0.001)
    for _ in range(20):
        optimizer.zero_grad()
        (model(torch.tensor(x)) - torch.tensor(y)).square().sum().backward()
        optimizer.step()
    trained = symnet.train(net, x, y, loss="squared", rate=0.001, steps=20).network
    symnet.save(trained, tmp_path / "net.toml")
    assert symnet.load(tmp_path / "net.toml") == trained
    assert_allclose(symnet.lambdify(trained)(x), model.eval()(torch.tensor(x)).detach(), atol=1e-10)


def test_dropout_drops_and_scales_in_training_alone():
    ones = np.ones((2000, 5))
    values, counts = np.unique(in_a_batch(Dropout(0.2), ones), return_counts=True)
    assert values.tolist() == [0, 1.25] and counts[0] == pytest.approx(2000, rel=0.07)
    assert (symnet.lambdify(sequential(5, [Dropout(0.2)]))(ones) == 1).all()


def test_the_gradient_takes_the_mask_of_the_forward_pass():
    """Each survivor is 2 w, so with w = 1 it adds 4 to the loss and has the gradient 8."""
    net = sequential(1, [Dense(40, weights=np.ones((40, 1)), bias=False), Dropout()])
    found = symnet.gradients(net, [1], np.zeros((1, 40)), loss="squared", training=True, seed=3)
    assert set(found.weights[0].flat) == {0, 8} and found.loss == found.weights[0].sum() / 2


def test_a_last_batch_of_one_joins_the_one_before():
    x, y = np.random.default_rng(0).normal(size=(2, 9, 2))
    assert len(symnet.train(sequential(2, MIXED), x, y, batch_size=4, epochs=3, rate=0.01).losses) == 7
    with pytest.raises(SymnetError, match="at least 2 examples in a batch"):
        symnet.train(sequential(2, MIXED), x, y, batch_size=1)


def test_every_check_passes_and_the_equations_read_as_in_a_book():
    assert "training" in [check.name for check in symnet.verify(sequential(2, MIXED)).checks if check.ok]
    net = sequential(3, [LayerNorm()])
    assert symnet.verify(net).ok and symnet.graph(net).number_of_edges() == 3 * 3 + 3
    assert "x̂ⱼ = (xⱼ − μ)/√(v + ε)" in symnet.equations(net, "index", "nielsen").text()
    worked = symnet.evaluate(sequential(2, [LayerNorm(eps=0)]), [1, 5])
    assert worked.output == (-1, 1) and "(1/2)×((1 − 3)² + (5 − 3)²) = 4" in worked.text()


@pytest.mark.parametrize(
    ("kind", "method", "check"), [(LayerNorm, "equation", "loop"), (BatchNorm, "in_training", "training")]
)
def test_a_wrong_variance_is_caught(planting, kind, method, check):
    stated = getattr(kind, method)

    def wrong(*arguments):
        mean, variance, *rest = stated(*arguments)
        return mean, Equation(variance.left, 1.1 * variance.right), *rest

    planting.setattr(kind, method, wrong)
    assert check in [own.name for own in symnet.verify(sequential(2, MIXED)).checks if not own.ok]


@pytest.mark.parametrize(
    ("inputs", "layer", "message"),
    [
        (2, Dropout(1), "layer 1, p: 1 is out of range"),
        (1, LayerNorm(), "one value has no spread"),
        (2, LayerNorm(eps=-1), "eps: -1 is negative"),
        (2, BatchNorm(running_mean=[1]), "running_mean has 1 value, but the layer has 2 units"),
        (2, BatchNorm(running_variance=[1, -1]), "running_variance holds -1"),
    ],
)
def test_bad_settings_are_refused(inputs, layer, message):
    with pytest.raises(SymnetError, match=message):
        sequential(inputs, [layer])
