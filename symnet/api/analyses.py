"""The derivations of the lecture, for a lecturer's own network or data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, overload

import sympy

from symnet.api.equations import equations
from symnet.api.numbers import exact_rows, subject
from symnet.api.results import Explained
from symnet.derive import regression
from symnet.derive.counts import regions
from symnet.derive.perceptron import labels_of
from symnet.derive.pieces import Piece, clipped, pieces_of
from symnet.derive.separability import decide
from symnet.documents.blocks import line
from symnet.documents.explain import functions, matrices, perceptrons
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, brief, choose, count, place, whole
from symnet.model.network import (
    Network,
    has_numbers,
    is_dense_chain,
    require_dense_chain,
    require_numbers,
)
from symnet.model.numbers import Floats, Numbers, exact
from symnet.numeric.datasets import points
from symnet.typeset.numbers import DEFAULT_DIGITS

Notation = PathLike | None
MAX_INTERPOLATING_UNITS = 2_000


def checked_interval(interval: Any) -> tuple[Fraction, Fraction]:
    with place("interval"):
        ends = [exact(end) for end in interval] if isinstance(interval, list | tuple) else []
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise SymnetError(f"{brief(interval)} will not do. Give the lower end, then the upper: (0, 1).")
    return ends[0], ends[1]


def paired_rows(x: Any, y: Any, inputs: int | None = None) -> tuple[Numbers, Numbers]:
    rows, targets = exact_rows(x, inputs, "input"), exact_rows(y, 1, "target")
    if len(rows.floats) != len(targets.floats):
        raise SymnetError(
            f"there are {count(len(rows.floats), 'input row')} and {count(len(targets.floats), 'target')}. "
            "Give one target for each."
        )
    return rows, targets


class Boundary(Explained):
    """`kind` is "point", "line", "vertical line", "plane", "hyperplane" or "none". The boundary is
    ``lhs = rhs`` in ordinary SymPy, and `side` is where class 1 lies: "above", "below", "left" or "right"."""

    kind: str
    lhs: Any
    rhs: Any
    side: str | None


def boundary(
    net: Network, notation: Notation = None, *, values: bool | None = None, digits: int = DEFAULT_DIGITS
) -> Boundary:
    """Where a single unit's weighted sum is zero, solved for its last input; with numbers if it has them.

    >>> print(boundary(Network([2, 1], ["step"], [[[1, -2]]], [[3]])))
    x₁ − 2 x₂ + 3 = 0
    <BLANKLINE>
    x₂ = 0.5 x₁ + 1.5
    <BLANKLINE>
    This is a line. Since w₂ < 0, class 1 lies below it.
    """
    require_dense_chain(net, "a boundary in closed form")
    s = subject(net, notation, digits)
    values = has_numbers(net) if values is None else values
    if values:
        require_numbers(net)
    solved = perceptrons.solved_boundary(s, values)
    result, convert = (
        Boundary(perceptrons.boundary_blocks(s, solved, values)),
        equations(net, notation=notation)._converter(indexed=False).convert,
    )
    result.kind, result.side = solved.shape(net.sizes[0]), perceptrons.side_of(solved, net.sizes[0])
    result.lhs, result.rhs = (
        (None, None) if solved.variable is None else (convert(solved.variable), convert(solved.right_side()))
    )
    return result


class Separability(Explained):
    """True if the classes can be separated. Then `network` is a perceptron that does it. If not, `witness`
    maps points (from 0) to how often their inequalities are added to reach a contradiction."""

    separable: bool
    network: Network | None
    witness: dict[int, int]

    def __bool__(self) -> bool:
        return self.separable


def separable(x: Any, y: Any, notation: Notation = None) -> Separability:
    """Whether a line, plane or hyperplane separates points labelled 0 and 1. The answer is exact.

    >>> bool(separable(*dataset("or"))), bool(separable(*dataset("xor")))
    (True, False)
    """
    rows, targets = paired_rows(x, y)
    labels = labels_of(targets)
    verdict = decide(rows, labels)
    result = Separability(
        perceptrons.separability_blocks(
            subject(Network([rows.floats.shape[1], 1], ["step"]), notation), rows, labels, verdict
        )
    )
    result.separable, result.witness = verdict.line is not None, verdict.multipliers
    result.network = None if verdict.line is None else perceptrons.line_network(verdict.line)
    return result


class Derived(Explained):
    """A derivation, and the `network` that it arrives at (None without numbers)."""

    network: Network | None


def least_squares(x: Any, y: Any, notation: Notation = None, *, digits: int = DEFAULT_DIGITS) -> Derived:
    """The linear unit with the least squared error, solved exactly from its normal equations."""
    rows, targets = paired_rows(x, y)
    fit = regression.least_squares(rows, targets)
    result = Derived(perceptrons.fit_blocks(subject(fit.network, notation, digits), fit, rows, targets))
    result.network = fit.network
    return result


def collapse(net: Network, notation: Notation = None, *, digits: int = DEFAULT_DIGITS) -> Derived:
    """The single layer that the network becomes without its hidden activations."""
    require_dense_chain(net, "collapsing")
    blocks, single = matrices.collapse_blocks(subject(net, notation, digits))
    result = Derived([line("results.collapse.opening"), *blocks])
    result.network = single
    return result


class Product(Explained):
    """`value` is the product, an exact SymPy matrix."""

    value: sympy.ImmutableMatrix


def matrix_product(a: Any, b: Any, *, digits: int = DEFAULT_DIGITS) -> Product:
    """A B, worked cell by cell. If the dimensions do not fit, the error says which product does exist."""
    factors = Numbers.of(a, "A"), Numbers.of(b, "B")
    for name, factor in zip("AB", factors, strict=True):
        if factor.floats.ndim != 2 or not factor.floats.size:
            raise SymnetError(
                f"{name} is not a matrix. Give a list of rows: [[1, 2]] is a row, and [[1], [2]] a column."
            )
    s, found = subject(Network([1, 1]), None, digits), matrices.multiplied(*factors)
    result = Product(matrices.product_blocks(s, *factors, found))
    result.value = found[2]
    return result


def conventions(net: Network, notation: Notation = None) -> Explained:
    """The first layer with its inputs as a column, and as a row."""
    require_dense_chain(net, "the comparison of rows and columns")
    return Explained(matrices.convention_blocks(subject(net, notation)))


def listing(net: Network, vectors: str = "row") -> str:
    """A NumPy script that defines ``forward(x)``, with the network's weights or else drawn ones."""
    require_dense_chain(net, "a listing")
    rows = choose(vectors, ["row", "column"], "vectors") == "row"
    return matrices.checked_listing(net, rows, with_weights=True).text + "\n"


class Pieces(Explained, Sequence[Piece]):
    """The linear pieces from left to right. It prints as one formula in cases."""

    _pieces: list[Piece]

    def __len__(self) -> int:
        return len(self._pieces)

    @overload
    def __getitem__(self, position: int) -> Piece: ...
    @overload
    def __getitem__(self, position: slice) -> list[Piece]: ...
    def __getitem__(self, position: int | slice) -> Piece | list[Piece]:
        return self._pieces[position]


def pieces(
    net: Network,
    notation: Notation = None,
    *,
    interval: Any = None,
    output: int | None = None,
    digits: int = DEFAULT_DIGITS,
) -> Pieces:
    """The exact formula of a one-input ReLU network of any depth. Neighbours on one line are merged.

    Each piece has `start`, `end`, `slope` and `intercept`, as fractions; the outer ends are infinite,
    unless `interval` cuts them. With several outputs, `output` picks one, from 1.
    """
    require_dense_chain(net, "a formula in pieces")
    s = subject(net, notation, digits)
    which = whole(1 if output is None and net.sizes[-1] == 1 else output, "output", 1, net.sizes[-1])
    found = pieces_of(net, which)
    found = found if interval is None else clipped(found, *checked_interval(interval))
    result = Pieces([functions.pieces_block(s, found, which)])
    result._pieces = found
    return result


class Interpolation(Explained):
    """`error` is the largest distance between the `network` and the function, measured on a fine grid."""

    network: Network
    error: float


def interpolate(
    function: Callable[[float], Any], units: int, interval: Any = (0, 1), notation: Notation = None
) -> Interpolation:
    """The 1-`units`-1 ReLU network that meets `function` at equally spaced points of `interval`."""
    units, ends = whole(units, "units", 1, MAX_INTERPOLATING_UNITS), checked_interval(interval)
    net, error = fit = functions.interpolation(function, units, *ends)
    s = subject(net, notation)
    size = replace(s, digits=2).cell(functions.largest_error(function, fit, *ends))
    result = Interpolation([s.form("scalar", values=True), line("results.fit.largest_error", error=size)])
    result.network, result.error = net, error
    return result


class Counts(Explained):
    """`regions` is the most linear regions for one input or one hidden layer, else a number that the
    network can reach; None where no formula holds."""

    parameters: int
    regions: int | None


def counts(net: Network, notation: Notation = None) -> Counts:
    """A table of shapes and parameters, and the number of linear regions of a ReLU network."""
    result, found = (
        Counts(functions.count_blocks(subject(net, notation))),
        is_dense_chain(net) and regions(net),
    )
    result.parameters, result.regions = net.parameter_count, found[0] if found else None
    return result


def dataset(name: str, seed: int = 0) -> tuple[Floats, Floats]:
    """Synthetic inputs and targets, a row each: and, or, xor, pets, circles, spirals, line or wave."""
    data = points(name, seed)
    return data.x, data.y
