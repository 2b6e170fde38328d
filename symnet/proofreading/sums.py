"""Reads the limits of a Σ, and how far it reaches."""

from collections.abc import Callable
from dataclasses import replace

from symnet.proofreading.cursor import Cursor
from symnet.proofreading.scripts import lower_slots
from symnet.proofreading.splitting import COMPARISONS, split
from symnet.proofreading.tokens import Token
from symnet.proofreading.tree import Kind, Node, summed_letters


def read_ranges(cursor: Cursor, parse: Callable[[list[Token]], Node]) -> list[Node]:
    """One for each index. A sum over a set is one over all."""
    scripts: dict[str, list[Token]] = {}
    while (mark := cursor.peek()) in ("_", "^"):
        cursor.place += 1
        scripts[mark] = cursor.group()
    below = scripts.get("_", [])
    letters, *start = split(below, "=", r"\in", *COMPARISONS)
    relation = below[len(letters)].text if start else ""
    limits: tuple[Node, ...] = ()
    if relation == "=" and len(start) == 1 and "^" in scripts:
        limits = (parse(start[0]), parse(scripts["^"]))
    elif relation in COMPARISONS:
        limits = (parse(below),)
    return [Node(Kind.RANGE, limits, slot.letter) for slot in lower_slots(letters)] if letters else []


def continued_sum(earlier: Node, term: Node) -> Node | None:
    """A sum reaches past a plus sign, if the next term has its index."""
    if earlier.kind in (Kind.NEGATIVE, Kind.PRODUCT, Kind.BIG_SUM):
        is_sum = earlier.kind is Kind.BIG_SUM
        place = 0 if is_sum else len(earlier.parts) - 1
        grown = continued_sum(earlier.parts[place], term)
        if not grown and set(summed_letters(earlier)) & term.free_letters:
            grown = Node(Kind.SUM, (earlier.parts[0], term))
        if grown:
            return replace(earlier, parts=(*earlier.parts[:place], grown, *earlier.parts[place + 1 :]))
    return None
