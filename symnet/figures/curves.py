"""Plots of functions of one variable."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symnet.derive.pieces import sampled
from symnet.figures.buildup import weighted_symbol
from symnet.figures.canvas import Canvas
from symnet.figures.labels import (
    Entry,
    input_symbol,
    key_below,
    legend,
    legend_below,
    named,
    put,
    unit_symbol,
)
from symnet.figures.lettering import Part
from symnet.figures.marks import (
    BESIDE,
    FULL_WIDTH,
    color_of,
    joint_style,
    marker,
    padded,
    pen,
    point_size,
    ring,
    sample_of,
    zero_line,
)
from symnet.figures.plot_colors import Weight, coloring
from symnet.figures.sampling import (
    Interval,
    bending_layers,
    flat_outputs,
    grid,
    interesting_interval,
    require_one_input,
    switches,
)
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.activations import Activation, is_joint, kind_of
from symnet.model.errors import SymnetError
from symnet.model.network import Network, shape_name
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled, kernel_of
from symnet.numeric.datasets import Points
from symnet.numeric.gradients import slope_kernel
from symnet.numeric.trace import trace
from symnet.typeset import tree
from symnet.typeset.numbers import number_node
from symnet.typeset.spelling import Speller, name_of

_MOST_CURVES = 8
_MOST_COLORED = 64  # hidden units


def _cut_at_jumps(values: Floats) -> Floats:
    """A gap, not a steep line, wherever the curve jumps."""
    steps = np.abs(np.diff(values))
    return np.where(
        np.concatenate([[False], steps > 0.2 * (np.nanmax(values) - np.nanmin(values))]), np.nan, values
    )


def _activation_panel(axes: Any, activation: Activation, z: Floats, slopes: bool, theme: Theme) -> list[Any]:
    h = kernel_of(activation)(np.stack([z, 0 * z]))[:1]
    handles = axes.plot(z, _cut_at_jumps(h[0]), **pen(theme, 0))
    if slopes:
        kernel = slope_kernel(Activation("sigmoid") if is_joint(activation) else activation)
        slope = kernel(z[None, :], h) * np.ones(h.shape)
        handles += axes.plot(z, _cut_at_jumps(slope[0]), color=theme.series[1], linestyle="--", linewidth=1.1)
    if (kind := kind_of(activation)) and kind.jumps:
        for value in (0, 1):
            face = theme.series[0] if value == activation(0) else theme["background"]
            axes.plot(0, value, "o", markersize=3.5, color=theme.series[0], mfc=face, markeredgewidth=0.8)
    title: list[Part] = [name_of(activation)]
    if is_joint(activation):
        sums = tree.Fence("()", tree.row(tree.Letter("z"), tree.COMMA, tree.Digits("0")))
        title += [f" {phrase('plots.activation.of')} ", sums]
    put(axes.set_title, *title)
    zero_line(axes, theme)
    return list(handles)


def activation_plot(
    activations: Sequence[Activation], theme: Theme, interval: Interval = (-3, 3), slopes: bool = True
) -> Canvas:
    """A panel for each, with its slope. Softmax shows the first of two outputs while the second sum is 0."""
    columns = min(len(activations), 3 if len(activations) in (5, 6) else 4)
    rows, z = -(-len(activations) // columns), np.linspace(*interval, 601)

    def draw(figure: Any) -> None:
        for n, activation in enumerate(activations):
            axes = figure.add_subplot(rows, columns, n + 1)
            handles = _activation_panel(axes, activation, z, slopes, theme)
            if n + columns >= len(activations):
                put(axes.set_xlabel, tree.Letter("z"))
            else:
                axes.tick_params(labelbottom=False)
        if slopes:
            names = [phrase("plots.activation.value")], [phrase("plots.activation.slope")]
            key_below(figure, list(zip(handles, names, strict=True)))

    if columns == 1:
        return Canvas(180, 150, theme, draw)
    return Canvas(min(FULL_WIDTH, 135 * columns), 100 + 30 * rows if rows < 3 else 70 * rows, theme, draw)


def _by_unit(axes: Any, net: Network, x: Floats, speller: Speller, theme: Theme) -> list[Entry]:
    """What each unit of the last hidden layer adds, and the joint that it makes."""
    assert net.weights is not None
    layer, entries = len(net.sizes) - 2, []
    parts = net.weights[-1].T * trace(net, x[:, None]).values[Role.UNIT, layer]
    for n, part in enumerate(parts):
        (handle,) = axes.plot(x, part, linewidth=0.9, zorder=1.5, **pen(theme, n))
        entries.append((handle, [weighted_symbol(speller, n + 1)]))
    for joint in switches(net, (x[0], x[-1])):
        style = joint_style(theme, joint.unit - 1)
        if joint.layer < layer:
            style |= {"color": theme["text"], "marker": "o", "markersize": 2}
        axes.plot(joint.x, flat_outputs(net, np.array([joint.x]))[0], **style)
    return list(entries) if len(entries) <= _MOST_CURVES else []


def _by_layer(axes: Any, net: Network, x: Floats, theme: Theme) -> list[Entry]:
    joints = switches(net, (x[0], x[-1]))
    entries: list[Entry] = []
    for layer in bending_layers(net):
        own = np.array([joint.x for joint in joints if joint.layer == layer])
        (handle,) = axes.plot(own, flat_outputs(net, own)[:, 0], **joint_style(theme, layer - 1))
        entries.append((handle, [phrase("plots.color.layer", n=layer)]))
    return entries


def _by_path(
    axes: Any, net: Network, x: Floats, weight: Weight, speller: Speller, theme: Theme
) -> list[Entry]:
    """The gap to the function without the weight is what flows along its paths."""
    rest = flat_outputs(weight.removed_from(net), x)[:, 0]
    axes.fill_between(x, rest, flat_outputs(net, x)[:, 0], color=theme["highlight"], alpha=0.18, linewidth=0)
    (handle,) = axes.plot(x, rest, color=theme["highlight"], linestyle="--", linewidth=1, zorder=1.5)
    return [(handle, [f"{phrase('plots.color.without')} ", weight.symbol(speller)])]


def _function_coloring(color: str | None, net: Network) -> str | Weight | None:
    way = coloring(color, net, "function")
    if way and (net.sizes[-1] > 1 or sum(net.sizes[1:-1]) > _MOST_COLORED):
        raise SymnetError(
            f"the function plot is coloured for one output and up to {_MOST_COLORED} hidden units, "
            f"and the network is {shape_name(net)}. Leave the colour out."
        )
    if way == "layer" and not bending_layers(net):
        raise SymnetError(
            "colouring by layer marks the joints that each layer makes, and these activations make none. "
            "Use relu or leaky_relu, or colour by unit."
        )
    return way


def _targets(net: Network, data: Points) -> Floats:
    """A column for each output. Among classes, an example counts for its own alone."""
    outputs = net.sizes[-1]
    if data.y.shape[1] < outputs:
        return np.where(data.y == np.arange(outputs), 1, np.nan)
    if outputs > 1 and np.isin(data.y, (0, 1)).all() and (data.y.sum(axis=1) == 1).all():
        return np.where(data.y == 1, 1, np.nan)
    return data.y


def _show_data(axes: Any, net: Network, data: Points, theme: Theme) -> None:
    rows, targets = sample_of(len(data.x), data.marked), _targets(net, data)[:, :_MOST_CURVES]
    style = {"markersize": min(4, point_size(len(rows))), "markeredgewidth": 0, "zorder": 1.8}
    for n, column in enumerate(targets.T):
        color = theme["edge"] if net.sizes[-1] == 1 else color_of(theme, n)
        axes.plot(data.x[rows, 0], column[rows], marker(n), color=color, **style)
        if data.marked is not None:
            ring(axes, data.x[data.marked, 0], column[data.marked], theme)


def function_plot(
    net: Network,
    speller: Speller,
    theme: Theme,
    interval: Interval | None = None,
    joints: Sequence[float] = (),
    data: Points | None = None,
    *,
    color: str | None = None,
) -> Canvas:
    """With `color`, the function is black, and finds its own joints."""
    require_one_input(net, "function")
    way = _function_coloring(color, net)
    span = interval or (interesting_interval(net) if data is None else padded(data.x, 0.04))
    marks = [x for x in joints if span[0] < x < span[1]]
    x = grid(span, [joint.x for joint in switches(net, span)] if way else marks)

    def draw(figure: Any) -> None:
        axes, y = figure.subplots(), flat_outputs(net, x)
        curves: list[Entry] = []
        for n, values in enumerate(y.T[:_MOST_CURVES]):
            (handle,) = axes.plot(x, values, **({"color": theme["text"]} if way else pen(theme, n)))
            curves.append((handle, [unit_symbol(speller, n)]))
        if data is not None:
            _show_data(axes, net, data, theme)
            axes.set_xlim(span)
        names = net.input_names or (data.input_names if data else None)
        put(axes.set_xlabel, *named(names, 0, input_symbol(speller, 0)))
        if len(curves) == 1:
            put(axes.set_ylabel, unit_symbol(speller, 0))
        else:
            key_below(figure, curves)
        if isinstance(way, Weight):
            key_below(figure, _by_path(axes, net, x, way, speller, theme))
        elif way == "unit":
            key_below(figure, _by_unit(axes, net, x, speller, theme))
        elif way == "layer":
            key_below(figure, _by_layer(axes, net, x, theme))
        elif marks:
            axes.plot(
                marks, flat_outputs(net, np.array(marks))[:, 0], "o", markersize=3, color=theme.series[0]
            )
        zero_line(axes, theme)

    return Canvas(*BESIDE, theme, draw)


def collapse_plot(net: Network, single: Network, speller: Speller, theme: Theme) -> Canvas:
    """The function, and the line `single` that is left without the hidden activations."""
    require_one_input(net, "collapse")
    x = grid(interesting_interval(net), [])

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        (bent,) = axes.plot(x, flat_outputs(net, x)[:, 0], color=theme["text"])
        (line,) = axes.plot(x, flat_outputs(single, x)[:, 0], color=theme["highlight"], linestyle="--")
        put(axes.set_xlabel, *named(net.input_names, 0, input_symbol(speller, 0)))
        put(axes.set_ylabel, unit_symbol(speller, 0))
        zero_line(axes, theme)
        legend_below(
            figure, [(bent, phrase("plots.collapse.with")), (line, phrase("plots.collapse.without"))]
        )

    return Canvas(*BESIDE, theme, draw)


def approximation_plot(
    function: Callable[[float], Any],
    fits: Sequence[tuple[Network, float]],
    speller: Speller,
    theme: Theme,
    interval: Interval,
) -> Canvas:
    x = np.linspace(*interval, 400)
    truth = [sampled(function, value) for value in x.tolist()]

    def draw(figure: Any) -> None:
        panels = figure.subplots(1, len(fits), sharey=True, squeeze=False)[0]
        for axes, (net, error) in zip(panels, fits, strict=True):
            knots = np.linspace(*interval, net.sizes[1] + 1)
            handles = axes.plot(x, truth, color=theme["edge"], linestyle="--", linewidth=1)
            handles += axes.plot(
                knots,
                Compiled(net)(knots),
                marker="o" if len(knots) < 30 else "",
                markersize=2.5,
                **pen(theme, 0),
            )
            size = number_node(Fraction(error), 2, exact=False)[0]
            put(
                axes.set_title,
                phrase("plots.approximation.title", n=net.sizes[1]) + " ",
                tree.row(tree.APPROX, size),
            )
            put(axes.set_xlabel, input_symbol(speller, 0))
            zero_line(axes, theme)
        names = [phrase("plots.approximation.function")], [phrase("plots.approximation.network")]
        key_below(figure, list(zip(handles, names, strict=True)))

    return Canvas(30 + 127 * len(fits), 135, theme, draw)


def regression_plot(
    data: Points, lines: Sequence[tuple[str, Network]], speller: Speller, theme: Theme
) -> Canvas:
    x = np.linspace(data.x.min(), data.x.max(), 200)

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        rows = sample_of(len(data.x))
        axes.plot(
            data.x[rows],
            data.y[rows],
            "o",
            markersize=min(3.5, point_size(len(rows))),
            color=theme["edge"],
            zorder=3,
        )
        styles = [pen(theme, 0), {"color": theme.series[1], "linestyle": "--"}]
        legend(
            axes,
            [
                (axes.plot(x, flat_outputs(net, x), **style)[0], [name])
                for (name, net), style in zip(lines, styles, strict=False)
            ],
        )
        put(axes.set_xlabel, *named(data.input_names, 0, input_symbol(speller, 0)))
        put(axes.set_ylabel, unit_symbol(speller, 0))
        axes.locator_params(nbins=5)

    return Canvas(*BESIDE, theme, draw)
