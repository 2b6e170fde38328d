"""A variant as two documents: the paper, and its solutions."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from symnet.checking.warrant import given
from symnet.documents.blocks import Block, Bullets, Document, Paragraph, Part, Section, flowed, line
from symnet.documents.exercises.key import parts
from symnet.documents.exercises.marks import marks_of
from symnet.documents.exercises.paper import Paper, Stage
from symnet.documents.exercises.question import DECIMALS
from symnet.documents.exercises.solutions import solved, spelled
from symnet.documents.exercises.variants import Posed, Sheet
from symnet.documents.explain.by_hand import given_parameters
from symnet.documents.explain.description import description, reading
from symnet.documents.explain.functions import definitions
from symnet.documents.prose import joined, quoted, say
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.network import is_dense_chain
from symnet.typeset.prose import Prose, Styled


def _missing_biases(s: Subject) -> Prose:
    unbiased = [joined(s.layer_name(link.out.layer)) for link in s.links if link.bias is None]
    if not unbiased:
        return ()
    if len(unbiased) == len(s.links):
        return joined(say("sheets.opening.no_biases"), " ")
    layers = reduce(lambda before, item: say("common.list.either", before=before, item=item), unbiased)
    return joined(say("sheets.opening.no_bias_in", layers=layers), " ")


def _name_of_sums(s: Subject) -> list[Block]:
    for link in (link for link in s.links if not link.linear):
        pre, out = (s.symbol(q.entry(*[1] * len(q.dims))) for q in (link.pre, link.out))
        return [line("sheets.opening.sum", unit=out, sum=pre)]
    return []


def introduction(s: Subject) -> list[Block]:
    """A dense network in words, since a question asks for its equations; any other by its equations."""
    if not is_dense_chain(s.net):
        defined = definitions(s)
        functions = [line("sheets.opening.definitions"), *defined] if defined else []
        return [line("sheets.opening.equations"), s.form("scalar"), *_name_of_sums(s), *functions]
    network = say("sheets.opening.network", description=description(s))
    blocks: list[Block] = [Paragraph(joined(network, " ", _missing_biases(s), reading(s)))]
    if sums := _name_of_sums(s):
        blocks += [
            *sums,
            *([Paragraph(s.letter)] if s.letter else []),
            line("sheets.opening.definitions"),
            *definitions(s),
        ]
    return blocks


def given_numbers(s: Subject) -> list[Block]:
    return [line("sheets.opening.numbers"), given_parameters(s)]


def rounding(questions: Sequence[Posed]) -> list[Block]:
    """Only where it matters. A question that stands alone says for itself how to round."""
    if any(own.item.kind.by_hand and own.question.needs_rounding for own in questions):
        return [line("sheets.opening.rounding", n=given(DECIMALS))]
    return []


def _network(sheet: Sheet, stage: Stage) -> list[Block]:
    on_it = [own for own in sheet.questions if own.item.stage is stage and own.item.kind.by_hand]
    figure = [stage.figure] if stage.figure else []
    return [*stage.introduction, *figure, *(given_numbers(on_it[0].s) if on_it else [])]


def _in_words(marks: Fraction) -> str:
    return phrase("sheets.marks.count", marks=spelled(marks), n=1 if marks == 1 else 2)


def _prompts(posed: Posed) -> Block:
    """A lone part has its marks in the heading."""
    if len(posed.question.asks) == 1:
        return Paragraph(posed.question.asks[0].prompt)
    prompts = [(*ask.prompt, Styled(f"[{spelled(marks)}]", "margin")) for _, ask, marks in parts(posed)]
    return Bullets(prompts, lettered=True)


def _networks(paper: Paper, sheet: Sheet) -> tuple[list[Block], list[list[Block]]]:
    """What the opening says about networks, and what each question does.

    A lone network opens the paper. Several come each with its first question.
    """
    if len(paper.stages) == 1 and (paper.items[0].kind.on_network or not paper.is_exam):
        return _network(sheet, paper.stages[0]), [[] for _ in paper.items]
    first_use: dict[Stage, int] = {}
    by_question: list[list[Block]] = []
    for number, item in enumerate(paper.items, 1):
        if not item.kind.on_network:
            by_question.append([])
        elif first_use.setdefault(item.stage, number) == number:
            by_question.append(_network(sheet, item.stage))
        else:
            by_question.append([line("sheets.opening.same_network", n=given(first_use[item.stage]))])
    return [], by_question


def documents(paper: Paper, sheet: Sheet, title: str) -> tuple[Document, Document]:
    """The paper and its solutions, which share their blocks."""
    network, networks = _networks(paper, sheet)
    asked, answered, uses = [], [], Counter[str]()
    for posed, its_network in zip(sheet.questions, networks, strict=True):
        item = posed.item
        uses[item.key] += 1
        label = item.key if uses[item.key] == 1 else f"{item.key}-{uses[item.key]}"
        heading = phrase(
            "sheets.marks.heading", title=item.title, marks=_in_words(sum(marks_of(posed), Fraction()))
        )
        task = [*posed.question.prompt, _prompts(posed)]
        blocks = [*item.lead, *flowed(its_network), *(task if item.kind.is_own else flowed(task))]
        asked.append(Section(label, heading, [Part("", blocks)]))
        answered.append(Section(label, heading, [Part("", [*blocks, *flowed(solved(posed, paper.is_exam))])]))
    total = sum((marks for posed in sheet.questions for marks in marks_of(posed)), Fraction())
    rules = flowed([line("sheets.marks.total", marks=quoted(_in_words(total))), *rounding(sheet.questions)])
    fields: list[Block] = [
        Paragraph((Styled(phrase("sheets.field", name=name), "blank"),)) for name in paper.fields
    ]
    macros = paper.items[0].stage.s.notation.macros

    def document(title: str, sections: list[Section], opening: list[Block]) -> Document:
        return Document(
            title, sections, paper.about, [*opening, *flowed(network)], outline=False, macros=macros
        )

    return (
        document(title, asked, [*fields, *paper.instructions, *rules]),
        document(phrase("sheets.solutions", title=title), answered, [*rules, line("sheets.marks.follow")]),
    )
