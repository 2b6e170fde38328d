"""A document as files: notes, slides and handout, as source and as PDF, with their figures."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from symnet.documents import notes, templates
from symnet.documents.blocks import Document, Figure
from symnet.documents.deck import Deck, deck_of
from symnet.documents.writers import WRITERS
from symnet.figures import engine
from symnet.figures.diagram import warn_of_pdflatex
from symnet.formats.files import read_text
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError, place
from symnet.typeset.latex_text import beyond_pdflatex, font_preamble

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all
_LOADS_LONGTABLE = re.compile(r"^[^%\n]*\\usepackage\{[^}]*\blongtable\b", re.MULTILINE)


def no_progress(what: str, done: int, total: int) -> None:
    return None


def _wanted(figures: Iterable[Figure], formats: Iterable[str]) -> dict[str, tuple[Figure, str]]:
    """By the name of the file."""
    endings = {format: "-steps.pdf" if format == "steps" else f".{format}" for format in formats}
    return {
        f"figures/{figure.name}{ending}": (figure, format)
        for figure in figures
        for format, ending in endings.items()
    }


def _encoded(wanted: dict[str, tuple[Figure, str]], progress: Progress) -> dict[str, bytes]:
    files = {}
    for done, (name, (figure, format)) in enumerate(wanted.items()):
        progress("Drawing figures", done, len(wanted))
        files[name] = figure.encode(format)
    return files


def figure_files(
    figures: Iterable[Figure], formats: Iterable[str], progress: Progress = no_progress
) -> dict[str, bytes]:
    return _encoded(_wanted(figures, formats), progress)


def _loads_longtable(path: Path) -> bool:
    with place(str(path)):
        return bool(_LOADS_LONGTABLE.search(read_text(path)))


def source(
    document: Document, template: str, own: Path | None, deck: Deck | None = None, stem: str = ""
) -> str:
    """One template, such as "notes.tex", filled. `stem` names the file, if the template does not."""
    name, _, suffix = template.partition(".")
    writer, path = WRITERS[suffix], templates.find(f"{template}.j2", own)
    words = {
        "outline": phrase("document.outline"),
        "figure": phrase("document.figure"),
        "appendix": phrase("document.appendix"),
    }
    variables: dict[str, Any] = {
        "title": writer.text(document.title),
        **{key: writer.text(document.about.get(key, "")) for key in ("author", "course", "date")},
        "file": stem or name,
        "language": phrase("common.language").lower(),
        "words": {key: writer.text(word) for key, word in words.items()},
    }
    if name == "slides":
        deck = deck or deck_of(document)
        variables["opening"] = type(writer)(deck.numbers).blocks(document.opening)
        variables |= deck.variables(writer.format, overlays=stem != "handout")
    else:
        variables |= notes.variables(document, writer.format, _loads_longtable(path))
    if writer.format == "latex":
        all_text = json.dumps(variables, ensure_ascii=False)
        warn_of_pdflatex(all_text)
        variables["fonts"] = font_preamble(all_text)
        variables["missing_glyphs"] = [f"{ord(char):04X}" for char in beyond_pdflatex(all_text)]
    return templates.fill(path, variables)


def _compiled(text: str, template: Path, files: dict[str, bytes]) -> bytes:
    import typst

    figures = {name: data for name, data in files.items() if re.fullmatch(r"figures/.*\.pdf", name)}
    try:
        return engine.compile_typst(text, "pdf", figures)
    except typst.TypstError as error:
        raise SymnetError(f"{template}: Typst says: {error}. Check the template.") from None


def pdf(document: Document, name: str, own: Path | None, files: dict[str, bytes]) -> bytes:
    engine.warn_of_missing_glyphs(document.title + "".join(document.about.values()))
    return _compiled(source(document, f"{name}.typ", own), templates.find(f"{name}.typ.j2", own), files)


def publish(document: Document, own: Path | None, progress: Progress) -> dict[str, bytes]:
    deck = deck_of(document)
    in_notes = [block for block in notes.blocks_in(document) if isinstance(block, Figure)]
    stepped = [figure for figure in deck.figures if figure.steps > 1]
    wanted = _wanted(deck.figures, ["pdf"]) | _wanted(in_notes, ["pdf", "svg"]) | _wanted(stepped, ["steps"])
    files = _encoded(wanted, progress)
    progress("Setting notes and slides", 0, 3)
    out = {name: source(document, name, own).encode() for name in ("notes.tex", "notes.md")}
    out["notes.pdf"] = pdf(document, "notes", own, files)
    for done, stem in enumerate(("slides", "handout"), 1):
        progress("Setting notes and slides", done, 3)
        out[f"{stem}.tex"] = source(document, "slides.tex", own, deck, stem).encode()
        text = source(document, "slides.typ", own, deck, stem)
        out[f"{stem}.pdf"] = _compiled(text, templates.find("slides.typ.j2", own), files)
    return out | files
