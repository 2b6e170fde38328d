"""Finds the formulas in LaTeX, Markdown and notebooks, with the place of each."""

import json
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from symnet.formats.files import read_text
from symnet.model.errors import SymnetError, SymnetWarning, TooLarge, brief, place
from symnet.proofreading.macros import DEFINITION, STANDARD, Macros, definition_at, expanded
from symnet.proofreading.tokens import Token, plain, tokenize
from symnet.proofreading.tree import Unreadable

MAX_FILE_MB = 50  # notebooks hold pictures
MAX_CHARACTERS = 2_000_000
MAX_FORMULA = 20_000
MAX_FORMULAS = 20_000  # counting inline ones, macros and comments
MAX_TOKENS = 500_000  # in all formulas, with their macros expanded
MAX_FILES = 200
LATEX = (".tex", ".ltx", ".sty")
MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".txt")

_DISPLAYS = "equation|align|alignat|flalign|eqnarray|gather|multline|displaymath|dmath|IEEEeqnarray"
_OPENING = re.compile(
    rf"(?P<definition>{DEFINITION.pattern})|\\(?:input|include|subfile|usepackage)\s*\{{(?P<file>[^{{}}\n]+)\}}"
    rf"|(?P<math>\\begin\{{(?P<environment>(?:{_DISPLAYS})\*?)\}}|\$\$|\$|\\\[|\\\()|\\."
    r"|\0(?P<comment>[^\0]*)\0"
)
_CLOSING = {"$$": r"\$\$", "$": r"(?<!\\)\$", r"\[": r"\\\]", r"\(": r"\\\)"}
_LATEX_NOT_TEXT = re.compile(
    r"\\[\\%]|%[^\n]*|\\verb(?P<mark>[^\sA-Za-z*])[^\n]*?(?P=mark)|\\iffalse\b.*?(?:\\fi\b|\Z)"
    r"|\\begin\{(?P<block>verbatim|lstlisting|minted|comment|tikzpicture)\}.*?(?:\\end\{(?P=block)\}|\Z)",
    re.S,
)
_MARKDOWN_NOT_TEXT = re.compile(
    r"^ *(?P<fence>```+|~~~+)(?P<language>[^\n`]*)(?P<code>\n.*?)(?:^ *(?P=fence)|\Z)"
    r"|<!--.*?(?:-->|\Z)|(?<!\$)`[^`\n]+`(?!\$)|%\s*symnet:[^\n]*",
    re.S | re.M,
)
_COMMENT = re.compile(r"(?:%+|<!--)\s*symnet:\s*(.*?)\s*(?:-->)?", re.S)
_SHAPE = re.compile(r"(.+?)\s+is\s+(\w+?)(?:\s*[x×]\s*(\w+))?")


@dataclass(frozen=True)
class Origin:
    file: str
    cell: int | None = None  # of a notebook, from 1


@dataclass(frozen=True)
class Cell:
    source: str
    number: int | None = None
    line: int = 1


@dataclass
class Passage:
    """One displayed or inline formula."""

    origin: Origin
    line: int
    tokens: list[Token]
    is_displayed: bool = True
    is_comment: bool = False  # it tells symnet what the prose says
    problem: str = ""  # why it has no tokens
    ignored_lines: range | set[int] = field(default_factory=set)


class Document:
    def __init__(self, path: Path) -> None:
        self.passages: list[Passage] = []
        self.text = ""
        self._macros: Macros = dict(STANDARD)
        self._folder = path.parent
        self._files: list[Path] = []
        self._ignores_next = False
        self._formulas = self._tokens = 0
        self._read(path)

    def _read(self, path: Path) -> None:
        self._files.append(path.resolve())
        suffix = path.suffix.lower()
        with place(str(path)):
            if suffix not in (*LATEX, *MARKDOWN, ".ipynb"):
                raise SymnetError(f"the suffix is {brief(suffix)}. Give a .tex, .md or .ipynb file.")
            if path.is_file() and path.stat().st_size > MAX_FILE_MB * 2**20:
                raise TooLarge(f"the file is larger than the limit of {MAX_FILE_MB} MB. Check it in parts.")
            text = read_text(path)
            cells = _markdown_cells(text) if suffix == ".ipynb" else [Cell(text)]
            self.text += "\n".join(cell.source for cell in cells)
            if len(self.text) > MAX_CHARACTERS or len(self._files) > MAX_FILES:
                raise TooLarge(
                    f"the document is beyond the limit of {MAX_CHARACTERS:,} characters "
                    f"or {MAX_FILES} files. Check it a chapter at a time."
                )
        for cell in cells:
            source = cell.source.replace("\0", " ")
            source = _LATEX_NOT_TEXT.sub(_blanked, source) if suffix in LATEX else _markdown_text(source)
            self._scan(source, Origin(str(path), cell.number), cell.line, is_latex=suffix in LATEX)

    def _scan(self, text: str, origin: Origin, line: int, is_latex: bool) -> None:
        position = counted = 0
        while match := _OPENING.search(text, position):
            line += text.count("\n", counted, match.start())
            counted, position = match.start(), match.end()
            self._formulas += match.lastgroup is not None
            if self._formulas > MAX_FORMULAS or self._tokens > MAX_TOKENS:
                raise TooLarge(
                    f"{origin.file}:{line}: the document is beyond the limit of {MAX_FORMULAS:,} formulas, "
                    f"or {MAX_TOKENS:,} tokens in them. Check it a chapter at a time."
                )
            if match["definition"]:
                position = self._define(text, match.start()) or position
            elif match["file"] and is_latex:
                self._include(match["file"].strip(), "usepackage" in match[0], f"{origin.file}:{line}")
            elif match["comment"] is not None:
                self._obey(match["comment"], origin, line)
            elif match["math"]:
                is_displayed = match[0] not in ("$", r"\(")
                end = _end_of_formula(text, match, is_latex)
                if end:
                    self._add(text[position : end.start()], Passage(origin, line, [], is_displayed))
                    position = end.end()
                elif is_displayed:
                    problem = f"{match[0]} is not closed within {MAX_FORMULA:,} characters"
                    self.passages.append(Passage(origin, line, [], problem=problem))
                    warnings.warn(f"{origin.file}:{line}: {problem}. Close it.", SymnetWarning, stacklevel=2)

    def _define(self, text: str, start: int) -> int | None:
        found = definition_at(text, start)
        if not found:
            return None
        name, self._macros[name], end = found
        return end

    def _include(self, name: str, is_package: bool, where: str) -> None:
        """A package is read only if it lies beside the document."""
        path = self._folder / name
        if path.suffix not in LATEX:
            path = self._folder / f"{name}{'.sty' if is_package else '.tex'}"
        try:
            is_there = path.is_file()
        except OSError:
            is_there = False
        if is_there and path.resolve() not in self._files:
            self._read(path)
        elif not is_there and not is_package:
            warnings.warn(
                f"{where}: {brief(name)} is not there, so it was not read. Check the document in its folder.",
                SymnetWarning,
                stacklevel=2,
            )

    def _obey(self, comment: str, origin: Origin, line: int) -> None:
        last = self.passages[-1] if self.passages else None
        if comment == "ignore":
            if last and last.origin == origin and last.tokens and last.tokens[-1].line == line:
                last.ignored_lines = range(last.line, line + 1)
            else:
                self._ignores_next = True
            return
        if shape := _SHAPE.fullmatch(comment):
            sizes = r" \times ".join(filter(None, shape.groups()[1:]))
            comment = rf"{shape[1]} \in R^{{{sizes}}}"
        elif "=" not in comment:
            raise SymnetError(
                f"{origin.file}:{line}: the comment {brief(comment)} means nothing to symnet. "
                "Write 'ignore', a shape such as 'W is 3x4', or a definition such as 'a = x'."
            )
        self._add(comment.strip("$"), Passage(origin, line, [], is_displayed=False, is_comment=True))

    def _add(self, source: str, passage: Passage) -> None:
        ignored = set()
        for comment in re.finditer(r"\0([^\0]*)\0", source):
            line = passage.line + source.count("\n", 0, comment.start())
            if comment[1] != "ignore":
                self._obey(comment[1], passage.origin, line)
            else:
                stands_alone = not source[: comment.start()].rpartition("\n")[2].strip()
                ignored.add(line + stands_alone)
        passage.ignored_lines = ignored
        source = re.sub(r"\0[^\0]*\0", "", source)
        if self._ignores_next and not passage.is_comment and (passage.is_displayed or "=" in source):
            self._ignores_next = False
            passage.problem = "it is marked 'symnet: ignore'"
        elif DEFINITION.search(source):
            for definition in DEFINITION.finditer(source):
                self._define(source, definition.start())
            return
        else:
            try:
                with place(f"{passage.origin.file}:{passage.line}"):
                    passage.tokens = plain(expanded(tokenize(source, passage.line), self._macros))
            except Unreadable as error:
                passage.problem = str(error)
            except RecursionError:
                passage.problem = "it is nested too deeply"
        self._tokens += len(passage.tokens)
        self.passages.append(passage)


def _end_of_formula(text: str, opening: re.Match[str], is_latex: bool) -> re.Match[str] | None:
    closing = _CLOSING.get(opening[0]) or re.escape(rf"\end{{{opening['environment']}}}")
    end = re.compile(closing).search(text, opening.end(), opening.end() + MAX_FORMULA)
    if end and opening[0] == "$":
        is_a_price = not is_latex and text[end.end() : end.end() + 1].isdigit()
        if is_a_price or re.search(r"\n\s*\n", text[opening.end() : end.start()]):
            return None
    return end


def _blanked(match: re.Match[str]) -> str:
    """Only the line breaks of code or a comment. What is meant for symnet stays, between null characters."""
    if match[0] in ("\\\\", "\\%"):
        return match[0]
    comment = _COMMENT.fullmatch(match[0]) if len(match[0]) < 500 else None
    kept = f"\0{' '.join(comment[1].split())}\0" if comment else ""
    return kept + "\n" * match[0].count("\n")


def _markdown_text(source: str) -> str:
    def without_code(match: re.Match[str]) -> str:
        if (match["language"] or "").strip() in ("math", "{math}"):
            return f"$${match['code']}$$"
        return _blanked(match)

    text = _MARKDOWN_NOT_TEXT.sub(without_code, source).replace("$`", "$").replace("`$", "$")
    text = re.sub(r"(?m)^ {0,3}>", "", text)
    text = re.sub(r"\\\\(?=cr\b|[()])", r"\\", text)  # some sites need these escaped for Markdown
    return re.sub(r"(?<!\\)\\([_*])", r"\1", text)


def _markdown_cells(text: str) -> list[Cell]:
    """Jupyter saves each line of a cell on a line of the file. Failing that, they count from 1."""
    starts = [n + 2 for n, line in enumerate(text.split("\n")) if line.lstrip().startswith('"source":')]
    try:
        cells = json.loads(text)["cells"]
        lines = starts if len(starts) == len(cells) else [1] * len(cells)
        numbered = enumerate(zip(cells, lines, strict=True), 1)
        return [
            Cell("".join(cell["source"]), n, line)
            for n, (cell, line) in numbered
            if cell["cell_type"] == "markdown"
        ]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise SymnetError("this is not a notebook of format 4. Save it again from Jupyter.") from None
