"""The body of a Beamer frame. It needs nothing that Beamer, amsmath and booktabs do not give."""

from collections.abc import Mapping
from textwrap import indent

from symnet.documents.blocks import Bullets, Code, Figure, Paragraph
from symnet.documents.room import LEADING, ROW_STRETCH, Content, Display, code_size, table_ems
from symnet.documents.slides import GAP, KEY_SIZE, POINT_PADDING, USUAL_SIZE, Layout, Shown
from symnet.documents.writers import LatexWriter
from symnet.typeset.latex import latex_stepped
from symnet.typeset.prose import Table


def type_size(size: float) -> str:
    return rf"\fontsize{{{size:g}}}{{{LEADING * size:.3g}}}\selectfont"


def _centred(body: str) -> str:
    return f"{{\\centering\n{body}\\par}}"


class Frame:
    def __init__(self, layout: Layout, numbers: Mapping[str, str], overlays: bool) -> None:
        self.layout, self.overlays = layout, overlays
        self.writer = LatexWriter(numbers)
        self.between = "\n\n\\medskip\n" if layout.gap == GAP else "\n\n\\bigskip\n"

    def body(self) -> str:
        layout, slide = self.layout, self.layout.slide
        rows = self._picture_and_column()
        if slide.strip:
            rows.append(self._figure(slide.strip, slide.strip.width * layout.strip_scale))
        if slide.point:
            rows.append(self._from(layout.steps, self._point()))
        size = "" if layout.size == USUAL_SIZE else type_size(layout.size)
        main = f"\\parskip=0pt{size}\n{self.between.join(rows)}"
        if not slide.key:
            return main
        key = rf"{{{type_size(KEY_SIZE)}\color{{black!62}}{self.writer.text(slide.key)}\par}}"
        return f"\\vfill{main}\n\n\\vfill\\smallskip\n{key}"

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
        lines = [
            r"\begin{columns}[c, onlytextwidth]",
            rf"\column{{{layout.left_width + 0.5:.1f}pt}}",
            picture,
            rf"\column{{{layout.column_width + 0.5:.1f}pt}}",
            self.between.join(column),
            r"\end{columns}",
        ]
        return ["\n".join(lines)]

    def _from(self, step: int, body: str) -> str:
        if step == 1 or not self.overlays:
            return body
        if r"\begin{verbatim}" in body:  # it cannot be the argument of a command
            return f"\\begin{{uncoverenv}}<{step}->\n{body}\n\\end{{uncoverenv}}"
        return f"\\uncover<{step}->{{%\n{indent(body, '  ')}}}"

    def _shown(self, shown: Shown) -> str:
        body = self._content(shown.content, self.layout.column_width)
        return body if isinstance(shown.content, Display) else self._from(shown.step, body)

    def _content(self, content: Content, width: float) -> str:
        size = self.layout.size
        match content:
            case Paragraph(text):
                return rf"{self.writer.text(text)}\par"
            case Bullets():
                return self.writer.block(content, width / size)
            case Display(lines, steps):
                return _centred(latex_stepped(lines, steps if self.overlays else [1] * len(lines)))
            case Table():
                table = content.spelled("latex", table_ems(width, size), self.writer.numbers)
                return _centred(f"\\renewcommand{{\\arraystretch}}{{{ROW_STRETCH}}}\n{table}")
            case Code(text):
                listing = f"\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}"
                return f"{{{type_size(code_size(size) + 1)}\\topsep=0pt\\partopsep=0pt\n{listing}\n}}"
        return self._figure(content, min(width, content.width))

    def _figure(self, figure: Figure, width: float) -> str:
        if figure.steps == 1 or not self.overlays:
            return _centred(self.writer.image(figure, width))
        pages = (
            rf"\includegraphics<{n}{'-' * (n == figure.steps)}>[width={width:.1f}pt, page={n}]"
            f"{{figures/{figure.name}-steps.pdf}}"
            for n in range(1, figure.steps + 1)
        )
        return _centred("%\n".join(pages))

    def _point(self) -> str:
        width = self.layout.point_width + 2 * POINT_PADDING
        lines = [
            r"\setbeamercolor{point}{bg=black!6}",
            rf"\centerline{{\begin{{beamercolorbox}}[wd={width:.0f}pt, center, rounded=true]{{point}}",
            rf"  \strut {self.writer.text(self.layout.slide.point)}\strut",
            r"\end{beamercolorbox}}",
        ]
        return "\n".join(lines)
