"""The numbers in a plot: where its ticks are, and how they read."""

from collections.abc import Sequence
from math import ceil, floor, log10

from symnet.figures.lettering import Part
from symnet.figures.marks import Axis, Interval
from symnet.typeset import tree
from symnet.typeset.numbers import with_decimal_mark

Parts = tuple[Part, ...]


def round_values(limits: Interval, steps: int, whole: bool = False) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten: two at least, and about `steps` steps at most.

    >>> round_values((-0.1, 2.3), 4), round_values((-0.5, 1.5), 4, whole=True)
    ([0.0, 1.0, 2.0], [0.0, 1.0])
    """
    low, high = limits
    power = floor(log10((high - low) / steps))
    found: list[float] = []
    for step in (
        factor * 10.0**exponent for exponent in (power + 1, power, power - 1) for factor in (5, 2, 1)
    ):
        values = [n * step for n in range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1)]
        if (whole and step < 1) or (len(found) > 1 and (high - low) / step > steps + 0.7):
            break
        found = values
    return found


def _written(text: str) -> str:
    return with_decimal_mark(text).replace("-", "−")


def _power(exponent: int) -> tree.Node:
    raised = tree.row(*[tree.NEGATIVE] * (exponent < 0), tree.Digits(str(abs(exponent))))
    return tree.Script(tree.Digits("10"), sup=raised)


def _scientific(value: float, decimals: int) -> Parts:
    if round(value, decimals) == 0:
        return ("0",)
    digits = max(0, floor(log10(abs(value)) + 1e-9) + decimals)
    mantissa, exponent = f"{value:.{digits}e}".split("e")
    return f"{_written(mantissa)}×", _power(int(exponent))


def to_one_place(values: Sequence[float], decimals: int) -> list[Parts]:
    """Rounded to that many decimals, less those that are zero in all.

    >>> to_one_place([0, -0.25, 0.5], 3), to_one_place([2000, 2010], 0)
    ([('0.00',), ('−0.25',), ('0.50',)], [('2000',), ('2010',)])
    """
    rounded = [round(value, decimals) + 0.0 for value in values]
    largest = max(map(abs, rounded), default=0)
    while largest and all(round(value, decimals - 1) == value for value in rounded):
        decimals -= 1
    if largest and (decimals <= -6 or largest > 1e12 or largest < 1e-3):
        return [_scientific(value, decimals) for value in rounded]
    return [(_written(f"{value:.{max(0, decimals) if largest else 0}f}"),) for value in rounded]


def significant(values: Sequence[float], digits: int) -> list[Parts]:
    """In one format, in which the largest has that many digits."""
    largest = max(map(abs, values)) or 1
    return to_one_place(values, digits - 1 - floor(log10(largest)))


def ticks_of(axis: Axis, limits: Interval) -> list[tuple[float, Parts]]:
    """Each with its label, which may be empty."""
    if axis.names:
        return [(n, (name,)) for n, name in enumerate(axis.names)]
    if not axis.ticks:
        return []
    values = round_values(limits, axis.ticks, axis.whole or axis.powers)
    labels: list[Parts] = [()] * len(values)
    if axis.powers:
        labels = [(_power(round(value)),) for value in values]
    elif axis.numbered:
        labels = to_one_place(values, 2 - floor(log10(limits[1] - limits[0])))
    return list(zip(values, labels, strict=True))
