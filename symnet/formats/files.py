"""Finding, reading and writing files, with errors that a user can act on."""

import os
import tempfile
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from symnet.model.errors import SymnetError, TooLarge, brief, choose

PathLike = str | os.PathLike[str]
MAX_FILE_BYTES = 512 * 2**20
FORMAT = 1


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not str(path) or "\0" in str(path):
        raise SymnetError(f"{brief(path)} is not a path. Give a file or folder name.")
    return Path(path)


@contextmanager
def opened(path: Path, encoding: str | None, remedy: str) -> Iterator[TextIO]:
    """A file to read as text, UTF-8 unless given. `remedy` says what to do if it is in another encoding."""
    try:
        "0".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise SymnetError(f"unknown encoding {brief(encoding)}. Give one such as cp1252 or utf-16.") from None
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLarge(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
        with path.open(encoding=encoding or "utf-8-sig") as file:
            yield file
    except UnicodeError:
        raise SymnetError(f"the file is not {encoding or 'UTF-8'} text. {remedy}") from None
    except OSError as error:
        raise SymnetError(f"cannot read the file ({error.strerror}). Check the path.") from None


def read_text(path: Path) -> str:
    with opened(path, None, "Save it again with the encoding UTF-8.") as file:
        return file.read()


def known_keys(table: object, keys: Iterable[str]) -> dict[str, Any]:
    """The table with its keys spelled as in `keys`. Any other key is an error."""
    if not isinstance(table, dict):
        raise SymnetError(f"{brief(table)} is not a table. Give keys with values: {', '.join(keys)}.")
    found = {choose(key, keys, "key"): value for key, value in table.items()}
    if len(found) < len(table):
        raise SymnetError(f"a key stands twice among {', '.join(table)}. Remove one.")
    return found


def parse_toml(text: str, keys: Iterable[str] | None, newest: int = FORMAT) -> dict[str, Any]:
    """The keys of a file in any format up to `newest`. With None, the caller checks them."""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SymnetError(
            f'not valid TOML: {error}. Write key = value, with text and fractions in quotes: "relu", "1/6".'
        ) from None
    version = next((value for key, value in table.items() if key.lower() == "format"), FORMAT)
    if type(version) is not int or not FORMAT <= version <= newest:
        remedy = f"Write format = {newest if version == str(newest) else FORMAT}"
        if type(version) is int and version > newest:
            remedy = "Upgrade symnet"
        readable = f"format {FORMAT}" if newest == FORMAT else f"formats {FORMAT} to {newest}"
        raise SymnetError(
            f"the file has format {brief(version)}, and this symnet reads {readable}. {remedy}."
        )
    return table if keys is None else known_keys(table, ["format", *keys])


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its place, then move them all in. A failure leaves earlier files whole."""
    staged: list[tuple[Path, Path]] = []
    umask = os.umask(0)
    os.umask(umask)
    try:
        for path, content in files.items():
            if path.is_dir():
                raise SymnetError(f"{path}: a folder has this name. Move it, or choose another place.")
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and not path.is_file():  # such as /dev/stdout, which must stay what it is
                path.write_bytes(content)
                continue
            target = path.resolve()
            with tempfile.NamedTemporaryFile(dir=target.parent, prefix=".symnet-", delete=False) as scratch:
                staged.append((Path(scratch.name), target))
                scratch.write(content)
            os.chmod(scratch.name, target.stat().st_mode if target.exists() else 0o666 & ~umask)
        for scratch_path, path in staged:
            scratch_path.replace(path)
    except OSError as error:
        raise SymnetError(
            f"cannot write {path} ({error.strerror}). Choose a folder that you can write to."
        ) from None
    finally:
        for scratch_path, _ in staged:
            scratch_path.unlink(missing_ok=True)
