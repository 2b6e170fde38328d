"""Giving a scene its geometry: the smallest spacing at which every label has room."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise, product

from symnet.figures import engine
from symnet.figures.lanes import Lanes
from symnet.figures.placement import MANNERS, Manner, place_labels
from symnet.figures.scene import CAPTION_LEADING, GLYPH, Band, Caption, Item, Label, Scene

# What a figure may take of a 16:9 slide (160 by 90 mm). An A4 text block is as wide.
SLIDE = (450.0, 230.0)
PAGE = (450.0, 600.0)
TIDY_SCALE = 0.8  # a tidy figure may shrink this far before a more crowded one is preferred
_LEGEND_WIDTH = 300.0  # under a narrower figure, a longer legend takes more lines
_GROWTH = 1.06
_MOST_GROWTH = 45

_sizes: dict[str, tuple[float, float]] = {}  # by Typst source


def scale_to_fit(scene: Scene) -> float:
    """The factor, at most 1, that fits the figure on a slide; or, if it runs upwards, on a page."""
    width, height = PAGE if scene.upward else SLIDE
    return min(1.0, width / scene.width, height / scene.height)


def measure(scenes: Sequence[Scene]) -> None:
    """Give each label its size. Typst is asked only about those that it has not yet seen."""
    sources = {label: label.typst() for scene in scenes for label in scene.labels()}
    if new := [source for source in dict.fromkeys(sources.values()) if source not in _sizes]:
        _sizes.update(zip(new, engine.measure(new), strict=True))
    for label, source in sources.items():
        label.w, label.h = _sizes[source]


def lay_out(scene: Scene, manners: Sequence[Manner] = MANNERS, least_scale: float = 0) -> bool:
    """Measure and place everything.

    Labels go in the best-looking manner that fits a slide, or nearly the best fit. The search for room
    ends where the figure would have to shrink below `least_scale`.
    """
    measure([scene])
    size_items(scene)
    layout = Layout(scene, least_scale)
    best: tuple[float, Manner] | None = None
    for manner in (m for m in manners if not (m.tilted and scene.upward)):
        if layout.arrange(manner, best[0] if best else 0):
            scale = scale_to_fit(scene)
            if (
                scale == 1
                or (manner == MANNERS[1] and scale > TIDY_SCALE)
                or not any(wire.label for wire in scene.wires)
            ):
                return True
            if best is None or scale > 1.12 * best[0]:
                best = scale, manner
    return best is not None and layout.arrange(best[1], 0)


def _stack(item: Item) -> list[tuple[float, float, float]]:
    """Width, height and centre of the label and of what is under it."""
    if item.value:
        below = item.value.w, item.value.h
    elif item.glyph:
        below = GLYPH
    else:
        return [(item.label.w, item.label.h, 0)]
    return [(item.label.w, item.label.h, below[1] / 2 + 1), (*below, -item.label.h / 2 - 1)]


def size_items(scene: Scene, least_diameter: float = 23, dots_margin: float = 6) -> None:
    """All round units get one size: that of the fullest."""
    units = [item for item in scene.items if item.role not in ("bias", "dots") and not item.box]
    corners = [math.hypot(w / 2, abs(y) + h / 2) for item in units for w, h, y in _stack(item)]
    diameter = max([least_diameter, *(2 * corner + 2 for corner in corners)])
    for item in scene.items:
        if item.box:
            item.w = max(item.box[0], *(w + 12 for w, _, _ in _stack(item)))
            item.h = max(item.box[1], sum(h for _, h, _ in _stack(item)) + 12)
        elif item.role == "dots":
            item.w = item.h = max(item.label.w, item.label.h) + dots_margin
        else:
            item.w = item.h = 18 if item.role == "bias" else diameter


class Layout:
    """One layout for both directions: u runs along the flow, and v across it (down, or right)."""

    def __init__(self, scene: Scene, least_scale: float) -> None:
        self.scene, self.lanes, self.least_scale = scene, Lanes(scene), least_scale
        column_of = {item: c for c, column in enumerate(scene.columns) for item in column}
        self.gaps = [
            [w for w in scene.wires if column_of[w.tail] == c] for c in range(len(scene.columns) - 1)
        ]

    def put(self, thing: Item | Label, u: float, v: float) -> None:
        thing.x, thing.y = self.scene.point(u, v)

    def rows(self, column: Sequence[Item]) -> list[float]:
        """Units are centred, and the "1" stands before them."""
        steps = ((a.rows + b.rows) / 2 + b.space for a, b in pairwise(column))
        rows = [0.0, *accumulate(steps)]
        first_unit = rows[1] if column[0].role == "bias" else rows[0]
        return [row - (first_unit + rows[-1]) / 2 for row in rows]

    def put_column(self, c: int, u: float, pitch: float) -> None:
        for item, row in zip(self.scene.columns[c], self.rows(self.scene.columns[c]), strict=True):
            self.put(item, u, row * pitch)

    def least_gap(self, c: int, pitch: float, manner: Manner) -> float:
        left, right = self.scene.columns[c : c + 2]
        rise = self.rise(c) * pitch
        bodies = sum(max(self.scene.extent(item)[0] for item in column) for column in (left, right)) / 2
        on = [
            self.scene.block(caption)[0] + 16
            for caption in self.scene.captions
            if caption.side == "on" and caption.at == c + 0.5
        ]
        on += [
            self.scene.extent(wire.label)[0] + (36 if self.scene.upward else 44)
            for wire in self.gaps[c]
            if wire.label
        ]
        return max(bodies + max([30, *on]), self.steepness(c, manner) * rise)

    def steepness(self, c: int, manner: Manner) -> float:
        """The least length of gap c for each point that an edge across it may rise."""
        if all(wire.faded and "dots" in (wire.tail.role, wire.head.role) for wire in self.gaps[c]):
            return 0.4
        return 1.15 if manner.tilted else 0.75

    def rise(self, c: int) -> float:
        """In rows. Where units are only copied, it is that of the edges; else that of any two items."""
        left, right = self.scene.columns[c : c + 2]
        row = dict(zip(left + right, self.rows(left) + self.rows(right), strict=True))
        pairs = [(wire.tail, wire.head) for wire in self.gaps[c]]
        if {wire.role for wire in self.gaps[c]} != {"fixed"}:
            pairs = list(product(left, right))
        return max(abs(row[a] - row[b]) for a, b in pairs)

    def is_hopeless(self, pitch: float, manner: Manner) -> bool:
        """Whether the units alone keep the figure from its least scale."""
        along = sum(self.least_gap(c, pitch, manner) for c in range(len(self.gaps)))
        across = pitch * max(rows[-1] - rows[0] for rows in map(self.rows, self.scene.columns))
        room_along, room_across = PAGE[::-1] if self.scene.upward else SLIDE
        return self.least_scale * max(along / room_along, across / room_across) > 1

    def fits(self, c: int, gap: float, pitch: float, manner: Manner) -> bool:
        self.put_column(c, 0, pitch)
        self.put_column(c + 1, gap, pitch)
        return place_labels(self.gaps[c], self.scene.columns[c] + self.scene.columns[c + 1], manner)

    def arrange(self, manner: Manner, to_beat: float) -> bool:
        """Gives up once the figure has grown too tall to reach the scale `to_beat`."""
        things: list[Item | Label] = [*self.scene.items, *(i.outside for i in self.scene.items if i.outside)]
        pitch = max(self.scene.extent(thing)[1] for thing in things) + 5
        if max(map(len, self.scene.columns)) <= 4:
            pitch += 24 if self.scene.upward else 9
        order = sorted(range(len(self.gaps)), key=lambda c: -len(self.gaps[c]))  # the fullest fails first
        for _ in range(_MOST_GROWTH):
            if self.least_scale and self.is_hopeless(pitch, manner):
                break
            if not self.scene.upward and pitch * (max(map(len, self.scene.columns)) - 1) * to_beat > SLIDE[1]:
                break
            gaps = [0.0] * len(self.gaps)
            for c in order:
                least = self.least_gap(c, pitch, manner)
                tried = (least + extra * max(least, 90) for extra in (0, 0.15, 0.3, 0.5, 0.7, 0.95))
                gaps[c] = next((gap for gap in tried if self.fits(c, gap, pitch, manner)), 0)
                if not gaps[c]:
                    break
            else:
                if self.finish(self.widened(gaps, pitch), pitch, manner):
                    return True
            pitch *= _GROWTH
        return False

    def widened(self, gaps: list[float], pitch: float) -> list[float]:
        """Gaps grown until neighbouring captions part, and until the figure is wider than tall."""
        if not self.scene.upward:
            wanted = min(1.9 * pitch * max(map(len, self.scene.columns)), 0.85 * SLIDE[0])
            while sum(gaps) < wanted:  # the narrowest first, which evens them out
                gaps[gaps.index(min(gaps))] += 2
        return self.parted(gaps)

    def parted(self, gaps: list[float]) -> list[float]:
        for side in ("before", "after"):
            for a, b in pairwise(
                sorted((c for c in self.scene.captions if c.side == side), key=lambda c: c.at)
            ):
                short = (
                    (self.scene.block(a)[0] + self.scene.block(b)[0]) / 2
                    + 8
                    - (_at(gaps, b.at) - _at(gaps, a.at))
                )
                for c in range(math.floor(a.at), math.ceil(b.at)):
                    gaps[c] += max(short, 0) / (b.at - a.at)
        self.lanes.widen(gaps)
        return gaps

    def finish(self, gaps: list[float], pitch: float, manner: Manner) -> bool:
        scene = self.scene
        for c in range(len(scene.columns)):
            self.put_column(c, _at(gaps, c), pitch)
        for c, wires in enumerate(self.gaps):
            if not place_labels(wires, scene.columns[c] + scene.columns[c + 1], manner):
                return False
        across = [
            (row * pitch, self.scene.extent(item)[1] / 2)
            for col in scene.columns
            for item, row in zip(col, self.rows(col), strict=True)
        ]
        across += [
            (w.label.x if scene.upward else -w.label.y, self.scene.extent(w.label)[1] / 2)
            for w in scene.wires
            if w.label
        ]
        first, last = min(v - half for v, half in across) - 6, max(v + half for v, half in across) + 4
        for caption in scene.captions:
            self.put_caption(caption, _at(gaps, caption.at), first, last)
        for c, sign in ((0, -1), (len(gaps), 1)):
            for item, row in zip(scene.columns[c], self.rows(scene.columns[c]), strict=True):
                if item.outside:
                    u = _at(gaps, c) + sign * (
                        self.scene.extent(item)[0] / 2 + 5 + self.scene.extent(item.outside)[0] / 2
                    )
                    self.put(item.outside, u, row * pitch)
        self.lanes.route([_at(gaps, c) for c in range(len(scene.columns))])
        frame(scene)
        return True

    def put_caption(self, caption: Caption, u: float, first: float, last: float) -> None:
        along, across = self.scene.block(caption)
        tallest = max(
            self.scene.block(other)[1] for other in self.scene.captions if other.side == caption.side
        )
        if self.scene.upward:
            if caption.side == "before":
                v = first - across / 2 - 4
            else:
                v = (last if caption.side == "after" else 2) + across / 2 + 4
            x, top = v, u + along / 2
        else:
            x, top = (
                u,
                {"before": tallest - first, "after": -last, "on": caption.lines[0].h + 3}[caption.side],
            )
        for line in caption.lines:
            line.x, line.y = x, top - line.h / 2
            top -= line.h + (6 if caption.side == "on" and not self.scene.upward else CAPTION_LEADING)


def _at(gaps: Sequence[float], position: float) -> float:
    """u of a column, or of the middle of a gap."""
    us = [0.0, *accumulate(gaps)]
    return (us[math.floor(position)] + us[math.ceil(position)]) / 2


def frame(scene: Scene) -> None:
    """Fill the units, add the legend, and move all into a box that starts at (0, 0)."""
    for item in scene.items:
        (_, _, top), *below = _stack(item)
        item.label.x, item.label.y = item.x, item.y + top
        item.glyph_y = below[0][2] if below else 0
        if item.value:
            item.value.x, item.value.y = item.x, item.y + item.glyph_y
    legend = [label for _, label in scene.legend]
    things: list[Item | Label | Band] = [*scene.items, *scene.bands]
    things += [label for label in scene.labels() if label not in legend]

    def bounds() -> tuple[float, float, float, float]:
        sides = [(t.x - t.w / 2, t.y - t.h / 2, -t.x - t.w / 2, -t.y - t.h / 2) for t in things]
        left, bottom, right, top = (min(side) for side in zip(*sides, strict=True))
        return left, bottom, -right, -top

    left, bottom, right, _ = bounds()
    starts = []
    for line in _legend_lines(scene, max(right - left, _LEGEND_WIDTH)):
        x = (left + right - sum(line.values()) + 12) / 2
        starts.append(x)
        for label, length in line.items():
            x += length
            label.x, label.y = x - 12 - label.w / 2, bottom - 5 - label.h / 2
        bottom -= max(label.h for label in line) + 3
    things += legend
    left, bottom, right, top = bounds()
    left, margin = min([left, *starts]), scene.margin
    for thing in things:
        thing.x, thing.y = thing.x - left + margin, thing.y - bottom + margin
    for skip in scene.skips:
        skip.points = [(x - left + margin, y - bottom + margin) for x, y in skip.points]
    scene.width, scene.height = right - left + 2 * margin, top - bottom + 2 * margin


def _legend_lines(scene: Scene, width: float) -> list[dict[Label, float]]:
    """Each label, and the length that it takes with its stroke and the space after it."""
    lines: list[dict[Label, float]] = []
    for role, label in scene.legend:
        length = label.w + (20 if role else 0) + 12
        if not lines or sum(lines[-1].values()) + length - 12 > width:
            lines.append({})
        lines[-1][label] = length
    return lines
