"""Counts, each made a second time: sizes and parameters from the equations, regions by their own formula."""

from math import comb, prod

import numpy as np
from sympy import Expr, Symbol

from symnet.checking.warrant import CLAIM, Number, Warrant, equal, require
from symnet.derive import forward
from symnet.derive.chain import Convention, Link, chain
from symnet.derive.interpret import Interpreter
from symnet.derive.ordinary import calculated
from symnet.model.network import Network
from symnet.model.nodes import Quantity
from symnet.model.roles import Role, family


def _in_equations(links: list[Link], *roles: str) -> int:
    found = {q.entry() for own in forward.scalar(links, Convention()) for q in own.rhs.atoms(Quantity)}
    return sum(prod(q.dims) for q in found if family(q.role) in roles)


def parameters(found: int, links: list[Link]) -> Number:
    return equal(
        found,
        _in_equations(links, Role.WEIGHT, Role.BIAS),
        "the count of parameters is that of the equations",
    )


def entries(found: int, link: Link, *roles: Role) -> Number:
    """Of the parameters with exactly these roles."""
    read = {q.entry() for own in forward.scalar([link], Convention()) for q in own.rhs.atoms(Quantity)}
    expected = sum(prod(q.dims) for q in read if q.role in roles)
    return equal(found, expected, "the count of parameters is that of the equations")


def width(net: Network, layer: int) -> Number:
    """The inputs are layer 0."""
    links = chain(net)
    whole = links[layer - 1].out if layer else links[0].source
    return equal(net.sizes[layer], prod(whole.dims), "a layer is as wide as its equations")


def hidden_layers(net: Network) -> Number:
    return equal(len(net.sizes) - 2, len(chain(net)[:-1]), "the network is as deep as its equations")


def shape_holds(shape: tuple[int, ...], weights: Quantity, convention: Convention) -> Warrant:
    """A matrix has the shape with which it is multiplied."""
    expected = weights.dims
    if len(expected) == 2:
        blank = np.broadcast_to(0, weights.dims)
        as_matrix = Convention(vectors=convention.vectors, sender_first=convention.sender_first)
        expected = Interpreter(as_matrix, lambda *_: blank, lambda _, z: z).value(weights, {}).shape
    require(tuple(shape) == expected, "a printed shape is that of the weights")
    return CLAIM


def _cells(planes: int, dimensions: int) -> int:
    """Zaslavsky's count of the cells between hyperplanes in general position."""
    return 2**planes if planes <= dimensions else sum(comb(planes, j) for j in range(dimensions + 1))


def regions(found: int, bound: str, net: Network) -> Number:
    """Montúfar's formula, which is the largest count for one input or one hidden layer."""
    inputs, *folding, last, _ = net.sizes
    expected = prod((units // inputs + 1) ** inputs for units in folding) * _cells(last, inputs)
    require(
        (bound == "at most") == (inputs == 1 or not folding), "a count of regions is a bound only if proved"
    )
    return equal(found, expected, "the count of linear regions follows its formula")


def cuts_hold(formula: Expr, units: Symbol) -> Warrant:
    """Into how many pieces so many units can cut a line."""
    for n in (1, 2, 5):
        require(calculated(formula).xreplace({units: n}) == _cells(n, 1), "each unit adds one piece")
    return CLAIM
