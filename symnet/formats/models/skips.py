"""Finding the sums that are skip connections. Without their shortcuts, the steps are a chain again."""

from dataclasses import replace
from itertools import permutations
from typing import NoReturn

import numpy as np

from symnet.formats.models.refusals import refuse
from symnet.formats.models.steps import (
    Add,
    Convolve,
    Dense,
    Dropout,
    Move,
    Product,
    Scale,
    Skip,
    Step,
    Unknown,
    ancestry,
)


def with_skips(steps: list[Step]) -> list[Step]:
    """`steps` lead from the input to one output. Each skip connection becomes a step with one source."""
    renewed = {steps[0]: steps[0]}
    for step in steps[1:]:
        renewed[step] = _as_skip(replace(step, sources=tuple(renewed[source] for source in step.sources)))
    needed = ancestry(renewed[steps[-1]])
    return [step for step in renewed.values() if step in needed]


def _as_skip(step: Step) -> Step:
    if not isinstance(step.action, Add):
        return step
    for main, start in permutations(step.sources):
        before = ancestry(main)
        shortcut: list[Step] = []
        while start not in before and _keeps_values(start):
            shortcut.insert(0, start)
            start = start.sources[0]
        if start in before and _has_weights(before - ancestry(start)):
            return replace(step, action=Skip(start, tuple(shortcut)), sources=(main,))
    return step


def _keeps_values(step: Step) -> bool:
    if isinstance(step.action, Scale):  # Python's sum starts by adding 0
        return bool(np.all(step.action.factor == 1) and not np.any(step.action.offset))
    return isinstance(step.action, Move | Dropout) and len(step.sources) == 1


def _has_weights(steps: set[Step]) -> bool:
    return any(isinstance(step.action, Dense | Convolve | Product) for step in steps)


def refuse_join(join: Step, steps: list[Step]) -> NoReturn:
    """`join` has several sources, and is no skip connection. `steps` lead to it."""
    if isinstance(join.action, Add):
        left, right = map(ancestry, join.sources)
        shorter = min(right - left, left - right, key=lambda branch: (_has_weights(branch), len(branch)))
        changes = [step for step in steps if step in shorter and not _keeps_values(step)]
        if changes:
            change = "a projection" if _has_weights(shorter) else "a step of its own"
            what = f"{join.what}, a skip connection with {change} ({changes[0].what}),"
            refuse(what, "Add an earlier layer's output as it is.")
        refuse(f"{join.what}, a skip connection around no layer with weights,")
    if isinstance(join.action, Product | Move):
        refuse(f"{join.what}, a join of two branches other than their plain sum or self-attention,")
    if isinstance(join.action, Unknown) and join.action.detail:
        refuse(join.what + join.action.detail, join.action.remedy)
    refuse(f"{join.what}, a skip connection or another join of two branches,")
