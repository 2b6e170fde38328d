"""Training, by gradient descent or the perceptron rule."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from symnet.api.analyses import paired_rows
from symnet.api.descent import Training
from symnet.api.numbers import is_mean, subject
from symnet.api.runs import Run
from symnet.checking import perceptron as checks
from symnet.derive import perceptron
from symnet.documents.blocks import Block, line
from symnet.documents.explain import perceptrons
from symnet.documents.prose import listed
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, brief, choose, place, whole
from symnet.model.initialization import SCHEMES
from symnet.model.labels import numbered_targets
from symnet.model.losses import LOSSES, loss_for
from symnet.model.network import Network, layers_of, require_dense_chain
from symnet.model.numbers import Numbers, exact
from symnet.model.optimizers import optimizer_for
from symnet.numeric.datasets import Points
from symnet.numeric.descent import MAX_STEPS, Plan
from symnet.numeric.gradients import examples
from symnet.numeric.predictions import quality

DEFAULT_EPOCHS = 100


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
    optimizer: str = "sgd",
    rate: Any = None,
    momentum: Any = None,
    beta2: Any = None,
    eps: Any = None,
    weight_decay: Any = None,
    book: str = "pytorch",
    steps: int | None = None,
    epochs: int | None = None,
    loss: str = "half_squared",
    reduction: str = "sum",
    batch_size: int | None = None,
    fixed_biases: bool = False,
    standardize: bool = False,
    validation: Any = None,
    patience: int | None = None,
    init: str = "default",
    seed: int = 0,
    notation: PathLike | None = None,
    progress: Callable[[int, int, float], None] | None = None,
) -> Run:
    """Gradient descent, or with ``rule="perceptron"`` the perceptron rule, exactly and in the order given.

    A step takes the whole batch, or `batch_size` examples in a seeded order. Give `steps` or `epochs`.
    Missing weights are drawn with `seed` and the scheme `init`; for the perceptron rule they are zero.
    `progress` is called with the steps done, their total and the loss. Classes may have any labels, which
    the trained network keeps. Ctrl-C ends the run with a warning, and keeps the weights reached.

    `optimizer` is "sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam" or "adamw", with the rules and
    defaults of torch.optim, or of another `book`. The first three have a `rate` of 0.1. `momentum` is also
    Adam's first β, and `beta2` is its second, or RMSprop's α.

    `standardize` scales the inputs and a numeric target; the trained network takes and gives raw values.
    `validation` is a share of the examples to hold out. With `patience`, training stops after so many
    epochs without a lower loss on those, and goes back to the best weights.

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
    settings = {"momentum": momentum, "beta2": beta2, "eps": eps, "weight_decay": weight_decay}
    stepping = optimizer_for(optimizer, book, rate=rate, **settings)
    if _is_perceptron(rule):
        asked = {
            **settings,
            "validation": validation,
            "patience": patience,
            "standardize": standardize or None,
        }
        asked |= {
            "optimizer": None if stepping.name == "sgd" else True,
            "init": None if init == "default" else True,
        }
        if others := [name for name, value in asked.items() if value is not None]:
            raise SymnetError(f"the perceptron rule has no {others[0]}. Leave it out, or train by gradients.")
        require_dense_chain(net, "the perceptron rule")
        if batch_size is not None or fixed_biases or steps == 0:
            raise SymnetError(
                "the perceptron rule takes one example at a time, moves the bias, and needs a step. "
                "Leave out batch_size and fixed_biases."
            )
        return _by_rule(
            net,
            *paired_rows(x, y, net.sizes[0]),
            stepping.rate,
            steps,
            epochs or steps or DEFAULT_EPOCHS,
            notation,
            progress,
        )
    chosen = loss_for(net, loss)
    data = Points(*examples(net, chosen, floats_of(x), floats_of(y)))
    batch = None if batch_size is None else whole(batch_size, "batch_size", 1)
    plan = Plan(chosen, stepping, batch, is_mean(reduction), whole(seed, "seed", 0), fixed_biases)
    share = _share(validation)
    if patience is not None and share is None:
        raise SymnetError("stopping early takes examples to watch. Add a validation share, such as 0.25.")
    if standardize and fixed_biases:
        raise SymnetError(
            "standardizing is kept in the biases, so they cannot be fixed. Leave out one of the two."
        )
    training = Training(net, data, plan, choose(init, SCHEMES, "init"), standardize, share)
    return training.run(steps, epochs, None if patience is None else whole(patience, "patience", 1), progress)


def _share(validation: Any) -> Fraction | None:
    if validation is None:
        return None
    with place("validation"):
        if not 0 <= (share := exact(validation)) < 1:
            raise SymnetError(f"{brief(validation)} is no share. Give one from 0 to below 1, such as 0.25.")
    return share or None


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
    trained = perceptron.with_numbers(net, last.weights, last.bias)
    found = quality(trained, Points(x.floats, y.floats), classes=True)
    run = Run([*blocks, ending], trained, errors.astype(float), found)
    run.trace, run.converged = tuple(updates), converged
    run._start, run._data = perceptron.with_numbers(net, *perceptron.start_of(net)), (x.floats, y.floats)
    return run
