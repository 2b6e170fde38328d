"""An optimiser's rule, compiled with `sympy.lambdify` and run on a flat array of parameters."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.derive.ordinary import calculated
from symnet.model.in_numpy import in_numpy
from symnet.model.nodes import Statement
from symnet.model.numbers import Floats
from symnet.model.optimizers import DECAY, KEYWORDS, G, M, Optimizer, T, V, W

_BLOCK = 16_000  # parameters at a time, so that the intermediate arrays stay in the cache
_SHARE = sympy.Symbol("share")
_ARGUMENTS = (W, M, V, G, _SHARE, T, *KEYWORDS.values())
_ARRAYS = (W, M, V, G)
_RENEWED = sympy.Function("renewed")


def _renewed(array: Floats, kept: float, change: Floats) -> None:
    if kept != 1:
        array *= kept
    array += change


def _with_numbers_first(expr: Expr, steps: list[tuple[Expr, Expr]]) -> Expr:
    """The settings in a product become one number, in a step of its own. That spares passes over an array."""
    if not expr.has(*_ARRAYS) or not expr.args:
        return expr
    number, arrays = expr.as_independent(*_ARRAYS, as_Add=False) if expr.is_Mul else (1, expr)
    if arrays.args:
        arrays = arrays.func(*(_with_numbers_first(part, steps) for part in arrays.args))
    if number == 1:
        return arrays
    steps.append((name := sympy.Symbol(f"c{len(steps)}"), number))
    return name * arrays


@cache
def _compiled(rule: tuple[Statement, ...]) -> Callable[..., Any]:
    """Each line keeps a share of its array and adds to it, which is done in place."""
    steps: list[tuple[Expr, Expr]] = []
    named: dict[Expr, Expr] = {G: _SHARE * G}
    for line in rule:
        value = calculated(line.rhs).xreplace(named)
        if line.lhs in (W, M, V):
            terms = sympy.Add.make_args(value)
            kept = sympy.Add(*(term for term in terms if not (term / line.lhs).has(*_ARRAYS)))
            renewal = _RENEWED(line.lhs, kept / line.lhs, _with_numbers_first(value - kept, steps))
            steps.append((sympy.Symbol("_"), renewal))
        else:
            named[line.lhs] = value
    return in_numpy(_ARGUMENTS, (), {"renewed": _renewed}, steps)


@cache
def _compiled_ahead(line: Statement) -> Callable[..., Any]:
    return in_numpy(_ARGUMENTS, calculated(line.rhs))


class Stepper:
    """Changes `values` in place. Weight decay is for the first `decayed` of them, or for all."""

    def __init__(self, optimizer: Optimizer, values: Floats, decayed: int | None = None) -> None:
        self.values, self.steps = values, 0
        self.state = {W: values, M: np.zeros_like(values), V: np.zeros_like(values)}
        self._rule = _compiled(tuple(optimizer.rule))
        self._ahead = _compiled_ahead(optimizer.ahead) if optimizer.ahead else None
        settings = {symbol: float(optimizer.settings.get(symbol, 0)) for symbol in KEYWORDS.values()}
        self._settings = list(settings.values())
        self._undecayed = list((settings | {DECAY: 0.0}).values())
        self._decayed = len(values) if decayed is None else decayed

    @property
    def looks_ahead(self) -> bool:
        return self._ahead is not None

    @property
    def point(self) -> Floats:
        """Where the next gradient is to be taken."""
        if self._ahead is None:
            return self.values
        return self._ahead(*self.state.values(), None, None, None, *self._settings)

    def step(self, *gradient: Floats, share: float = 1) -> None:
        """By a share of the gradient, which may come in pieces."""
        self.steps += 1
        w, m, v = self.state.values()
        start = 0
        for piece in gradient:
            while len(piece):
                is_decayed = start < self._decayed
                size = min(len(piece), _BLOCK, self._decayed - start if is_decayed else _BLOCK)
                own, settings = slice(start, start + size), self._settings if is_decayed else self._undecayed
                self._rule(w[own], m[own], v[own], piece[:size], share, self.steps, *settings)
                start, piece = own.stop, piece[size:]


def path_of(
    optimizer: Optimizer, gradient_at: Callable[[Floats], Floats], start: Sequence[float], steps: int
) -> Floats:
    """A row for the start, and one after each step."""
    stepper = Stepper(optimizer, np.array(start, dtype=float))
    points = [stepper.values.copy()]
    with np.errstate(all="ignore"):
        for _ in range(steps):
            stepper.step(np.asarray(gradient_at(stepper.point), dtype=float))
            points.append(stepper.values.copy())
    return np.array(points)
