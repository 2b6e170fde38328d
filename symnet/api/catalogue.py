"""What symnet ships: a list of it, and a copy to change."""

from pathlib import Path

from symnet.api.documents import Written
from symnet.api.plots import KINDS
from symnet.documents.exercises import QUESTIONS, title_of
from symnet.documents.lessons import LESSONS
from symnet.figures.theme import load_theme
from symnet.formats import shipped
from symnet.formats.folder import write_folder
from symnet.formats.network_file import read_network
from symnet.formats.words import phrase
from symnet.model.activations import BUILT_IN
from symnet.model.errors import count
from symnet.model.losses import LOSSES
from symnet.model.network import shape_name
from symnet.numeric.datasets import DATASETS, points
from symnet.typeset.notation import load_notation


def catalogue() -> dict[str, dict[str, str]]:
    return {
        "Examples": {
            name: f"{shape_name(read_network(name))}: {read_network(name).title}"
            for name in shipped.names("network")
        },
        "Notations": {name: load_notation(name).description for name in shipped.names("notation")},
        "Activations": {name: phrase(f"activations.{name}.use") for name in BUILT_IN},
        "Losses": {name: phrase(f"common.losses.{name}") for name in LOSSES},
        "Themes": {name: load_theme(name).description for name in shipped.names("theme")},
        "Plots": KINDS,
        "Data sets": {
            name: f"{len(points(name).x)} synthetic examples with {count(points(name).x.shape[1], 'input')}"
            for name in DATASETS
        },
        "Questions": {key: f"{title_of(key)}; for {kind.needs}" for key, kind in QUESTIONS.items()},
        "Lessons": {f"{number} {lesson.key}": lesson.title for number, lesson in LESSONS.items()},
    }


def copy_templates(folder: Path, force: bool, keep_edited: bool) -> Written:
    root = shipped.templates()
    paths = (path for path in sorted(root.glob("*/*.*")) if path.parent.name != "page")  # that is a program
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    written, kept = write_folder(folder, files, "templates", force, keep_edited)
    return Written(folder, tuple(written), tuple(kept), ())
