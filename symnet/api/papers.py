"""What problem sheets and exams share: their networks, and the files of their variants."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from symnet.api.documents import Written
from symnet.documents.exercises.draws import fits_hand_work, widest
from symnet.documents.exercises.key import answer_key, repeats
from symnet.documents.exercises.moodle import moodle_xml
from symnet.documents.exercises.paper import Paper, Stage
from symnet.documents.exercises.sheets import documents, introduction
from symnet.documents.exercises.variants import Sheet, Variants
from symnet.documents.lecture import Lecture
from symnet.documents.prose import say
from symnet.documents.publish import Progress, figure_files, pdf_job, source
from symnet.documents.subject import Subject
from symnet.formats.folder import write_folder
from symnet.formats.words import phrase
from symnet.model.errors import whole
from symnet.model.network import Network, is_dense_chain

MAX_VARIANTS = 1_000
_ALL_DIGITS = 12  # values are rounded before they are printed, and must then print whole


def checked_variants(variants: Any, what: str = "variants") -> int:
    return whole(variants, what, 1, MAX_VARIANTS)


def by_hand(s: Subject) -> Subject:
    return replace(s, digits=_ALL_DIGITS, max_units=widest(s.net))


def stage_for(lec: Lecture, net: Network, keeps_weights: bool = False) -> Stage:
    """Verifies the network, and draws its diagram."""
    s = by_hand(lec.subject(net))
    figure = lec.diagram(s, lec.fresh("network"), say("sheets.caption"), shapes=False)
    has_description = is_dense_chain(net) or fits_hand_work(net)  # else the diagram has to do
    return Stage(s, figure, keeps_weights, introduction(s) if has_description else ())


def _on_fairness(variants: Variants, sheets: list[Sheet]) -> list[str]:
    if len(sheets) == 1:
        return []
    notes = ["No two variants share the answer to any part."]
    if soonest := repeats(sheets):
        listed = ", ".join(f"{part} ({gap})" for part, gap in soonest.items())
        notes = [f"Parts that ran out of answers (and the fewest variants until one comes again): {listed}."]
    if variants.uneven:
        listed = ", ".join(map(str, variants.uneven))
        notes.append(f"Questions that could not be made equally hard in all variants: {listed}.")
    return notes


@dataclass
class Printing:
    """The files of one paper, until they are written."""

    paper: Paper
    lec: Lecture
    templates: Path | None
    report: Progress
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def _sources(self, sheet: Sheet, is_alone: bool) -> Iterator[tuple[str, Callable[[], bytes]]]:
        """Adds the LaTeX, and gives the jobs that make the PDFs."""
        paper = self.paper
        title = paper.title if is_alone else phrase("sheets.variant", title=paper.title, n=sheet.number)
        questions, solutions = documents(paper, sheet, title)
        self.lec.warrant += solutions.warrant  # they repeat the sheet
        for name, document in (("exam" if paper.is_exam else "sheet", questions), ("solutions", solutions)):
            stem = f"{name}-{sheet.number:03}"
            self.files[f"{stem}.tex"] = source(document, "notes.tex", self.templates, stem=stem).encode()
            self.files[f"{stem}.pdf"] = b""  # keeps its place in the list
            yield f"{stem}.pdf", pdf_job(document, "notes", self.templates, self._figures)

    @cached_property
    def _figures(self) -> dict[str, bytes]:
        return figure_files([stage.figure for stage in self.paper.stages if stage.figure], ["pdf"])

    def add_variants(self, total: int, seed: int, bank: str) -> None:
        """Typst sets one variant while the next is drawn. `bank` names Moodle's category."""
        paper, sheets, pdfs = self.paper, [], dict[str, Future[bytes]]()
        self.files |= self._figures
        self.report("Writing variants", 0, total)
        variants, thread = Variants(paper, seed, total), ThreadPoolExecutor(1)
        try:
            for sheet in variants:
                sheets.append(sheet)
                pdfs |= {name: thread.submit(job) for name, job in self._sources(sheet, total == 1)}
                if sheet.number == 1:  # a fault in the template shows at once
                    next(iter(pdfs.values())).result()
                if sheet.number < total:
                    self.report("Writing variants", sheet.number, total)
            bank_file = moodle_xml(paper, sheets, bank)
            self.files |= {name: own.result() for name, own in pdfs.items()}
        finally:
            thread.shutdown(cancel_futures=True)
        self.files["answers.csv"] = answer_key(sheets)
        self.files["moodle.xml"] = bank_file
        self.notes += _on_fairness(variants, sheets)

    def written(self, folder: Path, force: bool, keep_edited: bool) -> Written:
        command = "exam" if self.paper.is_exam else "exercises"
        written, kept = write_folder(folder, self.files, command, force, keep_edited)
        reports = tuple(self.lec.reports.values())
        return Written(
            folder, tuple(written), tuple(kept), reports, tuple(self.notes), **vars(self.lec.warrant)
        )
