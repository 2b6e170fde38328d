"""What a proofreading found, and how much it covered."""

from dataclasses import dataclass
from typing import Any

from symnet.model.errors import count


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    cell: int | None  # of a notebook, from 1

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" + (f": cell {self.cell}" if self.cell else "")


@dataclass(frozen=True)
class Finding(Place):
    message: str  # what is wrong, with a counterexample
    fix: str  # the edit that makes it true

    def __str__(self) -> str:
        return f"{self.place}: {self.message}\n    {self.fix}"


@dataclass(frozen=True)
class Abstention(Place):
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True)
class Report:
    """`judged` counts the equations that were found to hold or to be wrong. `unjudged` has all the others."""

    equations: int
    read: int
    judged: int
    findings: tuple[Finding, ...]
    unjudged: tuple[Abstention, ...]

    def summary(self) -> str:
        found = f"FAILED: {count(len(self.findings), 'finding')}" if self.findings else "No finding"
        rest = f" Nothing is said of the other {len(self.unjudged):,}." if self.unjudged else ""
        counts = f"Of {count(self.equations, 'equation')}, {self.read:,} read and {self.judged:,} judged."
        return f"{found}. {counts}{rest}"

    def to_dict(self) -> dict[str, Any]:
        def row(entry: Place) -> dict[str, Any]:
            return {key: value for key, value in vars(entry).items() if value is not None}

        return vars(self) | {
            "findings": list(map(row, self.findings)),
            "unjudged": list(map(row, self.unjudged)),
        }

    def __str__(self) -> str:
        return "\n".join([*map(str, self.findings), self.summary()])

    __repr__ = __str__
