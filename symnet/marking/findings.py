"""What was found out about one function, and how the student is told."""

import math
from dataclasses import dataclass
from enum import StrEnum

from symnet.marking.causes import Cause
from symnet.marking.names import Part
from symnet.marking.wording import sentence


class Verdict(StrEnum):
    """From the best to the worst."""

    RIGHT = "right"
    OTHER_LOSS = "other loss"
    NOT_CHECKED = "not checked"  # which may be no fault of the code
    WRONG = "wrong"
    NO_ANSWER = "no answer"  # it does not load, lacks the function, raises, or is stopped


@dataclass(frozen=True)
class Finding:
    part: Part
    verdict: Verdict
    problem: str = ""  # a clause, on which the others follow as sentences
    details: tuple[str, ...] = ()
    example: str = ""  # the smallest failing input that was found, and what came of it
    cause: Cause | None = None
    function: str = ""
    convention: str = ""
    loss: str = ""  # that the gradients were compared with, and how it is reduced
    values: int = 0
    error: float = math.inf

    @property
    def headline(self) -> str:
        """For a cell of the table."""
        if self.verdict is Verdict.OTHER_LOSS:
            return self.loss
        return str(self.cause or self.problem)

    def paragraph(self) -> list[str]:
        title = "Forward pass" if self.part is Part.FORWARD else "Gradients"
        verdict = "right for another loss" if self.verdict is Verdict.OTHER_LOSS else self.verdict
        lines = [sentence(self.problem)] if self.problem else []
        if self.cause and self.verdict is Verdict.WRONG:
            lines.append(f"The numbers match {self.cause}.")
        lines += self.details
        if self.example and self.verdict is not Verdict.OTHER_LOSS:
            lines.append(f"Smallest failing input found: {self.example}.")
        if self.convention:
            lines.append(f"Called as {self.function}: {self.convention}.")
        if self.loss and self.verdict is not Verdict.OTHER_LOSS:
            lines.append(f"Loss: {self.loss}.")
        return [f"{title}: {verdict}.", *(f"  {line}" for line in lines)]
