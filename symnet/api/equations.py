"""`symnet.equations` and the objects it returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from math import prod
from typing import Any, overload

import numpy as np
import sympy

from symnet.api.inks import Inks
from symnet.api.results import Printable, checked_width
from symnet.api.selection import Wanted, at_positions, instance, line_count, selected
from symnet.checking.warrant import Warrant, network_definition
from symnet.derive import forward
from symnet.derive.arranging import term_by_term
from symnet.derive.chain import Link
from symnet.derive.ordinary import Converter
from symnet.derive.writing import parameter_values, printed_terms, written_out
from symnet.documents.blocks import Block, fixed
from symnet.documents.padding import computed_indices, own_symbols
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, TooLarge, choose, whole
from symnet.model.network import Network, layers_of
from symnet.model.nodes import GAP, Quantity, Statement
from symnet.model.roles import Role
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.display import MAX_UNITS, display
from symnet.typeset.forms import form_lines, form_statements, pace_of, speller_for
from symnet.typeset.lower import Lowering
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.tree import Line
from symnet.typeset.vocabulary import Vocabulary

MAX_SYMPY_TERMS = 250_000
_ROLES = {
    "input": Role.UNIT,
    "unit": Role.UNIT,
    "output": Role.UNIT,
    "pre": Role.PRE,
    "weight": Role.WEIGHT,
    "bias": Role.BIAS,
    "target": Role.TARGET,
    "error": Role.ERROR,
    "weight_gradient": Role.WEIGHT_GRADIENT,
    "bias_gradient": Role.BIAS_GRADIENT,
    "loss": Role.LOSS,
}


@dataclass(frozen=True)
class Layout:
    """How statements are set: what a result shares with its slices."""

    lowering: Lowering
    width: float
    max_units: int
    indexed: bool  # entries are `Indexed` in SymPy
    theme: PathLike = "default"
    values: bool = False

    def lines(self, statements: list[Statement], width: float | None = None) -> list[Line]:
        return display(statements, self.lowering, width or self.width, self.max_units)


class Equation(Printable):
    """One equation. `lhs` and `rhs` are ordinary SymPy, with every term and no dots."""

    def __init__(self, statement: Statement, owner: "Equations") -> None:
        self._statement, self._owner, self._theme = statement, owner, owner._theme

    def _side(self, expr: sympy.Expr) -> Any:
        owner, statement = self._owner, self._statement
        has_free_indices = bool(statement.ranges) and not statement.listed
        if (owner._indexed or has_free_indices) and all(q.at or not q.dims for q in expr.atoms(Quantity)):
            return owner._converter(indexed=True).convert(expr)
        if not owner._concrete:
            return owner._converter(owner._indexed).convert(expr)
        expr = term_by_term(expr)
        if printed_terms(expr, None) > MAX_SYMPY_TERMS:
            raise TooLarge(
                f"this side has over {MAX_SYMPY_TERMS:,} symbols. Use the scalar form, a unit at a time."
            )
        return owner._converter(indexed=False).convert(written_out(expr, None, {}))

    @cached_property
    def lhs(self) -> Any:
        lhs = self._statement.lhs
        if isinstance(lhs, Quantity) and lhs.folded:
            return self._owner._converter(indexed=False).matrix_symbol(lhs)
        return self._side(lhs)

    @cached_property
    def rhs(self) -> Any:
        return self._side(self._statement.rhs)

    def _blocks(self) -> Sequence[Block]:
        return self._blocks_at(None)

    def _blocks_at(self, width: float | None) -> Sequence[Block]:
        return self._owner._some([self._statement])._blocks_at(width)


class Equations(Printable, Sequence[Equation]):
    """A sequence of equations. It holds them all, also where print shows dots. A slice is equations again."""

    def __init__(
        self,
        statements: list[Statement],
        layout: Layout,
        warrant: Warrant,
        printed: Callable[[float], list[Line]] | None = None,
        remarks: Sequence[Block] = (),
    ) -> None:
        """`printed` gives the lines for a width, where there are more than those of the statements."""
        self._statements, self._layout, self._warrant, self._remarks = statements, layout, warrant, remarks
        self._lines = cache(printed or partial(layout.lines, statements))
        self._speller, self._theme = layout.lowering.speller, layout.theme
        self._indexed, links = layout.indexed, self._speller.links
        self._concrete = all(
            isinstance(n, int) for link in links for n in (*link.source.dims, *link.out.dims)
        )
        self._pace = pace_of(
            self._speller, "backward" if self._speller.forward else "layer", layout.max_units
        )
        self._vocabulary = Vocabulary(layout.lowering, layout.values)

    def _converter(self, indexed: bool) -> Converter:
        activations = {link.out.layer: link.activation for link in self._speller.links}
        name = partial(self._vocabulary.name, indexed=indexed)
        return Converter(self._speller.convention, name, indexed, self._layout.lowering.leaf, activations)

    def _blocks(self) -> Sequence[Block]:
        return self._blocks_at(None)

    def _blocks_at(self, width: float | None) -> Sequence[Block]:
        if not self._statements:
            raise SymnetError(
                "the selection is empty. Slices count from 0, and len() tells how many there are."
            )
        return [fixed(self._lines(width or self._layout.width), self._warrant), *self._remarks]

    def __repr__(self) -> str:
        return self.text() if self._statements else "<no equations>"

    def _some(self, statements: list[Statement]) -> "Equations":
        """Every equation that they stand for has been checked as one of these."""
        some = Equations(statements, self._layout, self._warrant)
        some._vocabulary = self._vocabulary
        return some

    def __len__(self) -> int:
        return sum(line_count(own) for own in self._statements if own is not GAP)

    @overload
    def __getitem__(self, position: int) -> Equation: ...
    @overload
    def __getitem__(self, position: slice) -> "Equations": ...
    def __getitem__(self, position: int | slice) -> "Equation | Equations":
        if isinstance(position, slice):
            return self._some(list(at_positions(self._statements, range(len(self))[position])))
        n = range(len(self))[position]
        for statement in (own for own in self._statements if own is not GAP):
            if n < line_count(statement):
                break
            n -= line_count(statement)
        return Equation(instance(statement, n), self)

    def __iter__(self) -> Iterator[Equation]:
        return (self[n] for n in range(len(self)))

    def __add__(self, other: Any) -> Any:
        """Two selections from the same equations are equations again. With anything else, a list."""
        if isinstance(other, Equations) and other._layout is self._layout:
            return self._some([*self._statements, *other._statements])
        return [*self, *other]

    def __radd__(self, other: Any) -> list[Any]:
        return [*other, *self]

    def select(self, *, layer: Any = None, unit: Any = None) -> "Equations":
        """The equations of a layer, or of a unit. Each is a number from 1, or a list of such."""
        return self._some(selected(self._statements, Wanted.of(layer, unit)))

    def symbol(
        self, role: str, *, layer: int | None = None, unit: int | None = None, source: int | None = None
    ) -> Any:
        """The SymPy symbol of one quantity, as it stands in the sides. All numbers count from 1.

        `role` is "input", "pre" (before the activation), "unit" (after it), "output", "weight" or "bias";
        in the backward pass also "target", "loss", "error", "weight_gradient" or "bias_gradient".
        Leave out what can have only one value. Units are counted one channel after another; a kernel's
        `unit` is its channel, and its `source` counts through the kernel likewise.
        """
        if not self._concrete:
            raise SymnetError("the general form has no single entries. Ask the scalar form for them.")
        return replace(self._converter(self._indexed), leaf=lambda q: q).convert(
            quantity_in(self._speller.links, role, layer, unit, source)
        )


def quantity_in(links: list[Link], role: str, layer: Any, unit: Any, source: Any) -> Quantity:
    role = choose({"hidden": "unit", "activation": "unit"}.get(role, role), _ROLES, "role")
    q = links[0].source if role == "input" else _whole_in(links, role, layer)
    if source is not None and not q.is_weights:
        raise SymnetError(f"only a weight has a source. Leave it out for role '{role}'.")
    if q.is_weights:
        return q.entry(*_place(unit, "unit", q.dims[:1]), *_place(source, "source", q.dims[1:]))
    return q.entry(*_place(unit, "unit", q.dims))


def _whole_in(links: list[Link], role: str, layer: Any) -> Quantity:
    only = len(links) if role in ("output", "target", "loss") or len(links) == 1 else None
    link = links[whole(only if layer is None else layer, "layer", only or 1, len(links)) - 1]
    if role.startswith("bias") and link.bias is None:
        raise SymnetError(f"layer {link.out.layer} has no bias. Ask for a weight.")
    if role.startswith("weight") and not link.layer.has_weights:
        raise SymnetError(f"layer {link.out.layer} has no weights. Ask for another layer.")
    owner = {q.role: q for q in link.parameters}.get(_ROLES[role.removesuffix("_gradient")], link.out)
    return Quantity(_ROLES[role], link.out.layer, () if role == "loss" else owner.dims)


def _place(number: Any, what: str, dims: tuple[int, ...]) -> tuple[int, ...]:
    if not dims:
        return ()
    number = whole(1 if number is None and prod(dims) == 1 else number, what, 1, prod(dims))
    return tuple(int(i) + 1 for i in np.unravel_index(number - 1, dims))


def equations(
    net: Network,
    form: str = "scalar",
    notation: PathLike | None = None,
    *,
    values: bool = False,
    shapes: bool = False,
    highlight: Any = None,
    color: Any = None,
    theme: PathLike = "default",
    digits: int = DEFAULT_DIGITS,
    max_units: int = MAX_UNITS,
    width: float | str = PAGE_WIDTH,
) -> Equations:
    """The forward pass in one form: scalar, expanded, index, matrix, compact, augmented or general.

    `notation` is a name or a file; it defaults to the network's own, then to "prince". `values` shows the
    weights as numbers, long ones rounded to `digits` significant digits. `shapes` adds the shape of each
    matrix. `highlight` colours weights as `symnet.diagram` does, in the `theme`'s colour. So does `color`:
    by "layer", by "unit" or "unit:LAYER", or by "path:LAYER,UNIT,SOURCE". Layers wider than
    `max_units` get dots, and lines break at `width`: ems, or a length such as "6cm".

    >>> from symnet import load
    >>> equations(load("xor"), values=True)
    h₁ = a[x₁ + x₂]
    h₂ = a[−1 + x₁ + x₂]
     y = h₁ − 2 h₂
    """
    form = choose(form, forward.FORMS, "form")
    speller = speller_for(net, notation, form)
    if values and not any(layer.values for layer in layers_of(net)):
        raise SymnetError(
            "the network has no values to show. Give it weights, or draw some with --seed 0 (in Python, "
            "net.initialized(seed=0))."
        )
    lowering = Lowering(
        speller, parameter_values(net) if values else lambda q: q, whole(digits, "digits", 1, 30)
    )
    max_units = whole(max_units, "max_units", 3, 64)
    lowering.color = Inks(highlight, color, theme).of(net, form, max_units)
    statements = form_statements(form, speller, values)
    indexed = form == "index" or (form == "general" and len(speller.links) == 1)
    layout = Layout(lowering, checked_width(width), max_units, indexed, theme, values)
    remarks = [*computed_indices(statements), *own_symbols(statements, speller)]
    if form == "scalar":
        warrant = network_definition(len(statements))
    else:  # checking takes NumPy, which the default form starts without
        from symnet.documents.explain.remarks import index_letters
        from symnet.documents.subject import Subject

        s = Subject(net, speller.notation, general=form == "general")
        warrant, remarks = s.check(statements), [*index_letters(s, statements), *remarks]

    def printed(ems: float) -> list[Line]:
        return form_lines(form, statements, lowering, ems, max_units, shapes)

    found = Equations(statements, layout, warrant, printed, remarks)
    found._blocks()  # what is too large to print is refused now
    return found
