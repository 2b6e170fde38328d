"""Each optimiser against torch.optim, against published paths, and as it prints."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

import symnet
from symnet import Network, SymnetError
from symnet.model.errors import CheckFailed
from symnet.model.optimizers import M, V, optimizer_for
from symnet.numeric import stepping
from symnet.numeric.stepping import Stepper, path_of

IN_TORCH = [
    ("sgd", {}, "SGD", {"lr": 0.1}),
    ("sgd", {"momentum": 0.5}, "SGD", {"lr": 0.1, "momentum": 0.5}),
    ("momentum", {}, "SGD", {"lr": 0.1, "momentum": 0.9}),
    ("nesterov", {"rate": 0.05}, "SGD", {"lr": 0.05, "momentum": 0.9, "nesterov": True}),
    ("adagrad", {}, "Adagrad", {}),
    ("rmsprop", {}, "RMSprop", {}),
    ("rmsprop", {"momentum": 0.5, "beta2": 0.9}, "RMSprop", {"momentum": 0.5, "alpha": 0.9}),
    ("adam", {}, "Adam", {}),
    ("adam", {"momentum": 0.8, "beta2": 0.9, "eps": 1e-3}, "Adam", {"betas": (0.8, 0.9), "eps": 1e-3}),
    ("adamw", {}, "AdamW", {}),
]


@pytest.mark.parametrize("decay", [{}, {"weight_decay": 0.03}])
@pytest.mark.parametrize(("name", "settings", "theirs", "their_settings"), IN_TORCH)
def test_fifty_steps_follow_pytorch(name, settings, theirs, their_settings, decay, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(stepping, "_BLOCK", 7)
    rng, net = np.random.default_rng(0), Network([3, 5, 2], "tanh,linear").initialized(1)
    x, y = rng.normal(size=(8, 3)), rng.normal(size=(8, 2))
    run = symnet.train(net, x, y, optimizer=name, steps=50, reduction="mean", **settings, **decay)
    w1, w2, b1, b2 = tensors = [torch.tensor(own, requires_grad=True) for own in (*net.weights, *net.biases)]
    optimizer = getattr(torch.optim, theirs)(tensors, **their_settings, **decay)
    for _ in range(50):
        optimizer.zero_grad()
        outputs = torch.tanh(torch.tensor(x) @ w1.T + b1) @ w2.T + b2
        ((outputs - torch.tensor(y)).square().sum() / 16).backward()
        optimizer.step()
    for found, expected in zip((*run.network.weights, *run.network.biases), tensors, strict=True):
        assert_allclose(found, expected.detach(), rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("name", "settings", "end"),
    [
        ("sgd", {"rate": 0.6}, [-0.387814, -1673.365109]),
        ("momentum", {"rate": 0.6, "momentum": 0.5}, [0.007188, 0.002553]),
        ("adagrad", {"rate": 0.4}, [-2.382563, -0.158591]),
        ("rmsprop", {"rate": 0.4}, [-0.010599, 0.0]),
    ],
)
def test_the_valley_of_dive_into_deep_learning(name, settings, end):
    """Its chapter "Optimization Algorithms": 20 steps on 0.1 x₁² + 2 x₂²."""
    path = path_of(optimizer_for(name, "d2l", **settings), lambda at: at * [0.2, 4], [-5, -2], 20)
    assert_allclose(path[-1], end, rtol=0, atol=5e-7)


def test_the_momentum_of_ngs_assignment():
    """deeplearning.ai, "Optimization Methods": the first row of W1."""
    start, gradient = (
        [1.6243453636632417, -0.6117564136500754, -0.5281717522634557],
        [-1.1006191772129212, 1.1447237098396141, 0.9015907205927955],
    )
    path = path_of(optimizer_for("momentum", "ng", rate=0.01), lambda _: gradient, start, 1)
    assert_allclose(path[1], [1.62544598, -0.61290114, -0.52907334], rtol=0, atol=5e-9)


def test_the_nesterov_trace_of_machine_learning_mastery():
    optimizer = optimizer_for("nesterov", "goodfellow", momentum=0.3)
    path = path_of(optimizer, lambda at: 2 * at, [-0.165955990594852, 0.4406489868843162], 6)
    assert_allclose(
        path[1:],
        [
            [-0.13276479, 0.35251919],
            [-0.09824595, 0.2608642],
            [-0.07031223, 0.18669416],
            [-0.0495457, 0.13155452],
            [-0.03465259, 0.0920101],
            [-0.02414772, 0.06411742],
        ],
        rtol=0,
        atol=5e-9,
    )


def test_adam_in_deep_ml():
    """Problems 49 and 87. The second prints 0.0001 for v, which is 0.001 × 0.1²."""
    path = path_of(optimizer_for("adam"), lambda at: 2 * at, [0.2, 12.3], 10)
    assert_allclose(path[-1], [0.19001678, 12.29000026], rtol=0, atol=5e-9)
    stepper = Stepper(optimizer_for("adam"), np.array([1.0]))
    stepper.step(np.array([0.1]))
    assert_allclose(np.ravel(list(stepper.state.values())), [0.999, 0.01, 1e-5], rtol=1e-9)


def test_the_sixth_step_of_adam_in_cs231n():
    """Assignment 2, FullyConnectedNets: the first row."""
    w, g, m, v = (np.linspace(*ends, 20)[:5] for ends in ((-0.4, 0.6), (-0.6, 0.4), (0.6, 0.9), (0.7, 0.5)))
    stepper = Stepper(optimizer_for("adam", rate=0.01), w)
    stepper.state[M][:], stepper.state[V][:], stepper.steps = m, v, 5
    stepper.step(g)
    expected = [
        [-0.40094747, -0.34836187, -0.29577703, -0.24319299, -0.19060977],
        [0.48, 0.49947368, 0.51894737, 0.53842105, 0.55789474],
        [0.69966, 0.68908382, 0.67851319, 0.66794809, 0.65738853],
    ]
    assert_allclose(list(stepper.state.values()), expected, rtol=0, atol=5e-9)


@pytest.mark.parametrize(
    ("name", "book", "path"),
    [
        ("momentum", "prince", "0.98 0.9424"),
        ("momentum", "pytorch", "0.8 0.46"),
        ("nesterov", "prince", "0.98 0.94276"),
        ("nesterov", "goodfellow", "0.8 0.496"),
        ("nesterov", "pytorch", "0.62 0.2224"),
    ],
)
def test_a_books_rule_is_worked_and_run_alike(name, book, path):
    """Two steps on w² from 1, by hand."""
    expected = list(map(Fraction, path.split()))
    assert list(symnet.update_rule(name, book=book, steps=2).path) == expected
    net = Network([1, 1], weights=[[[1]]], biases=False)
    run = symnet.train(net, [1], [0], loss="squared", optimizer=name, book=book, steps=2)
    assert run.network.weights[0].item() == pytest.approx(expected[1])


def test_the_notation_chooses_the_book_and_says_so(cli):
    prince, nielsen = (cli(f"optimizer momentum --notation {own}")[1] for own in ("prince", "nielsen"))
    assert "m ← β m + (1 − β) g\nφ ← φ − α m" in prince and "conventions of Prince" in prince
    assert "m ← β m + g\nw ← w − η m" in nielsen and "PyTorch has the same rule" in nielsen
    assert "θ ← θ − ϵ (g/√(v + δ))" in cli("optimizer rmsprop --notation goodfellow")[1]


def test_given_gradients_are_worked(cli):
    text = cli("optimizer adam --gradients=-3,1 --rate 0.5 --start 2")[1]
    assert "m ← 0.9×0 + (1 − 0.9)×(−3) = −0.3" in text and "≈ 2.5\n" in text


def test_princes_penalty_is_not_halved_and_spares_the_biases():
    net = Network([1, 1], weights=[[[2]]], biases=[[3]])
    after = {
        book: symnet.train(net, [1], [5], weight_decay=0.5, book=book, steps=1).network
        for book in ("prince", "pytorch")
    }
    found = {book: (own.weights[0].item(), own.biases[0].item()) for book, own in after.items()}
    assert found == {"prince": pytest.approx((1.8, 3)), "pytorch": pytest.approx((1.9, 2.85))}


def test_fixed_biases_stay_under_any_optimiser():
    net = Network([2, 3, 1], "tanh,linear").initialized()
    run = symnet.train(
        net, *symnet.dataset("xor"), optimizer="nesterov", book="prince", fixed_biases=True, steps=5
    )
    assert all(map(np.array_equal, run.network.biases, net.biases))
    assert not np.array_equal(run.network.weights[0], net.weights[0])


def test_a_rule_that_does_not_run_as_printed_is_caught(planting):
    step = Stepper.step

    def off_by_a_little(self, gradient):
        step(self, gradient * 1.01)

    planting.setattr(Stepper, "step", off_by_a_little)
    with pytest.raises(CheckFailed, match="the one that runs"):
        symnet.update_rule("adam")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimizer": "adamm"}, "Did you mean 'adam'"),
        ({"optimizer": "adagrad", "momentum": 0.9}, "adagrad has no momentum"),
        ({"optimizer": "adam", "momentum": 1}, "momentum: 1 is out of range"),
        ({"weight_decay": -1}, "weight_decay: -1 is negative"),
        ({"optimizer": "adam", "eps": 0}, "eps: 0 is not above zero"),
        ({"book": "bishop"}, "unknown book"),
        ({"rule": "perceptron", "optimizer": "adam"}, "the perceptron rule has no optimizer"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(SymnetError, match=message):
        symnet.train(Network([2, 1]), *symnet.dataset("xor"), **settings)


@pytest.mark.parametrize(("scheme", "variance"), [("default", 1 / 300), ("he", 2 / 300), ("xavier", 2 / 400)])
def test_the_schemes_draw_with_their_variance(scheme, variance):
    net = Network([300, 100]).initialized(0, scheme=scheme)
    assert net.weights[0].var() == pytest.approx(variance, rel=0.03)
    assert net.biases[0].any() == (scheme == "default")


def drawn_curves(plot):
    return [mark for panel in plot._canvas.panels for mark in panel.marks if type(mark).__name__ == "Curve"]


def test_the_rates_plot_has_each_run_and_cuts_one_that_diverges():
    """On w² / 2 from 1, each step multiplies w by 1 − rate."""
    net = Network([1, 1], weights=[[[1]]], biases=False)
    slow, wild = drawn_curves(symnet.plot("rates", net, data=([1], [0]), compare=[0.001, 3]))
    assert_allclose(slow.y, 0.5 * 0.999 ** (2 * np.arange(201)))
    assert_allclose(wild.y, [0.5, 2, 5])


def test_the_rates_plot_says_when_no_rate_works_and_what_it_compares():
    net, data = Network([1, 1], weights=[[[1]]], biases=False), ([1], [0])
    with pytest.warns(symnet.SymnetWarning, match="rises at every rate"):
        symnet.plot("rates", net, data=data, compare=[3, 4])
    with pytest.raises(SymnetError, match=r"compare takes learning rates.*'sgd'"):
        symnet.plot("rates", net, data=data, compare="sgd")


def test_a_path_on_a_networks_own_surface_is_that_of_training():
    net, data = Network([1, 1], weights=[[[-1]]], biases=[[2]]), symnet.dataset("line")
    end = symnet.train(net, *data, optimizer="adam", rate=0.2, steps=40, reduction="mean").network
    path = drawn_curves(symnet.plot("paths", net, data=data, compare="adam:0.2"))[-1]
    assert_allclose([path.x[-1], path.y[-1]], [end.weights[0].item(), end.biases[0].item()])


def test_a_large_penalty_flattens_the_fit():
    net = Network([1, 6, 1], "tanh,linear")
    free, flat = drawn_curves(symnet.plot("fits", net, data="wave", compare=[0, 10]))
    assert np.ptp(free.y) > 1.5 and np.ptp(flat.y) < 0.01
