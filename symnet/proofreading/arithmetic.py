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

    def __init__(self, context: Context) -> None:
        super().__init__(context, frozenset(), 0, {})
        self.roundings: dict[Scalar, float] = {}

    def _number(self, node: Node, scope: Scope) -> Grid:
        if "." not in node.text or self.unfinished:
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
    return len(node.text.partition(".")[2])


def compared(left: Node, right: Node, is_rough: bool, context: Context) -> Sum | None:
    """None if they have no value."""
    calculator = Calculator(context)
    try:
        a, b = (calculator.value(side, Scope({}, {})) for side in (left, right))
    except NO_VALUE:
        return None
    if a.shape != b.shape or calculator.mattered & ACTIVATIONS.keys():
        return None
    numbers = [node for node in walk(right) if node.kind is Kind.NUMBER]
    for x, y in zip(a.entries, b.entries, strict=True):
        allowed = calculator.leeway(x) + 2 * calculator.leeway(y) + 1e-9 * abs(x.value)  # it may be cut off
        if is_rough or (calculator.leeway(x) and not calculator.leeway(y) and y.value == 0):
            allowed += max(ROUGHLY * abs(x.value), 0.0 if calculator.leeway(y) else 0.5 * is_rough, 1e-4)
        if not math.isfinite(allowed + x.value + y.value):
            return None
        if abs(x.value - y.value) > allowed:
            is_worked = unsigned(left).kind not in (Kind.NUMBER, Kind.MATRIX) and len(numbers) > 0
            is_plain = all(symbol.text.lower() in _UNAMBIGUOUS for symbol in symbols(left, right))
            is_rough_guess = is_rough and 0.5 < abs(x.value / (y.value or 1)) < 2 and not calculator.leeway(y)
            decimals = max(map(_decimals, numbers), default=0)
            computed = f"{x.value:.{decimals}f}" if decimals and abs(x.value) > 10**-decimals else f"{x.value:.10g}"
            return Sum(False, is_worked and is_plain and not is_rough_guess, computed, f"{y.value:.10g}")
    return Sum(True, True)
