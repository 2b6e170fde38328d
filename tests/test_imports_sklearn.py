"""Models of scikit-learn."""

import numpy as np
import pytest
from support import pdf_text, pdflatex
from test_imports import CLASSES, MARKS, RAW, X, assert_computes, told

import symnet
from symnet import Activation, SymnetError

pytestmark = MARKS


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
    pdflatex(tmp_path / "handout.tex")


def test_sklearn_searches_and_nested_pipelines():
    inner = scaled(scaled(estimator("LogisticRegression"), "MaxAbsScaler"), "RobustScaler")
    from sklearn import model_selection, pipeline
    from sklearn.experimental import enable_halving_search_cv  # noqa: F401

    grid = {"pipeline__logisticregression__C": [0.1, 1]}
    for search in (
        model_selection.GridSearchCV(inner, grid, cv=2),
        model_selection.RandomizedSearchCV(inner, grid, cv=2, n_iter=2),
        model_selection.HalvingGridSearchCV(inner, grid, cv=2, random_state=0),
    ):
        with pytest.raises(SymnetError, match="SearchCV is not fitted"):
            symnet.from_sklearn(search)
        model = pipeline.make_pipeline("passthrough", search).fit(RAW, CLASSES)
        assert_computes(net := symnet.from_sklearn(model), RAW, model.predict_proba(RAW), 1e-10)
        assert net == symnet.from_sklearn(search) and net.output_names == ("ant", "bee", "cow")
    with pytest.raises(SymnetError, match="refit=True"):
        symnet.from_sklearn(model_selection.GridSearchCV(inner, grid, cv=2, refit=False).fit(RAW, CLASSES))


def test_sklearn_frozen_estimators():
    frozen = pytest.importorskip("sklearn.frozen").FrozenEstimator
    model = scaled(estimator("MLPClassifier")).fit(RAW, CLASSES)
    expected = symnet.from_sklearn(model)
    model.steps[0] = ("frozen", frozen(model[0]))
    assert symnet.from_sklearn(frozen(model)) == expected


def test_sklearn_scaled_targets():
    inner = scaled(estimator("MLPRegressor"))
    from sklearn import compose, preprocessing

    y = np.exp(X[:, :2]) * [1e5, 10]
    for target, options in [
        (y, {"transformer": preprocessing.MinMaxScaler()}),
        (y[:, 0], {"transformer": scaled(preprocessing.RobustScaler())}),
        (y[:, 0], {"func": lambda y: y / 1000, "inverse_func": lambda y: y * 1000}),
        (y[:, 1], {}),
    ]:
        model = compose.TransformedTargetRegressor(inner, **options).fit(RAW, target)
        net, notes = told(symnet.from_sklearn, model)
        assert_computes(net, RAW, model.predict(RAW), 1e-9)
        assert ("target" in notes) == bool(options)
    model = compose.TransformedTargetRegressor(inner, func=np.log, inverse_func=np.exp).fit(RAW, y)
    with pytest.raises(SymnetError, match="function log on the target, which does more than scale"):
        symnet.from_sklearn(model)


@pytest.mark.parametrize(
    ("first", "second", "remainder"),
    [
        ([3, 0], [1], "passthrough"),
        (slice(2, 4), [-1], "drop"),
        ([True, False, False, True], [], "passthrough"),
        (["d", "a"], slice("b", "c"), "drop"),
    ],
    ids=str,
)
def test_sklearn_column_transformers(first, second, remainder):
    last, x = estimator("MLPRegressor"), RAW
    from sklearn import compose, pipeline, preprocessing

    if first == ["d", "a"]:
        x = pytest.importorskip("pandas").DataFrame(RAW, columns=list("abcd"))
    parts = [("one", scaled(preprocessing.MinMaxScaler()), first), ("two", "passthrough", second)]
    columns = compose.ColumnTransformer(parts, remainder=remainder, transformer_weights={"one": 2})
    model = pipeline.make_pipeline(columns, scaled(last)).fit(x, X[:, 0])
    net, notes = told(symnet.from_sklearn, model)
    assert_computes(net, RAW, model.predict(x), 1e-9)
    assert ("weights of zero: 1, 2." in notes) == isinstance(first, slice)
    columns.set_params(one=preprocessing.PolynomialFeatures())
    with pytest.raises(SymnetError, match="PolynomialFeatures is not"):
        symnet.from_sklearn(model.fit(x, X[:, 0]))


def test_sklearn_one_against_the_rest():
    plain = estimator("LogisticRegression")
    from sklearn.multiclass import OneVsRestClassifier

    models = [OneVsRestClassifier(plain)]
    if plain.get_params().get("multi_class") == "auto":  # later versions have no such setting
        models += [
            estimator("LogisticRegression", **o) for o in ({"multi_class": "ovr"}, {"solver": "liblinear"})
        ]
        two = estimator("LogisticRegression", multi_class="multinomial").fit(X, CLASSES == "ant")
        assert_computes(symnet.from_sklearn(two), X, two.predict_proba(X)[:, 1], 1e-10)
    for model in models:
        net, notes = told(symnet.from_sklearn, model.fit(X, CLASSES))
        found = symnet.lambdify(net)(X)
        assert np.allclose(found / found.sum(axis=1, keepdims=True), model.predict_proba(X))
        assert net.activations == (Activation("sigmoid"),) and "against the rest" in notes
    for y in (CLASSES == "ant", X[:, :3] > 0):
        model = OneVsRestClassifier(plain).fit(X, y)
        assert_computes(symnet.from_sklearn(model), X, model.predict_proba(X)[:, y.ndim == 1 :], 1e-10)
    model = OneVsRestClassifier(estimator("Perceptron")).fit(X, CLASSES)
    assert_computes(net := symnet.from_sklearn(model), X, model.decision_function(X), 1e-10)
    assert net.output_names == ("ant", "bee", "cow")
