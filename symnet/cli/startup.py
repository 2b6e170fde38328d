"""What lets ``symnet equations``, ``build`` and ``check`` start quickly: they load only what they must."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, get_type_hints


def simple_arguments(command: Callable[..., None], words: list[str]) -> dict[str, Any] | None:
    """The arguments of ``NET --flag --option word``. None for any other line, which is Typer's to read.

    Typer imports pydantic to read even one word, which takes a quarter as long as importing SymPy.
    """
    if not words or words[0].startswith("-"):
        return None
    types = {f"--{name}": kind for name, kind in get_type_hints(command).items() if name != "net"}
    arguments: dict[str, Any] = {"net": words[0]}
    remaining = words[1:]
    while remaining:
        option = remaining.pop(0)
        if option == "-o":
            option = "--output"
        name, kind = option.removeprefix("--"), types.get(option)
        if kind is bool:
            arguments[name] = True
        elif kind in (str, str | None) and remaining:
            arguments[name] = remaining.pop(0)
        elif kind is Path and remaining:
            arguments[name] = Path(remaining.pop(0))
        else:
            return None
    is_complete = "output" in arguments or types.get("--output") is not Path
    return arguments if is_complete else None


class _StandIn(ModuleType):
    """Imports the module of its name when something in it is first asked for.

    `importlib.util.LazyLoader` will not do: in Python 3.11, the next import statement sets it off.
    """

    def __getattr__(self, attribute: str) -> Any:
        self._withdraw()
        value = getattr(import_module(self.__name__), attribute)
        setattr(self, attribute, value)
        return value

    def _withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


@contextmanager
def numpy_postponed() -> Iterator[None]:
    """Inside, ``import numpy as np`` is free, and the first ``np.something`` does the importing.

    Code that is imported afterwards gets NumPy itself.
    """
    stand_in = _StandIn("numpy")
    sys.modules.setdefault("numpy", stand_in)
    try:
        yield
    finally:
        stand_in._withdraw()
