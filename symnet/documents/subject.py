"""One network in one notation, with what it takes to talk about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.derive.chain import Convention, Link
from symnet.derive.writing import parameter_values, written_out
from symnet.documents.blocks import Math
from symnet.model.errors import CheckFailed
from symnet.model.network import Network
from symnet.model.nodes import GAP, Dots, Listing, Quantity, Statement
from symnet.typeset import tree
from symnet.typeset.breaking import broken
from symnet.typeset.display import MAX_UNITS, display
from symnet.typeset.forms import form_lines, form_statements, speller_for
from symnet.typeset.lower import Lowering
from symnet.typeset.notation import Notation
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.spelling import Speller
from symnet.typeset.tree import Line, Node

MAX_LAYERS = 6  # a document shows the first and last two of a deeper network


def require(holds: Any, what: str) -> None:
    if not holds:
        raise CheckFailed(
            f"a check failed: {what}. This is a fault in symnet, so nothing was written. Please report it."
        )


def require_close(found: Any, expected: Any, what: str, tolerance: float = 1e-9) -> None:
    found, expected = (np.asarray(a, dtype=float).ravel() for a in (found, expected))
    size = max(1, np.abs(expected).max(initial=0))
    require(found.shape == expected.shape and (np.abs(found - expected) <= tolerance * size).all(), what)


def fitted(lines: list[Line]) -> Math:
    return Math(lambda width: broken(lines, width))


@dataclass(frozen=True)
class Subject:
    net: Network
    notation: Notation
    digits: int = DEFAULT_DIGITS
    max_units: int = MAX_UNITS
    general: bool = False

    @cached_property
    def speller(self) -> Speller:
        return speller_for(self.net, self.notation, "general" if self.general else "scalar")

    @property
    def links(self) -> list[Link]:
        return self.speller.links

    @property
    def c(self) -> Convention:
        return self.speller.convention

    @cached_property
    def training(self) -> Convention:
        """The convention of the backward pass, which may keep an index letter for the examples."""
        return replace(self.c, letters=self.speller.settings["training.index_letters"] or self.c.letters)

    def lowering(self, values: bool = False) -> Lowering:
        return Lowering(self.speller, parameter_values(self.net) if values else lambda q: q, self.digits)

    def math(self, expr: Expr, values: bool = False) -> Node:
        return self.lowering(values).lower(written_out(expr, self.max_units, {}))

    def is_(self, left: Expr | Node, value: Any, exact: bool = True) -> Node:
        """``left = value``, or ≈ if it prints rounded. A list prints as a tuple."""
        right, rounded = self.number(value, exact)
        return tree.row(
            left if isinstance(left, Node) else self.math(left),
            tree.APPROX if rounded else tree.EQUALS,
            right,
        )

    def number(self, value: Any, exact: bool = True) -> tuple[Node, bool]:
        def as_sympy(v: Any) -> Expr:
            return (
                v
                if isinstance(v, sympy.Basic)
                else sympy.Rational(Fraction(v))
                if exact
                else sympy.Float(float(v))
            )

        if isinstance(value, list | tuple):
            items = [*value[:2], Dots(), value[-1]] if len(value) > self.max_units else value
            return self.lowering().side(
                Listing(*map(as_sympy, items)) if len(items) > 1 else as_sympy(items[0])
            )
        return self.lowering().side(as_sympy(value))

    def cell(self, value: Any, exact: bool = True) -> Node:
        """A number standing alone, with ≈ in front if it is rounded."""
        node, rounded = self.number(value, exact)
        return tree.row(tree.Sign("≈", "tight"), node) if rounded else node

    def show(self, statements: Iterable[Statement], lowering: Lowering | None = None) -> Math:
        kept = self.some_layers(list(statements))
        return Math(cache(lambda width: display(kept, lowering or self.lowering(), width, self.max_units)))

    def form(self, name: str, values: bool = False) -> Math:
        own = replace(self, general=True) if name == "general" else self
        statements = own.some_layers(form_statements(name, own.speller, values))
        return Math(
            cache(lambda width: form_lines(name, statements, own.lowering(values), width, self.max_units))
        )

    def shown_links(self) -> Sequence[Link | None]:
        return self.links if len(self.links) <= MAX_LAYERS else [*self.links[:2], None, *self.links[-2:]]

    def some_layers(self, statements: list[Statement]) -> list[Statement]:
        left_out = set(range(3, len(self.links) - 1)) if len(self.links) > MAX_LAYERS else set()
        kept: list[Statement] = []
        for s in statements:
            hidden = any(
                q.layer + int(q.folded and q.role == "unit") in left_out for q in s.lhs.atoms(Quantity)
            )
            kept += [s] if not hidden else [GAP] * (not kept or kept[-1] is not GAP)
        return kept
