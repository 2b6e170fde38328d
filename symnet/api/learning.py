"""Backpropagation and training."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from symnet.api.analyses import paired_rows
from symnet.api.equations import Equations, checked_width
from symnet.api.numbers import is_mean, subject
from symnet.api.results import Explained
from symnet.derive import backward, perceptron
from symnet.derive.chain import chain
from symnet.derive.perceptron import Update
from symnet.derive.step import step
from symnet.documents.blocks import Block, Paragraph, line
from symnet.documents.explain import passes, perceptrons
from symnet.documents.subject import fitted
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, SymnetWarning, brief, choose, count, place, whole
from symnet.model.graph import Highlight
from symnet.model.losses import Loss, loss_for
from symnet.model.network import Network, changed, completed, example_of, layers_of, one_input, target_of
from symnet.model.numbers import Floats, Numbers, exact
from symnet.numeric.compile import parameters
from symnet.numeric.descent import MAX_STEPS, descend
from symnet.numeric.gradients import Backward, by_layer, examples
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.display import MAX_UNITS, display
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.prose import Styled, Table, say

DEFAULT_STEPS, DEFAULT_EPOCHS = 1000, 100


def backprop(
    net: Network,
    form: str = "scalar",
    notation: PathLike | None = None,
    *,
    loss: str = "half_squared",
    steps: bool = True,
    max_units: int = MAX_UNITS,
    width: float = PAGE_WIDTH,
) -> Equations:
    """The loss, error terms and gradients for one example, in scalar, index, matrix, compact or general form.

    Where the output's slope cancels against the loss, `steps` prints how. The slopes' definitions come last.
    """
    form = choose(form, backward.FORMS, "form of the backward pass")
    s, chosen = (
        replace(subject(net, notation, max_units=max_units), general=form == "general"),
        loss_for(net, loss),
    )
    lowering, width = s.lowering(), checked_width(width)

    def set_out(statements: list[Any]) -> list[Any]:
        return display(statements, lowering, width, s.max_units)

    lines = set_out(passes.backward_statements(s, form, chosen, steps)) + passes.slope_lines(s, chosen)
    indexed = form == "index" or (form == "general" and len(s.links) == 1)
    return Equations(
        passes.backward_statements(s, form, chosen, steps=False), lowering, lines, set_out, indexed
    )


def one_example(net: Network, loss: Loss, input: Any, target: Any) -> tuple[Numbers, Numbers]:
    """The given input and target, or else the network's own. A class index becomes a one-hot target."""
    x = example_of(net) if input is None else one_input(input, net.sizes[0], "the input")
    y = (
        (target_of(net) if input is None else None)
        if target is None
        else Numbers.of([target] if np.isscalar(target) else target, "the target")
    )
    if x is None or y is None:
        raise SymnetError(
            f"there is no {'input' if x is None else 'target'} to work with. Give both an input and a target."
        )
    _, rows = examples(net, loss, x.floats[None, :], y.floats[None, :])
    return x, y if y.floats.shape == rows[0].shape else Numbers(rows[0])


def _rate(rate: Any) -> Fraction:
    with place("rate"):
        if (value := exact(rate)) <= 0:
            raise SymnetError(f"{brief(rate)} is not above zero. Give a rate such as 0.1.")
    return value


def chain_rule(
    net: Network,
    layer: int,
    unit: int,
    source: int,
    notation: PathLike | None = None,
    *,
    loss: str = "half_squared",
    input: Any = None,
    target: Any = None,
    digits: int = DEFAULT_DIGITS,
) -> Explained:
    """One weight's derivative as a sum over its paths, factor by factor. Source 0 is the bias.

    Over nine paths are grouped by error terms. With an input and a target, the numbers are put in.
    """
    s, chosen = subject(net, notation, digits), loss_for(net, loss)
    statements = passes.chain_rule_statements(s, chosen, Highlight.of(("paths", layer, unit, source), net))
    blocks: list[Block] = [s.show(statements)]
    if input is not None or target is not None:
        done = passes.checked_step(
            s, chosen, *one_example(net, chosen, input, target), Fraction(1), None, False, only_gradients=True
        )
        blocks.append(passes.chain_rule_numbers(s, statements[0], done.before))
    slopes = passes.slope_lines(s, chosen, layer)
    return Explained([*blocks, *([fitted(slopes)] if slopes else [])])


class WorkedStep(Explained):
    """`loss` and `new_loss` are SymPy numbers, and `network` has the new weights."""

    loss: Any
    new_loss: Any
    network: Network


def worked_step(
    net: Network,
    input: Any = None,
    target: Any = None,
    notation: PathLike | None = None,
    *,
    rate: Any = 0.1,
    loss: str = "half_squared",
    carry: bool = False,
    digits: int = DEFAULT_DIGITS,
    fixed_biases: bool = False,
    max_units: int = MAX_UNITS,
) -> WorkedStep:
    """One step of gradient descent on one example, each line as formula, numbers and result.

    With `carry`, each result is rounded to `digits` significant digits and used as rounded, so that a
    calculator reproduces every line. The input and target default to the network's own.
    """
    s, chosen = subject(net, notation, digits, max_units), loss_for(net, loss)
    x, y = one_example(net, chosen, input, target)
    done = passes.checked_step(
        s, chosen, x, y, _rate(rate), passes.significant(s.digits) if carry else None, fixed_biases
    )
    result = WorkedStep(
        [
            block
            for part in passes.step_parts(s, done)
            for block in (Paragraph((Styled(f"{part.title}.", "emph"),)), *part.blocks)
        ]
    )
    result.loss, result.new_loss = (
        sheet.values[backward.scalar_of("loss", s.links)] for sheet in (done.before, done.after)
    )
    new = [
        [None if q is None else passes.values_in(done.after, q).tolist() for q in (link.weights, link.bias)]
        for link in s.links
    ]
    result.network = changed(net, weights=[w for w, _ in new], biases=[b for _, b in new])
    return result


def edge_gradients(net: Network, loss: str, input: Any, target: Any) -> tuple[Numbers, dict[Any, Any]]:
    """The input, and the exact gradient of each weight and bias."""
    s, chosen = subject(net, None), loss_for(net, loss)
    x, y = one_example(net, chosen, input, target)
    return x, passes.gradients_by_parameter(
        step(net, s.links, s.training, chosen, x, y, Fraction(1), only_gradients=True)
    )


@dataclass(frozen=True)
class Gradients:
    """Shaped like the network's own weights and biases; a layer without a bias has None."""

    loss: float
    weights: tuple[Floats, ...]
    biases: tuple[Floats | None, ...]


def gradients(
    net: Network, x: Any, y: Any, *, loss: str = "half_squared", reduction: str = "sum"
) -> Gradients:
    """The loss and its gradients, from the derived equations, summed or averaged over the examples.

    >>> gradients(Network([1, 1], weights=[[[2]]], biases=[[1]]), 3, 5)
    Gradients(loss=2.0, weights=(array([[6.]]),), biases=(array([2.]),))
    """
    chosen = loss_for(net, loss)
    inputs, targets = examples(net, chosen, x, y)
    share = len(inputs) if is_mean(reduction) else 1
    total, found = Backward.of(chain(net), chosen)(inputs, targets, parameters(net))
    return Gradients(total / share, *by_layer(net, [g / share for g in found]))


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
    with the steps done, their total and the loss.
    """
    layers_of(net)
    if steps is not None and epochs is not None:
        raise SymnetError("both steps and epochs are given. Give one of them.")
    steps, epochs = (
        None if n is None else whole(n, what, 1 - (what == "steps"), MAX_STEPS)
        for n, what in ((steps, "steps"), (epochs, "epochs"))
    )
    if choose(rule, ["gradient", "perceptron"], "rule") == "perceptron":
        if batch_size is not None or fixed_biases or steps == 0:
            raise SymnetError(
                "the perceptron rule takes one example at a time, moves the bias, and needs a step. "
                "Leave out batch_size and fixed_biases."
            )
        return _by_rule(
            net,
            *paired_rows(x, y, net.sizes[0]),
            _rate(rate),
            steps,
            epochs or steps or DEFAULT_EPOCHS,
            notation,
            progress,
        )
    chosen, start = loss_for(net, loss), completed(net, whole(seed, "seed", 0))
    inputs, targets = examples(net, chosen, x, y)
    batch = len(inputs) if batch_size is None else min(len(inputs), whole(batch_size, "batch_size", 1))
    total = (
        whole(epochs * -(-len(inputs) // batch), "the number of steps", 1, MAX_STEPS)
        if epochs
        else DEFAULT_STEPS
        if steps is None
        else steps
    )
    settings: dict[str, Any] = {
        "rate": float(_rate(rate)),
        "batch": batch,
        "mean": is_mean(reduction),
        "seed": seed,
        "fixed_biases": fixed_biases,
    }
    report = None if progress is None else lambda done, value: progress(done, total, value)
    trained, losses = descend(start, inputs, targets, chosen, steps=total, progress=report, **settings)
    # One batch's loss may exceed another's by chance, so only the whole data's says anything.
    if batch == len(inputs) and losses[-1] > losses[0] and not np.isclose(losses[-1], losses[0]):
        warnings.warn(f"the loss rose at the rate {brief(rate)}. Lower it.", SymnetWarning, stacklevel=2)
    which = "on a batch " * (batch < len(inputs))
    run = Run(
        [
            line(
                "After {}, the loss {}went from {} to {}.",
                count(total, "step"),
                which,
                f"{losses[0]:.6g}",
                f"{losses[-1]:.6g}",
            )
        ]
    )
    run.network, run.losses, run._start, run._data = trained, losses, start, (inputs, targets)

    def again(states: int) -> list[tuple[int, Network]]:
        """The run is repeated, which costs less than keeping every step's weights."""
        kept: dict[int, Network | None] = dict.fromkeys(
            np.unique((total * np.linspace(0, 1, states) ** 3).round().astype(int)).tolist()
        )
        descend(start, inputs, targets, chosen, steps=total, keep=kept, **settings)
        return [(n, state) for n, state in kept.items() if state]

    run._again = again
    return run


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
    perceptrons.checked_trace(s, updates, rate)
    last, link = updates[-1], s.links[0]
    errors = np.bincount([u.epoch - 1 for u in updates], [u.output != u.target for u in updates])
    converged = bool(errors[-1] == 0 and len(updates) % len(x.floats) == 0)
    values = say(
        "{}" + " and {}" * (link.bias is not None),
        s.is_(link.weights, last.weights),
        *([s.is_(link.bias, last.bias)] if link.bias else []),
    )
    table: Table = perceptrons.trace_table(s, updates)
    if converged:
        ending = line("Epoch {} is the first without an error: {}.", last.epoch, values)
    else:
        ending = line(
            "No epoch of {} was free of errors; the classes may not be separable. At the end, {}.",
            last.epoch,
            values,
        )
    run = Run(
        [
            *[line("Only errors are listed.")] * (len(table.rows) != len(updates)),
            *[table] * bool(table.rows),
            ending,
        ]
    )
    run.network, run.losses, run.trace, run.converged = (
        perceptron.with_numbers(net, last.weights, last.bias),
        errors.astype(float),
        tuple(updates),
        converged,
    )
    run._start, run._data = perceptron.with_numbers(net, *perceptron.start_of(net)), (x.floats, y.floats)
    return run
