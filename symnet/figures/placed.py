"""Diagrams whose parts are placed by their own code, and not by the layout of columns."""

import math
from dataclasses import dataclass

from symnet.figures import engine
from symnet.figures.layout import frame
from symnet.figures.scene import CAPTION_LEADING, Item, Label, Point, Scene, words
from symnet.typeset.tree import Text


@dataclass
class Placed(Scene):
    as_graph: Scene | None = None  # stands for it in DOT, which has no positions


def box(name: str, role: str, size: Point, centre: Point = (0, 0)) -> Item:
    """One with the role "dots" is not drawn: arrows end at it, or it carries a glyph."""
    return Item(name, role, words(""), box=size, w=size[0], h=size[1], x=centre[0], y=centre[1])


def circle(name: str, role: str, diameter: float, centre: Point = (0, 0)) -> Item:
    return Item(name, role, words(""), w=diameter, h=diameter, x=centre[0], y=centre[1])


def hang(lines: list[Label], x: float, top: float) -> float:
    """Put them one under another. Gives where they end."""
    for line in lines:
        line.x, line.y = x, top - line.h / 2
        top -= line.h + CAPTION_LEADING
    return top


def _border(item: Item, towards: Item) -> Point:
    dx, dy = towards.x - item.x, towards.y - item.y
    share = item.w / 2 / (abs(dx) if item.box else math.hypot(dx, dy))
    return item.x + share * dx, item.y + share * dy


def finished(scene: Placed) -> Placed:
    """In a box from (0, 0), with its arrows from border to border."""
    frame(scene)
    for item in scene.items:
        item.glyph_y = 0
    for wire in scene.wires:
        wire.start, wire.tip = _border(wire.tail, wire.head), _border(wire.head, wire.tail)
    texts = (label.node.text for label in scene.labels() if isinstance(label.node, Text))
    engine.warn_of_missing_glyphs("".join(texts))
    return scene
