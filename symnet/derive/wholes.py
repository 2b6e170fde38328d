"""From an index equation to one of whole vectors and matrices, where it has such a form."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Expr, Symbol

from symnet.derive.arranging import flat_products
from symnet.derive.chain import Convention
from symnet.derive.matrices import Matrices, as_letter
from symnet.derive.matrices import NoMatrixForm as NoMatrixForm
from symnet.model import nodes
from symnet.model.nodes import Factors, Grid, Listing, Quantity, Repeated, Statement, Summation
from symnet.model.tensors import Index, entries_in, free_indices, is_plain

UNIT, SOURCE = Symbol("unit"), Symbol("source")  # written out, so never printed


def times(weights: Expr, source: Expr, convention: Convention) -> Expr:
    return Factors(source, weights) if convention.rows else Factors(weights, source)


def grid(whole: Quantity, transposed: bool) -> Expr:
    """A vector as a column, or a matrix with a row for each value of its first index; or the transpose."""
    if all(size == 1 for size in whole.dims):
        return whole.entry(*whole.dims)
    entry = whole.entry(*(UNIT, SOURCE)[: len(whole.dims)])
    down, across = (UNIT, whole.dims[0]), (SOURCE, (*whole.dims, 1)[1])
    if transposed:
        down, across = across, down
    return Grid(Repeated(*down, Listing(Repeated(*across, entry))))


@dataclass(frozen=True)
class Wholes:
    """`write` gives a whole vector or matrix as it prints; with True, transposed."""

    convention: Convention
    write: Callable[[Quantity, bool], Expr]

    @classmethod
    def as_letters(cls, convention: Convention) -> "Wholes":
        return cls(convention, as_letter)

    @classmethod
    def with_entries(cls, convention: Convention) -> "Wholes":
        convention = replace(convention, dot=False)
        return cls(convention, lambda whole, flip: grid(whole, convention.transposes(whole) != flip))

    def statement(self, given: Statement) -> Statement:
        left = given.lhs
        if self.convention.has_tokens and not all(q.is_flat for q in (left, *entries_in(given.rhs))):
            return Matrices(self.convention.transposes, self.write).statement(given)
        indexed = (q for q in (left, *entries_in(given.rhs)) if _has_indices(q))
        if not left.at or not all(q.is_flat and is_plain(q) for q in indexed):
            raise NoMatrixForm
        right = self._vector(given.rhs, *left.at) if len(left.at) == 1 else self._matrix(given.rhs, left)
        return Statement(self._plain(left), right, relation=given.relation)

    def _plain(self, entry: Quantity) -> Expr:
        return self.write(entry.entry(), False)

    def _vector(self, expr: Expr, i: Index) -> Expr:
        if i not in free_indices(expr):
            raise NoMatrixForm
        match expr:
            case Quantity(at=(_,)):
                return self._plain(expr)
            case nodes.Terms() | nodes.Minus():
                return type(expr)(*(self._vector(arg, i) for arg in expr.args))
            case nodes.Applied():
                return nodes.Applied(expr.args[0], self._vector(expr.args[1], i))
            case nodes.Component():
                return nodes.Applied(expr.args[0], self._plain(*entries_in(expr)))
            case Summation():
                return self._matrix_times_vector(expr, i)
            case Factors():
                return self._product(expr.args, i)
        raise NoMatrixForm

    def _product(self, factors: tuple[Expr, ...], i: Index) -> Expr:
        *first, last = factors
        if isinstance(last, nodes.Terms) and not all(i in free_indices(term) for term in last.args):
            return nodes.Terms(*(self._vector(_multiplied(first, term), i) for term in last.args))
        scalars = [self._scalar(factor) for factor in factors if i not in free_indices(factor)]
        vectors = [self._vector(factor, i) for factor in factors if i in free_indices(factor)]
        if i.size == 1:
            return flat_products(Factors(*scalars, *vectors))
        product = nodes.Hadamard(*vectors) if len(vectors) > 1 else vectors[0]
        return Factors(*scalars, product) if scalars else product

    def _scalar(self, expr: Expr) -> Expr:
        if not any(q.at for q in entries_in(expr)):
            return expr
        j, factors = _sum_of_products(expr)
        if any(factor.at != (j,) for factor in factors):
            raise NoMatrixForm
        return nodes.Dot(*map(self._plain, factors))

    def _matrix_times_vector(self, expr: Expr, i: Index) -> Expr:
        j, (matrix, vector) = _sum_of_products(expr)
        if vector.at != (j,) or set(matrix.at) != {i, j}:
            raise NoMatrixForm
        convention, whole, receives = self.convention, matrix.entry(), matrix.at[0] == i
        if receives and convention.is_vector(whole) and j.size != 1:
            return nodes.Dot(whole, self._plain(vector))
        as_it_stands = receives == (convention.transposes(whole) == convention.rows)
        return times(self.write(whole, not as_it_stands), self._plain(vector), convention)

    def _matrix(self, expr: Expr, left: Quantity) -> Expr:
        if isinstance(expr, Quantity) and expr.at == left.at:
            return self._plain(expr)
        if isinstance(expr, nodes.Terms | nodes.Minus):
            return type(expr)(*(self._matrix(arg, left) for arg in expr.args))
        if not isinstance(expr, Factors) or not all(isinstance(arg, Quantity) for arg in expr.args):
            raise NoMatrixForm
        scalars, factors = [q for q in expr.args if not q.at], [q for q in expr.args if q.at]
        if len(factors) == 1:
            return Factors(*scalars, self._matrix(factors[0], left))
        if [factor.at for factor in factors] != [(index,) for index in left.at]:
            raise NoMatrixForm
        receiver, sender = (factor.entry() for factor in factors)
        return Factors(*scalars, *self._outer(receiver, sender, left.entry()))

    def _outer(self, receiver: Quantity, sender: Quantity, like: Quantity) -> tuple[Expr, Expr]:
        """The two vectors, as the factors of a product that is shaped `like` the weights."""
        convention = self.convention
        if convention.is_vector(like):
            return self.write(receiver, False), self.write(sender, False)
        first, second = (sender, receiver) if convention.sender_first else (receiver, sender)
        return self.write(first, convention.rows), self.write(second, not convention.rows)


def _has_indices(q: Quantity) -> bool:
    return bool(free_indices(q))


def _multiplied(factors: list[Expr], term: Expr) -> Expr:
    if isinstance(term, nodes.Minus):
        return nodes.Minus(_multiplied(factors, term.args[0]))
    return Factors(*factors, term)


def _sum_of_products(expr: Expr) -> tuple[Index, tuple[Quantity, ...]]:
    """The index of a Σ over the product of two entries, and those."""
    factors = expr.args[2].args if isinstance(expr, Summation) and isinstance(expr.args[2], Factors) else ()
    if len(factors) != 2 or not all(isinstance(factor, Quantity) for factor in factors):
        raise NoMatrixForm
    return expr.args[0], factors
