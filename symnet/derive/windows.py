"""A layer that slides a window, as convolution and pooling do: what each output reads, and its equations."""

from dataclasses import dataclass, replace
from typing import Any

from sympy import Expr
from sympy.core.cache import cacheit

from symnet.derive import forward
from symnet.derive.arranging import arranged, flat_products, lettered, term_by_term, with_index_values
from symnet.derive.chain import Convention, Link, link_of
from symnet.derive.differentiate import Gradient, derivative_of, gathered, shares_of
from symnet.derive.writing import written_out
from symnet.model.kinds import Conv, MaxPool, MeanPool
from symnet.model.kinds.windows import Window
from symnet.model.network import Network, layers_of, with_layers
from symnet.model.nodes import Dots, Largest, Minus, Node, Quantity, Statement, Terms
from symnet.model.roles import Role
from symnet.model.tensors import Index

_SPARE_PAIR = {"i": "p", "j": "q"}
POOLS = (MaxPool, MeanPool)
SLIDING = (Conv, *POOLS)
Place = tuple[int, ...]  # along each axis of a channel, from 1


def layers_that_are(net: Network, kinds: tuple[type, ...]) -> list[int]:
    return [k for k, layer in enumerate(layers_of(net), 1) if isinstance(layer.kind, kinds)]


def up_to(net: Network, layer: int) -> Network:
    return with_layers(net, layers_of(net)[:layer])


def _abridged(expr: Expr, most: int) -> Expr:
    """With dots in place of the middle of a long sum or maximum."""
    if not isinstance(expr, Node):
        return expr
    args = [_abridged(arg, most) for arg in expr.args]
    if isinstance(expr, Terms | Largest) and (len(args) > most or Dots() in args):
        head = args[: args.index(Dots())] if Dots() in args else args
        tail = args[-1:] if isinstance(expr, Largest) or not isinstance(args[-1], Quantity) else args[-2:]
        args = [*head[: max(1, min(most - 1 - len(tail), 3))], Dots(), *(t for t in tail if t != Dots())]
    return type(expr)(*args)


@dataclass(frozen=True)
class Sliding:
    link: Link

    @classmethod
    def of(cls, net: Network, layer: int) -> "Sliding":
        return cls(link_of(net, layer))

    @property
    def number(self) -> int:
        return int(self.link.out.layer)

    @property
    def windows(self) -> list[Window]:
        kind: Any = self.link.layer.kind
        return list(kind.windows(self.link.source.dims))

    @property
    def has_kernel(self) -> bool:
        return self.link.layer.has_weights

    @property
    def has_one_channel(self) -> bool:
        return self.link.source.dims[0] == self.link.out.dims[0] == 1

    @property
    def result(self) -> Quantity:
        """What the windows give: the units, unless an activation is still to come."""
        return self.link.out if self.link.sums_are_units else self.link.pre

    def seen(self, output: Place, place: Place) -> Place:
        return tuple(window.seen(i, k) for window, i, k in zip(self.windows, output, place, strict=True))

    @cacheit
    def written(self, output: Place, convention: Convention, most: int | None = None) -> Expr:
        """One entry of the first channel, term by term. Terms in the padding are left out of a sum."""
        total = arranged(self.link.total, convention)
        at = dict(zip(total.lhs.at, (1, *output), strict=True))
        terms = written_out(term_by_term(total.rhs), None if most is None else max(most, 4), at)
        return terms if most is None else _abridged(terms, most)

    def statements(self, convention: Convention) -> list[Statement]:
        """With indices: the windows, and then any activation."""
        return list(forward.index([self.link], replace(convention, split=True)))

    def gradient(self, parameter: Quantity, convention: Convention) -> Statement:
        """Of the kernel or the bias."""
        whole = derivative_of(parameter)
        shares = tuple(own for own in shares_of(self.link.total) if own.left.entry() == whole)
        return self._lettered(arranged(gathered(Gradient(whole, shares)), convention), convention)

    def sent_back(self, convention: Convention) -> Statement:
        """What one output sends to one place of its window. Unless windows overlap, that gets no more."""
        whole = derivative_of(self.link.source)
        (share,) = (own for own in shares_of(self.link.total) if own.left.entry() == whole)
        return self._lettered(arranged(share, convention), convention)

    @property
    def upstream(self) -> Quantity:
        """The loss's derivative by the result."""
        return derivative_of(self.result)

    def _lettered(self, line: Statement, convention: Convention) -> Statement:
        errors = {q: q.as_role(self.upstream.role) for q in line.rhs.atoms(Quantity) if q.role == Role.ERROR}
        line = replace(line, rhs=line.rhs.xreplace(errors))
        if len(self.windows) == 2 and set(convention.reserved) & set("ij"):  # keep row and column a pair
            found = (*line.ranges, *line.rhs.atoms(Index))
            pair = {own: Index(_SPARE_PAIR[own.name], own.size) for own in found if own.name in _SPARE_PAIR}
            line = with_index_values(line, pair)
        line = lettered(line, [self.link], convention)
        is_negated = convention.negative_error and self.upstream.role == Role.ERROR
        return replace(line, rhs=Minus(flat_products(line.rhs)) if is_negated else flat_products(line.rhs))
