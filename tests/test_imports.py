"""Models of scikit-learn, PyTorch, Keras and ONNX, made and trained here.

Without a library, its tests skip.
"""

import sys
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from support import pdf_text, pdflatex

import symnet
from symnet import SymnetError, SymnetWarning

pytestmark = [
    pytest.mark.filterwarnings("ignore::symnet.SymnetWarning"),
    pytest.mark.filterwarnings(
        "ignore:Stochastic Optimizer", "ignore::DeprecationWarning", "ignore::FutureWarning"
    ),
    pytest.mark.xdist_group("frameworks"),  # one worker loads the libraries
]
RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 4))
RAW = X * [1, 10, 100, 0.1] + [0, 50, -1000, 3]  # before scaling
CLASSES = np.array(["ant", "bee", "cow"])[(X[:, 0] > -0.5) * 1 + (X[:, 1] > 0.5)]


def assert_computes(net, x, expected, tolerance=1e-5):
    expected = np.reshape(expected, (len(x), -1))
    assert np.allclose(symnet.lambdify(net)(x), expected, rtol=tolerance, atol=tolerance)


def told(read, *arguments):
    with pytest.warns(SymnetWarning) as caught:
        net = read(*arguments)
    return net, " ".join(str(warning.message) for warning in caught)


# scikit-learn


def estimator(name, **options):
    pytest.importorskip("sklearn")
    from sklearn import linear_model, neural_network

    if name.startswith("MLP"):
        return getattr(neural_network, name)(
            hidden_layer_sizes=(5, 3), max_iter=30, random_state=0, **options
        )
    return getattr(linear_model, name)(**options)


def scaled(model, scaler="StandardScaler", **options):
    from sklearn import pipeline, preprocessing

    return pipeline.make_pipeline(getattr(preprocessing, scaler)(**options), model)


@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic", "identity"])
def test_sklearn_mlps(activation):
    model = estimator("MLPClassifier", activation=activation).fit(X, CLASSES)
    assert_computes(net := symnet.from_sklearn(model), X, model.predict_proba(X), 1e-12)
    assert (net.sizes, net.output_names) == ((4, 5, 3, 3), ("ant", "bee", "cow"))
    for y in (X[:, 0], X[:, :2]):
        model = estimator("MLPRegressor", activation=activation).fit(X, y)
        assert_computes(symnet.from_sklearn(model), X, model.predict(X), 1e-12)


@pytest.mark.parametrize("name", ["MLPClassifier", "LogisticRegression", "Perceptron"])
@pytest.mark.parametrize("classes", [2, 3])
def test_sklearn_classifiers_behind_a_scaler(name, classes):
    frame = pytest.importorskip("pandas").DataFrame(RAW, columns=["a", "b", "c & d", "e"])
    y = CLASSES if classes == 3 else np.where(CLASSES == "ant", "no", "yes")
    model = scaled(estimator(name)).fit(frame, y)
    net, notes = told(symnet.from_sklearn, model)
    found = symnet.lambdify(net)(RAW)
    predicted = found.argmax(axis=1) if classes == 3 else (found[:, 0] > 0.5) * 1
    assert (model.classes_[predicted] == model.predict(frame)).all()
    if name != "Perceptron":
        assert_computes(net, RAW, model.predict_proba(frame)[:, classes == 2 :], 1e-10)
    assert "StandardScaler was folded" in notes and net.input_names == ("a", "b", "c & d", "e")
    assert net.output_names == (("yes",) if classes == 2 else ("ant", "bee", "cow"))


@pytest.mark.parametrize(
    "options", [{"with_mean": False}, {"with_std": False}, {"scaler": "MinMaxScaler"}], ids=str
)
def test_sklearn_scalers(options):
    model = scaled(estimator("LogisticRegression", fit_intercept=False, max_iter=2000), **options).fit(
        RAW, CLASSES
    )
    assert_computes(symnet.from_sklearn(model), RAW, model.predict_proba(RAW), 1e-10)


def test_sklearn_refusals():
    for model, message in [
        (estimator("MLPClassifier"), "MLPClassifier is not fitted"),
        (estimator("RidgeClassifier").fit(X, CLASSES), "RidgeClassifier is not supported"),
        (scaled(estimator("Perceptron"), "PolynomialFeatures").fit(X, CLASSES), "PolynomialFeatures is not"),
        ("model.pkl", "not a scikit-learn model"),
    ]:
        with pytest.raises(SymnetError, match=message):
            symnet.from_sklearn(model)


def test_digits_go_through_build(tmp_path):
    model = scaled(estimator("MLPClassifier"))
    from sklearn.datasets import load_digits

    x, y = load_digits(return_X_y=True)
    net = symnet.from_sklearn(model.fit(x, y), title="Digits", example=x[0])
    assert_computes(net, x, model.predict_proba(x), 1e-10)
    assert symnet.build(net, tmp_path).reports[0].ok and "64 inputs" in pdf_text(tmp_path / "notes.pdf")
    pdflatex(tmp_path / "notes.tex", runs=2)
    pdflatex(tmp_path / "slides.tex", runs=2)


# PyTorch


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


def test_torch_refuses_by_name(torch):
    nn = torch.nn
    for model, message in [
        (nn.Sequential(nn.Conv2d(1, 1, 2), nn.Flatten(), nn.Linear(4, 1)), "Conv2d '0' is not supported"),
        (nn.Sequential(nn.Linear(4, 4), nn.LayerNorm(4)), "LayerNorm '1'"),
        (nn.Sequential(nn.Linear(4, 4), nn.LogSoftmax(1)), "LogSoftmax '1'.*Replace it with a softmax"),
        (nn.Sequential(nn.Linear(4, 4), nn.GELU("tanh")), "tanh approximation"),
        (nn.Sequential(nn.Linear(4, 4), nn.Softmax(0)), "dim = 0"),
        (nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Tanh()), "Tanh '2', an activation with no dense"),
        (nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.BatchNorm1d(4)), "after the last activation"),
        (nn.Linear(4, 1).half(), "float16"),
        (module(torch, lambda m, x: m.out(x + m.first(x))), "skip connection"),
        (module(torch, lambda m, x: (m.out(x), x)), "anything but one tensor"),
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


# Keras


@pytest.fixture
def keras(torch):
    keras = pytest.importorskip("keras")
    keras.utils.set_random_seed(0)
    return keras


def test_keras_sequential(keras):
    k = keras.layers
    (normalization := k.Normalization()).adapt(RAW)
    hidden = [
        k.Dense(3, name)
        for name in ("relu", "elu", "tanh", "sigmoid", "softplus", "gelu", "swish", "leaky_relu")
    ]
    model = keras.Sequential(
        [
            *(keras.Input((2, 2)), k.Rescaling(1.5, 1), k.Flatten(), normalization),
            *(k.Dense(4, use_bias=False), k.BatchNormalization(), k.LeakyReLU(0.1), k.Dropout(0.3)),
            *(keras.Sequential(hidden), k.Dense(3), k.ReLU(), k.Dense(3), k.Activation("softmax")),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(RAW.reshape(-1, 2, 2), np.arange(60) % 3, epochs=2, verbose=0)
    net, notes = told(symnet.from_keras, model)
    assert_computes(net, RAW, model.predict(RAW.reshape(-1, 2, 2), verbose=0))
    assert all(
        name in notes for name in ("Rescaling", "Flatten", "Normalization", "BatchNormalization", "Dropout")
    )


def test_keras_functional_and_refusals(keras):
    k, x = keras.layers, keras.Input((4,))
    h = k.Dense(4, "tanh")(x)
    model = keras.Model(x, k.Dense(2)(h))
    assert_computes(symnet.from_keras(model), X, model.predict(X, verbose=0))
    shared = k.Dense(4, "relu")
    for model, message in [
        (keras.Model(x, k.Dense(1)(k.Add()([x, h]))), "skip connection"),
        (keras.Model(x, k.Dense(1)(x + h)), "skip connection"),
        (keras.Model(x, [h, k.Dense(1)(h)]), "several outputs"),
        (keras.Model(x, shared(shared(x))), "does more than its layers show"),
        (keras.Sequential([keras.Input((4, 1)), k.Conv1D(1, 2), k.Flatten(), k.Dense(1)]), "Conv1D"),
        (keras.Sequential([keras.Input((4,)), k.Dense(1, "selu")]), "selu"),
        (keras.Sequential([keras.Input((3, 4)), k.Dense(1)]), "Put a Flatten before it"),
        (keras.Sequential([k.Dense(1)]), "no weights yet"),
    ]:
        with pytest.raises(SymnetError, match=message):
            symnet.from_keras(model)


# ONNX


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
    method = next(
        filter(None, (getattr(model, m, None) for m in ("predict_proba", "decision_function", "predict")))
    )
    assert_computes(net, RAW, method(RAW).reshape(60, -1)[:, -net.sizes[-1] :], 1e-4)
    assert "Regressor" in name or net.output_names[-1] == str(classes - 1)


def test_onnx_on_the_command_line(torch, cli):
    nn = torch.nn
    model = nn.Sequential(nn.Flatten(), nn.Linear(4, 3), nn.ReLU(), nn.Linear(3, 1))
    exported(torch, model, "Model.ONNX", (1, 2, 2), dynamo=False)
    status, _, err = cli("init Model.ONNX -o net.toml")
    assert status == 0 and "Flatten" in err and 'dtype = "float32"' in Path("net.toml").read_text()
    assert (symnet.load("net.toml").weights[0] == model[1].weight.detach().numpy()).all()
    assert cli("verify Model.ONNX")[0] == 0 and "h₃" in cli("equations Model.ONNX")[1]

    exported(torch, nn.Sequential(nn.Conv1d(1, 1, 2), nn.Linear(3, 1)), "conv.onnx", (1, 1, 4), dynamo=False)
    exported(torch, module(torch, lambda m, x: m.out(x + m.first(x).relu())), "skip.onnx", dynamo=False)
    Path("cut.onnx").write_bytes(Path("Model.ONNX").read_bytes()[:100])
    Path("empty.onnx").touch()
    for name, message in [
        ("conv", "Conv '/0/Conv' is not supported"),
        ("skip", "Add '/Add', a skip connection"),
        ("cut", "not a whole ONNX model"),
        ("empty", "not a whole ONNX model"),
        ("missing", "cannot read"),
    ]:
        status, _, err = cli(f"equations {name}.onnx")
        assert status == 2 and f"{name}.onnx: " in err and message in err and len(err.splitlines()) == 1


# With or without the libraries


@pytest.mark.parametrize(
    ("read", "module", "package"),
    [
        ("from_torch", "torch", "torch"),
        ("from_keras", "keras", "keras"),
        ("from_sklearn", "sklearn.base", "scikit-learn"),
        ("load", "onnx", "onnx"),
    ],
)
def test_a_missing_library_names_its_install_command(read, module, package, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SymnetError, match=f"pip install {package}$"):
        getattr(symnet, read)("model.onnx")


@pytest.mark.parametrize("name", ["model.pt", "model.PKL", "model.joblib", "model.keras"])
def test_no_pickle_is_opened(name, cli):
    Path(name).write_bytes(b"cos\nmkdir\n(S'ran'\ntR.")
    status, _, err = cli(f"build {name} -o out")
    assert status == 2 and "Export the model to ONNX" in err and not Path("ran").exists()
