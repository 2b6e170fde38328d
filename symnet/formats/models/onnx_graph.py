"""ONNX files, as PyTorch and skl2onnx write them.

ONNX's own reference evaluator gives the model's outputs.
"""

from collections import Counter
from math import prod
from pathlib import Path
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
from symnet.model.activations import BUILT_IN, Activation
from symnet.model.errors import SymnetError
from symnet.model.numbers import Floats

_ACTIVATIONS = {"Relu", "Tanh", "Sigmoid", "Softmax", "Softplus", "Gelu", "Swish"}
_ARITHMETIC = {"Add", "Sub", "Mul", "Div"}
_RESHAPES = {"Flatten", "Reshape", "Squeeze"}
_UNCHANGED = {"Identity", "Cast", "CastLike"}
# What may make a constant or a shape. None of these can make one larger than its parts.
_HARMLESS = {
    "Constant",
    "Transpose",
    "Shape",
    "Gather",
    "Slice",
    "Unsqueeze",
    "Concat",
    *_RESHAPES,
    *_UNCHANGED,
}
_BOOKKEEPING = {"Normalizer", "Abs", "ReduceSum"}
# Exporters spell some activations out in several nodes. Those are recognized by their curve.
_SPELLED_OUT = ("silu", "gelu", "softplus")
_ENTRYWISE = {"Sigmoid", "Softplus", "Erf", "Greater", "Where", *_ARITHMETIC}
_CURVE_AT = np.linspace(-4, 4, 17, dtype=np.float32)
_MOST_ROWS = 100_000
_POST_TRANSFORMS = {b"NONE": "linear", b"LOGISTIC": "sigmoid", b"SOFTMAX": "softmax"}


def _what(node: Any) -> str:
    return f"{node.op_type} '{node.name}'" if node.name else node.op_type


def _sources(node: Any) -> list[str]:
    """The inputs that carry values. A reshape's others are sizes."""
    return [name for name in node.input[: 1 if node.op_type in _RESHAPES | _UNCHANGED else None] if name]


class _Reader:
    def __init__(self, onnx: Any, model: Any) -> None:
        self.onnx, self.model, self.stack = onnx, model, Stack()
        self.evaluator = library("onnx.reference", "onnx").ReferenceEvaluator
        self.opsets = {opset.domain: opset.version for opset in model.opset_import}
        self.makers = {name: node for node in model.graph.node for name in node.output}
        self.constants = {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer}
        inputs = [value for value in model.graph.input if value.name not in self.constants]
        if len(inputs) != 1:
            refuse(f"a model with {len(inputs)} inputs", "Export it with one input, a row per example.")
        self.input = inputs[0]
        for node in model.graph.node:
            if node.op_type in _HARMLESS and all(name in self.constants for name in node.input if name):
                self.constants[node.output[0]] = self.run(node, self.constants)
        self.output = self.scores()
        self.end = self.before_bookkeeping(self.output)

    def run(self, node: Any, values: dict[str, Any]) -> Any:
        given = {name: values[name] for name in node.input if name}
        return self.evaluator(node, opsets=self.opsets).run(None, given)[0]

    def attributes(self, node: Any) -> dict[str, Any]:
        return {a.name: self.onnx.helper.get_attribute_value(a) for a in node.attribute}

    def scores(self) -> str:
        """The output to compare with. A classifier also gives labels, and may wrap its scores."""
        real = (self.onnx.TensorProto.FLOAT, self.onnx.TensorProto.DOUBLE)
        outputs = list(self.model.graph.output)
        scores = [
            o for o in outputs if o.type.tensor_type.elem_type in real or o.type.HasField("sequence_type")
        ]
        if len(scores) > 1:
            refuse(f"a model with {len(scores)} outputs", "Export it with one.")
        if scores and len(outputs) > 1:
            self.stack.notes.append("The network gives the classifier's scores; its label follows from them.")
        name = (scores or outputs)[0].name
        while (node := self.makers.get(name)) and node.op_type in ("ZipMap", "Identity"):
            name = node.input[0]
        return name

    def before_bookkeeping(self, name: str) -> str:
        """skl2onnx divides probabilities by their sum, and makes the first of two classes' scores from the
        second's. The network stops before that; if it changes anything else, the comparison fails."""
        if (node := self.makers.get(name)) is None:
            return name
        first, last = self.makers.get(node.input[0]), self.makers.get(node.input[-1])
        if node.op_type == "Normalizer" or (node.op_type == "Div" and last and last.op_type == "ReduceSum"):
            return str(node.input[0])
        if node.op_type == "Concat" and first and list(node.input[1:]) == self.flowing(first):
            return str(node.input[1])
        return name

    def flowing(self, node: Any) -> list[str]:
        return [name for name in _sources(node) if name not in self.constants]

    def leading_to(self, name: str, inputs_of: Any) -> list[Any]:
        needed, nodes = {name}, []
        for node in reversed(self.model.graph.node):
            if needed.intersection(node.output):
                needed.update(inputs_of(node))
                nodes.append(node)
        return nodes[::-1]

    def spelled_out(self, source: str, nodes: list[Any]) -> tuple[Activation, int] | None:
        """The activation that the first few `nodes` compute from `source`, and how many they are."""
        values, found = {source: _CURVE_AT}, None
        for n, node in enumerate(nodes[:8], 1):
            scalars = {i: self.constants[i] for i in node.input if np.size(self.constants.get(i, [])) == 1}
            values |= {name: value.astype(np.float32) for name, value in scalars.items()}
            if node.op_type not in _ENTRYWISE or not set(node.input) <= set(values):
                break
            values[node.output[0]] = curve = self.run(node, values)
            for name in _SPELLED_OUT:
                if np.allclose(curve, BUILT_IN[name].kernel(_CURVE_AT.astype(float)), atol=1e-5):
                    found = Activation(name), n
        return found

    def read(self) -> None:
        nodes, current, at = self.leading_to(self.end, self.flowing), self.input.name, 0
        readers = Counter(name for node in nodes for name in self.flowing(node))
        while at < len(nodes):
            taken = 1
            if readers[current] > 1 and (found := self.spelled_out(current, nodes[at : at + 8])):
                activation, taken = found
                self.stack.activate(activation, _what(nodes[at]))
            elif self.flowing(nodes[at]) == [current]:
                self.take(nodes[at], nodes[at].input[0] == current)
            else:
                refuse_join(_what(next((n for n in nodes[at:] if len(self.flowing(n)) > 1), nodes[at])))
            at += taken
            current = nodes[at - 1].output[nodes[at - 1].op_type == "LinearClassifier"]
        self.stack.classes(self.labels())

    def take(self, node: Any, first: bool) -> None:
        stack, kind, what, given = self.stack, node.op_type, _what(node), self.attributes(node)
        values = [self.constants[name] for name in node.input if name in self.constants]
        if kind == "MatMul" and first:
            stack.dense(values[0].T, None, what)
        elif kind == "Gemm" and first and not given.get("transA"):
            weights = values[0] if given.get("transB") else values[0].T
            bias = given.get("beta", 1) * values[1] if len(values) > 1 else None
            stack.dense(given.get("alpha", 1) * weights, bias, what)
        elif kind in ("LinearClassifier", "LinearRegressor"):
            self.linear_model(what, given)
        elif kind in _ACTIVATIONS:
            if given.get("approximate", b"none") != b"none":
                refuse(f"{what} with the tanh approximation", "Use the exact GELU.")
            stack.activate(Activation(kind), what)
        elif kind == "Elu":
            stack.activate(Activation(kind, alpha=setting(np.float32(given.get("alpha", 1)), what)), what)
        elif kind in ("LeakyRelu", "PRelu"):
            slope = values[0] if values else np.float32(given.get("alpha", 0.01))
            stack.activate(Activation("leaky_relu", slope=setting(slope, what)), what)
        elif kind in _ARITHMETIC:
            stack.arithmetic(kind.lower(), values[0], first, what)
        elif kind == "BatchNormalization" and not given.get("training_mode"):
            gain, offset, mean, variance = values
            spread = np.sqrt(variance.astype(float) + given.get("epsilon", 1e-5))
            stack.normalize(mean, spread, what, gain, offset)
        elif kind == "Scaler":
            stack.normalize(np.array(given.get("offset", 0)), 1, what, np.array(given.get("scale", 1)))
        elif kind == "Dropout":
            stack.dropout(what)
        elif kind in _RESHAPES:
            stack.flatten(what)
        elif kind == "LogSoftmax":
            refuse_log_softmax(what)
        elif kind not in _UNCHANGED:
            refuse(what)

    def linear_model(self, what: str, given: dict[str, Any]) -> None:
        function = _POST_TRANSFORMS.get(given.get("post_transform", b"NONE"))
        if function is None:
            refuse(f"{what}, with the transform {given['post_transform'].decode()},")
        bias = np.array(given.get("intercepts") or [0] * given.get("targets", 1), dtype=np.float32)
        weights = np.array(given["coefficients"], dtype=np.float32).reshape(len(bias), -1)
        mirrored = len(bias) == 2 and function != "softmax" and np.array_equal(weights[0], -weights[1])
        self.stack.dense(weights[mirrored:], bias[mirrored:], what)
        self.stack.activate(Activation(function), what)

    def labels(self) -> list[Any]:
        for node in self.model.graph.node:
            lists = [value for key, value in self.attributes(node).items() if key.startswith("classlabels")]
            if node.op_type == "ArrayFeatureExtractor" and node.input[0] in self.constants:
                lists.append(self.constants[node.input[0]].tolist())
            if lists:
                return [label.decode() if isinstance(label, bytes) else label for label in lists[0]]
        return []

    def predict(self, x: Floats) -> Any:
        """An export may have a fixed batch size, so the rows go in batches of that size."""
        helper, tensor = self.onnx.helper, self.input.type.tensor_type
        nodes = self.leading_to(self.output, lambda node: node.input)
        on_chain = {node.output[0] for node in self.leading_to(self.end, self.flowing)}
        for node in nodes:
            if node.output[0] not in on_chain and node.op_type not in _HARMLESS | _ARITHMETIC | _BOOKKEEPING:
                refuse(_what(node))
        output = helper.make_tensor_value_info(self.output, tensor.elem_type, None)
        graph = helper.make_graph(nodes, "chain", [self.input], [output], self.model.graph.initializer)
        model = helper.make_model(graph, opset_imports=self.model.opset_import)
        if self.opsets.get("", 14) < 14 and any(node.op_type == "BatchNormalization" for node in nodes):
            # Before opset 14, the evaluator mixes the batch's statistics in, as training does.
            model = library("onnx.version_converter", "onnx").convert_version(model, 14)
        evaluator = self.evaluator(model)
        shape = [dim.dim_value for dim in tensor.shape.dim]
        example = shape[1:] if len(shape) > 1 and 0 not in shape[1:] else [x.shape[1]]
        if prod(example) != x.shape[1]:
            refuse(f"a dense layer on inputs of shape {tuple(example)}", "Put a Flatten before it.")
        size = min(shape[0], _MOST_ROWS) if len(shape) > 1 and shape[0] else len(x)
        batches = np.resize(x, (-(-len(x) // size), size, *example))
        dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        found = [evaluator.run(None, {self.input.name: batch.astype(dtype)})[0] for batch in batches]
        return np.reshape(found, (len(batches) * size, -1))[: len(x)]


def read(path: Path) -> tuple[Stack, Predict]:
    onnx = library("onnx", "onnx")
    try:
        model = onnx.load(path, format="protobuf")
        onnx.checker.check_model(model)
    except OSError as error:
        raise SymnetError(f"cannot read the file ({error.strerror}). Check the path.") from None
    except Exception as error:  # protobuf's and ONNX's errors share no base class
        raise SymnetError(
            f"not a whole ONNX model ({' '.join(str(error).split())[:200]}). Export it again, and keep any "
            ".data file beside it."
        ) from None
    reader = _Reader(onnx, model)
    reader.read()
    return reader.stack, reader.predict
