"""Proofreading anyone's notes."""

from symnet.formats.files import PathLike, as_path
from symnet.model.errors import SymnetError
from symnet.proofreading.claims import Script
from symnet.proofreading.judging import Judge
from symnet.proofreading.report import Abstention, Finding, Report
from symnet.proofreading.sources import Document
from symnet.proofreading.statements import read


def check(*files: PathLike) -> Report:
    """Test the equations of LaTeX, Markdown or notebook files against each file's own definitions.

    The report has the `findings`, and says how many `equations` there are, how many were `read` and how many
    `judged`. `unjudged` says why each other one was not. No file is run.
    """
    if not files:
        raise SymnetError("there is nothing to check. Give a .tex, .md or .ipynb file.")
    documents = [Document(as_path(file)) for file in files]
    equations = unread = 0
    findings: list[Finding] = []
    unjudged: list[Abstention] = []
    for document in documents:
        statements = read(document.passages)
        judge = Judge(Script(statements, document.text))
        findings += [finding for _, finding in sorted(judge.findings.by_position.items())]
        for statement, ruling in zip(statements, judge.rulings, strict=True):
            if not statement.is_equation:
                continue
            equations += 1
            if ruling.reason:
                unread += bool(statement.problem)
                reason = f"not {'read' if statement.problem else 'judged'}: {ruling.reason}"
                unjudged.append(
                    Abstention(statement.origin.file, statement.line, statement.origin.cell, reason)
                )
    return Report(equations, equations - unread, equations - len(unjudged), tuple(findings), tuple(unjudged))
