"""What each of Keras's layers and operations does, in neutral terms."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from symnet.formats.models import steps
from symnet.formats.models.steps import (
    Action,
    Activate,
    Dense,
    Dropout,
    Move,
    Normalize,
    Pad,
    Pool,
    Scale,
    Shape,
    Unknown,
    Window,
)
from symnet.model.activations import Activation
from symnet.model.kinds import BatchNorm

VALUE = object()  # stands among the arguments for the value that depends on the input

_SAME_NAME = {"linear", "relu", "elu", "tanh", "sigmoid", "softplus", "gelu", "silu", "swish"}
_NOISE = {
    "Dropout",
    "AlphaDropout",
    "GaussianDropout",
    "GaussianNoise",
    "SpatialDropout1D",
    "SpatialDropout2D",
}
_RESHAPES = {"Flatten", "Reshape", "Squeeze"}
_MOVES = {"Identity", "Permute", "Transpose", "ExpandDims", "GetItem", "Take", "ActivityRegularization"}
_ARITHMETIC = {"Add": "add", "Subtract": "sub", "Multiply": "mul", "Divide": "div", "TrueDivide": "div"}
_REDUCTIONS = {"Sum": "sum", "Mean": "mean", "Average": "mean", "Max": "max", "Amax": "max"}
_POOLING = re.compile("(Global)?(Max|Average)Pooling[12]D")


def array(keras: Any, value: Any) -> Any:
    if value is None or isinstance(value, int | float | list | np.ndarray | np.generic):
        return value if value is None else np.asarray(value)
    return np.asarray(keras.ops.convert_to_numpy(value))


def function_action(keras: Any, function: Any) -> Action:
    """Of a layer's `activation`. One that is not known by name may be known by its curve."""
    name = getattr(function, "__name__", "")
    if function is getattr(keras.activations, name, None):
        if name in _SAME_NAME:
            return Activate(Activation(name))
        if name in ("softmax", "log_softmax"):
            return Activate(Activation("softmax"), -1, logarithm=name == "log_softmax")
    return Unknown(remedy="See the activations with: symnet list")


def has_activation(keras: Any, layer: Any) -> bool:
    """Whether it is a layer with weights that has an activation built in."""
    return isinstance(layer, keras.layers.Dense | keras.layers.Conv1D | keras.layers.Conv2D)


def _window(layer: Any, kernel: Shape, source: Shape) -> Window:
    dilation = tuple(getattr(layer, "dilation_rate", (1,) * len(kernel)))
    last = layer.data_format == "channels_last"
    window = Window(tuple(kernel), tuple(layer.strides), ((0, 0),) * len(kernel), dilation, last)
    if layer.padding == "causal":
        return replace(window, padding=((dilation[0] * (kernel[0] - 1), 0),))
    return window.keeping_size(source[1:-1] if last else source[2:]) if layer.padding == "same" else window


def _pool(layer: Any, is_global: bool, how: str, source: Shape) -> Action:
    if not is_global:
        return Pool(how, _window(layer, layer.pool_size, source))
    first = 1 if layer.data_format == "channels_last" else 2
    return steps.reduction(how, range(first, first + len(source) - 2))


def layer_action(keras: Any, layer: Any, options: dict[str, Any], source: Shape) -> Action:
    """Without the activation that a dense layer or a convolution has built in."""
    kind = type(layer).__name__

    def own(name: str) -> Any:
        return array(keras, getattr(layer, name, None))

    if layer.compute_dtype not in ("float32", "float64"):
        return Unknown(f", which computes in {layer.compute_dtype},", "Give it the dtype float32.")
    if options.get("training") and (kind in _NOISE or kind == "BatchNormalization"):
        return Unknown(steps.STAYS_ON.detail, "Call it without training=True.")
    if isinstance(layer, keras.layers.Dense):
        return Dense(own("kernel").T, own("bias"))
    if has_activation(keras, layer):
        kernels = np.moveaxis(own("kernel"), (-1, -2), (0, 1))
        return steps.convolution(
            kernels, own("bias"), _window(layer, layer.kernel_size, source), layer.groups
        )
    if pooling := _POOLING.fullmatch(kind):
        return _pool(layer, bool(pooling[1]), _REDUCTIONS[pooling[2]], source)
    if kind in ("ZeroPadding1D", "ZeroPadding2D"):
        return Pad()
    if kind == "LayerNormalization":
        if layer.rms_scaling or np.ravel(layer.axis).tolist() not in ([-1], [len(source) - 1]):
            return Unknown(", with other axes than the last or with rms_scaling,", "Use its defaults.")
        return Normalize(own("gamma"), own("beta"), layer.epsilon)
    if kind == "Activation":
        return function_action(keras, layer.activation)
    if kind == "ReLU" and (layer.max_value is not None or layer.threshold):
        return Unknown(", with a maximum or a threshold,", "Use a plain ReLU.")
    if kind in ("ReLU", "LeakyReLU", "PReLU"):
        return steps.leaky_relu(own("alpha" if kind == "PReLU" else "negative_slope"))
    if kind == "ELU":
        return Activate(Activation("elu", alpha=layer.alpha))
    if kind == "BatchNormalization":
        statistics = round(1 - layer.momentum, 12), own("moving_mean"), own("moving_variance")
        norm = BatchNorm(layer.epsilon, *statistics, weights=own("gamma"), bias=own("beta"))
        return steps.batch_norm(norm, layer.axis, source)
    if kind == "Normalization":
        spread = np.maximum(np.sqrt(own("variance")), keras.config.epsilon())
        return Scale(spread, own("mean")) if layer.invert else steps.normalization(own("mean"), spread)
    if kind == "Rescaling":
        return Scale(own("scale"), own("offset"))
    if kind in _NOISE:
        return Dropout()
    return _either_action(layer)


def operation_action(keras: Any, operation: Any, arguments: list[Any], source: Shape) -> Action:
    """Of a function of keras.ops. VALUE is among the arguments once."""
    kind = type(operation).__name__
    if len(arguments) == 2 and (kind in _ARITHMETIC or kind in ("Matmul", "Dot")):
        value_first = arguments[0] is VALUE
        constant = array(keras, arguments[1] if value_first else arguments[0])
        if kind in _ARITHMETIC:
            return steps.arithmetic(_ARITHMETIC[kind], constant, value_first)
        return steps.product(constant, value_first, source)
    if kind == "Negative":
        return Scale(-1, 0)
    if kind in ("Sum", "Mean", "Max", "Amax") and getattr(operation, "initial", None) is None:
        return steps.reduction(_REDUCTIONS[kind], operation.axis)
    if kind == "Cast" and operation.dtype in ("float32", "float64"):
        return Move()
    if kind == "Argmax":
        return steps.CLASS_ONLY
    return _either_action(operation)


def _either_action(operation: Any) -> Action:
    """Of those that exist both as a layer and in keras.ops."""
    kind = type(operation).__name__
    if kind in _RESHAPES | _MOVES:
        return Move(flattens=kind in _RESHAPES)
    if kind in ("Softmax", "LogSoftmax") and isinstance(operation.axis, int):
        return Activate(Activation("softmax"), operation.axis, logarithm=kind == "LogSoftmax")
    return Unknown()
