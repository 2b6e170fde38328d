"""Exam files (TOML, format 1): what they say, with each value checked for its type. Nothing is evaluated."""

import re
import unicodedata
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from symnet.formats import shipped
from symnet.formats.files import known_keys, parse_toml, read_text
from symnet.formats.toml_lines import leaves
from symnet.model.errors import SymnetError, SymnetWarning, brief, place
from symnet.model.network import checked_name
from symnet.model.numbers import exact

MAX_QUESTIONS, MAX_FIELDS, MAX_MARKS, MAX_WORDING = 50, 8, 1_000, 5_000
ABOUT = ("title", "author", "course", "date")
GIVENS = ("input", "target", "rate", "loss", "positive")
PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_NETWORK = ("network", "activations", "keep_weights")
_EXAM = (*ABOUT, "instructions", "fields", "notation", "variants", "seed", *_NETWORK, "question")
_QUESTION = ("kind", "title", "text", "marks", "words", *_NETWORK, *GIVENS, "find", "answer", "part")
_PART = ("text", "find", "answer", "marks")
_LATEX = re.compile(r"\$[^$\s](?:[^$]*[^$\s])?\$|\\[A-Za-z]{2,}")


@dataclass(frozen=True)
class NamedNetwork:
    source: str  # sizes, an example's name, or a path
    activations: tuple[str, ...] | None
    keeps_weights: bool


@dataclass(frozen=True)
class WrittenPart:
    text: str = ""
    find: str = ""
    answer: str = ""
    marks: Fraction | None = None


@dataclass(frozen=True)
class WrittenQuestion:
    """One of symnet's, by its `kind`; or the lecturer's own, with `parts`."""

    kind: str | None
    network: NamedNetwork | None
    title: str | None
    text: str
    marks: Fraction | list[Fraction] | None
    words: Mapping[str, str] = field(default_factory=dict)
    parts: tuple[WrittenPart, ...] = ()
    givens: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class WrittenExam:
    about: dict[str, str]
    instructions: str
    fields: list[str] | None
    notation: str | None
    variants: Any
    seed: Any
    questions: list[WrittenQuestion]


def _text(table: Mapping[str, Any], key: str) -> str:
    text = table.get(key, "")
    if not isinstance(text, str):
        raise SymnetError(f"{key} is {brief(text)}. Give text in quotes.")
    if len(text) > MAX_WORDING:
        raise SymnetError(
            f"{key} has {len(text):,} characters, and the limit is {MAX_WORDING:,}. Shorten it."
        )
    if odd := next(
        (char for char in text if unicodedata.category(char) == "Cc" and char not in "\t\n"), None
    ):
        raise SymnetError(
            f"{key} has the character U+{ord(odd):04X}, which cannot be printed. Remove it; if it comes from "
            "a backslash, put the text in 'single quotes'."
        )
    if formula := _LATEX.search(text):
        message = (
            f"{brief(formula[0])} is printed as it stands, not as LaTeX. Name a symbol as in {{unit(1, 2)}}."
        )
        warnings.warn(message, SymnetWarning, stacklevel=2)
    return unicodedata.normalize("NFC", text).strip()


def _marks(value: Any) -> Fraction:
    with place("marks"):
        marks = exact(value)
    if not 0 < marks <= MAX_MARKS or marks.denominator > 2:
        raise SymnetError(f"marks is {brief(value)}. Give whole or half marks, from 0.5 to {MAX_MARKS:,}.")
    return marks


def checked_marks(value: Any) -> Fraction | list[Fraction] | None:
    """For a whole question, or for each of its parts."""
    if value is None:
        return None
    return list(map(_marks, value)) if isinstance(value, list | tuple) else _marks(value)


def _tables(table: Mapping[str, Any], key: str, head: str, most: int) -> list[Any]:
    found = table.get(key)
    if not isinstance(found, list) or not found:
        raise SymnetError(f"there are no {key}s. Start each with the line [[{head}]], in double brackets.")
    if len(found) > most:
        raise SymnetError(f"there are {len(found):,} {key}s, and the limit is {most}. Remove some.")
    return found


def _beside(folder: Path, name: str) -> str:
    """A path counts from the exam file."""
    return str(folder / name) if shipped.is_path(name) or name.lower().endswith(".onnx") else name


def _network(table: Mapping[str, Any], exam: Mapping[str, Any], folder: Path) -> NamedNetwork | None:
    """A question that names no network has the exam's, with the exam's settings for it."""
    settings = table if "network" in table else {**exam, **table}
    if "network" not in settings:
        return None
    source, activations = settings["network"], settings.get("activations")
    keeps_weights = settings.get("keep_weights", False)
    if isinstance(source, list) and all(type(size) is int for size in source):
        source = "-".join(map(str, source))
    if not isinstance(source, str):
        raise SymnetError(f'network is {brief(source)}. Give sizes, an example or a file, such as "2-3-1".')
    if isinstance(activations, str):
        activations = activations.split(",")
    if activations is not None:
        if not isinstance(activations, list) or not all(isinstance(name, str) for name in activations):
            raise SymnetError(f'activations is {brief(activations)}. Give names, such as ["relu", "linear"].')
        activations = tuple(name.strip().lower() for name in activations)
    if not isinstance(keeps_weights, bool):
        raise SymnetError(f"keep_weights is {brief(keeps_weights)}. Write true or false, without quotes.")
    return NamedNetwork(_beside(folder, source.strip()), activations, keeps_weights)


def _part(table: Mapping[str, Any]) -> WrittenPart:
    text, find, answer = (_text(table, key) for key in ("text", "find", "answer"))
    if find and answer:
        raise SymnetError("there is both find and answer. Remove the answer: symnet works it out.")
    if not find and not text:
        raise SymnetError('nothing is asked. Give a text, or what to find, such as find = "output".')
    return WrittenPart(text, find, answer, _marks(table["marks"]) if "marks" in table else None)


def _parts(table: Mapping[str, Any]) -> tuple[WrittenPart, ...]:
    _refuse(table, ["find", "answer"], "belongs to one part. Move it below its [[question.part]]")
    parts = []
    written = _tables(table, "part", "question.part", len(ascii_lowercase))
    for letter, own in zip(ascii_lowercase, written, strict=False):
        with place(f"part ({letter})"):
            parts.append(_part(known_keys(own, _PART)))
    if any(part.marks for part in parts):
        _refuse(table, ["marks"], "is given for the question and for its parts. Remove one or the other")
    return tuple(parts)


def _refuse(table: Mapping[str, Any], keys: list[str], reason: str) -> None:
    for key in keys:
        if key in table:
            raise SymnetError(f"{key} {reason}.")


def _words(table: Any) -> dict[str, str]:
    if not isinstance(table, dict):
        raise SymnetError(f'words is {brief(table)}. Name an entry, as in words.ask = "Find {{symbol}}."')
    words = {".".join(path).lower(): text for path, text in leaves(table)}
    for name, text in words.items():
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_WORDING:
            raise SymnetError(f"words.{name} is {brief(text)}. Give text of 1 to {MAX_WORDING:,} characters.")
    return words


def _question(written: Any, exam: Mapping[str, Any], folder: Path) -> WrittenQuestion:
    table = known_keys(written, _QUESTION)
    network, marks = _network(table, exam, folder), checked_marks(table.get("marks"))
    title = checked_name(table["title"], "title") if "title" in table else None
    if "kind" in table:
        _refuse(
            table, [*GIVENS, "find", "answer", "part"], "is for your own questions. Remove it, or the kind"
        )
        kind, words = _text(table, "kind"), _words(table.get("words", {}))
        return WrittenQuestion(kind, network, title, _text(table, "text"), marks, words)
    _refuse(table, ["words"], "rewords one of symnet's questions. Give its kind, or write text")
    if not table.keys() & {"part", "text", "find"}:
        raise SymnetError('nothing is asked. Give a kind, such as kind = "forward", or a text of your own.')
    text, givens = _text(table, "text"), {key: table[key] for key in GIVENS if key in table}
    if "part" in table:
        return WrittenQuestion(None, network, title, text, marks, parts=_parts(table), givens=givens)
    *opening, asking = PARAGRAPH_BREAK.split(text)  # the last paragraph is the question's only part
    if "find" in table and "{symbol}" not in asking and "?" not in asking:  # it may only tell a story
        opening, asking = [text], ""
    part = _part({"text": asking, **{key: table[key] for key in ("find", "answer") if key in table}})
    return WrittenQuestion(None, network, title, "\n\n".join(opening), marks, parts=(part,), givens=givens)


def _fields(names: Any) -> list[str]:
    if not isinstance(names, list) or len(names) > MAX_FIELDS:
        raise SymnetError(f'fields is {brief(names)}. Give a list of at most {MAX_FIELDS}, such as ["Name"].')
    return [checked_name(name, "a field").removesuffix(":") for name in names]


def read_exam(path: Path) -> WrittenExam:
    with place(str(path)):
        table = parse_toml(read_text(path), _EXAM)
        if hasattr(table.get("date"), "isoformat"):  # TOML reads 2027-02-15 as a date
            table["date"] = str(table["date"])
        defaults = {key: table[key] for key in _NETWORK if key in table}
        _network(defaults, {}, path.parent)
        questions = []
        for number, written in enumerate(_tables(table, "question", "question", MAX_QUESTIONS), 1):
            with place(f"question {number}"):
                questions.append(_question(written, defaults, path.parent))
        return WrittenExam(
            {key: checked_name(table[key], key) for key in ABOUT if key in table},
            _text(table, "instructions"),
            _fields(table["fields"]) if "fields" in table else None,
            _beside(path.parent, _text(table, "notation")) if "notation" in table else None,
            table.get("variants", 1),
            table.get("seed", 0),
            questions,
        )
