"""A picture of cells as a sketch, and so in every format."""

from collections.abc import Mapping

from symnet.figures import sketch, sketch_formats
from symnet.figures.cells import Arrow, Box, Part, Picture, Writing, palette
from symnet.figures.marks import Pen


def _mark(part: Part, height: float, colors: Mapping[str, str]) -> sketch.Mark:
    x, y, step, last = part.x, height - part.y, part.first, part.last
    if isinstance(part, Arrow):
        pen = Pen(colors[part.color], part.pen.width, part.pen.dashes)
        return sketch.Stroke([(x, y), (x + part.dx, y - part.dy)], pen, True, step=step, last=last)
    if isinstance(part, Box):
        outline = Pen(colors[part.line], part.pen.width, part.pen.dashes) if part.line else None
        fill, corner = part.fill and colors[part.fill], part.is_round * part.width / 2
        return sketch.Box(x, y, part.width, part.height, fill, outline, corner, step=step, last=last)
    assert isinstance(part, Writing)
    return sketch.Writing(x, y, part.node, part.size, colors[part.color], step=step, last=last)


def encode(picture: Picture, format: str, standalone: bool = False, transparent: bool = False) -> bytes:
    colors, size = palette(picture.theme), (picture.width, picture.height)
    marks = [_mark(part, picture.height, colors) for part in picture.parts]
    drawn = sketch.Sketch(
        marks, *size, picture.theme, picture.description, picture.rounded, picture.scale, transparent, colors
    )
    if format == "tex":
        return sketch_formats.tikz(drawn, standalone).encode()
    return sketch_formats.render(drawn, format)
