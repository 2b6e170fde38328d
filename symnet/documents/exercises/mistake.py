"""A question on someone's forward pass: one result has a usual mistake, and the later ones follow from it.

Only the results are shown. The working would give the mistake away by its shape.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from symnet.checking.warrant import given, require_close
from symnet.derive import forward
from symnet.derive.chain import Link
from symnet.derive.exact import Sheet
from symnet.derive.writing import parameter_values, written_out
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Values, Variant, value_in
from symnet.documents.exercises.forward import stated
from symnet.documents.exercises.question import Answer, Ask, Draft, Question, numbers, rounded
from symnet.documents.explain.by_hand import numbered_results
from symnet.documents.explain.passes import numbered_lines
from symnet.documents.prose import either, quoted, say
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.activations import Activation
from symnet.model.network import layers_of
from symnet.model.nodes import Statement
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import kernel_of
from symnet.numeric.mistakes import FORMULA_MISTAKES, Mistake, Slip, wrong_formulas

_VISIBLE = 0.05  # a planted mistake changes its line's result by at least this
_APART = 0.01  # and no other mistake comes this near to that result
_RANGES = {"relu": (0, np.inf), "softplus": (0, np.inf), "sigmoid": (0, 1), "tanh": (-1, 1)}


@dataclass(frozen=True)
class _Planted:
    kind: Slip
    link: Link
    unit: int
    result: float


def _results_of_mistakes(s: Subject, link: Link, values: Values) -> dict[Slip, Floats]:
    """For each unit of the layer. Under softmax, they are mistakes in the sums."""
    k = link.out.layer
    layer, sums, sources = layers_of(s.net)[k - 1], values[Role.PRE, k], values[Role.UNIT, k - 1]
    assert layer.weights is not None

    def through(activation: Activation, z: Floats) -> Floats:
        return kernel_of(activation)(z[:, None].copy())[:, 0]

    wrong_sums, bias = {}, layer.bias.floats if layer.bias else 0
    if link.units == link.sources > 1:
        wrong_sums[Slip.TRANSPOSED] = layer.weights.floats.T @ sources + bias
    if layer.bias:
        wrong_sums |= {Slip.MISSING_BIAS: sums - bias, Slip.FLIPPED_SIGN: sums - 2 * bias}
    if not (link.linear or link.joint):
        return {kind: through(layer.activation, z) for kind, z in wrong_sums.items()} | {
            Slip.MISSING_ACTIVATION: sums
        }
    usual = (own.layer.activation for own in s.links if not (own.linear or own.joint))
    return wrong_sums | {Slip.EXTRA_ACTIVATION: through(next(usual, Activation("relu")), sums)}


def _plantable(s: Subject, link: Link, values: Values) -> list[_Planted]:
    """Those that can be told from each other, and if there is a choice, whose result is a possible one."""
    found = {kind: own.tolist() for kind, own in _results_of_mistakes(s, link, values).items()}
    right = values[Role.PRE if link.joint else Role.UNIT, link.out.layer].tolist()
    least, most = _RANGES.get(link.layer.activation.name, (-np.inf, np.inf))
    return [
        _Planted(kind, link, i + 1, result)
        for kind, results in found.items()
        for i, result in enumerate(results)
        if abs(result - right[i]) > _VISIBLE
        and (least <= result <= most or len(found) == 1)
        and sum(abs(result - others[i]) < _APART for others in found.values()) == 1
    ]


def _line_number(s: Subject, planted: _Planted) -> int:
    earlier = s.links[: planted.link.out.layer - 1]
    return sum(link.units * (2 if link.joint else 1) for link in earlier) + planted.unit


def draft_mistake(v: Variant) -> Draft:
    """Every line has to be checked, wherever the mistake is."""
    s, (x, values) = v.s, v.input()
    plantable = _plantable(s, v.one_of(s.links), values)
    kind = v.one_of(dict.fromkeys(own.kind for own in plantable))
    planted = v.one_of(own for own in plantable if own.kind == kind)
    whole = planted.link.pre if planted.link.joint else planted.link.out
    answers = [_line_number(s, planted), kind, value_in(values, whole.entry(planted.unit))]
    if sum(s.net.sizes[1:]) == 1:
        del answers[0]
    return Draft(answers, None, partial(mistake, v, x, values, planted))


def _right_lines(s: Subject) -> list[Statement]:
    lines = []
    for link in s.links:
        by_unit = [
            forward.unit_lines(link, i, forward.unit_sum(link, i, s.convention), split=False)
            for i in range(1, link.units + 1)
        ]
        for group in zip(*by_unit, strict=True):
            lines += [Statement(q, written_out(rhs, None, {})) for q, rhs in group]
    s.check(lines)
    return lines


def mistake(v: Variant, x: Numbers, values: Values, planted: _Planted) -> Question:
    s = v.s
    right, n, kind = v.once("lines", partial(_right_lines, s)), _line_number(s, planted), planted.kind
    formulas = wrong_formulas(s.links, planted.link, planted.unit, s.convention, computable=True)
    words, formula = next((words, wrong) for name, words, wrong in formulas if name == kind)
    q = right[n - 1].lhs
    shown = [*right[: n - 1], Statement(q, written_out(formula, None, {})), *right[n:]]
    sheet = Sheet(parameter_values(s.net), rounded)
    sheet.give(s.links[0].source, x)
    sheet.work(shown)
    true = replace(sheet, values=dict(sheet.values), rounded=sheet.rounded - {q})
    true.work([right[n - 1]])
    require_close(
        sheet.values[q], planted.result, "the faulty line has the result of its mistake", _APART / 2
    )
    faulty = [number for number, own in enumerate(shown, 1) if own not in right]
    names = {own: say(f"{own.table}.name") for own in FORMULA_MISTAKES}
    others = [
        Answer(name, own, phrase(f"{own.table}.absent", n=n, what=words))
        for own, name in names.items()
        if own != kind
    ]
    kinds = say("sheets.mistake.options", options=either(list(names.values())))
    repeated = [Mistake(kind, words, partial(float, sheet.values[q]))]
    asks = [
        numbers(s, say("sheets.mistake.ask_line"), n, faulty),
        Ask((*say("sheets.mistake.ask_kind"), " ", *kinds), Answer(names[kind], kind), others),
        numbers(s, say("sheets.mistake.ask_result"), true.values[q], value_in(values, q), repeated),
    ]
    task = "sheets.mistake.task" if len(shown) > 1 else "sheets.mistake.task_one_line"
    prompt: list[Block] = [
        line(task, input=stated(s, s.links[0].source, x)),
        numbered_results(s, shown, sheet),
    ]
    solution: list[Block] = [
        line("sheets.mistake.worked"),
        numbered_lines(s, [shown[n - 1]], sheet, n),
        line("sheets.mistake.how", n=given(n), what=quoted(words)),
        numbered_lines(s, [right[n - 1]], true, n),
    ]
    return Question(prompt, asks if len(shown) > 1 else asks[1:], solution)
