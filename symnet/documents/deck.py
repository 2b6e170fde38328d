"""The slides of a document, laid out once, as the templates for slides see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from symnet.documents import beamer, typst_slides
from symnet.documents.blocks import Code, Document, Figure, Section
from symnet.documents.notes import numbers_in
from symnet.documents.room import SMALLEST_SCALE
from symnet.documents.slides import TITLE_SIZE, WIDESCREEN, Body, Layout, laid_out, title_size
from symnet.formats.words import phrase
from symnet.typeset import tree
from symnet.typeset.prose import prose

_USUAL_TITLE = 14.4  # in Beamer's own themes
_FEWEST_IN_OUTLINE = 3


@dataclass(frozen=True)
class Deck:
    document: Document
    body: Body
    slides: Sequence[tuple[Section, Layout]]
    numbers: Mapping[str, str]  # those of the notes

    @property
    def figures(self) -> list[Figure]:
        blocks = (block for _, layout in self.slides for block in layout.slide.blocks)
        return [block for block in (*blocks, self.document.cover) if isinstance(block, Figure)]

    def variables(self, format: str, overlays: bool) -> dict[str, Any]:
        """The appendix is the last of the `sections`, so that a template that knows of none still sets it."""
        sections: dict[str, dict[str, Any]] = {}
        for section, layout in sorted(self.slides, key=lambda pair: pair[1].slide.appendix):
            key, title, appendix = section.key, section.title, layout.slide.appendix
            if appendix:
                key, title = "appendix", phrase("document.appendix")
            entry = {"key": key, "title": prose((title,), format), "appendix": appendix, "parts": []}
            slide = self._slide(layout, format, overlays) | {"section": prose((section.title,), format)}
            sections.setdefault(key, entry)["parts"].append(slide)
        listed = sum(not section["appendix"] for section in sections.values())
        return {
            "sections": list(sections.values()),
            "outline": self.document.outline and listed >= _FEWEST_IN_OUTLINE,
            "handout": not overlays,
            "cover": self._cover(),
            "body_height": f"{self.body.height:g}pt",
        }

    def _cover(self) -> dict[str, str] | None:
        figure = self.document.cover
        if figure is None:
            return None
        lines = sum(bool(self.document.about.get(key)) for key in ("course", "author", "date"))
        lines += len(self.document.title) // 30
        scale = min(1.1, self.body.width / figure.width, (self.body.height - 14 * lines - 16) / figure.height)
        if scale < SMALLEST_SCALE:
            return None
        return {"file": f"figures/{figure.name}.pdf", "width": f"{figure.width * scale:.1f}pt"}

    def _slide(self, layout: Layout, format: str, overlays: bool) -> dict[str, Any]:
        if format == "latex":
            body = stepped = beamer.Frame(layout, self.numbers, overlays).body()
        else:
            body = typst_slides.Frame(layout, self.numbers, overlays=False).body()
            stepped = typst_slides.Frame(layout, self.numbers, overlays=True).body()
        return {
            "title": self._title(layout, format, _USUAL_TITLE),
            "heading": self._title(layout, format, TITLE_SIZE),
            "body": body,
            "stepped": stepped,
            "steps": layout.steps,
            "code": any(isinstance(block, Code) for block in layout.slide.blocks),
        }

    def _title(self, layout: Layout, format: str, usual: float) -> str:
        """In smaller type, if it is too long for the usual size."""
        text = prose(tuple(map(_as_text, layout.slide.title)), format, self.numbers)
        size = title_size(layout.slide.title, self.body.width, usual)
        if size is None or size == usual:
            return text
        return f"{beamer.type_size(size)} {text}" if format == "latex" else f"#text(size: {size:g}pt)[{text}]"


def _as_text(part: Any) -> Any:
    """A whole number in a title is as bold as its words."""
    items = part.items if isinstance(part, tree.Row) else ()
    pieces = [item.text if isinstance(item, tree.Digits) else " " * (item == tree.THIN) for item in items]
    is_whole = all(pieces) and "".join(pieces).replace(" ", "").isdecimal()
    return "".join(pieces) if is_whole else part


def deck_of(document: Document, body: Body = WIDESCREEN) -> Deck:
    slides = [
        (section, layout)
        for section in document.sections
        for part in section.parts
        for layout in laid_out(part.slides, body)
    ]
    return Deck(document, body, slides, numbers_in(document))
