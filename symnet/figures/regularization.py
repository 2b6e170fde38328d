"""Plots of what holds a network back: stopping early, a penalty on its weights, and dropout's scaling."""

from collections.abc import Sequence

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.lettering import Part
from symnet.figures.marks import (
    DASHED,
    DOTTED,
    Axis,
    Curve,
    Dots,
    Entry,
    Mark,
    Marker,
    Panel,
    Pen,
    Rule,
    padded,
)
from symnet.figures.styles import BESIDE, faded, pen, zero_line
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.numbers import Floats

Named = tuple[Sequence[Part], Floats]  # a curve's entry in the legend, and its values


def stopping_plot(training: Floats, validation: Floats, best: int, theme: Theme) -> Canvas:
    """Both losses from epoch 1 on. The epochs are on a logarithmic axis, so that the early fall has room."""
    along = np.log10(np.arange(1, len(training)))
    at = np.unique(np.geomspace(1, len(along), 150).round().astype(int))
    curves = [Curve(along[at - 1], own[at], pen(theme, n)) for n, own in enumerate((training, validation))]
    stop = Rule(along[best - 1], Pen(theme["text"], 0.8, DOTTED), upright=True)
    panel = Panel(
        [stop, *curves, Dots(stop.at, validation[best], Marker(curves[1].pen.color, 5))],
        Axis([phrase("plots.loss.epoch")], (0, along[-1]), powers=True),
        Axis([phrase("plots.loss.mean")], (-0.01, 3 * validation[best])),
    )
    legend = [
        (curves[0].pen, [phrase("plots.loss.training")]),
        (curves[1].pen, [phrase("plots.loss.validation")]),
        (stop.pen, [phrase("plots.loss.stop")]),
    ]
    return Canvas(BESIDE, theme, [[panel]], legend)


def penalty_plot(weights: Floats, curves: Sequence[Named], label: Part, theme: Theme) -> Canvas:
    """Curves over one weight, each with a dot at its lowest point. The last is their sum, and stands out."""
    *parts, (_, total) = curves
    pens = [*(pen(theme, n + 1, 1) for n in range(len(parts))), pen(theme, 0, 1.8)]
    marks: list[Mark] = [zero_line(theme)]
    for (_, values), own in zip(curves, pens, strict=True):
        lowest = Dots(weights[values.argmin()], values.min(), Marker(own.color, 5))
        marks += [Curve(weights, values, own), lowest]
    panel = Panel(marks, Axis([label], (weights[0], weights[-1])), Axis(limits=(-0.3, 3 * total.min())))
    legend = [(own, name) for (name, _), own in zip(curves, pens, strict=True)]
    return Canvas(BESIDE, theme, [[panel]], legend)


def decay_plot(curves: Sequence[Named], label: Part, theme: Theme) -> Canvas:
    """Weights, step by step."""
    drawn = [Curve(np.arange(len(values)), values, pen(theme, n)) for n, (_, values) in enumerate(curves)]
    up = Axis([label], padded(np.concatenate([[0], *(curve.y for curve in drawn)])))
    panel = Panel([zero_line(theme), *drawn], Axis([phrase("plots.loss.step")], whole=True), up)
    legend = [(curve.pen, name) for (name, _), curve in zip(curves, drawn, strict=True)]
    return Canvas(BESIDE, theme, [[panel]], legend)


def running_mean_plot(passed: Floats, value: float, labels: tuple[Part, Part], theme: Theme) -> Canvas:
    """What one unit passes on under mask after mask, the mean so far, and the unit's own value."""
    draws = np.arange(1, len(passed) + 1)
    dots = Dots(draws, passed, Marker(faded(theme, theme["edge"], 0.7), 2.2))
    mean = Curve(draws, passed.cumsum() / draws, pen(theme, 0))
    level = Rule(value, Pen(theme["text"], 0.8, DASHED))
    along = Axis([phrase("regularization.plots.masks")], (0, len(passed) + 1), whole=True)
    legend: list[Entry] = [
        (Marker(dots.marker.fill, 3), [labels[0]]),
        (mean.pen, [phrase("regularization.plots.mean")]),
        (level.pen, [labels[1]]),
    ]
    return Canvas(BESIDE, theme, [[Panel([level, dots, mean], along, Axis())]], legend)
