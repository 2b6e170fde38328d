"""Where wrong numbers first go wrong, and which are right."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from symnet.marking import dense
from symnet.marking.attempts import Attempt
from symnet.marking.causes import agree, relation
from symnet.marking.names import Part
from symnet.marking.wording import layers_named, listed, sentence
from symnet.model.network import is_dense_chain


def problem_of(attempt: Attempt) -> str:
    if attempt.raised and not attempt.wrong:
        return f"it raised {attempt.raised.text}"
    if attempt.part is Part.FORWARD:
        return "the outputs differ from the network's"
    wrong = [attempt.labels[n] for n in attempt.wrong]
    if len(wrong) == 1:
        return f"the gradient of {wrong[0]} differs"
    if len(wrong) == len(attempt.labels):
        return f"all {len(wrong)} gradients differ: {listed(wrong)}"
    return f"the gradients of {listed(wrong)} differ"


def _arrays_in(result: Any) -> Iterator[np.ndarray]:
    if isinstance(result, np.ndarray):
        yield result
    elif isinstance(result, dict | list | tuple):
        for own in result.values() if isinstance(result, dict) else result:
            yield from _arrays_in(own)


def _layers_of_the_forward_pass(attempt: Attempt) -> Iterator[str]:
    """From the hidden activations, if the function returns them."""
    net = attempt.task.net
    if not is_dense_chain(net) or attempt.raised:
        return
    right = len(net.activations) - 1
    for batch, result in attempt.results:
        returned = [way for own in _arrays_in(result) for way in (own, own.T)]
        hidden = dense.activations(net, batch.x)[:right]
        right = next(
            (k for k, own in enumerate(hidden) if not any(agree([one], [own]) for one in returned)), right
        )
    if right:
        yield f"The activations of {layers_named(range(1, right + 1))}, which it also returns, are right."
    if right and right == len(net.activations) - 1:
        yield f"So it first goes wrong in layer {right + 1}."


def _layers_of_the_gradients(attempt: Attempt) -> Iterator[str]:
    parameters = attempt.task.parameters
    wrong = [parameters[n] for n in attempt.wrong]
    first = [own.label for own in wrong if own.layer == wrong[-1].layer]
    if len({own.layer for own in parameters}) > 1:
        yield f"Going back from the output, it first goes wrong in layer {wrong[-1].layer}: {listed(first)}."
    if (right := [own.label for own in parameters if own not in wrong]) and not attempt.raised:
        yield f"Right: {'the gradient' if len(right) == 1 else 'the gradients'} of {listed(right)}."


def _relations(attempt: Attempt) -> Iterator[str]:
    batches = [batch for batch, _ in attempt.answers]
    labels: dict[str, list[str]] = {}
    for n in attempt.wrong:
        own = attempt.task.parameters[n] if attempt.part is Part.GRADIENTS else None
        right = [attempt.right(batch)[n] for batch in batches]
        with np.errstate(all="ignore"):
            if words := relation(attempt.aligned(n), right, [len(batch.x) for batch in batches], own):
                labels.setdefault(words, []).append(attempt.labels[n])
    for words, names in labels.items():
        subject = listed(names) if len(names) == 1 else f"each of {listed(names)}"
        if attempt.part is Part.GRADIENTS:
            subject = f"the gradient of {subject}"
        yield sentence(f"{subject} {words}")


def details_of(attempt: Attempt, has_cause: bool) -> Iterator[str]:
    if attempt.wrong:
        is_forward = attempt.part is Part.FORWARD
        yield from _layers_of_the_forward_pass(attempt) if is_forward else _layers_of_the_gradients(attempt)
    if not has_cause:
        yield from _relations(attempt)
    if len(attempt.results[attempt.first_failure][0].x) > 1:
        yield "Each example alone is right: it goes wrong on a batch of several."
