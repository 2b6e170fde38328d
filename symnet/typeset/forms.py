"""One form of one network as printed lines: the step that equations, notes and slides share."""

from collections.abc import Iterator
from itertools import groupby
from math import prod
from typing import Any

from symnet.derive import forward
from symnet.derive.chain import Convention, Link
from symnet.model.errors import SymnetError
from symnet.model.network import Network, layers_of
from symnet.model.nodes import Statement
from symnet.model.pace import Pace
from symnet.typeset.breaking import broken
from symnet.typeset.display import display, shapes
from symnet.typeset.lower import Lowering
from symnet.typeset.notation import DEFAULT, Notation, load_notation
from symnet.typeset.spelling import Speller
from symnet.typeset.tree import Line


def notation_for(net: Network, notation: Any) -> Notation:
    """The one asked for, else the network's own, else the default."""
    return notation if isinstance(notation, Notation) else load_notation(notation or net.notation or DEFAULT)


def speller_for(net: Network, notation: Any, form: str = "scalar") -> Speller:
    links = forward.links_for(net, form)
    return Speller(notation_for(net, notation), links, any(layer.single for layer in layers_of(net)))


def backward_speller(forward_speller: Speller, net: Network, form: str = "scalar") -> Speller:
    """`net` is the network that the loss sees."""
    links = forward.links_for(net, form)
    return Speller(forward_speller.notation, links, forward_speller.single, forward_speller)


def pace_of(speller: Speller, way: str, max_units: int) -> Pace:
    outs = [link.out for link in speller.links]
    return Pace(way, tuple(q.layer for q in outs), tuple(prod(q.dims) for q in outs), max_units)


def form_statements(form: str, speller: Speller, values: bool = False) -> list[Statement]:
    """With `values`, forms that show no single weights are followed by their matrices."""
    convention, links = speller.convention, speller.links
    statements = list(forward.FORMS[form](links, convention))
    if not values or form in ("scalar", "expanded"):
        return statements
    if form == "general":
        raise SymnetError(
            "the general form stands for any network, so it has no values. Use the compact form."
        )
    without_matrix = {link.out.layer: link for link in links if not all(q.is_flat for q in link.parameters)}
    statements = list(_term_by_term_in(without_matrix, statements, convention))
    defined = {statement.lhs for statement in statements}
    for link in links:
        if form != "matrix" and link.out.layer not in without_matrix:
            wholes = [link.weights.fold()] if form == "augmented" and link.bias else link.parameters
            statements += [
                Statement(q, forward.entries(q, convention))
                for q in wholes
                if q not in defined and not (form == "index" and _is_printed(q, statements))
            ]
    return statements


def _term_by_term_in(
    layers: dict[Any, Link], statements: list[Statement], convention: Convention
) -> Iterator[Statement]:
    """So that their values can stand in the equations."""
    for layer, own in groupby(statements, key=lambda statement: getattr(statement.lhs, "layer", None)):
        yield from forward.scalar([layers[layer]], convention) if layer in layers else own


def _is_printed(whole: Any, statements: list[Statement]) -> bool:
    """Whether a lone number already stands in the equations."""
    return all(n == 1 for n in whole.dims) and any(s.rhs.has(whole.entry(*whole.dims)) for s in statements)


def form_lines(
    form: str,
    statements: list[Statement],
    lowering: Lowering,
    width: float,
    max_units: int,
    with_shapes: bool = False,
) -> list[Line]:
    lines = display(statements, lowering, width, max_units)
    if with_shapes:
        lines += broken(shapes(lowering.speller.links, lowering.speller, folded=form == "augmented"), width)
    return lines
