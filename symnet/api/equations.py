"""`symnet.equations` and the objects it returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import prod
from typing import Any, overload

import numpy as np
import sympy

from symnet.api.results import Printable
from symnet.checking.warrant import network_definition
from symnet.derive import forward
from symnet.derive.arranging import term_by_term
from symnet.derive.chain import Link
from symnet.derive.ordinary import Converter
from symnet.derive.writing import parameter_values, printed_terms, with_index, written_out
from symnet.documents.blocks import Block, Math, fixed
from symnet.documents.padding import computed_indices
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, TooLarge, choose, whole
from symnet.model.network import Network, layers_of, require_dense_chain
from symnet.model.nodes import GAP, Quantity, Statement
from symnet.model.roles import Role
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.display import MAX_UNITS, display
from symnet.typeset.forms import form_lines, form_statements, speller_for
from symnet.typeset.latex import latex
from symnet.typeset.lower import Lowering
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.tree import Line

MAX_SYMPY_TERMS = 250_000
_FORMS_WITH_ENTRIES = ("scalar", "expanded", "matrix")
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


def _line_count(statement: Statement) -> int:
    return prod(statement.ranges.values()) if statement.listed else 1


class Equation(Printable):
    """One equation. `lhs` and `rhs` are ordinary SymPy, with every term and no dots."""

    def __init__(self, statement: Statement, owner: "Equations") -> None:
        self._statement, self._owner = statement, owner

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
        return [fixed(self._owner._display([self._statement]), self._owner._printed.warrant)]


class Equations(Printable, Sequence[Equation]):
    """A sequence of equations. It holds them all, also where print shows dots."""

    def __init__(
        self,
        statements: list[Statement],
        lowering: Lowering,
        printed: Math,
        display: Callable[[list[Statement]], list[Line]],
        indexed: bool,
        remarks: Sequence[Block] = (),
    ) -> None:
        self._remarks = remarks
        self._statements = [s for s in statements if s is not GAP]
        self._speller, self._printed, self._display = lowering.speller, printed, display
        self._concrete = all(
            isinstance(n, int) for link in self._speller.links for n in (*link.source.dims, *link.out.dims)
        )
        self._indexed, self._leaf = indexed, lowering.leaf

    def _converter(self, indexed: bool) -> Converter:
        def name(q: Quantity) -> str:
            """Its LaTeX. Braces keep SymPy from putting a power straight after a prime."""
            is_family = indexed and q.dims and not q.at
            text = latex(self._speller.family(q) if is_family else self._speller.quantity(q))
            return f"{{{text}}}" if "'" in text or "hat" in text else text

        activations = {link.out.layer: link.activation for link in self._speller.links}
        return Converter(self._speller.convention, name, indexed, self._leaf, activations)

    def _blocks(self) -> Sequence[Block]:
        return [self._printed, *self._remarks]

    def __len__(self) -> int:
        return sum(map(_line_count, self._statements))

    @overload
    def __getitem__(self, position: int) -> Equation: ...
    @overload
    def __getitem__(self, position: slice) -> list[Equation]: ...
    def __getitem__(self, position: int | slice) -> Equation | list[Equation]:
        if isinstance(position, slice):
            return [self[n] for n in range(len(self))[position]]
        n = range(len(self))[position]
        for s in self._statements:
            if n < _line_count(s):
                break
            n -= _line_count(s)
        for index, size in reversed(s.ranges.items() if s.listed else ()):
            n, value = divmod(n, size)
            s = replace(
                s, lhs=with_index(s.lhs, index, value + 1), rhs=with_index(s.rhs, index, value + 1), over=()
            )
        return Equation(s, self)

    def __iter__(self) -> Iterator[Equation]:
        return (self[n] for n in range(len(self)))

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
    width: float = PAGE_WIDTH,
) -> Equations:
    """The forward pass in one form: scalar, expanded, index, matrix, compact, augmented or general.

    `notation` is a name or a file; it defaults to the network's own, then to "prince". `values` shows the
    weights as numbers, long ones rounded to `digits` significant digits. `shapes` adds the shape of each
    matrix. `highlight` colours weights as `symnet.diagram` does, in the `theme`'s colour. So does `color`:
    by "layer", by "unit" or "unit:LAYER", or by "path:LAYER,UNIT,SOURCE". Layers wider than
    `max_units` get dots, and lines break at `width` ems.

    >>> from symnet import load
    >>> equations(load("xor"), values=True)
    h₁ = a[x₁ + x₂]
    h₂ = a[−1 + x₁ + x₂]
     y = h₁ − 2 h₂
    """
    form = choose(form, forward.FORMS, "form")
    speller = speller_for(net, notation, form)
    if values and not any(layer.weights or layer.bias for layer in layers_of(net)):
        raise SymnetError(
            "the network has no values to show. Give it weights, or draw some with --seed 0 (in Python, "
            "net.initialized(seed=0))."
        )
    lowering = Lowering(
        speller, parameter_values(net) if values else lambda q: q, whole(digits, "digits", 1, 30)
    )
    max_units, width = whole(max_units, "max_units", 3, 64), checked_width(width)
    if highlight is not None:
        require_dense_chain(net, "a highlight")
        if form not in _FORMS_WITH_ENTRIES:
            raise SymnetError(
                f"the {form} form shows no single weights to highlight. Use the scalar or matrix form."
            )
    if highlight is not None or color is not None:
        lowering.color = _inks(net, form, highlight, color, max_units, theme)
    statements = form_statements(form, speller, values)
    lines = form_lines(form, statements, lowering, width, max_units, shapes)
    indexed = form == "index" or (form == "general" and len(speller.links) == 1)
    remarks = computed_indices(statements)
    if form == "scalar":
        printed = fixed(lines, network_definition(len(statements)))
    else:  # checking takes NumPy, which the default form starts without
        from symnet.documents.explain.remarks import index_letters
        from symnet.documents.subject import Subject

        s = Subject(net, speller.notation, general=form == "general")
        printed, remarks = fixed(lines, s.check(statements)), [*index_letters(s, statements), *remarks]
    return Equations(
        statements,
        lowering,
        printed,
        lambda some: display(some, lowering, width, max_units),
        indexed,
        remarks,
    )


def _inks(net: Network, form: str, highlight: Any, color: Any, max_units: int, theme: PathLike) -> Any:
    from symnet.figures.theme import load_theme
    from symnet.model.colouring import colouring_of
    from symnet.model.graph import Highlight
    from symnet.typeset.highlight import highlighted, inks

    colouring = None if color is None else colouring_of(color, net)
    if colouring and colouring.way != "layer" and form not in _FORMS_WITH_ENTRIES:
        raise SymnetError(
            f"the {form} form shows no single units to colour. Use the scalar or matrix form, "
            "or colour by layer."
        )
    if highlight is not None:
        colouring = highlighted(net, Highlight.of(highlight, net), max_units, colouring)
    assert colouring is not None
    palette = load_theme(theme)
    return inks(colouring, palette, palette["background"])


def checked_width(width: Any) -> float:
    if not isinstance(width, int | float) or not 15 <= width <= 1000:
        raise SymnetError(f"width is {width!r}. Give ems from 15 to 1000; a page is about 33.")
    return float(width)
