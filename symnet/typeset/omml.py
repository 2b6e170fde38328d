"""The math tree as Office's own equations (OMML), spelled as PowerPoint saves them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from xml.sax.saxutils import escape

from symnet.typeset import tree
from symnet.typeset.numbers import with_decimal_mark, with_separators
from symnet.typeset.tree import Line, Node

NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/math"
ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0305", "vec": "\u20d7"}
_ALPHABETS = {"italic": "ITALIC", "bold": "BOLD", "bolditalic": "BOLD ITALIC", "blackboard": "DOUBLE-STRUCK"}
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_UPRIGHT, _BOLD, _PLAIN_TEXT = '<m:sty m:val="p"/>', '<m:sty m:val="b"/>', "<m:nor/>"
_NOTHING = tree.Sign("\u200b")  # an empty argument would show as a dotted box
_EXACT_GAP = 3


def xml_text(text: str) -> str:
    """For an element or an attribute. Nothing in it is markup."""
    return escape(_NOT_IN_XML.sub(" ", text), {'"': "&quot;"})


def style_of(letter: tree.Letter) -> str:
    """As in TeX, Greek capitals are upright in every weight, and small Greek letters never are."""
    if letter.char not in tree.GREEK.values():
        return letter.style
    if letter.char.islower():
        return "bolditalic" if "bold" in letter.style else "italic"
    return "bold" if "bold" in letter.style else "upright"


def styled_char(char: str, style: str) -> str:
    """Unicode's own letter for the style, such as 𝑥 or ℝ, if it has one."""
    if (char, style) == ("h", "italic"):
        return "ℎ"
    name = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(char, ""))
    for prefix in ("MATHEMATICAL ", ""):
        try:
            return unicodedata.lookup(f"{prefix}{_ALPHABETS[style]} {name}")
        except KeyError:
            continue
    return char


def _tag(name: str, *inside: str) -> str:
    return f"<m:{name}>{''.join(inside)}</m:{name}>"


def _set(**settings: str | int) -> str:
    return "".join(f'<m:{name} m:val="{xml_text(str(value))}"/>' for name, value in settings.items())


def _ends_a_term(node: Node) -> bool:
    if isinstance(node, tree.Half):
        return not node.opens
    if isinstance(node, tree.Sign) and node.kind in ("relation", "comma"):
        return True
    return node in (tree.PLUS, tree.MINUS, tree.QUAD)


@dataclass(frozen=True)
class OmmlPrinter:
    size: float  # points
    fill: str = ""  # DrawingML; without it, the colour is that of the text around

    def inline(self, node: Node) -> str:
        return f'<m:oMath xmlns:m="{NAMESPACE}">{self.math(node)}</m:oMath>'

    def display(self, lines: Sequence[Line]) -> str:
        """Lines are the rows of a matrix without brackets, which needs no & to align them."""
        if len(lines) == 1:
            body = self.math(tree.row(*filter(None, (lines[0].left, lines[0].right))))
        else:
            rows = [(line.left or _NOTHING, line.right) for line in lines]
            body = self._grid(rows, ("right", "left"), gap=0.25)
        centred = _tag("oMathParaPr", _set(jc="centerGroup"))
        return f'<m:oMathPara xmlns:m="{NAMESPACE}">{centred}{_tag("oMath", body)}</m:oMathPara>'

    def math(self, node: Node) -> str:
        match node:
            case tree.Letter(char):
                style = style_of(node)
                return self._run(styled_char(char, style), style, _UPRIGHT if style == "upright" else "")
            case tree.Word(text, bold=True):
                return self._run(text, "bold", _BOLD)
            case tree.Word(text):
                return self._run(text, "upright", _UPRIGHT)
            case tree.Text(text):
                return self._run(text, "upright", _PLAIN_TEXT)
            case tree.Digits(text) if "," in with_decimal_mark(text):  # as punctuation, it would have a gap
                return self.math(tree.Text(with_decimal_mark(text)))
            case tree.Digits(text) | tree.Sign(text) | tree.Half(text, _, 0):
                return self._run(text, "upright")
            case tree.Space(wide):
                return self._run("\u2003" if wide else "\u2009", "upright")
            case tree.Row(items):
                return self._row(with_separators(items))
            case tree.Accent(base, mark):
                return self._object("acc", _set(chr=ACCENTS[mark]), e=base)
            case tree.Script():
                return self._script(node)
            case tree.Fence(pair, body):
                return self._fenced(pair[0], self.math(body), pair[1])
            case tree.Half():
                return self._tall_half(node)
            case tree.Frac(above, below, small=False):
                return self._object("f", num=above, den=below)
            case tree.Frac():
                smaller = _tag("e", _tag("argPr", _set(argSz=-1)), self.math(replace(node, small=False)))
                return _tag("box", self._properties("box"), smaller)
            case tree.Root(body):
                return self._object("rad", _set(degHide="on"), deg=None, e=body)
            case tree.Sigma():
                return self._row((node,))
            case tree.Matrix(rows):
                return self._fenced("[", self._grid(rows, ["center"] * len(rows[0]), gap=0.8), "]")
            case tree.Cases(rows):
                return self._fenced("{", self._grid(rows, ("left", "left"), gap=1), "")
            case tree.Colored(body, ink) if ink.underline:
                return self._underlined(body, ink.underline)
            case tree.Colored(body, ink):
                return replace(self, fill=solid_fill(ink.color)).math(body)
        raise TypeError(f"no OMML for {node!r}")

    def _font(self, style: str) -> str:
        face = f'sz="{round(100 * self.size)}" b="{"bold" in style:d}" i="{"italic" in style:d}"'
        return f'<a:rPr {face}>{self.fill}<a:latin typeface="Cambria Math"/></a:rPr>'

    def _run(self, text: str, style: str, settings: str = "") -> str:
        return _tag("r", settings and _tag("rPr", settings), self._font(style), _tag("t", xml_text(text)))

    def _properties(self, name: str, settings: str = "") -> str:
        """The font is that of the object's own brackets and bars."""
        return _tag(f"{name}Pr", settings, _tag("ctrlPr", self._font("italic")))

    def _object(self, name: str, settings: str = "", /, **parts: Node | None) -> str:
        inside = (_tag(part, self.math(node) if node else "") for part, node in parts.items())
        return _tag(name, self._properties(name, settings), *inside)

    def _row(self, items: Sequence[Node]) -> str:
        """A sum holds the term that it adds up."""
        for place, item in enumerate(items):
            if isinstance(item, tree.Sigma):
                ends = (n for n in range(place + 1, len(items)) if _ends_a_term(items[n]))
                end = next(ends, len(items))
                term = tree.Row(tuple(items[place + 1 : end]) or (_NOTHING,))
                settings = _set(chr="∑", supHide="off" if item.above else "on")
                total = self._object("nary", settings, sub=item.below, sup=item.above, e=term)
                return self._row(items[:place]) + total + self._row(items[end:])
        return "".join(map(self.math, items))

    def _script(self, node: tree.Script) -> str:
        raised = node.sup
        if node.primes:
            raised = tree.row(*filter(None, (tree.Sign("′" * node.primes), node.sup)))
        if node.sub and raised:
            return self._object("sSubSup", e=node.base, sub=node.sub, sup=raised)
        if node.sub:
            return self._object("sSub", e=node.base, sub=node.sub)
        return self._object("sSup", e=node.base, sup=raised) if raised else self.math(node.base)

    def _fenced(self, opening: str, body: str, closing: str) -> str:
        return _tag("d", self._properties("d", _set(begChr=opening, endChr=closing)), _tag("e", body))

    def _tall_half(self, half: tree.Half) -> str:
        column = tree.Matrix(((tree.Digits("0"),),) * half.rows)
        strut = self._object("phant", _set(show="off", zeroWid="on"), e=column)
        return self._fenced(half.char, strut, "") if half.opens else self._fenced("", strut, half.char)

    def _grid(self, rows: Sequence[Sequence[Node]], sides: Sequence[str], gap: float) -> str:
        """The gap between columns is in ems."""
        columns = _tag("mcs", *(_tag("mc", _tag("mcPr", _set(count=1, mcJc=side))) for side in sides))
        spacing = _set(plcHide="on", cGpRule=_EXACT_GAP, cGp=round(20 * gap * self.size))
        cells = (_tag("mr", *(_tag("e", self.math(cell)) for cell in row)) for row in rows)
        return _tag("m", self._properties("m", spacing + columns), *cells)

    def _underlined(self, body: Node, pen: tree.Pen) -> str:
        """Office has no dashed line, so signs stand for the dashes."""
        if not pen.dashes:
            return self._object("bar", _set(pos="bot"), e=body)
        marks = "".join("-" if length > 1 else "·" for length in pen.dashes[::2])
        return self._object("limLow", e=body, lim=tree.Text(marks * (2 if len(pen.dashes) == 2 else 1)))


def solid_fill(color: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{color[1:].upper()}"/></a:solidFill>'
