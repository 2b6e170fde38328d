"""The diagram "window": one window shaded on input, kernel and output, with its sum or maximum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from sympy import Expr

from symnet.derive.windows import Place
from symnet.derive.writing import is_outside
from symnet.figures import cells
from symnet.figures.cells import Arrow, Board, Box, Cell, Grid, Part, Picture, Writing, fill_of
from symnet.figures.scene import FONT, SMALL
from symnet.figures.window_view import (
    INPUT,
    KERNEL,
    OUTPUT,
    Entries,
    Request,
    Span,
    busiest,
    crops,
    size_text,
)
from symnet.formats.words import phrase
from symnet.model.nodes import Quantity
from symnet.typeset import tree
from symnet.typeset.breaking import broken
from symnet.typeset.spelling import activation_name

STAR = tree.Sign("*", "tight")
_MOST_CHANNELS = 3
_TERMS = (13, 5, 4, 3)  # in the sum, from the most to the fewest
_ROW_GAP, _ARROW = 5.0, 14.0
_WIDE_SUM = 330.0  # points that the sum may take under a narrower picture


@dataclass(frozen=True)
class _View:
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
        shown = [q for stop in self.stops for q in self.sum_at(stop, _TERMS[0]).atoms(Quantity)]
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


def _image(v: _View, d: int, size: tuple[float, float] | None) -> Board:
    down, across = v.spans
    rows = [[v.cell(v.r.sliding.link.source[d, i, j]) for j in across.positions] for i in down.positions]
    shaded = [
        (q.at[1] - down.positions[0], q.at[2] - across.positions[0], fill_of(INPUT), step)
        for step, stop in enumerate(v.stops, 1)
        for q in v.read_by(stop)
    ]
    return Grid(rows, down.input_cut, across.input_cut, size).board(shaded)


def _kernel(v: _View, d: int) -> Board:
    down, across = v.spans
    rows = [[v.cell(v.r.sliding.link.weights[1, d, k, m]) for m in across.places] for k in down.places]
    return Grid(rows, down.kernel_cut, across.kernel_cut).board()


def _output(v: _View) -> Board:
    down, across = v.spans
    rows = [[v.cell(v.r.sliding.result[1, i, j]) for j in across.outputs] for i in down.outputs]
    shaded = [
        (i - down.outputs[0], j - across.outputs[0], fill_of(OUTPUT), step)
        for step, (i, j) in enumerate(v.stops, 1)
    ]
    return Grid(rows, down.output_cut, across.output_cut).board(shaded)


def _in_two_directions(v: _View) -> Board:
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


def _in_one_direction(v: _View) -> Board:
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
        return cells.DOTS * span.input_cut[0] + width * (
            span.window.seen(output, place) - span.positions[0] + 0.5
        )

    names = [cells.caption(*lines) for lines in v.names()]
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
    return _named(
        board,
        [", ".join(filter(None, lines)) for lines in v.names()],
        names,
        [0, above_kernel, above_output],
        heights,
    )


def _named(
    board: Board,
    texts: Sequence[str],
    names: Sequence[Board],
    tops: Sequence[float],
    heights: Sequence[float],
) -> Board:
    """With a caption to the left of each row: on one line, if the row is too low for more."""
    names = [
        name if name.height <= height + _ROW_GAP else cells.caption(text)
        for name, text, height in zip(names, texts, heights, strict=True)
    ]
    left = max(name.width for name in names)
    parts = [
        part
        for name, top, height in zip(names, tops, heights, strict=True)
        for part in name.at(left - name.width, top + (height - name.height) / 2)
    ]
    left += 8 * bool(parts)
    return Board(left + board.width, board.height, [*parts, *board.at(left, 0)])


def tone_of(q: Expr, r: Request) -> int | None:
    if not isinstance(q, Quantity):
        return None
    if q.entry() == r.sliding.result:
        return OUTPUT
    if q.entry() == r.sliding.link.source:
        return INPUT
    return KERNEL if q.is_weights else None


def _sum(v: _View, output: Place, room: float) -> Board:
    """With as many terms as fit two lines of numbers, or one of symbols."""
    r, q = v.r, v.r.sliding.result[1, *output]
    entries = replace(v.entries, color=lambda own: None if (n := tone_of(own, r)) is None else r.ink(n))
    name, sign = tree.Colored(r.speller.quantity(q), r.ink(OUTPUT)), tree.EQUALS
    if entries.any_rounded:
        sign = tree.APPROX
    for most in _TERMS:
        right = tree.row(sign, entries.lower(v.sum_at(output, most)))
        if r.values:
            right = tree.row(right, sign, entries.lower(q))
        lines = broken([tree.Line(name, right)], room / FONT)
        if len(lines) <= (2 if r.values and most == _TERMS[0] else 1):
            break
    rows = (tree.row(line.left, line.right) if line.left else line.right for line in lines)
    return cells.stacked(map(cells.written, rows), 0)


def _picture(v: _View) -> Picture:
    r = v.r
    board = _in_one_direction(v) if len(v.spans) == 1 else _in_two_directions(v)
    if v.with_sum:
        room = min(r.room[0] - 8, max(board.width, _WIDE_SUM))
        board = cells.stacked([board, cells.overlaid([_sum(v, stop, room) for stop in v.stops])], 7)
    if v.entries.any_rounded and r.notes_rounding and r.captions:
        board = cells.stacked([board, cells.caption(phrase("diagrams.legend.rounded"))])
    return Picture(
        board, r.theme, phrase("cells.description.window", layer=r.sliding.number), v.entries.any_rounded
    )


def _versions(r: Request, with_sum: bool) -> Iterator[Picture]:
    """Fewer positions, then fewer channels; and last of all, empty cells."""
    channels = min(r.sliding.link.source.dims[0], _MOST_CHANNELS) if r.sliding.has_kernel else 1
    starts = busiest(r)
    for is_blank in (False, True):
        for shown in range(channels, 0 if is_blank else min(channels, 2) - 1, -1):
            for most in crops(r, whole_windows=not is_blank or shown > 1):
                spans = [
                    Span.of(window, i, most) for window, i in zip(r.sliding.windows, starts, strict=True)
                ]
                yield _picture(_View(r, spans, range(1, shown + 1), is_blank, with_sum))


def window_picture(r: Request, with_sum: bool = True) -> Picture:
    return r.first_that_fits(_versions(r, with_sum))
