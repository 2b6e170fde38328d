"""Walking a graph from its input to one output, and gathering the steps into a stack of layers."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from symnet.formats.models import channels, rows
from symnet.formats.models.attention import attend, is_attention
from symnet.formats.models.blocks import Block, blocks_of, is_plain, refuse_block, spelled_out
from symnet.formats.models.places import Places, counted, is_in_order
from symnet.formats.models.refusals import Misfit, refuse
from symnet.formats.models.skips import with_skips
from symnet.formats.models.stack import Stack
from symnet.formats.models.steps import (
    Activate,
    Convolve,
    Dense,
    Dropout,
    Graph,
    Move,
    Normalize,
    Pad,
    Pool,
    Reduce,
    Scale,
    Skip,
    Step,
    replayed,
)
from symnet.model.activations import is_joint
from symnet.model.kinds import shape_text
from symnet.model.numbers import Floats

_LONGEST_SPELLING = 12  # of an activation, in blocks


class Chain:
    """The layers that lead to one output."""

    def __init__(self, graph: Graph, end: Step) -> None:
        self.layout, self.end = graph.layout, end
        self.stack = Stack(graph.layout)
        self.logarithm: Step | None = None  # the step that gives the logarithm of the network's outputs
        self._places = Places.in_order(graph.layout.first())  # in the value reached so far
        self._reordered_by = "Flattening with the channels last"  # unless a step changes their order
        self._padded_by = ""  # a step whose zeros the next convolution takes as its padding
        self._lining_up: list[str] = []  # the steps that flatten the inputs
        self._steps = with_skips(graph.leading_to(end))
        self._skips = {step.action.start: step for step in self._steps if isinstance(step.action, Skip)}
        self._kept: dict[Step, tuple[int, Places]] = {}  # where a skip starts: the layer, and its places
        blocks, at, value = blocks_of(self._steps), 0, graph.steps[0]
        while at < len(blocks):
            if value in self._skips:
                self._kept[value] = self.stack.keep(self._skips[value].what), self._places
            at += self._take_from(blocks[at : at + _LONGEST_SPELLING])
            value = blocks[at - 1][-1]
        self._finish()

    def outputs(self, run: Callable[[Any], Any], x: Floats) -> Floats:
        """What the network should give for each row, from a `run` of the model on an array in its layout."""
        found = [np.asarray(run(self.layout.filled(x[at:]))) for at in range(len(x))]
        return self.comparable(np.array([values.ravel()[self._places.own.ravel()] for values in found]))

    def comparable(self, outputs: Any) -> Floats:
        """From the model's outputs, examples first."""
        outputs = np.asarray(outputs, dtype=float).reshape(len(outputs), -1)
        if not is_in_order(self._places.order + 1):
            outputs = outputs[:, np.argsort(self._places.order)]
        return np.exp(outputs) if self.logarithm else outputs

    def _finish(self) -> None:
        stack = self.stack
        self._require_unpadded()
        if self._is_flat() and stack.layers:
            stack.flatten()
        stack.finish()
        if len(stack.inputs.shape) == 1:
            note = "{} only lines the inputs up: give the network one flat row per example."
            stack.notes[:0] = map(note.format, self._lining_up)
        if not is_in_order(self._places.order + 1):
            stack.notes.append(
                f"The network gives its {shape_text(stack.shape)} outputs in PyTorch's layout, "
                f"{stack.inputs.first_axis} first. The model gives them in another order."
            )

    def _take_from(self, ahead: list[Block]) -> int:
        """Takes the next block, or as many as spell an activation. Returns how many."""
        block = ahead[0]
        if self.logarithm and not isinstance(block[-1].action, Move):
            what = f"{self.logarithm.what}, a logarithm that {block[0].what} goes on from,"
            refuse(what, "Only the model's last step may be one.")
        if len(block) > 1 or not isinstance(block[0].action, Move | Pad | Convolve | Pool):
            self._require_unpadded()
        if spelled := spelled_out(ahead, self._places.own, self._skips):
            action, length = spelled
            last = ahead[length - 1][-1]
            self._activate(action, last)
            self._places = self._places.reshaped(last.shape)
            return length
        if is_attention(block):
            self._places = attend(self.stack, self._places, block)
        elif is_plain(block):
            self._take(block[0])
        else:
            refuse_block(block)
        return 1

    def _take(self, step: Step) -> None:
        match step.action:
            case Dense() as dense:
                self._dense(dense, step)
            case Convolve() | Pool() as sliding:
                self._places = channels.slide(self.stack, self._places, sliding, step, self._padded_by)
                self._padded_by = ""
            case Pad():
                assert step.replay is not None
                self._places = Places(np.asarray(step.replay(self._places.numbers)).astype(int))
                self._padded_by = step.what
            case Normalize() as norm:
                self._places = rows.normalize(self.stack, self._places, norm, step)
            case Skip() as skip:
                self._skip(skip, step)
            case Reduce() as reduction:
                self._reduce(reduction, step)
            case Scale() as scale:
                self._scale(scale, step)
            case Activate() as action:
                self._activate(action, step)
            case Move() as move:
                self._move(move, step)
            case Dropout():
                self.stack.note_dropout(step.what)

    def _dense(self, dense: Dense, step: Step) -> None:
        if self._places.is_one_line(dense.axis) and not self._has_rows(dense, step):
            if not is_in_order(self._places.order + 1):
                self.stack.pick(self._places.order, self._reordered_by)
            self._reach(self._places.replaced([dense.axis], counted((1, len(dense.weights)))), step, dense)
            bias = None if dense.bias is None else self._places.each(dense.bias)
            self.stack.dense(dense.weights, bias, step.what)
        else:
            self._reach(rows.multiply(self.stack, self._places, dense, step), step, dense)
            if dense.bias is not None:
                self.stack.scale(1, self._places.each(dense.bias), step.what)
        if dense.activation:
            self.stack.activate(dense.activation, step.what)

    def _has_rows(self, dense: Dense, step: Step) -> bool:
        """Whether a single line is that of a graph's nodes, with one feature each."""
        if self.stack.width == 1 or not rows.may_be_adjacency(dense):
            return False
        if self.stack.layers:
            return self.stack.has_rows
        later = (own.action for own in self._steps[self._steps.index(step) + 1 :])
        following = next((action for action in later if not isinstance(action, Move)), None)
        return isinstance(following, Dense) and following.weights.shape[1] == 1

    def _skip(self, skip: Skip, step: Step) -> None:
        if skip.start not in self._kept:
            refuse(f"{step.what}, a skip connection that starts within an activation,")
        layer, places = self._kept[skip.start]
        values = {skip.start: places.numbers if layer else self.stack.inputs.renumbered(places.numbers)}
        replayed(skip.shortcut, values)
        added = values[(skip.start, *skip.shortcut)[-1]]
        if added.size != prod(step.shape) or self._places.numbers.size != added.size:
            what = f"{step.what}, a skip connection that spreads values out to the shape {step.shape},"
            refuse(what, "Add values of the same shape.", Misfit)
        if not np.array_equal(added.ravel(), self._places.numbers.ravel()):
            refuse(f"{step.what}, a skip connection that reorders its values,", "Add them as they are.")
        self._places = self._places.reshaped(step.shape)
        self.stack.skip(layer, step.what)

    def _reduce(self, reduction: Reduce, step: Step) -> None:
        axes = reduction.axes or range(self._places.numbers.ndim)
        groups = self._places.along(axes)
        if not groups.all():
            refuse(f"{step.what}, over several examples,", "Take it over the values of each.", Misfit)
        places = self._places.replaced(axes, counted((len(groups), *[1] * len(axes))))
        if len(groups) == 1 and reduction.how == "sum" and not self.stack.has_rows:
            self.stack.dense(np.ones((1, self.stack.width)), None, step.what)
        else:
            results = rows.reduce(self.stack, groups.reshape(len(groups), -1), reduction.how, step)
            places = self._places.replaced(axes, results.reshape(-1, *[1] * len(axes)))
        self._places = places.reshaped(step.shape)

    def _scale(self, scale: Scale, step: Step) -> None:
        self._reach(self._places, step)
        factor, offset = self._places.each(scale.factor), self._places.each(scale.offset)
        if not rows.scale_nodes(self.stack, factor, offset):
            self.stack.scale(factor, offset, step.what, scale)

    def _activate(self, action: Activate, step: Step) -> None:
        if action.axis is not None and not self._places.is_one_line(action.axis):
            what = f"{step.what} over dim = {action.axis}"
            if self.stack.has_rows:
                refuse(
                    f"{what}, for each token or node,", "Import a model that returns the scores before it."
                )
            first = "Flatten the values first, and take" if len(self.stack.shape) > 1 else "Take"
            refuse(what, f"{first} it over the units, with dim = -1.")
        if is_joint(action.activation) or (self._is_flat() and not self.stack.is_open):
            self.stack.flatten()
        self.stack.activate(action.activation, step.what)
        if action.logarithm:
            self.logarithm = step
            self.stack.notes.append(
                f"{step.what} gives logarithms. The network ends in a {action.activation.name}, which gives "
                "the probabilities themselves."
            )

    def _move(self, move: Move, step: Step) -> None:
        assert step.replay is not None
        before, self._places = self._places, Places(np.asarray(step.replay(self._places.numbers)).astype(int))
        order, size = self._places.order, self._places.numbers.size
        if not order.size or size * before.order.size != order.size * before.numbers.size:
            refuse(f"{step.what}, which does not treat every example alike,", kind=Misfit)
        if np.array_equal(order, before.order):
            if move.flattens and not self.stack.layers:
                self._lining_up.append(step.what)
        elif self.stack.ends_in_vector or not np.array_equal(np.sort(order), np.arange(self.stack.width)):
            self.stack.pick(order, step.what)
            self._places = Places.in_order(self._places.own)
        else:  # the layer that takes them decides what the order means
            self._reordered_by = step.what

    def _reach(self, places: Places, step: Step, dense: Dense | None = None) -> None:
        numbers = np.moveaxis(places.numbers, dense.axis, dense.result_axis) if dense else places.numbers
        if numbers.size != prod(step.shape):
            what = f"{step.what}, which spreads values of shape {numbers.shape} out to {step.shape},"
            refuse(what, "Give its constant one number for each unit.", Misfit)
        self._places = Places(numbers.reshape(step.shape))

    def _require_unpadded(self) -> None:
        if self._padded_by:
            refuse(f"{self._padded_by}, which pads for no convolution,", "Pad right before a convolution.")

    def _is_flat(self) -> bool:
        """Whether the model holds each example's values as a vector."""
        return bool(self._places.numbers.ndim <= (1 if self.layout.axis is None else 2))
