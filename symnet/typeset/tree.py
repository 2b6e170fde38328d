"""The math tree. Order, brackets, signs and dots are settled before it is built; printers only spell it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any


class Node:
    __slots__ = ("known_spellings", "known_width")  # slides and sheets ask for them again and again
    known_spellings: dict[Any, str]
    known_width: float


@dataclass(frozen=True, slots=True)
class Macro:
    """How the lecturer writes something in LaTeX, and the lines that define the commands in it."""

    source: str
    definitions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Letter(Node):
    """One Latin or Greek letter: "italic", "upright", "bold" (upright), "bolditalic" or "blackboard"."""

    char: str
    style: str = "italic"
    macro: Macro | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Word(Node):
    """An upright name made of ASCII letters and digits, such as ReLU."""

    text: str
    bold: bool = field(default=False, kw_only=True)
    macro: Macro | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Text(Node):
    """Any text, a user's included. It is escaped and never read as markup."""

    text: str


@dataclass(frozen=True, slots=True)
class Digits(Node):
    text: str


@dataclass(frozen=True, slots=True)
class Sign(Node):
    """An operator or mark, spaced by its kind: "binary", "relation", "comma", "plain" or "tight"."""

    char: str
    kind: str = "plain"


@dataclass(frozen=True, slots=True)
class Space(Node):
    wide: bool = False


@dataclass(frozen=True, slots=True)
class Row(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Accent(Node):
    base: Node
    mark: str  # "hat", "tilde" or "bar"
    macro: Macro | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Sense:
    """What a reader has to be told of a symbol.

    `meaning` is a table of words/symbols.toml, or with a dot in it, the whole key of a table of a lesson's.
    """

    meaning: str
    symbol: Node
    name: str = ""  # of the activation that a letter stands for


@dataclass(frozen=True, slots=True)
class Script(Node):
    base: Node
    sub: Node | None = None
    sup: Node | None = None
    primes: int = 0
    sense: Sense | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Fence(Node):
    pair: str  # such as "()", "[]" or "||"
    body: Node


@dataclass(frozen=True, slots=True)
class Half(Node):
    """One bracket of a fence that is broken across lines, as tall as `rows` rows."""

    char: str
    opens: bool
    rows: int


@dataclass(frozen=True, slots=True)
class Frac(Node):
    above: Node
    below: Node
    small: bool = False


@dataclass(frozen=True, slots=True)
class Root(Node):
    body: Node


@dataclass(frozen=True, slots=True)
class Sigma(Node):
    below: Node
    above: Node | None


@dataclass(frozen=True, slots=True)
class Matrix(Node):
    rows: tuple[tuple[Node, ...], ...]


@dataclass(frozen=True, slots=True)
class Cases(Node):
    rows: tuple[tuple[Node, Node], ...]  # value, condition


@dataclass(frozen=True, slots=True)
class Pen:
    """Lengths are points."""

    width: float
    dashes: tuple[float, ...]  # drawn and left out in turn; none for a solid line


@dataclass(frozen=True, slots=True)
class Ink:
    color: str  # "#rrggbb"
    underline: Pen | None = None
    singles_out: bool = False  # what it marks is printed even if it is a factor of 1 or a term of 0


@dataclass(frozen=True, slots=True)
class Colored(Node):
    body: Node
    ink: Ink


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a display. Lines are aligned where `right` begins."""

    left: Node | None
    right: Node
    about: Any = field(default=None, compare=False, repr=False, kw_only=True)  # the quantity that it gives


PLUS, MINUS, TIMES, CDOT, ODOT, CIRC = (Sign(char, "binary") for char in "+−×·⊙∘")
EQUALS, APPROX, IN = (Sign(char, "relation") for char in "=≈∈")
NEGATIVE, COMMA, SEMICOLON = Sign("−"), Sign(",", "comma"), Sign(";", "comma")
CDOTS, LDOTS, VDOTS, DDOTS = map(Sign, "⋯…⋮⋱")
INDICATOR = Letter("I", "blackboard")
THIN, QUAD = Space(), Space(wide=True)

_GREEK_NAMES = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi
pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
ell"""
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδϵεζηθϑικλμνξπρστυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", strict=True))


def row(*items: Node) -> Node:
    """The items side by side, with inner rows flattened."""
    flat = tuple(part for item in items for part in (item.items if isinstance(item, Row) else (item,)))
    return flat[0] if len(flat) == 1 else Row(flat)


def joined(items: Iterable[Node], between: Node) -> Node:
    return row(*[part for item in items for part in (between, item)][1:])


def meaning(symbol: Node, meaning: str, name: str = "") -> Script:
    return replace(
        symbol if isinstance(symbol, Script) else Script(symbol), sense=Sense(meaning, symbol, name)
    )


def spelled_once(node: Node, printer: Any, spell: Callable[[Any], str]) -> str:
    """A symbol is made once and printed often. `printer` stands for all else that its spelling depends on."""
    if not hasattr(node, "known_spellings"):
        object.__setattr__(node, "known_spellings", {})
    if printer not in node.known_spellings:
        node.known_spellings[printer] = spell(node)
    return node.known_spellings[printer]


def walk(thing: object) -> Iterator[Node]:
    """Every node in it, in reading order."""
    if isinstance(thing, Node):
        yield thing
    if isinstance(thing, Node | Line):
        for name in thing.__match_args__:  # type: ignore[union-attr]
            yield from walk(getattr(thing, name))
    elif isinstance(thing, tuple | list):
        for item in thing:
            yield from walk(item)


def uncolored(node: Node) -> Node:
    return uncolored(node.body) if isinstance(node, Colored) else node


def power(base: Node, exponent: Node) -> Node:
    """`base` raised. One that has a superscript already gets brackets, so that the two stay apart."""
    if isinstance(base, Colored):
        return Colored(power(base.body, exponent), base.ink)
    if (
        isinstance(base, Script)
        and base.sup is None
        and not base.primes
        and not isinstance(base.base, Digits)
    ):
        return replace(base, sup=exponent)
    raised = isinstance(base, Script) and base.sup is not None
    return Script(Fence("()", base) if raised or isinstance(base, Row | Frac) else base, sup=exponent)


def partial(above: Node, below: Node) -> Node:
    return Frac(row(Sign("∂"), above), row(Sign("∂"), below))
