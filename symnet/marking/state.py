"""Whether a function's answer depends on the calls before it."""

from dataclasses import dataclass
from typing import Any

from symnet.marking.attempts import Attempt, shown
from symnet.marking.causes import Cause, agree
from symnet.marking.holdings import Holdings
from symnet.marking.names import Part
from symnet.marking.program import Program, Raised
from symnet.marking.task import TOLERANCE, Batch
from symnet.marking.wording import listed

_STATE = "state kept between calls"


@dataclass(frozen=True)
class Unsteady:
    problem: str
    cause: Cause | None = None
    details: tuple[str, ...] = ()


def _answer(attempt: Attempt, program: Program, batch: Batch) -> list[Any]:
    result = program.call(attempt.part, attempt.guess.call, batch.x, batch.y)
    return [] if isinstance(result, Raised) else attempt.guess.reading.of(result)


def _is_right(attempt: Attempt, found: list[Any], batch: Batch) -> bool:
    return max(attempt.task.errors(attempt.part, found, attempt.right(batch))) <= TOLERANCE


def _adds_up(attempt: Attempt, batch: Batch, calls: list[list[Any]], changed: list[int]) -> bool:
    """Whether each call adds the same again: the first answer, or the right one for some loss."""
    task, (first, second, third) = attempt.task, calls
    if any(len({own[n].shape for own in calls}) > 1 for n in changed):
        return False
    steps = [[after[n] - before[n] for n in changed] for before, after in ((first, second), (second, third))]
    amounts = [first, *(task.right(attempt.part, own, batch) for own in task.objectives(attempt.part))]
    return any(all(agree(step, [own[n] for n in changed]) for step in steps) for own in amounts)


def _repeated(attempt: Attempt, program: Program, held: Holdings) -> Unsteady | None:
    batch = attempt.task.trials(attempt.part)[0]
    if program.can_restart:
        program.start()
    calls = [_answer(attempt, program, batch) for _ in range(3)]
    if any(len(own) != len(attempt.labels) or any(array is None for array in own) for own in calls):
        return None
    pairs = enumerate(zip(calls[0], calls[1], strict=True))
    changed = [n for n, (a, b) in pairs if a.tobytes() != b.tobytes() and not agree([a], [b])]
    if not changed:
        return None
    cause = None
    if lost := sorted(held.intact - program.holdings(attempt.part).intact):
        cause = Cause(_STATE, f"the call changes {listed(lost)}, which it should only read")
    elif _adds_up(attempt, batch, calls, changed):
        which = listed(attempt.labels[n] for n in changed)
        what = "the outputs" if attempt.part is Part.FORWARD else f"the gradients of {which}"
        cause = Cause(_STATE, f"{what} are added up across calls, and need to start from 0 in each")
    details: tuple[str, ...] = ()
    if _is_right(attempt, calls[0], batch) and program.can_restart:
        details = ("The first call is right.",)
    elif cause and not lost and _is_right(attempt, [b - a for a, b in zip(*calls[:2], strict=True)], batch):
        details = ("What each call adds is right.",)
    return Unsteady("the same input gives another answer each time", cause, details)


def _after_others(attempt: Attempt, program: Program) -> Unsteady | None:
    if not program.can_restart or attempt.first_failure == 0:
        return None
    batch = attempt.results[attempt.first_failure][0]
    program.start()
    if not _is_right(attempt, _answer(attempt, program, batch), batch):
        return None
    return Unsteady(
        "the answer depends on the calls before it",
        Cause(_STATE, "something from an earlier call is used again"),
        (f"{shown(attempt.part, batch)} is right as the first call, and fails after others.",),
    )


def unsteadiness(attempt: Attempt, program: Program, held: Holdings) -> Unsteady | None:
    """`held` is what the program held before it was called."""
    return _repeated(attempt, program, held) or _after_others(attempt, program)
