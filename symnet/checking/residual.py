"""The experiments of the lesson on residual networks, each held to what the lesson says of it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from symnet.checking.warrant import Number, equal, require, require_close
from symnet.model.kinds import Dense, LayerKind
from symnet.model.losses import LOSSES
from symnet.model.network import Network, layers_of, sequential
from symnet.model.numbers import Floats
from symnet.numeric.compile import Compiled
from symnet.numeric.datasets import points
from symnet.numeric.depth import sizes_by_layer
from symnet.numeric.descent import descend

BLOCKS, WIDTH, WIDE, RATE, STEPS = 10, 8, 100, Fraction(1, 10), 200
_SMALL = 0.25  # the share of the variance that a branch passes on, in the networks that are trained


def _stack(blocks: int, width: int, share: float, skips: bool) -> Network:
    """A linear layer, the blocks, and a sigmoid. A branch multiplies the variance by about `share`."""
    rng, zeros = np.random.default_rng(1), [0] * width

    def drawn(gain: float, units: int, sources: int) -> Floats:
        return rng.normal(0, (gain / sources) ** 0.5, (units, sources))

    layers: list[LayerKind] = [Dense(width, weights=drawn(1, width, 2), bias=zeros)]
    for _ in range(blocks):
        skip = len(layers) if skips else None
        layers.append(Dense(width, activation="relu", weights=drawn(2, width, width), bias=zeros))
        layers.append(Dense(width, weights=drawn(share, width, width), bias=zeros, skip=skip))
    return sequential(2, [*layers, Dense(1, activation="sigmoid", weights=drawn(1, 1, width), bias=[0])])


def runs() -> list[Floats]:
    """The losses of one plain block, of many, and of the same with skips."""
    data, loss = points("circles"), LOSSES["binary_cross_entropy"]
    short, deep, residual = losses = [
        descend(
            _stack(blocks, WIDTH, _SMALL, skips),
            data.x,
            data.y,
            loss,
            rate=float(RATE),
            steps=STEPS,
            mean=True,
        )[1]
        for blocks, skips in ((1, False), (BLOCKS, False), (BLOCKS, True))
    ]
    require_close(deep[-1], np.log(2), "the deep plain network does no better than guessing", 0.02)
    require(residual[-1] < short[-1] < deep[-1] / 3, "the short one learns, and the residual one faster")
    return losses


def gradient_sizes() -> list[Floats]:
    """Before the first block and after each, in the deep networks of `runs`: plain, and with skips."""
    nets = (_stack(BLOCKS, WIDTH, _SMALL, skips) for skips in (False, True))
    plain, residual = sizes = [sizes_by_layer(net, points("circles").x).gradients[:-1:2] for net in nets]
    require(plain[0] < 1e-6 * plain[-1], "without skips, the mean square falls over a millionfold")
    require(residual.min() > residual[-1] / 2, "with skips, it does not fade")
    return sizes


def unit_sizes() -> list[Floats]:
    """Likewise, for the values in wide networks whose branches keep the variance."""
    nets = (_stack(BLOCKS, WIDE, 1, skips) for skips in (False, True))
    plain, residual = sizes = [sizes_by_layer(net, points("circles").x).activations[1:-1:2] for net in nets]
    for own, factor in ((plain, 1), (residual, 2)):
        require_close((own[-1] / own[0]) ** (1 / BLOCKS), factor, "a block multiplies by about that", 0.1)
    return sizes


def slope_of_chain(slopes: Sequence[float]) -> float:
    """Of blocks with one unit each, whose branches have these slopes."""
    layers = [Dense(1, weights=[[own]], bias=False, skip=k) for k, own in enumerate(slopes)]
    return float(Compiled(sequential(1, layers))(np.ones((1, 1)))[0, 0])


def _origins(net: Network, layer: int) -> list[int]:
    own = layers_of(net)[layer - 1]
    return [origin for origin in (own.skip, own.skip_after) if origin is not None]


def path_count(net: Network) -> Number:
    """From the inputs to the outputs: counted forwards, and backwards."""
    depth, counts = len(layers_of(net)), [1]
    for k in range(1, depth + 1):
        counts.append(counts[-1] + sum(counts[origin] for origin in _origins(net, k)))

    @cache
    def onward(layer: int) -> int:
        later = range(layer + 1, depth + 1)
        return (
            onward(layer + 1) + sum(_origins(net, k).count(layer) * onward(k) for k in later) if later else 1
        )

    return equal(counts[-1], [onward(k) for k in range(depth, -1, -1)][-1], "the paths are counted")


def paths(net: Network, most: int) -> list[frozenset[int]]:
    """The layers that each goes through, for the `most` shortest ones."""
    found: list[list[frozenset[int]]] = [[frozenset()]]
    for k in range(1, len(layers_of(net)) + 1):
        bypassing = [path for origin in _origins(net, k) for path in found[origin]]
        both = [*bypassing, *(path | {k} for path in found[-1])]
        found.append(sorted(both, key=lambda path: (len(path), sorted(path)))[:most])
    require(len(found[-1]) == min(most, path_count(net).value), "every path is listed")
    return found[-1]
