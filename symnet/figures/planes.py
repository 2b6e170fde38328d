"""Plots over two inputs, or three: data, decision boundaries, linear regions."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from symnet.derive.boundary import check_one_unit
from symnet.derive.perceptron import Update, with_numbers
from symnet.figures.canvas import Canvas
from symnet.figures.labels import (
    Entry,
    Named,
    extent_of,
    grow,
    input_symbol,
    key_below,
    legend_below,
    legend_beside,
    named,
    put,
    size_of,
    unit_symbol,
)
from symnet.figures.lettering import words
from symnet.figures.marks import (
    FULL_WIDTH,
    color_of,
    faded,
    marker,
    padded,
    pen,
    point_size,
    ring,
    sample_of,
    tint,
)
from symnet.figures.plot_colors import Weight, coloring
from symnet.figures.sampling import bending_layers, classes_of, flat_outputs, winners
from symnet.figures.sampling import scores as scores
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError
from symnet.model.network import Network, is_dense_chain, require_numbers, shape_name
from symnet.model.numbers import Floats
from symnet.numeric.datasets import Points
from symnet.numeric.regions import linear_regions, lines_of
from symnet.typeset.spelling import Speller

Box = tuple[float, float, float, float]
_PANELS, _FRAMES = 8, 40
_AROUND_AXES = 40, 60  # points of a plot's width and height that its axes do not take
_BOX_EDGE, _BOX_HEIGHT, _MARGIN = 85.0, 130.0, 6.0  # points, in the plane plot


def box_around(data: Points | None, interval: tuple[float, float] | None) -> Box:
    if interval or data is None:
        return (*(interval or (-2, 2)), *(interval or (-2, 2)))
    share = 0.5 if len(data.x) < 9 else 0.1
    return (*padded(data.x[:, 0], share), *padded(data.x[:, 1], share))


def _including(box: Box, point: Floats | None) -> Box:
    if point is None:
        return box
    x, y = map(float, point)
    across, up = 0.08 * (box[1] - box[0]), 0.08 * (box[3] - box[2])
    return min(box[0], x - across), max(box[1], x + across), min(box[2], y - up), max(box[3], y + up)


def require_inputs(net: Network, data: Points | None, inputs: int, what: str) -> None:
    if net.sizes[0] != inputs:
        raise SymnetError(
            f"the {what} plot needs {inputs} inputs, and the network is {shape_name(net)}. "
            "See the kinds with: symnet list"
        )
    if data is not None and not np.isin(classes_of(data), range(max(2, net.sizes[-1]))).all():
        raise SymnetError(f"the targets are not classes. Number them from 0 to {max(2, net.sizes[-1]) - 1}.")


def class_name(n: int, net: Network | None, data: Points | None, numbered: bool = True) -> str:
    if net is not None and net.class_names:
        return net.class_names[n]
    if data is not None and data.class_names and n < len(data.class_names):
        return data.class_names[n]
    if net is not None and net.output_names and net.sizes[-1] > 1:
        return net.output_names[n]
    return phrase("plots.classes.numbered", n=n) if numbered else str(n)


def _scatter(axes: Any, net: Network | None, data: Points, theme: Theme) -> list[Named]:
    rows = sample_of(len(data.x), data.marked)
    entries, x, labels = [], data.x[rows], classes_of(data)[rows]
    style = {"markersize": point_size(len(rows)), "markeredgewidth": 0, "zorder": 3}
    for n in np.unique(labels).astype(int).tolist():
        (handle,) = axes.plot(*x[labels == n].T, marker(n), color=color_of(theme, n), **style)
        entries.append((handle, class_name(n, net, data)))
    return entries


def _panel(axes: Any, net: Network | None, data: Points | None, box: Box, theme: Theme) -> list[Named]:
    """Tints each class's region, and draws the points over them."""
    from matplotlib.patches import Patch

    entries = []
    if net is not None:
        is_one_unit = is_dense_chain(net) and net.sizes[1:] == (1,)
        is_monotone = net.activations[0].name in ("step", "heaviside", "sigmoid", "tanh", "linear")
        side = 2 if is_one_unit and is_monotone else 160
        u, v = np.meshgrid(np.linspace(*box[:2], side), np.linspace(*box[2:], side))
        found = scores(net, np.column_stack([u.ravel(), v.ravel()]))
        classes = winners(net, found)
        axes.set_facecolor(tint(theme, int(np.bincount(classes).argmax())))
        for n in np.unique(classes).tolist():
            lead = (found[:, n] - np.delete(found, n, axis=1).max(axis=1)).reshape(u.shape)
            if lead.min() < 0 < lead.max():
                axes.contourf(u, v, lead, [0, lead.max() + 1], colors=[tint(theme, n)])
                axes.contour(u, v, lead, [0], colors=theme["text"], linewidths=0.9)
            patch = Patch(facecolor=tint(theme, n), edgecolor=theme["edge"], linewidth=0.3)
            entries.append((patch, class_name(n, net, data)))
    axes.set(xlim=box[:2], ylim=box[2:])
    axes.locator_params(nbins=4, integer=data is not None and len(data.x) < 9)
    return entries if data is None else _scatter(axes, net, data, theme)


def _label(axes: Any, speller: Speller, names: Sequence[str] | None) -> None:
    """Before the legend makes the figure taller."""
    width, height = size_of(axes.figure)
    columns = axes.get_gridspec().ncols
    put(axes.set_xlabel, *named(names, 0, input_symbol(speller, 0), width / columns - _AROUND_AXES[0]))
    put(axes.set_ylabel, *named(names, 1, input_symbol(speller, 1), height - _AROUND_AXES[1]))


def boundary_plot(
    panels: Sequence[tuple[str, Network | None, Points | None]],
    speller: Speller,
    theme: Theme,
    interval: tuple[float, float] | None = None,
    marked: Floats | None = None,
) -> Canvas:
    """A panel for each title, network and data set. The point `marked` is ringed."""
    for _, net, data in panels:
        if net is not None:
            require_inputs(net, data, 2, "boundary")
            require_numbers(net)

    def draw(figure: Any) -> None:
        for axes, (title, net, data) in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
        ):
            entries = _panel(axes, net, data, _including(box_around(data, interval), marked), theme)
            if marked is not None:
                ring(axes, marked[0], marked[1], theme)
            _label(
                axes,
                speller,
                (net and net.input_names) or (data and data.input_names) or None,
            )
            put(axes.set_title, title)
        legend_below(figure, entries)

    if len(panels) == 1:
        return Canvas(180, 150, theme, draw)
    return Canvas(min(FULL_WIDTH, 145 * len(panels)), 155, theme, draw)


def training_plot(
    states: Sequence[tuple[str, Network, Floats | None]], data: Points, speller: Speller, theme: Theme
) -> Canvas:
    """The boundary as it moves. A state is a title, the network then, and the example that caused it."""
    require_inputs(states[0][1], data, 2, "training")
    box = box_around(data, None)

    def some(most: int) -> list[Any]:
        return [states[n] for n in np.unique(np.linspace(0, len(states) - 1, most).round().astype(int))]

    def show(axes: Any, title: str, net: Network, cause: Floats | None) -> Any:
        entries = _panel(axes, net, data, box, theme)
        if cause is not None:
            ring(axes, cause[0], cause[1], theme)
        put(axes.set_title, title, fontsize=9)
        return entries

    chosen = some(_PANELS)
    columns = len(chosen) if len(chosen) < 6 else -(-len(chosen) // 2)
    rows = -(-len(chosen) // columns)

    def draw(figure: Any) -> None:
        panels = figure.subplots(rows, columns, squeeze=False)
        for n, axes in enumerate(panels.ravel()):
            if n >= len(chosen):
                axes.remove()
                continue
            entries = show(axes, *chosen[n])
            _label(axes, speller, None)
            axes.label_outer()
        legend_beside(figure, entries)

    def frame(state: Any, figure: Any) -> None:
        axes = figure.subplots()
        _label(axes, speller, data.input_names)
        legend_below(figure, show(axes, *state))

    return Canvas(
        min(FULL_WIDTH, 95 + 80 * columns),
        50 + 55 * rows,
        theme,
        draw,
        [partial(frame, state) for state in some(_FRAMES)],
    )


def rule_states(start: Network, updates: Sequence[Update]) -> list[tuple[str, Network, Floats | None]]:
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


def _label_box(axes: Any, speller: Speller, names: Sequence[str] | None) -> None:
    """Names stand along the edges of the box if they all fit there. Otherwise they are listed above it."""
    symbols = [input_symbol(speller, n) for n in range(3)]
    labels = [named(names, n, symbol, _BOX_EDGE) for n, symbol in enumerate(symbols)]
    along_edges = not any("\n" in words(*label)[0] for label in labels)
    for axis, symbol, label in zip((axes.xaxis, axes.yaxis, axes.zaxis), symbols, labels, strict=True):
        axis.set_rotate_label(along_edges and bool(names))
        put(axis.set_label_text, *(label if along_edges else [symbol]))
    if along_edges:
        return
    figure, top = axes.figure, _MARGIN
    room = size_of(figure)[0] - 2 * _MARGIN
    for n, symbol in enumerate(symbols):
        text, families = words(*named(names, n, symbol, room))
        place = {"xycoords": "figure fraction", "textcoords": "offset points", "va": "top"}
        line = axes.annotate(text, (0, 1), (_MARGIN, -top), family=families, **place)
        top += extent_of(line)[1] + 3
    grow(figure, taller=top - _MARGIN)


def _place_box(axes: Any) -> None:
    """Above the legend, and by hand: matplotlib's layout does not see the labels of 3D axes."""
    figure = axes.figure
    figure.set_layout_engine("none")
    bottom = 14 + sum(extent_of(box)[1] - 7 for box in figure.legends)
    height = size_of(figure)[1]
    axes.set_position((0.05, bottom / height, 0.9, _BOX_HEIGHT / height))


def plane_plot(
    net: Network,
    data: Points | None,
    speller: Speller,
    theme: Theme,
    interval: tuple[float, float] | None = None,
) -> Canvas:
    """The boundary of a unit with three inputs, cut off at the walls of a box."""
    check_one_unit(net, "the plane plot")
    require_inputs(net, data, 3, "plane")
    require_numbers(net)
    bias, *ends = scores(net, np.eye(4, 3, -1))[:, 1]
    weights = np.array(ends) - bias
    middle = np.round(-bias * weights / (weights @ weights or 1))  # the plane's point nearest the origin
    low, high = (np.full(3, end) for end in interval) if interval else (middle - 2.7, middle + 2.7)
    if data is not None and not interval:
        pad = 0.15 * np.maximum(np.ptp(data.x, axis=0), 1e-9)
        low, high = data.x.min(axis=0) - pad, data.x.max(axis=0) + pad
    corners = np.array(list(product(*zip(low, high, strict=True))))
    z = scores(net, corners)[:, 1]
    edges = [
        (a, b)
        for a, b in combinations(range(8), 2)
        if (a ^ b).bit_count() == 1 and z[a] != z[b] and z[a] * z[b] <= 0
    ]
    if len(edges) < 3:
        raise SymnetError("the plane does not pass through the plotted box. Give a wider interval, or data.")
    cut = np.array([corners[a] + (corners[b] - corners[a]) * z[a] / (z[a] - z[b]) for a, b in edges])
    flat = (cut - cut.mean(axis=0)) @ np.linalg.svd(cut - cut.mean(axis=0))[2][:2].T
    cut = cut[np.argsort(np.arctan2(*flat.T))]

    def draw(figure: Any) -> None:
        from mpl_toolkits.mplot3d.art3d import Poly3DCollection

        axes = figure.add_subplot(projection="3d")
        axes.add_collection3d(
            Poly3DCollection(
                [cut], facecolor=theme["edge"], edgecolor=theme["text"], alpha=0.25, linewidth=0.7
            )
        )
        if data is not None:
            legend_below(figure, _scatter(axes, net, data, theme))
        assert net.weights is not None
        normal = net.weights[0][0] * (high - low)
        turn = 72 if data else 30  # with data nearly edge-on, so that both sides show
        facing = np.degrees(np.arctan2(normal[1], normal[0]))
        axes.view_init(16, min(facing - turn, facing + turn, key=lambda angle: abs(angle % 90 - 45)))
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), zlim=(low[2], high[2]))
        axes.set_box_aspect((1, 1, 1), zoom=0.9)
        axes.locator_params(nbins=3, integer=True)
        axes.tick_params(pad=-2)
        for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
            axis.labelpad = -4
            axis.pane.set_alpha(0.15)
        _label_box(axes, speller, net.input_names)
        _place_box(axes)

    return Canvas(175, 150, theme, draw)


def _colored_lines(
    axes: Any, net: Network, polygons: list[Floats], way: str, speller: Speller, theme: Theme
) -> list[Entry]:
    """By unit, only the first hidden layer has colours, since the next would repeat them."""
    from matplotlib.collections import LineCollection

    lines = lines_of(net, polygons)
    groups: dict[int, list[Floats]] = {}
    for (layer, unit), segments in sorted(lines.items()):
        if way == "layer":
            groups.setdefault(layer, []).extend(segments)
        elif layer == bending_layers(net)[0]:
            groups[unit] = segments
    entries: list[Entry] = []
    for n, segments in groups.items():
        handle = axes.add_collection(LineCollection(segments, linewidth=1.5, **pen(theme, n - 1)))
        if way == "layer":
            entries.append((handle, [phrase("plots.color.layer", n=n)]))
        else:
            entries.append((handle, [unit_symbol(speller, n - 1, bending_layers(net)[0])]))
    return entries if len(entries) <= 8 else []


def _region_colors(net: Network, polygons: list[Floats], way: str | Weight | None, theme: Theme) -> list[Any]:
    """For a path, where the weight matters. Else greys by the first output, to leave colour to the lines."""
    middles = np.array([polygon.mean(axis=0) for polygon in polygons])
    output = flat_outputs(net, middles)
    if isinstance(way, Weight):
        matters = ~np.isclose(output, flat_outputs(way.removed_from(net), middles)).all(axis=1)
        return [faded(theme, theme["highlight"], 0.22 * share) for share in matters]
    ranks = output[:, 0].argsort().argsort() / len(polygons)
    return [faded(theme, theme["edge"], 0.02 + 0.2 * rank) for rank in ranks]


def regions_plot(
    net: Network,
    speller: Speller,
    theme: Theme,
    interval: tuple[float, float] | None = None,
    data: Points | None = None,
    color: str | None = None,
) -> Canvas:
    """The linear regions. With `color`, each line has the colour of the unit or the layer that makes it."""
    box = box_around(data, interval)
    polygons, way = linear_regions(net, box), coloring(color, net, "regions")

    def draw(figure: Any) -> None:
        from matplotlib.collections import PolyCollection
        from matplotlib.patches import Patch

        axes = figure.subplots()
        faces = [tint(theme, n) for n in range(len(polygons))]
        if way or data:
            faces = _region_colors(net, polygons, way, theme)
        axes.add_collection(
            PolyCollection(polygons, facecolors=faces, edgecolors=theme["edge"], linewidths=0.5)
        )
        if isinstance(way, Weight):
            patch = Patch(facecolor=faded(theme, theme["highlight"], 0.22))
            key_below(figure, [(patch, [f"{phrase('plots.color.through')} ", way.symbol(speller)])])
        elif way:
            key_below(figure, _colored_lines(axes, net, polygons, way, speller, theme))
        if data is not None:
            rows = sample_of(len(data.x))
            axes.plot(
                *data.x[rows].T, "o", markersize=min(4, point_size(len(rows))), mew=0, color=theme["text"]
            )
        axes.set(xlim=box[:2], ylim=box[2:])
        axes.locator_params(nbins=4)
        _label(axes, speller, net.input_names or (data.input_names if data else None))
        put(axes.set_title, phrase("plots.regions.title", n=len(polygons)))

    return Canvas(165, 150, theme, draw)
