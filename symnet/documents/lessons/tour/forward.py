"""A forward pass with numbers: on a slide one entry of a layer in full, and its other values as a grid."""

from dataclasses import replace
from itertools import groupby
from math import prod

import numpy as np

from symnet.checking.passes import checked_forward, result_in, values_in
from symnet.checking.predictions import predicted_class
from symnet.checking.warrant import given
from symnet.derive import forward
from symnet.derive.chain import Link
from symnet.derive.exact import Sheet, each_entry
from symnet.documents.blocks import Block, Figure, Part
from symnet.documents.explain import routes
from symnet.documents.explain.cases import in_rows, one_case, stacked
from symnet.documents.explain.mentions import INFINITY, has_infinity
from symnet.documents.explain.passes import worked_forward, worked_lines
from symnet.documents.lecture import Lecture, example_input, plot
from symnet.documents.lessons.tour.repeats import Spare, first_like
from symnet.documents.lessons.worked import class_name, predicts_classes
from symnet.documents.prose import quoted
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures.tensors import MOST_COLUMNS, MOST_ROWS, Numbered, grids_plot, is_rounded
from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.network import Network, has_numbers
from symnet.model.nodes import Quantity, Statement
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.model.tensors import with_indices
from symnet.numeric.predictions import scores, true_classes
from symnet.typeset.prose import Prose
from symnet.typeset.rounding import significant

_MOST_UNITS, _MOST_PARAMETERS, _MOST_LAYERS = 80, 400, 12


def is_small(net: Network) -> bool:
    """Enough to be worked by hand."""
    fits = max(net.sizes) <= _MOST_UNITS and net.parameter_count <= _MOST_PARAMETERS
    return has_numbers(net) and fits and len(net.sizes) - 1 <= _MOST_LAYERS


def _matrix(sheet: Sheet, whole: Quantity) -> Floats:
    """A row for each value of the first index; but of an image, the first channel."""
    values = values_in(sheet, whole).astype(float)
    return np.atleast_2d(values[(0,) * max(0, values.ndim - 2)])


def _place(sheet: Sheet, link: Link) -> tuple[int, ...]:
    """The entry to work, from 1: the largest that the grid shows. Behind steps, it is in their first row."""
    grid = np.abs(_matrix(sheet, link.out))[: 1 if link.steps else None, :MOST_COLUMNS]
    row, column = np.unravel_index(int(grid.argmax()), grid.shape)
    return (1, 1, 1, int(row) + 1, int(column) + 1)[-len(link.out.dims) :]


def _entry(statement: Statement, place: tuple[int, ...]) -> Statement:
    """Its line for that entry of the layer, or else its first."""
    is_own = statement.lhs.role in (Role.NORMALIZED, Role.PRE, Role.UNIT)
    at = dict(zip(statement.lhs.at, place, strict=True)) if is_own else {}
    values = {index: at.get(index, 1) for index in statement.ranges}
    return Statement(*(with_indices(side, values) for side in (statement.lhs, statement.rhs)))


def _first_row(statement: Statement) -> Statement:
    """Only its last index still runs."""
    held = dict.fromkeys(list(statement.ranges)[:-1], 1)
    lhs, rhs = (with_indices(side, held) for side in (statement.lhs, statement.rhs))
    return replace(
        statement, lhs=lhs, rhs=rhs, over=tuple(own for own in statement.over if own[0] not in held)
    )


def _grids(
    lec: Lecture, s: Subject, t: Topic, sheet: Sheet, link: Link, place: tuple[int, ...]
) -> Figure | None:
    marked = tuple(index - 1 for index in (1, *place)[-2:])
    grids = [
        Numbered(routes.grid_symbol(s, link.source), _matrix(sheet, link.source), routes.SOURCE),
        Numbered(
            routes.grid_symbol(s, link.out), _matrix(sheet, link.out), routes.RESULT, (marked[0], marked[1])
        ),
    ]
    grids = [own for own in grids if own.values.shape[1] <= MOST_COLUMNS and np.abs(own.values).max() < 1e4]
    if sum(len(own.values) for own in grids) > MOST_ROWS:
        grids = [own for own in grids[1:] if len(own.values) <= MOST_ROWS]
    if not grids or grids[-1].marked is None:
        return None
    figure = plot(lec.fresh("numbers"), t.say("caption"), grids_plot(grids, lec.theme))
    return replace(figure, rounded=is_rounded(grids), labels=tuple(own.symbol for own in grids))


def _prediction(lec: Lecture, s: Subject, x: Numbers) -> Prose:
    if len(s.net.shapes[-1]) > 1 or not predicts_classes(lec, s):
        return ()
    t, rows = lec.topic("worked.forward"), x.floats[None, :]
    (n,) = predicted_class(s.net, rows, scores(s.net, rows).argmax(axis=1)).value
    said = t.say("largest" if s.net.sizes[-1] > 1 else "side", name=class_name(s, n))
    if lec.data is None:
        return said
    return t.say("in_data", prediction=said, name=class_name(s, int(true_classes(lec.data)[0])))


def _layer(lec: Lecture, s: Subject, sheet: Sheet, link: Link, ending: Prose) -> Part:
    k, place = link.out.layer, _place(sheet, link)
    t = lec.topic("forward.layer", n=given(k), kind=quoted(routes.kind_name(link)), ending=ending)
    t = t.given(
        has_channels=len(link.out.dims) > 2 or len(link.source.dims) > 2,
        is_first=k == 1,
        units=given(link.units),
    )
    statements = list(forward.scalar([link], replace(s.convention, split=True)))
    working = worked_lines(s, map(_first_row, statements), sheet)
    t = t.given(
        infinite=t.say("infinity", sign=INFINITY) if has_infinity(working) else (),
        is_flat=len(link.source.dims) == 1,
    )
    if not all(index.is_Symbol for own in statements for index in own.lhs.at if not isinstance(index, int)):
        return t.part(working=stacked(working), figure=None)  # it only moves its values
    own = routes.tinted(lec, s, [Role.UNIT], routes.forward_tones(link))
    lines = [one_case(own, [_entry(line, place)], sheet) for line in statements]
    figure, t = _grids(lec, s, t, sheet, link, place), t.given(entry=s.symbol(link.out[place]))
    lengths = range(min(len(lines), 3), 0, -1)
    versions = [t.slide(figure, ["lead", lines[-n]], *lines[len(lines) - n + 1 :]) for n in lengths]
    versions.append(t.slide(figure, "only"))
    slide = or_briefer(*(replace(own, point=ending) for own in versions))
    spare = Spare.WORKED if first_like(s, link) == k else Spare.WORKED_REPEAT
    shown = t.passage("shown", figure=figure) if figure else []
    return t.part(replace(slide, spare=0 if ending else spare), working=stacked(working), figure=shown)


def _inputs(s: Subject, sheet: Sheet) -> Block:
    """A line for each row, if they are few."""
    source = s.links[0].source
    if len(source.dims) == 1 or source.dims[-1] > MOST_COLUMNS or prod(source.dims[:-1]) > MOST_ROWS:
        return worked_forward(s, sheet, [])[0]
    rows = (own for _, own in groupby(each_entry(source), lambda q: q.at[:-1]))
    return in_rows([[s.equals(q, given(sheet.leaf(q))) for q in row] for row in rows])


def forward_pass(lec: Lecture, s: Subject) -> list[Part]:
    x = example_input(s.net)
    assert x is not None
    try:
        sheet = checked_forward(s.net, x, significant(s.digits))
    except CheckFailed:
        raise
    except SymnetError:
        if s.net.example is not None:
            raise
        return []  # a custom activation is undefined at the made-up input
    output, inputs = s.links[-1].out, _inputs(s, sheet)
    t = lec.topic("forward.start", from_data=lec.data is not None, is_rounded=bool(sheet.rounded))
    ending = t.say(
        "result", output=s.equals(output, result_in(sheet, output)), prediction=_prediction(lec, s, x)
    )
    parts = [_layer(lec, s, sheet, link, ending if link is s.links[-1] else ()) for link in s.links]
    return [t.part(inputs=inputs), *parts]
