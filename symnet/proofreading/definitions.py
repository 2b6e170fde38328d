"""Which equations define a symbol or a function."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from symnet.proofreading.naming import Naming
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import (
    Kind,
    Node,
    Slot,
    Symbol,
    contains,
    head,
    summed_letters,
    unsigned,
    variables,
    walk,
    with_symbols,
)

NEARBY = 8  # equations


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
    if not isinstance(variable, Symbol) or variable.lower != target.lower:
        return target, body
    lower = tuple(slot if slot.letter else Slot(letter) for slot, letter in zip(target.lower, "pq", strict=False))
    upper = (target.upper, variable.upper)
    if len(target.upper) == 1 and target.upper == variable.upper and not target.upper[0].letter.islower():
        upper = ((Slot("l"),), (Slot("l"),))
    if len(lower) < len(target.lower) or (target.rank and lower != target.lower):
        return target, body
    general = replace(variable, upper=upper[1], lower=lower)
    return replace(target, upper=upper[0], lower=lower), with_symbols(body, lambda s: general if s is variable else s)


class Definitions:
    def __init__(self, statements: list[Statement], naming: Naming) -> None:
        self._naming = naming
        self.by_key: dict[str, list[Definition]] = defaultdict(list)  # in the document's order
        found: list[Definition] = []
        defined: set[str] = set()
        for position, statement in enumerate(statements):
            for definition in self._made_by(position, statement, defined):
                found.append(definition)
                defined.add(definition.target.key)
        lettered = self._lettered(found)
        self.all = [replace(each, is_lettered=True) if each in lettered else each for each in found]
        self.at: dict[int, list[Definition]] = defaultdict(list)  # by position
        for definition in self.all:
            self.at[definition.position].append(definition)
            self.by_key[definition.target.key].append(definition)

    def _made_by(self, position: int, statement: Statement, defined: set[str]) -> Iterator[Definition]:
        sides = statement.sides
        if len(sides) < 2 or statement.relations[0] not in ("=", ":=") or is_update(statement):
            return
        equal = 1 + next((n for n, sign in enumerate(statement.relations) if sign not in ("=", ":=")), len(sides))
        usable = [n for n, side in enumerate(sides[:equal]) if not is_numeric(side) and not _is_a_listing(side)]
        for place in usable:
            side, named = sides[place], head(sides[place])
            is_new = bool(named and named.key not in defined)
            is_first = all(isinstance(earlier, Symbol) or _parameters(earlier) for earlier in sides[:place])
            if side.kind is Kind.DERIVATIVE and place == 0:
                target, rest = stated_symbol(side), [n for n in usable[1:] if not isinstance(sides[n], Symbol)]
                if target and rest:
                    yield Definition(position, rest[-1], target, sides[rest[-1]], Role.STATED)
            if not named or (side.kind is Kind.CALL and _parameters(side) is None):
                continue
            others = [n for n in usable if n != place]
            compound = [n for n in others if not isinstance(sides[n], Symbol) and not contains(sides[n], Kind.OPAQUE)]
            if side.kind is Kind.CALL:
                compound = [n for n in compound if n > place]
                if not is_first or isinstance(sides[0], Symbol) or (place and not compound):
                    continue
            elif place and not is_new and not (is_first and compound and compound[0] > place):
                is_alias = isinstance(sides[0], Symbol) and len(sides) == 2
                if not is_alias:
                    continue
            if compound or (others and (place == 0 or side.kind is not Kind.CALL)):
                body = (compound or others)[0]
                yield self._definition(Definition(position, body, named, sides[body], parameters=_parameters(side)))

    def _definition(self, plain: Definition) -> Definition:
        derivative = unsigned(plain.body)
        if plain.parameters is not None or derivative.kind is not Kind.DERIVATIVE:
            return plain
        target, body = _generalised(plain.target, plain.body)
        return replace(plain, target=target, body=body, role=Role.MEANING)

    def _letters(self, symbol: Symbol) -> list[str]:
        return [slot.letter for slot in symbol.lower if self._naming.is_index(slot.letter)]

    def _lettered(self, definitions: list[Definition]) -> set[Definition]:
        """Those of a forward pass in which one symbol stands for two layers, told apart by its letters."""
        indexed = [each for each in definitions if self._letters(each.target) and each.role is Role.FORMULA]
        found: set[Definition] = set()
        for n, later in enumerate(indexed):
            nearby = [each for each in indexed[max(n - NEARBY, 0) : n + NEARBY] if abs(each.position - later.position) <= NEARBY]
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

        if not any(symbol.key == later.target.key for symbol in variables(earlier.body)):
            weights = [[s for s in variables(each.body) if len(s.lower) == 2] for each in (earlier, later)]
            is_backward = any(contains(each.body, Kind.DERIVATIVE) for each in (earlier, later))
            is_fed = {s.key for s in variables(earlier.body)} != {s.key for s in variables(later.body)}
            pairs = [(earlier.target, later.target)] + [(a, b) for a in weights[0] for b in weights[1]]
            return is_fed and not is_backward and any(clash(a, b) for a, b in pairs)
        return False
