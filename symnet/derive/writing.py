"""Writing a statement out: every `Repeated` becomes its arguments, or the first few, dots and the last."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby, product
from typing import Any

import sympy
from sympy import Expr

from symnet.derive.reach import reach_of
from symnet.model.network import Network, layers_of
from symnet.model.nodes import (
    Among,
    AtMost,
    Dots,
    Factors,
    Kronecker,
    Largest,
    Lowest,
    Node,
    Quantity,
    Repeated,
    Statement,
    Terms,
)
from symnet.model.roles import KEPT, PARAMETERS
from symnet.model.tensors import position, with_indices

Lookup = Callable[[Quantity], Expr]  # a quantity's number, or the quantity itself


def shown(size: Any, limit: int | None) -> list[Any]:
    """The indices to print, with None for the dots. There are never more than `limit` items.

    >>> shown(3, 8), shown(128, 8), shown(4, 3)
    ([1, 2, 3], [1, 2, None, 128], [1, None, 4])
    """
    if isinstance(size, int | sympy.Integer):
        size = int(size)
        if limit is None or size <= limit:
            return list(range(1, size + 1))
    return [1, None, size] if limit == 3 else [1, 2, None, size]


def written_out(expr: Expr, limit: int | None, at: Mapping[Expr, Any]) -> Expr:
    """`expr` with its indices set as in `at`. A term that reads outside its tensor is left out."""
    if isinstance(expr, Quantity):
        return expr.entry(*(position(i, at) for i in expr.at)) if expr.at else expr
    if not isinstance(expr, Node):
        return sympy.sympify(position(expr, at)) if at and expr.free_symbols & set(at) else expr
    if isinstance(expr, Largest):
        return Largest(*(item for arg in expr.args for item in _items(arg, limit, at)))
    args = [written for arg in expr.args for written in _arguments(arg, limit, at)]
    if isinstance(expr, Terms):
        args = _without_zero_terms(args) or [sympy.S.Zero]
    elif isinstance(expr, Factors):
        args = [arg for arg in args if not _is_always(1, arg)]
    elif isinstance(expr, Among) and isinstance(args[0], AtMost) and all(i.is_Integer for i in args[0].args):
        return args[1] if args[0].args[0] <= args[0].args[1] else Lowest()
    return type(expr)(*args)


def _items(arg: Expr, limit: int | None, at: Mapping[Expr, Any]) -> Iterator[Expr]:
    """Of a maximum. Padding keeps its place among them."""
    if isinstance(arg, Repeated):
        index, size, body = arg.args
        for i in shown(size, limit):
            yield from [Dots()] if i is None else _items(body, limit, {**at, index: i})
    else:
        item = written_out(arg, limit, at)
        yield Lowest() if isinstance(item, Quantity) and is_outside(item) else item


def _arguments(arg: Expr, limit: int | None, at: Mapping[Expr, Any]) -> Iterator[Expr]:
    if not isinstance(arg, Repeated):
        yield written_out(arg, limit, at)
        return
    index, _, body = arg.args
    first, last = reach_of(arg, at)
    for i in shown(last - first + 1, limit):
        yield from [Dots()] if i is None else _arguments(body, limit, {**at, index: first + i - 1})


def _without_zero_terms(terms: list[Expr]) -> list[Expr]:
    kept = [term for term in terms if not _is_always(0, term)]
    if all(isinstance(term, Dots) for term in kept):
        return []
    return [term for term, _ in groupby(kept)] if Dots() in kept else kept


def _is_always(value: int, expr: Expr) -> bool:
    """Whether the indices alone make it 0, or 1."""
    if isinstance(expr, Kronecker) and all(arg.is_Integer for arg in expr.args):
        return int(expr.args[0] == expr.args[1]) == value
    if isinstance(expr, Factors):
        return value == 0 and any(_is_always(0, factor) for factor in expr.args)
    return value == 0 and isinstance(expr, Quantity) and is_outside(expr)


def is_outside(entry: Quantity) -> bool:
    places = zip(entry.at, entry.dims, strict=False)
    return any(isinstance(i, int) and (i < 1 or (isinstance(n, int) and i > n)) for i, n in places)


def printed_terms(expr: Expr, limit: int | None) -> int:
    """How many quantities `written_out` would give, without making them."""
    if isinstance(expr, Repeated):
        _, size, body = expr.args
        n = int(size) if limit is None and size.is_Integer else sum(i is not None for i in shown(size, limit))
        return n * printed_terms(body, limit)
    return 1 if isinstance(expr, Quantity) else sum(printed_terms(arg, limit) for arg in expr.args)


def instances(statement: Statement, limit: int | None) -> Iterator[Mapping[Expr, Any] | None]:
    """The index setting of each printed line of a statement, with None for the dots."""
    ranges = statement.ranges if statement.listed else {}
    settings = product(*(shown(size, limit) for size in ranges.values()))
    for gap, run in groupby(settings, key=lambda values: None in values):
        yield from [None] if gap else (dict(zip(ranges, values, strict=True)) for values in run)


def parameter_values(net: Network) -> Lookup:
    """Puts the network's numbers in place of its single weights and biases, and of what it has kept."""
    layers = layers_of(net)

    def value(q: Quantity) -> Expr:
        if is_outside(q):
            return sympy.S.Zero
        is_held = q.role in PARAMETERS or q.role in KEPT
        if not is_held or not q.at or not all(isinstance(i, int) for i in q.at):
            return q
        numbers = layers[q.layer - 1].numbers(q.role)
        return q if numbers is None else sympy.Rational(numbers.exact(*(i - 1 for i in q.at)))

    return value


def with_index(expr: Expr, index: Expr, value: int) -> Expr:
    """`expr` with one free index set, and nothing written out."""
    return with_indices(expr, {index: value})
