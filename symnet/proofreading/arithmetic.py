"""Checks plain arithmetic, allowing for the rounding of every number in it."""

import math
from dataclasses import dataclass

from symnet.proofreading.calculus import NO_VALUE, Calculus
from symnet.proofreading.evaluation import Scope
from symnet.proofreading.grids import Grid, single
from symnet.proofreading.readings import ACTIVATIONS
from symnet.proofreading.tape import Scalar
from symnet.proofreading.tree import Kind, Node, symbols, unsigned, walk
from symnet.proofreading.world import Context

ROUGHLY = 0.05  # what ≈ allows, as a share of the value
_UNAMBIGUOUS = {"exp", "ln", "sqrt", "tanh", "max", "min", "relu", "sigmoid"}  # log has several bases


class Calculator(Calculus):
    """Each number is a variable of its own, so that the effect of its rounding is a derivative."""

    def __init__(self, context: Context, exact_decimals: int) -> None:
        super().__init__(context, frozenset(), 0, {})
        self.exact_decimals = exact_decimals  # a number with no more is not rounded
        self.roundings: dict[Scalar, float] = {}

    def _number(self, node: Node, scope: Scope) -> Grid:
        if _decimals(node) <= self.exact_decimals or self.unfinished:
            return self.constant(float(node.text))
        scalar = self.tape.made(("rounded", len(self.roundings)), float(node.text))
        self.roundings[scalar] = 10.0 ** -_decimals(node) / 2
        return single(scalar)

    def leeway(self, result: Scalar) -> float:
        slopes = self.tape.gradient(result)
        return sum(abs(slopes.get(scalar, 0.0)) * rounding for scalar, rounding in self.roundings.items())


@dataclass(frozen=True)
class Sum:
    """What became of two sides that are made of numbers."""

    holds: bool
    is_sure: bool
    computed: str = ""
    printed: str = ""


def _decimals(node: Node) -> int:
    return len(node.text.partition(".")[2]) if node.kind is Kind.NUMBER else 0


def _may_be_loose(left: Node, right: Node, computed: float, printed: float) -> bool:
    """Sizes as in (3×4)(4×2) = 3×2, a quotient rounded to a whole number, and round figures."""
    if unsigned(left).kind in (Kind.NUMBER, Kind.MATRIX):
        return True
    if any(symbol.text.lower() not in _UNAMBIGUOUS for symbol in symbols(left, right)):
        return True
    if any(map(_decimals, walk(right))):
        return False
    if unsigned(right).kind not in (Kind.NUMBER, Kind.MATRIX):
        return not any(map(_decimals, walk(left)))
    is_round = printed % 100 == 0 and math.isclose(computed, printed, rel_tol=2 * ROUGHLY)
    return is_round or (abs(computed - printed) < 1 and not any(map(_decimals, walk(left))))


def compared(left: Node, right: Node, is_rough: bool, context: Context) -> Sum | None:
    """None if they have no value."""
    decimals = max(map(_decimals, walk(right)))
    calculator = Calculator(context, exact_decimals=int(decimals > 2))  # the 0.4 that gives 0.4205
    try:
        a, b = (calculator.value(side, Scope({}, {})) for side in (left, right))
    except NO_VALUE:
        return None
    if a.shape != b.shape or calculator.mattered & ACTIVATIONS.keys():
        return None
    wrong = []
    for x, y in zip(a.entries, b.entries, strict=True):
        allowed = calculator.leeway(x) + 2 * calculator.leeway(y) + 1e-9 * abs(x.value)  # y may be cut off
        if not calculator.leeway(y):
            allowed += 0.5 if is_rough else 1e-3 * bool(calculator.leeway(x))
        if not math.isfinite(allowed + x.value + y.value):
            return None
        if abs(x.value - y.value) > allowed + is_rough * ROUGHLY * abs(x.value):
            wrong.append((x.value, y.value))
    if not wrong:
        return Sum(holds=True, is_sure=True)
    computed, printed = wrong[0]
    is_an_estimate = is_rough and 0.5 < computed / (printed or 1) < 2
    # If several entries of a matrix differ, another product may be meant.
    is_sure = len(wrong) == 1 and not is_an_estimate and not _may_be_loose(left, right, computed, printed)
    is_long = decimals and len(f"{computed:.12g}") > len(f"{printed:.12g}") + 1
    rounded = round(computed, decimals) if is_long and abs(computed) > 10**-decimals else computed
    return Sum(False, is_sure, f"{rounded:.12g}", f"{printed:.12g}")
