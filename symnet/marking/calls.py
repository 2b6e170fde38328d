"""One way of calling someone's function, and the arguments that it makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any

import numpy as np

from symnet.marking.names import Parameter, parameter_named, place_of

Array = np.ndarray


class Layout(StrEnum):
    ROWS = "examples as rows"
    COLUMNS = "examples as columns"
    VECTOR = "one example at a time"
    COLUMN = "one example at a time, as a column"
    ROW = "one example at a time, as a row"

    @property
    def is_batch(self) -> bool:
        return self in (Layout.ROWS, Layout.COLUMNS)

    @property
    def is_upright(self) -> bool:
        return self in (Layout.COLUMNS, Layout.COLUMN)

    def of(self, rows: Array) -> Array:
        if self is Layout.VECTOR:
            return rows[0].copy()
        return rows.T.copy() if self.is_upright else rows.copy()


class Bias(StrEnum):
    FLAT = "biases as vectors"
    COLUMN = "biases as columns"
    ROW = "biases as rows"
    FIRST = "the bias first in each matrix"
    LAST = "the bias last in each matrix"

    @property
    def is_joined(self) -> bool:
        return self in (Bias.FIRST, Bias.LAST)


class Bundle(StrEnum):
    """How one argument holds every parameter."""

    DICT = "a dict W1, b1, …"
    DICT_FROM_ZERO = "a dict W0, b0, …"
    PAIRS = "a list of (W, b)"
    FLAT = "a list W1, b1, …"
    TWO_LISTS = "(weights, biases)"
    DICTS = "a list of dicts W, b"


class Given(Enum):
    """What an argument is given."""

    INPUTS = auto()
    TARGETS = auto()
    COUNT = auto()  # of the examples
    PARAMETER = auto()  # one array
    WEIGHTS = auto()
    BIASES = auto()
    BUNDLE = auto()
    RESULT = auto()  # of the forward pass, or one item of it


OF_THE_NETWORK = (Given.PARAMETER, Given.WEIGHTS, Given.BIASES, Given.BUNDLE)


@dataclass(frozen=True)
class Argument:
    name: str
    is_required: bool = True
    by_keyword: bool = False


@dataclass(frozen=True)
class Source:
    given: Given
    index: int | None = None


Plan = tuple[tuple[Argument, Source], ...]


@dataclass(frozen=True)
class Style:
    """How the network's parameters are handed over."""

    transposed: bool = False  # (inputs, units)
    bias: Bias = Bias.FLAT
    bundle: Bundle = Bundle.DICT


@dataclass(frozen=True)
class Call:
    layout: Layout
    style: Style
    plan: Plan
    forward_plan: Plan | None = None  # if the forward pass is called first
    flat_targets: bool = False  # a number for each example: its class, or its only target


class Unfit(Exception):
    """This way of calling cannot be set up, which is no fault of the code."""


class UnknownKey(KeyError):
    """The code asks its parameters for a name that says nothing to symnet."""


class _AnySpelling(dict[str, Any]):
    """Also answers to w1, weights_1, biases and the like."""

    parameters: Sequence[Parameter]

    def __missing__(self, key: Any) -> Any:
        arrays = list(self.values())
        if named := parameter_named(str(key)):
            if named.number is None:
                pairs = zip(arrays, self.parameters, strict=False)
                return [array for array, own in pairs if own.is_weight == named.is_weight]
            keys = [own for own in map(parameter_named, self) if own]
            if named in keys and (place := place_of(named, keys, self.parameters)) is not None:
                return arrays[place]
        raise KeyError(key) if named else UnknownKey(key)


def styled(parameters: Sequence[Parameter], style: Style) -> list[Any]:
    """A fresh copy of each. A bias that is joined to its weights is None."""
    biases = {own.layer: own.values for own in parameters if not own.is_weight}
    arrays: list[Any] = []
    for own in parameters:
        array = np.array(own.values)
        if own.is_weight and array.ndim == 2:
            if style.bias.is_joined and own.layer in biases:
                parts = [np.array(biases[own.layer]), array]
                array = np.column_stack(parts if style.bias is Bias.FIRST else parts[::-1])
            array = array.T.copy() if style.transposed else array
        elif not own.is_weight and style.bias in (Bias.COLUMN, Bias.ROW):
            array = array.reshape((-1, 1) if style.bias is Bias.COLUMN else (1, -1))
        arrays.append(None if style.bias.is_joined and not own.is_weight else array)
    return arrays


def of_the_network(source: Source, parameters: Sequence[Parameter], style: Style) -> Any:
    arrays = styled(parameters, style)
    if source.index is not None:
        return arrays[source.index]
    pairs = [(own, array) for own, array in zip(parameters, arrays, strict=True) if array is not None]
    weights = [array for own, array in pairs if own.is_weight]
    biases = [array for own, array in pairs if not own.is_weight]
    if source.given is not Given.BUNDLE:
        return weights if source.given is Given.WEIGHTS else biases
    layers: dict[int, dict[str, Any]] = {}
    for own, array in pairs:
        layers.setdefault(own.layer, {})["W" if own.is_weight else "b"] = array
    if style.bundle in (Bundle.DICT, Bundle.DICT_FROM_ZERO):
        numbered = enumerate(layers.values(), int(style.bundle is Bundle.DICT))
        named = _AnySpelling({f"{key}{k}": layer[key] for k, layer in numbered for key in layer})
        named.parameters = [own for own, _ in pairs]
        return named
    return {
        Bundle.PAIRS: [tuple(layer.values()) for layer in layers.values()],
        Bundle.FLAT: [array for _, array in pairs],
        Bundle.TWO_LISTS: (weights, biases),
        Bundle.DICTS: list(layers.values()),
    }[style.bundle]


@dataclass
class Supplies:
    """All that the arguments of one call are made from. `x` and `y` have the examples first."""

    call: Call
    parameters: Sequence[Parameter]
    x: Array
    y: Array
    result: Any = None

    def arguments(self, plan: Plan) -> tuple[list[Any], dict[str, Any]]:
        by_position = [self._value(source) for argument, source in plan if not argument.by_keyword]
        return by_position, {own.name: self._value(source) for own, source in plan if own.by_keyword}

    def _value(self, source: Source) -> Any:
        if source.given in OF_THE_NETWORK:
            return of_the_network(source, self.parameters, self.call.style)
        if source.given is Given.INPUTS:
            return self.call.layout.of(self.x)
        if source.given is Given.TARGETS:
            return self._targets()
        if source.given is Given.COUNT:
            return len(self.x)
        if source.index is None:
            return self.result
        if not isinstance(self.result, tuple | list) or source.index >= len(self.result):
            raise Unfit("the forward pass does not return what the other arguments need")
        return self.result[source.index]

    def _targets(self) -> Any:
        if not self.call.flat_targets:
            return self.call.layout.of(self.y)
        numbers = self.y[:, 0].copy() if self.y.shape[1] == 1 else self.y.argmax(axis=1)
        return numbers if self.call.layout.is_batch else numbers[0]
