"""One table of a lesson's words, filled with what the lesson supplies: a part of the notes, and slides."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from symnet.documents.blocks import Block, Bullets, Figure, Math, Paragraph, Part, Slide
from symnet.documents.prose import filled, say
from symnet.formats.words import entry_for, has_entry
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.prose import Prose, Reference, Table, prose

_MOST_NUMBERED_LINES = 14  # a longer display must be free to break across pages

Step = str | Block | list[Any]  # a string names an entry


@dataclass(frozen=True)
class Topic:
    key: str  # such as "deep.depth"
    label: str  # the LaTeX labels of its displays begin with it
    values: Mapping[str, Any]  # for all its entries
    is_repeat: bool = False  # then an entry NAME_again, if there is one, takes the place of NAME

    def __getitem__(self, table: str) -> "Topic":
        """A table inside it, such as that of a second slide."""
        return replace(self, key=f"{self.key}.{table}")

    def given(self, **values: Any) -> "Topic":
        return replace(self, values={**self.values, **values})

    def _key_of(self, entry: str) -> str:
        key = f"{self.key}.{entry}"
        return f"{key}_again" if self.is_repeat and has_entry(f"{key}_again") else key

    def say(self, entry: str, /, **values: Any) -> Prose:
        return say(self._key_of(entry), **{**self.values, **values})

    def text(self, entry: str, /, **values: Any) -> str:
        return prose(self.say(entry, **values), "text")

    def passage(self, name: str, /, **given: Any) -> list[Block]:
        """A name alone in a paragraph places its blocks. In a sentence, a display or figure is its number."""
        entry = entry_for(self._key_of(name))
        placed = {
            key: self._numbered(key, value, entry.text) for key, value in {**self.values, **given}.items()
        }
        inside = {key: _in_a_sentence(value) for key, value in placed.items()}
        paragraphs = [text.strip() for text in re.split(r"\n\s*\n", entry.text)]
        blocks: list[Block] = []
        for text in paragraphs:
            alone = placed.get(text[1:-1]) if re.fullmatch(r"\{\w+\}", text) else None
            if isinstance(alone, Block | list):
                if paragraphs.count(text) > 1:
                    entry.refuse(text, f"{text} is placed twice. Remove one.")
                blocks += alone if isinstance(alone, list) else [alone]
            elif text.startswith("- "):
                items = re.split(r"\n\s*- ", text[2:])
                blocks.append(Bullets([own for item in items if (own := filled(entry, item, inside))]))
            elif sentences := filled(entry, text, inside):
                blocks.append(Paragraph(sentences))
        for slot in (f"{{{key}}}" for key, value in inside.items() if isinstance(value, Reference)):
            if slot in entry.text and slot not in paragraphs:
                entry.refuse(slot, f"{slot} is referred to, but not placed. Put it alone in a paragraph.")
        return blocks

    def _numbered(self, name: str, value: Any, text: str) -> Any:
        if not isinstance(value, Math):
            return [] if value is None else value
        is_referred_to = text.count(f"{{{name}}}") > 1
        if is_referred_to or len(value.lines(PAGE_WIDTH)) <= _MOST_NUMBERED_LINES:
            return replace(value, label=f"{self.label}-{name.replace('_', '-')}")
        return value

    def part(self, *slides: Slide, **values: Any) -> Part:
        """From the entries `heading` and `notes`."""
        return Part(self.text("heading"), self.passage("notes", **values), slides)

    def slide(self, picture: Figure | Math | Table | None, *steps: Step, **settings: Any) -> Slide:
        """From the entry `title`, and `point` if the table has one."""
        point = self.say("point") if has_entry(f"{self.key}.point") else ()
        shown = [blocks for step in steps if (blocks := self._blocks(step))]
        return Slide(self.say("title"), picture, shown, **{"point": point, **settings})

    def _blocks(self, step: Step) -> list[Block]:
        if isinstance(step, list):
            return [block for item in step for block in self._blocks(item)]
        return self.passage(step) if isinstance(step, str) else [step]


def _in_a_sentence(value: Any) -> Any:
    """A list cannot stand in one."""
    if isinstance(value, Figure):
        return Reference(f"fig:{value.name}")
    if isinstance(value, Math) and value.label:
        return Reference(value.label)
    return [value] if isinstance(value, Block) else value


def or_briefer(first: Slide, *others: Slide) -> Slide:
    """Each takes the place of the one before, if that does not fit."""
    return replace(first, briefer=or_briefer(*others)) if others else first
