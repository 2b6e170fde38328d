"""Marks: how they are shared among the parts of a question, and within a part among its steps."""

from collections.abc import Sequence
from fractions import Fraction

from symnet.documents.exercises.question import Ask, decimal
from symnet.documents.exercises.variants import Posed
from symnet.documents.prose import say
from symnet.model.errors import SymnetError, count
from symnet.typeset.prose import Prose

_HALF = Fraction(1, 2)


def _shared(total: Fraction, weights: Sequence[int]) -> list[Fraction]:
    """In proportion, and in whole marks if there are enough. None gets nothing; the last win a tie.

    >>> [str(own) for own in _shared(Fraction(5), [1, 1, 2]) + _shared(Fraction(2), [1, 1, 1])]
    ['1', '1', '3', '1/2', '1/2', '1']
    """
    unit = Fraction(1) if total.denominator == 1 and total >= len(weights) else _HALF
    shares = [unit] * len(weights)
    while sum(shares) < total:
        owed = [total * weight / sum(weights) - share for weight, share in zip(weights, shares, strict=True)]
        shares[max(reversed(range(len(owed))), key=owed.__getitem__)] += unit
    return shares


def marks_of(posed: Posed) -> list[Fraction]:
    """For each part. Unless the lecturer says otherwise, each step and each answer has one."""
    wanted, usual = posed.item.marks, [1 + len(ask.steps) for ask in posed.question.asks]
    if wanted is None:
        return list(map(Fraction, usual))
    with posed.item.placed():
        parts = count(len(usual), "part")
        if isinstance(wanted, Fraction):
            if wanted < _HALF * len(usual):
                least = decimal(_HALF * len(usual))
                raise SymnetError(f"marks is {decimal(wanted)}, too few for {parts}. Give at least {least}.")
            return _shared(wanted, usual)
        if len(wanted) != len(usual):
            raise SymnetError(
                f"marks lists {count(len(wanted), 'number')}, and the question has {parts}. "
                "Give one for each, or one number for the whole question."
            )
    return [own or Fraction(default) for own, default in zip(wanted, usual, strict=True)]


def scheme_of(ask: Ask, marks: Fraction) -> list[tuple[Prose, Fraction]]:
    """What earns marks, and how many. Spare ones go to the method. With too few, the first steps get none."""
    answer = say("sheets.marks.essay") if ask.is_essay else say("sheets.marks.answer")
    earning = [*ask.steps, answer][-int(marks / _HALF) :]
    return list(zip(earning, reversed(_shared(marks, [1] * len(earning))), strict=True))
