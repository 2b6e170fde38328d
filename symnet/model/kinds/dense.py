"""The fully connected layer."""

from dataclasses import dataclass
from math import prod
from typing import Any, NoReturn

from symnet.model.errors import SymnetError, whole
from symnet.model.kinds.base import LayerKind, Shape, Shapes, shape_text
from symnet.model.nodes import Quantity
from symnet.model.tensors import Equation, indices, total


@dataclass(frozen=True)
class Dense(LayerKind):
    """Each of its `units` has a weight for every unit of the layer before, or of one token or node."""

    name = "dense"
    units: int

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Equation:
        (i, j), row = indices("ij", w.dims), indices("t" * len(x.dims[:-1]), x.dims[:-1])
        return Equation(f[*row, i], b[i] + total(w[i, j] * x[*row, j], j))

    def shapes(self, source: Shape) -> Shapes:
        if len(source) > 2:
            refuse_unflattened(source)
        units = whole(self.units, "units", 1)
        return Shapes(units=(*source[:-1], units), weights=(units, source[-1]), bias=(units,))

    @classmethod
    def settings_from(cls, weights: Shape) -> dict[str, Any]:
        return {"units": weights[0]}


def refuse_unflattened(source: Shape) -> NoReturn:
    raise SymnetError(
        f"a dense layer takes a vector, of {prod(source)} values here, "
        f"but it is fed {shape_text(source)}. Put a flatten layer before it."
    )
