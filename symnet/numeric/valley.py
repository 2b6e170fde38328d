"""The narrow valley 0.1 w₁² + 2 w₂² of Dive into Deep Learning, on which optimisers are compared."""

from fractions import Fraction
from typing import Any

import numpy as np

from symnet.model.numbers import Floats
from symnet.model.optimizers import BETA, Optimizer, optimizer_for
from symnet.numeric.stepping import path_of

CURVATURES = Fraction(1, 5), Fraction(4)  # along the valley, and across it
START, LOWEST, STEPS = (-5, -2), (0, 0), 20
BOX = (-5.6, 1.4), (-2.4, 2.4)  # holds the paths of the `tuned` optimisers
_SETTINGS = {  # for PyTorch's rules
    "sgd": {"rate": "0.45"},
    "momentum": {"rate": "0.18", "momentum": "0.7"},
    "nesterov": {"rate": "0.18", "momentum": "0.7"},
    "adagrad": {"rate": "1.5"},
    "rmsprop": {"rate": "0.3", "beta2": "0.9"},
    "adam": {"rate": "0.5", "momentum": "0.7"},
    "adamw": {"rate": "0.5", "momentum": "0.7"},
}


def loss_at(points: Floats) -> Floats:
    """Of one point, or of each row."""
    return (np.array(CURVATURES, dtype=float) / 2 * np.square(points)).sum(axis=-1)


def gradient_at(point: Floats) -> Floats:
    return np.array(CURVATURES, dtype=float) * point


def tuned(name: str, book: str = "pytorch", **given: Any) -> Optimizer:
    """With settings that suit the valley, but for those `given`.

    Where a book's momentum has the factor 1 − β, the rate makes up for it, so the path is the same.
    """
    chosen = {keyword: value for keyword, value in given.items() if value is not None}
    name = optimizer_for(name).name
    settings = _SETTINGS[name] | chosen
    own = optimizer_for(name, book, **settings)
    if "rate" in chosen or not own.book.averages or name.startswith("adam"):
        return own
    return optimizer_for(name, book, **settings | {"rate": own.rate / (1 - own.settings.get(BETA, 0))})


def path(optimizer: Optimizer, steps: int = STEPS) -> Floats:
    """A row for the start, and one after each step."""
    return path_of(optimizer, gradient_at, START, steps)
