"""The options that commands share, and reading their values."""

import csv
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import symnet
from symnet.model.errors import SymnetError, choose

if TYPE_CHECKING:
    from symnet.formats.data import Data as Examples
    from symnet.formats.data import Request

FORMATS = ("text", "latex", "typst", "markdown")
_SUFFIXES = {"tex": "latex", "md": "markdown"}
LOSSES = "squared|half_squared|binary_cross_entropy|cross_entropy"

Net = Annotated[
    str,
    Argument(
        metavar="NET", help="Sizes such as 1-3-3-1, a network file, an .onnx file, or an example's name."
    ),
]
Activations = Annotated[
    str | None, Option(metavar="NAMES", help="One for each layer, such as relu,elu:0.5,linear.")
]
Seed = Annotated[int | None, Option(metavar="N", help="Draw any missing weights with this seed.")]
Notation = Annotated[
    str | None, Option(metavar="NAME|FILE", help="A name from 'symnet list', or a notation file.")
]
Theme = Annotated[str, Option(metavar="default|greyscale|dark|FILE", help="The colours.")]
Format = Annotated[str, Option("--format", metavar="|".join(FORMATS), help="What to print it as.")]
Digits = Annotated[int, Option(metavar="N", help="Significant digits of rounded numbers.")]
MaxUnits = Annotated[int, Option(metavar="N", help="Wider layers get dots.")]
Width = Annotated[str | None, Option(metavar="EMS|LENGTH", help="Where lines break: 33 ems, or such as 6cm.")]
Input = Annotated[str | None, Option("--input", metavar="NUMBERS", help="One input, such as 15,43.")]
Target = Annotated[
    str | None,
    Option(metavar="NUMBERS|CLASS", help="The output wanted for it, or a class: its label or its index."),
]
Loss = Annotated[str, Option(metavar=LOSSES, help="The loss of one example.")]
Reduction = Annotated[str, Option(metavar="sum|mean", help="How the examples' losses are combined.")]
FixedBiases = Annotated[bool, Option("--fixed-biases", help="Do not update the biases.")]
Highlight = Annotated[
    list[str] | None,
    Option(
        metavar="KIND:PLACE",
        help="layer:LAYER, unit:LAYER,UNIT, weight:LAYER,UNIT,SOURCE or paths:LAYER,UNIT,SOURCE. Repeatable.",
    ),
]
Color = Annotated[
    str | None,
    Option(metavar="layer|unit[:LAYER]|path:LAYER,UNIT,SOURCE", help="Give each of these its own colour."),
]
Transparent = Annotated[bool, Option("--transparent", help="Give the picture no background.")]
DecimalComma = Annotated[bool, Option("--decimal-comma", help="Print 0,5 for 0.5, and (0,5; 1) for a list.")]
Data = Annotated[
    str | None, Option(metavar="FILE|NAME", help="A CSV file, or a data set from 'symnet list'.")
]
Columns = Annotated[
    str | None, Option(metavar="COLS", help="The file's columns to use, in order: inputs, then targets.")
]
TargetColumn = Annotated[
    str | None, Option(metavar="COLS", help="The target's column, by name or number; the last unless given.")
]
OneHot = Annotated[
    str | None, Option(metavar="COLS", help="Columns of categories, to encode with an input for each.")
]
DropMissing = Annotated[bool, Option("--drop-missing", help="Leave out the rows with missing values.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The file's encoding, such as cp1252 or utf-16; else UTF-8.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[
    bool, Option("--force", help="Overwrite files that were edited or that symnet did not write.")
]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
File = Annotated[
    Path, Option("--output", "-o", metavar="FILE", help="The file to write; its suffix picks the format.")
]


def network(source: str, activations: str | None, seed: int | None = None) -> "symnet.Network":
    from symnet.model.network import changed, completed

    net = symnet.load(source)
    if activations is not None:
        net = changed(net, activations)
    if seed is not None:
        net = completed(net, seed)
    return net


def numbers(text: str | None) -> list[str] | None:
    """``15,43``, ``15 43`` or ``[15, 43]``. With semicolons between them, commas are decimal."""
    if text is None:
        return None
    bare = text.strip().strip("()[]").strip()
    if ";" in bare:
        return [part.replace(",", ".") for part in bare.split(";")]
    return re.split(r"\s*,\s*|\s+", bare)


def show(result: Any, format: str) -> None:
    """A result has a method for each format."""
    chosen = choose(_SUFFIXES.get(format, format), FORMATS, "format")
    print(getattr(result, chosen)())


def names(text: str | None) -> list[str]:
    """``a,b``. A name that holds a comma stands in double quotes."""
    if not text:
        return []
    one_line = " ".join(text.split())
    (cells,) = csv.reader([one_line], skipinitialspace=True)
    return [name.strip() for name in cells]


def data(source: str, net: "symnet.Network", request: "Request") -> "Examples":
    """Exact inputs and targets, from a file or a shipped data set."""
    from symnet.formats.data import Data as Examples
    from symnet.formats.data import read_data
    from symnet.model.numbers import Numbers

    if is_file(source):
        found = read_data(Path(source), net, request)
        for note in found.notes:
            print(note, file=sys.stderr)
        return found
    x, y = symnet.dataset(source)
    refuse_file_options(request, f"'{source}' is a data set")
    if x.shape[1] != net.sizes[0]:
        raise SymnetError(
            f"the data set '{source}' has {x.shape[1]} inputs, and the network {net.sizes[0]}. "
            "Make them equal."
        )
    return Examples(Numbers(x), Numbers(y), net)


def request(
    columns: str | None,
    target_column: str | None,
    one_hot: str | None,
    drop_missing: bool,
    encoding: str | None,
) -> "Request":
    from symnet.formats.data import Request

    return Request(
        columns=names(columns),
        target_columns=names(target_column),
        one_hot=names(one_hot),
        drop_missing=drop_missing,
        encoding=encoding,
    )


def points(source: str | None, net: "symnet.Network | None", asked: "Request") -> tuple[Any, Any]:
    """The network with a file's names, and its inputs and targets. The name of a data set stays a name."""
    if source and net and is_file(source):
        found = data(source, net, asked)
        return found.network, (found.x, found.y)
    refuse_file_options(asked, "none is read")
    return net, source


def refuse_file_options(request: "Request", reason: str) -> None:
    if request.target_columns or request.one_hot:
        raise SymnetError(f"--target-column and --one-hot are for a file, and {reason}. Leave them out.")


def refuse_overwriting(output: Path, force: bool) -> None:
    if output.is_file() and not force:
        raise SymnetError(f"{output} exists. Choose another name, or overwrite it with --force.")


def is_file(source: str) -> bool:
    return not source.isalpha() or Path(source).is_file()


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal. Elsewhere a line every few seconds, so that short runs stay silent."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Starting")
            yield lambda what, done, total: bar.update(task, description=what, completed=done, total=total)
        return
    last = time.monotonic()

    def report(what: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > 4:
            last = time.monotonic()
            print(f"{what}: {done:,} of {total:,}", file=sys.stderr)

    yield report
