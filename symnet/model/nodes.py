"""The private SymPy nodes that equations are made of.

`Add` and `Mul` sort and fold their arguments; these keep a lecture's order. `Repeated` stands for many
arguments without making them, so an equation is small however wide its layers are.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy
from sympy import AtomicExpr, Basic, Expr

from symnet.model.roles import Role, family

if TYPE_CHECKING:
    from symnet.model.activations import Activation

# The output layer's number in a network of any depth. The inputs are layer 0.
LAST = sympy.Symbol("last", integer=True, positive=True)
WIDTH = sympy.Function("D", integer=True, positive=True)  # of a layer in such a network


class _Sortable(tuple[Any, ...]):
    """SymPy sorts the arguments of sums and products with < and >, which symbols do not answer."""

    def __lt__(self, other: tuple[Any, ...]) -> bool:
        return bool(sympy.default_sort_key(tuple(self)) < sympy.default_sort_key(tuple(other)))

    def __gt__(self, other: tuple[Any, ...]) -> bool:
        return _Sortable(other) < self


class Quantity(AtomicExpr):
    """A vector or matrix of the network, or with `at` one entry. How it is spelled is not its concern.

    Shape and indices put the receiving unit first and count from 1. `folded` has the bias folded in.
    """

    __slots__ = ("at", "dims", "folded", "layer", "role")
    is_commutative = True
    _iterable = False
    role: Role
    layer: Any
    dims: tuple[Any, ...]
    at: tuple[Any, ...]
    folded: bool

    def __new__(
        cls, role: Role, layer: Any, dims: tuple[Any, ...], at: tuple[Any, ...] = (), folded: bool = False
    ) -> "Quantity":
        self = Basic.__new__(cls)
        self.role, self.layer, self.dims, self.at, self.folded = role, layer, dims, at, folded
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.role, self.layer, self.dims, self.at, self.folded)

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.role, self.folded, _Sortable((self.layer, self.dims, self.at)))

    def __eq__(self, other: object) -> bool:
        """As SymPy's, in a fraction of the time: quantities are the keys of most tables."""
        if not isinstance(other, Quantity):
            return False
        is_of_one_tensor = self.role == other.role and self.layer == other.layer and self.dims == other.dims
        return is_of_one_tensor and self.at == other.at and self.folded == other.folded

    __hash__ = AtomicExpr.__hash__

    def entry(self, *at: Any) -> "Quantity":
        return Quantity(self.role, self.layer, self.dims, at)

    def __getitem__(self, at: Any) -> "Quantity":
        return self.entry(*(at if isinstance(at, tuple | list) else [at]))

    __iter__ = None  # or Python would take it for a list without end

    @property
    def is_weights(self) -> bool:
        return family(self.role) in (Role.WEIGHT, Role.WEIGHT_GRADIENT, Role.WEIGHT_STEP)

    @property
    def is_flat(self) -> bool:
        """Whether it is a vector, or a matrix of weights, as in a multilayer perceptron."""
        return len(self.dims) == 2 if self.is_weights else len(self.dims) <= 1

    def as_role(self, role: Role) -> "Quantity":
        return Quantity(role, self.layer, self.dims, self.at)

    def fold(self) -> "Quantity":
        return Quantity(self.role, self.layer, self.dims, folded=True)

    def _sympystr(self, _: object) -> str:
        return f"{self.role}{self.layer}{list(self.at) or ''}"


class Nonlinearity(AtomicExpr):
    """The activation of one layer. In a network of any depth it may be unknown (None)."""

    __slots__ = ("activation", "layer")
    activation: "Activation | None"
    layer: Any

    def __new__(cls, activation: "Activation | None", layer: Any) -> "Nonlinearity":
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


class Minus(Node):
    """The negative of its argument."""


class Ratio(Node):
    """(numerator, denominator)."""


class Raised(Node):
    """(base, exponent)."""


class Head(AtomicExpr):
    """A SymPy function, such as log, without its arguments."""

    __slots__ = ("function",)
    function: Any

    def __new__(cls, function: Any) -> "Head":
        self = Basic.__new__(cls)
        self.function = function
        return self

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.function.__name__,)


class Called(Node):
    """(head, arguments…)."""


class Expected(sympy.Function):
    """The mean of its argument over all random draws: the function of a `Head`."""


class Kronecker(Node):
    """(i, j): 1 if the two indices are equal, else 0."""


class Partial(Node):
    """(a, b): the derivative of a by b, unevaluated."""


class Hadamard(Node):
    """A product of vectors, entry by entry."""


class Dot(Node):
    """The scalar product of two vectors."""


class Transposed(Node):
    """The transpose of a matrix."""


class Listing(Node):
    """Entries in a row: a vector as a tuple, or one row of a `Grid`."""


class Grid(Node):
    """A matrix with its entries written out: one `Listing` per row."""


class Repeated(Node):
    """(index, count, body): the body for index = 1 … count, as arguments of the node around it."""


class Summation(Node):
    """(index, count, body): a sum under a Σ. SymPy's printers would take a class named Sum for their own."""


class Applied(Node):
    """(nonlinearity, argument)."""


class Component(Node):
    """(nonlinearity, unit, listing): one output of an activation that reads the whole layer."""


class Dots(Node):
    """Arguments left out in print."""


class Ones(Node):
    """(size): a column of ones. Without a size, it is the dummy input of a batch."""


class Largest(Node):
    """The maximum of its items. Here, an entry outside its tensor is −∞."""


class Wins(Node):
    """(place, largest): 1 if the first of the largest items has that place among them, else 0."""


class Among(Node):
    """(condition, item): the item if the condition holds, or is a tensor's entry other than 0; else −∞."""


class AtMost(Node):
    """(i, j): the condition that one index does not exceed another."""


class Lowest(Node):
    """−∞."""


@dataclass(frozen=True)
class Statement:
    """``lhs = via… = rhs``, for all values of the indices in `over`: pairs of a letter and its count.

    `listed` statements print once for each value, the others once with the letters.
    """

    lhs: Expr
    rhs: Expr
    over: tuple[tuple[Any, Any], ...] = ()
    listed: bool = False
    via: tuple[Expr, ...] = ()
    relation: str = "="

    @property
    def ranges(self) -> dict[sympy.Symbol, Any]:
        """`over`, less the indices that are simply 1."""
        return {index: size for index, size in self.over if isinstance(index, sympy.Symbol)}


# Layers left out of a network of any depth.
GAP = Statement(Dots(), Dots())
