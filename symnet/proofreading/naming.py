"""What a document's letters stand for: which are indices, which symbols are one tensor, and of what rank."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from symnet.proofreading.scripts import ALL, LAST
from symnet.proofreading.statements import Statement
from symnet.proofreading.tokens import names
from symnet.proofreading.tree import (
    Kind,
    Node,
    Slot,
    Symbol,
    contains,
    head,
    summed_letters,
    symbols,
    variables,
    walk,
    with_symbols,
)

_INDEX_LETTERS = {*"ijklmnpqrtcf", r"\ell", r"\mu", r"\nu"}
_LAST_LAYERS = {LAST, "N", "K", "M", "D"}
_MATRIX_LETTERS = {*"WUVM", r"\Theta", r"\Omega", r"\Psi", r"\Phi"}
_STACKED_LETTERS = {*"XYZABHEOT", r"\Delta"}  # a vector, or one for each example of a batch
_SCALAR_LETTERS = names(r"m n d \eta \alpha \lambda \epsilon \gamma \mu \rho \pi \ell")
LOSS_NAMES = names(r"C E J L \J \L \ell \mathcal{C} \mathcal{E} \mathcal{J} \mathcal{L} loss Loss cost Cost")
ANY = "any "  # in front of the key of a function's own argument
_CLASS_LABEL = re.compile(r"y|\?y[_^].*|gold|label|target|true|correct")
_LETTER = re.compile(r"(\\[A-Za-z]+|[A-Za-z])\}*$")


def letter_of(symbol: Symbol) -> str:
    """Without its accents. A script capital is a letter of its own."""
    match = _LETTER.search(symbol.text)
    return (
        match[1] if match and not symbol.is_a_word and not symbol.text.startswith(r"\math") else symbol.text
    )


class Naming:
    def __init__(self, statements: list[Statement]) -> None:
        sides = [side for statement in statements for side in statement.sides]
        everything = variables(*sides)
        sums = [node for node in walk(*sides) if summed_letters(node)]
        self._summed = {letter for node in sums for letter in summed_letters(node)}
        bounds = [limits.parts[1] for node in sums for limits in node.parts[1:] if len(limits.parts) == 2]
        self.counts = {symbol.text for symbol in symbols(*bounds) if not self._is_loop(symbol.text)}
        self.layer_letters = {"l", r"\ell"} | {
            slot.letter for symbol in everything for slot in symbol.upper if slot.offset and slot.letter
        }
        beyond = {slot.letter for symbol in everything for slot in symbol.upper if slot.offset > 0}
        self.last_layers = _LAST_LAYERS - beyond  # with an L + 1 about, L is any layer
        self.layer_letters -= self.last_layers
        self._indices = (
            _INDEX_LETTERS | self.layer_letters | {letter.rstrip("'") for letter in self._summed if letter}
        )
        self._indices |= self._class_labels(statements, everything)
        # Notes with none of these may multiply their vectors loosely, and mean no transpose.
        self.minds_shapes = any(contains(side, Kind.TRANSPOSE, Kind.NORM, Kind.ELEMENTWISE) for side in sides)
        self.has_bold_matrices = any(each.bold and self._is_whole_matrix(each) for each in everything)
        self._has_matrices = self.minds_shapes or any(map(self._is_whole_matrix, everything))
        self._bold = {symbol.text for symbol in everything if symbol.bold}
        self._scripts: dict[str, set[tuple[int, int]]] = defaultdict(set)  # counts of upper and lower slots
        self._with_column_0: set[str] = set()
        self._declared_ranks: dict[str, int] = {}
        for symbol in everything:
            if not symbol.bold and all(
                self.is_index(slot.letter) or not slot.letter for slot in symbol.lower
            ):
                self._scripts[self._key(symbol)].add((len(symbol.upper), len(symbol.lower)))
                if symbol.lower[-1:] == (Slot("", 0),):
                    self._with_column_0.add(self._key(symbol))
        for statement in statements:
            declared = declared_shape(statement)
            if declared and not declared[0].lower:
                self._declared_ranks[declared[0].text] = sum(
                    size != Node(Kind.NUMBER, text="1") for size in declared[1]
                )
        self.losses = _losses(sides)

    def _class_labels(self, statements: list[Statement], everything: list[Symbol]) -> set[str]:
        """The y of a loss −log p_y is an index, if p has others."""
        indexed = {each.text for each in everything if any(self.is_index(slot.letter) for slot in each.lower)}
        named = ((head(each.sides[0]), each.sides[1]) for each in statements if each.sides[1:])
        in_losses = variables(*(body for name, body in named if name and name.text in LOSS_NAMES))
        letters = {slot.letter for each in in_losses if each.text in indexed for slot in each.lower}
        return set(filter(_CLASS_LABEL.fullmatch, letters))

    def _is_loop(self, letter: str) -> bool:
        return letter in self._summed and letter in "ijk"

    def is_index(self, letter: str) -> bool:
        """Whether a letter in a script takes values. If not, it is part of the name, as in W_h."""
        return letter.rstrip("'") in self._indices

    def has_two_indices(self, symbol: Symbol) -> bool:
        """Whether its entries are written with two, anywhere."""
        return any(lower == 2 for _, lower in self._scripts[symbol.key])

    def _is_whole_matrix(self, symbol: Symbol) -> bool:
        indices = [slot for slot in symbol.lower if self.is_index(slot.letter)]
        return letter_of(symbol) in _MATRIX_LETTERS - {"M"} and len(symbol.lower) < 2 and not indices

    def _key(self, symbol: Symbol) -> str:
        letter = letter_of(symbol)
        has_entries = letter in (_MATRIX_LETTERS | _STACKED_LETTERS) - {*"EMTO"}
        name = symbol.text.lower() if has_entries or symbol.bold else symbol.text
        return name + "'" * symbol.primes

    def named(self, statement: Statement) -> Statement:
        """With a key and a rank for each symbol."""
        used = self._used(statement)
        has_bold = any(symbol.bold for symbol in used)
        defined = head(statement.sides[0]) if statement.sides else None
        is_of_a_loss = defined is not None and defined.text in self.losses | LOSS_NAMES  # which is one number
        is_of_wholes = (
            has_bold
            or any(contains(side, Kind.TRANSPOSE, Kind.ELEMENTWISE, Kind.NORM) for side in statement.sides)
            or any(map(self._is_whole_matrix, used))
            or not (is_of_a_loss or any(symbol.lower for symbol in used if symbol.text not in self.losses))
        )
        argument = self._argument(statement, used)

        def change(symbol: Symbol) -> Symbol:
            if symbol == argument:
                return replace(symbol, key=ANY + symbol.text)
            symbol = self._realigned(replace(symbol, key=self._key(symbol)))
            is_plain_number = not symbol.bold and (has_bold or symbol.text in self._bold)
            if not is_of_wholes or (is_plain_number and not self._is_whole_matrix(symbol)):
                return symbol
            return replace(symbol, rank=self._rank(symbol))

        return replace(statement, sides=[with_symbols(side, change) for side in statement.sides])

    def _used(self, statement: Statement) -> list[Symbol]:
        """Without those that a loss only lists, as the Θ of J(Θ)."""
        calls = [node for node in walk(*statement.sides) if node.kind is Kind.CALL]
        listed = {id(part) for call in calls if call.parts[0].text in self.losses for part in call.parts}
        return [symbol for symbol in variables(*statement.sides) if id(symbol) not in listed]

    def _argument(self, statement: Statement, used: list[Symbol]) -> Symbol | None:
        """The z of f(z) = …, which is any number and not the document's z."""
        others = {symbol for symbol in used if symbol.text not in _SCALAR_LETTERS}
        if len(others) != 1 or len(used) < len(variables(*statement.sides)):
            return None
        (only,) = others
        return only if contains(statement.sides[0], Kind.CALL) and not only.slots and not only.bold else None

    def _realigned(self, symbol: Symbol) -> Symbol:
        """A bold symbol's subscript may be its entries' superscript, or their last index."""
        if not symbol.bold or len(symbol.lower) != 1:
            return symbol
        scripts = self._scripts[symbol.key]
        if symbol.lower == (Slot("", 0),) and symbol.key in self._with_column_0:
            has_rows = (len(symbol.upper), 2) in scripts
            return replace(symbol, lower=(ALL, *symbol.lower)) if has_rows else symbol
        if not symbol.upper and any(upper == 1 and lower for upper, lower in scripts):
            return replace(symbol, upper=symbol.lower, lower=(), label_is_lowered=True)
        return symbol

    def _rank(self, symbol: Symbol) -> int:
        letter = letter_of(symbol)
        if ALL in symbol.lower:
            return symbol.lower.count(ALL)
        if not symbol.bold and (symbol.text in self.losses | self.counts or letter in _SCALAR_LETTERS):
            return 0
        if symbol.text in self._declared_ranks and not symbol.lower:
            return min(self._declared_ranks[symbol.text], 2)
        most = max(
            (lower for upper, lower in self._scripts[symbol.key] if upper == len(symbol.upper)), default=0
        )
        has_index = any(self.is_index(slot.letter) for slot in symbol.lower)
        if has_index and not symbol.bold:
            return 0
        if letter in _MATRIX_LETTERS and not has_index and len(symbol.lower) < 2:
            return 2
        is_a_capital = letter.lstrip("\\")[:1].isupper() and letter not in _STACKED_LETTERS
        if symbol.bold and is_a_capital and not symbol.lower:
            return 2
        if most > len(symbol.lower) and (symbol.bold or self._has_matrices):
            is_one_example = symbol.bold and letter.islower() and letter not in ("w", r"\theta")
            return 1 if is_one_example else min(most - len(symbol.lower), 2)
        if symbol.bold:
            return 1
        is_customary = letter in _STACKED_LETTERS or letter.islower()
        return int(self._has_matrices and is_customary and not has_index and len(symbol.lower) < 2)


def may_be_a_batch(symbol: Symbol) -> bool:
    return symbol.rank == 1 and letter_of(symbol) in _STACKED_LETTERS - {"B"}


def declared_shape(statement: Statement) -> tuple[Symbol, tuple[Node, ...]] | None:
    """From W ∈ R^{m×n}."""
    if statement.relations != [r"\in"] or statement.problem or not isinstance(statement.sides[0], Symbol):
        return None
    space = statement.sides[1]
    if space.kind is not Kind.POWER or letter_of(symbols(space, Symbol())[0]) not in ("R", r"\mathbb{R}"):
        return None
    sizes = space.parts[1]
    return statement.sides[0], sizes.parts if sizes.kind is Kind.PRODUCT else (sizes,)


def _losses(sides: list[Node]) -> set[str]:
    """The customary names among those differentiated; or else the commonest, if nothing follows it."""
    derivatives = [node for node in walk(*sides) if node.kind is Kind.DERIVATIVE]
    tops = Counter(top.text for node in derivatives if (top := head(node.parts[0])) and not top.bold)
    bottoms = Counter(bottom.text for node in derivatives if (bottom := head(node.parts[1])))
    customary = {name for name in tops if name in LOSS_NAMES and tops[name] > bottoms[name]}
    indexed = {top.text for node in derivatives if (top := head(node.parts[0])) and top.lower}
    return customary or {name for name, _ in tops.most_common(1) if not bottoms[name] and name not in indexed}
