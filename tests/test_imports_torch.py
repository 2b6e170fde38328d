"""Models of PyTorch."""

from collections import namedtuple
from itertools import pairwise

import numpy as np
import pytest
from test_imports import MARKS, X, assert_computes, told

import symnet
from symnet import SymnetError

pytestmark = MARKS


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


def trained(torch, model, shape=(4,)):
    """A few steps, which also give BatchNorm its statistics."""
    x, optimizer = (
        torch.tensor(X, dtype=torch.float32).reshape(-1, *shape),
        torch.optim.SGD(model.parameters(), 0.1),
    )
    for _ in range(5):
        optimizer.zero_grad()
        (model(x).reshape(60, -1)[:, 0] - x.flatten(1)[:, 0]).square().mean().backward()
        optimizer.step()
    return model


def outputs(torch, model, shape=(4,)):
    return model.eval()(torch.tensor(X, dtype=torch.float32).reshape(-1, *shape)).detach().numpy()


def every_layer(torch):
    nn = torch.nn
    functions = [nn.ReLU(), nn.GELU(), nn.Softplus(), nn.ELU(0.5), nn.LeakyReLU(0.1), nn.PReLU(), nn.Tanh()]
    return nn.Sequential(
        *(
            nn.Flatten(),
            nn.BatchNorm1d(4),
            nn.Linear(4, 3, bias=False),
            nn.BatchNorm1d(3),
            nn.SiLU(),
            nn.Dropout(),
        ),
        nn.Sequential(*(part for f in functions for part in (nn.Linear(3, 3), f))),
        *(nn.Linear(3, 3, bias=False), nn.Sigmoid(), nn.BatchNorm1d(3), nn.Linear(3, 2), nn.Softmax(-1)),
    )


def module(torch, forward):
    """Its layers are defined in another order than they run."""

    class Own(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.out, self.same, self.first = (torch.nn.Linear(4, n) for n in (1, 4, 4))
            self.w, self.b = (torch.nn.Parameter(torch.randn(*shape)) for shape in ((4, 4), (4,)))

        def forward(self, x):
            return forward(self, x)

    return Own()


def test_torch_sequential(torch):
    model = trained(torch, every_layer(torch), (2, 2))
    net, notes = told(symnet.from_torch, model)
    assert all(part.training for part in model.modules()), "the model is left as it came"
    assert_computes(net, X, outputs(torch, model, (2, 2)))
    assert all(name in notes for name in ("Flatten '0'", "BatchNorm1d '1'", "BatchNorm1d '3'", "Dropout '5'"))
    assert net.biases[-2] is None and symnet.verify(net).ok


def test_torch_functional_forward(torch):
    f = torch.nn.functional
    forwards = [
        lambda m, x: m.out(f.relu(m.first(x.view(x.size(0), -1)))).squeeze(-1),
        lambda m, x: m.out(m.same(f.dropout(torch.tanh(m.same(x / 255 - 0.5)), 0.2, m.training)).sigmoid()),
        lambda m, x: f.softmax(f.linear(f.leaky_relu(x @ m.w + m.b, 0.3), m.w.t()), dim=1),
        lambda m, x: 2 * m.out(f.elu(m.first(torch.flatten(x, 1)), alpha=2.0)) + 1,
    ]
    for model in [torch.nn.Linear(4, 2), *(module(torch, forward) for forward in forwards)]:
        assert_computes(symnet.from_torch(trained(torch, model)), X, outputs(torch, model))


def tanh_gelu(z):
    return 0.5 * z * (1 + (0.7978845608 * (z + 0.044715 * z**3)).tanh())


def test_torch_refuses_by_name(torch):
    nn = torch.nn
    for model, message in [
        (nn.Sequential(nn.Conv2d(1, 1, 2), nn.Flatten(), nn.Linear(4, 1)), "Conv2d '0' runs on many"),
        (nn.Sequential(nn.Linear(4, 4), nn.RMSNorm(4)), "RMSNorm '1'"),
        (nn.Sequential(nn.Linear(4, 4), nn.LogSoftmax(1), nn.Linear(4, 1)), "LogSoftmax '1', a logarithm"),
        (nn.Sequential(nn.Linear(4, 4), nn.ReLU6()), "ReLU6 '1' is not supported"),
        (nn.Sequential(nn.Linear(4, 4), nn.SELU()), "SELU '1' is not supported"),
        (nn.Sequential(nn.RNN(4, 4)), "RNN '0' is not supported"),
        (
            nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4, track_running_stats=False)),
            "no running statistics",
        ),
        (nn.Sequential(nn.Linear(4, 4), nn.Linear(3, 1)), "fails on an input of shape \\(1, 4\\)"),
        (nn.LazyLinear(2), "no weights yet"),
        (nn.Bilinear(2, 2, 1), "does not take one input"),
        (nn.Sequential(nn.Linear(4, 4), nn.GELU("tanh")), "tanh approximation"),
        (nn.Sequential(nn.Linear(4, 4), nn.Softmax(0)), "dim = 0"),
        (nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Tanh()), "Tanh '2', an activation with no dense"),
        (module(torch, lambda m, x: 2 * m.first(x).relu() + 1), "after the last activation"),
        (nn.Linear(4, 1).half(), "float16"),
        (module(torch, lambda m, x: m.out(m.first(x) * m.same(x))), "join of two branches"),
        (module(torch, lambda m, x: (m.out(x), m.first(x))), "several outputs from separate heads"),
        (module(torch, lambda m, x: m.first(x).chunk(2, 1)), "several outputs from separate heads"),
        (module(torch, lambda m, x: m.out(x + torch.randn_like(x))), "draws random numbers"),
        (module(torch, lambda m, x: m.out(torch.cat([x[:, :2] * 2, x[:, 2:]], 1))), "cat, a join"),
        (module(torch, lambda m, x: m.first(x).argmax(1)), "argmax, which gives a class"),
        (module(torch, lambda m, x: m.out(m.first(x).clamp(0, 100))), "clamp is not supported"),
        (module(torch, lambda m, x: m.out((z := m.first(x)) * z.tanh())), "tanh, mul, which is none"),
        (module(torch, lambda m, x: m.out(tanh_gelu(m.first(x)))), "none of symnet's activations"),
        (module(torch, lambda m, x: m.out([z := m.first(x), z[:, :2].relu_()][0])), "a part of a tensor"),
        (module(torch, lambda m, x: m.out(torch.tensor(m.first(x).tolist()))), "cannot be traced"),
        (module(torch, lambda m, x: m.out(x if x.sum() > 0 else -x)), "cannot be traced"),
        (module(torch, lambda m, x: m.out(nn.functional.dropout(x))), "stays on outside training"),
        ({"weight": 1}, "not a torch.nn.Module"),
    ]:
        with pytest.raises(SymnetError, match=message):
            symnet.from_torch(model)


def test_a_model_that_does_more_than_its_layers_is_caught(torch):
    model = torch.nn.Sequential(
        torch.nn.Linear(4, 8), torch.nn.ReLU(), torch.nn.Linear(8, 2), torch.nn.Sigmoid()
    )
    model[2].register_forward_hook(lambda _, __, z: z + 0.001)
    with pytest.raises(SymnetError, match="does more than its layers show"):
        symnet.from_torch(model)


def test_wide_and_deep_models_pass_their_comparison(torch):
    nn = torch.nn
    for sizes in ([3000, 500, 10], [32] * 60):
        layers = [nn.Linear(n, m) for n, m in pairwise(sizes)]
        for layer in layers:
            nn.init.kaiming_normal_(layer.weight)
        model = nn.Sequential(*(part for layer in layers for part in (layer, nn.Tanh())))
        assert symnet.from_torch(model).sizes == tuple(sizes)


@pytest.mark.parametrize("name", ["ReLU", "Tanh", "Sigmoid", "ELU", "GELU", "SiLU", "Softplus", "LeakyReLU"])
@pytest.mark.parametrize("loss", ["squared", "half_squared", "binary_cross_entropy", "cross_entropy"])
def test_gradients_equal_autograds(torch, name, loss):
    nn, f = torch.nn, torch.nn.functional
    last = {"binary_cross_entropy": [nn.Sigmoid()], "cross_entropy": [nn.Softmax(1)]}.get(loss, [])
    hidden = [nn.Linear(4, 5), getattr(nn, name)(), nn.Linear(5, 4), getattr(nn, name)()]
    model, y = nn.Sequential(*hidden, nn.Linear(4, 3), *last).double(), np.eye(3)[np.arange(60) % 3]
    x, target = torch.tensor(X), torch.tensor(y)
    if loss == "cross_entropy":
        total = f.cross_entropy(model[:-1](x), target, reduction="sum")
    else:
        total = (f.binary_cross_entropy if last else f.mse_loss)(model(x), target, reduction="sum")
    (total := total / (2 if loss == "half_squared" else 1)).backward()
    found = symnet.gradients(symnet.from_torch(model), X, y, loss=loss)
    ours = [array for pair in zip(found.weights, found.biases, strict=True) for array in pair]
    assert found.loss == pytest.approx(total.item(), rel=1e-12)
    for own, parameter in zip(ours, model.parameters(), strict=True):
        assert np.allclose(own, parameter.grad, rtol=1e-10, atol=1e-12)


def test_a_float32_model_prints_short_and_computes_as_stored(torch, tmp_path):
    model = torch.nn.Linear(2, 1)
    model.load_state_dict({"weight": torch.tensor([[0.1, -2.7]]), "bias": torch.tensor([0.3])})
    symnet.save(net := symnet.from_torch(model), tmp_path / "net.toml")
    assert (
        symnet.load(tmp_path / "net.toml") == net and (net.weights[0] == model.weight.detach().numpy()).all()
    )
    assert symnet.equations(net, values=True).text() == "y = 0.1 x₁ − 2.7 x₂ + 0.3"


def spellings(torch):
    """Activations as people write them out."""

    def masked(z):
        z[z < 0] = 0
        return z

    def shrunk(z):
        z[z < 0] *= 0.25
        return z

    def through_a_view(z):
        z.view(-1).tanh_()
        return z

    def stable_softmax(z):
        powers = (z - z.max(dim=1, keepdim=True).values).exp()
        return powers / powers.sum(dim=1, keepdim=True)

    return [
        ("relu", lambda z: torch.maximum(torch.tensor(0.0), z)),
        ("relu", lambda z: z.clamp(min=0)),
        ("relu", lambda z: torch.where(z > 0, z, torch.zeros_like(z))),
        ("relu", lambda z: z * (z > 0)),
        ("relu", lambda z: [torch.nn.ReLU(inplace=True)(z), z][1]),
        ("relu", masked),
        ("tanh", through_a_view),
        ("tanh", lambda z: (z.exp() - (-z).exp()) / (z.exp() + (-z).exp())),
        ("sigmoid", lambda z: 1 / (1 + torch.exp(-z))),
        ("silu", lambda z: z * z.sigmoid()),
        ("softplus", lambda z: torch.log(1 + z.exp())),
        ("gelu", lambda z: 0.5 * z * (1 + torch.erf(z / 2**0.5))),
        ("softmax", lambda z: z.exp() / z.exp().sum(1, keepdim=True)),
        ("softmax", stable_softmax),
        ("softmax", lambda z: z.log_softmax(1).exp()),
        ("step", lambda z: (z > 0).float()),
        ("heaviside", lambda z: (z >= 0).float()),
        ("leaky_relu:0.1", lambda z: torch.max(z, 0.1 * z)),
        ("leaky_relu:0.25", shrunk),
        ("elu:0.7", lambda z: torch.where(z > 0, z, 0.7 * (z.exp() - 1))),
    ]


def test_torch_activations_written_out(torch):
    for expected, function in spellings(torch):
        model = module(torch, lambda m, x, function=function: m.out(function(x @ m.w + m.b)))
        net = symnet.from_torch(model)
        assert net.activations == symnet.Network([4, 4, 1], [expected, "linear"]).activations
        assert_computes(net, X, outputs(torch, model))


def test_torch_weights_however_they_are_used(torch):
    outside = torch.randn(2, 4)

    def in_place(m, x):
        z = x.mm(m.w)
        z += m.b
        z.relu_()
        return m.out(z)

    def careful(m, x):
        assert x.shape[-1] == 4 and not torch.isnan(x).any()
        if x.dim() > 2:
            x = x.flatten(1)
        return m.out(m.first(x.reshape(len(x), -1)).relu())

    for forward in [
        in_place,
        careful,
        lambda m, x: (outside @ (m.w @ x.T + m.b[:, None]).relu()).T,
        lambda m, x: m.out(torch.addmm(m.b, x, m.w, beta=2, alpha=0.5).tanh()),
        lambda m, x: m.out(torch.einsum("oi,ni->no", m.w, x).add(m.b, alpha=3).relu()),
        lambda m, x: (x @ m.b).sigmoid(),
        lambda m, x: ((x * m.b).sum(1) + 1).sigmoid(),
        lambda m, x: m.out(1 - m.first(x[:, [2, 0, 1, 3]].unsqueeze(1)).relu()),
        lambda m, x: torch.stack([m.out(torch.mv(m.w, row).relu()) for row in x]),
        lambda m, x: (x @ outside.T).softmax(1)[:, 1],
    ]:
        model = module(torch, forward)
        assert_computes(symnet.from_torch(model), X, outputs(torch, model))
    model = type("Bare", (torch.nn.Module,), {"forward": lambda _, x: (x @ outside.T).relu()})()
    assert_computes(symnet.from_torch(model), X, outputs(torch, model))


def test_torch_neuron_with_one_weight(torch):
    model = type("Neuron", (torch.nn.Module,), {"forward": lambda m, x: (m.w * x + m.b).sigmoid()})()
    model.w, model.b = torch.nn.Parameter(torch.tensor(2.0)), torch.nn.Parameter(torch.tensor([-0.5]))
    assert symnet.from_torch(model) == symnet.Network([1, 1], ["sigmoid"], [[[2]]], [[-0.5]])


def test_torch_finds_the_shape_of_the_input(torch):
    def picture(m, x):
        n, channels, height, width = x.shape
        return m.out(x.permute(0, 3, 2, 1).reshape(n, channels * height * width))

    for shape, forward in [
        ((4,), lambda m, x: torch.softmax(m.w @ (m.w @ x + m.b).relu(), dim=0)),
        ((4, 1), lambda m, x: m.w @ (m.w @ x + m.b[:, None]).relu()),
        ((1, 4), lambda m, x: m.out(x.view(1, 4))),
        ((1, 1, 2, 2), picture),
    ]:
        model = module(torch, forward)
        expected = [model(torch.tensor(row).float().reshape(shape)).detach().numpy() for row in X]
        assert_computes(symnet.from_torch(model), X, expected)
    assert "the shape (1, 2, 2)" in told(symnet.from_torch, model)[1]
    assert_computes(symnet.from_torch(model, input_shape=(2, 1, 2)), X, outputs(torch, model, (2, 1, 2)))
    model = module(torch, lambda m, x: m.first(x).squeeze().softmax(dim=1))
    assert_computes(symnet.from_torch(model), X, outputs(torch, model))
    for shape, message in [
        ((5,), "fails on an input of shape"),
        ("4", "whole number"),
    ]:
        with pytest.raises(SymnetError, match=message):
            symnet.from_torch(torch.nn.Linear(4, 1), input_shape=shape)


def test_torch_logarithms_become_probabilities(torch):
    for name, last in [
        ("softmax", torch.nn.LogSoftmax(1)),
        ("softmax", lambda z: z.softmax(1).log()),
        ("softmax", lambda z: z - z.logsumexp(1, keepdim=True)),
        ("sigmoid", torch.nn.functional.logsigmoid),
    ]:
        model = module(torch, lambda m, x, last=last: last(m.same(m.first(x).relu())))
        net, notes = told(symnet.from_torch, model)
        assert_computes(net, X, np.exp(outputs(torch, model)))
        assert f"gives logarithms. The network ends in a {name}" in notes


def test_torch_several_results(torch):
    pair = namedtuple("pair", "label scores")
    for results, remark, last in [
        (lambda h, z: (h, z), "output 1, from relu, is left out: it is a value on the way", "linear"),
        (lambda h, z: {"scores": z, "p": z.softmax(1), "loss": None}, "model's output 'p'", "softmax"),
        (lambda h, z: pair(z.argmax(1), z), "output 'label', from argmax, is left out: it follows", "linear"),
        (lambda h, z: [z, (h.norm(), z.max().item())], "output 2 1, from norm", "linear"),
    ]:
        model = module(torch, lambda m, x, results=results: results(h := m.first(x).relu(), m.same(h)))
        net, notes = told(symnet.from_torch, model)
        assert remark in notes and net.sizes == (4, 4, 4) and net.activations[-1].name == last


def test_torch_wrappers(torch):
    nn = torch.nn
    model = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3), nn.ReLU(True), nn.Dropout(), nn.Linear(3, 2))
    expected, x = symnet.from_torch(trained(torch, model).eval()), torch.zeros(2, 4)
    for wrapped in (
        nn.DataParallel(model),
        nn.Sequential(nn.DataParallel(model)),
        torch.jit.script(model),
        torch.jit.trace(model, x),
        torch.compile(model),
        nn.Sequential(torch.compile(model)),
        torch.export.export(model, (x,)).module(),
    ):
        assert symnet.from_torch(wrapped) == expected
    nn.utils.weight_norm(model[0])
    nn.utils.parametrizations.spectral_norm(model[4])
    with torch.inference_mode():
        net = symnet.from_torch(model)
    assert_computes(net, X, outputs(torch, model))
