"""Spreading a scene over a given room. As in the layout, u runs along the flow and v across it."""

from collections.abc import Sequence
from itertools import pairwise

from symnet.figures.layout import Layout, lay_out, size_items
from symnet.figures.placement import MANNERS, Manner
from symnet.figures.scene import Point, Scene

_MARGIN = 1.5
_SIZES = ((25.0, 4.0), (19.0, 0.0))  # the least diameter of units, and the room to spare between them
_APART = 2.0  # neighbours in a column
_SHORTEST_EDGE = 13.0
_SHORTEST_MESH = 24.0  # of the edges between two layers
_WIDEST_PITCH = 56.0
_LONGEST_GAP = 135.0
_STEEPEST = 1.5  # of edges without labels


class _Room(Layout):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene, 0)
        self.placed = [
            (item, row)
            for column in scene.columns
            for item, row in zip(column, self.rows(column), strict=True)
        ]

    def least_pitch(self) -> float:
        pitches = [0.0]
        for column in self.scene.columns:
            for (a, row), (b, next_row) in pairwise(zip(column, self.rows(column), strict=True)):
                bodies = (self.scene.extent(a)[1] + self.scene.extent(b)[1]) / 2
                pitches.append((bodies + _APART) / (next_row - row))
        return max(pitches)

    def across(self, pitch: float) -> float:
        scene = self.scene
        first = min(row * pitch - scene.extent(item)[1] / 2 for item, row in self.placed)
        last = max(row * pitch + scene.extent(item)[1] / 2 for item, row in self.placed)
        for side, space in (("before", 6), ("after", 4)):
            last += max((scene.block(c)[1] + space for c in scene.captions if c.side == side), default=0)
        return last - first + 2 * _MARGIN

    def widest_pitch(self, room: float, most: float) -> float:
        pitch = max(most, self.least_pitch())
        while self.across(pitch) > room and pitch - 0.5 >= self.least_pitch():
            pitch -= 0.5
        return pitch

    def overhang(self, c: int) -> float:
        """How far the first or the last column reaches beyond its middle."""
        extent = self.scene.extent
        reaches = [
            extent(item)[0] / 2 + (5 + extent(item.outside)[0] if item.outside else 0)
            for item in self.scene.columns[c]
        ]
        reaches += [self.scene.block(caption)[0] / 2 for caption in self.scene.captions if caption.at == c]
        return max(reaches) + _MARGIN

    def shortest_gaps(self) -> list[float]:
        scene, gaps = self.scene, []
        for c, wires in enumerate(self.gaps):
            bodies = sum(max(scene.extent(item)[0] for item in col) for col in scene.columns[c : c + 2]) / 2
            needs = [scene.extent(wire.label)[0] + _SHORTEST_EDGE for wire in wires if wire.label]
            needs += [scene.block(on)[0] + 8 for on in scene.captions if on.side == "on" and on.at == c + 0.5]
            gaps.append(bodies + max([_SHORTEST_MESH if self.share(c) >= 1 else _SHORTEST_EDGE, *needs]))
        return self.parted(gaps)

    def along(self, gaps: Sequence[float]) -> float:
        return self.overhang(0) + sum(gaps) + self.overhang(len(gaps))

    def share(self, c: int) -> float:
        """Of the length to spare: more for many labels, and less for a lone arrow or for dots."""
        wires = self.gaps[c]
        if all("dots" in (wire.tail.role, wire.head.role) for wire in wires):
            return 0.55
        if len(wires) == 1:
            return 0.65
        return 1 + 0.06 * max(sum(wire.label is not None for wire in wires) - 4, 0)

    def spread(self, room: float) -> list[float]:
        gaps = self.shortest_gaps()
        shares = [self.share(c) for c in range(len(gaps))]
        for _ in range(int(room - self.along(gaps))):
            length, c = min((gap / share, c) for c, (gap, share) in enumerate(zip(gaps, shares, strict=True)))
            if length >= _LONGEST_GAP:
                break
            gaps[c] += 1
        return gaps


def _prepared(scene: Scene, diameter: float) -> _Room:
    scene.margin = _MARGIN
    for item in scene.items:
        if item.role == "dots" and any(other.role != "dots" for other in scene.column_of(item)):
            item.rows = 0.5
    size_items(scene, diameter, dots_margin=2.5)
    return _Room(scene)


def overfill(scene: Scene, room: Point) -> None:
    """Lay out a measured scene that does not fit, as little beyond the room as can be."""
    along, across = room[::-1] if scene.upward else room
    layout = _prepared(scene, _SIZES[-1][0])
    if not layout.finish(layout.spread(along), layout.widest_pitch(across, _WIDEST_PITCH), MANNERS[2]):
        lay_out(scene)


def fill(scene: Scene, room: Point, manners: Sequence[Manner], roomy: bool = False) -> bool:
    """Lay out a measured scene. False if it does not fit; or if it must be `roomy`, and only just fits."""
    along, across = room[::-1] if scene.upward else room
    for diameter, spare in _SIZES[:1] if roomy else _SIZES:
        layout = _prepared(scene, diameter)
        fits = layout.across(layout.least_pitch() + spare) <= across
        fits &= layout.along([gap + 2 * spare for gap in layout.shortest_gaps()]) <= along
        if fits and _finished(layout, layout.spread(along), room, manners):
            return True
    return False


def _finished(layout: _Room, gaps: list[float], room: Point, manners: Sequence[Manner]) -> bool:
    scene = layout.scene
    across = room[0] if scene.upward else room[1]
    labelled = any(wire.label for wire in scene.wires)
    rises = [(gap, layout.rise(c)) for c, gap in enumerate(gaps)]
    most = min([_WIDEST_PITCH, *(_STEEPEST * gap / rise for gap, rise in rises if rise and not labelled)])
    pitch = layout.widest_pitch(across, most)
    for manner in (m for m in manners if not (m.tilted and scene.upward)):
        if not layout.finish(gaps, pitch, manner):
            continue
        excess = (scene.width if scene.upward else scene.height) - across  # a legend, or skips
        if excess > 0 and not layout.finish(gaps, layout.widest_pitch(across - excess - 1, pitch), manner):
            continue
        return scene.width <= room[0] and scene.height <= room[1]
    return False
