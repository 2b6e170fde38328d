"""Looks for the one small edit that makes a failed claim true: in the claim, or in a definition before it."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

from symnet.proofreading.claims import Script
from symnet.proofreading.definitions import Definition, Role, is_numeric
from symnet.proofreading.edits import Edit, Slip, Stock, edits, likelihood
from symnet.proofreading.naming import LOSS_NAMES
from symnet.proofreading.readings import Choice, OutOfWork
from symnet.proofreading.scripts import ALL
from symnet.proofreading.tree import Kind, Node, Symbol, contains, head, symbols, variables, walk
from symnet.proofreading.trials import Bench, Claim, Outcome, Verdict

MAX_READINGS = 5  # in which edits are tried
MAX_STOCK = 12
WITNESSES = 10  # later equations, which tell a wrong definition from a wrong use of it
_UNSEEN_IN_A_FAILURE = {Choice.ROW_VECTORS, Choice.LATER_DEFINITIONS, Choice.SHORTEST_DEFINITIONS}
_NEED_THE_LOSS = (Slip.FACTOR, Slip.COUNT, Slip.SYMBOL)


@dataclass(frozen=True)
class Repair:
    edit: Edit
    failure: Outcome  # of the claim as it stands
    is_on_the_left: bool = False
    definition: Definition | None = None  # if that is what was edited


class Inquiry:
    def __init__(self, script: Script, bench: Bench, claim: Claim, failures: list[Outcome]) -> None:
        self.script = script
        self.bench = bench
        self.claim = claim
        self.failures = _distinct(failures)

    def likeliest(self, slips: set[Slip], confirmed: set[Definition]) -> Repair | None:
        """An earlier formula takes the blame if mending it mends more, or if nothing else helps."""
        own = next(self.of_claim(slips), None)
        with suppress(OutOfWork) if own else nullcontext():
            for failure in self.failures:
                forward = failure.world.forward.definitions
                suspects = [each for each in failure.used if each not in forward and each not in confirmed]
                formulas = list(filter(self._is_a_formula, suspects))
                for repair in self._of_definitions(failure, formulas, slips):
                    if self._support(repair) >= bool(own):
                        return repair
        return own

    def of_restatement(self) -> Repair | None:
        """A formula for an entry has one wrong letter. Swapped ones may only be another convention."""
        repairs = self.of_claim({Slip.INDEX})
        return next((each for each in repairs if not _swaps_indices(each.edit)), None)

    def of_contradiction(self, contradicted: set[Definition]) -> Repair | None:
        """Two formulas for a symbol differ, and the claim holds with the earlier one."""
        names = {symbol.text for symbol in symbols(self.claim.left, self.claim.right)}
        for failure in self.failures:
            suspects = [each for each in failure.world.forward.definitions if each in contradicted]
            for repair in self._of_definitions(failure, suspects, {Slip.INDEX}):
                # W and w may be each other's transpose, and only the words say so.
                if repair.edit.old.text in names and self._support(repair) >= 0:
                    return repair
        return None

    def of_claim(self, slips: set[Slip]) -> Iterator[Repair]:
        left, right = self.claim.left, self.claim.right
        for failure in self.failures:
            stock = self._stock(failure, left, right)
            repairs = [Repair(edit, failure) for edit in edits(right, stock)]
            if self.claim.is_as_written and not self.claim.is_left_proven:
                repairs += [Repair(edit, failure, True) for edit in edits(left, replace(stock, factors=[]))]
            for repair in sorted(repairs, key=lambda repair: likelihood(repair.edit)):
                edit, other_side = repair.edit, right if repair.is_on_the_left else left
                edited = Claim(edit.result, right) if repair.is_on_the_left else Claim(left, edit.result)
                is_trivial = edited.left == edited.right  # the equation said that two things are alike
                is_allowed = edit.slip in slips and not is_trivial and self._is_fair(repair, other_side)
                if is_allowed and self.bench.mends(edited, failure):
                    yield repair

    def _of_definitions(
        self, failure: Outcome, suspects: list[Definition], slips: set[Slip]
    ) -> Iterator[Repair]:
        for definition in sorted(suspects, key=lambda each: -each.position):
            if definition in self.bench.corrections or definition.position == self.bench.position:
                continue
            for edit in edits(definition.body, self._stock(failure, definition.target, definition.body)):
                repair = Repair(edit, failure, definition=definition)
                is_allowed = edit.slip in slips and self._is_fair(repair, definition.target)
                if is_allowed and self.bench.corrected(definition, edit.result).mends(self.claim, failure):
                    yield repair
                    break

    def _is_a_formula(self, definition: Definition) -> bool:
        if definition.role is Role.MEANING or definition.parameters is not None:
            return False
        is_conditional = self.script.statements[definition.position].is_conditional
        return not is_conditional and not isinstance(definition.body, Symbol)

    def _support(self, repair: Repair) -> int:
        """How many later equations an edited definition mends, less those that it breaks."""
        assert repair.definition
        start = self.bench.position + 1
        score = 0
        for position, statement in enumerate(self.script.statements[start : start + WITNESSES], start):
            if statement.problem or statement.relations[0] != "=" or is_numeric(statement.sides[1]):
                continue
            claim, bench = Claim(statement.sides[0], statement.sides[1]), self.script.bench(position)
            before = bench.test(claim, repair.failure.reading)
            after = bench.corrected(repair.definition, repair.edit.result).test(claim, before.reading)
            score += (after.verdict is Verdict.HOLDS) - (before.verdict is Verdict.HOLDS)
        return score

    def _is_fair(self, repair: Repair, other_side: Node) -> bool:
        """An edit may not undo what the words round the equation could have explained."""
        edit, failure, world = repair.edit, repair.failure, repair.failure.world
        if edit.slip is Slip.INDEX and Choice.ONE_WIDE in failure.reading:
            return False
        # A chain rule holds for any loss, so its factors do not depend on which one is meant.
        is_a_step = edit.slip is Slip.FACTOR and _has_gradient(edit.result, failure) and world.width > 1
        if edit.slip in _NEED_THE_LOSS and Choice.ANY_LOSS in failure.reading and not is_a_step:
            return False
        if edit.slip in (Slip.TRANSPOSE, Slip.ORDER) and edit.old.kind is not Kind.FRACTION:
            return self.script.naming.minds_shapes or self.script.naming.has_bold_matrices
        if edit.slip is Slip.MISSING and world.point and world.tape.has_kinks:
            return False  # it holds where every unit is on
        removed = _keys(variables(edit.old)) - _keys(variables(edit.new))
        if not removed:
            return True
        bodies = [each.body for each in world.forward.definitions]
        targets = [each.target for each in (*failure.used, *world.forward.definitions)]
        if edit.slip is Slip.PRIME:
            return edit.old.text in {symbol.text for symbol in symbols(*bodies)}
        explained = symbols(other_side, *bodies, *targets)
        if edit.slip is Slip.SYMBOL:
            return any(_is_instance(old, each) for old in variables(edit.old) for each in explained)
        return removed <= _keys(explained)

    def _stock(self, failure: Outcome, left: Node, right: Node) -> Stock:
        naming, here = self.script.naming, symbols(left, right)
        forward = [each for each in failure.world.forward.definitions if not each.is_of_a_curve]
        network = variables(*(part for each in forward for part in (each.target, each.body)))
        earlier = [each.target for each in self.script.definitions.all if each.position < self.bench.position]
        network += [target for target in earlier if target.text in LOSS_NAMES and not target.primes][-3:]
        backward = variables(left, right, *(each.target for each in failure.used))
        labels = [slot for symbol in network for slot in symbol.upper if slot.letter]
        upper = [slot for symbol in here for slot in symbol.upper]
        upper += [slot for slot in labels if not naming.is_index(slot.letter)]
        return Stock(
            lower=list(dict.fromkeys(slot for symbol in here for slot in symbol.lower if slot != ALL)),
            upper=list(dict.fromkeys(upper)),
            namesakes=list({symbol.key: symbol for symbol in backward + network}.values()),
            network=list(dict.fromkeys(reversed(network)))[: 2 * MAX_STOCK],
            factors=(_slopes(forward, left) if _has_gradient(right, failure) else [])
            + _inputs(forward, left),
            terms=list(dict.fromkeys(each for each in backward + network if not each.free_letters))[
                :MAX_STOCK
            ],
            variables=list(left.parts[1:]) if left.kind is Kind.DERIVATIVE else [],
            arguments=variables(left) if left.kind is Kind.CALL else [],
        )


def _has_gradient(side: Node, failure: Outcome) -> bool:
    """A derivative, or an error term that stands for one."""
    error_terms = {each.target.key for each in failure.used if each.role is Role.MEANING}
    return contains(side, Kind.DERIVATIVE) or bool(error_terms & _keys(variables(side)))


def _swaps_indices(edit: Edit) -> bool:
    old, new = (
        sorted(slot for each in symbols(node) for slot in each.lower) for node in (edit.old, edit.new)
    )
    return old == new


def _keys(found: list[Symbol]) -> set[str]:
    return {symbol.key for symbol in found}


def _is_instance(symbol: Symbol, pattern: Symbol) -> bool:
    is_of_its_layer = symbol.upper == pattern.upper or any(slot.letter for slot in pattern.upper)
    return is_of_its_layer and (symbol.key, len(symbol.lower)) == (pattern.key, len(pattern.lower))


def _slopes(definitions: list[Definition], left: Node) -> list[Node]:
    """The activations' slopes, at the layer and unit that the left side is about."""
    about = head(left.parts[1] if left.kind is Kind.DERIVATIVE else left)
    found: list[Node] = []
    for definition in definitions:
        match definition.body:
            case Node(Kind.CALL, (Symbol(primes=0) as function, Symbol() as argument)) if about:
                primed = replace(function, primes=1, key=function.key + "'")
                moved = replace(argument, upper=about.upper, lower=about.lower, rank=about.rank)
                found.append(Node(Kind.CALL, (primed, moved)))
    return list(dict.fromkeys(found))


def _inputs(definitions: list[Definition], left: Node) -> list[Node]:
    """What the weight of a derivative multiplies, with each of that weight's indices."""
    weight = head(left.parts[1]) if left.kind is Kind.DERIVATIVE else None
    if weight is None or weight.rank:
        return []
    found: list[Node] = []
    for node in walk(*(definition.body for definition in definitions)):
        match node:
            case Node(Kind.PRODUCT, (Symbol() as first, Symbol() as second)):
                for own, other in ((first, second), (second, first)):
                    if (own.key, own.upper) == (weight.key, weight.upper):
                        lowers = [(slot,) for slot in weight.lower] if other.lower else [()]
                        found += [replace(other, lower=lower) for lower in lowers]
    return list(dict.fromkeys(found))


def _distinct(failures: list[Outcome]) -> list[Outcome]:
    """One reading for each different way of failing, those of width 1 last."""
    wide: dict[object, Outcome] = {}
    narrow: dict[object, Outcome] = {}
    for failure in failures:
        kept = narrow if Choice.ONE_WIDE in failure.reading else wide
        kept.setdefault((failure.signature, failure.reading & _UNSEEN_IN_A_FAILURE), failure)
    return list(wide.values())[:MAX_READINGS] + list(narrow.values())[:2]
