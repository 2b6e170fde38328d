"""A formula as LaTeX again, for messages."""

import re

from symnet.proofreading.scripts import ALL, COMPUTED
from symnet.proofreading.tree import Kind, Node, Slot, Symbol

_TEMPLATES = {
    Kind.FRACTION: r"\frac{{{}}}{{{}}}",
    Kind.DERIVATIVE: r"\frac{{\partial {}}}{{\partial {}}}",
    Kind.NORM: r"\|{}\|",
    Kind.ABSOLUTE: "|{}|",
}
_LOOSE = (Kind.SUM, Kind.NEGATIVE, Kind.ELEMENTWISE, Kind.OUTER, Kind.BIG_SUM, Kind.BIG_PRODUCT)
_CLOSED = (Kind.NUMBER, Kind.NORM, Kind.ABSOLUTE, Kind.CALL)
_COMMANDS = ("exp", "log", "ln", "tanh", "max", "min", "sin", "cos")


def _slots(slots: tuple[Slot, ...], comma: str) -> str:
    texts = [
        f"{slot.letter.removeprefix(COMPUTED)}{f'{slot.offset:+}' if slot.offset else ''}"
        if slot.letter
        else str(slot.offset)
        for slot in slots
    ]
    return (comma if all(len(text.rstrip("'")) == 1 for text in texts) else ",").join(texts)


def _braced(text: str) -> str:
    return text if len(text) == 1 else f"{{{text}}}"


def _symbol(symbol: Symbol) -> str:
    text = symbol.text
    if symbol.is_a_word:
        text = f"\\{text}" if text in _COMMANDS else rf"\mathrm{{{text}}}"
    if symbol.bold:
        text = (
            rf"\mathbf{{{text}}}"
            if re.search(r"(?<![A-Za-z])[A-Za-z]\}?$", text)
            else rf"\boldsymbol{{{text}}}"
        )
    text += "'" * symbol.primes
    upper, lower = ((), symbol.upper) if symbol.label_is_lowered else (symbol.upper, symbol.lower)
    if lower == (ALL, Slot("", 0)):
        lower = lower[1:]
    if upper:
        text += "^" + _braced(symbol.brackets[:1] + _slots(upper, ",") + symbol.brackets[1:])
    return text + ("_" + _braced(_slots(lower, "")) if lower else "")


def _factor(node: Node) -> str:
    return f"({latex(node)})" if node.kind in _LOOSE else latex(node)


def _base(node: Node) -> str:
    is_bare = isinstance(node, Symbol) and not node.upper and not node.primes
    return latex(node) if is_bare or node.kind in _CLOSED else f"({latex(node)})"


def _term(node: Node) -> str:
    return f"({latex(node)})" if node.kind in (Kind.SUM, Kind.NEGATIVE) else latex(node)


def _range(limits: Node) -> str:
    if len(limits.parts) == 2:
        return f"_{{{limits.text}={latex(limits.parts[0])}}}^{_braced(latex(limits.parts[1]))}"
    return "_" + _braced(latex(limits.parts[0]) if limits.parts else limits.text)


def latex(node: Node) -> str:
    parts = node.parts
    match node.kind:
        case Kind.SYMBOL:
            assert isinstance(node, Symbol)
            return _symbol(node)
        case Kind.SUM:
            terms = [f"({latex(part)})" if part.kind is Kind.SUM else latex(part) for part in parts]
            return " + ".join(terms).replace("+ -", "- ")
        case Kind.NEGATIVE:
            return "-" + _term(parts[0])
        case Kind.PRODUCT:
            times = r" \times " if any(part.kind is Kind.NUMBER for part in parts[1:]) else " "
            last = latex(parts[-1]) if parts[-1].kind is Kind.BIG_SUM else _factor(parts[-1])
            return times.join([*map(_factor, parts[:-1]), last])
        case Kind.ELEMENTWISE | Kind.OUTER:
            return (r" \odot " if node.kind is Kind.ELEMENTWISE else r" \otimes ").join(map(_factor, parts))
        case Kind.POWER:
            return f"{_base(parts[0])}^{_braced(latex(parts[1]))}"
        case Kind.TRANSPOSE:
            return rf"{_base(parts[0])}^\top"
        case Kind.CALL if parts[0].text == "sqrt":
            return rf"\sqrt{{{latex(parts[1])}}}"
        case Kind.CALL:
            return f"{latex(parts[0])}({', '.join(map(latex, parts[1:]))})"
        case Kind.ENTRY:
            return f"({latex(parts[0])}){latex(parts[1])}"
        case Kind.BIG_SUM | Kind.BIG_PRODUCT:
            sign = r"\sum" if node.kind is Kind.BIG_SUM else r"\prod"
            return f"{' '.join(sign + _range(limits) for limits in parts[1:]) or sign} {_term(parts[0])}"
        case Kind.COMPARISON:
            return rf"\mathbb{{I}}[{_condition(node)}]"
        case Kind.CASES:
            rows = [
                f"{latex(value)} & {_condition(test)}"
                for value, test in zip(parts[::2], parts[1::2], strict=True)
            ]
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        case Kind.MATRIX:
            return r"\begin{bmatrix} " + r" \\ ".join(map(latex, parts)) + r" \end{bmatrix}"
        case Kind.ROW:
            return " & ".join(map(latex, parts))
        case Kind.NUMBER:
            return node.text
    return _TEMPLATES.get(node.kind, r"\dots").format(*map(latex, parts))


def _condition(node: Node) -> str:
    if node.kind is not Kind.COMPARISON:
        return r"\text{otherwise}"
    rest = [
        f"{relation} {latex(part)}" for relation, part in zip(node.text.split(), node.parts[1:], strict=True)
    ]
    return " ".join([latex(node.parts[0]), *rest])
