"""From a program and a task to a finding: find the convention, test in full, and explain a failure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from symnet.marking import conventions
from symnet.marking.attempts import Attempt, answers_in, results_of, shown, wants_classes
from symnet.marking.calls import Call, Layout
from symnet.marking.causes import Answers, Cause, usual_cause
from symnet.marking.diagnosis import details_of, problem_of
from symnet.marking.findings import Finding, Verdict
from symnet.marking.names import Part
from symnet.marking.program import Contents, Program
from symnet.marking.readings import Reading, summary
from symnet.marking.search import Guess, Search
from symnet.marking.state import unsteadiness
from symnet.marking.task import Objective, Task
from symnet.marking.wording import listed
from symnet.numeric.mistakes import Slip

_MOST_GUESSES = 48  # that did equally well, and are tested in full
_ADAPTER = "An adapter can say how it is called."


@dataclass
class Judge:
    """Of one program. It remembers how the forward pass was called, and how it did."""

    task: Task
    program: Program
    contents: Contents
    layout: Layout = Layout.ROWS
    forward_is_wrong: bool = False

    def finding(self, part: Part) -> Finding:
        search = Search(self.task, self.program, self.contents, part, self.program.holdings(part))
        guesses = search.best()
        if not guesses:
            return self._unanswered(search)
        guesses.sort(key=lambda own: (own.objective != self.task.asked, not self._is_likely(own.call)))
        self.layout = guesses[0].call.layout
        attempts = self._attempts(part, guesses[:_MOST_GUESSES]) if guesses[0].right == 1 else []
        if not any(own.passes for own in attempts):
            attempts = self._attempts(part, guesses[:_MOST_GUESSES], afresh=True)
        if passing := [own for own in attempts if own.passes]:
            return self._passed(passing)
        self.forward_is_wrong |= part is Part.FORWARD
        return self._failed(attempts, search)

    def _is_likely(self, call: Call) -> bool:
        return call.layout.is_upright == self.layout.is_upright

    def _attempts(self, part: Part, guesses: Sequence[Guess], afresh: bool = False) -> list[Attempt]:
        """`afresh` leaves out what calls in the wrong convention have done to the program."""
        results: dict[tuple[Call, bool], Any] = {}
        answers: dict[tuple[Reading, bool], Answers] = {}
        attempts = []
        for guess in guesses:
            classes = wants_classes(self.task, part, guess)
            key, read = (guess.call, classes), (guess.reading, classes)
            if key not in results:
                if afresh and self.program.can_restart:
                    self.program.start()
                results[key] = results_of(self.task, self.program, part, guess)
            if read not in answers:
                answers[read] = answers_in(results[key], guess)
            attempts.append(Attempt(self.task, part, guess, results[key], answers[read]))
        return attempts

    def _about(self, attempt: Attempt, verdict: Verdict) -> Finding:
        guess, signature = attempt.guess, self.contents.functions[attempt.part]
        clauses = [*conventions.described(guess.call, signature), guess.reading.words]
        if attempt.part is Part.GRADIENTS and guess.reading.is_turned:
            clauses.append(conventions.matrices(transposed=True))
        return Finding(
            attempt.part,
            verdict,
            function=conventions.written(guess.call, signature),
            convention="; ".join(filter(None, dict.fromkeys(clauses))),
            loss=_loss_of(guess) if attempt.part is Part.GRADIENTS else "",
            values=sum(own.size for batch, _ in attempt.answers for own in attempt.right(batch)),
            error=float("inf") if attempt.raised else float(attempt.errors.max()),
        )

    def _passed(self, passing: Sequence[Attempt]) -> Finding:
        task, attempt = self.task, passing[0]
        found = self._about(attempt, Verdict.RIGHT)
        if attempt.guess.objective == task.asked or task.takes_any_loss:
            return found
        if task.asked.reduction == "mean":  # with two outputs, the mean over them looks like an extra ½
            over_all = Objective(task.asked.loss, "mean_all")
            attempt = next((own for own in passing if own.guess.objective == over_all), attempt)
        followed, *alike = dict.fromkeys(_loss_of(own.guess) for own in (attempt, *passing))
        asked = replace(attempt, guess=replace(attempt.guess, objective=task.asked))
        details = [f"On this network they are also those of {own}." for own in alike]
        details.append(f"The loss that was asked for is {_loss_of(asked.guess)}.")
        if cause := usual_cause(task, attempt.part, task.asked, attempt.answers):
            details.append(f"If that one was meant, {cause.words}.")
        name = cause.name if cause else _difference(task.asked, attempt.guess.objective)
        objective = attempt.guess.objective
        return replace(
            found,
            verdict=Verdict.OTHER_LOSS,
            loss=followed,
            problem=f"these are the gradients of {followed}",
            details=tuple(details),
            cause=Cause(name, f"--loss {objective.loss} --reduction {objective.reduction}"),
            example=asked.example(),
            error=float(asked.errors.max()),
        )

    def _failed(self, attempts: Sequence[Attempt], search: Search) -> Finding:
        attempt, cause = attempts[0], None
        if attempt.raised and attempt.raised.is_ours:
            return Finding(attempt.part, Verdict.NOT_CHECKED, attempt.raised.text)
        if unsteady := unsteadiness(attempt, self.program, search.holdings):
            found = self._about(attempt, Verdict.WRONG)
            return replace(found, problem=unsteady.problem, cause=unsteady.cause, details=unsteady.details)
        for own in (own for own in attempts if not own.raised):
            if cause := usual_cause(self.task, own.part, own.guess.objective, own.answers):
                attempt = own
                break
        details = list(details_of(attempt, has_cause=cause is not None))
        if self.forward_is_wrong and attempt.part is Part.GRADIENTS:
            details.append("Mend the forward pass first: its mistake may carry over.")
        if search.holdings.differing and not conventions.takes_weights(attempt.guess.call):
            details.append(
                f"The values in its own {listed(search.holdings.differing)} are not the network's."
            )
        if attempt.guess.objective != self.task.asked and not self.task.takes_any_loss:
            details.append(f"It was compared with {_loss_of(attempt.guess)}, to which it comes nearest.")
            details.append(f"The loss that was asked for is {self.task.asked}.")
        return replace(
            self._about(attempt, Verdict.WRONG),
            problem=problem_of(attempt),
            details=tuple(details),
            example=attempt.example(),
            cause=cause,
        )

    def _unanswered(self, search: Search) -> Finding:
        """No way of calling gave a result with numbers in it."""
        part, signature = search.part, self.contents.functions[search.part]
        if search.unread:
            result = search.unread[0][1]
            wanted = "outputs" if part is Part.FORWARD else f"gradients for {listed(_labels(self.task))}"
            problem = f"it returned {summary(result)}, in which symnet finds no {wanted}"
            if result is None:
                return Finding(part, Verdict.NO_ANSWER, "it returned None, which is no array of numbers")
            return Finding(part, Verdict.NOT_CHECKED, problem, (_ADAPTER,))
        if not search.raised:
            function = f"{signature.name}({', '.join(own.name for own in signature.arguments)})"
            return Finding(
                part, Verdict.NOT_CHECKED, f"symnet cannot tell what to give {function}", (_ADAPTER,)
            )
        call, raised = max(search.raised, key=lambda pair: (*pair[1].rank, self._is_likely(pair[0])))
        if raised.is_ours:
            return Finding(part, Verdict.NOT_CHECKED, raised.text)
        if raised.may_be_misuse and (guessed := self.task.conventions.guessed(call)):
            problem = f"symnet cannot tell what to give {signature.name} for {listed(guessed)}"
            return Finding(
                part, Verdict.NOT_CHECKED, problem, (f"Its best guess gave {raised.text}.", _ADAPTER)
            )
        details = [f"The input was {shown(part, self.task.trials(part)[0])}."]
        if len({own.text for _, own in search.raised}) > 1:
            details.append("Every call that symnet tried ends in an error. This one came furthest.")
        return Finding(
            part,
            Verdict.NO_ANSWER,
            f"it raised {raised.text}",
            tuple(details),
            function=conventions.written(call, signature),
            convention="; ".join(conventions.described(call, signature)),
        )


def _labels(task: Task) -> list[str]:
    return [own.label for own in task.parameters]


def _loss_of(guess: Guess) -> str:
    """One example has no sum or mean over examples."""
    objective = guess.objective
    if guess.call.layout.is_batch:
        return str(objective)
    if objective.reduction in ("mean_all", "mean_outputs"):
        return str(replace(objective, reduction="mean_outputs"))
    return objective.loss


def _difference(asked: Objective, followed: Objective) -> str:
    """The short name of what sets two losses apart, if they differ in just that."""
    names = {
        ("half_squared", "squared"): Slip.MISSING_HALF,
        ("squared", "half_squared"): Slip.EXTRA_HALF,
        ("mean", "sum"): Slip.SUM_FOR_MEAN,
        ("sum", "mean"): Slip.MEAN_FOR_SUM,
    }
    pairs = [(asked.loss, followed.loss), (asked.reduction, followed.reduction)]
    first, *others = (pair for pair in pairs if pair[0] != pair[1])
    return names[first] if first in names and not others else "a different definition"
