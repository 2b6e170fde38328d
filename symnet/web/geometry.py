"""The slides' diagram as plain geometry, with room for the numbers that the script writes into it."""

import math
from dataclasses import replace
from typing import Any

from symnet.documents.subject import Subject
from symnet.figures import kinds
from symnet.figures.drawing import Drawing
from symnet.figures.glyphs import glyph
from symnet.figures.layout import lay_out, measure
from symnet.figures.placement import MANNERS
from symnet.figures.room import fill
from symnet.figures.scene import SMALL, Item, Label, Scene, Wire, words
from symnet.figures.theme import Theme
from symnet.model.activations import Activation
from symnet.typeset import tree
from symnet.typeset.mathml import mathml
from symnet.web.formulas import key_of

# In points, which on a phone are about pixels. The first four are tried with a label on each edge.
_ROOMS = ((320, 165), (340, 190), (380, 205), (430, 235), (460, 290), (520, 350), (640, 420), (860, 480))
_MOST_LABELS = 12  # in one gap
_LONGEST_NAME = 14
_STRUT = '<mspace height="0.76em" depth="0.24em"></mspace>'  # so that baselines agree
_MANNERS = (MANNERS[0], MANNERS[2], MANNERS[4])


def _number() -> Label:
    return Label(tree.row(tree.NEGATIVE, tree.Digits("0.00")), SMALL)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _scene(drawing: Drawing, labelled: bool) -> Scene:
    scene = kinds.network(drawing)
    for item in scene.items:
        item.value = _number() if item.quantity is not None else None
        if item.outside and isinstance(item.outside.node, tree.Text):
            item.outside = words(_shortened(item.outside.node.text))
    for wire in scene.wires:
        wire.label = replace(_number(), lined=True) if labelled else None
    measure([scene])
    return scene


def scene_of(s: Subject, theme: Theme) -> Scene:
    """With a label on each edge, if they fit."""
    drawing = Drawing(s.net, s.speller, theme, max_units=s.max_units, glyphs=False, legend=False, brief=True)
    drawing = replace(drawing, shapes=False, max_layers=len(s.net.sizes))
    for labelled, rooms in ((True, _ROOMS[:4]), (False, _ROOMS)):
        scene = _scene(drawing, labelled)
        if scene.most_labels <= _MOST_LABELS and any(fill(scene, room, _MANNERS) for room in rooms):
            return scene
    lay_out(scene)
    return scene


def _at(scene: Scene, x: float, y: float) -> list[float]:
    return [round(x, 1), round(scene.height - y, 1)]


def _wire(scene: Scene, wire: Wire) -> dict[str, Any]:
    """It runs from border to border. Without a label of its own, one shows while it is lit."""
    tail, head = wire.tail, wire.head
    length = math.dist((tail.x, tail.y), (head.x, head.y))

    def along(distance: float) -> list[float]:
        share = distance / length
        return _at(scene, tail.x + share * (head.x - tail.x), tail.y + share * (head.y - tail.y))

    assert wire.quantity is not None
    return {
        "key": key_of(wire.quantity),
        "from": along(tail.w / 2),
        "to": along(length - head.w / 2),
        "label": _at(scene, wire.label.x, wire.label.y) if wire.label else along(0.45 * length),
        "labelled": wire.label is not None,
    }


def _unit(scene: Scene, item: Item) -> dict[str, Any]:
    return {
        "key": None if item.quantity is None else key_of(item.quantity),
        "role": item.role,
        "at": _at(scene, item.x, item.y),
        "radius": round(item.w / 2, 1),
        "label": mathml(item.label.node),
    }


def geometry(scene: Scene) -> dict[str, Any]:
    texts = [
        {"at": _at(scene, label.x, label.y), "label": _STRUT + mathml(label.node)}
        for label in scene.free_labels()
    ]
    return {
        "size": [round(scene.width, 1), round(scene.height, 1)],
        "description": scene.description,
        "units": [_unit(scene, item) for item in scene.items],
        "wires": [_wire(scene, wire) for wire in scene.wires],
        "texts": texts,
    }


def glyph_path(activation: Activation) -> str:
    """Its small curve around (0, 0), as an SVG path."""
    return "".join("M" + "L".join(f"{x:.2f} {-y:.2f}" for x, y in stroke) for stroke in glyph(activation))
