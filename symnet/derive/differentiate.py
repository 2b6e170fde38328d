"""The backward pass, derived from the forward equations by the chain rule. No kind of layer is known here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr
from sympy.core.cache import cacheit

from symnet.derive.chain import Link
from symnet.derive.slopes import VALUE, textbook_shape
from symnet.model.losses import OUTPUT, TARGET, Loss
from symnet.model.nodes import Applied, Kronecker, Quantity, Summation
from symnet.model.roles import AIDS, GRADIENT_OF, Role
from symnet.model.tensors import (
    Equation,
    Index,
    axes_of,
    entries_in,
    free_indices,
    indices,
    inlined,
    total,
    with_indices,
)


def derivative_of(q: Quantity) -> Quantity:
    """The loss's derivative by `q`."""
    return q.as_role(GRADIENT_OF[q.role])


@dataclass(frozen=True)
class Gradient:
    """The loss's derivative by one tensor. Each of its `shares` adds its right side to its left.

    A layer's aids are listed among these, since the backward pass is what computes them.
    """

    whole: Quantity
    shares: tuple[Equation, ...]


def _outermost(expr: Expr) -> list[Expr]:
    """The entries, sums and activations that ordinary arithmetic joins into `expr`."""
    if isinstance(expr, Quantity | Summation | Applied):
        return [expr]
    return list(dict.fromkeys(part for arg in expr.args for part in _outermost(arg)))


def _pulled_back(
    expr: Expr, upstream: Expr, scope: Sequence[Index], simplified: Callable[[Expr], Expr]
) -> Iterator[Equation]:
    """The chain rule. `upstream` is the loss's slope in `expr`, at each value of the `scope`'s indices."""
    stand_ins = {part: sympy.Dummy(real=True) for part in _outermost(expr)}
    arithmetic, originals = expr.xreplace(stand_ins), {dummy: part for part, dummy in stand_ins.items()}
    for part, stand_in in stand_ins.items():
        slope, own = simplified(arithmetic.diff(stand_in).xreplace(originals)), free_indices(part)
        passed = total(upstream * slope, *(index for index in scope if index not in own))
        kept = [index for index in scope if index in own]
        if isinstance(part, Summation):
            yield from _pulled_back(part.args[2], passed, [*kept, part.args[0]], simplified)
        elif isinstance(part, Applied):
            argument = part.args[1]
            yield from _pulled_back(argument, passed * argument.as_role(Role.SLOPE), kept, simplified)
        elif part.role in GRADIENT_OF:
            yield Equation(derivative_of(part), passed)


def _reusing_the_result(equation: Equation) -> Callable[[Expr], Expr]:
    """Where y = g / S, a slope says y S for g. That makes exp(f) / S in softmax's slopes its own output."""
    numerator, denominator = sympy.fraction(equation.right)
    own = [index for index in free_indices(numerator) if index not in free_indices(denominator)]
    if not numerator.is_Function or len(own) != 1 or free_indices(numerator) != free_indices(equation.left):
        return lambda slope: slope

    def simplified(slope: Expr) -> Expr:
        known = {part: part for part in _outermost(slope)}  # what stands inside a Σ stays as it is
        for index in free_indices(slope):
            at = {own[0]: index}
            known[with_indices(numerator, at)] = with_indices(equation.left * denominator, at)
        return slope.xreplace(known)

    return simplified


@cacheit
def shares_of(equation: Equation) -> tuple[Equation, ...]:
    """What the equation adds to the derivative by each entry that it reads."""
    if equation.left.role not in GRADIENT_OF:  # a setting, such as ε
        return ()
    upstream, scope = derivative_of(equation.left), free_indices(equation.left)
    return tuple(_pulled_back(equation.right, upstream, scope, _reusing_the_result(equation)))


def loss_term(link: Link, loss: Loss) -> Equation:
    """The loss of one example is `loss.factor` times the sum of the right side over the left's indices."""
    output = link.out[axes_of(link.out)]
    return Equation(output, loss.term.xreplace({OUTPUT: output, TARGET: output.as_role(Role.TARGET)}))


@cacheit
def loss_share(link: Link, loss: Loss) -> Equation:
    term = loss_term(link, loss)
    (share,) = _pulled_back(loss.factor * term.right, sympy.S.One, term.left.at, sympy.factor)
    return share


def gathered(gradient: Gradient, held: Collection[Index] = ()) -> Equation:
    """One equation for every entry. The indices that are `held` stay free."""
    whole = gradient.whole
    if whole.role in AIDS:
        return gradient.shares[0]
    axes = _axes_like(gradient.shares[0].left)
    terms = [_solved(share, axes, held) for share in gradient.shares]
    common = [
        factor for factor in _outermost(terms[0]) if all(factor in sympy.Mul.make_args(t) for t in terms)
    ]
    factor = sympy.Mul(*common) if len(terms) > 1 else sympy.S.One
    return Equation(whole[axes], factor * sympy.Add(*(term / factor for term in terms)))


def _axes_like(entry: Quantity) -> list[Index]:
    """With the letters that the layer gave them. A computed index becomes j, and two become p and q."""
    spare = iter("j" if sum(not isinstance(place, Index) for place in entry.at) == 1 else "pqrs")
    return indices(
        [place.name if isinstance(place, Index) else next(spare) for place in entry.at], entry.dims
    )


def _solved(share: Equation, axes: Sequence[Index], held: Collection[Index]) -> Expr:
    """What the share adds to the entry at `axes`, whose own indices may be computed from others."""
    renamed: dict[Index, Index] = {}
    computed = []
    for place, axis in zip(share.left.at, axes, strict=True):
        if isinstance(place, Index) and place.size == axis.size and place not in (*renamed, *held):
            renamed[place] = axis
        else:
            computed.append((sympy.expand(place), axis))
    right, unknown = share.right, [i for i in free_indices(share.left) if i not in (*renamed, *held)]
    for place, axis in computed:
        others = {index for other, own in computed if own != axis for index in free_indices(other)}
        # An index can be solved for only if it reads a tensor, which is then 0 outside its range.
        solvable = (i for i in unknown if i not in others and abs(place.coeff(i)) == 1 and _reads(i, right))
        if pivot := next(solvable, None):
            right = with_indices(right, {pivot: sympy.expand(pivot + (axis - place) / place.coeff(pivot))})
            unknown.remove(pivot)
        else:
            right *= Kronecker(axis, place)
    return with_indices(total(right, *unknown), renamed)


def _reads(index: Index, product: Expr) -> bool:
    """Whether some factor of the product has the index as an axis of its own."""
    for factor in sympy.Mul.make_args(product):
        if isinstance(factor, Summation) and _reads(index, factor.args[2]):
            return True
        if isinstance(factor, Quantity) and (index, index.size) in zip(factor.at, factor.dims, strict=True):
            return True
    return False


def jacobian(equation: Equation, by: Quantity) -> tuple[Quantity, Expr]:
    """An entry of `by`, and the derivative of the equation's left side by it."""
    held = free_indices(equation.left)
    shares = _pulled_back(equation.right, sympy.S.One, [], _reusing_the_result(equation))
    found = gathered(Gradient(derivative_of(by), tuple(shares)), held)
    return found.left.as_role(by.role), found.right


def cancels(link: Link, loss: Loss) -> bool:
    """Whether the output's slope cancels against the loss's."""
    return link.activation is not None and link.activation.name == loss.partner


def with_slopes_written_out(expr: Expr, link: Link) -> Expr:
    """In terms of the output, as in y (1 − y)."""
    slopes = [q for q in entries_in(expr) if q.role == Role.SLOPE]
    shapes = {q: textbook_shape(link.activation).xreplace({VALUE: q.as_role(Role.UNIT)}) for q in slopes}
    return expr.xreplace(shapes)


@cacheit
def cancelled(link: Link, loss: Loss) -> tuple[Equation, Equation]:
    """The output's error term with the loss's derivative put in; and again, with what is known of targets."""
    error = gathered(Gradient(derivative_of(link.pre), shares_of(link.result)))
    right = with_slopes_written_out(inlined(error.right, loss_share(link, loss)), link)
    sums = {own: total(sympy.cancel(own.args[2]), own.args[0]) for own in right.atoms(Summation)}
    right = sympy.expand(sympy.cancel(right.xreplace(sums)))
    of_targets = [own for own in right.atoms(Summation) if getattr(own.args[2], "role", None) == Role.TARGET]
    known = dict.fromkeys(of_targets if loss.targets_sum_to_one else (), sympy.S.One)
    return Equation(error.left, right), Equation(error.left, right.xreplace(known))


def _as_needed(link: Link, between: Sequence[Quantity]) -> list[Quantity]:
    """The parameters of the last equation come first, and those of the steps after the steps."""
    last = [whole for whole in link.parameters if whole in {q.entry() for q in entries_in(link.total.right)}]
    return [*last, *between, *(whole for whole in link.parameters if whole not in last)]


def backward_pass(links: Sequence[Link], loss: Loss) -> list[Gradient]:
    """From the output back: by each layer's units, by its sums, by its parameters, and by its steps."""
    shares: dict[Quantity, list[Equation]] = defaultdict(list)
    shares[derivative_of(links[-1].out)].append(loss_share(links[-1], loss))
    gradients = []
    for link in reversed(links):
        for share in (own for equation in reversed(link.equations) for own in shares_of(equation)):
            shares[share.left.entry()].append(share)
        if link is links[-1] and cancels(link, loss):
            shares[derivative_of(link.pre)] = [cancelled(link, loss)[1]]
        gradients += [Gradient(aid.left.entry(), (aid,)) for aid in link.aids]
        between = [whole for whole in reversed(link.between) if whole.role in GRADIENT_OF]
        for whole in map(derivative_of, (link.out, link.pre, *_as_needed(link, between))):
            gradients.append(Gradient(whole, tuple(reversed(shares[whole]))))
    return gradients
