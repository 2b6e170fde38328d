"""Cuts a formula into equations, and those into their sides."""

import re
from dataclasses import dataclass, field

from symnet.proofreading.tokens import WORD, Token, text_at

EQUALS = ("=", ":=", r"\approx", r"\leftarrow")
COMPARISONS = ("<", ">", r"\le", r"\ge", r"\ne")
RELATIONS = (*EQUALS, *COMPARISONS, r"\in", r"\propto", r"\sim")
_OPERATORS = ("+", "-", r"\cdot", r"\times", r"\odot", "*", "/")
_SEPARATORS = (",", ";", r"\quad", r"\Rightarrow", r"\forall")
_LAYOUT = re.compile(r"\\(begin|end)\{(align|gather|split|equation|eqnarray|multline|subequations)\w*\*?\}")
_PROSE = re.compile(
    WORD + r"(?i:and|where|with|then|so|since|because|or|i\.e|thus|hence|minimi[sz]e|et|avec)"
)
_CONDITION = re.compile(WORD + r"(?i:if|for|when|otherwise|else|at|si|pour)(?i:all|each|every|any)?")


@dataclass
class Chain:
    """Sides, and the relations between them."""

    tokens: list[Token]
    is_conditional: bool = False  # words or a condition follow it
    sides: list[list[Token]] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)


def outermost(tokens: list[Token]) -> list[bool]:
    """For each token, whether it is outside all brackets and environments."""
    depth = 0
    found = []
    for place, token in enumerate(tokens):
        opens_cases = token.text == r"\{" and text_at(tokens, place + 1).startswith(r"\begin")
        if token.text in (")", "]", "}", r"\}", r"\rangle") or token.text.startswith(r"\end{"):
            depth -= 1
            found.append(False)
        elif token.text in ("(", "[", "{", r"\{", r"\langle") or token.text.startswith(r"\begin{"):
            depth += not opens_cases
            found.append(False)
        else:
            found.append(depth <= 0)
    return found


def split(tokens: list[Token], *marks: str) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token, is_outermost in zip(tokens, outermost(tokens), strict=True):
        if is_outermost and token.text in marks:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces


def _relates(tokens: list[Token]) -> bool:
    return len(split(tokens, *RELATIONS)) > 1


def _rows(tokens: list[Token]) -> list[list[Token]]:
    """Rows and columns of the display, with those joined that carry one equation on."""
    tokens = [token for token in tokens if not _LAYOUT.fullmatch(token.text)]
    if (
        text_at(tokens, 0) == r"\begin{array}"
        and tokens[-1].text == r"\end{array}"
        and _relates(tokens[1:-1])
    ):
        tokens = tokens[1:-1]
    if text_at(tokens, 0) == "{" and re.match(r"\{[rcl\d]+\}", "".join(t.text for t in tokens[:12])):
        tokens = tokens[[token.text for token in tokens].index("}") + 1 :]
    rows: list[list[Token]] = []
    for cell in split(tokens, "\\\\", "&"):
        while cell and cell[0].text == r"\quad":
            cell = cell[1:]
        if not cell:
            continue
        is_awaited = bool(rows) and rows[-1][-1].text in (*RELATIONS, *_OPERATORS)
        is_remark = cell[0].text.startswith(WORD) and (len(cell) == 1 or _CONDITION.fullmatch(cell[0].text))
        if rows and (is_awaited or cell[0].text in RELATIONS):
            rows[-1] += cell
        elif rows and is_remark:
            rows[-1] += [Token(r"\quad", cell[0].line), *cell]
        elif rows and cell[0].text in _OPERATORS and (cell[0].text != "-" or not _relates(cell)):
            rows[-1] += cell[1:] if cell[0].text == rows[-1][-1].text else cell
        else:
            rows.append(cell)
    joined: list[list[Token]] = []
    for row in rows:
        is_more_factors = not _relates(row) and row[0].text != r"\dots"
        if joined and is_more_factors and joined[-1][-1].text not in (",", ".", r"\dots"):
            joined[-1] += row
        else:
            joined.append(row)
    return joined


def _pieces(row: list[Token]) -> list[list[Token]]:
    """The row, cut in front of each comma, gap or joining word."""
    pieces: list[list[Token]] = [[]]
    for place, (token, is_outermost) in enumerate(zip(row, outermost(row), strict=True)):
        before, after = text_at(row, place - 1), text_at(row, place + 1)
        if token.text == r"\quad" and {before, after} & {*RELATIONS, *_OPERATORS} - {"-"}:
            continue
        is_word = before not in ("_", "^") and (
            _PROSE.fullmatch(token.text) or _CONDITION.fullmatch(token.text)
        )
        is_in_number = token.text == "," and before.isdigit() and after.isdigit()
        if is_outermost and not is_in_number and (token.text in _SEPARATORS or is_word):
            pieces.append([])
        pieces[-1].append(token)
    return [piece for piece in pieces if piece]


def _is_range(tokens: list[Token]) -> bool:
    return any(token.text in (r"\dots", r"\in", r"\forall") for token in tokens)


def chains(tokens: list[Token]) -> list[Chain]:
    found: list[Chain] = []
    for row in _rows(tokens):
        in_row: list[Chain] = []
        for piece in _pieces(row):
            is_condition = bool(_CONDITION.fullmatch(piece[0].text)) or piece[0].text == r"\forall"
            if is_condition or piece[0].text in _SEPARATORS or _PROSE.fullmatch(piece[0].text):
                piece = piece[1:]
            while piece and piece[-1].text == ".":
                piece = piece[:-1]
            is_aside = is_condition or not _relates(piece) or len(split(piece, *COMPARISONS)) > 1
            if in_row and is_aside and (piece or is_condition):
                in_row[-1].is_conditional |= not _is_range(row)
            elif piece and not is_condition:
                in_row.append(Chain(piece))
        found += in_row
    for chain in found:
        chain.sides = split(chain.tokens, *RELATIONS)
        marked = zip(chain.tokens, outermost(chain.tokens), strict=True)
        chain.relations = [
            token.text for token, is_outermost in marked if is_outermost and token.text in RELATIONS
        ]
    return found
