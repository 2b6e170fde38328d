"""ONNX files: exported, and written by hand."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from test_imports import CLASSES, MARKS, RAW, X, assert_computes, told
from test_imports_sklearn import estimator, scaled
from test_imports_torch import every_layer, module, outputs, trained

import symnet

pytestmark = MARKS


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


def exported(torch, model, path, shape=(1, 4), **options):
    pytest.importorskip("onnxscript")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(model.eval(), (torch.zeros(shape),), path, verbose=False, **options)
    return path


@pytest.mark.parametrize(
    "options",
    [{}, {"opset_version": 18, "dynamic_shapes": ({0: "n"},)}, {"dynamo": False, "opset_version": 13}],
    ids=str,
)
def test_onnx_from_torch(torch, options, tmp_path):
    model = trained(torch, every_layer(torch), (2, 2))
    net = symnet.load(exported(torch, model, tmp_path / "model.onnx", (5, 2, 2), **options))
    assert_computes(net, X, outputs(torch, model, (2, 2)))
    assert net.activations[:6] == symnet.from_torch(model).activations[:6]


@pytest.mark.parametrize("name", ["MLPClassifier", "MLPRegressor", "LogisticRegression", "Perceptron"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("dtype", "zipmap"), [("float32", True), ("float32", False), ("float64", True)])
def test_onnx_from_sklearn(name, classes, dtype, zipmap, tmp_path):
    to_onnx = pytest.importorskip("skl2onnx").to_onnx
    y = (
        X[:, : classes - 1].squeeze()
        if "Regressor" in name
        else np.minimum(np.unique(CLASSES, return_inverse=True)[1], classes - 1)
    )
    model = scaled(estimator(name)).fit(RAW, y)
    options = None if zipmap or "Regressor" in name else {"zipmap": False}
    (tmp_path / "m.onnx").write_bytes(
        to_onnx(model, RAW[:1].astype(dtype), options=options).SerializeToString()
    )
    net = symnet.load(tmp_path / "m.onnx")
    own = symnet.from_sklearn(model)
    assert (net.sizes, net.activations, net.output_names) == (own.sizes, own.activations, own.output_names)
    assert_computes(net, RAW, symnet.lambdify(own)(RAW), 1e-4)
    assert "Regressor" in name or net.output_names[-1] == str(classes - 1)


def test_onnx_on_the_command_line(torch, cli):
    nn = torch.nn
    model = nn.Sequential(nn.Flatten(), nn.Linear(4, 3), nn.ReLU(), nn.Linear(3, 1))
    exported(torch, model, "Model.ONNX", (1, 2, 2), dynamo=False)
    status, _, err = cli("init Model.ONNX -o net.toml")
    assert status == 0 and "Flatten" in err and 'dtype = "float32"' in Path("net.toml").read_text()
    assert (symnet.load("net.toml").weights[0] == model[1].weight.detach().numpy()).all()
    assert cli("verify Model.ONNX")[0] == 0 and "h₃" in cli("equations Model.ONNX")[1]

    exported(torch, nn.Sequential(nn.ConvTranspose1d(1, 1, 2)), "conv.onnx", (1, 1, 4), dynamo=False)
    exported(torch, module(torch, lambda m, x: m.out(x * m.first(x).relu())), "skip.onnx", dynamo=False)
    Path("cut.onnx").write_bytes(Path("Model.ONNX").read_bytes()[:100])
    Path("empty.onnx").touch()
    for name, message in [
        ("conv", "ConvTranspose '/0/ConvTranspose' is not supported"),
        ("skip", "Mul '/Mul', a skip connection"),
        ("cut", "not a whole ONNX model"),
        ("empty", "not a whole ONNX model"),
        ("missing", "cannot read"),
    ]:
        status, _, err = cli(f"equations {name}.onnx")
        assert status == 2 and f"{name}.onnx: " in err and message in err and len(err.splitlines()) == 1


@pytest.mark.parametrize("opset", [7, 9, 11, 17])
def test_onnx_from_torch_without_constant_folding(torch, opset, tmp_path):
    def forward(m, x):
        z = m.first(x.view(x.size(0), -1)).clamp(min=0) @ m.w
        scores = m.same(torch.max(z, 0.1 * z))
        return z, scores.log_softmax(1), scores.argmax(1)

    model = module(torch, forward)
    options = {"dynamo": False, "opset_version": opset, "do_constant_folding": False}
    net, notes = told(symnet.load, exported(torch, model, tmp_path / "model.onnx", (3, 2, 2), **options))
    assert_computes(net, X, model(torch.tensor(X).float())[1].exp().detach().numpy())
    assert "gives logarithms" in notes and "is left out" in notes


W, B = X[:3].astype(np.float32), X[3, :3].astype(np.float32)
CONSTANTS = {
    "W": W,
    "Wt": W.T,
    "b": B,
    "column": B[:, None],
    "zero": np.float32(0),
    "huge": np.array([10**6] * 2),
}


def written(path, opset, shape, nodes):
    """Each node is a kind, its inputs and its attributes; "_" is the result of the node before."""
    onnx = pytest.importorskip("onnx")
    helper, made, last = onnx.helper, [], "x"
    for kind, inputs, attributes in nodes:
        names = [last if name == "_" else name for name in inputs.split()]
        made.append(helper.make_node(kind, names, [last := f"v{len(made)}"], **attributes))
    x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name in ("x", last))
    constants = [onnx.numpy_helper.from_array(np.array(value), name) for name, value in CONSTANTS.items()]
    graph = helper.make_graph(made, "net", [x], [y], constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), path)
    return path


@pytest.mark.parametrize(
    ("opset", "shape", "nodes"),
    [
        (6, ["n", 4], [("Gemm", "_ W b", {"transB": 1, "broadcast": 1}), ("Clip", "_", {"min": 0.0})]),
        (6, [2, 4], [("MatMul", "_ Wt", {}), ("Add", "_ b", {"broadcast": 1, "axis": 1}), ("Relu", "_", {})]),
        (
            6,
            [1, 4],
            [("Dropout", "_", {"is_test": 1}), ("Gemm", "_ Wt b", {"broadcast": 1}), ("Relu", "_", {})],
        ),
        (8, [4], [("MatMul", "W _", {}), ("Sum", "b _", {}), ("Max", "zero _", {})]),
        (9, [4], [("Unsqueeze", "_", {"axes": [0]}), ("Gemm", "_ Wt b", {}), ("Relu", "_", {})]),
        (11, [4, "n"], [("Gemm", "_ Wt b", {"transA": 1}), ("Clip", "_ zero", {})]),
        (11, [4, 4], [("Gemm", "Wt _ column", {"transA": 1}), ("Relu", "_", {}), ("Transpose", "_", {})]),
        (12, ["n", "m"], [("Transpose", "_", {}), ("Gemm", "W _ column", {}), ("Relu", "_", {})]),
        (12, [5, 4], [("Einsum", "W _", {"equation": "oi,ni->no"}), ("Add", "_ b", {}), ("Relu", "_", {})]),
    ],
)
def test_onnx_written_by_hand(opset, shape, nodes, tmp_path):
    net = symnet.load(written(tmp_path / "m.onnx", opset, shape, nodes))
    assert_computes(net, X, np.maximum(X @ W.T + B, 0))
    assert (net.weights[0] == W).all()


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([("MatMul", "_ Wt", {}), ("MatMul", "_ Wt", {})], "MatMul fails on an input of shape (1, 4)"),
        ([("MatMul", "_ Wt", {}), ("Clip", "_", {"min": 0.0, "max": 6.0})], "other bounds than a ReLU's"),
        ([("MatMul", "_ Wt", {}), ("Softmax", "_", {"axis": 0})], "Softmax over dim = 0"),
        ([("ConstantOfShape", "huge", {}), ("Add", "x _", {})], "values of shape (1000000, 1000000)"),
        ([("Relu", "W", {})], "no output of the model depends on its input"),
    ],
)
def test_onnx_refusals(nodes, message, cli):
    status, _, err = cli(f"equations {written('m.onnx', 10, [1, 4], nodes)}")
    assert status == 2 and message in err and len(err.splitlines()) == 1
