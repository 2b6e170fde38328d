"""NumPy listings that a student can read and run, generated from the chain of equations."""

import io
import textwrap
from collections.abc import Iterable

import numpy as np
import sympy
from sympy.printing.numpy import NumPyPrinter

from symnet.derive.chain import chain
from symnet.formats.words import phrase
from symnet.model.activations import Activation, Z, is_linear, kind_of, settings
from symnet.model.errors import SymnetError
from symnet.model.network import Network, has_numbers, layers_of
from symnet.model.numbers import Floats, Numbers

WEIGHTS_FILE = "weights.npz"
INLINE_PARAMETERS = 120  # a document's scripts read more than these from that file
_LINE = 78


def function_names(net: Network) -> dict[Activation, str]:
    """A Python name for each activation: its own if it is built in and there is one of its kind."""
    used = list(dict.fromkeys(net.activations))
    plain = [a for a in used if kind_of(a) and sum(other.name == a.name for other in used) == 1]
    return {a: a.name if a in plain else f"activation{n}" for n, a in enumerate(used, 1)}


def numpy_function(name: str, activation: Activation) -> str:
    *steps, result = _numpy_source(activation).splitlines()
    return "\n    ".join([f"def {name}(z):", *steps, f"return {result}"])


def _numpy_source(activation: Activation) -> str:
    if kind := kind_of(activation):
        return kind.listing.format(
            *(repr(float(value)).removesuffix(".0") for value in settings(activation).values())
        )
    try:
        source = str(
            NumPyPrinter({"strict": True}).doprint(
                activation(Z).rewrite(sympy.Max, sympy.Min, sympy.Piecewise)
            )
        )
    except NotImplementedError:
        raise SymnetError(
            f"NumPy has no function for '{activation.name}', so there is no listing. "
            "Write it with elementary functions."
        ) from None
    for name in ("erfc", "erf", "gamma", "lgamma"):
        source = source.replace(f"math.{name}(", f"np.vectorize(math.{name})(")
    return source.replace("numpy.", "np.")


def _array(name: str, numbers: Numbers, transposed: bool = False) -> str:
    cells = np.empty(numbers.floats.shape, dtype=object)
    for at, value in np.ndenumerate(numbers.spelled()):
        cells[at] = str(numbers.fractions.get(at) or repr(float(value)).removesuffix(".0"))
    opening = f"{name} = np.float32(" if numbers.single else f"{name} = np.array("
    if cells.ndim == 1:
        return f"{opening}{_row(cells, len(opening))})"
    rows = [_row(row, len(opening) + 1) for row in (cells.T if transposed else cells)]
    one_line = f"{opening}[{', '.join(rows)}])"
    if len(one_line) <= _LINE:
        return one_line
    return opening + "[" + f",\n{' ' * (len(opening) + 1)}".join(rows) + "])"


def _row(cells: Iterable[str], indent: int) -> str:
    lines = textwrap.wrap(
        ", ".join(cells), _LINE - indent - 2, break_on_hyphens=False, break_long_words=False
    )
    return "[" + f"\n{' ' * (indent + 1)}".join(lines) + "]"


def weights_file(net: Network, **more: Floats) -> bytes:
    """W1, b1, W2 and so on, with a row for each unit. A layer without a bias gets zeros."""
    arrays = {}
    for k, layer in enumerate(layers_of(net), 1):
        assert layer.weights is not None
        arrays[f"W{k}"] = layer.weights.floats
        arrays[f"b{k}"] = layer.bias.floats if layer.bias else np.zeros(layer.units)
    np.savez(buffer := io.BytesIO(), **arrays, **more)  # type: ignore[arg-type]
    return buffer.getvalue()


def _own_weights(net: Network, rows: bool) -> list[str]:
    lines = []
    for k, layer in enumerate(layers_of(net), 1):
        assert layer.weights is not None
        lines.append(_array(f"W{k}", layer.weights, rows))
        lines += [_array(f"b{k}", layer.bias)] if layer.bias else []
    return lines


def _stored_weights(net: Network, rows: bool) -> list[str]:
    lines = [f'stored = np.load("{WEIGHTS_FILE}")']
    for k, layer in enumerate(layers_of(net), 1):
        lines.append(f'W{k} = stored["W{k}"]' + (".T" if rows else ""))
        lines += [f'b{k} = stored["b{k}"]'] if layer.has_bias else []
    return lines


def _drawn_weights(net: Network, rows: bool) -> list[str]:
    """The same draws as ``net.initialized(seed=0)``."""
    lines = ["rng = np.random.default_rng(0)"]
    for k, layer in enumerate(layers_of(net), 1):
        spread = f"0, {layer.sources} ** -0.5"
        lines.append(f"W{k} = rng.normal({spread}, ({layer.units}, {layer.sources})){'.T' * rows}")
        lines += [f"b{k} = rng.normal({spread}, {layer.units})"] * layer.has_bias
    return lines


def listing(net: Network, rows: bool, inline: bool) -> str:
    """A script that defines ``forward(x)``. With `rows`, x is a row (or a row per example); else a column.

    The network's numbers stand `inline`, or are read from `WEIGHTS_FILE`. If it has none, they are drawn.
    """
    if not has_numbers(net):
        weights = _drawn_weights(net, rows)
    else:
        weights = _own_weights(net, rows) if inline else _stored_weights(net, rows)
    names = {a: name for a, name in function_names(net).items() if not is_linear(a)}
    functions = [numpy_function(name, a) for a, name in names.items()]
    body, links = [], chain(net)
    for link in links:
        k = link.out.layer
        source, out = "x" if k == 1 else f"h{k - 1}", "y" if k == len(links) else f"h{k}"
        total = f"np.dot({source}, W{k})" if rows else f"np.dot(W{k}, {source})"
        if link.bias is not None:
            total += f" + b{k}"
        assert link.activation is not None
        height, width = (link.sources, link.units) if rows else (link.units, link.sources)
        shape = phrase("remarks.listing.shape", matrix=f"W{k}", rows=height, columns=width)  # on one line
        value = total if link.linear else f"{names[link.activation]}({total})"
        body.append((f"    {out} = {value}", f"# {shape}"))
    margin = max(len(code) for code, _ in body) + 2
    forward = "\n".join(
        ["def forward(x):", *(code.ljust(margin) + note for code, note in body), "    return y"]
    )
    imports = "import math\n" * any("math." in f for f in functions) + "import numpy as np"
    return "\n\n".join(
        [
            imports,
            "\n".join(weights),
            *functions,
            forward,
        ]
    )
