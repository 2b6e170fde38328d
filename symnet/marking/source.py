"""Running a .py file, or the code of a notebook, as a module."""

import json
import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

SUFFIXES = (".py", ".ipynb")
MAX_BYTES = 64 * 2**20
_MAX_MESSAGE = 200
_MAGIC_LINE = re.compile(r"(?m)^([ \t]*)(?:%(?:time|timeit) +(?!-)(.*)|[%!?].*|[\w.]+\?\??\s*)$")
_PYTHON_CELL = re.compile(r"%%(time|timeit|capture|prun)\b")


class NotLoaded(Exception):
    """Why a file does not run. With `is_ours`, the cause may lie with this computer."""

    def __init__(self, reason: str, is_ours: bool = False) -> None:
        super().__init__(reason, is_ours)
        self.reason, self.is_ours = reason, is_ours


@dataclass(frozen=True)
class Loaded:
    module: ModuleType
    notes: list[str]


def quoted(text: str) -> str:
    """Someone's text as one short, printable line that is the same in every run."""
    line = " ".join(re.sub(r" at 0x[0-9a-fA-F]+", "", text[: 10 * _MAX_MESSAGE]).split())
    line = "".join(c if c.isprintable() else "?" for c in line)
    return line if len(line) <= _MAX_MESSAGE else line[: _MAX_MESSAGE - 1] + "…"


def places_of(error: BaseException, file: str = "") -> list[tuple[str, int | None]]:
    """The lines of a file through which the error came, from the outermost; a notebook's with their cells."""
    every = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__))
    return [(name, line) for name, line in every if name.startswith(file)]


def described(error: BaseException, file: str) -> str:
    """``NameError at line 3: name 'x' is not defined``, with the last line of `file` that was reached."""
    places = places_of(error, file)
    try:
        message = str(error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(file):
        places, message = [(error.filename or "", error.lineno)], error.msg
    if isinstance(error, SystemExit):
        message = "it ends the program"
    where = ""
    if places and places[-1][1]:
        name, line = places[-1]
        where = f" at line {line}{name.removeprefix(file)}"
    message = message.replace(f"{Path(file).absolute().parent}/", "")
    return quoted(f"{type(error).__name__}{where}: {message}".rstrip(": ."))


def _cells(content: bytes) -> list[tuple[int, str]]:
    """The code cells, each with its number among all cells."""
    try:
        cells = enumerate(json.loads(content)["cells"], 1)
        return [(n, "".join(cell["source"])) for n, cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise NotLoaded("it is not a notebook in Jupyter's format 4. Save it again from Jupyter") from None


def _without_magics(cell: str) -> str:
    if cell.lstrip().startswith("%%") and not _PYTHON_CELL.match(cell.lstrip()):
        return ""
    try:
        compile(cell, "", "exec")
    except SyntaxError:
        return _MAGIC_LINE.sub(lambda line: line[1] + (line[2] or "pass"), cell)
    return cell


def _run_notebook(content: bytes, file: str, module: ModuleType) -> list[str]:
    """As in Jupyter, a cell that fails does not stop the next from being run."""
    notes = []
    vars(module)["display"] = lambda *_, **__: None
    for number, cell in _cells(content):
        try:
            exec(compile(_without_magics(cell), f"{file} of cell {number}", "exec"), vars(module))
        except Exception as error:
            notes.append(f"Cell {number} did not run to its end: {described(error, file)}.")
    return notes


def load(path: Path, name: str = "submission") -> Loaded:
    """Its name is not ``__main__``, so what stands behind that test is not run."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise NotLoaded(f"it is larger than the limit of {MAX_BYTES >> 20} MB", is_ours=True)
        content = path.read_bytes()
    except OSError as error:
        raise NotLoaded(f"it cannot be read ({error.strerror})", is_ours=True) from None
    module = sys.modules[f"_{name}"] = ModuleType(f"_{name}")  # dataclasses look their module up
    module.__file__ = file = str(path)
    try:
        if path.suffix.lower() == ".ipynb":
            return Loaded(module, _run_notebook(content, file, module))
        exec(compile(content, file, "exec"), vars(module))
    except NotLoaded:
        raise
    except (Exception, SystemExit) as error:
        raise NotLoaded(described(error, file), isinstance(error, ModuleNotFoundError)) from None
    return Loaded(module, [])
