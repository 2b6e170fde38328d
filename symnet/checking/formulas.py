"""Formulas in letters of their own, such as an update rule: every side is evaluated at given numbers.

The numbers come from the code that runs, or from an experiment, and never from the formula.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add, mul
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.warrant import Warrant, require, require_close
from symnet.derive.ordinary import calculated
from symnet.derive.writing import written_out
from symnet.model.nodes import Expected, Partial, Repeated, Statement

# A number for each letter or derivative, and an array for each `IndexedBase`. What is random, and stands
# under `Expected`, has one more axis at the end, for the draws.
Values = Mapping[Expr, Any]


def _draws(expr: Expr, arrays: Values) -> Any:
    """Of a polynomial in what is random."""
    if expr.is_number:
        return float(expr)
    if isinstance(expr, sympy.Indexed):
        return arrays[expr.base][tuple(int(i) - 1 for i in expr.indices)]
    if isinstance(expr, sympy.Add | sympy.Mul | sympy.Pow):
        operation: Any = {sympy.Add: add, sympy.Mul: mul, sympy.Pow: pow}[expr.func]
        return reduce(operation, (_draws(own, arrays) for own in expr.args))
    require(expr in arrays, f"{expr} has been drawn")
    return arrays[expr]


def value_of(side: Expr, values: Values) -> Expr:
    arrays = {key: np.asarray(own) for key, own in values.items() if np.ndim(own)}
    numbers = {key: sympy.sympify(own, strict=True) for key, own in values.items() if key not in arrays}
    whole = written_out(side, None, {}) if side.has(Repeated) else side
    expr = calculated(whole.xreplace({own: numbers.get(own, own) for own in whole.atoms(Partial)}))
    expr = expr.xreplace(numbers).doit()
    expr = expr.replace(Expected, lambda own: sympy.Float(np.mean(_draws(own, arrays))))
    entries = {
        entry: sympy.sympify(arrays[entry.base][tuple(int(i) - 1 for i in entry.indices)])
        for entry in expr.atoms(sympy.Indexed)
    }
    found = expr.xreplace(entries)
    require(found.is_number, f"every letter in {side} has a value")
    return found


def holds(statements: Sequence[Statement], values: Values, tolerance: float = 1e-9) -> Warrant:
    """Each side must come to what the left one does, within that share of it."""
    for statement in statements:
        what = f"the formula for {statement.lhs} holds"
        require(statement.relation in ("=", "≈"), what)
        left = float(value_of(statement.lhs, values))
        for side in (*statement.via, statement.rhs):
            size = abs(left) or 1
            require_close(value_of(side, values) / size, left / size, what, tolerance)
    return Warrant(claims=len(statements))


def assignments_hold(statements: Sequence[Statement], before: Values, after: Values) -> Warrant:
    """Carried out in order, they must turn the values `before` into those `after`."""
    values = dict(before)
    for statement in statements:
        values[statement.lhs] = value_of(statement.rhs, values)
    require_close([values[own] for own in after], list(after.values()), "the rule is the one that runs")
    return Warrant(definitions=len(statements))
