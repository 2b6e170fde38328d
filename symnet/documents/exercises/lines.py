"""Questions on straight lines: the decision boundary, the perceptron rule, the pieces of a ReLU function."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from operator import mul
from typing import Any

import numpy as np

from symnet.checking import lines as checks
from symnet.checking.perceptron import Run
from symnet.checking.warrant import given, require, require_close
from symnet.derive import perceptron as rule
from symnet.derive.boundary import Solved, solve_boundary
from symnet.derive.pieces import leak_of, pieces_of
from symnet.derive.writing import parameter_values
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Values, Variant, signed, values_for
from symnet.documents.exercises.question import (
    Draft,
    Question,
    UnsuitableWeights,
    choice,
    is_short,
    numbers,
    of_wrong_networks,
    unsuitable_unless,
)
from symnet.documents.explain import perceptrons
from symnet.documents.explain.functions import pieces_block
from symnet.documents.prose import joined, listed, say
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.network import Network, changed, layers_of, with_layers
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.mistakes import Mistake, Slip
from symnet.typeset.prose import Table

_EXAMPLES = 4
_MOST_JOINTS = 5  # or as many as the first layer has units
_LARGEST_DENOMINATOR = 20
_FAR, _NOISE = 1024.0, 1e-7


def draft_boundary(v: Variant) -> Draft:
    weights, bias = rule.start_of(v.s.net)
    has_slope, has_bias = len(weights) > 1, v.s.links[0].bias is not None
    unsuitable_unless(all(weights))
    unsuitable_unless(not has_slope or abs(weights[0]) != abs(weights[-1]))  # else a swap would go unnoticed
    asked = [weights[0]] * has_slope + [bias] * has_bias
    answers = [float(-own / weights[-1]) for own in asked]
    unsuitable_unless(all(map(is_short, answers)) or v.keeps_weights)
    return Draft([*answers, weights[-1] > 0], None, partial(boundary, v.s))


def boundary(s: Subject) -> Question:
    link, n = s.links[0], s.net.sizes[0]
    solved, (weights, bias) = perceptrons.solved_boundary(s, True), rule.start_of(s.net)

    def solve(net: Network) -> Solved:
        return solve_boundary(net, s.convention, parameter_values(net))

    def slope(net: Network) -> Any:
        return solve(net).slopes[link.source.entry(1)]

    def mistakes(read: Any) -> Iterator[Mistake]:
        yield Mistake(Slip.FLIPPED_SIGN, phrase("mistakes.boundary.sign_kept"), lambda: -read(s.net))
        yield Mistake(Slip.TRANSPOSED, phrase("mistakes.boundary.swapped"), partial(read, swapped))
        yield from of_wrong_networks(s.net, read)

    swapped, last = changed(s.net, weights=[[weights[::-1]]]), s.symbol(link.source.entry(n))
    asks = []
    if n > 1:
        prompt = say("sheets.boundary.ask_coefficient", input=s.symbol(link.source.entry(1)))
        asks.append(numbers(s, prompt, slope(s.net), -weights[0] / weights[-1], mistakes(slope)))
    if link.bias is not None:
        prompt = say("sheets.boundary.ask_constant" if n > 1 else "sheets.boundary.ask_point")
        wrong = mistakes(lambda net: solve(net).intercept)
        asks.append(numbers(s, prompt, solved.intercept, -bias / weights[-1], wrong))
    right, other = ("larger", "smaller")[:: 1 if solved.pivot > 0 else -1]
    grows = checks.class_one_is_larger(solved.total, link.source.entry(n), parameter_values(s.net))
    require(grows == (right == "larger"), "class 1 lies on the side that the answer gives")
    ignored = Mistake(Slip.FLIPPED_SIGN, phrase("mistakes.boundary.side"), lambda: other)
    asks.append(
        choice(
            say("sheets.boundary.ask_side", input=last),
            right,
            [ignored],
        )
    )
    asks[0] = asks[0].after(say("sheets.boundary.step"))
    prompt_line = line(
        "sheets.boundary.task",
        input=last,
    )
    return Question([prompt_line], asks, perceptrons.boundary_blocks(s, solved, True))


def draft_perceptron(v: Variant) -> Draft:
    s, link, rate = v.s, v.s.links[0], v.one_of([Fraction(1), Fraction(1, 2)])
    x = Numbers(signed(v.rng, 3, (_EXAMPLES, link.sources)))
    y = Numbers(v.rng.permutation([0.0, 0.0, 1.0, 1.0])[:, None])
    updates = rule.trace(s.net, x, y, rate, epochs=1)
    errors, (weights, bias) = sum(u.output != u.target for u in updates), rule.start_of(s.net)
    unsuitable_unless(len(np.unique(x.floats, axis=0)) == _EXAMPLES and 2 <= errors < _EXAMPLES)
    unsuitable_unless(all(u.pre_activation for u in updates) and updates[-1].weights != weights)
    unsuitable_unless(link.bias is None or updates[-1].bias != bias)
    answers = [tuple(updates[-1].weights), *([] if link.bias is None else [updates[-1].bias])]
    return Draft(answers, (errors, rate), partial(perceptron, s, x, y, rate))


def perceptron(s: Subject, x: Numbers, y: Numbers, rate: Fraction) -> Question:
    def after(net: Network = s.net, rate: Fraction = rate) -> list[rule.Update]:
        return rule.trace(net, x, y, rate, epochs=1)

    link, updates = s.links[0], after()
    run = Run(s.setting, updates, rate)
    (layer,) = layers_of(s.net)
    wrong = [
        (Slip.FLIPPED_SIGN, phrase("mistakes.perceptron.subtracted"), after(rate=-rate)[-1]),
        (
            Slip.MISSING_BIAS,
            phrase("mistakes.perceptron.no_bias"),
            after(with_layers(s.net, [replace(layer, has_bias=False)]))[-1],
        ),
    ]
    asks = [
        numbers(
            s,
            say("sheets.perceptron.ask", symbol=s.symbol(q)),
            getattr(updates[-1], part),
            run.last()[part].value,
            [Mistake(name, words, partial(getattr, update, part)) for name, words, update in wrong],
        )
        for q, part in ((link.weights, "weights"), (link.bias, "bias"))
        if q is not None
    ]
    asks[0] = asks[0].after(say("sheets.perceptron.step_errors"), say("sheets.perceptron.step_updates"))
    header = [joined(s.symbol(q)) for q in (link.source, rule.TARGET)]
    table = Table(
        header,
        [[joined(s.cell(given(u.input))), joined(s.cell(given(u.target)))] for u in updates],
        "cc",
    )
    prompt: list[Block] = [
        line(
            "sheets.perceptron.rule",
            target=s.symbol(rule.TARGET),
            rate=s.equals(rule.RATE, given(rate)),
        ),
        perceptrons.rule_block(s),
        line("sheets.perceptron.task"),
        table,
    ]
    return Question(prompt, asks, [line("sheets.perceptron.how"), perceptrons.trace_table(s, run)])


def _bends(net: Network) -> tuple[list[float], list[float]]:
    """The joints, and the slopes around them. Plain floats are quick, and most networks are turned down."""
    passes = {x: [x] for x in (-_FAR, _FAR)}  # by knot: the last layer's values, straight between the knots
    for layer in layers_of(net):
        assert layer.weights is not None
        rows, leak = layer.weights.floats.tolist(), float(leak_of(layer.activation) or 0)
        biases = layer.bias.floats.tolist() if layer.bias else [0.0] * len(rows)
        sums = {
            x: [bias + sum(map(mul, row, sources)) for row, bias in zip(rows, biases, strict=True)]
            for x, sources in passes.items()
        }
        for (start, left), (end, right) in pairwise(sorted(sums.items()) if leak != 1 else []):
            for share in (a / (a - b) for a, b in zip(left, right, strict=True) if a * b < -_NOISE):
                between = [a + share * (b - a) for a, b in zip(left, right, strict=True)]
                sums.setdefault(round(start + share * (end - start), 9), between)
        passes = {x: [z if z > 0 else leak * z for z in own] for x, own in sorted(sums.items())}
    slopes = [(b[0] - a[0]) / (end - start) for (start, a), (end, b) in pairwise(passes.items())]
    bends = [n for n in range(1, len(slopes)) if abs(slopes[n] - slopes[n - 1]) > 1e-5]
    return [list(passes)[n] for n in bends], [round(slopes[n], 5) for n in (0, *bends)]


def draft_pieces(v: Variant) -> Draft:
    """A joint may need rounding only where that can hardly be avoided."""
    (joints, slopes), (_, units, *later) = _bends(v.s.net), v.s.net.sizes
    least = min(units, 2) if layers_of(v.s.net)[0].has_bias else 1
    are_short = all(map(is_short, joints)) or len(later) > 2 or v.keeps_weights
    if not (
        least <= len(joints) <= max(_MOST_JOINTS, units) and are_short and v.effort in (None, len(joints))
    ):
        raise UnsuitableWeights
    x, values = v.input(lambda values: slopes[bisect(joints, values[Role.UNIT, 0][0])])
    answers = [tuple(joints), slopes[bisect(joints, x.floats[0])]]
    return Draft(answers, len(joints), partial(pieces, v.s, x, values))


def _wrong_bends(net: Network) -> tuple[list[float], list[float]]:
    """A mistake may bring in a curve, which has no joints to offer."""
    return _bends(net) if all(leak_of(own) is not None for own in net.activations) else ([], [np.nan])


def pieces(s: Subject, x: Numbers, values: Values) -> Question:
    def wrong_slope(net: Network) -> float:
        joints, slopes = _wrong_bends(net)
        return slopes[bisect(joints, x.floats[0])]

    found = pieces_of(s.net)
    own: list[Any] = [piece.start for piece in found[1:]]
    unsuitable_unless(all(joint.denominator <= _LARGEST_DENOMINATOR for joint in own))
    at, last = x.floats[0], (Role.UNIT, len(s.links))
    measured = (values_for(s.net, Numbers(x.floats + 2.0**-12))[last] - values[last]) * 2.0**12
    variable, output = s.links[0].source.entry(1), s.symbol(s.links[-1].out.entry(1))
    checked = checks.joints(own, found, s.net)
    asks = [
        numbers(
            s,
            say(
                "sheets.pieces.ask_joints",
                input=s.symbol(variable),
            ),
            own,
            checked.value,
            of_wrong_networks(s.net, lambda wrong: _wrong_bends(wrong)[0]),
        ).after(say("sheets.pieces.step_joints")),
        numbers(
            s,
            say("sheets.pieces.ask_slope", place=s.equals(variable, given(x.exact(0)))),
            next(piece.slope for piece in found if at < piece.end),
            measured,
            of_wrong_networks(s.net, wrong_slope),
        ).after(say("sheets.pieces.step_slope")),
    ]
    causes = []
    for joint in own:
        there = values_for(s.net, Numbers.of([joint], "joint"))
        sums = {
            k.pre.entry(i + 1): abs(z)
            for k in s.links
            if not k.linear
            for i, z in enumerate(there[Role.PRE, k.out.layer])
        }
        cause = min(sums, key=sums.__getitem__)
        require_close(sums[cause], 0, "a sum is zero at each joint")
        where = s.equals(variable, replace(checked, value=joint))
        causes.append(say("sheets.pieces.joint", sum=s.symbol(cause), place=where))
    how = line("sheets.pieces.how", joints=listed(causes))
    prompt = line("sheets.pieces.task", output=output, input=s.symbol(variable))
    return Question([prompt], asks, [how, pieces_block(s, found)])
