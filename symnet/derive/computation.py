"""The computational graph of a chain of dense layers, read off its equations, and the numbers on it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import sympy
from sympy import Expr

from symnet.derive import backward, forward
from symnet.derive.chain import Convention, Link
from symnet.derive.differentiate import derivative_of, loss_share
from symnet.derive.exact import Sheet
from symnet.derive.step import Step
from symnet.derive.writing import instances, written_out
from symnet.model.nodes import Applied, Dot, Factors, Quantity, Statement, Terms, Transposed
from symnet.model.roles import Role

_MOST_LEAVES = 10  # of the first layer, each of which takes a row of the picture


class Operation(StrEnum):
    GIVEN = "given"  # an input, a parameter or the target
    BRANCH = "branch"  # one use of a value that has several
    PRODUCT = "product"
    SUM = "sum"
    ACTIVATION = "activation"
    LOSS = "loss"


@dataclass(frozen=True, eq=False)
class Value:
    """The result of one operation, and so one wire. `name` is a quantity, or else a product of two."""

    name: Expr
    operation: Operation
    operands: tuple["Value", ...] = ()

    @property
    def role(self) -> Role | None:
        return self.name.role if isinstance(self.name, Quantity) else None


@dataclass(frozen=True)
class Graph:
    values: Sequence[Value]  # each after its operands, so the loss is last
    equations: Sequence[Statement]  # from which it was read
    is_scalar: bool  # else its values are whole vectors and matrices

    @property
    def loss(self) -> Value:
        return self.values[-1]

    def users(self, value: Value) -> list[Value]:
        return [other for other in self.values if value in other.operands]


@dataclass(frozen=True)
class Flow:
    """The numbers on the wires: each value, and the loss's derivative by it."""

    forward: Mapping[Value, Expr]
    back: Mapping[Value, Expr]


def is_tiny(links: Sequence[Link]) -> bool:
    """Whether a node for each scalar operation makes a legible picture."""
    if len(links) > 2 or links[-1].units > 1 or any(link.joint for link in links):
        return False
    return bool(links[0].units * (2 * links[0].sources + 1) <= _MOST_LEAVES)


class _Reader:
    def __init__(self, lines: Sequence[tuple[Expr, Expr]]) -> None:
        self.values: list[Value] = []
        self.named: dict[Expr, Value] = {}
        self.uses = Counter(q for _, right in lines for q in right.atoms(Quantity))
        for left, right in lines:
            self.named[left] = self.read(right, left)

    def add(self, name: Expr, operation: Operation, *operands: Value) -> Value:
        self.values.append(Value(name, operation, operands))
        return self.values[-1]

    def read(self, expr: Expr, name: Expr) -> Value:
        match expr:
            case Quantity():
                return self.use(expr)
            case Transposed() | Terms(args=(_,)):
                return self.read(expr.args[0], name)
            case Terms():
                return self.add(name, Operation.SUM, *(self.read(term, term) for term in _terms(expr)))
            case Factors() | Dot():
                return self.add(name, Operation.PRODUCT, *(self.read(arg, arg) for arg in expr.args))
            case Applied():
                return self.add(name, Operation.ACTIVATION, self.use(expr.args[1]))
        raise TypeError(f"{type(expr).__name__} is no operation of a dense layer")

    def use(self, q: Quantity) -> Value:
        if q not in self.named:
            self.named[q] = self.add(q, Operation.GIVEN)
        return self.add(q, Operation.BRANCH, self.named[q]) if self.uses[q] > 1 else self.named[q]


def _terms(total: Expr) -> Iterator[Expr]:
    for term in total.args:
        yield from _terms(term) if isinstance(term, Terms) else [term]


def graph_of(links: list[Link], convention: Convention, scalar: bool) -> Graph:
    form = forward.scalar if scalar else forward.compact
    equations = list(form(links, replace(convention, split=True)))
    reader = _Reader(
        [
            (written_out(line.lhs, None, at or {}), written_out(line.rhs, None, at or {}))
            for line in equations
            for at in instances(line, None)
        ]
    )
    output = reader.values[-1]
    loss = backward.scalar_of(Role.OBJECTIVE if convention.objective else Role.LOSS, links)
    reader.add(loss, Operation.LOSS, output, reader.use(output.name.as_role(Role.TARGET)))
    return Graph(reader.values, equations, scalar)


def flow_of(graph: Graph, done: Step, convention: Convention) -> Flow:
    """From a step worked in that convention. Among wholes, only the loss is a number."""
    values = graph.values if graph.is_scalar else [graph.loss]
    ahead = {value: done.before.value(value.name) for value in values}
    back = {graph.loss: sympy.S.One}
    for value in reversed(values[:-1]):
        if value.role in (Role.PRE, Role.WEIGHT, Role.BIAS):
            back[value] = _worked(value.name, done.before, convention)
        elif value.role != Role.TARGET:
            shares = (back[user] * _slope(user, value, ahead, done) for user in graph.users(value))
            back[value] = sympy.Add(*shares)
    return Flow(ahead, back)


def _worked(q: Quantity, sheet: Sheet, convention: Convention) -> Expr:
    """The true derivative, even where the book's error term is minus that."""
    found = sheet.values[derivative_of(q)]
    return -found if q.role == Role.PRE and convention.negative_error else found


def _slope(user: Value, operand: Value, ahead: Mapping[Value, Expr], done: Step) -> Expr:
    """Of one operation, by one of its operands. That of an activation is inside the step's error term."""
    if user.operation == Operation.PRODUCT:
        return sympy.Mul(*(ahead[other] for other in user.operands if other is not operand))
    if user.operation == Operation.LOSS:
        share = loss_share(done.links[-1], done.loss).right
        return share.xreplace({q: done.before.leaf(q[1]) for q in share.atoms(Quantity)})
    return sympy.S.One
