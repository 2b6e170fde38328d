"""Keras 3: a Sequential or Functional model whose layers form one chain."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from symnet.formats.models.stack import (
    Predict,
    Stack,
    library,
    refuse,
    refuse_join,
    refuse_log_softmax,
    setting,
)
from symnet.model.activations import Activation
from symnet.model.errors import SymnetError, brief
from symnet.model.numbers import Floats

_SAME_NAME = {"linear", "relu", "elu", "tanh", "sigmoid", "softmax", "softplus", "gelu", "silu", "swish"}
_LEAKY_SLOPE = 0.2  # of keras.activations.leaky_relu
_NOISE = {"Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"}
_JOINS = {"Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum", "Concatenate", "Dot"}


def _steps(keras: Any, model: Any) -> Iterator[Any]:
    """A Functional model's `operations` include those that are no layers, such as x + y."""
    for step in getattr(model, "operations", None) or model.layers:
        yield from _steps(keras, step) if isinstance(step, keras.Model) else [step]


def _function(keras: Any, function: Any, what: str) -> Activation:
    name = getattr(function, "__name__", type(function).__name__)
    if function is not getattr(keras.activations, name, None):
        refuse(f"the activation {name} of {what}", "Use one of keras.activations, or a layer of its own.")
    if name == "log_softmax":
        refuse_log_softmax(f"the activation {name} of {what}")
    if name == "leaky_relu":
        return Activation(name, slope=_LEAKY_SLOPE)
    if name not in _SAME_NAME:
        refuse(f"the activation {name} of {what}", "See the activations with: symnet list")
    return Activation(name)


def _take(keras: Any, stack: Stack, layer: Any) -> None:
    kind = type(layer).__name__
    what = f"{kind} '{layer.name}'"

    def array(name: str) -> Any:
        value = getattr(layer, name, None)
        return None if value is None else np.asarray(keras.ops.convert_to_numpy(value))

    if getattr(layer, "compute_dtype", "float32") not in ("float32", "float64"):
        refuse(f"{what}, which computes in {layer.compute_dtype},", "Give it the dtype float32.")
    if isinstance(layer, keras.layers.Dense):
        stack.dense(array("kernel").T, array("bias"), what)
        stack.activate(_function(keras, layer.activation, what), what)
    elif kind == "Activation":
        stack.activate(_function(keras, layer.activation, what), what)
    elif kind in ("ReLU", "LeakyReLU", "PReLU"):
        if getattr(layer, "max_value", None) is not None or getattr(layer, "threshold", None):
            refuse(f"{what}, with a maximum or a threshold,", "Use a plain ReLU.")
        slope = setting(array("alpha") if kind == "PReLU" else layer.negative_slope, what)
        stack.activate(Activation("leaky_relu", slope=slope) if slope else Activation("relu"), what)
    elif kind == "ELU":
        stack.activate(Activation("elu", alpha=layer.alpha), what)
    elif kind == "Softmax":
        stack.activate(Activation("softmax"), what)
    elif kind == "BatchNormalization":
        spread = np.sqrt(array("moving_variance").astype(float) + layer.epsilon)
        stack.normalize(array("moving_mean"), spread, what, array("gamma"), array("beta"))
    elif kind == "Normalization":
        mean, spread = array("mean"), np.maximum(np.sqrt(array("variance")), keras.config.epsilon())
        stack.scale(spread, mean, what) if layer.invert else stack.normalize(mean, spread, what)
    elif kind == "Rescaling":
        stack.scale(layer.scale, layer.offset, what)
    elif kind in _NOISE:
        stack.dropout(what)
    elif kind == "Flatten" or (kind == "Reshape" and len(layer.target_shape) == 1):
        stack.flatten(what)
    elif kind in _JOINS:
        refuse_join(what)
    elif kind not in ("InputLayer", "Identity"):
        refuse(what)


def read(model: Any) -> tuple[Stack, Predict]:
    keras, stack = library("keras", "keras"), Stack()
    if not isinstance(model, keras.Model):
        raise SymnetError(f"{brief(model)} is not a Keras 3 model. Give the model itself.")
    if not model.built:
        raise SymnetError("the model has no weights yet. Start it with keras.Input, or call it once.")
    inputs, outputs = (getattr(model, end, None) or [] for end in ("inputs", "outputs"))
    if len(inputs) > 1 or len(outputs) > 1:
        refuse(f"a model with several {'inputs' if len(inputs) > 1 else 'outputs'}")
    for layer in _steps(keras, model):
        _take(keras, stack, layer)

    def predict(x: Floats) -> Any:
        shape = inputs[0].shape[1:] if inputs else x.shape[1:]
        if None in shape or prod(shape) != x.shape[1]:
            refuse(f"a Dense layer on inputs of shape {tuple(shape)}", "Put a Flatten before it.")
        return keras.ops.convert_to_numpy(model(x.reshape(-1, *shape), training=False))

    return stack, predict
