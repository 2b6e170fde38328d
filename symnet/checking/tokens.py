"""The numbers of a layer on tokens or nodes, and what the lessons on graphs and attention claim of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.passes import values_in
from symnet.checking.scene import parameter_arrays, scene_at
from symnet.checking.warrant import CLAIM, Number, close, equal, require, require_close
from symnet.derive.chain import chain
from symnet.derive.exact import Rounding, Sheet, forward_sheet
from symnet.model.errors import SymnetError
from symnet.model.kinds import Attention, Graph, LayerKind
from symnet.model.kinds.attention import ATTENTION, SCORE
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of, require_computable, require_numbers, sequential
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import SHARED, Role
from symnet.numeric.loop import loop_totals, loop_units
from symnet.numeric.trace import trace

_MOST_EXACT_TERMS = 20_000  # about a second
_SCORES = 2_000  # drawn for each size of a query
_FEW = 16  # nodes


def first_layer(net: Network, kind: type[LayerKind]) -> int | None:
    return next((k for k, layer in enumerate(layers_of(net), 1) if isinstance(layer.kind, kind)), None)


def up_to(net: Network, k: int) -> Network:
    return sequential(net.shapes[0], [layer.described() for layer in layers_of(net)[:k]])


def alone(layer: Layer, **settings: Any) -> Network:
    """As a network of its own, without its skips."""
    return sequential(
        layer.source_shape, [replace(layer.described(), skip=None, skip_after=None, **settings)]
    )


def by_loops(net: Network, x: Floats) -> list[Floats]:
    """The inputs and the units of each layer, from the plain loops."""
    units = [x.reshape(net.shapes[0])]
    for layer in layers_of(net):
        values = {role: numbers.floats for role, numbers in {**layer.values, **layer.kept}.items()}
        units.append(loop_units(layer, loop_totals(layer, values, units), units))
    return units


@dataclass(frozen=True)
class Found:
    """A checked pass. Without a `sheet` it was too large for exact numbers."""

    floats: dict[tuple[Role, int], Floats]
    sheet: Sheet | None = None
    carried: Sheet | None = None  # each result is rounded, and so carried on

    def array(self, whole: Quantity) -> Floats:
        return self.floats[whole.role, whole.layer]

    def number(self, entry: Quantity) -> Expr:
        if self.sheet is not None:
            return self.sheet.leaf(entry)
        value = float(self.array(entry)[tuple(i - 1 for i in entry.at)])
        is_whole = value == 0 or (entry.role in SHARED and value.is_integer())
        return sympy.Integer(value) if is_whole else sympy.Float(value)

    def as_carried(self, entries: Sequence[Quantity], digits: int) -> Number:
        """With the rounding of the steps before them, which may cost their last digits."""
        assert self.carried is not None
        values, what = list(map(self.carried.leaf, entries)), "rounded values are near the true ones"
        size = max(1, *(np.abs(own).max() for own in self.floats.values()))
        require_close(values, list(map(self.number, entries)), what, size * 10.0 ** max(2 - digits, -12))
        return Number(values, CLAIM, exact=not self.carried.rounded.intersection(entries))


def _terms(layer: Layer) -> int:
    """Roughly."""
    rows = prod(layer.shapes.units[:-1])
    return layer.units * max(layer.source_shape) + rows * (layer.parameters + 20 * rows)


def checked_pass(net: Network, x: Numbers, carry: Rounding | None = None) -> Found:
    """Exact numbers are held against the plain loops, and others against the compiled network.

    With `carry`, the sheet is then worked again.
    """
    require_numbers(net)
    require_computable(net)
    last, what = chain(net)[-1].out, "the numbers of a picture agree with a second computation"
    if sum(map(_terms, layers_of(net))) > _MOST_EXACT_TERMS:
        floats = scene_at(net, x.floats).values
        if not np.isfinite(floats[last.role, last.layer]).all():
            raise SymnetError(f"layer {last.layer} has no finite value at this input. Try another input.")
        compiled = trace(net, x.floats.reshape(1, -1)).values[last.role, last.layer]
        require_close(floats[last.role, last.layer], compiled, what, 1e-6)
        return Found(floats)
    sheet, floats = forward_sheet(net, x, None), parameter_arrays(net)
    wholes = (q for link in chain(net) for q in (link.source, *link.given, *link.between, link.pre, link.out))
    floats |= {(q.role, q.layer): values_in(sheet, q).astype(float) for q in wholes}
    require_close(floats[last.role, last.layer], by_loops(net, x.floats)[-1], what, 1e-6)
    return Found(floats, sheet, carry and forward_sheet(net, x, carry))


def _with_any_numbers(layer: Layer) -> tuple[Layer, Floats]:
    """Numbers that stand for any, and an input. Without the activation, every change shows."""
    rng = np.random.default_rng(0)
    drawn = {
        role: Numbers(rng.normal(size=shape) / shape[-1] ** 0.5)
        for role, shape in layer.parameter_shapes.items()
    }
    return layer.with_values(drawn), rng.normal(size=layer.source_shape)


def _outputs(net: Network, x: Floats) -> Floats:
    return scene_at(net, x).values[Role.PRE, len(layers_of(net))]


def reordered(layer: Layer, order: Sequence[int], matrix: Floats | None = None) -> Network:
    """The layer alone, for inputs in that order. A graph's adjacency `matrix` follows them."""
    if matrix is None:
        return alone(layer)
    return alone(layer, edges=None, adjacency=matrix[np.ix_(order, order)])


def require_equivariant(layer: Layer, order: Sequence[int], matrix: Floats | None = None) -> None:
    """Inputs in another order give the same outputs, in that order."""
    layer, x = _with_any_numbers(layer)
    expected = _outputs(alone(layer), x)[list(order)]
    found = _outputs(reordered(layer, order, matrix), x[list(order)])
    require_close(found, expected, "the layer's outputs follow the order of its inputs")


def within_hops(matrix: Floats, node: int, layers: int) -> list[Number]:
    """For 1, 2, … layers with self-loops, the nodes (from 0) that the node can depend on.

    Those that so many edges lead from must be those that change its output.
    """
    reached, found = np.arange(len(matrix)) == node, []
    layer = layers_of(sequential([len(matrix), 1], [Graph(1, matrix, weights=[[1]], bias=False)]))[0]
    values = {role: numbers.floats for role, numbers in {**layer.values, **layer.kept}.items()}
    signals = [own[:, None] for own in np.eye(len(matrix))[:_FEW]]
    for _ in range(layers):
        reached = reached | matrix[reached].any(axis=0)
        signals = [loop_totals(layer, values, [own]) for own in signals]
        changes = [bool(own[node, 0]) for own in signals]
        held = equal(changes, reached[:_FEW].tolist(), "each layer reaches one hop further")
        found.append(replace(held, value=np.flatnonzero(reached).tolist()))
    return found


def require_blind_to_later(layer: Layer) -> None:
    layer, x = _with_any_numbers(layer)
    net, changed = alone(layer), np.vstack([x[:-1], x[-1:] + 1])
    what = "with a causal mask, no output depends on a later token"
    require_close(_outputs(net, changed)[:-1], _outputs(net, x)[:-1], what)


def largest_weights(sizes: Sequence[int], tokens: int, scaled: bool) -> Floats:
    """For each size of a query: the mean of its largest attention weight, if all entries are drawn at random.

    The scores must have that size for their variance, or 1 if they are scaled.
    """
    rng, means = np.random.default_rng(0), []
    for size in sizes:
        queries, keys = rng.normal(size=(2, _SCORES // tokens, tokens, size))
        scores = queries @ keys.transpose(0, 2, 1) / (size**0.5 if scaled else 1)
        require_close(scores.var() / (1 if scaled else size), 1, "a score's variance is as stated", 0.2)
        powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
        means.append((powers.max(axis=-1) / powers.sum(axis=-1)).mean())
    level = np.ptp(means) < 0.1 if scaled else means[-1] > 0.85 and (np.diff(means) > 0).all()
    require(level, "without the root one token takes nearly all, and with it nothing changes")
    return np.array(means)


def sum_of_weights(found: Found, layer: int, kind: Attention) -> Number:
    """Of each query: 1. A masked pair has none."""
    weights = found.floats[ATTENTION, layer]
    require(weights.shape == found.floats[SCORE, layer].shape, "each score has its attention weight")
    require(not (kind.causal and np.triu(weights, 1).any()), "a masked pair has no weight")
    sums = weights.sum(axis=-1)
    return replace(close(sums, np.ones(sums.shape), "attention weights add up to 1"), value=1, exact=True)
