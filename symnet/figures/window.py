"""The diagram "window": one window shaded on input, kernel and output, with its sum or maximum."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr

from symnet.derive.windows import Place
from symnet.figures import cells
from symnet.figures.cells import Board, Picture
from symnet.figures.scene import FONT
from symnet.figures.window_layout import TERMS, View, laid_out
from symnet.figures.window_view import (
    INPUT,
    KERNEL,
    OUTPUT,
    Request,
    Span,
    busiest,
    crops,
)
from symnet.formats.words import phrase
from symnet.model.nodes import Quantity
from symnet.typeset import tree
from symnet.typeset.breaking import broken

_MOST_CHANNELS = 3
_WIDE_SUM = 330.0  # points that the sum may take under a narrower picture


def tone_of(q: Expr, r: Request) -> int | None:
    if not isinstance(q, Quantity):
        return None
    if q.entry() == r.sliding.result:
        return OUTPUT
    if q.entry() == r.sliding.link.source:
        return INPUT
    return KERNEL if q.is_weights else None


def _sum(v: View, output: Place, room: float) -> Board:
    """With as many terms as fit two lines of numbers, or one of symbols."""
    r, q = v.r, v.r.sliding.result[1, *output]
    entries = replace(v.entries, color=lambda own: None if (n := tone_of(own, r)) is None else r.ink(n))
    name, sign = tree.Colored(r.speller.quantity(q), r.ink(OUTPUT)), tree.EQUALS
    if entries.any_rounded:
        sign = tree.APPROX
    for most in TERMS:
        right = tree.row(sign, entries.lower(v.sum_at(output, most)))
        if r.values:
            right = tree.row(right, sign, entries.lower(q))
        lines = broken([tree.Line(name, right)], room / FONT)
        if len(lines) <= (2 if r.values and most == TERMS[0] else 1):
            break
    rows = (tree.row(line.left, line.right) if line.left else line.right for line in lines)
    return cells.stacked(map(cells.written, rows), 0)


def _picture(v: View) -> Picture:
    r = v.r
    board = laid_out(v)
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
    starts, must_slide = busiest(r), r.steps > 1 and max(r.sliding.link.out.dims[1:]) > 1
    for is_blank in (True,) if r.is_blank else (False, True):
        for shown in range(channels, 0 if is_blank else min(channels, 2) - 1, -1):
            for most in crops(r, whole_windows=not is_blank or shown > 1):
                spans = [
                    Span.of(window, i, most) for window, i in zip(r.sliding.windows, starts, strict=True)
                ]
                view = View(r, spans, range(1, shown + 1), is_blank, with_sum)
                if is_blank or not must_slide or len(view.stops) > 1:
                    yield _picture(view)


def window_picture(r: Request, with_sum: bool = True) -> Picture:
    return r.first_that_fits(_versions(r, with_sum))
