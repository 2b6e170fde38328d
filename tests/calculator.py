"""Redoes the arithmetic in printed LaTeX from the printed numbers alone. It uses nothing of symnet's."""

import re

import numpy as np
from reader import Reader, equations


def displays(latex):
    return [
        rf"\begin{{align*}}{body}\end{{align*}}"
        for body in re.findall(r"\\begin\{align(?:\*|ed)\}(.*?)\\end\{align(?:\*|ed)\}", latex, re.S)
    ]


def number(side, letter):
    """The value of a side that is made of numbers; None if it has a symbol or dots."""
    try:
        return Reader(side, {"lettered": False}, letter).read()
    except (KeyError, AssertionError):
        return None


def half_a_last_place(side):
    mantissa, _, exponent = "".join(side).partition(r"\times10^")
    if not re.fullmatch(r"-?\d+(\.\d+)?", mantissa):
        return 0  # a fraction is exact
    return 0.5 * 10.0 ** (int(exponent.strip("{}") or 0) - len(mantissa.partition(".")[2]))


def worked(latex, letter):
    """For each calculation: what it computes, and its result as printed. Every step must lead to that."""
    for display in displays(latex):
        for left, *sides in equations(display):
            values = [value for side in sides if (value := number(side, letter)) is not None]
            if len(values) > 1 and np.ndim(values[-1]) == 0:
                allowed = half_a_last_place(sides[-1]) + 1e-12 * abs(values[-1])
                for value in values[:-1]:
                    assert abs(value - values[-1]) <= allowed, (value, " = ".join(map("".join, sides)))
                yield "".join(left), "".join(sides[-1])
