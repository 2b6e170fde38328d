"""The lecturer's own SymPy symbols, spelled from their names."""

import re
from dataclasses import dataclass

from symnet.model.errors import SymnetError
from symnet.typeset import pattern, tree
from symnet.typeset.tree import GREEK, Node, Script

_NAME = re.compile(r"([A-Za-z]+?)(?:_?(hat|bar|tilde))?(?:(\d+)|_([A-Za-z0-9]+))?")


@dataclass(frozen=True, slots=True)
class Verbatim(tree.Text):
    """LaTeX that the math tree has no nodes for."""


def _word(text: str) -> Node:
    if text.isdecimal():
        return tree.Digits(text)
    if text == "lamda" or text in GREEK:
        return tree.Letter(GREEK.get(text, "λ"))
    return tree.Letter(text) if len(text) == 1 else tree.Word(text)


def _is_latex(name: str) -> bool:
    depth = 0
    for char in name:
        depth += {"{": 1, "}": -1}.get(char, 0)
        if depth < 0:
            return False
    return depth == 0 and bool(re.search(r"\\[A-Za-z]", name)) and not re.search(r"[%$&#]|\\$", name)


def spelled(name: str) -> Node:
    """As SymPy reads names: eta, x1, w_old and yhat; or LaTeX. Anything else is text."""
    if found := _NAME.fullmatch(name):
        base, accent, number, index = found.groups()
        if index and isinstance(_word(base), tree.Word) and len(index) > 3:
            return Script(tree.Text(name))  # learning_rate
        letter = tree.Accent(_word(base), accent) if accent else _word(base)
        if index and len(index) == 2 and index not in GREEK and not index.isdecimal():
            return Script(letter, tree.row(*map(_word, index)))  # w_ij
        return Script(letter, _word(number or index) if number or index else None)
    if "#" not in name:
        try:
            return pattern.fill(pattern.parse(name), {})
        except SymnetError:
            pass
    return Script(Verbatim(f"{{{name}}}") if _is_latex(name) else tree.Text(name))
