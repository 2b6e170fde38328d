"""A value for every quantity of one network at one example, so that any side of an equation has a value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, reduce

import numpy as np
from sympy import Expr

from symnet.derive import forward
from symnet.derive.chain import Convention, chain
from symnet.derive.interpret import Array, Bound, Interpreter, Misfit, blocks_of, matrix_product
from symnet.derive.ordering import ordered
from symnet.model import nodes
from symnet.model.activations import Activation
from symnet.model.losses import OUTPUT, TARGET, Loss
from symnet.model.network import Network, layers_of
from symnet.model.nodes import Quantity, Statement
from symnet.model.numbers import Floats
from symnet.model.roles import GRADIENT_OF, Role
from symnet.numeric.compile import kernel_of

Key = tuple[Role, int]  # a role and a layer

_STEP = 1e-5
_BLOCK = 500_000  # products at a time, which bounds memory
_PLAIN = Convention(split=True)


@dataclass
class Scene:
    """`values` are shaped like their quantities. `symbols` are those that belong to no layer."""

    net: Network
    values: dict[Key, Array]
    loss: Loss | None = None
    symbols: dict[Expr, Array] = field(default_factory=dict)
    stand_ins: Mapping[Activation | None, Activation] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for k, layer in enumerate(layers_of(self.net), 1):
            for role, numbers in layer.kept.items():
                self.values.setdefault((role, k), numbers.floats)

    def value(self, expr: Expr, convention: Convention, bound: Bound | None = None) -> Array:
        def lookup(role: Role, layer: int, at: tuple[Array, ...]) -> Array:
            if (role, layer) not in self.values:
                raise Misfit(f"layer {layer} has no {role}")
            found = np.asarray(self.values[role, layer][at])
            return -found if role == Role.ERROR and convention.negative_error else found

        with np.errstate(all="ignore"):
            return _Evaluator(convention, lookup, self._apply, self).value(expr, bound or {})

    def _apply(self, activation: Activation, z: Array) -> Array:
        z = np.asarray(z, dtype=float)
        columns = z.reshape(-1, z.shape[-1] if z.ndim else 1).T.copy()
        return kernel_of(self.stand_ins.get(activation, activation))(columns).T.reshape(z.shape)

    def work(self, statements: Iterable[Statement]) -> None:
        """Takes each statement for the definition of its left side."""
        for statement in statements:
            q, ranges = statement.lhs, statement.ranges
            places = Interpreter(_PLAIN, lambda _, __, at, q=q: _places(at, q.dims), self._apply)  # type: ignore[misc]
            found = self.values.get((q.role, q.layer), np.zeros(q.dims)).copy()
            for bound in blocks_of(ranges, statement.rhs, _BLOCK):
                found.flat[places.value(q, bound)] = self.value(statement.rhs, _PLAIN, bound)
            self.values[q.role, q.layer] = found

    def run(self, first: int = 1, kept: Key | None = None) -> None:
        """The forward pass from layer `first` on, and the loss. What comes up to `kept` stays as it is."""
        links = chain(self.net)
        for link in links[max(first, 1) - 1 :]:
            statements = list(forward.scalar([link], _PLAIN))
            keys = [(own.lhs.role, own.lhs.layer) for own in statements]
            unnamed = (Role.PRE, link.out.layer) not in keys  # a linear layer's sum is its output
            start = 1 + max((n for n, key in enumerate(keys) if key == kept), default=-1)
            if unnamed and kept == (Role.PRE, link.out.layer):
                self.values[Role.UNIT, link.out.layer] = self.values[kept]
            else:
                self.work(statements[start:])
            if unnamed:
                self.values[Role.PRE, link.out.layer] = self.values[Role.UNIT, link.out.layer]
        if self.loss:
            last = len(links)
            total = np.asarray(self.loss_terms(self.values[Role.UNIT, last]).sum())
            self.values[Role.LOSS, last] = self.values[Role.OBJECTIVE, last] = total

    def loss_terms(self, outputs: Array) -> Array:
        assert self.loss is not None
        targets = self.values[Role.TARGET, len(self.net.sizes) - 1]
        terms = replace(self, symbols={OUTPUT: outputs.ravel(), TARGET: targets.ravel()})
        found = terms.value(ordered(self.loss.term), _PLAIN, {forward.UNIT: np.arange(outputs.size)})
        return float(self.loss.factor) * found.reshape(outputs.shape)

    def slopes(self, key: Key, direction: Array) -> dict[Key, Array]:
        """The derivative of all that comes after `key`, as that moves. The differences are one-sided."""
        near, far = (replace(self, values=dict(self.values)) for _ in range(2))
        for moved, step in ((near, _STEP), (far, 2 * _STEP)):
            moved.values[key] = self.values[key] + step * direction
            moved.run(key[1], key)
        return {
            own: (4 * (near.values[own] - old) - (far.values[own] - old)) / (2 * _STEP)
            for own, old in self.values.items()
            if near.values[own] is not old
        }


def parameter_arrays(net: Network) -> dict[Key, Array]:
    return {
        (role, k): numbers.floats
        for k, layer in enumerate(layers_of(net), 1)
        for role, numbers in layer.values.items()
    }


def scene_at(net: Network, x: Floats) -> Scene:
    """The forward pass of a network with numbers."""
    scene = Scene(net, {**parameter_arrays(net), (Role.UNIT, 0): x.reshape(net.shapes[0])})
    scene.run()
    return scene


def _places(at: tuple[Array, ...], dims: tuple[int, ...]) -> Array:
    return np.asarray(np.ravel_multi_index(at, dims) if dims else 0)


@dataclass(frozen=True)
class _Evaluator(Interpreter):
    """Adds what only printed mathematics has: derivatives, and symbols of its own."""

    scene: Scene

    def value(self, expr: Expr, bound: Bound) -> Array:
        if isinstance(expr, nodes.Partial):
            return self._derivative(expr.args[0], expr.args[1], bound)
        if isinstance(expr, nodes.Factors) and len(expr.args) > 3 and not bound:
            return self._long_product([self.value(factor, bound) for factor in expr.args])
        if expr.is_Symbol and expr not in bound:
            if expr not in self.scene.symbols:
                raise Misfit(f"{expr} is not defined")
            return self.scene.symbols[expr]
        return super().value(expr, bound)

    def _long_product(self, factors: list[Array]) -> Array:
        """From the end that is a vector, so that no two matrices are multiplied."""
        if factors[-1].shape[-1:] == (1,):
            return reduce(lambda right, left: matrix_product(left, right), reversed(factors))
        return reduce(matrix_product, factors)

    def _derivative(self, above: Expr, below: Expr, bound: Bound) -> Array:
        """By moving `below`, one entry at a time, and working the network out again."""
        if not all(
            isinstance(q, Quantity) and (q.role, q.layer) in self.scene.values for q in (above, below)
        ):
            raise Misfit("a derivative is of something that has no value")
        if below.role not in GRADIENT_OF:
            raise Misfit(f"nothing depends on the {below.role}, so there is no derivative by it")

        @cache
        def by_entry(place: int) -> Array:
            direction = np.zeros(below.dims)
            direction.flat[place] = 1
            slopes = self.scene.slopes((below.role, below.layer), direction)
            if (above.role, above.layer) not in slopes:
                raise Misfit(f"a {above.role} does not depend on a {below.role} in layer {below.layer}")
            return slopes[above.role, above.layer]

        def places(q: Quantity) -> Array:
            return Interpreter(self.convention, lambda _, __, at: _places(at, q.dims), self.apply).value(
                q, bound
            )

        def slope(of: int, by: int) -> float:
            return float(np.ravel(by_entry(by))[of])

        return np.asarray(np.vectorize(slope, otypes=[float])(places(above), places(below)))
