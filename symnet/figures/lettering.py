"""The text of a plot, as Typst: words and mathematics in the type of the equations."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from symnet.figures import engine
from symnet.typeset import tree
from symnet.typeset.typst import quoted, typst

Part = str | tree.Node
NEW_LINE = "\n"  # a part of its own
_LONG_WORD = re.compile(r"\S{16,}")
_PIECE = re.compile(r"[^_/-]{0,10}[_/-]|.{1,8}")


def _breakable(text: str) -> str:
    """A word that may be longer than a line gets places to break, which print nothing."""
    return _LONG_WORD.sub(lambda word: "\u200b".join(_PIECE.findall(word[0])), text)


def _spelled(part: Part, may_wrap: bool) -> str:
    if part == NEW_LINE:
        return "linebreak()"
    if isinstance(part, tree.Text):
        part = part.text
    if isinstance(part, str):
        return f"text({quoted(_breakable(part) if may_wrap else part)})"
    return f"box(${typst(part)}$)"


@dataclass(frozen=True)
class Text:
    """Where it is wider than `room`, it takes several lines."""

    parts: tuple[Part, ...]
    size: float
    room: float | None = None
    align: str = "center"

    def _set(self, may_wrap: bool) -> str:
        body = " + ".join(_spelled(part, may_wrap) for part in self.parts)
        return f"lettered({self.size:g}pt, {self.align}, {body})"

    def typst(self) -> str:
        line = f"box({self._set(False)})"
        if self.room is None:
            return line
        wrapped = f"box(width: {self.room:.1f}pt, {self._set(True)})"
        return f"context if measure({line}).width > {self.room:.1f}pt {{ {wrapped} }} else {{ {line} }}"

    def words(self) -> str:
        parts = (part.text if isinstance(part, tree.Text) else part for part in self.parts)
        return "".join(part for part in parts if isinstance(part, str))


DEFINITIONS = """#let lettered(size, side, body) = {
  set par(leading: 0.15em)
  align(side, text(size: size, top-edge: 0.76em, bottom-edge: -0.24em, body))
}
"""


def sizes_of(texts: Iterable[Text]) -> dict[Text, tuple[float, float]]:
    """Width and height, in points."""
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, engine.measure([text.typst() for text in distinct], DEFINITIONS), strict=True))


def shortened(names: Sequence[Part], most: int) -> list[Part]:
    """To `most` letters. Dots stand for the end, or for the middle if names would then look alike."""
    whole = [" ".join(name.split()) if isinstance(name, str) else name for name in names]
    for tail in (0, most // 2):
        short = [_cut(name, most, tail) if isinstance(name, str) else name for name in whole]
        if len(set(short)) == len(set(whole)):
            break
    return short


def _cut(name: str, most: int, tail: int) -> str:
    if len(name) <= most:
        return name
    return f"{name[: most - 1 - tail].rstrip()}…{name[len(name) - tail :].lstrip()}"
