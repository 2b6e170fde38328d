"""The forward pass in its seven forms. Each takes the chain and a convention, and gives statements."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import Any

from sympy import Expr, Symbol
from sympy.core.cache import cacheit

from symnet.derive.arranging import (
    arranged,
    has_a_letter_for_each_layer,
    layer_letter,
    lettered,
    term_by_term,
    with_index_values,
)
from symnet.derive.chain import Convention, Link, chain, general_chain
from symnet.derive.wholes import SOURCE, UNIT, NoMatrixForm, Wholes, grid, times
from symnet.model import nodes
from symnet.model.errors import TooLarge
from symnet.model.network import Network, require_dense_chain
from symnet.model.nodes import GAP, Factors, Grid, Listing, Quantity, Repeated, Statement, Terms
from symnet.model.roles import Role
from symnet.model.tensors import listing, with_indices

MAX_EXPANDED_TERMS = 2_000_000
MAX_EXPANDED_LAYERS = 12


def _has_own_line(link: Link, convention: Convention) -> bool:
    """Whether the book writes the layer's sums apart from its activation."""
    return (convention.split and not link.sums_are_units) or (convention.split_softmax and link.joint)


def _in_one(total: Statement, result: Statement) -> Statement:
    """The activation with the sum put into it."""
    result = with_index_values(result, dict(zip(result.lhs.at, total.lhs.at, strict=True)))
    return replace(total, lhs=result.lhs, rhs=result.rhs.xreplace({total.lhs: total.rhs}))


def _entry_lines(link: Link, total: Statement, convention: Convention) -> list[Statement]:
    result = arranged(link.result, convention)
    return [total, result] if link.joint or _has_own_line(link, convention) else [_in_one(total, result)]


@cacheit
def _total_by_terms(link: Link, convention: Convention) -> Statement:
    """Where vectors are rows, each source stands before its weight, as in the product of matrices."""
    total = arranged(link.total, convention)
    rhs = term_by_term(total.rhs)
    if convention.rows and link.layer.has_weights:
        rhs = rhs.xreplace({product: Factors(*reversed(product.args)) for product in rhs.atoms(Factors)})
    return replace(total, rhs=rhs)


def _steps_by_terms(link: Link, convention: Convention) -> list[Statement]:
    lines = (arranged(step, convention) for step in link.steps)
    return [replace(line, rhs=term_by_term(line.rhs)) for line in lines]


def steps(link: Link) -> list[Statement]:
    """Up to the layer's sums, and then its units: what is worked out, whatever is printed."""
    plain = Convention()
    return [*_steps_by_terms(link, plain), _total_by_terms(link, plain), arranged(link.result, plain)]


def scalar(links: list[Link], convention: Convention) -> Iterator[Statement]:
    """Every unit, term by term."""
    for link in links:
        lines = _entry_lines(link, _total_by_terms(link, convention), convention)
        yield from (replace(line, listed=True) for line in (*_steps_by_terms(link, convention), *lines))


def _index_lines(link: Link, links: list[Link], convention: Convention) -> list[Statement]:
    before = (arranged(step, convention) for step in link.steps)
    lines = _entry_lines(link, arranged(link.total, convention), convention)
    return [lettered(line, links, convention) for line in (*before, *lines)]


def index(links: list[Link], convention: Convention) -> Iterator[Statement]:
    """One line a layer, with sums over indices."""
    for link in links:
        yield from _index_lines(link, links, convention)


def _activated(link: Link, total: Statement, wholes: Wholes) -> list[Statement]:
    result = wholes.statement(arranged(link.result, wholes.convention))
    if _has_own_line(link, wholes.convention):
        return [total, result]
    return [Statement(result.lhs, result.rhs.xreplace({total.lhs: total.rhs}))]


def _in_wholes(links: list[Link], wholes: Wholes) -> Iterator[Statement]:
    """An equation that is no product of matrices keeps its indices."""
    convention = wholes.convention
    for link in links:
        for step in (arranged(own, convention) for own in link.steps):
            try:
                yield wholes.statement(step)
            except NoMatrixForm:
                yield lettered(step, links, convention)
        try:
            yield from _activated(link, wholes.statement(arranged(link.total, convention)), wholes)
        except NoMatrixForm:
            yield from _index_lines(link, links, convention)[len(link.steps) :]


def matrix(links: list[Link], convention: Convention) -> Iterator[Statement]:
    """Matrices with their entries written out."""
    return _in_wholes(links, Wholes.with_entries(convention))


def compact(links: list[Link], convention: Convention) -> Iterator[Statement]:
    """Bold letters, one line a layer."""
    return _in_wholes(links, Wholes.as_letters(convention))


def entries(whole: Quantity, convention: Convention) -> Expr:
    """What a bold letter stands for."""
    if not whole.folded:
        return grid(whole, convention.transposes(whole))
    units, sources = whole.dims
    bias, weights = Quantity(Role.BIAS, whole.layer, (units,))[UNIT], whole[UNIT, SOURCE]
    if convention.sender_first:
        return Grid(
            Listing(Repeated(UNIT, units, bias)),
            Repeated(SOURCE, sources, Listing(Repeated(UNIT, units, weights))),
        )
    return Grid(Repeated(UNIT, units, Listing(bias, Repeated(SOURCE, sources, weights))))


# What follows is for chains of dense layers.


def plus_bias(weighted: Expr, bias: Expr | None, convention: Convention) -> Expr:
    if bias is None:
        return Terms(weighted)
    return Terms(bias, weighted) if convention.bias_first else Terms(weighted, bias)


def unit_sum(link: Link, i: Any, convention: Convention, j: Symbol = SOURCE) -> Expr:
    """Unit i before its activation, term by term, with j running over its sources."""
    total = _total_by_terms(link, convention)
    (each,) = total.rhs.atoms(Repeated)
    return with_indices(total.rhs, {total.lhs.at[0]: i, each.args[0]: j})


def unit_lines(link: Link, i: Any, total: Expr, split: bool) -> list[tuple[Expr, Expr]]:
    lines = _entry_lines(link, Statement(link.pre[i], total), Convention(split=split))
    own = [with_index_values(line, {link.result.left.at[0]: i}) for line in lines]
    return [(line.lhs, line.rhs) for line in own]


def index_letters(links: list[Link], k: int, convention: Convention) -> tuple[Any, Any]:
    """The unit's and the source's index in links[k]; 1 where there is nothing to run over."""
    if has_a_letter_for_each_layer(links, convention):
        return layer_letter(links, k + 1, convention), layer_letter(links, k, convention)
    free = map(Symbol, convention.letters)
    return (1 if links[k].units == 1 else next(free)), (1 if links[k].sources == 1 else next(free))


def expanded(links: list[Link], convention: Convention) -> Iterator[Statement]:
    """The outputs in terms of inputs and parameters alone."""
    *hidden, last = links
    terms = last.units * prod(link.sources for link in links) * prod(k.units for k in hidden if k.joint)
    if len(links) > MAX_EXPANDED_LAYERS or terms > MAX_EXPANDED_TERMS:
        raise TooLarge(
            f"the expanded form of this network is beyond the limit of {MAX_EXPANDED_LAYERS} layers and "
            f"{MAX_EXPANDED_TERMS:,} terms. Use the scalar or the compact form."
        )

    def total(k: int, i: Symbol) -> Expr:
        j = Symbol(f"j{k}")
        own = unit_sum(links[k], i, convention, j)
        return own.xreplace({links[k].source[j]: value(k - 1, j)}) if k else own

    def totals(k: int) -> Expr:
        i = Symbol(f"i{k}")
        return Listing(Repeated(i, links[k].units, total(k, i)))

    def value(k: int, i: Symbol) -> Expr:
        link = links[k]
        return nodes.Component(link.function, i, totals(k)) if link.joint else link.activate(total(k, i))

    if last.joint:
        yield Statement(listing(last.out), nodes.Applied(last.function, totals(len(hidden))))
    else:
        yield Statement(last.out[UNIT], value(len(hidden), UNIT), ((UNIT, last.units),), listed=True)


def augmented(links: list[Link], convention: Convention) -> Iterator[Statement]:
    """The bias folded into the weights, through a dummy input that is always 1."""
    for link in links:
        if link.bias is None:
            yield from compact([link], convention)
            continue
        source, weights = link.source.fold(), link.weights.fold()
        if convention.vectors == "batch":
            yield Statement(source, Listing(nodes.Ones(), link.source))
        else:
            yield Statement(source, Listing(1, *listing(link.source).args))
        if convention.is_vector(link.weights):
            yield Statement(
                weights, Listing(link.bias[1], Repeated(SOURCE, link.sources, link.weights[1, SOURCE]))
            )
            product = nodes.Dot(weights, source)
        else:
            product = times(
                weights if convention.sender_first == convention.rows else nodes.Transposed(weights),
                source,
                convention,
            )
        yield from _activated(link, Statement(link.pre, product), Wholes.as_letters(convention))


def general(links: list[Link], convention: Convention) -> Iterator[Statement]:
    """Any number of layers; or, for a perceptron, any number of inputs."""
    if len(links) == 1:
        (link,) = links
        i = 1 if link.units == 1 else Symbol(convention.letters[0])
        for lhs, rhs in unit_lines(
            link, i, unit_sum(link, i, convention, Symbol(convention.letters[1])), convention.split
        ):
            yield Statement(lhs, rhs, ((i, link.units),))
    else:
        yield from compact(links[:2], convention)
        yield GAP
        yield from compact(links[2:], convention)


FORMS = {form.__name__: form for form in (scalar, expanded, index, matrix, compact, augmented, general)}
DENSE_FORMS = ("expanded", "augmented", "general")


def links_for(net: Network, form: str) -> list[Link]:
    if form in DENSE_FORMS:
        require_dense_chain(net, f"the {form} form")
    return general_chain(net) if form == "general" else chain(net)


def derive(net: Network, form: str, convention: Convention) -> list[Statement]:
    return list(FORMS[form](links_for(net, form), convention))
