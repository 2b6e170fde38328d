"""Whether a line (or hyperplane) separates labelled points, decided in whole numbers.

By Farkas' lemma either it does, or some points of class 1 have the same weighted mean as some of class 0.
The first phase of the simplex method finds those points, or else its dual solution is the line.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symnet.derive.interpret import Array
from symnet.model.errors import TooLarge
from symnet.model.numbers import Numbers

MAX_INPUTS, MAX_NUMBERS = 32, 200_000


@dataclass(frozen=True)
class Verdict:
    line: tuple[Fraction, ...] | None  # the weights, then the bias
    multipliers: dict[int, int]  # by point: how often to add its inequality to reach a contradiction


def decide(x: Numbers, labels: list[int]) -> Verdict:
    points, inputs = x.floats.shape
    if inputs > MAX_INPUTS or x.floats.size > MAX_NUMBERS:
        raise TooLarge(
            f"separability is decided for up to {MAX_INPUTS} inputs and {MAX_NUMBERS:,} numbers. Use fewer."
        )
    if len(set(labels)) == 1:
        return Verdict((*[Fraction(0)] * inputs, Fraction(2 * labels[0] - 1)), {})
    exact = [[*(x.exact(e, j) for j in range(inputs)), Fraction(1)] for e in range(points)]
    scale = math.lcm(*{value.denominator for row in exact for value in row})
    signed = np.array(
        [[int(v * scale) * (2 * label - 1) for v in row] for row, label in zip(exact, labels, strict=True)],
        dtype=object,
    )
    basis, inverse, dual = _phase_one(np.column_stack([signed, np.ones(points, dtype=object)]))
    if dual[-1] > 0:
        return Verdict(_simplest(-dual[:-1], signed), {})
    found = {point: inverse[r, -1] for r, point in enumerate(basis) if point is not None and inverse[r, -1]}
    return Verdict(None, {point: found[point] // math.gcd(*found.values()) for point in sorted(found)})


def _phase_one(columns: Array) -> tuple[list[int | None], Array, Array]:
    """Seeks λ ≥ 0 with Σ λ·column = (0, …, 0, 1). `inverse` is the basis's inverse times its determinant."""
    size = columns.shape[1]
    basis: list[int | None] = [None] * size  # None is an artificial variable
    inverse, determinant = np.eye(size, dtype=int).astype(object), 1
    while True:
        dual = sum((inverse[r] for r in range(size) if basis[r] is None), np.zeros(size, dtype=object))
        gains = columns @ dual
        entering = int(gains.argmax())
        if dual[-1] == 0 or gains[entering] <= 0:
            return basis, inverse, dual
        column = inverse @ columns[entering]
        # The lexicographic ratio test never cycles.
        r = min(
            (r for r in range(size) if column[r] > 0),
            key=lambda r: [Fraction(v, column[r]) for v in inverse[r, ::-1]],
        )
        kept = inverse[r].copy()
        inverse = (inverse * column[r] - np.outer(column, kept)) // determinant
        inverse[r], determinant, basis[r] = kept, column[r], entering


def _simplest(line: Array, signed: Array) -> tuple[Fraction, ...]:
    """The line rounded to the fewest digits at which it still has every point strictly on its side."""
    largest = max(abs(value) for value in line[:-1])
    for size in (1, 2, 3, 4, 5, *(10**n for n in range(1, 30))):
        rounded = np.array([round(Fraction(value * size, largest)) for value in line], dtype=object)
        if (signed @ rounded > 0).all():
            return tuple(Fraction(value, size if size > 5 else 1) for value in rounded)
    return tuple(Fraction(value, largest) for value in line)
