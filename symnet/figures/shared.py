"""The diagram "shared": the wiring of one channel, with a colour for each weight, and its banded matrix.

Pooling has no weights, so there each window has a colour.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import hypot, prod

import sympy
from sympy import Expr

from symnet.derive.windows import Place
from symnet.derive.writing import is_outside
from symnet.figures import cells
from symnet.figures.cells import Arrow, Board, Box, Cell, Grid, Part, Picture, Writing, fill_of, line_of
from symnet.figures.scene import SMALL
from symnet.figures.window_view import Entries, Request, Span, busiest, crops, size_text
from symnet.formats.words import phrase
from symnet.model.nodes import Quantity, Ratio
from symnet.typeset import tree
from symnet.typeset.highlight import pen_of
from symnet.typeset.spelling import activation_name

_MOST_INPUTS = 16  # of an image that is shown whole
_EDGE_HEIGHT = 40.0
_UNIT_PEN, _EDGE_PEN = tree.Pen(0.7, ()), tree.Pen(0.9, ())


@dataclass(frozen=True)
class _Edge:
    output: Place
    source: Place
    tone: int
    factor: Expr  # its entry in the matrix


@dataclass(frozen=True)
class _View:
    r: Request
    spans: Sequence[Span]
    is_blank: bool

    @cached_property
    def inputs(self) -> list[Place]:
        inside = ([i for i in span.positions if 1 <= i <= span.window.size] for span in self.spans)
        return list(product(*inside))

    @cached_property
    def outputs(self) -> list[Place]:
        return list(product(*(span.outputs for span in self.spans)))

    @cached_property
    def places(self) -> list[Place]:
        return list(product(*(span.places for span in self.spans)))

    @property
    def is_one_row(self) -> bool:
        return len(self.spans) == 2 and len(self.spans[0].positions) < self.spans[0].window.size

    @property
    def input_cut(self) -> tuple[bool, bool]:
        span = self.spans[-1]
        return span.positions[0] > 1, span.positions[-1] < span.window.size

    @cached_property
    def edges(self) -> list[_Edge]:
        sliding, edges = self.r.sliding, []
        for (row, output), (n, place) in product(enumerate(self.outputs), enumerate(self.places)):
            if not is_outside(sliding.link.source[1, *(source := sliding.seen(output, place))]):
                edges.append(
                    _Edge(output, source, n if sliding.has_kernel else row, self._factor(output, place))
                )
        return edges

    def _factor(self, output: Place, place: Place) -> Expr:
        sliding, link = self.r.sliding, self.r.sliding.link
        if sliding.has_kernel:
            return link.weights[1, 1, *place]
        if link.aids:
            return link.aids[0].left.entry(1, *output, *place)
        counts = [own.exact(*(i - 1 for i in output)) for own in link.layer.kept.values()]
        count = int(counts[0]) if counts else prod(window.kernel for window in sliding.windows)
        return Ratio(1, count) if count > 1 else sympy.S.One

    @cached_property
    def units(self) -> tuple[list[Quantity], list[Quantity]]:
        sliding = self.r.sliding
        return [sliding.link.source[1, *at] for at in self.inputs], [
            sliding.result[1, *at] for at in self.outputs
        ]

    @cached_property
    def entries(self) -> Entries:
        factors = [edge.factor for edge in self.edges if isinstance(edge.factor, Quantity)]
        return Entries.of(self.r, [*self.units[0], *self.units[1], *factors])

    def step(self, output: Place) -> int:
        return min(self.outputs.index(output) + 1, self.r.steps)


def _wiring(v: _View, nodes: Mapping[Quantity, tree.Node], steps: Mapping[int, int] | None = None) -> Board:
    """Inputs above outputs. With `steps`, each tone is coloured in that step alone."""
    diameter = max([9.0, *(max(20, 5 + cells.width_of(node, SMALL)) for node in nodes.values())])
    pitch, left = diameter + (4 if nodes else 2.5), (cells.DOTS + 2) * v.input_cut[0]
    width = pitch * max(len(v.inputs), len(v.outputs))
    top = {at: left + (n + 0.5) * width / len(v.inputs) for n, at in enumerate(v.inputs)}
    spread = min(
        pitch * max(v.spans[-1].window.stride, 1.6 if len(v.spans) > 1 and not v.is_one_row else 1),
        width / len(v.outputs),
    )
    bottom = {
        at: left + width / 2 + (n - (len(v.outputs) - 1) / 2) * spread for n, at in enumerate(v.outputs)
    }
    high, low = diameter / 2, 1.5 * diameter + _EDGE_HEIGHT
    parts: list[Part] = []
    for edge in v.edges:
        dx, dy = bottom[edge.output] - top[edge.source], low - high
        rim = diameter / 2 / hypot(dx, dy)
        pen = pen_of(edge.tone) if v.r.theme.dashes else _EDGE_PEN
        start, way = (top[edge.source] + rim * dx, high + rim * dy), ((1 - 2 * rim) * dx, (1 - 2 * rim) * dy)
        arrow = Arrow(*start, *way, line_of(edge.tone), pen, first=v.step(edge.output))
        if steps is not None:
            parts.insert(0, replace(arrow, color="shade", pen=cells.GRID_PEN))
            arrow = replace(arrow, first=steps[edge.tone], last=steps[edge.tone])
        parts.append(arrow)
    rows = ("input", top, high, v.input_cut), ("output", bottom, low, v.spans[-1].output_cut)
    for (role, places, y, cuts), units in zip(rows, v.units, strict=True):
        for x, q in zip(places.values(), units, strict=True):
            parts.append(
                Box(x, y, diameter, diameter, f"{role} fill", f"{role} line", _UNIT_PEN, is_round=True)
            )
            if q in nodes:
                parts.append(
                    Writing(x, y, nodes[q], SMALL, first=v.step(q.at[1:]) if role == "output" else 1)
                )
        ends = min(places.values()) - high - 8, max(places.values()) + high + 8
        parts += [Writing(x, y, tree.CDOTS, SMALL, "edge") for x, cut in zip(ends, cuts, strict=True) if cut]
    return Board(left + width + (cells.DOTS + 2) * v.input_cut[1], low + high, parts)


def _matrix(v: _View) -> Board:
    edges = {(edge.output, edge.source): edge for edge in v.edges}

    def cell(output: Place, source: Place) -> Cell:
        edge = edges.get((output, source))
        if edge is None:
            return Cell(None if v.is_blank else tree.Digits("0"), is_faint=True, first=v.step(output))
        is_unknown = v.r.sliding.link.aids and v.r.values is None
        node = tree.Text("?") if is_unknown else v.entries.lower(edge.factor)
        return Cell(None if v.is_blank else node, fill_of(edge.tone), first=v.step(output))

    rows = [[cell(output, source) for source in v.inputs] for output in v.outputs]
    return Grid(rows, v.spans[-1].output_cut, v.input_cut).board()


def _key(v: _View) -> Board:
    """The kernel, which says what the colours stand for."""
    weights, across = v.r.sliding.link.weights, len(v.spans[-1].places)
    entries = Entries.of(v.r, [weights[1, 1, *place] for place in v.places])
    row = [Cell(entries.lower(weights[1, 1, *place]), fill_of(n)) for n, place in enumerate(v.places)]
    rows = [row[n : n + across] for n in range(0, len(row), across)]
    return Grid(rows, cut_across=v.spans[-1].kernel_cut).board()


def _notes(v: _View) -> Iterator[str]:
    """What the picture leaves out."""
    r, link = v.r, v.r.sliding.link
    is_mixed = r.sliding.has_kernel and link.source.dims[0] > 1
    left_out = {
        "other_rows": v.is_one_row and r.sliding.windows[0].kernel > 1,
        "other_channels": is_mixed,
        "bias": link.bias is not None,
        "skip": link.layer.skip is not None,
    }
    if link.out.dims[0] > 1:
        yield r.say("channel", n=1, count=link.out.dims[0])
    if v.is_one_row:
        yield r.say("one_row", source=v.inputs[0][0], output=v.outputs[0][0])
    elif len(v.spans) == 2:
        yield r.say("row_by_row")
    if any(left_out.values()):
        yield r.say("left_out", what=", ".join(r.say(key) for key in left_out if left_out[key]))
    if link.activation and not link.linear:
        yield r.say("before", activation=activation_name(link.activation))
    if link.aids:
        yield r.say("winner")
    if len(v.places) > cells.TONES and r.sliding.has_kernel:
        yield r.say("repeats")
    if v.entries.any_rounded and r.notes_rounding and r.captions:
        yield phrase("diagrams.legend.rounded")


def _wrapped(notes: Sequence[str], width: float) -> Board:
    lines: list[str] = []
    for note in filter(None, notes):
        if lines and cells.caption(both := f"{lines[-1]}; {note}").width <= width:
            lines[-1] = both
        else:
            lines.append(note)
    return cells.caption(*lines)


def _picture(v: _View) -> Picture:
    r = v.r
    nodes = {} if v.is_blank else {q: v.entries.lower(q) for units in v.units for q in units}
    wiring = _wiring(v, nodes), cells.caption(r.say("wiring" if r.sliding.has_kernel else "windows"))
    board = cells.side_by_side([wiring, (_matrix(v), cells.caption(r.say("matrix")))], 16)
    if v.is_blank and r.sliding.has_kernel and len(v.places) <= cells.TONES:
        size = size_text(window.kernel for window in r.sliding.windows)
        name = r.say("kernel_row", n=v.places[0][0]) if v.is_one_row else r.say("kernel", size=size)
        board = cells.stacked([board, cells.side_by_side([cells.caption(name or " "), _key(v)])], 7)
    board = cells.stacked([board, _wrapped(list(_notes(v)), board.width)])
    description = phrase("cells.description.shared", layer=r.sliding.number)
    return Picture(board, r.theme, description, v.entries.any_rounded)


def _whole(r: Request) -> list[Span]:
    return [Span.of(window, 1, window.padded + window.kernel) for window in r.sliding.windows]


def _one_row(r: Request, start: int) -> Span:
    """Of the input, the kernel and the output: the first, from output `start`, that is not all padding."""
    window = r.sliding.windows[0]
    pairs = product(range(start, window.outputs + 1), range(1, window.kernel + 1))
    i, k = next(((i, k) for i, k in pairs if 1 <= window.seen(i, k) <= window.size), (start, 1))
    seen = window.seen(i, k)
    return Span(window, range(seen, seen + 1), range(i, i + 1), range(k, k + 1))


def _views(r: Request) -> Iterator[_View]:
    """A small image whole; else one row, with fewer and fewer positions; and last of all, empty cells."""
    windows, starts = r.sliding.windows, busiest(r)
    is_small = prod(r.sliding.link.source.dims[1:]) <= _MOST_INPUTS
    if len(windows) == 2 and is_small and prod(window.kernel for window in windows) <= cells.TONES:
        yield from (_View(r, _whole(r), is_blank) for is_blank in (False, True)[: 1 if r.values else 2])
    rows, across = [_one_row(r, starts[0])] * (len(windows) - 1), windows[-1]
    start = max(starts[-1], min(across.outputs, -(-(across.before - across.reach + 1) // across.stride) + 1))
    least = min(across.padded, across.reach + across.stride)  # two windows show that weights are shared
    for most in range(max(r.max_units * 3 // 2, min(least, _MOST_INPUTS)), least - 1, -1):
        yield _View(r, [*rows, Span.of(across, start, most)], is_blank=False)
    for most in range(max(_MOST_INPUTS, *crops(r, whole_windows=False)), 2, -1):
        yield _View(r, [*rows, Span.of(across, start, most)], is_blank=True)


def shared_picture(r: Request) -> Picture | None:
    """None if the windows read nothing but padding."""
    views = [view for view in _views(r) if view.edges]
    return r.first_that_fits(map(_picture, views)) if views else None


def one_weight_at_a_time(r: Request, nodes: Mapping[Quantity, tree.Node], names: tuple[str, str]) -> Picture:
    """The wiring of a small layer, with these in its units. Each step colours the edges of one weight."""
    v = _View(replace(r, steps=1), _whole(r), is_blank=False)
    wiring = _wiring(v, nodes, {n: n + 1 for n in range(len(v.places))})
    board = cells.stacked([cells.caption(names[0]), wiring, cells.caption(names[1])])
    return Picture(board, r.theme, phrase("cells.description.shared", layer=r.sliding.number))
