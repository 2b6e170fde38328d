"""A batch's equations and its worked numbers, against the compiled pass that training runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from symnet.checking.passes import CheckedSheet, values_in
from symnet.checking.stand_in import instantiated
from symnet.checking.statements import sampled
from symnet.checking.warrant import Warrant, fail, require, require_close
from symnet.derive.arranging import with_index_values
from symnet.derive.batches import EXAMPLE, SIZE, BatchLine, for_all, is_of_an_example, is_transposed
from symnet.derive.chain import Convention, Link, chain, parameters_of
from symnet.derive.exact import Rounding, Sheet, each_entry
from symnet.derive.interpret import Array, Interpreter, Misfit, check_alike
from symnet.derive.slopes import slope_formula
from symnet.derive.writing import parameter_values
from symnet.model.activations import Activation, kind_of
from symnet.model.errors import SymnetError
from symnet.model.losses import Loss
from symnet.model.network import Network, changed, in_training
from symnet.model.nodes import Quantity, Statement
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import GRADIENT_BY, Role
from symnet.numeric.compile import (
    examples_last,
    forward_equations,
    kept_values,
    kernel_of,
    keywords,
    parameters,
)
from symnet.numeric.gradients import backward_equations, compile_backward, drawn_for, loss_value, slope_of
from symnet.numeric.verify_gradients import drawn_targets
from symnet.numeric.verify_training import has_plain_loops, training_check

_EXAMPLES = 7
_ANY_ACTIVATION = Activation("sigmoid")  # for a custom one, which may be undefined at drawn numbers
Values = dict[tuple[Any, int], Floats]  # by role and layer; a new value has ("new", role) for its role


def compiled_values(net: Network, loss: Loss, x: Floats, y: Floats, drawn: Mapping[Quantity, Any]) -> Values:
    """Of a network in training, with the examples along the last axis."""
    links = chain(net)
    first, last, equations = links[0], links[-1], backward_equations(links, loss)
    defined = [own.left.entry() for own in (*forward_equations(links), *equations)]
    renewed = [own.left.entry() for link in links for own in link.keeping]
    wanted = tuple(dict.fromkeys([*defined, *renewed]))
    inputs, targets = examples_last(x, first.source.dims), examples_last(y, last.out.dims)
    with np.errstate(all="ignore"):
        function = compile_backward(tuple(links), tuple(equations), wanted)
        found = dict(zip(wanted, function(inputs, targets, *parameters(net), **keywords(drawn)), strict=True))
        values: Values = {(("new", q.role), q.layer): found.pop(q) for q in renewed}
        found |= {first.source: inputs, last.out.as_role(Role.TARGET): targets, **drawn, **kept_values(links)}
        found |= dict(zip(parameters_of(links), parameters(net), strict=True))
        for link in (link for link in links if not link.joint):
            z = found[link.pre]
            found[link.pre.as_role(Role.SLOPE)] = slope_of(link)(z, found[link.out]) * np.ones(z.shape)
        total = loss_value(last, loss, found[last.pre], found[last.out], targets)
    values[Role.LOSS, last.out.layer] = np.asarray(total)
    return values | {(q.role, q.layer): np.asarray(own) for q, own in found.items()}


@dataclass(frozen=True)
class _Evaluator(Interpreter):
    def _whole(self, q: Quantity) -> Array:
        values = self.entries(q, np.ix_(*map(np.arange, q.dims))).reshape(q.dims[0], -1)
        return values.T if is_transposed(q, self.convention) else values


def _known(activation: Activation) -> Activation:
    return activation if kind_of(activation) else _ANY_ACTIVATION


def _apply(activation: Activation, z: Array) -> Array:
    columns = z.reshape(-1, z.shape[-1] if z.ndim else 1).T.astype(float)
    return kernel_of(_known(activation))(columns).T.reshape(z.shape)


class BatchChecker:
    """Evaluates both sides, with their shapes, on drawn weights and examples."""

    def __init__(self, net: Network, loss: Loss, convention: Convention) -> None:
        net, rng = changed(net, list(map(_known, net.activations))), np.random.default_rng(0)
        if has_plain_loops(net):
            require(training_check(net, loss, 0).ok, "the compiled pass agrees with the plain loop")
        drawn = net.initialized(0)
        weights = [
            None if own is None else own * rng.uniform(0.5, 1.5, own.shape) for own in drawn.weights or ()
        ]
        biases = [False if own is None else rng.uniform(0.1, 0.5, own.shape) for own in drawn.biases or ()]
        self.net, self.convention = in_training(changed(drawn, None, weights, biases)), convention
        x, y = rng.uniform(-1, 1, (_EXAMPLES, net.sizes[0])), drawn_targets(net, loss, rng, _EXAMPLES)
        self.values = compiled_values(self.net, loss, x, y, drawn_for(chain(self.net), _EXAMPLES, rng))

    def _evaluator(self, is_new: bool = False) -> _Evaluator:
        def lookup(role: Role, layer: int, at: tuple[Array, ...]) -> Array:
            found = np.asarray(self.values[("new", role) if is_new else role, layer][at])
            return -found if role == Role.ERROR and self.convention.negative_error else found

        return _Evaluator(self.convention, lookup, _apply)

    def check(self, statements: Sequence[Statement]) -> Warrant:
        for given in statements:
            statement = instantiated(given, self.net, {SIZE: sympy.Integer(_EXAMPLES)})
            what, bound = f"the batch's equation for the {given.lhs.role} holds", sampled(statement)
            try:
                left = self._evaluator(statement.relation == "←").value(statement.lhs, bound)
                right = self._evaluator().value(statement.rhs, bound)
                check_alike(left, right)
            except Misfit as misfit:
                fail(f"{what} ({misfit})")
            size = max(np.abs(left).max(), 1e-4)
            require_close(right / size, left / size, what, 1e-7)
        claims = sum(statement.lhs.role in GRADIENT_BY for statement in statements)
        return Warrant(len(statements) - claims, claims)


@dataclass(frozen=True)
class Batch:
    """A row for each example."""

    x: Numbers
    y: Numbers
    seed: int = 0

    @property
    def size(self) -> int:
        return len(self.x.floats)

    def sized(self, statement: Statement, net: Network) -> Statement:
        return instantiated(statement, net, {SIZE: sympy.Integer(self.size)})


def worked_batch(
    net: Network,
    loss: Loss,
    lines: Sequence[BatchLine],
    convention: Convention,
    batch: Batch,
    carry: Rounding,
) -> CheckedSheet:
    """In full precision it must agree with the compiled pass. It is then made again, with `carry`."""
    drawn = drawn_for(chain(net), batch.size, np.random.default_rng([batch.seed, 1]))
    exact, carried = (_worked(net, lines, batch, drawn, rounding) for rounding in (None, carry))
    compiled = compiled_values(net, loss, batch.x.floats, batch.y.floats, drawn)
    if _is_on_a_corner(exact, compiled):
        raise SymnetError(
            "a sum is exactly 0 here, where the slope jumps, and a computer's rounding falls beside it. "
            "Change an input a little."
        )
    for line in lines:
        whole = batch.sized(line.entries, net).lhs.entry()
        sign = -1 if whole.role == Role.ERROR and convention.negative_error else 1
        what = "the worked batch agrees with the compiled pass"
        require_close(values_in(exact, whole), sign * compiled[whole.role, whole.layer], what, 1e-6)
    return CheckedSheet(**vars(carried))


def _is_on_a_corner(sheet: Sheet, compiled: Values) -> bool:
    for q in (q for q in sheet.values if q.role == Role.SLOPE):
        slope = compiled[q.role, q.layer][tuple(i - 1 for i in q.at)]
        if sheet.values[q.as_role(Role.PRE)] == 0 and abs(slope - sheet.values[q]) > 1e-6:
            return True
    return False


def _worked(
    net: Network,
    lines: Sequence[BatchLine],
    batch: Batch,
    drawn: Mapping[Quantity, Any],
    carry: Rounding | None,
) -> Sheet:
    links, sheet = chain(net), Sheet(parameter_values(net), carry)
    for whole, rows in ((links[0].source, batch.x), (links[-1].out.as_role(Role.TARGET), batch.y)):
        for q in each_entry(for_all(whole, batch.size)):
            sheet.values[q] = sympy.Rational(rows.exact(q.at[1] - 1, q.at[0] - 1))
    for whole, values in drawn.items():
        entries = each_entry(for_all(whole, batch.size))
        sheet.values |= dict(zip(entries, map(sympy.Rational, np.ravel(values).tolist()), strict=True))
    for line in lines:
        statement = batch.sized(line.entries, net)
        for slope in {q.entry() for q in statement.rhs.atoms(Quantity) if q.role == Role.SLOPE}:
            sheet.work(_slopes(slope, links[slope.layer - 1], sheet))
        examples = range(1, batch.size + 1) if is_of_an_example(statement.lhs) else []
        sheet.work([with_index_values(statement, {EXAMPLE: n}) for n in examples] or [statement])
    return sheet


def _slopes(whole: Quantity, link: Link, sheet: Sheet) -> list[Statement]:
    lines = []
    for q in each_entry(whole):
        z, value = q.as_role(Role.PRE), q.as_role(Role.UNIT) if link.activated else None
        lines.append(Statement(q, slope_formula(link.function, z, value, sheet.values[z])))
    return lines
