"""Any text as LaTeX, and the preamble with which pdflatex, lualatex and xelatex all set it."""

import re
import unicodedata
from functools import lru_cache

from symnet.typeset import tree

COMMANDS = {char: "\\" + name for name, char in tree.GREEK.items()} | {
    "−": "-", "×": r"\times", "·": r"\cdot", "≈": r"\approx", "∈": r"\in", "≤": r"\le", "≥": r"\ge",
    "≠": r"\ne", "⋯": r"\cdots", "…": r"\ldots", "⋮": r"\vdots", "⋱": r"\ddots", "⊤": r"\top",
    "∂": r"\partial", "⊙": r"\odot", "←": r"\leftarrow", "→": r"\to", "⇒": r"\Rightarrow",
    "∞": r"\infty", "∇": r"\nabla", "∑": r"\Sigma", "∼": r"\sim", "∘": r"\circ", "∅": r"\emptyset",
    "⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil",
}  # fmt: skip
_ESCAPES = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}", "`": r"\`{}", "[": "{[}",
    "]": "{]}",
}  # fmt: skip

_ACCENTS_ABOVE = {
    "\u0300": r"\`", "\u0301": r"\'", "\u0302": r"\^", "\u0303": r"\~", "\u0304": r"\=", "\u0306": r"\u",
    "\u0307": r"\.", "\u0308": r"\"", "\u030a": r"\r", "\u030b": r"\H", "\u030c": r"\v",
}  # fmt: skip
_ACCENTS_BELOW = {
    "\u0323": r"\d", "\u0326": r"\textcommabelow", "\u0327": r"\c", "\u0328": r"\k", "\u0331": r"\b",
}  # fmt: skip
_JOINERS = {"\u200c": r"\mbox{}", "\u200d": ""}  # after a Latin letter, where at most a ligature is at stake
_PDFLATEX_EXTRAS = "ȘșȚț–—‘’‚“”„‹›•†‡‰€™\u200c"
_NOT_IN_T1 = "ĦħĸĿŀŉŦŧſ"
_WITH_ITS_ACCENTS = re.compile(".[\u0300-\u036f]*", re.DOTALL)

_FONTS = r"""\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\fi
\usepackage{lmodern}"""
_SECOND_FONT = r"""\ifLuaTeX % A second font gives the letters that Latin Modern lacks. Name any font.
  \usepackage[no-math]{fontspec}
  \newcommand{\secondfont}{DejaVu Serif}
  \IfFontExistsTF{\secondfont}{
    \directlua{luaotfload.add_fallback("second", {"\secondfont:mode=node"})}
    \setmainfont{Latin Modern Roman}[RawFeature={fallback=second}]
  }{}
\fi"""


def _pdflatex_has(char: str) -> bool:
    if char in COMMANDS or char in _PDFLATEX_EXTRAS:
        return True
    return ord(char) <= 0x17F and char not in _NOT_IN_T1


def _is_one_glyph(letter: str) -> bool:
    """Whether pdflatex's fonts hold the letter whole. Only then can an accent stand on it."""
    return letter.isalpha() and len(letter) == 1 and (ord(letter) <= 0xFF or letter in "ĂăŠš")


def _built_from_accents(letter: str) -> str | None:
    r"""The letter in accent commands, if there are any for it.

    >>> print(_built_from_accents("ệ"))
    \d{\^{e}}
    """
    base, *marks = list(unicodedata.normalize("NFD", letter))
    above = [mark for mark in marks if mark in _ACCENTS_ABOVE]
    below = [mark for mark in marks if mark in _ACCENTS_BELOW]
    under_the_top_accent = unicodedata.normalize("NFC", base + "".join(above[:-1]))
    if not marks or len(above) + len(below) < len(marks) or not _is_one_glyph(under_the_top_accent):
        return None
    built = "\\" + base if above and base in "ij" else base  # without its dot
    for mark in above:
        built = f"{_ACCENTS_ABOVE[mark]}{{{built}}}"
    for mark in below:
        built = f"{_ACCENTS_BELOW[mark]}{{{built}}}"
    return built


def _escaped(char: str) -> str:
    if char in COMMANDS:
        return rf"\ensuremath{{{COMMANDS[char]}}}"
    return " " if char.isspace() else _ESCAPES.get(char, char)


@lru_cache(maxsize=1024)
def escape(text: str) -> str:
    """Text that LaTeX prints as it is."""
    out, previous = [], " "
    for letter in _WITH_ITS_ACCENTS.findall(text):
        if letter in _JOINERS and _pdflatex_has(previous[0]):
            out.append(_JOINERS[letter])
            continue
        if letter == previous and letter in "-,'":
            out.append("{}")  # no ligatures
        built = None if all(map(_pdflatex_has, letter)) else _built_from_accents(letter)
        out.append(built or "".join(map(_escaped, letter)))
        previous = letter
    return "".join(out)


def beyond_pdflatex(source: str) -> list[str]:
    """The characters of LaTeX source that pdflatex cannot set with its stock fonts."""
    return sorted(char for char in set(source) if not _pdflatex_has(char))


def font_preamble(source: str) -> str:
    """The lines that load the fonts for this LaTeX. pdflatex gets a box for each character that it lacks."""
    missing = beyond_pdflatex(source)
    if not missing:
        return _FONTS
    boxes = [
        rf"  \DeclareUnicodeCharacter{{{ord(char):04X}}}{{\allowbreak\fbox{{\tiny U+{ord(char):04X}}}}}"
        for char in missing
    ]
    return "\n".join([_FONTS, _SECOND_FONT, r"\ifPDFTeX", *boxes, r"\fi"])
