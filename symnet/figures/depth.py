"""The size of activations and of gradients against the layer, on a logarithmic axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.lettering import Part
from symnet.figures.marks import Axis, Curve, Dots, Entry, Mark, Marker, Panel, padded
from symnet.figures.styles import BESIDE, FULL_WIDTH, pen, zero_line
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError, choose
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.numeric.depth import sizes_by_layer
from symnet.typeset.highlight import color_of

PANELS = ("activations", "gradients")
_MOST_DOTTED = 24  # layers


def _panel(name: str, sizes: Sequence[Floats], theme: Theme) -> Panel:
    first = 0 if name == "activations" else 1
    with np.errstate(divide="ignore"):
        powers = [np.log10(own) for own in sizes]
    marks: list[Mark] = [zero_line(theme)]
    for n, own in enumerate(powers):
        layers, shown = first + np.arange(len(own)), np.isfinite(own)
        marks.append(Curve(layers, own, pen(theme, n, 1.1)))
        if 0 < shown.sum() <= (1 if theme.dashes else _MOST_DOTTED):  # dots would hide the dashes
            marks.append(Dots(layers[shown], own[shown], Marker(color_of(n, theme), 2.4)))
    last = first + max(map(len, sizes)) - 1
    along = Axis([phrase("depth.layer")], (-0.03 * last, 1.03 * last), ticks=5, whole=True)
    up = Axis([phrase("depth.size")], padded(np.concatenate([[-1, 1], *powers])), ticks=5, powers=True)
    return Panel(marks, along, up, [phrase(f"depth.{name}")])


def depth_plot(
    networks: Sequence[tuple[Part, Network]],
    x: Any,
    theme: Theme,
    panels: Sequence[str] = PANELS,
    seed: int = 0,
) -> Canvas:
    """A curve for each named network, on the input rows `x`. It has a gap where a size is 0 or overflows.

    `seed` chooses the gradients at the outputs; see `sizes_by_layer`.
    """
    if not networks or not panels:
        raise SymnetError("there is nothing to plot by layer. Give at least one network and one panel.")
    names = [choose(name, PANELS, "panel") for name in panels]
    measured = [sizes_by_layer(net, x, seed) for _, net in networks]
    row = [_panel(name, [getattr(sizes, name) for sizes in measured], theme) for name in names]
    legend: list[Entry] = [(pen(theme, n, 1.1), [name]) for n, (name, _) in enumerate(networks) if name]
    return Canvas(BESIDE if len(row) == 1 else (FULL_WIDTH, BESIDE[1]), theme, [row], legend)
