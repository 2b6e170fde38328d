"""Skip connections, convolution and flatten, against PyTorch."""

import numpy as np
import pytest
from test_imports import MARKS, told

import symnet
from symnet import Conv, Dense, Flatten, SymnetError

pytestmark = MARKS
ACTIVATIONS = ["linear", "relu", "tanh", "sigmoid", "silu", "gelu", "elu", "leaky_relu"]


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


def module(torch, forward, *parts):
    """`forward` takes the input, then the parts."""

    class Own(torch.nn.Sequential):
        def forward(self, x):
            return forward(x, *self)

    return Own(*parts).double()


def residual(torch, *parts):
    return module(torch, lambda x, inner: x + inner(x), torch.nn.Sequential(*parts))


def norm(torch, channels, kind=None):
    """A BatchNorm that does something."""
    own = (kind or torch.nn.BatchNorm1d)(channels)
    for tensor in (own.weight, own.bias, own.running_mean, own.running_var):
        torch.nn.init.uniform_(tensor, 0.5, 2)
    return own


def imported(torch, model, shape, **options):
    """The network, after a comparison that does not rest on the import's own."""
    net, x = symnet.from_torch(model.double(), **options), np.random.default_rng(1).normal(size=(3, *shape))
    expected = model.eval()(torch.tensor(x)).detach().numpy().reshape(3, -1)
    assert np.allclose(symnet.lambdify(net)(x.reshape(3, -1)).reshape(3, -1), expected, rtol=0, atol=1e-12)
    return net


def is_like(net, inputs, layers):
    return net.initialized() == symnet.sequential(inputs, layers).initialized()


def test_skip_connections_however_they_are_written(torch):
    def in_place(x, a, b):
        h = a(x).relu_()
        out = b(h)
        out += h
        return out.relu_()

    def onto_the_shortcut(x, a, b):
        h = a(x).relu()
        h += b(h).relu()
        return h

    def overlapping(x, a, b):
        h = (a(x) + x).relu()
        return sum([h, torch.add(x.clone(), b(h)).relu()])

    def written_out(x, a, b):
        h = a(x.view(len(x), -1)).clamp(min=0)
        return (0.5 * b(torch.nn.functional.dropout(h, training=False)) + x.flatten(1)).clamp(min=0)

    for forward, first, second in [
        (in_place, {}, {"skip": 1}),
        (onto_the_shortcut, {}, {"skip_after": 1}),
        (overlapping, {"skip": 0}, {"skip": 0, "skip_after": 1}),
        (written_out, {}, {"skip": 0}),
    ]:
        model = module(torch, forward, torch.nn.Linear(4, 4), torch.nn.Linear(4, 4))
        layers = [Dense(4, activation="relu", **skips) for skips in (first, second)]
        assert is_like(imported(torch, model, (4,)), 4, layers), forward.__name__


def test_residual_blocks_with_batch_norm(torch):
    nn = torch.nn

    def block():
        inner = [nn.Conv1d(3, 3, 3, padding="same", bias=False), norm(torch, 3), nn.ReLU(True)]
        return nn.Sequential(residual(torch, *inner, nn.Conv1d(3, 3, 1), norm(torch, 3)), nn.ReLU())

    stem = [norm(torch, 2), nn.Conv1d(2, 3, 2, padding="valid", dilation=2), nn.ReLU()]
    model = nn.Sequential(*stem, block(), block(), norm(torch, 3), nn.Flatten(), nn.Linear(15, 2))
    layers = [Conv(3, 2, dilation=2, activation="relu")]
    for start in (1, 3):
        layers += [Conv(3, 3, padding=1, activation="relu"), Conv(3, 1, activation="relu", skip=start)]
    assert is_like(imported(torch, model, (2, 7)), (2, 7), [*layers, Flatten(), Dense(2)])
    notes = told(symnet.from_torch, model)[1]
    assert (
        "the shape (2, 7)" in notes
        and "BatchNorm1d '5' was folded into the weights and biases of layer 7" in notes
    )


def test_convolution_and_flatten_however_they_are_written(torch):
    nn, f = torch.nn, torch.nn.functional
    conv, dense = Conv(2, 3, activation="relu"), Dense(1)
    for shape, forward in [
        ((1, 6), lambda x, c, d: d(f.conv1d(x, c.weight, c.bias).relu().view(-1, 8))),
        ((1, 6), lambda x, c, d: d(c(x).reshape(len(x), -1).relu())),
        ((6,), lambda x, c, d: d(torch.flatten(c(x.unsqueeze(1)).clamp(min=0), 1))),
    ]:
        model = module(torch, forward, nn.Conv1d(1, 2, 3), nn.Linear(8, 1))
        assert is_like(imported(torch, model, shape), (1, 6), [conv, Flatten(), dense])
    model = nn.Sequential(nn.Conv1d(1, 2, 3), nn.ReLU(), nn.Flatten(), residual(torch, nn.Linear(8, 8)))
    assert is_like(imported(torch, model, (1, 6)), (1, 6), [conv, Flatten(), Dense(8, skip=2)])
    for last, activation in [(nn.Identity(), "linear"), (nn.Tanh(), "tanh"), (nn.Softmax(1), "softmax")]:
        model = nn.Sequential(nn.Conv1d(1, 2, 3), nn.ReLU(), nn.Flatten(), last)
        net = imported(torch, model, (1, 6), input_shape=(1, 6))
        assert is_like(net, (1, 6), [conv, Flatten(activation=activation)])


def test_a_float32_convolution_stays_float32_in_any_wrapper(torch, tmp_path):
    nn, x = torch.nn, torch.zeros(2, 2, 6)
    model = nn.Sequential(
        residual(torch, nn.Conv1d(2, 2, 3, padding=1)), nn.Flatten(), nn.Linear(12, 1)
    ).float()
    symnet.save(net := symnet.from_torch(model), tmp_path / "net.toml")
    assert (tmp_path / "net.toml").read_text().count("dtype") == 1
    for wrapped in (torch.jit.trace(model, x), torch.export.export(model, (x,)).module()):
        assert symnet.from_torch(wrapped, input_shape=(2, 6)) == net


def test_a_length_that_the_weights_do_not_show_is_asked_for(torch):
    nn = torch.nn
    for model, why in [
        (nn.Conv1d(2, 1, 3), r"any length.*input_shape=\(channels, length\)"),
        (module(torch, lambda x, c: c(x.view(-1, 1, 7)), nn.Conv1d(1, 1, 3)), "do not show it.*input_shape"),
        (nn.Sequential(nn.Conv1d(2, 1, 3, 2), nn.Flatten(), nn.Linear(4, 1)), r"both \(2, 9\) and \(2, 10\)"),
        (nn.Sequential(nn.Conv1d(2, 2, 3), nn.Flatten(), nn.Linear(5, 1)), "do not show it.*input_shape"),
    ]:
        with pytest.raises(SymnetError, match=why):
            symnet.from_torch(model)


def test_refusals_give_the_true_cause(torch):
    nn = torch.nn

    def convolutions(forward):
        return module(torch, forward, nn.Conv1d(2, 2, 3, padding=1), nn.Conv1d(2, 2, 3, padding=1))

    def dense(forward):
        return module(torch, forward, nn.Flatten(), nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(4, 1))

    conv, flat = nn.Conv1d(2, 2, 3, padding=1), nn.Flatten()
    on_sight = [
        (nn.Conv1d(2, 2, 1, groups=2), "Conv1d, with groups = 2"),
        (nn.Conv1d(2, 2, 3, padding=1, padding_mode="circular"), "the padding mode 'circular'"),
        (nn.Conv1d(2, 2, 3, padding=1, padding_mode="reflect"), "the padding mode 'reflect'"),
        (nn.Conv3d(2, 2, 1), "Conv3d is not supported"),
        (nn.ConvTranspose1d(2, 2, 1), "ConvTranspose1d is not supported"),
        (nn.Sequential(conv, nn.LPPool1d(2, 2), flat, nn.Linear(2, 1)), "LPPool1d '1' is not supported"),
        (convolutions(lambda x, a, b: a(x).std(-1)), "std is not supported"),
        (convolutions(lambda x, a, b: a(x).relu() + b(x)), r"with a projection \(Conv1d '1'\)"),
        (convolutions(lambda x, a, b: a(x) * x), "mul, a join of two branches other than"),
        (convolutions(lambda x, a, b: torch.cat([a(x), x], 1)), "cat, a join"),
    ]
    with_shape = [
        (convolutions(lambda x, a, b: a(x[:, :, :1])), "reorders or drops the values before Conv1d"),
        (convolutions(lambda x, a, b: a(x) + x.transpose(1, 2)), "a skip connection that reorders"),
        (convolutions(lambda x, a, b: a(x).softmax(-1)), "Flatten the values first"),
        (convolutions(lambda x, a, b: (2 * a(x).relu().flatten(1)).tanh()), "after the values are flattened"),
        (nn.Sequential(conv, nn.Linear(2, 1)), "Put a Flatten before it"),
        (convolutions(lambda x, a, b: a(x - 1)), "not the zeros of its padding"),
        (nn.Sequential(flat, nn.Linear(4, 4), nn.Unflatten(1, (2, 2)), conv), "4 values of layer 1 to 2×2"),
        (dense(lambda x, f, a, b, c: f(x) - a(f(x))), "sub, a join"),
        (dense(lambda x, f, a, b, c: 2 * f(x) + a(f(x))), r"a step of its own \(mul\)"),
        (dense(lambda x, f, a, b, c: f(x) + c(f(x))), "spreads values out"),
        (dense(lambda x, f, a, b, c: (z := a(f(x))) + b(z.relu())), "takes the values before relu"),
        (dense(lambda x, f, a, b, c: (h := f(x) / 2) + a(h)), "starts after div"),
        (dense(lambda x, f, a, b, c: f(x) + 2 * a(f(x)).relu()), "ends after mul"),
        (dense(lambda x, f, a, b, c: (f(x) + a(f(x)).relu()).relu()), "after both an activation and a skip"),
        (dense(lambda x, f, a, b, c: (2 * (f(x) + a(f(x)))).relu()), "mul, after a skip connection"),
    ]
    for cases, shapes in [(on_sight, [None, (2, 2)]), (with_shape, [(2, 2)])]:
        for model, message in cases:
            for shape in shapes:
                with pytest.raises(SymnetError, match=message):
                    symnet.from_torch(model.double(), input_shape=shape)


def random_model(torch, seed):
    """A float64 model, and the shape of its input. The seed also picks how it ends."""
    nn, rng = torch.nn, np.random.default_rng(seed)
    ending = ["conv", "softmax", "dense", "dense", "no conv"][seed % 5]
    shapes, parts, plan = [(int(rng.integers(1, 4)), int(rng.integers(5, 10)))], [], []

    def add(part, activation, shape):
        fitting = [k for k, earlier in enumerate(shapes) if earlier == shape]
        skips = [rng.choice(fitting) if fitting and rng.random() < 0.6 else None for _ in range(2)]
        parts.append(part)
        plan.append((activation, *skips))
        shapes.append(shape)

    if ending == "no conv":
        shapes = [shapes[0][1:]]
    for _ in range(0 if ending == "no conv" else rng.integers(1, 4)):
        channels, length = shapes[-1]
        kernel, stride, dilation, wide = (int(n) for n in rng.integers(1, 4, 4))
        padding = int(rng.integers(0, 3))
        if rng.random() < 0.5 or dilation * (kernel - 1) >= length + 2 * padding:  # it keeps the shape
            kernel, stride, wide = 3, 1, channels
            padding = dilation
        conv = nn.Conv1d(channels, wide, kernel, stride, padding, dilation, bias=rng.random() < 0.7)
        add(conv, rng.choice(ACTIVATIONS), tuple(conv(torch.zeros(shapes[-1])).shape))
    if ending in ("softmax", "dense"):
        add(nn.Flatten(), "softmax" if ending == "softmax" else "linear", (int(np.prod(shapes[-1])),))
    for _ in range(rng.integers(1, 4) if ending in ("dense", "no conv") else 0):
        units = shapes[-1][0] if rng.random() < 0.6 else int(rng.integers(1, 4))
        add(nn.Linear(shapes[-1][0], units, bias=rng.random() < 0.7), rng.choice(ACTIVATIONS), (units,))

    def forward(x, *parts):
        values = [x]
        for part, (activation, skip, skip_after) in zip(parts, plan, strict=True):
            z = part(values[-1]) if skip is None else part(values[-1]) + values[skip]
            if activation != "linear":
                z = z.softmax(1) if activation == "softmax" else getattr(nn.functional, activation)(z)
            values.append(z if skip_after is None else z + values[skip_after])
        return values[-1]

    return module(torch, forward, *parts), shapes[0]


def errors_against_torch(torch, model, net, x):
    """The largest in the outputs, and in the gradients of the squared loss."""
    model.zero_grad()
    outputs = model(torch.tensor(x))
    y = np.random.default_rng(0).normal(size=outputs.shape)
    (outputs - torch.tensor(y)).square().sum().backward()
    ours, found = symnet.lambdify(net)(x), symnet.gradients(net, x, y, loss="squared")
    assert ours.shape == outputs.shape
    errors = []
    for part, weights, bias in zip(model, found.weights, found.biases, strict=True):
        for own, name in [(weights, "weight"), (bias, "bias")]:
            parameter = getattr(part, name, None)
            assert (own is None) if parameter is None else (own.shape == parameter.shape)
            errors += [] if own is None else [np.abs(own - parameter.grad.numpy()).max()]
    return np.abs(ours - outputs.detach().numpy()).max(), max(errors)


@pytest.mark.parametrize("seed", range(15))
def test_random_networks_match_torch(torch, seed, tmp_path):
    model, shape = random_model(torch, seed)
    net = symnet.from_torch(model, input_shape=shape)
    for examples in (1, 5):
        x = np.random.default_rng(seed).normal(size=(examples, *shape))
        assert max(errors_against_torch(torch, model, net, x)) < 1e-12
    symnet.save(net, tmp_path / "net.toml")
    assert symnet.load(tmp_path / "net.toml") == net


@pytest.mark.parametrize("seed", [0, 1, 3, 7])
def test_random_networks_verify(torch, seed):
    model, shape = random_model(torch, seed)
    assert symnet.verify(symnet.from_torch(model, input_shape=shape)).ok
