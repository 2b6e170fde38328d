"""A Layout as boxes. TeX and Typst stack things themselves; PowerPoint has to be told where each one is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symnet.documents.blocks import Figure, Paragraph
from symnet.documents.look import Body
from symnet.documents.room import Content, content_height, text_height
from symnet.documents.slides import GAP, GUTTER, KEY_SIZE, POINT_PADDING, Layout

WIDER_TYPE = 1.15  # the lecturer's font may be so much wider than the one that slides are measured in


@dataclass(frozen=True)
class Box:
    """In points, from the top left."""

    x: float
    y: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def narrowed(self, width: float) -> "Box":
        return replace(self, x=self.x + (self.width - width) / 2, width=width)

    def within(self, area: "Box", scale: float) -> "Box":
        return Box(area.x + scale * self.x, area.y + scale * self.y, scale * self.width, scale * self.height)


@dataclass(frozen=True)
class Placed:
    content: Content
    box: Box
    role: str  # "picture", "column", "strip", "point" or "key"


def _figure(figure: Figure, scale: float, room: Box, role: str) -> Placed:
    return Placed(figure, replace(room, height=scale * figure.height).narrowed(scale * figure.width), role)


def _block(content: Content, layout: Layout, room: Box, role: str) -> Placed:
    if isinstance(content, Figure):
        scale = layout.scale if role == "picture" else min(1, room.width / content.width)
        return _figure(content, scale, room, role)
    height = content_height(content, room.width + 0.01, layout.size)
    return Placed(content, replace(room, height=height), role)


def _lowered(things: Sequence[Placed], by: float) -> list[Placed]:
    return [replace(thing, box=replace(thing.box, y=thing.box.y + by)) for thing in things]


def _height(things: Sequence[Placed]) -> float:
    return max((thing.box.bottom for thing in things), default=0)


def _stacked(rows: Sequence[Sequence[Placed]], gap: float) -> list[Placed]:
    stack: list[Placed] = []
    for row in rows:
        stack += _lowered(row, _height(stack) + gap if stack else 0)
    return stack


def _rows(layout: Layout, width: float) -> Iterator[list[Placed]]:
    slide = layout.slide
    left = right = whole = Box(0, 0, width, 0)
    if layout.beside:
        left = replace(whole, width=layout.left_width + (width - layout.body.width) / 2)
        right = Box(left.width + GUTTER, 0, width - left.width - GUTTER, 0)
    picture = [_block(layout.picture, layout, left, "picture")] if layout.picture else []
    column = _stacked([[_block(own.content, layout, right, "column")] for own in layout.column], layout.gap)
    if layout.beside:
        height = _height(picture + column)
        yield [own for side in (picture, column) for own in _lowered(side, (height - _height(side)) / 2)]
    else:
        yield from filter(None, (picture, column))
    if slide.strip:
        yield [_figure(slide.strip, layout.strip_scale, whole, "strip")]
    if slide.point:
        height = text_height(slide.point, layout.point_width, layout.size) + 2 * POINT_PADDING
        box = replace(whole, height=height).narrowed(
            min(width, WIDER_TYPE * layout.point_width + 4 * POINT_PADDING)
        )
        yield [Placed(Paragraph(slide.point), box, "point")]


def placed(layout: Layout, room: Body) -> list[Placed]:
    """In reading order. The room is at least as large as the layout's own."""
    key = []
    if text := layout.slide.key:
        height = text_height(text, room.width, KEY_SIZE)
        key = [Placed(Paragraph(text), Box(0, room.height - height, room.width, height), "key")]
    stack = _stacked(list(_rows(layout, room.width)), layout.gap + 1)
    free = (key[0].box.y - GAP / 2 if key else room.height) - _height(stack)
    return _lowered(stack, max(0, free / 2)) + key
