"""The question bank as Moodle XML (docs.moodle.org, "Moodle XML format").

Each part of a question is a Moodle question that stands alone, in a category with its other variants.
"""

import base64
from collections.abc import Sequence
from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from symnet.documents.blocks import Block, Figure, Paragraph, flowed
from symnet.documents.exercises.key import parts
from symnet.documents.exercises.paper import Paper
from symnet.documents.exercises.question import Ask, decimal
from symnet.documents.exercises.sheets import given_numbers, rounding
from symnet.documents.exercises.variants import Sheet
from symnet.documents.writers import HtmlWriter
from symnet.formats.words import phrase
from symnet.typeset.breaking import PAGE_WIDTH

_HTML = HtmlWriter("@@PLUGINFILE@@/")  # where Moodle puts the files that come with a text


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    """Moodle wraps most values in a <text>."""
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _question(name: str, text: str, ask: Ask, marks: Fraction, solution: str) -> Element:
    """One that is neither a number nor has wrong answers to offer is marked by hand."""
    kind = "numerical" if ask.typed else "multichoice" if ask.wrong else "essay"
    question = Element("question", type=kind)
    _text(question, "name", name)
    _text(question, "questiontext", text, format="html")
    _text(question, "generalfeedback", solution, format="html")
    SubElement(question, "defaultgrade").text = decimal(marks)
    if kind == "essay":
        _text(question, "graderinfo", _HTML.text(ask.right.shown), format="html")
        return question
    answers = [ask.right, *ask.wrong]  # the first range that holds a typed number decides
    if not ask.typed:
        answers.sort(key=lambda answer: answer.key)  # a quiz may switch shuffling off
        for tag, value in {"single": "true", "shuffleanswers": "1", "answernumbering": "abc"}.items():
            SubElement(question, tag).text = value
    for answer in answers:
        fraction = "100" if answer is ask.right else "0"
        if ask.typed and ask.tolerance is not None:
            element = _text(question, "answer", answer.key, fraction=fraction)
            SubElement(element, "tolerance").text = decimal(ask.tolerance)
        else:
            element = _text(question, "answer", _HTML.text(answer.shown), fraction=fraction, format="html")
        _text(
            element, "feedback", _HTML.text(answer.mistake or phrase("sheets.solution.right")), format="html"
        )
    return question


def _html(blocks: Sequence[Block]) -> str:
    return _HTML.blocks(flowed(blocks), PAGE_WIDTH)


def _category(name: str) -> str:
    return " ".join(name.replace("/", "-").split())  # a slash starts a subcategory


def _embed(picture: tuple[Figure, str], question: Element) -> None:
    figure, encoded = picture
    body = question.find("questiontext")
    assert body is not None
    SubElement(body, "file", name=f"{figure.name}.png", path="/", encoding="base64").text = encoded


def moodle_xml(paper: Paper, sheets: Sequence[Sheet], title: str) -> bytes:
    words = {stage: _html(stage.introduction) for stage in paper.stages}
    pictures = {  # a copy of the figure in every question would make the file huge
        item: (figure, base64.b64encode(figure.encode("png")).decode())
        for item in paper.items
        if item.key == "equations" and (figure := item.stage.figure)
    }
    categories: dict[str, dict[str, Element]] = {}  # by text, since some parts are the same in every variant
    for sheet in sheets:
        subjects = {own.item.stage: own.s for own in sheet.questions if own.item.kind.by_hand}
        numbers = {stage: _html(given_numbers(s)) for stage, s in subjects.items()}
        for number, posed in enumerate(sheet.questions, 1):
            item, question = posed.item, posed.question
            opening = [
                words[item.stage] if item.kind.on_network else "",
                numbers[item.stage] if item.kind.by_hand else "",
                _html([pictures[item][0]] if item in pictures else rounding([posed])),
                _html([*item.lead, *question.prompt]),
            ]
            solution = _html(question.solution)
            for letter, ask, marks in parts(posed):
                name = f"{number:02}{letter} {item.title}"
                text = "\n".join(filter(None, [*opening, _html([Paragraph(ask.prompt)])]))
                variant = phrase("sheets.variant", title=name, n=sheet.number)
                made = _question(variant, text, ask, marks, solution)
                if item in pictures:
                    _embed(pictures[item], made)
                categories.setdefault(name, {}).setdefault(text, made)
    quiz = Element("quiz")
    for name, questions in categories.items():
        path = f"$course$/{_category(title)}/{_category(name)}"
        _text(SubElement(quiz, "question", type="category"), "category", path)
        quiz.extend(questions.values())
    ElementTree.indent(quiz)
    return bytes(ElementTree.tostring(quiz, encoding="UTF-8", xml_declaration=True)) + b"\n"
