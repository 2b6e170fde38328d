"""Which equations define a symbol or a function."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile

from symnet.proofreading.naming import Naming
from symnet.proofreading.readings import Choice
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import (
    Kind,
    Node,
    Slot,
    Symbol,
    contains,
    head,
    substituted,
    summed_letters,
    unsigned,
    variables,
    walk,
)

_EXACT = ("=", ":=")
NEARBY = 8  # equations
REMEMBERED = 200  # definitions of one name, on either side of an equation


class Role(Enum):
    FORMULA = auto()  # z = Wx + b
    MEANING = auto()  # δ = ∂C/∂z. Later formulas for δ are claims
    STATED = auto()  # ∂C/∂f = …, which stands in where the document does not link C to f


@dataclass(frozen=True, eq=False)
class Definition:
    position: int  # of its statement
    side: int  # of its body there
    target: Symbol
    body: Node
    role: Role = Role.FORMULA
    parameters: tuple[Symbol, ...] | None = None  # of a function
    is_lettered: bool = False  # its index letter names the layer, as where a_j is hidden and a_k an output

    @property
    def has_derivative(self) -> bool:
        return contains(self.body, Kind.DERIVATIVE)

    @property
    def is_of_a_curve(self) -> bool:
        """Such as f(z), and not J(θ)."""
        return len(self.parameters or ()) == 1 and not self.target.text.removeprefix(r"\mathcal").isupper()


def stated_symbol(derivative: Node) -> Symbol | None:
    """A derivative as a symbol of its own, with its variable's indices."""
    top, bottom = head(derivative.parts[0]), derivative.parts[1]
    if not top or not isinstance(bottom, Symbol):
        return None
    return replace(bottom, key=f"∂{top.key}/∂{bottom.key}")


def is_update(statement: Statement) -> bool:
    """w ← w − …, however its arrow is written."""
    if statement.relations[0] == r"\leftarrow":
        return True
    target, body = statement.sides[:2]
    return isinstance(target, Symbol) and body.kind is Kind.SUM and target in body.parts


def is_numeric(node: Node) -> bool:
    return not variables(node) and not contains(node, Kind.OPAQUE)


def _is_a_listing(node: Node) -> bool:
    """x = (x₁, …, xₙ) only names the entries."""
    node = node.parts[0] if node.kind is Kind.TRANSPOSE else node
    return node.kind is Kind.MATRIX or (node.kind is Kind.OPAQUE and node.text == "a list")


def _parameters(node: Node) -> tuple[Symbol, ...] | None:
    arguments = tuple(part for part in node.parts[1:] if isinstance(part, Symbol))
    return arguments if node.kind is Kind.CALL and len(arguments) == len(node.parts) - 1 else None


def _generalised(target: Symbol, body: Node) -> tuple[Symbol, Node]:
    """δ²₁ = ∂C/∂z²₁ says what every δ means."""
    variable = unsigned(body).parts[1]
    if not isinstance(variable, Symbol) or variable.lower != target.lower or len(target.lower) > 2:
        return target, body
    lower = tuple(slot if slot.letter else Slot("pq"[n]) for n, slot in enumerate(target.lower))
    if target.rank and lower != target.lower:  # the number is a layer's
        return target, body
    target, general = replace(target, lower=lower), replace(variable, lower=lower)
    if len(target.upper) == 1 and target.upper == variable.upper and not target.upper[0].letter.islower():
        target, general = replace(target, upper=(Slot("l"),)), replace(general, upper=(Slot("l"),))
    return target, substituted(body, variable, general)


def _by_analogy(definitions: list[Definition], statements: list[Statement]) -> list[Definition]:
    """δ = ∂C/∂a also says that δ′ = ∂C/∂a′, and δʰ = ∂C/∂h that δᵒ = ∂C/∂o."""
    used = dict.fromkeys(variables(*(side for statement in statements for side in statement.sides)))
    meanings = [each for each in definitions if each.role is Role.MEANING]
    known = {(each.target.key, each.target.upper) for each in meanings}
    defined = {each.target.key for each in definitions}
    found = []
    for meaning in meanings:
        target, variable = meaning.target, unsigned(meaning.body).parts[1]
        if not isinstance(variable, Symbol) or variable.primes != target.primes:
            continue
        is_labelled = target.upper == (Slot(variable.text),)
        for other in used:
            upper = other.upper if is_labelled else target.upper
            if other.text != target.text or len(other.upper) != len(upper) or (other.key, upper) in known:
                continue
            letter = upper[0].letter if is_labelled else variable.text
            key = (letter if is_labelled else variable.key.rstrip("'")) + "'" * other.primes
            if key in defined:
                known.add((other.key, upper))
                twin = replace(variable, text=letter, key=key, primes=other.primes)
                body = substituted(meaning.body, variable, twin)
                new = replace(target, key=other.key, primes=other.primes, upper=upper)
                found.append(replace(meaning, target=new, body=body))
    return found


class Definitions:
    def __init__(self, statements: list[Statement], naming: Naming) -> None:
        self._naming = naming
        self.by_key: dict[str, list[Definition]] = defaultdict(list)  # in the document's order
        found: list[Definition] = []
        self._mentioned: set[str] = set()  # so far
        for position, statement in enumerate(statements):
            found += self._made_by(position, statement)
            if statement.is_equation or statement.is_comment:
                self._mentioned.update(symbol.key for symbol in variables(*statement.sides))
        found = sorted(found + _by_analogy(found, statements), key=lambda each: each.position)
        lettered = self._lettered(found)
        self.all = [replace(each, is_lettered=True) if each in lettered else each for each in found]
        self.at: dict[int, list[Definition]] = defaultdict(list)  # by position
        for definition in self.all:
            self.at[definition.position].append(definition)
            self.by_key[definition.target.key].append(definition)
        self._instances = set(filter(self._has_values_put_in, self.all))

    def _has_values_put_in(self, definition: Definition) -> bool:
        """As h₁ = 2 x − 1 after h₁ = w₁ x + b₁: a worked example, which the general formula outlives."""
        keys = {symbol.key for symbol in variables(definition.body)}
        earlier = (
            {symbol.key for symbol in variables(each.body)}
            for each in self.near(definition.target.key, definition.position)
            if each.position < definition.position
        )
        has_numbers = definition.body.kind is Kind.SUM and contains(definition.body, Kind.NUMBER)
        is_of_a_loss = definition.target.text in self._naming.losses
        return has_numbers and not is_of_a_loss and any(keys < others for others in earlier)

    def near(self, key: str, position: int) -> list[Definition]:
        every = self.by_key.get(key, [])
        middle = bisect_left(every, position, key=lambda each: each.position)
        return every[max(middle - REMEMBERED, 0) : middle + REMEMBERED]

    def ordered(
        self, key: str, position: int, is_loss: bool, takes: Callable[[Choice], bool]
    ) -> list[Definition]:
        """The nearest earlier one comes first, unless the reading `takes` another choice."""
        every = self.near(key, position)
        if any(each.is_lettered for each in every) and not takes(Choice.LETTERS_NAME_LAYERS):
            every = [each for each in every if not each.is_lettered]
        found = [each for each in reversed(every) if each.position < position]
        later = [each for each in every if each.position > position]
        if is_loss:
            if len(found) > 1 and takes(Choice.EARLIER_LOSS):
                found = found[1:]
            elif len(found) > 2 and takes(Choice.FIRST_LOSS):
                found.reverse()
            elif found and later and takes(Choice.NEXT_LOSS):
                found = later[:1]
        elif len(found) > 1 and takes(Choice.SHORTEST_DEFINITIONS):
            found.sort(key=lambda each: len(each.body.nodes))
        elif len(found) > 1 and takes(Choice.FIRST_DEFINITIONS):
            found.reverse()
        found.sort(key=lambda each: (each.role is not Role.MEANING, each in self._instances))
        return found + later if later and takes(Choice.LATER_DEFINITIONS) else found

    def _made_by(self, position: int, statement: Statement) -> Iterator[Definition]:
        sides = statement.sides
        if len(sides) < 2 or statement.relations[0] not in _EXACT or is_update(statement):
            return
        equal = range(1 + len(list(takewhile(lambda relation: relation in _EXACT, statement.relations))))
        usable = [n for n in equal if not is_numeric(sides[n]) and not _is_a_listing(sides[n])]
        formulas = [n for n in usable if not isinstance(sides[n], Symbol)]
        if sides[0].kind is Kind.DERIVATIVE and formulas[1:] and (stated := stated_symbol(sides[0])):
            yield Definition(position, formulas[-1], stated, sides[formulas[-1]], Role.STATED)
        for place in usable:
            side, target = sides[place], head(sides[place])
            others = [n for n in formulas if n != place and not contains(sides[n], Kind.OPAQUE)]
            others = others or [n for n in usable if n != place]
            if side.kind is Kind.CALL:
                others = [n for n in others if n > place and _parameters(side)]
            if target and others and self._may_be_defined(sides, place, others[0]):
                yield self._definition(
                    Definition(position, others[0], target, sides[others[0]], parameters=_parameters(side))
                )

    def _may_be_defined(self, sides: list[Node], place: int, body: int) -> bool:
        """The names in front are defined by the formula after them. A name behind it is only if it is new."""
        side = sides[place]
        if not isinstance(side, Symbol):
            return all(map(_parameters, sides[:place]))
        is_new = side.key not in self._mentioned
        if unsigned(sides[body]).kind is Kind.DERIVATIVE:
            top = head(unsigned(sides[body]).parts[0])
            return is_new or (place < body and top is not None and top.text in self._naming.losses)
        is_in_front = all(isinstance(earlier, Symbol) or _parameters(earlier) for earlier in sides[:place])
        other = sides[body]
        is_an_alias = isinstance(other, Symbol) and bool(other.slots or side.slots)  # as a^L = ŷ
        return is_new or (is_in_front and (place < body or is_an_alias))

    def _definition(self, plain: Definition) -> Definition:
        if plain.parameters is not None or unsigned(plain.body).kind is not Kind.DERIVATIVE:
            return plain
        target, body = _generalised(plain.target, plain.body)
        return replace(plain, target=target, body=body, role=Role.MEANING)

    def _letters(self, symbol: Symbol) -> list[str]:
        return [slot.letter for slot in symbol.lower if self._naming.is_index(slot.letter)]

    def _lettered(self, definitions: list[Definition]) -> set[Definition]:
        """Those of a forward pass in which one symbol stands for two layers, told apart by its letters."""
        indexed = [each for each in definitions if self._letters(each.target) and each.role is Role.FORMULA]
        indexed = [each for each in indexed if each.target.text not in self._naming.losses]
        found: set[Definition] = set()
        for n, later in enumerate(indexed):
            nearby = [
                each
                for each in indexed[max(n - NEARBY, 0) : n + NEARBY]
                if abs(each.position - later.position) <= NEARBY
            ]
            summed = {letter for node in walk(later.body) for letter in summed_letters(node)}
            for earlier in nearby:
                feeds_it = earlier.position < later.position and summed & set(self._letters(earlier.target))
                if feeds_it and self._share_a_symbol(earlier, later):
                    found.update(each for each in nearby if each.position >= earlier.position - 2)
        return found

    def _share_a_symbol(self, earlier: Definition, later: Definition) -> bool:
        def clash(a: Symbol, b: Symbol) -> bool:
            is_alike = (a.key, a.upper, len(a.lower)) == (b.key, b.upper, len(b.lower))
            return is_alike and self._letters(a) != self._letters(b)

        before, after = variables(earlier.body), variables(later.body)
        keys = {symbol.key for symbol in before}
        is_restated = keys == {symbol.key for symbol in after}
        if is_restated or later.target.key in keys or earlier.has_derivative or later.has_derivative:
            return False
        weights = [(a, b) for a in before for b in after if len(a.lower) == 2]
        return any(clash(a, b) for a, b in [(earlier.target, later.target), *weights])
