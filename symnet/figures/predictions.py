"""What a network predicts: for one input as bars, and for a data set in the picture that suits it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.curves import function_plot
from symnet.figures.labels import given_class_name, unit_symbol
from symnet.figures.lettering import Part, shortened
from symnet.figures.marks import (
    DASHED,
    Area,
    Axis,
    Curve,
    Dots,
    Mark,
    Marker,
    Note,
    Panel,
    Pen,
    Rule,
    padded,
    rectangle,
)
from symnet.figures.planes import boundary_plot
from symnet.figures.styles import faded, point_size, ring, sample_of
from symnet.figures.theme import Theme
from symnet.figures.ticks import significant
from symnet.formats.words import phrase
from symnet.model.network import Network, require_numbers
from symnet.model.numbers import Floats
from symnet.numeric.datasets import Points
from symnet.numeric.predictions import flat_outputs, scores, shows_classes, true_classes, winners
from symnet.typeset.highlight import color_of
from symnet.typeset.spelling import Speller

DataKind = Literal["function", "regions", "confusion", "agreement"]
_MOST = 10  # bars, or classes in a grid
_MOST_OUTPUTS = 8
_LONGEST_NAME = 14  # letters
_DIGIT = 0.5  # its width, in ems


def bars_plot(values: Sequence[float], labels: Sequence[Part], theme: Theme) -> Canvas:
    """A bar for each value, in their order, with the largest stressed. Of more than ten, the largest ten."""
    numbers = np.array(values, dtype=float)
    shown = np.sort(np.argsort(-numbers, kind="stable")[:_MOST])
    lengths = np.nan_to_num(numbers[shown], posinf=0, neginf=0).tolist()
    marks: list[Mark] = []
    for n, (length, number) in enumerate(zip(lengths, significant(lengths, 3), strict=True)):
        color = theme["highlight"] if n == np.argmax(lengths) else faded(theme, theme["edge"], 0.35)
        marks.append(Area([rectangle((0, length), (n - 0.34, n + 0.34))], color))
        marks.append(Note(max(0, length), n, number, centred=False))
    marks.append(Rule(0, Pen(theme["edge"], 0.6), upright=True))
    low, high = min(0, *lengths), max(0, *lengths)
    span = high - low or 1
    names = shortened([labels[n] for n in shown], _LONGEST_NAME)
    along = Axis(limits=(low - 0.01 * span, high + 0.36 * span), ticks=0)
    down = Axis(limits=(len(shown) - 0.5, -0.5), names=names, size=9 if len(shown) > 6 else 10)
    return Canvas((180, min(150, 20 + 24 * len(shown))), theme, [[Panel(marks, along, down)]])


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
    true, predicted = true_classes(data).astype(int), winners(net, scores(net, data.x))
    classes = max(2, net.sizes[-1])
    kept = np.arange(classes)
    if classes > _MOST:
        kept = np.sort(np.argsort(-np.bincount(true, minlength=classes), kind="stable")[: _MOST - 1])
    names = [given_class_name(n, net, data) or str(n) for n in kept.tolist()]
    if classes > _MOST:
        names.append(phrase("plots.classes.others"))
    places = np.full(classes, len(kept))
    places[kept] = range(len(kept))
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (places[true], places[predicted]), 1)
    row = data.marked
    return counts, names, None if row is None else (int(places[true[row]]), int(places[predicted[row]]))


def _count_text(number: int, digits: int) -> str:
    """In thousands, if the cell has no room for all its digits."""
    if len(str(number)) <= max(3, digits):
        return str(number)
    return phrase("plots.classes.thousands", n=round(number / 1000))


def _confusion_plot(net: Network, data: Points, theme: Theme) -> Canvas:
    counts, names, marked = confusion(net, data)
    size, classes = 9 if len(names) <= 4 else 7, len(names)
    short = shortened(names, _LONGEST_NAME - 2)
    room = 176 - _DIGIT * size * max(len(str(name)) for name in short)
    digits = int(room / classes / (_DIGIT * size))
    border = Pen(faded(theme, theme["edge"], 0.35), 0.4)

    def cell(row: int, column: int) -> list[Floats]:
        return [rectangle((column - 0.5, column + 0.5), (row - 0.5, row + 0.5))]

    marks: list[Mark] = []
    for (row, column), number in np.ndenumerate(counts):
        share = 0.1 + 0.35 * number / counts.max() if number else 0
        color = theme["positive" if row == column else "negative"]
        marks.append(Area(cell(row, column), faded(theme, color, share), border))
        if number or classes <= 4:
            marks.append(Note(column, row, [_count_text(int(number), digits)], size))
    if marked:
        marks.append(Area(cell(*marked), None, Pen(theme["text"], 1.1)))
    ends = -0.5 - classes / 150, classes - 0.5 + classes / 150  # with room for the outer borders
    along = Axis([phrase("plots.classes.predicted")], ends, names=short, size=size)
    down = Axis([phrase("plots.classes.true")], (ends[1], ends[0]), names=short, size=size)
    return Canvas((200, 150), theme, [[Panel(marks, along, down)]])


def _agreement_plot(net: Network, data: Points, speller: Speller, theme: Theme) -> Canvas:
    """A perfect network puts every point on the diagonal."""
    rows = sample_of(len(data.x), data.marked)
    targets, outputs = data.y[rows, :_MOST_OUTPUTS], flat_outputs(net, data.x[rows])[:, :_MOST_OUTPUTS]

    ends, size = padded(targets), min(4, point_size(len(rows)))
    markers = [Marker(color_of(n, theme), size, n) for n in range(targets.shape[1])]
    marks: list[Mark] = [Curve(ends, ends, Pen(theme["edge"], 0.8, DASHED))]
    marks += [Dots(targets[:, n], outputs[:, n], marker) for n, marker in enumerate(markers)]
    if data.marked is not None:
        marks.append(ring(targets[rows == data.marked], outputs[rows == data.marked], theme))
    panel = Panel(
        marks, Axis([phrase("plots.agreement.target")], ends), Axis([phrase("plots.agreement.predicted")])
    )
    legend = [(replace(marker, size=4), [unit_symbol(speller, n)]) for n, marker in enumerate(markers)]
    return Canvas((180, 150), theme, [[panel]], legend if len(legend) > 1 else ())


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
