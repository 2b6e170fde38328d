"""What someone's code is asked for: the test examples, the right answers, and how near is near enough."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from symnet.marking.conventions import Allowed, Conventions
from symnet.marking.names import Parameter, Part
from symnet.marking.readings import Arrays
from symnet.model.errors import SymnetError, choose
from symnet.model.losses import LOSSES, loss_for
from symnet.model.network import Network, layers_of
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled
from symnet.numeric.trace import trace
from symnet.numeric.verify_gradients import drawn_targets

TOLERANCE = 1e-5  # float32 code passes; a real mistake is far larger
REDUCTIONS = {
    "sum": "summed over examples",
    "mean": "averaged over examples",
    "mean_all": "averaged over examples and outputs",
    "mean_outputs": "averaged over outputs",
}
_TRIAL_SIZES = (1, 2, 5)


@dataclass(frozen=True)
class Objective:
    loss: str
    reduction: str

    def __str__(self) -> str:
        return f"{self.loss}, {REDUCTIONS[self.reduction]}"

    def share(self, y: Floats) -> float:
        """Of the sum over a batch with these targets."""
        return 1 / {"sum": 1, "mean": len(y), "mean_all": y.size, "mean_outputs": y[0].size}[self.reduction]


@dataclass(frozen=True, eq=False)
class Batch:
    """Examples come first, and keep their shapes."""

    x: Floats
    y: Floats


def _inputs(net: Network, rng: np.random.Generator, smooth: bool) -> Floats:
    """Simple inputs first.

    None lies where two right programs may differ: at a jump, or for gradients at a corner.
    """
    n = net.sizes[0]
    axes = np.eye(min(n, 4), n)
    simple = [np.zeros((1, n)), axes, -axes, np.ones((1, n)), rng.integers(-2, 3, (6, n))]
    if any(not layer.has_weights for layer in layers_of(net)) and smooth:
        simple = []  # equal inputs would tie in a maximum, which is a corner too
    x: Floats = np.concatenate([*simple, rng.uniform(-2, 2, (16, n)).round(2 if simple else 6)])
    found, safe = trace(net, x), np.ones(len(x), bool)
    for k, layer in enumerate(layers_of(net), 1):
        z, size, units = (
            a.reshape(-1, len(x))
            for a in (found.values[Role.PRE, k], found.sizes[Role.PRE, k], found.values[Role.UNIT, k])
        )
        kinked = layer.activation.name in ("step", "heaviside") or (
            smooth and layer.activation.name not in ("linear", "sigmoid", "tanh", "softmax")
        )
        exact = (size == np.round(size)) & (z == 0) & (not smooth)
        safe &= np.isfinite(units).all(axis=0) & ~(kinked & (np.abs(z) <= 1e-6 * size) & ~exact).any(axis=0)
    return x[safe] if safe.sum() > 7 else x[-16:]


def _arrays_in(value: Any) -> list[Any]:
    """A layer's weights or its bias: one array, several, or None."""
    if isinstance(value, Mapping):
        value = list(value.values())
    return [own for item in value for own in _arrays_in(item)] if isinstance(value, list | tuple) else [value]


def slots_of(weights: Any, biases: Any) -> Iterator[Parameter]:
    """From what `net.weights` and `net.biases` have, or their gradients."""
    for layer, pair in enumerate(zip(weights, biases, strict=True), 1):
        for letter, value in zip("Wb", pair, strict=True):
            arrays = _arrays_in(value)
            for n, array in enumerate(arrays, 1):
                label = f"{letter}{layer}.{n}" if len(arrays) > 1 else f"{letter}{layer}"
                yield Parameter(layer, letter == "W", label, array)


def fitted(found: Floats | None, right: Floats, is_matrix: bool) -> Floats | None:
    """In the right shape, if only axes of length 1 differ. A matrix may lack those, but not move them."""
    if found is None or found.shape == right.shape:
        return found
    is_alike = found.squeeze().shape == right.squeeze().shape and (not is_matrix or found.ndim < right.ndim)
    is_flat = not is_matrix and found.shape == (right.size,)
    return found.reshape(right.shape) if is_alike or is_flat else None


def differences(found: Floats, right: Floats, scale: float) -> Floats:
    """Relative to the array's largest entry, plus a floor from the `scale` of all arrays."""
    with np.errstate(all="ignore"):
        errors = np.abs(found - right) / (np.abs(right).max() + 0.01 * max(1, scale))
    return np.where(np.isnan(errors), np.inf, errors)


def scale_of(arrays: Sequence[Floats]) -> float:
    return float(np.max([np.abs(own).max() for own in arrays]))


class Task:
    """`gradients` is `symnet.gradients`. A `loss` of None leaves loss and reduction to the code."""

    def __init__(
        self,
        net: Network,
        gradients: Callable[..., Any],
        loss: str | None,
        reduction: str,
        allowed: Allowed,
        seed: int,
    ) -> None:
        self.net, self._gradients, self._seed = net, gradients, seed
        self.takes_any_loss = loss is None
        self.asked = Objective(
            choose(loss or "half_squared", LOSSES, "loss"), choose(reduction, REDUCTIONS, "reduction")
        )
        self.slots = list(slots_of(net.weights, net.biases))
        self.parameters = [own for own in self.slots if own.values is not None]
        is_flat = len(net.shapes[0]) == len(net.shapes[-1]) == 1
        self.conventions = Conventions(self.parameters, is_flat, allowed)
        self._remembered: dict[Any, Any] = {}

    def once(self, key: Any, compute: Callable[[], Any]) -> Any:
        """What is the same for every submission is computed for the first that needs it."""
        if key not in self._remembered:
            with np.errstate(all="ignore"):
                self._remembered[key] = compute()
        return self._remembered[key]

    @cached_property
    def _losses(self) -> list[str]:
        found = [self.asked.loss]
        for name in LOSSES:
            with suppress(SymnetError):
                found.append(loss_for(self.net, name).name)
        return found

    def objectives(self, part: Part) -> list[Objective]:
        """The one that was asked for, and then all others that suit the network."""
        if part is Part.FORWARD:
            return [self.asked]
        reductions = list(REDUCTIONS)[: 4 if self.net.sizes[-1] > 1 else 2]
        every = (Objective(loss, reduction) for reduction in reductions for loss in self._losses)
        return list(dict.fromkeys([self.asked, *every]))

    def _examples(self, part: Part, classes: bool) -> Batch:
        net, rng = self.net, np.random.default_rng(self._seed)
        x = _inputs(net, rng, smooth=part is Part.GRADIENTS)
        chosen = rng.integers(net.sizes[-1] + (net.sizes[-1] == 1), size=(len(x), 1))
        y = (chosen == np.arange(net.sizes[-1])).astype(float)
        if not classes:
            y = drawn_targets(net, LOSSES["squared"], rng, len(x))
        return Batch(x.reshape(-1, *net.shapes[0]), y.reshape(-1, *net.shapes[-1]))

    def trials(self, part: Part) -> list[Batch]:
        """A few batches on which conventions are tried. Their targets suit every loss."""

        def batches() -> list[Batch]:
            every = self._examples(part, classes=True)
            return [Batch(every.x[-size:], every.y[-size:]) for size in _TRIAL_SIZES]

        return self.once(("trials", part), batches)

    def tests(self, part: Part, classes: bool) -> list[Batch]:
        """Each example alone, then batches. One has a row for each unit, which hides a wrong axis."""

        def batches() -> list[Batch]:
            every = self._examples(part, classes)
            total = len(every.x)
            chosen = [slice(n, n + 1) for n in range(total)]
            chosen += [slice(-n, None) for n in sorted({2, 7, total, *self.net.sizes}) if 1 < n <= total]
            return [Batch(every.x[rows], every.y[rows]) for rows in chosen]

        return self.once(("tests", part, classes), batches)

    def right(self, part: Part, objective: Objective, batch: Batch) -> list[Floats]:
        if part is Part.FORWARD:
            return self.once(batch, lambda: [self.once("compiled", lambda: Compiled(self.net))(batch.x)])

        def summed() -> list[Floats]:
            found = self._gradients(self.net, batch.x, batch.y, loss=objective.loss)
            return [own.values for own in slots_of(found.weights, found.biases) if own.values is not None]

        return [own * objective.share(batch.y) for own in self.once((batch, objective.loss), summed)]

    def aligned(self, part: Part, found: Arrays, right: Sequence[Floats]) -> Arrays:
        """Each array in the shape of the right one, or None."""
        if len(found) != len(right):
            return [None] * len(right)
        are_matrices = [True] if part is Part.FORWARD else [own.is_weight for own in self.parameters]
        return [fitted(*each) for each in zip(found, right, are_matrices, strict=True)]

    def errors(self, part: Part, found: Arrays, right: Sequence[Floats]) -> list[float]:
        """The largest in each array."""
        scale, pairs = scale_of(right), zip(self.aligned(part, found, right), right, strict=True)
        return [np.inf if own is None else float(differences(own, ours, scale).max()) for own, ours in pairs]
