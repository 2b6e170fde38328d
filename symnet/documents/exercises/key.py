"""The answer key, and what it shows about answers that variants share."""

import csv
import io
from collections.abc import Iterator, Sequence
from fractions import Fraction
from string import ascii_lowercase

from symnet.documents.exercises.marks import marks_of
from symnet.documents.exercises.question import Ask, decimal
from symnet.documents.exercises.variants import Posed, Sheet

MAX_PARTS = len(ascii_lowercase)


def parts(posed: Posed) -> Iterator[tuple[str, Ask, Fraction]]:
    """Each with its letter, which a lone one does without, and its marks."""
    asks = posed.question.asks
    return zip(ascii_lowercase if len(asks) > 1 else [""], asks, marks_of(posed), strict=False)


def answer_key(sheets: Sequence[Sheet]) -> bytes:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["variant", "number", "part", "question", "answer", "tolerance", "marks"])
    for sheet in sheets:
        for number, posed in enumerate(sheet.questions, 1):
            for letter, ask, marks in parts(posed):
                tolerance = "" if ask.tolerance is None else decimal(ask.tolerance)
                row = [sheet.number, number, letter, posed.item.key, ask.right.key, tolerance, decimal(marks)]
                writer.writerow(row)
    return text.getvalue().encode()


def _nearest_repeat(asks: Sequence[Ask]) -> int | None:
    """How many variants apart the nearest two are, of which one would accept the other's answer."""
    answers = [float(ask.right.key) if ask.typed else ask.right.key for ask in asks]
    tolerances = [float(ask.tolerance or 0) for ask in asks]

    def alike(m: int, n: int) -> bool:
        first, second = answers[m], answers[n]
        if isinstance(first, float) and isinstance(second, float):
            return abs(first - second) <= max(tolerances[m], tolerances[n]) + 1e-9
        return first == second

    gaps = range(1, len(asks))
    return next((gap for gap in gaps if any(alike(n - gap, n) for n in range(gap, len(asks)))), None)


def repeats(sheets: Sequence[Sheet]) -> dict[str, int]:
    """For each part, such as "4a", with an answer that comes again: after how few variants."""
    by_part: dict[str, list[Ask]] = {}
    for sheet in sheets:
        for number, posed in enumerate(sheet.questions, 1):
            for letter, ask, _ in parts(posed):
                if not ask.is_essay:
                    by_part.setdefault(f"{number}{letter}", []).append(ask)
    return {name: gap for name, asks in by_part.items() if (gap := _nearest_repeat(asks))}
