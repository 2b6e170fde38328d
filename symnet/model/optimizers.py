"""Optimisers. Each states once what a step does to one parameter; that is what is printed, worked and run."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr

from symnet.model.errors import SymnetError, brief, choose, place
from symnet.model.nodes import Factors, Minus, Raised, Ratio, Statement, Terms
from symnet.model.numbers import checked_rate, exact

# The parameter, the point at which its gradient is taken if that is another, and the gradient.
W, AHEAD, G = sympy.symbols("w ahead g")
# What is kept from step to step, starting at 0; the same corrected for that start; and the step, from 1.
M, V, M_CORRECTED, V_CORRECTED, T = sympy.symbols("m v m_corrected v_corrected t")
RATE, BETA, GAMMA, EPS, DECAY = sympy.symbols("rate beta gamma eps decay")


@dataclass(frozen=True)
class Book:
    """Where a source differs from torch.optim."""

    name: str
    averages: bool = False  # momentum takes 1 − β times the gradient
    looks_ahead: bool = False  # Nesterov keeps the parameter itself, where PyTorch keeps the point ahead
    eps_inside: tuple[str, ...] = ()  # the optimisers that have ε under the root
    halves_penalty: bool = True  # so that its gradient is λ w, and not 2 λ w
    decays_biases: bool = False
    defaults: Mapping[str, Mapping[Expr, str]] = field(default_factory=dict, compare=False)


BOOKS = {
    book.name: book
    for book in (
        Book("pytorch", decays_biases=True),
        Book("prince", averages=True, looks_ahead=True, halves_penalty=False),
        Book("ng", averages=True),
        Book(
            "d2l",
            eps_inside=("adagrad", "rmsprop"),
            defaults={
                "adagrad": {EPS: "1e-6"},
                "rmsprop": {GAMMA: "0.9", EPS: "1e-6"},
                "adam": {EPS: "1e-6"},
            },
        ),
        Book(
            "goodfellow",
            looks_ahead=True,
            eps_inside=("rmsprop",),
            defaults={"adagrad": {EPS: "1e-7"}, "rmsprop": {EPS: "1e-6"}},
        ),
    )
}
Assignments = Iterator[tuple[Expr, Expr]]


@dataclass(frozen=True)
class Optimizer:
    name: str
    book: Book
    settings: Mapping[Expr, Fraction]

    @property
    def rate(self) -> Fraction:
        return self.settings[RATE]

    @property
    def ahead(self) -> Statement | None:
        """Where the gradient is taken, unless that is at the parameter."""
        if self.name != "nesterov" or not self.book.looks_ahead:
            return None
        return Statement(AHEAD, _less(W, RATE, BETA, M), relation="←")

    @property
    def rule(self) -> list[Statement]:
        """From the gradient on, one assignment after another."""
        assignments = [*_decay(self), *_RULES[self.name](self)]
        return [Statement(left, right, relation="←") for left, right in assignments]


def _less(value: Expr, *factors: Expr) -> Expr:
    return Terms(value, Minus(Factors(*factors) if len(factors) > 1 else factors[0]))


def _average(kept: Expr, old: Expr, new: Expr) -> Expr:
    return Terms(Factors(kept, old), Factors(_less(sympy.S.One, kept), new))


def _with_momentum(own: Optimizer, new: Expr) -> Expr:
    return _average(BETA, M, new) if own.book.averages else Terms(Factors(BETA, M), new)


def _over_root(own: Optimizer, step: Expr, squares: Expr) -> Expr:
    if own.name in own.book.eps_inside:
        return Ratio(step, Raised(Terms(squares, EPS), sympy.S.Half))
    return Ratio(step, Terms(Raised(squares, sympy.S.Half), EPS))


def _decay(own: Optimizer) -> Assignments:
    if not own.settings[DECAY]:
        return
    if own.name == "adamw":
        yield W, Factors(_less(sympy.S.One, RATE, DECAY), W)
    else:
        yield G, Terms(G, Factors(DECAY, W) if own.book.halves_penalty else Factors(2, DECAY, W))


def _downhill(own: Optimizer, direction: Expr) -> Assignments:
    if own.settings.get(BETA) or own.name in ("momentum", "nesterov"):
        yield M, _with_momentum(own, direction)
        direction = M
    yield W, _less(W, RATE, direction)


def _sgd(own: Optimizer) -> Assignments:
    return _downhill(own, G)


def _nesterov(own: Optimizer) -> Assignments:
    yield M, _with_momentum(own, G)
    yield W, _less(W, RATE, M if own.ahead else _with_momentum(own, G))


def _adagrad(own: Optimizer) -> Assignments:
    yield V, Terms(V, Raised(G, 2))
    yield from _downhill(own, _over_root(own, G, V))


def _rmsprop(own: Optimizer) -> Assignments:
    yield V, _average(GAMMA, V, Raised(G, 2))
    yield from _downhill(own, _over_root(own, G, V))


def _adam(own: Optimizer) -> Assignments:
    yield M, _average(BETA, M, G)
    yield V, _average(GAMMA, V, Raised(G, 2))
    yield M_CORRECTED, Ratio(M, _less(sympy.S.One, Raised(BETA, T)))
    yield V_CORRECTED, Ratio(V, _less(sympy.S.One, Raised(GAMMA, T)))
    yield W, _less(W, RATE, _over_root(own, M_CORRECTED, V_CORRECTED))


_RULES: dict[str, Callable[[Optimizer], Assignments]] = {
    "sgd": _sgd,
    "momentum": _sgd,
    "nesterov": _nesterov,
    "adagrad": _adagrad,
    "rmsprop": _rmsprop,
    "adam": _adam,
    "adamw": _adam,
}
# Those of torch.optim. But the first three keep symnet's rate, and two of them need some momentum.
DEFAULTS: dict[str, dict[Expr, str]] = {
    "sgd": {RATE: "0.1", BETA: "0", DECAY: "0"},
    "momentum": {RATE: "0.1", BETA: "0.9", DECAY: "0"},
    "nesterov": {RATE: "0.1", BETA: "0.9", DECAY: "0"},
    "adagrad": {RATE: "0.01", EPS: "1e-10", DECAY: "0"},
    "rmsprop": {RATE: "0.01", BETA: "0", GAMMA: "0.99", EPS: "1e-8", DECAY: "0"},
    "adam": {RATE: "0.001", BETA: "0.9", GAMMA: "0.999", EPS: "1e-8", DECAY: "0"},
    "adamw": {RATE: "0.001", BETA: "0.9", GAMMA: "0.999", EPS: "1e-8", DECAY: "0.01"},
}
KEYWORDS = {"rate": RATE, "momentum": BETA, "beta2": GAMMA, "eps": EPS, "weight_decay": DECAY}


def optimizer_for(name: object = "sgd", book: object = "pytorch", **given: Any) -> Optimizer:
    """`given` has any of the `KEYWORDS`. None stands for the default."""
    name, source = choose(name, DEFAULTS, "optimizer"), BOOKS[choose(book, BOOKS, "book")]
    defaults = {**DEFAULTS[name], **source.defaults.get(name, {})}
    settings = {symbol: exact(text) for symbol, text in defaults.items()}
    for keyword, value in given.items():
        if value is None:
            continue
        if KEYWORDS[keyword] not in settings:
            owners = ", ".join(own for own in DEFAULTS if KEYWORDS[keyword] in DEFAULTS[own])
            raise SymnetError(f"{name} has no {keyword}. Leave it out, or use one of: {owners}.")
        settings[KEYWORDS[keyword]] = _checked(keyword, value)
    return Optimizer(name, source, settings)


def _checked(keyword: str, value: Any) -> Fraction:
    if keyword == "rate":
        return checked_rate(value)
    with place(keyword):
        number = exact(value)
        if keyword in ("momentum", "beta2") and not 0 <= number < 1:
            raise SymnetError(f"{brief(value)} is out of range. Give a share from 0 to below 1, such as 0.9.")
        if keyword == "eps" and number <= 0:
            raise SymnetError(f"{brief(value)} is not above zero. Give a small number, such as 1e-8.")
        if number < 0:
            raise SymnetError(f"{brief(value)} is negative. Give 0, or a small number such as 0.01.")
    return number
