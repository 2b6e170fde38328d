"""Questions on straight lines: the decision boundary, the perceptron rule, the pieces of a ReLU function."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from symnet.checking import lines as checks
from symnet.checking.perceptron import Run
from symnet.checking.warrant import given, require, require_close
from symnet.derive import perceptron as rule
from symnet.derive.boundary import Solved, solve_boundary
from symnet.derive.pieces import pieces_of
from symnet.derive.writing import parameter_values
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Variant, signed, values_for
from symnet.documents.exercises.question import (
    Question,
    choice,
    numbers,
    of_wrong_networks,
    unsuitable_unless,
)
from symnet.documents.explain import perceptrons
from symnet.documents.explain.functions import pieces_block
from symnet.documents.prose import joined, listed, say
from symnet.formats.words import phrase
from symnet.model.network import Network, changed, layers_of, with_layers
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.mistakes import Mistake, Slip
from symnet.typeset.prose import Table

_EXAMPLES = 4
_MOST_JOINTS = 5  # or as many as the first layer has units
_LARGEST_DENOMINATOR = 20


def boundary(v: Variant) -> Question:
    s, link, n = v.s, v.s.links[0], v.s.net.sizes[0]
    solved, (weights, bias) = perceptrons.solved_boundary(s, True), rule.start_of(s.net)
    unsuitable_unless(n == 1 or abs(weights[0]) != abs(weights[-1]))  # else a swap would go unnoticed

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
    prompt_line = line(
        "sheets.boundary.task",
        input=last,
    )
    return Question([prompt_line], asks, perceptrons.boundary_blocks(s, solved, True))


def perceptron(v: Variant) -> Question:
    s, link, rate = v.s, v.s.links[0], v.one_of([Fraction(1), Fraction(1, 2)])
    x = Numbers(signed(v.rng, 3, (_EXAMPLES, link.sources)))
    y = Numbers(v.rng.permutation([0.0, 0.0, 1.0, 1.0])[:, None])

    def after(net: Network = s.net, rate: Fraction = rate) -> list[rule.Update]:
        return rule.trace(net, x, y, rate, epochs=1)

    updates = after()
    errors, (weights, bias) = sum(u.output != u.target for u in updates), rule.start_of(s.net)
    unsuitable_unless(len(np.unique(x.floats, axis=0)) == _EXAMPLES and 2 <= errors < _EXAMPLES)
    unsuitable_unless(all(u.pre_activation for u in updates) and updates[-1].weights != weights)
    unsuitable_unless(link.bias is None or updates[-1].bias != bias)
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


def pieces(v: Variant) -> Question:
    s, found, units = v.s, pieces_of(v.s.net), v.s.net.sizes[1]

    def joints(net: Network) -> list[Any]:
        return [piece.start for piece in pieces_of(net)[1:]]

    def slope_at(at: float, net: Network) -> Fraction:
        return next(piece.slope for piece in pieces_of(net) if at < piece.end)

    own = joints(s.net)
    least = min(units, 2) if s.links[0].bias is not None else 1
    unsuitable_unless(least <= len(own) <= max(_MOST_JOINTS, units))
    unsuitable_unless(all(joint.denominator <= _LARGEST_DENOMINATOR for joint in own))
    x, values = v.input(lambda values: slope_at(values[Role.UNIT, 0][0], s.net))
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
            of_wrong_networks(s.net, joints),
        ),
        numbers(
            s,
            say("sheets.pieces.ask_slope", place=s.equals(variable, given(x.exact(0)))),
            slope_at(at, s.net),
            measured,
            of_wrong_networks(s.net, partial(slope_at, at)),
        ),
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
