"""Shorter ways to write a network: sums over indices, vectors, and matrices."""

from dataclasses import replace

from symnet.derive import forward
from symnet.derive.writing import shown
from symnet.documents.blocks import Block, Part
from symnet.documents.explain import remarks
from symnet.documents.explain.description import orientation
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import basics
from symnet.documents.subject import Subject
from symnet.documents.topic import or_briefer
from symnet.model import colouring
from symnet.model.errors import TooLarge
from symnet.model.nodes import GAP, Statement
from symnet.typeset.breaking import PAGE_WIDTH

_EXPANDED_LINES = 8


def with_indices(lec: Lecture, s: Subject) -> list[Part]:
    t, statements = lec.topic("forms.indices"), list(forward.index(s.links, s.convention))
    first, *others = basics.layer_colours(lec, s).by_layer(statements)
    slide = or_briefer(
        t.slide(basics.small_diagram(lec, s), first, *others),
        t.slide(basics.still(lec, s), ["first_layer", first]),
    )
    return [t.part(slide, equations=s.form("index"), letters=remarks.index_letters(s, statements))]


def expanded(lec: Lecture, s: Subject) -> list[Part]:
    try:
        formula = s.form("expanded")
        is_short = len(formula.lines(PAGE_WIDTH)) <= _EXPANDED_LINES
    except TooLarge:
        return []
    return [lec.topic("forms.expanded").part(formula=formula)] if is_short else []


def _vector_terms(lec: Lecture) -> list[Block]:
    return lec.topic("forms.vectors").passage("terms") if lec.is_new("vectors") else []


def _scalar_product(lec: Lecture, s: Subject) -> Part:
    t, own = lec.topic("forms.vectors"), lec.coloured(s, basics.by_input(s))
    entries, letters = own.form("matrix"), s.form("compact")
    figure = lec.diagram(s, lec.fresh("inputs"), (), colouring=basics.by_input(s), room=(150, 130))
    slide = t.slide(figure, ["lead", entries], ["then", letters])
    return t.part(slide, terms=_vector_terms(lec), entries=entries, letters=letters)


def _matrices(lec: Lecture, s: Subject) -> Part:
    link = max(s.links, key=lambda link: (min(link.units, link.sources, 3), link.units > 1))
    k, total = link.out.layer, link.out if link.linear else link.pre
    t = lec.topic(
        "forms.matrices",
        orientation=orientation(s),
        by_columns=s.convention.sender_first,
        has_softmax=any(link.joint for link in s.links),
    )
    tones = colouring.by_unit(s.net, k, outgoing=False)
    own = replace(lec.coloured(s, tones), max_units=4)
    product = own.claim([next(forward.matrix([link], replace(s.convention, split=True)))])
    first, *others = (
        own.claim([GAP if i is None else Statement(total[i], forward.unit_sum(link, i, s.convention))])
        for i in shown(link.units, 3)
    )
    figure = lec.diagram(
        s, lec.fresh("rows"), (), colouring=tones, only_layer=k, room=(140, 140), max_units=4
    )
    by_rows = or_briefer(
        t.slide(figure, product, ["lead", first], *others),
        t.slide(product, ["lead", first], *others),
        t.slide(None, product, ["lead", first]),
    )
    letters = basics.layer_colours(lec, s).by_layer(forward.compact(s.links, s.convention))
    short, blocks = t["letters"], basics.small_diagram(lec, s, "blocks")
    in_letters = or_briefer(short.slide(blocks, *letters), short.slide(blocks, letters[0]))
    return t.part(
        by_rows, in_letters, terms=_vector_terms(lec), entries=s.form("matrix"), letters=s.form("compact")
    )


def with_matrices(lec: Lecture, s: Subject, again: bool = False) -> list[Part]:
    """Once, unless asked for `again`: for one unit the scalar product, and for layers the matrix product."""
    if s.net.sizes[1:] == (1,):
        return [] if "vectors" in lec.taught else [_scalar_product(lec, s)]
    return [_matrices(lec, s)] if lec.is_new("matrices") or again else []


def network(lec: Lecture, s: Subject) -> list[Part]:
    """What a lesson needs that writes the network with matrices."""
    return [*basics.network(lec, s), *with_matrices(lec, s)]
