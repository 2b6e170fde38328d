"""One case worked in full, set for the column of a slide; and the symbols that lessons speak of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symnet.checking.warrant import NOTHING
from symnet.derive import backward
from symnet.derive.exact import Sheet
from symnet.documents.blocks import Math, fixed
from symnet.documents.explain.passes import worked_lines
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import Subject, fitted
from symnet.model.nodes import Statement
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.breaking import PAGE_WIDTH, broken
from symnet.typeset.highlight import Palette, ink_of
from symnet.typeset.measure import width
from symnet.typeset.tree import Line

_ENDLESS = 1e6  # ems


def _sides(line: Line) -> list[list[tree.Node]]:
    """Each begins with its relation."""
    sides: list[list[tree.Node]] = []
    for item in line.right.items if isinstance(line.right, tree.Row) else [line.right]:
        if not sides or (isinstance(item, tree.Sign) and item.kind == "relation"):
            sides.append([])
        sides[-1].append(item)
    return sides


def _side_by_side(line: Line, room: float) -> Iterator[Line]:
    first, *others = _sides(line)
    rows = [first]
    for side in others:
        if width(tree.row(*rows[-1], *side)) <= room:
            rows[-1] += side
        else:
            rows.append(side)
    return (Line(None if n else line.left, tree.row(*items)) for n, items in enumerate(rows))


def stacked(math: Math) -> Math:
    """Where a calculation is too wide, its formula, its numbers and its result each begin a line."""

    def lines(room: float) -> list[Line]:
        whole = math.lines(_ENDLESS)
        left = max(width(line.left) for line in whole)
        return broken([part for line in whole for part in _side_by_side(line, room - left)], room)

    return replace(math, lines=lines)


def one_display(first: Math, second: Math) -> Math:
    return Math(lambda room: [*first.lines(room), *second.lines(room)], first.warrant + second.warrant)


def in_rows(rows: Sequence[Sequence[Inline]], breaks: bool = True) -> Math:
    """A display of what could stand in a sentence. It has the warrants of its pieces, and no other."""
    lines = [Line(None, tree.joined(row, tree.row(tree.COMMA, tree.QUAD))) for row in rows]
    warrant = sum((own.warrant for row in rows for own in row), NOTHING)
    return fitted(lines, warrant) if breaks else fixed(lines, warrant)


def in_tone(formula: Inline, tone: int, theme: Palette) -> Inline:
    return inline(tree.Colored(tree.row(*formula.items), ink_of(tone, theme)), formula.warrant)


def one_case(s: Subject, statements: Sequence[Statement], sheet: Sheet, updated: Sheet | None = None) -> Math:
    return stacked(worked_lines(s, statements, sheet, updated))


def _tinted(matrix: tree.Matrix, theme: Palette) -> tree.Matrix:
    rows = (tuple(tree.Colored(cell, ink_of(n, theme)) for cell in row) for n, row in enumerate(matrix.rows))
    return tree.Matrix(tuple(rows))


def row_by_row(product: Math, cells: Math, theme: Palette) -> list[Math]:
    """The product, then the cells of each row. A row has one colour, on the left and in the result."""
    whole = product.lines(PAGE_WIDTH)
    left, _, result = (node for node in tree.walk(whole) if isinstance(node, tree.Matrix))

    def tinted(line: Line) -> Line:
        items = line.right.items if isinstance(line.right, tree.Row) else (line.right,)
        own = {id(matrix): _tinted(matrix, theme) for matrix in (left, result)}
        return Line(line.left, tree.row(*(own.get(id(item), item) for item in items)))

    by_row: dict[tree.Node, list[Line]] = {}
    for cell in cells.lines(_ENDLESS):
        if isinstance(cell.left, tree.Script) and isinstance(cell.left.sub, tree.Row):
            row = by_row.setdefault(cell.left.sub.items[0], [])
            row.append(Line(tree.Colored(cell.left, ink_of(len(by_row) - 1, theme)), cell.right))
        elif cell.right != tree.VDOTS:
            row.append(cell)
    displays = [list(map(tinted, whole)), *by_row.values()]
    return [fitted(lines, NOTHING) for lines in displays]


def example_index(s: Subject) -> Inline | None:
    """The letter by which the book numbers the examples, if its loss has one."""
    index = getattr(s.math(backward.scalar_of(Role.LOSS, s.links)), "sub", None)
    return inline(index, NOTHING) if isinstance(index, tree.Letter) else None
