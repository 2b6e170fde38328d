"""Gradient descent with any optimiser: full-batch, mini-batch or one example at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from symnet.derive.chain import chain, parameters_of
from symnet.model.errors import SymnetError
from symnet.model.losses import Loss, as_seen_by
from symnet.model.network import Network, in_training, layers_of, with_layers
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, Numbers
from symnet.model.optimizers import DECAY, Optimizer, optimizer_for
from symnet.model.roles import Role, family
from symnet.numeric.compile import compile_chain, examples_last, kept_values, keywords, parameters
from symnet.numeric.gradients import Backward, by_role, drawn_for, fewest_examples, loss_value, require_batch
from symnet.numeric.stepping import Stepper

MAX_STEPS = 10_000_000
_BLOWN_UP = 1e8  # times the first loss
_LARGEST_SCALED = 2  # the mean size of inputs
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Plan:
    loss: Loss
    optimizer: Optimizer
    batch: int | None = None  # all examples, unless given
    mean: bool = False
    seed: int = 0
    fixed_biases: bool = False
    in_use: bool = False  # without masks and a batch's statistics, as in a worked step


State = tuple[Floats, dict[Quantity, Floats]]  # the parameters, and what layers keep


class Descent:
    """A run. `losses` has the loss on each step's batch before that step, and after the last."""

    def __init__(self, net: Network, x: Floats, y: Floats, plan: Plan) -> None:
        self.start, self.x, self.y, self.plan = net, x, y, plan
        self.losses: list[float] = []
        seen = as_seen_by(plan.loss, net)
        self._links = chain(seen)
        self._backward = Backward.of(self._links if plan.in_use else chain(in_training(seen)), plan.loss)
        self._in_use: Any = None
        self._starts = self._batch_starts()
        renewed = (own.left.entry() for link in self._backward.links for own in link.keeping)
        self._kept = {whole: kept_values(self._backward.links)[whole] for whole in renewed}
        # One flat array holds all weights, and then all biases.
        self._wholes = parameters_of(self._links)
        order = sorted(self._wholes, key=lambda whole: not whole.is_weights)
        ends = np.cumsum([0, *(math.prod(whole.dims) for whole in order)]).tolist()
        self._places = {whole: slice(*span) for whole, span in zip(order, pairwise(ends), strict=True)}
        self._flat = np.empty(ends[-1])
        for view, values in zip(self._views(self._flat), parameters(net), strict=True):
            view[...] = values
        weights = sum(math.prod(whole.dims) for whole in order if whole.is_weights)
        moved = self._flat[:weights] if plan.fixed_biases else self._flat
        self._moved = [self._wholes.index(own) for own in order if own.is_weights or not plan.fixed_biases]
        self._stepper = Stepper(plan.optimizer, moved, None if plan.optimizer.book.decays_biases else weights)

    def _views(self, flat: Floats) -> list[Floats]:
        return [flat[self._places[whole]].reshape(whole.dims) for whole in self._wholes]

    def _batch_starts(self) -> list[int]:
        """A last batch that is too small to normalise joins the one before."""
        size, links = len(self.x), self._backward.links
        batch = min(size, self.plan.batch or size)
        require_batch(links, batch)
        return [*range(0, size - fewest_examples(links) + 1, batch), size]

    @property
    def steps_per_epoch(self) -> int:
        return len(self._starts) - 1

    @property
    def is_steady(self) -> bool:
        """Whether every step lowers the same loss: with no batches, no masks and no penalty."""
        masks = (q for link in self._backward.links for q in link.given if q.role == Role.MASK)
        return self.steps_per_epoch == 1 and not list(masks) and not self.plan.optimizer.settings[DECAY]

    def _batches(self) -> Iterator[Any]:
        """Each epoch visits every example once, in a new seeded order."""
        if self.steps_per_epoch == 1:
            yield from repeat(slice(None))
        rng = np.random.default_rng(self.plan.seed)
        while True:
            order = rng.permutation(len(self.x))
            yield from (order[start:end] for start, end in pairwise(self._starts))

    def steps(self, total: int) -> Iterator[int]:
        """The number of steps made, from 0 to `total`, whenever the loss after so many is known."""
        masks, own = np.random.default_rng([self.plan.seed, 1]), self._views(self._flat)
        for step, rows in zip(range(total + 1), self._batches(), strict=False):
            inputs = self.x[rows]
            share = 1 / len(inputs) if self.plan.mean else 1
            given = self._kept | drawn_for(self._backward.links, len(inputs), masks)
            with np.errstate(all="ignore"):
                values = self._ahead() if self._stepper.looks_ahead and step < total else own
                loss, found = self._backward(inputs, self.y[rows], values, given)
            self._note(loss * share, is_mean=share != 1 or len(inputs) == 1)
            yield step
            if step < total:
                self._kept = dict(zip(self._kept, found[len(own) :], strict=True))
                with np.errstate(all="ignore"):
                    self._stepper.step(*(found[n].ravel() for n in self._moved), share=share)

    def _ahead(self) -> list[Floats]:
        point = self._stepper.point
        return self._views(np.concatenate([point, self._flat[len(point) :]]))

    def _note(self, loss: float, is_mean: bool) -> None:
        self.losses.append(loss)
        if not math.isfinite(loss) or loss > _BLOWN_UP * max(1, self.losses[0]):
            raise self._diverged(is_mean)

    def _diverged(self, is_mean: bool) -> SymnetError:
        """With only those remedies that are left to try."""
        losses, is_scaled = self.losses, np.abs(self.x).mean() < _LARGEST_SCALED
        scaling = [] if is_scaled else ["scale the inputs to about 1 with --standardize"]
        if len(losses) == 1:
            what, remedies = "the loss is not finite before the first step", ["Check the activations"]
        else:
            what = (
                f"training diverged: the loss went from {losses[0]:.3g} to {losses[-1]:.3g} "
                f"by step {len(losses) - 1}"
            )
            remedies = [f"Lower the rate (try {float(self.plan.optimizer.rate) / 10:g})"]
            remedies += [] if is_mean else ["use the reduction mean"]
        return SymnetError(f"{what}. {', or '.join(remedies + scaling)}.")

    def loss_on(self, x: Floats, y: Floats) -> float:
        """The mean over the examples, with the network as it now is in use."""
        first, last = self._links[0], self._links[-1]
        self._in_use = self._in_use or compile_chain(self._links, [last.pre, last.out])
        total = 0.0
        for rows in (slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(x), _ROWS_AT_ONCE)):
            inputs, targets = examples_last(x[rows], first.source.dims), examples_last(y[rows], last.out.dims)
            with np.errstate(all="ignore"):
                z, p = self._in_use(inputs, *self._views(self._flat), **keywords(self._kept))
                total += loss_value(last, self.plan.loss, z, p, targets)
        return total / len(x)

    def state(self) -> State:
        return self._flat.copy(), self._kept

    def network(self, state: State | None = None) -> Network:
        """As it now is, or as it was in that state."""
        flat, kept = state or self.state()
        if not all(np.isfinite(values).all() for values in (flat, *kept.values())):
            raise self._diverged(is_mean=True)
        layers = []
        arrays = zip(layers_of(self.start), by_role(self.start, self._views(flat)), strict=True)
        for k, (layer, values) in enumerate(arrays, 1):
            renewed = {q.role: own for q, own in kept.items() if q.layer == k}
            kind = layer.kind.with_kept(renewed) if renewed else layer.kind
            fixed = [role for role in values if self.plan.fixed_biases and family(role) == Role.BIAS]
            moved = {role: Numbers(own) for role, own in values.items() if role not in fixed}
            layers.append(replace(layer, kind=kind).with_values(moved))
        return with_layers(self.start, layers)


def descend(
    net: Network,
    x: Floats,
    y: Floats,
    loss: Loss,
    *,
    rate: float,
    steps: int,
    mean: bool = False,
    in_use: bool = False,
) -> tuple[Network, Floats]:
    """Plain steps on all examples: the trained network, and the `losses`."""
    run = Descent(net, x, y, Plan(loss, optimizer_for(rate=rate), mean=mean, in_use=in_use))
    for _ in run.steps(steps):
        pass
    return run.network(), np.array(run.losses)
