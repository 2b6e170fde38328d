"""The experiments of the lesson on normalisation, each held to what the lesson says of it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symnet.checking.batches import Batch, compiled_values
from symnet.checking.warrant import Number, close, require, require_close
from symnet.derive.chain import chain
from symnet.model.errors import SymnetError
from symnet.model.kinds import BatchNorm, Dense, LayerKind
from symnet.model.losses import LOSSES, Loss
from symnet.model.network import Network, sequential
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.compile import kept_values, parameters
from symnet.numeric.datasets import Points, points
from symnet.numeric.descent import descend
from symnet.numeric.gradients import Backward, drawn_for
from symnet.numeric.standardizing import Scale

LAYER = 2  # the one that normalises, in a network made by `around`
RATES = [Fraction(n, 10_000) for n in (10_000, 3000, 1000, 300, 100, 30, 10, 3, 1)]
DEPTH, WIDTH, DEEP_RATE, DEEP_STEPS = 4, 8, Fraction(3, 10), 150
BATCH_SIZE, _BATCHES, _TRUE_MEAN = 8, 60, 3.0
_STEPS, _NUDGE = 40, 1e-5


def around(kind: LayerKind) -> Network:
    """Its first layer passes the inputs on as they are, so a batch of them is what `kind` normalises."""
    return sequential(
        3, [Dense(3, weights=np.eye(3), bias=[0, 0, 0]), kind, Dense(1, weights=[[2, 1, -1]], bias=[0])]
    )


def _fastest_steady(x: Floats, y: Floats) -> tuple[Fraction, Floats]:
    """The largest of the rates at which the loss never rises, and the losses."""
    start = Network([2, 1], weights=[[[0, 0]]], biases=[[0]])
    for rate in RATES:
        try:
            _, losses = descend(
                start, x, y, LOSSES["half_squared"], rate=float(rate), steps=_STEPS, mean=True
            )
        except SymnetError:  # it diverged
            continue
        if (np.diff(losses) < 1e-9).all():
            break
    return rate, losses


def raw_and_standardized(data: Points) -> list[tuple[Fraction, Floats]]:
    scaled = Scale.of(data.x, has_bias=True)(data.x)
    require_close([*scaled.mean(axis=0), *scaled.var(axis=0)], [0, 0, 1, 1], "mean 0 and variance 1")
    (low, raw), (high, standardized) = runs = [_fastest_steady(x, data.y) for x in (data.x, scaled)]
    require(high > 100 * low, "raw inputs need a far smaller rate")
    require(standardized[10] < 1.05 * standardized[-1], "on standardised inputs, ten steps are enough")
    require(raw[-1] > 2 * standardized[-1], "on raw inputs, the loss is still far above that at the end")
    return runs


def running_mean(net: Network, loss: Loss) -> tuple[Floats, Floats, float]:
    """Of one unit of a network in training: the means of the batches, the running mean, and the true one."""
    links, rng = chain(net), np.random.default_rng(1)
    backward, kept = Backward.of(links, loss), kept_values(links)
    (mean,) = (q for q in kept if q.role == Role.KEPT_MEAN)
    batches, running = rng.normal(_TRUE_MEAN, 1.5, (_BATCHES, BATCH_SIZE, net.sizes[0])), [kept[mean][0]]
    for x in batches:
        given = kept | drawn_for(links, BATCH_SIZE, rng)
        _, found = backward(x, np.zeros((BATCH_SIZE, 1)), parameters(net), given)
        kept = dict(zip(kept, found[-len(kept) :], strict=True))
        running.append(kept[mean][0])
    means, late = batches[..., 0].mean(axis=1), slice(-20, None)
    off = [np.abs(np.array(own[late]) - _TRUE_MEAN).mean() for own in (running, means)]
    require(
        running[0] == 0 and off[0] < off[1] / 2, "the running mean settles nearer than those of the batches"
    )
    return means, np.array(running), _TRUE_MEAN


def require_lone_example_is_lost(net: Network, loss: Loss, batch: Batch) -> None:
    x, y = batch.x.floats[:1], batch.y.floats[:1]
    size = {q: np.float64(1) for q in drawn_for(chain(net), 1, None)}
    require_close(
        compiled_values(net, loss, x, y, size)[Role.NORMALIZED, LAYER], 0 * x, "one example becomes 0"
    )


@dataclass(frozen=True)
class Mistake:
    """The loss as the first unit's value in one example changes; the batch's own is in the middle."""

    values: Floats
    losses: Floats
    derived: Number
    mistaken: Number


def mistake(net: Network, loss: Loss, batch: Batch, example: int) -> Mistake:
    """Both slopes are derived, and held against nudging: with the statistics free, and with them fixed."""
    links, x, y = chain(net), batch.x.floats, batch.y.floats
    given, weights = kept_values(links) | drawn_for(links, batch.size, None), parameters(net)
    backward, found = Backward.of(links, loss), compiled_values(net, loss, x, y, given)
    nudge = np.zeros_like(x)
    nudge[example - 1, 0] = 1
    spread = np.sqrt(x.var(axis=0) + BatchNorm.eps)

    def true_loss(by: float) -> float:
        return backward(x + by * nudge, y, weights, given)[0]

    def with_constants(by: float) -> float:
        outputs = (x + by * nudge - x.mean(axis=0)) / spread @ weights[-2].T
        return float(loss.factor) * float(np.square(outputs - y).sum())

    gradients, direct = (
        found[Role.UNIT_GRADIENT, LAYER - 1],
        found[Role.NORMALIZED_GRADIENT, LAYER] / spread[:, None],
    )
    derived, mistaken = (
        close(own[0, example - 1], (curve(_NUDGE) - curve(-_NUDGE)) / (2 * _NUDGE), "it is the slope", 1e-6)
        for own, curve in ((gradients, true_loss), (direct, with_constants))
    )
    require(derived.value * mistaken.value < -0.01, "the mistake gives the wrong sign")
    require_close(found[Role.BIAS_GRADIENT, LAYER - 1], [0, 0, 0], "a bias before it has no gradient")
    moves = np.linspace(-4, 4, 33)
    return Mistake(x[example - 1, 0] + moves, np.array(list(map(true_loss, moves))), derived, mistaken)


def deep_runs() -> list[Floats]:
    """The losses without and with batch normalisation, from the same weights."""
    data, rng = points("circles"), np.random.default_rng(0)
    sizes = [(WIDTH, 2), *[(WIDTH, WIDTH)] * (DEPTH - 1), (1, WIDTH)]
    *hidden, last = (rng.normal(0, 1, shape) for shape in sizes)
    plain: list[LayerKind] = [
        Dense(WIDTH, activation="sigmoid", weights=own, bias=[0] * WIDTH) for own in hidden
    ]
    normalized = [
        kind
        for own in hidden
        for kind in (Dense(WIDTH, weights=own, bias=False), BatchNorm(activation="sigmoid"))
    ]
    output, loss = Dense(1, activation="sigmoid", weights=last, bias=[0]), LOSSES["binary_cross_entropy"]
    without, with_it = (
        descend(
            sequential(2, [*layers, output]),
            data.x,
            data.y,
            loss,
            rate=float(DEEP_RATE),
            steps=DEEP_STEPS,
            mean=True,
        )[1]
        for layers in (plain, normalized)
    )
    require_close(without[-1], np.log(2), "the plain network does no better than guessing", 0.02)
    require(with_it[-1] < without[-1] / 4, "with batch normalisation, the loss falls below a quarter of that")
    return [without, with_it]
