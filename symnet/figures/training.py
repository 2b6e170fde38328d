"""Plots of learning: the loss against the steps, a weight or the output, and the weights at the start."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.marks import (
    DASHED,
    DOTTED,
    Area,
    Arrow,
    Axis,
    Curve,
    Dots,
    Entry,
    Interval,
    Mark,
    Marker,
    Panel,
    Pen,
    Rule,
    padded,
    rectangle,
)
from symnet.figures.styles import (
    BESIDE,
    pen,
    tint,
    zero_line,
)
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.numbers import Floats
from symnet.typeset import tree
from symnet.typeset.highlight import color_of

LossAt = Callable[[Floats], Floats]
Labels = tuple[tree.Node, tree.Node]  # along, and up


def loss_plot(
    curves: Sequence[tuple[str, Floats]],
    theme: Theme,
    labels: tuple[str, str] | None = None,
    first: int = 0,
    stop: int | None = None,
) -> Canvas:
    everything = np.concatenate([losses for _, losses in curves])
    spans_decades = bool(0 < 50 * everything.min() < everything.max())
    marks: list[Mark] = []
    for n, (_, losses) in enumerate(curves):
        at = np.unique(np.linspace(0, len(losses) - 1, 600).astype(int))
        marks.append(
            Curve(at + first, np.log10(losses[at]) if spans_decades else losses[at], pen(theme, n, 1.1))
        )
        if len(at) == 1:
            marks.append(Dots(first, losses[0], Marker(color_of(n, theme))))
    along, up = labels or (phrase("plots.loss.step"), phrase("plots.loss.loss"))
    are_counts = bool((everything % 1 == 0).all())
    panel = Panel(
        marks, Axis([along], ticks=5, whole=True), Axis([up], ticks=5, whole=are_counts, powers=spans_decades)
    )
    legend = [(pen(theme, n, 1.1), [name]) for n, (name, _) in enumerate(curves)]
    if stop is not None:
        line = Rule(stop, Pen(theme["text"], 0.8, DOTTED), upright=True)
        marks.append(line)
        legend.append((line.pen, [phrase("plots.loss.stop")]))
    return Canvas(BESIDE, theme, [[panel]], legend if len(curves) > 1 else ())


def validation_plot(training: Floats, validation: Floats, stop: int | None, theme: Theme) -> Canvas:
    """Both losses by epoch, and the epoch whose weights are kept."""
    curves = [(phrase("plots.loss.training"), training), (phrase("plots.loss.validation"), validation)]
    return loss_plot(curves, theme, (phrase("plots.loss.epoch"), phrase("plots.loss.mean")), stop=stop)


def _losses(loss_at: LossAt, values: Any) -> Floats:
    with np.errstate(all="ignore"):
        found = np.asarray(loss_at(np.array(values, dtype=float)), dtype=float).ravel()
    return np.where(np.isfinite(found), found, np.nan)


def valley_around(loss_at: LossAt, start: float, slope: float, new: float | None) -> Interval:
    """From a little behind `start`, downhill past the lowest point and up the other side, if there is one."""
    downhill, (height,) = -np.sign(slope) or 1, _losses(loss_at, [start])
    step = 0 if new is None else abs(new - start)
    unit = max(1, abs(start))
    reach = float(np.clip(2 * abs(height / slope), 1e-6 * unit, 3 * unit)) if slope else unit
    distances = reach * np.geomspace(1 / 64, 4, 49)
    losses = _losses(loss_at, start + downhill * distances)
    rising = np.flatnonzero(np.diff(losses) > 1e-9 * abs(height))
    ahead = max(2.2 * distances[rising[0]] if rising.size and slope else 1.5 * reach, 1.25 * step)
    behind = 0.25 * ahead if slope else ahead
    low, high = sorted([start - downhill * behind, start + downhill * ahead])
    return float(low), float(high)


def descent_plot(
    loss_at: LossAt, start: float, slope: float, new: float | None, labels: Labels, theme: Theme
) -> Canvas:
    """The loss against one weight, its tangent at `start`, and the step to `new`."""
    x = np.linspace(*valley_around(loss_at, start, slope, new), 121)
    losses, (height, after) = _losses(loss_at, x), _losses(loss_at, [start, start if new is None else new])

    near = start + 0.22 * np.ptp(x) * np.array([-1, 1])
    tangent = Curve(near, height + slope * (near - start), Pen(theme.series[0], 1.2, DASHED))
    marks: list[Mark] = [zero_line(theme), Curve(x, losses, Pen(theme["text"])), tangent]
    legend: list[Entry] = [(tangent.pen, [phrase("plots.loss.tangent")])]
    if new is not None and new != start:
        color = theme["highlight"]
        marks += [Dots(new, after, Marker(color, 5)), Arrow((start, height), (new, after), Pen(color, 1))]
        legend.append((Marker(color, 5), [phrase("plots.loss.after")]))
    marks.append(Dots(start, height, Marker(theme.series[0], 5)))
    panel = Panel(marks, Axis([labels[0]], (x[0], x[-1])), Axis([labels[1]], padded(losses)))
    return Canvas(BESIDE, theme, [[panel]], legend)


def loss_shape_plot(
    loss_at: LossAt, interval: Interval, target: float, labels: Labels, theme: Theme
) -> Canvas:
    """The loss against the output, for a fixed target."""
    x = np.linspace(*interval, 201)
    line = Rule(target, Pen(theme["highlight"], 1, DOTTED), upright=True)
    point = Dots(target, _losses(loss_at, [target]), Marker(theme["highlight"], 5))
    marks: list[Mark] = [zero_line(theme), line, Curve(x, _losses(loss_at, x), Pen(theme["text"])), point]
    panel = Panel(marks, Axis([labels[0]]), Axis([labels[1]]))
    return Canvas(BESIDE, theme, [[panel]], [(line.pen, [phrase("plots.loss.target")])])


def spread_plot(weights: Floats, spread: float, theme: Theme) -> Canvas:
    """A histogram of the weights, and the normal curve with the standard deviation `spread`."""
    values = np.ravel(weights)
    reach = max(3.5 * spread, float(np.abs(values).max()))
    bins = 2 * int(np.clip(np.sqrt(len(values)), 4, 15)) + 1
    counts, edges = np.histogram(values, bins, (-reach, reach))
    x = np.linspace(-reach, reach, 201)
    density = np.exp(-((x / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))

    expected = len(values) * (edges[1] - edges[0]) * density
    bars = [rectangle(ends, (0, count)) for ends, count in zip(pairwise(edges), counts, strict=True) if count]
    panel = Panel(
        [Area(bars, tint(theme, 0), Pen(theme.series[0], 0.5)), Curve(x, expected, Pen(theme["text"]))],
        Axis([phrase("plots.spread.weight")]),
        Axis([phrase("plots.spread.count")], (0, 1.08 * max(counts.max(), expected.max())), whole=True),
    )
    return Canvas(BESIDE, theme, [[panel]])
