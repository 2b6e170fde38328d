"""Seeded experiments with random weights, against which the argument about their variance is held."""

from dataclasses import dataclass

import numpy as np

from symnet.checking.warrant import Number, close, require, require_close
from symnet.model.losses import Loss
from symnet.model.network import Network, changed
from symnet.model.numbers import Floats
from symnet.model.optimizers import optimizer_for
from symnet.numeric.compile import parameters
from symnet.numeric.datasets import Points
from symnet.numeric.depth import Sizes, signs_for, sizes_by_layer
from symnet.numeric.descent import Descent, Plan

TOLERANCE = 0.05  # of a mean over the draws: some four times its standard error
FAN_IN, FAN_OUT, VARIANCE = 4, 6, 0.7  # no factor of the argument comes to 1 with these
_DRAWS = 60_000
_SCATTER = 0.12  # of the factor by which one drawn network's layers multiply, on average


@dataclass(frozen=True)
class Draws:
    """Of one ReLU unit, along the last axis."""

    weights: Floats
    inputs: Floats
    sums: Floats
    values: Floats


def unit_draws(fan_in: int = FAN_IN, variance: float = VARIANCE, draws: int = _DRAWS) -> Draws:
    """The inputs are positive, as behind a ReLU, and have the second moment 1."""
    rng = np.random.default_rng(0)
    weights = rng.normal(0, variance**0.5, (fan_in, draws))
    inputs = rng.uniform(0, 3**0.5, (fan_in, draws))
    sums = (weights * inputs).sum(axis=0)
    return Draws(weights, inputs, sums, np.maximum(sums, 0))


def gradient_draws(unit: Draws) -> tuple[Floats, Floats]:
    """The gradients by the values of `FAN_OUT` such units, and by an input that they share."""
    units = FAN_OUT, len(unit.sums) // FAN_OUT
    later = np.random.default_rng(1).uniform(-2, 2, units)
    errors = later * (unit.sums > 0).reshape(units)
    return later.ravel(), (unit.weights[0].reshape(units) * errors).sum(axis=0)


def weights_of(net: Network) -> Floats:
    assert net.weights is not None
    return np.concatenate([own.ravel() for own in net.weights])


def as_in_pytorch(net: Network, seed: int) -> Network:
    """`Linear` draws weights and biases uniformly, up to one over the root of the fan-in."""
    rng, shapes = np.random.default_rng(seed), list(zip(net.sizes[1:], net.sizes, strict=False))
    weights = [rng.uniform(-1, 1, shape) / shape[1] ** 0.5 for shape in shapes]
    return changed(net, None, weights, [rng.uniform(-1, 1, units) / fan_in**0.5 for units, fan_in in shapes])


def stack_sizes(net: Network, x: Floats) -> Sizes:
    """Of dense ReLU layers: by the compiled network, and the same by a plain loop."""
    assert net.weights is not None and net.biases is not None
    values, gradients = [x], [signs_for(net, len(x))]
    for weights, bias in zip(net.weights, net.biases, strict=True):
        values.append(np.maximum(values[-1] @ weights.T + bias, 0))
    for weights, own in zip(net.weights[:0:-1], values[::-1], strict=False):
        gradients.insert(0, (gradients[0] * (own > 0)) @ weights)
    sizes = sizes_by_layer(net, x)
    shares = np.append(sizes.activations, sizes.gradients) / [np.mean(own**2) for own in values + gradients]
    require_close(shares, np.ones(len(shares)), "the sizes by layer are those of a plain loop", 1e-6)
    return sizes


def factor_of(sizes: Floats, predicted: float) -> Number:
    """By which each size is on average larger than the one before."""
    measured = float((sizes[-1] / sizes[0]) ** (1 / (len(sizes) - 1)))
    what = "a layer multiplies the second moment as predicted"
    return close(measured, predicted, what, _SCATTER * min(1, predicted))


def trained(net: Network, data: Points, loss: Loss, rate: float, steps: range) -> list[Network]:
    """The network after each of these numbers of steps."""
    descent = Descent(net, data.x, data.y, Plan(loss, optimizer_for(rate=rate), mean=True))
    return [descent.network() for step in descent.steps(steps[-1]) if step in steps]


def require_twins(net: Network) -> None:
    """Of a network with one hidden layer."""
    into, biases, out, _ = parameters(net)
    units = np.column_stack([into, biases, out.T])
    require_close(units, [units[0]] * len(units), "units that start equal stay equal")


def require_only_last_bias(net: Network) -> None:
    *others, last = parameters(net)
    require(last.any() and not any(own.any() for own in others), "from zero, only the output's bias moves")
