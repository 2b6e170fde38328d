"""What a network predicts: for one input as bars, and for a data set in the picture that suits it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.curves import function_plot
from symnet.figures.labels import Entry, key_below, put, unit_symbol
from symnet.figures.lettering import Part, shortened, text_width, words
from symnet.figures.marks import BESIDE, color_of, faded, marker, padded, point_size, ring, sample_of
from symnet.figures.planes import boundary_plot, class_name
from symnet.figures.sampling import classes_of, flat_outputs, scores, winners
from symnet.figures.theme import Theme
from symnet.figures.ticks import number_text
from symnet.formats.words import phrase
from symnet.model.network import Network, require_numbers
from symnet.model.numbers import Floats
from symnet.numeric.datasets import Points
from symnet.typeset.spelling import Speller

DataKind = Literal["function", "regions", "confusion", "agreement"]
_MOST = 10  # bars, or classes in a grid
_MOST_OUTPUTS = 8
_NAME_ROOM = 62  # points


def _name_ticks(axis: Any, names: Sequence[Part], size: float, **style: Any) -> None:
    texts = [words(shortened(name, _NAME_ROOM, size) if isinstance(name, str) else name) for name in names]
    axis.set_ticks(range(len(names)), [text for text, _ in texts], fontsize=size, **style)
    axis.set_tick_params(length=0, pad=3)
    for label, (_, families) in zip(axis.get_ticklabels(), texts, strict=True):
        label.set_family(families)


def bars_plot(values: Sequence[float], labels: Sequence[Part], theme: Theme) -> Canvas:
    """A bar for each value, in their order, with the largest stressed. Of more than ten, the largest ten."""
    numbers = np.array(values, dtype=float)
    shown = np.sort(np.argsort(-numbers, kind="stable")[:_MOST])
    lengths = numbers[shown]

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        colors: list[Any] = [faded(theme, theme["edge"], 0.35)] * len(shown)
        colors[int(lengths.argmax())] = theme["highlight"]
        axes.barh(range(len(shown)), lengths, height=0.68, color=colors)
        for n, length in enumerate(lengths):
            place = {"textcoords": "offset points", "va": "center_baseline", "fontsize": 9}
            axes.annotate(number_text(length, 3), (max(0, length), n), (3, 0), **place)
        axes.axvline(0, color=theme["edge"], linewidth=0.6, clip_on=False)
        _name_ticks(axes.yaxis, [labels[n] for n in shown], 9 if len(shown) > 6 else 10)
        low, high = min(0, lengths.min()), max(0, lengths.max())
        axes.set(xticks=[], xlim=(low, high + 0.3 * (high - low or 1)), ylim=(len(shown) - 0.5, -0.5))
        axes.spines[:].set_visible(False)

    return Canvas(180, min(150, 20 + 24 * len(shown)), theme, draw)


def shows_classes(net: Network, data: Points) -> bool:
    """Whether the targets are classes: one-hot rows, or the numbers of the outputs, or 0 and 1."""
    if data.y.shape[1] > 1:
        is_one_hot = np.isin(data.y, (0, 1)).all() and (data.y.sum(axis=1) == 1).all()
        return bool(is_one_hot or net.activations[-1].name == "softmax")
    return bool(np.isin(data.y, range(max(2, net.sizes[-1]))).all())


def data_kind(net: Network, data: Points) -> DataKind:
    if net.sizes[0] == 1:
        return "function"
    if not shows_classes(net, data):
        return "agreement"
    return "regions" if net.sizes[0] == 2 and net.sizes[-1] <= _MOST else "confusion"


def confusion(net: Network, data: Points) -> tuple[Floats, list[str], tuple[int, int] | None]:
    """Counts by true and predicted class, the names, and the cell of the marked row.

    Of more than ten classes, all but the nine commonest are counted as one.
    """
    true, predicted = classes_of(data).astype(int), winners(net, scores(net, data.x))
    classes = max(2, net.sizes[-1])
    kept = np.arange(classes)
    if classes > _MOST:
        kept = np.sort(np.argsort(-np.bincount(true, minlength=classes), kind="stable")[: _MOST - 1])
    names = [class_name(n, net, data, numbered=False) for n in kept.tolist()]
    if classes > _MOST:
        names.append(phrase("plots.classes.others"))
    places = np.full(classes, len(kept))
    places[kept] = range(len(kept))
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (places[true], places[predicted]), 1)
    row = data.marked
    return counts, names, None if row is None else (int(places[true[row]]), int(places[predicted[row]]))


def _count_text(number: int, room: float) -> str:
    """In thousands, if the cell is too narrow."""
    if text_width(str(number), 7) <= room or number < 1000:
        return str(number)
    return phrase("plots.classes.thousands", n=round(number / 1000))


def _confusion_plot(net: Network, data: Points, theme: Theme) -> Canvas:
    counts, names, marked = confusion(net, data)
    size = 9 if len(names) <= 4 and counts.max() < 10_000 else 7
    widest = min(_NAME_ROOM, max(text_width(name, size) for name in names))
    cell = (BESIDE[0] - 20 - widest) / len(names)

    def draw(figure: Any) -> None:
        from matplotlib.collections import PatchCollection
        from matplotlib.patches import Rectangle

        axes, cells = figure.subplots(), []
        for (row, column), number in np.ndenumerate(counts):
            color = theme["positive" if row == column else "negative"]
            share = 0.1 + 0.4 * number / counts.max() if number else 0
            cells.append(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=faded(theme, color, share)))
            if number or len(names) <= 4:
                text = _count_text(int(number), cell - 1)
                axes.text(
                    column, row, text, ha="center", va="center_baseline", fontsize=size, in_layout=False
                )
        grid = PatchCollection(cells, match_original=True)
        grid.set(edgecolor=faded(theme, theme["edge"], 0.35), linewidth=0.4, clip_on=False)
        axes.add_collection(grid)
        if marked:
            frame = {"fill": False, "edgecolor": theme["text"], "linewidth": 1.1, "clip_on": False}
            axes.add_patch(Rectangle((marked[1] - 0.5, marked[0] - 0.5), 1, 1, **frame))
        slanted = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if widest > cell - 2 else {}
        _name_ticks(axes.xaxis, names, size, **slanted)
        _name_ticks(axes.yaxis, names, size)
        axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(len(names) - 0.5, -0.5))
        axes.spines[:].set_visible(False)
        put(axes.set_xlabel, phrase("plots.classes.predicted"), fontsize=9)
        put(axes.set_ylabel, phrase("plots.classes.true"), fontsize=9)

    return Canvas(*BESIDE, theme, draw)


def _agreement_plot(net: Network, data: Points, speller: Speller, theme: Theme) -> Canvas:
    """A perfect network puts every point on the diagonal."""
    rows = sample_of(len(data.x), data.marked)
    targets, outputs = data.y[rows, :_MOST_OUTPUTS], flat_outputs(net, data.x[rows])[:, :_MOST_OUTPUTS]

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        along, up = padded(targets), padded(np.append(targets, outputs))
        axes.plot(along, along, color=theme["edge"], linestyle="--", linewidth=0.8)
        style = {"markersize": min(4, point_size(len(rows))), "markeredgewidth": 0}
        entries: list[Entry] = []
        for n in range(targets.shape[1]):
            (handle,) = axes.plot(targets[:, n], outputs[:, n], marker(n), color=color_of(theme, n), **style)
            entries.append((handle, [unit_symbol(speller, n)]))
        if data.marked is not None:
            ring(axes, targets[rows == data.marked][0], outputs[rows == data.marked][0], theme)
        if len(entries) > 1:
            key_below(figure, entries)
        axes.set(xlim=along, ylim=up)
        axes.locator_params(nbins=4)
        put(axes.set_xlabel, phrase("plots.agreement.target"))
        put(axes.set_ylabel, phrase("plots.agreement.predicted"))

    return Canvas(180, 150, theme, draw)


def data_plot(
    net: Network, data: Points, speller: Speller, theme: Theme, marked: int | None = None
) -> Canvas:
    """The picture that `data_kind` names. The row `marked` is ringed, or in a grid its cell is framed."""
    require_numbers(net)
    data = replace(data, x=data.x.reshape(len(data.x), -1), marked=marked)
    match data_kind(net, data):
        case "function":
            return function_plot(net, speller, theme, data=data)
        case "regions":
            point = None if marked is None else data.x[marked]
            return boundary_plot([("", net, data)], speller, theme, marked=point)
        case "confusion":
            return _confusion_plot(net, data, theme)
    return _agreement_plot(net, data, speller, theme)
