"""Plots of batch normalisation: its running mean, the ways through it, and a mistaken gradient."""

from collections.abc import Iterator, Sequence

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.marks import (
    DASHED,
    DOTTED,
    Area,
    Axis,
    Curve,
    Dots,
    Entry,
    Mark,
    Marker,
    Note,
    Panel,
    Pen,
    Rule,
    padded,
)
from symnet.figures.styles import BESIDE, pen
from symnet.figures.theme import Theme
from symnet.figures.tiles import bare_canvas
from symnet.figures.training import Labels
from symnet.formats.words import phrase
from symnet.model.numbers import Floats
from symnet.typeset.tree import Node

_PLACES = np.array([(14.0, 30), (105, 52), (105, 8), (196, 30), (260, 30), (316, 30)])
_CLEARANCE = 17.0  # points around a symbol


def running_plot(means: Floats, running: Floats, true: float, symbols: Labels, theme: Theme) -> Canvas:
    """`running` begins before the first batch."""
    dots = Dots(np.arange(1, len(running)), means, Marker(theme.series[1], 2.8))
    curve = Curve(np.arange(len(running)), running, pen(theme, 0))
    line = Rule(true, Pen(theme["text"], 0.8, DOTTED))
    along, up = phrase("plots.loss.step"), phrase("normalization.use.axis")
    panel = Panel([line, curve, dots], Axis([along], whole=True), Axis([up]))
    legend: list[Entry] = [
        (dots.marker, [symbols[0]]),
        (curve.pen, [symbols[1]]),
        (line.pen, [phrase("normalization.use.true")]),
    ]
    return Canvas(BESIDE, theme, [[panel]], legend)


def _arrow(start: Floats, end: Floats, line: Pen) -> Iterator[Mark]:
    way = (end - start) / np.hypot(*(end - start))
    clearance = _CLEARANCE if way[0] else 8
    tail, tip = start + clearance * way, end - clearance * way
    neck, side = tip - 5 * way, 2 * way[::-1] * [1, -1]
    yield Curve([tail[0], neck[0]], [tail[1], neck[1]], line)
    yield Area([np.array([tip, neck + side, neck - side])], line.color)


def ways_plot(symbols: Sequence[Node], theme: Theme) -> Canvas:
    """The symbols of a value, the mean, the variance, the normalised value, the result and the loss.

    The three arrows that leave the value have the first three tones: direct, to the mean, to the variance.
    """
    value, mean, variance, normalized, result, loss = places = _PLACES * [0.95, 0.8]
    plain = Pen(theme["edge"], 0.8)
    marks: list[Mark] = []
    for tone, end in enumerate([normalized, mean, variance]):
        marks += _arrow(value, end, pen(theme, tone, 1.2))
    for start, end in (
        (mean, variance),
        (mean, normalized),
        (variance, normalized),
        (normalized, result),
        (result, loss),
    ):
        marks += _arrow(start, end, plain)
    marks += [Note(x, y, [symbol], 10) for (x, y), symbol in zip(places, symbols, strict=True)]
    return bare_canvas(marks, 306, 47, theme)


def tangents_plot(
    values: Floats, losses: Floats, slopes: Sequence[float], labels: Labels, theme: Theme
) -> Canvas:
    """Through the middle of the curve go lines with the derived slope and the mistaken one."""
    x, y = values[len(values) // 2], losses[len(values) // 2]
    near = x + 0.3 * np.ptp(values) * np.array([-1, 1])
    pens = Pen(theme.series[0], 1.3, DASHED), Pen(theme["highlight"], 1.3, DOTTED)
    lines = [Curve(near, y + slope * (near - x), line) for slope, line in zip(slopes, pens, strict=True)]
    marks: list[Mark] = [
        Curve(values, losses, Pen(theme["text"], 1.1)),
        *lines,
        Dots(x, y, Marker(theme["text"], 4.5)),
    ]
    heights = np.concatenate([losses, *(line.y for line in lines)])
    panel = Panel(marks, Axis([labels[0]]), Axis([labels[1]], padded(heights)))
    names = phrase("normalization.mistake.derived"), phrase("normalization.mistake.mistaken")
    return Canvas(BESIDE, theme, [[panel]], [(line, [name]) for line, name in zip(pens, names, strict=True)])
