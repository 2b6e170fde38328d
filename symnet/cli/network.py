"""Commands on one network: its equations, figures and numbers."""

import csv
import json
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import symnet
from symnet.cli import options as o
from symnet.cli import pieces
from symnet.cli.startup import numpy_postponed
from symnet.formats.words import wording
from symnet.model.errors import SymnetError


def equations(
    net: o.Net,
    form: Annotated[
        str,
        Option(
            metavar="scalar|expanded|index|matrix|compact|augmented|general",
            help="How the equations are written.",
        ),
    ] = "scalar",
    format: pieces.Format = None,
    notation: o.Notation = None,
    activations: o.Activations = None,
    values: Annotated[bool, Option("--values", help="Show the weights as numbers.")] = False,
    shapes: Annotated[bool, Option("--shapes", help="Add the shape of each matrix.")] = False,
    highlight: o.Highlight = None,
    color: o.Color = None,
    theme: o.Theme = "default",
    digits: o.Digits = 4,
    max_units: o.MaxUnits = 8,
    width: o.Width = None,
    seed: o.Seed = None,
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
    """Print the forward equations."""
    with numpy_postponed():  # symbols alone need none
        import_module("symnet.api.models")
        import_module("symnet.api.equations")

    found = symnet.equations(
        o.network(net, activations, seed),
        form,
        notation,
        values=values,
        shapes=shapes,
        highlight=highlight or None,
        color=color,
        theme=theme,
        digits=digits,
        max_units=max_units,
        width=width or 33,
    )
    with wording(None, decimal_comma):
        pieces.Delivery(format, output, transparent, environment, label, reveal_by or reveal).of(
            pieces.chosen(found, layer, unit, lines)
        )


def diagram(
    net: o.Net,
    output: o.File,
    kind: Annotated[
        str,
        Option(
            metavar="network|neuron|general|blocks|field|computation|window|shared|messages|attention|flow",
            help="What to draw.",
        ),
    ] = "network",
    weights: Annotated[
        str, Option(metavar="auto|none|symbols|values|matrices|gradients", help="The labels of the edges.")
    ] = "auto",
    notation: o.Notation = None,
    activations: o.Activations = None,
    input: o.Input = None,
    target: o.Target = None,
    loss: o.Loss = "half_squared",
    highlight: o.Highlight = None,
    color: o.Color = None,
    theme: o.Theme = "default",
    direction: Annotated[str, Option(metavar="right|up", help="Where the outputs lie.")] = "right",
    biases: Annotated[bool, Option(help='Draw the "1" nodes.')] = True,
    captions: Annotated[bool, Option(help="Name each layer.")] = True,
    glyphs: Annotated[bool, Option(help="Draw the activation in each unit.")] = True,
    signs: Annotated[bool | None, Option(help="Colour edges by sign and widen them by size.")] = None,
    standalone: Annotated[bool, Option("--standalone", help="Wrap TikZ in a whole document.")] = False,
    digits: Annotated[int, Option(metavar="N", help="Decimals of the numbers.")] = 2,
    max_units: o.MaxUnits = 8,
    seed: o.Seed = None,
    layer: Annotated[int | None, Option(metavar="N", help="Only this layer, with its sources.")] = None,
    width: Annotated[
        str | None, Option(metavar="LENGTH", help="Such as 10cm; what has no room is left out.")
    ] = None,
    height: Annotated[
        str | None, Option(metavar="LENGTH", help="With a width: the most that it may have.")
    ] = None,
    reveal: Annotated[
        bool, Option("--reveal", help="Add Beamer overlays to TikZ, or pages to a PDF.")
    ] = False,
    reveal_by: Annotated[
        str | None, Option(metavar="layer|unit|backward", help="What each step adds.")
    ] = None,
    transparent: o.Transparent = False,
    decimal_comma: o.DecimalComma = False,
) -> None:
    """Draw the network as .svg, .pdf, .png, .dot or .tex (TikZ)."""
    with wording(None, decimal_comma):
        figure = symnet.diagram(
            o.network(net, activations, seed),
            kind,
            notation,
            weights=weights,
            input=o.numbers(input),
            target=o.numbers(target),
            loss=loss,
            highlight=highlight or None,
            color=color,
            theme=theme,
            direction=direction,
            biases=biases,
            captions=captions,
            glyphs=glyphs,
            signs=signs,
            digits=digits,
            max_units=max_units,
            layer=layer,
            width=width,
            height=height,
        )
        written = figure.save(
            output, standalone=standalone, reveal=reveal_by or reveal, transparent=transparent
        )
    print(f"Wrote {written}")


def plot(
    kind: Annotated[str, Argument(metavar="KIND", help="A plot from 'symnet list'.")],
    output: o.File,
    net: Annotated[
        str | None, Argument(metavar="NET", help="Sizes, a network file, or an example's name.")
    ] = None,
    data: o.Data = None,
    columns: o.Columns = None,
    target_column: o.TargetColumn = None,
    one_hot: o.OneHot = None,
    drop_missing: o.DropMissing = False,
    encoding: o.Encoding = None,
    interval: Annotated[
        str | None, Option(metavar="LOW,HIGH", help="The range of the inputs, such as -2,2.")
    ] = None,
    notation: o.Notation = None,
    activations: o.Activations = None,
    theme: o.Theme = "default",
    color: Annotated[
        str | None, Option(metavar="BY", help="Colour by unit, layer or path:LAYER,UNIT,SOURCE.")
    ] = None,
    compare: Annotated[
        str | None,
        Option(metavar="LIST", help="Optimisers, rates, schemes or penalties, such as sgd,adam:0.5."),
    ] = None,
    seed: o.Seed = None,
    transparent: o.Transparent = False,
    decimal_comma: o.DecimalComma = False,
) -> None:
    """Plot as .svg, .pdf or .png; the training plot also as .gif."""
    from symnet.api.plots import shows_classes

    own = None if net is None else o.network(net, activations, seed)
    asked = o.request(columns, target_column, one_hot, drop_missing, encoding)
    own, points = o.points(data, own, replace(asked, classes=shows_classes(kind, own)))
    with wording(None, decimal_comma):
        figure = symnet.plot(
            kind,
            own,
            notation,
            data=points,
            interval=o.numbers(interval),
            theme=theme,
            color=color,
            compare=compare,
        )
        print(f"Wrote {figure.save(output, transparent=transparent)}")


def evaluate(
    net: o.Net,
    input: o.Input = None,
    data: o.Data = None,
    columns: o.Columns = None,
    target_column: o.TargetColumn = None,
    one_hot: o.OneHot = None,
    drop_missing: o.DropMissing = False,
    encoding: o.Encoding = None,
    steps: Annotated[bool, Option("--steps", help="Show each unit as formula, numbers and result.")] = False,
    format: o.Format = "text",
    as_json: o.Json = False,
    notation: o.Notation = None,
    activations: o.Activations = None,
    digits: o.Digits = 4,
    max_units: o.MaxUnits = 8,
    seed: o.Seed = None,
    decimal_comma: o.DecimalComma = False,
) -> None:
    """Compute the output for one input, or for each row of a file."""
    from symnet.api.numbers import classes_named, output_line, outputs_of
    from symnet.model.network import example_of, one_input, require_numbers

    own = o.network(net, activations, seed)
    require_numbers(own)
    if data is not None and (input is not None or steps):
        raise SymnetError(
            "--data takes many rows, and --input and --steps are for one. Use one or the other."
        )
    if decimal_comma and (as_json or data is not None):
        raise SymnetError("--json and --data print numbers for programs. Leave out --decimal-comma.")
    if steps and as_json:
        raise SymnetError("--steps prints a calculation, and --json the output alone. Use one or the other.")
    if data is not None:
        request = replace(o.request(columns, target_column, one_hot, drop_missing, encoding), targets=False)
        inputs = o.data(data, own, request).x
        rows = outputs_of(own, inputs)
        names = classes_named(own, rows)
        if as_json:
            found = {"input": inputs.floats.tolist(), "output": rows}
            print(json.dumps(found if names is None else {**found, "class": names}))
        else:
            _print_table(rows, names)
        return
    x = example_of(own) if input is None else one_input(o.numbers(input), own.shapes[0], "--input")
    if x is None:
        raise SymnetError(
            "there is no input. Give one with --input, such as --input 15,43, or a file with --data."
        )
    with wording(None, decimal_comma):
        worked = symnet.evaluate(own, x, notation, digits=digits, max_units=max_units)
        if as_json:
            print(json.dumps({"input": x.floats.tolist(), "output": list(map(float, worked.output))}))
        elif steps:
            o.show(worked, format)
        else:
            o.show(output_line(own, worked, notation, digits), format)


def _print_table(rows: list[list[float]], names: list[str] | None) -> None:
    """An apostrophe keeps a spreadsheet from taking a name for a formula."""
    table = csv.writer(sys.stdout, lineterminator="\n")
    for n, row in enumerate(rows):
        name = [re.sub(r"^(?=[=+@-])(?![+-]?[\d.]+$)", "'", names[n].strip())] if names else []
        table.writerow([*(f"{value:.15g}" for value in row), *name])


def init(
    net: o.Net,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The .toml file to write.")],
    activations: o.Activations = None,
    notation: o.Notation = None,
    seed: o.Seed = None,
    force: o.Force = False,
) -> None:
    """Write a commented network file to edit."""
    from symnet.model.network import with_notation
    from symnet.typeset.notation import load_notation

    own = o.network(net, activations, seed)
    if notation is not None:
        load_notation(notation)
        own = with_notation(own, notation)
    o.refuse_overwriting(output, force)
    symnet.save(own, output)
    print(f"Wrote {output}")


def listing() -> None:
    """List the examples, notations, activations, themes, plots, data sets, questions and lessons."""
    from symnet.api.catalogue import catalogue

    for heading, entries in catalogue().items():
        print(f"{heading}:")
        for name, text in entries.items():
            print(f"  {name:<22}{text}".rstrip())
        print()


COMMANDS: dict[str, Callable[..., None]] = {
    "equations": equations,
    "diagram": diagram,
    "plot": plot,
    "eval": evaluate,
    "init": init,
    "list": listing,
}
