"""What the questions on one layer by hand share: small arrays, lines of arithmetic, and a second opinion."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
import sympy

from symnet.checking.warrant import DEFINITION, Number, close, given
from symnet.documents.exercises.question import rounded
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import Subject
from symnet.model.kinds import LayerKind
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of, sequential
from symnet.model.nodes import Grid, Listing
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.trace import trace
from symnet.typeset import tree

_HALF_A_PLACE = 5.1e-5


def first_of(net: Network, *kinds: type[LayerKind]) -> tuple[Number, Layer]:
    """The first such layer, after its number."""
    return next((given(k), own) for k, own in enumerate(layers_of(net), 1) if isinstance(own.kind, kinds))


def has_kind(net: Network, *kinds: type[LayerKind]) -> bool:
    return any(isinstance(layer.kind, kinds) for layer in layers_of(net))


def computed(layer: LayerKind, x: Floats, role: Role = Role.PRE) -> Floats:
    """By the code that is compiled from the layer's equations."""
    return trace(sequential(x.shape, [layer]), x.reshape(1, -1).astype(float)).values[role, 1][..., 0]


def exactly(values: Any) -> list[Fraction]:
    return [rounded(value) for value in np.ravel(np.array(values, dtype=object))]


def array(s: Subject, values: Floats) -> Inline:
    """Given numbers: a matrix, or a list."""
    if values.ndim == 1:
        return inline(
            tree.Fence("()", tree.joined((_plain(s, n) for n in exactly(values)), tree.COMMA)), DEFINITION
        )
    rows = (Listing(*map(sympy.Rational, exactly(row))) for row in values)
    return inline(s.lowering().lower(Grid(*rows)), DEFINITION)


def _plain(s: Subject, value: Fraction) -> tree.Node:
    return s.number(given(value))[0]


def _factor(s: Subject, value: Fraction, opens: bool) -> tree.Node:
    return tree.Fence("()", _plain(s, value)) if value < 0 and not opens else _plain(s, value)


def result(s: Subject, left: tree.Node, value: float | Fraction, expected: float) -> tuple[Inline, Fraction]:
    """``left = value``, and the rounded value that is carried on."""
    carried = rounded(value)
    error = _HALF_A_PLACE / max(1, abs(expected))
    warrant = close(float(carried), expected, "a line of a worked solution is right", error).warrant
    sign = tree.EQUALS if abs(float(carried) - float(value)) < 1e-12 else tree.APPROX
    return inline(tree.row(left, sign, _plain(s, carried)), warrant), carried


def sum_of(s: Subject, terms: Sequence[Sequence[Any]], over: Any = None) -> tuple[Inline, Fraction]:
    """Products of numbers, added up and worked out. `over` is what divides the sum, and that as it prints."""
    products = [exactly(term) for term in terms]
    written = [
        tree.joined((_factor(s, own, opens=not n and not m) for m, own in enumerate(term)), tree.CDOT)
        for n, term in enumerate(products)
    ]
    left, value = tree.joined(written, tree.PLUS), sum(map(prod, products), Fraction())
    expected = float(np.sum([np.prod(np.array(term, dtype=float)) for term in terms]))
    if over is None:
        return result(s, left, value, expected)
    left = tree.row(tree.Fence("()", left) if len(terms) > 1 else left, tree.Sign("/"), over[1])
    return result(s, left, value / over[0], expected / float(over[0]))


def divisor(s: Subject, value: Any) -> tuple[Fraction, tree.Node]:
    return rounded(value), _plain(s, rounded(value))


def root_of(s: Subject, *factors: Any) -> tuple[float, tree.Node]:
    inside = tree.joined((_plain(s, own) for own in exactly(factors)), tree.CDOT)
    return float(prod(factors)) ** 0.5, tree.Root(inside)
