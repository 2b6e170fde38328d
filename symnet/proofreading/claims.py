"""What each equation claims, and what it is read against."""

import re
from itertools import takewhile

from symnet.proofreading.definitions import Definition, Definitions, Role, is_update
from symnet.proofreading.functions import CURVES, usual_name
from symnet.proofreading.naming import Naming
from symnet.proofreading.readings import Work
from symnet.proofreading.splitting import EQUALS
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import Kind, Node, Symbol, contains, head, symbols, unsigned, variables, walk
from symnet.proofreading.trials import Bench, Claim, Worlds
from symnet.proofreading.world import Context

RECENT = 40  # equations, whose literal indices tell how wide the layers are
MAX_LITERAL_WIDTH = 5


class Script:
    """A document's equations, with their symbols named and their definitions found."""

    def __init__(self, statements: list[Statement], text: str) -> None:
        self.naming = Naming(statements)
        self.statements = [self.naming.named(statement) for statement in statements]
        self.definitions = Definitions(self.statements, self.naming)
        self.work = Work()
        self.corrections: dict[Definition, Node] = {}  # of those that were found wrong
        self.worlds: dict[bool, Worlds] = {}  # for the equations of the backward pass, and for the others
        self.descends = bool(re.search("(?i)descent", text)) and not re.search("(?i)ascent|maximi", text)
        self._widths = list(map(_literal_width, self.statements))
        self._listed_classes = _listed_classes(self.statements)
        self._losses = list(filter(self._is_of_a_loss, self.definitions.all))
        self._gradients = {each.target.key for each in self.definitions.all if each.has_derivative}

    def _is_of_a_loss(self, definition: Definition) -> bool:
        target = definition.target
        is_plain = definition.role is Role.FORMULA and not target.primes and not definition.is_of_a_curve
        return is_plain and target.text in self.naming.losses

    def bench(self, position: int) -> Bench:
        statement, loss = self.statements[position], self._loss(position)
        has_error_term = any(symbol.key in self._gradients for symbol in variables(*statement.sides))
        context = Context(
            self.naming,
            self.definitions,
            self.work,
            position,
            literal_width=max(self._widths[max(position - RECENT, 0) : position + 1]),
            classes=(loss and self._widths[loss.position]) or self._listed_classes,
            fixed_letters=self._fixed_letters(loss) if loss else frozenset(),
            loss=loss.target if loss else None,
            is_backward=statement.has_derivative or is_update(statement) or has_error_term,
        )
        return Bench(context, self.corrections, self.worlds.setdefault(context.is_backward, {}))

    def _loss(self, position: int) -> Definition | None:
        """The latest of those that the equation differentiates, or else the latest."""
        derivatives = [
            node for node in walk(*self.statements[position].sides) if node.kind is Kind.DERIVATIVE
        ]
        names = {top.text for node in derivatives if (top := head(node.parts[0]))}
        earlier = [each for each in self._losses if each.position < position]
        named = [each for each in earlier if each.target.text in names]
        return (named or earlier)[-1] if earlier else None

    def _fixed_letters(self, loss: Definition) -> frozenset[str]:
        """The subscripts that the loss leaves open: its example, or the right class."""
        lower = {slot.letter for symbol in variables(loss.target, loss.body) for slot in symbol.lower}
        letters = (loss.body.free_letters | loss.target.free_letters) & lower
        lacks_a_sum = not loss.target.free_letters and letters & set("ijk")
        return frozenset() if lacks_a_sum else frozenset(filter(self.naming.is_index, letters))

    def equal_sides(self, position: int) -> list[int]:
        """The places of the sides that are said to be equal."""
        statement = self.statements[position]
        if statement.relations[0] not in EQUALS:
            return []
        further = takewhile(lambda relation: relation in ("=", ":=", r"\approx"), statement.relations[1:])
        return list(range(1 if is_update(statement) else 0, 2 + len(list(further))))

    def _is_defined_at(self, side: Node, position: int) -> bool:
        """Not a derivative such as f′(z), nor a function that everyone knows: those are claims."""
        named = head(side)
        if not named or (side.kind is Kind.CALL and (named.primes or usual_name(named.text) in CURVES)):
            return False
        return any(each.target.key == named.key for each in self.definitions.at.get(position, []))

    def _earlier(self, side: Node, position: int) -> list[Definition]:
        named = head(side)
        if not named:
            return []
        earlier = (each for each in self.definitions.near(named.key, position) if each.position < position)
        return [each for each in earlier if len(each.target.upper) == len(named.upper)]

    def is_introduced(self, side: Node, position: int) -> bool:
        return self._is_defined_at(side, position) and not self._earlier(side, position)

    def may_define_anew(self, claim: Claim, position: int) -> bool:
        """A symbol may be given another formula. Only its meaning as a derivative binds it."""
        left, right = claim.left, claim.right
        if not isinstance(left, Symbol):
            return self._is_defined_at(left, position)
        has_meaning = any(each.role is Role.MEANING for each in self._earlier(left, position))
        is_given_one = unsigned(right).kind is Kind.DERIVATIVE and self._is_defined_at(left, position)
        return not has_meaning or is_given_one

    def is_a_chain_rule(self, claim: Claim) -> bool:
        """Whether it has only products of derivatives, some perhaps under a name such as δ."""
        has_product = contains(claim.left, Kind.PRODUCT) or contains(claim.right, Kind.PRODUCT)
        return has_product and self._is_a_link(claim.left) and self._is_a_link(claim.right)

    def _is_a_link(self, node: Node) -> bool:
        if isinstance(node, Symbol):
            return any(each.role is Role.MEANING for each in self.definitions.by_key.get(node.key, []))
        if node.kind is Kind.BIG_SUM:
            return self._is_a_link(node.parts[0])
        if node.kind is Kind.PRODUCT:
            return all(map(self._is_a_link, node.parts))
        return node.kind is Kind.DERIVATIVE


def is_an_identity(claim: Claim) -> bool:
    """Other equations without a derivative may be conditions, or there to be solved."""
    is_of_a_curve = claim.left.kind is Kind.CALL and usual_name(claim.left.parts[0].text) in CURVES
    return is_of_a_curve or claim.right.kind is Kind.MATRIX


def is_written_out(claim: Claim) -> bool:
    """Whether it names a second unit, and so cannot be tested at width 1."""
    return any(number > 1 for number in _literal_indices(symbols(claim.left, claim.right)))


def _listed_classes(statements: list[Statement]) -> int:
    """As in softmax(z₁, z₂), or 0."""
    calls = [node for each in statements for node in walk(*each.sides) if node.kind is Kind.CALL]
    counts = {len(call.parts) - 1 for call in calls if usual_name(call.parts[0].text) == "softmax"} - {1}
    return counts.pop() if len(counts) == 1 else 0


def _literal_indices(found: list[Symbol]) -> list[int]:
    return [slot.offset for symbol in found if not symbol.rank for slot in symbol.lower if not slot.letter]


def _literal_width(statement: Statement) -> int:
    numbers = _literal_indices(variables(*statement.sides))
    bounds = [bound for node in walk(*statement.sides) if node.kind is Kind.RANGE for bound in node.parts[1:]]
    numbers += [int(float(bound.text)) for bound in bounds if bound.kind is Kind.NUMBER]
    return max((n for n in numbers if 2 <= n <= MAX_LITERAL_WIDTH), default=0)
