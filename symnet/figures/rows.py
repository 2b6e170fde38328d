"""Which layers and units a diagram shows. None stands for dots."""

from math import prod

from symnet.model.graph import Highlight, visible, with_dots
from symnet.model.kinds import Shape
from symnet.model.network import Network, layers_of

MAX_COLUMNS = 7  # deeper networks get dots between layers

Rows = list[int | None]


def layers_shown(net: Network, mark: Highlight | None, most: int = MAX_COLUMNS) -> list[int | None]:
    """With a highlight and no room for the inputs, the layers begin at its sources."""
    total = len(net.sizes)
    if mark and not mark.others and most < 4 < total:
        first = mark.layer - 1
        places = with_dots(sorted({1, 2, total - first}), total - first)
        return [None if place is None else first + place - 1 for place in places]
    needed = {*range(3, most - 3), total - 1}
    if mark:
        needed |= {own.layer + n for own in mark.each for n in (0, 1)}
    return [None if place is None else place - 1 for place in visible(total, most, needed)]


def units_shown(net: Network, limit: int, mark: Highlight | None) -> list[Rows]:
    """For the inputs and each layer. One that only rearranges its source shows the same units."""
    found: list[Rows] = []
    for k, shape in enumerate(net.shapes):
        if k and not layers_of(net)[k - 1].has_weights and net.sizes[k] == net.sizes[k - 1]:
            found.append(found[-1])
        elif len(shape) > 1:
            found.append(_in_channels(shape, limit))
        else:
            found.append(visible(shape[0], limit, mark.units_in(k) if mark else ()))
    return found


def _in_channels(shape: Shape, limit: int) -> Rows:
    """Neighbours show how a layer is wired, so long channels keep their beginnings.

    >>> _in_channels((4, 100), 8)
    [1, 2, 3, None, 301, 302, 303, None]
    """
    channels, length = shape[0], prod(shape[1:])
    if channels * length <= limit:
        return list(range(1, channels * length + 1))
    room = limit * 3 // 4 if channels == 1 else limit // 2
    shown = length if length <= room else max(room - 1, 1)
    starts = {0, (channels - 1) * length}
    return with_dots(sorted(start + i for start in starts for i in range(1, shown + 1)), channels * length)
