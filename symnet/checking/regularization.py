"""What the lesson on regularisation prints and asserts, held against the code that trains.

The margins are wide, since a long run ends a little differently on each processor.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import Expr

from symnet.checking.formulas import assignments_hold, holds
from symnet.checking.warrant import NOTHING, Number, Warrant, close, equal, require, require_close
from symnet.derive.chain import Link
from symnet.derive.regularization import COUNT, MASK, PASSED, PENALTY, VALUE, WEIGHTS, J, P
from symnet.model.nodes import Partial, Statement
from symnet.model.numbers import Floats
from symnet.model.optimizers import DECAY, Optimizer, W
from symnet.model.roles import Role
from symnet.numeric.compile import compile_chain, keywords
from symnet.numeric.datasets import Points
from symnet.numeric.epochs import Outcome
from symnet.numeric.overfitting import TRUTH, Run, training_data, validation_data
from symnet.numeric.predictions import flat_outputs
from symnet.numeric.stepping import path_of

_NUDGE = 1e-4


def _mean_squared_error(outcome: Outcome, data: Points) -> float:
    return float(np.mean((flat_outputs(outcome.network, data.x[:, 0]) - data.y) ** 2))


def validation_loss(found: float, outcome: Outcome) -> Number:
    """As training `found` it, and from the network that it left."""
    return close(found, _mean_squared_error(outcome, validation_data()), "the validation loss is true")


def _miss(run: Run) -> float:
    """The mean squared distance from the true curve."""
    x = validation_data().x
    return _mean_squared_error(run.outcome, Points(x, TRUTH(x)))


def require_overfitted(run: Run) -> None:
    data = training_data()
    misses = flat_outputs(run.outcome.network, data.x[:, 0]) - data.y
    require(np.abs(misses).max() < 0.05, "the wide network passes through every example")
    require(_miss(run) > 0.05, "the wide network strays from the true curve")


def best_epoch(run: Run, stopped: Outcome) -> Number:
    """That of the lowest validation loss, after which the two losses part."""
    training, validation = run.outcome.training, run.outcome.validation
    best = int(np.argmin(validation))
    require(validation[best] < 0.5 * validation[0], "the validation loss falls at first")
    require(validation[-1] > 1.2 * validation[best], "the validation loss rises again")
    require(max(training[best + 1 :]) < training[best], "the training loss stays lower")
    require(training[-1] < 0.1 * training[best], "the training loss goes on falling")
    return equal(best, stopped.best_epoch, "early stopping keeps the best epoch")


def require_best_between(none: Run, some: Run, much: Run) -> None:
    """Of three runs with a growing penalty."""
    require(2 * none.training < some.training < much.training / 2, "a penalty raises the training loss")
    require(1.1 * some.validation < min(none.validation, much.validation), "a small penalty does best")
    require(1.5 * _miss(some) < min(_miss(none), _miss(much)), "a small penalty comes nearest to the curve")
    x = validation_data().x[:, 0]
    require(np.ptp(flat_outputs(much.outcome.network, x)) < 1.5, "a large penalty flattens the fit")


def _after_a_step(descent: Optimizer, weights: Sequence[float], slope: float) -> Floats:
    return path_of(descent, lambda w: np.full_like(w, slope), weights, 1)[-1]


def penalty_holds(penalty: Statement, slope: Statement, descent: Optimizer) -> tuple[Warrant, Warrant]:
    """The slope is what training adds to a gradient. The penalty is the area under that, from 0."""
    weights = np.array([0.7, -1.3, 0.4])
    added = (weights - _after_a_step(descent, weights.tolist(), 0)) / float(descent.rate)
    values = {DECAY: descent.settings[DECAY], COUNT: len(weights), WEIGHTS: weights}
    defined = holds([penalty], {**values, PENALTY: added @ weights / 2})
    claimed = holds([slope], {DECAY: values[DECAY], W: weights[0], Partial(PENALTY, W): added[0]})
    return Warrant(definitions=defined.claims), claimed


def step_holds(step: Statement, slope: Expr, descent: Optimizer) -> Warrant:
    """Each way of writing it gives the weight that training gives."""
    before, after = {**descent.settings, W: 0.7, slope: 0.3}, {W: _after_a_step(descent, [0.7], 0.3)[0]}
    for side in (*step.via, step.rhs):
        assignments_hold([replace(step, rhs=side)], before, after)
    return Warrant(claims=1)


def require_uneven_decay(with_penalty: Floats, with_adamw: Floats) -> None:
    """Both have a column for a weight with small gradients, and one for a weight with large ones."""
    small, large = with_penalty[-1] / with_penalty[0]
    require(abs(small) < 0.1 and large > 0.75, "under Adam, a penalty hardly shrinks one of the weights")
    require_close(with_adamw[:, 0], with_adamw[:, 1], "AdamW shrinks both weights alike", 1e-3)
    require(with_adamw[-1, 0] < 0.3 * with_adamw[0, 0], "AdamW shrinks the weights")


def passed_on(link: Link, values: Any, masks: Any) -> Floats:
    """By a dropout layer as it is compiled for training. The masks have a column for each example."""
    masks = np.array(masks, dtype=float).reshape(len(values), -1)
    inputs = np.array(values, dtype=float)[:, None] * np.ones_like(masks)
    return compile_chain([link], [link.out])(inputs, **keywords({link.pre.as_role(Role.MASK): masks}))[0]


def dropout_holds(forward: Statement, backward: Statement, link: Link, p: float) -> tuple[Warrant, Warrant]:
    """For dropped and kept units, by differences of a loss that is not flat where a unit is dropped."""
    units = np.arange(link.units)
    values, mask = 0.7 + 0.2 * units, units % 2
    passed = passed_on(link, values, mask)[:, 0]
    up, down = ((passed_on(link, values + nudge, mask)[:, 0] + 1) ** 2 for nudge in (_NUDGE, -_NUDGE))
    slopes, loss, claimed = (up - down) / (2 * _NUDGE), backward.lhs.args[0], NOTHING
    for n in units:
        at = {J: n + 1, P: p, VALUE: values, MASK: mask, PASSED: passed}
        at |= {Partial(loss, VALUE[J]): slopes[n], Partial(loss, PASSED[J]): 2 * (passed[n] + 1)}
        holds([forward], at)
        claimed = holds([backward], at, 1e-6)
    return Warrant(definitions=1), claimed
