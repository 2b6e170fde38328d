"""What a question is made of, how its answers are rounded, and which wrong answers go with them."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy

from symnet.checking import answers
from symnet.checking.answers import Sought
from symnet.checking.warrant import Number, given, require
from symnet.documents.blocks import Block
from symnet.documents.explain.formulas import Formulas
from symnet.documents.prose import Inline, joined, say
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError
from symnet.model.network import Network
from symnet.model.nodes import Quantity
from symnet.numeric.mistakes import Mistake, wrong_networks
from symnet.typeset.latex import latex
from symnet.typeset.prose import Prose

DECIMALS = 4
_LAST_PLACE = Fraction(1, 10**DECIMALS)
_SLACK = 5  # last places, for a student who groups the steps otherwise
_MOST_WRONG = 4


class Unsuitable(Exception):
    """These numbers make a poor question, so others are drawn."""


class UnsuitableWeights(Unsuitable):
    """No other input would help."""


def unsuitable_unless(holds: Any) -> None:
    if not holds:
        raise Unsuitable


def rounded(value: Any) -> Fraction:
    """To `DECIMALS` places, halves away from zero, as students round."""
    ratio = sympy.Rational(value)
    places = math.floor(abs(Fraction(ratio.p, ratio.q)) / _LAST_PLACE + Fraction(1, 2))
    return places * _LAST_PLACE * (-1 if ratio < 0 else 1)


def is_short(value: Any) -> bool:
    """Whether it needs no rounding."""
    return bool(abs(round(float(value), DECIMALS) - float(value)) < 1e-11)


def decimal(value: Fraction) -> str:
    return f"{(Decimal(value.numerator) / value.denominator).normalize():f}"


@dataclass(frozen=True)
class Answer:
    shown: Prose
    key: str  # in ASCII: a number, a tuple of them, words, or LaTeX
    mistake: str = ""  # of a wrong answer, the feedback
    cause: str = ""  # and the same as a clause


@dataclass(frozen=True)
class Ask:
    """One part of a question. If the answer is a single number, a quiz has it typed in; else chosen.

    The marking scheme has a line for each of the `steps` towards the answer.
    """

    prompt: Prose
    right: Answer
    wrong: Sequence[Answer]
    tolerance: Fraction | None = None  # None unless the answer is made of numbers
    typed: bool = False
    steps: Sequence[Prose] = ()
    is_essay: bool = False  # the answer is the lecturer's, and nothing has checked it

    def after(self, *steps: Prose) -> "Ask":
        return replace(self, steps=steps)


@dataclass(frozen=True)
class Question:
    prompt: Sequence[Block]
    asks: Sequence[Ask]
    solution: Sequence[Block]

    @property
    def needs_rounding(self) -> bool:
        return any(ask.tolerance for ask in self.asks)


@dataclass(frozen=True)
class Draft:
    """A question whose numbers are drawn. It is worked out only if they suit the other variants.

    `answers` has a number or another value for each part. Variants with equal `effort` are equally hard.
    """

    answers: Sequence[Hashable]
    effort: Hashable
    finish: Callable[[], Question]


@dataclass(frozen=True)
class Pitfall:
    """A usual mistake that belongs to one question. Its `name` is an entry in [pitfalls]."""

    name: str
    compute: Callable[[], Any]
    words: str = "sheets"  # the file that has that table


Mistakes = Iterable[Mistake | Pitfall]


class ByHand(Formulas):
    """Worked lines are rounded as the sheet tells the student to."""

    def as_printed(self, value: Fraction) -> Fraction:
        return rounded(value)


def _cause(mistake: Mistake | Pitfall) -> str:
    if isinstance(mistake, Pitfall):
        return phrase(f"{mistake.words}.pitfalls.{mistake.name}")
    return mistake.words


def feedback(mistake: Mistake | Pitfall) -> str:
    table = "sheets.pitfalls" if isinstance(mistake, Pitfall) else mistake.name.table
    return phrase(f"{table}.feedback", what=_cause(mistake))


def of_wrong_networks(net: Network, read: Callable[[Network], Any]) -> Iterator[Mistake]:
    """What `read` finds in each network that a usual mistake turns `net` into."""
    return (Mistake(name, words, partial(read, wrong)) for name, words, wrong in wrong_networks(net))


def _distinct(
    mistakes: Mistakes, right: Any, alike: Callable[[Any, Any], bool]
) -> list[tuple[Mistake | Pitfall, Any]]:
    """One result for each kind of mistake, unlike the right one and each other; then others, up to four."""
    kept: list[tuple[Mistake | Pitfall, Any]] = []
    waiting = list(mistakes)
    while waiting and len(kept) < _MOST_WRONG:
        named = [mistake.name for mistake, _ in kept]
        mistake = waiting.pop(min(range(len(waiting)), key=lambda n: named.count(waiting[n].name)))
        try:
            with np.errstate(all="ignore"):
                found = mistake.compute()
        except SymnetError:  # with this mistake the question has no answer at all
            continue
        if not any(alike(found, other) for other in (right, *(result for _, result in kept))):
            kept.append((mistake, found))
    return kept


def numbers(s: Subject, prompt: Prose, carried: Any, full: Any, mistakes: Mistakes = ()) -> Ask:
    """The key has the value `carried` through the worked solution; `full` is found another way, unrounded."""
    values = [rounded(value) for value in np.ravel(np.array(carried, dtype=object))]
    right, gap = answers.answer(values, full)
    tolerance = _LAST_PLACE * (0 if gap < 1e-9 else math.ceil(2 * gap / _LAST_PLACE) + _SLACK)

    def alike(a: Any, b: Any) -> bool:
        """A wrong answer has the tolerance too, and the two ranges must not meet."""
        a, b = (np.ravel(np.array(side, dtype=float)) for side in (a, b))
        usable = a.size > 0 and np.abs(a).max() < 1e6
        return not usable or (a.shape == b.shape and np.abs(a - b).max() <= 2 * (tolerance + _LAST_PLACE))

    def answer(number: Number, *why: str) -> Answer:
        key = ", ".join(map(decimal, number.value))
        return Answer(joined(s.cell(number)), f"({key})" if len(number.value) > 1 else key, *why)

    wrong = [
        answer(
            given([rounded(value) for value in np.ravel(np.array(found, dtype=object))]),
            feedback(mistake),
            _cause(mistake),
        )
        for mistake, found in _distinct(mistakes, values, alike)
    ]
    unsuitable_unless(wrong or len(values) == 1)
    return Ask(prompt, answer(right), wrong, tolerance, typed=len(values) == 1)


def value_of(s: Subject, key: str, sought: Sought, carried: Any, mistakes: Iterable[Mistake]) -> Ask:
    """The entry `key` names what is sought, and the answer must be its value."""
    full = sought.value(s.convention)
    return numbers(s, say(key, symbol=s.symbol(sought.expr)), carried, full, mistakes)


def reached(s: Subject, q: Quantity, carried: Any, full: Any) -> Inline:
    """A result on the way to an answer, which is checked as the answer is."""
    return s.equals(q, answers.answer([rounded(carried)], full)[0])


def count_of(s: Subject, prompt: Prose, count: Number, mistakes: Mistakes) -> Ask:
    require(isinstance(count, Number) and count.warrant.claims, "a count has been made twice")
    return numbers(s, prompt, count.value, count.value, mistakes)


def choice(prompt: Prose, right: Inline | str, mistakes: Iterable[Mistake]) -> Ask:
    """Each mistake computes a formula or the name of an entry in [choices], like `right`."""

    def answer(found: Inline | str, mistake: str = "") -> Answer:
        if isinstance(found, str):
            return Answer(say(f"sheets.choices.{found}"), found, mistake)
        return Answer(joined(found), " ".join(latex(found).replace(r"\quad", " ").split()), mistake)

    found = _distinct(mistakes, right, lambda a, b: a == b)
    return Ask(prompt, answer(right), [answer(result, feedback(mistake)) for mistake, result in found])
