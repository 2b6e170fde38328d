"""The small curve inside a unit, sampled from the activation itself."""

from itertools import groupby, pairwise

import numpy as np

from symnet.figures.scene import GLYPH, Point
from symnet.model.activations import Activation, is_joint
from symnet.numeric.compile import kernel_of

_REACH = 4.0


def glyph(activation: Activation) -> list[list[Point]]:
    width, height = GLYPH
    if is_joint(activation):  # a bar for each of three probabilities
        bars = kernel_of(activation)(np.array([[0.0], [1.0], [0.4]]))[:, 0]
        tops = height * (bars / bars.max() - 0.5)
        return [[(x, -height / 2), (x, float(top))] for x, top in zip((-3.0, 0.0, 3.0), tops, strict=True)]
    z = np.sort(np.concatenate([np.linspace(-_REACH, _REACH, 33), [-1e-9, 1e-9]]))
    values = kernel_of(activation)(z[None, :].copy())[0]
    known = np.isfinite(values)
    if not known.any():
        return []
    low, high = values[known].min(), values[known].max()
    points = zip(
        z * width / (2 * _REACH), (values - (low + high) / 2) * height / ((high - low) or 1), strict=True
    )
    runs = groupby(zip(known, points, strict=True), key=lambda pair: pair[0])
    return [
        _thinned([(round(float(x), 2), round(float(y), 2)) for _, (x, y) in run])
        for finite, run in runs
        if finite
    ]


def _thinned(points: list[Point]) -> list[Point]:
    """Without the points that lie on a straight stretch."""
    kept = points[:1]
    for (x, y), (x2, y2) in pairwise(points[1:]):
        x0, y0 = kept[-1]
        if abs((x - x0) * (y2 - y0) - (y - y0) * (x2 - x0)) > 0.03 * np.hypot(x2 - x0, y2 - y0):
            kept.append((x, y))
    return [*kept, points[-1]]
