"""Exact numbers. A float means the decimal that its ``repr`` shows, so 0.1 is 1/10."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational, Real
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from symnet.model.errors import SymnetError, brief, place

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
else:
    Floats = Any  # importing this module does not yet use NumPy

# The short exponent keeps "1e999999999" from being multiplied out.
_WRITTEN = re.compile(r"[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)")


def exact(value: object) -> Fraction:
    """Read one finite number: an int, a float, a fraction, or text such as ``"1/6"``."""
    try:
        number = None
        if isinstance(value, str | Decimal):
            text = re.sub(r"\s*/\s*", "/", str(value).strip().replace("−", "-"))
            number = Fraction(text) if _WRITTEN.fullmatch(text) else None
        elif isinstance(value, Rational) and not isinstance(value, bool):
            number = Fraction(int(value.numerator), int(value.denominator))
        elif isinstance(value, Real) and not isinstance(value, bool):
            number = Fraction(repr(float(value)))
        if number is not None and math.isfinite(number):
            return number
    except (ValueError, ArithmeticError):
        pass
    raise SymnetError(f"{brief(value)} is not a finite number. Write one such as 2, -0.5 or 1/6.")


@lru_cache(maxsize=4096)
def _as_written(value: float) -> Fraction:
    return Fraction(Decimal(repr(value)))


def as_fraction(number: Any) -> Fraction:
    """A SymPy Rational or Float, exactly."""
    ratio = number if isinstance(number, sympy.Rational) else sympy.Rational(number)
    return Fraction(ratio.p, ratio.q)


def shortest(values: Any) -> Floats:
    """Each float32 among `values` as the short decimal that rounds to it: 0.1, not 0.10000000149011612."""
    with np.errstate(over="ignore"):
        short = np.asarray(values, dtype=np.float32).astype(str).astype(np.float64)
        return np.where(short.astype(np.float32).astype(np.float64) == values, short, values)


@dataclass(frozen=True, eq=False)
class Numbers:
    """An array of exact numbers, held as float64 plus the few entries that no float spells."""

    floats: Floats
    fractions: Mapping[tuple[int, ...], Fraction] = field(default_factory=dict)
    single: bool = False  # every entry is a float32

    def __post_init__(self) -> None:
        self.floats.flags.writeable = False

    @classmethod
    def of(cls, values: Any, what: str) -> "Numbers":
        if isinstance(values, Numbers):
            return values
        if isinstance(values, np.ndarray) and values.dtype.kind == "f" and np.isfinite(values).all():
            return cls(np.array(values, dtype=np.float64, order="C"))
        try:
            cells = np.array(values, dtype=object)
        except ValueError:
            raise SymnetError(f"the rows of {what} differ in length. Make them equal.") from None
        floats, fractions = np.empty(cells.shape), {}
        for at, cell in np.ndenumerate(cells):
            if type(cell) is float and math.isfinite(cell):
                floats[at] = cell
                continue
            if isinstance(cell, list | tuple | np.ndarray):
                raise SymnetError(f"the rows of {what} differ in length. Make them equal.")
            axes = ("row", "column") if len(at) == 2 else ("entry",)
            with place(", ".join([what, *(f"{axis} {i + 1}" for axis, i in zip(axes, at, strict=False))])):
                number = exact(cell)
            floats[at] = float(number)
            if exact(floats[at]) != number:
                fractions[at] = number
        return cls(floats, fractions)

    def exact(self, *at: int) -> Fraction:
        """The entry at these 0-based indices."""
        at = tuple(map(int, at))
        return self.fractions.get(at) or _as_written(self.floats.item(at))

    def reshaped(self, shape: tuple[int, ...]) -> "Numbers":
        if shape == self.floats.shape:
            return self

        def moved(at: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(map(int, np.unravel_index(np.ravel_multi_index(at, self.floats.shape), shape)))

        fractions = {moved(at): value for at, value in self.fractions.items()}
        return Numbers(self.floats.reshape(shape), fractions, self.single)

    def first_rows(self, rows: int) -> "Numbers":
        return Numbers(self.floats[:rows], {at: own for at, own in self.fractions.items() if at[0] < rows})

    def as_single(self, what: str) -> "Numbers":
        with np.errstate(over="ignore"):
            rounded = self.floats.astype(np.float32).astype(np.float64)
        if not np.isfinite(rounded).all():
            raise SymnetError(f"a number in the {what} is too large for float32. Remove the dtype.")
        return Numbers(rounded, single=True)

    def spelled(self, *row: int) -> Floats:
        """The entries, or one row of them, as the shortest decimals that stand for them."""
        return shortest(self.floats[row]) if self.single else self.floats[row]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Numbers)
            and np.array_equal(self.floats, other.floats)
            and (self.fractions, self.single) == (other.fractions, other.single)
        )

    def __hash__(self) -> int:
        return hash(self.floats.shape)


def checked_rate(rate: Any) -> Fraction:
    with place("rate"):
        if (value := exact(rate)) <= 0:
            raise SymnetError(f"{brief(rate)} is not above zero. Give a rate such as 0.1.")
    return value
