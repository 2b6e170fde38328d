"""Goes through a document's equations, and judges those that it can."""

from dataclasses import dataclass, replace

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
from symnet.proofreading.trials import Bench, Claim, Outcome, Verdict

STEPS_FOR_AN_EQUATION = 60_000
STEPS_FOR_A_DOCUMENT = 3_000_000
_PLAIN: Reading = frozenset()
_NARROW: Reading = frozenset({Choice.ONE_WIDE})


@dataclass(frozen=True)
class Ruling:
    is_judged: bool
    reason: str = ""  # why not
    is_in_doubt: bool = False  # it failed, and no small edit mends it


JUDGED = Ruling(True)
_A_DEFINITION = Ruling(False, "it is taken as a definition or a given value")


def _only_restates(failure: Outcome) -> bool:
    """Whether the left side has no value but an earlier formula for it, which may be of another network."""
    return any(each.role is Role.STATED for each in failure.left_used)


class Judge:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.findings: dict[int, Finding] = {}  # by position
        self._mended: list[Edit] = []
        self._confirmed: set[Definition] = set()
        self._contradicted: set[Definition] = set()
        self._recent: list[Reading] = []  # in which equations last held
        self._declared = shapes.declarations(script.statements)
        self.rulings = [self._ruling(position) for position in range(len(script.statements))]
        for position in self.findings:
            self.rulings[position] = JUDGED

    def _ruling(self, position: int) -> Ruling:
        statement, work = self.script.statements[position], self.script.work
        if not statement.sides or not statement.is_equation:
            return Ruling(False, statement.problem)
        work.allow(min(STEPS_FOR_AN_EQUATION, STEPS_FOR_A_DOCUMENT - work.done))
        try:
            ruling = self._chain(position, statement)
        except (OutOfWork, RecursionError):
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
        if descent := self.script.descent(position, bench.context.loss):
            slips = {Slip.INDEX, Slip.LAYER, Slip.TRANSPOSE} | ({Slip.SIGN} if self.script.descends else set())
            rulings.append(self._claim(bench, descent, (1, 1), slips))
        for n, place in enumerate(places):
            for earlier in reversed(places[max(n - 3, 0) : n]):
                rulings.append(self._pair(bench, statement, earlier, place))
                if rulings[-1].is_judged or rulings[-1].is_in_doubt or position in self.findings:
                    break
            if position in self.findings:
                return JUDGED
        doubts = [ruling for ruling in rulings if ruling.is_in_doubt]
        return doubts[0] if doubts else JUDGED if JUDGED in rulings else next(iter(rulings), _A_DEFINITION)

    def _pair(self, bench: Bench, statement: Statement, first: int, second: int) -> Ruling:
        left, right = statement.sides[first], statement.sides[second]
        is_rough = r"\approx" in statement.relations[first:second]
        if is_numeric(left) and is_numeric(right):
            return self._arithmetic(bench, statement, (first, second), is_rough)
        is_a_value = is_numeric(left) or is_numeric(right)
        if is_a_value and (has_rounded_numbers(left, right) or not contains(left, Kind.DERIVATIVE)):
            return _A_DEFINITION
        if self._only_defines(bench, first, second):
            return _A_DEFINITION
        is_firm = not (is_a_value or is_rough or statement.is_conditional or has_rounded_numbers(left, right))
        ruling = self._claim(bench, Claim(left, right), (first, second), set(Slip) if is_firm else set())
        return _A_DEFINITION if is_a_value and not ruling.is_judged else ruling

    def _own_definitions(self, position: int) -> list[Definition]:
        return self.script.definitions.at.get(position, [])

    def _only_defines(self, bench: Bench, first: int, second: int) -> bool:
        """Whether one of the two sides is a symbol that nothing earlier has defined."""
        position = bench.context.position
        for place in (first, second):
            side = self.script.statements[position].sides[place]
            named = head(side)
            is_own = any(each.target.key == named.key for each in self._own_definitions(position)) if named else False
            if named and is_own and not (side.kind is Kind.CALL and (named.primes or usual_name(named.text) in CURVES)):
                if not any(each.position < position for each in self.script.definitions.by_key[named.key]):
                    return True
        return False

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

    def _failures(self, bench: Bench, claim: Claim, first: list[Reading]) -> tuple[Outcome | None, list[Outcome]]:
        """The outcome that holds, if one does; and those before it."""
        others = []
        for outcome in bench.outcomes(claim, first):
            if outcome.verdict is Verdict.HOLDS:
                return outcome, others
            others.append(outcome)
            if len(others) >= len(first) and self._defines_anew(claim, outcome, bench.context.position):
                break
        return None, others

    def _claim(self, bench: Bench, claim: Claim, places: tuple[int, int], slips: set[Slip]) -> Ruling:
        position = bench.context.position
        held, wide = self._failures(bench, claim, [*self._recent, _PLAIN])
        if held:
            self._recent = list(dict.fromkeys([held.reading, *self._recent]))[:2]
            self._confirmed.update(held.used)
            if Choice.SHORTEST_DEFINITIONS in held.reading:
                self._settle_contradiction(Inquiry(self.script, bench, claim, [each for each in wide if each.verdict is Verdict.FAILS]), places)
            return JUDGED
        if self._defines_anew(claim, wide[-1], position):
            if wide[-1].verdict is Verdict.FAILS and wide[-1].left_used:
                self._contradicted.update(self._own_definitions(position))
            return _A_DEFINITION
        is_written_out = any(not slot.letter and slot.offset > 1 for symbol in symbols(claim.left, claim.right) if not symbol.rank for slot in symbol.lower)
        holds_narrowly, narrow = self._failures(bench, claim, [] if is_written_out else [_NARROW])
        if holds_narrowly:
            slips, narrow = slips & {Slip.INDEX, Slip.TRANSPOSE, Slip.COUNT}, []
        failures = [outcome for outcome in wide + narrow if outcome.verdict is Verdict.FAILS]
        failures = [outcome for outcome in failures if not self._defines_anew(claim, outcome, position) and not _only_restates(outcome)]
        if not failures:
            return JUDGED if holds_narrowly else Ruling(False, wide[0].reason)
        inquiry = Inquiry(self.script, bench, claim, failures)
        if slips and (repair := self._likeliest(inquiry, slips, may_edit_left=places[0] != places[1])):
            self._blame(repair, position, places)
            return JUDGED
        if holds_narrowly:
            return JUDGED
        return Ruling(False, "it does not follow from the definitions, and no small edit mends it", is_in_doubt=True)

    def _settle_contradiction(self, inquiry: Inquiry, places: tuple[int, int]) -> None:
        """Two formulas for one symbol differ, and the claim holds with the earlier. The later may have a slip."""
        for repair in inquiry.of_definitions(set(self.script.definitions.all) - self._contradicted, self._contradicted):
            if repair.edit.slip in (Slip.INDEX, Slip.TRANSPOSE) and inquiry.support(repair) >= 0:
                self._blame(repair, inquiry.position, places)
                return

    def _defines_anew(self, claim: Claim, failure: Outcome, position: int) -> bool:
        """A symbol may be given another formula. Only its meaning as a derivative binds it."""
        left, named = claim.left, head(claim.left)
        if isinstance(claim.right, Symbol) and isinstance(left, Symbol) and any(each.target.key == claim.right.key for each in self._own_definitions(position)):
            return True
        if isinstance(left, Symbol):
            is_own_meaning = unsigned(claim.right).kind is Kind.DERIVATIVE and any(each.role is Role.MEANING for each in self._own_definitions(position))
            if failure.verdict is Verdict.UNDECIDED:
                used = [each for each in self.script.definitions.by_key[left.key] if each.position < position]
            else:
                used = failure.left_used
            has_meaning = any(each.role is Role.MEANING and each.target.key == left.key for each in used)
            return is_own_meaning or not has_meaning
        is_defined_here = any(named and each.target.key == named.key for each in self._own_definitions(position))
        return bool(named and is_defined_here and not named.primes and usual_name(named.text) not in CURVES)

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
