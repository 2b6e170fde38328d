"""From ordinary SymPy to the ordered nodes, in the order that a lecturer would write."""

from collections.abc import Callable, Collection, Mapping

import sympy
from sympy import Expr

from symnet.model.nodes import Called, Factors, Head, Minus, Quantity, Raised, Ratio, Summation, Terms
from symnet.model.roles import GRADIENT_BY, Role

Rank = Callable[[Expr], int]  # among terms or factors that are otherwise alike, the lowest comes first


def _unranked(_: Expr) -> int:
    return 0


def ordered(
    expr: Expr, put: Mapping[Expr, Expr] = {}, term_rank: Rank = _unranked, factor_rank: Rank = _unranked
) -> Expr:
    """`expr` with each key of `put` replaced, and nothing multiplied out afterwards."""

    def part(inner: Expr) -> Expr:
        return ordered(inner, put, term_rank, factor_rank)

    if expr in put:
        return put[expr]
    if expr.is_Add:
        return Terms(*map(part, _terms(expr, term_rank)))
    if expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational and expr.exp < 0):
        return _fraction(expr, part, factor_rank)
    if expr.is_Pow:
        return Raised(part(expr.base), part(expr.exp))
    if isinstance(expr, sympy.Function | sympy.Max | sympy.Min) and not isinstance(expr, sympy.Piecewise):
        return Called(Head(expr.func), *map(part, expr.args))
    if isinstance(expr, Summation):
        return Summation(*expr.args[:2], part(expr.args[2]))
    return expr.xreplace(put)


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _terms(total: Expr, rank: Rank) -> list[Expr]:
    """2x + 1, but 1 + e⁻ᶻ and 1 − σ; and no minus in front where a plus is to be had."""
    constant, rest = total.as_coeff_Add()
    terms = sorted(rest.as_ordered_terms(), key=lambda term: (_is_negative(term), rank(term)))
    if constant == 0:
        return terms
    leads = constant > 0 and (rest.has(sympy.Function, Summation) or _is_negative(terms[-1]))
    return [constant, *terms] if leads else [*terms, constant]


def _fraction(expr: Expr, part: Callable[[Expr], Expr], rank: Rank) -> Expr:
    coefficient, factors = expr.as_coeff_mul()
    above: list[Expr] = []
    below: list[Expr] = []
    for factor in sorted(
        factors, key=lambda f: (f.as_base_exp()[0].is_Add and not f.is_Add, f.is_Function, f.is_Add, rank(f))
    ):
        base, exponent = (
            factor.as_base_exp() if factor.is_Pow and factor.exp.is_Rational else (factor, sympy.S.One)
        )
        if base.is_Integer and exponent == sympy.S.Half and coefficient.q % base == 0:  # z/√2, not √2 z/2
            coefficient, exponent = coefficient * base, -exponent
        if (
            base.is_Add
            and abs(exponent) == 1
            and base.as_coeff_Add()[0] == -1
            and (coefficient < 0 or exponent < 0)
            and not _has_role(base, [Role.BATCH_SIZE])
        ):
            coefficient, base = -coefficient, -base  # σ(1 − σ), not −σ(σ − 1)
        (below if exponent < 0 else above).append(base ** abs(exponent))
    # A derivative is a fraction itself and a Σ is tall, so they stand beside a fraction, and not on it.
    size = abs(coefficient)
    beside = [own for own in above if _stands_beside(own)] if below or size.q > 1 else []
    above = [own for own in above if own not in beside]
    sums = [n for n, own in enumerate(above) if own.is_Add and any(map(_is_negative, own.args))]
    if coefficient < 0 and sums and not beside:
        coefficient, above[sums[0]] = -coefficient, -above[sums[0]]
    if beside and size.q > 1:
        above = above if size.p == 1 else [sympy.Integer(size.p), *above]
        below.insert(0, sympy.Integer(size.q))
    elif size.p == 1 and 1 < size.q < 10:
        below.insert(0, sympy.Integer(size.q))
    elif size != 1:
        above.insert(0, size)

    def product(parts: list[Expr]) -> Expr:
        nodes = [part(factor) for factor in parts or [sympy.S.One]]
        return nodes[0] if len(nodes) == 1 else Factors(*nodes)

    whole = Ratio(product(above), product(below)) if below else product(above)
    if beside:
        whole = Factors(whole, *map(part, beside))
    return Minus(whole) if coefficient < 0 else whole


def _has_role(expr: Expr, roles: Collection[Role]) -> bool:
    return any(q.role in roles for q in expr.atoms(Quantity))


def _stands_beside(factor: Expr) -> bool:
    return isinstance(factor, Summation) or (isinstance(factor, Quantity) and factor.role in GRADIENT_BY)
