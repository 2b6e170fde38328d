"""The L2 penalty and dropout, in letters of their own: from an optimiser's rule, and from the layer."""

import sympy
from sympy import Expr

from symnet.derive.chain import Link
from symnet.derive.differentiate import derivative_of, shares_of
from symnet.derive.ordinary import calculated
from symnet.model.nodes import Factors, Minus, Partial, Raised, Ratio, Statement, Summation, Terms
from symnet.model.optimizers import DECAY, RATE, Book, G, Optimizer, W
from symnet.model.roles import Role
from symnet.model.tensors import entries_in

PENALTY, COUNT, J = sympy.symbols("penalty N j")
WEIGHTS = sympy.IndexedBase(W)
# A unit's value, what it passes on, and its mask; and the probability of dropping it.
VALUE, PASSED, MASK = map(sympy.IndexedBase, ("value", "passed", "mask"))
P = sympy.Symbol("p")


def _product(expr: Expr) -> Expr:
    """Its number first, and then the rate, the strength and the weight."""
    number, letters = expr.as_coeff_mul()
    factors = sorted(letters, key=[RATE, DECAY, W].index)
    return Factors(*factors) if number == 1 else Factors(number, *factors)


def _strength(book: Book) -> Expr:
    return Ratio(DECAY, 2) if book.halves_penalty else DECAY


def penalty(book: Book) -> Statement:
    return Statement(PENALTY, Factors(_strength(book), Summation(J, COUNT, Raised(WEIGHTS[J], 2))))


def penalty_slope(book: Book) -> Statement:
    """Of the sum, only one term has the weight in it."""
    return Statement(Partial(PENALTY, W), _product(sympy.diff(calculated(_strength(book)) * W**2, W)))


def decay_step(descent: Optimizer, slope: Expr) -> Statement:
    """The two lines of plain descent with a penalty as one, and then with the weight's terms gathered."""
    gradient, step = descent.rule
    joined = step.rhs.xreplace({G: gradient.rhs})
    lost = 1 - sympy.diff(calculated(joined), W)
    gathered = Terms(Factors(Terms(1, Minus(_product(lost))), W), Minus(Factors(RATE, G)))
    return Statement(W, gathered.xreplace({G: slope}), via=(joined.xreplace({G: slope}),), relation="←")


def _factor(right: Expr, of: Expr, j: Expr) -> Expr:
    """What multiplies `of` in a line of the dropout layer, in the letters above."""
    letters = {Role.MASK: MASK[j], Role.DROPPED: P}
    factor = right / of
    above, below = sympy.fraction(factor.xreplace({q: letters[q.role] for q in entries_in(factor)}))
    constant, rest = below.as_coeff_Add()
    return Ratio(above, Terms(constant, rest))


def dropout_forward(link: Link, j: Expr = J) -> Statement:
    """`link` is that of a dropout layer in training."""
    source = link.source[link.total.left.at]
    return Statement(PASSED[j], Factors(_factor(link.total.right, source, j), VALUE[j]))


def dropout_backward(link: Link, loss: Expr, j: Expr = J) -> Statement:
    (share,) = shares_of(link.total)
    factor = _factor(share.right, derivative_of(link.total.left), j)
    return Statement(Partial(loss, VALUE[j]), Factors(factor, Partial(loss, PASSED[j])))


def dropout_mean(link: Link, mean: Expr) -> Statement:
    """A dropped unit passes on 0. What a kept one passes on is weighted by its probability."""
    _, scale = _factor(link.total.right, link.source[link.total.left.at], J).args
    weighted = Factors(Terms(1, Minus(P)), Ratio(VALUE[J], scale))
    return Statement(mean, sympy.cancel(calculated(weighted)), via=(weighted,))
