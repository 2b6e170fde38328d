"""Every value of the compiled function on some inputs, and how large an error each may have."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import sympy
from sympy.core.cache import cacheit

from symnet.derive.chain import Link, chain
from symnet.model.activations import Activation, is_joint, kind_of
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of
from symnet.model.nodes import Component, Quantity
from symnet.model.numbers import Floats
from symnet.model.roles import SHARED, Role
from symnet.model.tensors import Equation, entries_in
from symnet.numeric.compile import compile_chain, compile_equations, examples_last, kernel_of, parameters
from symnet.numeric.report import TOLERANCE

Values = dict[tuple[Role, int], Floats]  # by role and layer, with the examples along the last axis


@dataclass(frozen=True)
class Trace:
    """Every value of the compiled function, and the size of the terms behind each."""

    net: Network
    values: Values
    sizes: Values

    @property
    def examples(self) -> int:
        return self.values[Role.UNIT, 0].shape[-1]

    @property
    def inputs(self) -> Floats:
        """A flat row for each example."""
        return self.values[Role.UNIT, 0].reshape(-1, self.examples).T

    def at(self, example: int) -> str:
        x = self.inputs[example]
        return f"input ({', '.join(f'{v:g}' for v in x[:6])}{', …' if len(x) > 6 else ''})"


def _size_after(activation: Activation, z: Floats, size: Floats) -> Floats:
    """What a rounding error in z can do to the unit. Right beside a jump, that is the whole jump."""
    kernel, nudge = kernel_of(activation), TOLERANCE * size
    middle, above, below = (kernel(z + shift) for shift in (0, nudge, -nudge))
    if is_joint(activation):
        return middle * (1 + size.max(axis=0))
    spread = np.nan_to_num(np.abs(above - middle)) + np.nan_to_num(np.abs(below - middle))
    moved, kind = np.abs(middle) + spread / TOLERANCE, kind_of(activation)
    if kind is None:
        return moved + 1
    return moved if kind.jumps else moved + size


def _computed(link: Link) -> list[Quantity]:
    return [*link.between, link.pre, link.out]


@cacheit
def _every_value(links: tuple[Link, ...]) -> Callable[..., list[Floats]]:
    return compile_chain(links, [whole for link in links for whole in _computed(link)])


@cacheit
def _size_of_terms(equation: Equation) -> tuple[list[Quantity], Callable[..., list[Floats]]]:
    """The tensors that it reads; and, of their sizes, its right side with every term made positive."""
    right = equation.written
    positive = right.replace(lambda own: own.is_Mul and own.as_coeff_Mul()[0] < 0, lambda own: -own)
    read = list(dict.fromkeys(q.entry() for q in entries_in(right)))
    return read, compile_equations([Equation(equation.left, positive)], read, [equation.left.entry()], {})


def _for_each_example(q: Quantity, values: Floats, examples: int) -> Floats:
    return np.broadcast_to(np.expand_dims(values, -1), (*q.dims, examples)) if q.role in SHARED else values


def _size_of(equation: Equation, layer: Layer, found: Trace, carry: bool) -> Floats:
    """A divisor counts with its value, since a larger one would make the size smaller."""
    read, function = _size_of_terms(equation)
    if isinstance(equation.written, Component):  # a softmax
        sizes = found.sizes[read[0].role, read[0].layer]
        return found.values[equation.left.role, equation.left.layer] * (1 + sizes.max(axis=-2, keepdims=True))
    powers = (own for own in equation.right.atoms(sympy.Pow) if own.exp.is_negative)
    divisors = {q.entry() for power in powers for q in entries_in(power)}

    def size(q: Quantity) -> Floats:
        if numbers := layer.numbers(q.role):
            return numbers.floats
        is_exact = q in divisors or (q.role == Role.UNIT and not carry)
        own = (found.values if is_exact else found.sizes)[q.role, q.layer]
        return own[..., 0] if q.role in SHARED else own

    (total,) = function(*(np.abs(size(q)) for q in read))
    return _for_each_example(equation.left, np.abs(total), found.examples)


def trace(net: Network, x: Floats, carry: bool = False) -> Trace:
    """Run the compiled chain on flat rows. With `carry`, sizes allow for the errors of all earlier layers."""
    links, inputs = chain(net), examples_last(x, net.shapes[0])
    with np.errstate(all="ignore"):
        results = iter(_every_value(tuple(links))(inputs, *parameters(net)))
        values: Values = {(Role.UNIT, 0): inputs}
        sizes: Values = {(Role.UNIT, 0): np.abs(inputs)}
        found = Trace(net, values, sizes)
        for k, (link, layer) in enumerate(zip(links, layers_of(net), strict=True), 1):
            values |= {(q.role, k): _for_each_example(q, next(results), len(x)) for q in _computed(link)}
            for equation in (*link.steps, link.total):
                sizes[equation.left.role, k] = _size_of(equation, layer, found, carry)
            sizes[Role.UNIT, k] = _size_after(layer.activation, values[Role.PRE, k], sizes[Role.PRE, k])
            if layer.skip_after is not None:
                sizes[Role.UNIT, k] += np.abs((sizes if carry else values)[Role.UNIT, layer.skip_after])
    return found
