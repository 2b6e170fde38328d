"""Sentences from the files of words. Beyond words and single symbols, they take only what has a warrant."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from symnet.checking.warrant import NOTHING, Number, Warrant, require
from symnet.formats.words import MARKUP, Entry, chosen, entry_for
from symnet.model.errors import count
from symnet.typeset import tree
from symnet.typeset.prose import Prose, Reference, Styled

_RELATION = re.compile(r"[=<>≤≥≈≠←→∂]")
_SYMBOLS = tree.Letter | tree.Word | tree.Text | tree.Accent


@dataclass(frozen=True, slots=True)
class Inline(tree.Row):
    """Mathematics in a sentence or a table. Put into a longer formula, it loses its warrant."""

    warrant: Warrant = field(compare=False)


class Words(str):
    """Text that may have digits in it."""

    warrant = NOTHING


def inline(node: tree.Node, warrant: Warrant) -> Inline:
    return Inline(node.items if isinstance(node, tree.Row) else (node,), warrant)


def quoted(text: str) -> Words:
    """A name, or a report, that symnet repeats and does not assert."""
    return Words(text)


def in_words(number: Number, noun: str | None = None) -> Words:
    """A whole number in the type of the text."""
    words = Words(number.value if noun is None else count(number.value, noun))
    words.warrant = number.warrant
    return words


def joined(*values: Any) -> Prose:
    """Words, symbols, whole numbers, warranted mathematics and prose, one after another."""
    parts: list[Any] = []
    for value in values:
        if isinstance(value, tuple):
            parts += value
        elif isinstance(value, Number):
            parts.append(in_words(value))
        else:
            checked = isinstance(value, Words | Styled | Reference | tree.Node)
            require(checked or not re.search(r"\d", str(value)), f"the number in “{value}” has been checked")
            parts.append(value)
    warrant_in(parts)
    return tuple(parts)


def _pieces(entry: Entry, text: str, values: Mapping[str, Any]) -> Iterator[Any]:
    for piece in filter(None, MARKUP.split(text)):
        name, bar, forms = piece[1:-1].partition("|")
        if piece[0] in "*`":
            yield Styled(piece[1:-1], "emph" if piece[0] == "*" else "code")
        elif piece[0] != "{":
            yield piece
        elif bar:
            number = values[name].value if isinstance(values[name], Number) else values[name]
            if not isinstance(number, int):
                entry.refuse(piece, f"{{{name}}} is no number, so it cannot choose a form. Write {{{name}}}.")
            yield from _pieces(entry, chosen(forms, number), values)
        elif isinstance(values[name], list):
            entry.refuse(piece, f"{piece} cannot stand in a sentence. Give it a paragraph of its own.")
        else:
            yield from joined(values[name])


def filled(entry: Entry, text: str, values: Mapping[str, Any]) -> Prose:
    """One paragraph of the entry. Where a value is empty, the spaces around it become one."""
    parts: list[Any] = []
    for piece in _pieces(entry, " ".join(text.split()), values):
        if type(piece) is str and parts and type(parts[-1]) is str:
            parts[-1] = re.sub(" +", " ", parts[-1] + piece)
        else:
            parts.append(piece)
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if parts and type(parts[end]) is str:
            parts[end] = strip(parts[end])
    return tuple(part for part in parts if part != "")


def say(key: str, /, **values: Any) -> Prose:
    """The entry of the words, with a value for each name in braces."""
    entry = entry_for(key)
    return filled(entry, entry.text, values)


def listed(items: Sequence[Any], last_join: str = "last") -> Prose:
    """a, b and c."""
    *others, last = map(joined, items)
    if not others:
        return last
    first = others[0]
    for item in others[1:]:
        first = say("common.list.next", before=first, item=item)
    return say(f"common.list.{last_join}", before=first, item=last)


def either(items: Sequence[Any]) -> Prose:
    """a, b or c."""
    return listed(items, "either")


def warrant_in(parts: Iterable[Any]) -> Warrant:
    total = NOTHING
    for part in parts:
        if isinstance(part, Inline | Words):
            total += part.warrant
        elif isinstance(part, tree.Node):
            require(_is_one_symbol(part), "mathematics in a sentence is a definition or a claim")
        elif not isinstance(part, Styled | Reference):
            require(not _RELATION.search(part), "words state no relation")
    return total


def _is_one_symbol(node: tree.Node) -> bool:
    return isinstance(node.base if isinstance(node, tree.Script) else node, _SYMBOLS) or node == tree.VDOTS
