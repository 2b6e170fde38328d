"""The question bank as Moodle XML (docs.moodle.org, "Moodle XML format").

Each part of a question is a Moodle question that stands alone, in a category with its other variants.
"""

import base64
from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from symnet.documents.blocks import Block, Figure, Paragraph, flowed
from symnet.documents.exercises import QUESTIONS, Sheet, title_of
from symnet.documents.exercises.question import Ask, decimal
from symnet.documents.exercises.sheets import given_numbers, introduction, parts
from symnet.documents.writers import HtmlWriter
from symnet.formats.words import phrase
from symnet.typeset.breaking import PAGE_WIDTH

_HTML = HtmlWriter("@@PLUGINFILE@@/")  # where Moodle puts the files that come with a text


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    """Moodle wraps most values in a <text>."""
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _question(name: str, text: str, ask: Ask, solution: str, picture: tuple[str, str] | None) -> Element:
    question = Element("question", type="numerical" if ask.typed else "multichoice")
    _text(question, "name", name)
    body = _text(question, "questiontext", text, format="html")
    if picture:
        SubElement(body, "file", name=picture[0], path="/", encoding="base64").text = picture[1]
    _text(question, "generalfeedback", solution, format="html")
    SubElement(question, "defaultgrade").text = "1"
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


def moodle_xml(sheets: Sequence[Sheet], figure: Figure, title: str) -> bytes:
    picture = f"{figure.name}.png", base64.b64encode(figure.encode("png")).decode()
    categories: dict[str, dict[str, Element]] = {}  # by text, since some parts are the same in every variant
    for sheet in sheets:
        words = _html(introduction(sheet.s))
        for number, (key, question) in enumerate(sheet.questions.items(), 1):
            drawn = key == "equations"  # a copy of the figure in every question would make the file huge
            given = given_numbers(sheet.s) if QUESTIONS[key].by_hand else [figure] * drawn
            network = f"{words}\n{_html(given)}\n" if QUESTIONS[key].on_network else ""
            opening, solution = network + _html(question.prompt), _html(question.solution)
            for letter, ask in parts(question):
                name = f"{number:02}{letter} {title_of(key)}"
                text = f"{opening}\n{_html([Paragraph(ask.prompt)])}"
                variant = phrase("sheets.variant", title=name, n=sheet.number)
                made = _question(variant, text, ask, solution, picture if drawn else None)
                categories.setdefault(name, {}).setdefault(text, made)
    quiz = Element("quiz")
    for name, questions in categories.items():
        path = f"$course$/{_category(title)}/{_category(name)}"
        _text(SubElement(quiz, "question", type="category"), "category", path)
        quiz.extend(questions.values())
    ElementTree.indent(quiz)
    return bytes(ElementTree.tostring(quiz, encoding="UTF-8", xml_declaration=True)) + b"\n"
