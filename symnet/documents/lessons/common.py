"""Parts that several lessons use."""

from symnet.checking.passes import checked_forward, result_in
from symnet.checking.warrant import given
from symnet.documents.blocks import Block, Figure, Part, aside, line
from symnet.documents.explain import remarks
from symnet.documents.explain.description import description as description
from symnet.documents.explain.description import orientation as orientation
from symnet.documents.explain.description import reading as reading
from symnet.documents.explain.functions import definitions
from symnet.documents.explain.passes import CARRIED, worked_forward
from symnet.documents.lecture import example_input
from symnet.documents.subject import Subject
from symnet.model.errors import CheckFailed, SymnetError, TooLarge
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.forms import form_statements
from symnet.typeset.prose import Prose
from symnet.typeset.rounding import significant

_EXPANDED_LINES = 8


def where(s: Subject) -> list[Block]:
    blocks = definitions(s)
    return [line("where"), *blocks] if blocks else []


def expanded(s: Subject) -> list[Part]:
    try:
        block = s.form("expanded")
        short = len(block.lines(PAGE_WIDTH)) <= _EXPANDED_LINES and len(s.links) > 1
    except TooLarge:
        short = False
    if not short:
        return []
    return [
        Part(
            "One function",
            [
                line("Putting each layer into the next gives the output from inputs and parameters alone:"),
                block,
            ],
        )
    ]


def equation_parts(s: Subject, title: str, opening: Prose, figure: Figure) -> list[Part]:
    """The network beside its equations; then from single units to bold letters."""
    entrywise = ", but softmax reads them all" if any(link.joint for link in s.links) else ""
    return [
        Part(
            title,
            [
                aside("{}", opening),
                figure,
                line("Each unit reads the layer before it:"),
                s.form("scalar"),
            ],
        ),
        Part(
            "With sums over indices",
            [
                line("The units of a layer differ only in an index, so one formula serves them all:"),
                s.form("index"),
                *where(s),
                *remarks.index_letters(s, form_statements("index", s.speller)),
            ],
        ),
        Part(
            "With matrices",
            [
                aside("{} An activation acts on each entry of a vector{}.", orientation(s), entrywise),
                s.form("matrix"),
                line("or, with one letter for each matrix:"),
                s.form("compact"),
            ],
        ),
    ]


def worked(s: Subject) -> list[Part]:
    x = example_input(s.net)
    if x is None:
        return []
    try:
        sheet = checked_forward(s.net, x, significant(s.digits))
    except CheckFailed:
        raise
    except SymnetError:
        if s.net.example is not None:
            raise
        return []  # a custom activation is undefined at the made-up input
    (_, *layers), output = worked_forward(s, sheet, s.shown_links()), s.links[-1].out
    closing = [aside("So the output is {}.", s.equals(output, result_in(sheet, output)))]
    if sheet.rounded:
        closing.append(aside(CARRIED))
    opening = line(
        "For the input {}:", s.equals(s.links[0].source, given([x.exact(j) for j in range(len(x.floats))]))
    )
    example = Part("A worked example", [opening, *layers, *closing])
    if len(s.links) == 1:
        return [example]
    numbers: list[Block] = [line("This network's weights and biases make it:"), s.form("scalar", values=True)]
    return [Part("With its numbers", numbers), example]
