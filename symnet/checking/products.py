"""Printed matrices and their products, entry by entry and with their shapes."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.dots import visible
from symnet.checking.warrant import CLAIM, Warrant, require, require_close
from symnet.checking.worked import require_redoable
from symnet.derive.ordinary import calculated
from symnet.model.network import Network, layers_of
from symnet.model.nodes import Dots, Factors, Grid, Statement, Terms
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.report import Tally
from symnet.numeric.trace import trace
from symnet.typeset.lower import Lowering

A, B, C = sympy.symbols(r"\mathbf{A} \mathbf{B} \mathbf{C}")
Named = Mapping[Expr, Numbers]  # the matrices A and B


def _require_grid(grid: Expr, shape: Sequence[int], entry: Callable[[int, int], Any], what: str) -> None:
    require(isinstance(grid, Grid), what)
    for i, row in visible(grid.args, shape[0], what):
        for j, found in visible(row.args, shape[1], what):
            expected = sympy.Rational(entry(i, j))
            require(abs(found - expected) <= (0 if found.is_Rational else abs(expected) / 10**12), what)


def _cell(a: Numbers, b: Numbers, i: int, j: int) -> Any:
    return sum(a.exact(i, k) * b.exact(k, j) for k in range(len(b.floats)))


def value_holds(a: Numbers, b: Numbers, product: sympy.MatrixBase) -> None:
    scale = max(1, (np.abs(a.floats) @ np.abs(b.floats)).max())
    found = np.array(product / sympy.Rational(scale), dtype=float)
    require_close(found, a.floats @ b.floats / scale, "the matrix product agrees with NumPy")


def product_holds(statement: Statement, named: Named) -> Warrant:
    """``name = matrix × matrix = matrix``, where C is A B."""
    what = "the printed matrices multiply to the printed product"
    a, b = (named[name] for name in ((A, B) if statement.lhs == C else statement.lhs.args))
    (factors,) = statement.via
    require(isinstance(factors, Factors) and len(factors.args) == 2, what)
    require(a.floats.shape[1] == b.floats.shape[0], what)
    for grid, numbers in zip(factors.args, (a, b), strict=True):
        _require_grid(grid, numbers.floats.shape, numbers.exact, what)
    _require_grid(statement.rhs, (len(a.floats), b.floats.shape[1]), lambda i, j: _cell(a, b, i, j), what)
    return CLAIM


def cell_holds(statement: Statement, named: Named, lowering: Lowering) -> Warrant:
    """``cᵢⱼ = products = their values = their sum``. The name says which row and column."""
    what, a, b = "each cell is its row times its column", named[A], named[B]
    i, j = (
        int(n) - 1 for n in re.findall(r"\d+" if "," in statement.lhs.name else r"\d", statement.lhs.name)
    )
    require(i < len(a.floats) and j < b.floats.shape[1], what)
    require(statement.rhs == sympy.Rational(_cell(a, b, i, j)), what)
    for side in statement.via:
        require(isinstance(side, Terms), what)
        for k, term in visible(side.args, len(b.floats), what):
            pair = sympy.Rational(a.exact(i, k)), sympy.Rational(b.exact(k, j))
            require(calculated(term) == pair[0] * pair[1] and (term.is_Number or term.args == pair), what)
        if not side.has(Dots):
            require_redoable(side, statement.rhs, lowering)
    return CLAIM


def products_differ(first: Expr, second: Expr, named: Named) -> Warrant:
    one, other = (named[own.args[0]].floats @ named[own.args[1]].floats for own in (first, second))
    require(one.shape != other.shape, "the two products differ in shape")
    return CLAIM


def shapes_multiply(*shapes: tuple[int | str, int | str]) -> Warrant:
    """The shapes of two factors and of their product. A letter stands for any size."""
    a, b, c = (tuple(n if isinstance(n, int) else ord(n) for n in shape) for shape in shapes)
    require(a[1] == b[0] and (np.zeros(a) @ np.zeros(b)).shape == c, "the shapes of a product fit")
    return CLAIM


def require_collapsed(linear: Network, single: Network) -> None:
    x, last = np.random.default_rng(0).uniform(-1, 1, (1, linear.sizes[0])), len(linear.sizes) - 1
    found, tally = trace(linear, x, carry=True), Tally()
    tally.add(
        trace(single, x).values[Role.PRE, 1], found.values[Role.PRE, last], found.sizes[Role.PRE, last], ""
    )
    require(tally.check("", "").ok, "the collapsed layer equals the linear layers")


def collapsed_numbers_hold(grids: Sequence[Expr], single: Network, rows: bool) -> Warrant:
    """The printed weights, and any bias, are those of the `single` layer."""
    what, (layer,) = "the printed matrix is the collapsed layer's", layers_of(single)
    for grid, numbers in zip(grids, filter(None, (layer.weights, layer.bias)), strict=True):

        def entry(i: int, j: int, numbers: Numbers = numbers) -> Any:
            unit, source = (j, i) if rows else (i, j)
            return numbers.exact(*(unit, source)[: numbers.floats.ndim])

        shape = numbers.floats.reshape(layer.units, -1).shape
        if grid.is_Number:
            require_close(grid, numbers.floats, what)
        else:
            _require_grid(grid, shape[::-1] if rows else shape, entry, what)
    return Warrant(claims=len(grids))
