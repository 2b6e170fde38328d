"""The shipped templates, and files that build on them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from symnet.formats.files import as_path, parse_toml, read_text
from symnet.model.errors import SymnetError, choose, place


def templates() -> Path:
    """Inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "_templates" if (package / "_templates").is_dir() else package.parent / "templates"


def names(kind: str) -> list[str]:
    """The shipped files of a kind: "network", "notation", "theme" or "word"."""
    return sorted(path.stem for path in (templates() / f"{kind}s").glob("*.toml"))


def is_path(name: object) -> bool:
    """A name with a suffix or a folder is a path. Any other is the name of something shipped."""
    return isinstance(name, os.PathLike) or (isinstance(name, str) and any(c in name for c in "./\\"))


def locate(name: Any, kind: str, folder: Path = Path()) -> Path:
    if is_path(name):
        return folder / as_path(name)
    return templates() / f"{kind}s" / f"{choose(name, names(kind), kind)}.toml"


def lineage(name: Any, kind: str, keys: Iterable[str]) -> list[tuple[str, dict[str, Any]]]:
    """A file and those it is `based_on`, the base first: each one's place in messages, and its table."""
    found: list[tuple[str, dict[str, Any]]] = []
    path = locate(name, kind)
    while True:
        with place(str(path)):
            table = parse_toml(read_text(path), ["based_on", *keys])
            found.insert(0, (str(path), table))
            if "based_on" not in table:
                return found
            if len(found) > 20:
                raise SymnetError("based_on leads in a circle. End it at a shipped file.")
            path = locate(table["based_on"], kind, path.parent)
