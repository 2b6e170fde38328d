"""Goes through a document's equations, and judges those that it can."""

from dataclasses import dataclass, replace
from itertools import islice

from symnet.proofreading import arithmetic, shapes, wording
from symnet.proofreading.blame import Inquiry, Repair, has_rounded_numbers
from symnet.proofreading.claims import Script
from symnet.proofreading.definitions import Definition, Role, is_numeric
from symnet.proofreading.edits import Edit, Slip
from symnet.proofreading.functions import CURVES, usual_name
from symnet.proofreading.readings import Choice, OutOfWork, Reading
from symnet.proofreading.report import Finding
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import Kind, Node, Symbol, contains, head, symbols, unsigned, walk
from symnet.proofreading.trials import MAX_READINGS, Bench, Claim, Outcome, Verdict
from symnet.proofreading.updates import Step, step_of

STEPS_FOR_AN_EQUATION = 40_000
STEPS_FOR_A_DOCUMENT = 3_000_000
_PLAIN: Reading = frozenset()
_OTHER_DEFINITIONS = {Choice.SHORTEST_DEFINITIONS, Choice.FIRST_DEFINITIONS}
_UNSEEN_AT_WIDTH_1 = {Slip.INDEX, Slip.TRANSPOSE, Slip.COUNT}
_FORMAL: Reading = frozenset({Choice.ONE_WIDE, Choice.DIFFERENTIALS})
_NARROW: Reading = frozenset({Choice.ONE_WIDE})


@dataclass(frozen=True)
class Ruling:
    is_judged: bool
    reason: str = ""  # why not
    is_in_doubt: bool = False  # it failed, and no small edit mends it


JUDGED = Ruling(True)
_IN_DOUBT = Ruling(False, "it does not follow from the definitions, and no small edit mends it", is_in_doubt=True)
_A_RULE = Ruling(False, "it is a rule of updating, which the document is free to choose")
_A_DEFINITION = Ruling(False, "it is taken as a definition or a given value")


def _holds(outcomes: list[Outcome]) -> bool:
    return bool(outcomes) and outcomes[-1].verdict is Verdict.HOLDS


def _failed(outcomes: list[Outcome]) -> list[Outcome]:
    """Not where the left side had no value but an earlier formula for it, which may be of another network."""
    return [
        outcome
        for outcome in outcomes
        if outcome.verdict is Verdict.FAILS and not outcome.world.is_guessing and not any(each.role is Role.STATED for each in outcome.left_used)
    ]


def _is_an_identity(left: Node, right: Node) -> bool:
    """Other equations without a derivative may be conditions, or there to be solved."""
    return (left.kind is Kind.CALL and usual_name(left.parts[0].text) in CURVES) or right.kind is Kind.MATRIX


def _is_written_out(claim: Claim) -> bool:
    entries = [symbol for symbol in symbols(claim.left, claim.right) if not symbol.rank]
    return any(not slot.letter and slot.offset > 1 for symbol in entries for slot in symbol.lower)


class Judge:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.findings: dict[int, Finding] = {}  # by position
        self._mended: list[Edit] = []
        self._confirmed: set[Definition] = set()
        self._contradicted: set[Definition] = set()
        self._recent: list[Reading] = []  # in which equations last held
        self._allowance = STEPS_FOR_AN_EQUATION
        self._declared = shapes.declarations(script.statements)
        self.rulings = [self._ruling(position) for position in range(len(script.statements))]
        for position in self.findings:
            self.rulings[position] = JUDGED

    def _ruling(self, position: int) -> Ruling:
        statement, work = self.script.statements[position], self.script.work
        if not statement.sides or not statement.is_equation:
            return Ruling(False, statement.problem)
        work.allow(min(self._allowance, STEPS_FOR_A_DOCUMENT - work.done))
        try:
            ruling = self._chain(position, statement)
        except (OutOfWork, RecursionError):
            self._allowance = max(self._allowance // 2, STEPS_FOR_AN_EQUATION // 8)  # the next are likely alike
            ruling = Ruling(False, "it takes too long to test")
        declared = shapes.in_force(statement, self._declared)
        for side in statement.sides if declared else ():
            if misfit := shapes.misfit(side, declared):
                self._report(position, misfit[1], misfit[0], statement.line)
        return Ruling(False, statement.problem) if statement.problem else ruling

    def _chain(self, position: int, statement: Statement) -> Ruling:
        """Each side is held against the nearest one before it that has a value."""
        bench = self.script.bench(position)
        places = self.script.sides(position)
        rulings = []
        if step := step_of(statement):
            rulings.append(self._step(bench, step))
            places = places[places[:1] == [0] :]
        for n, place in enumerate(places):
            for earlier in reversed(places[max(n - 3, 0) : n]):
                rulings.append(self._pair(bench, statement, earlier, place))
                if rulings[-1].is_judged or rulings[-1].is_in_doubt or position in self.findings:
                    break
            if position in self.findings:
                return JUDGED
        doubts = [ruling for ruling in rulings if ruling.is_in_doubt]
        return doubts[0] if doubts else JUDGED if JUDGED in rulings else next(iter(rulings), _A_DEFINITION)

    def _step(self, bench: Bench, step: Step) -> Ruling:
        position, loss = bench.context.position, bench.context.loss
        if slip := step.slip(self.script.descends):
            self._report(position, *slip, self.script.statements[position].line)
            return JUDGED
        if step.is_consistent() and step.change.kind is Kind.NEGATIVE:
            return JUDGED
        if step.gradient or not loss:
            return _A_RULE
        slips = {Slip.INDEX, Slip.LAYER, Slip.TRANSPOSE} | ({Slip.SIGN} if self.script.descends else set())
        return self._claim(bench, step.as_claim(loss), (1, 1), slips)

    def _pair(self, bench: Bench, statement: Statement, first: int, second: int) -> Ruling:
        left, right = statement.sides[first], statement.sides[second]
        is_rough = r"\approx" in statement.relations[first:second]
        if is_numeric(left) and is_numeric(right):
            return self._arithmetic(bench, statement, (first, second), is_rough)
        is_a_value = is_numeric(left) or is_numeric(right)
        if is_a_value and (has_rounded_numbers(left, right) or not contains(left, Kind.DERIVATIVE)):
            return _A_DEFINITION
        if any(self.script.is_introduced(side, bench.context.position) for side in (left, right)):
            return _A_DEFINITION
        is_firm = not (is_a_value or is_rough or statement.is_conditional or has_rounded_numbers(left, right))
        is_firm &= first > 0 or bench.context.is_backward or _is_an_identity(left, right)
        ruling = self._claim(bench, Claim(left, right), (first, second), set(Slip) if is_firm else set())
        return _A_DEFINITION if is_a_value and not ruling.is_judged else ruling

    def _own_definitions(self, position: int) -> list[Definition]:
        return self.script.definitions.at.get(position, [])

    def _arithmetic(self, bench: Bench, statement: Statement, places: tuple[int, int], is_rough: bool) -> Ruling:
        left, right = (statement.sides[place] for place in places)
        result = arithmetic.compared(left, right, is_rough, replace(bench.context, loss=None))
        if result is None:
            return Ruling(False, "its numbers go through a function that is not defined")
        if result.holds:
            return JUDGED
        if not result.is_sure or statement.is_conditional:
            return Ruling(False, "its numbers differ, but may be meant in another way", is_in_doubt=True)
        origin, line = statement.origin, statement.lines[places[1]]
        message = f"the arithmetic is wrong: it comes to {result.computed}, not {result.printed}"
        fix = f"Write {result.computed} for {result.printed}, or correct the numbers before it."
        self.findings[bench.context.position] = Finding(origin.file, line, origin.cell, message, fix)
        return JUDGED

    def _tried(self, bench: Bench, claim: Claim, first: list[Reading], most: int = MAX_READINGS) -> list[Outcome]:
        """The outcomes in one reading after another. If one holds, it is the last."""
        found = []
        for outcome in islice(bench.outcomes(claim, first), most):
            found.append(outcome)
            if outcome.verdict is Verdict.HOLDS:
                break
        return found

    def _claim(self, bench: Bench, claim: Claim, places: tuple[int, int], slips: set[Slip]) -> Ruling:
        position = bench.context.position
        likeliest = list(dict.fromkeys([*self._recent, _PLAIN]))
        if self.script.may_define_anew(claim, position):
            return self._restatement(bench, claim, likeliest)
        wide = self._tried(bench, claim, likeliest, MAX_READINGS if slips else MAX_READINGS // 4)
        if _holds(wide):
            self._recent = list(dict.fromkeys([wide[-1].reading, *self._recent]))[:2]
            self._confirmed.update(wide[-1].used)
            if wide[-1].reading & _OTHER_DEFINITIONS:
                self._settle_contradiction(Inquiry(self.script, bench, claim, _failed(wide)), places)
            return JUDGED
        start = self.script.sides(position)[0]
        if start < places[0] < places[1]:  # each side of a chain may have a layout of its own
            from_the_start = Claim(self.script.statements[position].sides[start], claim.right)
            if _holds(self._tried(bench, from_the_start, likeliest)):
                return JUDGED
        narrow = [] if _is_written_out(claim) else self._tried(bench, claim, [_NARROW], len(wide) + 6)
        if _holds(narrow):
            slips = slips & _UNSEEN_AT_WIDTH_1
        failures = _failed(wide if _holds(narrow) else wide + narrow)
        if isinstance(claim.left, Symbol):  # its meaning may have had no value
            failures = [outcome for outcome in failures if any(each.role is Role.MEANING for each in outcome.left_used)]
        is_unlinked = all(Choice.ANY_LOSS in outcome.reading or outcome.reason for outcome in failures)
        if is_unlinked and not _holds(narrow) and self.script.is_a_chain_rule(claim):
            formal = [bench.test(claim, _FORMAL)]
            if _holds(formal):
                return JUDGED
            if not failures:
                failures, slips = _failed(formal), slips & {Slip.LAYER}
        if failures and slips:
            inquiry = Inquiry(self.script, bench, claim, failures)
            if repair := self._likeliest(inquiry, slips, may_edit_left=places[0] != places[1]):
                self._blame(repair, position, places)
                return JUDGED
        if _holds(narrow):
            return JUDGED
        return _IN_DOUBT if failures else Ruling(False, wide[0].reason or _A_DEFINITION.reason)

    def _restatement(self, bench: Bench, claim: Claim, readings: list[Reading]) -> Ruling:
        """A second formula for a symbol either agrees with the first, or replaces it."""
        outcomes = self._tried(bench, claim, readings, most=len(readings))
        if _holds(outcomes):
            return JUDGED
        if any(outcome.left_used and not outcome.reason for outcome in _failed(outcomes)):
            self._contradicted.update(self._own_definitions(bench.context.position))
        return _A_DEFINITION

    def _settle_contradiction(self, inquiry: Inquiry, places: tuple[int, int]) -> None:
        """Two formulas for a symbol differ, and the claim holds with the earlier. The later may have a slip."""
        for repair in inquiry.of_definitions(set(self.script.definitions.all) - self._contradicted, self._contradicted):
            # W and w may be each other's transpose, and only the words say so.
            names = {symbol.text for symbol in symbols(inquiry.claim.left, inquiry.claim.right)}
            is_same_letter = all(symbol.text in names for symbol in symbols(repair.edit.old))
            if is_same_letter and repair.edit.slip is Slip.INDEX and inquiry.support(repair) >= 0:
                self._blame(repair, inquiry.position, places)
                return

    def _likeliest(self, inquiry: Inquiry, slips: set[Slip], may_edit_left: bool) -> Repair | None:
        own = inquiry.of_claim(slips, may_edit_left)
        for repair in inquiry.of_definitions(self._confirmed, self._contradicted):
            support = inquiry.support(repair)
            if repair.edit.slip in slips and (support > 0 or (support == 0 and not own)):
                return repair
        return own

    def _blame(self, repair: Repair, position: int, places: tuple[int, int]) -> None:
        edit, statements = repair.edit, self.script.statements
        example = wording.counterexample(repair.outcome)
        place = places[0] if repair.is_on_the_left else places[1]
        if repair.definition:
            example = f"the equation on line {statements[position].line} then fails, since {example}"
            position, place = repair.definition.position, repair.definition.side
        for definition in self._own_definitions(position):
            if definition.side == place:
                self.script.corrections[definition] = edit.result
                self.script.worlds.clear()
        follows = any(
            earlier.slip is edit.slip and earlier.old.parts and any(node == earlier.old for node in walk(edit.old))
            for earlier in self._mended
        )
        self._mended.append(edit)
        if not follows:
            self._report(position, edit, example, statements[position].lines[place])

    def _report(self, position: int, edit: Edit, example: str, line: int) -> None:
        origin = self.script.statements[position].origin
        finding = Finding(origin.file, edit.line or line, origin.cell, f"{edit.slip.value}: {example}", wording.fix(edit))
        self.findings.setdefault(position, finding)
