"""The steps in which a diagram arrives, a layer at a time."""

from collections.abc import Sequence
from itertools import accumulate

from symnet.figures.scene import Scene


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
