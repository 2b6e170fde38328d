"""What follows a question in the solutions: its working, its answers and its marking scheme."""

from fractions import Fraction
from string import ascii_lowercase

from symnet.checking.warrant import given
from symnet.documents.blocks import Block, Bullets, Paragraph, line
from symnet.documents.exercises.key import parts
from symnet.documents.exercises.marks import scheme_of
from symnet.documents.exercises.question import Ask, decimal
from symnet.documents.exercises.variants import Posed
from symnet.documents.prose import joined, quoted, say
from symnet.documents.subject import Subject
from symnet.typeset.numbers import with_decimal_mark
from symnet.typeset.prose import Prose, Table, prose_width

_SHORT_ANSWERS = 34  # ems, which fit on one line
_MOST_WRONG = 2  # of a part


def spelled(marks: Fraction) -> str:
    return quoted(with_decimal_mark(decimal(marks)))


def _answer(s: Subject, ask: Ask) -> Prose:
    if ask.is_essay:
        return ask.right.shown
    if not ask.tolerance:
        return say("sheets.solution.exact", answer=ask.right.shown)
    return say("sheets.solution.within", answer=ask.right.shown, tolerance=s.cell(given(ask.tolerance)))


def _working(posed: Posed) -> list[Block]:
    if not posed.question.solution:
        return []
    first, *rest = posed.question.solution
    label = say("sheets.solution.label")
    if isinstance(first, Paragraph):
        return [Paragraph(joined(label, " ", first.text)), *rest]
    return [Paragraph(label), first, *rest]


def _answers(posed: Posed) -> list[Block]:
    answers = [_answer(posed.s, ask) for ask in posed.question.asks]
    if len(answers) == 1:
        return [Paragraph(joined(say("sheets.solution.answer"), " ", answers[0]))]
    in_a_row = tuple(
        part
        for letter, answer in zip(ascii_lowercase, answers, strict=False)
        for part in (f" ({letter}) ", *answer)
    )
    if prose_width(in_a_row) > _SHORT_ANSWERS:
        return [line("sheets.solution.answers"), Bullets(answers, lettered=True)]
    return [Paragraph(joined(say("sheets.solution.answers"), in_a_row))]


def _table(rows: list[list[Prose]], keys: list[str], align: str) -> Table:
    """Its first column has the letters of the parts, and is left out if there are none."""
    first = 0 if any(row[0] for row in rows) else 1
    header = [say(f"sheets.marks.{key}") for key in ("part", *keys)]
    return Table(header[first:], [row[first:] for row in rows], f"l{align}"[first:])


def _label(letter: str, row: int) -> Prose:
    return (f"({letter})",) if letter and not row else ()


def marking_scheme(posed: Posed) -> Block:
    asks = posed.question.asks
    if not any(ask.steps or ask.is_essay for ask in asks):
        return line("sheets.marks.answers_alone", n=len(asks))
    rows = [
        [_label(letter, n), step, joined(spelled(share))]
        for letter, ask, marks in parts(posed)
        for n, (step, share) in enumerate(scheme_of(ask, marks))
    ]
    return _table(rows, ["scheme", "marks"], "pr")


def _usual_mistakes(posed: Posed) -> list[Block]:
    """So that a marker can tell where a wrong number comes from."""
    rows = [
        [_label(letter, n), wrong.shown, joined(quoted(wrong.cause))]
        for letter, ask, _ in parts(posed)
        for n, wrong in enumerate(ask.wrong[:_MOST_WRONG])
        if ask.typed
    ]
    return [_table(rows, ["wrong", "cause"], "rp")] if rows else []


def solved(posed: Posed, with_mistakes: bool) -> list[Block]:
    return [
        *_working(posed),
        *_answers(posed),
        marking_scheme(posed),
        *(_usual_mistakes(posed) if with_mistakes else []),
    ]
