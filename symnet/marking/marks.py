"""The marks of a class: as a table, as JSON, and as files."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symnet.formats.files import PathLike, as_path
from symnet.formats.folder import write_folder
from symnet.marking.findings import Finding, Verdict
from symnet.marking.names import Part
from symnet.model.errors import count

_REMARK_WIDTH = 72
_UNDECIDED = (Verdict.OTHER_LOSS, Verdict.NOT_CHECKED)


def printable(name: str) -> str:
    """A file's name, with escapes for what a terminal would obey or could not show."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)


def _as_text(cell: object) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    return re.sub(r"^(?=\s*[=+@-])", "'", "" if cell is None else str(cell))


@dataclass(frozen=True)
class Marked:
    """One submission. `file` is its path inside the folder."""

    file: str
    _findings: tuple[Finding, ...]
    _notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.verdict == Verdict.RIGHT

    @property
    def verdict(self) -> str:
        """That of its worst part."""
        return str(max((own.verdict for own in self._findings), key=list(Verdict).index))

    @property
    def mark(self) -> int | None:
        """A point for each right function. None where that is for the lecturer to decide."""
        verdicts = [own.verdict for own in self._findings]
        return None if any(own in _UNDECIDED for own in verdicts) else verdicts.count(Verdict.RIGHT)

    @property
    def feedback(self) -> str:
        paragraphs = [*(own.paragraph() for own in self._findings), self._notes]
        return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)

    def to_dict(self) -> dict[str, Any]:
        parts = {own.part: own for own in self._findings}
        causes = (own.cause for own in self._findings if own.cause and own.verdict is Verdict.WRONG)
        return {
            "file": self.file,
            "ok": self.ok,
            "verdict": self.verdict,
            "mark": self.mark,
            "out_of": len(parts),
            **{str(part): str(parts[part].verdict) if part in parts else None for part in Part},
            "cause": next((str(own) for own in causes), None),
            "loss": self._findings[-1].loss or None,
            "convention": next((own.convention for own in self._findings[::-1] if own.convention), None),
            "feedback": self.feedback,
        }

    def _row(self) -> list[str]:
        failing = [own for own in self._findings if own.verdict is not Verdict.RIGHT]
        remark = failing[0].headline if failing else self._findings[-1].convention
        if len(remark) > _REMARK_WIDTH:
            remark = remark[: _REMARK_WIDTH - 1] + "…"
        mark = f"{'?' if self.mark is None else self.mark}/{len(self._findings)}"
        return [self.file, mark, *(own.verdict for own in self._findings), remark]


@dataclass(frozen=True, repr=False)
class Marks:
    """`submissions` are sorted by name. Each has `file`, `ok`, `verdict`, `mark` and `feedback`."""

    submissions: tuple[Marked, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """What ``symnet mark --json`` prints."""
        return {"submissions": [own.to_dict() for own in self.submissions], "notes": list(self.notes)}

    def save(self, folder: PathLike, *, force: bool = False) -> list[Path]:
        """Write marks.csv, and a text for each student in feedback/. Edited files need `force`."""
        rows = [own.to_dict() for own in self.submissions]
        columns = [key for key in rows[0] if key not in ("ok", "feedback")]
        table = io.StringIO()
        csv.writer(table).writerows([columns, *([_as_text(row[key]) for key in columns] for row in rows)])
        files = {"marks.csv": table.getvalue().encode("utf-8-sig")}  # Excel needs the mark to read ½ and σ
        for own in self.submissions:
            name = own.file.replace("\\", "_")
            files[f"feedback/{name}.txt"] = f"{own.file}\n\n{own.feedback}\n".encode()
        return write_folder(as_path(folder), files, "mark", force)[0]

    def __repr__(self) -> str:
        head = ["file", "mark", *(own.part for own in self.submissions[0]._findings), "remark"]
        rows = [head, *(own._row() for own in self.submissions)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        verdicts = [own.verdict for own in self.submissions]
        tally = ", ".join(f"{verdicts.count(own)} {own}" for own in Verdict if own in verdicts)
        return "\n".join([*lines, "", f"{count(len(verdicts), 'submission')}: {tally}.", *self.notes])
