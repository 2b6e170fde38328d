"""What results have in common: they print in every format, and render in a notebook."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symnet.documents.blocks import Block, Bullets, Code, Math, Paragraph, set_at, warrant_of
from symnet.documents.overlays import steps_of
from symnet.formats.files import PathLike, as_path, write_files
from symnet.model.errors import SymnetError, brief, choose, place
from symnet.model.lengths import points
from symnet.model.pace import Pace
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.display import PRINTERS
from symnet.typeset.environments import Environment, chosen_environment, equations_in, on_one_line
from symnet.typeset.latex import NotebookPrinter, markdown_display
from symnet.typeset.prose import Table, prose

if TYPE_CHECKING:
    from symnet.documents.writers import Writer

SOURCES = {"tex": "latex", "typ": "typst", "md": "markdown", "txt": "text"}  # by suffix
PICTURES = ("svg", "png", "pdf")
_TERMINAL_WIDTH = 42.0  # ems; about 90 columns
_UNBROKEN = 1000.0
_BEAMER_EM = 10.95  # points


class Source(str):
    """Goes into a template as it is. All other text is escaped."""


def format_of(path: Path, formats: tuple[str, ...]) -> str:
    with place(str(path)):
        return choose(path.suffix[1:], formats, "file suffix")


def checked_width(width: Any) -> float:
    """In ems. A length is taken at Beamer's 11 pt."""
    ems = width
    if isinstance(width, str):
        is_number = width.replace(".", "", 1).isdecimal()
        with suppress(SymnetError):  # the message below has the limits that hold here
            ems = float(width) if is_number else points(width, "width") / _BEAMER_EM
    if not isinstance(ems, int | float) or not 10 <= ems <= _UNBROKEN:
        raise SymnetError(
            f"width is {brief(width)}. Give ems from 10 to 1000, or a length such as 6cm, from 4cm; "
            "a page is about 33 ems."
        )
    return float(ems)


class Printable:
    """Mathematics, perhaps with a few words or a table."""

    _theme: Any = "default"
    _pace: Pace | None = None

    def _blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def _blocks_at(self, width: float | None) -> Sequence[Block]:
        return self._blocks() if width is None else set_at(self._blocks(), width)

    def latex(
        self, environment: str | None = None, *, label: str | None = None, reveal: bool | str = False
    ) -> str:
        r"""Needs amsmath and amssymb; for a table, array and booktabs; for a highlight, xcolor.

        `environment` is "align*", "align" (a number for each equation), "equation" (one for all),
        "equation*", "aligned" (for use inside math) or "inline". The last two leave out any words.
        `label` names the first number, and with "-2", "-3" and so on the later ones.
        `reveal` gives Beamer overlays, by "layer", "unit" or "equation"; True takes the first of these
        that gives several steps.
        """
        name = chosen_environment(environment, label)
        blocks = self._blocks_at(_UNBROKEN if name == "inline" else None)
        displays = [block.lines(PAGE_WIDTH) for block in blocks if isinstance(block, Math)]
        steps = iter(steps_of([line for lines in displays for line in lines], reveal, self._pace))
        around = Environment(name, label).around
        written = [around(lines, [next(steps) for _ in lines]) for lines in displays]
        if name in ("inline", "aligned"):
            if not written:
                raise SymnetError(f"this result has no equations to set as {name}. Leave that out.")
            return Source(", ".join(written) if name == "inline" else _one_under_another(written))
        parts = [
            written.pop(0) if isinstance(block, Math) else _writer("tex").block(block, PAGE_WIDTH)
            for block in blocks
        ]
        ends = ("" if isinstance(block, Paragraph) else "\n" for block in blocks)
        return Source("\n".join(part + end for part, end in zip(parts, ends, strict=True)).rstrip())

    def typst(self) -> str:
        return Source(_writer("typ").blocks(self._blocks(), PAGE_WIDTH))

    def markdown(self) -> str:
        return Source(_writer("md").blocks(self._blocks(), PAGE_WIDTH))

    def text(self) -> str:
        return "\n\n".join(map(_text, self._blocks()))

    def inline(self) -> "Printable":
        """The equations alone, with commas between them, for use in a sentence of any format."""
        lines = [line for b in self._blocks_at(_UNBROKEN) if isinstance(b, Math) for line in b.lines(0)]
        if not lines:
            raise SymnetError("this result has no equations to set as inline. Leave that out.")
        formulas = (on_one_line([lines[n] for n in own]) for own in equations_in(lines))
        return Excerpt([Paragraph(tuple(part for own in formulas for part in (", ", own))[1:])], self)

    def save(self, path: PathLike, *, transparent: bool = False, **options: Any) -> Path:
        """Write .svg, .png or .pdf, perhaps `transparent`; .tex, with `latex`'s options; .typ, .md, .txt."""
        target = as_path(path)
        format = format_of(target, (*SOURCES, *PICTURES))
        write_files({target: self._encoded(format, transparent, options)})
        return target

    save.alters_data = True  # type: ignore[attr-defined]  # so Jinja keeps it from templates

    def _encoded(self, format: str, transparent: bool, options: dict[str, Any]) -> bytes:
        if options and format != "tex":
            raise SymnetError(f"{', '.join(options)}: only LaTeX has that. Name a .tex file.")
        if format in SOURCES:
            if transparent:
                raise SymnetError("only a picture can be transparent. Name a .svg, .png or .pdf file.")
            return f"{getattr(self, SOURCES[format])(**options)}\n".encode()
        from symnet.documents.picture import picture
        from symnet.figures.theme import load_theme

        return picture(self._blocks(), format, load_theme(self._theme), transparent, self.text())

    def __repr__(self) -> str:
        return self.text()

    def _repr_latex_(self) -> str | None:
        return self._repr_markdown_() if all(isinstance(block, Math) for block in self._blocks()) else None

    def _repr_markdown_(self) -> str:
        return "\n\n".join(map(_in_notebook, self._blocks()))


def _one_under_another(aligned: list[str]) -> str:
    return "\n".join(aligned).replace("\n\\end{aligned}\n\\begin{aligned}\n", " \\\\\n")


def _writer(suffix: str) -> "Writer":
    from symnet.documents.writers import WRITERS  # plain text starts faster without them

    return WRITERS[suffix]


def _in_notebook(block: Block) -> str:
    if isinstance(block, Math):
        return markdown_display(block.lines(PAGE_WIDTH), NotebookPrinter)
    return _writer("md").block(block, PAGE_WIDTH)


def _text(block: Block) -> str:
    match block:
        case Paragraph(text):
            return prose(text, "text")
        case Bullets(items):
            return "\n".join(f"- {prose(item, 'text')}" for item in items)
        case Math():
            return PRINTERS["text"](block.lines(_TERMINAL_WIDTH))
        case Table():
            return block.spelled("text", _TERMINAL_WIDTH)
        case Code(text):
            return text
    raise TypeError(block)


class Excerpt(Printable):
    """Blocks made of lines of another result, which were checked there."""

    def __init__(self, blocks: Sequence[Block], of: Printable) -> None:
        self._excerpt, self._theme, self._pace = blocks, of._theme, of._pace

    def _blocks(self) -> Sequence[Block]:
        return self._excerpt


class Explained(Printable):
    """A result that prints as the blocks it was given."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        warrant_of(blocks)
        self._explanation = blocks

    def _blocks(self) -> Sequence[Block]:
        return self._explanation
