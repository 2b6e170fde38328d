"""What the pictures of a sliding window share: the request, the part of a map that shows, and its entries."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from sympy import Expr

from symnet.derive.windows import Place, Sliding
from symnet.derive.writing import Lookup
from symnet.figures.cells import Picture, series_tone
from symnet.figures.numerals import write_numbers
from symnet.figures.scene import Label
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.kinds.windows import Window
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats
from symnet.typeset import tree
from symnet.typeset.highlight import ink_of
from symnet.typeset.lower import Lowering, Signed
from symnet.typeset.spelling import Speller

INPUT, KERNEL, OUTPUT = 0, 1, 2  # tones
SLIDE = (500.0, 230.0)  # the most that can be shrunk to a slide and stay legible
MOST_CELLS = 12  # along an axis, for a window that needs more than `max_units`


@dataclass(frozen=True)
class Request:
    sliding: Sliding
    speller: Speller
    theme: Theme
    values: Lookup | None = None  # without them, symbols
    source: Floats | None = None  # the layer's input, by which a large map is cropped
    digits: int = 2
    max_units: int = 8
    captions: bool = True
    notes_rounding: bool = True
    steps: int = 1  # at most; the window slides if there are more than one
    stops: tuple[Place, ...] = ()  # the outputs that the window visits, if not the first ones
    shades: bool = False  # cells other than 0 are grey, as in an image
    is_blank: bool = False  # the cells are empty, even if there is room
    room: tuple[float, float] = SLIDE

    def ink(self, tone: int) -> tree.Ink:
        return ink_of(series_tone(tone, self.theme), self.theme, self.theme["background"])

    def say(self, entry: str, **values: str | int) -> str:
        return phrase(f"cells.{entry}", **values) if self.captions else ""

    def first_that_fits(self, versions: Iterable[Picture]) -> Picture:
        """Or else the last."""
        for picture in versions:
            if picture.width <= self.room[0] and picture.height <= self.room[1]:
                break
        return picture


@dataclass(frozen=True)
class Span:
    """What shows of one axis. Positions below 1 or above the size are padding."""

    window: Window
    positions: range
    outputs: range  # whose windows show; but at least one
    places: range  # of the kernel

    @classmethod
    def of(cls, window: Window, start: int, most: int) -> "Span":
        """All of it, or `most` positions from the window of output `start`."""
        first, last = _ends(window)
        if last - first < most:
            start = 1
        first = window.seen(start, 1)
        last = min(last, first + most - 1)
        fitting = max(1, (last - first + 1 - window.reach) // window.stride + 1)
        outputs = range(start, min(start + fitting, window.outputs + 1))
        places = range(1, min(window.kernel, (last - first) // window.dilation + 1) + 1)
        return cls(window, range(first, last + 1), outputs, places)

    @property
    def input_cut(self) -> tuple[bool, bool]:
        first, last = _ends(self.window)
        return self.positions[0] > first, self.positions[-1] < last

    @property
    def output_cut(self) -> tuple[bool, bool]:
        return self.outputs[0] > 1, self.outputs[-1] < self.window.outputs

    @property
    def kernel_cut(self) -> tuple[bool, bool]:
        return False, self.places[-1] < self.window.kernel


def _ends(window: Window) -> tuple[int, int]:
    return window.seen(1, 1), max(window.size + window.after, window.seen(window.outputs, window.kernel))


def busiest(r: Request) -> Place:
    """The first output whose window has the fewest zeros: the corner of an image is often empty."""
    if r.source is None:
        return (1,) * len(r.sliding.windows)
    counts = (r.source[0] != 0).astype(int)
    for axis, window in enumerate(r.sliding.windows):
        seen = window.seen(np.arange(1, window.outputs + 1)[:, None], np.arange(1, window.kernel + 1))
        bordered = np.pad(counts, [(1, 1) if own == axis else (0, 0) for own in range(counts.ndim)])
        counts = bordered.take(seen, axis, mode="clip").sum(axis + 1)
    return tuple(int(i) + 1 for i in np.unravel_index(counts.argmax(), counts.shape))


def crops(r: Request, whole_windows: bool) -> Iterator[int]:
    """How many positions of an axis to show, from the most to the fewest."""
    windows = r.sliding.windows
    reach = max(window.reach for window in windows)
    most = r.max_units if len(windows) > 1 else r.max_units * 3 // 2
    most = max(most, min(reach + max(window.stride for window in windows), MOST_CELLS))
    most = min(most, max(last - first + 1 for first, last in map(_ends, windows)))
    yield from range(most, (reach if whole_windows else min(most, 3)) - 1, -1)


@dataclass
class Entries(Lowering):
    """Symbols; or numbers, in one format for cells and sums."""

    sizes: Mapping[Expr, tree.Node] = field(default_factory=dict)  # each number without its sign
    any_rounded: bool = False

    @classmethod
    def of(cls, r: Request, entries: Iterable[Quantity]) -> "Entries":
        if r.values is None:
            return cls(r.speller)
        labels = {q: Label(tree.row(), number=abs(r.values(q))) for q in entries}
        rounded = write_numbers(list(labels.values()), r.digits)
        sizes = {q: label.node for q, label in labels.items()}
        return cls(r.speller, r.values, sizes=sizes, any_rounded=rounded)

    def _signed(self, expr: Expr) -> Signed:
        if expr not in self.sizes:
            return super()._signed(expr)
        node, ink = self.sizes[expr], self.color(expr)
        return bool(self.leaf(expr) < 0), tree.Colored(node, ink) if ink else node


def size_text(shape: Iterable[int]) -> str:
    first, *others = shape
    return " × ".join(map(str, [first, *others])) if others else phrase("cells.length", n=first)
