"""Convolutional models in two dimensions, with pooling and residual blocks, from PyTorch, Keras and ONNX."""

import numpy as np
import pytest
from test_imports import MARKS, told
from test_imports_kinds import imported, is_like, module, norm, residual
from test_imports_onnx import exported

import symnet
from symnet import BatchNorm, Conv, Dense, Flatten, MaxPool, MeanPool, SymnetError

pytestmark = MARKS


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


@pytest.fixture
def keras(torch):
    keras = pytest.importorskip("keras")
    keras.utils.set_random_seed(0)
    return keras


def gradients_of(torch, model, net, shape):
    """The network's, of the squared loss, as one list. The model's are left in its parameters."""
    x = np.random.default_rng(0).normal(size=(3, *shape))
    outputs = model.eval()(torch.tensor(x))
    y = np.random.default_rng(1).normal(size=outputs.shape)
    (outputs - torch.tensor(y)).square().sum().backward()
    found = symnet.gradients(net, x, y, loss="squared")
    return [own for pair in zip(found.weights, found.biases, strict=True) for own in pair if own is not None]


def test_lenet_has_the_gradients_of_torch(torch):
    nn = torch.nn
    model = nn.Sequential(
        *(nn.Conv2d(1, 6, 5, padding=2), nn.Tanh(), nn.AvgPool2d(2)),
        *(nn.Conv2d(6, 16, 5), nn.MaxPool2d(2), nn.ReLU(), nn.Flatten()),
        *(nn.Linear(400, 120), nn.Tanh(), nn.Linear(120, 84), nn.Tanh(), nn.Linear(84, 10)),
    ).double()
    net = symnet.from_torch(model, input_shape=(1, 28, 28))
    assert net.parameter_count == 61_706
    for own, parameter in zip(gradients_of(torch, model, net, (1, 28, 28)), model.parameters(), strict=True):
        assert own.shape == parameter.shape and np.abs(own - parameter.grad.numpy()).max() < 1e-12


def test_windows_however_they_are_written(torch):
    nn, f = torch.nn, torch.nn.functional
    for step, layer in [
        (nn.Conv2d(2, 1, (3, 2), (2, 1), (0, 1), (1, 2)), Conv(1, (3, 2), (2, 1), (0, 1), (1, 2))),
        (nn.Conv2d(2, 1, 2, padding="same"), Conv(1, 2, padding=[[0, 1], [0, 1]])),
        (
            nn.Sequential(nn.ZeroPad2d((2, 0, 0, 0)), nn.Conv2d(2, 1, 3, padding=1)),
            Conv(1, 3, 1, [[1, 1], [3, 1]]),
        ),
        (nn.MaxPool2d(3, 2, 1, ceil_mode=True), MaxPool(3, 2, 1, ceil=True)),
        (nn.AvgPool2d(3, 1, 1, count_include_pad=False), MeanPool(3, 1, 1, count_padding=False)),
        (lambda h: f.max_pool2d(h[0], 2)[None] if len(h) == 1 else f.max_pool2d(h, 2), MaxPool(2)),
        (nn.AdaptiveAvgPool2d((2, 3)), MeanPool(2)),
        (nn.AdaptiveMaxPool2d(1), MaxPool((4, 6))),
        (nn.AdaptiveAvgPool2d(1), MeanPool((4, 6))),
        (lambda h: h.flatten(2).mean(-1)[..., None, None], MeanPool((4, 6))),
        (lambda h: h.amax(3, keepdim=True), MaxPool((1, 6))),
    ]:
        parts = [nn.Conv2d(1, 2, 1), *([step] if isinstance(step, nn.Module) else [])]
        model = module(torch, lambda x, first, *_, step=step: step(first(x)), *parts)
        net = imported(torch, model, (1, 4, 6), input_shape=(1, 4, 6))
        assert is_like(net, (1, 4, 6), [Conv(2, 1), layer]), layer
    model = nn.Sequential(nn.AvgPool1d(2), nn.Conv1d(2, 2, 2, padding="same"), nn.MaxPool1d(3, 1))
    layers = [MeanPool(2), Conv(2, 2, padding=[[0, 1]]), MaxPool(3, 1)]
    assert is_like(imported(torch, model, (2, 8), input_shape=(2, 8)), (2, 8), layers)


def resnet(torch):
    """With one block as in the first ResNet, and one with its norm and activation first."""
    nn = torch.nn

    def conv():
        return nn.Conv2d(2, 2, 3, padding=1, bias=False)

    def batch_norm():
        return norm(torch, 2, nn.BatchNorm2d)

    return nn.Sequential(
        *(residual(torch, conv(), batch_norm(), nn.ReLU(True), conv(), batch_norm()), nn.ReLU()),
        *(residual(torch, batch_norm(), nn.ReLU(), conv()), nn.MaxPool2d((2, 3), 1, (0, 1))),
        *(nn.AvgPool2d(3, 2, (1, 1), True), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(2, 3)),
    )


def test_batch_norm_is_folded_or_else_a_layer(torch, tmp_path):
    model = resnet(torch)
    net = imported(torch, model, (2, 5, 4), input_shape=(2, 5, 4))
    assert [type(layer.kind) for layer in net._layers] == [
        *(Conv, Conv, BatchNorm, Conv, MaxPool, MeanPool, MeanPool, Flatten, Dense)
    ]
    gain = torch.tensor([2.0, -3]).view(2, 1, 1)  # as Keras exports its BatchNorm
    spelled = module(torch, lambda x, c, pool: pool(c(x).relu() * gain + 1), model[2][0][2], model[3])
    assert "a batch_norm" in told(lambda: imported(torch, spelled, (2, 5, 4), input_shape=(2, 5, 4)))[1]
    block = imported(torch, model[2], (2, 5, 4), input_shape=(2, 5, 4))
    assert [type(layer.kind) for layer in block._layers] == [BatchNorm, Conv]
    symnet.save(net, tmp_path / "net.toml")
    assert symnet.load(tmp_path / "net.toml") == net


def test_other_layers_are_refused_with_a_remedy(torch):
    nn = torch.nn
    for layer, message in [
        (nn.MaxPool2d(2, dilation=2), "MaxPool2d '1', with dilation.*without gaps"),
        (nn.AdaptiveAvgPool2d(3), "pools 5 values to 3.*divides"),
        (nn.ConvTranspose2d(2, 2, 2), "ConvTranspose2d '1' is not supported"),
        (nn.Upsample(scale_factor=2), "Upsample '1' is not supported"),
        (nn.GroupNorm(1, 2), "GroupNorm '1' is not supported"),
        (nn.LayerNorm([5, 5]), "over several axes"),
        (nn.ZeroPad2d(1), "pads for no convolution"),
        (nn.Sequential(nn.ZeroPad2d(1), nn.MaxPool2d(2)), "the pooling's own padding"),
        (module(torch, lambda h: h.mean(-3)), "mean in '1', over other values than"),
        (module(torch, lambda h: h.sum((2, 3))), "Take their mean"),
        (module(torch, lambda h, c: c(h.transpose(2, 3)), nn.Conv2d(2, 2, 1)), "reordering the values"),
    ]:
        with pytest.raises(SymnetError, match=message):
            symnet.from_torch(nn.Sequential(nn.Conv2d(1, 2, 1), layer).double(), input_shape=(1, 5, 5))
    model = module(torch, lambda x, c: c(x).mean(1), nn.Conv2d(1, 2, 1))
    assert "without a batch axis" in told(lambda: symnet.from_torch(model, input_shape=(1, 5, 5)))[1]


def channels_last(keras):
    k, x = keras.layers, keras.Input((6, 5, 2))
    h = k.Conv2D(3, (2, 3), 2, "same", activation="relu")(k.Rescaling([0.5, 2])(x))
    h = k.ReLU()(k.Add()([k.BatchNormalization()(k.Conv2D(3, 2, padding="same")(h)), h]))
    h = k.MaxPooling2D(2, 1)(k.BatchNormalization()(h))
    return randomized(keras.Model(x, k.Dense(4, "softmax")(k.Flatten()(h))))


def randomized(model):
    rng = np.random.default_rng(0)
    for weights in model.weights:
        weights.assign(rng.uniform(0.5 if "variance" in weights.name else -1, 1, weights.shape))
    return model


def assert_computes_channels_first(net, model):
    x = np.random.default_rng(0).normal(size=(3, *model.input_shape[1:])).astype(np.float32)
    expected = np.moveaxis(model(x).detach().numpy(), -1, 1)
    assert np.allclose(symnet.lambdify(net)(np.moveaxis(x, -1, 1)), expected, atol=1e-5)


def test_keras_has_its_channels_last(keras):
    k, model = keras.layers, channels_last(keras)
    net, notes = told(symnet.from_keras, model)
    assert net.shapes[:2] == ((2, 6, 5), (3, 3, 3)) and "channels first: give it examples of 2×6×5" in notes
    assert_computes_channels_first(net, model)
    x = keras.Input((3, 3, 3))
    for model in [
        keras.Model(x, x + k.Conv2D(3, 2, padding="same", dilation_rate=2)(x)),
        keras.Model(
            x, k.MaxPooling2D(2, padding="same")(k.Conv2D(2, 2)(k.ZeroPadding2D(((0, 1), (1, 0)))(x)))
        ),
        keras.Model(x, k.GlobalMaxPooling2D()(k.AveragePooling2D(2, padding="same")(x))),
        keras.Sequential([keras.Input((5, 1)), k.Conv1D(2, 3, padding="causal"), k.GlobalAveragePooling1D()]),
    ]:
        net, notes = told(symnet.from_keras, randomized(model))
        assert "takes its channels last" in notes
        assert_computes_channels_first(net, model)
    with pytest.raises(SymnetError, match="DepthwiseConv2D 'own' is not supported"):
        symnet.from_keras(keras.Model(x, k.DepthwiseConv2D(2, name="own")(x)))


def test_onnx_from_torch(torch, tmp_path):
    model, x = resnet(torch).float(), np.random.default_rng(0).normal(size=(3, 2, 5, 4))
    net = symnet.load(exported(torch, model, tmp_path / "m.onnx", (1, 2, 5, 4), dynamo=False))
    assert np.allclose(symnet.lambdify(net)(x), model(torch.tensor(x).float()).detach(), atol=1e-5)


@pytest.mark.parametrize(
    ("auto_pad", "zeros"), [("SAME_UPPER", (0, 1, 0, 1)), ("SAME_LOWER", (1, 0, 1, 0)), ("VALID", (0,) * 4)]
)
def test_onnx_with_channels_last(torch, auto_pad, zeros, tmp_path):
    """As tf2onnx writes a Keras model."""
    onnx, f, rng = pytest.importorskip("onnx"), torch.nn.functional, np.random.default_rng(0)
    x, kernels = (rng.normal(size=shape).astype(np.float32) for shape in [(3, 2, 6, 6), (3, 2, 3, 3)])
    h = f.avg_pool2d(f.conv2d(f.pad(torch.tensor(x), zeros), torch.tensor(kernels), stride=2), (2, 1), 1)
    flat = h.permute(0, 2, 3, 1).flatten(1).numpy()
    matrix = rng.normal(size=(flat.shape[1], 2)).astype(np.float32)

    def written(shape):
        helper, path = onnx.helper, tmp_path / "m.onnx"
        nodes = [
            helper.make_node("Transpose", ["x"], ["a"], perm=[0, 3, 1, 2]),
            helper.make_node("Conv", ["a", "kernels"], ["b"], strides=[2, 2], auto_pad=auto_pad),
            helper.make_node("AveragePool", ["b"], ["c"], kernel_shape=[2, 1]),
            helper.make_node("Transpose", ["c"], ["d"], perm=[0, 2, 3, 1]),
            helper.make_node("Reshape", ["d", "row"], ["e"]),
            helper.make_node("MatMul", ["e", "matrix"], ["y"]),
        ]
        constants = {"kernels": kernels, "matrix": matrix, "row": np.array([-1, len(matrix)])}
        ends = (
            [helper.make_tensor_value_info(name, 1, own)] for name, own in [("x", shape), ("y", ["n", 2])]
        )
        arrays = [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()]
        onnx.save(helper.make_model(helper.make_graph(nodes, "net", *ends, arrays)), path)
        return path

    net, notes = told(symnet.load, written(["n", 6, 6, 2]))
    assert "takes its channels last" in notes and np.allclose(
        symnet.lambdify(net)(x), flat @ matrix, atol=1e-4
    )
    with pytest.raises(SymnetError, match="Give every size of one example"):
        symnet.load(written(["n", "height", "width", 2]))
