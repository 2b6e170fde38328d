"""One step of gradient descent, calculated line by line from the scalar equations."""

from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from sympy import Expr

from symnet.derive import backward
from symnet.derive.chain import Convention, Link, chain, parameters_of
from symnet.derive.exact import Rounding, Sheet, each_entry, forward_sheet
from symnet.derive.slopes import slope_formula
from symnet.model.errors import TooLarge
from symnet.model.losses import Loss
from symnet.model.network import Network
from symnet.model.nodes import Quantity, Repeated, Statement
from symnet.model.numbers import Numbers
from symnet.model.roles import GRADIENT_OF, Role
from symnet.model.tensors import axes_of

MAX_PARAMETERS = 3_000
MAX_UNITS = 3_000


@dataclass(frozen=True)
class StepRequest:
    x: Numbers
    y: Numbers
    rate: Fraction
    fixed_biases: bool = False
    only_gradients: bool = False
    moved: tuple[Quantity, ...] | None = None  # if given, only these wholes get gradients and new values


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
    at = axes_of(whole)
    return Statement(whole[at], whole[at], tuple((index, index.size) for index in at), listed=True)


def _slopes(links: list[Link], statements: list[Statement], sheet: Sheet) -> dict[Quantity, Expr]:
    """Of every layer whose slope the statements read."""
    read = {
        q.layer for statement in statements for q in statement.rhs.atoms(Quantity) if q.role == Role.SLOPE
    }
    slopes = {}
    for link in (link for link in links if link.out.layer in read):
        for z in each_entry(link.pre):
            value = link.activated and link.activated[z.at]
            slopes[z.as_role(Role.SLOPE)] = slope_formula(link.function, z, value, sheet.values[z])
    return slopes


def step(
    net: Network, convention: Convention, loss: Loss, request: StepRequest, carry: Rounding | None = None
) -> Step:
    for found, limit, what in (
        (net.parameter_count, MAX_PARAMETERS, "parameters"),
        (sum(net.sizes[1:]), MAX_UNITS, "units"),
    ):
        if found > limit:
            raise TooLarge(
                f"a worked step is limited to {limit:,} {what}, and the network has {found:,}. "
                "Use symnet.gradients for the numbers."
            )
    links, before = chain(net), forward_sheet(net, request.x, carry)
    before.give(links[-1].out.as_role(Role.TARGET), request.y)
    before.values[backward.scalar_of(Role.RATE, links)] = sympy.Rational(request.rate)
    statements = list(backward.scalar(links, convention, loss))
    if request.moved is not None:
        resting = [q.as_role(GRADIENT_OF[q.role]) for q in parameters_of(links) if q not in request.moved]
        statements = [own for own in statements if own.lhs.entry() not in resting]
    slopes = _slopes(links, statements, before)
    before.work([*(Statement(q, formula) for q, formula in slopes.items()), *statements])
    moved = [whole for whole in parameters_of(links) if whole.is_weights or not request.fixed_biases]
    moved = moved if request.moved is None else list(request.moved)
    after = Sheet(before.parameters, carry, dict(before.values))
    for whole in moved:
        each = entries_of(whole)
        *named, update = (
            replace(line, over=each.over) for line in backward.update(each.lhs, links, convention)
        )
        before.work(named)
        after.work([update], before)
    if not request.only_gradients:
        after.work_forward(links)
        after.work(backward.loss_lines(links, convention, loss, Repeated))
    return Step(links, loss, before, after, slopes, moved)
