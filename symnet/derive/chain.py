"""A network as a chain of index equations, one link a layer. All else is derived from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr
from sympy.core.cache import cacheit

from symnet.model.activations import Activation, is_linear, kind_of
from symnet.model.kinds import Dense, Shapes
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of, require_dense_chain
from symnet.model.nodes import LAST, WIDTH, Applied, Nonlinearity, Quantity
from symnet.model.roles import AIDS, Role
from symnet.model.tensors import Equation, axes_of, entries_in


@dataclass(frozen=True)
class Convention:
    """How a book arranges a layer. The symbols themselves are the notation's concern."""

    bias_first: bool = True
    vectors: str = "column"  # "column", "row", or "batch" (a row for each example)
    sender_first: bool = False  # a weight matrix has a row for each sending unit
    split: bool = False  # the pre-activation gets a line of its own
    split_softmax: bool = False  # … or only before a softmax
    dot: bool = False  # one unit's weights are a vector, in a scalar product
    letters: tuple[str, ...] = ("i", "j")  # receiver and sender; or, if more, one for each layer
    reserved: tuple[str, ...] = ()  # letters with another use, such as counting the examples
    letter_marks_layer: bool = True  # such a letter may stand in for the mark that tells its layer
    slope_first: bool = False  # in an error term, the activation's slope is the first factor
    negative_error: bool = False  # the error term is minus the derivative, and steps are added
    named_steps: bool = False  # a parameter's step is written Δw
    objective: bool = False  # what is minimized has a name beside the loss's own
    has_tokens: bool = False  # the network has tokens or nodes, which are columns or rows as vectors are

    @property
    def rows(self) -> bool:
        return self.vectors != "column"

    def transposes(self, whole: Quantity) -> bool:
        """Whether it is written with its receiving units across, not down."""
        if len(whole.dims) == 1:
            return self.rows
        if not whole.is_weights:
            return not self.rows
        return not self.rows if self.is_vector(whole) else self.sender_first

    def is_vector(self, weights: Quantity) -> bool:
        """In a scalar product, one unit's weights are a vector like the one that they multiply."""
        return self.dot and len(weights.dims) == 2 and weights.dims[0] == 1 and not weights.folded


@dataclass(frozen=True)
class Link:
    """One layer: `total` defines `pre` from the layers before it, and `result` defines `out` from `pre`.

    `steps` define what else `total` reads, and `aids` what only its derivative does. In training,
    `keeping` renews what the layer keeps.
    """

    layer: Layer  # without its numbers
    source: Quantity
    pre: Quantity
    out: Quantity
    activation: Activation | None  # in a network of any depth, it may be unknown
    total: Equation = field(compare=False)
    result: Equation = field(compare=False)
    steps: tuple[Equation, ...] = field(compare=False)
    aids: tuple[Equation, ...] = field(compare=False)
    keeping: tuple[Equation, ...] = field(compare=False)

    @property
    def equations(self) -> tuple[Equation, ...]:
        return (*self.steps, self.total, self.result)

    @property
    def between(self) -> list[Quantity]:
        """What the steps define."""
        return [step.left.entry() for step in self.steps]

    @cached_property
    def given(self) -> list[Quantity]:
        """What it reads, and neither computes nor has for a parameter: such as a mask."""
        equations = (*self.steps, self.total, *self.keeping)
        read = (q.entry() for own in equations for q in entries_in(own.written))
        known = (*self.parameters, *self.between)
        return [whole for whole in dict.fromkeys(read) if whole.role != Role.UNIT and whole not in known]

    @property
    def weights(self) -> Quantity:
        assert self.layer.shapes.weights, "this layer has no weights"
        return Quantity(Role.WEIGHT, self.out.layer, self.layer.shapes.weights)

    @property
    def bias(self) -> Quantity | None:
        shape = self.layer.shapes.bias
        return Quantity(Role.BIAS, self.out.layer, shape) if shape and self.layer.has_bias else None

    @property
    def parameters(self) -> list[Quantity]:
        return [Quantity(role, self.out.layer, shape) for role, shape in self.layer.parameter_shapes.items()]

    @property
    def units(self) -> Any:
        return self.layer.units

    @property
    def sources(self) -> Any:
        return self.layer.sources

    @property
    def linear(self) -> bool:
        return self.activation is not None and is_linear(self.activation)

    @property
    def sums_are_units(self) -> bool:
        return self.linear and self.layer.skip_after is None

    @property
    def joint(self) -> bool:
        """Whether each unit depends on all the layer's sums."""
        return self.result.shorthand is not None

    @property
    def activated(self) -> Quantity | None:
        """The activation's own value, if that has a name."""
        return self.out if self.layer.skip_after is None else None

    @property
    def function(self) -> Nonlinearity:
        return Nonlinearity(self.activation, self.out.layer)

    def activate(self, argument: Expr) -> Expr:
        return argument if self.linear else Applied(self.function, argument)


def _result(function: Nonlinearity, pre: Quantity, out: Quantity) -> Equation:
    activation, at = function.activation, axes_of(out)
    if activation and (kind := kind_of(activation)) and kind.equation:
        return kind.equation(function, pre, out)
    linear = activation is not None and is_linear(activation)
    return Equation(out[at], pre[at] if linear else Applied(function, pre[at]))


def _with_skip(equation: Equation, earlier: int | None) -> Equation:
    if earlier is None:
        return equation
    left, shorthand = equation.left, equation.shorthand
    added = Quantity(Role.UNIT, earlier, left.dims, left.at)
    return Equation(left, equation.right + added, None if shorthand is None else shorthand + added)


@cacheit
def _link(number: Any, layer: Layer, activation: Activation | None) -> Link:
    shapes = layer.shapes
    source = Quantity(Role.UNIT, number - 1, layer.source_shape)
    pre, out = Quantity(Role.PRE, number, shapes.units), Quantity(Role.UNIT, number, shapes.units)
    *before, total = layer.equations(number)
    steps, aids = (
        tuple(own for own in before if (own.left.role in AIDS) == is_aid) for is_aid in (False, True)
    )
    result = _with_skip(_result(Nonlinearity(activation, number), pre, out), layer.skip_after)
    keeping = tuple(layer.kind.keeping(source, pre)) if layer.is_training else ()
    return Link(
        layer, source, pre, out, activation, _with_skip(total, layer.skip), result, steps, aids, keeping
    )


def link_of(net: Network, k: int) -> Link:
    layer = layers_of(net)[k - 1]
    return _link(k, layer.bare, layer.activation)


def chain(net: Network) -> list[Link]:
    return [link_of(net, k) for k in range(1, len(layers_of(net)) + 1)]


def has_tokens(links: Sequence[Link]) -> bool:
    """Whether a tensor with two axes is tokens or nodes × features, and not channels × length."""
    return len(links[0].source.dims) == 2 and not any(link.layer.kind.has_channels for link in links)


def parameters_of(links: Sequence[Link]) -> list[Quantity]:
    return [whole for link in links for whole in link.parameters]


def general_chain(net: Network) -> list[Link]:
    """The first two and last two layers of a network like `net`, of any depth and widths.

    Without hidden layers it is the one layer, with n inputs.
    """
    require_dense_chain(net, "the general form")
    *hidden, last = layers_of(net)

    def dense(number: Any, sources: Any, units: Any, activation: Activation | None, has_bias: bool) -> Link:
        shapes = Shapes((units,), (units, sources), (units,))
        layer = Layer(Dense(units), (sources,), shapes, last.activation, has_bias, None, None)
        return _link(number, layer, activation)

    if not hidden:
        n, m = sympy.symbols("n m", integer=True, positive=True)
        return [dense(1, n, 1 if last.units == 1 else m, last.activation, last.has_bias)]
    shared = hidden[0].activation if len({layer.activation for layer in hidden}) == 1 else None
    has_bias = any(layer.has_bias for layer in hidden)
    return [
        *(dense(k, WIDTH(k - 1), WIDTH(k), shared, has_bias) for k in (1, 2, LAST - 1)),
        dense(LAST, WIDTH(LAST - 1), WIDTH(LAST), last.activation, last.has_bias),
    ]
