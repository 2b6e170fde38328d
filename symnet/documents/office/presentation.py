"""A deck as slides.pptx: the cover, the outline, and each slide with all its steps shown."""

import math
import uuid
from collections.abc import Sequence
from dataclasses import replace

from symnet.documents.blocks import Bullets, Figure
from symnet.documents.deck import Deck
from symnet.documents.office import package, shapes
from symnet.documents.office.design import Design, Placeholder
from symnet.documents.office.placing import Box
from symnet.documents.office.slide import Frame, Page
from symnet.documents.office.text import TextWriter
from symnet.documents.room import LEADING, SMALLEST_SCALE, line_count
from symnet.formats.words import phrase
from symnet.typeset.omml import xml_text
from symnet.typeset.prose import Prose

_SECTIONS = "{521415D9-36F7-43E2-AB2F-B90AF26B5E84}"
_LONGEST_PROPERTY = 255
_MOST_IN_A_COLUMN = 8


def _fitting_size(texts: Sequence[Sequence[Prose]], place: Placeholder) -> float:
    """The design's own, or the largest in which each text fits. A text is a list of lines."""
    breadth = 1.4 if place.capitals else 1.1  # beside the type that is measured

    def fits(text: Sequence[Prose], size: float) -> bool:
        lines = sum(line_count(line, max(1, place.box.width / size / breadth)) for line in text)
        return lines == 1 or lines * LEADING * size <= place.box.height

    sizes = [place.size, *range(math.ceil(place.size) - 1, 7, -1)]
    return next((size for size in sizes if all(fits(text, size) for text in texts)), sizes[-1])


def _cover(page: Page, deck: Deck, files: dict[str, bytes]) -> None:
    """Only the plain design has its words moved apart for the network: another's artwork may be there."""
    document, room = deck.document, page.design.page
    about = [(document.about[key],) for key in ("course", "author", "date") if document.about.get(key)]
    title, below = page.placeholders["title"], page.placeholders.get("body")
    figure = document.cover if page.design.is_plain else None
    if figure and below:
        title = replace(title, box=replace(title.box, y=24, height=96))
        height = 28 * len(about)
        below = replace(below, box=replace(below.box, y=room.height - 30 - height, height=height), size=20)
    size = _fitting_size([[(document.title,)]], title)
    page.fill("title", [(document.title,)], size, title.box if figure else None)
    if figure and below:
        free = Box(title.box.x, title.box.bottom, title.box.width, below.box.y - title.box.bottom - 10)
        _cover_figure(page, figure, files[f"figures/{figure.name}.pdf"], free, document.title)
    if about and below:
        page.fill("body", about, _fitting_size([about], below), below.box if figure else None)
    elif about:
        writer = page.writer.in_type(page.design.type(round(room.height / 27)))
        lines = "".join(writer.paragraph(writer.runs(line)) for line in about)
        box = replace(title.box, y=title.box.bottom, height=room.height / 6)
        page.add(shapes.text_box(page.identity("body"), box, lines))


def _cover_figure(page: Page, figure: Figure, pdf: bytes, free: Box, title: str) -> None:
    scale = min(2.3, free.width / figure.width, free.height / figure.height)
    if scale >= 2 * SMALLEST_SCALE:
        box = replace(
            free, y=free.y + (free.height - scale * figure.height) / 2, height=scale * figure.height
        )
        page.figure(replace(figure, caption=()), pdf, box.narrowed(scale * figure.width), (title,))


def _outline(page: Page, titles: Sequence[str]) -> None:
    body = page.placeholders["body"]
    columns = 1 if len(titles) <= _MOST_IN_A_COLUMN else 2
    rows, width = math.ceil(len(titles) / columns), body.box.width / columns
    size = round(body.box.height / (17 if columns == 1 else 21))
    for column in range(columns):
        items = Bullets([(title,) for title in titles[column * rows : (column + 1) * rows]])
        numbered = f'<a:buAutoNum type="arabicPlain" startAt="{column * rows + 1}"/>'
        text = page.writer.in_type(page.design.type(size)).bulleted(items, 0, 0.6 * size, numbered)
        top = body.box.y + max(0, body.box.height - 1.8 * size * rows) / 2
        box = Box(body.box.x + column * width, top, width, size * (1.8 * len(items.items) - 0.6))
        page.add(shapes.text_box(page.identity("body"), box, text, "" if column else body.tag))


def _mark_sections(design: Design, sections: Sequence[tuple[str, Sequence[Page]]]) -> None:
    """PowerPoint's own, by which slides are folded away and moved together."""
    from pptx.oxml import parse_xml

    listed = ""
    for n, (name, pages) in enumerate(sections, 1):
        slides = "".join(f'<p14:sldId id="{page.slide.slide_id}"/>' for page in pages)
        key = str(uuid.UUID(int=n, version=4)).upper()
        listed += f'<p14:section name="{xml_text(name)}" id="{{{key}}}">'
        listed += f"<p14:sldIdLst>{slides}</p14:sldIdLst></p14:section>"
    root = design.presentation.element
    if not root.xpath("p:extLst"):
        root.append(parse_xml(f"<p:extLst {shapes.NAMESPACES}/>"))
    inside = f'<p14:sectionLst xmlns:p14="{shapes.P14}">{listed}</p14:sectionLst>'
    extension = parse_xml(f'<p:ext {shapes.NAMESPACES} uri="{_SECTIONS}">{inside}</p:ext>')
    root.xpath("p:extLst")[0].insert(0, extension)


def pptx_file(deck: Deck, design: Design, files: dict[str, bytes]) -> bytes:
    """`files` has the PDFs of the figures. The design is used up."""
    document, writer = deck.document, TextWriter(deck.numbers, phrase("common.language"))
    size = _fitting_size(
        [[layout.slide.title] for _, layout in deck.slides], design.content.placeholders["title"]
    )

    def titled(title: Prose) -> Page:
        page = Page(design, design.content, writer)
        page.fill("title", [title], size)
        return page

    opening = [Page(design, design.cover, writer)]
    _cover(opening[0], deck, files)
    if deck.outline:
        opening.append(titled((phrase("document.outline"),)))
        _outline(opening[1], deck.outline)
        opening[1].footer(document.title)
    sections = [(document.title, opening)]
    for chapter in deck.chapters:
        pages = []
        for _, layout in chapter.slides:
            pages.append(page := titled(layout.slide.title))
            Frame(page, layout, files).fill()
            page.footer(chapter.title)
        sections.append((chapter.title, pages))
    _mark_sections(design, sections)
    properties = design.presentation.core_properties
    properties.title = document.title[:_LONGEST_PROPERTY]
    properties.author = document.about.get("author", "")[:_LONGEST_PROPERTY]
    return package.saved(design.presentation)
