"""The network: sizes, activations and, optionally, exact numbers."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np

from symnet.model.activations import Activation
from symnet.model.errors import SymnetError, TooLarge, brief, choose, count, place, whole
from symnet.model.initialization import SCHEMES, drawn
from symnet.model.kinds import Dense, LayerKind, Shape, shape_text
from symnet.model.kinds.dense import refuse_unflattened
from symnet.model.layer import Layer, fitted
from symnet.model.numbers import Floats, Numbers

MAX_UNITS = 100_000
MAX_LAYERS = 500
MAX_PARAMETERS = 20_000_000
MAX_DESCRIBED = 10**12  # parameters, or units of a layer, where other kinds than dense have no weights yet
MAX_AXES = 4
MAX_TEXT = 200
ABOUT = ("title", "notation", "input_names", "output_names", "class_names", "example", "target")
_JOINERS = dict.fromkeys([0x200C, 0x200D])  # invisible, yet part of the spelling in Persian and other scripts
# How a notebook shows a network, by media type. The packages that can draw one fill this in.
NOTEBOOK_VIEWS: dict[str, Callable[["Network"], str]] = {}


@dataclass(frozen=True, init=False, repr=False)
class Network:
    """A multilayer perceptron; `sequential` makes other networks. It never changes: methods return copies.

    `sizes` counts the inputs, then the units of each layer. `activations`, `weights` and `biases`
    have one item per layer. A layer's weights have one row per unit of that layer. A bias is a list
    of numbers, True (symbols), or False or None (the layer has none); ``biases=False`` removes all.
    With ``dtype="float32"``, each number stands for the nearest float32, and prints as its short decimal.
    `class_names` are the labels that data gives class 0, class 1 and so on, where they differ from
    `output_names`. A single output has two.

    >>> Network([1, 3, 3, 1])
    <Network 1-3-3-1: relu, relu, linear; symbols only>
    >>> Network([2, 1], ["step"], weights=[[[-2, -2]]], biases=[["1/3"]]).exact_bias(layer=1, unit=1)
    Fraction(1, 3)
    """

    _layers: tuple[Layer, ...]
    title: str | None
    notation: str | None
    input_names: tuple[str, ...] | None
    output_names: tuple[str, ...] | None
    class_names: tuple[str, ...] | None
    _example: Numbers | None
    _target: Numbers | None

    def __init__(
        self,
        sizes: Sequence[int],
        activations: Sequence[Any] | None = None,
        weights: Sequence[Any] | None = None,
        biases: Sequence[Any] | bool | None = None,
        *,
        dtype: str | Sequence[str] = "float64",
        title: str | None = None,
        notation: str | None = None,
        input_names: Sequence[str] | None = None,
        output_names: Sequence[str] | None = None,
        class_names: Sequence[str] | None = None,
        example: Sequence[Any] | None = None,
        target: Sequence[Any] | None = None,
    ) -> None:
        sizes = _sizes(sizes)
        depth = len(sizes) - 1
        if activations is None:
            activations = ["relu"] * (depth - 1) + ["linear"]
        if biases is None or isinstance(biases, bool):
            biases = [biases is not False] * depth
        given = zip(
            sizes[1:],
            _per_layer(
                activations.split(",") if isinstance(activations, str) else activations, "activations", depth
            ),
            _per_layer([None] * depth if weights is None else weights, "weights", depth),
            _per_layer(biases, "biases", depth),
            _per_layer([dtype] * depth if isinstance(dtype, str) else dtype, "dtype", depth),
            strict=True,
        )
        layers = [
            Dense(units, activation=activation, weights=matrix, bias=bias, dtype=precision)
            for units, activation, matrix, bias, precision in given
        ]
        about = {"title": title, "notation": notation, "example": example, "target": target}
        names = {"input_names": input_names, "output_names": output_names, "class_names": class_names}
        vars(self).update(_contents((sizes[0],), layers, about | names))

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self._layers[0].sources, *(layer.units for layer in self._layers))

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """Of one example's inputs, and of each layer's units. `sizes` counts their entries."""
        return (self._layers[0].source_shape, *(layer.shapes.units for layer in self._layers))

    @property
    def activations(self) -> tuple[Activation, ...]:
        return tuple(layer.activation for layer in self._layers)

    @property
    def weights(self) -> tuple[Any, ...] | None:
        """Read-only float64 arrays, one row per receiving unit; None if any is only symbols.

        A layer without weights, such as flatten, has None. Attention has an item each for query, key, value
        and any output, and a graph layer a second one for any root.
        """
        return self._listed(0)

    @property
    def biases(self) -> tuple[Floats | None, ...] | None:
        """Read-only float64 vectors, None for a layer without one; None if any is only symbols."""
        if any(not layer.has_numbers and not layer.has_bias for layer in self._layers):
            return None
        return self._listed(1)

    def _listed(self, side: int) -> tuple[Any, ...] | None:
        found: list[Floats | None] = []
        for layer, part in ((own, part) for own in self._layers for part in own.parts):
            role = part.roles[side]
            if role in part.shapes and role not in layer.values:
                return None
            found.append(
                layer.values[role].floats.reshape(part.stored[role]) if role in part.shapes else None
            )
        return tuple(found)

    @property
    def example(self) -> Floats | None:
        """The input that worked examples use."""
        return self._example.floats if self._example else None

    @property
    def target(self) -> Floats | None:
        """The output wanted for `example`, which worked training steps use."""
        return self._target.floats if self._target else None

    @property
    def parameter_count(self) -> int:
        return sum(layer.parameters for layer in self._layers)

    def exact_weight(self, layer: int, unit: int, source: int) -> Fraction:
        """The weight into `unit` of `layer` from `source` in the layer before, all counted from 1."""
        found = self._layers[whole(layer, "layer", 1, len(self._layers)) - 1]
        if len(found.shapes.weights or ()) != 2:
            raise SymnetError(f"layer {layer} has no matrix of weights. Use net.weights.")
        if found.weights is None:
            raise SymnetError(f"layer {layer} has no weight values. Use net.initialized(seed=0).")
        return found.weights.exact(
            whole(unit, "unit", 1, found.units) - 1, whole(source, "source", 1, found.sources) - 1
        )

    def exact_bias(self, layer: int, unit: int) -> Fraction:
        """The bias of `unit` in `layer`, both counted from 1."""
        found = self._layers[whole(layer, "layer", 1, len(self._layers)) - 1]
        if found.bias is None:
            raise SymnetError(f"layer {layer} has no bias values. Give it some with biases=.")
        return found.bias.exact(whole(unit, "unit", 1, len(found.bias.floats)) - 1)

    def initialized(self, seed: int = 0, scheme: str = "default") -> "Network":
        """A copy with all weights and biases drawn anew: normal, with the variance 1 / fan-in.

        The schemes "he" and "xavier" have 2 / fan-in and 2 / (fan-in + fan-out), and biases of zero.
        """
        rng, scheme = np.random.default_rng(whole(seed, "seed", 0)), choose(scheme, SCHEMES, "scheme")
        require_computable(self)
        layers = []
        for layer in self._layers:
            layers.append(
                layer.with_values({r: Numbers(own) for r, own in drawn(layer, scheme, rng).items()})
            )
        return with_layers(self, layers)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return {media: view(self) for media, view in NOTEBOOK_VIEWS.items()}

    def __repr__(self) -> str:
        names = ", ".join(activation.name for activation in self.activations)
        return (
            f"<Network {shape_name(self)}: "
            f"{names}; {'with numbers' if has_numbers(self) else 'symbols only'}>"
        )


def sequential(inputs: int | Sequence[int], layers: Sequence[LayerKind], **about: Any) -> Network:
    """A network of any layers. `inputs` is their number, or one example's shape: (channels, length).

    The keywords are those of `Network`: `title`, `example` and so on.

    >>> from symnet import Conv, Flatten
    >>> sequential((1, 6), [Conv(2, kernel=3, activation="relu"), Flatten(), Dense(1)]).shapes
    ((1, 6), (2, 4), (8,), (1,))
    """
    if not _is_list(layers) or not len(layers):
        raise SymnetError(f"the layers are {brief(layers)}. Give a list, such as [symnet.Dense(3)].")
    axes: Any = inputs if _is_list(inputs) else [inputs]
    whole(len(axes), "the number of axes of the inputs", 1, MAX_AXES)
    shape = tuple(whole(size, "the number of inputs", 1, MAX_DESCRIBED) for size in axes)
    net = object.__new__(Network)
    vars(net).update(_contents(shape, layers, {choose(key, ABOUT, "keyword"): about[key] for key in about}))
    return net


def _contents(inputs: Shape, given: Sequence[LayerKind], about: dict[str, Any]) -> dict[str, Any]:
    layers = _fitted_layers(inputs, given)
    outputs = layers[-1].shapes.units
    title, notation, example, target = (about.get(key) for key in ("title", "notation", "example", "target"))
    return {
        "_layers": layers,
        "title": None if title is None else checked_name(title, "title"),
        "notation": None if notation is None else checked_text(notation, "notation", 4096),
        "input_names": _names(about.get("input_names"), "input_names", prod(inputs)),
        "output_names": _names(about.get("output_names"), "output_names", prod(outputs)),
        "class_names": _names(about.get("class_names"), "class_names", max(2, prod(outputs))),
        "_example": None if example is None else one_input(example, inputs, "example"),
        "_target": None if target is None else one_input(target, outputs, "target", "output"),
    }


def _fitted_layers(inputs: Shape, given: Sequence[LayerKind]) -> tuple[Layer, ...]:
    _check_depth(len(given))
    layers: list[Layer] = []
    shapes, has_channels = [inputs], False
    for number, own in enumerate(given, 1):
        with place(f"layer {number}"):
            if has_channels and type(own) is Dense and len(shapes[-1]) > 1:
                refuse_unflattened(shapes[-1])
            layers.append(fitted(own, shapes))
        shapes.append(layers[-1].shapes.units)
        has_channels |= own.has_channels
    is_computed = all(layer.is_plain for layer in layers) or all(layer.has_numbers for layer in layers)
    _check_sizes(layers, *((MAX_UNITS, MAX_PARAMETERS) if is_computed else (MAX_DESCRIBED, MAX_DESCRIBED)))
    _check_names_differ(layers)
    return tuple(layers)


def _check_sizes(layers: Sequence[Layer], units: int, parameters: int) -> None:
    whole(layers[0].sources, "the number of inputs", 1, units)
    for number, layer in enumerate(layers, 1):
        whole(layer.units, f"the size of layer {number}", 1, units)
    _check_parameter_count(sum(layer.parameters for layer in layers), parameters)


def require_computable(net: Network) -> None:
    """Without weights, a network may be far larger. It then has shapes and counts, but no numbers."""
    with place("a network this large can only be described"):
        _check_sizes(layers_of(net), MAX_UNITS, MAX_PARAMETERS)


def _check_depth(depth: int) -> None:
    if depth > MAX_LAYERS:
        raise TooLarge(f"the network has {depth:,} layers. The limit is {MAX_LAYERS}.")


def _check_parameter_count(total: int, most: int = MAX_PARAMETERS) -> None:
    if total > most:
        raise TooLarge(f"the network has {total:,} parameters. The limit is {most:,}; narrow it.")


def is_dense_chain(net: Network) -> bool:
    return all(layer.is_plain for layer in layers_of(net))


def require_dense_chain(net: Network, what: str) -> None:
    """The gate before everything that only a multilayer perceptron has."""
    for number, layer in enumerate(layers_of(net), 1):
        if not layer.is_plain:
            why = f"is {'an' if layer.kind.name[0] in 'aeiou' else 'a'} {layer.kind.name} layer"
            if type(layer.kind) is Dense:
                why = "takes several rows" if layer.source_shape[1:] else "has a skip connection"
            raise SymnetError(f"{what} is for a chain of dense layers, and layer {number} {why}.")


def layers_of(net: Network) -> tuple[Layer, ...]:
    if not isinstance(net, Network):
        raise SymnetError(f"{brief(net)} is not a network. Use symnet.Network(sizes) or symnet.load(name).")
    return net._layers


def example_of(net: Network) -> Numbers | None:
    return net._example


def target_of(net: Network) -> Numbers | None:
    return net._target


def shape_name(net: Network) -> str:
    return "-".join(map(shape_text, net.shapes))


def has_numbers(net: Network) -> bool:
    return all(layer.has_numbers for layer in layers_of(net))


def require_numbers(net: Network) -> None:
    for number, layer in enumerate(layers_of(net), 1):
        if not layer.has_numbers:
            missing = "weight values. Give them"
            if any(part.roles[0] in layer.values for part in layer.parts):
                missing = "bias values. Give them (or bias = false)"
            raise SymnetError(
                f"layer {number} has no {missing} in the network, or draw some with --seed 0 "
                "(in Python, net.initialized(seed=0))."
            )


def with_layers(net: Network, layers: Sequence[Layer]) -> Network:
    """A copy of `net` with other layers, of the same input and output sizes."""
    copy = object.__new__(Network)
    vars(copy).update(vars(net), _layers=tuple(layers))
    return copy


def in_training(net: Network) -> Network:
    """With the equations that its layers have while they are trained."""
    layers = (replace(own, is_training=own.kind.differs_in_training()) for own in layers_of(net))
    return with_layers(net, list(layers))


def with_notation(net: Network, notation: str) -> Network:
    copy = with_layers(net, net._layers)
    vars(copy)["notation"] = notation
    return copy


def with_names(net: Network, **names: Sequence[str]) -> Network:
    """A copy of `net` with other `input_names`, `output_names` or `class_names`."""
    inputs, outputs = net.sizes[0], net.sizes[-1]
    sizes = {"input_names": inputs, "output_names": outputs, "class_names": max(2, outputs)}
    copy = with_layers(net, net._layers)
    vars(copy).update({key: _names(given, key, sizes[key]) for key, given in names.items()})
    return copy


def with_example(net: Network, example: Numbers | None, target: Numbers | None) -> Network:
    copy = with_layers(net, net._layers)
    vars(copy).update(_example=example, _target=target)
    return copy


def changed(net: Network, activations: Any = None, weights: Any = None, biases: Any = None) -> Network:
    """A copy of `net` in which whatever is given replaces the network's own."""
    layers = [layer.described() for layer in layers_of(net)]
    if isinstance(activations, str):
        activations = activations.split(",")
    if activations is not None:
        pairs = zip(layers, _per_layer(activations, "activations", len(layers)), strict=True)
        layers = [replace(layer, activation=own) for layer, own in pairs]
    parts = [(k, part) for k, layer in enumerate(layers_of(net)) for part in layer.parts]
    if isinstance(biases, bool):
        biases = [biases] * len(parts)
    for key, what, given in (("weights", "weights", weights), ("bias", "biases", biases)):
        for (k, part), value in zip(
            parts, () if given is None else _per_layer(given, what, len(parts)), strict=False
        ):
            layers[k] = _with_given(layers[k], part.name, key, value)
    return with_layers(net, _fitted_layers(net.shapes[0], layers))


def _with_given(layer: LayerKind, part: str, key: str, value: Any) -> LayerKind:
    if not part:
        return replace(layer, **{key: value})
    own = getattr(layer, part)
    table = {"weights": own.weights, "bias": own.bias or own.has_bias, key: value}
    setting: dict[str, Any] = {part: table}
    return replace(layer, **setting)


def completed(net: Network, seed: int, scheme: str = "default") -> Network:
    """`net` with drawn values wherever it has only symbols."""
    if has_numbers(net):
        return net
    pairs = zip(net._layers, net.initialized(seed, scheme=scheme)._layers, strict=True)
    return with_layers(
        net,
        [new.with_values(own.values) for own, new in pairs],
    )


def one_input(values: Any, shape: int | Shape, what: str, noun: str = "input") -> Numbers:
    """As a flat list, from one or from values in the given shape."""
    numbers = Numbers.of([values] if np.isscalar(values) else values, what)
    size = shape if isinstance(shape, int) else prod(shape)
    if numbers.floats.shape == shape and numbers.floats.ndim > 1:
        return numbers.reshaped((size,))
    if numbers.floats.shape != (size,):
        found = count(numbers.floats.size, "value") if numbers.floats.ndim == 1 else "no flat list of values"
        raise SymnetError(f"{what} has {found}, but the network has {count(size, noun)}. Give one for each.")
    return numbers


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _sizes(given: Any) -> list[int]:
    if not _is_list(given) or len(given) < 2:
        raise SymnetError(f"sizes are {brief(given)}. List the inputs, then each layer's units: [1, 3, 1].")
    _check_depth(len(given) - 1)
    sizes = [
        whole(size, f"the size of layer {k}" if k else "the number of inputs", 1, MAX_UNITS)
        for k, size in enumerate(given)
    ]
    _check_parameter_count(sum((sources + 1) * units for sources, units in pairwise(sizes)))
    return sizes


def _per_layer(given: Any, what: str, depth: int) -> Sequence[Any]:
    if not _is_list(given) or len(given) != depth:
        found = count(len(given), "item") if _is_list(given) else brief(given)
        raise SymnetError(
            f"{what}: got {found} for {count(depth, 'layer')}. List one for each layer after the inputs."
        )
    return given


def _check_names_differ(layers: Sequence[Layer]) -> None:
    seen: dict[str, Activation] = {}
    for layer in layers:
        name = layer.activation.name
        if seen.setdefault(name, layer.activation)._custom != layer.activation._custom:
            raise SymnetError(f"two different activations are both named '{name}'. Rename one.")


def checked_text(value: object, what: str, most: int = MAX_TEXT) -> str:
    fits = isinstance(value, str) and len(value) <= most
    if not fits or not " ".join(str(value).split()).translate(_JOINERS).isprintable():
        raise SymnetError(f"{what} is {brief(value)}. Give printable text of at most {most} characters.")
    return str(value)


def checked_name(value: object, what: str) -> str:
    """Text to print. A letter and its accent become one character, which is what fonts have."""
    return unicodedata.normalize("NFC", checked_text(value, what))


def _names(given: Any, what: str, size: int) -> tuple[str, ...] | None:
    if given is None:
        return None
    if not _is_list(given) or len(given) != size:
        raise SymnetError(f"{what} is {brief(given)}. Give a list of {count(size, 'name')}.")
    return tuple(checked_name(name, f"a name in {what}") for name in given)
