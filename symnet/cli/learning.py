"""Commands for the backward pass."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import symnet
from symnet.cli import options as o
from symnet.cli import pieces
from symnet.formats.words import wording
from symnet.model.errors import SymnetError, brief, place, whole


def backprop(
    net: o.Net,
    form: Annotated[
        str, Option(metavar="scalar|index|matrix|compact|general", help="How the pass is written.")
    ] = "scalar",
    loss: o.Loss = "half_squared",
    weight: Annotated[
        str | None,
        Option(
            metavar="LAYER,UNIT,SOURCE",
            help="One weight's chain rule. Layer 1 is the first after the inputs; source 0 is the bias.",
        ),
    ] = None,
    steps: Annotated[
        bool, Option("--steps", help="Work through one step; --input and --target imply it.")
    ] = False,
    input: o.Input = None,
    target: o.Target = None,
    rate: Annotated[
        str | None, Option(metavar="NUMBER", help="The learning rate of the worked step; 0.1 unless given.")
    ] = None,
    carry: Annotated[
        bool, Option("--carry", help="Round each result, and carry the rounded value on.")
    ] = False,
    fixed_biases: o.FixedBiases = False,
    diagram: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw the weight's paths, or the step's gradients.")
    ] = None,
    format: pieces.Format = None,
    notation: o.Notation = None,
    activations: o.Activations = None,
    digits: o.Digits = 4,
    max_units: o.MaxUnits = 8,
    width: o.Width = None,
    seed: o.Seed = None,
    highlight: o.Highlight = None,
    color: o.Color = None,
    theme: o.Theme = "default",
    part: Annotated[
        str | None,
        Option(metavar="forward|errors|gradients|weights|loss", help="Only this of a worked step."),
    ] = None,
    layer: pieces.Layer = None,
    unit: pieces.Unit = None,
    lines: pieces.Lines = None,
    environment: pieces.Environment = None,
    label: pieces.Label = None,
    reveal: pieces.Reveal = False,
    reveal_by: pieces.RevealBy = None,
    output: pieces.Output = None,
    transparent: o.Transparent = False,
    decimal_comma: o.DecimalComma = False,
) -> None:
    """Print the backward pass, one weight's chain rule, or a worked step."""
    from symnet.model.graph import Highlight, split

    own = o.network(net, activations, seed)
    x, y = o.numbers(input), o.numbers(target)
    look: dict[str, Any] = {"color": color, "theme": theme, "width": width or None}
    result: Any
    drawn: dict[str, Any] = {}
    if weight is not None:
        if highlight or part or layer or unit or lines:
            raise SymnetError(
                "--weight gives one equation, with nothing to select or highlight. Leave that out."
            )
        with place(f"--weight {brief(weight)}"):
            mark = Highlight.at("paths", split(weight), own)
        result = symnet.chain_rule(
            own,
            mark.layer,
            mark.unit,
            mark.source or 0,
            notation,
            loss=loss,
            input=x,
            target=y,
            digits=digits,
            **look,
        )
        drawn = {"highlight": f"paths:{weight}"}
    elif steps or x or y or rate or carry or fixed_biases or diagram or part:
        if lines:
            raise SymnetError("a worked step has no numbered lines. Select by --part, --layer or --unit.")
        result = symnet.worked_step(
            own,
            x,
            y,
            notation,
            rate=rate or 0.1,
            loss=loss,
            carry=carry,
            digits=digits,
            fixed_biases=fixed_biases,
            max_units=max_units,
            highlight=highlight or None,
            **look,
        )
        if part or layer or unit:
            result = result.select(
                part, layer=pieces.counted(layer, "--layer"), unit=pieces.counted(unit, "--unit")
            )
        drawn = {"weights": "gradients", "input": x, "target": y, "loss": loss}
    else:
        look |= {"highlight": highlight or None, "width": width or 33}
        result = symnet.backprop(own, form, notation, loss=loss, max_units=max_units, **look)
        result = pieces.chosen(result, layer, unit, lines)
    with wording(None, decimal_comma):
        if diagram:
            symnet.diagram(own, notation=notation, color=color, theme=theme, **drawn).save(diagram)
        pieces.Delivery(format, output, transparent, environment, label, reveal_by or reveal).of(result)


def batch(
    net: o.Net,
    data: Annotated[
        str | None, Option(metavar="FILE|NAME", help="Work the first rows of a CSV file or a data set.")
    ] = None,
    batch_size: Annotated[int, Option(metavar="N", help="How many rows that is, at most.")] = 4,
    columns: o.Columns = None,
    target_column: o.TargetColumn = None,
    one_hot: o.OneHot = None,
    drop_missing: o.DropMissing = False,
    encoding: o.Encoding = None,
    loss: o.Loss = "half_squared",
    format: pieces.Format = None,
    notation: o.Notation = None,
    activations: o.Activations = None,
    digits: o.Digits = 4,
    width: o.Width = None,
    seed: Annotated[int | None, Option(metavar="N", help="For any missing weights, and for masks.")] = None,
    environment: pieces.Environment = None,
    label: pieces.Label = None,
    reveal: pieces.Reveal = False,
    output: pieces.Output = None,
    transparent: o.Transparent = False,
    decimal_comma: o.DecimalComma = False,
) -> None:
    """Print both passes of a batch in matrices, as in training, or work a small batch through."""
    from symnet.api.training import needs_classes

    own = o.network(net, activations, seed)
    x = y = None
    if data is not None:
        asked = o.request(columns, target_column, one_hot, drop_missing, encoding)
        found = o.data(data, own, replace(asked, classes=needs_classes("gradient", loss)))
        first = whole(batch_size, "--batch-size", 1)
        own, x, y = found.network, found.x.first_rows(first), found.y and found.y.first_rows(first)
    with wording(None, decimal_comma):
        result = symnet.batch_pass(own, x, y, notation, loss=loss, seed=seed or 0, digits=digits, width=width)
        pieces.Delivery(format, output, transparent, environment, label, reveal).of(result)


COMMANDS: dict[str, Callable[..., None]] = {"backprop": backprop, "batch": batch}
