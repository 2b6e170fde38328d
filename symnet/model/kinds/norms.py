"""Batch and layer normalisation. They differ in the values that a mean and a variance are taken over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, ClassVar

import numpy as np
import sympy
from sympy import Expr, sqrt

from symnet.model.errors import SymnetError, brief, count, place, truth
from symnet.model.kinds.base import LayerKind, Shape, Shapes
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, Numbers, exact
from symnet.model.roles import Role
from symnet.model.tensors import Equation, axes_of, indices, total

_SYMBOLS = {Role.WEIGHT: r"\gamma", Role.NORMALIZED: r"\hat{x}", Role.EPSILON: r"\varepsilon"}


def _normalized(
    x: Quantity, mean: Expr, variance: Expr, eps: Any, scaled: Any, f: Quantity
) -> list[Equation]:
    """`x` is an entry, and `scaled` its weight and bias."""
    normalized, (w, b) = f.as_role(Role.NORMALIZED)[x.at], scaled
    epsilon = Quantity(Role.EPSILON, f.layer, ()) if exact(eps) else 0
    return [
        *([Equation(epsilon, sympy.Rational(exact(eps)))] if isinstance(epsilon, Quantity) else []),
        Equation(normalized, (x - mean) / sqrt(variance + epsilon)),
        Equation(f[x.at], w * normalized + b),
    ]


def _check_eps(eps: Any) -> None:
    with place("eps"):
        if exact(eps) < 0:
            raise SymnetError(f"{brief(eps)} is negative. Give a small number, such as 1e-5.")


@dataclass(frozen=True)
class LayerNorm(LayerKind):
    """Over the last axis of each example. Its weights are the scale, and its bias is the shift.

    The variance divides by the number of values, or if `unbiased`, by one less.
    """

    name = "layer_norm"
    symbols: ClassVar = {**_SYMBOLS, Role.MEAN: r"\mu", Role.VARIANCE: r"v or \nu"}
    starts_neutral = True
    eps: float = 1e-5
    unbiased: bool = False

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Sequence[Equation]:
        (*at, i), (j,), size = axes_of(x), indices("j", x.dims[-1:]), x.dims[-1]
        mean, variance = (Quantity(role, f.layer, x.dims[:-1])[at] for role in (Role.MEAN, Role.VARIANCE))
        return [
            Equation(mean, total(x[*at, j], j) / size),
            Equation(variance, total((x[*at, j] - mean) ** 2, j) / (size - self.unbiased)),
            *_normalized(x[*at, i], mean, variance, self.eps, (w[i], b[i]), f),
        ]

    def shapes(self, source: Shape) -> Shapes:
        _check_eps(self.eps)
        truth(self.unbiased, "unbiased")
        if source[-1] == 1:
            raise SymnetError(
                "one value has no spread to normalise. Widen the layer before, or remove this one."
            )
        return Shapes(units=source, weights=source[-1:], bias=source[-1:])


@dataclass(frozen=True)
class BatchNorm(LayerKind):
    """Each unit or channel over a batch. Its weights are the scale, and its bias is the shift.

    In use it takes `running_mean` and `running_variance`, which start at 0 and 1. As in PyTorch, each batch
    moves them by the share `momentum` towards its mean and its unbiased variance.
    """

    name = "batch_norm"
    symbols: ClassVar = {
        **_SYMBOLS,
        Role.BATCH_MEAN: r"\mu",
        Role.BATCH_VARIANCE: "v",
        Role.KEPT_MEAN: r"\bar{\mu}",
        Role.KEPT_VARIANCE: r"\bar{v}",
        Role.BATCH_SIZE: "N",
    }
    starts_neutral = True
    eps: float = 1e-5
    momentum: float = 0.1
    running_mean: Any = None
    running_variance: Any = None

    def __post_init__(self) -> None:
        for key in ("running_mean", "running_variance"):
            if (given := getattr(self, key)) is not None:
                values = Numbers.of([given] if np.isscalar(given) else given, key).floats
                vars(self)[key] = tuple(values.ravel().tolist())

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Sequence[Equation]:
        c, *_ = at = axes_of(x)
        mean, variance = (_by_channel(role, f)[c] for role in (Role.KEPT_MEAN, Role.KEPT_VARIANCE))
        return _normalized(x[at], mean, variance, self.eps, (w[c], b[c]), f)

    def in_training(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Sequence[Equation]:
        c, *positions = at = axes_of(x)
        mean, variance = (_by_channel(role, f)[c] for role in (Role.BATCH_MEAN, Role.BATCH_VARIANCE))
        return [
            Equation(mean, total(x[at], *positions) / _values(f)),
            Equation(variance, total((x[at] - mean) ** 2, *positions) / _values(f)),
            *_normalized(x[at], mean, variance, self.eps, (w[c], b[c]), f),
        ]

    def keeping(self, x: Quantity, f: Quantity) -> Sequence[Equation]:
        c, share = axes_of(x)[0], sympy.Rational(exact(self.momentum))
        mean, variance = (_by_channel(role, f)[c] for role in (Role.KEPT_MEAN, Role.KEPT_VARIANCE))
        unbiased = variance.as_role(Role.BATCH_VARIANCE) * _values(f) / (_values(f) - 1)
        return [
            Equation(mean, (1 - share) * mean + share * mean.as_role(Role.BATCH_MEAN)),
            Equation(variance, (1 - share) * variance + share * unbiased),
        ]

    def kept(self, source: Shape) -> Mapping[Role, Numbers]:
        return {
            Role.KEPT_MEAN: Numbers(np.array(self.running_mean or [0.0] * source[0])),
            Role.KEPT_VARIANCE: Numbers(np.array(self.running_variance or [1.0] * source[0])),
        }

    def with_kept(self, values: Mapping[Role, Floats]) -> LayerKind:
        return replace(self, running_mean=values[Role.KEPT_MEAN], running_variance=values[Role.KEPT_VARIANCE])

    def shapes(self, source: Shape) -> Shapes:
        _check_eps(self.eps)
        with place("momentum"):
            if not 0 <= exact(self.momentum) <= 1:
                raise SymnetError(f"{brief(self.momentum)} is out of range. Give a share, such as 0.1.")
        for key in ("running_mean", "running_variance"):
            if (values := getattr(self, key)) is not None and len(values) != source[0]:
                has = count(source[0], "channel" if len(source) > 1 else "unit")
                raise SymnetError(
                    f"{key} has {count(len(values), 'value')}, but the layer has {has}. Give one for each."
                )
        least = min(self.running_variance or [1])
        if least < 0 or least == exact(self.eps) == 0:
            raise SymnetError(f"running_variance holds {least:g}. Give variances above 0.")
        return Shapes(units=source, weights=source[:1], bias=source[:1])


def _by_channel(role: Role, f: Quantity) -> Quantity:
    return Quantity(role, f.layer, f.dims[:1])


def _values(f: Quantity) -> Expr:
    """How many of them a channel has in a batch."""
    return prod(f.dims[1:]) * Quantity(Role.BATCH_SIZE, f.layer, ())
