"""The least-squares fit of one linear unit, from its normal equations, exactly."""

from dataclasses import dataclass

import numpy as np
import sympy

from symnet.model.errors import SymnetError, TooLarge
from symnet.model.network import Network
from symnet.model.numbers import Numbers

MAX_INPUTS, MAX_NUMBERS = 12, 100_000


@dataclass(frozen=True)
class Fit:
    """``matrix · (weights, bias) = right`` says that each derivative of the squared error is zero."""

    matrix: sympy.Matrix
    right: sympy.Matrix
    network: Network


def least_squares(x: Numbers, y: Numbers) -> Fit:
    points, inputs = x.floats.shape
    if inputs > MAX_INPUTS or x.floats.size > MAX_NUMBERS:
        raise TooLarge(
            f"an exact fit takes up to {MAX_INPUTS} inputs and {MAX_NUMBERS:,} numbers. Use symnet.train."
        )
    design = np.array([[*(x.exact(e, j) for j in range(inputs)), 1] for e in range(points)], dtype=object)
    targets = np.array([y.exact(e, 0) for e in range(points)], dtype=object)
    matrix, right = sympy.Matrix(design.T @ design), sympy.Matrix(design.T @ targets)
    if matrix.rank() <= inputs:
        raise SymnetError(
            "many lines fit these points equally well. Give points whose inputs vary independently."
        )
    *weights, bias = matrix.LUsolve(right)
    return Fit(matrix, right, Network([inputs, 1], ["linear"], [[weights]], [[bias]]))
