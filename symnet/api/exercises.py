"""`symnet.exercises`: problem sheets, their solutions, an answer key and a Moodle question bank."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

from symnet.api.documents import Written, about, own_templates
from symnet.documents.exercises import chosen_questions, too_big, variant
from symnet.documents.exercises.draws import fits_hand_work
from symnet.documents.exercises.moodle import moodle_xml
from symnet.documents.exercises.sheets import answer_key, document
from symnet.documents.lecture import Lecture
from symnet.documents.prose import say
from symnet.documents.publish import figure_files, no_progress, pdf, source
from symnet.figures.theme import load_theme
from symnet.formats.files import PathLike, as_path
from symnet.formats.folder import check_writable, write_folder
from symnet.formats.words import phrase, wording
from symnet.model.errors import SymnetError, SymnetWarning, brief, whole
from symnet.model.network import Network, require_dense_chain, shape_name
from symnet.typeset.forms import notation_for

MAX_VARIANTS = 1_000
_ALL_DIGITS = 12  # values are rounded before they are printed, and must then print whole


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
    """
    require_dense_chain(net, "a problem sheet")
    target, own, report = check_writable(as_path(folder)), own_templates(templates), progress or no_progress
    total, seed = whole(variants, "variants", 1, MAX_VARIANTS), whole(seed, "seed", 0)
    if not isinstance(questions, str | list | tuple | None):
        raise SymnetError(f"questions is {brief(questions)}. Give a list of names, such as ['forward'].")
    keys = chosen_questions(
        net, questions.replace(",", " ").split() if isinstance(questions, str) else questions
    )
    if questions is None and not fits_hand_work(net):
        message = f"{too_big(net)}. So the questions are only: {', '.join(keys)}."
        warnings.warn(message, SymnetWarning, stacklevel=2)
    fields = about(title=title, author=author, course=course, date=date)
    lec = Lecture(notation_for(net, notation), load_theme(theme), course=False)
    s = replace(lec.subject(net), digits=_ALL_DIGITS)
    with wording(own, decimal_comma):
        name = fields.get("title") or phrase("sheets.title")
        figure = lec.diagram(s, "network", say("sheets.caption"), shapes=False)
        files, sheets, seen = figure_files([figure], ["pdf"]), [], set[object]()
        for number in range(1, total + 1):
            report("Writing variants", number - 1, total)
            sheets.append(variant(s, keys, seed, number, seen))
            heading = phrase("sheets.variant", title=name, n=number) if total > 1 else name
            sheet = document(sheets[-1], figure, heading, fields, solved=False)
            solutions = document(
                sheets[-1], figure, phrase("sheets.solutions", title=heading), fields, solved=True
            )
            for stem, paper in ((f"sheet-{number:03}", sheet), (f"solutions-{number:03}", solutions)):
                files[f"{stem}.tex"] = source(paper, "notes.tex", own, stem=stem).encode()
                files[f"{stem}.pdf"] = pdf(paper, "notes", own, files)
            lec.warrant += solutions.warrant  # they repeat the sheet
        files["answers.csv"] = answer_key(sheets)
        files["moodle.xml"] = moodle_xml(sheets, figure, fields.get("title") or f"{name} {shape_name(net)}")
    written, kept = write_folder(target, files, "exercises", force, keep_edited)
    return Written(
        target,
        tuple(written),
        tuple(kept),
        (lec.reports[net],),
        (f"Questions: {', '.join(keys)}.",),
        **vars(lec.warrant),
    )
