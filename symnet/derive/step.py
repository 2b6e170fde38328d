"""One step of gradient descent, calculated line by line from the scalar equations."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction

import sympy
from sympy import Expr

from symnet.derive import backward, forward
from symnet.derive.chain import Convention, Link
from symnet.derive.exact import DIGITS
from symnet.derive.ordinary import Converter
from symnet.derive.slopes import slope_formula
from symnet.derive.writing import instances, parameter_values, written_out
from symnet.model.errors import SymnetError, TooLarge
from symnet.model.losses import Loss
from symnet.model.network import Network, require_numbers
from symnet.model.nodes import Each, Quantity, Statement
from symnet.model.numbers import Numbers

MAX_PARAMETERS = 3_000

Rounding = Callable[[Fraction], Fraction]


@dataclass
class Sheet:
    """The values known so far: Rationals, or Floats once irrational.

    With `carry`, each is rounded and so carried on.
    """

    carry: Rounding | None = None
    values: dict[Quantity, Expr] = field(default_factory=dict)
    rounded: set[Quantity] = field(default_factory=set)

    def leaf(self, q: Quantity) -> Expr:
        return self.values.get(q, q)

    def note(self, q: Quantity, value: Expr) -> None:
        number = value if value.is_Rational else value.evalf(DIGITS)
        if not (number.is_Rational or number.is_Float) or abs(number) > 1e300:
            raise SymnetError(
                f"a value in layer {q.layer} is not finite, as the logarithm of an output of 0 is. "
                "Use more digits, a smaller rate or another input."
            )
        if number.is_Float and abs(number) < 1e-300:
            number = sympy.Float(0, DIGITS)
        if self.carry:
            ratio = sympy.Rational(number)
            number = sympy.Rational(self.carry(Fraction(ratio.p, ratio.q)))
            if number != value:
                self.rounded.add(q)
        self.values[q] = number

    def value(self, expr: Expr, c: Convention) -> Expr:
        return Converter(c, str, False, self.leaf).convert(expr)

    def work(self, statements: Iterable[Statement], c: Convention) -> None:
        for s in statements:
            for at in instances(s, None):
                self.note(
                    written_out(s.lhs, None, at or {}), self.value(written_out(s.rhs, None, at or {}), c)
                )


@dataclass(frozen=True)
class Step:
    """`before` holds the old parameters with their pass and gradients; `after` the new ones."""

    links: list[Link]
    loss: Loss
    before: Sheet
    after: Sheet
    slopes: dict[Quantity, Expr]  # each unit's slope as a formula
    moved: list[Quantity]  # the wholes that the step changes


def entries_of(whole: Quantity) -> Statement:
    over = tuple(zip((forward.UNIT, forward.SOURCE), whole.dims, strict=False))
    entry = whole.entry(*(index for index, _ in over))
    return Statement(entry, entry, over, listed=True)


def _each(whole: Quantity) -> list[Quantity]:
    s = entries_of(whole)
    return [written_out(s.lhs, None, at or {}) for at in instances(s, None)]


def forward_sheet(
    net: Network, links: list[Link], c: Convention, x: Numbers, carry: Rounding | None
) -> Sheet:
    require_numbers(net)
    if net.parameter_count > MAX_PARAMETERS:
        raise TooLarge(
            f"a worked step is limited to {MAX_PARAMETERS:,} parameters, "
            f"and the network has {net.parameter_count:,}. "
            "Use symnet.gradients for the numbers."
        )
    sheet, stored = Sheet(), parameter_values(net)
    for q in (
        q for link in links for whole in (link.weights, link.bias) if whole is not None for q in _each(whole)
    ):
        sheet.note(q, stored(q))
    for i, q in enumerate(_each(links[0].source)):
        sheet.note(q, sympy.Rational(x.exact(i)))
    sheet.carry = carry
    sheet.work(forward.scalar(links, replace(c, split=True)), c)
    return sheet


def step(
    net: Network, links: list[Link], c: Convention, loss: Loss, x: Numbers, y: Numbers, rate: Fraction,
    carry: Rounding | None = None, fixed_biases: bool = False, only_gradients: bool = False,
) -> Step:  # fmt: skip
    before = forward_sheet(net, links, c, x, carry)
    before.values |= {
        q: sympy.Rational(y.exact(i)) for i, q in enumerate(_each(links[-1].out.as_role("target")))
    }
    before.values[backward.scalar_of("rate", links)] = sympy.Rational(rate)
    slopes = {}
    for link in links:
        if not (link.linear or link.joint or (link is links[-1] and backward.cancels(link, loss))):
            for z, h in zip(_each(link.pre), _each(link.out), strict=True):
                slopes[z.as_role("slope")] = slope_formula(link.function, z, h, before.values[z])
    before.work((Statement(q, formula) for q, formula in slopes.items()), c)
    before.work(backward.scalar(links, c, loss), c)
    moved = [
        q for link in links for q in (link.weights, None if fixed_biases else link.bias) if q is not None
    ]
    after = Sheet(carry, dict(before.values))
    for q in (q for whole in moved for q in _each(whole)):
        after.note(q, before.value(backward.update(q, links, c), c))
    if not only_gradients:
        after.work(forward.scalar(links, replace(c, split=True)), c)
        after.work(backward.loss_lines(links, c, loss, Each), c)
    return Step(links, loss, before, after, slopes, moved)
