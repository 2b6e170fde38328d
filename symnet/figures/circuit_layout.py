"""Placing a computational graph: a tree that grows to the left of the loss, one column for each operation."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from symnet.derive.computation import Graph, Operation, Value
from symnet.figures.scene import TINT, Item, Label, Point, Scene, Trace
from symnet.model.roles import Role

_LIFT = 2.0  # between a wire and its labels
_CLEAR = 5.0  # between the labels of two wires
_BESIDE = 2.5  # between a label and the end of its stretch of wire
_HEAD = 5.0  # the length of an arrowhead
_LANE = 8.0  # between wires that run side by side
_LEAST_RUN = 20.0

Place = tuple[int, float]  # a column, counted leftwards, and a height


@dataclass(frozen=True)
class Board:
    graph: Graph
    items: Mapping[Value, Item]
    traces: Mapping[Value, Trace]


def seams(graph: Graph) -> list[Value]:
    """The wires that carry all of a hidden layer, so that a strip may end there."""
    units = [v for v in graph.values if v.role == Role.UNIT and v.operation != Operation.BRANCH]
    sizes = Counter(value.name.layer for value in units)
    return [value for value in units[:-1] if value.name.layer > 0 and sizes[value.name.layer] == 1]


def _rise(trace: Trace) -> float:
    return _LIFT + trace.value.h


def _drop(trace: Trace) -> float:
    return _LIFT + trace.gradient.h + 2 * TINT if trace.gradient else 0


def _run(trace: Trace) -> float:
    """The straight length that its labels need."""
    widest = max(trace.value.w, trace.gradient.w + 2 * TINT if trace.gradient else 0)
    return max(widest + 2 * _BESIDE, _LEAST_RUN)


def _letter(trace: Trace, x: float, y: float) -> None:
    """Around that point of the wire."""
    trace.value.x, trace.value.y = x, y + _LIFT + trace.value.h / 2
    if trace.gradient:
        trace.gradient.x, trace.gradient.y = x, y - _LIFT - TINT - trace.gradient.h / 2


def _begin(trace: Trace, x: float, y: float) -> None:
    trace.points = [(x, y)]
    if trace.source:
        trace.source.x, trace.source.y = x - _BESIDE - trace.source.w / 2, y


class _Strip:
    """The operations that lead to `root`, from the inputs or from the `seam` where the strip above ends."""

    def __init__(self, board: Board, root: Value, seam: Value | None) -> None:
        self.board, self.root, self.seam = board, root, seam
        self.places = self.stacked(root)
        self.top = max(y + self.reach(value)[0] for value, (_, y) in self.places.items())
        self.bottom = min(y - self.reach(value)[1] for value, (_, y) in self.places.items())

    def feeders(self, value: Value) -> list[Value]:
        """From the top down. Parameters stand above the way through; in a sum of scalars the bias is last."""
        if value is self.seam or value.operation == Operation.BRANCH:
            return []
        above = {Role.WEIGHT} if self.board.graph.is_scalar else {Role.WEIGHT, Role.BIAS, Role.TARGET}
        return sorted(value.operands, key=lambda own: (own.role not in above, own.role == Role.BIAS))

    def reach(self, value: Value) -> tuple[float, float]:
        """Above its wire, and below."""
        if value is self.seam:
            return _LANE, _LANE
        trace = self.board.traces[value]
        body = self.board.items.get(value) or trace.source
        half = body.h / 2 if body else 0
        least = max(half, _LANE)
        return max(least, _rise(trace)), max(least, _drop(trace))

    def stacked(self, value: Value) -> dict[Value, Place]:
        """It and all that feeds it. Each branch lies as close under the one before as its columns allow."""
        places: dict[Value, Place] = {}
        for feeder in self.feeders(value):
            branch = self.stacked(feeder)
            gaps = (
                y - self.reach(upper)[1] - _CLEAR - self.reach(lower)[0] - own_y
                for upper, (column, y) in places.items()
                for lower, (own_column, own_y) in branch.items()
                if column == own_column + 1
            )
            shift = min(gaps, default=0)
            places |= {own: (column + 1, y + shift) for own, (column, y) in branch.items()}
        heights = [places[own][1] for own in self.way_through(value)] or [0]
        middle = (heights[0] + heights[-1]) / 2
        return {value: (0, 0.0)} | {own: (column, y - middle) for own, (column, y) in places.items()}

    def way_through(self, value: Value) -> list[Value]:
        """The feeders that it stands level with."""
        feeders = self.feeders(value)
        if not self.board.graph.is_scalar:
            return feeders[-1:]
        return [own for own in feeders if own in self.board.items] or feeders

    def rises(self, value: Value) -> list[float]:
        rises = (self.places[own][1] - self.places[value][1] for own in self.feeders(value))
        return [rise for rise in rises if abs(rise) > 0.01]

    def slant(self, value: Value) -> float:
        """The room for wires that slant into it. None do, if they can come in from the top and the bottom."""
        rises = self.rises(value)
        if len(rises) < len(self.feeders(value)) and len(rises) < 2:
            return 0
        return min(max(0.3 * max(map(abs, rises), default=0), 7), 18)

    def column(self, n: int) -> list[Value]:
        return [value for value, (column, _) in self.places.items() if column == n]

    def body(self, value: Value) -> float:
        source = self.board.traces[value].source
        if value in self.board.items and value is not self.seam:
            return self.board.items[value].w
        return source.w + _BESIDE if source else 0

    def lay(self, top: float) -> None:
        """From x = 0 and that height. Its root's wire is left open."""
        x, lift = 0.0, top - self.top
        self.places = {value: (column, y + lift) for value, (column, y) in self.places.items()}
        self.top, self.bottom = top, self.bottom + lift
        for n in range(max(column for column, _ in self.places.values()), -1, -1):
            values = self.column(n)
            right = x + max(map(self.body, values))
            run = max(_run(self.board.traces[value]) for value in values if value is not self.seam)
            for value in values:
                self.put(value, right, run)
                for feeder in self.feeders(value):
                    self.join(feeder, value)
            slant = max((self.slant(user) for user in self.column(n - 1)), default=0)
            x = right + run + max(slant, _HEAD - 2)
        self.board.traces[self.root].points.append((x, self.places[self.root][1]))
        self.fork()

    def put(self, value: Value, right: float, run: float) -> None:
        """Its node or its name ends at `right`, where its wire begins."""
        trace, y = self.board.traces[value], self.places[value][1]
        if value is self.seam:
            lane = self.top + _LANE
            trace.points += [(trace.points[-1][0], lane), (-_LANE, lane), (-_LANE, y)]
            return
        if item := self.board.items.get(value):
            item.x, item.y = item.label.x, item.label.y = right - item.w / 2, y
        _begin(trace, right, y)
        _letter(trace, right + run / 2, y)

    def join(self, feeder: Value, user: Value) -> None:
        trace, item, y = self.board.traces[feeder], self.board.items[user], self.places[feeder][1]
        rise, slant = y - item.y, self.slant(user)
        if abs(rise) <= 0.01:
            trace.points.append((item.x - item.w / 2, y))
        elif slant:
            bend = item.x - item.w / 2 - slant
            share = item.w / 2 / math.hypot(item.x - bend, rise)
            trace.points += [(bend, y), (item.x + share * (bend - item.x), item.y + share * rise)]
        else:
            start = item.x - _run(trace) - 2
            _begin(trace, start, y)
            _letter(trace, start + _run(trace) / 2, y)
            trace.points += [(item.x, y), (item.x, item.y + math.copysign(item.h / 2, rise))]

    def fork(self) -> None:
        """An input that several products use stands further left, and has a lane of its own to them."""
        branches = [value for value in self.places if value.operation == Operation.BRANCH]
        inputs = list(dict.fromkeys(branch.operands[0] for branch in branches))
        for n, value in enumerate(inputs):
            own = [branch for branch in branches if branch.operands[0] is value]
            heights = sorted((self.places[branch][1] for branch in own), reverse=True)
            lane, y = (n - len(inputs)) * _LANE, heights[-1 if n else 0]
            if len(inputs) == 1:
                y = (heights[0] + heights[-1]) / 2
            trace, run = self.board.traces[value], max(_run(self.board.traces[other]) for other in inputs)
            start = -len(inputs) * _LANE - run
            _begin(trace, start, y)
            _letter(trace, start + run / 2, y)
            trace.points.append((lane, y))
            trace.forks = True
            for branch in own:
                height, points = self.places[branch][1], self.board.traces[branch].points
                points[:1] = [(lane, y), (lane, height)] if abs(height - y) > 0.01 else [(lane, y)]


def _corners(scene: Scene, things: list[Item | Label]) -> list[Point]:
    points = [point for trace in scene.traces for point in trace.points]
    return points + [(t.x + a * t.w / 2, t.y + b * t.h / 2) for t in things for a in (-1, 1) for b in (-1, 1)]


def _put_legend(scene: Scene, key: Trace) -> None:
    """In the corner under the loss if that is free; else in one line, under everything."""
    legend = [*key.labels(), *scene.notes]
    taken = _corners(scene, [*scene.items, *(label for label in scene.labels() if label not in legend)])
    right, bottom = max(x for x, _ in taken), min(y for _, y in taken)
    run, notes = _run(key) + _HEAD, max(note.w for note in scene.notes)
    lines = sum(note.h + 1.5 for note in scene.notes)
    left, height = right - max(run, notes), _rise(key) + _drop(key) + 3 + lines
    ceiling = min(y for x, y in taken if x > left - _LANE) - _LANE
    if ceiling - height >= bottom - 2 * _LANE:
        bottom = min(bottom, ceiling - height)
        y = bottom + height - _rise(key)
        note_x, note_y = left, bottom + lines
    else:
        left, y = right - run - notes - 12, bottom - _LANE - max(_rise(key), lines / 2)
        note_x, note_y = right - notes, y + lines / 2
    key.points = [(left, y), (left + run, y)]
    _letter(key, left + _run(key) / 2, y)
    for note in scene.notes:
        note.x, note.y = note_x + note.w / 2, note_y - note.h / 2
        note_y -= note.h + 1.5


def _frame(scene: Scene) -> None:
    """Move all into a box that starts at (0, 0)."""
    things: list[Item | Label] = [*scene.items, *scene.labels()]
    xs, ys = zip(*_corners(scene, things), strict=True)
    dx, dy = scene.margin - min(xs), scene.margin - min(ys)
    for thing in things:
        thing.x, thing.y = thing.x + dx, thing.y + dy
    for trace in scene.traces:
        trace.points = [(x + dx, y + dy) for x, y in trace.points]
    scene.width, scene.height = max(xs) + dx + scene.margin, max(ys) + dy + scene.margin


def arrange(scene: Scene, board: Board, strips: int) -> None:
    """The layers are shared out evenly among the strips; the last has the loss as well."""
    possible = seams(board.graph)
    cuts = [possible[math.ceil(n * (len(possible) + 1) / strips) - 1] for n in range(1, strips)]
    top = 0.0
    for seam, root in pairwise([None, *cuts, board.graph.loss]):
        assert root is not None
        strip = _Strip(board, root, seam)
        strip.lay(top)
        top = strip.bottom - 2 * _LANE
    if scene.notes:
        _put_legend(scene, scene.traces[-1])
    _frame(scene)
