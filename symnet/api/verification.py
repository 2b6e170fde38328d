"""Verifying a network, and checking someone's own code for it: one function, or a class's."""

import ast
import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from symnet.api.learning import gradients as right_gradients
from symnet.api.numbers import subject
from symnet.formats.files import PathLike, as_path, read_text
from symnet.marking.conventions import Allowed
from symnet.marking.findings import Finding, Verdict
from symnet.marking.folder import mark_folder
from symnet.marking.judge import Judge
from symnet.marking.marks import Marks
from symnet.marking.names import Part
from symnet.marking.program import Running, Submission
from symnet.marking.source import NotLoaded
from symnet.marking.task import REDUCTIONS, TOLERANCE, Task
from symnet.marking.wording import sentence
from symnet.model.errors import SymnetError, brief, choose, nearest, place, whole
from symnet.model.losses import loss_for, step_layer
from symnet.model.network import Network, layers_of, require_numbers, shape_name
from symnet.numeric.report import Check, Report
from symnet.numeric.verification import usual_losses, verify_network

ANY_LOSS = "any"
MAX_TIMEOUT = 3600
Code = Submission | Mapping[Part, Callable[..., Any]]


def _task(net: Network, parts: Sequence[Part], loss: str, reduction: str, convention: Any, seed: int) -> Task:
    require_numbers(net)
    asked = None if loss == ANY_LOSS else loss
    if Part.GRADIENTS in parts:
        loss_for(net, asked or "half_squared")
    return Task(net, right_gradients, asked, reduction, Allowed.of(convention), whole(seed, "seed", 0))


def _as_check(task: Task, finding: Finding) -> Check:
    name, compared = "against", "your function against the equations"
    if finding.part is Part.GRADIENTS:
        is_asked = finding.verdict is Verdict.OTHER_LOSS or not finding.loss
        name = "against gradients"
        compared = f"your gradients against those of {task.asked if is_asked else finding.loss}"
    where = f"smallest failing input found, {finding.example}" if finding.example else finding.problem
    mistake = str(finding.cause or "")
    if finding.cause and finding.verdict is Verdict.OTHER_LOSS:
        mistake = (
            f"{finding.cause.name}: the code is right for another loss, and passes with {finding.cause.words}"
        )
    error = finding.error if finding.verdict is Verdict.RIGHT or finding.error > TOLERANCE else math.inf
    return Check(name, compared, finding.values, error, where, TOLERANCE, mistake)


def _notes(finding: Finding) -> list[str]:
    notes = [sentence(finding.problem)] if finding.example and not finding.problem.startswith("it ") else []
    called = [f"Called as {finding.function}: {finding.convention}."] if finding.convention else []
    return [*notes, *finding.details, *called]


def given_functions(forward: Any, gradients: Any) -> list[Code]:
    given = {part: own for part, own in zip(Part, (forward, gradients), strict=True) if own is not None}
    for function in given.values():
        if not callable(function):
            raise SymnetError(
                f"{brief(function)} is not a function. Pass the function itself, without calling it."
            )
    return [given] if given else []


def _findings(task: Task, code: Code, may_be_gradients: bool) -> list[Finding]:
    program = Running(code, task.parameters, task.net.sizes)
    if not isinstance(code, Submission):
        return list(map(Judge(task, program, program.start()).finding, code))
    try:
        judge = Judge(task, program, contents := program.start())
        for part, (name,) in code.names.items():
            if part not in contents.functions:
                raise SymnetError(
                    f"{code.path} has no function '{name}'.{nearest(name, contents.names)} "
                    f"It has: {', '.join(contents.names) or 'none'}."
                )
        if may_be_gradients and task.conventions.needs_targets(contents.functions[Part.FORWARD]):
            loss_for(task.net, task.asked.loss)
            return _findings(task, Submission(code.path, {Part.GRADIENTS: code.names[Part.FORWARD]}), False)
        return list(map(judge.finding, code.names))
    except NotLoaded as failure:
        raise SymnetError(f"{code.path} fails when it is run ({failure.reason}). Fix that first.") from None


def report_on(
    net: Network, codes: Sequence[Code], loss: str | None, reduction: str, convention: str | None, seed: int
) -> Report:
    """On someone's code alone, which runs in this process. A file's only function may be of either part."""
    parts = [part for code in codes for part in (code.names if isinstance(code, Submission) else code)]
    if not parts:
        layers_of(net)
        choose(reduction, REDUCTIONS, "reduction")
        return Report(shape_name(net), (), ())
    task = _task(net, parts, loss or "half_squared", reduction, convention, seed)
    findings = [own for code in codes for own in _findings(task, code, parts == [Part.FORWARD])]
    notes = (note for own in findings for note in _notes(own))
    return Report(shape_name(net), tuple(_as_check(task, own) for own in findings), tuple(notes))


def with_own_checks(net: Network, theirs: Report, loss: str | None, notation: Any, seed: int) -> Report:
    s, seed = subject(net, notation), whole(seed, "seed", 0)
    losses = usual_losses(net, "half_squared") if loss in (None, ANY_LOSS) else [loss_for(net, loss)]
    own = verify_network(net, s.convention, s.backward(losses[0]).convention, losses, seed)
    return Report(own.network, (*own.checks, *theirs.checks), (*theirs.notes, *own.notes))


def verify(
    net: Network,
    *,
    against: Callable[..., Any] | None = None,
    against_gradients: Callable[..., Any] | None = None,
    loss: str | None = None,
    reduction: str = "sum",
    convention: str | None = None,
    notation: PathLike | None = None,
    seed: int = 0,
) -> Report:
    """Check the compiled function and gradients against the equations, and the forms against each other.

    `against` is someone's ``f(X)``, and `against_gradients` their ``g(X, Y) -> (weights, biases)`` for `loss`
    ("half_squared" unless given) and `reduction`. Either may follow another usual convention, unless
    `convention` fixes it, as for `mark`. The report names their mistake if it is a usual one.

    >>> verify(Network([1, 3, 1])).ok
    True
    """
    theirs = report_on(net, given_functions(against, against_gradients), loss, reduction, convention, seed)
    return with_own_checks(net, theirs, loss, notation, seed)


def _names(given: Any, part: Part) -> list[str]:
    names = [name.strip() for name in given.split(",")] if isinstance(given, str) else [""]
    if not all(word.isidentifier() for name in names for word in name.split(".")):
        raise SymnetError(f"{part} is {brief(given)}. Give a function's name, such as {part} or net.{part}.")
    return names


def _adapted(adapter: Path) -> list[Part]:
    with place(str(adapter)):
        try:
            statements = ast.parse(read_text(adapter)).body
        except SyntaxError as error:
            raise SymnetError(f"line {error.lineno} is not Python ({error.msg}). Fix that first.") from None
        defined = [own.name for own in statements if isinstance(own, ast.FunctionDef)]
        if not any(part in defined for part in Part):
            raise SymnetError("it adapts nothing. Define forward(code, X), gradients(code, X, Y) or both.")
    return [part for part in Part if part in defined]


def mark(
    net: Network,
    folder: PathLike,
    *,
    forward: str | None = None,
    gradients: str | None = None,
    loss: str = "half_squared",
    reduction: str = "sum",
    convention: str | None = None,
    adapter: PathLike | None = None,
    timeout: float = 10,
    seed: int = 0,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Marks:
    """Check every .py file and notebook in `folder`. Each is run, in its own process but with your rights.

    `forward` and `gradients` name the functions to mark; with neither, both are found by their usual names.
    `loss` may be "any". `convention` fixes "rows", "columns" or "single" examples, and "units-first" or
    "inputs-first" matrices. `adapter` is a file with ``forward(code, X)`` or ``gradients(code, X, Y)``.
    `timeout` is in seconds: for loading a file, and for all calls of one function.

    The result prints as a table, and has `.submissions`, `.to_dict()` and `.save(folder)`.
    """
    layers_of(net)
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not 0 < float(timeout) <= MAX_TIMEOUT:
        raise SymnetError(f"timeout is {brief(timeout)}. Give seconds, above 0 and up to {MAX_TIMEOUT:,}.")
    given = zip(Part, (forward, gradients), strict=True)
    named = {part: _names(own, part) for part, own in given if own is not None}
    adapted = [] if adapter is None else _adapted(as_path(adapter))
    parts = [part for part in Part if part in named or part in adapted]
    parts = parts or ([Part.FORWARD] if step_layer(net) else list(Part))
    names = {part: named.get(part, []) for part in parts}
    each = Submission(Path(), names, None if adapter is None else as_path(adapter).resolve())
    task = _task(net, parts, loss, reduction, convention, seed)
    return mark_folder(task, as_path(folder), each, float(timeout), progress)
