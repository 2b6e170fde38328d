"""Computing with a network: compiled, and worked through."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symnet.api.results import Excerpt, Explained, Printable
from symnet.api.selection import Wanted, selected_lines, warn_of_carrying
from symnet.checking.passes import checked_forward, result_in, values_in
from symnet.checking.warrant import NOTHING
from symnet.derive.exact import Sheet, exact_pass
from symnet.documents.blocks import fixed, line
from symnet.documents.explain import remarks
from symnet.documents.explain.passes import CARRIED, as_printed, worked_forward
from symnet.documents.subject import Subject
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, choose, whole
from symnet.model.labels import classes_of
from symnet.model.losses import step_layer
from symnet.model.network import Network, layers_of, one_input, require_numbers
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled, as_batch
from symnet.typeset.display import MAX_UNITS
from symnet.typeset.forms import notation_for
from symnet.typeset.guards import TooManyDigits
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.rounding import significant
from symnet.typeset.tree import Line, row

_EXACT_ROWS_BUDGET = 100_000  # rows × (parameters + 100 × units)


def subject(net: Network, notation: Any, digits: int = DEFAULT_DIGITS, max_units: int = MAX_UNITS) -> Subject:
    layers_of(net)
    return Subject(
        net, notation_for(net, notation), whole(digits, "digits", 1, 30), whole(max_units, "max_units", 3, 64)
    )


def is_mean(reduction: str) -> bool:
    return choose(reduction, ["sum", "mean"], "reduction") == "mean"


def exact_rows(values: Any, width: int | None, what: str) -> Numbers:
    """A row for each example, with fractions kept. A width of None is whatever the rows have."""
    cells = None if isinstance(values, Numbers) else np.asarray(values, dtype=object)
    truths = cells is not None and all(isinstance(cell, bool | np.bool_) for cell in cells.flat)
    numbers = Numbers.of(np.asarray(values, dtype=float) if truths else values, f"the {what}s")
    floats = numbers.floats
    rows, _ = as_batch(floats, width or (floats.shape[-1] if floats.ndim > 1 else 1), what)
    if not rows.size:
        raise SymnetError(f"there are no {what}s. Give at least one example.")
    at = {
        old: tuple(
            map(int, np.unravel_index(np.ravel_multi_index(old, floats.shape) if old else 0, rows.shape))
        )
        for old in numbers.fractions
    }
    return Numbers(rows, {at[old]: value for old, value in numbers.fractions.items()})


def lambdify(net: Network) -> Compiled:
    """The network's equations compiled to NumPy: ``f(X)``, or ``f(X, weights=…, biases=…)``.

    >>> from symnet import load
    >>> lambdify(load("xor"))([[0, 0], [0, 1], [1, 1]]).ravel()
    array([0., 1., 0.])
    """
    return Compiled(net)


class Worked(Explained):
    """`output` has a SymPy number for each output: a Rational if it is exact, else a Float of 50 digits."""

    output: tuple[Any, ...]
    _sheet: Sheet
    _had_to_carry: bool

    def select(self, *, layer: Any = None, unit: Any = None) -> Printable:
        """The worked lines of a layer or a unit, as one display."""
        if self._had_to_carry:
            warn_of_carrying()
        return Excerpt([selected_lines(self._blocks(), Wanted.of(layer, unit))], self)


def evaluate(
    net: Network,
    input: Any,
    notation: PathLike | None = None,
    *,
    digits: int = DEFAULT_DIGITS,
    max_units: int = MAX_UNITS,
) -> Worked:
    """One input worked through exactly: each unit as formula, numbers and result.

    >>> from symnet import load
    >>> evaluate(load("perceptron"), [15, 43])
    x₁ = 15,   x₂ = 43
    <BLANKLINE>
    f = w₁ x₁ + w₂ x₂ + b = (−3.1)×15 + 0.9×43 + 2.5 = −5.3
    y = a[f] = a[−5.3] = 0
    """
    s = subject(net, notation, digits, max_units)
    x = one_input(input, net.shapes[0], "the input")
    sheet, had_to_carry = checked_forward(s.net, x, None), False
    try:
        blocks = worked_forward(s, sheet, s.links)
    except TooManyDigits:
        printed, x = as_printed(s, x)
        carried = checked_forward(printed.net, x, significant(s.digits))
        blocks = [*worked_forward(printed, carried, s.links), line(CARRIED)]
        had_to_carry = True
    result = Worked([*blocks, *remarks.letter(s)])
    result._had_to_carry = had_to_carry
    result.output, result._sheet = tuple(values_in(sheet, s.links[-1].out).flat), sheet
    return result


def output_line(net: Network, worked: Worked, notation: Any, digits: int) -> Explained:
    """The result alone, with every output."""
    s = subject(net, notation, digits)
    output = s.links[-1].out
    entries = (output.entry(*(i + 1 for i in at)) for at in np.ndindex(*output.dims))
    stated = [s.equals(q, result_in(worked._sheet, q)) for q in entries]
    lines = [Line(own.items[0], row(*own.items[1:])) for own in stated]
    return Explained([fixed(lines, sum((own.warrant for own in stated), NOTHING))])


def outputs_of(net: Network, rows: Numbers) -> list[list[float]]:
    """Exact, then rounded once; in float64 only where that is too slow and there is no jump to fall off."""
    require_numbers(net)
    if (
        len(rows.floats) > 1
        and len(rows.floats) * (net.parameter_count + 100 * sum(net.sizes[1:])) > _EXACT_ROWS_BUDGET
        and not step_layer(net)
    ):
        return Compiled(net)(rows.floats).tolist()
    inputs = (
        Numbers.of([rows.exact(e, j) for j in range(net.sizes[0])], "the input")
        for e in range(len(rows.floats))
    )
    found: list[list[Fraction]] = [
        exact_pass(net, x)[Role.UNIT, len(net.sizes) - 1].values.ravel().tolist() for x in inputs
    ]
    return [list(map(float, row)) for row in found]


def classes_named(net: Network, outputs: Sequence[Sequence[float]]) -> list[str] | None:
    """The class that each row of outputs predicts, if the network has names for its classes."""
    names, last = classes_of(net), net.activations[-1].name
    target = None if net.target is None else net.target.tolist()
    is_one_hot = target is None or sorted(target) == [0] * (len(target) - 1) + [1]
    if names is None or not (net.class_names or last == "softmax" or is_one_hot):
        return None
    if net.sizes[-1] == 1:
        return [names[value > (0 if last == "tanh" else 0.5)] for (value,) in outputs]
    return [names[int(np.argmax(row))] for row in outputs]
