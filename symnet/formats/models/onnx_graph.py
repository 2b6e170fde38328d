"""ONNX files: the nodes run on one example, and must form a chain."""

from collections.abc import Callable, Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from symnet.formats.models import classifiers, onnx_actions, onnx_classifiers
from symnet.formats.models.chain import Chain
from symnet.formats.models.onnx_nodes import RUNNABLE, Node
from symnet.formats.models.outputs import main_chain
from symnet.formats.models.refusals import Misfit, library, quoted, refuse
from symnet.formats.models.stack import Predict, Stack
from symnet.formats.models.steps import Graph, Layout, Step, Unknown, replayed
from symnet.model.errors import SymnetError
from symnet.model.network import MAX_PARAMETERS
from symnet.model.numbers import Floats


class _Failure(Misfit):
    """A node does not run."""


def _replay(node: Node, values: list[Any], flowing: list[int]) -> Callable[..., Any]:
    def replay(*arrays: Any) -> Any:
        given = list(values)
        for at, array in zip(flowing, arrays, strict=True):
            given[at] = np.asarray(array, values[at].dtype)
        return node.run(given)

    return replay


def _carriers(node: Node) -> list[str]:
    """The inputs whose values matter, and not only their shape or type."""
    if node.kind in ("Shape", "Size"):
        return []
    return node.inputs[:1] if node.kind == "CastLike" else node.inputs


class _Reader:
    def __init__(self, onnx: Any, model: Any) -> None:
        self.onnx = onnx
        opsets = {opset.domain: opset.version for opset in model.opset_import}
        self.nodes = [Node(onnx, proto, opsets) for proto in model.graph.node]
        self.makers = {name: node for node in self.nodes for name in node.outputs}
        self.constants = {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer}
        inputs = [value for value in model.graph.input if value.name not in self.constants]
        if len(inputs) != 1:
            refuse(f"a model with {len(inputs)} inputs", "Export it with one input, a row per example.")
        self.input = inputs[0]
        self.labels = onnx_classifiers.labels(self.nodes, self.constants)
        scores = [output.name for output in model.graph.output if self._holds_scores(output)]
        self.class_outputs = [output.name for output in model.graph.output if output.name not in scores]
        if not scores:
            scores, self.class_outputs = self.class_outputs, []
        # For each output, the value that it holds, and the one before a classifier's bookkeeping.
        self.outputs = {f"output '{name}'": self._unwrapped(name) for name in scores}
        self.ends = {key: self._before_bookkeeping(name) for key, name in self.outputs.items()}

    def _holds_scores(self, output: Any) -> bool:
        real = (self.onnx.TensorProto.FLOAT, self.onnx.TensorProto.DOUBLE)
        return output.type.tensor_type.elem_type in real or output.type.HasField("sequence_type")

    def _unwrapped(self, name: str) -> str:
        while (node := self.makers.get(name)) and node.kind in ("ZipMap", "Identity"):
            name = node.inputs[0]
        return name

    def _before_bookkeeping(self, name: str) -> str:
        if self.labels:
            name = onnx_classifiers.before_division(name, self.makers)
        return onnx_classifiers.second_class(name, self.makers)

    def _needed(self) -> list[Node]:
        names, nodes = set(self.outputs.values()), []
        for node in reversed(self.nodes):
            if names.intersection(node.outputs):
                names.update(node.inputs)
                nodes.append(node)
        for node in reversed(nodes):
            if node.kind not in RUNNABLE:
                refuse(node.what)
            if node.output not in names or len(names.intersection(node.outputs) - {""}) > 1:
                refuse(f"{node.what}, whose side output is used,", "Export the model with its scores.")
        return nodes[::-1]

    def _layouts(self) -> Iterator[Layout]:
        """Examples in rows, examples in columns, or a single one. A fixed batch is tried as one first."""
        declared = [max(dim.dim_value, 0) for dim in self.input.type.tensor_type.shape.dim] or [0, 0]
        sides = [n for matrix in self.constants.values() if matrix.ndim == 2 for n in matrix.shape]
        axes = [None, 0] if len(declared) == 1 else [0, len(declared) - 1, None]
        for axis in axes:
            batches = [1] if axis is None else dict.fromkeys([1, declared[axis] or 1])
            is_guess = any(not size for at, size in enumerate(declared) if at != axis)
            for batch in batches:
                for side in dict.fromkeys([*sides, 1]):  # for the sizes that the file leaves open
                    shape = [size or side for size in declared]
                    if axis is not None:
                        shape[axis] = batch
                    if 0 < prod(shape) <= MAX_PARAMETERS:
                        yield Layout(tuple(shape), axis, is_guess)

    def _steps(self, layout: Layout, nodes: list[Node]) -> dict[str, Step]:
        """By the names of their results, in order."""
        kind = self.input.type.tensor_type.elem_type
        if not kind:
            refuse("an input that is no tensor", "Export the model with one input, a row per example.")
        x = np.ones(layout.shape, self.onnx.helper.tensor_dtype_to_np_dtype(kind))
        values = self.constants | {self.input.name: x}
        steps = {self.input.name: Step("the input", Unknown(), (), layout.shape)}
        for node in nodes:
            given = [values.get(name) for name in node.inputs]
            flowing = [at for at, name in enumerate(_carriers(node)) if name in steps]
            try:
                values[node.output] = result = node.run(given)
                one = len(flowing) == 1
                action = (
                    onnx_actions.action(node, given, flowing[0], result) if one else onnx_actions.join(node)
                )
            except SymnetError:
                raise
            except Exception as error:  # the evaluator's errors share no base class
                raise _Failure(
                    f"{node.what} fails on an input of shape {layout.shape} ({quoted(error)}). Check the "
                    "model, or export it again with a newer opset."
                ) from None
            if flowing:
                sources = tuple(steps[node.inputs[at]] for at in flowing)
                replay, real = _replay(node, given, flowing), result.dtype.kind == "f"
                steps[node.output] = Step(node.what, action, sources, result.shape, replay, real)
        return steps

    def _chain(self) -> tuple[str, Chain, dict[str, Step]]:
        """On the first layout that fits."""
        nodes, errors = self._needed(), list[SymnetError]()
        for layout in dict.fromkeys(self._layouts()):
            try:
                steps = self._steps(layout, nodes)
                outputs = {key: steps[name] for key, name in self.ends.items() if name in steps}
                if not outputs:
                    raise SymnetError("no output of the model depends on its input. Export it again.")
                return *main_chain(Graph(layout, list(steps.values()), outputs)), steps
            except Misfit as error:
                errors.append(error)
        if not errors:
            refuse(f"an input of more than {MAX_PARAMETERS:,} numbers")
        raise next((error for error in errors if not isinstance(error, _Failure)), errors[0])

    def read(self) -> tuple[Stack, Predict]:
        key, chain, steps = self._chain()
        stack, compared, decides = chain.stack, steps[self.outputs[key]], False
        ending = stack.layers[-1].activation.name
        if self.labels:
            if len(self.labels) == 2 and onnx_classifiers.is_mirrored(stack):
                stack.keep_one_of_two(1)
            if ending == "linear":
                classifiers.decide(stack, "classifier")
                decides = stack.units == 1
            elif ending == "sigmoid" and stack.units > 1 and compared is not chain.end:
                stack.notes.append(classifiers.ONE_AGAINST_THE_REST)
                compared = chain.end
            stack.classes(self.labels)
        if self.class_outputs and not (self.labels and ending == "linear"):
            stack.notes.append("The network gives the classifier's scores; its label follows from them.")
        start, *path = Graph(chain.layout, list(steps.values()), {}).leading_to(compared)

        def run(array: Any) -> Any:
            values = {start: array}
            replayed(path, values)
            if compared.shape != chain.end.shape and stack.units == 1:  # two classes side by side
                return values[compared][..., 1:]
            return values[compared]

        def predict(x: Floats) -> Any:
            found = chain.outputs(run, x)
            return found > 0 if decides else found

        return stack, predict


def read(path: Path) -> tuple[Stack, Predict]:
    onnx = library("onnx", "onnx")
    try:
        model = onnx.load(path, format="protobuf")
        onnx.checker.check_model(model)
        if model.functions:
            model = library("onnx.inliner", "onnx").inline_local_functions(model)
        reader = _Reader(onnx, model)
    except SymnetError:
        raise
    except OSError as error:
        raise SymnetError(f"cannot read the file ({error.strerror}). Check the path.") from None
    except Exception as error:  # protobuf's and ONNX's errors share no base class
        raise SymnetError(
            f"not a whole ONNX model ({' '.join(str(error).split())[:200]}). Export it again, and keep any "
            ".data file beside it."
        ) from None
    return reader.read()
