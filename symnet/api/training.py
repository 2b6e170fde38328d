"""Training, by gradient descent or the perceptron rule."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from symnet.api.analyses import paired_rows
from symnet.api.numbers import is_mean, subject
from symnet.api.results import Explained
from symnet.checking import perceptron as checks
from symnet.checking.warrant import given
from symnet.derive import perceptron
from symnet.derive.perceptron import Update
from symnet.documents.blocks import Block, line
from symnet.documents.explain import perceptrons
from symnet.documents.prose import listed, quoted
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, SymnetWarning, brief, choose, whole
from symnet.model.labels import numbered_targets
from symnet.model.losses import LOSSES, Loss, loss_for
from symnet.model.network import Network, completed, layers_of, require_dense_chain, with_example
from symnet.model.numbers import Floats, Numbers, checked_rate
from symnet.numeric.descent import MAX_STEPS, descend
from symnet.numeric.gradients import examples
from symnet.typeset.numbers import with_decimal_mark

DEFAULT_STEPS, DEFAULT_EPOCHS = 1000, 100
_LARGE = 20  # drawn weights suit inputs and targets near 1
_RANGES = {
    "sigmoid": (0, 1),
    "softmax": (0, 1),
    "tanh": (-1, 1),
    "relu": (0, math.inf),
    "softplus": (0, math.inf),
    "gelu": (-0.17, math.inf),
    "silu": (-0.2785, math.inf),
}


class Run(Explained):
    """The trained `network`, and in `losses` the loss before each step and after the last.

    With the perceptron rule, `losses` counts the errors of each epoch, `trace` has every example shown,
    and `converged` is true after an epoch without error.
    """

    network: Network
    losses: Floats
    trace: tuple[Update, ...] = ()
    converged: bool | None = None
    _start: Network
    _data: tuple[Floats, Floats]
    _again: Callable[[int], list[tuple[int, Network]]]


@dataclass(frozen=True)
class _Descent:
    """Everything that gradient descent needs, so that a run can be repeated."""

    start: Network
    inputs: Floats
    targets: Floats
    loss: Loss
    settings: dict[str, Any]

    def run(self, **watching: Any) -> tuple[Network, Floats]:
        return descend(self.start, self.inputs, self.targets, self.loss, **self.settings, **watching)

    def states(self, number: int) -> list[tuple[int, Network]]:
        """The run is repeated, which costs less than keeping every step's weights."""
        steps = self.settings["steps"] * np.linspace(0, 1, number) ** 3
        kept: dict[int, Network | None] = dict.fromkeys(np.unique(steps.round().astype(int)).tolist())
        self.run(keep=kept)
        return [(step, state) for step, state in kept.items() if state]


def needs_classes(rule: str, loss: str) -> bool:
    return _is_perceptron(rule) or LOSSES[choose(loss, LOSSES, "loss")].partner is not None


def _is_perceptron(rule: str) -> bool:
    return choose(rule, ["gradient", "perceptron"], "rule") == "perceptron"


def floats_of(values: Any) -> Any:
    return values.floats if isinstance(values, Numbers) else values


def labelled(net: Network, x: Any, y: Any, classes: bool) -> tuple[Network, Any]:
    """The targets with any labels turned into indices, and the network with the names of those classes."""
    try:
        size = np.size(floats_of(x))
    except ValueError:
        return net, y  # uneven rows, which are reported when the inputs are read
    return numbered_targets(net, y, size // net.sizes[0], classes)


def train(
    net: Network,
    x: Any,
    y: Any,
    *,
    rule: str = "gradient",
    rate: Any = 0.1,
    steps: int | None = None,
    epochs: int | None = None,
    loss: str = "half_squared",
    reduction: str = "sum",
    batch_size: int | None = None,
    fixed_biases: bool = False,
    seed: int = 0,
    notation: PathLike | None = None,
    progress: Callable[[int, int, float], None] | None = None,
) -> Run:
    """Gradient descent, or with ``rule="perceptron"`` the perceptron rule, exactly and in the order given.

    A step takes the whole batch, or `batch_size` examples in a seeded order. Give `steps` or `epochs`.
    Missing weights are drawn with `seed`; for the perceptron rule they are zero. `progress` is called
    with the steps done, their total and the loss. Classes may have any labels, which the trained network
    keeps.

    >>> train(Network([1, 2], "softmax"), [-1, 1], ["cat", "dog"], loss="cross_entropy").network.output_names
    ('cat', 'dog')
    """
    layers_of(net)
    if steps is not None and epochs is not None:
        raise SymnetError("both steps and epochs are given. Give one of them.")
    steps, epochs = (
        None if n is None else whole(n, what, 1 - (what == "steps"), MAX_STEPS)
        for n, what in ((steps, "steps"), (epochs, "epochs"))
    )
    net, y = labelled(net, x, y, needs_classes(rule, loss))
    if _is_perceptron(rule):
        require_dense_chain(net, "the perceptron rule")
        if batch_size is not None or fixed_biases or steps == 0:
            raise SymnetError(
                "the perceptron rule takes one example at a time, moves the bias, and needs a step. "
                "Leave out batch_size and fixed_biases."
            )
        return _by_rule(
            net,
            *paired_rows(x, y, net.sizes[0]),
            checked_rate(rate),
            steps,
            epochs or steps or DEFAULT_EPOCHS,
            notation,
            progress,
        )
    chosen = loss_for(net, loss)
    inputs, targets = examples(net, chosen, floats_of(x), floats_of(y))
    start = completed(_with_first_example(net, inputs, targets), whole(seed, "seed", 0))
    batch = len(inputs) if batch_size is None else min(len(inputs), whole(batch_size, "batch_size", 1))
    total = DEFAULT_STEPS if steps is None else steps
    if epochs:
        total = whole(epochs * math.ceil(len(inputs) / batch), "the number of steps", 1, MAX_STEPS)
    settings: dict[str, Any] = {
        "rate": float(checked_rate(rate)),
        "steps": total,
        "batch": batch,
        "mean": is_mean(reduction),
        "seed": seed,
        "fixed_biases": fixed_biases,
    }
    for doubt in _doubts(net, inputs, targets):
        warnings.warn(doubt, SymnetWarning, stacklevel=2)
    descent = _Descent(start, inputs, targets, chosen, settings)
    report = None if progress is None else lambda done, value: progress(done, total, value)
    trained, losses = descent.run(progress=report)
    # One batch's loss may exceed another's by chance, so only the whole data's says anything.
    if batch == len(inputs) and losses[-1] > losses[0] and not np.isclose(losses[-1], losses[0]):
        warnings.warn(f"the loss rose at the rate {brief(rate)}. Lower it.", SymnetWarning, stacklevel=2)
    key = "results.descent.batches" if batch < len(inputs) else "results.descent.whole"
    first, last = (quoted(with_decimal_mark(f"{losses[n]:.6g}")) for n in (0, -1))
    run = Run([line(key, n=given(total), first=first, last=last)])
    run.network, run.losses, run._start, run._data = trained, losses, start, (inputs, targets)
    run._again = descent.states
    return run


def _with_first_example(net: Network, inputs: Floats, targets: Floats) -> Network:
    """Several outputs could be class scores. A kept target shows that these are quantities."""
    if net.sizes[-1] == 1 or net.example is not None or net.target is not None:
        return net
    if np.isin(targets, (0, 1)).all() and (targets.sum(axis=1) == 1).all():
        return net
    return with_example(net, Numbers(inputs[0].copy()), Numbers(targets[0].copy()))


def _doubts(net: Network, inputs: Floats, targets: Floats) -> Iterator[str]:
    """Why gradient descent may fail on this data without any sign of it."""
    sizes = np.maximum(inputs.max(axis=0), -inputs.min(axis=0))
    if sizes.max() > _LARGE:
        largest = int(sizes.argmax())
        name = f"'{net.input_names[largest]}'" if net.input_names else largest + 1
        yield (
            f"input {name} reaches {sizes[largest]:g} in size, so training may stall or diverge. "
            "Scale the inputs to about 1."
        )
    activation = net.activations[-1].name
    bounded = activation in _RANGES and layers_of(net)[-1].skip_after is None
    low, high = _RANGES[activation] if bounded else (-math.inf, math.inf)
    least, most = targets.min(), targets.max()
    if least < low or most > high:
        yield (
            f"the targets go from {least:g} to {most:g}, but a {activation} output cannot reach "
            f"{least if least < low else most:g}. Scale the targets, or make the output linear."
        )
    elif max(most, -least) > _LARGE:
        yield (
            f"the targets reach {max(most, -least):g} in size, so training may stall or diverge. "
            "Scale them to about 1."
        )


def _by_rule(
    net: Network,
    x: Numbers,
    y: Numbers,
    rate: Fraction,
    steps: int | None,
    epochs: int,
    notation: Any,
    progress: Callable[[int, int, float], None] | None,
) -> Run:
    report = None if progress is None else lambda done, errors: progress(done, epochs, errors)
    updates, s = perceptron.trace(net, x, y, rate, epochs, steps, report), subject(net, notation)
    checked = checks.Run(s.setting, updates, rate)
    last, link = updates[-1], s.links[0]
    errors = np.bincount([u.epoch - 1 for u in updates], [u.output != u.target for u in updates])
    converged = bool(errors[-1] == 0 and len(updates) % len(x.floats) == 0)
    ends = ((link.weights, "weights"), (link.bias, "bias"))
    values = listed([s.equals(q, checked.last()[part]) for q, part in ends if q is not None])
    table = perceptrons.trace_table(s, checked)
    blocks: list[Block] = [table] if table.rows else []
    if len(table.rows) != len(updates):
        blocks.insert(0, line("results.perceptron.only_errors"))
    if converged:
        ending = line("results.perceptron.converged", n=checked.first_clean_epoch(), values=values)
    else:
        ending = line("results.perceptron.unfinished", n=checked.epochs(), values=values)
    run = Run([*blocks, ending])
    run.network, run.losses, run.trace, run.converged = (
        perceptron.with_numbers(net, last.weights, last.bias),
        errors.astype(float),
        tuple(updates),
        converged,
    )
    run._start, run._data = perceptron.with_numbers(net, *perceptron.start_of(net)), (x.floats, y.floats)
    return run
