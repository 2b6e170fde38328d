"""Where the nodes of a small graph stand: joined ones close together, and no edge through a third."""

from itertools import combinations

import numpy as np

from symnet.model.numbers import Floats

_STARTS, _ROUNDS = 5, 100
_CLEAR = 0.36  # the least distance from a node to another's edge, in lengths of an edge
_APART = 0.7  # and to another node


def hops_between(joined: Floats) -> Floats:
    """Along the shortest way. Parts that hang on nothing are a little further than the furthest."""
    hops = np.where(joined, 1.0, np.inf)
    np.fill_diagonal(hops, 0)
    for via in range(len(hops)):
        hops = np.minimum(hops, hops[:, [via]] + hops[[via], :])
    return np.where(np.isinf(hops), max(1.2, 0.7 * hops[np.isfinite(hops)].max() + 0.5), hops)


def _distances(places: Floats) -> Floats:
    return np.asarray(np.linalg.norm(places[:, None] - places[None], axis=-1))


def _settled(places: Floats, hops: Floats) -> tuple[float, Floats]:
    """Stress majorisation: each node goes to the mean of where the others would have it."""
    weights = np.divide(1, hops**2, out=np.zeros(hops.shape), where=hops > 0)
    for _ in range(_ROUNDS):
        away = (places[:, None] - places[None]) / np.maximum(_distances(places), 1e-9)[..., None]
        wished = (weights[..., None] * (places[None] + hops[..., None] * away)).sum(axis=1)
        places = 0.2 * places + 0.8 * wished / weights.sum(axis=1)[:, None]
    return float((weights * (_distances(places) - hops) ** 2).sum()), places


def is_clear(places: Floats, joined: Floats) -> bool:
    for a, b in combinations(range(len(places)), 2):
        edge = places[b] - places[a]
        if np.linalg.norm(edge) < _APART:
            return False
        others = np.delete(places, [a, b], axis=0) - places[a]
        nearest = np.clip(others @ edge / (edge @ edge), 0, 1)[:, None] * edge
        if joined[a, b] and (np.linalg.norm(others - nearest, axis=1) < _CLEAR).any():
            return False
    return True


def _circle(nodes: int) -> Floats:
    """So wide that a chord clears the node that it passes."""
    turn = 2 * np.pi / nodes
    radius = max(0.5 / np.sin(turn / 2), _CLEAR / (1 - np.cos(turn)))
    angles = np.pi - turn * np.arange(nodes)
    return np.asarray(radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def _turned(places: Floats) -> Floats:
    """Lying flat, with the first nodes to the left and above."""
    points = (places - places.mean(axis=0)) @ np.array([1, 1j])
    spread = (points**2).sum()
    is_round = abs(spread) < 0.05 * (abs(points) ** 2).sum()
    outer = points[np.flatnonzero(abs(points) > 0.3)[0]]
    points = points * np.exp(-1j * (np.angle(outer) if is_round else np.angle(spread) / 2))
    x, y = np.round(points.real, 2), np.round(points.imag, 2)
    return np.column_stack([x * -_first_sign(x), y * _first_sign(y)]) + 0.0


def _first_sign(values: Floats) -> float:
    return float(next((np.sign(value) for value in values if abs(value) > 0.2), 1))


def places_of(matrix: Floats) -> Floats:
    """A row (x, y) for each node of an adjacency matrix, in lengths of an edge. Always the same."""
    if len(matrix) == 1:
        return np.zeros((1, 2))
    joined = matrix + matrix.T
    hops, circle, rng = hops_between(joined), _circle(len(matrix)), np.random.default_rng(0)
    line = np.column_stack([hops[hops.max(axis=1).argmax()], circle[:, 1] / 1000])
    starts = [line, circle, *rng.normal(size=(_STARTS, *circle.shape))]
    tried = sorted((_settled(start, hops) for start in starts), key=lambda own: round(own[0], 1))
    wider = (scale * places for scale in (1, 1.2, 1.4) for _, places in tried)
    return _turned(next((places for places in wider if is_clear(places, joined)), circle))
