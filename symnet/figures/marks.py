"""What several plots draw alike: pens, tints, the zero line, points and rings."""

from typing import Any

import numpy as np

from symnet.figures.theme import Theme
from symnet.model.numbers import Floats

BESIDE = 195, 150  # points: a plot that shares a slide with equations
FULL_WIDTH = 412
MOST_POINTS = 600
_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^vP*X"


def color_of(theme: Theme, n: int) -> str:
    """Of the n-th unit, layer or class, from 0."""
    return theme.series[n % len(theme.series)]


def pen(theme: Theme, n: int) -> dict[str, Any]:
    """The style of the n-th curve."""
    return {"color": color_of(theme, n), "linestyle": _DASHES[n % 4] if theme.dashes else "-"}


def marker(n: int) -> str:
    return _MARKERS[n % len(_MARKERS)]


def joint_style(theme: Theme, n: int) -> dict[str, Any]:
    shape = marker(n) if theme.dashes else "o"
    return {"linestyle": "", "marker": shape, "markersize": 4, "color": color_of(theme, n), "zorder": 4}


def faded(theme: Theme, color: str, share: float) -> tuple[float, ...]:
    """That share of the colour, on the background."""
    from matplotlib.colors import to_rgb

    return tuple(share * np.array(to_rgb(color)) + (1 - share) * np.array(to_rgb(theme["background"])))


def tint(theme: Theme, n: int) -> tuple[float, ...]:
    return faded(theme, color_of(theme, n), (0.25, 0.06)[n % 2] if theme.dashes else 0.17)


def zero_line(axes: Any, theme: Theme, ticks: int = 4) -> None:
    """Drawn last, and only if zero is in view: data far from it would be squeezed flat."""
    low, high = axes.get_ylim()
    if low <= 0 <= high:
        axes.axhline(0, color=theme["edge"], linewidth=0.4, alpha=0.5, zorder=0)
    axes.locator_params(nbins=ticks)


def ring(axes: Any, x: Any, y: Any, theme: Theme) -> None:
    style = {"markersize": 11, "markerfacecolor": "none", "markeredgewidth": 0.9}
    axes.plot(x, y, "o", color=theme["text"], zorder=5, clip_on=False, **style)


def point_size(points: int) -> float:
    if points < 9:
        return 6
    return 3.2 if points < 250 else 2


def sample_of(rows: int, marked: int | None = None) -> Any:
    """The rows to draw: all, or always the same few hundred."""
    if rows <= MOST_POINTS:
        return np.arange(rows)
    chosen = np.random.default_rng(0).choice(rows, MOST_POINTS, replace=False)
    return np.union1d(chosen, np.array([] if marked is None else [marked], dtype=int))


def padded(values: Floats, share: float = 0.08) -> tuple[float, float]:
    """Limits that show every finite value."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    pad = share * (high - low or max(1, abs(high)))
    return low - pad, high + pad
