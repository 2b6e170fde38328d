"""Running Typst, with its bundled fonts alone, so that output is the same on every machine."""

import json
import tempfile
import threading
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from symnet.model.errors import SymnetWarning
from symnet.typeset.typst import quoted

PREAMBLE = """#set document(date: none)
#set text(font: "New Computer Modern")
"""
PPI = 200
_MAX_PIXELS = 8000
_of_this_thread = threading.local()


@cache
def fonts() -> Any:
    """Shared, since parsing them is most of the work of a small figure."""
    import typst

    return typst.Fonts(include_system_fonts=False)


def _compiler_of_figures() -> Any:
    import typst

    if not hasattr(_of_this_thread, "compiler"):
        _of_this_thread.compiler = typst.Compiler(font_paths=fonts())
    return _of_this_thread.compiler


def compile_typst(
    source: str, format: str, files: Mapping[str, bytes] | None = None, longest_side: float = 1
) -> bytes:
    """One PDF, SVG or PNG. `files` are what a document may read, by relative path; a figure has none."""
    import typst

    options: dict[str, Any] = {
        "format": format,
        "ppi": min(PPI, 72 * _MAX_PIXELS / longest_side),
        "pdf_tags": False,
        "pdf_standards": "1.5",  # the newest that pdflatex includes without a warning
    }
    if files is None:
        return bytes(_compiler_of_figures().compile(source.encode(), **options))
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {**files, "main.typ": source.encode()}.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return bytes(typst.compile(str(path), font_paths=fonts(), **options))


def measure(contents: Sequence[str], definitions: str = "") -> list[tuple[float, float]]:
    """Width and height, in points, of each Typst expression."""
    import typst

    if not contents:
        return []
    items = "".join(f"{content},\n" for content in contents)
    sizes = f"({items}).map(measure).map(s => (s.width.pt(), s.height.pt()))"
    source = f"{PREAMBLE}{definitions}#context [#metadata({sizes}) <m>]"
    found = typst.query(source.encode(), "<m>", field="value", one=True, font_paths=fonts())
    return [(width, height) for width, height in json.loads(found)]


@cache
def _has_glyph(char: str) -> bool:
    import typst

    dated = "#set document(date: datetime(year: 2000, month: 1, day: 1))"
    try:  # PDF/A forbids the box that stands for a missing glyph
        typst.compile(
            f"{PREAMBLE}{dated}\n#{quoted(char)}".encode(), font_paths=fonts(), pdf_standards="a-2b"
        )
    except typst.TypstError:
        return False
    return True


def described(chars: Iterable[str]) -> str:
    listed = [f"'{c}' (U+{ord(c):04X} {unicodedata.name(c, 'unnamed')})" for c in sorted(set(chars))]
    return ", ".join(listed[:5]) + (f" and {len(listed) - 5} more" if len(listed) > 5 else "")


def warn_of_missing_glyphs(text: str) -> None:
    if missing := [char for char in set(text) if ord(char) > 0x17F and not _has_glyph(char)]:
        warnings.warn(
            f"the built-in fonts have no glyph for {described(missing)}, so a box stands in its place. "
            "Write the "
            "name in other letters, or compile the .tex output with LuaLaTeX and a font that has it.",
            SymnetWarning,
            stacklevel=2,
        )
