"""What documents are made of, in no particular format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from symnet.checking.warrant import NOTHING, Warrant, require
from symnet.documents.look import Look
from symnet.documents.prose import say, warrant_in
from symnet.typeset.prose import Prose, Styled, Table
from symnet.typeset.tree import Line, Node


@dataclass(frozen=True)
class Paragraph:
    text: Prose


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Prose]
    lettered: bool = False  # (a), (b), …


@dataclass(frozen=True)
class Math:
    """A display. It is set anew for each width, in ems, since a slide's column is narrower than a page."""

    lines: Callable[[float], list[Line]]
    warrant: Warrant
    label: str = ""  # such as "eq:deep-scalar"; with one, the notes number it


@dataclass(frozen=True)
class Figure:
    name: str  # its file is figures/NAME.pdf, and its LaTeX label fig:NAME
    caption: Prose
    width: float  # points
    height: float
    encode: Callable[[str], bytes]
    steps: int = 1  # if more, encode("steps") is a PDF with a page for each; the last page is the whole
    rounded: bool = False  # whether a number in it is
    labels: tuple[Node, ...] = ()  # of a diagram
    description: str = ""  # of a diagram's network, for those who cannot see it


@dataclass(frozen=True)
class Code:
    text: str
    warrant: Warrant


Block = Paragraph | Bullets | Math | Figure | Table | Code


@dataclass(frozen=True)
class Slide:
    """One idea, which the title states. Displays that follow each other are aligned as one."""

    title: Prose
    picture: Figure | Math | Table | None = None  # what the steps are about: beside them, or else above
    steps: Sequence[Sequence[Block]] = ()  # revealed one after another; a picture's own steps keep pace
    point: Prose = ()  # what to remember: last, across the whole width, and set off
    strip: Figure | None = None  # a low figure across the whole width, under the rest
    key: Prose = ()  # what its new symbols mean: small, at the foot
    briefer: "Slide | None" = None  # takes its place if it does not fit
    appendix: bool = False
    spare: int = 0  # in a deck that is too long, those with the highest go to the appendix

    @property
    def blocks(self) -> list[Block]:
        """In the order in which they are read."""
        texts = [Paragraph(text) for text in (self.point, self.key) if text]
        stepped = [block for step in self.steps for block in step]
        return [block for block in (self.picture, *stepped, self.strip, *texts) if block is not None]


@dataclass(frozen=True)
class Part:
    """A subsection of the notes, and the slides that go with it."""

    title: str
    blocks: Sequence[Block]
    slides: Sequence[Slide] = ()

    def __post_init__(self) -> None:
        warrant_of([*self.blocks, *(block for slide in self.slides for block in slide.blocks)])


@dataclass(frozen=True)
class Section:
    key: str  # its LaTeX label is sec:KEY
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
    about: dict[str, str] = field(default_factory=dict)  # author, course and date
    opening: Sequence[Block] = ()  # before the first section
    outline: bool = True
    cover: Figure | None = None  # on the title slide
    macros: Sequence[str] = ()  # the lines of LaTeX that define those of its notation
    look: Look = field(default_factory=Look)

    @property
    def warrant(self) -> Warrant:
        parts = (part for section in self.sections for part in section.parts)
        return sum((warrant_of(part.blocks) for part in parts), warrant_of(self.opening))

    @property
    def figures(self) -> list[Figure]:
        return [
            b
            for section in self.sections
            for part in section.parts
            for b in part.blocks
            if isinstance(b, Figure)
        ]


def warrant_of(blocks: Iterable[Block]) -> Warrant:
    """The definitions and claims in the blocks. Any other mathematics in them fails the check."""
    return sum(map(_warrant, blocks), NOTHING)


def _warrant(block: Block) -> Warrant:
    match block:
        case Paragraph(text) | Figure(caption=text):
            return warrant_in(text)
        case Bullets(items):
            return sum(map(warrant_in, items), NOTHING)
        case Table(header, rows):
            return sum((warrant_in(cell) for row in (header, *rows) for cell in row), NOTHING)
    assert isinstance(block, Math | Code)
    require(isinstance(block.warrant, Warrant), "a display is made of definitions and claims")
    return block.warrant


def line(key: str, /, **values: Any) -> Paragraph:
    return Paragraph(say(key, **values))


def fixed(lines: list[Line], warrant: Warrant) -> Math:
    return Math(lambda _: lines, warrant)


def set_at(blocks: Sequence[Block], width: float) -> list[Block]:
    """With their lines broken at this width, whatever they are asked for later."""
    return [fixed(own.lines(width), own.warrant) if isinstance(own, Math) else own for own in blocks]


def flowed(blocks: Sequence[Block]) -> list[Block]:
    """For the page: the short lines of a slide run on as one paragraph, up to one that opens with a label."""
    out: list[Block] = []
    for block in blocks:
        if (
            isinstance(block, Paragraph)
            and out
            and isinstance(last := out[-1], Paragraph)
            and str(last.text[-1]).endswith(".")
            and not isinstance(block.text[0], Styled)
        ):
            out[-1] = Paragraph((*last.text, " ", *block.text))
        else:
            out.append(block)
    return out
