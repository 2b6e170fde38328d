"""The derived backward pass for one example, in five forms. Each takes the chain, a convention and a loss."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import sympy
from sympy import Expr
from sympy.core.cache import cacheit

from symnet.derive import differentiate
from symnet.derive.arranging import (
    arranged,
    flat_products,
    in_order,
    lettered,
    term_by_term,
    with_index_values,
    without_single_sums,
)
from symnet.derive.chain import Convention, Link, parameters_of
from symnet.derive.differentiate import Gradient, derivative_of, gathered
from symnet.derive.differentiate import cancels as cancels
from symnet.derive.ordering import ordered
from symnet.derive.wholes import NoMatrixForm, Wholes
from symnet.model.losses import OUTPUT, TARGET, Loss
from symnet.model.nodes import (
    GAP,
    Factors,
    Minus,
    Partial,
    Quantity,
    Ratio,
    Repeated,
    Statement,
    Summation,
    Terms,
)
from symnet.model.roles import AIDS, GRADIENT_BY, STEP_OF, Role, family, is_gradient_of_a_parameter
from symnet.model.tensors import Equation, axes_of, entries_in, free_indices, inlined, total, with_indices


def delta(link: Link) -> Quantity:
    return derivative_of(link.pre)


def scalar_of(role: Role, links: list[Link]) -> Quantity:
    """The loss, the objective or the learning rate."""
    return Quantity(role, links[-1].out.layer, ())


@cacheit
def _statement(gradient: Gradient, negated: frozenset[Quantity], convention: Convention) -> Statement:
    """The tensors that are `negated` stand for minus the loss's derivative."""
    equation = gathered(gradient)
    if gradient.whole.role in AIDS:
        return arranged(equation, convention)

    def signed(expr: Expr) -> Expr:
        if isinstance(expr, Quantity):
            return -expr if expr.entry() in negated else expr
        if isinstance(expr, Summation):
            return total(signed(expr.args[2]), expr.args[0])
        if expr.is_Add and (doubled := _as_multiple(expr)):
            return doubled
        return expr.func(*map(signed, expr.args)) if expr.is_Add or expr.is_Mul else expr

    right = signed(equation.right)
    if gradient.whole in negated:
        right = -right
    if not right.has(Summation) and not any(q.role in GRADIENT_BY for q in entries_in(right)):
        right = sympy.factor(right)  # 2 (y − t), which SymPy would multiply out
    return arranged(Equation(equation.left, right), convention)


def _as_multiple(terms: Expr) -> Expr | None:
    """2 (x − μ), which SymPy multiplies out when it differentiates a square."""
    pairs = (term.as_coeff_Mul() for term in terms.args)
    factors = {q.role: factor for factor, q in pairs if isinstance(q, Quantity)}
    factor = factors.get(Role.UNIT, 1)
    if abs(factor) == 1 or len(factors) != 2 or sum(factors.values()):
        return None
    return sympy.Mul(factor, terms / factor, evaluate=False)


def _reads(gradient: Gradient) -> list[Quantity]:
    """A tensor is listed once for each place that reads it."""
    return [q.entry() for share in gradient.shares for q in entries_in(share.right)]


def gradient_lines(
    links: Sequence[Link],
    convention: Convention,
    loss: Loss,
    can_stand_inside: Callable[[Statement], bool] = bool,
) -> list[Statement]:
    """A derivative by a layer's units that is used once has no line: it stands where it is used."""
    gradients = _needed(differentiate.backward_pass(links, loss))
    uses = Counter(whole for gradient in gradients for whole in _reads(gradient))
    inside = {
        gradient.whole
        for gradient in gradients
        if gradient.whole.role == Role.UNIT_GRADIENT
        and uses[gradient.whole] == 1
        and can_stand_inside(_statement(gradient, frozenset(), convention))
    }
    negated = {*inside, *map(delta, links)} if convention.negative_error else set()
    waiting: dict[Quantity, Equation] = {}
    lines: list[Statement] = []
    for gradient in gradients:
        line = _statement(gradient, frozenset(negated & {gradient.whole, *_reads(gradient)}), convention)
        for whole in _reads(gradient):
            if whole in waiting:
                line = replace(line, rhs=inlined(line.rhs, waiting.pop(whole)))
        if gradient.whole in inside:
            waiting[gradient.whole] = Equation(line.lhs, line.rhs)
        elif (
            family(gradient.whole.role) == Role.BIAS_GRADIENT
            and convention.bias_first
            and family(lines[-1].lhs.role) == Role.WEIGHT_GRADIENT
        ):
            lines.insert(-1, line)
        else:
            lines.append(line)
    return lines


def _needed(gradients: list[Gradient]) -> list[Gradient]:
    """Those of the parameters, and all that they are computed from."""
    read: set[Quantity] = set()
    kept = []
    for gradient in reversed(gradients):
        if gradient.shares and (is_gradient_of_a_parameter(gradient.whole.role) or gradient.whole in read):
            read.update(_reads(gradient))
            kept.append(gradient)
    return kept[::-1]


def _with_letters(line: Statement, links: list[Link], convention: Convention) -> Statement:
    line = lettered(line, links, convention)
    return replace(line, rhs=flat_products(line.rhs))


def _with_every_term(line: Statement) -> Statement:
    return replace(line, rhs=term_by_term(flat_products(without_single_sums(line.rhs))), listed=True)


def loss_lines(
    links: list[Link], convention: Convention, loss: Loss, kind: type = Summation
) -> Iterator[Statement]:
    """With its sum under a Σ (`Summation`), or written out (`Repeated`)."""
    at = axes_of(links[-1].out)
    output = links[-1].out[at]
    summed = ordered(loss.term, {OUTPUT: output, TARGET: output.as_role(Role.TARGET)})
    for axis in reversed(at):
        summed = Summation(axis, axis.size, summed)
    if loss.factor == -1:
        summed = Minus(summed)
    elif loss.factor != 1:
        summed = Factors(Ratio(*loss.factor.as_numer_denom()), summed)
    line = Statement(scalar_of(Role.LOSS, links), summed)
    yield (
        lettered(line, links, convention)
        if kind is Summation
        else replace(line, rhs=term_by_term(without_single_sums(summed)))
    )
    if convention.objective:
        yield Statement(scalar_of(Role.OBJECTIVE, links), scalar_of(Role.LOSS, links))


def cancellation(links: list[Link], convention: Convention, loss: Loss) -> Iterator[Statement]:
    """The steps that lead to "output minus target"."""
    last = links[-1]
    multiplied_out, simplest = differentiate.cancelled(last, loss)
    output = last.out[simplest.left.at]
    pre, share = output.as_role(Role.PRE), differentiate.loss_share(last, loss)
    if last.joint:
        output = last.result.left
        own, slope = differentiate.jacobian(last.result, last.pre)
        slope = with_indices(slope, dict(zip(own.at, pre.at, strict=True)))
    else:
        slope = differentiate.with_slopes_written_out(pre.as_role(Role.SLOPE), last)
    by_output, slope = inlined(derivative_of(output), share), in_order(slope, convention)
    steps = [
        Factors(derivative_of(output), Partial(output, pre)),
        Factors(in_order(by_output, convention), slope),
    ]
    if last.joint:
        steps = [Summation(*output.at, last.units, flat_products(step)) for step in steps]
        steps.append(in_order(multiplied_out.right, convention))
    result = simplest.right
    if convention.negative_error:
        steps, result = [Minus(step) for step in steps], -result
    line = replace(arranged(Equation(simplest.left, result), convention), via=tuple(steps))
    yield lettered(line, links, convention)


def joint_slope(link: Link) -> Statement:
    """How each output of a softmax changes with each of its sums."""
    output = link.result.left
    pre, slope = differentiate.jacobian(link.result, link.pre)
    own, other = sympy.symbols("k m")
    letters = {output.at[0]: own, pre.at[0]: other}
    sides = (Partial(output, pre), in_order(slope, Convention()))
    lhs, rhs = (with_indices(side, letters) for side in sides)
    return Statement(lhs, rhs, ((own, link.units), (other, link.units)))


def scalar(links: list[Link], convention: Convention, loss: Loss) -> Iterator[Statement]:
    yield from loss_lines(links, convention, loss, Repeated)
    yield from map(_with_every_term, gradient_lines(links, convention, loss))


def index(links: list[Link], convention: Convention, loss: Loss) -> Iterator[Statement]:
    yield from loss_lines(links, convention, loss)
    yield from (_with_letters(line, links, convention) for line in gradient_lines(links, convention, loss))


def _in_wholes(links: list[Link], loss: Loss, wholes: Wholes) -> Iterator[Statement]:
    """A line that is no product of matrices keeps its indices."""
    convention = wholes.convention

    def can_stand_inside(line: Statement) -> bool:
        try:
            return (not line.lhs.is_flat and not convention.has_tokens) or bool(wholes.statement(line))
        except NoMatrixForm:
            return False

    for line in gradient_lines(links, convention, loss, can_stand_inside):
        try:
            yield wholes.statement(line)
        except NoMatrixForm:
            yield _with_letters(line, links, replace(convention, letters=convention.letters[:2]))


def matrix(links: list[Link], convention: Convention, loss: Loss) -> Iterator[Statement]:
    yield from loss_lines(links, replace(convention, letter_marks_layer=False), loss)
    yield from _in_wholes(links, loss, Wholes.with_entries(convention))


def compact(links: list[Link], convention: Convention, loss: Loss) -> Iterator[Statement]:
    yield from loss_lines(links, replace(convention, letter_marks_layer=False), loss)
    yield from _in_wholes(links, loss, Wholes.as_letters(convention))


def general(links: list[Link], convention: Convention, loss: Loss) -> Iterator[Statement]:
    """The last two layers and the first, with a gap for those between."""
    if len(links) == 1:
        yield from index(links, convention, loss)
        return
    yield from compact(links[2:], convention, loss)
    yield GAP
    yield from (line for line in compact(links[:2], convention, loss) if line.lhs.layer == 1)


FORMS = {form.__name__: form for form in (scalar, index, matrix, compact, general)}


def update(q: Quantity, links: list[Link], convention: Convention) -> list[Statement]:
    """For a parameter, whole or one entry: the step, where the book names it, and ``q ← its new value``."""
    link = next(link for link in links if link.out.layer == q.layer)
    every = (share for equation in link.equations for share in differentiate.shares_of(equation))
    shares = [own for own in every if own.left.entry() == derivative_of(q.entry())]
    gradient = arranged(gathered(Gradient(derivative_of(q.entry()), tuple(shares))), convention)
    rate, entry = scalar_of(Role.RATE, links), gradient.lhs.as_role(q.role)
    # An error term that is minus the derivative turns the gradient's formula into the direction of descent.
    downhill = (
        flat_products(Factors(rate, gradient.rhs))
        if convention.negative_error and any(own.role == Role.ERROR for own in entries_in(gradient.rhs))
        else Minus(Factors(rate, gradient.lhs))
    )
    step = entry.as_role(STEP_OF[q.role])
    lines = [Statement(step, downhill)] if convention.named_steps else []
    lines.append(Statement(entry, Terms(entry, step if convention.named_steps else downhill), relation="←"))
    if not q.at:
        return [Wholes.as_letters(convention).statement(line) for line in lines]
    own = [with_index_values(line, dict(zip(free_indices(entry), q.at, strict=True))) for line in lines]
    return [replace(line, rhs=term_by_term(line.rhs)) for line in own]


def updates(links: list[Link], convention: Convention) -> list[Statement]:
    return [statement for q in parameters_of(links) for statement in update(q, links, convention)]
