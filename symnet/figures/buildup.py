"""How the function of a one-input network is put together from its units, or from two networks."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from sympy import Symbol

from symnet.derive import forward
from symnet.derive.writing import written_out
from symnet.figures.canvas import Canvas
from symnet.figures.labels import input_label, unit_symbol
from symnet.figures.lettering import NEW_LINE, Part
from symnet.figures.marks import (
    DOTTED,
    Axis,
    Curve,
    Dots,
    Entry,
    Interval,
    Mark,
    Marker,
    Note,
    Panel,
    Pen,
    Rule,
    padded,
)
from symnet.figures.plot_colors import Layers, Weight, way_of
from symnet.figures.sampling import grid, interesting_interval, joints_of, require_one_input, switches
from symnet.figures.styles import FULL_WIDTH, hollow, joint_marker, pen, unit_tones, zero_line
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError
from symnet.model.network import Network, shape_name
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.predictions import flat_outputs
from symnet.numeric.trace import trace
from symnet.typeset import tree
from symnet.typeset.highlight import color_of, legible
from symnet.typeset.lower import Lowering
from symnet.typeset.spelling import Speller

_SIDE_BY_SIDE = 4  # more hidden units than this share their panels
_MOST_UNITS, _MOST_IN_STRIP = 32, 5
_MOST_JOINTS = 16  # more would hide the curves
_PLAIN = Axis(ticks=3)


def weighted_symbol(speller: Speller, unit: Any) -> tree.Node:
    """A unit of the last hidden layer, times its weight."""
    hidden, last = speller.links[-2:]
    product = forward.times(last.weights.entry(1, unit), hidden.out.entry(unit), speller.convention)
    return Lowering(speller).lower(product)


def _formulas(speller: Speller, unit: Any) -> list[tree.Node]:
    """Of a unit in the last hidden layer: its sum, its value, and its term in the output."""
    hidden, lower = speller.links[-2], Lowering(speller).lower
    pre, h = hidden.pre.entry(unit), hidden.out.entry(unit)
    total = lower(pre)
    if len(speller.links) == 2:
        terms = written_out(forward.unit_sum(hidden, unit, speller.convention), None, {})
        total = tree.row(total, tree.EQUALS, lower(terms))
    value = tree.row(lower(h), tree.EQUALS, lower(hidden.activate(pre)))
    return [total, value, weighted_symbol(speller, unit)]


def _output_formula(speller: Speller) -> list[Part]:
    """In two lines, if it has more than two terms."""
    last, lower = speller.links[-1], Lowering(speller).lower
    total = written_out(forward.unit_sum(last, 1, speller.convention), 3, {})
    terms = tree.row(lower((last.out if last.linear else last.pre).entry(1)), tree.EQUALS, lower(total))
    assert isinstance(terms, tree.Row)
    pluses = [n for n, item in enumerate(terms.items) if item == tree.PLUS]
    if len(pluses) < 2:
        return [terms]
    return [tree.row(*terms.items[: pluses[1]]), NEW_LINE, tree.row(*terms.items[pluses[1] :])]


class _Stages:
    """The last hidden layer over an interval: sums, activations, these weighted, and their total."""

    def __init__(self, net: Network, interval: Interval, theme: Theme, by_layer: bool) -> None:
        assert net.weights is not None
        self.layer, self.theme, self.by_layer = len(net.sizes) - 2, theme, by_layer
        self.joints = switches(net, interval)
        self.x = grid(interval, [joint.x for joint in self.joints])
        values = trace(net, self.x[:, None]).values
        h = values[Role.UNIT, self.layer]
        self.rows = [values[Role.PRE, self.layer], h, net.weights[-1].T * h]
        self.total = values[Role.PRE, self.layer + 1][0]

    def _tone(self, unit: int) -> int:
        return self.layer - 1 if self.by_layer else unit_tones(len(self.rows[0]))[unit - 1]

    def old_marker(self) -> Marker:
        return hollow(self.theme, color_of(0, self.theme) if self.by_layer else self.theme["edge"], 3)

    def _old_joints(self, curve: Floats) -> Dots:
        old = [joint.x for joint in self.joints if joint.layer < self.layer]
        return Dots(old, np.interp(old, self.x, curve), self.old_marker())

    def _new_joints(self, curve: Floats, unit: int) -> Dots:
        new = [joint.x for joint in self.joints if (joint.layer, joint.unit) == (self.layer, unit)]
        return Dots(new, np.interp(new, self.x, curve), joint_marker(self.theme, self._tone(unit)))

    def marks(self, stage: int, units: Sequence[int]) -> list[Mark]:
        """A joint of the layer before is not marked where the unit is off, since it bends nothing there."""
        curves = {unit: self.rows[stage][unit - 1] for unit in units}
        marks: list[Mark] = [zero_line(self.theme)]
        marks += [Curve(self.x, curve, pen(self.theme, self._tone(unit))) for unit, curve in curves.items()]
        if self.layer == 1 or len(self.joints) > _MOST_JOINTS:
            return marks
        for unit, curve in curves.items():
            if stage == 0:
                marks.append(self._old_joints(curve))
            else:
                marks += [
                    self._old_joints(np.where(curve != 0, curve, np.nan)),
                    self._new_joints(curve, unit),
                ]
        return marks

    def total_marks(self) -> list[Mark]:
        new = [self._new_joints(self.total, unit) for unit in range(1, len(self.rows[0]) + 1)]
        whole = Curve(self.x, self.total, Pen(self.theme["text"]))
        return [zero_line(self.theme), whole, self._old_joints(self.total), *new]


def _units_apart(stages: _Stages, speller: Speller) -> list[list[Panel]]:
    """A row for each stage and a column for each unit, beside the total."""
    rows: list[list[Panel]] = [[], [], []]
    for unit in range(1, len(stages.rows[0]) + 1):
        for stage, title in enumerate(_formulas(speller, unit)):
            along = replace(_PLAIN, numbered=stage == 2)
            up = replace(_PLAIN, limits=padded(stages.rows[stage]), numbered=unit == 1)
            rows[stage].append(Panel(stages.marks(stage, [unit]), along, up, [title], 9))
    along = replace(_PLAIN, label=input_label(speller, 0))
    rows[0].append(Panel(stages.total_marks(), along, _PLAIN, _output_formula(speller), 9, width=1.7, rows=3))
    return rows


def _units_together(stages: _Stages, speller: Speller) -> list[list[Panel]]:
    """A panel for each stage, and one for the total."""
    last, units = speller.links[-1], range(1, len(stages.rows[0]) + 1)
    names = (
        "plots.buildup.sums",
        "plots.buildup.activations",
        "plots.buildup.weighted",
        "plots.buildup.output",
    )
    formulas = _formulas(speller, Symbol(speller.convention.letters[0]))
    formulas.append(speller.quantity((last.out if last.linear else last.pre).entry(1)))
    marks = [*(stages.marks(stage, units) for stage in range(3)), stages.total_marks()]
    along = replace(_PLAIN, label=input_label(speller, 0))
    columns = zip(marks, names, formulas, strict=True)
    return [
        [Panel(own, along, _PLAIN, [phrase(name), NEW_LINE, formula], 9) for own, name, formula in columns]
    ]


def buildup_plot(
    net: Network, speller: Speller, theme: Theme, interval: Interval | None = None, color: str | None = None
) -> Canvas:
    """The sums of the last hidden layer, its activations, these weighted, and their total.

    A unit keeps its colour. Of two hidden layers, the joints of the first are hollow.
    """
    require_one_input(net, "buildup")
    hidden = net.sizes[1:-1]
    is_small = len(hidden) in (1, 2) and max(hidden) <= _MOST_UNITS and net.sizes[-1] == 1
    if not is_small or any(link.joint for link in speller.links[:-1]):
        raise SymnetError(
            f"the buildup plot is for 1-D-1 and 1-D-E-1 with D and E up to {_MOST_UNITS}, "
            f"and the network is {shape_name(net)}. Try the function plot."
        )
    way = way_of(color, net)
    if isinstance(way, Weight):
        raise SymnetError(
            "the buildup plot has no paths to colour. Write unit or layer, or try the function plot."
        )
    by_layer = way == Layers()
    stages = _Stages(net, interval or interesting_interval(net), theme, by_layer)
    if len(hidden) == 1 and hidden[0] <= _SIDE_BY_SIDE:
        return Canvas((FULL_WIDTH, 175), theme, _units_apart(stages, speller))
    legend: list[Entry] = []
    if len(hidden) == 2 and stages.joints:
        new = joint_marker(theme, 1) if by_layer else Marker(theme["text"], 4.5)
        legend = [
            (stages.old_marker(), [phrase("plots.buildup.old_joint")]),
            (new, [phrase("plots.buildup.new_joint")]),
        ]
    return Canvas((FULL_WIDTH, 155), theme, _units_together(stages, speller), legend)


def units_strip(net: Network, speller: Speller, theme: Theme) -> Canvas:
    """The first hidden units, each in its colour and all to one scale, and then the output."""
    require_one_input(net, "units")
    interval = interesting_interval(net)
    joints = [joint for joint in switches(net, interval) if joint.layer == 1]
    x = grid(interval, [joint.x for joint in joints])
    units, output = trace(net, x[:, None]).values[Role.UNIT, 1][:_MOST_IN_STRIP], flat_outputs(net, x)[:, 0]

    def dots(n: int, values: Floats) -> Dots:
        own = [joint.x for joint in joints if joint.unit == n + 1]
        return Dots(own, np.interp(own, x, values), joint_marker(theme, n))

    def panel(curve: Curve, label: tree.Node, scale: Floats, marked: list[Dots]) -> Panel:
        low, high = padded(np.append(scale, 0))
        top, width = high + 0.25 * (high - low), interval[1] - interval[0]
        side = replace(zero_line(theme), at=interval[0], upright=True)
        ink = legible(curve.pen.color, theme["background"])
        name = Note(interval[0], high + 0.1 * (high - low), [label], 10, ink, centred=False)
        along = Axis(limits=(interval[0] - 0.01 * width, interval[1] + 0.08 * width), ticks=0)
        floor = Curve(interval, (0, 0), side.pen)
        return Panel([floor, side, curve, *marked, name], along, Axis(limits=(low, top), ticks=0))

    panels = [
        panel(Curve(x, values, pen(theme, n)), unit_symbol(speller, n, 1), units, [dots(n, values)])
        for n, values in enumerate(units)
    ]
    whole = Curve(x, output, Pen(theme["text"]))
    panels.append(panel(whole, unit_symbol(speller, 0), output, [dots(n, output) for n in range(len(units))]))
    return Canvas((FULL_WIDTH, 62), theme, [panels])


def _strokes(y: Floats) -> list[slice]:
    """The stretches over which the values keep rising, or keep falling. A flat one joins the one before."""
    steps = np.diff(y)
    moving = np.flatnonzero(np.abs(steps) > 1e-12 * np.ptp(y))
    turns = [int(b) for a, b in pairwise(moving) if steps[a] * steps[b] < 0]
    return [slice(start, end + 1) for start, end in pairwise([0, *turns, len(y) - 1])]


def _folded_interval(net: Network) -> Interval:
    """Such that the outer strokes of a zigzag reach as far up and down as the inner ones."""
    low, high = interesting_interval(net)
    x = np.union1d(np.linspace(2 * low - high, 2 * high - low, 3001), joints_of(net))
    y = flat_outputs(net, x)[:, 0]
    turns = [stroke.start for stroke in _strokes(y)[1:]]
    if len(turns) < 2:
        return low, high
    inside = (y[turns].min() <= y) & (y <= y[turns].max())
    moving = np.flatnonzero(inside[1:] & inside[:-1] & (np.abs(np.diff(y)) > 1e-12 * np.ptp(y)))
    return float(x[moving[0]]), float(x[moving[-1] + 1])


def folding_plot(first: Network, second: Network, theme: Theme, interval: Interval | None = None) -> Canvas:
    """One network, another, and the second after the first: a copy of it for each stroke of the first."""
    for net in (first, second):
        require_one_input(net, "folding")
    span = interval or _folded_interval(first)
    x = np.union1d(
        np.linspace(*span, 1201), [joint for joint in joints_of(first) if span[0] < joint < span[1]]
    )
    y = flat_outputs(first, x)[:, 0]
    between, composed = np.linspace(y.min(), y.max(), 401), flat_outputs(second, y)[:, 0]
    strokes = _strokes(y)
    letters = tree.Letter("x"), tree.Letter("y"), tree.Script(tree.Letter("y"), primes=1)
    x_axis, y_axis, last_axis = (Axis([letter], ticks=3) for letter in letters)

    def by_stroke(values: Floats) -> list[Mark]:
        folds = [
            Rule(x[stroke.start], Pen(theme["edge"], 0.4, DOTTED), upright=True) for stroke in strokes[1:]
        ]
        return [
            *folds,
            *(Curve(x[stroke], values[stroke], pen(theme, n)) for n, stroke in enumerate(strokes)),
        ]

    alone = Curve(between, flat_outputs(second, between)[:, 0], Pen(theme["text"]))
    panels = [
        Panel(by_stroke(y), x_axis, y_axis, [phrase("plots.folding.first")]),
        Panel([alone], y_axis, last_axis, [phrase("plots.folding.second")]),
        Panel(by_stroke(composed), x_axis, last_axis, [phrase("plots.folding.both")], width=1.3),
    ]
    return Canvas((FULL_WIDTH, 135), theme, [panels])
