"""One PowerPoint slide, as it is filled with shapes."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, groupby
from typing import Any

from symnet.documents.blocks import Figure
from symnet.documents.look import Body
from symnet.documents.office import shapes
from symnet.documents.office.design import Design, SlideLayout
from symnet.documents.office.package import remove
from symnet.documents.office.placing import WIDER_TYPE, Box, Placed, placed
from symnet.documents.office.shapes import Identity
from symnet.documents.office.text import Flowing, TextWriter, Type
from symnet.documents.room import Display, em_width, table_ems, text_height
from symnet.documents.slides import KEY_SIZE, Layout
from symnet.figures.engine import compile_typst
from symnet.formats.words import phrase
from symnet.typeset.prose import Prose, Table, prose
from symnet.typeset.text import text_display
from symnet.typeset.typst import typst_display

_SHARPNESS = 2  # pictures are drawn this much larger: a slide is then 2,500 pixels wide
_NUMBER_FIELD = "{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}"
_SIDES = {"c": "ctr", "r": "r"}
_HEAVY_RULE, _LIGHT_RULE = 0.8, 0.4


def _png(content: str, width: float, height: float, files: dict[str, bytes] | None = None) -> bytes:
    page = f"width: {_SHARPNESS * width:.2f}pt, height: {_SHARPNESS * height:.2f}pt, margin: 0pt, fill: none"
    return compile_typst(f"#set page({page})\n{content}", "png", files)


class Page:
    def __init__(self, design: Design, layout: SlideLayout, writer: TextWriter) -> None:
        self.design, self.placeholders, self.writer = design, layout.placeholders, writer
        self.slide = design.presentation.slides.add_slide(layout.source)
        remove(self.slide.element, ".//p:sp")
        self._numbers = count(2)

    def identity(self, name: str, description: str = "") -> Identity:
        return Identity(next(self._numbers), phrase(f"document.shapes.{name}"), description)

    def add(self, xml: str) -> None:
        from pptx.oxml import parse_xml

        self.slide.shapes.element.extend(parse_xml(f"<all {shapes.NAMESPACES}>{xml}</all>"))

    def fill(self, role: str, lines: Sequence[Prose], size: float, box: Box | None = None) -> None:
        """A placeholder, with ordinary text, which PowerPoint can list in its outline."""
        own = self.placeholders[role]
        writer = replace(self.writer, type=Type(size if size < own.size else None), equations=False)
        self.add(shapes.inherited(self.identity(role), own.tag, list(map(writer.runs, lines)), box))

    def picture(self, identity: Identity, box: Box, png: bytes) -> str:
        _, relationship = self.slide.part.get_or_add_image_part(io.BytesIO(png))
        return shapes.picture(identity, box, relationship)

    def figure(self, figure: Figure, pdf: bytes, box: Box, title: Prose) -> None:
        """Its alt text begins with the title, since a figure that only slides have has no caption."""
        said = prose(title, "text", self.writer.numbers)
        if figure.caption:
            caption = prose(figure.caption, "text", self.writer.numbers).removesuffix(".")
            said = phrase("document.alt.captioned", title=said, caption=caption)
        if figure.description:
            said = phrase("document.alt.diagram", text=said, network=figure.description)
        whole = '#place(image("figure.pdf", width: 100%, height: 100%, fit: "stretch"))'
        png = _png(whole, figure.width, figure.height, {"figure.pdf": pdf})
        self.add(self.picture(self.identity("figure", said), box, png))

    def footer(self, section: str) -> None:
        """The lecturer's own footer stays. LibreOffice sets one in its style only if it has a frame."""
        if own := self.placeholders.get("footer"):
            self.fill("footer", [(own.text or section,)], own.size, own.frame)
        number = len(self.design.presentation.slides)
        field = f'<a:fld id="{_NUMBER_FIELD}" type="slidenum">%s<a:t>{number}</a:t></a:fld>'
        if own := self.placeholders.get("number"):
            self.add(shapes.inherited(self.identity("number"), own.tag, [field % ""]))
            return
        page = self.design.page
        type, unit = self.design.type(round(page.height / 45)), page.height / 25
        corner = Box(page.width - 4 * unit, page.height - 1.3 * unit, 3 * unit, unit)
        text = self.writer.in_type(type).paragraph(field % type.properties("rPr", self.writer.language), "r")
        self.add(shapes.text_box(self.identity("number"), corner, text))


class Frame:
    """The body of a slide: a Layout, enlarged to the design's content placeholder."""

    def __init__(self, page: Page, layout: Layout, files: dict[str, bytes]) -> None:
        self.page, self.layout, self.files = page, layout, files
        self.area, self.color = page.placeholders["body"].box, page.placeholders["body"].color
        self.scale = min(self.area.width / layout.body.width, self.area.height / layout.body.height)

    def fill(self) -> None:
        """Text and displays that follow each other are one shape, so that PowerPoint keeps them apart."""
        things = placed(self.layout, Body(self.area.width / self.scale, self.area.height / self.scale))
        groups = [list(group) for _, group in groupby(things, self._group)]
        texts = [
            group for group in groups if isinstance(group[0].content, Flowing) and group[0].role != "key"
        ]
        main = min(texts, key=lambda group: group[-1].role != "column", default=None)
        for group in groups:
            content, box = group[0].content, group[0].box
            if isinstance(content, Figure):
                pdf = self.files[f"figures/{content.name}.pdf"]
                self.page.figure(content, pdf, self._on_slide(box), self.layout.slide.title)
            elif isinstance(content, Table):
                self._add_table(content, box)
            else:
                self._add_text(group, self.page.placeholders["body"].tag if group is main else "")

    def _group(self, thing: Placed) -> Any:
        if not isinstance(thing.content, Flowing):
            return thing.box
        return "column" if thing.role == "picture" and not self.layout.beside else thing.role

    def _on_slide(self, box: Box) -> Box:
        return box.within(self.area, self.scale)

    def _writer(self, role: str, equations: bool) -> TextWriter:
        size, opacity = (KEY_SIZE, 65) if role == "key" else (self.layout.size, 100)
        return replace(
            self.page.writer,
            type=self.page.design.type(int(2 * self.scale * size) / 2, opacity),
            equations=equations,
        )

    def _add_text(self, group: Sequence[Placed], placeholder: str) -> None:
        shape = self._text(group, placeholder, equations=True)
        if shapes.has_equations(shape):
            others = []
            for thing in group:
                if isinstance(thing.content, Display):
                    others.append(self._drawn(thing.content, thing.box))
                else:
                    others.append(self._text([thing], placeholder, equations=False))
                    placeholder = ""
            shape = shapes.for_powerpoint_or_else(shape, "".join(others))
        self.page.add(shape)

    def _text(self, group: Sequence[Placed], placeholder: str, equations: bool) -> str:
        first, writer = group[0], self._writer(group[0].role, equations)
        paragraphs = ""
        for thing in group:
            assert isinstance(thing.content, Flowing)
            if thing.role == "point":
                paragraphs += writer.paragraph(writer.runs(self.layout.slide.point), "ctr")
            else:
                above = self.scale * self.layout.gap if paragraphs else 0
                paragraphs += writer.block(thing.content, above, self.scale)
        box = self._on_slide(replace(first.box, height=group[-1].box.bottom - first.box.y))
        identity = self.page.identity(first.role if first.role in ("point", "key") else "body")
        look = shapes.tinted(self.color) if first.role == "point" else ""
        return shapes.text_box(identity, box, paragraphs, placeholder, look)

    def _drawn(self, display: Display, box: Box) -> str:
        """For programs that cannot show the equations."""
        size, lines = self.layout.size, list(display.lines)
        box = Box(box.x, box.y - size / 2, box.width, box.height + size)
        box = box.narrowed(min(box.width, display.width * em_width(size)) + size)
        source = (
            f'#set text(font: "New Computer Modern", size: {_SHARPNESS * size:g}pt)\n'
            f'#set text(fill: rgb("{self.page.design.text_color}"))\n#set par(leading: 0.55em)\n'
            f"#place(center + horizon)[{typst_display(lines)}]"
        )
        identity = self.page.identity("equation", " ".join(text_display(lines).split()))
        return self.page.picture(identity, self._on_slide(box), _png(source, box.width, box.height))

    def _add_table(self, table: Table, box: Box) -> None:
        shape = self._table(table, box, equations=True)
        if shapes.has_equations(shape):
            shape = shapes.for_powerpoint_or_else(shape, self._table(table, box, equations=False))
        self.page.add(shape)

    def _table(self, table: Table, box: Box, equations: bool) -> str:
        size, writer, headed = self.layout.size, self._writer("column", equations), any(table.header)
        rows = [table.header, *table.rows] if headed else table.rows
        texts = [ems * em_width(size) + 0.01 for ems in table.column_widths(table_ems(box.width, size))]
        heights = [max(map(text_height, row, texts, [size] * len(texts))) for row in rows]
        padding = (box.height - sum(heights)) / len(rows)
        rules = [_HEAVY_RULE, *[0.0] * (len(rows) - 1), _HEAVY_RULE]
        if headed:
            rules[1] = _LIGHT_RULE
        filled, sides = [], [_SIDES.get(side, "l") for side in table.align]
        for n, row in enumerate(rows):
            around = self.scale * rules[n], self.scale * rules[n + 1]
            paragraphs = map(writer.paragraph, map(writer.runs, row), sides)
            cells = (shapes.cell(text, 3 * self.scale, around, self.color) for text in paragraphs)
            filled.append((self.scale * (heights[n] + padding), "".join(cells)))
        widths = [width + 1.2 * size for width in texts]
        widths = [width * min(WIDER_TYPE, box.width / sum(widths)) for width in widths]
        frame = self._on_slide(box.narrowed(sum(widths)))
        identity = self.page.identity("table", prose(self.layout.slide.title, "text", writer.numbers))
        return shapes.table(identity, frame, [self.scale * width for width in widths], filled, headed)
