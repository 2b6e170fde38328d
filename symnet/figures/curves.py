"""Plots of functions of one variable."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symnet.derive.pieces import sampled
from symnet.figures.buildup import weighted_symbol
from symnet.figures.canvas import Canvas
from symnet.figures.labels import input_label, input_names, unit_symbol
from symnet.figures.lettering import Part
from symnet.figures.marks import (
    DASHED,
    Area,
    Axis,
    Curve,
    Dots,
    Entry,
    Interval,
    Mark,
    Marker,
    Panel,
    Pen,
    padded,
)
from symnet.figures.plot_colors import Layers, Units, Way, Weight, way_of
from symnet.figures.sampling import bending_layers, grid, interesting_interval, require_one_input, switches
from symnet.figures.styles import (
    BESIDE,
    FULL_WIDTH,
    faded,
    hollow,
    joint_marker,
    pen,
    point_size,
    ring,
    sample_of,
    unit_tones,
    zero_line,
)
from symnet.figures.theme import Theme
from symnet.figures.ticks import significant
from symnet.formats.words import phrase
from symnet.model.activations import Activation, is_joint, kind_of
from symnet.model.errors import SymnetError
from symnet.model.network import Network, shape_name
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.compile import kernel_of
from symnet.numeric.datasets import Points
from symnet.numeric.gradients import slope_kernel
from symnet.numeric.predictions import flat_outputs
from symnet.numeric.trace import trace
from symnet.typeset import tree
from symnet.typeset.highlight import color_of
from symnet.typeset.spelling import Speller, name_of

_MOST_CURVES = 8
_MOST_COLORED = 64  # hidden units

Drawn = tuple[list[Mark], list[Entry]]


def _cut_at_jumps(values: Floats) -> Floats:
    """A gap, not a steep line, wherever the curve jumps."""
    values = np.where(np.isfinite(values), values, np.nan)
    steps = np.abs(np.diff(values))
    return np.where(
        np.concatenate([[False], steps > 0.2 * (np.nanmax(values) - np.nanmin(values))]), np.nan, values
    )


def _slope_pen(theme: Theme) -> Pen:
    return Pen(theme.series[1], 1.1, DASHED)


def _activation_panel(activation: Activation, z: Floats, slopes: bool, theme: Theme) -> Panel:
    h = kernel_of(activation)(np.stack([z, 0 * z]))[:1]
    marks: list[Mark] = [zero_line(theme), Curve(z, _cut_at_jumps(h[0]), pen(theme, 0))]
    if slopes:
        kernel = slope_kernel(Activation("sigmoid") if is_joint(activation) else activation)
        slope = kernel(z[None, :], h) * np.ones(h.shape)
        marks.append(Curve(z, _cut_at_jumps(slope[0]), _slope_pen(theme)))
    if (kind := kind_of(activation)) and kind.jumps and z[0] <= 0 <= z[-1]:
        value = float(activation(0))
        marks += [Dots(0, value, Marker(theme.series[0])), Dots(0, 1 - value, hollow(theme, theme.series[0]))]
    title: list[Part] = [name_of(activation)]
    if is_joint(activation):
        sums = tree.Fence("()", tree.row(tree.Letter("z"), tree.COMMA, tree.Digits("0")))
        title += [f" {phrase('plots.activation.of')} ", sums]
    return Panel(marks, Axis([tree.Letter("z")]), title=title)


def activation_plot(
    activations: Sequence[Activation], theme: Theme, interval: Interval = (-3, 3), slopes: bool = True
) -> Canvas:
    """A panel for each, with its slope. Softmax shows the first of two outputs while the second sum is 0."""
    columns = min(len(activations), 3 if len(activations) in (5, 6) else 4)
    panels = [_activation_panel(one, np.linspace(*interval, 601), slopes, theme) for one in activations]
    rows = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    for panel in panels[: columns * (len(rows) - 1)]:
        panel.x = Axis(numbered=False)
    legend: list[Entry] = [
        (pen(theme, 0), [phrase("plots.activation.value")]),
        (_slope_pen(theme), [phrase("plots.activation.slope")]),
    ]
    size = min(FULL_WIDTH, 135 * columns), max(100 + 30 * len(rows), 70 * len(rows))
    return Canvas((180, 150) if columns == 1 else size, theme, rows, legend if slopes else ())


def _on_the_function(net: Network, x: Sequence[float], marker: Marker) -> Dots:
    return Dots(x, flat_outputs(net, np.array(x))[:, 0], marker)


def _by_unit(net: Network, whole: Curve, layer: int, speller: Speller, theme: Theme) -> Drawn:
    """The joints that each unit makes; and, in the last hidden layer, what it adds."""
    assert net.weights is not None
    x, tones = whole.x, unit_tones(net.sizes[layer])
    marks: list[Mark] = [whole]
    legend: list[Entry] = [
        (joint_marker(theme, tone), [unit_symbol(speller, n, layer)]) for n, tone in enumerate(tones)
    ]
    if layer == len(net.sizes) - 2:
        parts = net.weights[-1].T * trace(net, x[:, None]).values[Role.UNIT, layer]
        pens = [pen(theme, tone, 0.9) for tone in tones]
        marks[:0] = [Curve(x, part, own) for part, own in zip(parts, pens, strict=True)]
        legend = [(own, [weighted_symbol(speller, n)]) for n, own in enumerate(pens, 1)]
    elif layer not in bending_layers(net):
        raise SymnetError(
            f"the units of layer {layer} make no joints to colour. "
            f"Colour what the last hidden layer adds, with unit:{len(net.sizes) - 2}."
        )
    for joint in switches(net, (x[0], x[-1])):
        marker = hollow(theme, theme["edge"], 3)
        if joint.layer == layer:
            marker = joint_marker(theme, tones[joint.unit - 1])
        marks.append(Dots(joint.x, np.interp(joint.x, x, whole.y), marker))
    return marks, legend if len(legend) <= _MOST_CURVES else []


def _by_layer(net: Network, x: Floats, whole: Curve, theme: Theme) -> Drawn:
    joints = switches(net, (x[0], x[-1]))
    marks: list[Mark] = [whole]
    legend: list[Entry] = []
    for layer in bending_layers(net):
        marker = joint_marker(theme, layer - 1)
        marks.append(_on_the_function(net, [joint.x for joint in joints if joint.layer == layer], marker))
        legend.append((marker, [phrase("plots.color.layer", n=layer)]))
    return marks, legend


def _by_path(net: Network, whole: Curve, weight: Weight, speller: Speller, theme: Theme) -> Drawn:
    """The gap to the function without the weight is what flows along its paths."""
    rest = Curve(
        whole.x, flat_outputs(weight.removed_from(net), whole.x)[:, 0], Pen(theme["highlight"], 1, DASHED)
    )
    outline = np.concatenate([np.column_stack([whole.x, whole.y]), np.column_stack([rest.x, rest.y])[::-1]])
    gap = Area([outline], faded(theme, theme["highlight"], 0.18))
    return [gap, rest, whole], [(rest.pen, [f"{phrase('plots.color.without')} ", weight.symbol(speller)])]


def _by_output(net: Network, x: Floats, joints: Sequence[float], speller: Speller, theme: Theme) -> Drawn:
    outputs = flat_outputs(net, x).T[:_MOST_CURVES]
    marks: list[Mark] = [Curve(x, y, pen(theme, n)) for n, y in enumerate(outputs)]
    marks.append(Dots(joints, np.interp(joints, x, outputs[0]), Marker(theme.series[0], 3.5)))
    if len(outputs) == 1:
        return marks, []
    return marks, [(pen(theme, n), [unit_symbol(speller, n)]) for n in range(len(outputs))]


def _colored(net: Network, span: Interval, way: Way, speller: Speller, theme: Theme) -> Drawn:
    x = grid(span, [joint.x for joint in switches(net, span)])
    whole = Curve(x, flat_outputs(net, x)[:, 0], Pen(theme["text"]))
    if isinstance(way, Weight):
        return _by_path(net, whole, way, speller, theme)
    if isinstance(way, Units):
        return _by_unit(net, whole, way.layer, speller, theme)
    return _by_layer(net, x, whole, theme)


def _function_coloring(color: str | None, net: Network) -> Way | None:
    way = way_of(color, net)
    if way and (net.sizes[-1] > 1 or sum(net.sizes[1:-1]) > _MOST_COLORED):
        raise SymnetError(
            f"the function plot is coloured for one output and up to {_MOST_COLORED} hidden units, "
            f"and the network is {shape_name(net)}. Leave the colour out."
        )
    if way == Layers() and not bending_layers(net):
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


def _data_dots(net: Network, data: Points, theme: Theme) -> list[Mark]:
    rows, targets = sample_of(len(data.x), data.marked), _targets(net, data)[:, :_MOST_CURVES]
    marks: list[Mark] = []
    for n, column in enumerate(targets.T):
        color = theme["edge"] if net.sizes[-1] == 1 else color_of(n, theme)
        marks.append(Dots(data.x[rows, 0], column[rows], Marker(color, min(4, point_size(len(rows))), n)))
        if data.marked is not None:
            marks.append(ring(data.x[data.marked, 0], column[data.marked], theme))
    return marks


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
    span = interval or (interesting_interval(net) if data is None else padded(data.x, 0.05))
    if way:
        marks, legend = _colored(net, span, way, speller, theme)
    else:
        inside = [x for x in joints if span[0] < x < span[1]]
        marks, legend = _by_output(net, grid(span, inside), inside, speller, theme)
    panel = Panel(
        [zero_line(theme), *(_data_dots(net, data, theme) if data else []), *marks],
        Axis(input_label(speller, 0, input_names(net, data)), span),
        Axis([unit_symbol(speller, 0)] if net.sizes[-1] == 1 else []),
    )
    return Canvas(BESIDE, theme, [[panel]], legend)


def collapse_plot(net: Network, single: Network, speller: Speller, theme: Theme) -> Canvas:
    """The function, and the line `single` that is left without the hidden activations."""
    require_one_input(net, "collapse")
    x = grid(interesting_interval(net), [])

    bent = Curve(x, flat_outputs(net, x)[:, 0], Pen(theme["text"]))
    line = Curve(x, flat_outputs(single, x)[:, 0], Pen(theme["highlight"], dashes=DASHED))
    along = Axis(input_label(speller, 0, net.input_names))
    low, high = padded(bent.y, 0.6)  # a steep line leaves the picture, or it would squeeze the bends flat
    near = line.y[(low < line.y) & (line.y < high)]
    up = Axis([unit_symbol(speller, 0)], padded(np.append(bent.y, near if len(near) > 40 else line.y)))
    panel = Panel([zero_line(theme), line, bent], along, up)
    legend = [(bent.pen, [phrase("plots.collapse.with")]), (line.pen, [phrase("plots.collapse.without")])]
    return Canvas(BESIDE, theme, [[panel]], legend)


def approximation_plot(
    function: Callable[[float], Any],
    fits: Sequence[tuple[Network, float]],
    speller: Speller,
    theme: Theme,
    interval: Interval,
) -> Canvas:
    x = np.linspace(*interval, 400)
    truth = Curve(
        x, np.array([sampled(function, value) for value in x.tolist()]), Pen(theme["edge"], 1, DASHED)
    )
    panels = []
    for n, (net, error) in enumerate(fits):
        knots = np.linspace(*interval, net.sizes[1] + 1)
        y = flat_outputs(net, knots)[:, 0]
        marks: list[Mark] = [zero_line(theme), truth, Curve(knots, y, pen(theme, 0))]
        if len(knots) < 30:
            marks.append(Dots(knots, y, Marker(theme.series[0], 3.2)))
        title = [
            f"{phrase('plots.approximation.title', n=net.sizes[1])} ",
            tree.APPROX,
            " ",
            *significant([error], 2)[0],
        ]
        up = Axis(limits=padded(truth.y), numbered=n == 0)
        panels.append(Panel(marks, Axis(input_label(speller, 0)), up, title))
    legend = [
        (truth.pen, [phrase("plots.approximation.function")]),
        (pen(theme, 0), [phrase("plots.approximation.network")]),
    ]
    return Canvas((30 + 127 * len(fits), 135), theme, [panels], legend)


def regression_plot(
    data: Points, lines: Sequence[tuple[str, Network]], speller: Speller, theme: Theme
) -> Canvas:
    x, pens = (
        np.linspace(data.x.min(), data.x.max(), 200),
        [pen(theme, 0), Pen(theme.series[1], dashes=DASHED)],
    )
    curves = [Curve(x, flat_outputs(net, x)[:, 0], own) for (_, net), own in zip(lines, pens, strict=False)]
    panel = Panel(
        [*curves, *_data_dots(lines[0][1], data, theme)],
        Axis(input_label(speller, 0, data.input_names), ticks=5),
        Axis([unit_symbol(speller, 0)], ticks=5),
    )
    return Canvas(
        BESIDE, theme, [[panel]], [(own, [name]) for (name, _), own in zip(lines, pens, strict=False)]
    )
