"""The cone of one unit's receptive field, through the layers back to the input."""

from symnet.derive.fields import STAY, Fields
from symnet.figures.drawing import Drawing
from symnet.figures.field_lines import in_lines
from symnet.figures.field_maps import in_maps
from symnet.figures.field_parts import MOST_IN_A_LINE, MOST_SHOWN, cones, span
from symnet.figures.placed import Placed, finished
from symnet.figures.scene import Point
from symnet.model.errors import SymnetError


def _layers(fields: Fields, asked: int | None) -> list[int]:
    """Those that mix positions, up to the one asked for; or else as far as can be drawn."""
    placed = [k for k in range(1, len(fields.moves)) if fields.is_placed(k)]
    mixing = [k for k in placed if any(move != STAY for move in fields.moves[k])]
    if not mixing or len(fields.axes) > 2:
        raise SymnetError(
            "no layer of this network slides a window or joins tokens or nodes, so there is no cone to draw. "
            "Use the kind 'blocks'."
        )
    if asked is not None and asked not in placed:
        raise SymnetError(f"layer {asked} has no positions. Choose a layer from 1 to {placed[-1]}.")
    is_line = len(fields.axes) == 1
    for last in [asked] if asked else reversed(mixing[: MOST_SHOWN - 1] if is_line else mixing):
        seen = [cone[0] for cone in cones(fields, last)]
        if all(seen) and not (is_line and span(seen[0]) > MOST_IN_A_LINE):
            return [0, *(k for k in mixing if k < last), last]
    raise SymnetError(
        f"a unit of layer {last} sees only padding, or more than the {MOST_IN_A_LINE} inputs that a line can "
        "show. Choose an earlier --layer, or read its size from symnet shapes."
    )


def field(drawing: Drawing, room: Point) -> Placed:
    fields = Fields(drawing.net)
    layers = _layers(fields, drawing.only_layer)
    return finished((in_lines if len(fields.axes) == 1 else in_maps)(drawing, fields, layers, room))
