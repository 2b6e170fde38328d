"""The functions that a document need not define."""

import math
from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b

from symnet.proofreading.grids import Grid, filled
from symnet.proofreading.tape import Scalar, Tape

Curve = Callable[[float], tuple[float, float]]  # its value and its slope


def _sigmoid(z: float) -> tuple[float, float]:
    value = (1 + math.tanh(z / 2)) / 2 if z < -30 else 1 / (1 + math.exp(-z))
    return value, value * (1 - value)


CURVES: dict[str, Curve] = {
    "exp": lambda z: (math.exp(z), math.exp(z)),
    "log": lambda z: (math.log(z), 1 / z),
    "sqrt": lambda z: (math.sqrt(z), 0.5 / math.sqrt(z) if z else 0.0),
    "abs": lambda z: (abs(z), math.copysign(1, z)),
    "sign": lambda z: (math.copysign(1, z) if z else 0.0, 0.0),
    "sin": lambda z: (math.sin(z), math.cos(z)),
    "cos": lambda z: (math.cos(z), -math.sin(z)),
    "tan": lambda z: (math.tan(z), 1 / math.cos(z) ** 2),
    "sinh": lambda z: (math.sinh(z), math.cosh(z)),
    "cosh": lambda z: (math.cosh(z), math.sinh(z)),
    "sech": lambda z: (1 / math.cosh(z), -math.tanh(z) / math.cosh(z)),
    "tanh": lambda z: (math.tanh(z), 1 / math.cosh(z) ** 2),
    "sigmoid": _sigmoid,
    "relu": lambda z: (max(z, 0.0), float(z > 0)),
    "step": lambda z: (float(z > 0), 0.0),
    "softplus": lambda z: (math.log1p(math.exp(z)), _sigmoid(z)[0]),
}
_SPELLINGS = {"ln": "log", "sgn": "sign", "sig": "sigmoid", "sigm": "sigmoid", "logistic": "sigmoid"}


def usual_name(name: str) -> str:
    return _SPELLINGS.get(name.lower(), name.lower())


@lru_cache(maxsize=100_000)
def drawn(*key: object) -> float:
    """A number from 0 to 1 that looks random, and depends only on the key."""
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=4).digest()) / 2**32


def arbitrary_curve(name: object) -> Curve:
    """A smooth function between 0 and 1 that obeys no identity."""
    shift, pace = drawn(name, "shift"), 0.6 + drawn(name, "pace")

    def curve(z: float) -> tuple[float, float]:
        return 0.5 + 0.4 * math.sin(pace * z + shift), 0.4 * pace * math.cos(pace * z + shift)

    return curve


def applied(tape: Tape, name: object, curve: Curve, z: Scalar) -> Scalar:
    value, slope = curve(z.value)
    tape.has_kinks |= name in ("relu", "abs", "sign")
    return tape.made(name, value, ((z, slope),))


def known(tape: Tape, name: str, z: Scalar) -> Scalar:
    return applied(tape, name, CURVES[name], z)


def softmax(tape: Tape, z: Grid, by_rows: bool) -> Grid:
    """Of a vector, or of each column or row of a matrix."""
    if z.rows == 1 < z.columns or (by_rows and z.rank == 2):
        return softmax(tape, z.transposed(), by_rows=False).transposed()
    powers = z.mapped(lambda entry: known(tape, "exp", entry))
    totals = [tape.add([powers.at(row, column) for row in range(z.rows)]) for column in range(z.columns)]
    return filled(*z.shape, lambda row, column: tape.divide(powers.at(row, column), totals[column]))


def arbitrary_number(tape: Tape, name: object, arguments: list[Scalar]) -> Scalar:
    """A function of many numbers that obeys no identity."""
    terms = [applied(tape, (name, n), arbitrary_curve((name, n)), z) for n, z in enumerate(arguments)]
    return applied(tape, name, arbitrary_curve(name), tape.add(terms))
