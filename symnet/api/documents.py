"""Writing documents: a network's lessons, and the course."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from symnet.api.look import checked_look, notes_on
from symnet.documents.build import course_files, network_files
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import LESSONS
from symnet.documents.publish import no_progress
from symnet.figures.theme import load_theme
from symnet.formats.files import PathLike, as_path
from symnet.formats.folder import check_writable, write_folder
from symnet.formats.words import wording
from symnet.model.errors import SymnetError, TooLarge, choose, count, whole
from symnet.model.labels import classes_of
from symnet.model.losses import loss_for, step_layer
from symnet.model.network import (
    Network,
    checked_name,
    has_numbers,
    is_dense_chain,
    require_computable,
    with_names,
)
from symnet.model.numbers import checked_rate
from symnet.numeric.datasets import Points
from symnet.numeric.report import Report
from symnet.typeset.forms import notation_for
from symnet.typeset.notation import DEFAULT, load_notation
from symnet.web.lectures import PageOfBuild, pages_of_course


@dataclass(frozen=True, repr=False)
class Written:
    """The `files` written, the edited files that were `kept`, and `reports` on the networks verified."""

    folder: Path
    files: tuple[Path, ...]
    kept: tuple[Path, ...]
    reports: tuple[Report, ...]
    notes: tuple[str, ...] = ()
    definitions: int = 0  # in the notes, or in all solutions
    claims: int = 0

    def __repr__(self) -> str:
        groups: dict[str, dict[str, list[str]]] = {}
        for path in (file.relative_to(self.folder) for file in self.files):
            parent = "" if path.parent == Path() else f"{path.parent}/"
            groups.setdefault(parent, {}).setdefault(path.stem, []).append(path.suffix[1:])
        lines = [f"Wrote {count(len(self.files), 'file')} to {self.folder}:"]
        for parent, stems in groups.items():
            names = [
                f"{parent}{stem}." + (ends[0] if len(ends) == 1 else f"{{{','.join(ends)}}}")
                for stem, ends in stems.items()
            ]
            lines += [
                f"  {name}"
                for name in (
                    names if len(names) <= 12 else [*names[:3], f"{parent}… and {len(names) - 3} more"]
                )
            ]
        lines += [f"Kept your edits in {path}." for path in self.kept]
        lines += self.notes
        if self.definitions or self.claims:
            lines.append(
                f"Stated {count(self.definitions, 'definition')}, and checked {count(self.claims, 'claim')}."
            )
        if len(self.reports) > 1:
            return "\n".join([*lines, f"Verified the equations of {len(self.reports)} networks."])
        return "\n".join([*lines, *map(repr, self.reports)])


def own_templates(folder: PathLike | None) -> Path | None:
    return None if folder is None else as_path(folder)


def about(**fields: str | None) -> dict[str, str]:
    return {key: checked_name(value, key) for key, value in fields.items() if value is not None}


def with_data(net: Network, data: Any) -> tuple[Network, Points]:
    """The network takes the names of the inputs and classes, unless it has its own."""
    from symnet.api.plots import checked_points  # with it come training and every plot

    found = checked_points(net, data, classes=step_layer(net) == len(net.sizes) - 1)
    names = {"input_names": found.input_names, "class_names": None if classes_of(net) else found.class_names}
    return with_names(net, **{key: own for key, own in names.items() if own}), found


def _require_checkable(net: Network) -> None:
    try:
        require_computable(net)
    except SymnetError:
        raise TooLarge(
            f"the network has {net.parameter_count:,} parameters, and {max(net.sizes):,} units in a layer. "
            "That is too large to compute, so a lecture's equations could not be checked. "
            "See its layers with 'symnet shapes', and draw them with 'symnet diagram --kind blocks'."
        ) from None


def build(
    net: Network, folder: PathLike, notation: PathLike | None = None, *, theme: PathLike = "default",
    title: str | None = None, author: str | None = None, course: str | None = None, date: str | None = None,
    templates: PathLike | None = None, seed: int = 0, force: bool = False, keep_edited: bool = False,
    progress: Callable[[str, int, int], None] | None = None, loss: str | None = None, rate: Any = None,
    data: Any = None, decimal_comma: bool = False, aspect: str | None = None, beamer_theme: str | None = None,
    pptx: bool | PathLike = False,
) -> Written:  # fmt: skip
    """Write the notes, slides, equations, figures, page and verify.py of one network, after verifying it.

    `loss` and `rate` are those of the lessons on training, which otherwise choose what suits the network.
    `data` is ``(X, Y)`` or the name of a data set, for the plots and the worked examples.

    `aspect` is "16:9" or "4:3", and `beamer_theme` a name such as "Madrid". ``pptx=True`` adds slides.pptx;
    with the path of a .pptx or .potx file, that takes its design, and none of its slides.

    A file that was edited, or that symnet did not write, stops the build: `force` overwrites it, and
    `keep_edited` updates the others. `templates` is a folder of your own templates and words.
    """
    if not is_dense_chain(net):
        _require_checkable(net)
    target, lec = (
        check_writable(as_path(folder)),
        Lecture(notation_for(net, notation), load_theme(theme), False, whole(seed, "seed", 0)),
    )
    lec.loss = None if loss is None else loss_for(net, loss)
    lec.rate = None if rate is None else checked_rate(rate)
    lec.look = checked_look(aspect, beamer_theme, pptx, target)
    fields = about(title=title, author=author, course=course, date=date)
    if data is not None:
        if not has_numbers(net):
            raise SymnetError(
                "the network has no weights, so it predicts nothing for the data. "
                "Train it first with 'symnet train', or draw weights with --seed."
            )
        net, lec.data = with_data(net, data)
    with wording(own := own_templates(templates), decimal_comma):
        if is_dense_chain(net):
            page = PageOfBuild(lec, fields.get("title"))
            files, notes = network_files(lec, net, fields, own, progress or no_progress, page.files)
            notes += page.notes
        else:
            files, notes = network_files(lec, net, fields, own, progress or no_progress)
            notes.append("page.html was not written: the interactive page is for chains of dense layers.")
    written, kept = write_folder(target, files, "build", force, keep_edited)
    return Written(
        target,
        tuple(written),
        tuple(kept),
        tuple(lec.reports.values())[:1],
        (*notes, *notes_on(lec.look)),
        **vars(lec.warrant),
    )


def lesson_numbers(given: Any) -> list[int]:
    """From numbers, keys, or text such as "1-3,10,deep"."""
    keys, numbers = {lesson.key: n for n, lesson in LESSONS.items()}, set()
    if isinstance(given, str):
        given = given.split(",")
    for item in given if isinstance(given, Iterable) else [given]:
        ends = [end.strip() for end in str(item).replace("–", "-").split("-", 1)]
        if all(end.isdecimal() for end in ends):
            first = whole(int(ends[0]), "a lesson", 1, len(LESSONS))
            numbers |= set(range(first, whole(int(ends[-1]), "a lesson", first, len(LESSONS)) + 1))
        else:
            numbers.add(keys[choose(str(item).strip(), keys, "lesson")])
    if not numbers:
        raise SymnetError("no lesson is chosen. Give some, such as 1-3,10.")
    return sorted(numbers)


def course(
    folder: PathLike, notation: PathLike | None = None, *, lessons: Any = None, theme: PathLike = "default",
    title: str | None = None, author: str | None = None, course: str | None = None, date: str | None = None,
    templates: PathLike | None = None, force: bool = False, keep_edited: bool = False,
    progress: Callable[[str, int, int], None] | None = None, decimal_comma: bool = False,
    aspect: str | None = None, beamer_theme: str | None = None, pptx: bool | PathLike = False,
) -> Written:  # fmt: skip
    """Write the whole course, or some `lessons`, as notes and slides.

    The other arguments are as in `build`.
    """
    target, lec = (
        check_writable(as_path(folder)),
        Lecture(load_notation(notation or DEFAULT), load_theme(theme), course=True),
    )
    numbers = list(LESSONS) if lessons is None else lesson_numbers(lessons)
    lec.look = checked_look(aspect, beamer_theme, pptx, target)
    fields = about(title=title, author=author, course=course, date=date)
    with wording(own := own_templates(templates), decimal_comma):
        pages = partial(pages_of_course, lec, [LESSONS[n] for n in numbers if LESSONS[n].has_page])
        files = course_files(lec, numbers, fields, own, progress or no_progress, pages)
    written, kept = write_folder(target, files, "course", force, keep_edited)
    reports, notes = tuple(lec.reports.values()), tuple(notes_on(lec.look))
    return Written(target, tuple(written), tuple(kept), reports, notes, **vars(lec.warrant))
