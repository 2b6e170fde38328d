"""LaTeX as tokens, and without what only affects its look."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from symnet.proofreading.tree import Unreadable


class Token(NamedTuple):
    """A word has a quotation mark in front, to tell it from a product of letters."""

    text: str
    line: int
    bold: bool = False


WORD = '"'
_BARE_WORDS = (
    "softmax|softplus|sigmoid|sigm|relu|tanh|exp|log|ln|max|min|diag|sign|sgn|sin|cos|net|out|loss|cost"
)
_TOKEN = re.compile(
    rf"\\(?:begin|end)\s*\{{[A-Za-z*]+\}}|\\[A-Za-z]+|\\.|(?P<word>(?i:{_BARE_WORDS})(?![A-Za-z]))"
    r"|:=|\.\*|<=|>=|!=|\.\.\.+|\|\||#\d|\n|\S",
    re.S,
)


def names(text: str) -> set[str]:
    return set(text.split())


def _table(text: str) -> dict[str, str]:
    """From lines of ``meaning spelling spelling …``."""
    return {spelling: line.split()[0] for line in text.strip().splitlines() for spelling in line.split()[1:]}


_SYNONYMS = _table(r"""
    \frac \dfrac \tfrac \cfrac \nicefrac \sfrac
    \top \intercal \transpose ⊤ ᵀ
    \cdot \cdotp \bullet · ⋅
    \times ×
    * \ast
    \odot \circ \circledcirc .* ⊙ ∘
    \dots \ldots \cdots \vdots \ddots \dotsc \dotsb \hdots ... .... …
    \| \Vert \lVert \rVert || ‖
    | \vert \lvert \rvert \mid
    \le \leq \leqslant <= ≤
    \ge \geq \geqslant >= ≥
    \ne \neq != ≠
    < \lt
    > \gt
    := \equiv \coloneqq \triangleq \doteq \defeq ≡
    \approx \simeq ≈
    \leftarrow \gets \longleftarrow ←
    \Rightarrow \implies \Longrightarrow \rightarrow \longrightarrow \to \iff \Leftrightarrow \therefore
    \\ \cr \newline
    \quad \qquad
    \hat \widehat
    \tilde \widetilde
    \bar \overline
    \epsilon \varepsilon
    \partial ∂
    \nabla ∇ \triangledown \bigtriangledown
    \sum ∑
    \in ∈
    \{ \lbrace
    \} \rbrace
    [ \lbrack
    ] \rbrack
    ' \prime ′ ’
    - − –
""")
_SILENT = names(r"""
    \, \; \: \! \> ~ \limits \nolimits \displaystyle \textstyle \scriptstyle \nonumber \notag \null
    \enspace \thinspace \hfill \small \large \Large \normalsize \footnotesize \allowbreak \hline \strut
    \it \mathstrut \relax \mathrel \mathbin \mathop \mathord \ensuremath \pause \qedhere \protect $
""")
_SPACES = names(r"\, \; \: ~ \enspace")
_SIZES = re.compile(r"\\(left|right|middle|[bB]igg?[lrm]?)")
_DROPS_ARGUMENT = names(r"""
    \label \tag \color \phantom \hphantom \vphantom \hspace \vspace \textcolor \colorbox \overset
    \stackrel \intertext \shortintertext
""")
_KEEPS_CONTENT = names(r"\boxed \textcolor \colorbox \overset \stackrel \smash \fbox \alert \mathclap")
_BOLD = names(r"\mathbf \boldsymbol \bm \pmb \vec \textbf \mathbfit \symbf \bold")
_UPRIGHT = names(r"""
    \text \mathrm \operatorname \operatornamewithlimits \textrm \mbox \mathit \textit \mathtt \texttt
    \textsf \textnormal \hbox
""")
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar"}


def tokenize(text: str, line: int = 1) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        spelling = match[0]
        if match["word"]:
            tokens.append(Token(WORD + spelling, line))
        elif spelling.startswith(("\\begin", "\\end")):
            tokens.append(Token("".join(spelling.split()), line))
        elif spelling == "\\ ":
            tokens.append(Token("~", line))
        elif spelling.strip() not in ("", "\\"):
            tokens += [Token(part, line) for part in _in_latex(spelling)]
        line += spelling.count("\n")
    return tokens


def _in_latex(spelling: str) -> list[str]:
    """A Greek or accented letter as the commands for it."""
    if spelling.isascii() or len(spelling) > 1:
        return [spelling]
    name = unicodedata.name(spelling, "").replace("LAMDA", "LAMBDA").split()
    if len(name) == 4 and name[0] == "GREEK":
        return ["\\" + (name[3].lower() if name[1] == "SMALL" else name[3].title())]
    letter, *accents = list(unicodedata.normalize("NFD", spelling))
    if accents and accents[0] in _ACCENTS:
        return [_ACCENTS[accents[0]], letter]
    return [spelling]


def text_at(tokens: list[Token], place: int) -> str:
    return tokens[place].text if 0 <= place < len(tokens) else ""


def argument(tokens: list[Token], start: int, brackets: Sequence[str] = "{}") -> tuple[list[Token], int]:
    """The content of the group at `start`, or the one token there; and the place after it."""
    if start >= len(tokens):
        raise Unreadable("a command lacks its argument")
    if tokens[start].text != brackets[0]:
        return [tokens[start]], start + 1
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place].text == brackets[0]) - (tokens[place].text == brackets[1])
        if depth == 0:
            return tokens[start + 1 : place], place + 1
    raise Unreadable(f"a {brackets[0]} is never closed")


def _wrapped(content: list[Token], line: int, brackets: str = "{}") -> list[Token]:
    if len(content) == 1:
        return content
    return [Token(brackets[0], line), *content, Token(brackets[1], line)]


def _upright(content: list[Token], line: int) -> list[Token]:
    """Upright letters are a word. One letter stays a letter."""
    letters = "".join(token.text.removeprefix(WORD) for token in content)
    if len(letters) > 1 and letters[0].isalpha() and not set(letters) & set("_^="):
        return [Token(WORD + letters.rstrip(".,:"), line)]
    return _wrapped(content, line) if content else []


def _is_one_capital(tokens: list[Token]) -> bool:
    """Sans-serif capitals are tensors of their own, but for the T of a transpose."""
    return len(tokens) == 1 and tokens[0].text.isupper() and tokens[0].text != "T"


def _after_options(tokens: list[Token], place: int) -> int:
    """Past the star and the bracketed option of a command."""
    place += text_at(tokens, place) == "*"
    return argument(tokens, place, "[]")[1] if text_at(tokens, place) == "[" else place


def plain(tokens: list[Token]) -> list[Token]:
    """One spelling for each thing, and no spaces, sizes, colours or labels."""
    kept: list[Token] = []
    place = 0
    while place < len(tokens):
        token = tokens[place]
        text, line = _SYNONYMS.get(token.text, token.text), token.line
        place += 1
        if text in _DROPS_ARGUMENT:
            _, place = argument(tokens, _after_options(tokens, place))
        is_wide = {text, text_at(tokens, place), text_at(tokens, place + 1)} <= _SPACES
        if text == r"\hspace" or is_wide:  # such a gap may part two equations
            kept.append(Token(r"\quad", line))
        elif text in _KEEPS_CONTENT:
            content, place = argument(tokens, place)
            is_a_base = text_at(tokens, place) in ("^", "_", "'") or text_at(kept, len(kept) - 1) in (
                "^",
                "_",
            )
            kept += _wrapped(plain(content), line) if is_a_base else plain(content)
        elif text in (r"\underbrace", r"\overbrace"):
            content, place = argument(tokens, place)
            if text_at(tokens, place) in ("^", "_"):
                place += 1 + (text_at(tokens, place + 1) in _UPRIGHT)
                _, place = argument(tokens, place)
            kept += _wrapped(plain(content), line, "()")
        elif text in _BOLD:
            content, place = argument(tokens, place)
            kept += _wrapped([part._replace(bold=True) for part in plain(content)], line)
        elif text in _UPRIGHT or (text == r"\mathsf" and not _is_one_capital(argument(tokens, place)[0])):
            content, place = argument(tokens, _after_options(tokens, place))
            kept += _upright(plain(content), line)
        elif text in (r"\rm", r"\bf"):
            content, end = argument([Token("{", line), *tokens[place:], Token("}", line)], 0)
            place += end - 2
            bold = [part._replace(bold=True) for part in plain(content)]
            kept += bold if text == r"\bf" else _upright(plain(content), line)
        elif _SIZES.fullmatch(text):
            place += text_at(tokens, place) == "."
        elif text == "\\\\":
            is_spaced = text_at(tokens, place) == "[" and text_at(tokens, place + 1)[:1] in "-.0123456789"
            place = _after_options(tokens, place) if is_spaced else place
            kept.append(Token(text, line))
        elif text == "}" and text_at(kept, len(kept) - 1) == "{":
            kept.pop()
        elif text not in _SILENT and text not in _DROPS_ARGUMENT:
            kept.append(token._replace(text=text))
    return kept
