"""How the function of a one-input network is put together from its units, or from two networks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from sympy import Symbol

from symnet.derive import forward
from symnet.derive.writing import written_out
from symnet.figures.canvas import Canvas
from symnet.figures.labels import input_symbol, key_below, put, unit_symbol
from symnet.figures.lettering import Part, words
from symnet.figures.marks import FULL_WIDTH, color_of, joint_style, padded, pen, zero_line
from symnet.figures.plot_colors import coloring
from symnet.figures.sampling import (
    Interval,
    flat_outputs,
    grid,
    interesting_interval,
    joints_of,
    require_one_input,
    switches,
)
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError
from symnet.model.network import Network, shape_name
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.trace import trace
from symnet.typeset import tree
from symnet.typeset.lower import Lowering
from symnet.typeset.spelling import Speller

_SIDE_BY_SIDE = 4  # more hidden units than this share their panels
_MOST_UNITS, _MOST_IN_STRIP = 32, 5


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
    return [tree.row(*terms.items[: pluses[1]]), "\n", tree.row(*terms.items[pluses[1] :])]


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

    def _style(self, unit: int) -> int:
        return self.layer - 1 if self.by_layer else unit - 1

    def _mark_old_joints(self, axes: Any, curve: Floats) -> None:
        if old := [joint.x for joint in self.joints if joint.layer < self.layer]:
            axes.plot(old, np.interp(old, self.x, curve), **self.old_joint())

    def _mark_new_joints(self, axes: Any, curve: Floats, unit: int) -> None:
        if new := [joint.x for joint in self.joints if (joint.layer, joint.unit) == (self.layer, unit)]:
            axes.plot(new, np.interp(new, self.x, curve), **joint_style(self.theme, self._style(unit)))

    def old_joint(self) -> dict[str, Any]:
        color = color_of(self.theme, 0) if self.by_layer else self.theme["edge"]
        hollow = {"markerfacecolor": self.theme["background"], "markeredgewidth": 0.7, "markersize": 3}
        return {"linestyle": "", "marker": "o", "color": color, "zorder": 3, **hollow}

    def draw_unit(self, axes: Any, stage: int, unit: int) -> None:
        curve = self.rows[stage][unit - 1]
        axes.plot(self.x, curve, **pen(self.theme, self._style(unit)))
        if self.layer > 1:
            is_on = np.abs(self.rows[1][unit - 1]) > 0
            self._mark_old_joints(axes, np.where(is_on | (stage == 0), curve, np.nan))
            if stage > 0:
                self._mark_new_joints(axes, curve, unit)

    def draw_total(self, axes: Any) -> None:
        axes.plot(self.x, self.total, color=self.theme["text"])
        self._mark_old_joints(axes, self.total)
        for unit in range(1, len(self.rows[0]) + 1):
            self._mark_new_joints(axes, self.total, unit)


def _finish(axes: Any, title: Sequence[Part], theme: Theme) -> None:
    put(axes.set_title, *title, fontsize=9, pad=3)
    axes.tick_params(labelsize=8)
    zero_line(axes, theme, ticks=3)


def _units_apart(figure: Any, stages: _Stages, speller: Speller) -> Any:
    """A column for each unit. Returns the axes that are left for the total."""
    units = len(stages.rows[0])
    cells = figure.add_gridspec(3, units + 1, width_ratios=[1] * units + [1.7])
    for unit in range(1, units + 1):
        for stage, title in enumerate(_formulas(speller, unit)):
            axes = figure.add_subplot(cells[stage, unit - 1])
            stages.draw_unit(axes, stage, unit)
            axes.set_ylim(padded(stages.rows[stage]))
            axes.tick_params(labelbottom=stage == 2, labelleft=unit == 1)
            _finish(axes, [title], stages.theme)
    return figure.add_subplot(cells[:, -1])


def _units_together(figure: Any, stages: _Stages, speller: Speller) -> Any:
    """A panel for each stage. Returns the axes that are left for the total."""
    *panels, last = figure.subplots(1, 4)
    names = "plots.buildup.sums", "plots.buildup.activations", "plots.buildup.weighted"
    titles = _formulas(speller, Symbol(speller.convention.letters[0]))
    for stage, axes in enumerate(panels):
        for unit in range(1, len(stages.rows[0]) + 1):
            stages.draw_unit(axes, stage, unit)
        _finish(axes, [phrase(names[stage]), "\n", titles[stage]], stages.theme)
        put(axes.set_xlabel, input_symbol(speller, 0))
    return last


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
    by_layer = coloring(color, net, "buildup", ("unit", "layer")) == "layer"
    stages = _Stages(net, interval or interesting_interval(net), theme, by_layer)
    apart = len(hidden) == 1 and hidden[0] <= _SIDE_BY_SIDE

    def draw(figure: Any) -> None:
        from matplotlib.lines import Line2D

        axes = (_units_apart if apart else _units_together)(figure, stages, speller)
        stages.draw_total(axes)
        last = speller.links[-1]
        total = speller.quantity((last.out if last.linear else last.pre).entry(1))
        _finish(
            axes, _output_formula(speller) if apart else [phrase("plots.buildup.output"), "\n", total], theme
        )
        put(axes.set_xlabel, input_symbol(speller, 0))
        if len(hidden) == 2 and stages.joints:
            new = joint_style(theme, 1) if by_layer else joint_style(theme, 0) | {"color": theme["text"]}
            key_below(
                figure,
                [
                    (Line2D([], [], **stages.old_joint()), [phrase("plots.buildup.old_joint")]),
                    (Line2D([], [], **new), [phrase("plots.buildup.new_joint")]),
                ],
            )

    return Canvas(FULL_WIDTH, 175 if apart else 155, theme, draw)


def units_strip(net: Network, speller: Speller, theme: Theme) -> Canvas:
    """The first hidden units, each in its colour and all to one scale, and then the output."""
    require_one_input(net, "units")
    interval = interesting_interval(net)
    joints = [joint for joint in switches(net, interval) if joint.layer == 1]
    x = grid(interval, [joint.x for joint in joints])
    units, output = trace(net, x[:, None]).values[Role.UNIT, 1][:_MOST_IN_STRIP], flat_outputs(net, x)[:, 0]

    def panel(figure: Any, n: int, label: tree.Node, limits: Interval, color: str) -> Any:
        share = 1 / (len(units) + 1)
        axes = figure.add_axes((share * (n + 0.04), 0.03, share * 0.86, 0.94), xlim=interval, ylim=limits)
        axes.set_axis_off()
        axes.axvline(interval[0], color=theme["edge"], linewidth=0.5, alpha=0.5, clip_on=False)
        zero_line(axes, theme)
        text, families = words(label)
        axes.text(0.06, 1, text, family=families, color=color, va="top", transform=axes.transAxes)
        return axes

    def with_headroom(values: Floats) -> Interval:
        low, high = padded(np.append(values, 0))
        return low, high + 0.22 * (high - low)

    def draw(figure: Any) -> None:
        figure.set_layout_engine("none")
        last = panel(figure, len(units), unit_symbol(speller, 0), with_headroom(output), theme["text"])
        last.plot(x, output, color=theme["text"])
        for n, values in enumerate(units):
            axes = panel(figure, n, unit_symbol(speller, n, 1), with_headroom(units), color_of(theme, n))
            axes.plot(x, values, **pen(theme, n))
            own = [joint.x for joint in joints if joint.unit == n + 1]
            axes.plot(own, np.interp(own, x, values), **joint_style(theme, n))
            last.plot(own, np.interp(own, x, output), **joint_style(theme, n))

    return Canvas(FULL_WIDTH, 62, theme, draw)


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
    letters = tree.Letter("x"), tree.Letter("y"), tree.Script(tree.Letter("y"), primes=1)

    def draw(figure: Any) -> None:
        left, middle, right = figure.subplots(1, 3)
        middle.plot(between, flat_outputs(second, between)[:, 0], color=theme["text"])
        for n, stroke in enumerate(_strokes(y)):
            for axes, values in ((left, y), (right, composed)):
                axes.plot(x[stroke], values[stroke], **pen(theme, n))
                if n:
                    axes.axvline(x[stroke.start], color=theme["edge"], linewidth=0.4, linestyle=":")
        for axes, title, along, up in (
            (left, phrase("plots.folding.first"), 0, 1),
            (middle, phrase("plots.folding.second"), 1, 2),
            (right, phrase("plots.folding.both"), 0, 2),
        ):
            put(axes.set_title, title)
            put(axes.set_xlabel, letters[along])
            put(axes.set_ylabel, letters[up], rotation=0, va="center", ha="right")
            axes.locator_params(nbins=3)

    return Canvas(FULL_WIDTH, 135, theme, draw)
