"""Outputs and gradients of any network, written down for another program to compare with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from symnet.derive.chain import chain
from symnet.model.losses import Loss, as_seen_by
from symnet.model.network import Network, layers_of
from symnet.model.numbers import Floats
from symnet.numeric.compile import parameters
from symnet.numeric.gradients import Backward, by_role
from symnet.numeric.predictions import flat_outputs

STEP = 1e-5  # of a finite difference
_INPUTS, _TRIED, _MOST_GRADIENTS = 3, 12, 16
_SMALLEST = 1e-6  # gradient, beside a loss of 1, that such a difference can see


@dataclass(frozen=True)
class Gradient:
    layer: int
    array: str
    index: tuple[int, ...]  # in the array as a file has it
    value: float


@dataclass(frozen=True)
class Recorded:
    x: Floats  # a flat row for each input
    y: Floats
    target: Floats  # for the first
    gradients: Sequence[Gradient]


def _rounded(values: Floats, digits: int) -> Floats:
    """Later digits vary by machine."""
    return np.array([float(f"{value:.{digits}g}") + 0.0 for value in values.flat]).reshape(values.shape)


def _inputs(net: Network, seed: int) -> Floats:
    """Unlike whole numbers, these meet no jump or corner."""
    x = np.random.default_rng(seed).uniform(-1, 1, (8 * _INPUTS, net.sizes[0])).round(3)
    is_finite = np.isfinite(flat_outputs(net, x)).all(axis=1)
    return x[np.argsort(~is_finite, kind="stable")[:_INPUTS]]


def _target(loss: Loss | None, y: Floats) -> Floats:
    """A simple one that the output misses."""
    if loss is None or not loss.partner:
        return np.floor(y + 1.5)
    return np.eye(1, len(y), int(y.argmin()))[0] if loss.targets_sum_to_one else (y < 0.5).astype(float)


def _gradients(net: Network, loss: Loss, x: Floats, target: Floats) -> Iterator[Gradient]:
    """The largest of each array that a finite difference can see: it is not tiny, and on no corner."""
    backward, arrays = Backward.of(chain(net), loss), [np.array(own) for own in parameters(net)]
    total, found = backward(x[None, :], target[None, :], arrays)

    def difference(array: Floats, at: int) -> float:
        value, losses = array.flat[at], []
        for nudged in (value + STEP, value - STEP):
            array.flat[at] = nudged
            losses.append(backward(x[None, :], target[None, :], arrays)[0])
        array.flat[at] = value
        return (losses[0] - losses[1]) / (2 * STEP)

    layers = zip(layers_of(net), by_role(net, arrays), by_role(net, found), strict=True)
    for k, (layer, own, gradients) in enumerate(layers, 1):
        for role, shape in (pair for part in layer.parts for pair in part.stored.items()):
            values = np.ravel(gradients[role])
            for at in np.argsort(-np.abs(values).round(8), kind="stable")[:_TRIED].tolist():
                size = abs(values[at])
                if size > _SMALLEST * total and abs(difference(own[role], at) - values[at]) < 1e-5 * size:
                    index = tuple(map(int, np.unravel_index(at, shape)))
                    yield Gradient(k, str(role), index, float(f"{values[at]:.8g}"))
                    break


def recorded(net: Network, loss: Loss | None, seed: int) -> Recorded:
    with np.errstate(all="ignore"):
        x = _inputs(net, seed)
        y = flat_outputs(net, x)
        target = _target(loss, y[0])
        found = list(_gradients(as_seen_by(loss, net), loss, x[0], target)) if loss else []
    if len(found) > _MOST_GRADIENTS:
        found = [*found[: _MOST_GRADIENTS // 2], *found[-_MOST_GRADIENTS // 2 :]]
    return Recorded(x, _rounded(y, 10), target, found)
