"""The receptive field: which inputs one unit depends on. It is read off the layers' equations.

Positions count from 1 along each axis of a channel; or else they are the tokens, the nodes or the inputs.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np
import sympy
from sympy import Expr

from symnet.model.activations import is_joint
from symnet.model.connections import skips_into
from symnet.model.kinds import Shape
from symnet.model.kinds.graph import MAX_NODES
from symnet.model.kinds.windows import Window
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats
from symnet.model.roles import AIDS, Role
from symnet.model.tensors import Equation, Index, entries_in, free_indices, position


@dataclass(frozen=True)
class Move:
    """Along one axis, position 1 reads `places` of the layer before, and each next one `stride` further."""

    stride: int
    places: Sequence[int]  # in order; they may fall on padding

    def read_by(self, reader: int) -> list[int]:
        return [place + self.stride * (reader - 1) for place in self.places]


@dataclass(frozen=True)
class Reach:
    """Along one axis, position 1 sees the inputs from `first` to `last`, and each next one `jump` further."""

    first: int
    last: int
    jump: int

    @property
    def size(self) -> int:
        return self.last - self.first + 1


STAY = Move(1, (1,))


def windows_in(layer: Layer) -> list[Window]:
    """One for each axis of a channel, if its kind slides any."""
    return list(getattr(layer.kind, "windows", lambda _: ())(layer.source_shape))


def has_rows(net: Network) -> bool:
    """Whether its inputs are tokens or nodes, each with its features."""
    return len(net.shapes[0]) == 2 and not any(layer.kind.has_channels for layer in layers_of(net))


def position_axes(net: Network) -> list[int]:
    axes = len(net.shapes[0])
    return [0] if axes == 1 or has_rows(net) else list(range(1, axes))


def _move(left: Quantity, sources: Sequence[Quantity], axis: int) -> Move | None:
    """None if the positions that are read follow no such rule."""
    size, found = sources[0].dims[axis], set()
    own = left.at[axis] if len(left.dims) == len(sources[0].dims) else None
    for place in (sympy.sympify(source.at[axis]) for source in sources):
        if isinstance(place, Index) and place not in free_indices(left):
            return Move(0, range(1, size + 1))
        if not isinstance(own, Index):
            return STAY if isinstance(place, Index) else None
        inner = [index for index in free_indices(place) if index != own]
        stride, *steps = (place.diff(index) for index in (own, *inner))
        start = place.xreplace(dict.fromkeys([own, *inner], sympy.S.One))
        if not all(number.is_Integer for number in (stride, start, *steps)) or stride < 1:
            return None
        shifts = [
            [int(step) * n for n in range(index.size)] for step, index in zip(steps, inner, strict=True)
        ]
        found |= {(int(stride), int(start) + sum(shift)) for shift in product(*shifts)}
    strides, places = zip(*sorted(found), strict=True)
    return Move(strides[0], places) if len(set(strides)) == 1 else None


def _alike(layer: Layer) -> Layer:
    """A deep network repeats a few layers, which differ only in their numbers and skips."""
    return replace(layer.bare, skip=None, skip_after=None)


@lru_cache(maxsize=256)
def _equations(layer: Layer) -> list[Equation]:
    return [own for own in layer.equations(1) if own.left.role not in AIDS]


def equations_of(layer: Layer) -> list[Equation]:
    return _equations(_alike(layer))


def _sources(expr: Expr, steps: Sequence[Equation]) -> Iterator[Quantity]:
    for entry in entries_in(expr):
        if entry.role == Role.UNIT:
            yield entry
        for step in (own for own in steps if own.left.role == entry.role):
            at = dict(zip(step.left.at, entry.at, strict=True))
            for source in _sources(step.right, steps):
                yield source.entry(*(position(place, at) for place in source.at))


@lru_cache(maxsize=256)
def _moves(layer: Layer) -> list[Move | None]:
    """For each axis of its source."""
    if is_joint(layer.activation):
        return [Move(0, range(1, size + 1)) for size in layer.source_shape]
    *steps, last = _equations(layer)
    sources = list(_sources(last.right, steps))
    return [_move(last.left, sources, axis) for axis in range(len(layer.source_shape))]


class Fields:
    """Of all layers of a network; the inputs are layer 0."""

    def __init__(self, net: Network) -> None:
        self.net, self.layers, self.axes = net, layers_of(net), position_axes(net)
        self.by_rows = has_rows(net) and net.shapes[0][0] <= MAX_NODES
        self.positions: list[Shape] = [tuple(net.shapes[0][axis] for axis in self.axes)]
        self.moves: list[list[Move]] = [[]]  # they end before a layer that follows no rule
        for k, layer in enumerate(self.layers, 1):
            moves = self._moves_into(k, layer)
            if len(moves) < len(self.axes):
                break
            self.moves.append(moves)
            kept = self.positions[-1]
            self.positions.append(tuple(net.shapes[k][a] for a in self.axes) if self.is_placed(k) else kept)

    def is_placed(self, k: int) -> bool:
        """Whether the layer still has the axes of the inputs."""
        return all(len(shape) == len(self.net.shapes[0]) for shape in self.net.shapes[: k + 1])

    def _moves_into(self, k: int, layer: Layer) -> list[Move]:
        moves = _moves(_alike(layer))
        if self.is_placed(k - 1):
            return [move for axis in self.axes if (move := moves[axis])]
        if all(move and not move.stride for move in moves):
            return [Move(0, range(1, size + 1)) for size in self.positions[-1]]
        return [STAY] * len(self.axes) if all(move == STAY for move in moves) else []

    def joined(self, k: int) -> Floats | None:
        """Which row of layer k (down) reads which (across), where that is neither all nor its own."""
        if not self.by_rows or not self.is_placed(k) or self.moves[k][0].stride:
            return None
        return self.layers[k - 1].kind.rows_joined(self.net.shapes[k - 1])

    def read_by(self, k: int, axis: int, positions: Iterable[int]) -> set[int]:
        """The positions of the layer before, without padding."""
        if (joined := self.joined(k)) is not None:
            return {int(row) + 1 for row in np.flatnonzero(joined[[i - 1 for i in positions]].any(axis=0))}
        move, size = self.moves[k][axis], self.positions[k - 1][axis]
        differing = positions if move.stride else list(positions)[:1]
        return {place for i in differing for place in move.read_by(i) if 1 <= place <= size}

    def cone(self, k: int, axis: int, unit: int) -> list[set[int]]:
        """For each layer up to k, the positions that a unit at this position depends on."""
        seen: list[set[int]] = [*(set() for _ in range(k)), {unit}]
        for own in range(k, 0, -1):
            seen[own - 1] |= self.read_by(own, axis, seen[own])
            for origin in skips_into(self.layers[own - 1]).values():
                seen[origin] |= seen[own]
        return seen

    def reaches(self, axis: int) -> list[Reach]:
        """Padding counts, as in the books, until a layer reads all positions. They end where units differ."""
        found = [Reach(1, 1, 1)]
        for k in range(1, len(self.moves)):
            move, before = self.moves[k][axis], found[-1]
            first, last = (before.jump * (place - 1) for place in (move.places[0], move.places[-1]))
            paths = [Reach(before.first + first, before.last + last, before.jump * move.stride)]
            if before.jump and not move.stride:
                seen = self.cone(k, axis, 1)[0]
                paths = [Reach(min(seen, default=1), max(seen, default=0), 0)]
            paths += [found[origin] for origin in skips_into(self.layers[k - 1]).values()]
            own = Reach(min(p.first for p in paths), max(p.last for p in paths), paths[0].jump)
            covers_all = not own.jump and paths[0].size == self.positions[0][axis]
            if len({path.jump for path in paths}) > 1 and not covers_all:
                break
            found.append(own if own.jump else paths[0])
        return found

    def _most_rows(self) -> list[int]:
        seen = [np.eye(self.positions[0][0], dtype=np.float32)]  # which row (down) sees which input
        for k in range(1, len(self.moves)):
            own, move = seen[-1], self.moves[k][0]
            if (joined := self.joined(k)) is not None:
                own = (joined != 0).astype(np.float32) @ own
            elif not move.stride:
                own = np.broadcast_to(own.sum(axis=0), own.shape)
            elif move != STAY:
                break
            added = (seen[origin] for origin in skips_into(self.layers[k - 1]).values())
            seen.append(np.sign(sum(added, own)))
        return [int(own.sum(axis=1).max()) for own in seen]

    def sizes(self) -> list[Shape | None]:
        """The span of each layer's field on each axis; or the most tokens or nodes that a unit sees."""
        if self.by_rows:
            by_axis = [self._most_rows()]
        else:
            by_axis = [[reach.size for reach in self.reaches(axis)] for axis in range(len(self.axes))]
        known: list[Shape | None] = list(zip(*by_axis, strict=False))
        return known + [None] * (len(self.net.shapes) - len(known))
