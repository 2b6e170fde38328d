"""What every reader does with a model's steps: gather them into layers, and say what it folded or passed."""

from collections.abc import Callable
from dataclasses import replace
from math import prod
from typing import Any, NoReturn

import numpy as np

from symnet.formats.models import unplaced
from symnet.formats.models.draft import Draft
from symnet.formats.models.inputs import Inputs, is_turned
from symnet.formats.models.places import counted, is_in_order
from symnet.formats.models.refusals import Misfit, refuse
from symnet.formats.models.scaling import Scaling, per_entry
from symnet.formats.models.steps import Layout, Scale, Shape
from symnet.model.activations import Activation, is_joint, is_linear
from symnet.model.errors import SymnetError
from symnet.model.kinds import BatchNorm, Dense, Flatten, Graph, shape_text
from symnet.model.network import Network, sequential
from symnet.model.numbers import Floats

# What a reader returns beside the stack: the model's own outputs, for a flat row per example.
Predict = Callable[[Floats], Any]


class Stack:
    """A model's steps, taken in the order in which it runs them."""

    def __init__(self, layout: Layout) -> None:
        self.inputs = Inputs(layout)
        self.layers: list[Draft] = []
        self.notes: list[str] = []
        self.names: dict[str, Any] = {}  # of inputs, outputs and classes, if the model has them
        self.drops_units = False  # whether a layer has fewer units than it has in the model
        self._waiting: Scaling | None = None  # for the next layer

    @property
    def shape(self) -> Shape:
        """Of the last layer so far."""
        return self.layers[-1].shape if self.layers else self.inputs.shape

    @property
    def units(self) -> int:
        return prod(self.shape)

    @property
    def width(self) -> int:
        """How many values the next step takes."""
        return len(self._waiting.columns) if self._waiting else self.units

    @property
    def is_open(self) -> bool:
        """Whether the last layer can take an activation."""
        return bool(self.layers) and self.layers[-1].is_open and not self._waiting

    @property
    def has_rows(self) -> bool:
        """Whether the last layer is tokens or nodes × features."""
        return bool(self.layers) and len(self.shape) == 2 and self.inputs.first_axis != "channels"

    @property
    def ends_in_vector(self) -> bool:
        return bool(self.layers) and self.layers[-1].kind is Dense and len(self.shape) == 1

    def arrange(self, numbers: Any, what: str, first_axis: str) -> None:
        """The layer `what` takes the values as these numbers show. The first gives the inputs their shape."""
        if self.inputs.layout.is_guess:
            refuse(f"{what}, on an input of unknown shape,", "Give every size of one example.", Misfit)
        if self.width != self.units:
            self._refuse_waiting(what)
        if self.layers and numbers.shape != self.shape:
            refuse(
                f"reshaping the {shape_text(self.shape)} values of layer {len(self.layers)} "
                f"to {shape_text(numbers.shape)} for {what}",
                "Feed it the inputs, or another layer's output as it is.",
            )
        if not is_in_order(numbers) and (self.layers or not is_turned(numbers)):
            refuse(f"reordering the values before {what}", f"Keep them in order, {first_axis} first.")
        if not self.layers:
            self.notes += self.inputs.arrange(numbers, first_axis)
            if waiting := self._waiting:
                order = numbers.ravel() - 1
                self._waiting = replace(waiting, factor=waiting.factor[order], offset=waiting.offset[order])

    def dense(self, weights: Any, bias: Any, what: str) -> None:
        _require_floats(weights, what)
        self.flatten()
        if self._waiting:
            weights, bias = self._waiting.into_dense(weights, bias, self.units)
        self._append(Draft(Dense, (len(weights),), weights, bias))

    def dense_on_rows(self, weights: Any, what: str) -> None:
        _require_floats(weights, what)
        layer = Draft(Dense, (self.shape[0], len(weights)), weights)
        if self._waiting:
            scaling = self._waiting.along(self.shape, 1) or self._refuse_waiting(what)
            layer.weights, layer.bias = scaling.into_dense(weights, None, self.shape[1])
        if self.layers and self.layers[-1].awaits_weights:
            layer = replace(self.layers.pop(), shape=layer.shape, weights=layer.weights, bias=layer.bias)
        self._append(layer)

    def convolve(self, layer: Draft, what: str) -> None:
        _require_floats(layer.weights, what)
        if self._waiting and self._waiting.offset.any() and layer.settings["padding"]:
            self._keep_norm()
            if self._waiting:
                step = f"{self._waiting.names[-1]}, which shifts the values of {what}"
                remedy = "Apply it to the data, put it right after a convolution, or leave the padding off."
                refuse(f"{step} but not the zeros of its padding,", remedy)
        if self._waiting:
            scaling = self._waiting.along(self.shape, 0) or self._refuse_waiting(what)
            layer.weights, layer.bias = scaling.into_kernels(layer.weights, layer.bias)
        self._append(layer)

    def add(self, layer: Draft, what: str) -> None:
        """A layer that nothing can be folded into."""
        self._keep_norm()
        if self._waiting:
            self._refuse_waiting(what)
        self.layers.append(layer)

    def take_back(self) -> Draft | None:
        """The last layer, if it is a dense one that may become a part of the next."""
        is_loose = self.is_open and self.layers[-1].kind is Dense and self.layers[-1].is_free
        return self.layers.pop() if is_loose else None

    def flatten(self) -> None:
        """A vector stays as it is."""
        if len(self.shape) > 1:
            self.layers.append(Draft(Flatten, (self.units,)))

    def keep(self, what: str) -> int:
        """The skip connection `what` starts here. Returns the layer's number, or 0 for the inputs."""
        self._keep_norm()
        if self._waiting:
            start = f"{what}, a skip connection that starts after {self._waiting.names[-1]},"
            refuse(start, "Add a layer's output as it is, and apply any positional encoding to the data.")
        if self.layers:
            self.layers[-1].is_kept = True
        return len(self.layers)

    def skip(self, start: int, what: str) -> None:
        """Adds the output of the layer that `keep` numbered so."""
        self._keep_norm()
        layer = self.layers[-1]
        if self._waiting:
            remedy = "Put that step before the layer's activation."
            refuse(f"{what}, a skip connection that ends after {self._waiting.names[-1]},", remedy)
        start = self._in_shape_of_last(start, what)
        if layer.kind is Graph and layer.awaits_weights and start == len(self.layers) - 1:  # A X + X
            layer.mixing = layer.mixing + np.eye(len(layer.mixing), dtype=layer.mixing.dtype)
        elif layer.is_open and layer.skip is None:
            layer.skip = start
        elif layer.skip_after is None and not layer.is_kept:
            layer.skip_after = start
        else:
            remedy = "A layer has one output, with one skip before its activation and one after it."
            refuse(f"{what}, a further sum on the output of layer {len(self.layers)},", remedy)

    def scale(self, factor: Any, offset: Any, what: str, step: Scale | None = None) -> None:
        """factor × value + offset. It goes into the layer before if nothing else lies between them."""
        factor, offset = np.broadcast_to(factor, self.width), np.broadcast_to(offset, self.width)
        if self.is_open and self.layers[-1].is_free:
            axis = 1 if self.has_rows else 0
            factors, offsets = per_entry(factor, self.shape, axis), per_entry(offset, self.shape, axis)
            if factors is not None and offsets is not None:
                self._scale_last(factors, offsets, what)
                return
        if not self.layers or (factor != 1).any() or offset.any():
            scaling = Scaling.of(self.width, factor, offset, what)
            self.defer(
                replace(scaling, norm=step.norm, has_gains=np.size(step.factor) > 1) if step else scaling
            )

    def defer(self, scaling: Scaling) -> None:
        """It goes into the next layer."""
        self._waiting = self._waiting.then(scaling) if self._waiting else scaling

    def pick(self, units: Any, what: str) -> None:
        """Only these values go on, in this order."""
        if not self.ends_in_vector or self._waiting or not self.layers[-1].is_free:
            self.defer(Scaling.picking(units, what))
        elif is_joint(self.layers[-1].activation) and sorted(units) != list(range(self.units)):
            if (self.units, len(units)) != (2, 1):
                refuse(f"{what}, which keeps a part of a softmax,", "Keep all of its outputs.")
            self.keep_one_of_two(units[0])
            self._note_folded(what, len(self.layers))
        else:
            self._narrow(units)
            self._note_folded(what, len(self.layers))

    def keep_one_of_two(self, unit: int) -> None:
        """One output of a softmax of two is the sigmoid of the difference of the scores."""
        layer = self.layers[-1]
        if is_joint(layer.activation):
            layer.weights = layer.weights.astype(float) - layer.weights[::-1]
            if layer.bias is not None:
                layer.bias = layer.bias.astype(float) - layer.bias[::-1]
            layer.activation = Activation("sigmoid")
        self._narrow([unit])

    def activate(self, activation: Activation, what: str) -> None:
        if is_linear(activation):
            return
        self._take_lone_weight()
        self._keep_norm()
        if not self.is_open:
            unplaced.refuse_activation(what, self.layers[-1] if self.layers else None, self._waiting)
        self.layers[-1].activation = activation

    def classes(self, labels: Any) -> None:
        """One output stands for the second of two classes."""
        names = [str(label) for label in labels]
        if len(names) == self.units or (len(names), self.units) == (2, 1):
            self.names["output_names"] = names[-self.units :]

    def finish(self) -> None:
        self._take_lone_weight()
        if not self.layers:
            raise SymnetError("the model has no dense layer. Give one that has.")
        self._keep_norm()
        if self._waiting:
            if self.width < self.units and not self.ends_in_vector:
                self._refuse_waiting("the outputs")
            unplaced.refuse_last(self._waiting, self.layers[-1])

    def network(self, **about: Any) -> Network:
        self.finish()
        for number, layer in enumerate(self.layers, 1):
            if layer.kind is Graph and layer.weights is None:
                note = f"mixes the nodes on its own, so layer {number} has the identity as weights."
                self.notes.append(f"{layer.what} {note}")
        given = {key: value for key, value in about.items() if value is not None}
        return sequential(
            self.inputs.shape, [layer.finished() for layer in self.layers], **self.names | given
        )

    def note_dropout(self, what: str) -> None:
        self.notes.append(f"{what} acts only in training, so the network has nothing in its place.")

    def _keep_norm(self) -> None:
        """A BatchNorm that cannot be folded becomes a layer."""
        waiting, inputs = self._waiting, self.inputs
        shape = (
            self.shape
            if self.layers or inputs.first_axis or inputs.layout.is_guess
            else inputs.layout.example
        )
        if not waiting or not (by_channel := waiting.along(shape, 0)):
            return
        if waiting.norm and len(waiting.norm.running_mean) == shape[0]:
            norm = waiting.norm
        elif waiting.has_gains and self.layers and inputs.first_axis == "channels" and len(shape) > 1:
            norm = BatchNorm(
                1e-5,
                running_variance=[1 - 1e-5] * shape[0],
                weights=by_channel.factor,
                bias=by_channel.offset,
            )
            note = f"became a batch_norm, layer {len(self.layers) + 1}, which normalises in training."
            self.notes.append(f"{' and '.join(dict.fromkeys(waiting.names))} {note}")
        else:
            return
        if shape != self.shape:
            inputs.arrange(counted(shape), "channels")
        self.layers.append(Draft.of_norm(norm, shape))
        self._waiting = None

    def _refuse_waiting(self, what: str) -> NoReturn:
        assert self._waiting is not None
        unplaced.refuse_before(self._waiting, self.units, what)

    def _in_shape_of_last(self, start: int, what: str) -> int:
        """The layer `start`, or the flatten layer after it if that has the same values as a vector."""
        shape = self.layers[start - 1].shape if start else self.inputs.shape
        if shape == self.shape:
            return start
        after = self.layers[start]
        if after.kind is Flatten and is_linear(after.activation) and after.shape == self.shape:
            return start + 1
        refuse(
            f"{what}, a skip connection from {shape_text(shape)} values to {shape_text(self.shape)},",
            "Add values of the same shape.",
        )

    def _scale_last(self, factor: Any, offset: Any, what: str) -> None:
        layer = self.layers[-1]
        if layer.bias is None and (factor == 1).all():  # the layer's bias, as a step of its own
            layer.bias = offset
        else:
            layer.scale(factor, offset)
            self._note_folded(what, len(self.layers))

    def _take_lone_weight(self) -> None:
        """With a single input, w × x + b is a dense layer."""
        if self.inputs.count == self.width == 1 and self._waiting and not self.layers:
            bias = self._waiting.offset if self._waiting.offset.any() else None
            self.layers.append(Draft(Dense, (1,), self._waiting.factor[:, None], bias))
            self._waiting = None

    def _narrow(self, units: Any) -> None:
        layer = self.layers[-1]
        self.drops_units |= len(set(units)) < self.units
        layer.shape, layer.weights = (len(units),), layer.weights[units]
        layer.bias = None if layer.bias is None else layer.bias[units]

    def _append(self, layer: Draft) -> None:
        """Whatever was waiting has been folded into `layer`."""
        if self._waiting:
            self._note_folded_in(self._waiting)
        self._waiting = None
        self.layers.append(layer)

    def _note_folded_in(self, scaling: Scaling) -> None:
        if not self.layers:
            self.notes += self.inputs.fold(scaling)
        elif self.layers[-1].kind is Flatten and len(scaling.columns) < self.units:
            self.notes.append(
                f"The values that the model drops have weights of zero in layer {len(self.layers) + 1}."
            )
        for name in scaling.names:
            self._note_folded(name, len(self.layers) + 1)

    def _note_folded(self, what: str, layer: int) -> None:
        self.notes.append(f"{what} was folded into the weights and biases of layer {layer}.")


def _require_floats(weights: Any, what: str) -> None:
    if weights.dtype not in (np.float32, np.float64):
        refuse(f"{what}, with weights of type {weights.dtype},", "Convert the model to float32.")
