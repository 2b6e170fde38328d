"""Equations evaluated exactly, and the sheet on which their values are kept.

A value is a SymPy Rational until a function makes it irrational. From there it is a Float of `DIGITS` digits.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.derive import forward
from symnet.derive.chain import Convention, Link, chain
from symnet.derive.interpret import Array, Interpreter, blocks_of
from symnet.derive.writing import Lookup, parameter_values, written_out
from symnet.model.activations import Activation, is_joint
from symnet.model.errors import SymnetError, place
from symnet.model.layer import Layer
from symnet.model.network import Network, require_numbers
from symnet.model.nodes import Quantity, Statement
from symnet.model.numbers import Numbers, as_fraction
from symnet.model.roles import Role

DIGITS = 50
_HUGE = sympy.Float(10) ** 308
_TINY = sympy.Float(10) ** -400  # smaller irrational values count as 0, which keeps fractions short
_WORKING_DIGITS = 500  # so that what cancels, as 1 + erf z far left, is either known or tiny
_SETTLED = sympy.Float(10) ** (8 - DIGITS)  # a sum of irrationals that cancels this far is zero
_TERMS_AT_ONCE = 20_000  # bounds memory

Rounding = Callable[[Fraction], Fraction]


def _as_number(value: Expr) -> Expr:
    if value.is_Rational:
        return value
    number = value.evalf(DIGITS, maxn=_WORKING_DIGITS)
    return sympy.Float(0, DIGITS) if number.is_Float and abs(number) < _TINY else number


def _is_finite(number: Expr) -> bool:
    return bool((number.is_Rational or number.is_Float) and abs(number) <= _HUGE)


def _jointly(activation: Activation, sums: list[Expr]) -> list[Expr]:
    """In floats, so that SymPy does not keep a sum of exponentials; unless they cancel."""
    are_alike = len(set(sums) - {-sympy.oo}) == 1
    return list(activation(sums if are_alike else [sympy.Float(value, DIGITS) for value in sums]))


def _activated(activation: Activation, z: Array) -> Array:
    if is_joint(activation):
        results = [result for row in z.reshape(-1, z.shape[-1]) for result in _jointly(activation, list(row))]
    else:
        results = [activation(value) for value in z.flat]
    numbers = [_as_number(result) for result in results]
    if not all(map(_is_finite, numbers)):
        raise SymnetError(f"{activation.name} has no finite real value at this input. Try another input.")
    return np.array(numbers, dtype=object).reshape(z.shape)


class Exact(Interpreter):
    """`leaf` gives the number of each entry."""

    leaf: Lookup

    def __init__(self, leaf: Lookup) -> None:
        vars(self).update(convention=Convention(), apply=_activated, leaf=leaf)

    def number(self, expr: Expr) -> Any:
        return np.array(_as_number(expr), dtype=object)

    def called(self, function: Any, *arguments: Array) -> Array:
        return super().called(lambda *numbers: _as_number(function(*numbers)), *arguments)

    def entries(self, q: Quantity, at: tuple[Array, ...]) -> Array:
        if not at:
            return np.array(self.leaf(q), dtype=object)
        read = np.frompyfunc(lambda *place: self.leaf(q.entry(*(i + 1 for i in place))), len(at), 1)
        return np.asarray(read(*at), dtype=object)

    def summed(self, terms: Array) -> Array:
        totals = np.array(super().summed(terms), dtype=object)
        for at, total in np.ndenumerate(totals):
            if total.is_Float and abs(total) < _SETTLED * max(map(abs, terms[at])):
                totals[at] = sympy.Float(0, DIGITS)
        return totals


@dataclass(frozen=True)
class Vector:
    """All entries of a tensor, the last index running fastest."""

    values: Array  # of Fraction
    rounded: Array  # of bool: irrational, or computed from something that is

    def number(self, i: int) -> Expr:
        """Entry i, from 0: a SymPy Rational if it is exact, else a Float."""
        value = sympy.Rational(self.values[i])
        return sympy.Float(value, DIGITS) if self.rounded[i] else value


def each_entry(whole: Quantity) -> list[Quantity]:
    return [whole.entry(*(i + 1 for i in at)) for at in np.ndindex(*whole.dims)]


@dataclass
class Sheet:
    """The values known so far. With `carry`, each is rounded and so carried on."""

    parameters: Lookup  # the network's weights and biases, unless `values` has newer ones
    carry: Rounding | None = None
    values: dict[Quantity, Expr] = field(default_factory=dict)
    rounded: set[Quantity] = field(default_factory=set)

    def leaf(self, q: Quantity) -> Expr:
        value = self.values.get(q)
        return self.parameters(q) if value is None else value

    def vector(self, whole: Quantity) -> Vector:
        numbers = [self.values[q] for q in each_entry(whole)]
        fractions = np.array(list(map(as_fraction, numbers)), dtype=object)
        return Vector(fractions, np.array([number.is_Float for number in numbers]))

    def give(self, whole: Quantity, numbers: Numbers) -> None:
        """Given numbers are never rounded."""
        self.values |= {q: sympy.Rational(numbers.exact(i)) for i, q in enumerate(each_entry(whole))}

    def note(self, q: Quantity, number: Expr) -> None:
        if not _is_finite(number):
            raise SymnetError(
                "a value is not finite, as the logarithm of an output of 0 is, or exceeds 1e308. "
                "Use more digits, a smaller rate or another input."
            )
        if number.is_Float and abs(number) < 1e-300:
            number = sympy.Float(0, DIGITS)
        carried = number if self.carry is None else sympy.Rational(self.carry(as_fraction(number)))
        if carried != number:
            self.rounded.add(q)
        self.values[q] = carried

    def value(self, expr: Expr) -> Expr:
        return sympy.sympify(Exact(self.leaf).value(expr, {}).item())

    def work_forward(self, links: Iterable[Link]) -> None:
        for link in links:
            self.work(forward.steps(link))
            if link.sums_are_units:
                self.rounded |= {q.as_role(Role.UNIT) for q in each_entry(link.pre) if q in self.rounded}

    def work(self, statements: Iterable[Statement], operands: "Sheet | None" = None) -> None:
        """Notes each result, from this sheet's values or else from those of `operands`."""
        exact = Exact((operands or self).leaf)
        for statement in statements:
            with place(f"layer {statement.lhs.layer}"):
                for bound in blocks_of(statement.ranges, statement.rhs, _TERMS_AT_ONCE):
                    self._note_all(statement.lhs, bound, exact.value(statement.rhs, bound))

    def _note_all(self, entry: Quantity, bound: dict[Expr, Array], results: Array) -> None:
        *settings, numbers = (
            array.ravel().tolist() for array in np.broadcast_arrays(*bound.values(), results)
        )
        for *setting, result in zip(*settings, numbers, strict=True):
            at = dict(zip(bound, setting, strict=True))
            self.note(written_out(entry, None, at), sympy.sympify(result))


def forward_sheet(net: Network, x: Numbers, carry: Rounding | None) -> Sheet:
    require_numbers(net)
    links, sheet = chain(net), Sheet(parameter_values(net), carry)
    sheet.give(links[0].source, x)
    sheet.work_forward(links)
    return sheet


def exact_pass(net: Network, x: Numbers) -> dict[tuple[Role, int], Vector]:
    """Every value for one input, by role (PRE or UNIT) and layer."""
    sheet, links = forward_sheet(net, x, None), chain(net)
    wholes = [links[0].source, *(whole for link in links for whole in (link.pre, link.out))]
    return {(whole.role, whole.layer): sheet.vector(whole) for whole in wholes}


def exact_parameters(layer: Layer, role: Role, at: tuple[Array, ...]) -> Array:
    numbers = layer.numbers(role)
    assert numbers is not None
    return np.asarray(np.frompyfunc(numbers.exact, len(at), 1)(*at), dtype=object)
