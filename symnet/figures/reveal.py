"""The steps in which a diagram arrives, a layer at a time."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate

from symnet.figures.scene import Scene
from symnet.model.pace import Pace


def schedule(scene: Scene, weighted: Sequence[bool], direction: str) -> None:
    """`weighted` says of each column whether it is a layer with weights."""
    scene.steps = max(sum(weighted), 1)
    if direction == "forward":
        steps = list(accumulate(map(int, weighted)))
        for c, column in enumerate(scene.columns):
            if all(item.role == "dots" for item in column):
                steps[c] = steps[c + 1]
    else:
        steps = [sum(weighted[c + 1 :]) + int(scene.backward) for c in range(len(weighted))]
    for c, column in enumerate(scene.columns):
        for item in column:
            own = max(steps[c : c + 2]) if item.role == "bias" else steps[c]
            item.step = min(max(own, 1), scene.steps)


def paced(scene: Scene, pace: Pace, only_layer: int | None) -> Scene:
    """A copy that keeps step with the equations. An edge comes with the unit that it feeds.

    Going backward, the units of a layer come with the edges that leave them.
    """
    scene, backward = deepcopy(scene), pace.way == "backward"
    first = pace.step((only_layer, 1)) if only_layer else 1
    step = 1
    for column in scene.columns if backward else reversed(scene.columns):
        place = next((item.place for item in reversed(column) if item.place), None)
        for item in reversed(column):  # dots come with what follows them
            if place := item.place or place:
                step = max(pace.step(place) - first + 1 - backward, 1)
            item.step = step
    if not backward:
        for item in scene.columns[0]:
            item.step = 1
        for one in (item for item in scene.items if item.role == "bias"):
            one.step = min((wire.head.step for wire in scene.wires if wire.tail is one), default=1)
    scene.steps = max(item.step for item in scene.items)
    return scene
