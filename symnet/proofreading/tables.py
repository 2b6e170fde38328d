"""Reads the environments that have rows: matrices and cases."""

import re
from collections.abc import Callable

from symnet.proofreading.cursor import Cursor
from symnet.proofreading.splitting import split
from symnet.proofreading.tokens import WORD, Token
from symnet.proofreading.tree import Kind, Node, number, opaque

Parse = Callable[[list[Token]], Node]
Row = list[list[Token]]


def read_table(cursor: Cursor, is_cases: bool, parse: Parse) -> Node:
    opening = cursor.peek()
    if not re.search("matrix|cases|array", opening):
        raise cursor.surprise()
    rows = _rows(cursor)
    if is_cases:
        return Node(
            Kind.CASES, tuple(part for row in rows for part in (parse(row[0]), _condition(row, parse)))
        )
    if not rows or "vmatrix" in opening.lower():
        return opaque("a determinant")
    return Node(Kind.MATRIX, tuple(Node(Kind.ROW, tuple(map(parse, row))) for row in rows))


def _rows(cursor: Cursor) -> list[Row]:
    cursor.place += 1
    if "array" in cursor.peek(-1):
        cursor.group()  # how its columns are aligned
    start, depth = cursor.place, 1
    while depth:
        if not cursor.peek():
            raise cursor.surprise()
        depth += cursor.peek().startswith(r"\begin") - cursor.peek().startswith(r"\end")
        cursor.place += 1
    lines = split(cursor.tokens[start : cursor.place - 1], "\\\\")
    rows = [[cell for cell in map(_trimmed, split(line, "&")) if cell] for line in lines]
    return [row for row in rows if row]


def _trimmed(cell: list[Token]) -> list[Token]:
    cell = [token for token in cell if token.text not in (r"\quad", ":")]
    return cell[:-1] if cell and cell[-1].text in (",", ".", ";") else cell


def _condition(row: Row, parse: Parse) -> Node:
    tokens = [token for cell in row[1:] for token in cell]
    if re.fullmatch(rf"{WORD}?(otherwise|else|o\.?w|sinon)", "".join(token.text for token in tokens).lower()):
        return number(1)
    if tokens and tokens[0].text.startswith(WORD):  # such as "if"
        tokens = tokens[1:]
    if not tokens or len(split(tokens, ",")) > 1 or tokens[0].text.startswith(WORD):
        return opaque("a case in words")
    return parse(tokens)
