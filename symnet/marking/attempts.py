"""A function's answers to all test batches under one guess, held against the right ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from symnet.marking.causes import Answers
from symnet.marking.names import Part
from symnet.marking.program import Program, Raised
from symnet.marking.readings import Arrays, summary
from symnet.marking.search import Guess
from symnet.marking.task import TOLERANCE, Batch, Task, differences, scale_of
from symnet.marking.wording import rows_shown
from symnet.model.losses import LOSSES
from symnet.model.numbers import Floats


def wants_classes(task: Task, part: Part, guess: Guess) -> bool:
    """Whether the targets must be one-hot."""
    as_numbers = guess.call.flat_targets and task.net.sizes[-1] > 1
    return part is Part.GRADIENTS and (as_numbers or LOSSES[guess.objective.loss].partner is not None)


def results_of(task: Task, program: Program, part: Part, guess: Guess) -> list[tuple[Batch, Any]]:
    """As far as the first exception. One batch comes twice, which shows state that is kept."""
    every = task.tests(part, wants_classes(task, part, guess))
    batches = [own for own in every if guess.call.layout.is_batch or len(own.x) == 1]
    results = []
    for batch in [*batches, batches[-1]]:
        results.append((batch, program.call(part, guess.call, batch.x, batch.y)))
        if isinstance(results[-1][1], Raised):
            break
    return results


def answers_in(results: list[tuple[Batch, Any]], guess: Guess) -> Answers:
    return [(batch, guess.reading.of(own)) for batch, own in results if not isinstance(own, Raised)]


def shown(part: Part, batch: Batch) -> str:
    inputs = f"X = {rows_shown(batch.x)}"
    return inputs if part is Part.FORWARD else f"{inputs}, Y = {rows_shown(batch.y)}"


@dataclass(frozen=True)
class Attempt:
    task: Task
    part: Part
    guess: Guess
    results: list[tuple[Batch, Any]]
    answers: Answers  # what the guess reads in those results

    def right(self, batch: Batch) -> list[Floats]:
        return self.task.right(self.part, self.guess.objective, batch)

    @property
    def raised(self) -> Raised | None:
        last = self.results[-1][1]
        return last if isinstance(last, Raised) else None

    @cached_property
    def errors(self) -> Floats:
        """A row for each answer, and a column for each array."""
        rows = [self.task.errors(self.part, found, self.right(batch)) for batch, found in self.answers]
        return np.reshape(rows, (len(rows), len(self.labels)))

    @property
    def labels(self) -> list[str]:
        return ["the output"] if self.part is Part.FORWARD else [own.label for own in self.task.parameters]

    @property
    def passes(self) -> bool:
        from_last = reversed(self.answers)  # the large batches, on which most fail
        errors = (self.task.errors(self.part, found, self.right(batch)) for batch, found in from_last)
        return not self.raised and all(max(own) <= TOLERANCE for own in errors)

    @property
    def wrong(self) -> list[int]:
        """The arrays that are, on any batch."""
        return np.flatnonzero((self.errors > TOLERANCE).any(axis=0)).tolist()

    @property
    def first_failure(self) -> int:
        return int(np.append((self.errors > TOLERANCE).any(axis=1), True).argmax())

    def aligned(self, index: int) -> Arrays:
        """One array, from every answer."""
        return [
            self.task.aligned(self.part, found, self.right(batch))[index] for batch, found in self.answers
        ]

    def example(self) -> str:
        at = self.first_failure
        batch, result = self.results[at]
        if isinstance(result, Raised):
            return f"{shown(self.part, batch)}: it raised {result.text}"
        index = int(np.flatnonzero(self.errors[at] > TOLERANCE)[-1])  # the nearest to the output
        return f"{shown(self.part, batch)}: {self._difference(at, index)}"

    def _difference(self, at: int, index: int) -> str:
        batch, found = self.answers[at]
        every, own = self.right(batch), self.aligned(index)[at]
        right, raw = every[index], found[index] if found else None
        of = "" if self.part is Part.FORWARD else f" for {self.labels[index]}"
        if raw is None:
            return f"it returned {summary(self.results[at][1])}, with no array of numbers{of}"
        is_matrix = self.part is Part.FORWARD or self.task.parameters[index].is_weight
        order = slice(None, None, -1 if self.guess.reading.is_turned and is_matrix else 1)
        if own is None:
            return f"got shape {raw.shape[order]}{of}, expected {right.shape[order]}"
        worst = np.unravel_index(differences(own, right, scale_of(every)).argmax(), right.shape)
        place = [int(n) + 1 for n in worst]
        if self.part is Part.GRADIENTS:
            where = f"{of}, entry {', '.join(map(str, place[order] if right.ndim == 2 else place))}"
        else:
            where = f" for output {', '.join(map(str, place[1:]))}"
            where += f" of example {place[0]}" if len(own) > 1 else ""
        return f"got {own[worst] + 0:.6g}, expected {right[worst] + 0:.6g}{where}"
