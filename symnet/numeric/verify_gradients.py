"""The compiled gradients against `sympy.diff`, finite differences and the printed forms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy import Expr

from symnet.derive import backward, forward
from symnet.derive.chain import Convention, Link, chain, parameters_of
from symnet.derive.differentiate import derivative_of
from symnet.derive.interpret import Interpreter
from symnet.derive.slopes import in_cases
from symnet.model.activations import Activation, Z
from symnet.model.losses import OUTPUT, TARGET, Loss, as_seen_by
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.model.roles import SHARED, Role
from symnet.numeric.compile import examples_last, parameters
from symnet.numeric.gradients import Backward, backward_equations, by_role, compile_backward, slope_of
from symnet.numeric.loop import TOTALS, loop_totals
from symnet.numeric.report import Check, Tally
from symnet.numeric.trace import Trace, Values, trace
from symnet.numeric.verify import compare_statements

TOLERANCE = 1e-9
DIGITS = 60
_STEP = 1e-25
_BATCH = 3
_NEGLIGIBLE = mpmath.mpf(10) ** -2000  # SymPy takes minutes over exponents such as those of exp(−10¹²)
# sympy.diff of the nested loss gets slow beyond these, and through a layer of several equations.
_DIFF_PARAMETERS, _DIFF_UNITS, _DIFF_LAYERS = 40, 40, 4
_DIFFERENCE_BUDGET = 1500  # activations computed in high precision


@dataclass(frozen=True)
class Case:
    """One example, and everything that the compiled equations find for it."""

    net: Network
    links: list[Link]
    loss: Loss
    values: Values
    gradients: list[Floats]
    sizes: list[float]  # what an error in each gradient is measured against

    def vector(self, role: Role, layer: int) -> Floats:
        return self.values[role, layer][..., 0]


def drawn_targets(net: Network, loss: Loss, rng: np.random.Generator, rows: int) -> Floats:
    targets = rng.integers(1, 16, (rows, net.sizes[-1])) / 16
    return targets / targets.sum(axis=1, keepdims=True) if loss.name == "cross_entropy" else targets


def gradient_sizes(gradients: Sequence[Floats], loss: float) -> list[float]:
    """Each array's largest entry, plus a floor: 1 − σ is only known to 1e-16, however small the gradient."""
    largest = [float(np.abs(g).max()) for g in gradients]
    return [own + 1e-3 * max(1, abs(loss), *largest) for own in largest]


def case_for(net: Network, loss: Loss, x: Floats, y: Floats) -> Case:
    links = chain(net)
    equations, last = backward_equations(links, loss), len(links)
    wanted = tuple(dict.fromkeys(own.left.entry() for own in equations if own.left.role not in SHARED))
    values, targets = dict(trace(net, x).values), examples_last(y, net.shapes[-1])
    with np.errstate(all="ignore"):
        total, gradients = Backward.of(links, loss, equations)(x, y, parameters(net))
        function = compile_backward(tuple(links), tuple(equations), wanted)
        found = function(values[Role.UNIT, 0], targets, *parameters(net))
    values |= {(q.role, q.layer): value for q, value in zip(wanted, found, strict=True)}
    values |= {
        (Role.TARGET, last): targets,
        (Role.LOSS, last): np.array([total]),
        (Role.OBJECTIVE, last): np.array([total]),
    }
    for whole, gradient in zip(parameters_of(links), gradients, strict=True):
        values[derivative_of(whole).role, whole.layer] = gradient[..., None]
    for k, link in enumerate(links, 1):
        if not link.joint:
            z = values[Role.PRE, k]
            values[Role.SLOPE, k] = slope_of(link)(z, values[Role.UNIT, k]) * np.ones(z.shape)
    return Case(net, links, loss, values, gradients, gradient_sizes(gradients, total))


def _totals(link: Link, values: dict[Role, Any], units: Sequence[Any]) -> Any:
    """From the plain loop; or, for a kind that has none, from its equation."""
    if link.layer.kind.name in TOTALS:
        return loop_totals(link.layer, values, units)
    own = values | {role: kept.floats for role, kept in link.layer.kept.items()}
    stated = Interpreter(
        Convention(), lambda role, k, at: (units[k] if role == Role.UNIT else own[role])[at], lambda _, z: z
    )
    for statement in forward.steps(link)[:-1]:
        own[statement.lhs.role] = stated.tensor(statement)
    return own[Role.PRE]


def _branch(activation: Activation, z: float) -> Expr:
    """The smooth case of the definition that holds at z."""
    definition = in_cases(activation)
    if not isinstance(definition, sympy.Piecewise):
        return definition
    return next(case for case, condition in definition.args if _precise(condition)(z))


@lru_cache(maxsize=1024)
def _precise(expr: Expr) -> Callable[..., Any]:
    return sympy.lambdify([OUTPUT, TARGET] if expr.has(OUTPUT) else [Z], expr, "mpmath")


@lru_cache(maxsize=1024)
def _opaque(expr: Expr) -> Callable[[Expr], Expr]:
    """`expr` as a function whose inside SymPy sees only to differentiate it. Asking whether nested
    exponentials are real or zero is what makes `diff` take minutes."""

    def value(_: type, z: Expr) -> Expr | None:
        if not z.is_Number:
            return None
        with mpmath.workdps(DIGITS):
            found = _precise(expr)(mpmath.mpf(z))
            return sympy.Float(found if abs(found) > _NEGLIGIBLE else 0, DIGITS)

    def slope(call: Expr, _: int = 1) -> Expr:
        return _opaque(expr.diff(Z))(call.args[0])

    return type(str(expr), (sympy.Function,), {"eval": classmethod(value), "fdiff": slope})


def _activated(link: Link, at: Floats, z: Any, precise: bool) -> Any:
    """The layer's units from `z`, in mpmath or in SymPy, in the cases that hold `at` those floats."""
    assert link.activation is not None
    function = _precise if precise else _opaque
    if link.joint:
        largest = float(at.max())  # it cancels, and keeps the powers in range
        powers = [function(sympy.exp(Z))(value - largest) for value in z]
        share = function(1 / Z)(sum(powers))
        return np.array([power * share for power in powers], dtype=object)
    pairs = zip(at.ravel().tolist(), z.flat, strict=True)
    units = [function(_branch(link.activation, near))(value) for near, value in pairs]
    return np.array(units, dtype=object).reshape(at.shape)


def _plus_skip(link: Link, activated: Any, units: Sequence[Any]) -> Any:
    return activated if link.layer.skip_after is None else activated + units[link.layer.skip_after]


def _against_diff(case: Case, tally: Tally, rng: np.random.Generator) -> None:
    """The loss as one nested expression in the distance that one array moves, in a random direction."""
    precise, distance = np.frompyfunc(lambda v: sympy.Float(v, DIGITS), 1, 1), sympy.Symbol("distance")
    arrays = [precise(a) for a in parameters(case.net)]

    def loss_of(moved: list[Any]) -> Expr:
        units = [precise(case.vector(Role.UNIT, 0))]
        for link, values in zip(case.links, by_role(case.net, moved), strict=True):
            totals = np.frompyfunc(sympy.sympify, 1, 1)(_totals(link, values, units))
            activated = _activated(link, case.vector(Role.PRE, link.out.layer), totals, precise=False)
            units.append(_plus_skip(link, activated, units))
        targets = precise(case.vector(Role.TARGET, len(case.links)))
        return case.loss.factor * sum(
            case.loss.term.xreplace({OUTPUT: p, TARGET: t})
            for p, t in zip(units[-1].flat, targets.flat, strict=True)
        )

    for n, direction in enumerate(_random_direction(case, case.sizes, rng)):
        with np.errstate(all="ignore"):  # NumPy watches the processor's flags even for SymPy's numbers
            loss = loss_of([*arrays[:n], arrays[n] + precise(direction) * distance, *arrays[n + 1 :]])
        expected = float(sympy.diff(loss, distance).xreplace({distance: sympy.S.Zero}))
        where = f"{case.loss.name}, {_array_name(case.net, n)}"
        tally.add(_along([case.gradients[n]], [direction]), expected, np.ones(1), where)


def _array_name(net: Network, n: int) -> str:
    whole = parameters_of(chain(net))[n]
    return f"{whole.role.replace('_', ' ')}{'s' * whole.is_weights} of layer {whole.layer}"


def _precisely(values: Any) -> Any:
    return np.frompyfunc(mpmath.mpf, 1, 1)(values)


def _difference(case: Case, base: list[Any], direction: Sequence[Floats]) -> float:
    """(loss(parameters + step · direction) − loss(parameters)) / step. `base` are the unmoved activations.

    Changes pass through the sums as the imaginary parts of floats, which hold a small number as well as a
    large one. Activations and the loss, where nearly equal numbers are subtracted, use `DIGITS` digits.
    """
    units = [case.vector(Role.UNIT, 0) + 0j]
    moved = [
        old + 1j * _STEP * own if own.any() else old
        for old, own in zip(parameters(case.net), direction, strict=True)
    ]
    for link, old, values in zip(case.links, base, by_role(case.net, moved), strict=True):
        z, shift = case.vector(Role.PRE, link.out.layer), _totals(link, values, units).imag
        new = _activated(link, z, _precisely(z) + shift, True) if shift.any() else old
        change = _plus_skip(link, 1j * (new - old).astype(float), units).imag
        units.append(case.vector(Role.UNIT, link.out.layer) + 1j * change)
    last = case.links[-1]
    before = _plus_skip(last, base[-1], [_precisely(own.real) for own in units])
    after = _plus_skip(last, new - base[-1], [own.imag for own in units]) + before
    term, targets = _precise(case.loss.term), _precisely(case.vector(Role.TARGET, len(case.links)))
    total = sum(
        term(p, t) - term(q, t) for p, q, t in zip(after.flat, before.flat, targets.flat, strict=True)
    )
    return float(case.loss.factor) * float(total / _STEP)


def _random_direction(case: Case, sizes: Sequence[float], rng: np.random.Generator) -> list[Floats]:
    pairs = zip(case.gradients, sizes, strict=True)
    return [rng.normal(size=g.shape) / (size * g.size**0.5) for g, size in pairs]


def _directions(case: Case, rng: np.random.Generator) -> Iterator[tuple[str, list[Floats]]]:
    """One random direction in all parameters at once, then single parameters: all of them, or a sample."""
    yield "a random direction", _random_direction(case, case.sizes, rng)
    ends = np.cumsum([g.size for g in case.gradients])
    chosen = rng.choice(
        ends[-1], min(ends[-1], max(2, _DIFFERENCE_BUDGET // sum(case.net.sizes[1:])), 64), replace=False
    )
    for position in sorted(chosen):
        n = int(np.searchsorted(ends, position, side="right"))
        direction = [np.zeros(g.shape) for g in case.gradients]
        direction[n].flat[position - ends[n]] = 1 / case.sizes[n]
        yield _array_name(case.net, n), direction


def _loss_slope(case: Case) -> Callable[[Sequence[Floats]], float]:
    """As a function of the direction in which the parameters move."""
    pres = [case.vector(Role.PRE, link.out.layer) for link in case.links]
    # Directions shrink as gradients grow, and the change must still show beside the largest sum.
    largest_sum = max(1.0, *(np.abs(z).max() for z in pres))
    digits = DIGITS + int(np.log10(largest_sum) + np.log10(max(1.0, *case.sizes)))
    if case.loss.partner:  # an output that rounds to 1 needs as many more digits as its sum is large
        digits += min(2000, int(np.abs(pres[-1]).max()))
    with mpmath.workdps(digits):
        base = [_activated(link, z, _precisely(z), True) for link, z in zip(case.links, pres, strict=True)]

    def slope(direction: Sequence[Floats]) -> float:
        with mpmath.workdps(digits):
            return _difference(case, base, direction)

    return slope


def _along(gradients: Sequence[Floats], direction: Sequence[Floats]) -> float:
    return sum(float(np.vdot(g, d)) for g, d in zip(gradients, direction, strict=True))


def _against_differences(case: Case, tally: Tally, rng: np.random.Generator) -> None:
    slope = _loss_slope(case)
    for name, direction in _directions(case, rng):
        where = f"{case.loss.name}, {name}"
        tally.add(_along(case.gradients, direction), slope(direction), np.ones(1), where)


def _batch_against_differences(cases: Sequence[Case], tally: Tally, rng: np.random.Generator) -> None:
    """The gradients of all examples at once, against the sum of each one's difference."""
    net, links, loss = cases[0].net, cases[0].links, cases[0].loss
    where = f"{loss.name}, a batch of {len(cases)}"
    x = np.array([case.vector(Role.UNIT, 0).ravel() for case in cases])
    y = np.array([case.vector(Role.TARGET, len(links)).ravel() for case in cases])
    try:
        with np.errstate(all="ignore"):
            _, gradients = Backward.of(links, loss)(x, y, parameters(net))
    except ValueError as misfit:  # NumPy's word for shapes that do not fit
        tally.fail(f"{where}: {misfit}")
        return
    direction = _random_direction(cases[0], np.max([case.sizes for case in cases], axis=0), rng)
    expected = sum(_loss_slope(case)(direction) for case in cases)
    tally.add(_along(gradients, direction), expected, np.ones(1), where)


def compare_backward(
    case: Case, statements: list[Any], convention: Convention, tally: Tally, where: str
) -> None:
    values = {
        key: -v if convention.negative_error and key[0] == Role.ERROR else v for key, v in case.values.items()
    }
    floor = min(case.sizes)
    sizes = {key: np.broadcast_to(np.abs(v).max() + floor, v.shape) for key, v in values.items()}
    compare_statements(statements, Trace(case.net, values, sizes), convention, tally, where)


def sample_case(net: Network, loss: Loss, rng: np.random.Generator) -> Case | None:
    """An example at which everything is finite, and no output so near 0 or 1 that its logarithm is lost."""
    for scale in (1, 1, 0.1, 0.1, 0.01, 0.001, None):
        x = rng.uniform(-1, 1, (1, net.sizes[0]))
        if scale is not None:
            x *= scale
        elif net.example is not None:  # the inputs that a network was trained on may be far from 0
            x = net.example * (1 + x / 100)
        case = case_for(net, loss, x, drawn_targets(net, loss, rng, 1))
        p = case.vector(Role.UNIT, len(case.links))
        if all(np.isfinite(v).all() for v in case.values.values()) and not (
            loss.partner and np.minimum(p, 1 - p).min() < 1e-6
        ):
            return case
    return None


def gradient_checks(
    net: Network, convention: Convention, losses: Sequence[Loss], seed: int
) -> tuple[list[Check], list[str]]:
    rng, diff, differences, forms = np.random.default_rng(seed), Tally(), Tally(), Tally()
    cases = [case for loss in losses if (case := sample_case(as_seen_by(loss, net), loss, rng))]
    checked = [case.loss for case in cases]
    notes = [
        f"Gradients of {loss.name} were not checked: the outputs saturate or overflow on every test input."
        for loss in losses
        if loss not in checked
    ]
    for case in cases:
        few = net.parameter_count <= _DIFF_PARAMETERS and sum(net.sizes[1:]) <= _DIFF_UNITS
        if few and len(case.links) <= _DIFF_LAYERS and not any(link.steps for link in case.links):
            _against_diff(case, diff, rng)
        _against_differences(case, differences, rng)
        others = (sample_case(case.net, case.loss, rng) for _ in range(_BATCH - 1))
        _batch_against_differences([case, *(other or case for other in others)], differences, rng)
        for name in ("scalar", "index", "matrix", "compact"):
            compare_backward(
                case,
                list(backward.FORMS[name](case.links, convention, case.loss)),
                convention,
                forms,
                f"backward {name} form",
            )
        if backward.cancels(case.links[-1], case.loss):
            compare_backward(
                case,
                list(backward.cancellation(case.links, convention, case.loss)),
                convention,
                forms,
                "output error",
            )
    of = f"gradients of {' and '.join(loss.name for loss in checked)}"
    checks = [
        diff.check("derivatives", f"{of} against sympy.diff of the expanded loss", TOLERANCE),
        differences.check(
            "differences",
            f"{of} against {DIGITS}-digit finite differences, on one example and on a batch of {_BATCH}",
            TOLERANCE,
        ),
        forms.check(
            "backward forms",
            "the backward pass in scalar, index, matrix and compact form against those gradients",
            TOLERANCE,
        ),
    ]
    return [check for check in checks if check.values or not check.ok], notes
