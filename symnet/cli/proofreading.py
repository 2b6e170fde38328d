"""The command that proofreads notes."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import symnet
from symnet.cli.startup import numpy_postponed


def check(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="LaTeX, Markdown or notebook files.")],
    why: Annotated[bool, Option("--why", help="Say why each other equation was not judged.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Proofread anyone's notes: test their equations against their own definitions."""
    with numpy_postponed():
        import_module("symnet.api.proofreading")

    report = symnet.check(*files)
    if as_json:
        import json

        print(json.dumps(report.to_dict(), indent=2, ensure_ascii=False))
    else:
        print(*report.unjudged if why else (), report, sep="\n")
    if report.findings:
        raise SystemExit(1)


COMMANDS: dict[str, Callable[..., None]] = {"check": check}
