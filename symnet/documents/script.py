"""The student's ``verify.py``. Names in it are generated; no text of the user's is code."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import sympy
from sympy import Expr
from sympy.printing.numpy import NumPyPrinter
from sympy.printing.str import StrPrinter

from symnet.derive.slopes import SIGMOID, derivative, in_cases, textbook_shape
from symnet.documents import templates
from symnet.formats.words import as_shipped
from symnet.model.activations import Activation, Z, is_joint, is_linear, kind_of
from symnet.model.errors import SymnetError
from symnet.model.losses import LOSSES, Loss, as_seen_by
from symnet.model.network import Network, completed, has_numbers, layers_of, shape_name
from symnet.model.numbers import Floats, Numbers
from symnet.numeric.listing import (
    INLINE_PARAMETERS,
    WEIGHTS_FILE,
    function_names,
    numpy_function,
    weights_file,
)
from symnet.numeric.record import Outputs, recorded_gradients, recorded_outputs
from symnet.numeric.verification import why_no_gradients

_LINE = 100
_MOST_UNITS = 12  # of a layer, to be added up exactly


class _SympyPrinter(StrPrinter):
    def _print_Rational(self, number: Expr) -> str:
        return f"Rational({number.p}, {number.q})"


class _NumpyPrinter(NumPyPrinter):
    def _print_Piecewise(self, expr: Expr) -> str:
        source = "np.nan"
        for case, condition in reversed(expr.args):
            if condition is sympy.true:
                source = self._print(case)
            else:
                source = f"np.where({self._print(condition)}, {self._print(case)}, {source})"
        return source

    def _print_Relational(self, expr: Expr) -> str:
        return f"{self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)}"

    def _print_And(self, expr: Expr) -> str:
        return " & ".join(f"({self._print(part)})" for part in expr.args)

    def _print_Or(self, expr: Expr) -> str:
        return " | ".join(f"({self._print(part)})" for part in expr.args)


def _sympy_source(expr: Expr) -> str:
    """Every name in it is z, or SymPy's."""
    return re.sub(r"\b(?!z\b|True\b|False\b)(?=[A-Za-z])", "sp.", _SympyPrinter().doprint(expr))


def _numpy_source(expr: Expr) -> str | None:
    """None if NumPy lacks one of its functions."""
    try:
        source = str(_NumpyPrinter({"strict": True}).doprint(expr))
    except NotImplementedError:
        return None
    return re.sub(r"\b(math\.\w+)\(", r"np.vectorize(\1)(", source).replace("numpy.", "np.")


def _through_sympy(expr: Expr) -> str:
    return f"np.array([float({_sympy_source(expr)}) for z in map(sp.Float, z)])"


def _definition(activation: Activation) -> Expr:
    """Refused if it holds a name that its author chose."""
    definition = activation(Z).doit()
    functions = {type(call) for call in definition.atoms(sympy.Function)}
    foreign = any(getattr(sympy, function.__name__, None) is not function for function in functions)
    if foreign or definition.atoms(sympy.Symbol) - {Z}:
        raise SymnetError(
            f"verify.py cannot spell out '{activation.name}'. Write it with SymPy's own functions of z."
        )
    return definition


def _function(head: str, *body: str) -> str:
    return "\n    ".join([f"def {head}:", *body])


def forward_function(name: str, activation: Activation) -> str:
    if kind_of(activation) is None:
        cases = in_cases(activation).doit()
        source = _numpy_source(cases) if cases.has(Z) else None
        return _function(f"{name}(z)", f"return {source or _through_sympy(cases)}")
    if activation.name == "gelu":  # 1 + erf would lose its digits below zero
        return _function(f"{name}(z)", "return z * np.vectorize(math.erfc)(-z / np.sqrt(2)) / 2")
    return numpy_function(name, activation)


def _backward_function(name: str, activation: Activation) -> str:
    head = f"{name}_backward(z, h, dh)"
    if is_joint(activation):
        return _function(head, "return h * (dh - h @ dh)  # each h depends on every z")
    if is_linear(activation):
        return _function(head, "return dh  # the slope is 1")
    shape = textbook_shape(activation).doit()
    slope = _numpy_source(shape) or _through_sympy(derivative(activation).doit())
    steps = ["s = 1 / (1 + np.exp(-z))"] if shape.has(SIGMOID) else []
    return _function(head, *steps, f"slope = {slope}", "return slope * dh")


def _exact_function(name: str, activation: Activation) -> str:
    if is_joint(activation):
        total = "total = sum(sp.N(sp.exp(z), 30) for z in zs)"
        return _function(f"{name}(zs)", total, "return [sp.exp(z) / total for z in zs]")
    if is_linear(activation):
        return _function(f"{name}(zs)", "return zs")
    return _function(f"{name}(zs)", f"return [{_sympy_source(_definition(activation))} for z in zs]")


def _bracketed(items: Iterable[str], brackets: str = "[]") -> str:
    return brackets[0] + ", ".join(items) + brackets[1]


def _table(name: str, entries: dict[Any, str]) -> str:
    """A dictionary, on one line if it fits."""
    items = [f"{key}: {value}" for key, value in entries.items()]
    one_line = f"{name} = {_bracketed(items, '{}')}"
    if len(one_line) <= _LINE:
        return one_line
    return "\n".join([f"{name} = {{", *(f"    {item}," for item in items), "}"])


def array_source(values: Floats, indent: int = 4) -> str:
    """A matrix too long for one line gets a line for each row."""
    if len(repr(values.tolist())) <= _LINE - 24:
        return f"np.array({values.tolist()})"
    if values.ndim == 1:
        rows = [", ".join(map(repr, values.tolist()))]
    else:
        rows = [f"{row}," for row in values.tolist()]
    margin = " " * (indent + 4)
    lines = [textwrap.fill(row, _LINE, initial_indent=margin, subsequent_indent=margin) for row in rows]
    return "\n".join(["np.array([", *lines, " " * indent + "])"])


def _parameters(net: Network) -> dict[str, str]:
    arrays = {}
    for k, layer in enumerate(layers_of(net), 1):
        assert layer.weights is not None
        arrays[f"W{k}"] = array_source(layer.weights.floats)
        arrays[f"b{k}"] = array_source(layer.bias.floats) if layer.bias else f"np.zeros({layer.units})"
    return arrays


def _forward_variables(net: Network, outputs: Outputs, stored: bool) -> dict[str, Any]:
    names = function_names(net)
    by_layer = {k: names[activation] for k, activation in enumerate(net.activations, 1)}
    return {
        "exact_functions": [_exact_function(f"{name}_exact", own) for own, name in names.items()],
        "exact_table": _table("EXACT", {k: f"{name}_exact" for k, name in by_layer.items()}),
        "forward_functions": [forward_function(name, own) for own, name in names.items()],
        "forward_table": _table("ACTIVATIONS", by_layer),
        "parameters": {} if stored else _parameters(net),
        "depth": len(by_layer),
        "pairs": list(zip(outputs.x.tolist(), outputs.y.tolist(), strict=True)),
        "steady": outputs.steady,
        "example": 0,
    }


def _backward_variables(net: Network, loss: Loss | None, outputs: Outputs, seed: int) -> dict[str, Any]:
    if why_no_gradients(net):
        # Not the reason itself, which may quote the user's name for an activation.
        return {"no_gradients": "an activation has no useful slope", "backward_functions": []}
    loss = loss or LOSSES["cross_entropy" if is_joint(net.activations[-1]) else "half_squared"]
    recorded = recorded_gradients(net, loss, outputs, seed)
    if recorded is None:
        return {"no_gradients": "rounding errors swamp them", "backward_functions": []}
    seen = as_seen_by(loss, net)
    cancels = loss.partner == seen.activations[-1].name
    with_slopes = dict(enumerate(net.activations[:-1] if cancels else net.activations, 1))
    names = function_names(net)
    return {
        "no_gradients": None,
        "loss": loss.name,
        "loss_words": as_shipped(f"common.losses.{loss.name}"),
        "scores": seen is not net,
        "cancels": cancels,
        "backward_functions": [
            _backward_function(names[own], own) for own in dict.fromkeys(with_slopes.values())
        ],
        "backward_table": _table("BACKWARD", {k: f"{names[own]}_backward" for k, own in with_slopes.items()}),
        "example": recorded.example,
        "target": recorded.target.tolist(),
        "gradients": recorded.entries,
    }


def _literal(numbers: Numbers, *row: int) -> str:
    """Nested lists, with fractions kept."""
    if numbers.floats.ndim > len(row) + 1:
        return _bracketed(_literal(numbers, i) for i in range(len(numbers.floats)))
    cells = []
    for i, value in enumerate(numbers.floats[row].tolist()):
        fraction = numbers.fractions.get((*row, i))
        cells.append(f'sp.Rational("{fraction}")' if fraction else repr(value).removesuffix(".0"))
    return _bracketed(cells)


def _twice_defined(name: str, activation: Activation) -> str:
    if is_joint(activation):
        exact = _exact_function(f"{name}_sympy", activation)
    else:
        exact = _function(f"{name}_sympy(z)", f"return {_sympy_source(_definition(activation))}")
    return f"{exact}\n\n\n{forward_function(f'{name}_numpy', activation)}"


def _first_variables(net: Network, outputs: Outputs, stored: bool) -> dict[str, Any]:
    """What a lecturer's copy of the first template needs, which checks the forward pass only."""

    def held(key: str, numbers: Numbers) -> str:
        return f'data["{key}"]' if stored else _literal(numbers)

    names, layers = function_names(net), []
    for k, layer in enumerate(layers_of(net), 1):
        assert layer.weights is not None
        name, bias = names[layer.activation], layer.bias or Numbers(np.zeros(layer.units))
        layers.append(f"{held(f'W{k}', layer.weights)}, {held(f'b{k}', bias)}, {name}_sympy, {name}_numpy")
    return {
        "activations": [_twice_defined(name, activation) for activation, name in names.items()],
        "layers": layers,
        "inputs": held("inputs", Numbers(outputs.x)),
        "outputs": held("outputs", Numbers(outputs.y)),
    }


def script_files(given: Network, seed: int, own: Path | None, loss: Loss | None = None) -> dict[str, bytes]:
    """Without a `loss`, it is the cross-entropy behind a softmax, and else the halved squared error."""
    net = completed(given, seed)
    outputs = recorded_outputs(net, seed)
    stored = net.parameter_count > INLINE_PARAMETERS
    variables = {
        "shape": shape_name(net),
        "drawn": not has_numbers(given),
        "stored": stored,
        "most_units": _MOST_UNITS,
        **_forward_variables(net, outputs, stored),
        **_backward_variables(net, loss, outputs, seed),
        **_first_variables(net, outputs, stored),
    }
    files = {"verify.py": templates.fill(templates.find("verify.py.j2", own), variables).encode()}
    if stored:
        files[WEIGHTS_FILE] = weights_file(net, inputs=outputs.x, outputs=outputs.y)
    return files
