"""Equations in symbols: both sides are evaluated, with their shapes, on numbers that stand for any."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sympy import Expr

from symnet.checking.scene import Scene
from symnet.checking.stand_in import instance_of, instantiated, is_general, stand_in
from symnet.checking.warrant import CLAIM, DEFINITION, NOTHING, Warrant, fail, require
from symnet.derive.chain import Convention, Link
from symnet.derive.interpret import Array, Bound, Misfit, check_alike
from symnet.model.losses import Loss
from symnet.model.network import Network, layers_of, require_computable
from symnet.model.nodes import GAP, Partial, Quantity, Statement
from symnet.model.roles import STEP_OF, Role, family

_SAMPLE = 6  # values of each index
_SIGNED_PARAMETERS = 20_000  # a larger network is tried on positive numbers alone
_OF_THE_STEP = {Role.RATE, Role.WEIGHT_STEP, Role.BIAS_STEP}


@dataclass(frozen=True)
class Setting:
    """What the symbols of an equation refer to."""

    net: Network
    links: Sequence[Link]
    convention: Convention
    loss: Loss | None = None


@dataclass
class Checker:
    """Remembers its scenes and what has held, since sheets repeat their equations with other weights."""

    _scenes: dict[Any, list[Scene]] = field(default_factory=dict)
    _held: dict[Any, set[Statement]] = field(default_factory=dict)

    def check(self, statements: Sequence[Statement], setting: Setting, defining: bool = False) -> Warrant:
        """`defining` says that they introduce their left sides. They are evaluated all the same."""
        net, statements = setting.net, [own for own in statements if own is not GAP]
        if is_general(setting.links):
            net, values = instance_of(setting.links)
            statements = [instantiated(own, net, values) for own in statements]
        key = tuple(layer.bare for layer in layers_of(net)), setting.loss
        held = self._held.setdefault((key, setting.convention), set())
        if key not in self._scenes:
            require_computable(net)
            signs = (True, False) if net.parameter_count <= _SIGNED_PARAMETERS else (True,)
            self._scenes[key] = [stand_in(net, setting.loss, positive) for positive in signs]
        new = [own for own in statements if own.lhs.is_Symbol or own not in held]
        for n, scene in enumerate(self._scenes[key]):
            _prepare(scene, new, smooth=n == 0)
            require_all(
                new if n == 0 else [own for own in new if not _has_derivative(own)], scene, setting.convention
            )
        held.update(new)
        return sum((DEFINITION if defining or _defines(own) else CLAIM for own in statements), NOTHING)


def _sides(statement: Statement) -> tuple[Expr, ...]:
    return (statement.lhs, *statement.via, statement.rhs)


def _has_derivative(statement: Statement) -> bool:
    return any(side.has(Partial) for side in _sides(statement))


def _defines(statement: Statement) -> bool:
    lhs = statement.lhs
    if isinstance(lhs, Quantity):
        return lhs.folded or family(lhs.role) in (
            Role.WEIGHT,
            Role.BIAS,
            Role.WEIGHT_STEP,
            Role.BIAS_STEP,
            Role.LOSS,
            Role.OBJECTIVE,
        )
    return bool(lhs.is_Symbol)


def _prepare(scene: Scene, statements: Sequence[Statement], smooth: bool) -> None:
    """Gradients are compiled, and a step is made, only if they are talked about."""
    if scene.loss is None:
        return
    from symnet.checking import training  # the forward pass starts faster without it

    last = len(scene.net.sizes) - 1
    used = {(q.role, q.layer) for own in statements for side in _sides(own) for q in side.atoms(Quantity)}
    if used - scene.values.keys() and (Role.UNIT_GRADIENT, last) not in scene.values:
        training.add_gradients(scene)
        if smooth:
            training.require_true_gradients(scene)
    steps = any(family(role) in _OF_THE_STEP for role, _ in used) or any(
        own.relation == "←" for own in statements
    )
    if steps and (Role.RATE, last) not in scene.values:
        training.add_step(scene)


def require_all(statements: Sequence[Statement], scene: Scene, convention: Convention) -> None:
    """One with a letter of its own on the left defines that letter for the others."""
    scene = replace(scene, symbols=dict(scene.symbols))
    for statement in sorted(statements, key=lambda own: not own.lhs.is_Symbol):
        what = f"the equation for {_name(statement.lhs)} holds"
        try:
            if statement.lhs.is_Symbol:
                scene.symbols[statement.lhs] = scene.value(statement.rhs, convention)
            require(_holds(statement, scene, convention), what)
        except Misfit as misfit:
            fail(f"{what} ({misfit})")


def _name(side: Expr) -> str:
    q = min(side.atoms(Quantity), key=str, default=None)
    return str(side) if q is None else f"the {q.role} of layer {q.layer}"


def _holds(statement: Statement, scene: Scene, convention: Convention) -> bool:
    """After an arrow comes the new value. The changes are compared, which may be far smaller."""
    bound = sampled(statement)
    left = start = scene.value(statement.lhs, convention, bound)
    if statement.relation == "←":
        left = scene.value(statement.lhs.as_role(STEP_OF[statement.lhs.role]), convention, bound)
    elif statement.relation != "=":
        raise Misfit(f"the relation {statement.relation} cannot be checked")
    for side in (*statement.via, statement.rhs):
        right = scene.value(side, convention, bound)
        if left.ndim == right.ndim:  # a tuple of entries is neither row nor column
            check_alike(left, right)
        if left.size != right.size:
            raise Misfit(f"it has {left.size} values on the left and {right.size} on the right")
        if statement.relation == "←":
            right = right.ravel() - start.ravel()
        if not _agree(left.ravel(), right.ravel(), by_differences=_has_derivative(statement)):
            return False
    return True


def _agree(left: Array, right: Array, by_differences: bool) -> bool:
    share, floor = (1e-4, 1e-8) if by_differences else (1e-7, 1e-13)
    return bool(np.abs(left - right).max() <= share * np.abs(left).max() + floor)


def sampled(statement: Statement) -> Bound:
    """Both ends of each index, and some values between them."""
    ranges = statement.ranges
    spread = (np.linspace(1, int(n), min(int(n), _SAMPLE)).round().astype(int) for n in ranges.values())
    return dict(zip(ranges, np.ix_(*spread), strict=True))
