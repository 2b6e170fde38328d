"""The functions that a document need not define."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from hashlib import blake2b

import sympy

from symnet.derive.slopes import derivative
from symnet.model.activations import BUILT_IN, Activation, Z
from symnet.proofreading.grids import Grid, filled
from symnet.proofreading.tape import Scalar, Tape

Curve = Callable[[float], tuple[float, float]]  # its value and its slope

_ELEMENTARY = {
    "exp": sympy.exp,
    "log": sympy.log,
    "sqrt": sympy.sqrt,
    "abs": sympy.Abs,
    "sign": sympy.sign,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tan": sympy.tan,
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "sech": lambda z: 1 / sympy.cosh(z),
}
# An activation with a setting is left to the document to define.
CURVES = {*_ELEMENTARY, *(name for name, kind in BUILT_IN.items() if not (kind.parameter or kind.equation))}
CURVES.remove("linear")  # in notes, that is a layer
_SPELLINGS = {"ln": "log", "sgn": "sign", "sig": "sigmoid", "sigm": "sigmoid", "logistic": "sigmoid"}


def usual_name(name: str) -> str:
    return _SPELLINGS.get(name.lower(), name.lower())


@cache
def _curve(name: str) -> Curve:
    """From the definition and the derivative that symnet's own networks use."""
    activation = Activation(name, _ELEMENTARY.get(name))
    curve: Curve = sympy.lambdify(Z, (activation(Z), derivative(activation)), "math")
    return curve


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
    return applied(tape, name, _curve(name), z)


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
