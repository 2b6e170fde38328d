"""The weights that someone's object or file holds: which they are, and putting the network's in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import isclass, ismodule, isroutine
from itertools import islice
from typing import Any

import numpy as np

from symnet.marking.calls import Array, Unfit
from symnet.marking.names import Parameter, parameter_named, place_of, speaks_of_gradients

_DEPTH = 4  # an object, its list of layers, a layer, its dict of parameters
_LONGEST_LIST = 500
_MOST_ITEMS = 20_000  # a notebook's names may lead to a whole data set


@dataclass(frozen=True, eq=False)
class Held:
    container: Any
    key: Any
    name: str  # its own, or that of the list that it is in
    array: Array


@dataclass(frozen=True)
class Holdings:
    transposed: bool | None = None  # whether every matrix is (inputs, units); None if that is not clear
    intact: frozenset[str] = frozenset()  # the labels of the parameters that are held
    differing: tuple[str, ...] = ()  # the names of arrays that look like parameters, and have other values


def _items_in(owner: Any, name: str, depth: int) -> Iterator[tuple[Any, Any, str, Any]]:
    if isclass(owner) or ismodule(owner) or isroutine(owner) or not depth:
        return
    container = owner if isinstance(owner, dict | list | tuple) else getattr(owner, "__dict__", {})
    items = container.items() if isinstance(container, Mapping) else enumerate(container[:_LONGEST_LIST])
    for key, value in list(items):
        own = key if isinstance(key, str) else name
        if not own.startswith("__") and not speaks_of_gradients(own):
            yield container, key, own, value
            yield from _items_in(value, own, depth - 1)


def arrays_in(owner: Any) -> Iterator[Held]:
    for container, key, name, value in islice(_items_in(owner, "", _DEPTH), _MOST_ITEMS):
        if isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
            yield Held(container, key, name, value)


def _equal(array: Array, values: Any) -> bool:
    if values.ndim == 1:
        array = array.ravel()
    return array.shape == values.shape and np.allclose(array, values, rtol=1e-6, atol=0)


def holdings_of(owner: Any, parameters: Sequence[Parameter]) -> Holdings:
    held = list(arrays_in(owner))

    def holds(own: Parameter, transposed: bool) -> bool:
        return any(_equal(one.array.T if transposed else one.array, own.values) for one in held)

    matrices = [own for own in parameters if own.is_weight and np.ndim(own.values) == 2]
    ways = [way for way in (False, True) if all(holds(own, way) for own in matrices)]
    intact = {own.label for own in parameters if holds(own, False) or holds(own, True)}
    named = [(one, name) for one in held if (name := parameter_named(one.name))]
    differing = []
    for one, name in named:
        place = place_of(name, [other for _, other in named], parameters)
        own = None if place is None else parameters[place]
        if own and own.label not in intact and one.array.size == np.size(own.values):
            differing.append(one.name)
    return Holdings(ways[0] if len(ways) == 1 else None, frozenset(intact), tuple(dict.fromkeys(differing)))


def is_of_other_sizes(owner: Any, parameters: Sequence[Parameter]) -> bool:
    """Whether the object was made for another network, as one that a student tried the class with."""
    held = [one.array.size for one in arrays_in(owner) if parameter_named(one.name)]
    fits = sum(held) == sum(own.values.size for own in parameters)
    return bool(held) and not fits and not _holds_any(owner, parameters)


def _holds_any(owner: Any, parameters: Sequence[Parameter]) -> bool:
    """Zeros prove nothing."""
    intact = holdings_of(owner, parameters).intact
    return any(own.label in intact and np.any(own.values) for own in parameters)


def open_places(owner: Any, parameters: Sequence[Parameter]) -> list[Held]:
    """Where each parameter belongs, if the object has a place for each and none of the network's values."""
    if _holds_any(owner, parameters):
        return []
    named = [(one, name) for one in arrays_in(owner) if (name := parameter_named(one.name))]
    named.sort(key=lambda pair: pair[1].number or 0)
    weights = [one for one, name in named if name.is_weight and not isinstance(one.container, tuple)]
    biases = [one for one, name in named if not name.is_weight and not isinstance(one.container, tuple)]
    if len(weights) != sum(own.is_weight for own in parameters) or len(weights + biases) != len(parameters):
        return []
    return [(weights if own.is_weight else biases).pop(0) for own in parameters]


def install(places: Sequence[Held], parameters: Sequence[Parameter], transposed: bool) -> None:
    for place, own in zip(places, parameters, strict=False):
        values = np.array(own.values)
        if own.is_weight and transposed and values.ndim == 2:
            values = values.T.copy()
        if values.size != place.array.size or (own.is_weight and values.shape != place.array.shape):
            raise Unfit(f"its {place.name} has the shape {place.array.shape}, which {own.label} does not fit")
        place.container[place.key] = values.reshape(place.array.shape)
