"""Running text with mathematics in it, and tables of it, in each output format."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from symnet.typeset import tree
from symnet.typeset.latex import latex, markdown, mathjax
from symnet.typeset.latex_text import escape
from symnet.typeset.measure import width
from symnet.typeset.text import inline
from symnet.typeset.typst import quoted, typst


@dataclass(frozen=True)
class Styled:
    text: str
    style: str  # "emph" or "code"


@dataclass(frozen=True)
class Reference:
    """The number of the display or figure with this label, such as "eq:deep-scalar" or "fig:network"."""

    label: str


Prose = tuple[str | tree.Node | Styled | Reference, ...]


def say(template: str, *values: Any) -> Prose:
    """Fill each ``{}`` with text, math or prose.

    ``*terms*`` and `` `code` `` are markup in the template alone.
    """
    parts: list[Any] = []
    remaining = iter(values)
    for piece in filter(None, re.split(r"(\{\}|\*[^*]+\*|`[^`]+`)", template)):
        if piece == "{}":
            value = next(remaining)
            parts += (
                value
                if isinstance(value, tuple)
                else [value if isinstance(value, tree.Node | Styled) else str(value)]
            )
        else:
            parts.append(
                Styled(piece[1:-1], "emph" if piece[0] == "*" else "code") if piece[0] in "*`" else piece
            )
    assert next(remaining, None) is None, f"too many values for {template!r}"
    return tuple(parts)


def listed(items: Sequence[Any]) -> Prose:
    """a, b and c."""
    all_but_last = ", ".join("{}" for _ in items[1:])
    return say(f"{all_but_last} and {{}}" if all_but_last else "{}", *items)


def _markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>#|$&~@^]", r"\\\g<0>", re.sub(r"\s", " ", text))
    text = re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # "1. May" would begin a list
    return re.sub(r"^([-+] |--)", r"\\\1", text)


def _html(text: str) -> str:
    """MathJax finds no delimiter that a tag cuts in two."""
    return re.sub(r"[\\$]", r"<span>\g<0></span>", html.escape(text))


def _typst(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z ,]*", text) else f"#{quoted(text)};"


# For each format: how text, math, an emphasized term and code are written.
_SPELLINGS: dict[str, tuple[Callable[[str], str], Callable[[tree.Node], str], str, str]] = {
    "latex": (escape, lambda node: f"${latex(node)}$", r"\emph{%s}", r"\texttt{%s}"),
    "typst": (
        _typst,
        lambda node: f"${typst(node)}$",
        "#emph[%s];",
        '#text(font: "DejaVu Sans Mono", size: 0.8em)[%s];',
    ),
    "markdown": (_markdown, lambda node: f"${markdown(node)}$", "*%s*", "`%s`"),
    "html": (
        _html,
        lambda node: html.escape(rf"\({mathjax(node)}\)", quote=False),
        "<em>%s</em>",
        "<code>%s</code>",
    ),
    "text": (str, inline, "%s", "%s"),
}


def prose(parts: Prose, format: str) -> str:
    text, math, emph, code = _SPELLINGS[format]

    def spelled(part: str | tree.Node | Styled) -> str:
        if isinstance(part, Styled):
            return (
                emph % text(part.text)
                if part.style == "emph"
                else code % (part.text if format == "markdown" else text(part.text))
            )
        return text(part) if isinstance(part, str) else math(part)

    return "".join(map(spelled, parts))


def _letter_width(char: str) -> float:
    if char in " .,:;'’iljtfr()":
        return 0.33
    return 0.8 if char.isupper() or char in "mw%&#" or not char.isascii() else 0.52


def prose_width(parts: Prose) -> float:
    """In ems."""
    words = "".join(
        part.text if isinstance(part, Styled) else part for part in parts if not isinstance(part, tree.Node)
    )
    letters = sum(map(_letter_width, words))
    return letters + sum(width(part) for part in parts if isinstance(part, tree.Node))


@dataclass(frozen=True)
class Table:
    """`align` has a letter for each column: l, c, r, or p for a paragraph that takes the remaining width."""

    header: Sequence[Prose]
    rows: Sequence[Sequence[Prose]]
    align: str

    def column_widths(self, room: float) -> list[float]:
        """In ems, without the 1.2 em between columns."""
        widths = [max(map(prose_width, column)) for column in zip(self.header, *self.rows, strict=True)]
        left = room - 1.2 * len(widths) - sum(w for w, a in zip(widths, self.align, strict=True) if a != "p")
        return [
            min(w + 0.5, left / self.align.count("p")) if a == "p" else w
            for w, a in zip(widths, self.align, strict=True)
        ]

    def spelled(self, format: str, room: float) -> str:
        head, *rows = ([prose(cell, format) for cell in row] for row in (self.header, *self.rows))
        columns = list(zip(self.align, self.column_widths(room), strict=True))
        if format == "latex":
            spec = "".join(
                rf">{{\raggedright\arraybackslash}}p{{{w:.1f}em}}" if a == "p" else a for a, w in columns
            )
            first, *rest = ("  " + " & ".join(row) + r" \\" for row in (head, *rows))
            return "\n".join(
                [
                    rf"\begin{{tabular}}{{{spec}}}",
                    r"  \toprule",
                    first,
                    r"  \midrule",
                    *rest,
                    r"  \bottomrule",
                    r"\end{tabular}",
                ]
            )
        if format == "typst":
            sizes = ", ".join(f"{w + 1.2:.1f}em" if a == "p" else "auto" for a, w in columns)
            sides = ", ".join({"c": "center", "r": "right"}.get(a, "left") for a in self.align)
            first, *rest = (", ".join(f"[{cell}]" for cell in row) + "," for row in (head, *rows))
            top = (
                f"#table(columns: ({sizes},), align: ({sides},), stroke: none, inset: (x: 0.6em, y: 0.36em),"
            )
            return "\n  ".join(
                [
                    top,
                    "table.hline(stroke: 0.8pt),",
                    first,
                    "table.hline(stroke: 0.4pt),",
                    *rest,
                    "table.hline(stroke: 0.8pt))",
                ]
            )
        if format == "html":
            cells = [("th", head), *(("td", row) for row in rows)]
            lines = (
                "".join(f'<{tag} style="padding:0.2em 0.8em">{cell}</{tag}>' for cell in row)
                for tag, row in cells
            )
            return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"
        if format == "markdown":
            rule = [{"c": ":-:", "r": "--:"}.get(a, ":--") for a in self.align]
            return "\n".join("| " + " | ".join(row) + " |" for row in (head, rule, *rows))
        return _text_table([head, *rows], self.align)


def _text_table(rows: list[list[str]], align: str) -> str:
    def length(cell: str) -> int:
        return sum(not unicodedata.combining(char) for char in cell)

    widths = [max(map(length, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, room: int, side: str) -> str:
        return " " * (room - length(cell)) + cell if side in "rc" else cell + " " * (room - length(cell))

    return "\n".join("  ".join(map(padded, row, widths, align)).rstrip() for row in rows)
