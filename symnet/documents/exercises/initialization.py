"""A question on the spread of a layer's first weights."""

from fractions import Fraction
from functools import partial
from math import sqrt

import sympy

from symnet.checking import counts
from symnet.checking.warrant import Number, given
from symnet.derive.ordering import ordered
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Variant
from symnet.documents.exercises.question import DECIMALS, Ask, ByHand, Pitfall, Question, numbers
from symnet.documents.explain.formulas import letter
from symnet.documents.prose import say
from symnet.model.initialization import FAN_IN, FAN_OUT, variance
from symnet.model.nodes import Raised, Statement

_SPREADS = {"he": sympy.Symbol("he"), "xavier": sympy.Symbol("xavier")}
_LETTERS = {
    FAN_IN: r"n_{\mathrm{in}}",
    FAN_OUT: r"n_{\mathrm{out}}",
    _SPREADS["he"]: r"\sigma_{\mathrm{He}}",
    _SPREADS["xavier"]: r"\sigma_{\mathrm{Xavier}}",
}
_WIDTHS = (10, 16, 20, 25, 30, 32, 40, 50, 64, 80, 100, 128, 200, 256)  # of the layer that is given in words


def _spread(scheme: str, fan_in: int, fan_out: int) -> float:
    return sqrt(variance(scheme, Fraction(fan_in), Fraction(fan_out)))


def _pitfalls(scheme: str, fan_in: int, fan_out: int) -> list[Pitfall]:
    (other,) = set(_SPREADS) - {scheme}
    return [
        Pitfall("variance_for_deviation", lambda: _spread(scheme, fan_in, fan_out) ** 2),
        Pitfall("fans_swapped", partial(_spread, scheme, fan_out, fan_in)),
        Pitfall("other_scheme", partial(_spread, other, fan_in, fan_out)),
        Pitfall("bias_counted", partial(_spread, scheme, fan_in + 1, fan_out)),
    ]


def _worked(
    f: ByHand, schemes: list[str], fans: list[Number], key: str, **words: str
) -> tuple[list[Ask], list[Block]]:
    """`key` is the question's entry in the words."""
    fan_in, fan_out = (own.value for own in fans)
    roots = [Statement(_SPREADS[own], Raised(ordered(variance(own)), sympy.S.Half)) for own in schemes]
    display, found = f.worked(roots, {FAN_IN: fan_in, FAN_OUT: fan_out}, with_formulas=True)
    asks = [
        numbers(
            f.s,
            say(key, symbol=f.symbol(_SPREADS[own]), inputs=fans[0], units=fans[1], **words),
            found[_SPREADS[own]],
            _spread(own, fan_in, fan_out),
            _pitfalls(own, fan_in, fan_out),
        ).after(say("sheets.initialization.step"))
        for own in schemes
    ]
    stated = {"inputs": f.equals(FAN_IN, fans[0]), "units": f.equals(FAN_OUT, fans[1])}
    return asks, [line(f"{key}_how", **stated, **words), display]


def initialization(v: Variant) -> Question:
    """For a layer of the network, and for another layer, which makes the variants differ."""
    s, sizes = v.s, v.s.net.sizes
    f = ByHand(s, {symbol: letter(written, "spread") for symbol, written in _LETTERS.items()})
    layers = range(1, len(sizes))
    k = v.one_of([k for k in layers if sizes[k - 1] != sizes[k]] or layers)
    fans = [counts.width(s.net, k - 1), counts.width(s.net, k)]
    asks, solution = _worked(f, list(_SPREADS), fans, "sheets.initialization.own", layer=s.layer_name(k))
    widths = [given(int(own)) for own in v.rng.choice(_WIDTHS, 2, replace=False)]
    more, worked = _worked(f, [v.one_of(_SPREADS)], widths, "sheets.initialization.other")
    at = {FAN_IN: 3, FAN_OUT: 5} | {symbol: _spread(own, 3, 5) for own, symbol in _SPREADS.items()}
    variances = [Statement(Raised(symbol, 2), ordered(variance(own))) for own, symbol in _SPREADS.items()]
    prompt: list[Block] = [
        line("sheets.initialization.rule", inputs=f.symbol(FAN_IN), units=f.symbol(FAN_OUT)),
        f.define(variances, at),
        line("sheets.initialization.task", n=given(DECIMALS)),
    ]
    return Question(prompt, [*asks, *more], [line("sheets.initialization.how"), *solution, *worked])
