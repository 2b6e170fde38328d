"""An architecture from left to right, in as many rows as it needs. Skips arch over the layers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, zip_longest

from symnet.figures import captions, kinds
from symnet.figures.drawing import Drawing
from symnet.figures.layout import measure
from symnet.figures.placed import Placed, finished, hang
from symnet.figures.reveal import schedule
from symnet.figures.scene import Caption, Item, Point, Skip, Wire, words
from symnet.figures.stages import SUM, Stage, dots, stages
from symnet.figures.theme import toned
from symnet.formats.words import phrase
from symnet.model.network import layers_of

_ARROW, _LONGEST_ARROW = 13.0, 34.0
_BETWEEN_WORDS = 6.0
_LANE = 8.0  # from one skip to the next above it
_ROW_GAP = 9.0
_DOTS = 16.0 + _ARROW  # what a row that goes on takes at either end
_PLUS = [[(-SUM / 2, 0.0), (SUM / 2, 0.0)], [(0.0, -SUM / 2), (0.0, SUM / 2)]]


@dataclass(frozen=True)
class _Jump:
    """A skip, by the places of its stages."""

    origin: int
    end: int


def _distance(a: Stage, b: Stage, arrow: float = _ARROW) -> float:
    return max((a.body.w + b.body.w) / 2 + arrow, (a.text_width + b.text_width) / 2 + _BETWEEN_WORDS)


def _length(row: Sequence[Stage], arrow: float = _ARROW) -> float:
    ends = sum(max(own.body.w, own.text_width) for own in (row[0], row[-1])) / 2
    return ends + sum(_distance(a, b, arrow) for a, b in pairwise(row))


def _jumps(found: Sequence[Stage]) -> list[_Jump]:
    last = {stage.layer: n for n, stage in enumerate(found)}
    return [_Jump(last[stage.adds], n) for n, stage in enumerate(found) if stage.adds is not None]


def _rows(found: Sequence[Stage], width: float) -> list[range]:
    """As few as will do. Of those, rows that cut no skip, and then rows of like length."""
    jumps = _jumps(found)
    best: list[tuple[tuple[int, int, float], list[range]]] = [((0, 0, 0.0), [])]
    for end in range(1, len(found) + 1):
        choices: list[tuple[tuple[int, int, float], list[range]]] = []
        cut = sum(jump.origin + 1 < end <= jump.end for jump in jumps)
        for start in range(end - 1, -1, -1):
            length = _length(found[start:end]) + _DOTS * ((start > 0) + (end < len(found)))
            if length > width and choices:
                break
            (count, cuts, squares), rows = best[start]
            choices.append(((count + 1, cuts + cut, squares + length**2), [*rows, range(start, end)]))
        best.append(min(choices, key=lambda choice: choice[0]))
    return best[-1][1]


class _Picture:
    def __init__(self, drawing: Drawing, room: Point, tallest: float) -> None:
        self.drawing, self.room = drawing, room
        self.found = stages(drawing, tallest)
        measure([self._scene(self.found)])
        self.rows = _rows(self.found, room[0])

    def _scene(self, shown: Sequence[Stage]) -> Placed:
        texts = [Caption(c, "after", stage.lines) for c, stage in enumerate(shown) if stage.lines]
        description = captions.description(self.drawing.net)
        return Placed([stage.items for stage in shown], [], texts, {}, self.drawing.theme, description)

    def _with_dots(self, places: range, following: range | None) -> list[Stage]:
        """Copies, since each version of the picture moves them."""
        row = [replace(self.found[n], items=list(map(replace, self.found[n].items))) for n in places]
        if places.start:
            row.insert(0, dots(f"from{places.start}", []))
        if following is not None:
            left_out = self.found[following.start - 1].layer - row[-1].layer
            lines = [phrase(f"shapes.picture.left_out.{line}", n=left_out) for line in ("first", "second")]
            row.append(dots(f"to{places.stop}", list(map(words, lines)) if left_out else []))
        return row

    def _arches(self, places: range, row: Sequence[Stage]) -> list[tuple[int, int, int]]:
        """Each skip's stages in this row, and its lane. One that goes on in another row ends at the dots."""
        shift, arches = bool(places.start) - places.start, list[tuple[int, int, int]]()
        for jump in sorted(_jumps(self.found), key=lambda jump: jump.end - jump.origin):
            if jump.origin + 1 < places.stop and jump.end >= places.start:
                origin, end = max(jump.origin + shift, 0), min(jump.end + shift, len(row) - 1)
                if jump.origin + 1 < places.start:
                    origin = -1
                under = (lane for a, b, lane in arches if max(a, origin) < min(b, end))
                arches.append((origin, end, 1 + max(under, default=0)))
        return arches

    def _place(
        self, places: range, row: Sequence[Stage], top: float, arrow: float
    ) -> tuple[list[Skip], float]:
        """Gives the row's skips, and where it ends."""
        arches, half = self._arches(places, row), max(stage.body.h for stage in row) / 2
        rise = max(half, SUM)
        y = top - (rise + _LANE * max(lane for *_, lane in arches) if arches else half)
        first = max(row[0].body.w, row[0].text_width) / 2
        xs = list(accumulate([first, *(_distance(a, b, arrow) for a, b in pairwise(row))]))
        bottom = y - half
        for stage, x in zip(row, xs, strict=True):
            for item in stage.items:
                item.x, item.y = item.x + x, item.y + y
            below = y - (half if stage.adds is None else SUM / 2) - 4
            bottom = min(bottom, hang(stage.lines, x, below))
        skips = []
        for origin, end, lane in arches:
            height, target = y + rise + _LANE * lane, row[end].body
            start = (xs[0], y + SUM / 2) if origin < 0 else (xs[origin] + row[origin].body.w / 2 + 4, y)
            points = [start, (start[0], height), (target.x, height), (target.x, y + target.h / 2)]
            label = words("")
            label.x, label.y = target.x, height + 1
            skips.append(Skip(max(origin, 0), end, label, points))
        return skips, bottom

    def scene(self, most_rows: int) -> Placed:
        """With more rows than that, those before the last are left out."""
        kept = self.rows if len(self.rows) <= most_rows else [*self.rows[: most_rows - 1], self.rows[-1]]
        rows = [self._with_dots(*pair) for pair in zip_longest(kept, kept[1:])]
        scene = self._scene([stage for row in rows for stage in row])
        measure([scene])
        arrow, top = _LONGEST_ARROW, 0.0
        while arrow > _ARROW and max(_length(row, arrow) for row in rows) > self.room[0]:
            arrow -= 1
        for places, row in zip(kept, rows, strict=True):
            skips, bottom = self._place(places, row, top, arrow)
            scene.skips += skips
            scene.wires += [Wire(a.body, b.body, "edge", width=0.7) for a, b in pairwise(row)]
            top = bottom - _ROW_GAP
        return self._completed(scene)

    def _completed(self, scene: Placed) -> Placed:
        drawing = self.drawing
        scene.glyphs = {"plus": _PLUS} if scene.skips else {}
        scene.as_graph = kinds.blocks(drawing)
        if drawing.colouring:
            scene.theme = toned(drawing.theme, {item.tone for item in scene.items if item.tone is not None})
        if drawing.reveal:
            schedule(scene, [self._has_weights(column) for column in scene.columns], drawing.reveal)
        return finished(scene)

    def _has_weights(self, column: Sequence[Item]) -> bool:
        k = column[0].place[0] if column[0].place and len(column) > 1 else 0
        return bool(k and layers_of(self.drawing.net)[k - 1].parameters)


def architecture(drawing: Drawing, room: Point) -> Placed:
    """The fullest version that fits: first the stacks shrink, and then rows are left out."""
    inside = room[0] - 2 * Placed.margin, room[1]
    for tallest in (56.0, 44.0, 34.0):
        picture = _Picture(drawing, inside, tallest)
        most = len(picture.rows)
        if (scene := picture.scene(most)).height <= room[1]:
            return scene
    while most > 2 and scene.height > room[1]:
        most = max(2, min(most - 1, int(most * room[1] / scene.height) + 1))
        scene = picture.scene(most)
    return scene
