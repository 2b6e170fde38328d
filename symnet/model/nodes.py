"""The private SymPy nodes that equations are made of.

`Add` and `Mul` sort and fold their arguments; these keep a lecture's order. `Each` stands for many
arguments without making them, so an equation is small however wide its layers are.
"""

from dataclasses import dataclass
from typing import Any

import sympy
from sympy import AtomicExpr, Basic, Expr

from symnet.model.activations import Activation

# The output layer's number in a network of any depth. The inputs are layer 0.
LAST = sympy.Symbol("last", integer=True, positive=True)


class Quantity(AtomicExpr):
    """A vector or matrix of the network, or with `at` one entry. How it is spelled is not its concern.

    `role` is "unit" (layer 0 is the input), "pre" (before the activation), "weight" or "bias". Shape
    and indices put the receiving unit first and count from 1. `folded` has the bias folded in.
    """

    __slots__ = ("at", "dims", "folded", "layer", "role")
    is_commutative = True
    role: str
    layer: Any
    dims: tuple[Any, ...]
    at: tuple[Any, ...]
    folded: bool

    def __new__(
        cls, role: str, layer: Any, dims: tuple[Any, ...], at: tuple[Any, ...] = (), folded: bool = False
    ) -> "Quantity":
        self = Basic.__new__(cls)
        self.role, self.layer, self.dims, self.at, self.folded = role, layer, dims, at, folded
        return self

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.role, self.layer, self.dims, self.at, self.folded)

    def entry(self, *at: Any) -> "Quantity":
        return Quantity(self.role, self.layer, self.dims, at)

    def fold(self) -> "Quantity":
        return Quantity(self.role, self.layer, self.dims, folded=True)

    def _sympystr(self, _: object) -> str:
        return f"{self.role}{self.layer}{list(self.at) or ''}"


class Nonlinearity(AtomicExpr):
    """The activation of one layer. In a network of any depth it may be unknown (None)."""

    __slots__ = ("activation", "layer")
    activation: Activation | None
    layer: Any

    def __new__(cls, activation: Activation | None, layer: Any) -> "Nonlinearity":
        self = Basic.__new__(cls)
        self.activation, self.layer = activation, layer
        return self

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.activation, self.layer)


class LayerIndex(sympy.Symbol):
    """An index letter kept for one layer, so that it tells which layer is meant."""


class Node(Expr):
    is_commutative = True

    def __new__(cls, *args: Any) -> "Node":
        return Basic.__new__(cls, *(sympy.Integer(a) if isinstance(a, int) else a for a in args))


class Terms(Node):
    """A sum, in order."""


class Factors(Node):
    """A product of scalars or matrices, in order."""


class Dot(Node):
    """The scalar product of two vectors."""


class Transposed(Node):
    """The transpose of a matrix."""


class Listing(Node):
    """Entries in a row: a vector as a tuple, or one row of a `Grid`."""


class Grid(Node):
    """A matrix with its entries written out: one `Listing` per row."""


class Each(Node):
    """(index, count, body): the body for index = 1 … count, as arguments of the node around it."""


class Over(Node):
    """(index, count, body): a sum under a Σ."""


class Applied(Node):
    """(nonlinearity, argument)."""


class Component(Node):
    """(nonlinearity, unit, listing): one output of an activation that reads the whole layer."""


class Dots(Node):
    """Arguments left out in print."""


class Ones(Node):
    """The dummy input of a batch: a column of ones."""


class Affine(Node):
    """(weights, source) or (weights, source, bias): a layer before its activation."""


@dataclass(frozen=True)
class Statement:
    """``lhs = rhs``; with an `index`, for each of its values 1 … `count`.

    `listed` statements print once for each value, the others once with the letter.
    """

    lhs: Expr
    rhs: Expr
    index: sympy.Symbol | None = None
    count: Any = 1
    listed: bool = False


# Layers left out of a network of any depth.
GAP = Statement(Dots(), Dots())
