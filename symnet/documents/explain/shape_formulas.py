"""The formula behind each shape, count and receptive field: in letters, and with a layer's numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from symnet.checking import shapes as checks
from symnet.checking.warrant import DEFINITION, NOTHING, Warrant
from symnet.derive.fields import Fields, windows_in
from symnet.documents.blocks import Block, Math, line
from symnet.documents.explain.shapes import Measured, digits
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import fitted
from symnet.model.kinds import Part
from symnet.model.network import Network
from symnet.typeset import tree
from symnet.typeset.tree import Line, Node

_TOKEN = re.compile(r"[A-Za-z]\w*|\d+|\S")
_NAME = re.compile(r"[A-Za-z]\w*")
_SIGNS: dict[str, Node] = {"+": tree.PLUS, "−": tree.MINUS, "·": tree.CDOT}
_SUBSCRIPTS = {"k": tree.Letter("k"), "before": tree.row(tree.Letter("k"), tree.MINUS, tree.Digits("1"))}
_MEANINGS = {"r": "shapes.symbols.field", "j": "shapes.symbols.jump"}
_LETTERS = (
    "n_k",
    "K",
    "S",
    "P",
    "Q",
    "D",
    "e",
    "r_k",
    "j_k",
    "N_k",
    "C_in",
    "C_out",
    "D_in",
    "D_out",
    "C",
    "k",
)


def _token(token: str) -> Node:
    if token.isdecimal():
        return digits(int(token))
    if not token[0].isalpha():
        return _SIGNS.get(token, tree.Sign(token))
    letter, _, below = token.partition("_")
    if not below:
        return tree.Letter(letter)
    symbol = tree.Script(tree.Letter(letter), _SUBSCRIPTS.get(below, tree.Word(below)))
    return tree.meaning(symbol, _MEANINGS[letter]) if letter in _MEANINGS else symbol


def _node(source: str) -> Node:
    rows: list[list[Node]] = [[]]  # one for each bracket that is open
    for token in _TOKEN.findall(source):
        if token == "(":
            rows.append([])
        elif token == ")":
            inside = tree.row(*rows.pop())
            rows[-1].append(tree.Fence("()", inside))
        else:
            rows[-1].append(_token(token))
    return tree.row(*rows[0])


def letters() -> dict[str, Inline]:
    """For the sentences that explain them."""
    return {name: inline(_token(name), NOTHING) for name in _LETTERS}


@dataclass(frozen=True)
class Worked:
    """One number of one layer. `rule` is the formula in letters, and `numbers` the same with the layer's."""

    topic: str  # an entry of [rules] in the words
    letter: str
    layer: int
    rule: str
    numbers: str
    result: int
    axis: str = ""  # where height and width differ

    def general(self) -> Line:
        return Line(_token(f"{self.letter}_k"), tree.row(tree.EQUALS, _node(self.rule)))

    def line(self) -> Line:
        above = tree.Word(self.axis) if self.axis else None
        left = tree.Script(tree.Letter(self.letter), tree.Digits(str(self.layer)), above)
        return Line(left, tree.row(tree.EQUALS, _node(self.numbers), tree.EQUALS, digits(self.result)))

    def warrant(self) -> Warrant:
        return checks.arithmetic(self.numbers, self.result).warrant


def _put(rule: str, values: Mapping[str, int]) -> str:
    return _NAME.sub(lambda name: str(values[name[0]]), rule)


def _by_axis(own: Measured, topic: str, letter: str, found: Sequence[tuple[str, str, int]]) -> list[Worked]:
    """One line if the axes are alike."""
    if len(set(found)) == 1:
        return [Worked(topic, letter, own.number, *found[0])]
    return [Worked(topic, letter, own.number, *each, axis) for each, axis in zip(found, "hw", strict=True)]


def sizes(own: Measured) -> list[Worked]:
    source, shape, found = own.layer.source_shape, own.shape.value, []
    for window, size in zip(windows_in(own.layer), shape[1:], strict=False):
        padding = "2·P" if window.before == window.after else "P + Q"
        covered = "K" if window.dilation == 1 else "D·(K − 1) − 1"
        hangs_over = window.seen(size, window.kernel) > window.size + window.after
        opening, closing = "⌈⌉" if hangs_over else "⌊⌋"
        rule = f"{opening}(n_before + {padding} − {covered})/S{closing} + 1"
        values = {"n_before": window.size, "P": window.before, "Q": window.after, "K": window.kernel}
        found.append((rule, _put(rule, values | {"D": window.dilation, "S": window.stride}), size))
    if found:
        return _by_axis(own, "size", "n", found)
    if len(source) > len(shape) == 1 and own.layer.sources == shape[0]:
        return [Worked("lined_up", "n", own.number, "", "·".join(map(str, source)), shape[0])]
    return []


def _part(part: Part, is_kernel: bool) -> tuple[str, str]:
    """Its weights and its bias, in letters and in numbers."""
    weights = part.stored.get(part.roles[0], ())
    names = {1: ["C"], 2: ["D_out", "D_in"]}.get(len(weights), [])
    if is_kernel:
        names = ["C_out", "C_in", *(["K_h", "K_w"] if len(set(weights[2:])) > 1 else "KK")]
    rule = " + ".join("·".join(names[: len(shape)]) for shape in part.stored.values())
    numbers = " + ".join("·".join(map(str, shape)) for shape in part.stored.values())
    return rule if names else "", numbers


def _sum_of(terms: Sequence[str]) -> str:
    counted = Counter(terms).items()
    return " + ".join(term if n == 1 else f"{n}·({term})" for term, n in counted)


def counts(own: Measured) -> list[Worked]:
    if not own.parameters.value:
        return []
    is_kernel, parts = bool(windows_in(own.layer)), [part for part in own.layer.parts if part.shapes]
    rules, numbers = zip(*(_part(part, is_kernel) for part in parts), strict=True)
    topic, rule = "matrix", rules[0]
    if is_kernel:
        topic = "kernel"
    elif len(parts) > 1:
        are_alike = len({part.stored.get(part.roles[0]) for part in parts}) == 1
        topic, rule = "parts", _sum_of(rules) if are_alike else ""
    elif "D_in" not in rule:
        topic = "each" if rule else "other"
    return [Worked(topic, "N", own.number, rule, _sum_of(numbers), own.parameters.value)]


def spans(fields: Fields, layers: Sequence[Measured]) -> Iterator[Worked]:
    reaches = [fields.reaches(axis) for axis in range(len(fields.axes))]
    for own in layers:
        if own.field is None or not windows_in(own.layer):
            continue
        widths, jumps = [], []
        for axis, window in enumerate(windows_in(own.layer)):
            before, reach = reaches[axis][own.number - 1 : own.number + 1]
            rule = "r_before + (K − 1)·j_before" if window.dilation == 1 else "r_before + D·(K − 1)·j_before"
            beyond = reach.size - before.size - (window.reach - 1) * before.jump
            if beyond and (own.layer.skip, own.layer.skip_after) != (None, None):
                rule += " + e"
            values = {"r_before": before.size, "j_before": before.jump, "e": beyond}
            values |= {"K": window.kernel, "D": window.dilation, "S": window.stride}
            widths.append((rule, _put(rule, values), own.field.value[axis]))
            jumps.append(("S·j_before", _put("S·j_before", values), reach.jump))
        yield from _by_axis(own, "field", "r", widths)
        if any(window.stride > 1 for window in windows_in(own.layer)):
            yield from _by_axis(own, "field", "j", jumps)


def worked_for(net: Network, layers: Sequence[Measured]) -> list[Worked]:
    found = [each for own in layers for each in (*sizes(own), *counts(own))]
    return [*found, *spans(Fields(net), layers)]


def display(worked: Sequence[Worked], *, rules: bool = True, numbers: bool = True) -> Math:
    """The rules, each once, and under them the layers."""
    general = {own.rule: own.general() for own in worked if own.rule and rules}
    warrant = sum((own.warrant() for own in worked), DEFINITION if general else NOTHING)
    return fitted([*general.values(), *(own.line() for own in worked if numbers)], warrant)


def explained(worked: Sequence[Worked]) -> list[Block]:
    """For each topic a sentence, its rules, and its layers."""
    order = ["size", "lined_up", "kernel", "matrix", "parts", "each", "other", "field"]
    blocks: list[Block] = []
    in_order = sorted(worked, key=lambda own: (order.index(own.topic), own.letter))
    for topic, group in groupby(in_order, lambda own: own.topic):
        own = list(group)
        rules = " ".join(each.rule for each in own)
        used = {*_TOKEN.findall(rules), *("axes" for each in own if each.axis)}
        remarks = {"D": "dilation", "Q": "uneven", "⌈": "ceiling", "e": "beyond", "axes": "axes"}
        keys = [topic, *(name for token, name in remarks.items() if token in used)]
        blocks += [line(f"shapes.rules.{key}", **letters()) for key in keys]
        blocks.append(display(own))
    return blocks
