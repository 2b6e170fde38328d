"""A sketch as SVG, PDF or PNG, drawn by Typst; or as TikZ that a person can edit."""

import math
from collections.abc import Iterator

from symnet.figures import engine
from symnet.figures.marks import Pen
from symnet.figures.render import titled
from symnet.figures.scene import FONT, Label, Point
from symnet.figures.sketch import Box, Mark, Sketch, Stroke, Writing
from symnet.figures.tikz import STANDALONE, font_option, label_text, paint, pt
from symnet.typeset.latex_text import font_preamble
from symnet.typeset.macros import defined_in, definitions_in
from symnet.typeset.typst import typst_dashes

_ROOM = 1600  # of the box in which a label is centred
_BACKING = 1.2


def _arrowhead(stroke: Stroke) -> tuple[Point, list[Point]]:
    """Where the line must stop, and the corners of a head like TikZ's "latex" tip."""
    (x0, y0), (x1, y1) = stroke.points[-2:]
    share = (2.8 + 3 * stroke.pen.width) / math.hypot(x1 - x0, y1 - y0)
    dx, dy = share * (x1 - x0), share * (y1 - y0)
    barbs = [(x1 - dx + side * dy, y1 - dy - side * dx) for side in (0.33, -0.33)]
    return (x1 - 0.95 * dx, y1 - 0.95 * dy), [(x1, y1), *barbs]


def _rgb(color: str | None) -> str:
    return f'rgb("{color}")' if color else "none"


def _typst_pen(pen: Pen | None) -> str:
    if pen is None:
        return "none"
    return (
        f'(paint: {_rgb(pen.color)}, thickness: {pen.width:.2f}pt, join: "round"{typst_dashes(pen.dashes)})'
    )


def _in_typst(mark: Mark, sketch: Sketch) -> Iterator[str]:
    def placed(x: float, y: float, w: float, h: float, content: str) -> str:
        return f"#place(dx: {x - w / 2:.2f}pt, dy: {sketch.height - y - h / 2:.2f}pt, {content})"

    def path(points: list[Point], style: str) -> str:
        first, *rest = (f"({x:.2f}pt, {sketch.height - y:.2f}pt)" for x, y in points)
        return f"#place(curve({style}, curve.move({first}), {', '.join(f'curve.line({p})' for p in rest)}))"

    if isinstance(mark, Box):
        size = f"width: {mark.w:.2f}pt, height: {mark.h:.2f}pt, radius: {mark.corner:g}pt"
        style = f"fill: {_rgb(mark.fill)}, stroke: {_typst_pen(mark.pen)}"
        yield placed(mark.x, mark.y, mark.w, mark.h, f"rect({size}, {style})")
    elif isinstance(mark, Stroke):
        stop, head = _arrowhead(mark) if mark.is_arrow else (mark.points[-1], [])
        yield path([*mark.points[:-1], stop], f"stroke: {_typst_pen(mark.pen)}")
        if head:
            yield path(head, f"fill: {_rgb(mark.pen.color)}, stroke: none")
    else:
        label = Label(mark.node, mark.size, lined=True).typst()
        body = f"text(fill: {_rgb(mark.color or sketch.theme['text'])}, {label})"
        if mark.backed:
            body = f"box(fill: {_rgb(sketch.theme['background'])}, outset: (x: {_BACKING}pt), {body})"
        if mark.upright:
            body = f"rotate(-90deg, {body})"
        side, room = ("right", mark.extent[0]) if mark.is_flush_right else ("center", _ROOM)
        aligned = f"box(width: {_ROOM}pt, height: 20pt, align({side} + horizon, {body}))"
        yield placed(mark.x + (room - _ROOM) / 2, mark.y, _ROOM, 20, aligned)


def _page(sketch: Sketch, step: int) -> str:
    body = "\n".join(line for mark in sketch.marks if mark.shows_in(step) for line in _in_typst(mark, sketch))
    box = f"box(width: {sketch.width:.2f}pt, height: {sketch.height:.2f}pt)[\n{body}\n]"
    return f"#place(scale({sketch.scale:.2%}, origin: top + left, reflow: true, {box}))"


def render(sketch: Sketch, format: str) -> bytes:
    """The format "steps" is a PDF with a page for each step."""
    steps = range(1, sketch.steps + 1) if format == "steps" else [sketch.steps]
    width, height = sketch.scale * sketch.width, sketch.scale * sketch.height
    paper = _rgb(None if sketch.transparent else sketch.theme["background"])
    page = f"#set page(width: {width:.2f}pt, height: {height:.2f}pt, margin: 0pt, fill: {paper})\n"
    source = engine.PREAMBLE + page + "\n#pagebreak()\n".join(_page(sketch, step) for step in steps)
    data = engine.compile_typst(
        source, "pdf" if format == "steps" else format, longest_side=max(width, height)
    )
    return titled(data, sketch.description) if format == "svg" else data


class _Tikz:
    """It names the colours as it meets them: those of the theme as the theme does."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch = sketch
        self.names: dict[str, str] = {}

    def color(self, color: str) -> str:
        if color not in self.names:
            themed = (
                name for name, own in (self.sketch.colors or self.sketch.theme.colors).items() if own == color
            )
            self.names[color] = paint(next(themed, f"shade {len(self.names) + 1}"))
        return self.names[color]

    def pen(self, pen: Pen) -> list[str]:
        styles = [f"draw={self.color(pen.color)}", f"line width={pen.width:.2f}pt"]
        pattern = " ".join(f"{'off' if n % 2 else 'on'} {dash:g}pt" for n, dash in enumerate(pen.dashes))
        return [*styles, f"dash pattern={pattern}"] if pattern else styles

    def box(self, box: Box) -> str:
        styles = self.pen(box.pen) if box.pen else []
        if box.fill:
            styles.append(f"fill={self.color(box.fill)}")
        if box.w == box.h == 2 * box.corner:
            return rf"\path[{', '.join(styles)}] ({pt(box.x)},{pt(box.y)}) circle[radius={pt(box.corner)}];"
        if box.corner:
            styles.append(f"rounded corners={box.corner:g}pt")
        corner = f"({pt(box.x - box.w / 2)},{pt(box.y - box.h / 2)})"
        return rf"\path[{', '.join(styles)}] {corner} rectangle ++({pt(box.w)},{pt(box.h)});"

    def stroke(self, stroke: Stroke) -> str:
        styles = ["-latex", *self.pen(stroke.pen)] if stroke.is_arrow else self.pen(stroke.pen)
        return rf"\draw[{', '.join(styles)}] {' -- '.join(f'({pt(x)},{pt(y)})' for x, y in stroke.points)};"

    def writing(self, own: Writing) -> str:
        styles = [] if own.size == FONT else [font_option(own.size)]
        if own.color and own.color != self.sketch.theme["text"]:
            styles.append(f"text={self.color(own.color)}")
        if own.upright:
            styles.append("rotate=90")
        if own.backed:
            styles += [f"fill={self.color(self.sketch.theme['background'])}", f"inner xsep={_BACKING}pt"]
        if own.is_flush_right:
            styles.append("left")
        x = own.x + own.is_flush_right * own.extent[0] / 2
        return rf"\node[{', '.join(styles)}] at ({pt(x)},{pt(own.y)}) {{{label_text(Label(own.node))}}};"

    def line(self, mark: Mark) -> str:
        if isinstance(mark, Box):
            line = self.box(mark)
        else:
            line = self.stroke(mark) if isinstance(mark, Stroke) else self.writing(mark)
        if not mark.shows_in(self.sketch.steps):  # a handout has the last step alone
            return rf"\only<{mark.step}-{mark.last}|handout:0>{{{line}}}"
        return rf"\only<{mark.step}->{{{line}}}" if mark.step > 1 else line

    def paper(self) -> str:
        sketch = self.sketch
        frame = f"(0,0) rectangle ({pt(sketch.width)},{pt(sketch.height)});"
        if sketch.transparent or sketch.theme["background"] == "#ffffff":
            return rf"\useasboundingbox {frame}"
        return rf"\fill[{self.color(sketch.theme['background'])}, use as bounding box] {frame}"


def tikz(sketch: Sketch, standalone: bool = False) -> str:
    writer, macros = _Tikz(sketch), definitions_in(sketch.labels)
    styles = [
        f"x=1pt, y=1pt, {font_option(FONT)}, text={writer.color(sketch.theme['text'])}, line join=round",
        "inner sep=0pt, outer sep=0pt, text height=0.76em, text depth=0.24em",
    ]
    if sketch.scale != 1:
        styles.append(f"scale={sketch.scale:g}, transform shape")
    body = [writer.paper(), *map(writer.line, sketch.marks)]
    lines = [
        r"% Generated by symnet. Needs \usepackage{amsmath,amssymb,tikz}.",
        *(f"% {line}" for line in macros),
        r"\begingroup",
        *(rf"\definecolor{{{name}}}{{HTML}}{{{color[1:].upper()}}}%" for color, name in writer.names.items()),
        r"\begin{tikzpicture}[",
        *(f"    {style}," for style in styles),
        "  ]",
        *(f"  {line}" for line in body),
        r"\end{tikzpicture}%",
        r"\endgroup",
    ]
    picture = "\n".join(lines) + "\n"
    if not standalone:
        return picture
    width, height = (sketch.scale * side + 3 for side in (sketch.width, sketch.height))
    return defined_in(STANDALONE % (font_preamble(picture), width, height, picture), macros)
