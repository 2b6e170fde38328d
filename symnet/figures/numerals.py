"""One format for all the numbers of a diagram."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import floor

from sympy import Float

from symnet.figures.scene import Label
from symnet.model.numbers import as_fraction
from symnet.typeset import tree
from symnet.typeset.numbers import shown_value

_MORE_DECIMALS = 2  # that small numbers may add
_LARGEST = 10**7
_MAY_VANISH = 0.15  # the share of the numbers that may round to 0.00


def _decimals(sizes: Sequence[Fraction], digits: int) -> int | None:
    """For sizes that are not 0. None if they need powers of ten."""
    if any(size >= _LARGEST for size in sizes):
        return None
    if all((size * 10 ** (digits + 1)).denominator == 1 for size in sizes):
        return digits + 1
    for decimals in (digits, digits + 1):
        if all(2 * size * 10**decimals >= 1 for size in sizes):
            return decimals
    for decimals in range(digits, digits + _MORE_DECIMALS + 1):
        if sum(size * 10**decimals < 1 for size in sizes) <= _MAY_VANISH * len(sizes):
            return decimals
    return None


def _fixed(size: Fraction, decimals: int, exact: bool) -> tuple[tree.Node, Fraction]:
    """Only a rounded number ends in zeros, so 0.00 is small and 0 is zero."""
    steps = floor(size * 10**decimals + Fraction(1, 2))
    whole, part = divmod(steps, 10**decimals)
    text, shown = f"{whole}.{part:0{decimals}}", Fraction(steps, 10**decimals)
    return tree.Digits(text.rstrip("0").rstrip(".") if exact and shown == size else text), shown


def _scientific(size: Fraction, digits: int) -> tuple[tree.Node, Fraction]:
    if not size:
        return tree.Digits("0"), size
    mantissa, exponent = f"{shown_value(size, digits, exact=False):.{digits - 1}e}".split("e")
    raised = tree.row(*[tree.NEGATIVE] * (int(exponent) < 0), tree.Digits(str(abs(int(exponent)))))
    power = tree.Script(tree.Digits("10"), sup=raised)
    shown = Fraction(Decimal(f"{mantissa}e{exponent}"))
    return tree.row(tree.Digits(mantissa), tree.Sign("×", "tight"), power), shown


def write_numbers(labels: Sequence[Label], digits: int) -> bool:
    """Append to each label its number, if it has one. True if any is rounded."""
    numbers = {label: as_fraction(label.number) for label in labels if label.number is not None}
    decimals = _decimals([abs(number) for number in numbers.values() if number], digits)
    rounded = False
    for label, number in numbers.items():
        exact = not number or not isinstance(label.number, Float)
        size = abs(number)
        node, shown = _scientific(size, digits) if decimals is None else _fixed(size, decimals, exact)
        label.node = tree.row(label.node, *[tree.NEGATIVE] * (number < 0), node)
        rounded |= shown != size or not exact
    return rounded
