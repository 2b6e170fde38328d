"""The flow of attention's matrices, as blocks with their shapes; and the layers of a transformer."""

from collections.abc import Sequence
from dataclasses import dataclass

from symnet.figures.attention import heads_of, is_masked
from symnet.figures.grids import Grid, View, digits, text
from symnet.figures.marks import Pen
from symnet.figures.scene import SMALL, Point
from symnet.figures.sketch import (
    Box,
    Mark,
    Sketch,
    Stroke,
    Writing,
    at_step,
    disc,
    in_a_column,
    moved,
    width_of,
)
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.kinds.attention import ATTENTION, KEY, MIXED, QUERY, SCORE, VALUE
from symnet.model.nodes import Quantity
from symnet.typeset import tree
from symnet.typeset.tree import Node

_CELL, _MOST_CELLS = 6.5, 4  # a longer side is drawn a little longer than so many, and without cells
_LANE = 47.0  # between the queries, the keys and the values
_SIGN = 5.5  # the radius of an operation
_TONES = {QUERY: 0, KEY: 1, VALUE: 2, SCORE: 3, ATTENTION: 3}


@dataclass(frozen=True)
class _Block:
    """A matrix, of one head if there are several."""

    view: View
    whole: Quantity

    @property
    def shape(self) -> Sequence[int]:
        """Rows, then columns."""
        return self.whole.dims[-2:] if self.view.in_rows else self.whole.dims[-2:][::-1]

    @property
    def size(self) -> Point:
        rows, columns = (_CELL * (n if n <= _MOST_CELLS else _MOST_CELLS + 0.4) for n in self.shape)
        return columns, rows

    @property
    def label(self) -> Node:
        shape = tree.joined(map(digits, self.shape), tree.Sign("×", "tight"))
        return tree.row(self.view.symbol(self.whole), tree.Sign(":", "comma"), shape)

    def marks(self, x: float, y: float) -> list[Mark]:
        view, tone = self.view, _TONES.get(self.whole.role)
        fill, outline = view.tint(tone, 0.3), Pen(view.theme["edge"] if tone is None else view.ink(tone), 0.7)
        behind = (2.5,) if len(self.whole.dims) == 3 else ()
        marks: list[Mark] = [Box(d, d, *self.size, fill, outline) for d in (*behind, 0)]
        if max(self.shape) <= _MOST_CELLS:
            first, second = (range(1, n + 1) for n in self.whole.dims[-2:])
            grid, is_weights = (
                Grid(first, second, not view.in_rows, (_CELL, _CELL)),
                self.whole.role == ATTENTION,
            )
            paper = view.theme["background"]
            marks += grid.cells(
                view.theme, lambda t, u: paper if is_weights and is_masked(view, t, u) else fill, {}
            )
            marks.append(Box(0, 0, *self.size, None, outline))
        return moved([*marks, Writing(0, -self.size[1] / 2 - 8, self.label, SMALL)], x, y)


class _Flow:
    """It goes along one lane, and knows where the last thing on it ended."""

    def __init__(self, view: View) -> None:
        self.view, self.marks = view, list[Mark]()
        self.x, self.y, self.step = 0.0, 0.0, 1
        self.clear = 0.0  # where the last label under the lane ends

    def add(self, *marks: Mark) -> None:
        self.marks += at_step(marks, self.step)

    def arrow(self, *points: Point) -> None:
        self.add(Stroke(points, Pen(self.view.theme["edge"], 0.7), True))

    def block(self, whole: Quantity, label: Node | None = None) -> None:
        block = _Block(self.view, whole)
        half, under = block.size[0] / 2, width_of(block.label, SMALL) / 2
        length = max(13, width_of(label, SMALL) + 7 if label else 0, self.clear + 5 + under - half - self.x)
        self.arrow((self.x, self.y), (self.x + length, self.y))
        if label:
            self.add(Writing(self.x + length / 2, self.y + 8, label, SMALL))
        centre = self.x + length + half
        self.add(*block.marks(centre, self.y))
        self.x, self.clear = centre + half + 2.5 * (len(whole.dims) == 3), centre + under

    def operation(self, sign: str, x: float) -> None:
        theme = self.view.theme
        self.add(disc((x, self.y), _SIGN, theme["background"], Pen(theme["edge"], 0.7)))
        self.add(Writing(x, self.y, tree.Sign(sign, "tight"), SMALL))
        self.x = x + _SIGN


def flow(view: View, captions: bool = True) -> Sketch:
    """Its steps: queries, keys and values; scores; attention weights; outputs. It ends before any skip."""
    own, link = _Flow(view), view.link
    source = _Block(view, link.source)
    own.add(*source.marks(0, 0))
    fork = max(source.size[0] / 2 + 7, width_of(source.label, SMALL) / 2 + 4)
    weights = [q for q in link.parameters if q.is_weights]
    room = max(width_of(view.symbol(q), SMALL) for q in weights) + 9
    blocks = [_Block(view, view[role]) for role in (QUERY, KEY, VALUE)]
    centre, ends = fork + room + max(block.size[0] for block in blocks) / 2, []
    for block, matrix, y in zip(blocks, weights, (_LANE, 0, -_LANE), strict=False):
        own.arrow((source.size[0] / 2, 0), (fork, 0), *[(fork, y)] * bool(y), (centre - block.size[0] / 2, y))
        own.add(Writing(fork + room / 2, y + 8, view.symbol(matrix), SMALL), *block.marks(centre, y))
        ends.append((centre + block.size[0] / 2, y))
    own.step, own.y = 2, _LANE / 2
    x = centre + max(24, *(width_of(block.label, SMALL) / 2 + 9 for block in blocks))
    for end, side in zip(ends, (1, -1), strict=False):
        own.arrow(end, (x, end[1]), (x, own.y + side * _SIGN))
    own.operation("×", x)
    own.clear = x
    own.block(view[SCORE])
    own.step = 3
    softmax = text("attention.picture.softmax")
    if is_masked(view, 1, 2):
        own.add(
            Writing(
                own.x + width_of(softmax, SMALL) / 2 + 3.5,
                own.y + 18,
                text("attention.picture.masked"),
                SMALL,
            )
        )
    own.block(view[ATTENTION], softmax)
    own.step, x = 4, max(own.x + 13, own.clear + 5)
    own.arrow((own.x, own.y), (x, own.y), (x, -_LANE / 4 + _SIGN))
    own.arrow(ends[2], (x, -_LANE), (x, -_LANE / 4 - _SIGN))
    own.y, own.clear = -_LANE / 4, x
    own.operation("×", x)
    _ending(own, weights[3:])
    remark = text("attention.picture.heads", heads=heads_of(view))
    remarks = [Writing(0, 0, remark, SMALL)] if captions and heads_of(view) > 1 else []
    description = phrase("attention.picture.flow", tokens=view.count)
    return view.sketch(in_a_column([own.marks, remarks], 3), description)


def _ending(own: _Flow, output_weights: Sequence[Quantity]) -> None:
    view, link = own.view, own.view.link
    label = None
    if mixed := view.whole(MIXED):
        own.block(mixed)
        label = view.symbol(output_weights[0]) if output_weights else text("attention.picture.joined")
    if link.layer.skip is not None:
        x = own.x + max(18, width_of(label, SMALL) + 12 if label else 0)
        own.arrow((own.x, own.y), (x - _SIGN, own.y))
        if label:
            own.add(Writing((own.x + x - _SIGN) / 2, own.y + 8, label, SMALL))
        earlier = [view.speller.links[0].source, *(other.out for other in view.speller.links)][
            link.layer.skip
        ]
        own.arrow((x, own.y + 24), (x, own.y + _SIGN))
        own.add(Writing(x, own.y + 31, view.symbol(earlier), SMALL))
        own.operation("+", x)
        label = None
    own.block(link.out if link.sums_are_units else link.pre, label)


@dataclass(frozen=True)
class Stage:
    """Layers drawn as one box, and the symbol of what leaves it. A skip goes around it."""

    name: str
    result: Node
    role: str = "hidden"  # its colours
    has_skip: bool = False


def stages_sketch(source: Node, stages: Sequence[Stage], theme: Theme) -> Sketch:
    """From left to right. Each stage with a skip begins a step."""
    line, skip = Pen(theme["edge"], 0.7), Pen(theme["text"], 0.9)
    marks: list[Mark] = [Writing(-width_of(source) / 2 - 2, 0, source)]
    x, step = 0.0, 0
    for stage in stages:
        step += stage.has_skip
        lines = [tree.Text(own) for own in stage.name.rsplit(" ", 1)]
        start, width = x + (16 if stage.has_skip else 22), max(width_of(own, SMALL) for own in lines) + 6
        fill, outline = theme[f"{stage.role} fill"], Pen(theme[f"{stage.role} line"], 0.7)
        if stage.has_skip and x:
            start += 18
        own: list[Mark] = [
            Stroke([(x, 0), (start, 0)], line, True),
            Box(start + width / 2, 0, width, 28, fill, outline, 3),
            *(
                Writing(start + width / 2, 5.5 * (len(lines) - 1) - 11 * n, own, SMALL)
                for n, own in enumerate(lines)
            ),
        ]
        x = start + width
        if stage.has_skip:
            plus = x + 10 + _SIGN
            own += [
                Stroke([(x, 0), (plus - _SIGN, 0)], line, True),
                Stroke([(start - 9, 0), (start - 9, 24), (plus, 24), (plus, _SIGN)], skip, True),
                disc((plus, 0), _SIGN, theme["background"], line),
                Writing(plus, 0, tree.Sign("+", "tight"), SMALL),
            ]
            x = plus + _SIGN
        if stage is stages[-1]:
            own += [
                Stroke([(x, 0), (x + 12, 0)], line, True),
                Writing(x + 14 + width_of(stage.result) / 2, 0, stage.result),
            ]
        else:
            own.append(Writing(x + 10, -10, stage.result, SMALL))
        marks += at_step(own, max(1, step))
    return Sketch.around(marks, theme)
