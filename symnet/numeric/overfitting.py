"""An experiment: a wide network trained on a few noisy examples, with and without a penalty."""

from dataclasses import dataclass

import numpy as np

from symnet.model.losses import LOSSES
from symnet.model.network import Network
from symnet.model.optimizers import Optimizer
from symnet.numeric.datasets import Points, wave
from symnet.numeric.descent import Descent, Plan
from symnet.numeric.epochs import Outcome, run_epochs

UNITS, STEEPNESS, EPOCHS, RATE = 30, 3, 1000, "0.005"
TRUTH = np.sin
_PATIENCE = 50  # epochs


def training_data() -> Points:
    return wave(np.random.default_rng(0))


def validation_data() -> Points:
    return wave(np.random.default_rng(1), 200)


def wide_network() -> Network:
    """Its units rise at evenly spaced inputs. From random weights it would take far longer to overfit."""
    weights = [np.full((UNITS, 1), float(STEEPNESS)), np.zeros((1, UNITS))]
    biases = [-STEEPNESS * np.linspace(-3, 3, UNITS), np.zeros(1)]
    return Network([1, UNITS, 1], ["tanh", "linear"], weights, biases)


@dataclass(frozen=True)
class Run:
    """The mean squared errors are those at the end, without the penalty."""

    outcome: Outcome
    training: float
    validation: float


def _descent(optimizer: Optimizer) -> Descent:
    data = training_data()
    return Descent(wide_network(), data.x, data.y, Plan(LOSSES["squared"], optimizer, mean=True))


def trained(optimizer: Optimizer, watched: bool = False) -> Run:
    """Only the outcome of a run that is `watched` has the losses of every epoch."""
    descent, held = _descent(optimizer), validation_data()
    outcome = run_epochs(descent, EPOCHS, held if watched else None)
    return Run(outcome, descent.loss_on(descent.x, descent.y), descent.loss_on(held.x, held.y))


def stopped_early(optimizer: Optimizer) -> Outcome:
    return run_epochs(_descent(optimizer), EPOCHS, validation_data(), _PATIENCE)
