"""The math tree as Unicode text for a terminal. Matrices take several rows."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from symnet.typeset import tree
from symnet.typeset.numbers import with_decimal_mark, with_separators
from symnet.typeset.tree import Line, Node

_BLACKBOARD = {"E": "𝔼", "I": "𝕀", "R": "ℝ"}
_SUB = dict(zip("0123456789+−=()aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,", strict=True))
_SUP = dict(zip("0123456789+−()hiklnozKL⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ʰⁱᵏˡⁿᵒᶻᴷᴸᵀ", strict=True))
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "vec": "\u20d7"}
_TALL = {"[": "⎡⎢⎣", "]": "⎤⎥⎦", "(": "⎛⎜⎝", ")": "⎞⎟⎠", "|": "|||", "{": "⎧⎪⎩"}
_TALL |= {"⌊": "⎢⎢⎣", "⌋": "⎥⎥⎦", "⌈": "⎡⎢⎢", "⌉": "⎤⎥⎥"}


def _columns(text: str) -> int:
    return sum(not unicodedata.combining(char) for char in text)


@dataclass(frozen=True)
class _Box:
    rows: list[str]  # of equal width
    base: int = 0

    @property
    def width(self) -> int:
        return _columns(self.rows[0])


def _beside(*boxes: _Box | str) -> _Box:
    parts = [_Box([box]) if isinstance(box, str) else box for box in boxes]
    above = max(part.base for part in parts)
    total = above + max(len(part.rows) - part.base for part in parts)
    columns = [([" " * p.width] * (above - p.base) + p.rows + [" " * p.width] * total)[:total] for p in parts]
    return _Box(["".join(cells) for cells in zip(*columns, strict=True)], above)


def _fenced(opening: str, body: _Box, closing: str) -> _Box:
    def bracket(char: str) -> _Box:
        if len(body.rows) == 1 or not char:
            return _Box([char])
        top, middle, bottom = list(_TALL[char])
        return _Box([top, *middle * (len(body.rows) - 2), bottom], body.base)

    return _beside(bracket(opening), body, bracket(closing))


def _table(rows: tuple[tuple[Node, ...], ...], right: bool) -> _Box:
    cells = [[inline(cell) for cell in row] for row in rows]
    widths = [max(map(_columns, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int) -> str:
        gap = " " * (width - _columns(cell))
        return gap + cell if right else cell + gap

    return _Box(["  ".join(map(padded, row, widths)) for row in cells], (len(rows) - 1) // 2)


def _raised(node: Node | None, table: dict[str, str], mark: str) -> str:
    text = "" if node is None else inline(node).replace(" ", "")
    if all(char in table for char in text):
        return "".join(table[char] for char in text)
    return mark + (text if len(text) == 1 or text[0] in "[(" else f"({text})")


def _term(node: Node) -> str:
    items = node.items if isinstance(node, tree.Row) else ()
    differential = len(items) == 2 and items[0] == tree.Sign("∂")
    loose = not differential and any(isinstance(i, tree.Sign | tree.Space | tree.Script) for i in items)
    return f"({inline(node)})" if loose or isinstance(node, tree.Frac) else inline(node)


def as_factor(items: Sequence[Node], place: int) -> Node:
    """On one line, a fraction needs brackets beside another factor."""
    if not isinstance(items[place], tree.Frac):
        return items[place]
    sides = (reversed(items[:place]), items[place + 1 :])
    neighbours = [next((n for n in side if n != tree.THIN), tree.QUAD) for side in sides]
    product = any(n == tree.TIMES or not isinstance(n, tree.Sign | tree.Space) for n in neighbours)
    return tree.Fence("()", items[place]) if product else items[place]


def gap_between(before: Node, after: Node) -> str:
    spaced = any(isinstance(n, tree.Sign) and n.kind in ("binary", "relation") for n in (before, after))
    if tree.TIMES in (before, after) or isinstance(before, tree.Space) or before == tree.Letter("Δ"):
        return ""
    symbols = tree.Script | tree.Matrix | tree.Sigma | tree.Colored | tree.Letter
    juxtaposed = (isinstance(before, symbols | tree.Frac | tree.Fence)) and isinstance(
        after, symbols | tree.Frac
    )
    if isinstance(before, tree.Letter) and isinstance(after, tree.Letter):
        return ""
    return " " if spaced or juxtaposed or before in (tree.COMMA, tree.SEMICOLON) else ""


def _box(node: Node) -> _Box:
    match node:
        case tree.Letter(char, style):
            return _Box([_BLACKBOARD[char] if style == "blackboard" else char.replace("ϕ", "φ")])
        case tree.Digits(text):
            return _Box([with_decimal_mark(text)])
        case tree.Word(text) | tree.Text(text) | tree.Sign(text) | tree.Half(text):
            return _Box([text])
        case tree.Space(wide):
            return _Box(["  " if wide else " "])
        case tree.Row(items):
            items = with_separators(items)
            gaps = ["", *map(gap_between, items, items[1:])]
            items = tuple(as_factor(items, place) for place in range(len(items)))
            return _beside(
                "", *(part for gap, item in zip(gaps, items, strict=False) for part in (gap, _box(item)))
            )
        case tree.Accent(base, mark):
            return _Box([unicodedata.normalize("NFC", inline(base) + _ACCENTS[mark])])
        case tree.Script(base, sub, sup, primes):
            return _beside(_box(base), "′" * primes + _raised(sub, _SUB, "_") + _raised(sup, _SUP, "^"))
        case tree.Fence(pair, body):
            return _fenced(pair[0], _box(body), pair[1])
        case tree.Frac(above, below):
            return _Box([f"{_term(above)}/{_term(below)}"])
        case tree.Root(body):
            return _Box([f"√{_term(body)}"])
        case tree.Sigma(below, above):
            return _Box(["Σ" + _raised(below, _SUB, "_") + _raised(above, _SUP, "^")])
        case tree.Matrix(rows):
            return _fenced("[", _table(rows, right=True), "]")
        case tree.Cases(rows):
            return _fenced("{", _table(rows, right=False), "")
        case tree.Colored(body):
            return _box(body)
    raise TypeError(f"no text for {node!r}")


def inline(node: Node) -> str:
    return "\n".join(_box(node).rows)


def text_display(lines: list[Line]) -> str:
    lefts = [_box(line.left or tree.Row(())) for line in lines]
    margin = max(left.width for left in lefts)
    blocks = [
        _beside(" " * (margin - left.width), left, " ", _box(line.right)).rows
        for left, line in zip(lefts, lines, strict=True)
    ]
    between = "\n\n" if any(len(rows) > 1 for rows in blocks) else "\n"
    return between.join("\n".join(row.rstrip() for row in rows) for rows in blocks)
