"""The numbers against which losses are derived from distributions.

Probabilities come from the compiled outputs and Python's own normal distribution, and losses from the code
that trains.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from symnet.checking.warrant import Number, close, require
from symnet.derive.chain import chain
from symnet.model.losses import LOSSES, Loss
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.numeric.compile import Compiled, parameters
from symnet.numeric.datasets import Points
from symnet.numeric.gradients import Backward


@dataclass(frozen=True)
class Case:
    """One example."""

    outputs: Floats
    targets: Floats
    chance: float  # the probability or density that the outputs give to the targets
    loss: float


def _loss(net: Network, loss: Loss, x: Floats, y: Floats) -> float:
    return Backward.of(chain(net), loss)(np.atleast_2d(x), np.atleast_2d(y), parameters(net))[0]


def densities(means: Floats, targets: Floats, spread: float) -> Floats:
    pairs = np.broadcast(np.ravel(means), np.ravel(targets))
    return np.array([NormalDist(mean, spread).pdf(target) for mean, target in pairs])


def measurements(net: Network, loss: Loss, data: Points, spread: float) -> list[Case]:
    outputs = Compiled(net)(data.x)
    chances = densities(outputs, data.y, spread)
    return [Case(outputs[n], y, chances[n], _loss(net, loss, data.x[n], y)) for n, y in enumerate(data.y)]


def answers(net: Network, loss: Loss) -> list[Case]:
    """For one input, with each answer in turn as the target. A lone output is the probability of yes."""
    x = np.linspace(0.5, -1, net.sizes[0])
    (outputs,) = Compiled(net)(x[None, :])
    targets, chances = np.eye(len(outputs)), outputs
    if len(outputs) == 1:
        targets, chances = np.array([[1.0], [0.0]]), np.array([outputs[0], 1 - outputs[0]])
    require(chances.min() > 0 and abs(chances.sum() - 1) < 1e-9, "the outputs give a distribution")
    return [Case(outputs, y, p, _loss(net, loss, x, y)) for y, p in zip(targets, chances, strict=True)]


def likelihood_of(net: Network, data: Points, spread: float) -> Number:
    """The product of the densities, which must also follow from the squared error of all the examples."""
    product = densities(Compiled(net)(data.x), data.y, spread).prod()
    error = _loss(net, LOSSES["half_squared"], data.x, data.y)
    expected = NormalDist(0, spread).pdf(0) ** len(data.x) * np.exp(-error / spread**2)
    return close(product, expected, "the likelihood follows from the squared error", 1e-9 * min(1, expected))


def by_weight(best: Network, data: Points, spread: float, shifts: Floats) -> Floats:
    """The likelihood as a line's weight is shifted from the least-squares one, where it must be largest."""
    outputs = Compiled(best)(data.x)
    found = np.array([densities(outputs + shift * data.x, data.y, spread).prod() for shift in shifts])
    require(abs(shifts[found.argmax()]) < 1e-9, "the least-squares line is the most likely one")
    return found
