"""scikit-learn: MLPs, Perceptron and LogisticRegression, also behind scalers and inside wrappers."""

import warnings
from typing import Any

import numpy as np

from symnet.formats.models import classifiers
from symnet.formats.models.refusals import library, refuse
from symnet.formats.models.scikit_scalers import module, scaling, unwrapped
from symnet.formats.models.stack import Predict, Stack
from symnet.formats.models.steps import Layout
from symnet.model.activations import Activation
from symnet.model.errors import SymnetError, brief
from symnet.model.numbers import Floats

_SUPPORTED = "Give MLPClassifier, MLPRegressor, Perceptron or LogisticRegression, alone or behind a scaler."


def _sigmoid(scores: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -scores))


def _coefficients(model: Any) -> Any:
    return model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_


def _gives(model: Any, formula: Any) -> bool:
    """Whether a LogisticRegression makes its probabilities from its scores by this formula, up to their sum.

    The settings that decide it differ from one version of scikit-learn to the next.
    """
    weights = _coefficients(model)
    wanted = np.random.default_rng(0).normal(size=(8, len(weights))) - model.intercept_
    x = wanted @ np.linalg.pinv(weights).T
    terms = formula(model.decision_function(x))
    return bool(np.allclose(terms / terms.sum(axis=1, keepdims=True), model.predict_proba(x), atol=1e-5))


def _mlp(stack: Stack, model: Any) -> str:
    name = type(model).__name__
    if model.out_activation_ == "exp":
        refuse(f"{name} with the Poisson loss, whose output is an exponential,", "Use the squared error.")
    functions = [model.activation] * (len(model.coefs_) - 1) + [model.out_activation_]
    for weights, bias, function in zip(model.coefs_, model.intercepts_, functions, strict=True):
        stack.dense(weights.T, bias, name)
        stack.activate(Activation(function), name)
    return "predict_proba" if hasattr(model, "classes_") else "predict"


def _linear(stack: Stack, model: Any, parts: list[Any]) -> str:
    """`parts` is the model itself, or the models that it has for its classes."""
    name, linear = type(parts[0]).__name__, module("linear_model")
    for part in parts:
        if not isinstance(part, linear.LogisticRegression | linear.LogisticRegressionCV | linear.Perceptron):
            inside = "" if part is model else f" inside {type(model).__name__}"
            refuse(type(part).__name__ + inside, _SUPPORTED)
    bias = np.concatenate([part.intercept_ for part in parts]) if parts[0].fit_intercept else None
    stack.dense(np.vstack([_coefficients(part) for part in parts]), bias, name)
    multilabel = getattr(model, "multilabel_", False)
    if isinstance(parts[0], linear.Perceptron):
        if multilabel:
            stack.activate(Activation("step"), name)
            return "predict"
        classifiers.decide(stack, name)
        return "is_second_class" if stack.units == 1 else "decision_function"
    if stack.units == 1 or multilabel:
        if getattr(parts[0], "multi_class", None) == "multinomial":  # a softmax of the score and its negative
            stack.scale(2, 0, "The softmax of two classes")
        stack.activate(Activation("sigmoid"), name)
        return "predict_proba"
    if len(parts) > 1 or (_gives(model, _sigmoid) and not _gives(model, np.exp)):
        stack.activate(Activation("sigmoid"), name)
        stack.notes.append(classifiers.ONE_AGAINST_THE_REST)
        return "sigmoid_of_scores"
    stack.activate(Activation("softmax"), name)
    return "predict_proba"


def _take(stack: Stack, model: Any) -> str:
    """Returns which of the model's results the network computes."""
    *scalers, last = unwrapped(model)
    for step in scalers:
        stack.defer(scaling(step, stack.width))
    if isinstance(last, module("compose").TransformedTargetRegressor):
        result = _take(stack, last.regressor_)
        target = scaling(last.transformer_, stack.units, "target")
        if target.names:
            stack.scale(1 / target.factor, -target.offset / target.factor, target.names[0])
        return result
    mlp = module("neural_network")
    if isinstance(last, mlp.MLPClassifier | mlp.MLPRegressor):
        return _mlp(stack, last)
    if isinstance(last, module("multiclass").OneVsRestClassifier):
        return _linear(stack, last, last.estimators_)
    return _linear(stack, last, [last])


def _columns(steps: list[Any]) -> tuple[int, list[str]]:
    """How many columns the model takes, and their names if it has any."""
    for step in steps:  # a FunctionTransformer may not know
        if hasattr(step, "n_features_in_"):
            return step.n_features_in_, list(getattr(step, "feature_names_in_", []))
    refuse(type(steps[-1]).__name__, _SUPPORTED)


def _table(x: Floats, names: list[str]) -> Any:
    """A model that picks columns by name takes only a data frame."""
    try:
        return library("pandas", "pandas").DataFrame(x, columns=names) if names else x
    except SymnetError:
        return x


def read(model: Any) -> tuple[Stack, Predict]:
    if not isinstance(model, module("base").BaseEstimator) or not (steps := list(unwrapped(model))):
        raise SymnetError(f"{brief(model)} is not a scikit-learn model. {_SUPPORTED}")
    inputs, names = _columns(steps)
    stack, classes = Stack(Layout((1, inputs))), getattr(steps[-1], "classes_", [])
    with warnings.catch_warnings(action="ignore"):
        result = _take(stack, model)
    stack.classes(classes)
    if names:
        stack.names["input_names"] = names

    def predict(x: Floats) -> Any:
        table = _table(x, names)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X (does not have valid|has) feature names")
            if result == "is_second_class":
                return model.predict(table) == classes[1]
            if result == "sigmoid_of_scores":
                return _sigmoid(model.decision_function(table))
            return getattr(model, result)(table)

    return stack, predict
