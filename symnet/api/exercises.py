"""`symnet.exercises`: problem sheets, their solutions, an answer key and a Moodle question bank."""

import warnings
from collections.abc import Callable, Sequence

from symnet.api.documents import Written, about, own_templates
from symnet.api.papers import Printing, by_hand, checked_variants, stage_for
from symnet.documents.exercises import QUESTIONS, chosen_questions, title_of, too_big
from symnet.documents.exercises.draws import fits_hand_work
from symnet.documents.exercises.paper import Item, Paper, Stage
from symnet.documents.lecture import Lecture
from symnet.documents.publish import no_progress
from symnet.documents.subject import Subject
from symnet.figures.theme import load_theme
from symnet.formats.files import PathLike, as_path
from symnet.formats.folder import check_writable
from symnet.formats.words import phrase, wording
from symnet.model.errors import SymnetError, SymnetWarning, brief, whole
from symnet.model.network import Network, is_dense_chain, shape_name
from symnet.typeset.forms import notation_for


def exercises(
    net: Network,
    folder: PathLike,
    notation: PathLike | None = None,
    *,
    variants: int = 1,
    seed: int = 0,
    questions: Sequence[str] | str | None = None,
    theme: PathLike = "default",
    title: str | None = None,
    author: str | None = None,
    course: str | None = None,
    date: str | None = None,
    templates: PathLike | None = None,
    decimal_comma: bool = False,
    force: bool = False,
    keep_edited: bool = False,
    progress: Callable[[str, int, int], None] | None = None,
) -> Written:
    """Write a sheet and its worked solutions for each variant, answers.csv and moodle.xml.

    The network gives the sizes and activations; each variant draws small weights of its own from `seed`.
    `questions` picks from parameters, shapes, equations, forward, active, boundary, perceptron, pieces,
    gradient, descent and mistake; by default, all of these that suit the network. Only if they are named come
    momentum, adam, decay, initialization, epochs, dropout and normalization. With `decimal_comma`, numbers
    print as 0,5, except in answers.csv and Moodle's numeric answers. The rest is as in `build`.

    Other networks than chains of dense layers get sizes, counts, field, convolution, pooling, graph and
    attention, as far as they have such layers.
    """
    target, own, report = check_writable(as_path(folder)), own_templates(templates), progress or no_progress
    total, seed = checked_variants(variants), whole(seed, "seed", 0)
    if not isinstance(questions, str | list | tuple | None):
        raise SymnetError(f"questions is {brief(questions)}. Give a list of names, such as ['forward'].")
    keys = chosen_questions(
        net, questions.replace(",", " ").split() if isinstance(questions, str) else questions
    )
    if questions is None and is_dense_chain(net) and not fits_hand_work(net):
        message = f"{too_big(net)}. So the questions are only: {', '.join(keys)}."
        warnings.warn(message, SymnetWarning, stacklevel=2)
    fields = about(title=title, author=author, course=course, date=date)
    lec = Lecture(notation_for(net, notation), load_theme(theme), course=False)
    with wording(own, decimal_comma):
        stage = stage_for(lec, net) if is_dense_chain(net) else Stage(by_hand(Subject(net, lec.notation)))
        items = [Item(key, QUESTIONS[key], stage, title_of(key)) for key in keys]
        paper = Paper(fields.get("title") or phrase("sheets.title"), items, fields, [phrase("sheets.name")])
        printing = Printing(paper, lec, own, report)
        printing.add_variants(total, seed, fields.get("title") or f"{paper.title} {shape_name(net)}")
    printing.notes.insert(0, f"Questions: {', '.join(keys)}.")
    return printing.written(target, force, keep_edited)
