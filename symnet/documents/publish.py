"""A document as files: notes, slides and handout, as source and as PDF, with their figures."""

import json
import re
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any

from symnet.documents import notes, templates
from symnet.documents.blocks import Document, Figure
from symnet.documents.deck import Deck, deck_of
from symnet.documents.look import USUAL_ASPECT, Look
from symnet.documents.writers import WRITERS
from symnet.figures import engine
from symnet.figures.diagram import warn_of_pdflatex
from symnet.formats.files import read_text
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError, SymnetWarning, place
from symnet.typeset.latex_text import beyond_pdflatex, font_preamble
from symnet.typeset.macros import defined_in

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all
_TEMPLATES = {"notes": "notes", "slides": "slides", "handout": "slides"}  # by the stem of the file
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


def _encoded(wanted: dict[str, tuple[Figure, str]]) -> dict[str, bytes]:
    return {name: figure.encode(format) for name, (figure, format) in wanted.items()}


def figure_files(figures: Iterable[Figure], formats: Iterable[str]) -> dict[str, bytes]:
    return _encoded(_wanted(figures, formats))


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
        return defined_in(templates.fill(path, variables), document.macros)
    return templates.fill(path, variables)


def _compiled(text: str, template: Path, files: dict[str, bytes]) -> bytes:
    import typst

    figures = {name: data for name, data in files.items() if re.fullmatch(r"figures/.*\.pdf", name)}
    try:
        return engine.compile_typst(text, "pdf", figures)
    except typst.TypstError as error:
        raise SymnetError(f"{template}: Typst says: {error}. Check the template.") from None


def _warn_of_missing_glyphs(document: Document) -> None:
    engine.warn_of_missing_glyphs(document.title + "".join(document.about.values()))


def _warn_of_fixed_templates(look: Look, own: Path | None) -> None:
    """The lecturer's copy may be older than these settings."""
    needed = [("slides.tex.j2", "beamer_theme")] if look.beamer_theme else []
    if look.aspect != USUAL_ASPECT:
        needed += [("slides.tex.j2", "aspect"), ("slides.typ.j2", "page_width")]
    for name, variable in needed:
        with place(str(path := templates.find(name, own))):
            is_used = re.search(rf"\b{variable}\b", read_text(path))
        if not is_used:
            warnings.warn(
                f"{path} does not use '{variable}', so it keeps its own setting. "
                "Set that by hand, or start again from a copy made with 'symnet templates'.",
                SymnetWarning,
                stacklevel=2,
            )


def pdf_job(document: Document, name: str, own: Path | None, files: dict[str, bytes]) -> Callable[[], bytes]:
    """What is left to do is Typst's, and can run in any thread."""
    _warn_of_missing_glyphs(document)
    return partial(
        _compiled, source(document, f"{name}.typ", own), templates.find(f"{name}.typ.j2", own), files
    )


def publish(
    document: Document, own: Path | None, progress: Progress, meanwhile: Callable[[], dict[str, bytes]] = dict
) -> dict[str, bytes]:
    """Typst sets the figures and PDFs in threads of their own, while this one makes the other files."""
    _warn_of_missing_glyphs(document)
    _warn_of_fixed_templates(document.look, own)
    deck = deck_of(document)
    in_notes = [block for block in notes.blocks_in(document) if isinstance(block, Figure)]
    stepped = [figure for figure in deck.figures if figure.steps > 1]
    for_typst = _wanted([*deck.figures, *in_notes], ["pdf"]) | _wanted(stepped, ["steps"])
    with ThreadPoolExecutor(2) as threads:
        placed = threads.submit(copy_context().run, _encoded, for_typst)
        for_markdown = threads.submit(copy_context().run, figure_files, in_notes, ["svg"])

        def compiled(text: str, template: Path) -> bytes:
            return _compiled(text, template, placed.result())

        pdfs = {}
        for stem, name in _TEMPLATES.items():
            text = source(document, f"{name}.typ", own, deck, stem)
            pdfs[stem] = threads.submit(compiled, text, templates.find(f"{name}.typ.j2", own))
        progress("Setting notes and slides", 0, len(_TEMPLATES))
        out = meanwhile()
        for done, (stem, name) in enumerate(_TEMPLATES.items()):
            progress("Setting notes and slides", done, len(_TEMPLATES))
            out[f"{stem}.tex"] = source(document, f"{name}.tex", own, deck, stem).encode()
            if name == "notes":
                out["notes.md"] = source(document, "notes.md", own).encode()
        out |= {f"{stem}.pdf": own_pdf.result() for stem, own_pdf in pdfs.items()}
    files = placed.result() | for_markdown.result()
    if design := document.look.design:
        from symnet.documents.office.presentation import pptx_file

        progress("Setting PowerPoint's slides", 0, 1)
        out["slides.pptx"] = pptx_file(deck, design, files)
    return out | dict(sorted(files.items()))
