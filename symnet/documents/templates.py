r"""Jinja with delimiters that LaTeX does not use: \VAR{…}, \BLOCK{…} and \#{…}."""

import traceback
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from symnet.formats import shipped
from symnet.formats.files import read_text
from symnet.model.errors import SymnetError, nearest, place


def shipped_folder() -> Path:
    return shipped.templates() / "documents"


def find(name: str, own_folder: Path | None) -> Path:
    """The lecturer's copy of a document template if there is one, else the shipped one."""
    if own_folder is not None and not own_folder.is_dir():
        raise SymnetError(f"{own_folder} is not a folder. Make one with: symnet templates -o {own_folder}")
    folders = [own_folder, own_folder / "documents"] if own_folder else []
    return next((folder / name for folder in folders if (folder / name).is_file()), shipped_folder() / name)


@lru_cache(maxsize=8)  # each variant of a sheet fills the same ones
def _compiled(source: str, folder: Path, finalize: Callable[[Any], Any] | None) -> jinja2.Template:
    environment = SandboxedEnvironment(
        block_start_string=r"\BLOCK{",
        block_end_string="}",
        variable_start_string=r"\VAR{",
        variable_end_string="}",
        comment_start_string=r"\#{",
        comment_end_string="}",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        loader=jinja2.FileSystemLoader(folder),
        cache_size=0,  # what it includes may have been edited since
        finalize=finalize and jinja2.pass_context(lambda _, value: finalize(value)),
    )
    return environment.from_string(source)


def fill(path: Path, variables: Mapping[str, Any], finalize: Callable[[Any], Any] | None = None) -> str:
    with place(str(path)):
        source = read_text(path)
        try:
            return _compiled(source, path.parent, finalize).render(variables)
        except Exception as error:  # a template is the lecturer's program: any fault in it is bad input
            frames = [
                f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == "<template>"
            ]
            message = str(getattr(error, "message", None) or error).rstrip(".") + "."
            if isinstance(error, jinja2.UndefinedError) and "'" in message:
                message += (
                    f"{nearest(message.split(chr(39))[1], variables)} A template sees: "
                    f"{', '.join(variables)}."
                )
            line = getattr(error, "lineno", None) or (frames[-1] if frames else "?")
            with place(f"line {line}"):
                raise (error if isinstance(error, SymnetError) else SymnetError(message)) from None
