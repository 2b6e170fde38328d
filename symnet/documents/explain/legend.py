"""What the letters of a display stand for, where it has no lecture before it."""

from collections.abc import Collection

from symnet.checking.warrant import NOTHING
from symnet.documents.blocks import Math, Paragraph, line
from symnet.documents.prose import Inline, inline, joined, listed, say
from symnet.typeset import tree
from symnet.typeset.breaking import PAGE_WIDTH


def legend(display: Math, known: Collection[str] = ()) -> Paragraph:
    """A clause for each meaning (see `tree.Sense`) that is not `known`."""
    letters: dict[str, dict[Inline, None]] = {}
    for node in tree.walk(display.lines(PAGE_WIDTH)):
        if isinstance(node, tree.Script) and node.sense and node.sense.meaning not in known:
            letters.setdefault(node.sense.meaning, {})[inline(node.sense.symbol, NOTHING)] = None
    clauses = []
    # The other clauses speak of "that parameter".
    for meaning, own in sorted(letters.items(), key=lambda pair: pair[0] != "parameter"):
        table = meaning if "." in meaning else f"symbols.{meaning}"
        clauses += ["; ", *say(f"{table}.clause", symbols=listed(list(own)), n=len(own))]
    return line("symbols.key.here", clauses=joined(*clauses[1:]))
