"""Where input, kernel and output stand in the diagram "window", and what is written in their cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from sympy import Expr

from symnet.derive.windows import Place
from symnet.derive.writing import is_outside
from symnet.figures import cells
from symnet.figures.cells import Arrow, Board, Box, Cell, Grid, Part, Writing, fill_of
from symnet.figures.scene import SMALL
from symnet.figures.window_view import (
    INPUT,
    KERNEL,
    OUTPUT,
    Entries,
    Request,
    Span,
    size_text,
)
from symnet.formats.words import phrase
from symnet.model.nodes import Quantity
from symnet.typeset import tree
from symnet.typeset.spelling import activation_name

STAR = tree.Sign("*", "tight")
TERMS = (13, 5, 4, 3)  # in the sum, from the most to the fewest
_ROW_GAP, _ARROW = 5.0, 14.0


@dataclass(frozen=True)
class View:
    r: Request
    spans: Sequence[Span]
    channels: range  # of the input
    is_blank: bool
    with_sum: bool

    @cached_property
    def outputs(self) -> list[Place]:
        return list(product(*(span.outputs for span in self.spans)))

    @cached_property
    def places(self) -> list[Place]:
        return list(product(*(span.places for span in self.spans)))

    @cached_property
    def stops(self) -> list[Place]:
        """Where the window stands in each step. Standing still, it keeps clear of the padding if it can."""
        if self.r.stops:
            return list(self.r.stops)
        if self.r.steps > 1:
            return self.outputs[: self.r.steps]
        return [min(self.outputs, key=lambda output: sum(map(is_outside, self.read_by(output))))]

    def read_by(self, output: Place) -> list[Quantity]:
        return [self.r.sliding.link.source[1, *self.r.sliding.seen(output, place)] for place in self.places]

    def sum_at(self, output: Place, most: int) -> Expr:
        return self.r.sliding.written(output, self.r.speller.convention, most)

    @cached_property
    def entries(self) -> Entries:
        sliding, link = self.r.sliding, self.r.sliding.link
        if self.r.values is None:
            return Entries.of(self.r, [])
        shown = [q for stop in self.stops for q in self.sum_at(stop, TERMS[0]).atoms(Quantity)]
        shown += [sliding.result[1, *at] for at in (self.stops if self.is_blank else self.outputs)]
        for d in () if self.is_blank else self.channels:
            shown += [link.source[d, *at] for at in product(*(span.positions for span in self.spans))]
            shown += [link.weights[1, d, *at] for at in self.places if sliding.has_kernel]
        return Entries.of(self.r, shown)

    def cell(self, q: Quantity) -> Cell:
        if is_outside(q):
            is_zero = getattr(self.r.sliding.link.layer.kind, "count_padding", self.r.sliding.has_kernel)
            ends = zip(q.at[1:], self.r.sliding.windows, strict=True)
            is_zero &= all(i <= window.size + window.after for i, window in ends)
            return Cell(tree.Digits("0") if is_zero and not self.is_blank else None, is_padding=True)
        cell = Cell(None if self.is_blank else self.entries.lower(q))
        if q.entry() == self.r.sliding.result:
            cell = replace(cell, first=1 + sum(stop < q.at[1:] for stop in self.stops[:-1]))
        if self.r.shades and self.r.values and self.r.values(q) != 0:
            cell = replace(cell, fill="shade")
        return replace(cell, fill=fill_of(KERNEL)) if q.is_weights else cell

    def names(self) -> tuple[list[str], list[str], list[str]]:
        """The lines of the captions of input, kernel and output."""
        r, link = self.r, self.r.sliding.link
        sizes = [window.kernel for window in r.sliding.windows]
        source = [r.say("input", size=size_text(link.source.dims[1:]))]
        kernel = [r.say("kernel" if r.sliding.has_kernel else "window", size=size_text(sizes))]
        output = [r.say("output", size=size_text(link.out.dims[1:]))]
        if (channels := link.source.dims[0]) > 1:
            source.append(r.say("channels" if r.sliding.has_kernel else "channel", n=1, count=channels))
        if link.out.dims[0] > 1:
            output.append(r.say("channel", n=1, count=link.out.dims[0]))
        if link.activation and not link.linear:
            output.append(r.say("before", activation=activation_name(link.activation)))
        for setting in ("stride", "dilation"):
            own = [getattr(window, setting) for window in r.sliding.windows]
            if set(own) != {1}:
                kernel.append(r.say(setting, size=own[0] if len(set(own)) == 1 else size_text(own)))
        return source, kernel, output


def _image(v: View, d: int, size: tuple[float, float] | None) -> Board:
    down, across = v.spans
    rows = [[v.cell(v.r.sliding.link.source[d, i, j]) for j in across.positions] for i in down.positions]
    shaded = [
        (q.at[1] - down.positions[0], q.at[2] - across.positions[0], fill_of(INPUT), step)
        for step, stop in enumerate(v.stops, 1)
        for q in v.read_by(stop)
    ]
    return Grid(rows, down.input_cut, across.input_cut, size).board(shaded, is_outlined=v.r.shades)


def _kernel(v: View, d: int) -> Board:
    down, across = v.spans
    rows = [[v.cell(v.r.sliding.link.weights[1, d, k, m]) for m in across.places] for k in down.places]
    return Grid(rows, down.kernel_cut, across.kernel_cut).board()


def _output(v: View) -> Board:
    down, across = v.spans
    rows = [[v.cell(v.r.sliding.result[1, i, j]) for j in across.outputs] for i in down.outputs]
    shaded = [
        (i - down.outputs[0], j - across.outputs[0], fill_of(OUTPUT), step)
        for step, (i, j) in enumerate(v.stops, 1)
    ]
    return Grid(rows, down.output_cut, across.output_cut).board(shaded, is_outlined=v.r.shades)


def _in_two_directions(v: View) -> Board:
    """With several channels, each stands over its slice of the kernel."""
    r, link, (source, kernel, output) = v.r, v.r.sliding.link, v.names()
    result, star = (_output(v), cells.caption(*output)), cells.written(STAR, 12)
    # A bias or a skip is added as well, so that "=" would not be true.
    is_all = r.sliding.has_kernel and link.bias is None and link.layer.skip is None
    gives = cells.written(tree.Sign("=", "tight"), 12) if is_all else cells.arrow()
    if not r.sliding.has_kernel:
        name = cells.caption(phrase(f"diagrams.kinds.{link.layer.kind.name}"))
        gives = cells.stacked([name, cells.arrow(name.width), Board(0, 1)], 0)
        return cells.side_by_side(
            [(_image(v, 1, None), cells.caption(*source)), (gives, cells.caption(*kernel)), result]
        )
    plus, items = cells.written(tree.Sign("+", "tight"), 12), []
    more = [plus, cells.written(tree.CDOTS)] * (len(v.channels) < link.source.dims[0])
    if len(v.channels) == 1:
        pair = (_image(v, 1, None), cells.caption(*source)), star, (_kernel(v, 1), cells.caption(*kernel))
        return cells.side_by_side([*pair, *more, gives, result])
    everywhere = product(v.channels, *(span.positions for span in v.spans))
    size = cells.cell_size(v.cell(link.source[at]).node for at in everywhere)
    for d in v.channels:
        name = cells.caption(r.say("channel", n=d, count=link.source.dims[0]))
        items += [cells.stacked([name, _image(v, d, size), replace(star, height=14), _kernel(v, d)], 1), plus]
    items = [*items[:-1], *more]
    sizes = cells.caption("; ".join(filter(None, [source[0], *kernel])))
    return cells.side_by_side([(cells.side_by_side(items), sizes), gives, result])


def _in_one_direction(v: View) -> Board:
    """The kernel stands under what it reads, and each output under the middle of its window."""
    r, link, (span,) = v.r, v.r.sliding.link, v.spans
    rows = [[v.cell(link.source[d, i]) for i in span.positions] for d in v.channels]
    kernel = [
        [v.cell(link.weights[1, d, k]) for k in span.places] for d in v.channels if r.sliding.has_kernel
    ]
    results = [v.cell(r.sliding.result[1, i]) for i in span.outputs]
    size = width, height = cells.cell_size(cell.node for row in (*rows, *kernel, results) for cell in row)
    is_cut = r.sliding.has_kernel and len(v.channels) < link.source.dims[0]
    shaded = [
        (d - 1, q.at[1] - span.positions[0], fill_of(INPUT), step)
        for step, stop in enumerate(v.stops, 1)
        for q in v.read_by(stop)
        for d in v.channels
    ]
    source = Grid(rows, (False, is_cut), span.input_cut, size).board(shaded)

    def across(output: int, place: float) -> float:
        column = span.window.seen(output, place) - span.positions[0]
        return float(cells.DOTS * span.input_cut[0] + width * (column + 0.5))

    heights = [source.height, source.height if kernel else 2 * _ARROW, height]
    above_kernel = source.height + _ROW_GAP * bool(kernel)
    below_kernel = above_kernel + source.height * bool(kernel)
    above_output = above_kernel + heights[1] + _ARROW * bool(kernel)
    parts, middle = list(source.parts), (1 + span.places[-1]) / 2
    for step, (i,) in enumerate(v.stops, 1):
        moving: list[Part] = [
            Arrow(
                across(i, middle), below_kernel + 2, 0, above_output - below_kernel - 4, pen=tree.Pen(0.7, ())
            ),
            Box(across(i, middle), above_output + height / 2, *size, fill_of(OUTPUT), None),
        ]
        for d, row in enumerate(kernel):
            for k, cell in zip(span.places, row, strict=True):
                moving += cells.cell_parts(cell, across(i, k), above_kernel + (d + 0.5) * height, size)
        if kernel and is_cut:
            moving.append(Writing(across(i, middle), below_kernel - 5, tree.VDOTS, SMALL, "edge"))
        if kernel and span.kernel_cut[1]:
            moving.append(Writing(source.width - 5, above_kernel + height / 2, tree.CDOTS, SMALL, "edge"))
        parts += Board(0, 0, moving).only_in(step).parts
    for i, cell in zip(span.outputs, results, strict=True):
        parts += cells.cell_parts(cell, across(i, middle), above_output + height / 2, size)
    ends = across(span.outputs[0], middle) - width / 2 - 7, across(span.outputs[-1], middle) + width / 2 + 7
    for x, cut in zip(ends, span.output_cut, strict=True):
        parts += [Writing(x, above_output + height / 2, tree.CDOTS, SMALL, "edge")] * cut
    board = Board(source.width, above_output + height, parts)
    return _named(board, v.names(), list(zip([0, above_kernel, above_output], heights, strict=True)))


def _named(board: Board, captions: Sequence[Sequence[str]], rows: Sequence[tuple[float, float]]) -> Board:
    """With a caption to the left of each row, whose top and height are given. A low row gets one line."""
    names = []
    for lines, (_, height) in zip(captions, rows, strict=True):
        name = cells.caption(*lines)
        names.append(name if name.height <= height + _ROW_GAP else cells.caption(", ".join(lines)))
    left = max(name.width for name in names)
    parts = [
        part
        for name, (top, height) in zip(names, rows, strict=True)
        for part in name.at(left - name.width, top + (height - name.height) / 2)
    ]
    left += 8 * bool(parts)
    return Board(left + board.width, board.height, [*parts, *board.at(left, 0)])


def laid_out(v: View) -> Board:
    return _in_one_direction(v) if len(v.spans) == 1 else _in_two_directions(v)
