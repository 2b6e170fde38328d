"""Blocks as LaTeX, Typst and Markdown: one writer for each.

Templates hold the rest of the file.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, repeat
from string import ascii_lowercase

from symnet.documents.blocks import Block, Bullets, Code, Figure, Math, Paragraph
from symnet.formats.words import phrase
from symnet.typeset.display import PRINTERS
from symnet.typeset.latex import latex_numbered, markdown_numbered
from symnet.typeset.measure import display_height
from symnet.typeset.prose import Prose, Table, prose, prose_width
from symnet.typeset.tree import Line
from symnet.typeset.typst import quoted, typst_numbered

# The text block of the notes: A4 with 25 mm margins, in 11 pt type.
NOTES_WIDTH, NOTES_HEIGHT, NOTES_EM = 450.0, 560.0, 11.0
_TABLE_ROWS = 32  # a longer table is cut, so that a page can break between the pieces
_LONG_TABLE = 14  # rows; with more, a table of paragraphs breaks across pages
_TALL_EMS = 17.0
_NUMBER_EMS = 4.5  # what a display gives up to its number


def _labels(pattern: str, lettered: bool) -> Iterator[str]:
    return map(pattern.format, ascii_lowercase) if lettered else repeat("")


def _is_long(table: Table) -> bool:
    return "p" in table.align and len(table.rows) > _LONG_TABLE


def _is_short(block: Block, ems: float) -> bool:
    return isinstance(block, Paragraph) and prose_width(block.text) < 3 * ems


def _is_tall(lines: list[Line]) -> bool:
    """Whether keeping it on one page could leave a large gap."""
    return display_height(lines) > _TALL_EMS


def _stays_whole(display: Math, ems: float) -> bool:
    if display.label:
        return not _is_tall(display.lines(ems - _NUMBER_EMS))
    return len(display.lines(ems)) < 8


def _continues(block: Block | None) -> bool:
    """Whether it goes on with the sentence that a display is part of."""
    first = block.text[0] if isinstance(block, Paragraph) and block.text else None
    return isinstance(first, str) and first[:1].islower()


class Writer:
    format: str
    between = "\n\n"

    def __init__(self, numbers: Mapping[str, str] | None = None) -> None:
        """`numbers` are those of the document's displays, figures and sections, by label."""
        self.numbers = numbers

    def text(self, text: Prose | str) -> str:
        return prose((text,) if isinstance(text, str) else text, self.format, self.numbers)

    def blocks(self, blocks: Sequence[Block], ems: float = NOTES_WIDTH / NOTES_EM) -> str:
        return self.between.join(self.block(block, ems) for block in blocks)

    def block(self, block: Block, ems: float) -> str:
        match block:
            case Paragraph(text):
                return self.text(text)
            case Bullets(items, lettered):
                return self.bullets([self.text(item) for item in items], lettered)
            case Math(label=label) if label and self.can_number(label):
                return self.numbered(block.lines(ems - _NUMBER_EMS), label)
            case Math():
                return PRINTERS[self.format](block.lines(ems))
            case Table():
                return self.table(block, ems)
            case Code(text):
                return self.code(text)
        return self.figure(
            block, min(1.0, NOTES_WIDTH / block.width, NOTES_HEIGHT / block.height) * block.width
        )

    def can_number(self, label: str) -> bool:
        return label in (self.numbers or {})

    def numbered(self, lines: list[Line], label: str) -> str:
        raise NotImplementedError

    def table(self, table: Table, ems: float) -> str:
        most = _TABLE_ROWS
        if _is_long(table):
            most = math.ceil(len(table.rows) / math.ceil(len(table.rows) / _LONG_TABLE))
        pieces = (replace(table, rows=table.rows[n : n + most]) for n in range(0, len(table.rows), most))
        return "\n\n".join(self.centred(piece.spelled(self.format, ems, self.numbers)) for piece in pieces)

    def bullets(self, items: list[str], lettered: bool) -> str:
        return "\n".join(
            f"- {label}{item}" for label, item in zip(_labels("({}) ", lettered), items, strict=False)
        )

    def centred(self, body: str) -> str:
        return body

    def code(self, text: str) -> str:
        return f"```python\n{text}\n```"

    def figure(self, figure: Figure, width: float) -> str:
        raise NotImplementedError


class MarkdownWriter(Writer):
    format = "markdown"

    def numbered(self, lines: list[Line], label: str) -> str:
        return markdown_numbered(lines, (self.numbers or {})[label])

    def table(self, table: Table, ems: float) -> str:
        return table.spelled(self.format, ems, self.numbers) if _is_long(table) else super().table(table, ems)

    def figure(self, figure: Figure, width: float) -> str:
        caption = self.text(figure.caption)
        if number := (self.numbers or {}).get(f"fig:{figure.name}"):
            caption = f"**{self.text(phrase('document.figure'))} {number}:** {caption}"
        return f"![](figures/{figure.name}.svg)\n\n{caption}"


class HtmlWriter(Writer):
    """With mathematics for MathJax."""

    format = "html"
    between = "\n"

    def __init__(self, figure_folder: str) -> None:
        super().__init__()
        self.figure_folder = figure_folder

    def block(self, block: Block, ems: float) -> str:
        inner = super().block(block, ems)
        return inner if isinstance(block, Table) else f"<p>{inner}</p>"

    def figure(self, figure: Figure, width: float) -> str:
        source, words = f"{self.figure_folder}{figure.name}.png", self.text(figure.caption)
        return f'<img src="{source}" alt="{words}" width="{1.5 * width:.0f}" style="max-width:100%">'


class LatexWriter(Writer):
    format = "latex"

    def __init__(self, numbers: Mapping[str, str] | None = None, longtable: bool = False) -> None:
        super().__init__(numbers)
        self.longtable = longtable

    def blocks(self, blocks: Sequence[Block], ems: float = NOTES_WIDTH / NOTES_EM) -> str:
        """No blank line before a display that continues a paragraph: TeX would add an empty line."""
        out = ""
        for before, block in zip([None, *blocks], blocks, strict=False):
            continues = isinstance(block, Math) and isinstance(before, Paragraph)
            if before is not None:
                out += "\n" if continues or (isinstance(before, Math) and _continues(block)) else "\n\n"
            if isinstance(block, Math) and not continues:
                out += "\\vspace{-\\baselineskip}\n"
            out += self.block(block, ems)
        return out

    def can_number(self, label: str) -> bool:
        return True

    def numbered(self, lines: list[Line], label: str) -> str:
        return latex_numbered(lines, label, breakable=_is_tall(lines))

    def table(self, table: Table, ems: float) -> str:
        if self.longtable and _is_long(table):
            return table.spelled(self.format, ems, self.numbers, long=True)
        return super().table(table, ems)

    def bullets(self, items: list[str], lettered: bool) -> str:
        lines = (
            rf"  \item{label} {item}" for label, item in zip(_labels("[({})]", lettered), items, strict=False)
        )
        return "\n".join([r"\begin{itemize}", *lines, r"\end{itemize}"])

    def centred(self, body: str) -> str:
        return f"\\begin{{center}}\n{body}\n\\end{{center}}"

    def code(self, text: str) -> str:
        return f"{{\\footnotesize\n\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}\n}}"

    def image(self, figure: Figure, width: float) -> str:
        return rf"\includegraphics[width={round(width, 1):g}pt]{{figures/{figure.name}.pdf}}"

    def figure(self, figure: Figure, width: float) -> str:
        inside = [
            r"\centering",
            self.image(figure, width),
            rf"\caption{{{self.text(figure.caption)}}}",
            rf"\label{{fig:{figure.name}}}",
        ]
        return "\n".join([r"\begin{figure}[!htbp]", *(f"  {line}" for line in inside), r"\end{figure}"])


class TypstWriter(Writer):
    format = "typst"

    def numbered(self, lines: list[Line], label: str) -> str:
        return typst_numbered(lines, (self.numbers or {})[label])

    def table(self, table: Table, ems: float) -> str:
        if _is_long(table):
            return self.centred(table.spelled(self.format, ems, self.numbers, long=True))
        return super().table(table, ems)

    def bullets(self, items: list[str], lettered: bool) -> str:
        if not lettered:
            return super().bullets(items, lettered)
        return f'#enum(numbering: "(a)", spacing: 0.9em, {", ".join(f"[{item}]" for item in items)})'

    def centred(self, body: str) -> str:
        return f"#align(center)[{body}]"

    def code(self, text: str) -> str:
        lines = ", ".join(map(quoted, text.splitlines()))
        return f'#raw(({lines},).join("\\n"), lang: "python", block: true)'

    def image(self, figure: Figure, width: float) -> str:
        return f'image("figures/{figure.name}.pdf", width: {round(width, 1):g}pt)'

    def figure(self, figure: Figure, width: float) -> str:
        return f"#figure({self.image(figure, width)}, caption: [{self.text(figure.caption)}])"

    def blocks(self, blocks: Sequence[Block], ems: float = NOTES_WIDTH / NOTES_EM) -> str:
        """A short display stays on one page, with the line that introduces it."""
        parts = []
        for block, following in pairwise([*blocks, None]):
            assert block is not None
            part = self.block(block, ems)
            lists_parts = isinstance(following, Bullets) and following.lettered
            if _is_short(block, ems) and (isinstance(following, Math | Table | Code) or lists_parts):
                part = f"#block(sticky: true)[{part}]"
            elif isinstance(block, Math) and _stays_whole(block, ems):
                part = f"#block(breakable: false, width: 100%)[{part}]"
            parts.append(part)
        return "\n\n".join(parts)


WRITERS = {"tex": LatexWriter(), "typ": TypstWriter(), "md": MarkdownWriter()}
