"""Commands that check: a network against its equations, and someone's code against the network."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import symnet
from symnet.cli import options as o
from symnet.model.errors import SymnetError

if TYPE_CHECKING:
    from symnet.marking.program import Submission

Loss = Annotated[str | None, Option(metavar=f"{o.LOSSES}|any", help="The loss of the gradients.")]
Reduction = Annotated[
    str,
    Option(
        metavar="sum|mean|mean_all|mean_outputs",
        help="The sum or mean over examples; the mean over examples and outputs, or over outputs alone.",
    ),
]
Convention = Annotated[
    str | None,
    Option(
        metavar="WORDS",
        help="Accept only examples as rows, columns or single, and matrices units-first or inputs-first.",
    ),
]
Seed = Annotated[int | None, Option(metavar="N", help="For the test inputs, and any missing weights.")]


def _files(forward: str | None, gradients: str | None) -> list["Submission"]:
    """From FILE.py:NAME. The file is the user's own program, and running it is what they ask for."""
    from symnet.marking.names import Part
    from symnet.marking.program import Submission

    names: dict[Path, dict[Part, list[str]]] = {}
    for part, spec in zip(Part, (forward, gradients), strict=True):
        if spec is not None:
            file, _, name = spec.rpartition(":")
            if not Path(file).is_file():
                raise SymnetError(
                    f"'{spec}' names no function in a file. Write FILE.py:FUNCTION, and check the path."
                )
            names.setdefault(Path(file), {})[part] = [name]
    return [Submission(*each) for each in names.items()]


def verify(
    net: o.Net,
    against: Annotated[
        str | None, Option(metavar="FILE.py:F", help="Run and check your own f(X), or g(X, Y).")
    ] = None,
    against_gradients: Annotated[
        str | None, Option(metavar="FILE.py:G", help="Run and check your own g(X, Y).")
    ] = None,
    loss: Loss = None,
    reduction: Reduction = "sum",
    convention: Convention = None,
    as_json: o.Json = False,
    notation: o.Notation = None,
    activations: o.Activations = None,
    seed: Seed = None,
) -> None:
    """Check the compiled NumPy against the equations. Exits 1 on a mismatch."""
    from symnet.api.verification import report_on, with_own_checks

    # The user's code is compared with particular weights, so those are drawn only if a seed is given.
    own = o.network(net, activations, seed if against or against_gradients else None)
    files, search_path = _files(against, against_gradients), sys.path[:]
    sys.path[:0] = [str(file.path.parent) for file in files]
    try:
        with redirect_stdout(sys.stderr):  # whatever the user's code prints is no part of the result
            theirs = report_on(own, files, loss, reduction, convention, seed or 0)
    finally:
        sys.path[:] = search_path
    report = with_own_checks(own, theirs, loss, notation, seed or 0)
    print(json.dumps(report.to_dict(), indent=2) if as_json else report)
    raise typer.Exit(0 if report.ok else 1)


def mark(
    net: o.Net,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="The submissions: .py files and notebooks.")],
    forward: Annotated[
        str | None, Option(metavar="NAME", help="The forward function to mark, such as net.feedforward.")
    ] = None,
    gradients: Annotated[
        str | None, Option(metavar="NAME", help="The gradient function. With neither: both, by usual names.")
    ] = None,
    loss: Loss = "half_squared",
    reduction: Reduction = "sum",
    convention: Convention = None,
    adapter: Annotated[
        Path | None, Option(metavar="FILE.py", help="Your forward(code, X) and gradients(code, X, Y).")
    ] = None,
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="For loading a file, and for all calls of one function.")
    ] = 10,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="DIR", help="For marks.csv and the feedback; else FOLDER-marks, here."
        ),
    ] = None,
    force: o.Force = False,
    as_json: o.Json = False,
    activations: o.Activations = None,
    seed: Seed = None,
) -> None:
    """Mark a class's code. Each submission is run with your rights: this is no sandbox."""
    from symnet.formats.folder import check_writable

    own = o.network(net, activations, seed)
    output = check_writable(output or Path(f"{folder.resolve().name}-marks"))
    with o.progress() as progress:
        marks = symnet.mark(
            own,
            folder,
            forward=forward,
            gradients=gradients,
            loss=loss or "half_squared",
            reduction=reduction,
            convention=convention,
            adapter=adapter,
            timeout=timeout,
            seed=seed or 0,
            progress=progress,
        )
    print(json.dumps(marks.to_dict(), indent=2) if as_json else marks)
    marks.save(output, force=force)
    if not as_json:
        print(f"Wrote {output / 'marks.csv'}, and a text for each student in {output / 'feedback'}")


COMMANDS: dict[str, Callable[..., None]] = {"verify": verify, "mark": mark}
