"""The equations of a document, parsed with what the whole of it shows about its letters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symnet.proofreading.cursor import Habits
from symnet.proofreading.grammar import parse
from symnet.proofreading.sources import Origin, Passage
from symnet.proofreading.splitting import EQUALS, Chain, chains
from symnet.proofreading.tokens import Token, names
from symnet.proofreading.tree import (
    Kind,
    Node,
    Slot,
    Symbol,
    Unreadable,
    head,
    opaque,
    symbols,
    variables,
    walk,
)

MAX_DEPTH = 40
MAX_SIDES = 100
_FUNCTION_LETTERS = names(r"f g h a F G H p P J L E C l \sigma \phi \varphi \psi \Phi \ell \mathcal{L}")


@dataclass
class Statement:
    """A chain of equal sides, or a declared shape."""

    origin: Origin
    line: int
    relations: list[str] = field(default_factory=list)
    sides: list[Node] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # of each side
    problem: str = ""  # why it was not read
    is_equation: bool = True  # it counts as one of the document's
    is_comment: bool = False
    is_conditional: bool = False
    has_derivative: bool = False


def read(passages: list[Passage]) -> list[Statement]:
    found = list(_chains(passages))
    digits = " ".join("".join(token.text for token in passage.tokens) for passage in passages)
    commas = bool(re.search(r"\d\{,\}(\d\d?|\d{4,})(?!\d)|(?<!\d)0\{,\}", digits))
    first = [_statement(passage, chain, Habits(has_decimal_commas=commas)) for passage, chain in found]
    habits = Habits(_labelled(first), _functions(first), commas)
    return [_statement(passage, chain, habits) for passage, chain in found]


def _chains(passages: list[Passage]) -> Iterator[tuple[Passage, Chain]]:
    """A display that starts with an equals sign carries on the one before it."""
    waiting: list[tuple[Passage, list[Token]]] = []
    last_display = None
    for passage in passages:
        start = next((token.text for token in passage.tokens if token.text != "&"), "")
        carries_on = passage.is_displayed and start in EQUALS and not passage.ignored_lines
        if carries_on and last_display and last_display[0].origin == passage.origin:
            last_display[1].extend(passage.tokens)
            continue
        waiting.append((passage, list(passage.tokens)))
        if passage.is_displayed:
            last_display = waiting[-1]
    for passage, tokens in waiting:
        if passage.problem and passage.is_displayed:
            yield passage, Chain([])
        for chain in chains(tokens):
            is_a_mention = not passage.is_displayed and not all(chain.sides)
            if set(chain.relations) & {*EQUALS, r"\in"} and not is_a_mention:
                yield passage, chain


def _statement(passage: Passage, chain: Chain, habits: Habits) -> Statement:
    if passage.problem:
        return Statement(passage.origin, passage.line, problem=passage.problem)
    statement = Statement(
        passage.origin,
        chain.tokens[0].line,
        chain.relations,
        is_equation=bool(set(chain.relations) & set(EQUALS)) and not passage.is_comment,
        is_comment=passage.is_comment,
        is_conditional=chain.is_conditional,
        has_derivative=any(token.text in (r"\partial", r"\nabla") for token in chain.tokens),
    )
    if any(token.line in passage.ignored_lines for token in chain.tokens):
        statement.problem = "it is marked 'symnet: ignore'"
        return statement
    if len(chain.sides) > MAX_SIDES:
        statement.problem = f"it has more than {MAX_SIDES} sides"
        return statement
    for side in chain.sides:
        statement.lines.append(side[0].line if side else statement.line)
        try:
            node = parse(side, habits)
            if _depth(node) > MAX_DEPTH:
                raise RecursionError
        except Unreadable as error:
            statement.problem, node = str(error), opaque("something unread")
        except RecursionError:
            statement.problem, node = "it is nested too deeply", opaque("something unread")
        statement.sides.append(node)
    statement.has_derivative |= any(map(_is_derivative, walk(*statement.sides)))
    return statement


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.parts), default=0)


def _is_derivative(node: Node) -> bool:
    function = head(node) if node.kind is Kind.CALL else None
    return node.kind is Kind.DERIVATIVE or bool(function and function.primes)


def _labelled(statements: list[Statement]) -> set[str]:
    """The letters that somewhere have a bare superscript which cannot be a power."""
    found = set()
    for statement in statements:
        targets = [node.parts[1] for node in walk(*statement.sides) if node.kind is Kind.DERIVATIVE]
        targets += statement.sides[:1]
        for symbol in variables(*statement.sides):
            if not symbol.upper or symbol.brackets:
                continue
            label = symbol.upper[0]
            is_a_layer = label in (Slot("", 0), Slot("", 1)) or label.letter in ("l", "L", r"\ell")
            if is_a_layer or symbol.bold or symbol in targets:
                found.add(symbol.text)
    return found


def _functions(statements: list[Statement]) -> set[tuple[str, int, bool]]:
    """The symbols for which a bracket holds arguments, and not a factor."""

    def spelling(symbol: Symbol) -> tuple[str, int, bool]:
        return symbol.text.lower() if symbol.bold else symbol.text, symbol.primes, symbol.bold

    sides = [side for statement in statements for side in statement.sides]
    as_variables = {spelling(symbol) for symbol in variables(*sides) if not symbol.lower}
    defined = [statement.sides[0] for statement in statements if statement.sides]
    defined += [node.parts[0] for node in walk(*sides) if node.kind is Kind.DERIVATIVE]
    defined_names = {
        symbols(node)[0].text
        for node in defined
        if node.kind is Kind.CALL and all(isinstance(part, Symbol) for part in node.parts)
    }
    found = set()
    for node in walk(*sides):
        function = head(node)
        if node.kind is not Kind.CALL or not function:
            continue
        is_customary = function.text in _FUNCTION_LETTERS and not function.lower
        is_unmistakable = function.text == r"\sigma" or spelling(function) not in as_variables
        if symbols(node.parts[1]) == [Symbol(text="t")] and function.text.lower() in ("w", "b"):
            continue  # W(t) is a weight at a time
        if function.is_a_word or function.text in defined_names or (is_customary and is_unmistakable):
            found.add((function.text, function.primes, function.bold))
    return found
