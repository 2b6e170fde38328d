"""Placing the labels of one gap along their edges, clear of each other, of units and of other edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symnet.figures.scene import Item, Point, Wire
from symnet.model.numbers import Floats

_STEPS = np.linspace(0.06, 0.94, 89)  # the places tried, as a share of the way from centre to centre
_ARROW = 6.0  # kept free before a unit's border
_WORD_SPACE = (4.0, 0.0)  # between labels side by side, or 0.5 and −0.6 would read as a difference


@dataclass(frozen=True)
class Manner:
    aligned: bool  # all labels of a gap stand in one column
    tilted: bool  # each lies along its edge
    clear: float  # points kept free around a label


# From the best looking to the most compact.
MANNERS = (
    Manner(True, False, 1.2),
    Manner(True, False, 0.6),
    Manner(False, False, 1.0),
    Manner(True, True, 0.6),
    Manner(False, True, 0.8),
)


def _dot(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def _normal(direction: Floats) -> Floats:
    return np.stack([-direction[..., 1], direction[..., 0]], axis=-1)


def _reach(along: Floats, half: Floats, axis: Floats) -> Floats:
    """How far a box extends from its centre in the direction `axis`."""
    return half[..., 0] * np.abs(_dot(along, axis)) + half[..., 1] * np.abs(_dot(_normal(along), axis))


class _Edge(NamedTuple):
    tail: Point
    head: Point
    width: float
    behind: bool
    label: Point | None  # its size


class _Unit(NamedTuple):
    centre: Point
    kept_free: float  # a radius


def place_labels(wires: Sequence[Wire], items: Sequence[Item], manner: Manner) -> bool:
    """Set each label's position and angle. False if there is no room."""
    labels = [wire.label for wire in wires if wire.label]
    if not labels:
        return True
    edges = tuple(
        _Edge(
            (w.tail.x, w.tail.y),
            (w.head.x, w.head.y),
            w.width,
            w.behind,
            (w.label.w, w.label.h) if w.label else None,
        )
        for w in wires
    )
    units = []
    for item in items:
        radius = hypot(item.w, item.h) / 2 if item.box else item.w / 2
        units.append(_Unit((item.x, item.y), radius + (_ARROW if any(w.head is item for w in wires) else 2)))
    places = _places(edges, tuple(units), manner)
    for label, place in zip(labels, places, strict=False):
        label.x, label.y, label.angle = place
    return bool(places)


@lru_cache(maxsize=256)  # the versions of a diagram that are tried have most gaps in common
def _places(
    wires: tuple[_Edge, ...], units: tuple[_Unit, ...], manner: Manner
) -> list[tuple[float, float, float]]:
    """For each label its centre and its angle; or nothing."""
    labels = [wire.label for wire in wires if wire.label]
    own = np.array([n for n, wire in enumerate(wires) if wire.label])
    tails = np.array([wire.tail for wire in wires], dtype=float)
    spans = np.array([wire.head for wire in wires]) - tails
    directions = spans / np.hypot(*spans.T)[:, None]
    along = directions[own] if manner.tilted else np.tile([1.0, 0.0], (len(own), 1))
    half = np.array(labels) / 2 + manner.clear
    centres = tails[own, None] + _STEPS[:, None] * spans[own, None]  # (label, step, xy)

    # Every edge spans the whole gap, so a box meets it exactly when it meets its line.
    normals = _normal(directions)
    distance = np.abs(centres @ normals.T - _dot(tails, normals))
    needed = _reach(along[:, None], half[:, None], normals) + np.array([wire.width / 2 for wire in wires])
    room = distance - needed[:, None]  # (label, step, edge)
    room[np.arange(len(own)), :, own] = np.inf
    room[:, :, [wire.behind for wire in wires]] = np.inf
    clearance = room.min(axis=2)
    for unit in units:
        offset = centres - unit.centre
        local = np.abs(
            np.stack([_dot(offset, along[:, None]), _dot(offset, _normal(along)[:, None])], axis=-1)
        )
        gap = np.hypot(*np.maximum(local - half[:, None], 0).transpose(2, 0, 1))
        clearance = np.minimum(clearance, gap - unit.kept_free)
    free = clearance > 0
    if manner.aligned:
        free &= free.all(axis=0)
    if not free.any(axis=1).all():
        return []
    sides = np.stack([along, _normal(along)])  # (side, label, xy)
    spaced = _reach(along, half + _WORD_SPACE, sides[:, :, None])  # (side, whose side, label)
    bare = _reach(along, half, sides[:, :, None])
    each = np.arange(len(labels))

    @cache
    def clashes(n: int, step: int) -> NDArray[np.bool_]:
        """(label, step): whether that place overlaps label n at `step`.

        Two boxes part along one of their sides.
        """
        offset = centres - centres[n, step]
        theirs = np.abs(_dot(offset, sides[:, :, None])) > (spaced[:, each, each] + bare[:, :, n])[..., None]
        its = np.abs(_dot(offset, sides[:, n, None, None])) > (spaced[:, n] + bare[:, n, [n]])[..., None]
        return np.asarray(~(theirs | its).any(axis=0))

    # Labels in one column look tidiest. So aim all at the step that suits most, and move only
    # those that must.
    merit = free.sum(axis=0) + np.minimum(clearance, 4).mean(axis=0) / 40 - np.abs(_STEPS - 0.5) / 100
    for aim in np.argsort(-merit, kind="stable")[: 30 : 1 if manner.aligned else 6]:
        left = free & (_STEPS[aim] == _STEPS) if manner.aligned else free.copy()
        chosen: dict[int, int] = {}
        while len(chosen) < len(labels):
            n = min(
                (n for n in range(len(labels)) if n not in chosen),
                key=lambda n: (not left[n, aim], left[n].sum()),
            )
            if not left[n].any():
                break
            chosen[n] = int(np.where(left[n], np.abs(_STEPS - _STEPS[aim]), np.inf).argmin())
            left &= ~clashes(n, chosen[n])
        else:
            angles = np.degrees(np.arctan2(along[:, 1], along[:, 0])).tolist()
            return [(*centres[n, chosen[n]].tolist(), angles[n]) for n in range(len(labels))]
    return []
