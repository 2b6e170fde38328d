"""The numbers on a computational graph: each wire is nudged, and the loss is worked out again."""

from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr

from symnet.checking.passes import checked_step
from symnet.checking.statements import Setting
from symnet.checking.warrant import CLAIM, Number, require
from symnet.derive import computation
from symnet.derive.computation import Flow, Graph, Operation, Value
from symnet.derive.step import Step, StepRequest
from symnet.model.errors import SymnetError
from symnet.model.losses import OUTPUT, TARGET
from symnet.model.numbers import Numbers
from symnet.model.roles import Role

_DIGITS = 400
_NUDGE = sympy.Rational(1, 10**150)
_SHARE, _FLOOR = 1e-12, 1e-35  # by which two numbers may differ
_NEAREST = 1e-30  # that a probability may come to 0 or 1, for the step's digits to tell the loss's slope


@dataclass(frozen=True)
class CheckedFlow(Flow):
    """One whose numbers may be quoted."""

    def value(self, value: Value) -> Number:
        return Number(self.forward[value], CLAIM, exact=self.forward[value].is_Rational)

    def gradient(self, value: Value) -> Number:
        return Number(self.back[value], CLAIM, exact=self.back[value].is_Rational)

    def slope(self, value: Value) -> Number:
        """Of an activation whose gradient is not 0."""
        (operand,) = value.operands
        ratio = self.back[operand] / self.back[value]
        return Number(ratio, CLAIM, exact=ratio.is_Rational)


def checked_flow(graph: Graph, setting: Setting, x: Numbers, y: Numbers) -> CheckedFlow:
    done = checked_step(setting, StepRequest(x, y, Fraction(1), only_gradients=True), None)
    if graph.is_scalar and done.loss.partner:
        output = done.before.leaf(graph.loss.operands[0].name)
        if min(output, 1 - output) < _NEAREST:
            raise SymnetError(
                "the output is too near 0 or 1 for the loss to have a slope that can be shown. "
                "Try another input, or the loss half_squared."
            )
    flow = computation.flow_of(graph, done, setting.convention)
    if graph.is_scalar:
        _require_true(graph, flow, done)
    return CheckedFlow(flow.forward, flow.back)


def _agree(found: Expr, expected: Expr) -> bool:
    return bool(abs(found - expected) <= _SHARE * abs(expected) + _FLOOR)


def _require_true(graph: Graph, flow: Flow, done: Step) -> None:
    machine = _Machine(graph, done)
    for value, number in flow.forward.items():
        require(_agree(number, machine.at_rest[value]), "each value in the graph follows from its operands")
    for value, number in flow.back.items():
        require(_agree(number, machine.slope(value)), "each gradient in the graph is the slope of the loss")


class _Machine:
    """Runs the graph forward. It knows no rule of differentiation."""

    def __init__(self, graph: Graph, done: Step) -> None:
        self.graph, self.done = graph, done
        self.at_rest: dict[Value, Expr] = {}
        self.corners: set[Value] = set()
        for value in graph.values:
            self.at_rest[value] = self.result(value, [self.at_rest[own] for own in value.operands])
        self.corners = set(filter(self.is_on_a_corner, graph.values))

    def result(self, value: Value, operands: list[Expr]) -> Expr:
        match value.operation:
            case Operation.GIVEN:
                found = self.done.before.leaf(value.name)
            case Operation.SUM | Operation.BRANCH:
                found = sympy.Add(*operands)
            case Operation.PRODUCT:
                found = sympy.Mul(*operands)
            case Operation.ACTIVATION:
                found = self.activated(value, *operands)
            case Operation.LOSS:
                loss = self.done.loss
                found = loss.factor * loss.term.xreplace({OUTPUT: operands[0], TARGET: operands[1]})
        return found if found.is_Rational else sympy.Float(found.evalf(_DIGITS, maxn=2 * _DIGITS), _DIGITS)

    def activated(self, value: Value, z: Expr) -> Expr:
        """A corner has no slope of its own, so there it goes on at the one that the checked step took."""
        if value in self.corners:
            slope = self.done.before.leaf(value.name.as_role(Role.SLOPE))
            return self.at_rest[value] + sympy.Rational(slope) * (z - self.at_rest[value.operands[0]])
        activation = self.done.links[value.name.layer - 1].activation
        assert activation is not None
        return sympy.sympify(activation(z))

    def is_on_a_corner(self, value: Value) -> bool:
        if value.operation != Operation.ACTIVATION:
            return False
        z, middle = self.at_rest[value.operands[0]], self.at_rest[value]
        left, right = ((self.result(value, [z + step]) - middle) / step for step in (-_NUDGE, _NUDGE))
        return not _agree(left, right)

    def slope(self, nudged: Value) -> Expr:
        moved = {nudged: self.at_rest[nudged] + _NUDGE}
        for value in self.graph.values:
            if any(own in moved for own in value.operands):
                moved[value] = self.result(
                    value, [moved.get(own, self.at_rest[own]) for own in value.operands]
                )
        return (moved[self.graph.loss] - self.at_rest[self.graph.loss]) / _NUDGE
