"""Checking that the compiled function, the equations in every form and a plain loop all agree.

Layers are compared one at a time, each fed with what the compiled function found for the layer before.
So rounding does not pile up, and the tolerance is as tight in layer 100 as in layer 1.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

import numpy as np
import sympy
from sympy import Expr

from symnet.derive import forward
from symnet.derive.chain import Convention, chain
from symnet.derive.exact import DIGITS, Exact
from symnet.derive.interpret import Array, Interpreter, Misfit, blocks_of, check_alike
from symnet.derive.writing import instances, parameter_values, printed_terms, written_out
from symnet.model.activations import Activation, Z, is_joint, kind_of
from symnet.model.errors import SymnetError, TooLarge, count
from symnet.model.layer import Layer
from symnet.model.network import Network, is_dense_chain, layers_of
from symnet.model.nodes import Partial, Quantity, Statement
from symnet.model.numbers import Floats, exact
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled, kernel_of
from symnet.numeric.loop import TOTALS, loop_totals, loop_units
from symnet.numeric.report import Check, Tally
from symnet.numeric.trace import Trace, Values, trace

EXAMPLES = 16
_LOOP_BUDGET = 600_000  # products; a big network gets fewer examples, but never under 3
_EXACT_BUDGET = 20_000  # products; a big network gets a sample of units from each layer
_EXACT_UNITS = 200
_WRITTEN_OUT_TERMS = 200  # a statement this small is checked as it prints, with every term made
_TERMS_AT_ONCE = 4_000_000  # bounds memory
_CORNERS = (0.0, 2.0**-30, -(2.0**-30), 1.0, -1.0, 1000.0, -1000.0)  # float64 holds each exactly


def seeded_inputs(net: Network, seed: int, examples: int) -> Floats:
    """The network's own example, zeros, and random multiples of 1/16.

    Inputs without a finite result are dropped.
    """
    rng, n = np.random.default_rng(seed), net.sizes[0]
    drawn = rng.integers(-32, 33, (examples, n)) / 16
    first = [drawn[:1], *([net.example[None, :]] if net.example is not None else []), np.zeros((1, n))]
    x = np.concatenate([*first, drawn[1:]])[:examples]
    found = trace(net, x)
    # A NaN that only the compiled function has is a fault, so the definition decides what is dropped.
    usable = [
        e
        for e in range(len(x))
        if all(np.isfinite(v[..., e]).all() for v in found.sizes.values()) or _defined(found, e)
    ]
    if not usable:
        raise SymnetError(
            "the network has no finite output on any test input. Check its weights and activations."
        )
    return x[usable]


def _defined(found: Trace, example: int) -> bool:
    for k, layer in enumerate(layers_of(found.net), 1):
        if not np.isfinite(found.sizes[Role.PRE, k][..., example]).all():
            return False
        if not np.isfinite(found.sizes[Role.UNIT, k][..., example]).all():
            return (
                kind_of(layer.activation) is not None
                and not np.isfinite(found.values[Role.UNIT, k][..., example]).all()
            )
    return True


def _against_loop(found: Trace, tally: Tally) -> None:
    """The sums of a kind that has no loop of its own are taken as they are."""
    net, last = found.net, len(found.net.sizes) - 1
    outputs = Compiled(net)(found.inputs.reshape(-1, *net.shapes[0]))
    for e in range(found.examples):
        units = [found.values[Role.UNIT, 0][..., e]]
        for k, layer in enumerate(layers_of(net), 1):
            totals = found.values[Role.PRE, k][..., e]
            if layer.kind.name in TOTALS:
                totals = loop_totals(layer, {role: own.floats for role, own in layer.values.items()}, units)
            expected = loop_units(layer, totals, units)
            units.append(outputs[e] if k == last else found.values[Role.UNIT, k][..., e])
            tally.add(units[-1], expected, found.sizes[Role.UNIT, k][..., e], f"layer {k}, {found.at(e)}")


def _exactly(found: Trace, example: int) -> Exact:
    """With the network's exact parameters, and the traced floats for everything else."""
    parameter = parameter_values(found.net)

    def leaf(q: Quantity) -> Expr:
        if (q.role, q.layer) not in found.values:
            return parameter(q)
        return sympy.Rational(exact(found.values[q.role, q.layer][(*(i - 1 for i in q.at), example)]))

    return Exact(leaf)


def _sample(ranges: dict[Expr, int], most: int, rng: np.random.Generator) -> dict[Expr, Array]:
    """Values for each index that give at most `most` combinations, but at least one."""
    chosen = []
    for size in ranges.values():
        chosen.append(1 + np.sort(rng.choice(size, min(size, max(1, most)), replace=False)))
        most //= len(chosen[-1])
    return dict(zip(ranges, np.ix_(*chosen), strict=True))


def _against_exact(found: Trace, tally: Tally, seed: int) -> bool:
    """Returns whether every unit was compared."""
    links, rng, complete = chain(found.net), np.random.default_rng(seed), True
    lines = [(line, prod(line.ranges.values())) for line in forward.scalar(links, Convention())]
    products = sum(units * printed_terms(line.rhs, None) for line, units in lines) // 2
    cost = max(products / _EXACT_BUDGET, sum(found.net.sizes[1:]) / _EXACT_UNITS)
    for line, units in lines:
        share = min(2 * _EXACT_BUDGET // max(1, printed_terms(line.rhs, None)), _EXACT_UNITS) // len(links)
        bound = _sample(line.ranges, share if cost > 1 else units, rng)
        complete &= prod(values.size for values in bound.values()) == units
        for e in range(max(1, min(found.examples, int(1 / cost)))):
            values, sizes = (
                _interpreter(found.net, own, e, Convention()) for own in (found.values, found.sizes)
            )
            expected = _exactly(found, e).value(line.rhs, bound)
            where = f"layer {line.lhs.layer}, {found.at(e)}"
            tally.add(values.value(line.lhs, bound), expected, sizes.value(line.lhs, bound), where)
    return complete


def _interpreter(net: Network, values: Values, example: int, convention: Convention) -> Interpreter:
    layers = layers_of(net)

    def lookup(role: Role, k: int, at: tuple[Array, ...]) -> Array:
        if (role, k) in values:
            return values[role, k][..., example][at]
        numbers = layers[k - 1].numbers(role)
        if numbers is None:
            raise Misfit(f"layer {k} has no {role}")
        return numbers.floats[at]

    def apply(activation: Activation, z: Array) -> Array:
        z = np.asarray(z, dtype=float)
        columns = z.reshape(-1, z.shape[-1] if z.ndim else 1).T.copy()
        return kernel_of(activation)(columns).T.reshape(z.shape)

    return Interpreter(convention, lookup, apply)


def _sides(statement: Statement) -> Iterator[tuple[Expr, Expr, dict[Expr, Array]]]:
    ranges = statement.ranges
    terms = max(printed_terms(side, None) for side in (statement.lhs, statement.rhs))
    small = prod(ranges.values()) * terms <= _WRITTEN_OUT_TERMS
    for rhs in (side for side in (*statement.via, statement.rhs) if not side.has(Partial)):
        if small and (statement.listed or not ranges):
            for at in instances(statement, None):
                yield written_out(statement.lhs, None, at or {}), written_out(rhs, None, at or {}), {}
        else:
            yield from ((statement.lhs, rhs, bound) for bound in blocks_of(ranges, rhs, _TERMS_AT_ONCE))


def compare_statements(
    statements: list[Statement],
    found: Trace,
    convention: Convention,
    tally: Tally,
    where: str,
    example: int = 0,
) -> None:
    """Each statement must hold for the traced values."""
    values, sizes = (_interpreter(found.net, v, example, convention) for v in (found.values, found.sizes))
    for n, statement in enumerate(statements, 1):
        for lhs, rhs, bound in _sides(statement):
            try:
                with np.errstate(all="ignore"):
                    left, right = values.value(lhs, bound), values.value(rhs, bound)
                    if left.ndim == right.ndim:  # a tuple of entries is neither row nor column
                        check_alike(left, right)
                    tally.add(right, left, np.abs(sizes.value(lhs, bound)), f"{where}, statement {n}")
            except Misfit as misfit:
                tally.fail(f"{where}, statement {n}: {misfit}")


def _forms(found: Trace, convention: Convention, tally: Tally) -> list[str]:
    """Each statement of each form must hold for the compiled values. Returns the forms compared."""
    names, x = [], found.inputs[: 2 if found.net.parameter_count < 2000 else 1]
    for name in (name for name in forward.FORMS if name != "general"):
        if name in forward.DENSE_FORMS and not is_dense_chain(found.net):
            continue
        try:
            statements = forward.derive(found.net, name, convention)
        except TooLarge:
            continue
        names.append(name)
        own = trace(found.net, x, carry=True) if name == "expanded" else found
        for e in range(len(x)):
            compare_statements(statements, own, convention, tally, f"{name} form, {found.at(e)}", e)
    return names


def _corner_probe(layer: Layer) -> Trace:
    """A layer that hands each corner straight to the activation."""
    activation, joint = layer.activation, is_joint(layer.activation)
    net = Network([1, 1 + joint], [activation], [[[1], [-1]][: 1 + joint]], False)
    points = list(_CORNERS)
    if kind_of(activation) is None:
        switches = [r.lhs - r.rhs for r in activation(Z).atoms(sympy.Rel)]
        roots = [-s.subs(Z, 0) / s.diff(Z) for s in switches if s.diff(Z).is_Rational and s.diff(Z) != 0]
        points = points[:-2] + sorted(float(r) for r in roots if r.is_Rational and 2**20 % r.q == 0)
        points = [p for p in points if np.isfinite(kernel_of(activation)(np.array([[p]]))).all()]
    found = trace(net, np.array(points)[:, None])
    # Nothing is rounded on the way to these z, so a jump gets no allowance.
    with np.errstate(all="ignore"):
        size = (
            np.abs(found.values[Role.UNIT, 1])
            + np.abs(found.values[Role.PRE, 1])
            + (kind_of(activation) is None)
        )
    return replace(found, sizes={**found.sizes, (Role.UNIT, 1): size})


def forward_checks(net: Network, convention: Convention, seed: int) -> list[Check]:
    examples = max(3, min(EXAMPLES, _LOOP_BUDGET // (net.parameter_count + 20 * sum(net.sizes))))
    found = trace(net, seeded_inputs(net, seed, examples))
    exact, loop, forms, corners = Tally(), Tally(), Tally(), Tally()
    _against_loop(found, loop)
    complete = False
    if all(np.isfinite(v).all() for v in found.values.values()):
        complete = _against_exact(found, exact, seed)
    else:
        exact.fail("the compiled function is not finite")
    names = _forms(found, convention, forms)
    for layer in {layer.activation: layer for layer in layers_of(net)}.values():
        probe = _corner_probe(layer)
        _against_loop(probe, corners)
        _against_exact(probe, corners, seed)
    how = f"exact ({DIGITS} digits where irrational), {'every unit' if complete else 'sampled units'}"
    return [
        exact.check("exact", f"compiled NumPy against the scalar equations, {how}"),
        loop.check(
            "loop",
            f"compiled NumPy against a plain loop over the weights, on {count(found.examples, 'input')}",
        ),
        forms.check("forms", f"the {', '.join(names[:-1])} and {names[-1]} forms against each other"),
        corners.check("corners", "each activation at 0, beside 0 and far out, all three ways"),
    ]
