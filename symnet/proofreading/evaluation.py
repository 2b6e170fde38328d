"""The value of a formula."""

import math
import operator
from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import NamedTuple

from symnet.proofreading.definitions import Definition
from symnet.proofreading.functions import known
from symnet.proofreading.grids import Grid, entrywise, filled, matrix_product, single
from symnet.proofreading.printing import latex
from symnet.proofreading.quantities import Quantities
from symnet.proofreading.readings import Choice
from symnet.proofreading.scripts import COMPUTED
from symnet.proofreading.tape import Scalar
from symnet.proofreading.tree import Kind, Mismatch, Node, Symbol, Undecided, head, joined, symbols
from symnet.proofreading.world import DEEP_LAYERS, Indices, OutOfRange

MAX_WIDTH = 6  # a longer sum is taken as one of any length
_PRODUCTS_A_STEP = 10
_METHODS = {kind: f"_{kind.name.lower()}" for kind in Kind}
_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "=": operator.eq,
    r"\ne": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    r"\le": operator.le,
    r"\ge": operator.ge,
}


class Scope(NamedTuple):
    indices: Indices
    arguments: dict[tuple[object, ...], Grid]  # of the function whose body is being evaluated


Values = dict[tuple[object, ...], tuple[Node, Grid]]


def is_slope(node: Node) -> bool:
    function = head(node) if node.kind is Kind.CALL else None
    return bool(function and function.primes) or node.kind in (Kind.SUM, Kind.COMPARISON)


class Algebra(Quantities):
    """Everything but calls and derivatives, which `Calls` and `Calculus` add."""

    kept: Values | None = None  # while edits are tried, which leave most parts of a formula as they were

    def value(self, node: Node, scope: Scope) -> Grid:
        self.context.work.step()
        method: Callable[[Node, Scope], Grid] = getattr(self, _METHODS[node.kind])
        if self.kept is None or not node.parts or scope.arguments or self.unfinished:
            return method(node, scope)
        key = (id(node), self.is_forward, *scope.indices.items())
        if key not in self.kept:
            self.kept[key] = node, method(node, scope)  # with the node, so that no other gets its id
        return self.kept[key][1]

    def expand(self, definition: Definition, indices: Indices) -> Grid:
        return self.with_implied_sums(self.corrections.get(definition, definition.body), Scope(indices, {}))

    def loose_letters(self, node: Node, scope: Scope) -> list[str]:
        """The subscript letters that nothing gives a value."""
        lower = {slot.letter for symbol in symbols(node) for slot in symbol.lower}
        letters = (node.free_letters & lower) - scope.indices.keys() - self.context.fixed_letters
        return sorted(filter(self.naming.is_index, letters - self.naming.last_layers))

    def with_implied_sums(self, node: Node, scope: Scope) -> Grid:
        if Choice.IMPLIED_SUMS not in self.reading:
            try:
                return self.value(node, scope)
            except Mismatch:
                if self.loose_letters(node, scope):
                    self.takes(Choice.IMPLIED_SUMS)
                raise
        terms = []
        for term in node.parts if node.kind is Kind.SUM else (node,):
            letters = [slot.letter for symbol in symbols(term) for slot in symbol.lower]
            repeated = [
                Node(Kind.RANGE, text=n) for n in self.loose_letters(term, scope) if letters.count(n) > 1
            ]
            terms.append(Node(Kind.BIG_SUM, (term, *repeated)) if repeated else term)
        return self.value(joined(Kind.SUM, terms), scope)

    def constant(self, value: float) -> Grid:
        return single(self.tape.constant(float(value)))

    def mind_rows_and_columns(self, grids: list[Grid]) -> None:
        is_mixed = len({grid.rows > 1 for grid in grids if grid.rank == 1}) > 1
        if is_mixed and not self.is_forward and self.takes(Choice.EXACT_SHAPES):
            raise Mismatch("a row meets a column")

    def total(self, grids: list[Grid]) -> Grid:
        self.mind_rows_and_columns(grids)
        return entrywise(lambda *terms: self.tape.add(terms), grids) if grids else self.constant(0)

    def _number(self, node: Node, scope: Scope) -> Grid:
        return self.constant(float(node.text))

    def _opaque(self, node: Node, scope: Scope) -> Grid:
        raise Undecided(f"it has {node.text}")

    def _symbol(self, symbol: Symbol, scope: Scope) -> Grid:
        if not symbol.slots and symbol.key in scope.indices and not symbol.bold:
            return self.constant(scope.indices[symbol.key])
        if scope.arguments:
            if (whole := scope.arguments.get((symbol.key, symbol.upper, symbol.lower))) is not None:
                return whole
            if (whole := scope.arguments.get((symbol.key, symbol.upper, ()))) is not None:
                entry = whole.entry(self.address(symbol, scope.indices).lower) if self.width > 1 else whole
                if entry is None:
                    raise Undecided("a function's argument has no such entry")
                return entry
        if symbol.text == r"\pi" and not symbol.slots:
            return self.constant(math.pi)
        if not symbol.bold and (symbol.text in self.naming.counts or self._is_fixed(symbol)):
            return self.constant(self.width)
        if symbol.text == "I" and not symbol.slots and not self.candidates(symbol.key):
            return filled(
                self.width, self.width, lambda row, column: self.tape.constant(float(row == column))
            )
        address = self.address(symbol, scope.indices)
        if self._is_kronecker(symbol):
            return self.constant(len({*address.upper, *address.lower}) == 1)
        return self.quantity(symbol, address, symbol.rank)

    def _is_fixed(self, symbol: Symbol) -> bool:
        """Whether it is an index that the loss leaves open, as c or y_i for the right class."""
        letters = self.context.fixed_letters
        return bool(letters) and (COMPUTED + latex(symbol) if symbol.slots else symbol.key) in letters

    def _is_kronecker(self, symbol: Symbol) -> bool:
        if symbol.text != r"\delta" or len(symbol.slots) != 2 or symbol.brackets or symbol.bold:
            return False
        letters = {slot.letter for slot in symbol.slots}
        is_defined = any(
            len(each.target.lower) == len(symbol.lower) and len(each.target.slots) == 2
            for each in self.context.definitions.by_key.get(symbol.key, [])
        )
        return (
            not is_defined
            and not letters & self.naming.layer_letters
            and all(map(self.naming.is_index, letters))
        )

    def _sum(self, node: Node, scope: Scope) -> Grid:
        return self.total([self.value(part, scope) for part in node.parts])

    def _negative(self, node: Node, scope: Scope) -> Grid:
        return self.value(node.parts[0], scope).mapped(self.tape.negate)

    def _transpose(self, node: Node, scope: Scope) -> Grid:
        return self.value(node.parts[0], scope).transposed()

    def _fraction(self, node: Node, scope: Scope) -> Grid:
        return entrywise(self.tape.divide, [self.value(part, scope) for part in node.parts])

    def _power(self, node: Node, scope: Scope) -> Grid:
        base, exponent = (self.value(part, scope) for part in node.parts)
        if base.rank == 2 and exponent.entries[0].value < 0:
            raise Undecided("it has an inverse")
        return entrywise(self.tape.power, [base, exponent])

    def times(self, a: Grid, b: Grid, has_slope: bool = False) -> Grid:
        if len(a.entries) == len(b.entries) == 1:
            return single(self.tape.multiply(a.entries[0], b.entries[0]))
        if not a.rank or not b.rank:
            return entrywise(self.tape.multiply, [a, b])
        self.takes(Choice.ROW_VECTORS)
        self.context.work.step(len(a.entries) * b.columns // _PRODUCTS_A_STEP)
        if a.rank == 1 and a.shape == b.shape:
            if has_slope or not self.takes(Choice.DOT_PRODUCTS):
                return entrywise(self.tape.multiply, [a, b])
            return single(self.tape.add(list(map(self.tape.multiply, a.entries, b.entries))))
        if has_slope and a.shape == b.shape and self.takes(Choice.ELEMENTWISE_SLOPES):
            return entrywise(self.tape.multiply, [a, b])
        if a.columns != b.rows and (diagonal := a.diagonal() or b.diagonal()):  # the slopes of an activation
            return entrywise(self.tape.multiply, [diagonal, b if a.rank == 2 else a])
        return matrix_product(self.tape, a, b)

    def _product(self, node: Node, scope: Scope) -> Grid:
        result = self.value(node.parts[0], scope)
        for earlier, part in zip(node.parts, node.parts[1:], strict=False):
            factor = self.value(part, scope)
            result = self.times(result, factor, bool(factor.rank) and (is_slope(part) or is_slope(earlier)))
        return result

    def _elementwise(self, node: Node, scope: Scope) -> Grid:
        left, right = node.parts
        if Kind.PRODUCT in (left.kind, right.kind) and self.width > 1 and self.takes(Choice.LEFT_TO_RIGHT):
            if right.kind is Kind.PRODUCT:
                first = Node(Kind.ELEMENTWISE, (left, right.parts[0]))
                return self.value(Node(Kind.PRODUCT, (first, *right.parts[1:])), scope)
            last = Node(Kind.ELEMENTWISE, (left.parts[-1], right))
            return self.value(Node(Kind.PRODUCT, (*left.parts[:-1], last)), scope)
        factors = [self.value(left, scope), self.value(right, scope)]
        self.mind_rows_and_columns(factors)
        return entrywise(self.tape.multiply, factors)

    def _outer(self, node: Node, scope: Scope) -> Grid:
        a, b = (self.value(part, scope) for part in node.parts)
        if 2 in (a.rank, b.rank):
            raise Undecided("it has a Kronecker product")
        self.context.work.step(len(a.entries) * len(b.entries) // _PRODUCTS_A_STEP)
        return filled(
            len(a.entries), len(b.entries), lambda i, j: self.tape.multiply(a.entries[i], b.entries[j])
        )

    def _entry(self, node: Node, scope: Scope) -> Grid:
        content, indexed = node.parts
        assert isinstance(indexed, Symbol)
        whole = self.value(content, scope)
        entry = whole.entry(self.address(indexed, scope.indices).lower) if self.width > 1 else whole
        if entry is None:
            raise Undecided("a bracket has a subscript that is no index of it")
        return entry

    def _absolute(self, node: Node, scope: Scope) -> Grid:
        content = node.parts[0]
        if isinstance(content, Symbol) and content.text.startswith((r"\mathcal", *"BDS")):
            return self.constant(self.width)  # the size of a set
        value = self.value(content, scope)
        return self._norm(node, scope) if value.rank else single(known(self.tape, "abs", value.only))

    def _norm(self, node: Node, scope: Scope) -> Grid:
        entries = self.value(node.parts[0], scope).entries
        if node.text == "1":
            return single(self.tape.add([known(self.tape, "abs", entry) for entry in entries]))
        if node.text not in ("", "2", "F"):
            raise Undecided("it has an unusual norm")
        return single(known(self.tape, "sqrt", self.tape.add([self.tape.multiply(e, e) for e in entries])))

    def _comparison(self, node: Node, scope: Scope) -> Grid:
        relations = node.text.split()
        if not set(relations) <= _COMPARE.keys():
            raise Undecided("it has a set")

        def truth(*sides: Scalar) -> Scalar:
            pairs = zip(relations, sides, sides[1:], strict=False)
            holds = all(_COMPARE[relation](a.value, b.value) for relation, a, b in pairs)
            return self.tape.chosen(self.tape.constant(float(holds)), sides)

        is_of_indices = all(symbol.key in scope.indices or self._is_fixed(symbol) for symbol in symbols(node))
        if ("=" in relations or r"\ne" in relations) and not is_of_indices:
            raise Undecided("a condition is not about indices")
        return entrywise(truth, [self.value(part, scope) for part in node.parts])

    def _cases(self, node: Node, scope: Scope) -> Grid:
        tests: list[Scalar] = []
        for value, condition in zip(node.parts[::2], node.parts[1::2], strict=True):
            test = self.value(condition, scope)
            if test.rank or condition.kind not in (Kind.COMPARISON, Kind.NUMBER):
                raise Undecided("a case is not decided by numbers")
            tests.append(test.only)
            if test.only.value:
                return self.value(value, scope).mapped(lambda entry: self.tape.chosen(entry, tests))
        raise ArithmeticError

    def _matrix(self, node: Node, scope: Scope) -> Grid:
        rows = [[self.value(cell, scope) for cell in row.parts] for row in node.parts]
        if len(set(map(len, rows))) > 1 or any(cell.rank for row in rows for cell in row):
            raise Undecided("it has a matrix of blocks")
        return filled(len(rows), len(rows[0]), lambda row, column: rows[row][column].only)

    def _span(self, limits: Node, body: Node) -> range:
        letter = limits.text
        first, count = 1, self.width
        is_over_layers = letter in self.naming.layer_letters and any(
            slot.letter == letter for symbol in symbols(body) for slot in symbol.upper
        )
        if is_over_layers:
            return DEEP_LAYERS
        if len(limits.parts) == 2:
            low, high = limits.parts
            if low.kind is not Kind.NUMBER or any(s.text not in self.naming.counts for s in symbols(high)):
                raise Undecided("a sum has limits that vary")
            is_counted_from_0 = low.text == "0" and high.kind is Kind.SUM
            first = 1 if is_counted_from_0 else min(int(float(low.text)), MAX_WIDTH)
            if high.kind is Kind.NUMBER and float(high.text) <= MAX_WIDTH and self.width > 1:
                count = int(float(high.text))
        start = self.first_index(letter) - 1
        return range(start + first, start + count + 1)

    def _terms(self, node: Node, scope: Scope) -> list[Grid]:
        body, *ranges = node.parts
        if len(ranges) > 4 or not all(self.naming.is_index(limits.text) for limits in ranges):
            raise Undecided("a sum's index is unclear")
        terms = []
        for numbers in product(*(self._span(limits, body) for limits in ranges)):
            indices = scope.indices | {limits.text: n for limits, n in zip(ranges, numbers, strict=True)}
            inner = Scope(indices, scope.arguments)
            if len(ranges[0].parts) == 1 and not self.value(ranges[0].parts[0], inner).only.value:
                continue
            try:
                terms.append(self.value(body, inner))
            except OutOfRange:
                if any(limits.parts[1:] and limits.parts[1].kind is Kind.NUMBER for limits in ranges):
                    raise
        return terms

    def _big_sum(self, node: Node, scope: Scope) -> Grid:
        if len(node.parts) > 1:
            return self.total(self._terms(node, scope))
        body = node.parts[0]
        if letters := self.loose_letters(body, scope):
            return self.value(Node(Kind.BIG_SUM, (body, *(Node(Kind.RANGE, text=n) for n in letters))), scope)
        if self.width > 1:
            raise Undecided("a sum has no index")
        return self.value(body, scope)

    def _big_product(self, node: Node, scope: Scope) -> Grid:
        if len(node.parts) == 1:
            raise Undecided("a product has no index")
        return reduce(self.times, self._terms(node, scope), self.constant(1))
