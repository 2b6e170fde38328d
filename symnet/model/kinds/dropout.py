"""Dropout. As in PyTorch and Keras, the survivors are scaled up in training, and nothing happens in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import sympy

from symnet.model.errors import SymnetError, brief, place
from symnet.model.kinds.base import LayerKind, Shape, Shapes
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, exact
from symnet.model.roles import Role
from symnet.model.tensors import Equation, axes_of


@dataclass(frozen=True)
class Dropout(LayerKind):
    """In training, each value is set to 0 with the probability `p`."""

    name = "dropout"
    symbols: ClassVar = {Role.MASK: "m", Role.DROPPED: "p"}
    p: float = 0.5

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Equation:
        at = axes_of(x)
        return Equation(f[at], x[at])

    def in_training(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Sequence[Equation]:
        at, mask, p = axes_of(x), f.as_role(Role.MASK), Quantity(Role.DROPPED, f.layer, ())
        return Equation(p, sympy.Rational(exact(self.p))), Equation(f[at], mask[at] * x[at] / (1 - p))

    def drawn(self, rng: Any, shape: Shape) -> Mapping[Role, Floats]:
        return {Role.MASK: (rng.random(shape) >= float(exact(self.p))).astype(float)}

    def shapes(self, source: Shape) -> Shapes:
        with place("p"):
            if not 0 <= exact(self.p) < 1:
                raise SymnetError(
                    f"{brief(self.p)} is out of range. Give the probability of dropping, from 0 to below 1."
                )
        return Shapes(units=source)
