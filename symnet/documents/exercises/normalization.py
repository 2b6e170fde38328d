"""A question on normalising a small matrix, over the batch and over the layer."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import isqrt

import numpy as np

from symnet.checking import answers
from symnet.checking.warrant import Number, close, given
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Variant
from symnet.documents.exercises.question import Answer, Ask, Pitfall, Question, numbers, unsuitable_unless
from symnet.documents.explain.by_hand import matrix_of
from symnet.documents.explain.optimizers import formulas_for
from symnet.documents.prose import joined, say
from symnet.documents.subject import Subject
from symnet.model.numbers import Floats
from symnet.model.optimizers import EPS
from symnet.typeset.prose import Prose, Table

# A row is an example, and a column a unit. Each way has the axis that it averages over, and its groups' name.
_WAYS = {"batch": (0, "unit"), "layer": (1, "example")}
_COLUMNS = ("values", "mean", "variance", "deviation", "result")


def _matrix(v: Variant) -> Floats:
    """Four by two, or two by four. Every row and column has a whole mean and standard deviation."""
    for _ in range(20):
        deviations = [np.array([-7, -1, 1, 7]), np.array([-1, -1, 1, 1]) * v.rng.integers(2, 5)]
        pair = np.array(
            [v.rng.permutation(own) + v.rng.integers(1, 7) for own in v.rng.permutation(deviations)]
        )
        gaps = pair[0] - pair[1]
        if is_sound := gaps.all() and not (gaps % 2).any() and gaps.min() < 0 < gaps.max():
            break
    unsuitable_unless(is_sound)
    return v.one_of([pair, pair.T])


def _normalized(x: Floats, axis: int, ddof: int = 0, power: int = 1, centred: bool = True) -> Floats:
    return (x - centred * x.mean(axis, keepdims=True)) / x.std(axis, ddof=ddof, keepdims=True) ** power


def _by_hand(group: Floats) -> list[Number]:
    """One for each of the `_COLUMNS`: exact, and held against NumPy."""
    values = [Fraction(int(own)) for own in group]
    mean = sum(values, Fraction()) / len(values)
    variance = sum((own - mean) ** 2 for own in values) / len(values)
    deviation = isqrt(int(variance))
    found = [mean, variance, deviation, [(own - mean) / deviation for own in values]]
    expected = [group.mean(), group.var(), group.std(), _normalized(group, 0)]
    checked = (
        close(*pair, "a group is normalised as NumPy does it") for pair in zip(found, expected, strict=True)
    )
    return [given(values), *(replace(own, exact=True) for own in checked)]


def _name(kind: str, n: int) -> Prose:
    return say(f"sheets.normalization.{kind}", n=given(n))


def _as_matrix(s: Subject, answer: Answer, shape: tuple[int, ...], full: Floats | None = None) -> Answer:
    """Its key stays a tuple, row after row. The right answer is held against the `full` one."""
    entries = [Fraction(own) for own in answer.key.strip("()").split(", ")]
    number = given(entries) if full is None else answers.answer(entries, full)[0]
    return replace(answer, shown=joined(matrix_of(s, number, shape)))


def _one_way(s: Subject, x: Floats, way: str) -> tuple[Ask, list[Block]]:
    axis, kind = _WAYS[way]
    groups = [_by_hand(group) for group in np.moveaxis(x, axis, 1)]
    result = np.moveaxis(np.array([group[-1].value for group in groups]), 1, axis)
    pitfalls = [
        Pitfall("wrong_axis", partial(_normalized, x, 1 - axis)),
        Pitfall("one_less", partial(_normalized, x, axis, ddof=1)),
        Pitfall("divided_by_variance", partial(_normalized, x, axis, power=2)),
        Pitfall("not_centred", partial(_normalized, x, axis, centred=False)),
    ]
    ask = numbers(s, say(f"sheets.normalization.ask_{way}"), result, _normalized(x, axis), pitfalls)
    wrong = [_as_matrix(s, own, x.shape) for own in ask.wrong]
    table = Table(
        [(), *(say(f"sheets.normalization.{column}") for column in _COLUMNS)],
        [[_name(kind, n), *(joined(s.cell(own)) for own in group)] for n, group in enumerate(groups, 1)],
        "lccccc",
    )
    ask = replace(ask, right=_as_matrix(s, ask.right, x.shape, _normalized(x, axis)), wrong=wrong)
    ask = ask.after(say("sheets.normalization.step_means"), say("sheets.normalization.step_deviations"))
    return ask, [line(f"sheets.normalization.how_{way}"), table]


def normalization(v: Variant) -> Question:
    s, x = v.s, _matrix(v)
    examples, units = x.shape
    table = Table(
        [(), *(_name("unit", j) for j in range(1, units + 1))],
        [
            [_name("example", i), *(joined(s.cell(given(int(own)))) for own in row)]
            for i, row in enumerate(x, 1)
        ],
        "l" + "r" * units,
    )
    prompt: list[Block] = [
        line("sheets.normalization.given", units=given(units), examples=given(examples)),
        table,
        line("sheets.normalization.task", eps=formulas_for(s).symbol(EPS)),
    ]
    (by_batch, first), (by_layer, second) = (_one_way(s, x, way) for way in _WAYS)
    return Question(prompt, [by_batch, by_layer], [line("sheets.normalization.how"), *first, *second])
