"""The command line: parse arguments, call the library, print."""

import gc
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand

from symnet.cli import documents, learning, marking, network, proofreading, shapes, training
from symnet.cli.startup import simple_arguments
from symnet.model.errors import CheckFailed, SymnetError, SymnetWarning

COMMANDS = {
    **documents.COMMANDS,
    **network.COMMANDS,
    **marking.COMMANDS,
    **proofreading.COMMANDS,
    **shapes.COMMANDS,
    **learning.COMMANDS,
    **training.COMMANDS,
}


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """As Typer does, but an argument has only its name, where Typer adds ``<str>``."""
        arguments, options = [], []
        for parameter in self.get_params(ctx):
            if isinstance(parameter, TyperArgument):
                arguments.append((parameter.metavar, parameter.help))
            else:
                options.append(parameter.get_help_record(ctx))
        if arguments:
            with formatter.section("Arguments"):
                formatter.write_dl(arguments)
        with formatter.section("Options"):
            formatter.write_dl(options)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import PackageNotFoundError, version

        try:
            print(f"symnet {version('symnet')}")
        except PackageNotFoundError:
            print("symnet, run from its source without being installed")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    pass


def _app(arguments: list[str]) -> typer.Typer:
    """With only the command that is called, if one is: Typer takes a while to set each up."""
    app = typer.Typer(
        help="Define a neural network once; get its lecture equations, its diagram and checked NumPy.\n\n"
        "NET is sizes (1-3-3-1), a network file, an .onnx file, or an example's name. Start with: "
        "symnet build mlp -o out",
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    names = list(COMMANDS)
    if arguments and arguments[0] in COMMANDS:
        names = [arguments[0]]
    for name in names:
        app.command(name, cls=_Command)(COMMANDS[name])
    return app


def _call(arguments: list[str]) -> None:
    name, *words = arguments or [""]
    if name in ("equations", "build") and (simple := simple_arguments(COMMANDS[name], words)):
        COMMANDS[name](**simple)
    elif name == "check" and words and not any(word.startswith("-") for word in words):
        COMMANDS[name](list(map(Path, words)))
    else:
        _app(arguments)(arguments, prog_name="symnet")


def run(arguments: list[str]) -> int:
    """The exit status: 0 done, 1 a verification failed, 2 bad input."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SymnetWarning)
        try:
            _call(arguments)
        except SymnetError as error:
            print(f"symnet: {error}", file=sys.stderr)
            return 1 if isinstance(error, CheckFailed) else 2
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:  # the reader has seen enough, as `head` does
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except SystemExit as stop:
            return int(stop.code or 0)
        finally:
            for message in dict.fromkeys(str(warning.message) for warning in caught):
                print(f"symnet: warning: {message}", file=sys.stderr)
    return 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Imports make some 200,000 objects that live to the end. Collecting among them is a third of a short run.
    gc.set_threshold(500_000)
    sys.setswitchinterval(0.0005)  # a thread that waits on Typst needs only a moment to start its next figure
    status = run(sys.argv[1:])
    gc.freeze()  # nor are they collected at exit
    sys.exit(status)
