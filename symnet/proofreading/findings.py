"""Puts what was found into words, once for each slip."""

from dataclasses import replace

from symnet.proofreading.arithmetic import Sum
from symnet.proofreading.blame import Repair
from symnet.proofreading.claims import Script
from symnet.proofreading.edits import Edit, Slip
from symnet.proofreading.printing import latex
from symnet.proofreading.readings import Choice
from symnet.proofreading.report import Finding
from symnet.proofreading.tape import ancestors
from symnet.proofreading.tree import Kind, Node, Slot, Symbol, negated, opaque, summed_letters
from symnet.proofreading.trials import Claim, Outcome, differing
from symnet.proofreading.world import ANY_LAYER, LETTER_STEP, Address, Index

MAX_VALUES = 8  # in a counterexample
MAX_NODES = 12  # of a sum that is quoted whole


class Findings:
    def __init__(self, script: Script) -> None:
        self.by_position: dict[int, Finding] = {}
        self._script = script
        self._edits: list[Edit] = []

    def _add(self, position: int, line: int, message: str, fix: str) -> None:
        origin = self._script.statements[position].origin
        self.by_position.setdefault(position, Finding(origin.file, line, origin.cell, message, fix))

    def add_slip(self, position: int, edit: Edit, evidence: str, side: Node | None = None) -> None:
        line = edit.line or self._script.statements[position].line
        self._add(position, line, f"{edit.slip.value}: {evidence}", _fix(edit, side))

    def add_void(self, position: int, edit: Edit, evidence: str) -> None:
        """A formula that has no meaning. Nothing is held against what it defines."""
        self.add_slip(position, edit, evidence)
        for definition in self._script.definitions.at.get(position, []):
            self._script.corrections[definition] = opaque("a symbol whose definition is wrong")
        self._script.worlds.clear()

    def add_arithmetic(self, position: int, claim: Claim, result: Sum) -> None:
        message = f"the arithmetic is wrong: it comes to {result.computed}, not {result.printed}"
        fix = f"Write {result.computed} for {result.printed}, or correct the numbers before it."
        self._add(position, self._script.statements[position].lines[claim.places[1]], message, fix)

    def add_repair(self, position: int, claim: Claim, repair: Repair) -> None:
        """Later equations are read with the edit made. One that only repeats the slip is not reported."""
        edit, evidence = repair.edit, _counterexample(repair.failure)
        side = claim.places[0 if repair.is_on_the_left else 1]
        if repair.definition:
            evidence = f"it makes line {self._script.statements[position].line} false ({evidence})"
            position, side = repair.definition.position, repair.definition.side
        for definition in self._script.definitions.at.get(position, []):
            if definition.side == side and (claim.is_as_written or repair.definition):
                self._script.corrections[definition] = edit.result
                self._script.worlds.clear()
        repeated = [each.old for each in self._edits if each.slip is edit.slip and each.old.parts]
        self._edits.append(edit)
        if not any(node in repeated for node in edit.old.nodes):
            self.add_slip(position, edit, evidence, self._script.statements[position].sides[side])


def _slot(index: Index) -> Slot:
    if isinstance(index, str):
        return Slot(index)
    return Slot("l", index - ANY_LAYER) if abs(index - ANY_LAYER) < 5 else Slot("", index % LETTER_STEP)


def _entry(symbol: Symbol, address: Address) -> str:
    upper, lower = tuple(map(_slot, address.upper)), tuple(map(_slot, address.lower))
    return latex(replace(symbol, upper=upper, lower=lower, bold=False, label_is_lowered=False))


def _counterexample(failure: Outcome) -> str:
    """The indices, the values if they are few, and one entry of each side."""
    if failure.reason:
        return failure.reason
    left, right = failure.values
    place = differing(left, right) or 0
    a, b = left.entries[place], right.entries[place]
    world, inputs = failure.world, ancestors([a, b]) | {a, b}
    given = [f"{letter} = {n % LETTER_STEP}" for letter, n in failure.indices.items() if n != ANY_LAYER]
    values = [f"{_entry(*name)} = {free.value:.3g}" for free, name in world.free.items() if free in inputs]
    if len(values) > MAX_VALUES or failure.reading & {Choice.ANY_LOSS, Choice.DIFFERENTIALS}:
        values = [f"random values in layers of {world.width}"]
    row, column = divmod(place, left.columns)
    entry = ("", f" in entry {place + 1}", f" in entry ({row + 1}, {column + 1})")[left.rank]
    sides = f"the left side is {a.value + 0:.4g} and the right side {b.value + 0:.4g}{entry}"
    return f"with {', '.join(given + values)}, {sides}" if given or values else sides


def _in_context(edit: Edit, side: Node) -> tuple[Node, Node]:
    """The old and the new, with as much round them as tells the place. A term's sign needs its sum."""
    old, new = found = side, edit.result
    while old is not edit.old:
        changed = [(a, b) for a, b in zip(old.parts, new.parts, strict=False) if a is not b]
        if len(changed) != 1:
            return edit.old, edit.new
        is_a_sign = edit.slip is Slip.SIGN and old.kind is Kind.SUM and changed[0][0] is edit.old
        old, new = changed[0]
        if side.nodes.count(old) == 1 and not (is_a_sign and len(found[0].nodes) <= MAX_NODES):
            found = old, new
    return found


def _fix(edit: Edit, side: Node | None) -> str:
    if edit.old.kind is Kind.CASES and edit.new == negated(edit.old):
        return "Change the sign of every case."
    if edit.old.kind is edit.new.kind is Kind.BIG_SUM and edit.old.parts[0] is edit.new.parts[0]:
        was, now = (" and ".join(summed_letters(total)) for total in (edit.old, edit.new))
        return f"Sum over {now}, not over {was}."
    old, new = _in_context(edit, side) if side else (edit.old, edit.new)
    return f"Write {latex(new)} for {latex(old)}."
