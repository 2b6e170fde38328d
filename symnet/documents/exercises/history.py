"""What earlier variants of one question were like, so that the next is as hard and has other answers."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from symnet.documents.exercises.question import Draft

WHOLE, EFFORT = -1, -2  # conditions beside those on single parts, which count from 0
_NEAR = 0.002  # numbers this close count as one answer, since a tolerance would let either pass
_HOPELESS = 12  # networks in a row on which a condition fails
_PATIENCE, _LEAST_PATIENCE = 600, 5  # failures in the search for one variant


def _keys(answer: Hashable) -> list[Hashable]:
    """Its own first, and then those of the answers that are near it."""
    if not isinstance(answer, float):
        return [answer]
    step = round(answer / _NEAR)
    return [step, step - 1, step + 1]


def _by_condition(answers: Sequence[Hashable]) -> dict[int, list[Hashable]]:
    parts = dict(enumerate(map(_keys, answers)))
    if len(parts) == 1:
        return {WHOLE: parts[0]}
    return {WHOLE: [tuple(keys[0] for keys in parts.values())], **parts}


@dataclass(eq=False)
class History:
    """Small numbers give only so many answers. When they run out, the oldest may come again."""

    effort: Hashable
    keeps_effort: bool = True
    _variants: int = 0
    _last_use: dict[tuple[int, Hashable], int] = field(default_factory=dict)
    _memory: dict[int, int] = field(default_factory=dict)  # by condition: variants back, if not all

    def unmet(self, draft: Draft) -> list[int]:
        if self.keeps_effort and draft.effort != self.effort:
            return [EFFORT]
        return [
            condition
            for condition, keys in _by_condition(draft.answers).items()
            if max(self._last_use.get((condition, key), 0) for key in keys) > self._forgotten(condition)
        ]

    def _forgotten(self, condition: int) -> int:
        return max(0, self._variants - self._memory.get(condition, self._variants))

    def relax(self, condition: int) -> None:
        if condition == EFFORT:
            self.keeps_effort = False
        else:
            self._memory[condition] = 2 * (self._variants - self._forgotten(condition)) // 3

    def add(self, draft: Draft) -> None:
        self._variants += 1
        for condition, keys in _by_condition(draft.answers).items():
            self._last_use[condition, keys[0]] = self._variants


@dataclass
class Search:
    """For one variant. It decides when a condition on the answers gives way.

    The first variants get the longest search, since a paper that has few should share nothing.
    """

    number: int
    _failures: Counter[tuple[History, int]] = field(default_factory=Counter)
    _in_a_row: Counter[History] = field(default_factory=Counter)

    def passed(self, history: History) -> None:
        self._in_a_row[history] = 0

    def failed(self, history: History, condition: int) -> None:
        if condition == EFFORT:
            return
        self._failures[history, condition] += 1
        self._in_a_row[history] += 1
        if self._in_a_row[history] >= _HOPELESS:
            self._relax([cause for cause in self._failures if cause[0] is history])
        elif self._failures.total() >= max(_LEAST_PATIENCE, _PATIENCE // self.number):
            self._relax(list(self._failures))

    def _relax(self, causes: list[tuple[History, int]]) -> None:
        history, condition = max(causes, key=self._failures.__getitem__)
        history.relax(condition)
        del self._failures[history, condition], self._in_a_row[history]
