"""The slides of a document, laid out once, as the templates for slides see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from symnet.documents import beamer, typst_slides
from symnet.documents.blocks import Code, Document, Figure, Section
from symnet.documents.look import Body
from symnet.documents.notes import numbers_in
from symnet.documents.room import SMALLEST_SCALE, SMALLEST_TYPE
from symnet.documents.slides import TITLE_SIZE, Layout, laid_out, title_size
from symnet.formats.words import phrase
from symnet.typeset import tree
from symnet.typeset.prose import prose, prose_width

_USUAL_TITLE = 14.4  # in Beamer's own themes
_TITLE_LETTER = 13.7  # points that a letter may take on the cover
_FEWEST_IN_OUTLINE = 3
_FRAME_NUMBER = 4.0  # ems
_APPENDIX = "appendix"


@dataclass(frozen=True)
class Chapter:
    """The slides of a section, or of the appendix, each with the section that it comes from."""

    key: str
    title: str
    slides: list[tuple[Section, Layout]]


@dataclass(frozen=True)
class Deck:
    document: Document
    slides: Sequence[tuple[Section, Layout]]
    numbers: Mapping[str, str]  # those of the notes

    @property
    def body(self) -> Body:
        return self.document.look.body

    @property
    def figures(self) -> list[Figure]:
        blocks = (block for _, layout in self.slides for block in layout.slide.blocks)
        return [block for block in (*blocks, self.document.cover) if isinstance(block, Figure)]

    @property
    def chapters(self) -> list[Chapter]:
        """The appendix is the last, so that a template that knows of none still sets it."""
        chapters: dict[str, Chapter] = {}
        for section, layout in sorted(self.slides, key=lambda pair: pair[1].slide.appendix):
            key, title = section.key, section.title
            if layout.slide.appendix:
                key, title = _APPENDIX, phrase("document.appendix")
            chapters.setdefault(key, Chapter(key, title, [])).slides.append((section, layout))
        return list(chapters.values())

    @property
    def outline(self) -> list[str]:
        """Empty if it is not worth a slide."""
        titles = [chapter.title for chapter in self.chapters if chapter.key != _APPENDIX]
        return titles if self.document.outline and len(titles) >= _FEWEST_IN_OUTLINE else []

    def variables(self, format: str, overlays: bool) -> dict[str, Any]:
        look = self.document.look
        sections = [
            {
                "key": chapter.key,
                "title": prose((chapter.title,), format),
                "appendix": chapter.key == _APPENDIX,
                "parts": [
                    self._slide(layout, format, overlays) | {"section": prose((section.title,), format)}
                    for section, layout in chapter.slides
                ],
            }
            for chapter in self.chapters
        ]
        return {
            "sections": sections,
            "outline": bool(self.outline),
            "handout": not overlays,
            "cover": self._cover(),
            "short": {key: prose((text,), format) for key, text in self._short_fields().items()},
            "aspect": look.aspect.name,
            "beamer_theme": look.beamer_theme,
            "page_width": f"{look.aspect.width}mm",
            "page_height": f"{look.aspect.height}mm",
            "body_width": f"{self.body.width:g}pt",
            "body_height": f"{self.body.height:g}pt",
        }

    def _short_fields(self) -> dict[str, str]:
        """For a theme's footer, where each has a third of the width, and the date shares its own."""
        about, ems = self.document.about, self.body.width / SMALLEST_TYPE / 3
        return {
            "title": _shortened(self.document.title, ems + 1),
            "author": _shortened(about.get("author", ""), ems + 1),
            "date": _shortened(about.get("date", ""), ems - _FRAME_NUMBER),
        }

    def _cover(self) -> dict[str, str] | None:
        figure = self.document.cover
        if figure is None:
            return None
        lines = sum(bool(self.document.about.get(key)) for key in ("course", "author", "date"))
        lines += int(len(self.document.title) * _TITLE_LETTER / self.body.width)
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


def _shortened(text: str, ems: float) -> str:
    if prose_width((text,)) <= ems:
        return text
    length = max(n for n in range(min(len(text), 4 * int(ems))) if prose_width((text[:n], "…")) <= ems)
    return (text[: length + 1].rpartition(" ")[0] or text[:length]) + "…"


def deck_of(document: Document) -> Deck:
    slides = [
        (section, layout)
        for section in document.sections
        for part in section.parts
        for layout in laid_out(part.slides, document.look.body)
    ]
    return Deck(document, slides, numbers_in(document))
