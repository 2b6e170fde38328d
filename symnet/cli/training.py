"""Commands for training and its optimisers."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import symnet
from symnet.cli import options as o
from symnet.cli import pieces
from symnet.formats.words import wording

_INTERRUPTED = 130  # the exit status
_NAMES = "sgd|momentum|nesterov|adagrad|rmsprop|adam|adamw"
_BOOKS = "pytorch|prince|ng|d2l|goodfellow"
_RESULTS = ("accuracy", "validation_accuracy", "rms_error", "validation_rms_error", "best_epoch")

Rate = Annotated[
    str | None, Option(metavar="NUMBER", help="The learning rate: 0.1; AdaGrad and RMSprop 0.01; Adam 0.001.")
]
Momentum = Annotated[str | None, Option(metavar="SHARE", help="How much momentum is kept; Adam's first β.")]
Beta2 = Annotated[
    str | None, Option(metavar="SHARE", help="How much of the squared gradients RMSprop and Adam keep.")
]
Eps = Annotated[str | None, Option(metavar="NUMBER", help="The ε beside the root of those squares.")]
WeightDecay = Annotated[str | None, Option(metavar="NUMBER", help="The strength of the L2 penalty or decay.")]


def optimizer(
    name: Annotated[str, Argument(metavar="NAME", help=_NAMES.replace("|", ", ") + ".")],
    book: Annotated[str | None, Option(metavar=_BOOKS, help="Whose rule; else the notation's.")] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Work so many steps on the loss w².")] = None,
    start: Annotated[str | None, Option(metavar="NUMBER", help="The parameter before them; else 1.")] = None,
    gradients: Annotated[
        str | None, Option(metavar="NUMBERS", help="Work a step for each of these gradients instead.")
    ] = None,
    rate: Rate = None,
    momentum: Momentum = None,
    beta2: Beta2 = None,
    eps: Eps = None,
    weight_decay: WeightDecay = None,
    format: pieces.Format = None,
    notation: o.Notation = None,
    digits: o.Digits = 4,
    width: o.Width = None,
    environment: pieces.Environment = None,
    label: pieces.Label = None,
    reveal: pieces.Reveal = False,
    output: pieces.Output = None,
    transparent: o.Transparent = False,
    decimal_comma: o.DecimalComma = False,
) -> None:
    """Print an optimiser's rule, and work its first steps by hand."""
    with wording(None, decimal_comma):
        result = symnet.update_rule(
            name,
            notation,
            book=book,
            rate=rate,
            momentum=momentum,
            beta2=beta2,
            eps=eps,
            weight_decay=weight_decay,
            steps=steps,
            start=start,
            gradients=o.numbers(gradients),
            digits=digits,
            width=width,
        )
        pieces.Delivery(format, output, transparent, environment, label, reveal).of(result)


def _as_lists(arrays: tuple[Any, ...] | None) -> list[Any]:
    """An array for each layer, or None for a layer that has none."""
    return [None if array is None else array.tolist() for array in arrays or ()]


def train(
    net: o.Net,
    data: Annotated[str, Option(metavar="FILE|NAME", help="A CSV file, or a data set from 'symnet list'.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Save the trained network here.")
    ] = None,
    columns: o.Columns = None,
    target_column: o.TargetColumn = None,
    one_hot: o.OneHot = None,
    drop_missing: o.DropMissing = False,
    encoding: o.Encoding = None,
    rule: Annotated[str, Option(metavar="gradient|perceptron", help="How the weights learn.")] = "gradient",
    loss: o.Loss = "half_squared",
    reduction: o.Reduction = "sum",
    optimizer: Annotated[str, Option(metavar=_NAMES, help="How gradients become steps.")] = "sgd",
    rate: Rate = None,
    momentum: Momentum = None,
    beta2: Beta2 = None,
    eps: Eps = None,
    weight_decay: WeightDecay = None,
    book: Annotated[str, Option(metavar=_BOOKS, help="Whose rule the optimiser follows.")] = "pytorch",
    steps: Annotated[int | None, Option(metavar="N", help="1000 unless given.")] = None,
    epochs: Annotated[
        int | None,
        Option(metavar="N", help="In place of steps. The perceptron rule stops after 100 unless given."),
    ] = None,
    batch_size: Annotated[
        int | None, Option(metavar="N", help="Examples in each step; all unless given.")
    ] = None,
    fixed_biases: o.FixedBiases = False,
    standardize: Annotated[
        bool, Option("--standardize", help="Scale inputs and a numeric target; the network takes raw rows.")
    ] = False,
    validation: Annotated[
        str | None, Option(metavar="SHARE", help="Hold out this share of the examples, such as 0.25.")
    ] = None,
    patience: Annotated[
        int | None, Option(metavar="N", help="Stop after so many epochs without a lower validation loss.")
    ] = None,
    init: Annotated[
        str, Option(metavar="default|he|xavier", help="How missing weights are drawn.")
    ] = "default",
    curve: Annotated[Path | None, Option(metavar="FILE", help="Plot the loss here.")] = None,
    boundaries: Annotated[
        Path | None, Option(metavar="FILE", help="Plot the moving boundary here; .gif animates it.")
    ] = None,
    format: o.Format = "text",
    as_json: o.Json = False,
    notation: o.Notation = None,
    activations: o.Activations = None,
    theme: o.Theme = "default",
    seed: Annotated[int, Option(metavar="N", help="For missing weights, batches, masks and validation.")] = 0,
    force: o.Force = False,
) -> None:
    """Train by gradient descent, or by the perceptron rule."""
    from symnet.api.results import format_of
    from symnet.api.training import needs_classes
    from symnet.figures.canvas import FORMATS

    own = o.network(net, activations)
    # A name that cannot be written is refused now, and not after the training.
    if output:
        format_of(output, ("toml",))
        o.refuse_overwriting(output, force)
    for path in (curve, boundaries):
        if path:
            format_of(path, FORMATS)
    asked = o.request(columns, target_column, one_hot, drop_missing, encoding)
    found = o.data(data, own, replace(asked, classes=needs_classes(rule, loss)))
    with o.progress() as report:
        run = symnet.train(
            found.network,
            found.x,
            found.y,
            rule=rule,
            optimizer=optimizer,
            rate=rate,
            momentum=momentum,
            beta2=beta2,
            eps=eps,
            weight_decay=weight_decay,
            book=book,
            steps=steps,
            epochs=epochs,
            loss=loss,
            reduction=reduction,
            batch_size=batch_size,
            fixed_biases=fixed_biases,
            standardize=standardize,
            validation=validation,
            patience=patience,
            init=init,
            seed=seed,
            notation=notation,
            progress=lambda done, total, value: report(f"Training, at {value:.4g}", done, total),
        )
    if output:
        symnet.save(run.network, output)
    if curve:
        symnet.plot("loss", run, notation, theme=theme).save(curve)
    if boundaries and not run.interrupted:  # it would repeat the run
        symnet.plot("training", run, notation, theme=theme).save(boundaries)
    if as_json:
        weights, biases = _as_lists(run.network.weights), _as_lists(run.network.biases)
        result = {"losses": run.losses.tolist(), "weights": weights, "biases": biases}
        result |= {key: getattr(run, key) for key in _RESULTS}
        result |= {key: getattr(run, key).tolist() for key in ("training_losses", "validation_losses")}
        print(json.dumps(result))
    else:
        o.show(run, format)
    if run.interrupted:
        raise Exit(_INTERRUPTED)


COMMANDS: dict[str, Callable[..., None]] = {"optimizer": optimizer, "train": train}
