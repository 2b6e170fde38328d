"""Networks with one input beside the examples that they were fitted to."""

from collections.abc import Callable, Sequence

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.labels import input_label, input_names, unit_symbol
from symnet.figures.lettering import Part
from symnet.figures.marks import DASHED, Axis, Curve, Dots, Entry, Marker, Panel, Pen, padded
from symnet.figures.sampling import require_one_input
from symnet.figures.styles import BESIDE, FULL_WIDTH, pen, point_size, sample_of
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError, count
from symnet.model.network import Network, shape_name
from symnet.model.numbers import Floats
from symnet.numeric.datasets import Points
from symnet.numeric.predictions import flat_outputs
from symnet.typeset.spelling import Speller

Fit = tuple[Sequence[Part], Network]  # the title of its panel, which may be empty

_MOST_FITS = 12
_ROW_HEIGHT, _LEGEND_HEIGHT = 105, 20


def _require_curves(fits: Sequence[Fit], data: Points) -> None:
    if not 1 <= len(fits) <= _MOST_FITS:
        raise SymnetError(f"the fits plot got {count(len(fits), 'network')}. Give from 1 to {_MOST_FITS}.")
    for _, net in fits:
        require_one_input(net, "fits")
        if net.sizes[-1] != 1:
            raise SymnetError(
                f"the fits plot needs one output, and the network is {shape_name(net)}. "
                "Try the function plot."
            )
    if (data.x.shape[1], data.y.shape[1]) != (1, 1):
        raise SymnetError(
            f"the data has {count(data.x.shape[1], 'input')} and {count(data.y.shape[1], 'target')}. "
            "Give one of each for the fits plot."
        )


def fits_plot(
    fits: Sequence[Fit],
    data: Points,
    speller: Speller,
    theme: Theme,
    truth: Callable[[Floats], Floats] | None = None,
    width: float | None = None,
) -> Canvas:
    """A panel for each network, all on the same axes. `truth` is the curve that the data comes from."""
    _require_curves(fits, data)
    span, rows = padded(data.x, 0.02), sample_of(len(data.x))
    x = np.linspace(*span, 241)
    dots = Dots(data.x[rows, 0], data.y[rows, 0], Marker(theme["text"], max(3.6, point_size(len(rows)))))
    fitted = [Curve(x, flat_outputs(net, x)[:, 0], pen(theme, 0)) for _, net in fits]
    behind = [Curve(x, truth(x), Pen(theme["edge"], 0.8, DASHED))] if truth else []
    heights = padded(np.concatenate([dots.y, *(curve.y for curve in (*fitted, *behind))]))

    columns = len(fits) if len(fits) <= 4 else 3
    along = Axis(input_label(speller, 0, input_names(fits[0][1], data)), span)
    first, further = Axis([unit_symbol(speller, 0)], heights), Axis(limits=heights, numbered=False)
    panels = [
        Panel([*behind, curve, dots], along, further if n % columns else first, title)
        for n, ((title, _), curve) in enumerate(zip(fits, fitted, strict=True))
    ]
    grid = [panels[start : start + columns] for start in range(0, len(panels), columns)]

    legend: list[Entry] = [
        (dots.marker, [phrase("regularization.plots.examples")]),
        (fitted[0].pen, [phrase("regularization.plots.network")]),
        *((curve.pen, [phrase("regularization.plots.truth")]) for curve in behind),
    ]
    usual = BESIDE if len(fits) == 1 else (FULL_WIDTH, _ROW_HEIGHT * len(grid) + _LEGEND_HEIGHT)
    return Canvas((width or usual[0], usual[1]), theme, grid, legend)
