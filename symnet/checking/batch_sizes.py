"""The experiments of the lesson on batches, each held to what the lesson says of it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symnet.checking.batches import Batch
from symnet.checking.warrant import Number, equal, require, require_close
from symnet.derive.chain import chain
from symnet.model.losses import Loss
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.model.optimizers import optimizer_for
from symnet.numeric.compile import parameters
from symnet.numeric.datasets import Points
from symnet.numeric.descent import Descent, Plan
from symnet.numeric.gradients import Backward

SIZES, STEPS, EPOCHS = (1, 4, 12), 24, 24
_START = -1.0, -1.5  # the line's weight and bias
_RINGS = (0.1, 0.4, 0.9, 1.6, 2.5, 3.6, 4.9)  # above the lowest mean of half the squared error


@dataclass(frozen=True)
class Shares:
    """Along the first weight of the last layer. The last row of each array is for the whole batch."""

    weights: Floats  # the network's own is in the middle
    losses: Floats
    slopes: Floats  # in the middle


def shares(net: Network, loss: Loss, batch: Batch) -> Shares:
    """Each example goes through the network alone, and then all go together."""
    backward, values = Backward.of(chain(net), loss), [own.copy() for own in parameters(net)]
    weights = values[-2][0, 0] + np.linspace(-1.5, 1.5, 31)
    choices = [*([n] for n in range(batch.size)), list(range(batch.size))]
    found = np.empty((2, len(choices), len(weights)))
    for k, weight in enumerate(weights):
        values[-2][0, 0] = weight
        for n, rows in enumerate(choices):
            total, gradients = backward(batch.x.floats[rows], batch.y.floats[rows], values)
            found[:, n, k] = total, gradients[-2][0, 0]
    (losses, slopes), middle = found, len(weights) // 2
    require_close(losses[:-1].sum(axis=0), losses[-1], "the losses of the examples add up")
    require_close(
        np.gradient(losses, weights, axis=1)[:, middle], slopes[:, middle], "the curves have these slopes"
    )
    require((slopes[:, middle] < 0).sum() == 1 and slopes[-1, middle] > 0, "one example is outvoted")
    return Shares(weights, losses, slopes[:, middle])


@dataclass(frozen=True)
class Run:
    size: int
    steps_per_epoch: Number
    path: Floats  # weight and bias, at the start and after each of the first steps
    losses: Floats  # the mean over all examples less its lowest value, at the start and after each epoch


@dataclass(frozen=True)
class Comparison:
    """A straight line, fitted with each of the batch sizes."""

    rate: Fraction
    runs: list[Run]
    best: Floats
    rings: list[Floats]
    first_slope: float  # of the summed loss by the weight, at the start


def _scattered() -> Points:
    x = np.linspace(-2.2, 2.2, 12)[:, None]
    return Points(x, 0.8 * x + 0.5 + np.random.default_rng(0).normal(0, 1, x.shape))


def _run(size: int, loss: Loss, rate: Fraction, lowest: float) -> Run:
    data, start = _scattered(), Network([1, 1], weights=[[[_START[0]]]], biases=[[_START[1]]])
    descent = Descent(start, data.x, data.y, Plan(loss, optimizer_for(rate=rate), size, mean=True))
    each = descent.steps_per_epoch
    path = np.array([descent.state()[0] for _ in descent.steps(max(STEPS, EPOCHS * each))])
    errors = path[::each, :1] * data.x.T + path[::each, 1:] - data.y.T
    losses = float(loss.factor) * (np.square(errors).mean(axis=1) - lowest)
    steps = equal(each, len(data.x) / size, "an epoch takes every example once")
    return Run(size, steps, path[: STEPS + 1], losses[: EPOCHS + 1])


def _turning(path: Floats) -> float:
    """The mean angle between one step and the next."""
    steps = np.diff(path, axis=0) @ [1, 1j]
    return float(np.abs(np.angle(steps[1:] / steps[:-1])).mean())


def compared_sizes(loss: Loss) -> Comparison:
    data, rate = _scattered(), Fraction(1, 10) / Fraction(loss.factor)
    inputs = np.column_stack([data.x, np.ones(len(data.x))])
    best = np.linalg.lstsq(inputs, data.y[:, 0], rcond=None)[0]
    lowest = np.square(inputs @ best - data.y[:, 0]).mean()
    one, few, whole = runs = [_run(size, loss, rate, lowest) for size in SIZES]
    require(whole.size == len(data.x), "the largest batch has all examples")
    require(_turning(one.path) > 5 * _turning(whole.path) < 2 * _turning(few.path), "small batches zigzag")
    for run in runs:
        first, last = np.hypot(*(run.path[[0, -1]] - best).T)
        require(last < first / 4, "every path comes near the best line")
    require(
        max(one.losses[1], few.losses[1]) < 0.6 * whole.losses[1],
        "small batches gain most in the first epoch",
    )
    require((np.diff(whole.losses) < 0).all(), "with all examples, the loss falls steadily")
    require((one.losses[12:] > 2 * one.losses[11:-1]).any(), "with single examples, the loss goes on jumping")
    require(3 * whole.losses[-1] < one.losses[-5:].min(), "in the end, all examples together come nearer")
    angles = np.linspace(0, 2 * np.pi, 181)
    to_ring = np.linalg.inv(np.linalg.cholesky(inputs.T @ inputs / (2 * len(inputs))))
    unit = np.column_stack([np.cos(angles), np.sin(angles)]) @ to_ring
    rings = [best + height**0.5 * unit for height in _RINGS]
    for ring in rings:
        require_close(np.ptp(np.square(ring @ inputs.T - data.y.T).mean(axis=1)), 0, "a ring has one loss")
    slope = 2 * float(loss.factor) * (inputs @ _START - data.y[:, 0]) @ data.x[:, 0]
    return Comparison(rate, runs, best, rings, slope)
