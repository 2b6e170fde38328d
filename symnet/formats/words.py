"""The words of documents and figures: the shipped ones, or a lecturer's own while `wording` is open.

A key such as "deep.layers.title" is the entry `title` of the table `[layers]` in words/deep.toml.
"""

import re
import tomllib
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
from symnet.formats.toml_lines import Key, Statement, leaves, statements
from symnet.model.errors import SymnetError, SymnetWarning, brief, choose, count, nearest, place

MARKUP = re.compile(r"(\{\w+(?:\|[^{}]*)?\}|\*[^*{}]+\*|`[^`]+`)")
_SLOT = re.compile(r"\{\w+\|?")
_STRAY = re.compile(r"[{}*`]")
_MATHEMATICS = re.compile(r"[=<>≤≥≈≠←→∂]|\$[^$]+\$|\\[A-Za-z(\[]+")
_COMMAND_READ_AS_ESCAPE = re.compile(r"\\(?:[bfrt][a-z]+|nabla|n(?:u|eq?)\b)")  # \theta is a tab and "heta"
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffd-\uffff]")
_LANGUAGE = "common.language"
_MAY_BE_EMPTY = "point"  # a slide can do without its boxed remark


@dataclass(frozen=True)
class Entry:
    text: str
    file: Path
    path: Key

    @property
    def slots(self) -> dict[str, int]:
        """Each as it opens, and where it first does: "{n" prints a value, and "{n|" chooses by it."""
        openings = (_SLOT.match(self.text, found.start()) for found in MARKUP.finditer(self.text))
        slots: dict[str, int] = {}
        for opening in filter(None, openings):
            slots.setdefault(opening[0], opening.start())
        return slots

    @property
    def statement(self) -> Statement:
        written = statements(read_text(self.file))
        return next((own for own in written if self.path in own.keys), Statement(1, ""))

    def where(self, snippet: str = "", at: int = 0) -> str:
        """`at` is the snippet's place in the text, in case it stands there more than once."""
        skipped = self.text.count(snippet, 0, at) if at else 0
        return f"{self.file}, line {self.statement.line_of(snippet, skipped)}"

    def refuse(self, snippet: str, problem: str, at: int = 0) -> NoReturn:
        raise SymnetError(f"{self.where(snippet, at)}: {problem}")


@dataclass(frozen=True)
class _Wording:
    own: Mapping[str, Entry] = field(default_factory=dict)
    decimal_comma: bool = False


_CURRENT: ContextVar[_Wording | None] = ContextVar("wording", default=None)


def _entries(file: Path, table: Mapping[str, Any]) -> Iterator[Entry]:
    for path, value in leaves(table):
        if isinstance(value, str):
            yield Entry(value, file, path)
        elif value != {} and _name(path) != "format":
            Entry("", file, path).refuse("", f"{path[-1]} is {brief(value)}. Give text in quotes.")


def _name(path: Key) -> str:
    return ".".join(path).lower()


@cache
def _shipped(name: str) -> dict[str, Entry]:
    file = shipped.locate(name, "word")
    return {_name(entry.path): entry for entry in _entries(file, _table(file))}


def _table(file: Path) -> dict[str, Any]:
    with place(str(file)):
        try:
            source = read_text(file)
        except SymnetError as error:
            if not isinstance(cause := error.__context__, UnicodeDecodeError):
                raise
            with place(f"line {len(cause.object[: cause.start + 1].splitlines())}"):
                raise
        try:
            return parse_toml(source, None)
        except SymnetError as error:
            _refuse_syntax(source, error)


def _refuse_syntax(source: str, error: SymnetError) -> NoReturn:
    """An unclosed quote is noticed far below, so the line given is the one where the entry begins."""
    written, cause = statements(source), error.__context__
    if not isinstance(cause, tomllib.TOMLDecodeError):
        versions = (own.line for own in written if "format" in map(_name, own.keys))
        with place(f"line {next(versions, written[-1].line)}"):
            raise error
    noticed = re.search(r"line (\d+)", str(cause))
    line = max(own.line for own in written if not noticed or own.line <= int(noticed[1]))
    remedy = (
        "Write name = \"text\", without a backslash. Put text that has several lines, or a \", in '''three "
        "single quotes'''."
    )
    if re.search("twice|overwrite", str(cause)):
        remedy = "Give each table and each entry once."
    with place(f"line {line}"):
        raise SymnetError(f"not valid TOML: {cause}. {remedy}")


def _without_markup(text: str) -> str:
    """Of the same length. The forms of a choice are text again."""

    def blanked(found: re.Match[str]) -> str:
        if not found[0].startswith("{"):
            return " " * len(found[0])
        return " " + "|".join(map(_without_markup, found[0][1:-1].split("|"))) + " "

    return MARKUP.sub(blanked, text)


def _require_text(entry: Entry) -> None:
    value = entry.statement.source.partition("=")[2]
    command = _COMMAND_READ_AS_ESCAPE.search(value)
    if command and command[0].encode().decode("unicode_escape") in entry.text:
        _refuse_formula(entry, command[0], 0)
    if formula := _MATHEMATICS.search(entry.text):
        _refuse_formula(entry, formula[0], formula.start())
    if odd := _UNPRINTABLE.search(entry.text):
        entry.refuse(odd[0], f"the character U+{ord(odd[0]):04X} cannot be printed. Remove it.")
    if stray := _STRAY.search(_without_markup(entry.text)):
        near = entry.text[stray.start() :].partition("\n")[0][:20]
        problem = f"the {stray[0]} in {brief(near)} is not part of a {{name}}, *term* or `code`."
        entry.refuse(
            stray[0], f"{problem} Close it or remove it; one cannot stand in another.", stray.start()
        )


def _refuse_formula(entry: Entry, formula: str, at: int) -> NoReturn:
    problem = f"'{formula.splitlines()[0][:40]}' would be mathematics that nothing has checked."
    entry.refuse(formula, f"{problem} Say it in words, or name a formula of the lesson in braces.", at)


def _require_slots(entry: Entry, original: Entry) -> None:
    def written(slot: str) -> str:
        return f"{slot}…}}" if slot.endswith("|") else f"{slot}}}"

    known = sorted(map(written, original.slots))
    for slot, at in entry.slots.items():
        if slot not in original.slots and slot.removesuffix("|") not in original.slots:
            problem = f"there is no {written(slot)} here.{nearest(written(slot), known)}"
            remedy = f"This entry has {', '.join(known)}." if known else "Remove the braces."
            entry.refuse(slot, f"{problem} {remedy}", at)
    for slot in original.slots:
        if slot not in entry.slots and not slot.endswith("|"):
            message = f"{entry.where()}: {slot}}} is left out, so it is not printed."
            warnings.warn(message, SymnetWarning, stacklevel=2)


def _require_known_tables(file: Path, originals: Mapping[str, Entry]) -> None:
    known = {_name(own.path[:depth]) for own in originals.values() for depth in range(1, len(own.path))}
    for head in statements(read_text(file)):
        if head.is_head and (name := _name(head.keys[0])) not in known:
            problem = f"unknown table {brief(name)}.{nearest(name, sorted(known))}"
            raise SymnetError(f"{file}, line {head.line}: {problem} For the names, run: symnet templates")


def _checked_entries(file: Path) -> Iterator[tuple[str, Entry]]:
    with place(str(file)):
        if file.suffix.lower() == ".txt":
            raise SymnetError(f"the name ends in {file.suffix}. Rename the file to {file.stem}.")
        stem = choose(file.stem, shipped.names("word"), "file of words")
    table, originals = _table(file), _shipped(stem)
    _require_known_tables(file, originals)
    for entry in _entries(file, table):
        if (name := _name(entry.path)) not in originals:
            problem = f"unknown entry {brief(name)}.{nearest(name, originals)}"
            entry.refuse("", f"{problem} For the names, run: symnet templates")
        if not entry.text.strip() and originals[name].text and _name(entry.path[-1:]) != _MAY_BE_EMPTY:
            entry.refuse("", f"{name} is empty. Give it words, or delete the entry to have symnet's.")
        _require_text(entry)
        _require_slots(entry, originals[name])
        yield f"{stem}.{name}", entry


def _own_entries(folder: Path) -> dict[str, Entry]:
    own: dict[str, Entry] = {}
    files = (file for file in folder.glob("[!.~]*") if file.name.lower().endswith((".toml", ".toml.txt")))
    for file in sorted(files):
        for key, entry in _checked_entries(file):
            if key in own:
                entry.refuse("", f"{key} is also in {own[key].where()}. Remove one.")
            own[key] = entry
    if language := own.get(_LANGUAGE):
        _check_translation(language, own)
    return own


def _check_translation(language: Entry, own: Mapping[str, Entry]) -> None:
    if not re.fullmatch("[A-Za-z]{2,3}", language.text):
        language.refuse("", f'the language is {brief(language.text)}. Give its ISO 639 code, such as "de".')
    if language.text.lower() in ("en", "eng"):
        return
    keys = ((stem, name) for stem in shipped.names("word") for name in _shipped(stem))
    if missing := [(stem, name) for stem, name in keys if f"{stem}.{name}" not in own]:
        stem, name = missing[0]
        message = (
            f"{language.file.parent}: the translation lacks {count(len(missing), 'text')}, so English "
            f"stands in. The first is {name} in {stem}.toml."
        )
        warnings.warn(message, SymnetWarning, stacklevel=2)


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


def checked_rewording(key: str, entry: Entry) -> Entry:
    """An entry from another file than those of words, which is to stand for the shipped one."""
    name, _, rest = key.partition(".")
    _require_text(entry)
    _require_slots(entry, _shipped(name)[rest])
    return entry


@contextmanager
def reworded(entries: Mapping[str, Entry]) -> Iterator[None]:
    """These come before the words that are in use."""
    current = _CURRENT.get() or _Wording()
    token = _CURRENT.set(_Wording({**current.own, **entries}, current.decimal_comma) if entries else current)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def has_decimal_comma() -> bool:
    current = _CURRENT.get()
    return current is not None and current.decimal_comma


def entry_for(key: str) -> Entry:
    name, _, rest = key.partition(".")
    return (_CURRENT.get() or _Wording()).own.get(key) or _shipped(name)[rest]


def has_entry(key: str) -> bool:
    name, _, rest = key.partition(".")
    return rest in _shipped(name)


def texts_of(name: str) -> dict[str, str]:
    """All the entries of one file, with their braces still to be filled."""
    return {key: " ".join(entry_for(f"{name}.{key}").text.split()) for key in _shipped(name)}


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
        return MARKUP.sub(filled, chosen(forms, value))

    return MARKUP.sub(filled, " ".join(entry.text.split()))
