"""Compiling the chain of equations to NumPy with `sympy.lambdify`.

The chain goes in as lambdify's common subexpressions, so nothing is ever nested. Examples are columns,
which keeps NumPy's inner loops long however narrow the layers are. All names in the code are generated.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy import Expr
from sympy.printing.numpy import NumPyPrinter

from symnet.derive.chain import Link, chain
from symnet.model.activations import Activation, Z, kind_of, settings
from symnet.model.errors import SymnetError, brief, count
from symnet.model.network import Network, changed, layers_of, require_numbers
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats

Kernel = Callable[[Floats], Floats]
_BLOCK = 16384  # examples at a time: narrow layers then stay in the cache
_BLOCK_VALUES = 2**22  # fewer where layers are wide


def affine(weights: Floats, source: Floats, bias: Floats | None = None) -> Floats:
    """A fresh array, so activations may work in place."""
    z = weights * source if weights.shape[1] == 1 else weights @ source
    if bias is not None:
        z += bias[:, None]
    return z


def vectorized(arguments: Sequence[sympy.Symbol], expr: Expr) -> Callable[..., Any]:
    """An ordinary expression as a function of arrays. Functions that NumPy lacks come from mpmath."""
    missing = {type(f).__name__ for f in expr.atoms(sympy.Function)} - set(vars(np))
    special = {
        name: np.vectorize(getattr(mpmath, name), otypes=[float]) for name in missing & set(vars(mpmath))
    } | {"erf": np.vectorize(math.erf, otypes=[float])}
    try:
        function = sympy.lambdify(arguments, expr, [special, "numpy"])
        with np.errstate(all="ignore"):
            function(*[np.array([0.25, 0.75])] * len(arguments))
    except Exception as error:
        raise SymnetError(
            f"NumPy cannot compute {expr} ({error}). Write it with elementary functions."
        ) from error
    return function


@lru_cache(maxsize=256)
def elementwise(expr: Expr) -> Kernel:
    function = vectorized([Z], expr)

    def kernel(z: Floats) -> Floats:
        with np.errstate(all="ignore"):  # every branch of a Piecewise is computed everywhere
            return np.where(np.isnan(z), z, function(z))

    return kernel


def kernel_of(activation: Activation) -> Kernel:
    """Takes one column per example, and may overwrite its argument."""
    kind = kind_of(activation)
    if kind is None:
        return elementwise(activation(Z))
    return partial(kind.kernel, **{key: float(value) for key, value in settings(activation).items()})


def variable(q: Quantity) -> sympy.Symbol:
    return sympy.Symbol(f"{q.role}{q.layer}")


class ChainPrinter(NumPyPrinter):
    def _print_Quantity(self, q: Quantity) -> str:
        return str(variable(q))

    def _print_Affine(self, expr: Expr) -> str:
        return f"affine({', '.join(map(self._print, expr.args))})"

    def _print_Applied(self, expr: Expr) -> str:
        return f"activation{expr.args[0].layer}({self._print(expr.args[1])})"


def compile_chain(links: Sequence[Link], outputs: Sequence[Quantity]) -> Callable[..., list[Floats]]:
    """A function of the inputs (a column each) and then each layer's weights and bias."""
    steps = [(variable(link.out), link.activate(link.affine)) for link in links]
    arguments = [links[0].source, *(q for link in links for q in (link.weights, link.bias) if q is not None)]
    namespace: dict[str, Any] = {"affine": affine}
    namespace |= {f"activation{k.out.layer}": kernel_of(k.activation) for k in links if k.activation}
    return sympy.lambdify(
        list(map(variable, arguments)),
        list(map(variable, outputs)),
        modules=[namespace],
        printer=ChainPrinter,
        cse=lambda result: (steps, result),
        docstring_limit=0,
    )


def parameters(net: Network) -> list[Floats]:
    require_numbers(net)
    return [numbers.floats for layer in layers_of(net) for numbers in (layer.weights, layer.bias) if numbers]


def as_batch(x: Any, size: int, what: str = "input") -> tuple[Floats, bool]:
    """`x` as (examples, size) in float64, and whether it was one example."""
    try:
        given = np.asarray(x)
        if given.dtype.kind not in "biufO" or (
            given.dtype.kind == "O" and any(v is None for v in given.flat)
        ):
            raise TypeError
        values = given.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise SymnetError(f"the {what} is {brief(x)}. Give real numbers, in rows of equal length.") from None
    if size == 1 and values.ndim <= 1:
        return values.reshape(-1, 1), values.ndim == 0
    if values.ndim not in (1, 2) or values.shape[-1] != size:
        raise SymnetError(
            f"the {what} has shape {values.shape}, "
            f"but the network has {count(size, 'input' if what == 'input' else 'output')}. "
            f"Give shape ({size},) for one example or (examples, {size}) for a batch."
            + (" It looks transposed." if values.ndim == 2 and values.shape[0] == size else "")
        )
    return values.reshape(-1, size), values.ndim == 1


class Compiled:
    """The network's equations as a NumPy function, in float64.

    (examples, inputs) gives (examples, outputs), and one example (inputs,) gives (outputs,). With one
    input, a 1-D array is a batch and a scalar is one example.
    """

    def __init__(self, net: Network) -> None:
        links = chain(net)
        self._net, self._sizes = net, net.sizes
        self._function = compile_chain(links, [links[-1].out])
        self._block = max(16, min(_BLOCK, _BLOCK_VALUES // max(self._sizes[1:])))

    def __call__(self, x: Any, *, weights: Any = None, biases: Any = None) -> Floats:
        own = weights is None and biases is None
        values = parameters(self._net if own else self._replaced(weights, biases))
        batch, single = as_batch(x, self._sizes[0])
        result = np.empty((len(batch), self._sizes[-1]))
        for start in range(0, len(batch), self._block):
            rows = slice(start, start + self._block)
            result[rows] = self._function(batch[rows].T, *values)[0].T
        return result[0] if single else result

    def _replaced(self, weights: Any, biases: Any) -> Network:
        other = changed(self._net, weights=weights, biases=biases)
        for k, (own, new) in enumerate(zip(layers_of(self._net), layers_of(other), strict=True), 1):
            if own.has_bias != new.has_bias:
                need = "has a bias. Give its values" if own.has_bias else "has no bias. Give None for it"
                raise SymnetError(f"layer {k} {need} in biases.")
        return other
