"""The sections after the lessons: the summary, the table of symbols, and what was checked."""

from collections.abc import Sequence

from symnet.checking.warrant import given
from symnet.documents.blocks import Bullets, Section
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import LESSONS
from symnet.documents.prose import say
from symnet.model.network import has_numbers
from symnet.typeset.prose import Table

# A slide for each.
_THEMES = {
    "unit": range(1, 7),
    "layers": range(7, 13),
    "depth": range(13, 16),
    "training": range(16, 22),
    "structure": range(22, 27),
}


def summary(lec: Lecture, numbers: Sequence[int]) -> Section:
    t = lec.topic("lecture.summary")
    points = {n: say(f"{LESSONS[n].key}.summary") for n in numbers}
    slides = [
        t[theme].slide(None, *(Bullets([points[n]]) for n in own if n in points))
        for theme, own in _THEMES.items()
        if points.keys() & set(own)
    ]
    return Section("summary", t.text("heading"), [t.part(*slides, points=Bullets(list(points.values())))])


def table_of_symbols(lec: Lecture, table: Table) -> Section:
    t = lec.topic("symbols.table")
    return Section("symbols", t.text("heading"), [t.part(table=table)])


def checks(lec: Lecture) -> Section:
    """Says what was compared, and not the errors: their last digits vary by machine."""
    t = lec.topic(
        "lecture.checks", definitions=given(lec.warrant.definitions), claims=given(lec.warrant.claims)
    )
    verified = []
    if not lec.course:
        net, report = next(iter(lec.reports.items()))
        compared = Bullets([t["compared"].say(check.name.replace(" ", "_")) for check in report.checks])
        verified = t.passage("verified", compared=compared, has_numbers=has_numbers(net))
    return Section("checks", t.text("heading"), [t.part(verified=verified)])
