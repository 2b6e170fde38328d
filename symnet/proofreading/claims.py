"""What each equation claims, and what it is read against."""

import re
from dataclasses import replace

from symnet.proofreading.definitions import Definition, Definitions, Role, is_numeric, is_update
from symnet.proofreading.functions import CURVES, usual_name
from symnet.proofreading.naming import Naming, letter_of
from symnet.proofreading.readings import Work
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import Kind, Node, Symbol, contains, head, joined, negated, unsigned, variables, walk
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
        self.corrections: dict[Definition, Node] = {}
        self.descends = bool(re.search("(?i)descent", text)) and not re.search("(?i)ascent|maximi", text)
        self._widths = list(map(_literal_width, self.statements))
        self._losses = [
            each
            for each in self.definitions.all
            if each.role is Role.FORMULA and each.target.text in self.naming.losses and not each.target.primes
            and (each.parameters is None or len(each.target.text) == 1 and each.target.text.isupper() or len(each.parameters) > 1)
        ]
        self._gradients = {each.target.key for each in self.definitions.all if contains(each.body, Kind.DERIVATIVE)}
        self.worlds: dict[bool, Worlds] = {}  # for the equations of the backward pass, and for the others

    def bench(self, position: int) -> Bench:
        named = {top.text for node in walk(*self.statements[position].sides) if node.kind is Kind.DERIVATIVE and (top := head(node.parts[0]))}
        earlier = [each for each in self._losses if each.position < position]
        loss = next((each for each in reversed(earlier) if each.target.text in named), earlier[-1] if earlier else None)
        fixed: set[str] = set()
        if loss:
            lower = {slot.letter for symbol in variables(loss.target, loss.body) for slot in symbol.lower}
            fixed = (loss.body.free_letters | loss.target.free_letters) & lower
            is_about_entries = not loss.target.free_letters and fixed & set("ijk")
            fixed = set() if is_about_entries else set(filter(self.naming.is_index, fixed))
        width = max(self._widths[max(position - RECENT, 0) : position + 1])
        statement = self.statements[position]
        is_backward = statement.has_derivative or is_update(statement) or any(symbol.key in self._gradients for symbol in variables(*statement.sides))
        context = Context(
            self.naming, self.definitions, self.work, position, width, frozenset(fixed), loss.target if loss else None, is_backward
        )
        return Bench(context, self.corrections, self.worlds.setdefault(is_backward, {}))

    def _is_defined_at(self, side: Node, position: int) -> bool:
        """Not a derivative such as f′(z), nor a function that everyone knows: those are claims."""
        named = head(side)
        if not named or (side.kind is Kind.CALL and (named.primes or usual_name(named.text) in CURVES)):
            return False
        return any(each.target.key == named.key for each in self.definitions.at.get(position, []))

    def _earlier(self, side: Node, position: int) -> list[Definition]:
        named = head(side)
        every = self.definitions.by_key.get(named.key, []) if named else []
        return [each for each in every if named and each.position < position and len(each.target.upper) == len(named.upper)]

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
        """Whether it is a product of derivatives on each side, some perhaps under a name such as δ."""

        def is_a_link(node: Node) -> bool:
            if isinstance(node, Symbol):
                return any(each.role is Role.MEANING for each in self.definitions.by_key.get(node.key, []))
            if node.kind is Kind.BIG_SUM:
                return is_a_link(node.parts[0])
            return node.kind is Kind.DERIVATIVE or (node.kind is Kind.PRODUCT and all(map(is_a_link, node.parts)))

        has_links = contains(claim.left, Kind.PRODUCT) or contains(claim.right, Kind.PRODUCT)
        return has_links and is_a_link(claim.left) and is_a_link(claim.right)

    def sides(self, position: int) -> list[int]:
        """The places of the sides that are said to be equal."""
        statement = self.statements[position]
        ends = [n for n, relation in enumerate(statement.relations) if n and relation not in ("=", ":=", r"\approx")]
        is_equality = statement.relations[0] in ("=", ":=", r"\approx", r"\leftarrow")
        return list(range(is_update(statement), min(ends, default=len(statement.relations)) + 1)) if is_equality else []


def _literal_width(statement: Statement) -> int:
    numbers = [slot.offset for s in variables(*statement.sides) if not s.rank for slot in s.lower if not slot.letter]
    bounds = [node.parts[1] for node in walk(*statement.sides) if node.kind is Kind.RANGE and len(node.parts) == 2]
    numbers += [int(float(bound.text)) for bound in bounds if bound.kind is Kind.NUMBER]
    return max((n for n in numbers if 2 <= n <= MAX_LITERAL_WIDTH), default=0)
