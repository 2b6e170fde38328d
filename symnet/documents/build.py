"""The documents themselves: the lessons on one network, and the whole course."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from math import prod
from pathlib import Path

import numpy as np

from symnet.checking.warrant import given
from symnet.derive import forward
from symnet.documents import closing, padding
from symnet.documents.blocks import Block, Document, Figure, Part, Section, fixed, flowed, line
from symnet.documents.explain import remarks
from symnet.documents.explain.passes import backward_statements, slope_lines
from symnet.documents.lecture import Lecture, as_printed
from symnet.documents.lessons import LESSONS, OPENING, Lesson
from symnet.documents.lessons.backpropagation import lesson_loss
from symnet.documents.lessons.data import on_data
from symnet.documents.lessons.perceptron import pets
from symnet.documents.publish import Progress, figure_files, publish
from symnet.documents.script import script_files
from symnet.documents.subject import Subject
from symnet.documents.symbols import introduced
from symnet.documents.writers import WRITERS
from symnet.formats import shipped
from symnet.formats.network_file import read_network
from symnet.formats.words import phrase
from symnet.model.errors import TooLarge
from symnet.model.losses import Loss, as_seen_by
from symnet.model.network import Network, is_dense_chain, layers_of, shape_name, with_example, with_names
from symnet.model.nodes import Statement
from symnet.model.numbers import Numbers
from symnet.numeric.verification import why_no_gradients
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.display import display
from symnet.typeset.forms import form_statements, speller_for
from symnet.typeset.lower import Lowering
from symnet.typeset.prose import Styled

_MOST_SLIDES = 28  # of a build, after its title and outline
_MOST_LISTED = 200  # units of an image, in the file of the scalar form
_ON_DATA = Lesson("data", on_data, "", lambda _: True)


def _sections(lec: Lecture, chosen: Sequence[tuple[Lesson, Network]], progress: Progress) -> list[Section]:
    """Each opens with its question, and closes with its answer and the way to the next."""
    sections: list[Section] = []
    for (lesson, net), following in pairwise([*chosen, None]):  # type: ignore[misc]
        progress("Deriving and checking", len(sections), len(chosen))
        t, parts = lec.topic(lesson.key), lesson.parts(lec, lec.subject(net))
        if not parts:
            continue
        onward = lec.topic(following[0].key).passage("lead") if following else []
        ending = [*_link_to_page(lec, lesson), *flowed([*t.passage("answer"), *onward])]
        parts[-1] = replace(parts[-1], blocks=[*parts[-1].blocks, *ending])
        sections.append(Section(lesson.key, lesson.title, [Part("", t.passage("question")), *parts]))
    return sections


def page_name(lesson: Lesson) -> str:
    """By the network's sizes, which differ among the examples and need no translation."""
    return f"pages/{shape_name(read_network(lesson.example))}.html"


def _link_to_page(lec: Lecture, lesson: Lesson) -> list[Block]:
    if not (lec.course and lesson.has_page):
        return []
    return [line("lecture.page", page=Styled(page_name(lesson), "link"))]


def _shortened(sections: Sequence[Section]) -> list[Section]:
    """To what one lecture has time for."""
    slides = [
        slide for section in sections for part in section.parts for slide in part.slides if not slide.appendix
    ]
    spare = sorted((slide for slide in slides if slide.spare), key=lambda slide: -slide.spare)
    moved = {id(slide) for slide in spare[: max(0, len(slides) - _MOST_SLIDES)]}

    def shorter(part: Part) -> Part:
        return replace(
            part, slides=[replace(own, appendix=True) if id(own) in moved else own for own in part.slides]
        )

    return [replace(section, parts=list(map(shorter, section.parts))) for section in sections]


def _document(lec: Lecture, title: str, sections: Sequence[Section], about: dict[str, str]) -> Document:
    explained, symbols = introduced(sections, lec.look.body)
    document = Document(about.get("title") or title, explained, about, cover=_cover(lec), look=lec.look)
    document = replace(document, macros=lec.notation.macros)
    lec.warrant = document.warrant
    ending = [closing.table_of_symbols(lec, symbols), closing.checks(lec)]
    return replace(document, sections=[*explained, *ending])


def _cover(lec: Lecture) -> Figure | None:
    """The deepest network that was drawn small."""
    small = {net: figure for (net, kind, _), figure in lec.figures.items() if kind == "network"}
    return replace(small[max(small, key=lambda net: len(net.sizes))], steps=1) if small else None


def title_of(net: Network) -> str:
    """That of a shipped example is among the words."""
    for name in shipped.names("network"):
        if net.title == read_network(name).title:
            return phrase(f"lecture.titles.{name}")
    if not net.title and not is_dense_chain(net):  # its shapes would not fit a line
        return phrase("lecture.titles.layers", n=len(layers_of(net)))
    return net.title or phrase("lecture.titles.untitled", shape=shape_name(net))


def _on_other_layers(s: Subject, statements: Sequence[Statement]) -> list[Block]:
    if is_dense_chain(s.net):
        return []
    return flowed([*padding.computed_indices(statements), *padding.own_symbols(statements, s.speller)])


def _equation_files(s: Subject, loss: Loss | None) -> tuple[dict[str, bytes], list[str]]:
    """One file for each form, with every layer; and why any is missing."""
    files: dict[str, list[Block]] = {}
    notes = []
    for form in forward.FORMS:
        if form in forward.DENSE_FORMS and not is_dense_chain(s.net):
            continue
        if form == "scalar" and any(len(shape) > 2 and prod(shape) > _MOST_LISTED for shape in s.net.shapes):
            notes.append("equations/scalar.tex was not written: it would fill many pages. Use index.tex.")
            continue
        speller = speller_for(s.net, s.notation, form)
        try:
            statements = form_statements(form, speller)
            lines = display(statements, Lowering(speller), PAGE_WIDTH, s.max_units)
            files[form] = [
                fixed(lines, replace(s, general=form == "general").check(statements)),
                *remarks.index_letters(s, statements),
                *_on_other_layers(s, statements),
            ]
        except TooLarge as error:
            notes.append(f"equations/{form}.tex was not written: {error}")
    if loss:
        back = s.backward(loss)
        statements = backward_statements(back, "compact", loss)
        slopes, warrant = slope_lines(back, loss)
        lines = display(statements, back.lowering(), PAGE_WIDTH, s.max_units)
        symbols = flowed([*remarks.backward_symbols(back), *remarks.backward_letter(back)])
        symbols += _on_other_layers(back, statements)
        files["backprop"] = [fixed(lines + slopes, back.check(statements) + warrant), *symbols]
    head = f"% Generated by symnet: {shape_name(s.net)}. Needs amsmath and amssymb."
    head = "\n% ".join([head, *s.notation.macros])
    return {
        f"equations/{name}.tex": "\n".join(
            [head, *(WRITERS["tex"].block(block, PAGE_WIDTH) for block in blocks), ""]
        ).encode()
        for name, blocks in files.items()
    }, notes


def _choices(original: Network, s: Subject, loss: Loss | None, asked: Loss | None) -> list[str]:
    """What was decided for the lecturer, who should know."""
    notes = []
    if not _same_numbers(original, s.net):
        notes.append(f"Long numbers are rounded to {s.digits} significant digits, and used as printed.")
    if loss and not asked and s.links[-1].linear and s.net.shapes[-1] == s.net.sizes[-1:] != (1,):
        if as_seen_by(loss, s.net) is s.net:
            notes.append("If the outputs are the scores of classes, add --loss cross_entropy.")
        else:
            notes.append("The outputs are taken for the scores of classes. If not, add --loss squared.")
    return notes


def _same_numbers(a: Network, b: Network) -> bool:
    return all(
        one is other or np.array_equal(one.spelled(), other.spelled())
        for own, theirs in zip(layers_of(a), layers_of(b), strict=True)
        for one, other in zip(own.values.values(), theirs.values.values(), strict=True)
    )


def _lessons_on(net: Network, has_data: bool) -> list[Lesson]:
    if not is_dense_chain(net):
        from symnet.documents.lessons import tour  # most builds never need it

        return tour.lessons_on(net, has_data)
    numbers = sorted((n for n in LESSONS if LESSONS[n].applies(net)), key=lambda n: n not in OPENING)
    first, *others = (LESSONS[n] for n in numbers)
    return [first, *[_ON_DATA] * has_data, *others]


def _loss_of(lec: Lecture, s: Subject) -> Loss:
    if is_dense_chain(s.net):
        return lesson_loss(lec, s)
    from symnet.documents.lessons.tour.backward import usual_loss

    lec.loss = usual_loss(lec, s)  # so that all lessons take it
    return lesson_loss(lec, s)


def _script(
    net: Network, seed: int, own: Path | None, loss: Loss | None, notes: list[str]
) -> dict[str, bytes]:
    if is_dense_chain(net):
        return script_files(net, seed, own, loss)
    from symnet.documents import layers_script

    if unknown := layers_script.unknown_kinds(net):
        notes.append(f"verify.py was not written: it has no function for a {unknown[0]} layer.")
        return {}
    return layers_script.script_files(net, seed, own, loss)


def network_files(
    lec: Lecture, original: Network, about: dict[str, str], own: Path | None, progress: Progress,
    page: Callable[[Network], dict[str, bytes]] = lambda _: {},
) -> tuple[dict[str, bytes], list[str]]:  # fmt: skip
    if lec.data is not None:
        original = with_example(original, Numbers(lec.data.x[0].copy()), Numbers(lec.data.y[0].copy()))
    net, lec.digits = as_printed(original)
    asked, loss = lec.loss, None if why_no_gradients(net) else _loss_of(lec, Subject(net, lec.notation))
    s = lec.subject(net, loss)
    lessons = _lessons_on(net, lec.data is not None)
    sections = _shortened(_sections(lec, [(own, net) for own in lessons], progress))
    document = _document(lec, title_of(net), sections, about)
    if not _same_numbers(original, net):
        document = replace(document, opening=[line("lecture.rounded", digits=given(s.digits))])
    notes = _choices(original, s, loss, asked)

    def other_files() -> dict[str, bytes]:
        equations, missing = _equation_files(s, loss)
        notes.extend(missing)
        main = [figure for figure in document.figures if figure.name == "network"]
        drawings = figure_files(main, ("png", "tex", "dot"))
        return page(net) | equations | drawings | _script(net, lec.seed, own, loss, notes)

    return publish(document, own, progress, other_files), notes


def course_example(name: str) -> Network:
    """The course's perceptron tells cats from dogs."""
    net, data = read_network(name), pets()
    if name != "perceptron":
        return net
    return with_names(net, input_names=data.input_names or (), class_names=data.class_names or ())


def course_files(
    lec: Lecture, numbers: Sequence[int], about: dict[str, str], own: Path | None, progress: Progress,
    pages: Callable[[], dict[str, bytes]] = dict,
) -> dict[str, bytes]:  # fmt: skip
    sections = _sections(lec, [(LESSONS[n], course_example(LESSONS[n].example)) for n in numbers], progress)
    document = _document(
        lec, phrase("lecture.titles.course"), [*sections, closing.summary(lec, numbers)], about
    )
    return publish(replace(document, outline=len(sections) > 1), own, progress, pages)
