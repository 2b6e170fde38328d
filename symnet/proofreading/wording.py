"""The words of a finding."""

from dataclasses import replace

from symnet.proofreading.edits import Edit
from symnet.proofreading.printing import latex
from symnet.proofreading.readings import Choice
from symnet.proofreading.tape import ancestors
from symnet.proofreading.tree import Kind, Slot, negated
from symnet.proofreading.trials import Outcome, differing
from symnet.proofreading.world import ANY_LAYER, LETTER_STEP, Index

MAX_VALUES = 8


def _slot(index: Index) -> Slot:
    if isinstance(index, str):
        return Slot(index)
    return Slot("l", index - ANY_LAYER) if abs(index - ANY_LAYER) < 5 else Slot("", index % LETTER_STEP)


def _slots(indices: tuple[Index, ...]) -> tuple[Slot, ...]:
    return tuple(map(_slot, indices))


def counterexample(outcome: Outcome) -> str:
    """The smallest part of it: the indices, the values if they are few, and one entry of each side."""
    if outcome.reason:
        return outcome.reason
    left, right = outcome.values
    place = differing(left, right) or 0
    a, b = left.entries[place], right.entries[place]
    world = outcome.world
    given = [f"{letter} = {value % LETTER_STEP}" for letter, value in outcome.indices.items() if value != ANY_LAYER]
    inputs = ancestors([a, b]) | {a, b}
    free = [(scalar, *found) for scalar, found in world.free.items() if scalar in inputs]
    if len(free) <= MAX_VALUES and Choice.ANY_LOSS not in world.reading:
        for scalar, symbol, address in free:
            entry = replace(symbol, upper=_slots(address.upper), lower=_slots(address.lower), bold=False, label_is_lowered=False)
            given.append(f"{latex(entry)} = {scalar.value:.3g}")
    else:
        given.append(f"random values in layers of {world.width}")
    row, column = divmod(place, left.columns)
    entry = ("", f" in entry {place + 1}", f" in entry ({row + 1}, {column + 1})")[left.rank]
    return f"with {', '.join(given)}, the left side is {a.value + 0:.4g} and the right side {b.value + 0:.4g}{entry}"


def fix(edit: Edit) -> str:
    old, new = edit.old, edit.new
    if new == negated(old) and old.kind is Kind.CASES:
        return "Change the sign of every case."
    return f"Write {latex(new)} for {latex(old)}."
