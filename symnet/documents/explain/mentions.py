"""What a sentence may mention without stating anything: a name, a sign, or a number that has been checked."""

from symnet.checking.warrant import NOTHING, Number, require
from symnet.documents.blocks import Math
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import Subject
from symnet.model.nodes import Lowest
from symnet.typeset import tree
from symnet.typeset.breaking import PAGE_WIDTH

INFINITY = inline(tree.Sign("∞"), NOTHING)
FLOOR, CEILING = (inline(tree.Fence(pair, tree.Sign("·", "tight")), NOTHING) for pair in ("⌊⌋", "⌈⌉"))
ONES = inline(tree.Letter("1", "bold"), NOTHING)


def function_name(name: str, index: Inline | None = None) -> Inline:
    """Such as softmax, perhaps with the index that it runs over."""
    require(name.isalpha(), "a function's name is no formula")
    if index is None:
        return inline(tree.Word(name), NOTHING)
    require(index.warrant == NOTHING and len(index.items) == 1, "an index is one symbol")
    return inline(tree.Script(tree.Word(name), tree.row(index)), NOTHING)


def index_letter(name: str) -> Inline:
    require(len(name) == 1 and name.isalpha(), "an index is one letter")
    return inline(tree.Letter(name), NOTHING)


def minus_infinity(s: Subject) -> Inline:
    return inline(s.math(Lowest()), NOTHING)


def has_infinity(display: Math) -> bool:
    return INFINITY.items[0] in tree.walk(display.lines(PAGE_WIDTH))


def roughly(s: Subject, number: Number) -> Inline:
    """Without the ≈ of `Subject.cell`, for a sentence that says "about"."""
    return inline(s.number(number)[0], number.warrant)
