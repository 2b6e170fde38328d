"""Small synthetic data sets, seeded. Values are short decimals, so exact arithmetic on them stays short."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from symnet.model.errors import choose, whole
from symnet.model.numbers import Floats


@dataclass(frozen=True)
class Points:
    x: Floats  # (examples, inputs)
    y: Floats  # (examples, 1)
    input_names: tuple[str, ...] | None = None
    class_names: tuple[str, ...] | None = None
    marked: int | None = None  # the row that a plot rings


def truth_table(function: Callable[[tuple[int, ...]], object], inputs: int = 2) -> Points:
    rows = list(product((0, 1), repeat=inputs))
    return Points(np.array(rows, dtype=float), np.array([[bool(function(row))] for row in rows], dtype=float))


def _two_classes(zero: Floats, one: Floats, decimals: int = 2) -> tuple[Floats, Floats]:
    """The classes alternate, so that any stretch of rows has both."""
    x = np.stack([zero, one], axis=1).reshape(-1, 2).round(decimals)
    return x, np.tile([[0.0], [1.0]], (len(zero), 1))


def _polar(radius: Floats, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _pets(rng: np.random.Generator) -> Points:
    dogs, cats = rng.uniform(16, 30, 20), rng.uniform(2.5, 8, 20)
    x, y = _two_classes(
        np.column_stack([dogs, 17 + 1.6 * dogs + rng.uniform(-8, 8, 20)]),
        np.column_stack([cats, 34 + 2 * cats + rng.uniform(-7, 7, 20)]),
        decimals=1,
    )
    return Points(x, y, ("weight (kg)", "length (cm)"), ("dog", "cat"))


def _circles(rng: np.random.Generator) -> Points:
    rings = (
        _polar(rng.uniform(*radii, 50), rng.uniform(0, 2 * np.pi, 50)) for radii in ((1.3, 1.8), (0.2, 0.8))
    )
    return Points(*_two_classes(*rings))  # type: ignore[arg-type]


def _spirals(rng: np.random.Generator) -> Points:
    along = np.linspace(0.03, 1, 60) ** 0.65
    arms = (
        _polar(1.9 * along, 2.5 * np.pi * along + turn) + rng.normal(0, 0.04, (60, 2)) for turn in (0, np.pi)
    )
    return Points(*_two_classes(*arms))  # type: ignore[arg-type]


def _line(rng: np.random.Generator) -> Points:
    x = np.linspace(0.2, 2.4, 12)[:, None].round(1)
    return Points(x, (0.8 * x + 0.5 + rng.normal(0, 0.17, x.shape)).round(1))


def wave(rng: np.random.Generator, examples: int = 13) -> Points:
    """One period of the sine, nearly, with noise. So few examples are easy to overfit."""
    x = np.linspace(-3, 3, examples)[:, None].round(2)
    return Points(x, (np.sin(x) + rng.uniform(-0.6, 0.6, x.shape)).round(2))


DATASETS: dict[str, Callable[[np.random.Generator], Points]] = {
    "and": lambda _: truth_table(all),
    "or": lambda _: truth_table(any),
    "xor": lambda _: truth_table(lambda row: sum(row) % 2),
    "pets": _pets,
    "circles": _circles,
    "spirals": _spirals,
    "line": _line,
    "wave": wave,
}


def points(name: str, seed: int = 0) -> Points:
    return DATASETS[choose(name, DATASETS, "data set")](np.random.default_rng(whole(seed, "seed", 0)))
