"""Three distributions, and the steps from each to its loss. Every line is held against every case."""

from collections.abc import Sequence

import sympy
from sympy import Expr

from symnet.checking.formulas import Values, holds
from symnet.checking.likelihood import Case
from symnet.checking.warrant import Warrant
from symnet.derive.backward import scalar_of
from symnet.documents.blocks import Math
from symnet.documents.explain.formulas import Formulas, letter, spread_letter
from symnet.documents.subject import Subject
from symnet.model.losses import Loss
from symnet.model.nodes import Called, Factors, Head, Minus, Raised, Ratio, Repeated, Statement, Terms
from symnet.model.roles import Role

CHANCE, LIKELIHOOD, SPREAD, LOSS = sympy.symbols("chance likelihood spread loss")
OUTPUTS, TARGETS = sympy.symbols("output1:4"), sympy.symbols("target1:4")
OUTPUT, TARGET = OUTPUTS[0], TARGETS[0]
CHANCES, _EXAMPLE = sympy.IndexedBase("chances"), sympy.Symbol("n", integer=True)
_WIDTH = Factors(SPREAD, Raised(Factors(2, sympy.pi), sympy.S.Half))  # the bell's area, at a height of 1
_MISS = Ratio(Raised(Terms(OUTPUT, Minus(TARGET)), 2), Factors(2, Raised(SPREAD, 2)))
_NO, _NOT_TARGET = Terms(1, Minus(OUTPUT)), Terms(1, Minus(TARGET))
YES_FACTOR, NO_FACTOR = Raised(OUTPUT, TARGET), Raised(_NO, _NOT_TARGET)


def _log(argument: Expr) -> Expr:
    return Called(Head(sympy.log), argument)


def negative_log(argument: Expr) -> Expr:
    return Minus(_log(argument))


YES_TERM, NO_TERM = Factors(TARGET, _log(OUTPUT)), Factors(_NOT_TARGET, _log(_NO))
CLASS_FACTORS = [Raised(output, target) for output, target in zip(OUTPUTS, TARGETS, strict=True)]
CLASS_TERMS = [Factors(target, _log(output)) for output, target in zip(OUTPUTS, TARGETS, strict=True)]


def formulas_for(s: Subject) -> Formulas:
    """Outputs, targets and the loss are spelled as in the backward pass of `s`."""
    chance, last = letter("p", "likelihood.symbols.chance"), s.links[-1].out
    letters = {
        CHANCE: chance,
        CHANCES.label: chance,
        LIKELIHOOD: letter("P", "likelihood.symbols.likelihood"),
        SPREAD: letter(spread_letter(s), "likelihood.symbols.spread"),
        LOSS: s.math(scalar_of(Role.LOSS, s.links)),
    }
    for n in range(s.net.sizes[-1]):
        letters[OUTPUTS[n]] = s.speller.quantity(last[n + 1])
        letters[TARGETS[n]] = s.speller.quantity(last[n + 1].as_role(Role.TARGET))
    return Formulas(s, letters)


def _values(case: Case, spread: float) -> Values:
    pairs = [*zip(OUTPUTS, case.outputs, strict=False), *zip(TARGETS, case.targets, strict=False)]
    return {**dict(pairs), CHANCE: case.chance, LOSS: case.loss, SPREAD: spread}


def _in_all(f: Formulas, statement: Statement, cases: Sequence[Case], spread: float = 1) -> Math:
    """A statement of the chance itself defines the distribution."""
    for case in cases:
        warrant = holds([statement], _values(case, spread))
    return f.warranted([statement], Warrant(definitions=1) if statement.lhs == CHANCE else warrant)


def normal(f: Formulas, cases: Sequence[Case], spread: float) -> Math:
    density = Factors(Ratio(1, _WIDTH), Called(Head(sympy.exp), Minus(_MISS)))
    return _in_all(f, Statement(CHANCE, density), cases, spread)


def squared_error(f: Formulas, loss: Loss, cases: Sequence[Case], spread: float) -> Math:
    """Where the book halves the squared error, the 2 under it goes."""
    scaled = Ratio(LOSS, Factors(2 * loss.factor, Raised(SPREAD, 2)))
    steps = Statement(negative_log(CHANCE), Terms(scaled, _log(_WIDTH)), via=(Terms(_MISS, _log(_WIDTH)),))
    return _in_all(f, steps, cases, spread)


def product(f: Formulas, chances: Sequence[float], likelihood: float) -> tuple[Math, Math]:
    """The likelihood of all the examples, and its negative logarithm."""
    values, own, count = {CHANCES: chances, LIKELIHOOD: likelihood}, CHANCES[_EXAMPLE], len(chances)
    logarithms = Minus(Terms(Repeated(_EXAMPLE, count, _log(own))))
    return (
        f.define([Statement(LIKELIHOOD, Factors(Repeated(_EXAMPLE, count, own)))], values),
        f.claim([Statement(negative_log(LIKELIHOOD), logarithms)], values),
    )


def cross_entropy(
    f: Formulas, factors: Sequence[Expr], terms: Sequence[Expr], cases: Sequence[Case]
) -> tuple[Math, Math]:
    """The distribution that is the product of the factors, and the loss that is minus the terms."""
    steps = Statement(LOSS, Terms(*map(Minus, terms)), via=(negative_log(CHANCE),))
    return _in_all(f, Statement(CHANCE, Factors(*factors)), cases), _in_all(f, steps, cases)
