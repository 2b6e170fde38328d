"""Self-attention, whose examples are tokens × features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import sympy
from sympy import Expr, exp, sqrt

from symnet.model.activations import Activation
from symnet.model.errors import SymnetError, truth, whole
from symnet.model.kinds.base import LayerKind, Part, Shape, Shapes, Weighted, shape_text
from symnet.model.nodes import Among, AtMost, Component, Listing, Nonlinearity, Quantity, Repeated
from symnet.model.numbers import Floats
from symnet.model.roles import Role, computed_role, parameter_role, shared_role
from symnet.model.tensors import Equation, Index, indices, total

QUERY, KEY, VALUE, SCORE, ATTENTION, MIXED = map(
    computed_role, ("query", "key", "value", "score", "attention", "mixed")
)
HEAD_SIZE = shared_role("head_size")
_ROLES = {
    name: (parameter_role(f"{name}_weight", Role.WEIGHT), parameter_role(f"{name}_bias", Role.BIAS))
    for name in ("query", "key", "value", "output")
}


@dataclass(frozen=True)
class Attention(LayerKind):
    """Each token takes a weighted mean of the values of all tokens, or if `causal`, of those up to itself.

    `query`, `key`, `value` and `output` are each ``{"weights": …, "bias": …}``, or True for symbols; there is
    no `output` unless it is given. Each head has its own block of the rows. The values have `units` features,
    and queries and keys `key_units`: as many as their weights show, or else as the tokens have.
    """

    name = "attention"
    symbols: ClassVar = {
        QUERY: "q",
        KEY: "k",
        VALUE: "v",
        SCORE: "s",
        ATTENTION: r"\alpha or p",
        MIXED: "o or g",
        HEAD_SIZE: "d",
        **{roles[0]: f"w^{{{name[0].upper()}}}" for name, roles in _ROLES.items()},
        **{roles[1]: f"b^{{{name[0].upper()}}}" for name, roles in _ROLES.items()},
    }
    heads: int = 1
    scaled: bool = True
    causal: bool = False
    units: int | None = None
    key_units: int | None = None
    query: Any = True
    key: Any = True
    value: Any = True
    output: Any = None

    def __post_init__(self) -> None:
        vars(self).update({name: Weighted.of(getattr(self, name), name) for name in _ROLES})

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Sequence[Equation]:
        parts = {part.name: part for part in self.shapes(x.dims).more}
        head = indices("h", [self.heads]) if self.heads > 1 else []
        t, u, j = indices("tuj", (x.dims[0], *x.dims))
        k, i = indices("ri", [parts[name].shapes[_ROLES[name][0]][-2] for name in ("key", "value")])

        def tensor(role: Role, *at: Index) -> Quantity:
            return Quantity(role, f.layer, tuple(index.size for index in at))[at]

        def affine(name: str, rows: Sequence[Index], source: Expr, *over: Index) -> Expr:
            weights, bias = _ROLES[name]
            weighted = total(tensor(weights, *rows, *over) * source, *over)
            return tensor(bias, *rows) + weighted if parts[name].bias else weighted

        steps = [
            Equation(tensor(role, *head, t, own), affine(name, [*head, own], x[t, j], j))
            for name, role, own in (("query", QUERY, k), ("key", KEY, k), ("value", VALUE, i))
        ]
        score = total(tensor(QUERY, *head, t, k) * tensor(KEY, *head, u, k), k)
        if self.scaled:
            steps.append(Equation(tensor(HEAD_SIZE), sympy.Integer(k.size)))
            score /= sqrt(tensor(HEAD_SIZE))
        steps.append(Equation(tensor(SCORE, *head, t, u), score))
        steps.append(self._weights(tensor(ATTENTION, *head, t, u)))
        mixed = total(tensor(ATTENTION, *head, t, u) * tensor(VALUE, *head, u, i), u)
        if not self.output and not head:
            return [*steps, Equation(f[t, i], mixed)]
        steps.append(Equation(own := tensor(MIXED, *head, t, i), mixed))
        if not self.output:
            return [*steps, Equation(f[t, i.size * (head[0] - 1) + i], own)]
        (row,) = indices("j", f.dims[1:])
        return [*steps, Equation(f[t, row], affine("output", [row], own, *head, i))]

    def _weights(self, weight: Quantity) -> Equation:
        """A masked score is −∞, for which the softmax and its derivative hold as they stand."""
        *at, u = weight.at
        score, (other,) = weight.as_role(SCORE), indices("u", [u.size])
        item = Among(AtMost(other, at[-1]), score[*at, other]) if self.causal else score[*at, other]
        softmax = Nonlinearity(Activation("softmax"), weight.layer)
        shorthand = Component(softmax, u, Listing(Repeated(other, u.size, item)))
        return Equation(weight, exp(score) / total(exp(score[*at, other]), other), shorthand)

    def rows_joined(self, source: Shape) -> Floats | None:
        return np.tri(source[0]) if self.causal else None

    def _sizes(self, features: int) -> tuple[int, int]:
        """Of the keys, and of the values."""
        if not (self.query and self.key and self.value):
            raise SymnetError("attention needs a query, a key and a value. Leave one out for symbols.")
        values = self.value.rows or features if self.units is None else whole(self.units, "units", 1)
        keys = self.query.rows or self.key.rows or values
        keys = keys if self.key_units is None else whole(self.key_units, "key_units", 1)
        for size, what in ((keys, "queries and keys"), (values, "values")):
            if size % whole(self.heads, "heads", 1):
                raise SymnetError(
                    f"{self.heads} heads do not divide the {size} features of the {what}. "
                    "Choose a number of heads that does."
                )
        return keys, values

    def shapes(self, source: Shape) -> Shapes:
        if len(source) != 2:
            raise SymnetError(
                f"attention takes tokens × features, but it is fed {shape_text(source)}. "
                "Give the inputs such a shape."
            )
        for key in ("scaled", "causal"):
            truth(getattr(self, key), key)
        (tokens, features), (keys, values) = source, self._sizes(source[1])

        def by_head(size: int) -> Shape:
            return (self.heads, size // self.heads) if self.heads > 1 else (size,)

        def part(name: str, rows: Shape, columns: Shape, matrix: Shape) -> Part:
            return Part(
                _ROLES[name], (*rows, *columns), rows if getattr(self, name).has_bias else None, name, matrix
            )

        sizes = {"query": keys, "key": keys, "value": values}
        parts = [part(name, by_head(size), (features,), (size, features)) for name, size in sizes.items()]
        if not self.output:
            return Shapes(units=(tokens, values), more=tuple(parts))
        outputs = self.output.rows or features
        parts.append(part("output", (outputs,), by_head(values), (outputs, values)))
        return Shapes(units=(tokens, outputs), more=tuple(parts))
