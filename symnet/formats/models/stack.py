"""What every reader does with a model's steps: gather them into layers, and say what it folded or passed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NoReturn

import numpy as np

from symnet.model.activations import Activation, is_linear
from symnet.model.errors import SymnetError, count
from symnet.model.network import Network
from symnet.model.numbers import Floats


def library(module: str, package: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise SymnetError(
            f"this needs {package}, which does not load ({error}). Install it with: pip install {package}"
        ) from None


def refuse(what: str, remedy: str = "") -> NoReturn:
    remedy = remedy or "Import the part of the model that is one."
    raise SymnetError(
        f"{what} is not supported: symnet describes a chain of dense layers and activations. {remedy}"
    )


def refuse_join(what: str) -> NoReturn:
    refuse(f"{what}, a skip connection or another join of two branches,")


def refuse_log_softmax(what: str) -> NoReturn:
    refuse(what, "Replace it with a softmax, which gives the probabilities themselves, or leave it off.")


def setting(value: Any, what: str) -> float:
    """An activation's one setting. A float32 that stands for 0.01 is read as 0.01."""
    values = np.unique(value)
    if len(values) > 1:
        refuse(f"{what}, with a slope for each unit,", "Use one slope for the whole layer.")
    return float(str(values[0]))


@dataclass
class _Dense:
    weights: Any  # one row per unit, in the model's own type until something is folded in
    bias: Any
    activation: Activation = field(default_factory=lambda: Activation("linear"))


@dataclass
class Stack:
    """A model's steps, taken in the order in which it runs them."""

    notes: list[str] = field(default_factory=list)
    names: dict[str, Any] = field(default_factory=dict)  # input_names and output_names, if the model has them
    input_scaling: tuple[Any, Any] = (1.0, 0.0)  # the factor and offset folded into the first layer
    _layers: list[_Dense] = field(default_factory=list)
    _waiting: list[tuple[Any, Any, str]] = field(default_factory=list)  # scalings for the next layer

    def dense(self, weights: Any, bias: Any, what: str) -> None:
        if weights.dtype not in (np.float32, np.float64):
            refuse(f"{what}, with weights of type {weights.dtype},", "Convert the model to float32.")
        if weights.ndim != 2 or (self._layers and weights.shape[1] != len(self._layers[-1].weights)):
            refuse(f"{what}, which does not take the layer before it as one flat vector,")
        if bias is not None:
            bias = self._each(bias, len(weights), what)
        for factor, offset, name in reversed(self._waiting):
            factor, offset = (self._each(v, weights.shape[1], name).astype(float) for v in (factor, offset))
            bias = bias if not offset.any() else weights @ offset + (0 if bias is None else bias)
            weights = weights * factor
            if not self._layers:
                later, shift = self.input_scaling
                self.input_scaling = later * factor, later * offset + shift
        self.notes += [self._folded(name, len(self._layers) + 1) for _, _, name in self._waiting]
        self._waiting = []
        self._layers.append(_Dense(weights, bias))

    def scale(self, factor: Any, offset: Any, what: str) -> None:
        """factor × value + offset. It goes into the layer before if no activation lies between them."""
        if not self._open:
            self._waiting.append((factor, offset, what))
            return
        layer = self._layers[-1]
        factor, offset = (self._each(v, len(layer.weights), what) for v in (factor, offset))
        if layer.bias is None and (factor == 1).all():  # the layer's bias, as a step of its own
            layer.bias = offset
            return
        layer.weights = layer.weights * factor.astype(float)[:, None]
        if layer.bias is not None or offset.any():
            layer.bias = (0 if layer.bias is None else layer.bias) * factor.astype(float) + offset
        self.notes.append(self._folded(what, len(self._layers)))

    def arithmetic(self, operation: str, constant: Any, value_first: bool, what: str) -> None:
        """The value and a constant under "add", "sub", "mul" or "div"."""
        constant = np.asarray(constant)
        if operation == "add":
            self.scale(1, constant, what)
        elif operation == "sub":
            self.scale(*((1, -constant) if value_first else (-1, constant)), what)
        elif operation == "mul" or value_first:
            self.scale(constant if operation == "mul" else 1 / constant.astype(float), 0, what)
        else:
            refuse(f"{what}, a division by a layer's values,")

    def normalize(self, mean: Any, spread: Any, what: str, gain: Any = None, offset: Any = None) -> None:
        """gain × (value − mean) / spread + offset."""
        factor = (1 if gain is None else gain) / np.asarray(spread, dtype=float)
        self.scale(factor, (0 if offset is None else offset) - factor * mean, what)

    def activate(self, activation: Activation, what: str) -> None:
        if is_linear(activation):
            return
        if not self._open:
            refuse(f"{what}, an activation with no dense layer of its own before it,")
        self._layers[-1].activation = activation

    def dropout(self, what: str) -> None:
        self.notes.append(f"{what} acts only in training, so the network has nothing in its place.")

    def flatten(self, what: str) -> None:
        if not self._layers:
            self.notes.append(f"{what} only lines the inputs up: give the network one flat row per example.")

    def classes(self, labels: Any) -> None:
        """One output stands for the second of two classes."""
        units = len(self._layers[-1].weights) if self._layers else 0
        if len(labels) == units or (len(labels), units) == (2, 1):
            self.names["output_names"] = [str(label) for label in labels][-units:]

    def network(self, **about: Any) -> Network:
        if not self._layers:
            raise SymnetError("the model has no dense layer. Give one that has.")
        for _, _, what in self._waiting:
            refuse(f"{what}, after the last activation,", "No layer follows to fold it into; leave it off.")
        single = [
            all(part is None or part.dtype == np.float32 for part in (layer.weights, layer.bias))
            for layer in self._layers
        ]
        return Network(
            [self._layers[0].weights.shape[1], *(len(layer.weights) for layer in self._layers)],
            [layer.activation for layer in self._layers],
            [layer.weights for layer in self._layers],
            [layer.bias for layer in self._layers],
            dtype=["float32" if own else "float64" for own in single],
            **self.names | {key: value for key, value in about.items() if value is not None},
        )

    @property
    def _open(self) -> bool:
        return bool(self._layers) and is_linear(self._layers[-1].activation)

    @staticmethod
    def _each(values: Any, size: int, what: str) -> Any:
        flat = np.ravel(values)
        if len(flat) not in (1, size):
            refuse(f"{what}, with {count(len(flat), 'value')} for {count(size, 'unit')},")
        return np.broadcast_to(flat, size)

    @staticmethod
    def _folded(what: str, layer: int) -> str:
        return f"{what} was folded into the weights and biases of layer {layer}."


# What a reader returns beside the stack: the model's own outputs, for a flat row per example.
Predict = Callable[[Floats], Any]
