"""The words of documents and figures: the shipped ones, or a lecturer's own while `wording` is open.

A key such as "deep.layers.title" is the entry `title` of the table `[layers]` in words/deep.toml.
"""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from symnet.formats import shipped
from symnet.formats.files import parse_toml, read_text
from symnet.model.errors import SymnetError, SymnetWarning, brief, choose, nearest, place

MARKUP = re.compile(r"(\{\w+(?:\|[^{}]*)?\}|\*[^*{}]+\*|`[^`]+`)")
_SLOT = re.compile(r"\{(\w+)(\|?)")
_STRAY = re.compile(r"[{}*`]")
_MATHEMATICS = re.compile(r"[=<>≤≥≈≠←→∂]|\$[^$]+\$|\\[A-Za-z(\[]+")
_LANGUAGE = "common.language"


@dataclass(frozen=True)
class Entry:
    text: str
    file: Path
    path: tuple[str, ...]  # its tables, and its own name

    @property
    def slots(self) -> set[str]:
        """Each as it opens: "{n" prints a value, and "{n|" chooses by it."""
        return {found[0] for found in _SLOT.finditer(self.text)}

    def where(self, snippet: str = "") -> str:
        source, at = read_text(self.file), 0
        for name in self.path:
            opening = re.compile(rf"""(?m)(^[ \t]*\[?|[.{{,]) *["']?{re.escape(name)}(?=["']? *[=.\]])""")
            if found := opening.search(source, at):
                at = found.end()
        at = max(at, source.find(snippet, at))
        return f"{self.file}, line {len(source[: at + 1].splitlines())}"

    def refuse(self, snippet: str, problem: str) -> NoReturn:
        raise SymnetError(f"{self.where(snippet)}: {problem}")


@dataclass(frozen=True)
class _Wording:
    own: Mapping[str, Entry] = field(default_factory=dict)
    decimal_comma: bool = False


_CURRENT: ContextVar[_Wording | None] = ContextVar("wording", default=None)


def _entries(file: Path, table: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[Entry]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _entries(file, value, (*path, name))
        elif isinstance(value, str):
            yield Entry(value, file, (*path, name))
        elif (*path, name) != ("format",):
            Entry("", file, (*path, name)).refuse("", f"{name} is {brief(value)}. Give text in quotes.")


def _read(file: Path) -> dict[str, Entry]:
    with place(str(file)):
        table = parse_toml(read_text(file), None)
    return {".".join(entry.path).lower(): entry for entry in _entries(file, table)}


@cache
def _shipped(name: str) -> dict[str, Entry]:
    return _read(shipped.locate(name, "word"))


def _require_sound(entry: Entry, original: Entry) -> None:
    bare = MARKUP.sub(lambda found: " " * len(found[0]), entry.text)
    if stray := _STRAY.search(bare):
        near = entry.text[stray.start() :].partition("\n")[0][:20]
        entry.refuse(
            near, f"the {stray[0]} in {brief(near)} has no partner. Write {{name}}, *term* or `code`."
        )
    if formula := _MATHEMATICS.search(entry.text):
        entry.refuse(
            formula[0],
            f"{brief(formula[0])} would be mathematics that nothing has checked. "
            "Say it in words, or name a formula of the lesson in braces.",
        )
    known = sorted(f"{slot}…}}" if slot.endswith("|") else f"{slot}}}" for slot in original.slots)
    for slot in sorted(entry.slots - original.slots):
        if not (slot.endswith("|") and slot[:-1] in original.slots):
            entry.refuse(
                slot,
                f"there is no {slot}}} here.{nearest(slot, known)} "
                f"This entry has {', '.join(known) or 'no names in braces'}.",
            )
    for slot in sorted(original.slots - entry.slots):
        if not slot.endswith("|"):
            message = f"{entry.where()}: {slot}}} is left out, so it is not printed."
            warnings.warn(message, SymnetWarning, stacklevel=2)


def _own_entries(folder: Path) -> dict[str, Entry]:
    own = {}
    for file in sorted(folder.glob("[!.~]*.[Tt][Oo][Mm][Ll]")):
        with place(str(file)):
            name = choose(file.stem, shipped.names("word"), "file of words")
        for key, entry in _read(file).items():
            if key not in _shipped(name):
                entry.refuse(
                    "", f"unknown entry {brief(key)}.{nearest(key, _shipped(name))} See: symnet templates"
                )
            _require_sound(entry, _shipped(name)[key])
            own[f"{name}.{key}"] = entry
    if (language := own.get(_LANGUAGE)) and not re.fullmatch("[A-Za-z]{2,3}", language.text):
        language.refuse("", f'the language is {brief(language.text)}. Give its ISO 639 code, such as "de".')
    return own


@contextmanager
def wording(templates: Path | None, decimal_comma: bool = False) -> Iterator[None]:
    """Every file in the lecturer's folder `words` is checked first. What it lacks is as shipped."""
    own = {}
    if templates is not None:
        own = _own_entries(templates if templates.name == "words" else templates / "words")
    token = _CURRENT.set(_Wording(own, decimal_comma))
    try:
        yield
    finally:
        _CURRENT.reset(token)


def has_decimal_comma() -> bool:
    return (_CURRENT.get() or _Wording()).decimal_comma


def entry_for(key: str) -> Entry:
    name, _, rest = key.partition(".")
    return (_CURRENT.get() or _Wording()).own.get(key) or _shipped(name)[rest]


def as_shipped(key: str) -> str:
    """For what no wording changes, such as verify.py."""
    name, _, rest = key.partition(".")
    return _shipped(name)[rest].text


def chosen(forms: str, number: int) -> str:
    """The forms are for 1, 2, … and the last is for any other number. True counts as 1.

    >>> chosen("unit|units", 1), chosen("unit|units", 0), chosen("a|b|c", 2)
    ('unit', 'units', 'b')
    """
    options = forms.split("|")
    return options[number - 1] if 1 <= number < len(options) else options[-1]


def phrase(key: str, **values: str | int) -> str:
    """Plain text, such as the label of a figure."""
    entry = entry_for(key)

    def filled(found: re.Match[str]) -> str:
        if not found[0].startswith("{"):
            return found[0][1:-1]
        name, bar, forms = found[0][1:-1].partition("|")
        value = values[name]
        if not bar:
            return str(value)
        if not isinstance(value, int):
            entry.refuse(found[0], f"{{{name}}} is no number, so it cannot choose a form. Write {{{name}}}.")
        return chosen(forms, value)

    return MARKUP.sub(filled, " ".join(entry.text.split()))
