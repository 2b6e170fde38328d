"""Cutting a model's steps into blocks, and finding the blocks that spell out an activation."""

from collections.abc import Container
from math import prod
from typing import Any, NoReturn

import numpy as np

from symnet.formats.models import curves
from symnet.formats.models.refusals import refuse
from symnet.formats.models.skips import refuse_join
from symnet.formats.models.steps import (
    Activate,
    Convolve,
    Dense,
    Dropout,
    Move,
    Normalize,
    Pad,
    Pool,
    Product,
    Reduce,
    Scale,
    Skip,
    Step,
    Unknown,
    replayed,
)

# The steps from one value that every path goes through to the next such value. Most blocks are one step.
Block = list[Step]
_NO_ACTIVATION = Dense | Convolve | Pool | Pad | Normalize | Product | Skip | Dropout


def blocks_of(steps: list[Step]) -> list[Block]:
    last_read = {source: at for at, step in enumerate(steps) for source in step.sources}
    blocks: list[Block] = []
    block: Block = []
    needed_until = last_read.get(steps[0], 0)
    for at, step in enumerate(steps[1:], 1):
        block.append(step)
        if needed_until <= at:
            blocks.append(block)
            block = []
        needed_until = max(needed_until, last_read.get(step, 0))
    return blocks


def is_plain(block: Block) -> bool:
    """Whether it is one step with one source, which its action describes."""
    return len(block[-1].sources) == len(block) == 1 and not isinstance(block[0].action, Unknown)


def _may_spell(block: Block) -> bool:
    """Whether it can be part of an activation."""
    return all(step.replay and not isinstance(step.action, _NO_ACTIVATION) for step in block)


def _only_shifts(block: Block) -> bool:
    """A bias of zeros is still a bias, and so no activation starts with one."""
    action = block[0].action
    if isinstance(action, Scale):
        return is_plain(block) and bool(np.all(action.factor == 1))
    return is_plain(block) and isinstance(action, Move)


def spelled_out(ahead: list[Block], own: Any, kept: Container[Step]) -> tuple[Activate, int] | None:
    """The activation that the first few blocks compute, and how many they are. The longest counts.

    `own` is true at one example's entries of their source. No activation goes past a step that is `kept`.
    """
    run: list[Block] = []
    for block in ahead:
        if not _may_spell(block):
            break
        run.append(block)
        if block[-1] in kept:
            break
    activations = sum(isinstance(block[0].action, Activate) for block in run)
    if (all(map(is_plain, run)) and activations < 2) or _only_shifts(run[0]):
        return None
    probes = [{run[0][0].sources[0]: _holding(row, own)} for row in curves.probe_rows(own.sum())]
    found = None
    for length, block in enumerate(run, 1):
        try:
            with np.errstate(all="ignore"):
                for values in probes:
                    replayed(block, values)
        except Exception:  # the library's own; steps that fail on other values are no activation
            break
        results = [np.asarray(values[block[-1]]) for values in probes]
        if any(result.size != own.size for result in results):
            break
        curve = np.array([result.ravel()[own.ravel()] for result in results], dtype=float)
        if action := curves.recognized(curve):
            found = action, length
    return found


def _holding(row: Any, own: Any) -> Any:
    values = np.zeros(own.shape)
    values[own] = row
    return values


def refuse_block(block: Block) -> NoReturn:
    last = block[-1]
    names = list(dict.fromkeys(step.what for step in block))
    joins = [step for step in block if len(set(step.sources)) > 1]
    entrywise = _may_spell(block) and prod(last.shape) == prod(block[0].sources[0].shape)
    side_by_side = sum(prod(source.shape) for source in last.sources) == prod(last.shape)
    if joins and (side_by_side or not entrywise):
        refuse_join(joins[-1], block)
    if len(block) > 1 and any(
        isinstance(step.action, Reduce) and step.action.how == "mean" for step in block
    ):
        refuse(f"the function made of {', '.join(names)}", "For a layer norm, use the library's own layer.")
    words = last.action if isinstance(last.action, Unknown) else Unknown()
    if len(names) > 1 or (len(last.sources) > len(set(last.sources)) and not words.detail):
        what = f"the function made of {', '.join(names)}, which is none of symnet's activations,"
        refuse(what, "See the activations with: symnet list")
    refuse(last.what + words.detail, words.remedy)
