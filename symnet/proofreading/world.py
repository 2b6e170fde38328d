"""One reading of a document at one random point: its widths and indices, and the definitions that apply."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from symnet.proofreading.definitions import Definition, Definitions, Role
from symnet.proofreading.grids import Grid
from symnet.proofreading.naming import Naming
from symnet.proofreading.readings import Choice, Reading, Work
from symnet.proofreading.scripts import ALL, COMPUTED
from symnet.proofreading.tape import Scalar, Tape
from symnet.proofreading.tree import Mismatch, Node, Slot, Symbol, Undecided

LAST_LAYER = 30  # the value of L; far from the layers that a document numbers
ANY_LAYER = LAST_LAYER - 2  # the value of l
DEEP_LAYERS = range(ANY_LAYER - 1, LAST_LAYER + 1)  # what is said of any layer is applied to these,
NUMBERED_LAYERS = range(1, 7)  # and to these
LETTER_STEP = 100  # where letters name layers, each letter counts within its own hundred

Index = int | str
Indices = dict[str, int]


class OutOfRange(Mismatch):
    """An index is beyond its layer's width."""


class NoSuchOutput(OutOfRange):
    """Of a softmax whose arguments are listed. Nothing is claimed of it."""


class Address(NamedTuple):
    key: str
    upper: tuple[Index, ...]
    lower: tuple[Index, ...]


@dataclass(frozen=True)
class Context:
    """What an equation is read against."""

    naming: Naming
    definitions: Definitions
    work: Work
    position: int  # definitions before it count
    literal_width: int  # the largest index that is written as a number nearby, or 0
    classes: int  # how many the loss or a softmax lists, or 0
    fixed_letters: frozenset[str]  # such as the c of a loss −log p_c
    loss: Symbol | None
    is_backward: bool  # it has a derivative, or a symbol that stands for one


@dataclass
class Notes:
    """What one evaluation met on its way."""

    quantities: dict[tuple[Address, int, bool], Grid] = field(
        default_factory=dict
    )  # also by rank and boldness
    expansions: dict[tuple[Definition, object], Grid] = field(default_factory=dict)  # also by indices
    definitions: dict[Definition, None] = field(default_factory=dict)
    is_linked: dict[int, bool] = field(default_factory=dict)  # for each derivative, whether it was ever not 0
    keys: set[str] = field(default_factory=set)  # whose definitions were looked for
    choices: set[Choice] = field(default_factory=set)  # that could have mattered


class World:
    def __init__(self, context: Context, reading: Reading, point: int) -> None:
        self.context = context
        self.naming = context.naming
        self.reading = reading
        self.point = point
        self.tape = Tape()
        self.corrections: dict[Definition, Node] = {}
        self.forward, self.backward = Notes(), Notes()  # inside what is differentiated, and outside
        self.is_forward = False
        self.is_measuring = False
        self.has_gaps = False  # a definition had no value, and was passed over
        self.guessed: set[str] = set()  # the symbols for which an older definition then stood in
        self.extents: dict[tuple[str, tuple[Index, ...], int], list[int]] = {}
        self.free: dict[Scalar, tuple[Symbol, Address]] = {}
        self.unfinished: list[tuple[Definition, object]] = []
        self._candidates: dict[str, list[Definition]] = {}
        self._in_order: dict[tuple[str, str, int, bool], list[Definition]] = {}
        self.width = context.literal_width or 2 + (point == 1)
        if context.literal_width > 2 and self.takes(Choice.TWO_WIDE):
            self.width = 2
        if Choice.ONE_WIDE in reading:
            self.width = 1

    def takes(self, choice: Choice) -> bool:
        self.notes.choices.add(choice)
        return choice in self.reading

    @property
    def mattered(self) -> set[Choice]:
        return self.forward.choices | self.backward.choices

    def move_to(self, context: Context) -> bool:
        """Goes on to another equation, unless the forward pass is another one there."""
        if context is self.context:
            return True
        first, last = sorted((self.context.position, context.position))
        between = (
            each for position in range(first, last + 1) for each in context.definitions.at.get(position, ())
        )
        keys = {each.target.key for each in between}
        if replace(self.context, position=context.position) != context or keys & self.forward.keys:
            return False
        self.context = context
        return True

    def start_over(self) -> None:
        """Forgets all but the forward pass."""
        self.backward = Notes(choices=self.backward.choices)
        self._candidates = {key: found for key, found in self._candidates.items() if key in self.forward.keys}
        self._in_order = {shape: own for shape, own in self._in_order.items() if shape[0] in self._candidates}

    @property
    def notes(self) -> Notes:
        return self.forward if self.is_forward else self.backward

    def first_index(self, letter: str) -> int:
        if Choice.LETTERS_NAME_LAYERS in self.reading and letter not in self.context.fixed_letters:
            return LETTER_STEP * sum(map(ord, letter.rstrip("'"))) + 1
        return 1

    def index(self, slot: Slot, indices: Indices, is_upper: bool) -> Index:
        letter = slot.letter
        if not letter or letter in indices:
            return indices.get(letter, 0) + slot.offset
        if letter.startswith(COMPUTED) and letter not in self.context.fixed_letters:
            raise Undecided("an index is computed")
        if letter in self.naming.last_layers:
            return LAST_LAYER + slot.offset
        if not self.naming.is_index(letter):
            return f"{letter}{slot.offset or ''}"
        if is_upper and letter in self.naming.layer_letters:
            return ANY_LAYER + slot.offset
        if is_upper or letter in self.context.fixed_letters:
            return self.width + slot.offset
        raise Mismatch(f"nothing gives the index {letter} a value")

    def address(self, symbol: Symbol, indices: Indices) -> Address:
        upper = tuple([self.index(slot, indices, True) for slot in symbol.upper])
        return Address(symbol.key, upper, tuple([self.index(slot, indices, False) for slot in symbol.lower]))

    def candidates(self, key: str) -> list[Definition]:
        """The definitions of a name, the likeliest first."""
        self.notes.keys.add(key)
        if key not in self._candidates:
            is_loss = bool(self.context.loss and key == self.context.loss.key)
            self._candidates[key] = self.context.definitions.ordered(
                key, self.context.position, is_loss, self.takes
            )
        return self._candidates[key]

    def matching(self, address: Address, text: str = "") -> Iterator[tuple[Definition, Indices]]:
        """The definitions whose scripts fit as far as both have any, with the values of their letters."""
        every, is_last = self.candidates(address.key), LAST_LAYER in address.upper
        shape = (address.key, text, len(address.upper), is_last)
        if shape not in self._in_order:
            self._in_order[shape] = sorted(
                (each for each in every if len(each.target.upper) == len(address.upper)),
                # a goes before A, which may hold one a for each example; and the last layer before any layer
                key=lambda each: (each.target.text != text != "", is_last and self._is_of_any_layer(each)),
            )
        for definition in self._in_order[shape]:
            indices = self._binding(definition, address)
            if indices is not None:
                yield definition, indices

    def _is_of_any_layer(self, definition: Definition) -> bool:
        letters = {slot.letter for slot in definition.target.upper}
        return definition.role is not Role.MEANING and not letters & self.naming.last_layers

    def _binding(self, definition: Definition, address: Address) -> Indices | None:
        target = definition.target
        indices: Indices = {}
        pairs = zip(target.slots, address.upper + address.lower, strict=False)
        for place, (slot, value) in enumerate(pairs):
            if not slot.letter and value != slot.offset and value != ALL.letter:
                return None
            is_upper = place < len(target.upper)
            is_open = slot.letter not in indices and slot.letter not in self.naming.last_layers
            if ALL.letter in (value, slot.letter):
                continue
            if is_open and slot.letter and self.naming.is_index(slot.letter):
                if (
                    not isinstance(value, int)
                    or value < 1
                    or value == DEEP_LAYERS[0] - 1
                    or (is_upper and value not in DEEP_LAYERS and value not in NUMBERED_LAYERS)
                ):
                    return None
                if (
                    definition.is_lettered
                    and not is_upper
                    and value // LETTER_STEP != self.first_index(slot.letter) // LETTER_STEP
                ):
                    return None
                indices[slot.letter] = value - slot.offset
            elif slot.letter.startswith(COMPUTED) or self.index(slot, indices, is_upper) != value:
                return None
        return indices
