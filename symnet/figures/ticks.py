"""The numbers along the axes of a plot."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import floor, log10
from typing import Any

from symnet.figures.lettering import words
from symnet.formats.words import has_decimal_comma
from symnet.typeset.numbers import number_node

_LONG = 6  # characters; such numbers need more room along a horizontal axis


def _decimals(values: Sequence[float], step: float) -> int:
    """The fewest that show every value; negative if all are multiples of ten."""
    first = -floor(log10(step))
    for decimals in range(first, first + 3):
        if all(abs(round(value, decimals) - value) < 1e-3 * step for value in values):
            break
    return decimals


def _scientific(value: float, decimals: int) -> str:
    if round(value, decimals) == 0:
        return "0"
    digits = max(0, floor(log10(abs(value)) + 1e-9) + decimals)
    mantissa, exponent = f"{value:.{digits}e}".split("e")
    power = f"10^{{{int(exponent)}}}"
    if mantissa == "1":
        return f"${power}$"
    return rf"${mantissa.replace('.', '{,}' if has_decimal_comma() else '.')}{{\times}}{power}$"


def tick_labels(values: Sequence[float]) -> list[str]:
    """Of evenly spaced values, all to the same place.

    >>> tick_labels([0, 0.25, 0.5]), tick_labels([2000, 2010])
    (['0.00', '0.25', '0.50'], ['2000', '2010'])
    """
    if len(values) == 0:
        return []
    largest = max(map(abs, values))
    step = abs(values[-1] - values[0]) / max(1, len(values) - 1) or largest or 1
    decimals = _decimals(values, step)
    if decimals <= -5 or largest > 1e12 or 0 < largest < 1e-3:
        return [_scientific(value, decimals) for value in values]
    point = "," if has_decimal_comma() else "."
    plain = (f"{round(value, decimals) + 0.0:.{max(0, decimals)}f}" for value in values)
    return [text.replace(".", point).replace("-", "$-$") for text in plain]


def number_text(value: float, digits: int = 2) -> str:
    """A number that stands in a plot, to so many significant digits."""
    return words(number_node(Fraction(value), digits, exact=False)[0])[0]


@cache
def _formatter() -> Any:
    from matplotlib.ticker import Formatter

    class Numbers(Formatter):
        def __call__(self, x: float, pos: int | None = None) -> str:
            return tick_labels([x])[0]

        def format_ticks(self, values: Any) -> list[str]:
            return tick_labels(list(map(float, values)))

    return Numbers


def number_the_axes(figure: Any) -> None:
    """Wherever the plot has not labelled the ticks itself."""
    from matplotlib.ticker import MaxNLocator, ScalarFormatter

    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis, getattr(axes, "zaxis", None)):
            if axis is not None and isinstance(axis.get_major_formatter(), ScalarFormatter):
                axis.set_major_formatter(_formatter()())
        locator = axes.xaxis.get_major_locator()
        if isinstance(locator, MaxNLocator) and max(map(len, tick_labels(list(locator())))) > _LONG + 2:
            locator.set_params(nbins=2)
