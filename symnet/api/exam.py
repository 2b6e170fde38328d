"""`symnet.exam`: a paper that a file describes, with its solutions, key and Moodle question bank."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_lowercase

from symnet.api.documents import Written, own_templates
from symnet.api.models import load
from symnet.api.own_questions import (
    GIVEN,
    own_question,
    paragraphs_of,
    require_weights_to_keep,
    text_of,
    wanted_in,
)
from symnet.api.papers import Printing, by_hand, checked_variants, stage_for
from symnet.documents.blocks import Block, Paragraph
from symnet.documents.exercises import QUESTIONS, chosen_questions, title_of
from symnet.documents.exercises.own import OwnPart, filled, kind_of_own
from symnet.documents.exercises.paper import Item, Paper, Stage
from symnet.documents.lecture import Lecture
from symnet.documents.publish import no_progress
from symnet.documents.subject import Subject
from symnet.figures.theme import load_theme
from symnet.formats.exam_file import NamedNetwork, WrittenExam, WrittenPart, WrittenQuestion, read_exam
from symnet.formats.files import PathLike, as_path
from symnet.formats.folder import check_writable
from symnet.formats.toml_lines import Statement
from symnet.formats.words import Entry, checked_rewording, phrase, texts_of, wording
from symnet.model.errors import SymnetError, choose, place, whole
from symnet.model.network import Network, changed
from symnet.typeset.forms import notation_for

_NO_NETWORK = 'Name one for the question or at the top, such as network = "2-3-1".'
_BORROWS_FROM = {"descent": "gradient", "active": "forward", "momentum": "steps", "adam": "steps"}


def exam(
    file: PathLike, folder: PathLike, notation: PathLike | None = None, *, variants: int | None = None,
    seed: int | None = None, theme: PathLike = "default", templates: PathLike | None = None,
    decimal_comma: bool = False, force: bool = False, keep_edited: bool = False,
    progress: Callable[[str, int, int], None] | None = None,
) -> Written:  # fmt: skip
    """Write each variant of the exam that `file` describes, its solutions, answers.csv and moodle.xml.

    `notation`, `variants` and `seed` take the place of the file's. The rest is as in `exercises`.
    """
    path, target, own = as_path(file), check_writable(as_path(folder)), own_templates(templates)
    written = read_exam(path)
    with place(str(path)):
        total, start = checked_variants(written.variants), whole(written.seed, "seed", 0)
        networks = _networks(written)
        first = next(iter(networks.values()), Network([1, 1]))
        of_file = notation_for(first, written.notation)
    total = total if variants is None else checked_variants(variants)
    start = start if seed is None else whole(seed, "seed", 0)
    lec = Lecture(notation_for(first, notation or of_file), load_theme(theme), course=False)
    with wording(own, decimal_comma):
        with place(str(path)):
            paper = _Setter(lec, networks, path).paper(written)
        printing = Printing(paper, lec, own, progress or no_progress)
        printing.add_variants(total, start, paper.title)
    return printing.written(target, force, keep_edited)


def _networks(written: WrittenExam) -> dict[NamedNetwork, Network]:
    networks = {}
    for number, question in enumerate(written.questions, 1):
        if (named := question.network) and named not in networks:
            with place(f"question {number}"):
                net = load(named.source)
                networks[named] = changed(net, named.activations) if named.activations else net
                if named.keeps_weights:
                    require_weights_to_keep(net)
    return networks


class _Rewording(Entry):
    """An entry of sheets.toml that the exam file gives anew. Its place is its name."""

    @property
    def statement(self) -> Statement:
        return Statement(1, "")

    def where(self, snippet: str = "", at: int = 0) -> str:
        return ".".join(self.path)


@dataclass
class _Setter:
    """Turns what is written into a paper. Questions that name the same network share it, and its weights."""

    lec: Lecture
    networks: dict[NamedNetwork, Network]
    path: Path
    _stages: dict[NamedNetwork, Stage] = field(default_factory=dict)

    def paper(self, written: WrittenExam) -> Paper:
        items = []
        for number, question in enumerate(written.questions, 1):
            with place(f"question {number}"):
                item = self._own(question) if question.kind is None else self._of_a_kind(question)
            items.append(replace(item, place=(str(self.path), f"question {number}")))
        with place("instructions"):
            instructions = _lead(written.instructions, items[0].stage.s, names_symbols=False)
        fields = written.fields
        if fields is None:
            fields = [phrase("sheets.name"), phrase("sheets.number")]
        title = written.about.get("title") or phrase("sheets.exam")
        return Paper(title, items, written.about, fields, instructions, is_exam=True)

    def _unshown(self, named: NamedNetwork | None) -> Stage:
        """A question that is about no network has one all the same, for the book's letters."""
        net = Network([1, 1]) if named is None else self.networks[named]
        s = by_hand(Subject(net, self.lec.notation, checker=self.lec.checker))
        return Stage(s, keeps_weights=named is not None and named.keeps_weights)

    def _shown(self, named: NamedNetwork | None) -> Stage:
        if named is None:
            return self._unshown(named)
        if named not in self._stages:
            self._stages[named] = stage_for(self.lec, self.networks[named], named.keeps_weights)
        return self._stages[named]

    def _of_a_kind(self, question: WrittenQuestion) -> Item:
        key = choose(question.kind, QUESTIONS, "kind")
        kind, stage = QUESTIONS[key], self._unshown(question.network)
        if question.network is None and kind.on_network:
            raise SymnetError(f"the question '{key}' is about a network. {_NO_NETWORK}")
        chosen_questions(stage.s.net, [key])
        if kind.on_network:
            stage = self._shown(question.network)
        lead = _lead(question.text, stage.s, names_symbols=kind.on_network)
        words = dict(self._rewording(key, name, text) for name, text in question.words.items())
        return Item(key, kind, stage, question.title or title_of(key), lead, question.marks, words)

    def _rewording(self, kind: str, name: str, text: str) -> tuple[str, Entry]:
        entries = {
            key.partition(".")[2]: f"sheets.{key}"
            for table in (_BORROWS_FROM.get(kind), kind)
            for key in texts_of("sheets")
            if key.partition(".")[0] == table and not key.endswith(".title")
        }
        key = entries[choose(name, entries, "entry of words")]
        return key, checked_rewording(key, _Rewording(text, self.path, ("words", name)))

    def _own(self, question: WrittenQuestion) -> Item:
        stage = self._unshown(question.network)
        s = stage.s if question.network else None
        parts = []
        for letter, part in zip(ascii_lowercase, question.parts, strict=False):
            with place(f"part ({letter})") if len(question.parts) > 1 else nullcontext():
                parts.append(_part(part, s))
        paragraphs = paragraphs_of(question.text, s, GIVEN if s else ())
        kind = kind_of_own(own_question(stage, paragraphs, parts, question.givens))
        if kind.on_network:
            stage = self._shown(question.network)
        is_essay = not any(part.wanted for part in parts)
        usual_title = phrase("sheets.own.title_of_essay" if is_essay else "sheets.own.title")
        of_parts = [part.marks for part in question.parts]
        return Item(
            "own", kind, stage, question.title or usual_title, marks=question.marks or tuple(of_parts)
        )


def _lead(written: str, s: Subject, names_symbols: bool) -> list[Block]:
    return [Paragraph(filled(text, s, {})) for text in paragraphs_of(written, s if names_symbols else None)]


def _part(part: WrittenPart, s: Subject | None) -> OwnPart:
    if s is None:
        if part.find:
            raise SymnetError(f"there is no network in which to find '{part.find}'. {_NO_NETWORK}")
        return OwnPart(text_of(part.text, None), None, text_of(part.answer, None))
    if part.find:
        return OwnPart(text_of(part.text, s, [*GIVEN, "symbol"]), wanted_in(part.find, s))
    return OwnPart(text_of(part.text, s, GIVEN), None, text_of(part.answer, s, GIVEN))
