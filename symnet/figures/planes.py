"""Plots over two inputs: data, decision boundaries, linear regions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from symnet.derive.perceptron import Update, with_numbers
from symnet.figures.canvas import Canvas
from symnet.figures.labels import class_name, input_label, input_names, unit_symbol
from symnet.figures.marks import (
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
)
from symnet.figures.plot_colors import Layers, Units, Way, Weight, way_of
from symnet.figures.sampling import Box, box_around, require_inputs
from symnet.figures.space import plane_plot as plane_plot
from symnet.figures.styles import (
    FULL_WIDTH,
    class_dots,
    faded,
    pen,
    point_size,
    ring,
    sample_of,
    tint,
    unit_tones,
)
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.network import Network, is_dense_chain, require_numbers
from symnet.model.numbers import Floats
from symnet.numeric.datasets import Points
from symnet.numeric.predictions import flat_outputs, scores, true_classes, winners
from symnet.numeric.regions import linear_regions, lines_of
from symnet.typeset.spelling import Speller

_PANELS, _FRAMES = 8, 40
_MOST_ENTRIES = 8

State = tuple[str, Network, Floats | None]  # a title, the network then, and the example that caused it


def _including(box: Box, point: Floats | None) -> Box:
    if point is None:
        return box
    along, up = (
        (min(low, value - 0.08 * (high - low)), max(high, value + 0.08 * (high - low)))
        for (low, high), value in zip(box, point.tolist(), strict=True)
    )
    return along, up


def _has_straight_boundary(net: Network) -> bool:
    is_one_unit = is_dense_chain(net) and net.sizes[1:] == (1,)
    return is_one_unit and net.activations[0].name in ("step", "heaviside", "sigmoid", "tanh", "linear")


def _class_regions(net: Network, box: Box, theme: Theme) -> tuple[list[Mark], list[int]]:
    """Each class's tint and the lines between them; and the classes in view, the commonest first."""
    from contourpy import contour_generator

    side = 2 if _has_straight_boundary(net) else 160
    u, v = np.meshgrid(np.linspace(*box[0], side), np.linspace(*box[1], side))
    found = np.nan_to_num(scores(net, np.column_stack([u.ravel(), v.ravel()])))
    classes, counts = np.unique(winners(net, found), return_counts=True)
    areas: list[Mark] = []
    lines: list[Mark] = []
    for n in classes.tolist():
        lead = (found[:, n] - np.delete(found, n, axis=1).max(axis=1)).reshape(u.shape)
        if lead.min() < 0 < lead.max():
            contours: Any = contour_generator(u, v, lead, line_type="Separate", fill_type="OuterOffset")
            for corners, starts in zip(*contours.filled(0, 2 * lead.max()), strict=True):
                areas.append(Area(np.split(corners, starts[1:-1]), tint(theme, n)))
            if not lines or len(classes) > 2:
                lines += [
                    Curve(line[:, 0], line[:, 1], Pen(theme["text"], 0.9)) for line in contours.lines(0)
                ]
    return [*areas, *lines], classes[np.argsort(-counts, kind="stable")].tolist()


def _panel(
    net: Network | None, data: Points | None, box: Box, theme: Theme, scale: float = 1
) -> tuple[Panel, list[Entry]]:
    """Tints each class's region, and draws the points over them."""
    whole = data is not None and len(data.x) < 9 and bool((data.x % 1 == 0).all())
    panel = Panel([], Axis(limits=box[0], whole=whole), Axis(limits=box[1], whole=whole))
    samples: dict[int, Marker] = {}
    if net is not None:
        panel.marks, classes = _class_regions(net, box, theme)
        panel.background = tint(theme, classes[0])
        samples = {n: Marker(tint(theme, n), 7, 1, Pen(theme["edge"], 0.3)) for n in sorted(classes)}
    if data is not None:
        rows = sample_of(len(data.x), data.marked)
        dots = class_dots(data.x[rows], true_classes(data)[rows], theme, scale)
        panel.marks += dots.values()
        samples = {n: replace(own.marker, size=4.5) for n, own in dots.items()}
    return panel, [(sample, [class_name(n, net, data)]) for n, sample in samples.items()]


def _label(panel: Panel, speller: Speller, names: Sequence[str] | None, layer: int = 1) -> None:
    panel.x = replace(panel.x, label=input_label(speller, 0, names, layer))
    panel.y = replace(panel.y, label=input_label(speller, 1, names, layer))


def boundary_plot(
    panels: Sequence[tuple[str, Network | None, Points | None]],
    speller: Speller,
    theme: Theme,
    interval: Interval | None = None,
    marked: Floats | None = None,
    layer: int = 1,
) -> Canvas:
    """A panel for each title, network and data set, over the inputs of `layer`. `marked` is ringed."""
    for _, net, data in panels:
        if net is not None:
            require_inputs(net, data, 2, "boundary")
            require_numbers(net)

    row = []
    for title, net, data in panels:
        panel, legend = _panel(net, data, _including(box_around(data, interval), marked), theme)
        if marked is not None:
            panel.marks.append(ring(marked[0], marked[1], theme))
        _label(panel, speller, input_names(net, data), layer)
        row.append(replace(panel, title=[title]))
    size = (180, 150) if len(row) == 1 else (min(FULL_WIDTH, 145 * len(row)), 155)
    return Canvas(size, theme, [row], legend)


def _box_with_boundaries(nets: Sequence[Network], data: Points) -> Box:
    """Around the data, and wide enough to show a good stretch of each straight boundary that is at all near.

    The perceptron rule hardly moves the bias, so on data far from the origin most boundaries miss them.
    """
    box = box_around(data, None)
    for net in filter(_has_straight_boundary, nets):
        middle, half = np.mean(box, axis=1), np.ptp(box, axis=1) / 2
        at_middle, *aside = scores(net, middle + np.eye(3, 2, -1) * half)[:, 1]
        normal = np.array(aside) - at_middle
        if 0.75 * np.abs(normal).sum() < abs(at_middle) < 8 * np.abs(normal).sum():
            nearest = -at_middle * np.sign(normal) / np.abs(normal).sum()
            box = _including(box, middle + 1.1 * nearest * half)
    return box


def _spread_over(states: Sequence[State], most: int) -> list[State]:
    return [states[n] for n in np.unique(np.linspace(0, len(states) - 1, most).round().astype(int))]


def training_plot(states: Sequence[State], data: Points, speller: Speller, theme: Theme) -> Canvas:
    """The boundary as it moves, and how many examples are then on the wrong side."""
    require_inputs(states[0][1], data, 2, "training")
    box = _box_with_boundaries([net for _, net, _ in _spread_over(states, _FRAMES)], data)

    def shown(state: State, scale: float) -> tuple[Panel, list[Entry]]:
        name, net, cause = state
        panel, legend = _panel(net, data, box, theme, scale)
        if cause is not None:
            panel.marks.append(ring(cause[0], cause[1], theme, 11 * scale))
        wrong = int((winners(net, scores(net, data.x)) != true_classes(data)).sum())
        return replace(
            panel, title=[phrase("plots.training.title", state=name, n=wrong)], title_size=9
        ), legend

    def still(state: State) -> Canvas:
        panel, legend = shown(state, 1)
        _label(panel, speller, data.input_names)
        return Canvas((220, 200), theme, [[panel]], legend)

    chosen = _spread_over(states, _PANELS)
    columns = len(chosen) if len(chosen) < 5 else -(-len(chosen) // 2)
    rows: list[list[Panel]] = [[] for _ in range(0, len(chosen), columns)]
    for n, state in enumerate(chosen):
        panel, legend = shown(state, 0.75)
        _label(panel, speller, None)
        if n % columns:
            panel.y = replace(panel.y, label=(), numbered=False)
        if n // columns < len(rows) - 1:
            panel.x = replace(panel.x, label=(), numbered=False)
        rows[n // columns].append(panel)
    size = min(FULL_WIDTH, 40 + 95 * columns), 80 + 40 * len(rows)
    return Canvas(
        size, theme, rows, legend, lambda: [still(state) for state in _spread_over(states, _FRAMES)]
    )


def rule_states(start: Network, updates: Sequence[Update]) -> list[State]:
    changes = [u for u in updates if u.output != u.target]
    kept = np.unique(np.linspace(0, len(changes) - 1, min(_FRAMES - 1, len(changes))).round().astype(int))
    moved = [
        (
            phrase("plots.training.update", n=int(n) + 1),
            with_numbers(start, changes[n].weights, changes[n].bias),
            np.array(changes[n].input, dtype=float),
        )
        for n in kept
    ]
    return [(phrase("plots.training.start"), start, None), *moved]


def _colored_lines(
    net: Network, polygons: list[Floats], way: Units | Layers, speller: Speller, theme: Theme
) -> tuple[list[Mark], list[Entry]]:
    marks: list[Mark] = []
    legend: dict[int, Entry] = {}
    for (layer, unit), sides in lines_of(net, polygons).items():
        if isinstance(way, Layers):
            tone = layer - 1
            legend[layer] = pen(theme, tone), [phrase("plots.color.layer", n=layer)]
        elif layer == way.layer:
            tone = unit_tones(net.sizes[layer])[unit - 1]
            legend[unit] = pen(theme, tone), [unit_symbol(speller, unit - 1, layer)]
        else:
            marks += [Curve(side[:, 0], side[:, 1], Pen(theme["edge"], 0.5)) for side in sides]
            continue
        marks += [Curve(side[:, 0], side[:, 1], pen(theme, tone)) for side in sides]
    return marks, list(legend.values()) if len(legend) <= _MOST_ENTRIES else []


def _region_colors(net: Network, polygons: list[Floats], way: Way | None, theme: Theme) -> list[str]:
    """For a path, where the weight matters. Else greys by the first output, to leave colour to the lines."""
    middles = np.array([polygon.mean(axis=0) for polygon in polygons])
    output = flat_outputs(net, middles)
    if isinstance(way, Weight):
        matters = np.abs(output - flat_outputs(way.removed_from(net), middles)).max(axis=1) > 1e-9
        return [faded(theme, theme["highlight"], 0.22 * share) for share in matters]
    ranks = output[:, 0].argsort().argsort() / len(polygons)
    return [faded(theme, theme["edge"], 0.02 + 0.2 * rank) for rank in ranks]


def regions_plot(
    net: Network,
    speller: Speller,
    theme: Theme,
    interval: Interval | None = None,
    data: Points | None = None,
    color: str | None = None,
) -> Canvas:
    """The linear regions. With `color`, each line has the colour of the unit or the layer that makes it."""
    box = box_around(data, interval)
    polygons, way = linear_regions(net, (*box[0], *box[1])), way_of(color, net)
    fills = [tint(theme, n) for n in range(len(polygons))]
    if way or data:
        fills = _region_colors(net, polygons, way, theme)
    border = Pen(theme["edge"], 0.5)
    outline = None if isinstance(way, Units | Layers) else border
    marks: list[Mark] = [
        Area([polygon], fill, outline) for polygon, fill in zip(polygons, fills, strict=True)
    ]
    legend: list[Entry] = []
    if isinstance(way, Weight):
        sample = Marker(faded(theme, theme["highlight"], 0.22), 7, 1, border)
        legend = [(sample, [f"{phrase('plots.color.through')} ", way.symbol(speller)])]
    elif way:
        lines, legend = _colored_lines(net, polygons, way, speller, theme)
        marks += lines
    if data is not None:
        x = data.x[sample_of(len(data.x))]
        marks.append(Dots(x[:, 0], x[:, 1], Marker(theme["text"], min(4, 0.8 * point_size(len(x))))))
    panel = Panel(
        marks, Axis(limits=box[0]), Axis(limits=box[1]), [phrase("plots.regions.title", n=len(polygons))]
    )
    _label(panel, speller, input_names(net, data))
    return Canvas((160, 150), theme, [[panel]], legend)
