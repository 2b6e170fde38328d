"""Finding a network's activations again in ordinary SymPy, which has only their definitions."""

from collections.abc import Callable, Collection
from itertools import permutations
from typing import Any

import sympy
from sympy import Add, Expr, Mul, Piecewise, exp, log, sign

from symnet.derive.ordinary import without_cases
from symnet.model.activations import Activation, Z


class Activated(sympy.Function):
    """(z). Each activation has a subclass."""

    activation: Activation


class Positive(sympy.Function):
    """(z): 1 if z > 0, else 0."""


Check = Callable[[Expr, Expr], bool]  # whether the second may stand for the first


def folded(expr: sympy.Basic, activations: Collection[Activation], holds: Check) -> sympy.Basic:
    """An equal expression."""
    return _Folding(activations, holds).folded(expr)


def _multiple(value: Expr, of: Expr) -> Expr | None:
    """The number c with value = c × of."""
    if value - of == 0:
        return sympy.S.One
    (size, rest), (other_size, other) = (own.as_content_primitive() for own in (value, of))
    if rest - other == 0:
        return size / other_size
    return -size / other_size if rest + other == 0 else None


def _one_plus_exp(expr: Expr) -> Expr | None:
    """The u of 1 + eᵘ."""
    one, rest = expr.as_coeff_Add()
    return rest.args[0] if one == 1 and isinstance(rest, exp) else None


class _Folding:
    def __init__(self, activations: Collection[Activation], holds: Check) -> None:
        self.holds = holds
        self.heads: dict[Activation, Any] = {
            own: type(f"Activated{n}", (Activated,), {"activation": own}) for n, own in enumerate(activations)
        }
        self.relu: Any = self.heads.get(Activation("relu"))
        self.sigmoid: Any = self.heads.get(Activation("sigmoid"))
        self.softplus: Any = self.heads.get(Activation("softplus"))
        self.in_cases = [own for own in self.heads if own.name in ("leaky_relu", "elu", "step", "heaviside")]
        self.done: dict[sympy.Basic, sympy.Basic] = {}

    def folded(self, expr: Any) -> Any:
        if expr not in self.done:
            self.done[expr] = self._folded(expr)
        return self.done[expr]

    def _folded(self, expr: Any) -> Any:
        if not expr.args or isinstance(expr, sympy.Indexed | sympy.MatrixSymbol):
            return expr
        if isinstance(expr, Piecewise) and (found := self._cases(expr)) is not None:
            return found if self.holds(expr, found) else expr
        if isinstance(expr, sympy.MatrixBase):
            return expr.applyfunc(self.folded)
        args = tuple(map(self.folded, expr.args))
        if args != expr.args:
            expr = expr.func(*args, evaluate=False) if expr.is_Relational else expr.func(*args)
        named = self._named(expr)
        return named if named != expr and self.holds(expr, named) else expr

    def _named(self, expr: Any) -> Any:
        if self.sigmoid and expr.is_Pow and expr.exp.is_Integer and expr.exp < 0:
            u = _one_plus_exp(expr.base)
            return expr if u is None else self.sigmoid(-u) ** -expr.exp
        if self.softplus and isinstance(expr, log) and (u := _one_plus_exp(expr.args[0])) is not None:
            return self.softplus(u)
        if isinstance(expr, Mul) and expr.is_commutative:
            return self._with_sigmoids(self._without_signs(expr))
        return expr

    def _cases(self, cases: Piecewise) -> Expr | None:
        if len(cases.args) != 2 or cases.args[1].cond is not sympy.true:
            return None
        (low, condition), (high, _) = cases.args
        if not isinstance(condition, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge):
            return None
        strict, z = isinstance(condition, sympy.Lt | sympy.Gt), condition.lts - condition.gts
        if z - high.replace(Piecewise, without_cases) == 0:
            z = high
        for activation in self.in_cases:
            (own_low, own), (own_high, _) = activation(Z).args
            alike = all(a.xreplace({Z: z}) - b == 0 for a, b in ((own_low, low), (own_high, high)))
            if alike and strict == isinstance(own, sympy.Lt):
                return self.heads[activation](self.folded(z))
        has_poles = high.has(log) or any(not (p.exp.is_Integer and p.exp > 0) for p in high.atoms(sympy.Pow))
        if self.relu and low == 0 and not strict and (z == high or not has_poles):
            return self._if_positive(self.folded(high), self.folded(z))
        return None

    def _if_positive(self, value: Expr, z: Expr) -> Expr:
        size = _multiple(value, z)
        if size is not None:
            return self.relu(value) if size > 0 else -self.relu(-value)
        for factor in (f for f in Mul.make_args(value) if f.is_Add):
            if (size := _multiple(factor, z)) is not None:
                return value / factor * size * self.relu(z)
        if not z.is_Add and set(Mul.make_args(z.as_coeff_Mul()[1])) <= set(Mul.make_args(value)):
            return value / z * self.relu(z)
        return value * Positive(z)

    def _without_signs(self, product: Expr) -> Expr:
        """With s = sgn u, s (a + a s) is 2a where u > 0, and s (a − a s) is −2a where u < 0; else 0."""
        factors = list(Mul.make_args(product))
        for s in (f for f in factors if isinstance(f, sign) and self.relu):
            for other in (f for f in factors if f.is_Add):
                a, rest = other.as_coeff_Add()
                b, own = rest.as_coeff_Mul()
                if own == s and abs(a) == abs(b):
                    value = Mul(*(f for f in factors if f not in (s, other)))
                    side = 1 if a == b else -1
                    return self._without_signs(2 * b * self._if_positive(value, side * s.args[0]))
        return product

    def _with_sigmoids(self, product: Expr) -> Expr:
        """e⁻ᶻ σ(z) is 1 − σ(z); and σ(−z) is too, which reads better where z is all minus signs."""
        factors = Mul.make_args(product)
        for power, own in permutations(factors, 2):
            base, n = own.as_base_exp()
            if not (isinstance(power, exp) and base.func == self.sigmoid and n.is_Integer):
                continue
            (z,) = base.args
            k = _multiple(-power.args[0], z)
            if k is not None and k.is_Integer and 0 < k <= n:
                if all(term.as_coeff_Mul()[0] < 0 for term in Add.make_args(z)):
                    base = 1 - self.sigmoid(-z)
                rest = Mul(*(f for f in factors if f not in (power, own)))
                return self._with_sigmoids(rest * base ** (n - k) * (1 - base) ** k)
        return product
