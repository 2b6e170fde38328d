"""A formula as it was read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple


class Kind(IntEnum):
    NUMBER = auto()  # text: its digits
    SYMBOL = auto()
    SUM = auto()
    NEGATIVE = auto()
    PRODUCT = auto()  # of factors side by side
    ELEMENTWISE = auto()
    OUTER = auto()
    FRACTION = auto()
    POWER = auto()
    TRANSPOSE = auto()
    CALL = auto()  # the function's symbol, then its arguments
    ENTRY = auto()  # an expression, and a nameless symbol with the indices
    DERIVATIVE = auto()  # of the first part by the second
    BIG_SUM = auto()  # the body, then a RANGE for each index
    BIG_PRODUCT = auto()
    RANGE = auto()  # text: the letter. Parts: none, a condition, or the two bounds
    NORM = auto()  # text: its subscript
    ABSOLUTE = auto()
    CASES = auto()  # values and conditions in turn
    COMPARISON = auto()  # text: the relations, parted by spaces. As a number it is 0 or 1
    MATRIX = auto()  # of ROWs
    ROW = auto()
    OPAQUE = auto()  # well formed, but without a value: dots, sets, convolutions. text: what it is


class Slot(NamedTuple):
    """One index or label: ``j``, ``l+1``, ``new``, or with no letter the number `offset`."""

    letter: str
    offset: int = 0


@dataclass(frozen=True)
class Node:
    kind: Kind
    parts: tuple[Node, ...] = ()
    text: str = ""
    line: int = field(default=0, compare=False)

    @cached_property
    def nodes(self) -> list[Node]:
        """Itself and all within it, from left to right."""
        return [self, *(node for part in self.parts for node in part.nodes)]

    @cached_property
    def free_letters(self) -> frozenset[str]:
        """The letters in its scripts that no sum binds."""
        if isinstance(self, Symbol):
            return frozenset(slot.letter for slot in self.slots if slot.letter)
        within = [part.free_letters for part in self.parts if part.kind is not Kind.RANGE]
        return frozenset().union(*within).difference(summed_letters(self))


@dataclass(frozen=True)
class Symbol(Node):
    """`text` is the letter with its accents, as LaTeX, or a word."""

    kind: Kind = Kind.SYMBOL
    upper: tuple[Slot, ...] = ()
    lower: tuple[Slot, ...] = ()
    primes: int = 0
    bold: bool = False
    brackets: str = field(default="", compare=False)  # round the superscript
    key: str = field(default="", compare=False)  # the same for a matrix and its entries
    rank: int = field(default=0, compare=False)  # how many axes it seems to have
    label_is_lowered: bool = field(default=False, compare=False)  # `upper` is printed as a subscript

    @property
    def is_a_word(self) -> bool:
        return len(self.text) > 1 and not self.text.startswith(("\\", "d "))

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return self.upper + self.lower


def number(value: int | str) -> Node:
    return Node(Kind.NUMBER, text=str(value))


def opaque(what: str, *parts: Node) -> Node:
    return Node(Kind.OPAQUE, parts, what)


def joined(kind: Kind, parts: list[Node] | tuple[Node, ...]) -> Node:
    """The sum or product of the parts, or the only one."""
    return parts[0] if len(parts) == 1 else Node(kind, tuple(parts))


def negated(node: Node) -> Node:
    return node.parts[0] if node.kind is Kind.NEGATIVE else Node(Kind.NEGATIVE, (node,))


def unsigned(node: Node) -> Node:
    return node.parts[0] if node.kind is Kind.NEGATIVE else node


def walk(*roots: Node) -> list[Node]:
    return [node for root in roots for node in root.nodes]


def contains(root: Node, *kinds: Kind) -> bool:
    return any(node.kind in kinds for node in root.nodes)


def symbols(*roots: Node) -> list[Symbol]:
    """With the names of functions."""
    return [node for node in walk(*roots) if isinstance(node, Symbol)]


def variables(*roots: Node) -> list[Symbol]:
    """Without the names of functions."""
    functions = {id(node.parts[0]) for node in walk(*roots) if node.kind is Kind.CALL}
    return [symbol for symbol in symbols(*roots) if id(symbol) not in functions]


def head(node: Node) -> Symbol | None:
    """The symbol that a node is, or that it calls."""
    named = node.parts[0] if node.kind is Kind.CALL else node
    return named if isinstance(named, Symbol) else None


def with_symbols(node: Node, change: Callable[[Symbol], Node]) -> Node:
    if isinstance(node, Symbol):
        return change(node)
    if not node.parts:
        return node
    return replace(node, parts=tuple(with_symbols(part, change) for part in node.parts))


def substituted(node: Node, old: Symbol, new: Symbol) -> Node:
    return with_symbols(node, lambda symbol: new if symbol is old else symbol)


def renamed(node: Node, old: Slot, new: Slot) -> Node:
    """With another index in every subscript that has it."""

    def change(symbol: Symbol) -> Symbol:
        return replace(symbol, lower=tuple(new if slot == old else slot for slot in symbol.lower))

    return with_symbols(node, change)


def summed_letters(node: Node) -> list[str]:
    if node.kind in (Kind.BIG_SUM, Kind.BIG_PRODUCT):
        return [limits.text for limits in node.parts[1:]]
    return []


class Unreadable(Exception):
    """A formula that the grammar does not cover. The message says why."""


class Undecided(Exception):
    """A formula that has no value, for all that the document says. The message says why."""


class Mismatch(Exception):
    """A formula whose shapes or indices do not fit together."""
