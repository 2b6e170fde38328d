"""The ways in which a function's result might hold the outputs, or the gradients.

A reading follows from the result's structure and names alone. Searching it for the right numbers would pass
code that has them in the wrong places.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from symnet.marking.calls import Array, Bias, Layout
from symnet.marking.names import Named, Parameter, number_in, parameter_named, place_of
from symnet.model.errors import count

Arrays = list[Array | None]  # the outputs, or each parameter's gradient; None where there is no array
Pick = Callable[[Any], Any]


@dataclass(frozen=True)
class Reading:
    words: str  # nothing for symnet's own
    pick: Callable[[Any], Sequence[Any]]
    is_turned: bool = False  # matrices come transposed

    def of(self, result: Any) -> Arrays:
        try:
            return [as_array(own) for own in self.pick(result)]
        except (LookupError, TypeError, ValueError):  # this result is built otherwise than the first
            return []


def as_array(value: Any) -> Array | None:
    if value is None or isinstance(value, str | dict):
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind == "f" and array.size else None


def summary(value: Any) -> str:
    """What a result is, for a message."""
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(list(value)[:8]) or 'none'}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {count(len(value), 'item')}"
    if isinstance(value, str):
        return f"a value of the type {value}"
    return "None" if value is None else "one number"


def _item(*path: Any) -> Pick:
    def pick(value: Any) -> Any:
        for key in path:
            value = value[key]
        return value

    return pick


def _output_places(result: Any) -> Iterator[tuple[str, Pick]]:
    """The whole, or its first or last item. A cache is looked into only if there is nothing beside it."""
    if isinstance(result, dict):
        yield from ((f"the outputs under the key {key}", _item(key)) for key in result)
        return
    yield "", _item()
    if not isinstance(result, list | tuple) or not result:
        return
    ends = {0: "first", -1: "last"}
    beside = [n for n in ends if isinstance(result[n], np.ndarray | float)]
    for n in beside or ends:
        yield f"the outputs {ends[n]} in the result", _item(n)
        if not beside and isinstance(result[n], list | tuple):
            yield f"the outputs last in the result's {ends[n]} list", _item(n, -1)


def output_readings(result: Any, layout: Layout) -> Iterator[Reading]:
    def outputs(pick: Pick, value: Any) -> Arrays:
        array = as_array(pick(value))
        if array is not None and layout is Layout.COLUMNS:
            return [array.T]
        return [array if array is None or layout.is_batch else array.squeeze()[None]]

    for words, pick in _output_places(result):
        yield Reading(words, partial(outputs, pick), layout is Layout.COLUMNS)


def _gradient_places(result: Any) -> Iterator[Pick]:
    """The whole, or what is left without a loss, the outputs or the inputs' gradient at either end."""
    yield _item()
    is_sequence = isinstance(result, list | tuple)
    if is_sequence and not any(isinstance(own, list) and not own for own in result):  # that was never filled
        yield from (_item(slice(*ends)) for ends in ((1, None), (None, -1), (2, None)))
        yield from (_item(n) for n in range(min(len(result), 3)))


def _named(value: Any, layer: int | None = None) -> Iterator[tuple[Named, Any]]:
    if isinstance(value, list | tuple):
        for number, own in enumerate(value, 1):
            if isinstance(own, dict):
                yield from _named(own, number)
    for key, own in value.items() if isinstance(value, dict) else ():
        name = parameter_named(key)
        if name is None:
            yield from _named(own, number_in(key))
        elif name.number is not None:
            yield name, own
        elif layer is None and isinstance(own, list | tuple | dict):
            yield from ((replace(name, number=n), item) for n, item in enumerate(_items(own), 1))
        else:
            yield replace(name, number=1 if layer is None else layer), own


def _by_name(wanted: Sequence[Parameter], value: Any) -> list[Any]:
    entries = list(_named(value))
    entries = [entry for entry in entries if entry[0].is_gradient] or entries
    found = {place_of(name, [other for other, _ in entries], wanted): own for name, own in entries}
    return [found.get(n) for n in range(len(wanted))]


def _items(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    is_sequence = isinstance(value, list | tuple) or np.ndim(value) > 0
    return list(value) if is_sequence else [value]


def _alone(value: Any) -> list[Any]:
    return [value]


def _nested(value: Any) -> list[Any]:
    return [item for group in _items(value) for item in _items(group)]


def _orders(slots: Sequence[Parameter]) -> Iterator[tuple[str, list[Parameter]]]:
    for backwards in (False, True):
        layers = sorted(slots, key=lambda own: own.layer, reverse=backwards)
        suffix = ", from the last layer" if backwards else ""
        yield f"(weights, biases){suffix}", sorted(layers, key=lambda own: not own.is_weight)
        yield f"(biases, weights){suffix}", sorted(layers, key=lambda own: own.is_weight)
        yield f"W and b of each layer{suffix}", layers
        biases_first = sorted(slots, key=lambda own: own.is_weight)
        by_layer = sorted(biases_first, key=lambda own: own.layer, reverse=backwards)
        yield f"b and W of each layer{suffix}", by_layer


def _by_position(
    order: Sequence[Parameter], wanted: Sequence[Parameter], items: Pick, value: Any
) -> list[Any]:
    found = dict(zip(order, items(value), strict=True))
    return [found[own] for own in wanted]


def _suits_groups(order: Sequence[Parameter], value: Any) -> bool:
    """Whether each inner list would then be of one layer, or of weights or biases alone."""
    remaining = iter(order)
    groups = (list(islice(remaining, len(_items(group)))) for group in _items(value))
    return all(
        len({own.layer for own in one}) < 2 or len({own.is_weight for own in one}) < 2 for one in groups
    )


def _arrangements(value: Any, slots: Sequence[Parameter]) -> Iterator[tuple[str, Pick]]:
    """Each gives an item for every slot that has values. The others may have a placeholder."""
    wanted = [own for own in slots if own.values is not None]
    if any(_named(value)):
        yield "a dict", partial(_by_name, wanted)
        return
    is_collection = isinstance(value, list | tuple | dict)
    if not is_collection and not isinstance(value, np.ndarray):
        return
    with_layers = [own for own in slots if any(other.layer == own.layer for other in wanted)]
    by_length = {len(own): own for own in (with_layers, wanted, slots)}
    for items in (_nested, _items) if is_collection else (_alone,):
        if listed := by_length.get(len(items(value))):
            for words, order in _orders(listed):
                if items is not _nested or _suits_groups(order, value):
                    yield words, partial(_by_position, order, wanted, items)


def _turned(array: Array | None, own: Parameter, transposed: bool) -> Array | None:
    return array.T if array is not None and transposed and own.is_weight and array.ndim == 2 else array


def gradient_readings(result: Any, slots: Sequence[Parameter], ways: Sequence[bool]) -> Iterator[Reading]:
    """`ways` says whether matrices may be (units, inputs), which is False, or (inputs, units)."""
    wanted = [own for own in slots if own.values is not None]
    weights = [own for own in wanted if own.is_weight]
    biased = {own.layer for own in wanted if not own.is_weight}

    def apart(place: Pick, arranged: Pick, transposed: bool, value: Any) -> Arrays:
        pairs = zip(arranged(place(value)), wanted, strict=True)
        return [_turned(as_array(item), own, transposed) for item, own in pairs]

    def joined(place: Pick, arranged: Pick, transposed: bool, bias: Bias, value: Any) -> Arrays:
        column, others = (0, slice(1, None)) if bias is Bias.FIRST else (-1, slice(None, -1))
        found: Arrays = []
        for item, own in zip(arranged(place(value)), weights, strict=True):
            matrix = _turned(as_array(item), own, transposed)
            if own.layer not in biased:
                found.append(matrix)
            elif matrix is None or matrix.ndim != 2 or matrix[:, others].shape != own.values.shape:
                found += [None, None]
            else:
                found += [matrix[:, others], matrix[:, column]]
        return found

    for place, way in product(list(_gradient_places(result)), ways):
        value = place(result)
        for words, arranged in _arrangements(value, slots):
            own = "" if words == "(weights, biases)" else f"gradients as {words}"
            yield Reading(own, partial(apart, place, arranged, way), way)
        for (_, arranged), bias in product(_arrangements(value, weights), (Bias.FIRST, Bias.LAST)):
            yield Reading(f"gradients with {bias}", partial(joined, place, arranged, way, bias), way)
