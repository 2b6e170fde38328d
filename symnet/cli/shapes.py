"""The command that prints an architecture's table."""

import json
from collections.abc import Callable
from typing import Annotated

from typer import Option

import symnet
from symnet.cli import options as o
from symnet.cli import pieces
from symnet.model.errors import SymnetError


def shapes(
    net: o.Net,
    formulas: Annotated[bool, Option(help="Print the formula behind each number.")] = True,
    format: pieces.Format = None,
    output: pieces.Output = None,
    transparent: o.Transparent = False,
    as_json: o.Json = False,
) -> None:
    """Print each layer's output shape, parameters and receptive field."""
    if as_json and (format or output or transparent):
        raise SymnetError("--json prints numbers for programs. Leave out --format, -o and --transparent.")
    found = symnet.shapes(symnet.load(net), formulas=formulas)
    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
    else:
        pieces.Delivery(format, output, transparent, None, None, False).of(found)


COMMANDS: dict[str, Callable[..., None]] = {"shapes": shapes}
