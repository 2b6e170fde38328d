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
    MISSING = "something is missing"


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
    arguments: list[Symbol]  # of the left side, for which a number may have been typed


def _with_slot(slots: tuple[Slot, ...], place: int, slot: Slot) -> tuple[Slot, ...]:
    return (*slots[:place], slot, *slots[place + 1 :])


def _neighbours(slot: Slot, others: list[Slot]) -> Iterator[Slot]:
    if not slot.letter or len(slot.letter) == 1 or slot.letter.startswith("\\"):
        steps = (slot._replace(offset=slot.offset + step) for step in (-1, 1))
        yield from (step for step in steps if step.letter or step.offset >= 0)
    yield from (other for other in others if other != slot)


def _of_symbol(symbol: Symbol, stock: Stock) -> Iterator[tuple[Slip, Node]]:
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


def _of_variable(symbol: Symbol, parent: Node | None, stock: Stock) -> Iterator[tuple[Slip, Node]]:
    """Another prime where primes count layers; another function under ∂; a for z under an activation."""
    is_differentiated = parent is not None and parent.kind is Kind.DERIVATIVE and parent.parts[0] is symbol
    is_an_argument = parent is not None and parent.kind is Kind.CALL
    for other in stock.namesakes:
        if other.key.rstrip("'") == symbol.key.rstrip("'"):
            yield Slip.LAYER, replace(symbol, key=other.key, primes=other.primes)
    for other in stock.network:
        if other.key == symbol.key or (parent and other in parent.parts):
            continue
        if is_differentiated and len(other.slots) != len(symbol.slots):
            yield Slip.SYMBOL, other
        elif is_differentiated or is_an_argument:
            yield Slip.SYMBOL, replace(symbol, text=other.text, key=other.key, primes=other.primes)


def _with_another_letter(total: Node, stock: Stock) -> Iterator[Node]:
    """A sum over the wrong letter, or one whose terms have another letter than its own throughout."""
    body, *ranges = total.parts
    letters = sorted({slot.letter for slot in stock.lower} & body.free_letters)
    for (place, limits), letter in product(enumerate(ranges, 1), letters):
        if letter != limits.text:
            yield summed_over(total, place, letter)
            yield replace(total, parts=(renamed(body, letter, limits.text), *ranges))


def summed_over(total: Node, place: int, letter: str) -> Node:
    limits = replace(total.parts[place], text=letter)
    return replace(total, parts=(*total.parts[:place], limits, *total.parts[place + 1 :]))


def _of_node(node: Node, parent: Node | None, stock: Stock) -> Iterator[tuple[Slip, Node]]:
    kind, parts = node.kind, node.parts
    parent_kind = parent.kind if parent else None
    is_function = parent_kind is Kind.CALL and parent is not None and parent.parts[0] is node
    if isinstance(node, Symbol):
        yield from _of_symbol(node, stock)
        if not is_function:
            yield from _of_variable(node, parent, stock)
        elif node.primes <= 1 and (node.primes or len(node.text) == 1 or node.text[0] == "\\"):
            yield (
                Slip.PRIME,
                replace(node, primes=1 - node.primes, key=node.key.rstrip("'") + "'" * (1 - node.primes)),
            )
    if kind is Kind.TRANSPOSE:
        yield Slip.TRANSPOSE, parts[0]
    elif parent_kind is Kind.PRODUCT and any(isinstance(each, Symbol) and each.rank for each in walk(node)):
        yield Slip.TRANSPOSE, Node(Kind.TRANSPOSE, (node,))
    if (
        kind is Kind.NEGATIVE
        or parent is None
        or parent_kind in (Kind.SUM, Kind.CASES)
        or (
            parent_kind is Kind.CALL
            and parent is not None
            and parent.parts[0].text == "exp"
            and not is_function
        )
    ):
        yield Slip.SIGN, negated(node)
    if kind is Kind.PRODUCT:
        for place, part in enumerate(parts):
            if part.kind in (Kind.NUMBER, Kind.FRACTION) or (isinstance(part, Symbol) and not part.slots):
                yield Slip.FACTOR, joined(kind, parts[:place] + parts[place + 1 :])
            if place:
                yield (
                    Slip.ORDER,
                    Node(kind, (*parts[: place - 1], part, parts[place - 1], *parts[place + 1 :])),
                )
    if kind is Kind.FRACTION:
        yield Slip.FACTOR if parts[1].kind is Kind.NUMBER else Slip.COUNT, parts[0]
        yield Slip.ORDER, Node(kind, parts[::-1])
        yield Slip.FACTOR, Node(kind, (parts[0], Node(Kind.POWER, (parts[1], number(2)))))
    if kind is Kind.POWER and parts[1] == number(2):
        yield Slip.FACTOR, parts[0]
    if (
        kind is Kind.NUMBER
        and parent_kind in (Kind.PRODUCT, Kind.FRACTION)
        and node.text in ("1", "2", "3", "4")
    ):
        yield from ((Slip.FACTOR, number(n)) for n in (1, 2))
    if parent is None or (parent_kind is Kind.SUM and kind is not Kind.NUMBER):
        for factor in (number(2), Node(Kind.FRACTION, (number(1), number(2)))):
            yield Slip.FACTOR, Node(Kind.PRODUCT, (factor, node))
    if parent is None:
        letters = [slot.letter for each in symbols(node) if not each.rank for slot in each.lower]
        for old, new in permutations(sorted({slot.letter for slot in stock.lower} - {""}), 2):
            if letters.count(old) > 1:  # the same wrong letter throughout
                yield Slip.INDEX, renamed(node, old, new)
        for factor in stock.factors:
            yield (
                Slip.MISSING,
                Node(Kind.ELEMENTWISE if _has_wholes(factor) else Kind.PRODUCT, (node, factor)),
            )
    if kind is Kind.NUMBER:
        yield from ((Slip.SYMBOL, argument) for argument in stock.arguments)
    if kind is Kind.SUM and len(parts) == 2:
        yield Slip.OPERATOR, Node(Kind.PRODUCT, tuple(map(unsigned, parts)))
    if kind is Kind.CALL and parts[0].text == "exp" and parent_kind in (Kind.CALL, Kind.FRACTION, Kind.POWER):
        yield Slip.MISSING, Node(Kind.SUM, (number(1), node))
    if kind is Kind.BIG_SUM:
        yield from ((Slip.INDEX, other) for other in _with_another_letter(node, stock))
    if kind is Kind.SUM and parent is not None:
        for term, sign in product(stock.terms, (False, True)):
            yield Slip.MISSING, Node(kind, (*parts, negated(term) if sign else term))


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
