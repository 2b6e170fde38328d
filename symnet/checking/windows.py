"""The exact numbers of a layer that slides a window, and their gradients, against the plain loop."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.passes import checked_forward, values_in
from symnet.checking.warrant import Number, Warrant, equal, require, require_close
from symnet.derive.chain import Convention, chain
from symnet.derive.exact import Sheet, each_entry
from symnet.derive.windows import Sliding, up_to
from symnet.derive.writing import is_outside, parameter_values, written_out
from symnet.model.errors import TooLarge
from symnet.model.kinds import Dense
from symnet.model.layer import Layer
from symnet.model.network import MAX_UNITS, Network, layers_of, require_numbers, sequential
from symnet.model.nodes import Quantity, Statement
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import AIDS, GRADIENT_BY, Role
from symnet.model.tensors import with_indices
from symnet.numeric.loop import loop_totals

MAX_TERMS = 500_000  # of the exact pass up to the layer: some ten seconds
_MOST_CHECKED_TERMS = 2_000_000


def terms_before(net: Network, layer: int) -> int:
    """About how many the exact pass takes to get to the layer."""
    earlier = layers_of(net)[: layer - 1]
    products = (own.units * prod(own.shapes.weights[1:]) for own in earlier if own.shapes.weights)
    return sum(net.sizes[:layer]) + sum(products)


def stand_in(net: Network, layer: int) -> Network:
    """What the layer's equations are checked on: the layers up to it, or if they are large, a small copy."""
    if terms_before(net, layer + 1) <= _MOST_CHECKED_TERMS and max(net.sizes[: layer + 1]) <= MAX_UNITS:
        return up_to(net, layer)
    sliding = Sliding.of(net, layer)
    own: Any = sliding.link.layer.described()
    kind = replace(own, skip=None, skip_after=None)
    if sliding.has_kernel:
        kind = replace(kind, channels=min(kind.channels, 2))
    sizes = (min(window.size, window.reach + 2 * window.stride) for window in sliding.windows)
    return sequential((min(sliding.link.source.dims[0], 3), *sizes), [kind])


@dataclass
class WindowValues:
    """A picture shows few of a layer's results, so each is worked out and checked when it is asked for."""

    sliding: Sliding
    sheet: Sheet
    source: Floats
    _expected: Floats = field(repr=False)

    def __call__(self, q: Quantity) -> Expr:
        if is_outside(q):
            return sympy.S.Zero
        if q not in self.sheet.values:
            if q.role in AIDS:
                (aid,) = self.sliding.link.aids
                at = dict(zip(aid.left.at, q.at, strict=True))
                self.sheet.note(q, self.sheet.value(with_indices(aid.right, at)))
            elif q.entry() == self.sliding.result:
                self._work(q)
        return self.sheet.leaf(q)

    def _work(self, q: Quantity) -> None:
        self.sheet.note(q, self.sheet.value(self.sliding.written(q.at[1:], Convention())))
        size = max(1.0, float(np.abs(self._expected).max()))
        found, expected = float(self.sheet.values[q]), self._expected[tuple(i - 1 for i in q.at)]
        require_close(found / size, expected / size, "a window's result agrees with the plain loop")


def window_values(net: Network, layer: int, x: Numbers) -> WindowValues:
    """Only the layers up to this one need numbers."""
    require_numbers(front := up_to(net, layer))
    if (terms := terms_before(net, layer)) > MAX_TERMS:
        raise TooLarge(
            f"exact numbers are limited to {MAX_TERMS:,} terms, and reaching layer {layer} takes {terms:,}. "
            "Leave out the input, or choose an earlier layer."
        )
    links, own = chain(front), layers_of(net)[layer - 1]
    sheet = Sheet(parameter_values(front))
    if layer == 1:
        sheet.give(links[0].source, x)
    else:
        sheet.values |= checked_forward(up_to(net, layer - 1), x, None).values
    units = [values_in(sheet, link.source).astype(float) for link in links]
    expected = loop_totals(own, {role: numbers.floats for role, numbers in own.values.items()}, units)
    return WindowValues(Sliding(links[-1]), sheet, units[-1], expected)


def _slopes(layer: Layer, source: Floats, errors: Floats, by: Role) -> list[float]:
    """An imaginary nudge changes no maximum's winner, and comes out times the slope."""
    given = {Role.UNIT: source, **{role: numbers.floats for role, numbers in layer.values.items()}}
    slopes = []
    for nudge in np.eye(given[by].size):
        nudged = given | {by: given[by] + 1j * nudge.reshape(given[by].shape)}
        slopes.append(float(loop_totals(layer, nudged, [nudged[Role.UNIT]]).imag.ravel() @ errors.ravel()))
    return slopes


def with_gradients(
    net: Network, x: Numbers, errors: Floats, lines: Sequence[Statement]
) -> tuple[WindowValues, Warrant]:
    """Of a network of one linear layer, with these derivatives by its outputs. The `lines` give others."""
    values = window_values(net, 1, x)
    sheet = values.sheet
    sheet.give(values.sliding.upstream, Numbers(errors.ravel()))
    wholes = [line.lhs.entry() for line in lines]
    sheet.values |= {q: sympy.S.Zero for whole in wholes for q in each_entry(whole)}
    for line in lines:
        for at in product(*(range(1, size + 1) for size in line.ranges.values())):
            left, right = (
                written_out(side, None, dict(zip(line.ranges, at, strict=True)))
                for side in (line.lhs, line.rhs)
            )
            for aid in (q for q in right.atoms(Quantity) if q.role in AIDS):
                values(aid)
            sheet.values[left] = sheet.value(right)
    for whole in wholes:
        expected = _slopes(layers_of(net)[0], values.source, errors, GRADIENT_BY[whole.role])
        require_close(values_in(sheet, whole), expected, "a window's gradients agree with the plain loop")
    return values, Warrant(claims=len(lines))


def require_shifted(first: WindowValues, second: WindowValues, shift: int) -> None:
    """The second input is the first one moved, and so must its output be."""
    for whole in (first.sliding.link.source, first.sliding.result):
        before, after = ([values(q) for q in each_entry(whole)] for values in (first, second))
        require(before[:-shift] == after[shift:], "the output moves with the input")


def fully_connected_weights(inputs: int, outputs: int) -> Number:
    weights = Dense(outputs).shapes((inputs,)).weights or ()
    return equal(inputs * outputs, prod(weights), "a dense layer has a weight for each input and output")
