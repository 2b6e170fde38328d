"""Straight lines: a boundary, separating inequalities, normal equations, and a ReLU function's pieces."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from operator import mul
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.warrant import CLAIM, DEFINITION, Number, Warrant, equal, require, require_close
from symnet.derive.ordinary import calculated
from symnet.derive.pieces import Piece, sampled
from symnet.derive.writing import Lookup, written_out
from symnet.model.network import Network
from symnet.model.nodes import Quantity, Statement
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled


def _drawing(leaf: Lookup, drawn: dict[Quantity, Expr]) -> Lookup:
    """Whatever has no number gets a random one."""
    rng = np.random.default_rng(0)
    return lambda q: (
        leaf(q) if leaf(q) is not q else drawn.setdefault(q, sympy.Integer(rng.integers(1, 10**6)))
    )


def boundary_holds(total: Expr, solution: Statement, leaf: Lookup) -> Warrant:
    """``total = 0`` defines the boundary, and the solution put back into it must make it true."""
    drawn: dict[Quantity, Expr] = {}
    number = _drawing(leaf, drawn)
    drawn[solution.lhs] = calculated(solution.rhs, number)
    require(calculated(written_out(total, None, {}), number) == 0, "the solved boundary makes the sum zero")
    return CLAIM


def sign_holds(inequality: Statement, leaf: Lookup) -> Warrant:
    difference = calculated(inequality.lhs, leaf) - calculated(inequality.rhs, leaf)
    require(difference > 0 if inequality.relation == ">" else difference < 0, "a weight has the stated sign")
    return CLAIM


def class_one_is_larger(total: Expr, variable: Quantity, leaf: Lookup) -> bool:
    """Whether the sum grows with the input."""
    number, expr = _drawing(leaf, {}), written_out(total, None, {})
    return bool(calculated(expr, lambda q: number(q) + int(q == variable)) > calculated(expr, number))


def _require_combination(expr: Expr, numbers: Sequence[Fraction], what: str) -> None:
    """`expr` is Σ number × weight, with the bias last."""
    drawn = [int(n) for n in np.random.default_rng(0).integers(1, 10**6, len(numbers))]
    found = calculated(expr, lambda q: sympy.Integer(drawn[q.at[1] - 1 if q.role == Role.WEIGHT else -1]))
    require(found == sympy.Rational(sum(map(mul, numbers, drawn))), what)


def demand_holds(inequality: Statement, point: Sequence[Fraction], label: int) -> Warrant:
    """What a point, with a 1 after its inputs, asks of the weights. A sum of points asks the sum."""
    what = "each inequality is what its points demand"
    _require_combination(inequality.lhs, point, what)
    require(inequality.rhs == 0 and inequality.relation == (">" if label else "≤"), what)
    return CLAIM


def separation_holds(
    inequality: Statement, leaf: Lookup, points: Sequence[Any], labels: Sequence[int]
) -> Warrant:
    what, total = "the line separates the classes", written_out(inequality.lhs, None, {})

    def at(point: Sequence[int]) -> Fraction:
        value = calculated(
            total, lambda q: sympy.Integer(point[q.at[0] - 1]) if q.role == Role.UNIT else leaf(q)
        )
        return Fraction(value.p, value.q)

    inputs = len(points[0]) - 1
    bias = at([0] * inputs)
    line = [*(at(axis) - bias for axis in np.eye(inputs, dtype=int).tolist()), bias]
    sides = (sum(map(mul, line, point)) for point in points)
    require(inequality.relation == ">" and inequality.rhs == 0, what)
    require(all(z > 0 if label else z < 0 for z, label in zip(sides, labels, strict=True)), what)
    return CLAIM


def fit_holds(equations: Sequence[Statement], fitted: Network, x: Floats, y: Floats) -> Warrant:
    """Each normal equation is a derivative of the squared error, and the fit is NumPy's."""
    design, what = np.column_stack([x, np.ones(len(x))]), "the normal equations are those of the data"
    expected = design @ np.linalg.lstsq(design, y, rcond=None)[0]
    require_close(Compiled(fitted)(x), expected, "the fit has the least squared error", 1e-6)
    drawn = np.random.default_rng(0).integers(1, 100, (design.shape[1],))
    require(len(equations) == len(drawn), what)
    for equation, column in zip(equations, design.T, strict=True):
        left = calculated(
            equation.lhs, lambda q: sympy.Integer(drawn[q.at[1] - 1 if q.role == Role.WEIGHT else -1])
        )
        size = max(1, np.abs(column) @ (np.abs(design) @ drawn + np.abs(y.ravel())))
        require_close(
            [left / size, equation.rhs / size],
            [column @ design @ drawn / size, column @ y.ravel() / size],
            what,
        )
    return Warrant(claims=len(equations))


def _inside(start: Any, end: Any) -> Floats:
    start = start if math.isfinite(start) else min(end, 0) - 3
    end = end if math.isfinite(end) else max(start, 0) + 3
    return np.array([float(start + (end - start) * share / 4) for share in (0, 1, 3, 4)])


def piece_holds(formula: Expr, start: Any, end: Any, compiled: Compiled, output: int) -> None:
    """Against the compiled network, at both ends and inside."""
    at = _inside(start, end)
    scale = max(1, np.abs(at).max())
    found = [float(calculated(formula, lambda _, x=x: sympy.Rational(x))) / scale for x in at]  # type: ignore[misc]
    require_close(found, compiled(at)[:, output - 1] / scale, "each piece agrees with the network", 1e-7)


def pieces_hold(cases: Sequence[tuple[Expr, Any, Any]], net: Network, output: int) -> Warrant:
    """Each case is a formula, its start and its end."""
    compiled = Compiled(net)
    for formula, start, end in cases:
        piece_holds(formula, start, end, compiled, output)
    return CLAIM


def joints(found: Sequence[Any], pieces: Sequence[Piece], net: Network) -> Number:
    """The places where the slope changes, among pieces that agree with the compiled network."""
    at = np.array([_inside(piece.start, piece.end) for piece in pieces])
    slopes, intercepts = np.array([(piece.slope, piece.intercept) for piece in pieces], dtype=float).T
    scale = np.maximum(1, np.abs(at).max(axis=1, keepdims=True))
    expected = Compiled(net)(at.ravel())[:, 0].reshape(at.shape)
    lines = slopes[:, None] * at + intercepts[:, None]
    require_close(lines / scale, expected / scale, "each piece agrees with the network", 1e-7)
    bends = [left.end for left, right in pairwise(pieces) if left.slope != right.slope]
    return equal(list(found), bends, "the joints are where the slope changes")


def function_holds(formula: Expr, function: Callable[[float], Any]) -> Warrant:
    points = [sympy.Rational(n, 7) for n in range(1, 4)]
    found = [formula.xreplace(dict.fromkeys(formula.atoms(Quantity), x)) for x in points]
    require_close(found, [function(float(x)) for x in points], "the printed function is the one approximated")
    return DEFINITION


def largest_error(found: float, function: Callable[[float], Any], x: Floats, units: int) -> Number:
    """Against NumPy's own interpolation, on the grid `x`."""
    truth, between = np.array([sampled(function, value) for value in x.tolist()]), (len(x) - 1) // units
    expected = np.abs(np.interp(x, x[::between], truth[::between]) - truth).max()
    size = max(1, np.abs(truth).max())
    require_close(found / size, expected / size, "the largest error is that of the interpolation", 2e-6)
    return Number(found, CLAIM, exact=not found)
