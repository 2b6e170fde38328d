"""The math tree as MathML Core, which browsers set themselves."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from symnet.typeset import tree
from symnet.typeset.measure import height
from symnet.typeset.numbers import with_decimal_mark, with_separators
from symnet.typeset.tree import Node

_ALPHABETS = {"italic": "ITALIC", "bold": "BOLD", "bolditalic": "BOLD ITALIC", "blackboard": "DOUBLE-STRUCK"}
_OUTSIDE_THEIR_ALPHABET = {("h", "italic"): "ℎ", ("R", "blackboard"): "ℝ"}
ACCENTS = {"hat": "ˆ", "tilde": "˜", "bar": "¯", "vec": "→"}


@dataclass(frozen=True, slots=True)
class Tag(tree.Ink):
    """An ink that names what it marks, for a script to find. A `live` one leaves a place for a number."""

    key: str = ""
    live: bool = False


def _letter(char: str, style: str) -> str:
    """Unicode has an alphabet for each style. As in TeX, Greek capitals are upright and the others slant."""
    if char in tree.GREEK.values():
        bold = style.startswith("bold")
        styles = ("italic", "bolditalic") if char.islower() else ("upright", "bold")
        style = styles[bold]
    if style == "upright":
        return char
    name = " ".join(
        word for word in unicodedata.name(char).split() if word not in ("LATIN", "GREEK", "LETTER", "LUNATE")
    )
    try:
        return unicodedata.lookup(f"MATHEMATICAL {_ALPHABETS[style]} {name}")
    except KeyError:
        return _OUTSIDE_THEIR_ALPHABET.get((char, style), char)


def _bracket(char: str, opens: bool, rows: int) -> str:
    if not rows and char != "|":
        return f'<mo stretchy="false">{char}</mo>'
    size = f'minsize="{1.1 * rows:g}em" maxsize="{1.1 * rows:g}em"' if rows else 'stretchy="false"'
    return f'<mo form="{"prefix" if opens else "postfix"}" {size}>{char}</mo>'


def _sign(sign: tree.Sign) -> str:
    char = escape(sign.char)
    if sign.kind in ("binary", "relation", "comma"):
        return f'<mo form="infix">{char}</mo>'
    return f"<mn>{char}</mn>"  # an operator would be spaced, and a letter slanted


def _table(rows: tuple[tuple[Node, ...], ...], kind: str) -> str:
    cells = ("".join(f"<mtd>{mathml(cell)}</mtd>" for cell in row) for row in rows)
    return f'<mtable class="{kind}">{"".join(f"<mtr>{row}</mtr>" for row in cells)}</mtable>'


def _script(script: tree.Script) -> str:
    marks = [tree.Sign("′")] * script.primes + ([script.sup] if script.sup else [])
    parts = [part for part in (script.sub, tree.row(*marks) if marks else None) if part]
    if not parts:
        return mathml(script.base)
    name = "m" + "sub" * bool(script.sub) + "sup" * bool(marks)
    return f"<{name}>{mathml(script.base)}{''.join(map(mathml, parts))}</{name}>"


def _inked(body: Node, ink: tree.Ink, leads: bool) -> str:
    if not isinstance(ink, Tag):
        return f'<mrow mathcolor="{ink.color}">{mathml(body)}</mrow>'
    if ink.live:
        return f'<mn data-number="{ink.key}"{" data-leads" * leads}></mn>'
    return f'<mrow data-symbol="{ink.key}">{mathml(body)}</mrow>'


def _items(items: tuple[Node, ...], leads: bool = True) -> str:
    """A number that `leads`, as it does after a bracket or a comma, needs no brackets if it is negative."""
    spelled = []
    for item in with_separators(items):
        spelled.append(_inked(item.body, item.ink, leads) if isinstance(item, tree.Colored) else mathml(item))
        leads = (isinstance(item, tree.Half) and item.opens) or getattr(item, "kind", "") in (
            "relation",
            "comma",
        )
    return "".join(spelled)


def mathml(node: Node) -> str:
    """One element."""
    match node:
        case tree.Letter(char, style):
            styled = _letter(char, style)
            return f'<mi mathvariant="normal">{styled}</mi>' if styled == char else f"<mi>{styled}</mi>"
        case tree.Word(text, bold=True):
            return f"<mi>{''.join(_letter(char, 'bold') for char in text)}</mi>"
        case tree.Word(text):
            return f'<mi mathvariant="normal">{text}</mi>'
        case tree.Text(text):
            return f"<mtext>{escape(text).replace(' ', '&nbsp;')}</mtext>"
        case tree.Digits(text):
            return f"<mn>{with_decimal_mark(text)}</mn>"
        case tree.Sign():
            return _sign(node)
        case tree.Space(wide):
            return f'<mspace width="{1 if wide else 0.17}em"></mspace>'
        case tree.Row(items):
            return f"<mrow>{_items(items)}</mrow>"
        case tree.Accent(base, mark):
            return f'<mover accent="true">{mathml(base)}<mn>{ACCENTS[mark]}</mn></mover>'
        case tree.Script():
            return _script(node)
        case tree.Fence():
            return f"<mrow>{_items(_opened(node))}</mrow>"
        case tree.Half(char, opens, rows):
            return _bracket(char, opens, rows)
        case tree.Frac(above, below, small):
            style = ' displaystyle="false"' * small
            return f"<mfrac{style}>{mathml(above)}{mathml(below)}</mfrac>"
        case tree.Root(body):
            return f"<msqrt>{mathml(body)}</msqrt>"
        case tree.Sigma(below, None):
            return f"<munder><mo>∑</mo>{mathml(below)}</munder>"
        case tree.Sigma(below, above) if above:
            return f"<munderover><mo>∑</mo>{mathml(below)}{mathml(above)}</munderover>"
        case tree.Matrix(rows):
            return f"<mrow><mo>[</mo>{_table(rows, 'matrix')}<mo>]</mo></mrow>"
        case tree.Cases(rows):
            return f"<mrow><mo>{{</mo>{_table(rows, 'cases')}</mrow>"
        case tree.Colored(body, ink):
            return _inked(body, ink, leads=False)
    raise TypeError(f"no MathML for {node!r}")


def _opened(node: Node) -> tuple[Node, ...]:
    """Its items side by side, with each bracket an item of its own."""
    if isinstance(node, tree.Row):
        return tuple(part for item in with_separators(node.items) for part in _opened(item))
    if isinstance(node, tree.Fence):
        rows = height(node.body)
        return (
            tree.Half(node.pair[0], True, rows),
            *_opened(node.body),
            tree.Half(node.pair[1], False, rows),
        )
    return (node,)


def _pieces(node: Node) -> Iterator[tuple[Node, ...]]:
    piece: list[Node] = []
    for item in _opened(node):
        if piece and item in (tree.PLUS, tree.MINUS, tree.EQUALS):
            yield tuple(piece)
            piece = []
        piece.append(item)
        if item in (tree.COMMA, tree.SEMICOLON):
            yield tuple(piece)
            piece = []
    yield tuple(piece)


def mathml_line(node: Node) -> str:
    """Browsers break no formula, so each term is a <math> of its own, and a line may end between them."""
    return "".join(f"<math>{_items(piece)}</math>" for piece in _pieces(node))
