"""Compiling the chain of equations to NumPy with `sympy.lambdify`.

The equations go in as lambdify's common subexpressions, so nothing is ever nested.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import groupby
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy import Expr

from symnet.derive.chain import Link, chain, parameters_of
from symnet.model.activations import Activation, Z, kind_of, settings
from symnet.model.errors import SymnetError, brief, count
from symnet.model.in_numpy import in_numpy
from symnet.model.kinds import Shape
from symnet.model.network import Network, changed, layers_of, require_numbers
from symnet.model.nodes import Applied, Component, Quantity
from symnet.model.numbers import Floats
from symnet.model.roles import KEPT, SHARED, Role
from symnet.model.tensors import Equation, entries_in
from symnet.numeric import arrays
from symnet.numeric.code import ChainPrinter, Share, Spent, variable

Kernel = Callable[[Floats], Floats]
_ERF = np.vectorize(math.erf, otypes=[float])
_BLOCK = 16384  # examples at a time: narrow layers then stay in the cache
_BLOCK_VALUES = 2**22  # fewer where layers are wide
_SHAPED_VALUES = 320_000  # and fewer still of images or sequences, whose products are large enough anyway


def vectorized(arguments: Sequence[sympy.Symbol], expr: Expr) -> Callable[..., Any]:
    """An ordinary expression as a function of arrays. Functions that NumPy lacks come from mpmath."""
    missing = {type(f).__name__ for f in expr.atoms(sympy.Function)} - set(vars(np))
    special = {
        name: np.vectorize(getattr(mpmath, name), otypes=[float]) for name in missing & set(vars(mpmath))
    } | {"erf": _ERF}
    try:
        function = in_numpy(arguments, expr, special)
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


def compile_equations(
    equations: Sequence[Equation],
    arguments: Sequence[Quantity],
    outputs: Sequence[Quantity],
    kernels: Mapping[str, Any],
) -> Callable[..., list[Floats]]:
    """A function from the arguments' arrays to the outputs'. Equations for the same tensor add up."""
    needed, steps = set(outputs), []
    for whole, shares in groupby(reversed(equations), key=lambda equation: equation.left.entry()):
        if whole in needed:
            steps.append((variable(whole), _sum_of(list(shares), needed)))
    helpers = {name: getattr(arrays, name) for name in arrays.__all__}
    return sympy.lambdify(
        list(map(variable, arguments)),
        list(map(variable, outputs)),
        modules=[{**helpers, **kernels, "erf": _ERF}, vars(np)],
        printer=ChainPrinter({"fully_qualified_modules": False}),
        cse=lambda result: (steps[::-1], result),
        docstring_limit=0,
    )


def _sum_of(shares: list[Equation], needed: set[Quantity]) -> Expr:
    """`needed` are the tensors that are read later. Those that the shares read are added to it."""
    terms = []
    for share in shares:
        read = entries_in(share.written)
        activated = [q for own in share.written.atoms(Applied, Component) for q in entries_in(own)]
        spent = {q: Spent(q) for q in activated if q.role == Role.PRE and q.entry() not in needed}
        terms.append(Share(share.left, share.written.xreplace(spent)))
        needed.update(q.entry() for q in read)
        needed.update(
            q.entry().as_role(role) for q in read if q.role == Role.SLOPE for role in (Role.PRE, Role.UNIT)
        )
    return sympy.Add(*terms, evaluate=False)


def forward_equations(links: Sequence[Link]) -> list[Equation]:
    return [equation for link in links for equation in link.equations]


def activation_kernels(links: Sequence[Link]) -> dict[str, Kernel]:
    return {f"activation{link.out.layer}": kernel_of(link.activation) for link in links if link.activation}


def compile_links(
    links: Sequence[Link],
    equations: Sequence[Equation],
    inputs: Sequence[Quantity],
    outputs: Sequence[Quantity],
    kernels: Mapping[str, Any] = {},
) -> Callable[..., list[Floats]]:
    """A function of the `inputs` and the parameters. What else the links are given comes by `keywords`."""
    given = [whole for link in links for whole in link.given]
    arguments = [*inputs, *parameters_of(links), *given]
    function = compile_equations(equations, arguments, outputs, {**activation_kernels(links), **kernels})
    return partial(function, **keywords(kept_values(links)))


def kept_values(links: Sequence[Link]) -> dict[Quantity, Floats]:
    return {q: link.layer.kept[q.role].floats for link in links for q in link.given if q.role in KEPT}


def keywords(values: Mapping[Quantity, Any]) -> dict[str, Any]:
    return {str(variable(q)): own for q, own in values.items()}


def compile_chain(links: Sequence[Link], outputs: Sequence[Quantity]) -> Callable[..., list[Floats]]:
    """A function of the inputs, with the examples along their last axis, and then of the parameters."""
    return compile_links(links, forward_equations(links), [links[0].source], outputs)


def examples_last(rows: Floats, shape: Shape) -> Floats:
    """From a flat row for each example."""
    return rows.T.reshape(*shape, len(rows))


def parameters(net: Network) -> list[Floats]:
    require_numbers(net)
    return [numbers.floats for layer in layers_of(net) for numbers in layer.values.values()]


def as_batch(x: Any, shape: int | Shape, what: str = "input") -> tuple[Floats, bool]:
    """`x` as a flat row for each example in float64, and whether it was one example."""
    shape = (shape,) if isinstance(shape, int) else shape
    size = math.prod(shape)
    try:
        given = np.asarray(x)
        if given.dtype.kind not in "biufO" or (
            given.dtype.kind == "O" and any(v is None for v in given.flat)
        ):
            raise TypeError
        values = given.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise SymnetError(f"the {what} is {brief(x)}. Give real numbers, in rows of equal length.") from None
    if len(shape) > 1:
        return _shaped_batch(values, shape, what)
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


def _shaped_batch(values: Floats, shape: Shape, what: str) -> tuple[Floats, bool]:
    flat = (math.prod(shape),)
    single = values.shape in (shape, flat)
    if not single and values.shape[1:] not in (shape, flat):
        raise SymnetError(
            f"the {what} has shape {values.shape}, but the network needs {shape} for one example, "
            f"or (examples, {str(shape)[1:]} for a batch."
        )
    return values.reshape(-1, *flat), single


class Compiled:
    """The network's equations as a NumPy function, in float64.

    (examples, inputs) gives (examples, outputs), and one example (inputs,) gives (outputs,). With one
    input, a 1-D array is a batch and a scalar is one example. Examples that have a shape keep it.
    """

    def __init__(self, net: Network) -> None:
        links = chain(net)
        self._net, self._sizes, self._shapes = net, net.sizes, net.shapes
        self._function = compile_chain(links, [links[-1].out])
        self._block = max(16, min(_BLOCK, _BLOCK_VALUES // max(self._sizes[1:])))
        if len(net.shapes[0]) > 1:
            wholes = (q for link in links for q in (*link.between, link.out) if q.role not in SHARED)
            self._block = max(8, _SHAPED_VALUES // max(math.prod(q.dims) for q in wholes))

    def __call__(self, x: Any, *, weights: Any = None, biases: Any = None) -> Floats:
        own = weights is None and biases is None
        values = parameters(self._net if own else self._replaced(weights, biases))
        batch, single = as_batch(x, self._shapes[0])
        result = np.empty((len(batch), self._sizes[-1]))
        for start in range(0, len(batch), self._block):
            rows = slice(start, start + self._block)
            (outputs,) = self._function(examples_last(batch[rows], self._shapes[0]), *values)
            result[rows] = outputs.reshape(self._sizes[-1], -1).T
        result = result.reshape(len(batch), *self._shapes[-1])
        return result[0] if single else result

    def _replaced(self, weights: Any, biases: Any) -> Network:
        other = changed(self._net, weights=weights, biases=biases)
        for k, (own, new) in enumerate(zip(layers_of(self._net), layers_of(other), strict=True), 1):
            if own.has_bias != new.has_bias:
                need = "has a bias. Give its values" if own.has_bias else "has no bias. Give None for it"
                raise SymnetError(f"layer {k} {need} in biases.")
        return other
