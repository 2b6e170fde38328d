"""The text of a plot: a font that has its letters, and lines that fit.

Only the fonts that come with matplotlib are used, so that output is the same on every machine.
"""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from symnet.formats.words import has_decimal_comma
from symnet.typeset import tree
from symnet.typeset.latex import LatexPrinter

Part = str | tree.Node
_FONT_FILES = {
    "cmr10": "cmr10.ttf",
    "STIXGeneral": "STIXGeneral.ttf",
    "DejaVu Serif": "DejaVuSerif.ttf",
    "DejaVu Sans": "DejaVuSans.ttf",
}
_BEYOND_PLAIN = ("STIXGeneral", "DejaVu Serif", "DejaVu Sans")  # the most like Computer Modern first
_PLAIN = re.compile(r"[A-Za-z0-9 \n.,:;()%&#/+=?!*-]*")  # all that cmr10 has in its usual place
_JOINERS = dict.fromkeys([0x200C, 0x200D])
_BOX = "□"


class _Mathtext(LatexPrinter):
    def text(self, text: str) -> str:
        return rf"\mathrm{{{re.sub('[^A-Za-z0-9]', '-', text)}}}"

    def math(self, node: tree.Node) -> str:
        if isinstance(node, tree.Digits):
            return node.text.replace(".", "{,}") if has_decimal_comma() else node.text
        if isinstance(node, tree.Frac):
            return rf"\frac{{{self.math(node.above)}}}{{{self.math(node.below)}}}"
        if node in (tree.Sign("≤", "relation"), tree.Sign("≥", "relation")):
            return f"{super().math(node)}q"
        return super().math(node)


@cache
def _font(family: str) -> Any:
    import matplotlib
    from matplotlib.ft2font import FT2Font

    font = FT2Font(str(Path(matplotlib.get_data_path(), "fonts", "ttf", _FONT_FILES[family])))
    font.set_size(100, 72)
    return font


def _has(family: str, text: str) -> bool:
    return all(_font(family).get_char_index(ord(char)) for char in text if char != "\n")


def _runs_leftwards(text: str) -> bool:
    return any(unicodedata.bidirectional(char) in ("R", "AL") for char in text)


def _tidied(text: str) -> str:
    """Joiners matter only where letters join."""
    return text if _runs_leftwards(text) else text.translate(_JOINERS)


def _lacking(text: str) -> set[str]:
    return {char for char in text if not any(_has(family, char) for family in _BEYOND_PLAIN)}


def _families(text: str) -> list[str]:
    """First a font that has every letter, if there is one."""
    if _PLAIN.fullmatch(text):
        return ["cmr10"]
    lacking = _lacking(text)
    known = "".join(char for char in text if char not in lacking)
    return sorted(_BEYOND_PLAIN, key=lambda family: not _has(family, known))


def needs_its_own_line(text: str) -> bool:
    """On a line with mathematics, matplotlib takes a single font, and sets it from left to right."""
    if _runs_leftwards(text):
        return True
    known = "".join(set(_tidied(text)) - _lacking(text))
    return not _has(_families(known)[0], known)


def _text_apart(part: Part) -> list[Part]:
    """The part, with the text in it taken out of the mathematics."""
    if isinstance(part, str):
        return [part]
    pieces: list[Part] = []
    for item in part.items if isinstance(part, tree.Row) else (part,):
        if isinstance(item, tree.Text):
            pieces.append(item.text)
        elif pieces and isinstance(pieces[-1], tree.Node):
            pieces[-1] = tree.row(pieces[-1], item)
        else:
            pieces.append(item)
    return pieces


def words(*parts: Part) -> tuple[str, list[str]]:
    """The string for a matplotlib text, and its font families."""
    source, letters = "", ""
    for piece in (piece for part in parts for piece in _text_apart(part)):
        if isinstance(piece, str):
            letters += _tidied(piece)
            source += _tidied(piece).replace("$", r"\$")
        else:
            source += f"${_Mathtext().math(piece)}$"
    return source, _families(letters)


def box_missing_glyphs(figure: Any) -> set[str]:
    """Puts a box for each character of the figure that no font has, and returns those characters."""
    from matplotlib.text import Text

    missing: set[str] = set()
    for label in figure.findobj(Text):
        if lacking := _lacking(label.get_text()):
            label.set_text(label.get_text().translate(dict.fromkeys(map(ord, lacking), _BOX)))
            missing |= lacking
    return missing


@cache
def _advance(char: str, families: tuple[str, ...]) -> float:
    """In ems."""
    family = next((family for family in families if _has(family, char)), None)
    if family is None:
        return _advance(_BOX, _BEYOND_PLAIN)
    return _font(family).load_char(ord(char)).linearHoriAdvance / 65536 / 100


def text_width(text: str, size: float) -> float:
    """Of the longest line, in points."""
    families = tuple(_families(_tidied(text)))
    return size * max(sum(_advance(char, families) for char in line) for line in _tidied(text).split("\n"))


def wrapped(text: str, room: float, size: float, indent: float = 0) -> str:
    """In lines of `room` points, the first less `indent`. A word is cut only if no line can hold it."""
    text = _tidied(" ".join(text.split()))
    families = tuple(_families(text))

    def width(piece: str) -> float:
        return size * sum(_advance(char, families) for char in piece.rstrip())

    lines, left = [""], room - indent
    for word in re.findall(r"[^ _/-]*[_/-]+ ?|[^ ]+ ?", text):
        is_cut = width(word) > room
        for piece in list(word) if is_cut else [word]:
            if width(lines[-1] + piece) > left:
                lines.append("")
                left = room
            lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def shortened(text: str, room: float, size: float) -> str:
    """On one line of `room` points, with dots for what is cut off."""
    text = " ".join(text.split())
    if text_width(text, size) <= room:
        return text
    text = text[: int(room)]
    while text and text_width(f"{text}...", size) > room:
        text = text[:-1]
    return f"{text.rstrip()}..."
