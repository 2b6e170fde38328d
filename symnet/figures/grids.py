"""One layer on tokens or nodes as its pictures see it, and its matrices as grids of cells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from sympy import Expr

from symnet.derive.chain import Link
from symnet.figures.marks import Pen
from symnet.figures.numerals import write_numbers
from symnet.figures.scene import SMALL, Label, Point
from symnet.figures.sketch import Bounds, Box, Mark, Sketch, Writing, width_of
from symnet.figures.styles import faded
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.typeset import pattern, tree
from symnet.typeset.highlight import color_of, ink_of
from symnet.typeset.spelling import Speller, capital
from symnet.typeset.tree import Node

CELL = 14.0
Place = tuple[int, int]  # the two indices of an entry, from 1
Shown = Sequence[int | None]  # of one axis; None stands for dots


def text(key: str, **values: Any) -> Node:
    return tree.Text(phrase(key, **values))


def digits(number: int) -> Node:
    return tree.Digits(str(number))


def some(size: int, most: int) -> list[int | None]:
    return [*range(1, size + 1)] if size <= most else [*range(1, most - 1), None, size]


@dataclass
class View:
    """`number` gives the value of an entry, if there are any. `rounded` turns True once one has been."""

    link: Link
    speller: Speller
    theme: Theme
    number: Callable[[Quantity], Expr] | None = None
    digits: int = 2
    names: Sequence[str] = ()  # of the tokens
    order: Sequence[int] = ()  # where each token stood before, from 0: it keeps its colour
    rounded: bool = False

    @property
    def count(self) -> int:
        """Of its tokens or nodes."""
        return int(self.link.source.dims[0])

    @property
    def in_rows(self) -> bool:
        return self.speller.convention.rows

    def whole(self, role: Role) -> Quantity | None:
        link = self.link
        return next((q for q in (*link.given, *link.between, *link.parameters) if q.role == role), None)

    def __getitem__(self, role: Role) -> Quantity:
        whole = self.whole(role)
        assert whole is not None, f"this layer has no {role}"
        return whole

    def symbol(self, q: Quantity) -> Node:
        """The part of one head is a matrix too."""
        symbol = self.speller.symbol(q)
        if len(q.dims) < 3 or q.at or q.is_weights:
            return symbol
        return tree.meaning(pattern.relettered(replace(symbol, sense=None), capital), f"kinds.{q.role}")

    def name(self, token: int) -> Node:
        return tree.Text(self.names[token - 1]) if self.names else digits(token)

    def tone(self, token: int, shown: Shown) -> int:
        return self.order[token - 1] if self.order else shown.index(token)

    def written(self, numbers: Mapping[Any, Expr]) -> dict[Any, Node]:
        """In one format."""
        labels = {key: Label(tree.row(), number=number) for key, number in numbers.items()}
        self.rounded |= write_numbers(list(labels.values()), self.digits)
        return {key: label.node for key, label in labels.items()}

    def numerals(self, entries: Mapping[Any, Quantity]) -> dict[Any, Node]:
        if self.number is None:
            return {}
        return self.written({key: self.number(q) for key, q in entries.items()})

    def tuples(self, whole: Quantity, rows: Sequence[int], most: int = 3) -> dict[int, Node]:
        """The features of each token or node, in brackets; of the first head. A vector has them at 0."""
        features = some(whole.dims[-1], most)
        places = product(rows, filter(None, features))
        cells = self.numerals({(t, i): whole[(1, t, i)[-len(whole.dims) :]] for t, i in places})
        if not cells:
            return {}
        if len(features) == 1:
            return {t: cells[t, 1] for t in rows}
        listed = {t: [cells[t, i] if i else tree.LDOTS for i in features] for t in rows}
        return {t: tree.Fence("()", tree.joined(own, tree.COMMA)) for t, own in listed.items()}

    def tint(self, tone: int | None, share: float = 0.2) -> str:
        if tone is None:
            return self.theme["input fill"]
        if self.theme.dashes:
            return faded(self.theme, self.theme["text"], share * (0.5, 1.1, 0.8)[tone % 3])
        return faded(self.theme, color_of(tone, self.theme), share)

    def ink(self, tone: int | None) -> str:
        if tone is None:
            return self.theme["text"]
        return ink_of(tone, self.theme, self.theme["background"]).color

    def sketch(self, marks: Sequence[Mark], description: str = "") -> Sketch:
        return Sketch.around(marks, self.theme, description, self.rounded)


@dataclass(frozen=True)
class Grid:
    """Centred on (0, 0). The first index runs down, or if `flipped`, across."""

    first: Shown
    second: Shown
    flipped: bool
    cell: Point = (CELL, CELL)

    @property
    def size(self) -> Point:
        down, across = (self.second, self.first) if self.flipped else (self.first, self.second)
        return len(across) * self.cell[0], len(down) * self.cell[1]

    @property
    def places(self) -> list[Place]:
        return [(i, j) for i in self.first for j in self.second if i and j]

    def fitting(self, contents: Mapping[Any, Node]) -> "Grid":
        widest = max((width_of(node, SMALL) + 5 for node in contents.values()), default=0)
        return replace(self, cell=(max(self.cell[0], round(widest)), self.cell[1]))

    def centre(self, first: float, second: float) -> Point:
        """Of a cell, counted from 0 among those shown."""
        row, column = (second, first) if self.flipped else (first, second)
        width, height = self.size
        return (column + 0.5) * self.cell[0] - width / 2, height / 2 - (row + 0.5) * self.cell[1]

    def cells(
        self,
        theme: Theme,
        fill: Callable[[int, int], str | None],
        contents: Mapping[Place, Node],
        colors: Mapping[Place, str] | None = None,
    ) -> list[Mark]:
        boxes: list[Mark] = []
        labels: list[Mark] = []
        pen = Pen(faded(theme, theme["edge"], 0.6), 0.4) if self.cell[1] > 6 else None
        for (m, i), (n, j) in product(enumerate(self.first), enumerate(self.second)):
            at = self.centre(m, n)
            if i and j:
                boxes.append(Box(*at, *self.cell, fill(i, j), pen))
                if (i, j) in contents:
                    labels.append(Writing(*at, contents[i, j], SMALL, (colors or {}).get((i, j))))
            elif i or j:
                runs_down = (i is None) != self.flipped
                labels.append(Writing(*at, tree.VDOTS if runs_down else tree.CDOTS, SMALL))
        return [*boxes, *labels]

    def heads(self, axis: int, names: Mapping[int, Node], title: Node | None = None) -> list[Mark]:
        """The names along the first axis (0) or the second, at the left or on top; and their title."""
        (width, height), is_left = self.size, bool(axis) == self.flipped
        marks: list[Mark] = []
        for n, i in enumerate(self.second if axis else self.first):
            if i is not None and i in names:
                x, y = self.centre(n, n)
                left = -width / 2 - 3 - width_of(names[i], SMALL) / 2
                at = (left, y) if is_left else (x, height / 2 + 7)
                marks.append(Writing(*at, names[i], SMALL, is_flush_right=is_left))
        if title is not None:
            edge = Bounds.of([*marks, Box(0, 0, width, height, None)])
            at = (edge.left - 8, 0.0) if is_left else (0.0, edge.top + 6)
            marks.append(Writing(*at, title, SMALL, upright=is_left))
        return marks

    def under(self, label: Node, size: float = 10) -> Writing:
        return Writing(0, -self.size[1] / 2 - 10, label, size)


def matrix(view: View, whole: Quantity, most: int = 6, named: bool = False) -> tuple[Grid, list[Mark]]:
    """As the notation writes it, with its numbers if it has any, and a colour for each token or node.

    Of several heads, it is the first. If it will be `named`, its cells are as wide as the tokens' names.
    """
    rows, columns = (some(size, most) for size in whole.dims[-2:])
    grid = Grid(rows, columns, not view.in_rows)
    before = [1] * (len(whole.dims) - 2)
    contents = view.numerals({place: whole[*before, *place] for place in grid.places})
    grid = grid.fitting(contents).fitting({t: view.name(t) for t in rows if t and named})
    return grid, grid.cells(view.theme, lambda t, _: view.tint(rows.index(t)), contents)


def table(
    view: View, rows: Mapping[str, Mapping[int, Expr]], tones: Mapping[int, int], title: Node
) -> list[Mark]:
    """Named rows of numbers, with a column for each node in `tones`."""
    grid = Grid(range(1, len(rows) + 1), list(tones), False, (CELL, 13))
    contents = view.written({(n, u): row[u] for n, row in enumerate(rows.values(), 1) for u in tones})
    grid = grid.fitting(contents)
    marks = grid.cells(view.theme, lambda _, u: view.tint(tones[u]), contents)
    names = {n: tree.Text(name) for n, name in enumerate(rows, 1)}
    heads = grid.heads(1, {u: digits(u) for u in tones})
    corner = Writing(-grid.size[0] / 2 - 3 - width_of(title, SMALL) / 2, grid.size[1] / 2 + 7, title, SMALL)
    return [*marks, *grid.heads(0, names), *heads, replace(corner, is_flush_right=True)]
