"""A question on dropout: a forward pass with a given mask, and the same input in testing."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy

from symnet.checking.warrant import given
from symnet.derive.exact import Sheet, each_entry, forward_sheet
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Variant, values_for
from symnet.documents.exercises.forward import stated
from symnet.documents.exercises.question import ByHand, Pitfall, Question, numbers, rounded, unsuitable_unless
from symnet.documents.explain.formulas import letter
from symnet.documents.explain.passes import worked_layers
from symnet.documents.prose import say
from symnet.model.network import Network, layers_of, with_layers
from symnet.model.nodes import Factors, Minus, Quantity, Ratio, Statement, Terms
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role

_CHANCE, _KEPT = sympy.symbols("chance kept")
_KEEPING = Terms(1, Minus(_CHANCE))
_CHANCES = (Fraction(1, 5), Fraction(1, 2), Fraction(3, 5))  # dividing by 1 − p adds at most two decimals
_VISIBLE = 0.02  # dropout changes the output by at least this
_OFF_THE_CORNER = 0.04


def droppable(net: Network) -> list[int]:
    return [k for k, units in enumerate(net.sizes[1:-1], 1) if units > 1]


def _scaled(net: Network, k: int, factors: Floats) -> Network:
    """As if each output of layer k were multiplied by its factor."""
    layers = list(layers_of(net))
    weights = layers[k].weights
    assert weights is not None
    layers[k] = replace(layers[k], weights=Numbers(weights.floats * factors))
    return with_layers(net, layers)


def _dropped(f: ByHand, plain: Sheet, k: int, mask: Floats, chance: Fraction) -> tuple[Block, Sheet]:
    """The lines that apply the mask, and the pass that goes on from them."""
    s = f.s
    units = {sympy.Symbol(f"unit{q.at[0]}"): q for q in each_entry(s.links[k - 1].out)}
    lines = [
        Statement(unit, Ratio(Factors(int(kept), unit), _KEEPING), relation="←")
        for unit, kept in zip(units, mask, strict=True)
    ]
    f = replace(f, letters={unit: s.math(q) for unit, q in units.items()})
    display, found = f.worked(lines, {_CHANCE: chance} | {unit: plain.values[q] for unit, q in units.items()})
    values = plain.values | {q: found[unit] for unit, q in units.items()}
    sheet = replace(plain, values=values, rounded=set())
    sheet.work_forward(s.links[k:])
    return display, sheet


def _prompt(f: ByHand, k: int, x: Numbers, mask: Floats, chance: Fraction) -> Block:
    s = f.s
    return line(
        "sheets.dropout.task",
        layer=s.layer_name(k),
        chance=f.equals(_CHANCE, given(chance)),
        kept=f.stated(Statement(_KEPT, _KEEPING), {_KEPT: 1 - chance, _CHANCE: chance}),
        input=stated(s, s.links[0].source, x),
        mask=s.cell(given([int(own) for own in mask])),
    )


def dropout(v: Variant) -> Question:
    s, net = v.s, v.s.net
    f = ByHand(s, {_CHANCE: letter("p", "chance"), _KEPT: letter("q", "kept")})
    k, chance, depth = v.one_of(droppable(net)), v.one_of(_CHANCES), len(s.links)
    keep, mask = float(1 - chance), np.ones(net.sizes[k])
    mask[v.rng.choice(len(mask), np.clip(round(chance * len(mask)), 1, len(mask) - 1), replace=False)] = 0
    x, values = v.input(lambda own: all(own[Role.UNIT, k][mask == kept].any() for kept in (0, 1)))
    units, trained = values[Role.UNIT, k], values_for(_scaled(net, k, mask / keep), x)
    unsuitable_unless(all(abs(trained[Role.PRE, n]).min() > _OFF_THE_CORNER for n in range(k + 1, depth + 1)))
    changes = abs(trained[Role.UNIT, depth] - values[Role.UNIT, depth])
    output = s.links[-1].out.entry(v.one_of(np.flatnonzero(changes > _VISIBLE).tolist()) + 1)
    survivor = s.links[k - 1].out.entry(v.one_of(np.flatnonzero(units * mask).tolist()) + 1)

    def value(q: Quantity, factors: Any) -> float:
        found = units * factors if q.layer == k else values_for(_scaled(net, k, factors), x)[Role.UNIT, depth]
        return float(found[q.at[0] - 1])

    in_training = {
        "unscaled": mask,
        "multiplied": mask * keep,
        "chance_to_keep": mask / float(chance),
        "mask_inverted": (1 - mask) / keep,
    }
    in_testing = {"left_on": mask / keep, "scaled_twice": keep, "still_divided": 1 / keep}
    plain = forward_sheet(net, x, rounded)
    masking, sheet = _dropped(f, plain, k, mask, chance)
    asks = [
        numbers(
            s,
            say(f"sheets.dropout.{key}", symbol=s.symbol(q)),
            own.values[q],
            value(q, right),
            [Pitfall(name, partial(value, q, factors)) for name, factors in wrong.items()],
        )
        for key, q, own, right, wrong in (
            ("ask_unit", survivor, sheet, mask / keep, in_training),
            ("ask_training", output, sheet, mask / keep, in_training),
            ("ask_testing", output, plain, 1.0, in_testing),
        )
    ]
    asks[0] = asks[0].after(say("sheets.dropout.step"))
    solution: list[Block] = [
        line("sheets.dropout.before"),
        *worked_layers(s, s.links[:k], plain),
        line("sheets.dropout.masking"),
        masking,
        line("sheets.dropout.after"),
        *worked_layers(s, s.links[k:], sheet),
        line("sheets.dropout.testing"),
        *worked_layers(s, s.links[k:], plain),
    ]
    if s.speller.settings["training.optimizers"] == "prince":
        solution.append(line("sheets.dropout.prince"))
    return Question([_prompt(f, k, x, mask, chance)], asks, solution)
