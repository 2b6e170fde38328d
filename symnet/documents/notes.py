"""The pages of notes and sheets, as their templates see them, and the numbers of what is on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from symnet.documents.blocks import Block, Document, Figure, Math, Paragraph
from symnet.documents.writers import LatexWriter, MarkdownWriter, TypstWriter, Writer
from symnet.model.errors import SymnetError


class _Numbers(dict[str, str]):
    def __missing__(self, label: str) -> str:
        raise SymnetError(
            f"a sentence refers to {label}, which is not in the notes. "
            "In your words, place it alone in a paragraph, or remove the reference."
        )


def blocks_in(document: Document) -> Iterator[Block]:
    yield from document.opening
    for section in document.sections:
        for part in section.parts:
            yield from part.blocks


def _label(block: Block) -> str:
    if isinstance(block, Figure):
        return f"fig:{block.name}"
    return block.label if isinstance(block, Math) else ""


def numbers_in(document: Document) -> dict[str, str]:
    """What a reference to each label prints. LaTeX counts for itself, and comes to the same."""
    labels = dict.fromkeys(filter(None, map(_label, blocks_in(document))))
    figures = [label for label in labels if label.startswith("fig:")]
    displays = [label for label in labels if label not in figures]
    return _Numbers(
        {f"sec:{section.key}": str(n) for n, section in enumerate(document.sections, 1)}
        | {label: str(n) for n, label in enumerate(figures, 1)}
        | {label: f"({n})" for n, label in enumerate(displays, 1)}
    )


def _once(blocks: Sequence[Block], seen: set[str]) -> list[Block]:
    """A figure is printed once. A display may be repeated, but not its number."""
    kept = []
    for block in blocks:
        label = _label(block)
        if not label or label not in seen:
            kept.append(block)
        elif isinstance(block, Math):
            kept.append(replace(block, label=""))
        seen.add(label)
    return kept


def _has_link(block: Block) -> bool:
    return isinstance(block, Paragraph) and any(getattr(part, "style", "") == "link" for part in block.text)


def _writer(document: Document, format: str, longtable: bool) -> Writer:
    if format == "latex":
        return LatexWriter(longtable=longtable)
    return (TypstWriter if format == "typst" else MarkdownWriter)(numbers_in(document))


def variables(document: Document, format: str, longtable: bool) -> dict[str, Any]:
    """`longtable` says whether the template loads that package."""
    writer, seen = _writer(document, format, longtable), set[str]()
    opening = writer.blocks(_once(document.opening, seen))
    sections = []
    for section in document.sections:
        parts = [
            {"title": writer.text(part.title), "body": writer.blocks(_once(part.blocks, seen))}
            for part in section.parts
            if part.blocks
        ]
        sections.append({"key": section.key, "title": writer.text(section.title), "parts": parts})
    return {
        "outline": document.outline and len(sections) > 2,
        "opening": opening,
        "sections": sections,
        "links": any(map(_has_link, blocks_in(document))),
    }
