"""Plots of learning: the loss against the steps, a weight or the output, and the weights at the start."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.labels import legend, put
from symnet.figures.marks import BESIDE, padded, pen, tint, zero_line
from symnet.figures.sampling import Interval
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.numbers import Floats
from symnet.typeset import tree

LossAt = Callable[[Floats], Floats]
Labels = tuple[tree.Node, tree.Node]  # along, and up


def loss_plot(
    curves: Sequence[tuple[str, Floats]],
    theme: Theme,
    labels: tuple[str, str] | None = None,
    first: int = 0,
) -> Canvas:
    def draw(figure: Any) -> None:
        axes = figure.subplots()
        handles = []
        for n, (name, losses) in enumerate(curves):
            at = np.unique(np.linspace(0, len(losses) - 1, 600).astype(int))
            handles.append(
                (axes.plot(at + first, losses[at], **pen(theme, n) | {"linewidth": 1.1})[0], [name])
            )
        axes.locator_params(nbins=5, integer=True, axis="x")
        everything = np.concatenate([losses for _, losses in curves])
        if 0 < 50 * everything.min() < everything.max():
            axes.set_yscale("log")
            axes.minorticks_off()
        along, up = labels or (phrase("plots.loss.step"), phrase("plots.loss.loss"))
        put(axes.set_xlabel, along)
        put(axes.set_ylabel, up)
        if len(curves) > 1:
            legend(axes, handles)

    return Canvas(*BESIDE, theme, draw)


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


def _loss_curve(figure: Any, x: Floats, losses: Floats, labels: Labels, theme: Theme) -> Any:
    axes = figure.subplots()
    axes.plot(x, losses, color=theme["text"])
    axes.set(xlim=(x[0], x[-1]), ylim=padded(losses))
    put(axes.set_xlabel, labels[0])
    put(axes.set_ylabel, labels[1])
    zero_line(axes, theme)
    return axes


def descent_plot(
    loss_at: LossAt, start: float, slope: float, new: float | None, labels: Labels, theme: Theme
) -> Canvas:
    """The loss against one weight, its tangent at `start`, and the step to `new`."""
    x = np.linspace(*valley_around(loss_at, start, slope, new), 121)
    losses, (height, after) = _losses(loss_at, x), _losses(loss_at, [start, start if new is None else new])

    def draw(figure: Any) -> None:
        axes = _loss_curve(figure, x, losses, labels, theme)
        near = start + 0.22 * np.ptp(x) * np.array([-1, 1])
        (tangent,) = axes.plot(
            near, height + slope * (near - start), "--", color=theme.series[0], linewidth=1.2
        )
        axes.plot(start, height, "o", markersize=5, color=theme.series[0], zorder=4)
        legend(axes, [(tangent, [phrase("plots.loss.tangent")])], loc="upper center")
        if new is not None and new != start:
            color = theme["highlight"]
            axes.plot(new, after, "o", markersize=5, color=color, mfc=theme["background"], zorder=4)
            bend = f"arc3,rad={0.5 * np.sign(start - new)}"
            arrow = {"arrowstyle": "-|>", "color": color, "connectionstyle": bend, "shrinkA": 3, "shrinkB": 3}
            axes.annotate("", (new, after), (start, height), arrowprops=arrow, zorder=5)

    return Canvas(*BESIDE, theme, draw)


def loss_shape_plot(
    loss_at: LossAt, interval: Interval, target: float, labels: Labels, theme: Theme
) -> Canvas:
    """The loss against the output, for a fixed target."""
    x = np.linspace(*interval, 201)
    losses = _losses(loss_at, x)

    def draw(figure: Any) -> None:
        axes, color = _loss_curve(figure, x, losses, labels, theme), theme["highlight"]
        line = axes.axvline(target, color=color, linestyle=":", linewidth=1)
        axes.plot(target, _losses(loss_at, [target]), "o", markersize=5, color=color, zorder=4)
        low, high = padded(np.array([*interval, target]), 0.04)
        axes.set_xlim(low, high)
        legend(axes, [(line, [phrase("plots.loss.target")])], loc="lower center", bbox_to_anchor=(0.5, 0.97))

    return Canvas(*BESIDE, theme, draw)


def spread_plot(weights: Floats, spread: float, theme: Theme) -> Canvas:
    """A histogram of the weights, and the normal curve with the standard deviation `spread`."""
    values = np.ravel(weights)
    reach = max(3.5 * spread, float(np.abs(values).max()))
    bins = 2 * int(np.clip(np.sqrt(len(values)), 4, 15)) + 1
    counts, edges = np.histogram(values, bins, (-reach, reach))
    x = np.linspace(-reach, reach, 201)
    density = np.exp(-((x / spread) ** 2) / 2) / (spread * np.sqrt(2 * np.pi))

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        axes.stairs(
            counts, edges, fill=True, facecolor=tint(theme, 0), edgecolor=theme.series[0], linewidth=0.7
        )
        axes.plot(x, len(values) * (edges[1] - edges[0]) * density, color=theme["text"])
        put(axes.set_xlabel, phrase("plots.spread.weight"))
        put(axes.set_ylabel, phrase("plots.spread.count"))
        axes.locator_params(nbins=4)
        axes.locator_params(axis="y", integer=True)

    return Canvas(*BESIDE, theme, draw)
