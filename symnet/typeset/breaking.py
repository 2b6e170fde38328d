"""Breaking the lines of a display so that it fits a width."""

from collections.abc import Iterator
from dataclasses import dataclass

from symnet.typeset import tree
from symnet.typeset.measure import height, width
from symnet.typeset.tree import Line, Node

# An article at 10 pt is 34.5 em wide, and a 16:9 Beamer slide 36 em.
PAGE_WIDTH = 33.0
_MOST_INDENTS = 3
_BREAKABLE_TIMES = tree.Sign("×", "plain")
_BREAKS_BEFORE = (tree.PLUS, tree.MINUS, tree.ODOT, tree.CIRC, _BREAKABLE_TIMES)


@dataclass
class _Piece:
    """What stays together on a line."""

    items: list[Node]
    depth: int  # open brackets before it, plus one unless it starts with a relation
    width: float = 0


def _opened(node: Node, room: float) -> Iterator[Node]:
    """The node as a flat run, in which brackets too wide for a line have become two halves."""
    if isinstance(node, tree.Row):
        for item in node.items:
            yield from _opened(item, room)
    elif isinstance(node, tree.Fence) and width(node) > room:
        yield tree.Half(node.pair[0], True, height(node))
        yield from _opened(node.body, room - 1)
        yield tree.Half(node.pair[1], False, height(node))
    elif isinstance(node, tree.Colored) and width(node) > room:
        for item in _opened(node.body, room):
            yield (
                item if isinstance(item, tree.Sign | tree.Half | tree.Space) else tree.Colored(item, node.ink)
            )
    else:
        yield node


def _pieces(node: Node, room: float) -> list[_Piece]:
    """Lines break before +, −, ⊙ and relations, and after commas."""
    pieces, depth = [_Piece([], 0)], 0
    for item in _opened(node, room - 5):
        last = pieces[-1].items[-1] if pieces[-1].items else None
        relation = isinstance(item, tree.Sign) and item.kind == "relation"
        if last and (relation or item in _BREAKS_BEFORE or last == tree.COMMA):
            pieces.append(_Piece([], 0 if relation else min(depth + 1, _MOST_INDENTS)))
        pieces[-1].items.append(item)
        pieces[-1].width += width(item)
        if isinstance(item, tree.Half):
            depth += 1 if item.opens else -1
    return pieces


def _ends_long_term(piece: _Piece) -> bool:
    closes = any(isinstance(item, tree.Half) and not item.opens for item in piece.items)
    return closes or (piece.items[-1] == tree.COMMA and piece.width > 8)


def _filled(pieces: list[_Piece], room: float) -> list[list[_Piece]]:
    lines, used = [[pieces[0]]], pieces[0].width
    for piece in pieces[1:]:
        # A term that takes several lines starts its own, and so does the term after it.
        opens = any(isinstance(item, tree.Half) and item.opens for item in piece.items) and used > room / 4
        if used + piece.width > room or opens or _ends_long_term(lines[-1][-1]):
            lines.append([])
            used = piece.depth
        lines[-1].append(piece)
        used += piece.width
    return lines


def _break(right: Node, room: float) -> list[Node]:
    if width(right) <= room:
        return [right]
    pieces = _pieces(right, room)
    lines = _filled(pieces, room)
    while room > 1 and len(evener := _filled(pieces, room := room - 1)) == len(lines) and len(lines) < 6:
        if any(len(line) == 1 and line[0].width > room for line in evener):
            break
        lines = evener
    return [
        tree.row(*[tree.QUAD] * line[0].depth, *(i for piece in line for i in piece.items)) for line in lines
    ]


def broken(lines: list[Line], page_width: float) -> list[Line]:
    room = page_width - max(width(line.left) for line in lines)
    return [
        Line(None if n else line.left, part, about=line.about)
        for line in lines
        for n, part in enumerate(_break(line.right, room))
    ]


def with_product_signs(node: Node) -> Node:
    """With a × between two matrices, so that a line can break there: the last resort."""
    if isinstance(node, tree.Fence):
        return tree.Fence(node.pair, with_product_signs(node.body))
    if not isinstance(node, tree.Row):
        return node
    items: list[Node] = []
    for item in node.items:
        touching = isinstance(item, tree.Matrix) and bool(items) and isinstance(items[-1], tree.Matrix)
        items += [*[_BREAKABLE_TIMES] * touching, with_product_signs(item)]
    return tree.row(*items)
