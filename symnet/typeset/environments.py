"""Lines in the LaTeX environment that a lecturer asks for, with labels and Beamer's overlays."""

import re
from collections.abc import Sequence
from itertools import count

from symnet.model.errors import SymnetError, brief, nearest
from symnet.typeset import tree
from symnet.typeset.latex import LatexPrinter, latex
from symnet.typeset.tree import Line

ENVIRONMENTS = ("align*", "align", "equation", "equation*", "aligned", "inline")
_NUMBERED = ("align", "equation")
_LABEL = re.compile(r"[\w:.+/-]{1,80}", re.ASCII)


def chosen_environment(environment: object, label: object) -> str:
    if environment is None:
        environment = "align*" if label is None else "equation"
    if environment not in ENVIRONMENTS:
        raise SymnetError(
            f"unknown environment {brief(environment)}.{nearest(environment, ENVIRONMENTS)} "
            f"Choose from: {', '.join(ENVIRONMENTS)}."
        )
    if label is not None and environment not in _NUMBERED:
        raise SymnetError(f"{environment} has no number for a label to name. Use align or equation.")
    if label is not None and not (isinstance(label, str) and _LABEL.fullmatch(label)):
        raise SymnetError(f"the label is {brief(label)}. Use letters, digits and : . - _, as in eq:hidden.")
    return str(environment)


def equations_in(lines: Sequence[Line]) -> list[list[int]]:
    """The numbers of the lines of each. Dots between equations stand alone."""
    found: list[list[int]] = []
    for n, line in enumerate(lines):
        if line.left or line.right == tree.VDOTS or not found:
            found.append([])
        found[-1].append(n)
    return found


def on_one_line(lines: Sequence[Line]) -> tree.Node:
    """One equation."""
    if lines[0].right == tree.VDOTS:
        return tree.LDOTS
    return tree.row(*(side for line in lines for side in (line.left, line.right) if side))


def _from(step: int) -> str:
    return rf"\uncover<{step}->{{%s}}" if step > 1 else "%s"


class Environment:
    """One for all the displays of a result, so that no label comes twice."""

    def __init__(self, name: str, label: str | None) -> None:
        self.name = name
        self._labels = (f"{label}-{n}" if n > 1 else label for n in count(1)) if label else None

    def _label(self) -> str:
        return rf"\label{{{next(self._labels)}}}" if self._labels else ""

    def around(self, lines: Sequence[Line], steps: Sequence[int]) -> str:
        equations = equations_in(lines)
        if self.name == "inline":
            return self._inline(lines, steps)
        rows = [LatexPrinter().line(line, _from(step)) for line, step in zip(lines, steps, strict=True)]
        if self.name == "align":
            numbered = {own[-1] for own in equations if lines[own[0]].right != tree.VDOTS}
            ends = (self._label() if n in numbered else r"\notag" for n in range(len(rows)))
            rows = [f"{row} {end}".rstrip() for row, end in zip(rows, ends, strict=True)]
        body, opening = " \\\\\n".join(rows), ""
        if self.name.startswith("equation"):
            opening = self._label()
            if len(lines) == 1:
                body = "  " + _from(steps[0]) % latex(on_one_line(lines))
            else:
                body = f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"
        return f"\\begin{{{self.name}}}{opening}\n{body}\n\\end{{{self.name}}}"

    def _inline(self, lines: Sequence[Line], steps: Sequence[int]) -> str:
        formulas = []
        for own in equations_in(lines):
            comma = "," if own[-1] < len(lines) - 1 else ""
            formulas.append(_from(steps[own[0]]) % f"${latex(on_one_line([lines[n] for n in own]))}${comma}")
        return " ".join(formulas)
