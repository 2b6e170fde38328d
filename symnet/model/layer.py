"""One layer of a network: its kind, fitted to the layer before it, with its numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from symnet.model.activations import Activation, as_activation, is_joint
from symnet.model.errors import SymnetError, brief, choose, count, whole
from symnet.model.kinds import Dense, LayerKind, Part, Shape, Shapes, Weighted, shape_text
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.model.tensors import Equation


class _Absent:
    """A parameter that the layer does not have."""

    def __getitem__(self, _: Any) -> int:
        return 0


@dataclass(frozen=True)
class Layer:
    """Weights or a bias of None are symbols only, unless `shapes` says that the kind has none."""

    kind: LayerKind
    source_shape: Shape
    shapes: Shapes
    activation: Activation
    has_bias: bool
    weights: Numbers | None
    bias: Numbers | None
    skip: int | None = None
    skip_after: int | None = None
    more: tuple[tuple[Role, Numbers], ...] = ()  # the values of its other parts, where it has them
    is_training: bool = False

    @property
    def sources(self) -> int:
        return prod(self.source_shape)

    @property
    def units(self) -> int:
        return prod(self.shapes.units)

    @property
    def has_weights(self) -> bool:
        return self.shapes.weights is not None

    @cached_property
    def parts(self) -> list[Part]:
        """Each has an item in a network's weights and biases; also where it has neither."""
        shapes = self.shapes
        main = Part((Role.WEIGHT, Role.BIAS), shapes.weights, shapes.bias if self.has_bias else None)
        return [main, *shapes.more] if main.shapes or not shapes.more else list(shapes.more)

    @cached_property
    def parameter_shapes(self) -> dict[Role, Shape]:
        return {role: shape for part in self.parts for role, shape in part.shapes.items()}

    @property
    def parameters(self) -> int:
        return sum(map(prod, self.parameter_shapes.values()))

    @cached_property
    def values(self) -> dict[Role, Numbers]:
        """Of the parameters that have any, shaped as in the equations."""
        stored = {Role.WEIGHT: self.weights, Role.BIAS: self.bias, **dict(self.more)}
        shapes = self.parameter_shapes.items()
        return {role: numbers.reshaped(shape) for role, shape in shapes if (numbers := stored.get(role))}

    def with_values(self, values: Mapping[Role, Numbers | None]) -> "Layer":
        """Of some parameters. None leaves symbols."""
        found, shapes = {**self.values, **values}, [part.stored for part in self.parts]
        stored = {
            r: own.reshaped(shape) for part in shapes for r, shape in part.items() if (own := found.get(r))
        }
        weights, bias = stored.pop(Role.WEIGHT, None), stored.pop(Role.BIAS, None)
        return replace(self, weights=weights, bias=bias, more=tuple(stored.items()))

    @cached_property
    def bare(self) -> "Layer":
        """Without the values of its parameters."""
        return replace(self, weights=None, bias=None, more=())

    @property
    def single(self) -> bool:
        return bool(self.values) and all(numbers.single for numbers in self.values.values())

    @property
    def has_numbers(self) -> bool:
        return len(self.values) == len(self.parameter_shapes)

    @property
    def is_plain(self) -> bool:
        """Whether it is a layer of a multilayer perceptron."""
        is_dense = type(self.kind) is Dense and len(self.source_shape) == 1
        return is_dense and self.skip is None and self.skip_after is None

    def numbers(self, role: Role) -> Numbers | None:
        """Of a parameter, or of what it keeps."""
        return self.values.get(role) or self.kept.get(role)

    @cached_property
    def kept(self) -> Mapping[Role, Numbers]:
        return self.kind.kept(self.source_shape)

    def equations(self, number: Any) -> tuple[Equation, ...]:
        """What its kind states, for the layer with that number. The last gives its sums, without skips."""
        shapes = self.shapes
        source, pre = (
            Quantity(Role.UNIT, number - 1, self.source_shape),
            Quantity(Role.PRE, number, shapes.units),
        )
        weights = Quantity(Role.WEIGHT, number, shapes.weights) if shapes.weights else _Absent()
        bias = Quantity(Role.BIAS, number, shapes.bias) if shapes.bias and self.has_bias else _Absent()
        stated = (self.kind.in_training if self.is_training else self.kind.equation)(
            source, weights, bias, pre
        )
        return (stated,) if isinstance(stated, Equation) else tuple(stated)

    def described(self) -> LayerKind:
        """What `fitted` makes this layer from."""
        return replace(
            _with_parts(self.kind, self.shapes, dict(self.more)),
            activation=self.activation,
            weights=self.weights,
            bias=self.bias or self.has_bias,
            dtype="float64",
            skip=self.skip,
            skip_after=self.skip_after,
        )


def fitted(given: LayerKind, earlier: Sequence[Shape]) -> Layer:
    """`earlier` are the shapes of the inputs and of the layers so far."""
    if not isinstance(given, LayerKind):
        raise SymnetError(f"{brief(given)} is not a layer. Give one such as symnet.Dense(3).")
    shapes, activation = given.shapes(earlier[-1]), as_activation(given.activation)
    if is_joint(activation) and len(shapes.units) > 1:
        raise SymnetError(
            f"{activation.name} takes a vector, but the layer is {shape_text(shapes.units)}. "
            "Apply it in a flatten layer."
        )
    if is_joint(activation) and given.skip_after is not None:
        raise SymnetError(f"nothing can be added after a {activation.name}. Use skip, which adds before it.")
    weights, bias = _weights(given, earlier[-1], shapes), _bias(given, shapes)
    if given.starts_neutral:
        ones, zeros = neutral(shapes)
        weights, bias = weights or Numbers(ones), Numbers(zeros) if given.bias is True else bias
    more = dict(_more(given, earlier[-1], shapes))
    if choose(given.dtype, ["float64", "float32"], "dtype") == "float32":
        weights, bias = weights and weights.as_single("weights"), bias and bias.as_single("bias")
        more = {role: numbers.as_single("weights") for role, numbers in more.items()}
    has_bias = shapes.bias is not None and given.bias is not None and given.bias is not False
    skip, skip_after = (
        _skip(getattr(given, key), key, earlier, shapes.units) for key in ("skip", "skip_after")
    )
    return Layer(
        replace(_with_parts(given, shapes, {}), weights=None, bias=True),
        earlier[-1],
        shapes,
        activation,
        has_bias,
        weights,
        bias,
        skip,
        skip_after,
        tuple(more.items()),
    )


def _with_parts(kind: LayerKind, shapes: Shapes, values: Mapping[Role, Numbers]) -> LayerKind:
    settings: dict[str, Any] = {}
    for part in shapes.more:
        weights, bias = map(values.get, part.roles)
        settings[part.name] = Weighted(part.stored[part.roles[0]][0], bool(part.bias), weights, bias)
    return replace(kind, **settings)


def _more(given: LayerKind, source: Shape, shapes: Shapes) -> Iterator[tuple[Role, Numbers]]:
    for part in shapes.more:
        own = getattr(given, part.name)
        for role, what, numbers in zip(
            part.roles, ("weights are", "bias is"), (own.weights, own.bias), strict=True
        ):
            if numbers is None:
                continue
            found, needed = numbers.floats.shape, part.stored[role]
            if found != needed:
                hint = " They look transposed." if found == needed[::-1] else ""
                raise SymnetError(
                    f"the {part.name} {what} {shape_text(found)}, but this layer, "
                    f"fed by {shape_text(source)}, needs {shape_text(needed)}.{hint}"
                )
            yield role, numbers


def neutral(shapes: Shapes) -> tuple[Floats, Floats]:
    """Weights and a bias that change nothing."""
    return np.ones(shapes.weights or ()), np.zeros(shapes.bias or ())


def _weights(given: LayerKind, source: Shape, shapes: Shapes) -> Numbers | None:
    if given.weights is None:
        return None
    if shapes.weights is None:
        if shapes.more:
            raise SymnetError(f"put the weights under {', '.join(part.name for part in shapes.more)}.")
        raise SymnetError(f"a {given.name} layer has no weights. Remove them.")
    weights = Numbers.of(given.weights, "weights")
    shape, needed = weights.floats.shape, shapes.weights
    if shape == needed:
        return weights
    found = shape_text(shape) if len(shape) > 1 else "not a list of rows, [[…], […]]"
    if len(needed) == 2 and len(source) == 1:
        units = shapes.units[0]
        layer = f"{count(units, 'unit')} fed by {shape_text(source)} {'needs' if units == 1 else 'need'}"
        layout = " (one row per unit)"
    else:
        layer, layout = f"this {given.name} layer, fed by {shape_text(source)}, needs", ""
    hint = " They look transposed." if shape == needed[::-1] else ""
    raise SymnetError(f"weights are {found}, but {layer} {shape_text(needed)}{layout}.{hint}")


def _bias(given: LayerKind, shapes: Shapes) -> Numbers | None:
    if given.bias is None or isinstance(given.bias, bool):
        return None
    if shapes.bias is None:
        raise SymnetError(f"a {given.name} layer has no bias. Remove it.")
    bias = Numbers.of([given.bias] if np.isscalar(given.bias) else given.bias, "bias")
    if bias.floats.shape != shapes.bias:
        found = count(bias.floats.size, "value") if bias.floats.ndim == 1 else "no flat list of values"
        has = count(prod(shapes.bias), "unit" if shapes.bias == shapes.units else "channel")
        raise SymnetError(f"the bias has {found}, but the layer has {has}. Give one for each.")
    return bias


def _skip(given: Any, key: str, earlier: Sequence[Shape], own: Shape) -> int | None:
    if given is None:
        return None
    source = whole(given, f"{key}, an earlier layer or 0 for the inputs,", 0, len(earlier) - 1)
    if earlier[source] != own:
        name = f"layer {source} is" if source else "the inputs are"
        raise SymnetError(
            f"{key} adds values of another shape: {name} {shape_text(earlier[source])}, "
            f"and this layer is {shape_text(own)}. Make them equal."
        )
    return source
