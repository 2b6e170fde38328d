"""An activation's printed formula and slope, against the NumPy kernels that compute the network."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.warrant import CLAIM, DEFINITION, Number, Warrant, require, require_close
from symnet.derive.chain import Convention
from symnet.derive.interpret import Interpreter
from symnet.derive.ordinary import calculated
from symnet.model.activations import Activation, Z, is_joint, kind_of
from symnet.model.errors import SymnetError
from symnet.model.nodes import Dots, Quantity, Terms
from symnet.model.numbers import Floats
from symnet.numeric.compile import kernel_of
from symnet.numeric.gradients import slope_kernel
from symnet.typeset.display import SOFTMAX_SUMS

_POINTS = (-1.4375, 0.0, 0.28125, 2.15625)
_FAR_POINTS = tuple(sign * 1.09375 * 4.0**power for power in range(-6, 11) for sign in (1, -1))
_HAIR = sympy.Rational(1, 10**15)


def _kernel(activation: Activation, z: Sequence[float]) -> Floats:
    with np.errstate(all="ignore"):
        return kernel_of(activation)(np.array([z], dtype=float))[0]


def _slope(activation: Activation, z: Sequence[float]) -> Floats:
    found = slope_kernel(activation)(np.array([z], dtype=float), _kernel(activation, z)[None, :])
    return np.ravel(found * np.ones((1, len(z))))


@lru_cache(maxsize=1024)
def _at(expr: Expr, z: float) -> float:
    value = expr.xreplace({Z: sympy.Rational(z)}).evalf(20)
    return float(value) if value.is_real else np.nan


def _compare(activation: Activation, formula: Expr, kernel: Callable[..., Floats], what: str) -> list[float]:
    """Returns the points compared: a custom activation need not be defined everywhere."""
    expr, custom = calculated(formula), kind_of(activation) is None
    for points in (_POINTS, _FAR_POINTS):
        finite = np.isfinite(kernel(activation, points)) & np.isfinite(_kernel(activation, points))
        usable = [
            z
            for z, ok in zip(points, finite, strict=True)
            if not custom or (ok and np.isfinite(_at(expr, z)))
        ]
        for z in usable:
            require_close(_at(expr, z), kernel(activation, [z]), f"{what} agrees with its kernel", 1e-7)
        if usable:
            return usable
    raise SymnetError(f"{what} has no finite value at any test point, so it cannot be checked. Change it.")


def formula_holds(activation: Activation, formula: Expr) -> Warrant:
    if is_joint(activation):
        return _softmax_holds(activation, formula)
    _compare(activation, formula, _kernel, f"the formula of {activation.name}")
    return DEFINITION


def slope_holds(activation: Activation, formula: Expr) -> Warrant:
    """Also against a difference of the definition, since the kernel is made from the same derivative."""
    what = f"the slope of {activation.name}"
    for z in filter(None, _compare(activation, formula, _slope, what)):
        above, below = (activation(sympy.Rational(z) + step).evalf(45) for step in (_HAIR, -_HAIR))
        require_close(
            _at(calculated(formula), z), (above - below) / (2 * _HAIR), f"{what} is its derivative", 1e-6
        )
    return CLAIM


def slope_at(activation: Activation, z: Expr, slope: Expr) -> Number:
    """The number that is used at one point, which may be a corner."""
    expected = _slope(activation, [float(z)])
    require_close(
        float(slope), expected, f"the slope of {activation.name} is the one that training uses", 1e-7
    )
    return Number(slope, DEFINITION)


def case_holds(activation: Activation, formula: Expr, pre: Quantity, z: Expr) -> None:
    """A slope in terms of a unit's sum `pre`, whose value is z, and of its output."""
    if kind_of(activation) is None:
        slope_at(activation, z, calculated(formula, lambda q: z if q == pre else activation(z)))
        return
    # In floats, since far out SymPy takes minutes over the terms of GELU's slope, which cancel.
    at = {pre.role: np.asarray(float(z)), "unit": _kernel(activation, [float(z)])[0]}
    floats = Interpreter(Convention(), lambda role, *_: at[role], lambda own, x: _kernel(own, [float(x)])[0])
    with np.errstate(all="ignore"):
        slope_at(activation, z, floats.value(formula, {}))


def _softmax_holds(activation: Activation, formula: Expr) -> Warrant:
    """On three sums. The dots stand for a term like the one before them."""
    (own, first, last), middle = SOFTMAX_SUMS, sympy.Dummy()
    z = np.array([0.5, -1.25, 2.0])

    def filled(total: Expr) -> Expr:
        like_first = total.args[0].xreplace({first: middle})
        return Terms(*(like_first if isinstance(term, Dots) else term for term in total.args))

    expr = calculated(formula.replace(lambda part: isinstance(part, Terms), filled))
    found = [
        expr.xreplace(dict(zip((own, first, middle, last), map(sympy.Rational, (mine, *z)), strict=True)))
        for mine in z
    ]
    require(all(value.is_number for value in found), "the formula of softmax reads only the sums")
    require_close(
        found, kernel_of(activation)(z[:, None].copy()), "the formula of softmax agrees with its kernel"
    )
    return DEFINITION
