"""Mistakes inside the layers of a multilayer perceptron: in activations, their slopes and the way back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from symnet.marking.wording import layers_named
from symnet.model.activations import Activation, is_joint, is_linear
from symnet.model.losses import Loss, as_seen_by
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.numeric.compile import kernel_of
from symnet.numeric.gradients import slope_kernel

Computation = tuple[
    str, str, Callable[..., list[Floats]]
]  # a mistake's name, what was done, what comes of it
_USUAL = ("sigmoid", "tanh", "relu", "leaky_relu", "softmax")
_MOST_LAYERS = 6  # that are tried one by one, from the end


def _total(delta: Floats) -> Floats:
    return delta.sum(axis=0)


@dataclass(frozen=True)
class Step:
    """One layer as code might have it, with a row for each example: z are its sums, and h its activations."""

    activation: Activation
    weights: Floats
    bias: Floats | None
    activate: Callable[[Floats], Floats]
    slope: Callable[[Floats, Floats], Any] | None  # None for softmax, whose units are not apart
    adds_bias_late: bool = False
    keeps_sums: bool = False  # for the next layer's weight gradient, in place of its activations
    passes_error_back_early: bool = False
    over_examples: Callable[[Floats], Any] = _total  # gives the bias's gradient


Changes = Callable[[Step], dict[str, Any] | None]  # None for a layer that cannot have the fault


@dataclass(frozen=True)
class Fault:
    name: str
    words: str
    changes: Changes
    first_layer: int = 1


def _activate(activation: Activation) -> Callable[[Floats], Floats]:
    return lambda z: kernel_of(activation)(z.T.copy()).T


def _slope(activation: Activation) -> Callable[[Floats, Floats], Any] | None:
    return None if is_joint(activation) else slope_kernel(activation)


def _steps(net: Network) -> list[Step]:
    layers = zip(net.activations, net.weights or (), net.biases or (), strict=True)
    return [Step(own, weights, bias, _activate(own), _slope(own)) for own, weights, bias in layers]


def _forward(steps: Sequence[Step], x: Floats) -> tuple[list[Floats], list[Floats]]:
    sums, units = [x], [x]
    for step in steps:
        bias = 0 if step.bias is None else step.bias
        sums.append(units[-1] @ step.weights.T + (0 if step.adds_bias_late else bias))
        units.append(step.activate(sums[-1]) + (bias if step.adds_bias_late else 0))
    return sums, units


def _outputs(steps: Sequence[Step], x: Floats) -> list[Floats]:
    return _forward(steps, x)[1][-1:]


def _gradients(steps: Sequence[Step], loss: Loss, x: Floats, y: Floats) -> list[Floats]:
    sums, units = _forward(steps, x)
    error = (units[-1] - y) * (1 if loss.partner else 2 * float(loss.factor))
    found: list[Floats] = []
    for k, step in reversed(list(enumerate(steps, 1))):
        if loss.partner and k == len(steps):
            delta = error
        elif step.slope is None:
            delta = units[k] * (error - (error * units[k]).sum(axis=1, keepdims=True))
        else:
            delta = error * step.slope(sums[k], units[k])
        below = sums[k - 1] if k > 1 and steps[k - 2].keeps_sums else units[k - 1]
        found = [delta.T @ below, *([] if step.bias is None else [step.over_examples(delta)]), *found]
        error = (error if step.passes_error_back_early else delta) @ step.weights
    return found


def _only(name: str, **changes: Any) -> Changes:
    return lambda step: changes if step.activation.name == name else None


def _curved(changes: Callable[[Any], dict[str, Any]]) -> Changes:
    return lambda step: None if is_linear(step.activation) or step.slope is None else changes(step)


def _biased(**changes: Any) -> Changes:
    return lambda step: None if step.bias is None else changes


def _in_place_of(other: Activation, **changes: Any) -> Changes:
    return lambda step: None if step.activation == other or is_linear(step.activation) else changes


def _unless(other: Activation, **changes: Any) -> Changes:
    return lambda step: None if step.activation == other else changes


def _slope_at_sums(activation: Activation, z: Floats, _: Floats) -> Any:
    return slope_kernel(activation)(z, _activate(activation)(z))


def _softmax_over(axis: int | None) -> Callable[[Floats], Floats]:
    return lambda z: np.exp(z) / np.exp(z).sum(axis=axis, keepdims=True)


def _forward_faults() -> Iterator[Fault]:
    for other in map(Activation, _USUAL):
        words = f"{other.name} is applied in place of the layer's activation"
        yield Fault("a wrong activation", words, _in_place_of(other, activate=_activate(other)))
        both = _in_place_of(other, activate=_activate(other), slope=_slope(other))
        yield Fault("a wrong activation", words, both)
    formulas = [
        ("sigmoid", "1 / (1 + exp(z)), where exp(−z) belongs", lambda z: 1 / (1 + np.exp(z))),
        ("sigmoid", "1 / (1 − exp(−z)), where a plus belongs", lambda z: 1 / (1 - np.exp(-z))),
        ("sigmoid", "1 / 1 + exp(−z), without its brackets", lambda z: 1 + np.exp(-z)),
        ("relu", "min(0, z), where max belongs", lambda z: np.minimum(z, 0)),
        ("relu", "1 for z > 0, where z itself belongs", lambda z: 1.0 * (z > 0)),
        ("softmax", "exp(z), not divided by its sum", np.exp),
    ]
    for name, words, function in formulas:
        yield Fault("a wrong activation", f"{name} is computed as {words}", _only(name, activate=function))
    for axis, words in ((0, "over the examples"), (None, "over the whole batch")):
        changes = _only("softmax", activate=_softmax_over(axis))
        yield Fault("a wrong axis", f"softmax sums {words}, and not over each example's units", changes)
    yield Fault("a misplaced bias", "the bias is added after the activation", _biased(adds_bias_late=True))


def _backward_faults() -> Iterator[Fault]:
    wrong_slope = partial(Fault, "a wrong slope")
    yield wrong_slope(
        "the slope is taken at the activation and not at the sum, as σ′(σ(z)) for σ′(z)",
        _curved(lambda step: {"slope": lambda z, h: step.slope(h, step.activate(h))}),
    )
    yield wrong_slope(
        "the slope's formula is given the sum z, where it needs the activation",
        _curved(lambda step: {"slope": lambda z, h: step.slope(z, z)}),
    )
    yield wrong_slope(
        "the activation itself is used as its slope", _curved(lambda _: {"slope": lambda z, h: h})
    )
    for other in (Activation(name) for name in _USUAL if name != "softmax"):
        words = f"the slope of {other.name} is used, and not that of the layer's activation"
        for slope in (slope_kernel(other), partial(_slope_at_sums, other)):
            yield wrong_slope(words, _unless(other, slope=slope))
    formulas = [
        ("sigmoid", "h (1 + h), and not h (1 − h)", lambda z, h: h * (1 + h)),
        ("sigmoid", "1 − h, and not h (1 − h)", lambda z, h: 1 - h),
        ("tanh", "1 − h, and not 1 − h²", lambda z, h: 1 - h),
        ("tanh", "1 + h², and not 1 − h²", lambda z, h: 1 + h**2),
        ("relu", "1 where z < 0, and not where z > 0", lambda z, h: z < 0),
        ("softmax", "h (1 − h), as if its units did not depend on each other", lambda z, h: h * (1 - h)),
    ]
    for name, words, function in formulas:
        yield wrong_slope(f"the slope of {name} is computed as {words}", _only(name, slope=function))
    yield wrong_slope(
        "the error is passed back before it is multiplied by the slope",
        _curved(lambda _: {"passes_error_back_early": True}),
        first_layer=2,
    )
    yield Fault(
        "sums for activations",
        "the sums z are used for the next layer's weight gradient, where the activations belong",
        _curved(lambda _: {"keeps_sums": True}),
    )
    totals: list[tuple[str, Callable[[Floats], Any]]] = [
        ("is summed over the units too, and not over the examples alone", np.sum),
        ("is summed over the units too, and not over the examples alone", lambda d: d.sum() + 0 * d[0]),
        ("is summed over the units, and not over the examples", partial(np.sum, axis=1)),
        ("is not summed over the examples", lambda delta: delta),
        ("is not summed over the examples", np.transpose),
    ]
    for words, total in totals:
        yield Fault("a wrong axis", f"the bias gradient {words}", _biased(over_examples=total))


def _planted(steps: list[Step], faults: Iterator[Fault]) -> Iterator[tuple[str, str, list[Step]]]:
    """Each fault in each layer alone, in the hidden ones, and in all that can have it."""
    for fault in faults:
        layers = list(enumerate(steps, 1))[fault.first_layer - 1 :]
        changes = {k: own for k, step in layers if (own := fault.changes(step))}
        places = [*((k,) for k in list(changes)[-_MOST_LAYERS:]), tuple(k for k in changes if k < len(steps))]
        for chosen in filter(None, dict.fromkeys([*places, tuple(changes)])):
            wrong = [replace(step, **changes[k]) if k in chosen else step for k, step in enumerate(steps, 1)]
            yield fault.name, f"in {layers_named(chosen)}, {fault.words}", wrong


def output_mistakes(net: Network) -> Iterator[Computation]:
    for name, words, steps in _planted(_steps(net), _forward_faults()):
        yield name, words, partial(_outputs, steps)


def gradient_mistakes(net: Network, loss: Loss) -> Iterator[Computation]:
    """Summed over the examples."""
    steps = _steps(as_seen_by(loss, net))
    if loss.partner not in (None, steps[-1].activation.name):
        return
    for faults in (_backward_faults(), _forward_faults()):
        for name, words, wrong in _planted(steps, faults):
            yield name, words, partial(_gradients, wrong, loss)


def activations(net: Network, x: Floats) -> list[Floats]:
    """Of each layer."""
    return _forward(_steps(net), x)[1][1:]
