"""Tests one claim, that two formulas are equal: at several points, for its indices, in each reading."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import product

from symnet.proofreading.calculus import Calculus
from symnet.proofreading.definitions import Definition
from symnet.proofreading.evaluation import Scope, Values
from symnet.proofreading.functions import drawn
from symnet.proofreading.grids import Grid
from symnet.proofreading.readings import SPECIAL_CASES, Choice, Reading, extended
from symnet.proofreading.tree import Kind, Mismatch, Node, Undecided, contains, symbols, walk
from symnet.proofreading.world import ANY_LAYER, Context, Indices, NoSuchOutput, OutOfRange

POINTS = 2
POINTS_WITH_KINKS = 8  # a ReLU that is off hides all behind it
MAX_ASSIGNMENTS = 12
MAX_READINGS = 24


Worlds = dict[tuple[Reading, int], Calculus]


class Verdict(Enum):
    HOLDS = auto()
    FAILS = auto()
    UNDECIDED = auto()


@dataclass(frozen=True)
class Claim:
    left: Node
    right: Node
    places: tuple[int, int] = (1, 1)  # of the two among the equation's sides
    is_left_proven: bool = False  # it equals an earlier side

    @property
    def is_as_written(self) -> bool:
        """If not, the left side is what the right one should be."""
        return self.places[0] != self.places[1]


@dataclass
class Outcome:
    verdict: Verdict
    world: Calculus
    reason: str = ""  # why it is undecided, or which shapes do not fit
    indices: Indices = field(default_factory=dict)
    values: tuple[Grid, ...] = ()  # of the two sides where they differ
    used: list[Definition] = field(default_factory=list)  # outside what is differentiated
    left_used: list[Definition] = field(default_factory=list)

    @property
    def reading(self) -> Reading:
        return self.world.reading

    @property
    def signature(self) -> object:
        return (
            self.verdict,
            self.reason,
            tuple(round(entry.value, 9) for side in self.values for entry in side.entries),
        )

    def differs_from(self, parent: "Outcome") -> bool:
        """Whether this reading got anywhere that its parent did not."""
        is_worse = bool(self.reason) and not parent.reason and len(self.values) < len(parent.values)
        return self.signature != parent.signature and not is_worse


def holds(outcomes: list[Outcome]) -> bool:
    return bool(outcomes) and outcomes[-1].verdict is Verdict.HOLDS


def differing(left: Grid, right: Grid) -> int | None:
    """The place of the first entry that differs."""
    if left.shape != right.shape and (left.rank != 1 or left.shape != right.shape[::-1]):
        if not right.rank and not right.only.value and not any(entry.value for entry in left.entries):
            return None
        raise Mismatch("the two sides have different shapes")
    for place, (a, b) in enumerate(zip(left.entries, right.entries, strict=True)):
        if not math.isfinite(a.value + b.value):
            raise ArithmeticError
        if not math.isclose(a.value, b.value, rel_tol=1e-7, abs_tol=1e-13):
            return place
    return None


class Bench:
    """The worlds in which the equations at one place in a document are tested."""

    def __init__(self, context: Context, corrections: dict[Definition, Node], worlds: Worlds) -> None:
        self.context = context
        self.corrections = corrections
        self._worlds = worlds  # they are kept from one equation to the next, for as long as they are valid
        self._kept: dict[Calculus, Values] = {}

    @property
    def position(self) -> int:
        return self.context.position

    def corrected(self, definition: Definition, body: Node) -> "Bench":
        is_forward = any(definition in world.forward.definitions for world in self._worlds.values())
        return Bench(self.context, self.corrections | {definition: body}, {} if is_forward else self._worlds)

    def world(self, reading: Reading, point: int) -> Calculus:
        if (reading, point) not in self._worlds or not self._worlds[reading, point].move_to(self.context):
            self._worlds[reading, point] = Calculus(self.context, reading, point, self.corrections)
        world = self._worlds[reading, point]
        world.corrections = self.corrections
        world.start_over()
        world.backward.choices.clear()
        return world

    def could_hold(self, claim: Claim, failure: Outcome) -> bool:
        """A quick test, at the very place where a similar claim failed."""
        world = self.world(failure.reading, failure.world.point)
        if Choice.ANY_LOSS not in failure.reading:  # an edit may choose another loss
            world.kept = self._kept.setdefault(world, {})
        try:
            return _at_point(claim, world, failure.indices).verdict is Verdict.HOLDS
        except (Undecided, ArithmeticError, ValueError):
            return False
        finally:
            world.kept = None

    def mends(self, claim: Claim, failure: Outcome) -> bool:
        """Not by making a derivative vanish."""
        if not self.could_hold(claim, failure):
            return False
        outcome = self.test(claim, failure.reading)
        return outcome.verdict is Verdict.HOLDS and all(outcome.world.backward.is_linked.values())

    def outcomes(self, claim: Claim, first: list[Reading], most: int = MAX_READINGS) -> list[Outcome]:
        """In the readings given, then in those that depart from them in ways that could matter.

        If the claim holds in one, that is the last.
        """
        has_wholes = any(symbol.rank for symbol in symbols(claim.left, claim.right))
        unfit = {Choice.LETTERS_NAME_LAYERS} if has_wholes else set()
        needless = _needless(claim) | unfit
        readings = dict.fromkeys(reading - SPECIAL_CASES - unfit for reading in first)
        waiting: deque[tuple[Reading, Outcome | None]] = deque(readings.items())
        found: list[Outcome] = []
        while waiting and len(found) < most and not holds(found):
            reading, parent = waiting.popleft()
            outcome = self.test(claim, reading)
            found.append(outcome)
            if parent and not outcome.differs_from(parent):
                continue
            for choice in sorted(outcome.world.mattered - needless):
                if extended(reading, choice) not in readings:
                    readings[extended(reading, choice)] = None
                    waiting.append((extended(reading, choice), outcome))
        return found

    def test(self, claim: Claim, reading: Reading) -> Outcome:
        """It holds if it does at every point where it has a value, and is not 0 = 0 at all of them."""
        held: list[Outcome] = []
        for point in range(POINTS_WITH_KINKS):
            has_kinks = any(outcome.world.tape.has_kinks for outcome in held) and self.context.is_backward
            if len(held) >= POINTS and not has_kinks and any(outcome.values for outcome in held):
                break
            world = self.world(reading, point)
            try:
                outcome = _at_point(claim, world)
            except Undecided as error:
                return Outcome(Verdict.UNDECIDED, world, str(error))
            except (ArithmeticError, ValueError):
                continue
            if outcome.verdict is Verdict.FAILS:
                world.backward.choices |= self._worlds[reading, 0].mattered
                return outcome
            held.append(outcome)
        says_zero = Node(Kind.NUMBER, text="0") in (claim.left, claim.right)
        if held and (says_zero or any(outcome.values for outcome in held)):
            return held[0]
        return Outcome(Verdict.UNDECIDED, world, "both sides are 0, or have no value")


def _needless(claim: Claim) -> set[Choice]:
    """Readings that would only hide a slip: σ′(a) is σ′(z) for a ReLU, and δ_kj tells both cases."""
    found = {Choice.EXACT_SHAPES}
    if any(
        symbol.primes
        for node in walk(claim.right)
        if node.kind is Kind.CALL
        for symbol in symbols(node.parts[0])
    ):
        found.add(Choice.RELU)
    has_kronecker = any(
        symbol.text == r"\delta" and len(symbol.lower) == 2 for symbol in symbols(claim.right)
    )
    has_kronecker |= any(node.kind is Kind.COMPARISON and node.text == "=" for node in walk(claim.right))
    if has_kronecker or contains(claim.right, Kind.CASES):
        found |= SPECIAL_CASES
    return found


def _assignments(claim: Claim, world: Calculus, is_implied: bool) -> list[Indices]:
    naming = world.naming
    sides = (claim.left,) if is_implied else (claim.left, claim.right)
    letters = (
        set().union(*[side.free_letters for side in sides]) - world.context.fixed_letters - naming.last_layers
    )
    everything = symbols(claim.left, claim.right)
    layers = {slot.letter for symbol in everything for slot in symbol.upper} & naming.layer_letters
    layers |= {slot.letter for symbol in everything for slot in symbol.lower if slot.offset}
    ordered = sorted(letter for letter in letters if naming.is_index(letter))
    if len(ordered) > 5:
        raise Undecided("it has too many indices")
    spans = [
        [ANY_LAYER]
        if letter in layers
        else range(world.first_index(letter), world.first_index(letter) + world.width)
        for letter in ordered
    ]
    every = list(product(*spans))
    if len(every) > MAX_ASSIGNMENTS:
        every = [
            every[0],
            *sorted(every[1:], key=lambda numbers: drawn(world.point, numbers))[:MAX_ASSIGNMENTS],
        ]
    return [dict(zip(ordered, numbers, strict=True)) for numbers in every]


def _at_point(claim: Claim, world: Calculus, only: Indices | None = None) -> Outcome:
    """A claim that holds has `values` unless they were all 0."""
    only_right = claim.right.free_letters - claim.left.free_letters - world.context.fixed_letters
    is_implied = any(map(world.naming.is_index, only_right)) and world.takes(Choice.IMPLIED_SUMS)
    result = Outcome(Verdict.HOLDS, world)
    assignments = _assignments(claim, world, is_implied)
    for indices in [only] if only in assignments else assignments:
        scope = Scope(indices, {})
        if not _is_meant(claim, world, indices):
            continue
        sides: list[Grid] = []

        def evaluate(scope: Scope = scope, sides: list[Grid] = sides) -> None:
            sides[:] = [world.value(claim.left, scope)]
            result.left_used = result.left_used or list(world.backward.definitions)
            sides.append(world.with_implied_sums(claim.right, scope))

        try:
            if Choice.ANY_LOSS in world.reading:
                world.choose_loss(evaluate)
            evaluate()
            world.mind_rows_and_columns(sides)
            place = differing(*sides)
        except Mismatch as error:
            if isinstance(error, NoSuchOutput if sides else OutOfRange):
                continue
            place, result.reason = 0, str(error)
        result.used = list(world.backward.definitions)
        if place is not None:
            return replace(result, verdict=Verdict.FAILS, indices=indices, values=tuple(sides))
        if any(abs(entry.value) > 1e-11 for entry in sides[0].entries):
            result.values = tuple(sides)
    return result


def _is_meant(claim: Claim, world: Calculus, indices: Indices) -> bool:
    """∂y_k/∂z_j = … may be said only of k = j, or only of k ≠ j, in the words round it."""
    derivative = next((node for node in walk(claim.left) if node.kind is Kind.DERIVATIVE), None)
    if derivative is None or world.width == 1:
        return True
    top, bottom = (
        {slot.letter for s in symbols(part) for slot in s.lower} & indices.keys() for part in derivative.parts
    )
    if len(top - bottom) != 1 or not bottom - top:
        return True
    above, below = indices[min(top - bottom)], [indices[letter] for letter in sorted(bottom - top)]
    if world.takes(Choice.FIRST_INDICES_EQUAL):
        return above == below[0]
    if len(below) > 1 and world.takes(Choice.LAST_INDICES_EQUAL):
        return above == below[-1]
    return above not in below or not world.takes(Choice.INDICES_UNEQUAL)
