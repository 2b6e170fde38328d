"""Which step each tensor holds. Tensors are known by their memory, which views and in-place steps share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from symnet.formats.models.steps import Move, Shape, Step, Unknown

_Window = tuple[Shape, Shape, int]  # a tensor's shape, strides and offset in its memory


def _window(tensor: Any) -> _Window:
    return tuple(tensor.shape), tensor.stride(), tensor.storage_offset()


def _addresses(window: _Window) -> Any:
    shape, strides, offset = window
    addresses = np.full(shape, offset)
    for indices, stride in zip(np.indices(shape, sparse=True), strides, strict=True):
        addresses += indices * stride
    return addresses


@dataclass
class _Memory:
    storage: Any  # kept, so that no other tensor gets its address
    written: _Window  # where the last step wrote
    writer: Step
    views: dict[_Window, Step] = field(default_factory=dict)  # since then


class Tensors:
    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps
        self._memories: dict[int, _Memory] = {}

    def _memory(self, tensor: Any) -> _Memory | None:
        if not hasattr(tensor, "untyped_storage") or "sparse" in str(getattr(tensor, "layout", "")):
            return None
        return self._memories.get(tensor.untyped_storage()._cdata)

    def flows(self, tensor: Any) -> bool:
        """Whether it is a tensor that depends on the input."""
        return self._memory(tensor) is not None

    def read(self, tensor: Any) -> Step:
        memory, window = self._memory(tensor), _window(tensor)
        assert memory is not None
        if window not in memory.views:
            memory.views[window] = self._changed_through_another_view(memory, window)
        return memory.views[window]

    def view(self, tensor: Any, step: Step) -> None:
        """`step` gave this tensor, and wrote nothing."""
        if memory := self._memory(tensor):
            memory.views[_window(tensor)] = step
        else:
            self.write(tensor, step)

    def write(self, tensor: Any, step: Step) -> None:
        storage, window = tensor.untyped_storage(), _window(tensor)
        self._memories[storage._cdata] = _Memory(storage, window, step, {window: step})

    def _changed_through_another_view(self, memory: _Memory, window: _Window) -> Step:
        writer, shape = memory.writer, window[0]
        written, wanted = _addresses(memory.written).ravel(), _addresses(window)
        if np.isin(wanted, written).all():
            order = np.argsort(written)
            places = order[np.searchsorted(written, wanted, sorter=order)]
            step = Step(writer.what, Move(), (writer,), shape, lambda a: np.ravel(a)[places], writer.real)
        else:
            words = Unknown(", in place on a part of a tensor,", "Treat all units of a layer alike.")
            step = Step(writer.what, words, (writer,), shape)
        self._steps.append(step)
        return step
