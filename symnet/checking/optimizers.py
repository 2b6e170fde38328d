"""What is said of optimisers, held against runs of them."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from sympy import Expr

from symnet.checking.formulas import value_of
from symnet.checking.warrant import CLAIM, Number, Warrant, require, require_close
from symnet.model.nodes import Statement
from symnet.model.numbers import Floats, as_fraction
from symnet.model.optimizers import RATE, Optimizer, optimizer_for
from symnet.numeric.stepping import Stepper, path_of

_NEAR = Fraction(1, 1000)  # of a limit: the rates that are tried on either side of it


def confirmed(exact: Fraction, found: float, what: str) -> Number:
    """An exact number, which a run gives in floating point."""
    require_close(found, exact, what)
    return Number(exact, CLAIM)


def on_parabola(rate: Fraction, curvature: Fraction, steps: int) -> Floats:
    """The parameter under gradient descent, from 1."""
    return path_of(optimizer_for("sgd", rate=rate), lambda w: float(curvature) * w, [1], steps)[:, 0]


def stable_limit(limit: Fraction, curvature: Fraction) -> Number:
    """Gradient descent nears the minimum at a rate just below it, and leaves it at one just above."""
    below, above = (abs(on_parabola(limit * (1 + side), curvature, 3)[-1]) for side in (-_NEAR, _NEAR))
    require(below < 1 < above, "gradient descent converges up to the largest stable rate, and no further")
    return Number(limit, CLAIM)


def bound_holds(bound: Statement, letter: Expr, curvatures: Sequence[Fraction]) -> Warrant:
    """`bound` says which rates are stable, by the `letter` for the curvature."""
    require(bound.lhs == RATE and bound.relation == "<", "the stable rates are those below a limit")
    for curvature in curvatures:
        stable_limit(as_fraction(value_of(bound.rhs, {letter: curvature})), curvature)
    return CLAIM


def fed(optimizer: Optimizer, gradients: Sequence[float]) -> dict[Expr, Floats]:
    """The parameter, from 0, and what the optimiser keeps, after each of these gradients."""
    stepper = Stepper(optimizer, np.zeros(1))
    states = []
    for gradient in gradients:
        stepper.step(np.array([gradient], dtype=float))
        states.append([values[0] for values in stepper.state.values()])
    return dict(zip(stepper.state, np.transpose(states), strict=True))


def crossings(values: Floats) -> int:
    """How often they change sign."""
    return int((values[1:] * values[:-1] < 0).sum())


def travel(values: Floats) -> float:
    """The whole way, to and fro."""
    return float(np.abs(np.diff(values)).sum())
