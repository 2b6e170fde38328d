"""An optimiser's rule, compiled with `sympy.lambdify` and run on a flat array of parameters."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from symnet.derive.ordinary import calculated
from symnet.model.in_numpy import in_numpy
from symnet.model.nodes import Statement
from symnet.model.numbers import Floats
from symnet.model.optimizers import AHEAD, DECAY, KEYWORDS, G, M, Optimizer, T, V, W

_BLOCK = 8192  # parameters at a time, so that the intermediate arrays stay in the cache
_ARGUMENTS = (W, M, V, G, T, *KEYWORDS.values())


@cache
def _compiled(assignments: tuple[Statement, ...], results: tuple[Any, ...]) -> Callable[..., Any]:
    steps = [(line.lhs, calculated(line.rhs)) for line in assignments]
    return in_numpy(_ARGUMENTS, results, steps=steps)


class Stepper:
    """Changes `values` in place. Weight decay is for the first `decayed` of them, or for all."""

    def __init__(self, optimizer: Optimizer, values: Floats, decayed: int | None = None) -> None:
        self.values, self.steps = values, 0
        self.state = {W: values, M: np.zeros_like(values), V: np.zeros_like(values)}
        rule = tuple(optimizer.rule)
        self._changed = tuple(own for own in self.state if any(line.lhs == own for line in rule))
        self._rule = _compiled(rule, self._changed)
        self._ahead = _compiled((optimizer.ahead,), (AHEAD,)) if optimizer.ahead else None
        settings = {symbol: float(optimizer.settings.get(symbol, 0)) for symbol in KEYWORDS.values()}
        self._settings = list(settings.values())
        if decayed is None or not settings[DECAY]:
            decayed = len(values)
        undecayed = list((settings | {DECAY: 0.0}).values())
        self._blocks = [*_blocks(0, decayed, self._settings), *_blocks(decayed, len(values), undecayed)]

    @property
    def looks_ahead(self) -> bool:
        return self._ahead is not None

    @property
    def point(self) -> Floats:
        """Where the next gradient is to be taken."""
        if self._ahead is None:
            return self.values
        return self._ahead(*self.state.values(), None, None, *self._settings)[0]

    def step(self, gradient: Floats) -> None:
        self.steps += 1
        w, m, v = self.state.values()
        for block, settings in self._blocks:
            results = self._rule(w[block], m[block], v[block], gradient[block], self.steps, *settings)
            for symbol, result in zip(self._changed, results, strict=True):
                self.state[symbol][block] = result


def _blocks(start: int, end: int, settings: list[float]) -> list[tuple[slice, list[float]]]:
    return [(slice(first, min(first + _BLOCK, end)), settings) for first in range(start, end, _BLOCK)]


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
