"""Each step that puts an activation's name in place of its definition, evaluated on both sides."""

import random
from collections.abc import Collection
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.functions.elementary.piecewise import ExprCondPair

from symnet.checking.warrant import require
from symnet.derive.folding import Activated, Positive, folded
from symnet.model.activations import Activation

_COMPUTED = (sympy.Add, sympy.Mul, sympy.Pow, sympy.Function, sympy.Rel, sympy.And, sympy.Or, ExprCondPair)
_SCALES = (1, -1, 4, -4)  # each point with its opposite, so as to fall on both sides of a corner


class _Point:
    """What cannot be computed, such as a symbol or an integral, has a value of its own here."""

    def __init__(self, scale: int) -> None:
        self.scale, self.random = scale, random.Random(abs(scale))
        self.values: dict[sympy.Basic, Any] = {}

    def value(self, expr: Any) -> Any:
        if expr not in self.values:
            self.values[expr] = self._value(expr)
        return self.values[expr]

    def _value(self, expr: Any) -> Any:
        if expr.is_Atom and not expr.is_Symbol:
            return expr
        if isinstance(expr, AppliedUndef) or not isinstance(expr, _COMPUTED):
            return sympy.Float(self.scale * self.random.uniform(-1, 1), 40)
        args = [self.value(arg) for arg in expr.args]
        if isinstance(expr, Activated):
            return expr.activation(args[0])
        return sympy.Integer(bool(args[0] > 0)) if isinstance(expr, Positive) else expr.func(*args)


def checked_folding(expr: sympy.Basic, activations: Collection[Activation]) -> sympy.Basic:
    """A step that can be evaluated nowhere is not taken."""
    points = [_Point(scale) for scale in _SCALES]

    def holds(before: sympy.Expr, after: sympy.Expr) -> bool:
        pairs = []
        for point in points:
            try:
                pairs.append((float(point.value(before)), float(point.value(after))))
            except (TypeError, ValueError, OverflowError):  # such as the logarithm of a negative number
                continue
        differ = any(abs(old - new) > 1e-9 * max(1, abs(old)) for old, new in pairs)
        require(not differ, "an activation's name stands for its definition")
        return bool(pairs)

    return folded(expr, activations, holds)
