"""Keras 3: the graph of a model's calls. A model or layer of the user's own is called on a symbolic input."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symnet.formats.models import keras_layers
from symnet.formats.models.outputs import main_chain, named
from symnet.formats.models.refusals import library, quoted, refuse
from symnet.formats.models.stack import Predict, Stack
from symnet.formats.models.steps import Action, Add, Graph, Layout, Shape, Step, Unknown
from symnet.model.errors import SymnetError, brief
from symnet.model.numbers import Floats


def _node(tensor: Any) -> Any:
    """The call that made a symbolic tensor."""
    operation, index, _ = tensor._keras_history
    return operation._inbound_nodes[index]


def _shape(tensor: Any) -> Shape:
    """For one example."""
    return tuple(1 if size is None else size for size in tensor.shape)


def _has_graph(model: Any) -> bool:
    return bool(getattr(model, "inputs", None))


class _Tracer:
    def __init__(self, keras: Any, layout: Layout) -> None:
        self.keras = keras
        self.steps = [Step("the input", Unknown(), (), layout.shape)]

    def through(self, layer: Any, source: Step, dtype: str) -> dict[str, Step]:
        """The outputs of a model, or of a layer that is made of other layers and operations."""
        if isinstance(layer, self.keras.Model) and _has_graph(layer):
            start, result = layer.inputs[0], layer.outputs
            result = result[0] if len(result) == 1 else result
        else:
            start = self.keras.Input(batch_shape=source.shape, dtype=dtype)
            result = layer.call(start)
        ends = {name: end for name, end in named(result).items() if isinstance(end, self.keras.KerasTensor)}
        if not ends:
            raise TypeError(f"the result is {brief(result)}")
        owner = "" if source is self.steps[0] and isinstance(layer, self.keras.Model) else layer.name
        known, waiting = {id(start): source}, list(ends.values())
        while waiting:
            if id(waiting[-1]) in known:
                waiting.pop()
                continue
            node = _node(waiting[-1])
            if missing := [tensor for tensor in node.input_tensors if id(tensor) not in known]:
                waiting += missing
                continue
            made = self._call(node, tuple(known[id(tensor)] for tensor in node.input_tensors), owner)
            known |= {id(tensor): step for tensor, step in zip(node.outputs, made, strict=True)}
        return {name: known[id(end)] for name, end in ends.items()}

    def _call(self, node: Any, sources: tuple[Step, ...], owner: str) -> list[Step]:
        operation, keras = node.operation, self.keras
        what = type(operation).__name__
        if isinstance(operation, keras.Layer):
            what = f"{what} '{operation.name}'"
        elif owner:
            what = f"{what} in '{owner}'"
        if len(sources) == 1 and (inner := self._opened(node, sources[0])):
            return inner
        action = self._action(node, sources[0]) if len(sources) == 1 else _join(operation, sources)
        if keras_layers.has_activation(keras, operation) and not isinstance(action, Unknown):
            scores = self._add(what, action, sources, node.outputs[0], None)
            return [self._activation(operation, what, scores, node.outputs[0])]
        if isinstance(operation, keras.layers.Activation):
            what = _activation_name(operation, what)
        parts = enumerate(node.outputs)
        return [self._add(what, action, sources, tensor, self._replay(node, part)) for part, tensor in parts]

    def _opened(self, node: Any, source: Step) -> list[Step]:
        """The outputs of a nested model, a Lambda or a layer of the user's own, unless it stays closed."""
        layer, keras = node.operation, self.keras
        if not isinstance(layer, keras.Layer) or keras_layers.has_activation(keras, layer):
            return []
        if type(layer).__module__.startswith("keras.") and not isinstance(
            layer, keras.Model | keras.layers.Lambda
        ):
            return []
        try:
            ends = list(self.through(layer, source, node.input_tensors[0].dtype).values())
        except Exception:  # it uses the backend's own functions; its curve may yet show an activation
            return []
        return ends if len(ends) == len(node.outputs) else []

    def _action(self, node: Any, source: Step) -> Action:
        if isinstance(node.operation, self.keras.Layer):
            return keras_layers.layer_action(self.keras, node.operation, node.arguments.kwargs, source.shape)
        args, _ = node.arguments.fill_in({id(node.input_tensors[0]): keras_layers.VALUE})
        return keras_layers.operation_action(self.keras, node.operation, list(args), source.shape)

    def _activation(self, layer: Any, what: str, scores: Step, tensor: Any) -> Step:
        def replay(values: Any) -> Any:
            given = self.keras.ops.convert_to_tensor(values, tensor.dtype)
            return keras_layers.array(self.keras, layer.activation(given))

        if layer.activation is self.keras.activations.linear:
            return scores
        action = keras_layers.function_action(self.keras, layer.activation)
        return self._add(_activation_name(layer, what), action, (scores,), tensor, replay)

    def _replay(self, node: Any, part: int) -> Callable[..., Any]:
        def replay(*arrays: Any) -> Any:
            given = {
                id(tensor): self.keras.ops.convert_to_tensor(np.asarray(values, tensor.dtype))
                for tensor, values in zip(node.input_tensors, arrays, strict=True)
            }
            args, kwargs = node.arguments.fill_in(given)
            result = self.keras.tree.flatten(node.operation(*args, **kwargs))[part]
            return keras_layers.array(self.keras, result)

        return replay

    def _add(self, what: str, action: Action, sources: tuple[Step, ...], tensor: Any, replay: Any) -> Step:
        self.steps.append(Step(what, action, sources, _shape(tensor), replay, "float" in tensor.dtype))
        return self.steps[-1]


def _join(operation: Any, sources: tuple[Step, ...]) -> Action:
    kind = type(operation).__name__
    if "Attention" in kind:
        return Unknown(" from Keras", "Import attention from PyTorch.")
    return Add() if kind == "Add" and len(set(sources)) == len(sources) == 2 else Unknown()


def _activation_name(layer: Any, what: str) -> str:
    name = getattr(layer.activation, "__name__", type(layer.activation).__name__)
    return f"the activation {name} of {what}"


def _input_shape(model: Any) -> Shape:
    """Of one example."""
    if _has_graph(model):
        if len(model.inputs) > 1:
            refuse("a model with several inputs")
        shape = model.inputs[0].shape
    else:
        shape = (model.get_build_config() or {}).get("input_shape")
    if not shape or not all(size is None or isinstance(size, int) for size in shape):
        refuse("a model that was not built on one input", "Call it once, on an array of examples.")
    if None in shape[1:]:
        refuse(f"a model on inputs of shape {tuple(shape[1:])}", "Give every size in its keras.Input.")
    return tuple(shape[1:])


def read(model: Any) -> tuple[Stack, Predict]:
    keras = library("keras", "keras")
    if not isinstance(model, keras.Model):
        raise SymnetError(f"{brief(model)} is not a Keras 3 model. Give the model itself.")
    if not model.built:
        raise SymnetError("the model has no weights yet. Start it with keras.Input, or call it once.")
    layout = Layout((1, *_input_shape(model)))
    tracer = _Tracer(keras, layout)
    try:
        outputs = tracer.through(model, tracer.steps[0], model.compute_dtype)
    except Exception as error:  # call is the user's own code
        remedy = "Write it with layers and keras.ops, and do not branch on values."
        refuse(f"a call that cannot be traced ({quoted(error)})", remedy)
    name, chain = main_chain(Graph(layout, tracer.steps, outputs))

    def predict(x: Floats) -> Floats:
        def run(array: Any) -> Any:
            result = model(keras.ops.convert_to_tensor(array, model.compute_dtype), training=False)
            if _has_graph(model):
                return keras_layers.array(keras, keras.tree.flatten(result)[list(outputs).index(name)])
            return keras_layers.array(keras, named(result)[name])

        if chain.end.shape[:1] == (1,):
            return chain.comparable(run(x.reshape(-1, *layout.example)))
        return chain.outputs(run, x)

    return chain.stack, predict
