"""Running a descent: watching held-out examples after each epoch, stopping early, and surviving Ctrl-C."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from symnet.model.errors import SymnetError
from symnet.model.network import Network
from symnet.numeric.datasets import Points
from symnet.numeric.descent import Descent


def held_out(data: Points, share: Fraction, seed: int) -> tuple[Points, Points]:
    """The examples to train on, and that share of them to validate on. Both keep their order."""
    size = len(data.x)
    count = round(share * size)
    if not 0 < count < size:
        raise SymnetError(
            f"a share of {float(share):g} of {size:,} examples leaves none "
            f"{'to train' if count else 'to validate'} on. Give another share, or more data."
        )
    is_held = np.random.default_rng([seed, 2]).permutation(size) < count
    return Points(data.x[~is_held], data.y[~is_held]), Points(data.x[is_held], data.y[is_held])


@dataclass
class Outcome:
    """If examples are held out, the lists have the mean loss in use, at the start and after each epoch."""

    network: Network
    training: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)
    best_epoch: int | None = None  # whose weights the network has, if it stops early
    interrupted: bool = False


def run_epochs(
    descent: Descent,
    steps: int,
    held: Points | None = None,
    patience: int | None = None,
    progress: Callable[[int, int, float], None] | None = None,
) -> Outcome:
    """With `patience`, it stops after so many epochs without a new lowest validation loss."""
    found, best = Outcome(descent.start), None
    try:
        for step in descent.steps(steps):
            if progress:
                progress(step, steps, descent.losses[-1])
            if held is None or (step % descent.steps_per_epoch and step < steps):
                continue
            epoch = len(found.validation)
            both = descent.loss_on(descent.x, descent.y), descent.loss_on(held.x, held.y)
            found.training.append(both[0])
            found.validation.append(both[1])
            if patience is None:
                continue
            if found.best_epoch is None or both[1] < found.validation[found.best_epoch]:
                found.best_epoch, best = epoch, descent.state()
            elif epoch - found.best_epoch >= patience:
                break
    except KeyboardInterrupt:
        if not descent.losses:
            raise
        found.interrupted = True
    found.network = descent.network(best)
    return found
