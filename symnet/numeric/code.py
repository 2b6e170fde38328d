"""Index equations as NumPy source, for `sympy.lambdify`. No kind of layer is known here.

Each index is an axis. The examples are one more, the last, which keeps NumPy's inner loops long however
narrow the layers are. All names in the code are generated.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from string import ascii_letters

import sympy
from sympy import Expr
from sympy.printing.numpy import NumPyPrinter

from symnet.model import nodes
from symnet.model.nodes import Applied, Component, Node, Quantity, Summation
from symnet.model.roles import SHARED, Role
from symnet.model.tensors import Index, entries_in, free_indices, is_plain

EXAMPLES = Index("n", None)


class Share(Node):
    """(entry, value): a tensor of zeros, with the value added at that entry for all values of its indices."""


class Spent(Node):
    """(entry): of a tensor that nothing reads afterwards, and that may be overwritten."""


def variable(q: Quantity) -> sympy.Symbol:
    return sympy.Symbol(f"{q.role}{q.layer}")


@dataclass(frozen=True)
class Code:
    text: str
    axes: tuple[Index, ...]
    fresh: bool = False  # nothing else refers to the array

    def along(self, axes: Sequence[Index]) -> str:
        """With its axes in that order, and one of length 1 for each that it lacks."""
        order = [self.axes.index(axis) for axis in axes if axis in self.axes]
        text = self.text if order == sorted(order) else f"{self.text}.transpose({order})"
        if len(order) == len(axes) or not order:
            return text
        return f"{text}[{', '.join(':' if axis in self.axes else 'None' for axis in axes)}]"


def _examples_of(q: Quantity) -> tuple[Index, ...]:
    return () if q.role in SHARED else (EXAMPLES,)


class ChainPrinter(NumPyPrinter):
    def _print_Share(self, share: Share) -> str:
        left, right = share.args
        self._order = [*free_indices(left)]
        axes = (*self._order, *_examples_of(left))
        code = self._code(right) if EXAMPLES in axes else self._sum(right, [EXAMPLES])
        text = code.along(axes)
        if not is_plain(left):
            return f"scattered({text}, {self._layout(left)}, {EXAMPLES in axes})"
        if missing := [axis for axis in free_indices(left) if axis not in code.axes]:
            zeros = Code(f"zeros({[axis.size for axis in missing]})", tuple(missing))
            text = f"({text} + {zeros.along(axes)})"
        return f"{text}.copy()" if left.role == Role.PRE and not code.fresh else text

    def _sorted(self, axes: Collection[Index]) -> tuple[Index, ...]:
        self._order += [axis for axis in dict.fromkeys(axes) if axis not in (*self._order, EXAMPLES)]
        return tuple(axis for axis in (*self._order, EXAMPLES) if axis in axes)

    def _layout(self, entry: Quantity) -> str:
        """A computed index is a whole number plus whole multiples of indices."""
        axes, places = free_indices(entry), [sympy.expand(place) for place in entry.at]
        starts = tuple(int(place.xreplace(dict.fromkeys(axes, 1))) - 1 for place in places)
        steps = tuple(tuple(int(place.diff(axis)) for axis in axes) for place in places)
        return f"Layout({entry.dims}, {starts}, {steps}, {tuple(axis.size for axis in axes)})"

    def _code(self, expr: Expr) -> Code:
        match expr:
            case Quantity():
                return self._entry(expr)
            case Summation():
                return self._sum(expr, [])
            case Component() if entries_in(expr)[0].role != Role.PRE:
                return self._softmax(*expr.args[1:])
            case nodes.Largest():
                items, over = self._items(expr.args[0])
                axes = self._sorted([axis for axis in items.axes if axis not in over])
                return Code(f"reduced(maximum, {items.along([*over, *axes])}, {len(over)})", axes, True)
            case nodes.Wins():
                return self._wins(expr)
            case nodes.Kronecker() | nodes.AtMost():
                first, second = expr.args
                matrix = "eye" if isinstance(expr, nodes.Kronecker) else "tri"
                return Code(f"{matrix}({second.size}, {first.size})", (second, first), True)
            case Applied() | Component():
                return self._activated(expr)
            case sympy.Add():
                return self._added(expr)
        return self._arithmetic(expr)

    def _items(self, items: Expr) -> tuple[Code, list[Index]]:
        """Of a maximum or a softmax, with −∞ for those that do not count; and the indices they run over."""
        over = []
        while isinstance(items, nodes.Repeated):
            over.append(items.args[0])
            items = items.args[2]
        if not isinstance(items, nodes.Among):
            return self._entry(items, "-inf"), over
        holds, item = map(self._code, items.args)
        axes = self._sorted([*holds.axes, *item.axes])
        return Code(f"where({holds.along(axes)}, {item.along(axes)}, -inf)", axes, True), over

    def _softmax(self, unit: Index, scores: Expr) -> Code:
        items, (over,) = self._items(scores.args[0])
        axes = tuple(unit if axis == over else axis for axis in items.axes)
        return Code(f"softmax_along({items.text}, {axes.index(unit)})", axes, True)

    def _wins(self, wins: Expr) -> Code:
        place, (items, over) = sympy.expand(wins.args[0]), self._items(wins.args[1].args[0])
        by_name = {index.name: index for index in free_indices(place)}
        rest = self._sorted([axis for axis in items.axes if axis not in over])
        found = f"first_largest({items.along([*over, *rest])}, {len(over)})"
        return Code(found, (*(by_name[index.name] for index in over), *rest), True)

    def _entry(self, q: Quantity, outside: str = "0.0") -> Code:
        name = f"slope{q.layer}(pre{q.layer}, unit{q.layer})" if q.role == Role.SLOPE else str(variable(q))
        axes = (*free_indices(q), *_examples_of(q))
        return Code(name if is_plain(q) else f"gathered({name}, {self._layout(q)}, {outside})", axes)

    def _activated(self, expr: Expr) -> Code:
        """A kernel may overwrite its argument."""
        (pre,) = entries_in(expr)
        argument = str(variable(pre)) + ("" if expr.has(Spent) else ".copy()")
        return Code(f"activation{pre.layer}({argument})", (*free_indices(expr), EXAMPLES), True)

    def _added(self, expr: Expr) -> Code:
        terms = [self._code(term) for term in expr.args]
        axes = self._sorted([axis for term in terms for axis in term.axes])
        terms.sort(key=lambda term: not (term.fresh and term.axes == axes))
        texts = [term.along(axes) for term in terms]
        in_place = terms[0].fresh and terms[0].axes == axes
        return Code(f"added({', '.join(texts)})" if in_place else f"({' + '.join(texts)})", axes, True)

    def _arithmetic(self, expr: Expr) -> Code:
        """A product, a power or a function, entry by entry."""
        operands = {arg: self._code(arg) for arg in expr.args if arg.has(Quantity, nodes.Kronecker)}
        axes = self._sorted([axis for code in operands.values() for axis in code.axes])
        names = {arg: sympy.Symbol(code.along(axes)) for arg, code in operands.items()}
        return Code(f"({self._print(expr.xreplace(names))})", axes, bool(operands))

    def _sum(self, expr: Expr, over: list[Index]) -> Code:
        while isinstance(expr, Summation):
            over, expr = [*over, expr.args[0]], expr.args[2]
        factors = [self._code(factor) for factor in sympy.Mul.make_args(expr)]
        axes = self._sorted([axis for factor in factors for axis in factor.axes if axis not in over])
        if len(factors) == len(axes) == 2 and len(over) == 1:
            left, right = sorted(factors, key=lambda factor: axes[0] not in factor.axes)
            if set(left.axes) == {axes[0], *over} and set(right.axes) == {axes[1], *over}:
                return Code(
                    f"matmul({left.along([axes[0], *over])}, {right.along([*over, axes[1]])})", axes, True
                )
        runs_over_all = all(set(over) <= set(factor.axes) for factor in factors)
        if runs_over_all and len(factors) == 1 and EXAMPLES not in over:
            return Code(f"reduced(add, {factors[0].along([*over, *axes])}, {len(over)})", axes, True)
        if runs_over_all and len(factors) == 2 and all(set(axes) - set(factor.axes) for factor in factors):
            return _contracted(factors, axes, over)
        letters = dict(zip([*axes, *over], ascii_letters, strict=False))
        *given, wanted = (
            "".join(map(letters.__getitem__, own)) for own in (*(f.axes for f in factors), axes)
        )
        operands = ", ".join(factor.text for factor in factors)
        large = any(len(factor.axes) > 2 for factor in factors)  # worth a search for products of matrices
        return Code(f"einsum('{','.join(given)}->{wanted}', {operands}, optimize={large})", axes, True)


def _contracted(factors: Sequence[Code], axes: Sequence[Index], over: Collection[Index]) -> Code:
    """The factor with the examples, or else with more axes, is the right one: it may be a view of windows."""
    left, right = sorted(factors, key=lambda factor: (EXAMPLES in factor.axes, len(factor.axes)))
    summed = [axis for axis in left.axes if axis in over]
    stack = [axis for axis in axes if axis in left.axes and axis in right.axes]
    rows, columns = (
        [axis for axis in own.axes if axis in axes and axis not in stack] for own in (left, right)
    )
    operands = f"{left.along([*stack, *rows, *summed])}, {right.along([*stack, *summed, *columns])}"
    return Code(f"contracted({operands}, {len(stack)}, {len(summed)})", (*stack, *rows, *columns), True)
