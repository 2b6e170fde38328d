"""Marking every submission in a folder, each in a process of its own."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from symnet.formats.folder import MANIFEST
from symnet.marking.causes import hidden_mistake
from symnet.marking.findings import Finding, Verdict
from symnet.marking.judge import Judge
from symnet.marking.marks import Marked, Marks, printable
from symnet.marking.names import USUAL_NAMES, Part
from symnet.marking.process import Process, Stopped
from symnet.marking.program import Contents, Submission
from symnet.marking.source import SUFFIXES, NotLoaded, quoted
from symnet.marking.task import Task
from symnet.marking.wording import listed
from symnet.model.errors import SymnetError, TooLarge

MAX_SUBMISSIONS = 5000
_NOT_HANDED_IN = (".", "__pycache__", "__MACOSX", "__init__.py")  # how such names start


def files_in(folder: Path) -> Iterator[Path]:
    """Also in its folders, apart from hidden ones, virtual environments and what symnet has written."""

    def refuse(error: OSError) -> None:
        raise SymnetError(f"cannot read {printable(error.filename)} ({error.strerror}). Check the path.")

    for here, folders, files in os.walk(folder, onerror=refuse):
        is_skipped = Path(here) != folder and not {MANIFEST, "pyvenv.cfg"}.isdisjoint(files)
        folders[:] = [name for name in folders if not is_skipped and not name.startswith(_NOT_HANDED_IN)]
        yield from (
            Path(here, name) for name in files if not is_skipped and not name.startswith(_NOT_HANDED_IN)
        )


def missing(contents: Contents, part: Part, names: Sequence[str]) -> str:
    wanted = " or ".join(names) or f"with a usual name, such as {' or '.join(USUAL_NAMES[part].split()[:2])}"
    return f"it has no function {wanted}. It has {listed(contents.names or ['none'])}"


def _finding(judge: Judge, part: Part, submission: Submission) -> Finding:
    if part not in judge.contents.functions:
        return Finding(part, Verdict.NO_ANSWER, missing(judge.contents, part, submission.names[part]))
    return judge.finding(part)


def _marked(task: Task, name: str, submission: Submission, seconds: float) -> Marked:
    findings: list[Finding] = []
    notes: tuple[str, ...] = ()
    judge, parts = None, list(submission.names)
    with Process(submission, task.parameters, task.net.sizes, seconds) as process:
        for part in parts:
            try:
                judge = judge or Judge(task, process, process.start())
                notes = judge.contents.notes
                findings.append(_finding(judge, part, submission))
            except NotLoaded as failure:
                verdict = Verdict.NOT_CHECKED if failure.is_ours else Verdict.NO_ANSWER
                problem = f"the file does not run: {failure.reason}"
                findings += [Finding(own, verdict, problem) for own in parts[len(findings) :]]
                break
            except Stopped as stopped:
                findings.append(Finding(part, Verdict.NO_ANSWER, str(stopped)))
                judge = None
            except Exception as error:  # one submission must not cost the class its marks
                problem = f"symnet itself failed, with {quoted(f'{type(error).__name__}: {error}')}"
                findings.append(
                    Finding(part, Verdict.NOT_CHECKED, problem, ("This says nothing of the code.",))
                )
                judge = None
    return Marked(name, tuple(findings), notes)


def _notes(task: Task, marked: Sequence[Marked], others: Sequence[str]) -> Iterator[str]:
    if others:
        yield f"Not marked, being neither .py nor .ipynb: {listed(others)}."
    if any(own.mark is None for own in marked):
        yield "A mark of ? is yours to decide: read the feedback."
    if any(own.to_dict()["gradients"] == Verdict.OTHER_LOSS for own in marked):
        yield f"The loss was {task.asked}. Set it with --loss and --reduction, or accept all with --loss any."
    if cause := hidden_mistake(task):
        yield f"On this network, code also passes if {cause.words}. Other weights would show that."


def mark_folder(
    task: Task, folder: Path, each: Submission, seconds: float, progress: Callable[[str, int, int], None]
) -> Marks:
    """`each` has what all submissions share: the names of their functions, and the adapter."""
    if not folder.is_dir():
        raise SymnetError(f"{printable(str(folder))} is not a folder. Give the folder of the submissions.")
    named = sorted((printable(path.relative_to(folder).as_posix()), path) for path in files_in(folder))
    named = [(name, path) for name, path in named if path.resolve() != each.adapter]
    files = [(name, path) for name, path in named if path.suffix.lower() in SUFFIXES]
    others = [name for name, path in named if path.suffix.lower() not in (*SUFFIXES, ".toml")]
    if not files:
        raise SymnetError(
            f"{folder} has no .py or .ipynb file. Put the submissions there, and unpack archives."
        )
    if len(files) > MAX_SUBMISSIONS:
        raise TooLarge(
            f"{folder} has {len(files):,} submissions. The limit is {MAX_SUBMISSIONS:,}; split it."
        )
    marked: list[Marked] = []
    for name, path in files:
        progress("Marking", len(marked), len(files))
        marked.append(_marked(task, name, replace(each, path=path.absolute()), seconds))
    return Marks(tuple(marked), tuple(_notes(task, marked, others)))
