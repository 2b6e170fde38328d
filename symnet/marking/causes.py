"""Why the numbers are wrong. A cause is named only if it gives the code's own numbers on every batch."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from symnet.marking import dense
from symnet.marking.names import Parameter, Part
from symnet.marking.readings import Arrays
from symnet.marking.task import TOLERANCE, Batch, Objective, Task, differences, scale_of, slots_of
from symnet.model.losses import LOSSES, as_seen_by
from symnet.model.network import is_dense_chain
from symnet.model.numbers import Floats
from symnet.numeric.gradients import by_layer
from symnet.numeric.mistakes import Mistake, Slip, forward_mistakes, gradient_mistakes

Answers = Sequence[tuple[Batch, Arrays]]
_OTHER_LOSSES = (Slip.MISSING_HALF, Slip.EXTRA_HALF, Slip.SUM_FOR_MEAN, Slip.MEAN_FOR_SUM)


@dataclass(frozen=True)
class Cause:
    name: str
    words: str

    def __str__(self) -> str:
        return f"{self.name}: {self.words}"


Candidate = tuple[Cause, Callable[[Batch], list[Floats]]]


def agree(found: Sequence[Floats | None], expected: Sequence[Any]) -> bool:
    """Apart from axes of length 1."""
    if len(found) != len(expected) or not math.isfinite(scale := scale_of(expected)):
        return False
    for own, other in zip(found, map(np.squeeze, expected), strict=True):
        if own is None or own.squeeze().shape != other.shape:
            return False
        if differences(own.squeeze(), other, scale).max() > TOLERANCE:
            return False
    return True


def _of_outputs(task: Task) -> Iterator[Candidate]:
    def outputs(compute: Callable[..., Any], batch: Batch) -> list[Floats]:
        return compute(batch.x)

    for mistake in forward_mistakes(task.net):
        yield Cause(mistake.name, mistake.words), partial(outputs, mistake.compute)
    for name, words, compute in dense.output_mistakes(task.net) if is_dense_chain(task.net) else ():
        yield Cause(name, words), partial(outputs, compute)


def _of_gradients(task: Task, name: str) -> Iterator[Candidate]:
    """Summed over the examples."""
    net, loss = task.net, LOSSES[name]

    def derived(mistake: Mistake, batch: Batch) -> list[Floats]:
        found = mistake.compute(*(own.reshape(len(own), -1) for own in (batch.x, batch.y)))
        if is_dense_chain(net):  # they are in order, and a transposed one must keep its shape
            return found
        return [own.values for own in slots_of(*by_layer(net, found)) if own.values is not None]

    def of_one(rows: slice, batch: Batch) -> list[Floats]:
        one = task.once((batch, rows.start), lambda: Batch(batch.x[rows], batch.y[rows]))
        return task.right(Part.GRADIENTS, Objective(name, "sum"), one)

    def inside(compute: Callable[..., Any], batch: Batch) -> list[Floats]:
        return compute(batch.x, batch.y)

    for mistake in gradient_mistakes(as_seen_by(loss, net), loss, mean=False):
        if mistake.name not in _OTHER_LOSSES:
            yield Cause(mistake.name, mistake.words), partial(derived, mistake)
    for which, rows in (("last", slice(-1, None)), ("first", slice(0, 1))):
        yield Cause("lost examples", f"only the {which} example of a batch counts"), partial(of_one, rows)
    for kind, words, compute in dense.gradient_mistakes(net, loss) if is_dense_chain(net) else ():
        yield Cause(kind, words), partial(inside, compute)


def _candidates(task: Task, part: Part, loss: str) -> list[Candidate]:
    every = _of_outputs(task) if part is Part.FORWARD else _of_gradients(task, loss)
    return task.once(("causes", part, loss), lambda: list(every))


def usual_cause(task: Task, part: Part, objective: Objective, answers: Answers) -> Cause | None:
    def matches(compute: Callable[[Batch], list[Floats]], batch: Batch, found: Arrays) -> bool:
        # Nearly all fail on the first batch that is tried, so only that one is worth remembering.
        is_first = batch is answers[-1][0]
        expected = task.once((compute, batch), lambda: compute(batch)) if is_first else compute(batch)
        share = 1 if part is Part.FORWARD else objective.share(batch.y)
        return agree(found, [np.asarray(own) * share for own in expected])

    with np.errstate(all="ignore"):
        for cause, compute in _candidates(task, part, objective.loss):
            if all(matches(compute, *answer) for answer in reversed(answers)):
                return cause
    return None


def hidden_mistake(task: Task) -> Cause | None:
    """A usual mistake that this network's own numbers would not show, as where its biases are 0."""
    batch = task.tests(Part.FORWARD, classes=False)[-1]
    right = task.right(Part.FORWARD, task.asked, batch)
    for cause, compute in _candidates(task, Part.FORWARD, task.asked.loss):
        is_plain = cause.name in (Slip.MISSING_BIAS, Slip.MISSING_ACTIVATION, Slip.TRANSPOSED)
        if is_plain and agree(task.once((compute, batch), partial(compute, batch)), right):
            return cause
    return None


def _multiple(found: Sequence[Floats], of: Sequence[Floats]) -> float:
    """The nearest, by least squares."""
    square = sum(float(np.square(own).sum()) for own in of)
    return sum(float((a * b).sum()) for a, b in zip(found, of, strict=True)) / square if square else 0.0


def relation(
    found: Arrays, right: Sequence[Floats], sizes: Sequence[int], own: Parameter | None
) -> str | None:
    """How one array stands to the right one on all batches, which have these `sizes`: "is always 0"."""
    arrays = [one for one in found if one is not None]
    if len(arrays) < len(right):
        return None
    if not all(np.isfinite(one).all() for one in arrays):
        return "holds NaN or infinity"
    if not any(one.any() for one in arrays):
        return "is always 0"
    factor, pairs = _multiple(arrays, right), list(zip(right, sizes, strict=True))
    guesses = {
        "has the wrong sign": [-one for one in right],
        "is divided by the number of examples once too often": [one / n for one, n in pairs],
        "is too large by the number of examples": [one * n for one, n in pairs],
        f"is {factor:.4g} times the right one": [one * factor for one in right],
    }
    if own is not None and own.values is not None:
        extra = [a - b for a, b in zip(arrays, right, strict=True)]
        decay = _multiple(extra, [own.values] * len(extra))
        guesses[f"has {decay:.4g} times {own.label} added, as in weight decay"] = [
            one + decay * own.values for one in right
        ]
        step = _multiple([one - own.values for one in arrays], right)
        guesses[f"is not the gradient, but {own.label} after a step at the rate {-step:.4g}"] = [
            own.values + step * one for one in right
        ]
        if own.values.ndim == 2 and own.values.shape[0] == own.values.shape[1]:
            guesses["is transposed"] = [one.T for one in right]
    return next((words for words, expected in guesses.items() if agree(arrays, expected)), None)
