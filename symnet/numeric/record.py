"""Outputs and gradients of a dense chain, written down for another program to compare with.

That program rounds differently. So a number is recorded only if rounding cannot move it: it must stay
put when the parameters are shaken. That leaves out jumps, corners and sums that cancel.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from symnet.derive.chain import chain
from symnet.model.errors import SymnetError
from symnet.model.in_numpy import in_numpy
from symnet.model.losses import OUTPUT, TARGET, Loss, as_seen_by
from symnet.model.network import Network, layers_of, with_layers
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled, parameters
from symnet.numeric.gradients import Backward, by_layer
from symnet.numeric.gradients import examples as checked_examples
from symnet.numeric.trace import trace
from symnet.numeric.verify import seeded_inputs

_MOST_INPUTS = 5
_SHAKE = 1e-12  # relative; ten thousand rounding errors
_STEADY = 1e-7  # relative; the most that a shake may move a recorded number
_TRIED_ENTRIES = 200  # of each array
_STRAIGHT = ("linear", "relu", "leaky_relu")


@dataclass(frozen=True)
class Outputs:
    x: Floats  # a row for each input
    y: Floats
    steady: bool  # if not, rounding decides the outputs of every input that was tried


@dataclass(frozen=True)
class Entry:
    """The loss's gradient for one weight or bias."""

    array: str  # "W1", "b1", "W2" and so on
    index: tuple[int, ...]
    gradient: float
    step: float | None = None  # of a finite difference that can see it, if there is one


@dataclass(frozen=True)
class Gradients:
    example: int  # the row of the inputs
    target: Floats
    entries: Sequence[Entry]


def _shaken(net: Network, seed: int) -> Iterator[Network]:
    """Each shake goes both ways, so that one of them crosses a jump."""
    for draw, direction in ((0, 1), (0, -1), (1, 1), (1, -1)):
        rng = np.random.default_rng([seed, draw])
        layers = []
        for layer in layers_of(net):
            weights = _shake(layer.weights, rng, direction)
            layers.append(replace(layer, weights=weights, bias=_shake(layer.bias, rng, direction)))
        yield with_layers(net, layers)


def _shake(numbers: Numbers | None, rng: np.random.Generator, direction: int) -> Numbers | None:
    if numbers is None:
        return None
    return Numbers(numbers.floats * (1 + direction * _SHAKE * rng.uniform(-1, 1, numbers.floats.shape)))


def _rounded(value: float, digits: int, size: float = 0) -> float:
    """To some digits of `value` or of a larger `size`, since later digits vary by machine.

    In two steps, so that those do not break a tie either.
    """
    exponent = Decimal(f"{max(abs(value), size):.{digits}e}").adjusted()
    places = digits - 1 - exponent
    return round(round(value, places + 3), places) + 0.0  # −0 + 0 is 0


def _rounded_outputs(row: Floats) -> list[float]:
    size = min(1.0, np.abs(row).max())
    return [_rounded(value, 10, size) for value in row.tolist()]


def recorded_outputs(net: Network, seed: int) -> Outputs:
    x = seeded_inputs(net, seed, 16)
    found, last = trace(net, x).values, len(net.sizes) - 1
    steady = np.ones(len(x), bool)
    for other in _shaken(net, seed):
        moved = trace(other, x).values
        for k in range(1, last + 1):
            with np.errstate(all="ignore"):
                change = np.abs(moved[Role.UNIT, k] - found[Role.UNIT, k]).max(axis=0)
            steady &= change <= _STEADY * np.abs(found[Role.UNIT, k]).max(axis=0)
    chosen = np.flatnonzero(steady)[:_MOST_INPUTS].tolist() or [0]
    y = [_rounded_outputs(found[Role.UNIT, last][:, example]) for example in chosen]
    return Outputs(x[chosen], np.array(y), bool(steady.any()))


def _own_target(net: Network, loss: Loss, x: Floats) -> Floats | None:
    """The network's target, if `x` is its example and the loss takes it."""
    if net.example is None or net.target is None or not np.array_equal(x, net.example):
        return None
    try:
        return checked_examples(net, loss, x[None, :], net.target[None, :])[1][0]
    except SymnetError:
        return None


def _target(net: Network, loss: Loss, x: Floats, y: Floats) -> Floats:
    """The network's own, or a simple one that the output `y` misses."""
    own = _own_target(net, loss, x)
    if own is not None:
        return own
    if not loss.partner and net.activations[-1].name not in ("sigmoid", "softmax"):
        return np.where(np.abs(y) < 100, np.floor(y + 1.5), 0.0)
    if len(y) == 1:
        return np.array([float(y[0] < 0.5)])
    return np.eye(1, len(y), int(y.argmin()))[0]


def _array_names(net: Network) -> list[str]:
    """In the order of `parameters`."""
    names = []
    for k, layer in enumerate(layers_of(net), 1):
        names.append(f"W{k}")
        if layer.has_bias:
            names.append(f"b{k}")
    return names


class _Example:
    """One input with its target, and what symnet finds for them."""

    def __init__(self, net: Network, backward: Backward, x: Floats, target: Floats) -> None:
        self.net, self.backward, self.x, self.target = net, backward, x, target
        self.gradients = self.gradients_of(net)
        self.steady = {name: np.isfinite(gradient) for name, gradient in self.gradients.items()}

    def gradients_of(self, net: Network) -> dict[str, Floats]:
        _, found = self.backward(self.x[None, :], self.target[None, :], parameters(net))
        return dict(zip(_array_names(net), found, strict=True))

    def shake(self, other: Network) -> None:
        for name, moved in self.gradients_of(other).items():
            own = self.gradients[name]
            self.steady[name] &= np.abs(moved - own) <= _STEADY * np.abs(own)

    def sample(self, seed: int) -> list[Entry]:
        """A few of each array in the first and last two layers; a zero too, as behind a ReLU that is off."""
        rng, last, entries = np.random.default_rng(seed), len(self.net.sizes) - 1, []
        for name, gradient in self.gradients.items():
            if 2 < int(name[1:]) < last - 1:
                continue
            tried = rng.choice(gradient.size, min(gradient.size, _TRIED_ENTRIES), replace=False)
            usable = tried[self.steady[name].flat[tried]]
            is_zero = gradient.flat[usable] == 0
            for at in sorted([*usable[~is_zero][: gradient.ndim], *usable[is_zero][:1]]):
                index = tuple(map(int, np.unravel_index(at, gradient.shape)))
                entries.append(Entry(name, index, float(gradient[index])))
        return entries


class _Differences:
    """Finite differences of the loss, computed from the outputs as the textbook's formula does."""

    def __init__(self, example: _Example, loss: Loss) -> None:
        self.example = example
        self.forward = Compiled(example.net)
        self.terms = in_numpy((OUTPUT, TARGET), loss.factor * loss.term)
        self.arrays = dict(zip(example.gradients, map(np.array, parameters(example.net)), strict=True))
        self.noise = self._noise()

    def _outputs(self) -> Floats:
        weights, biases = by_layer(self.example.net, list(self.arrays.values()))
        return self.forward(self.example.x[None, :], weights=weights, biases=biases)[0]

    def _noise(self) -> float:
        """How far the loss moves when it, the outputs and every parameter are rounded."""
        y, target = self._outputs(), self.example.target
        terms = self.terms(y, target)
        through_outputs = np.abs(self.terms(y * (1 - 1e-9), target) - terms).sum() / 1e-9
        through_parameters = sum(
            np.abs(array * self.example.gradients[name]).sum() for name, array in self.arrays.items()
        )
        return float(1e-16 * (np.abs(terms).sum() + through_outputs + through_parameters))

    def _estimate(self, entry: Entry, step: float) -> float:
        array, losses = self.arrays[entry.array], []
        value = array[entry.index]
        for nudged in (value + step, value - step):
            array[entry.index] = nudged
            losses.append(self.terms(self._outputs(), self.example.target).sum())
        array[entry.index] = value
        return float((losses[0] - losses[1]) / (2 * step))

    def step_for(self, entry: Entry) -> float | None:
        """One that moves the loss by more than its rounding, and meets no corner on the way."""
        value, size = abs(self.arrays[entry.array][entry.index]), abs(entry.gradient)
        for step in (1e-5, 1e-3, 1e-7, float(f"{1e-5 * value:.0e}")):
            if not step or (size and not self.noise / step <= 1e-7 * size):
                continue
            estimates = (self._estimate(entry, step * factor) for factor in (1, 2**0.5))
            if all(abs(estimate - entry.gradient) <= 1e-5 * size for estimate in estimates):
                return step
        return None


def _nearly_saturated(net: Network, x: Floats) -> bool:
    """Whether a slope such as 1 − h² may have lost its digits, without yet being zero."""
    found = trace(net, x[None, :]).values
    for k, activation in enumerate(net.activations, 1):
        z = np.abs(found[Role.PRE, k])
        if activation.name not in _STRAIGHT and ((z > 8) & (z < 800)).any():
            return True
    return False


def _merit(example: _Example, entries: Sequence[Entry]) -> tuple[int, bool, bool]:
    """Best are gradients that reach many arrays, then with zeros among them, then those of the notes."""
    reached = {entry.array for entry in entries if entry.gradient}
    has_zero = any(entry.gradient == 0 for entry in entries)
    is_own = example.net.example is not None and np.array_equal(example.x, example.net.example)
    return len(reached), has_zero, is_own


def recorded_gradients(given: Network, loss: Loss, outputs: Outputs, seed: int) -> Gradients | None:
    """For the input that tells the most; None if rounding decides every gradient."""
    if not outputs.steady:
        return None
    net = as_seen_by(loss, given)
    backward = Backward.of(chain(net), loss)
    with np.errstate(all="ignore"):
        pairs = zip(outputs.x, outputs.y, strict=True)
        examples = [_Example(net, backward, x, _target(net, loss, x, y)) for x, y in pairs]
        for other in _shaken(net, seed):
            for example in examples:
                example.shake(other)
        samples = [example.sample(seed) for example in examples]
        best = max(range(len(samples)), key=lambda n: _merit(examples[n], samples[n]))
        differences = _Differences(examples[best], loss)
        doubtful = _nearly_saturated(net, outputs.x[best])
        entries = []
        for entry in samples[best]:
            step = differences.step_for(entry)
            if step or not doubtful:
                entries.append(replace(entry, gradient=_rounded(entry.gradient, 8), step=step))
    return Gradients(best, examples[best].target, entries) if entries else None
