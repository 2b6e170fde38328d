"""The room that a block takes on a slide, in points: estimates that err on the large side."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from symnet.documents.blocks import Bullets, Code, Figure, Paragraph
from symnet.typeset import tree
from symnet.typeset.measure import display_height, display_width
from symnet.typeset.prose import Prose, Styled, Table, prose_width

LEADING = 1.2  # ems from one line of text to the next
ROW_STRETCH = 1.15  # in a table, so that scripts do not touch
SMALLEST_TYPE = 7.0
SMALLEST_SCALE = 0.785  # of a figure: its 9 pt words are then 7 pt
DISPLAY_SLACK = 0.9  # ems by which TeX may set a display wider than its estimate
_INDENT = 22.0  # of a list
_COLUMN_GAP = 12.0  # in a table
_NARROWEST_CELL = 6.0  # ems, of a table's paragraph that wraps


@dataclass(frozen=True)
class Display:
    """Lines that are aligned as one, and the step at which each arrives."""

    lines: tuple[tree.Line, ...]
    steps: tuple[int, ...]

    @cached_property
    def width(self) -> float:
        """In ems."""
        return display_width(list(self.lines)) + DISPLAY_SLACK

    @cached_property
    def height(self) -> float:
        """In ems, with no space above or below."""
        return 0.97 * display_height(list(self.lines)) - 0.2


Content = Paragraph | Bullets | Display | Figure | Table | Code


def em_width(size: float) -> float:
    """TeX's small type is wider for its size."""
    return size * (1 + (0.045 if size < 10 else 0.01) * (10 - size))


def code_size(size: float) -> float:
    return max(SMALLEST_TYPE, 0.8 * size)


def _words(text: Prose) -> Iterator[float]:
    """The widths, in ems, of what no line break can cut."""
    word = 0.0
    for part in text:
        letters = part.text if isinstance(part, Styled) and part.style == "emph" else part
        for piece in re.split("( )", letters) if isinstance(letters, str) else [letters]:
            if piece == " ":
                yield word
                word = 0.0
            else:
                word += prose_width((piece,))
    yield word


def line_count(text: Prose, ems: float) -> int:
    lines, left = 0, 0.0
    for word in _words(text):
        if word > left:
            lines += math.ceil(word / ems)
            left = ems
        left -= word + prose_width((" ",))
    return max(lines, 1)


def text_height(text: Prose, width: float, size: float) -> float:
    lines = line_count(text, width / em_width(size))
    formulas = (display_height([tree.Line(None, part)]) for part in text if isinstance(part, tree.Node))
    excess = sorted((max(0, tall - 1.6) for tall in formulas), reverse=True)
    return size * (LEADING * lines + sum(excess[:lines]))


def _table_height(table: Table, width: float, size: float) -> float:
    widths = table.column_widths(table_ems(width, size))
    rooms = [w * em_width(size) if a == "p" else 1e6 for w, a in zip(widths, table.align, strict=True)]
    rows = (table.header, *table.rows) if any(table.header) else table.rows
    cells = ([text_height(cell, room, size) for cell, room in zip(row, rooms, strict=True)] for row in rows)
    return 12 + sum(0.3 + max(ROW_STRETCH * LEADING * size, *heights) for heights in cells)


def table_ems(width: float, size: float) -> float:
    """TeX's gaps between columns do not shrink with the type."""
    return width / em_width(size) - max(0, 10 - size)


def least_width(content: Content, size: float) -> float:
    match content:
        case Display():
            return content.width * em_width(size)
        case Figure():
            return content.width * SMALLEST_SCALE
        case Code(text):
            return 0.605 * code_size(size) * max(map(len, text.splitlines()))
        case Table(align=align):
            widths = zip(content.column_widths(math.inf), align, strict=True)
            ems = sum(min(w, 2 * _NARROWEST_CELL) if a == "p" else w for w, a in widths)
            return ems * em_width(size) + max(_COLUMN_GAP, 1.2 * size) * len(align)
        case Bullets(items):
            return _INDENT + max(word for item in items for word in _words(item)) * em_width(size)
    return max(_words(content.text)) * em_width(size)


def full_width(content: Content, size: float) -> float:
    """With no line wrapped."""
    match content:
        case Paragraph(text):
            return prose_width(text) * em_width(size)
        case Bullets(items):
            return _INDENT + max(map(prose_width, items)) * em_width(size)
        case Table(align=align):
            gaps = max(_COLUMN_GAP, 1.2 * size) * len(align)
            return sum(content.column_widths(math.inf)) * em_width(size) + gaps
        case Figure():
            return content.width
    return least_width(content, size)


def content_height(content: Content, width: float, size: float) -> float:
    """It is infinite if the content is too wide."""
    if least_width(content, size) > width + 0.01:
        return math.inf
    match content:
        case Paragraph(text):
            return text_height(text, width, size)
        case Bullets(items):
            return 3 + sum(3 + text_height(item, width - _INDENT, size) for item in items)
        case Display():
            return content.height * size
        case Code(text):
            return 6 + LEADING * (code_size(size) + 1) * len(text.splitlines())
        case Figure():
            return content.height * min(1, width / content.width)
    return _table_height(content, width, size)
