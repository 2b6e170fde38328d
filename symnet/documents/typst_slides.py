"""The body of a Typst slide, whole or in steps.

In steps, it reads the template's `step`, and `from(n, content)` hides what comes later.
"""

from collections.abc import Mapping

from symnet.documents.blocks import Code, Figure
from symnet.documents.room import Content, Display, code_size, table_ems
from symnet.documents.slides import GAP, GUTTER, KEY_SIZE, POINT_PADDING, Layout, Shown
from symnet.documents.writers import TypstWriter
from symnet.typeset.prose import Table
from symnet.typeset.typst import typst_display

_DESCENT = 3.5  # Typst measures a gap from the baseline to the top of a capital


class Frame:
    def __init__(self, layout: Layout, numbers: Mapping[str, str], overlays: bool) -> None:
        self.layout, self.overlays = layout, overlays
        self.writer = TypstWriter(numbers)

    def body(self) -> str:
        layout, slide = self.layout, self.layout.slide
        rows = self._picture_and_column()
        if slide.strip:
            rows.append(self._figure(slide.strip, slide.strip.width * layout.strip_scale))
        if slide.point:
            rows.append(self._from(layout.steps, self._point()))
        main = f"#set text(size: {layout.size:g}pt)\n{self._stack(rows)}"
        if not slide.key:
            return main
        key = f"text(size: {KEY_SIZE:g}pt, fill: luma(38%))[{self.writer.text(slide.key)}]"
        return f"#v(1fr)\n{main}\n#v(1fr)\n#block(above: {GAP:g}pt, {key})"

    def _picture_and_column(self) -> list[str]:
        layout = self.layout
        column = [self._shown(shown) for shown in layout.column]
        if layout.picture is None:
            return column
        if isinstance(layout.picture, Figure):
            picture = self._figure(layout.picture, layout.picture_width)
        else:
            picture = self._content(layout.picture, layout.left_width)
        if not layout.beside:
            return [picture, *column]
        widths = f"({layout.left_width:.1f}pt, 1fr)"
        cells = f"[{picture}],\n[{self._stack(column)}]"
        return [f"#grid(columns: {widths}, gutter: {GUTTER:g}pt, align: horizon,\n{cells})"]

    def _stack(self, rows: list[str]) -> str:
        blocks = "".join(f"block(width: 100%)[{row}],\n" for row in rows)
        return f"#stack(spacing: {self.layout.gap + _DESCENT:g}pt,\n{blocks})"

    def _from(self, step: int, body: str) -> str:
        return f"#from({step})[{body}]" if step > 1 and self.overlays else body

    def _shown(self, shown: Shown) -> str:
        body = self._content(shown.content, self.layout.column_width)
        return body if isinstance(shown.content, Display) else self._from(shown.step, body)

    def _content(self, content: Content, width: float) -> str:
        size = self.layout.size
        match content:
            case Display(lines, steps):
                return typst_display(list(lines), steps if self.overlays else ())
            case Table():
                table = content.spelled("typst", table_ems(width, size), self.writer.numbers)
                return self.writer.centred(table)
            case Code(text):
                return f"#show raw: set text(size: {code_size(size):g}pt)\n{self.writer.code(text)}"
            case Figure():
                return self._figure(content, min(width, content.width))
        return self.writer.block(content, width / size)

    def _figure(self, figure: Figure, width: float) -> str:
        image = self.writer.image(figure, width)
        if figure.steps > 1 and self.overlays:
            page = f'image("figures/{figure.name}-steps.pdf", page: step, width: {width:.1f}pt)'
            image = f"if step < {figure.steps} {{ {page} }} else {{ {image} }}"
        return f"#align(center, {image})"

    def _point(self) -> str:
        inset = f"(x: {2 * POINT_PADDING:g}pt, y: {POINT_PADDING + 2:g}pt)"
        text = self.writer.text(self.layout.slide.point)
        width = (
            f"{self.layout.point_width + 4 * POINT_PADDING:.0f}pt" if self.layout.point_lines > 1 else "auto"
        )
        return f"#align(center, block(width: {width}, fill: luma(94%), radius: 4pt, inset: {inset})[{text}])"
