"""The argument about the variance of weights, in a book's letters. Each line is held against random draws."""

from dataclasses import replace
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking import initialization as checks
from symnet.checking.formulas import Values
from symnet.checking.initialization import TOLERANCE, Draws
from symnet.derive.backward import delta
from symnet.derive.ordering import ordered
from symnet.documents.blocks import Math
from symnet.documents.explain.formulas import Formulas, letter, spread_letter
from symnet.documents.prose import Inline
from symnet.documents.subject import Subject
from symnet.model import initialization as schemes
from symnet.model.network import Network
from symnet.model.nodes import (
    Called,
    Expected,
    Factors,
    Head,
    Minus,
    Raised,
    Ratio,
    Statement,
    Summation,
    Terms,
)
from symnet.typeset import tree

WEIGHT, INPUT, SUM, VALUE = sympy.symbols("weight input sum value")
GRADIENT, LATER_GRADIENT, VARIANCE, FACTOR = sympy.symbols("gradient later_gradient variance factor")
FAN_IN, FAN_OUT = sympy.Symbol("D"), sympy.Symbol("D'")  # a Σ prints its limit by name
_WEIGHTS, _INPUTS, _J = sympy.IndexedBase("weights"), sympy.IndexedBase("inputs"), sympy.Symbol("j")
_HALF = Ratio(1, 2)


def _mean(body: Expr) -> Expr:
    return Called(Head(Expected), body)


def _moment(body: Expr) -> Expr:
    return _mean(Raised(body, 2))


def formulas_for(s: Subject) -> Formulas:
    """The book's letters for a hidden layer of a deep network, without their indices."""
    general = replace(s, general=True)
    link = general.links[1]

    def bare(entry: Expr, meaning: str) -> tree.Script:
        symbol: Any = general.math(entry)
        return tree.meaning(tree.Script(symbol.base), meaning)

    def own(written: str, meaning: str) -> tree.Node:
        return letter(written, f"initialization.symbols.{meaning}")

    weight, unit = bare(link.weights[1, 1], "weight"), bare(link.source[1], "hidden")
    taken = [general.speller.function(link.function), general.math(delta(link)[1])]
    gradient = "u" if tree.Letter("g") in tree.walk(taken) else "g"
    letters = {
        WEIGHT: weight,
        _WEIGHTS.label: weight,
        INPUT: unit,
        _INPUTS.label: unit,
        SUM: bare(link.pre[1], "sum"),
        VALUE: tree.meaning(tree.Script(unit.base, primes=1), "hidden"),
        GRADIENT: own(gradient, "gradient"),
        LATER_GRADIENT: own(f"{gradient}'", "gradient"),
        VARIANCE: own(f"{spread_letter(s)}^2", "variance"),
        FACTOR: own("r", "factor"),
        FAN_IN: own("D", "fan_in"),
        FAN_OUT: own("D'", "fan_out"),
        Expected: tree.meaning(tree.Letter("E", "blackboard"), "initialization.symbols.expected"),
    }
    return Formulas(s, letters)


def _values(unit: Draws) -> Values:
    return {
        _WEIGHTS: unit.weights,
        _INPUTS: unit.inputs,
        WEIGHT: unit.weights.ravel(),
        INPUT: unit.inputs.ravel(),
        SUM: unit.sums,
        VALUE: unit.values,
        VARIANCE: checks.VARIANCE,
        FACTOR: np.mean(unit.values**2) / np.mean(unit.inputs**2),
        FAN_IN: checks.FAN_IN,
        FAN_OUT: checks.FAN_OUT,
    }


def weight_variance(f: Formulas, unit: Draws) -> Inline:
    return f.stated(Statement(_moment(WEIGHT), VARIANCE), _values(unit), TOLERANCE)


def moment_of_sum(f: Formulas, unit: Draws) -> tuple[Math, Math]:
    """With every step, and with the last one only."""
    weight, source = _WEIGHTS[_J], _INPUTS[_J]
    steps = (
        _moment(Summation(_J, FAN_IN, Factors(weight, source))),
        Summation(_J, FAN_IN, _moment(Factors(weight, source))),
        Summation(_J, FAN_IN, Factors(_moment(weight), _moment(source))),
    )
    whole = Statement(_moment(SUM), Factors(FAN_IN, VARIANCE, _moment(INPUT)), via=steps)
    in_full = f.claim([whole], _values(unit), TOLERANCE)
    return in_full, f.warranted([replace(whole, via=steps[-1:])], in_full.warrant)


def halving(f: Formulas, unit: Draws) -> Math:
    return f.claim([Statement(_moment(VALUE), Factors(_HALF, _moment(SUM)))], _values(unit), TOLERANCE)


def variance_after_relu(f: Formulas) -> Math:
    """Of normal sums."""
    sums = np.random.default_rng(0).normal(0, 1.5, 60_000)
    share = Terms(_HALF, Minus(Ratio(1, Factors(2, sympy.pi))))
    statement = Statement(_moment(Terms(VALUE, Minus(_mean(VALUE)))), Factors(share, _moment(SUM)))
    return f.claim([statement], {SUM: sums, VALUE: np.maximum(sums, 0)}, TOLERANCE)


def layer_factor(f: Formulas, unit: Draws) -> Math:
    factor = Statement(FACTOR, Factors(_HALF, FAN_IN, VARIANCE), via=(Ratio(_moment(VALUE), _moment(INPUT)),))
    return f.claim([factor], _values(unit), TOLERANCE)


def way_back(f: Formulas, unit: Draws) -> Math:
    later, earlier = checks.gradient_draws(unit)
    statement = Statement(_moment(GRADIENT), Factors(_HALF, FAN_OUT, VARIANCE, _moment(LATER_GRADIENT)))
    return f.claim([statement], {**_values(unit), GRADIENT: earlier, LATER_GRADIENT: later}, TOLERANCE)


def _as_drawn(f: Formulas, formula: Expr, layer: Network) -> Math:
    measured = {VARIANCE: checks.weights_of(layer).var(), FAN_IN: layer.sizes[0], FAN_OUT: layer.sizes[1]}
    return f.define([Statement(VARIANCE, formula)], measured, TOLERANCE)


def scheme(f: Formulas, name: str) -> Math:
    """The variance that `Network.initialized` is given, held against the weights that it draws."""
    above, below = schemes.variance(name, FAN_IN, FAN_OUT).as_numer_denom()
    return _as_drawn(f, Ratio(above, ordered(below)), Network([100, 200]).initialized(0, name))


def pytorch_default(f: Formulas) -> Math:
    return _as_drawn(f, Ratio(1, Factors(3, FAN_IN)), checks.as_in_pytorch(Network([100, 200]), 0))
