"""The derived backward equations compiled with `sympy.lambdify`, for a batch of any size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from sympy.core.cache import cacheit

from symnet.derive.chain import Link, parameters_of
from symnet.derive.differentiate import backward_pass, derivative_of
from symnet.derive.slopes import SIGMOID, VALUE, textbook_shape
from symnet.model.activations import Activation, Z
from symnet.model.errors import SymnetError, brief, count
from symnet.model.losses import Loss
from symnet.model.network import Network, layers_of
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.model.tensors import Equation
from symnet.numeric.compile import (
    as_batch,
    compile_links,
    examples_last,
    forward_equations,
    kernel_of,
    keywords,
    vectorized,
)

Slope = Callable[[Floats, Floats], Any]  # of the pre-activations and the activations


@lru_cache(maxsize=256)
def slope_kernel(activation: Activation) -> Slope:
    shape = textbook_shape(activation)
    if isinstance(shape, sympy.Piecewise) and [case for case, _ in shape.args] == [0, 1]:
        shape = ~shape.args[0].cond  # a mask is several times quicker than a selection
    function, sigmoid = vectorized((Z, VALUE, SIGMOID), shape), kernel_of(Activation("sigmoid"))
    needs_sigmoid = shape.has(SIGMOID)

    def kernel(z: Floats, h: Floats) -> Any:
        with np.errstate(all="ignore"):
            return function(z, h, sigmoid(z.copy()) if needs_sigmoid else None)

    return kernel


def slope_of(link: Link) -> Slope:
    assert link.activation is not None
    slope, activation = slope_kernel(link.activation), kernel_of(link.activation)
    return slope if link.activated else lambda z, _: slope(z, activation(z.copy()))


@cacheit
def _shares(links: tuple[Link, ...], loss: Loss) -> tuple[Equation, ...]:
    return tuple(share for gradient in backward_pass(links, loss) for share in gradient.shares)


def backward_equations(links: Sequence[Link], loss: Loss) -> list[Equation]:
    return list(_shares(tuple(links), loss))


@cacheit
def compile_backward(
    links: tuple[Link, ...], equations: tuple[Equation, ...], outputs: tuple[Quantity, ...]
) -> Callable[..., list[Floats]]:
    """A function of inputs, targets and the parameters."""
    inputs = [links[0].source, links[-1].out.as_role(Role.TARGET)]
    slopes = {f"slope{link.out.layer}": slope_of(link) for link in links if not link.joint}
    keeping = [equation for link in links for equation in link.keeping]
    return compile_links(links, [*forward_equations(links), *equations, *keeping], inputs, outputs, slopes)


def drawn_for(links: Sequence[Link], examples: int, rng: Any) -> dict[Quantity, Any]:
    """What layers in training are given for one batch, apart from what they keep."""
    found: dict[Quantity, Any] = {}
    for link in (link for link in links if link.layer.is_training):
        values = {Role.BATCH_SIZE: examples, **link.layer.kind.drawn(rng, (*link.source.dims, examples))}
        found |= {q: values[q.role] for q in link.given if q.role in values}
    return found


def fewest_examples(links: Sequence[Link]) -> int:
    """In a batch: the spread of a unit takes two."""
    return 1 + any(link.keeping and len(link.out.dims) == 1 for link in links)


def require_batch(links: Sequence[Link], examples: int) -> None:
    if examples < fewest_examples(links):
        raise SymnetError(
            "batch normalisation needs at least 2 examples in a batch, and there is 1. "
            "Give more, or use layer_norm."
        )


def loss_value(link: Link, loss: Loss, z: Floats, p: Floats, t: Floats) -> float:
    """The sum over examples. Logarithms are taken from z, where they are finite even if p rounds to 0."""
    if loss.partner is None:
        return float(loss.factor) * float(np.square(p - t).sum())
    if link.joint:
        shifted = z - z.max(axis=0)
        log_p = shifted - np.log(np.exp(shifted).sum(axis=0))
        others = (
            np.where(np.eye(len(z), dtype=bool)[:, :, None], -np.inf, log_p)
            if loss.name != "cross_entropy"
            else None
        )
        log_rest = 0 if others is None else np.logaddexp.reduce(others, axis=1)
    elif link.activation == Activation("sigmoid"):
        log_p, log_rest = -np.logaddexp(0, -z), -np.logaddexp(0, z)
    else:
        log_p, log_rest = np.log(p), np.log1p(-p)
    return -float((t * log_p + (0 if loss.name == "cross_entropy" else (1 - t) * log_rest)).sum())


@dataclass(frozen=True)
class Backward:
    """The loss and all gradients, summed over the rows of a batch."""

    links: Sequence[Link]
    loss: Loss
    function: Callable[..., list[Floats]]

    @classmethod
    def of(cls, links: Sequence[Link], loss: Loss, equations: Sequence[Equation] | None = None) -> "Backward":
        outputs = (links[-1].pre, links[-1].out, *map(derivative_of, parameters_of(links)))
        outputs += tuple(own.left.entry() for link in links for own in link.keeping)
        equations = equations or backward_equations(links, loss)
        return cls(links, loss, compile_backward(tuple(links), tuple(equations), outputs))

    def __call__(
        self, x: Floats, y: Floats, parameters: Sequence[Floats], given: Mapping[Quantity, Any] = {}
    ) -> tuple[float, list[Floats]]:
        """`x` and `y` have a flat row for each example. In training, what is kept follows the gradients."""
        first, last = self.links[0], self.links[-1]
        inputs, targets = examples_last(x, first.source.dims), examples_last(y, last.out.dims)
        z, p, *found = self.function(inputs, targets, *parameters, **keywords(given))
        return loss_value(last, self.loss, z, p, targets), found


def by_layer(net: Network, flat: Sequence[Any]) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """From a list with an array for each parameter to weights and biases, as a network lists its own."""
    listed = [
        [own[role].reshape(part.stored[role]) if role in part.shapes else None for role in part.roles]
        for layer, own in zip(layers_of(net), by_role(net, flat), strict=True)
        for part in layer.parts
    ]
    return tuple(weights for weights, _ in listed), tuple(bias for _, bias in listed)


def by_role(net: Network, flat: Sequence[Any]) -> list[dict[Role, Any]]:
    """From such a list to a table for each layer."""
    remaining = iter(flat)
    return [{role: next(remaining) for role in layer.parameter_shapes} for layer in layers_of(net)]


def examples(net: Network, loss: Loss | None, x: Any, y: Any) -> tuple[Floats, Floats]:
    """Inputs and targets with a row each. Class indices become one-hot rows."""
    inputs, _ = as_batch(x, net.shapes[0])
    outputs = net.sizes[-1]
    shape = np.shape(np.asarray(y, dtype=object)) if isinstance(y, list | tuple) else np.shape(y)
    classes = outputs > 1 and (shape or (1,)) in ((len(inputs),), (len(inputs), 1))
    targets, _ = as_batch(y, 1 if classes else net.shapes[-1], "target")
    if len(targets) != len(inputs) or not len(inputs):
        raise SymnetError(
            f"there are {count(len(inputs), 'input row')} and {count(len(targets), 'target')}. "
            "Give one target for each, and at least one."
        )
    for what, values in (("input", inputs), ("target", targets)):
        if not np.isfinite(values).all():
            _refuse(what, values, ~np.isfinite(values).all(axis=1), "Give finite numbers.")
    if classes:
        _refuse(
            "target",
            targets,
            ~np.isin(targets[:, 0], range(outputs)),
            f"Give a class from 0 to {outputs - 1}, or a row of {outputs} numbers.",
        )
        targets = (targets == np.arange(outputs)).astype(float)
    if loss and loss.partner:
        _refuse(
            "target",
            targets,
            ((targets < 0) | (targets > 1)).any(axis=1),
            f"{loss.name} needs targets from 0 to 1.",
        )
    if loss and loss.name == "cross_entropy":
        _refuse(
            "target",
            targets,
            np.abs(targets.sum(axis=1) - 1) > 1e-6,
            "cross_entropy needs rows that sum to 1, or class indices.",
        )
    return inputs, targets


def _refuse(what: str, values: Floats, bad: Any, remedy: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        raise SymnetError(f"the {what} of example {row + 1} is {brief(values[row].tolist())}. {remedy}")
