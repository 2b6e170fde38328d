"""Finding the convention that a function follows, by trying each on a few batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from symnet.marking.calls import Call, Layout
from symnet.marking.conventions import name_of_inputs, takes_weights
from symnet.marking.holdings import Holdings
from symnet.marking.names import Part
from symnet.marking.program import Contents, Program, Raised
from symnet.marking.readings import Arrays, Reading, gradient_readings, output_readings
from symnet.marking.task import TOLERANCE, Batch, Objective, Task

_ONE_EXAMPLE = {"x", "a", "input", "net_input", "sample", "example"}


@dataclass(frozen=True)
class Guess:
    """`right` and `shaped` are shares of the arrays that the trials should have given."""

    call: Call
    reading: Reading
    objective: Objective
    right: float
    shaped: float
    takes_batches: bool


@dataclass
class Search:
    task: Task
    program: Program
    contents: Contents
    part: Part
    holdings: Holdings
    raised: list[tuple[Call, Raised]] = field(default_factory=list)
    unread: list[tuple[Call, Any]] = field(default_factory=list)  # results in which nothing was found

    def best(self) -> list[Guess]:
        """The guesses that did best, the likeliest first.

        Any code for batches with a wrong axis is right for one example. So code that takes batches is judged
        on batches, and is not tried on single examples.
        """
        calls = self.task.conventions.calls(self.contents, self.part)
        best = self._best_of([own for own in calls if own.layout.is_batch], [])
        if any(own.right == 1 or own.takes_batches for own in best):
            return best
        return self._best_of([own for own in calls if not own.layout.is_batch], best)

    def _best_of(self, calls: Sequence[Call], earlier: Sequence[Guess]) -> list[Guess]:
        guesses = list(earlier)
        for call in calls:
            guesses += self._guesses(call)
            if any(own.right == 1 for own in guesses):
                break
        top = max(((own.right, own.shaped) for own in guesses), default=None)
        return [own for own in guesses if (own.right, own.shaped) == top]

    def _ways(self, call: Call) -> Sequence[bool]:
        """Gradients are laid out like the weights that were given.

        They must also be like weights that are held, if a square one would be updated wrongly in silence.
        """
        if takes_weights(call) or self.contents.functions[self.part].is_given_weights:
            return [call.style.transposed]
        shapes = [np.shape(own.values) for own in self.task.parameters if own.is_weight]
        has_square = any(len(shape) == 2 and shape[0] == shape[1] > 1 for shape in shapes)
        allowed, held = self.task.conventions.allowed.transposed, self.holdings.transposed
        if held is not None and has_square and held in allowed:
            return [held]
        return sorted(allowed, key=lambda way: way != bool(held))

    def _results(self, call: Call, batches: Sequence[Batch]) -> list[Any]:
        """As far as the first exception."""
        results = []
        for batch in batches:
            result = self.program.call(self.part, call, batch.x, batch.y)
            if isinstance(result, Raised):
                self.raised.append((call, result))
                break
            results.append(result)
        return results

    def _readings(self, call: Call, result: Any) -> Iterator[Reading]:
        if self.part is Part.FORWARD:
            return output_readings(result, call.layout)
        return gradient_readings(result, self.task.slots, self._ways(call))

    def _guesses(self, call: Call) -> Iterator[Guess]:
        task, part = self.task, self.part
        batches = task.trials(part) if call.layout.is_batch else task.trials(part)[:1]
        results = self._results(call, batches)
        if not results:
            return
        shapes = [task.right(part, task.asked, batch) for batch in batches]
        total = sum(map(len, shapes))
        read: list[tuple[int, Reading, list[Arrays]]] = []
        for reading in self._readings(call, results[0]):
            found = [reading.of(result) for result in results]
            if any(own is not None for own in found[0]):
                aligned = [task.aligned(part, *pair) for pair in zip(found, shapes, strict=False)]
                read.append((sum(own is not None for each in aligned for own in each), reading, found))
        if not read:
            self.unread.append((call, results[0]))
        most = max((shaped for shaped, _, _ in read), default=0)
        for _, reading, found in (own for own in read if own[0] == most):
            takes_batches = call.layout.is_batch and self._takes_batches(call, found, shapes)
            for objective in task.objectives(part) if most else [task.asked]:
                right = self._share_right(found, batches, objective)
                yield Guess(call, reading, objective, right, most / total, takes_batches)

    def _share_right(self, found: Sequence[Arrays], batches: Sequence[Batch], objective: Objective) -> float:
        """Half for the arrays that are right on one example, and half for those that are on every batch.

        One batch alone may be right by chance: a stray factor of 1/5 is the mean over five examples.
        """
        task, part = self.task, self.part
        rights = (task.right(part, objective, batch) for batch in batches)
        errors = (np.array(task.errors(part, *pair)) for pair in zip(found, rights, strict=False))
        on_one = on_all = next(errors) <= TOLERANCE
        for own in errors if on_one.any() else ():
            on_all = on_all & (own <= TOLERANCE)
        return float(on_one.mean() + on_all.mean() * (len(found) == len(batches))) / 2

    def _takes_batches(self, call: Call, found: Sequence[Arrays], right: Sequence[Sequence[Any]]) -> bool:
        """Whether one array has the right size for every batch.

        Code for one column also runs on several, by chance, and code for batches may raise on all but a batch
        of one. There only the name tells: x is one example, and X many.
        """
        name = name_of_inputs(call)
        if call.layout is Layout.COLUMNS and name in _ONE_EXAMPLE:
            return False
        if len(found) < len(right):
            is_plural = name.startswith("X") or "batch" in name
            return is_plural and all(
                own is not None for own in self.task.aligned(self.part, found[0], right[0])
            )
        fits = [
            {n for n, own in enumerate(arrays) if own is not None and own.size == ours[n].size}
            for arrays, ours in zip(found, right, strict=True)
        ]
        return bool(set.intersection(*fits))
