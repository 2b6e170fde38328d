"""Running text with mathematics in it, and tables of it, in each output format."""

import html
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from symnet.typeset import tree
from symnet.typeset.latex import latex, markdown, mathjax
from symnet.typeset.latex_text import escape
from symnet.typeset.measure import width
from symnet.typeset.text import inline
from symnet.typeset.typst import quoted, typst

_LONG_LIST = 12  # ems


@dataclass(frozen=True)
class Styled:
    text: str
    style: str  # "emph", "code", "link" to a file that symnet chose, "margin", or "blank" to fill in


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


def _inline_latex(node: tree.Node) -> str:
    """TeX breaks no line after a comma in mathematics, which a long list needs."""
    source = latex(node)
    return "$" + (source.replace(", ", r",\allowbreak ") if width(node) > _LONG_LIST else source) + "$"


# For each format: how text, math, an emphasized term and code are written.
_SPELLINGS: dict[str, tuple[Callable[[str], str], Callable[[tree.Node], str], str, str]] = {
    "latex": (escape, _inline_latex, r"\emph{%s}", r"\texttt{%s}"),
    "typst": (
        _typst,
        lambda node: f"${typst(node)}$",
        "#emph[%s];",
        '#(context text(font: "DejaVu Sans Mono", size: calc.max(7pt, 0.8 * text.size))[%s]);',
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

_LINKS = {
    "latex": r"\providecommand{{\url}}{{\texttt}}\url{{{0}}}",  # a template need not load hyperref
    "typst": '#link("{0}", underline("{0}"));',
    "markdown": "[{0}]({0})",
    "html": '<a href="{0}">{0}</a>',
    "text": "{0}",
}

# Text at the right end of its line; and text followed by a line to write on.
_PLACED = {
    "margin": {
        "latex": r"\hspace*{\fill}\nolinebreak[1]\hspace*{\fill}\mbox{\quad %s}",
        "typst": "#h(1fr)#sym.wj#box(inset: (left: 1em))[%s];",
    },
    "blank": {
        "latex": r"\rule{0pt}{2em}%s\ \hrulefill",
        "typst": "#box(height: 1.7em);%s #box(width: 1fr, stroke: (bottom: 0.4pt));",
    },
}


def prose(parts: Prose, format: str, numbers: Mapping[str, str] | None = None) -> str:
    """`numbers` says what each reference prints. Without them, LaTeX is left to count."""
    text, math, emph, code = _SPELLINGS[format]

    def spelled(part: str | tree.Node | Styled | Reference) -> str:
        if isinstance(part, Reference):
            if numbers is not None:
                return text(numbers[part.label])
            command = "eqref" if part.label.startswith("eq:") else "ref"
            return rf"\{command}{{{part.label}}}"
        if isinstance(part, Styled) and part.style == "link":
            return _LINKS[format].format(part.text)
        if isinstance(part, Styled) and part.style in _PLACED:
            return _PLACED[part.style].get(format, " %s") % text(part.text)
        if isinstance(part, Styled):
            return (
                emph % text(part.text)
                if part.style == "emph"
                else code % (part.text if format == "markdown" else text(part.text))
            )
        return text(part) if isinstance(part, str) else math(part)

    return "".join(map(spelled, parts))


def plain(parts: Prose) -> str:
    """For a message."""
    return prose(tuple("…" if isinstance(part, Reference) else part for part in parts), "text")


def _letter_width(char: str) -> float:
    if char in " .,:;'’iljtfr()":
        return 0.33
    return 0.8 if char.isupper() or char in "mw%&#" or not char.isascii() else 0.52


def _part_width(part: str | tree.Node | Styled | Reference) -> float:
    if isinstance(part, tree.Node):
        return width(part)
    if isinstance(part, Reference):
        return 1.8 if part.label.startswith("eq:") else 1
    if isinstance(part, Styled) and part.style == "code":
        return 0.55 * len(part.text)
    return sum(map(_letter_width, part.text if isinstance(part, Styled) else part))


def prose_width(parts: Prose) -> float:
    """In ems."""
    return sum(map(_part_width, parts))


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

    def spelled(
        self, format: str, room: float, numbers: Mapping[str, str] | None = None, long: bool = False
    ) -> str:
        """A `long` one breaks across pages, and repeats its header. LaTeX then needs longtable."""
        head, *rows = ([prose(cell, format, numbers) for cell in row] for row in (self.header, *self.rows))
        columns = list(zip(self.align, self.column_widths(room), strict=True))
        if format == "latex":
            return _latex_table(head, rows, columns, long)
        if format == "typst":
            return _typst_table(head, rows, columns, long)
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


def _latex_table(head: list[str], rows: list[list[str]], columns: list[tuple[str, float]], long: bool) -> str:
    spec = "".join(rf">{{\raggedright\arraybackslash}}p{{{w:.1f}em}}" if a == "p" else a for a, w in columns)
    first, *rest = (" & ".join(row) + r" \\" for row in (head, *rows))
    top = [r"\toprule", first, r"\midrule"] if any(head) else [r"\toprule"]
    lines = [*top, r"\endhead", r"\bottomrule", r"\endfoot", *rest] if long else [*top, *rest, r"\bottomrule"]
    name = "longtable" if long else "tabular"
    return "\n  ".join([rf"\begin{{{name}}}{{{spec}}}", *lines]) + f"\n\\end{{{name}}}"


def _typst_table(head: list[str], rows: list[list[str]], columns: list[tuple[str, float]], long: bool) -> str:
    """A long one is a grid, since templates keep a table on one page."""
    name = "grid" if long else "table"
    sizes = ", ".join(f"{w + 1.2:.1f}em" if a == "p" else "auto" for a, w in columns)
    sides = ", ".join({"c": "center", "r": "right"}.get(a, "left") for a, _ in columns)
    first, *rest = (", ".join(f"[{cell}]" for cell in row) + "," for row in (head, *rows))
    top = [f"{name}.hline(stroke: 0.8pt),"]
    if any(head):
        top += [first, f"{name}.hline(stroke: 0.4pt),"]
    if long:
        top = ["grid.header(", *top, "),"]
    opening = f"#{name}(columns: ({sizes},), align: ({sides},), stroke: none, inset: (x: 0.6em, y: 0.36em),"
    return "\n  ".join([opening, *top, *rest, f"{name}.hline(stroke: 0.8pt))"])


def _text_table(rows: list[list[str]], align: str) -> str:
    def length(cell: str) -> int:
        return sum(not unicodedata.combining(char) for char in cell)

    widths = [max(map(length, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, room: int, side: str) -> str:
        return " " * (room - length(cell)) + cell if side in "rc" else cell + " " * (room - length(cell))

    return "\n".join("  ".join(map(padded, row, widths, align)).rstrip() for row in rows)
