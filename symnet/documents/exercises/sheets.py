"""Sheets and their solutions as documents, and the answer key."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import reduce
from string import ascii_lowercase

from symnet.checking.warrant import given
from symnet.documents.blocks import Block, Bullets, Document, Figure, Paragraph, Part, Section, flowed, line
from symnet.documents.exercises import QUESTIONS, Sheet, title_of
from symnet.documents.exercises.question import DECIMALS, Ask, Question, decimal
from symnet.documents.explain import remarks
from symnet.documents.explain.description import description, reading
from symnet.documents.explain.functions import definitions
from symnet.documents.prose import joined, say
from symnet.documents.subject import Subject
from symnet.typeset.prose import Prose, prose_width

_SHORT_ANSWER = 18  # ems


def _missing_biases(s: Subject) -> Prose:
    unbiased = [joined(s.layer_name(link.out.layer)) for link in s.links if link.bias is None]
    if not unbiased:
        return ()
    if len(unbiased) == len(s.links):
        return joined(say("sheets.opening.no_biases"), " ")
    layers = reduce(lambda before, item: say("common.list.either", before=before, item=item), unbiased)
    return joined(say("sheets.opening.no_bias_in", layers=layers), " ")


def introduction(s: Subject) -> list[Block]:
    """The network in words. No equation of it is given, since a question asks for them."""
    network = say("sheets.opening.network", description=description(s))
    blocks: list[Block] = [Paragraph(joined(network, " ", _missing_biases(s), reading(s)))]
    if link := next((link for link in s.links if not link.linear), None):
        pre, out = (s.symbol(q.entry(1)) for q in (link.pre, link.out))
        blocks += [
            line("sheets.opening.sum", unit=out, sum=pre),
            *([Paragraph(s.letter)] if s.letter else []),
            line("sheets.opening.definitions"),
            *definitions(s),
        ]
    return blocks


def given_numbers(s: Subject) -> list[Block]:
    rounding = line("sheets.opening.rounding", n=given(DECIMALS))
    return [line("sheets.opening.numbers"), remarks.stated_parameters(s), rounding]


def _prompts(question: Question) -> Block:
    prompts = [ask.prompt for ask in question.asks]
    return Bullets(prompts, lettered=True) if len(prompts) > 1 else Paragraph(prompts[0])


def _answer(s: Subject, ask: Ask) -> Prose:
    if not ask.tolerance:
        return say("sheets.solution.exact", answer=ask.right.shown)
    return say("sheets.solution.within", answer=ask.right.shown, tolerance=s.cell(given(ask.tolerance)))


def _solved(s: Subject, question: Question) -> list[Block]:
    answers = [_answer(s, ask) for ask in question.asks]
    first, *rest = question.solution
    label = say("sheets.solution.label")
    opening = (
        [Paragraph(joined(label, " ", first.text))]
        if isinstance(first, Paragraph)
        else [Paragraph(label), first]
    )
    if len(answers) == 1:
        return [*opening, *rest, Paragraph(joined(say("sheets.solution.answer"), " ", answers[0]))]
    if max(map(prose_width, answers)) > _SHORT_ANSWER:
        return [*opening, *rest, line("sheets.solution.answers"), Bullets(answers, lettered=True)]
    in_a_row = (
        part
        for letter, answer in zip(ascii_lowercase, answers, strict=False)
        for part in (f" ({letter}) ", *answer)
    )
    return [*opening, *rest, Paragraph(joined(say("sheets.solution.answers"), tuple(in_a_row)))]


def document(sheet: Sheet, figure: Figure, title: str, about: dict[str, str], solved: bool) -> Document:
    by_hand = any(QUESTIONS[key].by_hand for key in sheet.questions)
    opening: list[Block] = []
    if any(QUESTIONS[key].on_network for key in sheet.questions):
        opening = [*introduction(sheet.s), figure, *(given_numbers(sheet.s) if by_hand else [])]
    sections = []
    for key, question in sheet.questions.items():
        blocks = [*question.prompt, _prompts(question), *(_solved(sheet.s, question) if solved else [])]
        sections.append(Section(key, title_of(key), [Part("", flowed(blocks))]))
    return Document(title, sections, about, flowed(opening), outline=False, macros=sheet.s.notation.macros)


def parts(question: Question) -> Iterator[tuple[str, Ask]]:
    """Each with its letter, which a lone one does without."""
    return zip(ascii_lowercase if len(question.asks) > 1 else [""], question.asks, strict=False)


def answer_key(sheets: Sequence[Sheet]) -> bytes:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["variant", "number", "part", "question", "answer", "tolerance"])
    for sheet in sheets:
        for number, (key, question) in enumerate(sheet.questions.items(), 1):
            for letter, ask in parts(question):
                tolerance = "" if ask.tolerance is None else decimal(ask.tolerance)
                writer.writerow([sheet.number, number, letter, key, ask.right.key, tolerance])
    return text.getvalue().encode()
