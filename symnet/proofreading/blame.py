"""Looks for the one small edit that makes a failed claim true: in the claim, or in a definition before it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symnet.proofreading.claims import Script
from symnet.proofreading.definitions import Definition, Role, is_numeric
from symnet.proofreading.edits import Edit, Slip, Stock, edits
from symnet.proofreading.naming import LOSS_NAMES
from symnet.proofreading.readings import Choice
from symnet.proofreading.tree import Kind, Node, Symbol, contains, head, symbols, unsigned, variables, walk
from symnet.proofreading.trials import Bench, Claim, Outcome, Verdict

MAX_READINGS = 5  # in which edits are tried
WITNESSES = 10  # later equations, which tell a wrong definition from a wrong use of it
_WITHOUT_A_LOSS = set(Slip) - {Slip.FACTOR, Slip.COUNT, Slip.SYMBOL}  # factors depend on a loss that is not known


@dataclass(frozen=True)
class Repair:
    edit: Edit
    outcome: Outcome  # of the claim as it stands
    is_on_the_left: bool = False
    definition: Definition | None = None  # if that is what was edited


class Inquiry:
    def __init__(self, script: Script, bench: Bench, claim: Claim, failures: list[Outcome]) -> None:
        self.script = script
        self.bench = bench
        self.claim = claim
        self.failures = _telling(failures)
        self.position = bench.context.position

    def of_claim(self, slips: set[Slip], may_edit_left: bool = True) -> Repair | None:
        left, right = self.claim.left, self.claim.right
        for outcome in self.failures:
            stock = self._stock(outcome, left, right)
            tried = [(edit, False) for edit in edits(right, stock)]
            if may_edit_left:
                tried += [(edit, True) for edit in edits(left, replace(stock, factors=[]))]
            order = list(Slip)
            for edit, is_left in sorted(tried, key=lambda pair: order.index(pair[0].slip)):
                edited = Claim(edit.result, right) if is_left else Claim(left, edit.result)
                if edit.slip in slips and self._is_fair(edit, outcome, left if not is_left else right):
                    is_trivial = edited.left == edited.right  # then the equation says that two things are alike
                    if not is_trivial and self.bench.mends(edited, outcome):
                        return Repair(edit, outcome, is_left)
        return None

    def of_definitions(self, confirmed: set[Definition], contradicted: set[Definition]) -> Iterator[Repair]:
        """Only formulas of the backward pass are suspects, and those that an earlier one contradicts."""
        for outcome in self.failures:
            forward = outcome.world.forward.definitions
            suspects = [each for each in outcome.used if each not in forward and self._is_backward(each)]
            suspects += [each for each in forward if each in contradicted]
            for definition in sorted(set(suspects) - confirmed, key=lambda each: -each.position):
                if definition in self.bench.corrections or definition.position == self.position:
                    continue
                slips = {Slip.INDEX, Slip.TRANSPOSE} if definition in forward else set(Slip)
                for edit in edits(definition.body, self._stock(outcome, definition.target, definition.body)):
                    if edit.slip in slips and self._is_fair(edit, outcome, definition.target):
                        bench = self.bench.corrected(definition, edit.result, definition in forward)
                        if bench.mends(self.claim, outcome):
                            yield Repair(edit, outcome, definition=definition)
                            break

    def support(self, repair: Repair) -> int:
        """How many later equations an edited definition mends, less those that it breaks."""
        assert repair.definition
        score = 0
        forward = repair.definition in repair.outcome.world.forward.definitions
        for position in range(self.position + 1, min(self.position + 1 + WITNESSES, len(self.script.statements))):
            statement = self.script.statements[position]
            if statement.problem or statement.relations[0] != "=" or is_numeric(statement.sides[1]):
                continue
            claim, bench = Claim(*statement.sides[:2]), self.script.bench(position)
            mended = bench.corrected(repair.definition, repair.edit.result, forward)
            before, after = (each.test(claim, repair.outcome.reading).verdict for each in (bench, mended))
            score += (after is Verdict.HOLDS) - (before is Verdict.HOLDS)
        return score

    def _is_backward(self, definition: Definition) -> bool:
        if definition.role is Role.MEANING or definition.parameters is not None:
            return False
        return not isinstance(definition.body, Symbol) and not self.script.statements[definition.position].is_conditional

    def _known(self, outcome: Outcome) -> list[Definition]:
        return [*outcome.used, *outcome.world.forward.definitions]

    def _is_fair(self, edit: Edit, outcome: Outcome, other_side: Node) -> bool:
        """An edit may not remove what the prose could have explained."""
        if Choice.ONE_WIDE in outcome.reading and edit.slip is Slip.INDEX:
            return False
        if Choice.ANY_LOSS in outcome.reading and edit.slip not in _WITHOUT_A_LOSS:
            return False
        if edit.slip in (Slip.TRANSPOSE, Slip.ORDER) and edit.old.kind is not Kind.FRACTION:
            return self.script.naming.has_transposes
        if outcome.world.point and outcome.world.tape.has_kinks and edit.slip is Slip.MISSING:
            return False  # it holds where every unit is on, which the words may have said
        if edit.slip is Slip.PRIME:
            return any(symbol.text == edit.old.text for each in outcome.world.forward.definitions for symbol in symbols(each.body))
        removed = {symbol.key for symbol in variables(edit.old)} - {symbol.key for symbol in variables(edit.new)}
        if not removed:
            return True
        forward = outcome.world.forward.definitions
        explained = symbols(other_side, *(each.body for each in forward), *(each.target for each in self._known(outcome)))
        if edit.slip is Slip.SYMBOL:
            return any((symbol.key, len(symbol.lower)) == (each.key, len(each.lower)) and (symbol.upper == each.upper or any(slot.letter for slot in each.upper)) for symbol in variables(edit.old) for each in explained)
        return removed <= {symbol.key for symbol in explained}

    def _stock(self, outcome: Outcome, left: Node, right: Node) -> Stock:
        here = symbols(left, right)
        known = self._known(outcome)
        network = variables(left, right, *(part for each in known if each.parameters is None or len(each.parameters) > 1 for part in (each.target, each.body)))
        earlier = [each.target for each in self.script.definitions.all if each.position < self.position]
        network += [target for target in earlier if target.text in LOSS_NAMES and not target.primes][-3:]
        letters = {slot.letter for symbol in here for slot in symbol.slots} | {""}
        fitting = [symbol for symbol in network if {slot.letter for slot in symbol.slots} <= letters]
        lower = [slot for symbol in here for slot in symbol.lower if slot.letter != ":"]
        upper = [slot for symbol in here for slot in symbol.upper]
        upper += [slot for symbol in network for slot in symbol.upper if not self.script.naming.is_index(slot.letter) and slot.letter]
        passes_back = contains(right, Kind.DERIVATIVE) or any(
            each.role is Role.MEANING and each.target.key in {symbol.key for symbol in variables(right)} for each in known
        )
        return Stock(
            list(dict.fromkeys(lower)),
            list(dict.fromkeys(upper)),
            list({(symbol.key, symbol.slots): symbol for symbol in [*network, *fitting]}.values())[:24],
            _slopes(known, left) if passes_back else [],
            list(dict.fromkeys(symbol for symbol in fitting if not symbol.free_letters))[:8],
        )


def _slopes(definitions: list[Definition], left: Node) -> list[Node]:
    """The activations' slopes, at the layer and unit that the left side is about."""
    about = head(left.parts[1] if left.kind is Kind.DERIVATIVE else left)
    found: list[Node] = []
    for definition in definitions:
        body = unsigned(definition.body)
        if about and body.kind is Kind.CALL and len(body.parts) == 2:
            function, argument = body.parts
            if isinstance(function, Symbol) and isinstance(argument, Symbol) and not function.primes:
                primed = replace(function, primes=1, key=function.key + "'")
                moved = replace(argument, upper=about.upper, lower=about.lower, rank=about.rank)
                found.append(Node(Kind.CALL, (primed, moved)))
    return list(dict.fromkeys(found))


def _telling(failures: list[Outcome]) -> list[Outcome]:
    """One reading for each different way of failing, and one at width 1."""
    distinct: dict[object, Outcome] = {}
    for outcome in failures:
        distinct.setdefault((outcome.signature, outcome.reading & {Choice.ROW_VECTORS, Choice.ONE_WIDE}), outcome)
    narrow = [outcome for outcome in distinct.values() if Choice.ONE_WIDE in outcome.reading]
    wide = [outcome for outcome in distinct.values() if Choice.ONE_WIDE not in outcome.reading]
    return wide[:MAX_READINGS] + narrow[:2]


def has_rounded_numbers(*roots: Node) -> bool:
    return any(node.kind is Kind.NUMBER and "." in node.text for node in walk(*roots))
