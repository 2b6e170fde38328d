"""Goes through a document's equations, and judges those that it can."""

from contextlib import suppress
from dataclasses import dataclass, replace

from symnet.proofreading import arithmetic, shapes
from symnet.proofreading.blame import Inquiry
from symnet.proofreading.claims import Script, is_an_identity, is_written_out
from symnet.proofreading.definitions import Definition, Role, is_numeric
from symnet.proofreading.edits import Slip
from symnet.proofreading.findings import Findings
from symnet.proofreading.letters import stray_letter
from symnet.proofreading.readings import OTHER_DEFINITIONS, Choice, OutOfWork, Reading
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import Kind, Symbol, contains, symbols, walk
from symnet.proofreading.trials import MAX_READINGS, Bench, Claim, Outcome, Verdict, holds
from symnet.proofreading.updates import Step, step_of

STEPS_FOR_AN_EQUATION = 16_000
FEWEST_STEPS = 2_500
STEPS_FOR_A_SUSPECT = 100_000
STEPS_FOR_A_DOCUMENT = 2_000_000
_SECOND_TRIES = 4  # that come to nothing, in a document
_EXACT_FOR_A_LOOSE = 2  # with fewer, the document may not care for rows and columns
_PLAIN: Reading = frozenset()
_NARROW: Reading = frozenset({Choice.ONE_WIDE})
_FORMAL: Reading = frozenset({Choice.ONE_WIDE, Choice.DIFFERENTIALS})
_UNSEEN_AT_WIDTH_1 = {Slip.INDEX, Slip.TRANSPOSE, Slip.COUNT}


@dataclass(frozen=True)
class Ruling:
    reason: str = ""  # why the equation was not judged, if it was not
    is_in_doubt: bool = False  # it failed, but is not surely wrong


JUDGED = Ruling()
_A_DEFINITION = Ruling("it is taken as a definition or a given value")
_A_RULE = Ruling("it is a rule of updating, which the document is free to choose")
_IN_DOUBT = Ruling("it does not follow from the definitions, and no small edit mends it", is_in_doubt=True)


class Judge:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.findings = Findings(script)
        self._confirmed: set[Definition] = set()  # a claim that uses it holds
        self._contradicted: set[Definition] = set()  # an earlier formula for its symbol differs
        self._good_guesses: set[str] = set()  # claims held, though an older definition stood in for these
        self._likeliest = [_PLAIN]  # first the readings in which equations last held
        self._allowance = STEPS_FOR_AN_EQUATION
        self._second_tries = _SECOND_TRIES
        self._declared = shapes.declarations(script.statements)
        self._exact: list[Reading] = []  # of each claim with a matrix that held, shapes and all
        self._loose: list[tuple[int, Claim, Reading]] = []  # those that held with a row for a column
        self.rulings = [self._ruling(position) for position in range(len(script.statements))]
        if len(self._exact) >= _EXACT_FOR_A_LOOSE * len(self._loose):
            for loose in self._loose:
                self._hold_to_exact_shapes(*loose)
        for position in self.findings.by_position:
            self.rulings[position] = JUDGED

    def _allow(self, steps: int) -> None:
        self.script.work.allow(min(steps, STEPS_FOR_A_DOCUMENT - self.script.work.done))

    def _ruling(self, position: int) -> Ruling:
        statement, work = self.script.statements[position], self.script.work
        if not statement.sides or not statement.is_equation:
            return Ruling(statement.problem)
        self._allow(self._allowance)
        start = work.done
        try:
            work.step()
            ruling = self._chain(position, statement)
            self._hold_to_shapes(position, statement)
            if ruling is not JUDGED and (stray := stray_letter(statement)):
                self.findings.add_void(position, *stray)
        except (OutOfWork, RecursionError):
            ruling = Ruling("it takes too long to test")
        # Those that follow are likely to be alike: steps that gave a ruling earn more, and others cost some.
        earned = (work.done - start) // 2 * (-1 if ruling.reason else 1)
        self._allowance = min(max(self._allowance + earned, FEWEST_STEPS), STEPS_FOR_AN_EQUATION)
        return Ruling(statement.problem) if statement.problem else ruling

    def _hold_to_shapes(self, position: int, statement: Statement) -> None:
        declared = shapes.in_force(statement, self._declared)
        for side in statement.sides if declared else ():
            if misfit := shapes.misfit(side, declared):
                self.findings.add_slip(position, *misfit)

    def _hold_to_exact_shapes(self, position: int, claim: Claim, reading: Reading) -> None:
        """As the rest of the document is, and in its layout."""
        self._allow(self._allowance)
        bench, readings = self.script.bench(position), dict.fromkeys([reading, *self._exact])
        with suppress(OutOfWork, RecursionError):
            outcomes = [bench.test(claim, own | {Choice.EXACT_SHAPES}) for own in readings]
            if all(outcome.verdict is not Verdict.HOLDS for outcome in outcomes):
                self._blame(bench, claim, self._failures(claim, outcomes[:1]), {Slip.TRANSPOSE})

    def _chain(self, position: int, statement: Statement) -> Ruling:
        """Each side is held against the nearest one before it that has a value."""
        bench, sides = self.script.bench(position), statement.sides
        places = self.script.equal_sides(position)
        rulings: list[Ruling] = []
        proven: set[int] = set()
        if step := step_of(statement):
            rulings.append(self._step(bench, step))
            places = [place for place in places if place > 0]
        for n, place in enumerate(places):
            for earlier in reversed(places[max(n - 3, 0) : n]):
                if position not in self.findings.by_position:
                    claim = Claim(sides[earlier], sides[place], (earlier, place), earlier in proven)
                    rulings.append(self._pair(bench, statement, claim))
                if rulings[-1] is JUDGED:
                    proven.add(place)
                if rulings[-1] is JUDGED or rulings[-1].is_in_doubt:
                    break
        rulings.sort(key=lambda ruling: (not ruling.is_in_doubt, ruling is not JUDGED))
        return rulings[0] if rulings else _A_DEFINITION

    def _step(self, bench: Bench, step: Step) -> Ruling:
        if slip := step.slip(self.script.descends):
            self.findings.add_slip(bench.position, *slip)
            return JUDGED
        if step.is_consistent() and step.change.kind is Kind.NEGATIVE:
            return JUDGED
        if step.gradient or not bench.context.loss:
            return _A_RULE
        slips = {Slip.INDEX, Slip.LAYER, Slip.TRANSPOSE} | ({Slip.SIGN} if self.script.descends else set())
        ruling = self._claim(bench, step.as_claim(bench.context.loss), slips)
        return ruling if ruling is JUDGED else _A_RULE

    def _pair(self, bench: Bench, statement: Statement, claim: Claim) -> Ruling:
        left, right, (first, second) = claim.left, claim.right, claim.places
        is_rough = r"\approx" in statement.relations[first:second]
        if is_numeric(left) and is_numeric(right):
            return self._arithmetic(bench, claim, is_rough)
        is_a_value = is_numeric(left) or is_numeric(right)
        is_rounded = any(node.kind is Kind.NUMBER and "." in node.text for node in walk(left, right))
        if is_a_value and (is_rounded or not contains(left, Kind.DERIVATIVE)):
            return _A_DEFINITION
        if any(self.script.is_introduced(side, bench.position) for side in (left, right)):
            return _A_DEFINITION
        if self.script.may_define_anew(claim, bench.position):
            return self._restatement(bench, claim)
        if unknown := next((node for node in walk(left, right) if node.kind is Kind.OPAQUE), None):
            return _A_DEFINITION if is_a_value else Ruling(f"it has {unknown.text}")
        is_derived = first > 0 or bench.context.is_backward or is_an_identity(claim)
        is_firm = is_derived and not (is_a_value or is_rough or is_rounded or statement.is_conditional)
        # The limits of a product over time are not followed closely enough to blame it.
        is_firm &= not any(contains(side, Kind.BIG_PRODUCT) for side in (left, right))
        slips = set(Slip)
        if not bench.context.is_backward and left.kind is not Kind.CALL:
            slips -= {Slip.SYMBOL, Slip.MISSING, Slip.OPERATOR}
        try:
            ruling = self._claim(bench, claim, slips if is_firm else set())
        except OutOfWork:
            if not is_firm or not self._is_a_suspect(bench, claim, slips):
                raise
            self._second_tries += 1
            self._allow(STEPS_FOR_A_SUSPECT)
            ruling = self._claim(bench, claim, slips)
        return _A_DEFINITION if is_a_value and ruling is not JUDGED else ruling

    def _is_a_suspect(self, bench: Bench, claim: Claim, slips: set[Slip]) -> bool:
        """Whether an edit mends it in the likeliest reading. Then it is worth more steps."""
        if not self._confirmed or not self._second_tries:
            return False
        self._second_tries -= 1
        self._allow(self._allowance)
        failures = self._failures(claim, bench.outcomes(claim, self._likeliest[:1], most=1))
        return any(Inquiry(self.script, bench, claim, failures).of_claim(slips))

    def _arithmetic(self, bench: Bench, claim: Claim, is_rough: bool) -> Ruling:
        result = arithmetic.compared(claim.left, claim.right, is_rough, replace(bench.context, loss=None))
        if result is None:
            return Ruling("its numbers have no value without more than the document defines")
        if not result.holds:
            if not result.is_sure or self.script.statements[bench.position].is_conditional:
                return Ruling("its numbers differ, but may be meant in another way", is_in_doubt=True)
            self.findings.add_arithmetic(bench.position, claim, result)
        return JUDGED

    def _restatement(self, bench: Bench, claim: Claim) -> Ruling:
        """A second formula for a symbol either agrees with the first, or replaces it."""
        outcomes = bench.outcomes(claim, self._likeliest, most=len(self._likeliest))
        if holds(outcomes):
            return JUDGED
        is_an_entry = isinstance(claim.left, Symbol) and claim.left.lower and not claim.left.rank
        of_wholes = [each for each in outcomes if each.left_used and each.left_used[-1].target.rank]
        failures = [each for each in of_wholes if is_an_entry and each.verdict is Verdict.FAILS]
        if repair := Inquiry(self.script, bench, claim, failures).of_restatement():
            self.findings.add_repair(bench.position, claim, repair)
        elif any(outcome.left_used and not outcome.reason for outcome in outcomes):
            self._contradicted.update(self.script.definitions.at.get(bench.position, []))
        return _A_DEFINITION

    def _claim(self, bench: Bench, claim: Claim, slips: set[Slip]) -> Ruling:
        """First in layers of several units, then of one. `slips` are those that it may be blamed for."""
        wide = bench.outcomes(claim, self._likeliest, MAX_READINGS if slips else MAX_READINGS // 4)
        if holds(wide):
            self._learn_from(bench, claim, wide)
            return JUDGED
        if self._equals_the_first_side(bench, claim):
            return JUDGED
        narrow = [] if is_written_out(claim) else bench.outcomes(claim, [_NARROW], len(wide) + 6)
        if holds(narrow):
            self._blame(bench, claim, self._failures(claim, wide), slips & _UNSEEN_AT_WIDTH_1)
            return JUDGED
        failures = self._failures(claim, wide + narrow)
        is_unlinked = all(Choice.ANY_LOSS in outcome.reading or outcome.reason for outcome in failures)
        if is_unlinked and self.script.is_a_chain_rule(claim):
            formal = [bench.test(claim, _FORMAL)]
            if holds(formal):
                return JUDGED
            if not failures:
                failures, slips = self._failures(claim, formal), slips & {Slip.LAYER}
        if self._blame(bench, claim, failures, slips):
            return JUDGED
        return _IN_DOUBT if failures else Ruling(wide[0].reason or _A_DEFINITION.reason)

    def _failures(self, claim: Claim, outcomes: list[Outcome]) -> list[Outcome]:
        """Not those that rest on an earlier formula, which may be of another network."""
        losses = self.script.naming.losses
        names_a_loss = any(symbol.text in losses for symbol in symbols(claim.left, claim.right))
        found = []
        for outcome in outcomes:
            roles = {definition.role for definition in outcome.left_used}
            has_meaning = Role.MEANING in roles or not isinstance(claim.left, Symbol)
            guessed = outcome.world.guessed - self._good_guesses
            if not names_a_loss and not any(each.has_derivative for each in outcome.used):
                guessed -= losses
            if outcome.verdict is Verdict.FAILS and has_meaning and Role.STATED not in roles and not guessed:
                found.append(outcome)
        return found

    def _equals_the_first_side(self, bench: Bench, claim: Claim) -> bool:
        """Each side of a chain may have a layout of its own."""
        start = self.script.equal_sides(bench.position)[0]
        first = self.script.statements[bench.position].sides[start]
        is_further_on = start < claim.places[0] < claim.places[1]
        return is_further_on and holds(bench.outcomes(Claim(first, claim.right), self._likeliest))

    def _learn_from(self, bench: Bench, claim: Claim, outcomes: list[Outcome]) -> None:
        held = outcomes[-1]
        self._likeliest = list(dict.fromkeys([held.reading, self._likeliest[0], _PLAIN]))
        self._confirmed.update(held.used)
        if bench.context.is_backward and any(each.rank == 2 for each in symbols(claim.left, claim.right)):
            if Choice.EXACT_SHAPES in held.world.mattered:
                self._loose.append((bench.position, claim, held.reading))
            else:
                self._exact.append(held.reading)
        self._good_guesses |= held.world.guessed
        if held.reading & OTHER_DEFINITIONS:
            inquiry = Inquiry(self.script, bench, claim, self._failures(claim, outcomes))
            if repair := inquiry.of_contradiction(self._contradicted):
                self.findings.add_repair(bench.position, claim, repair)

    def _blame(self, bench: Bench, claim: Claim, failures: list[Outcome], slips: set[Slip]) -> bool:
        # Other definitions than the nearest may acquit a claim. They accuse it only if others held with them.
        unproven = OTHER_DEFINITIONS.difference(*self._likeliest)
        failures = [failure for failure in failures if not failure.reading & unproven]
        if not failures or not slips:
            return False
        repair = Inquiry(self.script, bench, claim, failures).likeliest(slips, self._confirmed)
        if repair:
            self.findings.add_repair(bench.position, claim, repair)
        return repair is not None
