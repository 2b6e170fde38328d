"""The small edits that undo common slips. An equation is only called wrong if one of them mends it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import islice, permutations, product

from symnet.proofreading.scripts import ALL
from symnet.proofreading.tree import (
    Kind,
    Node,
    Slot,
    Symbol,
    joined,
    negated,
    number,
    renamed,
    symbols,
    unsigned,
    walk,
)


class Slip(Enum):
    """In the order in which they are tried."""

    INDEX = "an index is wrong"
    LAYER = "a layer is wrong"
    TRANSPOSE = "a transpose is wrong"
    SIGN = "a sign is wrong"
    PRIME = "a prime is wrong"
    FACTOR = "a factor is wrong"
    COUNT = "a division by a count is wrong"
    ORDER = "the order is wrong"
    SYMBOL = "a symbol is wrong"
    OPERATOR = "an operation is wrong"
    BRACKET = "a bracket is wrong"
    MISSING = "something is missing"


Changes = Iterator[tuple[Slip, Node]]
_SLIPS = list(Slip)
MAX_EDITS = 2_000  # of one side


@dataclass(frozen=True)
class Edit:
    slip: Slip
    old: Node
    new: Node
    result: Node  # the whole side, edited

    @property
    def line(self) -> int:
        return next((node.line for node in walk(self.old) if node.line), 0)


@dataclass(frozen=True)
class Stock:
    """What an edit may put in."""

    lower: list[Slot]
    upper: list[Slot]
    namesakes: list[Symbol]  # which may differ from a symbol by a prime
    network: list[Symbol]  # of the forward pass, which may be mistaken for each other
    factors: list[Node]
    terms: list[Symbol]
    variables: list[Node]  # that the left side differentiates by
    arguments: list[Symbol]  # of the left side, for which a number may have been typed


def _with_slot(slots: tuple[Slot, ...], place: int, slot: Slot) -> tuple[Slot, ...]:
    return (*slots[:place], slot, *slots[place + 1 :])


def _neighbours(slot: Slot, others: list[Slot]) -> Iterator[Slot]:
    if not slot.letter or len(slot.letter) == 1 or slot.letter.startswith("\\"):
        steps = (slot._replace(offset=slot.offset + step) for step in (-1, 1))
        yield from (step for step in steps if step.letter or step.offset >= 0)
    yield from (other for other in others if other != slot)


def _of_symbol(symbol: Symbol, stock: Stock) -> Changes:
    lower, upper = symbol.lower, symbol.upper
    if len(lower) == 2 and ALL not in lower:
        yield Slip.INDEX, replace(symbol, lower=lower[::-1])
    for place, slot in enumerate(lower):
        for other in _neighbours(slot, stock.lower) if slot != ALL else ():
            is_shifted = other.letter and other.offset and not slot.offset
            is_a_step = slot.letter and other.letter == slot.letter  # h_t for h_{t-1}
            slip = Slip.LAYER if symbol.rank or is_a_step else Slip.INDEX
            if symbol.rank or not is_shifted:
                yield slip, replace(symbol, lower=_with_slot(lower, place, other))
    for place, slot in enumerate(upper):
        for other in _neighbours(slot, stock.upper):
            yield Slip.LAYER, replace(symbol, upper=_with_slot(upper, place, other))


def _of_variable(symbol: Symbol, parent: Node | None, stock: Stock) -> Changes:
    """Another prime where primes count layers; another function under ∂; a for z, or x for w."""
    is_differentiated = parent is not None and parent.kind is Kind.DERIVATIVE and parent.parts[0] is symbol
    is_an_operand = parent is not None and parent.kind in (Kind.CALL, Kind.PRODUCT, Kind.TRANSPOSE)
    for other in stock.namesakes:
        if other.key.rstrip("'") == symbol.key.rstrip("'"):
            yield Slip.LAYER, replace(symbol, key=other.key, primes=other.primes)
    for other in stock.network:
        if other.key == symbol.key or (parent and other in parent.parts):
            continue
        if is_differentiated and len(other.slots) != len(symbol.slots):
            yield Slip.SYMBOL, other
        elif is_an_operand and {symbol.rank, other.rank} == {1, 2}:
            yield Slip.SYMBOL, replace(other, upper=symbol.upper)
        elif is_differentiated or is_an_operand:
            yield Slip.SYMBOL, replace(symbol, text=other.text, key=other.key, primes=other.primes)


def summed_over(total: Node, place: int, letter: str) -> Node:
    limits = replace(total.parts[place], text=letter)
    return replace(total, parts=(*total.parts[:place], limits, *total.parts[place + 1 :]))


def _times(*factors: Node) -> Node:
    return Node(Kind.PRODUCT, factors)


def _plus(*terms: Node) -> Node:
    return Node(Kind.SUM, terms)


def _squared(node: Node) -> Node:
    return Node(Kind.POWER, (node, number(2)))


def _of_big_sum(total: Node, stock: Stock) -> Changes:
    """It runs over the wrong letter, its terms have another throughout, or a bias has strayed into it."""
    body, *ranges = total.parts
    letters = sorted({slot.letter for slot in stock.lower} & body.free_letters)
    for (place, limits), letter in product(enumerate(ranges, 1), letters):
        own, other = Slot(limits.text), Slot(letter)
        if other == own:
            continue
        yield Slip.INDEX, summed_over(total, place, letter)
        yield Slip.INDEX, replace(total, parts=(renamed(body, other, own), *ranges))
        if body.kind is Kind.SUM:
            rest = replace(total, parts=(joined(Kind.SUM, body.parts[:-1]), *ranges))
            yield Slip.INDEX, _plus(rest, renamed(body.parts[-1], own, other))


def _of_product(parts: tuple[Node, ...]) -> Changes:
    for place, part in enumerate(parts):
        before, after = parts[:place], parts[place + 1 :]
        if part.kind in (Kind.NUMBER, Kind.FRACTION) or (isinstance(part, Symbol) and not part.slots):
            yield Slip.FACTOR, joined(Kind.PRODUCT, before + after)
        if before:
            yield Slip.ORDER, _times(*before[:-1], part, before[-1], *after)


def _of_two_terms(first: Node, second: Node) -> Changes:
    """a − b for a b, and a b − c for a (b − c)."""
    yield Slip.OPERATOR, _times(unsigned(first), unsigned(second))
    if first.kind is Kind.PRODUCT:
        yield Slip.BRACKET, _times(*first.parts[:-1], _plus(first.parts[-1], second))


def _of_operation(node: Node, parent_kind: Kind | None, stock: Stock) -> Changes:
    parts = node.parts
    match node.kind:
        case Kind.PRODUCT:
            yield from _of_product(parts)
        case Kind.BIG_SUM:
            yield from _of_big_sum(node, stock)
        case Kind.SUM:
            yield from _of_two_terms(*parts) if len(parts) == 2 else ()
            for term in stock.terms if parent_kind else ():
                yield from ((Slip.MISSING, _plus(*parts, signed)) for signed in (term, negated(term)))
        case Kind.FRACTION:
            yield Slip.FACTOR if parts[1].kind is Kind.NUMBER else Slip.COUNT, parts[0]
            yield Slip.ORDER, Node(Kind.FRACTION, parts[::-1])
            yield Slip.FACTOR, Node(Kind.FRACTION, (parts[0], _squared(parts[1])))
        case Kind.POWER if parts[1] == number(2):
            yield Slip.FACTOR, parts[0]
        case Kind.ABSOLUTE | Kind.NORM if parent_kind is not Kind.POWER:
            yield Slip.FACTOR, _squared(node)
        case Kind.NUMBER:
            if parent_kind in (Kind.PRODUCT, Kind.FRACTION) and node.text in ("1", "2", "3", "4"):
                yield from ((Slip.FACTOR, number(n)) for n in (1, 2))
            yield from ((Slip.SYMBOL, argument) for argument in stock.arguments)
        case Kind.CALL if parts[0].text == "exp" and parent_kind in (Kind.CALL, Kind.FRACTION, Kind.POWER):
            yield Slip.MISSING, _plus(number(1), node)


def _of_term(term: Node, stock: Stock) -> Changes:
    yield Slip.FACTOR, _times(number(2), term)
    yield Slip.FACTOR, _times(Node(Kind.FRACTION, (number(1), number(2))), term)
    if term.kind is Kind.PRODUCT:
        yield from ((Slip.MISSING, _times(term, variable)) for variable in stock.variables)


def _of_side(side: Node, stock: Stock) -> Changes:
    used = [slot for symbol in symbols(side) if not symbol.rank for slot in symbol.lower]
    for old, new in permutations(stock.lower, 2):
        if used.count(old) > 1 and bool(old.letter) == bool(new.letter):  # the same wrong index throughout
            yield Slip.INDEX, renamed(side, old, new)
    for factor in stock.factors:
        yield Slip.MISSING, Node(Kind.ELEMENTWISE if _has_wholes(factor) else Kind.PRODUCT, (side, factor))
    if side.kind is Kind.NEGATIVE and stock.arguments:
        yield Slip.MISSING, _plus(number(1), side)


def _of_function(name: Symbol) -> Changes:
    if name.primes <= 1 and (name.primes or len(name.text) == 1 or name.text[0] == "\\"):
        primes = 1 - name.primes
        yield Slip.PRIME, replace(name, primes=primes, key=name.key.rstrip("'") + "'" * primes)


def _of_node(node: Node, parent: Node | None, stock: Stock) -> Changes:
    parent_kind = parent.kind if parent else None
    caller = parent.parts[0] if parent and parent_kind is Kind.CALL else None
    if isinstance(node, Symbol):
        yield from _of_symbol(node, stock)
        yield from _of_function(node) if node is caller else _of_variable(node, parent, stock)
    if node.kind is Kind.TRANSPOSE:
        yield Slip.TRANSPOSE, node.parts[0]
    elif parent_kind is Kind.PRODUCT and _has_wholes(node):
        yield Slip.TRANSPOSE, Node(Kind.TRANSPOSE, (node,))
    is_an_exponent = caller is not None and caller is not node and caller.text == "exp"
    if node.kind is Kind.NEGATIVE or parent_kind in (None, Kind.SUM, Kind.CASES) or is_an_exponent:
        yield Slip.SIGN, negated(node)
    yield from _of_operation(node, parent_kind, stock)
    if parent is None or (parent_kind is Kind.SUM and node.kind is not Kind.NUMBER):
        yield from _of_term(node, stock)
    if parent is None:
        yield from _of_side(node, stock)


def _has_wholes(node: Node) -> bool:
    return any(isinstance(each, Symbol) and each.rank for each in walk(node))


def _within(node: Node, parent: Node | None, stock: Stock) -> Iterator[Edit]:
    for slip, new in _of_node(node, parent, stock):
        yield Edit(slip, node, new, new)
    for place, part in enumerate(node.parts):
        if part.kind is not Kind.RANGE:
            for edit in _within(part, node, stock):
                parts = (*node.parts[:place], edit.result, *node.parts[place + 1 :])
                yield Edit(edit.slip, edit.old, edit.new, Node(node.kind, parts, node.text))


def likelihood(edit: Edit) -> int:
    """Less is likelier."""
    return 2 * _SLIPS.index(edit.slip) + (edit.slip is Slip.INDEX and not isinstance(edit.old, Symbol))


def edits(side: Node, stock: Stock) -> list[Edit]:
    """The likeliest first, and no result twice."""
    found: dict[Node, Edit] = {}
    for edit in sorted(islice(_within(side, None, stock), MAX_EDITS), key=likelihood):
        if edit.old != edit.new:
            found.setdefault(edit.result, edit)
    return list(found.values())
