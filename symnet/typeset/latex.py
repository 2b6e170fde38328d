"""The math tree as LaTeX that needs amsmath and amssymb alone, and xcolor for colours."""

import html
import re
from collections.abc import Sequence

from symnet.formats.words import has_decimal_comma
from symnet.typeset import tree
from symnet.typeset.latex_text import COMMANDS, escape
from symnet.typeset.measure import height
from symnet.typeset.numbers import with_decimal_mark, with_separators
from symnet.typeset.tree import Line, Node


def _bracket(char: str) -> str:
    return f"{COMMANDS[char]} " if char in COMMANDS else char


class LatexPrinter:
    thin = r"\,"
    before_tall_brackets = r"\!"  # after a function's name
    gap = r"\;\;\vdots"  # a line that stands for those left out
    keeps_macros = True

    def text(self, text: str) -> str:
        return rf"\text{{{escape(text)}}}"

    def colored(self, body: str, color: str) -> str:
        return rf"\textcolor[HTML]{{{color[1:].upper()}}}{{{body}}}"

    def underlined(self, body: Node, pen: tree.Pen) -> str:
        """Leaders repeat the dashes under a box that holds the formula."""
        if not pen.dashes and pen.width < 1:
            return rf"\underline{{{self.math(body)}}}"
        math = (r"\displaystyle " if height(body) else "") + self.math(body)
        line = rf"\leaders\hrule height{pen.width:g}pt\hfill"
        if pen.dashes:
            pairs = zip(pen.dashes[::2], pen.dashes[1::2], strict=True)
            dashes = "".join(rf"\rule{{{on:g}pt}}{{{pen.width:g}pt}}\kern{off:g}pt" for on, off in pairs)
            line = rf"\xleaders\hbox{{{dashes}}}\hfill"
        return rf"{{\sbox0{{${math}$}}\vtop{{\copy0\kern1.5pt\nointerlineskip\hbox to\wd0{{{line}}}}}}}"

    def tall_half(self, half: tree.Half) -> str:
        rows = r" \\ ".join([r"\vdots"] + ["0"] * (half.rows - 1))
        strut = rf"\vphantom{{\begin{{matrix}}{rows}\end{{matrix}}}}"
        bracket = _bracket(half.char)
        return rf"\left{bracket}{strut}\right." if half.opens else rf"\left.{strut}\right{bracket}"

    def grid(self, environment: str, rows: Sequence[Sequence[Node]]) -> str:
        roomy = any(height(cell) or isinstance(cell, tree.Frac) for row in rows for cell in row)
        row_end = r" \\[3pt] " if roomy else r" \\ "
        cells = row_end.join(" & ".join(map(self.math, row)) for row in rows)
        return rf"\begin{{{environment}}} {cells} \end{{{environment}}}"

    def math(self, node: Node) -> str:
        match node:
            case tree.Script():
                return tree.spelled_once(node, (type(self), has_decimal_comma()), self._script)
            case tree.Digits(text):
                return with_decimal_mark(text, "{,}")
            case tree.Sign(char, kind):
                return f"{{{COMMANDS.get(char, char)}}}" if kind == "tight" else COMMANDS.get(char, char)
            case tree.Row(items):
                return self._row(with_separators(items))
            case tree.Letter(macro=macro) | tree.Word(macro=macro) | tree.Accent(macro=macro) if (
                macro and self.keeps_macros
            ):
                return macro.source
            case tree.Letter(char, style):
                return _letter(char, style)
            case tree.Word(text, bold=True):
                return rf"\mathbf{{{text}}}"
            case tree.Word(text):
                return rf"\mathrm{{{text}}}"
            case tree.Text(text):
                return self.text(text)
            case tree.Space(wide):
                return r"\quad" if wide else self.thin
            case tree.Accent(base, mark):
                return rf"\{mark}{{{self.math(base)}}}"
            case tree.Fence(pair, body) if height(body):
                return rf"\left{_bracket(pair[0])} {self.math(body)} \right{_bracket(pair[1])}"
            case tree.Fence("||", body):
                return rf"\lvert {self.math(body)} \rvert"
            case tree.Fence(pair, body):
                return _bracket(pair[0]) + self.math(body) + _bracket(pair[1])
            case tree.Half(_, _, rows) if rows:
                return self.tall_half(node)
            case tree.Half(char):
                return _bracket(char)
            case tree.Frac(above, below, small):
                return rf"\{'t' * small}frac{{{self.math(above)}}}{{{self.math(below)}}}"
            case tree.Root(body):
                return rf"\sqrt{{{self.math(body)}}}"
            case tree.Sigma(below, above):
                return rf"\sum_{self._group(below)}" + (f"^{self._group(above)}" if above else "")
            case tree.Matrix(rows):
                return self.grid("bmatrix", rows)
            case tree.Cases(rows):
                return self.grid("cases", rows)
            case tree.Colored(body, ink) if ink.underline:
                return self.underlined(body, ink.underline)
            case tree.Colored(body, ink):
                return self.colored(self.math(body), ink.color)
        raise TypeError(f"no LaTeX for {node!r}")

    def _row(self, items: tuple[Node, ...], tight: bool = False) -> str:
        out, before = "", None
        for item in items:
            part = self.math(item)
            if isinstance(before, tree.Sign) and before.kind == "tight" and item == tree.NEGATIVE:
                part = "{-}"
            command_ends = part[:1].isalpha() and "\\" in out and out.rpartition("\\")[2].isalpha()
            if command_ends or (before is not None and not tight and _spaced(before, item)):
                out += " "
            if isinstance(item, tree.Fence) and height(item) and isinstance(before, tree.Word | tree.Script):
                out += self.before_tall_brackets if _is_name(before) else ""
            out, before = out + part, item
        return out

    def _group(self, node: Node) -> str:
        text = self._row(node.items, tight=True) if isinstance(node, tree.Row) else self.math(node)
        return text if len(text) == 1 else f"{{{text}}}"

    def _script(self, node: tree.Script) -> str:
        text = self.math(node.base)
        if isinstance(node.base, tree.Script):
            text = f"{{{text}}}"
        text += "'" * node.primes
        return text + "".join(
            f"{c}{self._group(part)}" for c, part in (("^", node.sup), ("_", node.sub)) if part
        )

    def line(self, line: Line, around: str = "%s") -> str:
        right = self.gap if line.right == tree.VDOTS else self.math(line.right)
        return f"  {around % self.math(line.left) + ' ' if line.left else ''}&{around % right}"

    def lines(self, lines: list[Line]) -> str:
        """The body of an alignment, one equation a line."""
        return " \\\\\n".join(map(self.line, lines))


class PlainLatexPrinter(LatexPrinter):
    keeps_macros = False


class MathJaxPrinter(LatexPrinter):
    """For HTML. MathJax has no text-mode commands."""

    thin = r"\thinspace"
    keeps_macros = False
    before_tall_brackets = ""

    def text(self, text: str) -> str:
        spaced = (" " if c.isspace() else c for c in text)
        safe = "".join(rf"}}\unicode{{{ord(c)}}}\text{{" if c in "\\{}$%#&_^~<>`*|[]" else c for c in spaced)
        return rf"\text{{{safe}}}"

    def colored(self, body: str, color: str) -> str:
        return _in_color(body, color)

    def underlined(self, body: Node, pen: tree.Pen) -> str:
        return _marked_below(self.math(body), pen)


# Markdown or TeX would act on these in a text, and Markdown eats the backslash that would escape them.
_MARKDOWN_STAND_INS = {
    "\\": r"\backslash", "{": r"\lbrace", "}": r"\rbrace", "[": r"\lbrack", "]": r"\rbrack", "|": r"\vert",
    "*": r"\ast", "~": r"\sim", "^": r"\hat{\ }", "`": r"\grave{\ }", "_": r"\underline{\ }", "<": " < ",
    ">": " > ", "#": r"\text{＃}", "$": r"\text{＄}", "%": r"\text{％}", "&": r"\text{＆}",
}  # fmt: skip


class MarkdownPrinter(LatexPrinter):
    r"""What pandoc can convert, and what GitHub's Markdown pass leaves as it is.

    That pass runs before the mathematics is read. It eats a backslash before punctuation, keeps ``\\`` only
    at a line's end, and finds emphasis, links and table cells in a formula. GitHub also forbids phantoms.
    """

    thin = r"\ "
    keeps_macros = False
    before_tall_brackets = ""
    gap = r"\ \ \vdots"

    def text(self, text: str) -> str:
        special = re.escape("".join(_MARKDOWN_STAND_INS))
        out = ""
        for piece in re.findall(f"[{special}]|[^{special}]+", re.sub(r"\s", " ", text)):
            if piece in _MARKDOWN_STAND_INS:
                out += f"{{{_MARKDOWN_STAND_INS[piece]}}}"
            else:
                out += rf"\text{{{piece}}}"
        return out

    def colored(self, body: str, color: str) -> str:
        return rf"\boxed{{{body}}}"  # pandoc converts no formula that has a colour

    def underlined(self, body: Node, pen: tree.Pen) -> str:
        return _marked_below(self.math(body), pen)

    def tall_half(self, half: tree.Half) -> str:
        return (r"\bigg" if half.rows <= 2 else r"\Bigg") + _bracket(half.char)

    def grid(self, environment: str, rows: Sequence[Sequence[Node]]) -> str:
        """The rows are indented, so that none can begin a list."""
        cells = " \\\\\n    ".join(" & ".join(map(self.math, row)) for row in rows)
        return rf"\begin{{{environment}}} {cells} \end{{{environment}}}"


class NotebookPrinter(MarkdownPrinter):
    def colored(self, body: str, color: str) -> str:
        return _in_color(body, color)


class InlineMarkdownPrinter(MarkdownPrinter):
    """For running text and table cells, where no line may end: a semicolon ends each row of a matrix."""

    def grid(self, environment: str, rows: Sequence[Sequence[Node]]) -> str:
        between = r"\quad " if has_decimal_comma() else r",\ "
        cells = r";\ ".join(between.join(map(self.math, row)) for row in rows)
        return f"[{cells}]" if environment == "bmatrix" else rf"\lbrace {cells} \rbrace"


def _in_color(body: str, color: str) -> str:
    return rf"{{\color{{{color}}} {body}}}"


def _marked_below(body: str, pen: tree.Pen) -> str:
    """Where there are no leaders, signs stand for the dashes."""
    if not pen.dashes:
        return rf"\underline{{{body}}}"
    marks = "".join("-" if length > 1 else r"\cdot " for length in pen.dashes[::2])
    return rf"\underset{{{marks * (2 if len(pen.dashes) == 2 else 1)}}}{{{body}}}"


def _without_markup(math: str) -> str:
    """The same formula, with nothing that begins emphasis, a link, a tag or a table cell."""
    math = re.sub(r"(?<![A-Za-z0-9])_", " _ ", math)
    math = re.sub(r"<(?! )", "< ", math)
    math = re.sub(r"\\ $", r"\\ {}", math, flags=re.MULTILINE)  # Markdown drops a space at the end
    return math.replace("](", "] (").replace("|", r"\vert ").replace("*", r"\ast ")


def _letter(char: str, style: str) -> str:
    plain = COMMANDS.get(char, char)
    if style == "italic" or (style == "upright" and not char.isascii()):
        return plain
    font = (
        {"upright": "mathrm", "blackboard": "mathbb", "bold": "mathbf"}.get(style) if char.isascii() else None
    )
    return rf"\{font or 'boldsymbol'}{{{plain}}}"


def _is_name(node: Node) -> bool:
    return isinstance(node, tree.Word) or (isinstance(node, tree.Script) and node.sub is None)


def _spaced(before: Node, after: Node) -> bool:
    """Whether the source reads better with a space between the two. TeX ignores it."""
    if isinstance(after, tree.Sign | tree.Space) and after in (tree.COMMA, tree.SEMICOLON, tree.THIN):
        return False
    if isinstance(before, tree.Sign | tree.Space) and before in (tree.NEGATIVE, tree.THIN):
        return False
    if isinstance(after, tree.Fence | tree.Half) and not isinstance(before, tree.Sign):
        return False
    return not (isinstance(before, tree.Half) and before.opens)


latex = LatexPrinter().math
mathjax = MathJaxPrinter().math


def markdown(node: Node) -> str:
    """What stands between single dollars."""
    return _without_markup(InlineMarkdownPrinter().math(node)).strip()


def latex_display(lines: list[Line]) -> str:
    return f"\\begin{{align*}}\n{LatexPrinter().lines(lines)}\n\\end{{align*}}"


def latex_numbered(lines: list[Line], label: str, breakable: bool) -> str:
    """One number: at the middle, or at the last line if a page may break the display."""
    if breakable:
        body = " \\notag \\\\\n".join(map(LatexPrinter().line, lines))
        return f"\\begin{{align}}\n{body} \\label{{{label}}}\n\\end{{align}}"
    aligned = f"\\begin{{aligned}}\n{LatexPrinter().lines(lines)}\n\\end{{aligned}}"
    return f"\\begin{{equation}}\\label{{{label}}}\n{aligned}\n\\end{{equation}}"


def latex_stepped(lines: Sequence[Line], steps: Sequence[int]) -> str:
    """For Beamer: a box, with no space of its own around it, whose lines arrive each at its step."""
    body = " \\\\\n".join(
        LatexPrinter().line(line, rf"\uncover<{step}->{{%s}}" if step > 1 else "%s")
        for line, step in zip(lines, steps, strict=True)
    )
    return f"$\\begin{{aligned}}\n{body}\n\\end{{aligned}}$"


def markdown_numbered(lines: list[Line], number: str) -> str:
    r"""pandoc would drop a \tag."""
    return markdown_display(lines).removesuffix("\n$$") + f" \\qquad \\text{{{number}}}\n$$"


def markdown_display(lines: list[Line], printer: type[MarkdownPrinter] = MarkdownPrinter) -> str:
    body = _without_markup(printer().lines(lines))
    return f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"


def html_display(lines: list[Line]) -> str:
    """On one line, since an editor may turn line ends into tags, which would cut the formula."""
    body = " ".join(MathJaxPrinter().lines(lines).split())
    return html.escape(rf"\[ \begin{{aligned}} {body} \end{{aligned}} \]", quote=False)
