"""scikit-learn: MLPs, Perceptron and LogisticRegression, also behind scalers in a Pipeline."""

import warnings
from collections.abc import Iterator
from typing import Any

from symnet.formats.models.stack import Predict, Stack, library, refuse
from symnet.model.activations import Activation
from symnet.model.errors import SymnetError, brief
from symnet.model.numbers import Floats

_SUPPORTED = "Give MLPClassifier, MLPRegressor, Perceptron or LogisticRegression, alone or behind a scaler."


def _module(name: str) -> Any:
    return library(f"sklearn.{name}", "scikit-learn")


def _steps(model: Any) -> Iterator[Any]:
    if isinstance(model, _module("pipeline").Pipeline):
        yield from (inner for _, step in model.steps for inner in _steps(step))
    elif model not in (None, "passthrough"):
        yield model


def _scaler(stack: Stack, step: Any) -> None:
    name, preprocessing = type(step).__name__, _module("preprocessing")
    if isinstance(step, preprocessing.StandardScaler):
        stack.normalize(step.mean_ if step.with_mean else 0, step.scale_ if step.with_std else 1, name)
    elif isinstance(step, preprocessing.MinMaxScaler) and not step.clip:
        stack.scale(step.scale_, step.min_, name)
    else:
        refuse(name, _SUPPORTED)


def _estimator(stack: Stack, last: Any) -> str:
    """Returns the method whose result the network computes."""
    name, linear, mlp = type(last).__name__, _module("linear_model"), _module("neural_network")
    if isinstance(last, mlp.MLPClassifier | mlp.MLPRegressor):
        if last.out_activation_ == "exp":
            refuse(f"{name} with the Poisson loss, whose output is an exponential,", "Use the squared error.")
        functions = [last.activation] * (len(last.coefs_) - 1) + [last.out_activation_]
        for weights, bias, function in zip(last.coefs_, last.intercepts_, functions, strict=True):
            stack.dense(weights.T, bias, name)
            stack.activate(Activation(function), name)
        return "predict" if isinstance(last, mlp.MLPRegressor) else "predict_proba"
    if not isinstance(last, linear.LogisticRegression | linear.Perceptron):
        refuse(name, _SUPPORTED)
    weights = last.coef_.toarray() if hasattr(last.coef_, "toarray") else last.coef_
    stack.dense(weights, last.intercept_ if last.fit_intercept else None, name)
    if isinstance(last, linear.LogisticRegression):
        stack.activate(Activation("sigmoid" if len(weights) == 1 else "softmax"), name)
        return "predict_proba"
    if len(weights) == 1:
        stack.activate(Activation("step"), name)
        return "predict"
    stack.notes.append(f"The outputs are the {name}'s scores; it predicts the class of the largest.")
    return "decision_function"


def read(model: Any) -> tuple[Stack, Predict]:
    if not isinstance(model, _module("base").BaseEstimator) or not (steps := list(_steps(model))):
        raise SymnetError(f"{brief(model)} is not a scikit-learn model. {_SUPPORTED}")
    for step in steps:
        try:
            _module("utils.validation").check_is_fitted(step)
        except _module("exceptions").NotFittedError:
            raise SymnetError(f"{type(step).__name__} is not fitted. Call fit first.") from None
    stack, (*scalers, last) = Stack(), steps
    for step in scalers:
        _scaler(stack, step)
    method, classes = _estimator(stack, last), getattr(last, "classes_", [])
    stack.classes(classes)
    if hasattr(steps[0], "feature_names_in_"):
        stack.names["input_names"] = list(steps[0].feature_names_in_)

    def predict(x: Floats) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            found = getattr(model, method)(x)
        return found == classes[1] if method == "predict" and len(classes) else found

    return stack, predict
