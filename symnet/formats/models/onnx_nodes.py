"""Running one ONNX node, with ONNX's own reference evaluator."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from symnet.formats.models.onnx_pooling import pooled
from symnet.formats.models.refusals import library, refuse
from symnet.model.network import MAX_PARAMETERS

# Nothing else is run. None of these loops, and those that make values from a shape are held to a size.
RUNNABLE = {
    *("MatMul", "Gemm", "Einsum", "LinearClassifier", "LinearRegressor", "BatchNormalization", "Scaler"),
    *("Add", "Sub", "Mul", "Div", "Sum", "Neg", "Pow", "Reciprocal", "Sqrt", "Exp", "Log", "Erf", "Abs"),
    *("Relu", "LeakyRelu", "PRelu", "Elu", "Celu", "Gelu", "Swish", "Tanh", "Sigmoid", "Softplus", "Sign"),
    *("Softmax", "LogSoftmax", "Max", "Min", "Clip", "ThresholdedRelu", "Where", "Not", "And", "Or"),
    *("Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Equal", "ArgMax", "Normalizer", "Dropout"),
    *("ReduceSum", "ReduceMax", "ReduceMean", "ReduceL2", "ReduceLogSumExp", "ReduceProd"),
    *("Identity", "Cast", "CastLike", "Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose", "Concat"),
    *("Gather", "Slice", "ArrayFeatureExtractor", "Constant", "ConstantOfShape", "Expand", "Shape", "Size"),
    *("Conv", "MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool", "Pad", "LayerNormalization"),
}
_FROM_A_SHAPE = {"ConstantOfShape", "Expand"}
# The evaluator lacks the old forms of these, or runs them as in training.
_RUN_AS_OF = {"BatchNormalization": 15, "Gemm": 13, "Add": 14, "Sub": 14, "Mul": 14, "Div": 14, "Pow": 15}
_OUTDATED = {"broadcast", "consumed_inputs", "is_test", "spatial", "momentum"}


def _padded_size(shape: tuple[int, ...], pads: list[int]) -> int:
    """`pads` has the starts of the last few axes, and then their ends."""
    axes = len(pads) // 2
    added = [0] * (len(shape) - axes) + [max(0, pads[at]) + max(0, pads[axes + at]) for at in range(axes)]
    return prod(size + more for size, more in zip(shape, added, strict=True))


class Node:
    def __init__(self, onnx: Any, proto: Any, opsets: dict[str, int]) -> None:
        self._onnx, self._proto, self._opsets = onnx, proto, opsets
        self.kind: str = proto.op_type
        self.what = f"{self.kind} '{proto.name}'" if proto.name else self.kind
        self.inputs: list[str] = list(proto.input)  # an optional one that is left out is ""
        self.attributes = {a.name: onnx.helper.get_attribute_value(a) for a in proto.attribute}
        self.opset = opsets.get("", 1)
        self._part = 1 if self.kind == "LinearClassifier" else 0  # its first output is the label
        self.outputs: list[str] = list(proto.output)
        self.output: str = proto.output[self._part]
        self._run: Callable[..., Any] | None = None

    @property
    def softmax_axis(self) -> int:
        return int(self.attributes.get("axis", -1 if self.opset >= 13 else 1))

    def lined_up(self, values: list[Any]) -> list[Any]:
        """Before opset 7, an attribute says along which axis the second operand lies."""
        if not self.attributes.get("broadcast") or "axis" not in self.attributes:
            return values
        first, second = values
        missing = first.ndim - self.attributes["axis"] % first.ndim - second.ndim
        return [first, second.reshape(*second.shape, *[1] * missing)]

    def run(self, values: list[Any]) -> Any:
        """`values` has one item for each input, and None for one that is left out."""
        if self.kind == "Dropout":
            return values[0]
        if self.kind in _FROM_A_SHAPE and prod(values[-1].tolist()) > MAX_PARAMETERS:
            refuse(f"{self.what}, which makes values of shape {tuple(values[-1].tolist())},")
        pads = values[1] if self.kind == "Pad" and len(values) > 1 else self.attributes.get("pads", [])
        if len(pads) and _padded_size(values[0].shape, np.ravel(pads).tolist()) > MAX_PARAMETERS:
            refuse(f"{self.what}, which pads with up to {max(pads):,} values,", "Pad less.")
        if self.kind in ("MaxPool", "AveragePool"):
            return pooled(self.kind, self.attributes, values[0])
        shape = None
        if self.kind in ("Softmax", "LogSoftmax") and self.opset < 13:  # over all axes from this one on
            shape = values[0].shape
            values = [values[0].reshape(prod(shape[: self.softmax_axis]), -1)]
        self._run = self._run or self._evaluator().run
        given = {name: value for name, value in zip(self.inputs, self.lined_up(values), strict=True) if name}
        with np.errstate(all="ignore"):
            result = np.asarray(self._run([self.output], given)[0])
        return result if shape is None else result.reshape(shape)

    def _evaluator(self) -> Any:
        helper, proto, opsets = self._onnx.helper, self._proto, dict(self._opsets)
        dropped = set(_OUTDATED)
        if "broadcast" in self.attributes or (self.kind in ("Softmax", "LogSoftmax") and self.opset < 13):
            dropped.add("axis")
        if self.kind in _RUN_AS_OF:
            opsets[""] = max(self.opset, _RUN_AS_OF[self.kind])
        outputs = proto.output[: self._part + 1]
        node = helper.make_node(self.kind, self.inputs, outputs, domain=proto.domain)
        node.attribute.extend(attribute for attribute in proto.attribute if attribute.name not in dropped)
        inputs = [helper.make_empty_tensor_value_info(name) for name in dict.fromkeys(self.inputs) if name]
        graph = helper.make_graph([node], "node", inputs, [helper.make_empty_tensor_value_info(self.output)])
        return library("onnx.reference", "onnx").ReferenceEvaluator(graph, opsets=opsets)
