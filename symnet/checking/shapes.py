"""Shapes, parameters and receptive fields, each found a second time.

Windows are slid and followed back one by one, where the first way takes formulas and equations.
"""

import ast
import operator
from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor, prod
from typing import Any

import numpy as np

from symnet.checking.warrant import Number, equal
from symnet.derive.fields import Fields, equations_of, windows_in
from symnet.model.connections import skips_into
from symnet.model.kinds import Shape
from symnet.model.kinds.windows import Window
from symnet.model.layer import Layer
from symnet.model.roles import Role, family
from symnet.model.tensors import entries_in, free_indices

_BRACKETS = str.maketrans({"⌊": "floor(", "⌈": "ceil(", "⌋": ")", "⌉": ")", "·": "*", "−": "-"})
_OPERATIONS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
}


def _stops(window: Window) -> int:
    """A window starts wherever it fits; with `ceil`, once more if values are left over."""
    starts = range(0, window.padded - window.reach + 1, window.stride)
    is_left_over = starts[-1] + window.reach < window.padded
    starts_inside = starts[-1] + window.stride < window.before + window.size
    return len(starts) + (window.ceil and is_left_over and starts_inside)


def outputs(window: Window) -> Number:
    return equal(window.outputs, _stops(window), "an output has a place for each window")


def shape(layer: Layer) -> Number:
    found, left = layer.shapes.units, equations_of(layer)[-1].left
    equal(prod(found), prod(index.size for index in free_indices(left)), "a layer's equation gives each unit")
    stops = tuple(map(_stops, windows_in(layer)))
    return equal(found, (found[0], *stops) if stops else left.dims, "an output has a place for each window")


def parameters(layer: Layer) -> Number:
    read = {entry.entry() for own in equations_of(layer) for entry in entries_in(own.right)}
    in_equations = sum(prod(q.dims) for q in read if family(q.role) in (Role.WEIGHT, Role.BIAS))
    return equal(layer.parameters, in_equations, "the count of parameters is that of the equations")


def _value(node: ast.expr) -> Any:
    match node:
        case ast.BinOp(left, operation, right):
            return _OPERATIONS[type(operation)](_value(left), _value(right))
        case ast.Call(ast.Name(name), [inside]):
            return {"floor": floor, "ceil": ceil}[name](_value(inside))
    return ast.literal_eval(node)


def arithmetic(printed: str, result: int) -> Number:
    """Whole numbers, as they are printed."""
    read = ast.parse(printed.translate(_BRACKETS), mode="eval").body
    return equal(result, _value(read), f"{printed} is {result}")


def _spans(fields: Fields, layers: int, axis: int) -> list[int]:
    """Once a unit sees the whole input, so do all that follow."""
    windows = [[], *map(windows_in, fields.layers)]
    spans, is_all = [1], False
    for k in range(1, layers):
        was_whole = is_all and spans[-1] == fields.positions[0][axis]
        is_all |= not fields.moves[k][axis].stride
        spans.append(spans[-1] if was_whole and not windows[k] else _span(fields, windows, k, axis, is_all))
    return spans


def _span(fields: Fields, windows: Sequence[list[Window]], k: int, axis: int, is_all: bool) -> int:
    """Followed back from the first unit. Once a layer has read all positions, padding does not count."""
    seen: list[set[int]] = [*(set() for _ in range(k)), {1}]
    for own in range(k, 0, -1):
        places = seen[own] if is_all else {min(seen[own]), max(seen[own])}
        if windows[own] and is_all and not any(not moves[axis].stride for moves in fields.moves[1:own]):
            window = windows[own][axis]
            read = {window.seen(i, place) for i in places for place in range(1, window.kernel + 1)}
            seen[own - 1] |= {i for i in read if 1 <= i <= window.size}
        elif windows[own]:
            window = windows[own][axis]
            read = {window.seen(i, place) for i in places for place in (1, window.kernel)}
            seen[own - 1] |= {1} if is_all else read  # after such a layer, all units see the same
        elif is_all:
            seen[own - 1] |= fields.read_by(own, axis, places)
        else:
            seen[own - 1] |= {i for place in places for i in fields.moves[own][axis].read_by(place)}
        for origin in skips_into(fields.layers[own - 1]).values():
            seen[origin] |= places
    return max(seen[0], default=0) - min(seen[0], default=1) + 1


def _rows_seen(fields: Fields, last: int) -> list[int]:
    """Each row hands on the set of inputs that it has heard of, as the bits of a number."""
    heard = [[1 << row for row in range(fields.positions[0][0])]]
    for k in range(1, last + 1):
        before, joined = heard[-1], fields.joined(k)
        own = before
        if joined is not None:
            own = [_union([before[n] for n in np.flatnonzero(row)]) for row in joined]
        elif not fields.moves[k][0].stride:
            own = [_union(before)] * len(before)
        added = [heard[origin] for origin in skips_into(fields.layers[k - 1]).values()]
        heard.append([_union(sets) for sets in zip(own, *added, strict=True)])
    return [max(bits.bit_count() for bits in own) for own in heard]


def _union(sets: Sequence[int]) -> int:
    bits = 0
    for own in sets:
        bits |= own
    return bits


def receptive_fields(fields: Fields) -> list[Number | None]:
    """Of the inputs and of each layer. None where the units of a layer follow no one rule."""
    sizes = fields.sizes()
    known = [size for size in sizes if size is not None]
    expected: list[Shape]
    if fields.by_rows:
        expected = [(most,) for most in _rows_seen(fields, len(known) - 1)]
    else:
        expected = list(zip(*(_spans(fields, len(known), a) for a in range(len(fields.axes))), strict=True))
    what = "a receptive field is what a unit's windows lead back to"
    checked = [equal(size, other, what) for size, other in zip(known, expected, strict=True)]
    return [*checked, *[None] * (len(sizes) - len(known))]
