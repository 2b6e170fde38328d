"""What each ONNX node does, in neutral terms."""

from typing import Any

import numpy as np

from symnet.formats.models import steps
from symnet.formats.models.onnx_nodes import Node
from symnet.formats.models.steps import (
    Action,
    Activate,
    Add,
    Dense,
    Dropout,
    Move,
    Normalize,
    Pool,
    Scale,
    Shape,
    Unknown,
    Window,
)
from symnet.model.activations import Activation
from symnet.model.kinds import BatchNorm

_SAME_NAME = {"Relu", "Tanh", "Sigmoid", "Softplus"}
_ARITHMETIC = {"Add": "add", "Sum": "add", "Sub": "sub", "Mul": "mul", "Div": "div"}
_RESHAPES = {"Flatten", "Reshape", "Squeeze"}
_MOVES = {"Identity", "Unsqueeze", "Transpose", "Gather", "Slice", "Expand", "ArrayFeatureExtractor"}
_REDUCTIONS = {"ReduceSum": "sum", "ReduceMean": "mean", "ReduceMax": "max"}
_POST_TRANSFORMS = {b"NONE": "linear", b"LOGISTIC": "sigmoid", b"SOFTMAX": "softmax"}


def _gemm(given: dict[str, Any], values: list[Any], at: int) -> Action:
    """alpha × A B + beta × C, where A and B may each be transposed first."""
    if at == 2:
        return Unknown(", which takes the values as its bias,")
    if values[0].ndim != 2 or values[1].ndim != 2:
        return Unknown(", on other values than two matrices,", "Use MatMul.")
    bias = None if len(values) < 3 or values[2] is None else given.get("beta", 1) * values[2]
    turned_a, turned_b = given.get("transA"), given.get("transB")
    if at == 0:
        weights = values[1] if turned_b else values[1].T
        return Dense(given.get("alpha", 1) * weights, bias, -2 if turned_a else -1, result_axis=-1)
    weights = values[0].T if turned_a else values[0]
    return Dense(given.get("alpha", 1) * weights, bias, -1 if turned_b else -2, result_axis=-2)


def _einsum(equation: str, values: list[Any], at: int) -> Action:
    operands, _, result = equation.replace(" ", "").replace("...", "*").partition("->")
    letters = operands.split(",")
    if len(letters) == 2 and len(letters[1 - at]) == 2 and result:
        own, matrix = letters[at], letters[1 - at]
        row, column = matrix[0], matrix[1]
        for weights, unit, summed in ((values[1 - at], row, column), (values[1 - at].T, column, row)):
            if summed in own and unit not in own and sorted(own.replace(summed, unit)) == sorted(result):
                return Dense(weights, None, own.index(summed) - len(own), result.index(unit) - len(result))
    return Unknown(f" with the equation {equation}")


def _linear_model(given: dict[str, Any], inputs: int) -> Action:
    if given.get("post_transform", b"NONE") not in _POST_TRANSFORMS:
        return Unknown(f", with the transform {given['post_transform'].decode()},")
    weights = np.array(given["coefficients"], dtype=np.float32).reshape(-1, inputs)
    bias = np.array(given["intercepts"], dtype=np.float32) if given.get("intercepts") else None
    return Dense(weights, bias, activation=Activation(_POST_TRANSFORMS[given.get("post_transform", b"NONE")]))


def _window(given: dict[str, Any], kernel: Shape, source: Shape) -> Window:
    axes = len(kernel)
    pads, automatic = given.get("pads", [0] * 2 * axes), given.get("auto_pad", b"NOTSET")
    stride, dilation = (tuple(given.get(key, [1] * axes)) for key in ("strides", "dilations"))
    window = Window(tuple(kernel), stride, tuple(zip(pads[:axes], pads[axes:], strict=True)), dilation)
    if automatic.startswith(b"SAME"):
        return window.keeping_size(source[2:], extra_first=automatic == b"SAME_LOWER")
    return window


def _sliding(kind: str, given: dict[str, Any], values: list[Any]) -> Action:
    source, how = values[0].shape, "max" if "Max" in kind else "mean"
    if kind == "Conv":
        weights, bias, *_ = *values[1:], None
        return steps.convolution(
            weights, bias, _window(given, weights.shape[2:], source), given.get("group", 1)
        )
    if len(source) > 4:
        return Unknown(f", in {len(source) - 2} dimensions,", "Use one or two.")
    if kind.startswith("Global"):
        return steps.reduction(how, range(2, len(source)))
    window = _window(given, given["kernel_shape"], source)
    return Pool(how, window, bool(given.get("ceil_mode")), bool(given.get("count_include_pad")))


def join(node: Node) -> Action:
    """Of several values that depend on the model's input."""
    return (
        Add() if node.kind in ("Add", "Sum") and len(set(node.inputs)) == len(node.inputs) == 2 else Unknown()
    )


def _activation(node: Node, values: list[Any]) -> Action:
    kind, given = node.kind, node.attributes
    if kind in _SAME_NAME:
        return Activate(Activation(kind))
    if kind in ("Softmax", "LogSoftmax"):
        axis = node.softmax_axis
        if node.opset < 13 and 0 < axis < values[0].ndim - 1:  # over several axes: its curve will tell
            return Unknown()
        return Activate(Activation("softmax"), axis, logarithm=kind == "LogSoftmax")
    if kind == "Gelu":
        return Activate(Activation(kind)) if given.get("approximate", b"none") == b"none" else steps.TANH_GELU
    if kind == "Elu":
        return Activate(Activation(kind, alpha=steps.setting(np.float32(given.get("alpha", 1)))))
    if kind == "LeakyRelu":
        return steps.leaky_relu(np.float32(given.get("alpha", 0.01)))
    if kind == "PRelu":
        return steps.leaky_relu(values[1])
    if kind == "Clip":
        return Unknown(", with other bounds than a ReLU's,", "Clip only from below, at zero.")
    return Unknown()


def action(node: Node, values: list[Any], at: int, result: Any) -> Action:
    """`values` are the node's inputs in one run. Only the one `at` this place depends on the model's."""
    kind, given, source = node.kind, node.attributes, values[at]
    if kind == "ArgMax":
        return steps.CLASS_ONLY
    if result.dtype.name in ("float16", "bfloat16"):
        return Unknown(f", which computes in {result.dtype.name},", "Convert the model to float32.")
    if result.dtype.kind != "f":
        return Unknown()
    if kind == "MatMul":
        return steps.product(values[1 - at], at == 0, source.shape)
    if kind == "Gemm":
        return _gemm(given, values, at)
    if kind == "Einsum":
        return _einsum(given["equation"].decode(), values, at)
    if kind in _ARITHMETIC and len(values) == 2:
        return steps.arithmetic(_ARITHMETIC[kind], node.lined_up(values)[1 - at], at == 0)
    if kind == "Sum":
        return Scale(1, sum(values[:at] + values[at + 1 :])) if len(values) > 1 else Move()
    if at != 0:
        return Unknown()
    if kind in ("LinearClassifier", "LinearRegressor"):
        return _linear_model(given, source.shape[-1])
    if kind == "Neg":
        return Scale(-1, 0)
    if kind in _REDUCTIONS:
        return steps.reduction(_REDUCTIONS[kind], values[1] if len(values) > 1 else given.get("axes"))
    if kind == "Conv" or kind.endswith("Pool"):
        return _sliding(kind, given, values)
    if kind == "Pad":
        value = values[2] if len(values) > 2 else given.get("value")
        mode = given.get("mode", b"constant").decode()
        return Move() if np.array_equal(result, source) else steps.padding(mode, value)
    if kind == "LayerNormalization" and given.get("axis", -1) in (-1, source.ndim - 1):
        _, gain, offset, *_ = *values, None
        return Normalize(gain, offset, steps.setting(np.float32(given.get("epsilon", 1e-5))))
    if kind == "BatchNormalization":
        if given.get("training_mode"):
            return Unknown(steps.STAYS_ON.detail, "Export the model in inference mode.")
        _, gain, offset, mean, variance = values
        norm = BatchNorm(given.get("epsilon", 1e-5), 0.1, mean, variance, weights=gain, bias=offset)
        return steps.batch_norm(norm, 1, source.shape)
    if kind == "Scaler":
        return steps.normalization(np.array(given.get("offset", 0)), 1, np.array(given.get("scale", 1)))
    if kind == "Dropout":
        if len(values) > 2 and values[2]:
            return Unknown(steps.STAYS_ON.detail, "Export the model in inference mode.")
        return Dropout()
    if kind in _RESHAPES | _MOVES or kind in ("Cast", "CastLike") or (kind, len(values)) == ("Concat", 1):
        return Move(flattens=kind in _RESHAPES)
    return _activation(node, values)
