"""Training by gradients, from the data as given to the run that is reported."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from symnet.api.runs import Run, quality_lines
from symnet.checking.warrant import given
from symnet.documents.blocks import Block, flowed, line
from symnet.documents.prose import Words, quoted
from symnet.model.errors import SymnetWarning, whole
from symnet.model.losses import as_seen_by
from symnet.model.network import Network, completed, has_numbers, with_example
from symnet.model.numbers import Numbers
from symnet.numeric import doubts
from symnet.numeric.datasets import Points
from symnet.numeric.descent import MAX_STEPS, Descent, Plan
from symnet.numeric.epochs import Outcome, held_out, run_epochs
from symnet.numeric.predictions import flat_outputs, quality, shows_classes
from symnet.numeric.standardizing import Standardizer
from symnet.typeset.numbers import with_decimal_mark

DEFAULT_STEPS = 1000
_A_REAL_TRY = 100  # steps; fewer only show how training goes


@dataclass(frozen=True)
class Training:
    """Everything that a run needs, so that it can be repeated."""

    net: Network
    data: Points
    plan: Plan
    scheme: str
    standardize: bool
    validation: Fraction | None

    @cached_property
    def parts(self) -> tuple[Points, Points | None]:
        """To train on, and to validate on."""
        if self.validation is None:
            return self.data, None
        return held_out(self.data, self.validation, self.plan.seed)

    @cached_property
    def has_classes(self) -> bool:
        return shows_classes(self.net, self.data)

    @cached_property
    def standardizer(self) -> Standardizer | None:
        numeric = self.plan.loss.partner is None and not self.has_classes
        return Standardizer.of(self.net, self.parts[0], numeric) if self.standardize else None

    def scaled(self, data: Points) -> Points:
        return self.standardizer.data(data) if self.standardizer else data

    def for_raw_rows(self, net: Network) -> Network:
        return self.standardizer.for_raw_rows(net) if self.standardizer else net

    @cached_property
    def start(self) -> Network:
        """For scaled rows. Given weights are taken to be for those, unless they fit the raw ones already."""
        net = completed(_with_first_example(self.net, self.data), self.plan.seed, self.scheme)
        if self.standardizer and has_numbers(self.net) and self._beats_a_constant(net):
            return self.standardizer.for_standardized_rows(net)
        return net

    def _beats_a_constant(self, net: Network) -> bool:
        data = self.parts[0]
        with np.errstate(all="ignore"):
            misses = flat_outputs(as_seen_by(self.plan.loss, net), data.x) - data.y
            return bool((misses**2).mean() < 0.9 * data.y.var(axis=0).mean())

    def descent(self) -> Descent:
        data = self.scaled(self.parts[0])
        return Descent(self.start, data.x, data.y, self.plan)

    def states(self, steps: int, number: int) -> list[tuple[int, Network]]:
        """The run is repeated, which costs less than keeping every step's weights."""
        wanted, descent = set((steps * np.linspace(0, 1, number) ** 3).round().tolist()), self.descent()
        return [
            (step, self.for_raw_rows(descent.network())) for step in descent.steps(steps) if step in wanted
        ]

    def run(
        self,
        steps: int | None,
        epochs: int | None,
        patience: int | None,
        progress: Callable[[int, int, float], None] | None,
    ) -> Run:
        descent, (data, held) = self.descent(), self.parts
        total = DEFAULT_STEPS if steps is None else steps
        if epochs:
            total = whole(epochs * descent.steps_per_epoch, "the number of steps", 1, MAX_STEPS)
        scaled = [] if self.standardize else list(doubts.about_inputs(self.net, data))
        targets_scaled = bool(self.standardizer and self.standardizer.targets)
        _warn(*scaled, *doubts.about_targets(self.net, data, targets_scaled))
        outcome = run_epochs(descent, total, held and self.scaled(held), patience, progress)
        trained, losses = self.for_raw_rows(outcome.network), np.array(descent.losses)
        with np.errstate(all="ignore"):
            on_data = quality(trained, data, self.has_classes)
            on_held = quality(trained, held, self.has_classes) if held else None
            if len(losses) > 1:
                right = on_data.right if total >= _A_REAL_TRY else None
                _warn(*doubts.about_result(trained, data, right, bool(scaled)))
        # One batch's loss may exceed another's by chance, so only the whole data's says anything.
        if descent.is_steady and losses[-1] > losses[0] and not np.isclose(losses[-1], losses[0]):
            _warn(f"the loss rose at the rate {float(self.plan.optimizer.rate):g}. Lower it.")
        blocks = flowed([*_story(descent, outcome, targets_scaled), *quality_lines(on_data, on_held)])
        run = Run(blocks, trained, losses, on_data, on_held)
        run.interrupted, run.best_epoch = outcome.interrupted, outcome.best_epoch
        run.training_losses, run.validation_losses = np.array(outcome.training), np.array(outcome.validation)
        run._start, run._data = self.for_raw_rows(self.start), (data.x, data.y)
        run._again = lambda number: self.states(len(losses) - 1, number)
        return run


def _warn(*messages: str) -> None:
    for message in messages:
        warnings.warn(message, SymnetWarning, stacklevel=4)


def _with_first_example(net: Network, data: Points) -> Network:
    """Several outputs could be class scores. A kept target shows that these are quantities."""
    if net.sizes[-1] == 1 or net.example is not None or net.target is not None:
        return net
    if np.isin(data.y, (0, 1)).all() and (data.y.sum(axis=1) == 1).all():
        return net
    return with_example(net, Numbers(data.x[0].copy()), Numbers(data.y[0].copy()))


def _number(value: float) -> Words:
    return quoted(with_decimal_mark(f"{value:.6g}"))


def _story(descent: Descent, outcome: Outcome, targets_scaled: bool) -> list[Block]:
    losses, steps = descent.losses, given(len(descent.losses) - 1)
    key = "results.descent.batches" if descent.steps_per_epoch > 1 else "results.descent.whole"
    blocks: list[Block] = [line(key, n=steps, first=_number(losses[0]), last=_number(losses[-1]))]
    if targets_scaled:
        blocks.append(line("results.descent.standardized"))
    if outcome.best_epoch is not None:
        blocks.append(line("results.descent.best", n=given(outcome.best_epoch)))
    if outcome.interrupted:
        _warn(f"training was interrupted after {steps.value:,} steps. The weights reached are kept.")
    return blocks
