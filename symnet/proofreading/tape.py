"""Numbers that remember how they were computed, so that any can be differentiated by any other."""

import math
from collections.abc import Hashable, Iterable, Sequence


class Scalar:
    """`sources` are the numbers that it was computed from, each with the slope by it."""

    __slots__ = ("order", "sources", "value")

    def __init__(self, value: float, sources: "Sources", order: int) -> None:
        self.value = value
        self.sources = sources
        self.order = order


Sources = tuple[tuple[Scalar, float], ...]


class Tape:
    """The same computation gives the same Scalar. So h = a[b + wx] depends on f = b + wx, named or not."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Scalar] = {}
        self.has_kinks = False  # a case was chosen, so one point says little about another
        self._gradients: dict[Scalar, dict[Scalar, float]] = {}

    def made(self, name: Hashable, value: float, sources: Sources = ()) -> Scalar:
        key = (name, *sorted([source.order for source, _ in sources])) if sources else (name,)
        found = self._made.get(key)
        if found is None:
            found = self._made[key] = Scalar(value, sources, len(self._made))
        return found

    def constant(self, value: float) -> Scalar:
        return self.made(value, value)

    def slope(self, value: float, of: Scalar) -> Scalar:
        """A derivative's value, which cannot be differentiated again."""
        return self.made(("slope", value), value, ((of, math.nan),))

    def add(self, terms: Sequence[Scalar]) -> Scalar:
        if len(terms) == 1:
            return terms[0]
        return self.made("+", sum([term.value for term in terms]), tuple([(term, 1.0) for term in terms]))

    def multiply(self, a: Scalar, b: Scalar) -> Scalar:
        return self.made("*", a.value * b.value, ((a, b.value), (b, a.value)))

    def negate(self, a: Scalar) -> Scalar:
        return self.made("-", -a.value, ((a, -1.0),))

    def power(self, base: Scalar, exponent: Scalar) -> Scalar:
        """Raises ArithmeticError or ValueError where there is no real value."""
        x, n = base.value, exponent.value
        value = math.pow(x, n)
        by_base = n * math.pow(x, n - 1) if x or n >= 1 else 0.0
        by_exponent = value * math.log(x) if x > 0 else 0.0
        return self.made(("^", base.order), value, ((base, by_base), (exponent, by_exponent)))

    def divide(self, a: Scalar, b: Scalar) -> Scalar:
        return self.multiply(a, self.power(b, self.constant(-1.0)))

    def chosen(self, value: Scalar, deciders: Iterable[Scalar]) -> Scalar:
        """The value of one case. It is a number of its own, and depends on what decided the case."""
        self.has_kinks = True
        return self.made(("case", value.order), value.value, ((value, 1.0), *((d, 0.0) for d in deciders)))

    def gradient(self, output: Scalar) -> dict[Scalar, float]:
        """The derivative of `output` by everything that it depends on."""
        if output not in self._gradients:
            slopes = dict.fromkeys(ancestors([output]), 0.0)
            slopes[output] = 1.0
            for node in sorted(slopes, key=lambda node: -node.order):
                for source, slope in node.sources:
                    slopes[source] += slopes[node] * slope
            self._gradients[output] = slopes
        return self._gradients[output]


def ancestors(outputs: Iterable[Scalar]) -> set[Scalar]:
    found: set[Scalar] = set()
    waiting = list(outputs)
    while waiting:
        for source, _ in waiting.pop().sources:
            if source not in found:
                found.add(source)
                waiting.append(source)
    return found
