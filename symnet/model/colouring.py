"""Which parts of a network share a colour, in diagrams, plots and equations alike.

A tone is a place in a theme's series of colours, counted from 0.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from sympy import Expr

from symnet.model.activations import is_joint
from symnet.model.errors import SymnetError, brief, choose, place, whole
from symnet.model.graph import Highlight, split
from symnet.model.network import Network, require_dense_chain
from symnet.model.nodes import LAST, Quantity
from symnet.model.roles import GRADIENT_BY, STEP_IN, Role

STEM = -1  # the tone that stands for the theme's highlight colour
_TONES = 8
_OWNERS = {**GRADIENT_BY, **STEP_IN, Role.SLOPE: Role.PRE}
_PARTS = (Role.UNIT, Role.PRE, Role.WEIGHT, Role.BIAS)
_FORMS = "Write layer, unit, unit:LAYER or path:LAYER,UNIT,SOURCE."


@dataclass(frozen=True)
class Colouring:
    tone: Callable[[Expr], int | None]
    way: str = "chosen"  # or "layer", "unit" or "path"
    paths: Highlight | None = None  # those that it follows


def _of_parts(rule: Callable[[Quantity], int | None]) -> Callable[[Expr], int | None]:
    """The rule sees units, sums, weights and biases. Their gradients, slopes and steps follow them."""

    def tone(expr: Expr) -> int | None:
        if not isinstance(expr, Quantity):
            return None
        role = _OWNERS.get(expr.role, expr.role)
        return rule(expr.as_role(role)) if role in _PARTS else None

    return tone


def _is_number(index: Any) -> bool:
    return isinstance(index, Integral)


def _place(q: Quantity) -> tuple[Any, ...]:
    """Its unit and its source. Either is None where it has none, or stands for several."""
    at = q.at or tuple(1 if size == 1 else None for size in q.dims)
    return (*(int(i) if _is_number(i) else None for i in at), None, None)[:2]


def tone_of_unit(unit: int | None, size: int) -> int | None:
    """In a wide layer, the first two and the last keep their tones to themselves: dots leave those.

    >>> [tone_of_unit(unit, 10) for unit in range(1, 11)]
    [0, 1, 2, 3, 4, 5, 6, 2, 3, 7]
    """
    if unit is None:
        return None
    if unit < _TONES:
        return unit - 1
    return _TONES - 1 if unit == size else 2 + (unit - 3) % (_TONES - 3)


def by_layer(net: Network) -> Colouring:
    """In a network of any depth, the last two layers follow the first two."""

    def rule(q: Quantity) -> int | None:
        if _is_number(q.layer):
            return int(q.layer) - 1 if 0 < q.layer < len(net.sizes) else None
        return {LAST - 1: 2, LAST: 3}.get(q.layer)

    return Colouring(_of_parts(rule), "layer")


def by_unit(net: Network, layer: int, outgoing: bool = True) -> Colouring:
    def rule(q: Quantity) -> int | None:
        unit, source = _place(q)
        if q.layer == layer:
            return tone_of_unit(unit, net.sizes[layer])
        if outgoing and q.layer == layer + 1 and q.role == Role.WEIGHT:
            return tone_of_unit(source, net.sizes[layer])
        return None

    return Colouring(_of_parts(rule), "unit")


def by_path(net: Network, mark: Highlight) -> Colouring:
    """The paths from a weight to the output part at the next layer. What they share has the tone STEM."""
    fork = mark.layer + 1
    branches = net.sizes[fork] if fork < len(net.sizes) else 0
    joint = is_joint(net.activations[mark.layer - 1])  # softmax hands one sum to its whole layer

    def at_the_weight(q: Quantity) -> bool:
        unit, source = _place(q)
        if q.role in (Role.WEIGHT, Role.BIAS):
            return (unit, 0 if q.role == Role.BIAS else source) == (mark.unit, mark.source)
        return unit == mark.unit or (joint and q.role == Role.UNIT and unit is not None)

    def rule(q: Quantity) -> int | None:
        unit, source = _place(q)
        if not _is_number(q.layer) or q.layer < mark.layer:
            return None
        if q.layer == mark.layer:
            return STEM if at_the_weight(q) else None
        if q.role == Role.BIAS:
            return None
        if q.layer == fork:
            reached = q.role != Role.WEIGHT or source == mark.unit or joint
            return tone_of_unit(unit, branches) if reached else None
        if q.layer == fork + 1 and q.role == Role.WEIGHT:
            return tone_of_unit(source, branches)
        return 0 if branches == 1 else STEM

    return Colouring(_of_parts(rule), "path", Highlight("paths", mark.layer, mark.unit, mark.source))


def chosen(tones: Mapping[Expr, int]) -> Colouring:
    """Exactly these expressions."""
    return Colouring(dict(tones).get)


def colouring_of(given: Any, net: Network) -> Colouring:
    """From "layer", "unit", "unit:2" or "path:1,2,1", or the same as a tuple."""
    parts = split(given) if isinstance(given, str) else given
    with place(f"color {brief(given)}"):
        if not isinstance(parts, list | tuple) or not parts:
            raise SymnetError(_FORMS)
        first, *numbers = parts
        way = choose("path" if first == "paths" else first, ["layer", "unit", "path"], "colouring")
        if way == "path":
            return by_path(net, Highlight.at("paths", numbers, net))
        if len(numbers) > (way == "unit"):
            raise SymnetError(_FORMS)
        if way == "layer":
            return by_layer(net)
        require_dense_chain(net, "colouring by unit")
        layer = numbers[0] if numbers else 1
        if isinstance(layer, str) and layer.isdecimal() and len(layer) < 10:
            layer = int(layer)
        return by_unit(net, whole(layer, "the layer, counted after the inputs,", 1, len(net.sizes) - 1))
