"""Activation functions. A built-in one is an entry of `BUILT_IN`, and a table of words/activations.toml."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Piecewise, erf, exp, log, sqrt
from sympy.core.function import AppliedUndef

from symnet.model import softmax
from symnet.model.errors import SymnetError, brief, choose, place
from symnet.model.numbers import Floats, exact
from symnet.model.tensors import Equation

Z = sympy.Symbol("z", real=True)


@dataclass(frozen=True)
class Kind:
    """All that symnet knows of a built-in activation."""

    label: str  # its name in an equation
    define: Callable[..., Any]  # SymPy, of z and the parameter
    kernel: Callable[..., Floats]  # stable NumPy, on one column per example; may overwrite z
    listing: str  # the NumPy that a student reads, on rows; {} is the parameter; the last line is the result
    parameter: tuple[str, Fraction] | None = None
    jumps: bool = False
    equation: Callable[..., Equation] | None = None  # unless it acts on each unit alone


def _sigmoid(z: Floats) -> Floats:
    with np.errstate(over="ignore"):  # exp(1000) is inf, and 1 / inf is the right 0
        np.exp(np.negative(z, out=z), out=z)
    z += 1
    return np.reciprocal(z, out=z)


def _softplus(z: Floats) -> Floats:
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


# A NaN fails every comparison, so each definition puts the branch that passes it on last.
BUILT_IN: Mapping[str, Kind] = {
    "step": Kind(
        "step",
        lambda z: Piecewise((0, z <= 0), (1, True)),
        lambda z: np.heaviside(z, 0.0, out=z),
        "np.heaviside(z, 0)",
        jumps=True,
    ),
    "heaviside": Kind(
        "heaviside",
        lambda z: Piecewise((0, z < 0), (1, True)),
        lambda z: np.heaviside(z, 1.0, out=z),
        "np.heaviside(z, 1)",
        jumps=True,
    ),
    "linear": Kind("linear", lambda z: z, lambda z: z, "z"),
    "relu": Kind(
        "ReLU",
        lambda z: Piecewise((0, z <= 0), (z, True)),
        lambda z: np.maximum(z, 0.0, out=z),
        "np.maximum(0, z)",
    ),
    "leaky_relu": Kind(
        "LReLU",
        lambda z, slope: Piecewise((slope * z, z <= 0), (z, True)),
        lambda z, slope: np.multiply(z, slope, out=z, where=z < 0),
        "np.where(z > 0, z, {} * z)",
        ("slope", Fraction(1, 100)),
    ),
    "elu": Kind(
        "ELU",
        lambda z, alpha: Piecewise((sympy.Mul(alpha, exp(z) - 1, evaluate=alpha == 1), z < 0), (z, True)),
        lambda z, alpha: np.maximum(z, 0) + alpha * np.expm1(np.minimum(z, 0)),
        "np.where(z >= 0, z, {} * np.expm1(np.minimum(z, 0)))",
        ("alpha", Fraction(1)),
    ),
    "tanh": Kind(
        "tanh",
        sympy.tanh,
        lambda z: np.tanh(z, out=z),
        "np.tanh(z)",
    ),
    "sigmoid": Kind(
        "sigmoid",
        lambda z: 1 / (1 + exp(-z)),
        _sigmoid,
        "1 / (1 + np.exp(-z))",
    ),
    "softmax": Kind(
        "softmax",
        softmax.of_list,
        softmax.kernel,
        "e = np.exp(z - z.max(axis=-1, keepdims=True))\ne / e.sum(axis=-1, keepdims=True)",
        equation=softmax.equation,
    ),
    "softplus": Kind(
        "softplus",
        lambda z: log(1 + exp(z)),
        _softplus,
        "np.logaddexp(0, z)",
    ),
    "gelu": Kind(
        "GELU",
        lambda z: z * (1 + erf(z / sqrt(2))) / 2,
        lambda z: z * np.vectorize(math.erfc, otypes=[float])(-z / math.sqrt(2)) / 2,
        "z * (1 + np.vectorize(math.erf)(z / np.sqrt(2))) / 2",
    ),
    "silu": Kind(
        "SiLU",
        lambda z: z / (1 + exp(-z)),
        lambda z: z * _sigmoid(z.copy()),
        "z / (1 + np.exp(-z))",
    ),
}
_ALIASES = {"identity": "linear", "logistic": "sigmoid", "swish": "silu"}


@dataclass(frozen=True, init=False, repr=False)
class Activation:
    """A built-in activation by name, or your own: a name and a function of one SymPy expression.

    >>> Activation("elu", alpha=0.5)
    Activation('elu', alpha=0.5)
    >>> Activation("sine", sympy.sin)(0)
    0
    """

    name: str
    _parameter: Fraction | None
    _custom: Expr | None  # in terms of Z
    _kind: Kind | None = field(compare=False)

    def __init__(self, name: str, function: Callable[[Expr], Any] | None = None, **parameters: Any) -> None:
        kind, parameter, custom = None, None, None
        if function is None:
            name = choose(_ALIASES.get(str(name).lower(), name), BUILT_IN, "activation")
            kind = BUILT_IN[name]
        else:
            custom = _traced(name, function)
        if kind and kind.parameter:
            key, default = kind.parameter
            with place(name):
                given = {choose(k, [key], "setting"): exact(v) for k, v in parameters.items()}
            parameter = given.get(key, default)
        elif parameters:
            raise SymnetError(f"{name} has no settings. Remove {', '.join(parameters)}.")
        vars(self).update(name=name, _parameter=parameter, _custom=custom, _kind=kind)

    def __call__(self, z: Any) -> Any:
        """The definition as ordinary SymPy. Softmax takes and gives a list: the whole layer."""
        if self._custom is not None:
            return self._custom.xreplace({Z: sympy.sympify(z, strict=True)})
        z = z if is_joint(self) else sympy.sympify(z, strict=True)
        return BUILT_IN[self.name].define(z, *map(sympy.Rational, settings(self).values()))

    def __repr__(self) -> str:
        given = "".join(f", {key}={float(value):g}" for key, value in settings(self).items())
        return f"Activation({self.name!r}{given}{'' if self._custom is None else f', {self._custom}'})"


def _traced(name: object, function: Callable[[Expr], Any]) -> Expr:
    if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > 24:
        raise SymnetError(f"an activation's name is {brief(name)}. Give text of 1 to 24 characters.")
    remedy = "Give a function of one SymPy expression, such as sympy.sin or lambda z: z**2."
    try:
        traced = sympy.sympify(function(Z), strict=True)
    except Exception as error:
        raise SymnetError(f"activation '{name}' fails on a SymPy symbol ({error}). {remedy}") from error
    if not isinstance(traced, Expr) or traced.free_symbols - {Z} or traced.has(AppliedUndef, sympy.I):
        raise SymnetError(f"activation '{name}' gives {brief(traced)}, no real function of z. {remedy}")
    known = name.lower()
    if known in BUILT_IN and (BUILT_IN[known].equation or Activation(known)(Z) != traced):
        raise SymnetError(f"'{name}' names a built-in activation with another definition. Rename yours.")
    return traced.xreplace({f: sympy.Rational(exact(f)) for f in traced.atoms(sympy.Float)})


def as_activation(given: object) -> Activation:
    """From an `Activation`, a name, ``"elu:0.5"`` or ``{"name": "elu", "alpha": 0.5}``."""
    if isinstance(given, Activation):
        return given
    if isinstance(given, str):
        name, _, value = given.strip().partition(":")
        parameter = BUILT_IN[Activation(name).name].parameter
        values: dict[str, Any] = {parameter[0] if parameter else f"':{value}'": value} if value else {}
        return Activation(name, **values)
    if isinstance(given, Mapping) and "name" in given and not {"function", "self"} & set(given):
        return Activation(**given)
    raise SymnetError(
        f"the activation is {brief(given)}. Give a name such as 'relu', a table with a name and its "
        "setting, or symnet.Activation(name, function)."
    )


def kind_of(activation: Activation) -> Kind | None:
    """The built-in entry, or None for a custom activation."""
    return activation._kind


def settings(activation: Activation) -> dict[str, Fraction]:
    kind, value = activation._kind, activation._parameter
    return {kind.parameter[0]: value} if kind and kind.parameter and value is not None else {}


def label(activation: Activation) -> str:
    return activation._kind.label if activation._kind else activation.name


def is_linear(activation: Activation) -> bool:
    return activation._kind is BUILT_IN["linear"]


def is_joint(activation: Activation) -> bool:
    """Whether each unit's value depends on the whole layer."""
    return activation._kind is not None and activation._kind.equation is not None


def elementary(activation: Activation) -> Expr:
    """The definition to print. "tanh z = tanh z" would tell a reader nothing."""
    return activation(Z).rewrite(exp) if activation.name == "tanh" else activation(Z)
