"""Numbers at which to try equations in symbols, which must hold whatever the weights are.

A network's own weights may be missing, or saturate it so that every gradient is 0 and anything holds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import sympy

from symnet.checking.scene import Key, Scene
from symnet.derive.chain import Link
from symnet.derive.interpret import Array
from symnet.model.activations import Activation, kind_of
from symnet.model.losses import Loss
from symnet.model.network import Network, layers_of
from symnet.model.nodes import LAST, WIDTH, Node, Nonlinearity, Quantity, Statement
from symnet.model.roles import Role

_ANY_ACTIVATION = Activation("sigmoid")  # for one that is unknown, or custom and so perhaps undefined
_LARGEST = 12  # a larger sum saturates an output
_WIDTHS = (2, 3, 5, 4, 7, 6)  # all unlike, so that a wrong transpose does not fit


def stand_in(net: Network, loss: Loss | None, positive: bool) -> Scene:
    """With `positive` numbers no ReLU is off or near its corner, so every path counts."""
    unknown = [None, *(activation for activation in net.activations if kind_of(activation) is None)]
    for scale in (1, 0.5, 0.1, 0.001):
        values = _drawn(net, scale, positive)
        scene = Scene(net, values, loss, stand_ins=dict.fromkeys(unknown, _ANY_ACTIVATION))
        scene.run()
        if np.abs(scene.values[Role.PRE, len(net.sizes) - 1]).max() < _LARGEST:
            break
    return scene


def _drawn(net: Network, scale: float, positive: bool) -> dict[Key, Array]:
    rng = np.random.default_rng(0)

    def draw(shape: tuple[int, ...], size: float) -> Array:
        low = 0.4 if positive else -1.6
        return rng.uniform(low * size, 1.6 * size, shape)

    targets = rng.uniform(0.1, 1, net.shapes[-1])
    values = {
        (Role.UNIT, 0): draw(net.shapes[0], 0.8),
        (Role.TARGET, len(net.sizes) - 1): targets / targets.sum() if targets.size > 1 else targets / 4,
    }
    for k, layer in enumerate(layers_of(net), 1):
        for part in layer.parts:
            weights, bias = part.roles
            if part.weights:
                sources = prod(part.stored[weights][1:])
                values[weights, k] = draw(part.weights, scale / (sources if positive else sources**0.5))
            if part.bias:
                values[bias, k] = draw(part.bias, 0.2 * scale)
    return values


def is_general(links: Sequence[Link]) -> bool:
    return not all(isinstance(size, int) for link in links for size in (*link.source.dims, *link.out.dims))


def instance_of(links: Sequence[Link]) -> tuple[Network, dict[Any, Any]]:
    """A network that the general form stands for, and the values that it gives to depth and widths."""
    if len(links) == 1:
        sizes = [3, 1 if links[0].units == 1 else 2]
        values = {links[0].sources: sizes[0], links[0].units: sizes[1]}
    else:
        sizes, links = list(_WIDTHS), [*links[:2], *links[1:]]
        values = {LAST: len(links)}
    activations = [link.activation or _ANY_ACTIVATION for link in links]
    net = Network(sizes, activations, biases=[link.bias is not None for link in links])
    return net, {key: sympy.Integer(value) for key, value in values.items()}


def instantiated(statement: Statement, net: Network, values: Mapping[Any, Any]) -> Statement:
    def number(given: Any) -> Any:
        found = sympy.sympify(given).xreplace(values).replace(WIDTH, lambda k: sympy.Integer(net.sizes[k]))
        return int(found) if found.is_Integer else found

    def concrete(expr: Any) -> Any:
        if isinstance(expr, Quantity):
            dims, at = (tuple(map(number, own)) for own in (expr.dims, expr.at))
            return Quantity(expr.role, number(expr.layer), dims, at, expr.folded)
        if isinstance(expr, Nonlinearity):
            return Nonlinearity(expr.activation or _ANY_ACTIVATION, number(expr.layer))
        if isinstance(expr, Node):
            return type(expr)(*map(concrete, expr.args))
        return sympy.sympify(number(expr)) if expr.is_Symbol or expr.is_Function else expr

    return replace(
        statement,
        lhs=concrete(statement.lhs),
        rhs=concrete(statement.rhs),
        via=tuple(map(concrete, statement.via)),
        over=tuple((index, number(size)) for index, size in statement.over),
    )
