"""A diagram of a given width. The type shrinks a little where that keeps units or wanted labels."""

from dataclasses import replace

from symnet.figures.drawing import Drawing
from symnet.figures.fitting import fitted
from symnet.figures.scene import FONT, Scene
from symnet.model.errors import SymnetError
from symnet.model.lengths import CENTIMETRE

_SCALES = (1.0, 0.9, 0.8)  # the smallest labels are then over 7 pt
_USUAL_HEIGHT = 6 * CENTIMETRE  # what a slide at 4:3 has under its title, less a few lines


def lacks_labels(scene: Scene, drawing: Drawing) -> bool:
    """Whether it leaves out labels that were asked for."""
    if drawing.weights == "matrices":
        return not any(caption.at % 1 for caption in scene.captions)
    wanted = [wire for wire in scene.wires if wire.marked or not drawing.highlight]
    return drawing.weights in ("symbols", "values") and not any(wire.label for wire in wanted)


def _units(scene: Scene) -> int:
    return sum(item.place is not None for item in scene.items)


def at_width(drawing: Drawing, kind: str, width: float, height: float | None) -> Scene:
    room = width, height or max(_USUAL_HEIGHT, width / 2)
    fitting = []
    for scale in _SCALES:
        scene = fitted(replace(drawing, room=(room[0] / scale, room[1] / scale)), kind)
        scene.scale, scene.padding = scale, (width / scale - scene.width) / 2
        if scene.padding >= 0 and (height is None or scene.height * scale <= height):
            if not lacks_labels(scene, drawing) and all(item.role != "dots" for item in scene.items):
                return scene
            fitting.append(scene)
    if fitting:
        return max(fitting, key=lambda own: (_units(own), not lacks_labels(own, drawing)))
    needs = " by ".join(f"{side * scale / CENTIMETRE + 0.05:.1f}cm" for side in (scene.width, scene.height))
    raise SymnetError(
        f"this diagram would not be legible in so little room: with symbols of {FONT * scale:g} pt it needs "
        f"{needs}. Give it that, or draw less: --kind blocks, or one --layer."
    )
