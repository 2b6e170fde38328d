"""One path of the chain rule: quantities in a row, and over each edge its slope."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from symnet.figures.layout import frame, measure, size_items
from symnet.figures.scene import Caption, Item, Label, Scene, Wire
from symnet.figures.theme import Theme, toned
from symnet.formats.words import phrase
from symnet.typeset import tree
from symnet.typeset.measure import height

WIDTH = 412.0
_LONGEST_GAP = 92.0
_SHORTEST_EDGE = 16.0
_EDGE_WIDTH = 1.3


def path_scene(nodes: Sequence[tree.Node], slopes: Sequence[tree.Node], theme: Theme) -> Scene:
    items = [Item(f"node{n}", "input", Label(node)) for n, node in enumerate(nodes, 1)]
    labels = [Label(slope, lined=not height(slope), tone=n) for n, slope in enumerate(slopes)]
    scene = Scene(
        [[item] for item in items],
        [Wire(a, b, "edge", width=_EDGE_WIDTH, tone=n) for n, (a, b) in enumerate(pairwise(items))],
        [Caption(n + 0.5, "on", [label]) for n, label in enumerate(labels)],
        {},
        toned(theme, range(len(labels))),
        phrase("diagrams.description.path"),
        margin=1.5,
    )
    measure([scene])
    size_items(scene, 26 if len(items) < 7 else 23)
    _place(items, labels, WIDTH - 2 * scene.margin)
    frame(scene)
    return scene


def _place(items: Sequence[Item], labels: Sequence[Label], room: float) -> None:
    """Slopes stand between the circles; if too wide, clear of them; and else above and below in turn."""
    diameter, staggered = items[0].w, False
    shortest = diameter + _SHORTEST_EDGE
    gaps, lift = [max(label.w + diameter + 4, shortest) for label in labels], 3.0
    if sum(gaps) + diameter > room:
        gaps, lift = [max(label.w + 6, shortest) for label in labels], diameter / 2 + 1
    if sum(gaps) + diameter > room:
        gaps, staggered = [shortest] * len(labels), True
        gaps[0], gaps[-1] = (max(label.w - diameter, shortest) for label in (labels[0], labels[-1]))
    while gaps and sum(gaps) + diameter + 0.5 <= room and min(gaps) < _LONGEST_GAP:
        gaps[gaps.index(min(gaps))] += 0.5
    for item, x in zip(items, accumulate([0.0, *gaps]), strict=True):
        item.x = x
    for n, (label, (a, b)) in enumerate(zip(labels, pairwise(items), strict=True)):
        side = -1 if staggered and n % 2 else 1
        label.x, label.y = (a.x + b.x) / 2, side * (lift + label.h / 2)
