"""Numbers for pen and paper: small integers or one decimal, and nothing degenerate."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from sympy.core.cache import cacheit

from symnet.derive.chain import Link, chain
from symnet.derive.pieces import leak_of
from symnet.documents.exercises.question import Unsuitable, UnsuitableWeights
from symnet.documents.subject import Subject
from symnet.model.activations import is_linear
from symnet.model.network import Network, is_dense_chain, layers_of, with_layers
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import compile_chain, examples_last, parameters

MAX_PARAMETERS, MAX_WIDTH, MAX_LAYERS = 60, 8, 5
_STEPS = ("step", "heaviside")
_LARGEST_SUM = 60
_LARGEST_CURVED_SUM = 4  # beyond it a sigmoid is flat, and its slope rounds away
_CANDIDATES = 60

Made = TypeVar("Made")
Values = dict[tuple[Role, int], Floats]  # of one input, by role and layer, and flat


def widest(net: Network) -> int:
    """Other layers than dense ones have few terms in each sum, so they may have more units."""
    return MAX_WIDTH if is_dense_chain(net) else 2 * MAX_WIDTH


def fits_hand_work(net: Network) -> bool:
    return (
        net.parameter_count <= MAX_PARAMETERS
        and max(net.sizes) <= widest(net)
        and len(net.sizes) <= MAX_LAYERS + 1
    )


def _curved(activation: Any) -> bool:
    return leak_of(activation) is None and activation.name not in _STEPS


def is_curved(net: Network) -> bool:
    return any(map(_curved, net.activations))


def signed(rng: np.random.Generator, most: int, shape: Any = None) -> Any:
    """Whole numbers from 1 to `most`, with either sign."""
    drawn = rng.integers(-most, most, shape)
    return drawn + 1.0 * (drawn >= 0)


def drawn_network(net: Network, rng: np.random.Generator) -> Network:
    """Tenths where some activation is curved, so that it is not saturated; else integers. None is zero."""
    tenths = is_curved(net)
    most = 12 if tenths else {2: 5, 3: 3}.get(len(net.sizes), 2)

    def draw(shape: Any, more: int = 0) -> Numbers | None:
        return Numbers(signed(rng, most + more, shape) / (10 if tenths else 1)) if shape else None

    layers = [
        replace(k, weights=draw(k.shapes.weights), bias=draw(k.has_bias and k.shapes.bias, more=2))
        for k in layers_of(net)
    ]
    return with_layers(net, layers)


@cacheit
def _compiled(links: tuple[Link, ...]) -> Callable[..., list[Floats]]:
    return compile_chain(links, [whole for link in links for whole in (link.pre, link.out)])


def passes_for(net: Network, x: Floats, links: Sequence[Link] = ()) -> Values:
    """With a column for each row of `x`. The `links` are found anew, unless they are at hand."""
    with np.errstate(all="ignore"):
        found = _compiled(tuple(links or chain(net)))(examples_last(x, net.shapes[0]), *parameters(net))
    keys = [(role, k) for k in range(1, len(net.sizes)) for role in (Role.PRE, Role.UNIT)]
    return {(Role.UNIT, 0): x.T} | {
        key: own.reshape(-1, len(x)) for key, own in zip(keys, found, strict=True)
    }


def values_for(net: Network, x: Numbers) -> Values:
    return {key: found[:, 0] for key, found in passes_for(net, x.floats[None, :]).items()}


def value_in(values: Values, q: Quantity) -> float:
    return float(values[q.role, q.layer].reshape(q.dims)[tuple(i - 1 for i in q.at)])


def sound_passes(s: Subject, x: Floats) -> list[Values]:
    """The passes in which no sum is on a corner, large or saturating, and no hidden layer is dead."""
    net = s.net
    values, sound = passes_for(net, x, s.links), np.ones(len(x), bool)
    for k, layer in enumerate(layers_of(net), 1):
        activation, size, units = layer.activation, np.abs(values[Role.PRE, k]), values[Role.UNIT, k]
        largest = _LARGEST_CURVED_SUM if _curved(activation) else _LARGEST_SUM
        only_passes_on = is_linear(activation) and not layer.has_weights
        sound &= (((size > 0.04) | only_passes_on) & (size <= largest) & np.isfinite(units)).all(axis=0)
        if not is_linear(activation) and (k < len(net.activations) or activation.name not in _STEPS):
            sound &= units.any(axis=0)
    return [{key: found[:, e] for key, found in values.items()} for e in np.flatnonzero(sound)]


def live_units(values: Values) -> tuple[int, ...]:
    """How many units of each hidden layer pass something on. The others save a student work."""
    return tuple(int(np.count_nonzero(values[Role.UNIT, k])) for k in range(1, len(values) // 2))


@dataclass
class Variant:
    """One sheet's network and random numbers. No two questions get the same input."""

    s: Subject
    rng: np.random.Generator
    is_one_of_many: bool = False  # then nothing should be asked that is the same in all
    keeps_weights: bool = False
    used: set[int] = field(default_factory=set)
    effort: Hashable = None  # that a draft must have, if the question may spare itself others
    memory: dict[Hashable, Any] = field(default_factory=dict)  # shared by all variants
    _turn: int = 0

    @cached_property
    def _sound(self) -> list[Values]:
        n = self.s.net.sizes[0]
        drawn = signed(self.rng, 3, (_CANDIDATES, n)) if n > 1 else signed(self.rng, 8, (_CANDIDATES, 1)) / 2
        x = np.array(list(dict.fromkeys(map(tuple, drawn.tolist()))))
        return sound_passes(self.s, x)

    def inputs(self) -> Iterator[tuple[Numbers, Values]]:
        """Each counts as used once it is handed out. The next call goes on from there."""
        for _ in self._sound:
            n = self._turn = (self._turn + 1) % len(self._sound)
            if n not in self.used:
                self.used.add(n)
                yield Numbers(self._sound[n][Role.UNIT, 0].copy()), self._sound[n]
                self.used.discard(n)  # it was passed over
        raise UnsuitableWeights

    def input(self, suits: Callable[[Values], Any] = lambda _: True) -> tuple[Numbers, Values]:
        return next((x, values) for x, values in self.inputs() if suits(values))

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """For what does not depend on the weights."""
        if key not in self.memory:
            self.memory[key] = make()
        return cast(Made, self.memory[key])

    def one_of(self, options: Any) -> Any:
        if not len(options := list(options)):
            raise Unsuitable
        return options[self.rng.integers(len(options))]
