"""A picture of cells as SVG, PDF or PNG, drawn by Typst; or as TikZ that a person can edit."""

import math
from collections.abc import Iterator, Mapping

from symnet.figures import engine
from symnet.figures.cells import GRID_PEN, Arrow, Box, Part, Picture, Writing, palette
from symnet.figures.render import titled
from symnet.figures.scene import FONT, Label
from symnet.figures.tikz import _STANDALONE, _color, _font, _n, _text
from symnet.typeset import tree
from symnet.typeset.latex_text import font_preamble
from symnet.typeset.macros import defined_in, definitions_in
from symnet.typeset.typst import typst_dashes

_LINE = 1600  # points: more than any line of writing, which is centred in it


def _stroke(color: str | None, pen: tree.Pen, colors: Mapping[str, str]) -> str:
    if color is None:
        return "none"
    return f'(paint: rgb("{colors[color]}"), thickness: {pen.width:g}pt{typst_dashes(pen.dashes)})'


def _typst_arrow(arrow: Arrow, colors: Mapping[str, str]) -> str:
    head = (2.8 + 2 * arrow.pen.width) / math.hypot(arrow.dx, arrow.dy)

    def point(along: float, aside: float = 0) -> str:
        x, y = arrow.x + along * arrow.dx - aside * arrow.dy, arrow.y + along * arrow.dy + aside * arrow.dx
        return f"({x:.2f}pt, {y:.2f}pt)"

    stroke = _stroke(arrow.color, arrow.pen, colors)
    corners = f"{point(1)}, {point(1 - head, head / 3)}, {point(1 - head, -head / 3)}"
    return (
        f"#place(line(start: {point(0)}, end: {point(1 - 0.95 * head)}, stroke: {stroke}))\n"
        f'#place(polygon(fill: rgb("{colors[arrow.color]}"), {corners}))'
    )


def _typst(part: Part, colors: Mapping[str, str]) -> str:
    if isinstance(part, Arrow):
        return _typst_arrow(part, colors)
    if isinstance(part, Box):
        fill = f'rgb("{colors[part.fill]}")' if part.fill else "none"
        size = f"width: {part.width:.2f}pt, height: {part.height:.2f}pt"
        shape = "ellipse" if part.is_round else "rect"
        corner = f"dx: {part.x - part.width / 2:.2f}pt, dy: {part.y - part.height / 2:.2f}pt"
        return (
            f"#place({corner}, {shape}({size}, fill: {fill}, stroke: {_stroke(part.line, part.pen, colors)}))"
        )
    assert isinstance(part, Writing)
    text = f'text(fill: rgb("{colors[part.color]}"), {Label(part.node, part.size, lined=True).typst()})'
    box = f"box(width: {_LINE}pt, height: 60pt, align(center + horizon, {text}))"
    return f"#place(dx: {part.x - _LINE / 2:.2f}pt, dy: {part.y - 30:.2f}pt, {box})"


def render(picture: Picture, format: str, transparent: bool = False) -> bytes:
    """The format "steps" is a PDF with a page for each step. The others show the last."""
    colors, scale = palette(picture.theme), picture.scale
    drawn = [(part, _typst(part, colors)) for part in picture.parts]
    size = f"width: {picture.width:.2f}pt, height: {picture.height:.2f}pt"
    pages = []
    for step in range(1 if format == "steps" else picture.steps, picture.steps + 1):
        body = "\n".join(source for part, source in drawn if part.shows_in(step))
        pages.append(f"#place(scale({scale:.2%}, origin: top + left, reflow: true, box({size})[\n{body}\n]))")
    width, height = scale * picture.width, scale * picture.height
    paper = "none" if transparent else f'rgb("{colors["background"]}")'
    page = f"#set page(width: {width:.2f}pt, height: {height:.2f}pt, margin: 0pt, fill: {paper})\n"
    source = engine.PREAMBLE + page + "\n#pagebreak()\n".join(pages)
    data = engine.compile_typst(source, format.replace("steps", "pdf"), longest_side=max(width, height))
    return titled(data, picture.description) if format == "svg" else data


def _pen_options(pen: tree.Pen) -> list[str]:
    options = [f"line width={pen.width:g}pt"] if pen.width != GRID_PEN.width else []
    dashes = " ".join(f"{'off' if n % 2 else 'on'} {length:g}pt" for n, length in enumerate(pen.dashes))
    return [*options, f"dash pattern={dashes}"] if dashes else options


def _tikz(part: Part) -> str:
    at = f"({_n(part.x)},{_n(part.y)})"
    if isinstance(part, Arrow):
        options = ["-latex", _color(part.color), *_pen_options(part.pen)]
        return rf"\draw[{', '.join(options)}] {at} -- ++({_n(part.dx)},{_n(part.dy)});"
    if isinstance(part, Box):
        paints = {"draw": part.line, "fill": part.fill}
        style = ", ".join(
            [
                *(f"{key}={_color(own)}" for key, own in paints.items() if own),
                *_pen_options(part.pen if part.line else GRID_PEN),
            ]
        )
        if part.is_round:
            return rf"\path[{style}] {at} circle[radius={_n(part.width / 2)}pt];"
        left, top = part.x - part.width / 2, part.y - part.height / 2
        corners = f"({_n(left)},{_n(top)}) rectangle ({_n(left + part.width)},{_n(top + part.height)})"
        return rf"\path[{style}] {corners};"
    assert isinstance(part, Writing)
    options = [] if part.node == tree.VDOTS else ["lined"]
    options += [_font(part.size)] * (part.size != FONT) + [f"text={_color(part.color)}"] * (
        part.color != "text"
    )
    return rf"\node[{', '.join(options)}] at {at} {{{_text(Label(part.node))}}};"


def _overlaid(picture: Picture) -> Iterator[str]:
    for part in picture.parts:
        if part.first == 1 and (part.last or picture.steps) == picture.steps:
            yield _tikz(part)
        else:  # a handout has the last step alone
            steps = (
                f"{part.first}-" if part.shows_in(picture.steps) else f"{part.first}-{part.last}|handout:0"
            )
            yield rf"\only<{steps}>{{{_tikz(part)}}}"


def tikz(picture: Picture, standalone: bool = False, transparent: bool = False) -> str:
    """Steps become Beamer's overlays."""
    colors = palette(picture.theme)
    frame = f"(0,0) rectangle ({_n(picture.width)},{_n(picture.height)});"
    paper = rf"\fill[{_color('background')}, use as bounding box] {frame}"
    if transparent or colors["background"] == "#ffffff":
        paper = rf"\useasboundingbox {frame}"
    styles = [
        f"x=1pt, y=-1pt, {_font(FONT)}, text={_color('text')}, inner sep=0pt, line width={GRID_PEN.width}pt",
        *[f"scale={picture.scale:g}, transform shape"] * (picture.scale != 1),
        "lined/.style={text height=0.76em, text depth=0.24em}",
    ]
    drawing = [
        r"\begin{tikzpicture}[",
        *(f"    {style}," for style in styles),
        "  ]",
        *(f"  {line}" for line in (paper, *_overlaid(picture))),
        r"\end{tikzpicture}%",
    ]
    body, macros = "\n".join(drawing), definitions_in(list(picture.labels))
    lines = [
        r"% Generated by symnet. Needs \usepackage{amsmath,amssymb,tikz}.",
        *(f"% {line}" for line in macros),
        r"\begingroup",
        *(
            rf"\definecolor{{{_color(name)}}}{{HTML}}{{{color[1:].upper()}}}%"
            for name, color in colors.items()
            if _color(name) in body
        ),
        body,
        "\\endgroup\n",
    ]
    source = "\n".join(lines)
    if not standalone:
        return source
    width, height = (picture.scale * side + 3 for side in (picture.width, picture.height))
    return defined_in(_STANDALONE % (font_preamble(source), width, height, source), macros)


def encode(picture: Picture, format: str, standalone: bool = False, transparent: bool = False) -> bytes:
    if format == "tex":
        return tikz(picture, standalone, transparent).encode()
    return render(picture, format, transparent)
