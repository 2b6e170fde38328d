"""Usual mistakes as computations: to name one in someone's code, and to set wrong answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Any

import sympy
from sympy import Expr

from symnet.derive.chain import Convention, Link, chain
from symnet.derive.forward import SOURCE, unit_sum
from symnet.formats.words import phrase
from symnet.model.activations import Activation, is_joint, is_linear
from symnet.model.layer import Layer
from symnet.model.losses import Loss
from symnet.model.network import Network, layers_of, with_layers
from symnet.model.nodes import Applied, Minus, Nonlinearity, Quantity, Terms
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.model.tensors import Equation, entries_in
from symnet.numeric.compile import Compiled, kernel_of, parameters
from symnet.numeric.gradients import Backward, backward_equations


class Slip(StrEnum):
    """A kind of mistake, as reports and answers.csv name it. Sheets take their words from `table`."""

    TRANSPOSED = "transposed weights"
    MISSING_BIAS = "a missing bias"
    FLIPPED_SIGN = "a flipped sign"
    MISSING_ACTIVATION = "a missing activation"
    EXTRA_ACTIVATION = "an extra activation"
    MISSING_HALF = "a missing ½"
    EXTRA_HALF = "an extra ½"
    SUM_FOR_MEAN = "sum for mean"
    MEAN_FOR_SUM = "mean for sum"
    MISSING_SLOPE = "a missing activation slope"

    @property
    def table(self) -> str:
        return f"mistakes.{self.name.lower()}"


FORMULA_MISTAKES = (
    Slip.TRANSPOSED,
    Slip.MISSING_BIAS,
    Slip.FLIPPED_SIGN,
    Slip.MISSING_ACTIVATION,
    Slip.EXTRA_ACTIVATION,
)
_MOST_LAYERS = 12  # of a deeper network, only the first and last few are tried one by one


@dataclass(frozen=True)
class Mistake:
    name: Slip
    words: str  # what was done, and where
    compute: Callable[..., Any]  # what comes of it: the outputs of (x), say, or the gradients of (x, y)


def _places(layers: list[int]) -> list[tuple[str, list[int]]]:
    """Each layer alone, then all of them."""
    single = layers if len(layers) <= _MOST_LAYERS else [*layers[:6], *layers[-6:]]
    places = [(phrase("mistakes.where.layer", n=k), [k]) for k in single]
    return [*places, (phrase("mistakes.where.needed"), layers)] if len(layers) > 1 else places


def _places_and_hidden(layers: list[int], depth: int) -> list[tuple[str, list[int]]]:
    hidden = [k for k in layers if k < depth]
    if 1 < len(hidden) < len(layers):
        return [*_places(layers), (phrase("mistakes.where.hidden"), hidden)]
    return _places(layers)


def _is_square(layer: Layer) -> bool:
    return layer.units > 1 and layer.shapes.weights == (layer.units, layer.units)


def wrong_networks(net: Network) -> Iterator[tuple[Slip, str, Network]]:
    layers = dict(enumerate(layers_of(net), 1))

    def altered(chosen: list[int], change: Callable[[Layer], Layer]) -> Network:
        return with_layers(net, [change(layer) if k in chosen else layer for k, layer in layers.items()])

    def transposed(layer: Layer) -> Layer:
        assert layer.weights is not None
        return replace(
            layer, weights=Numbers(layer.weights.floats.T.reshape(layer.units, layer.sources).copy())
        )

    def bias_times(factor: int) -> Callable[[Layer], Layer]:
        return lambda layer: replace(layer, bias=layer.bias and Numbers(factor * layer.bias.floats))

    biased = [k for k, layer in layers.items() if layer.bias]
    curved = [k for k, layer in layers.items() if not is_linear(layer.activation)]
    for where, chosen in _places([k for k, layer in layers.items() if _is_square(layer)]):
        yield Slip.TRANSPOSED, phrase("mistakes.network.transposed", where=where), altered(chosen, transposed)
    for where, chosen in _places(biased):
        yield (
            Slip.MISSING_BIAS,
            phrase("mistakes.network.no_bias", where=where),
            altered(chosen, bias_times(0)),
        )
        yield (
            Slip.FLIPPED_SIGN,
            phrase("mistakes.network.bias_subtracted", where=where),
            altered(chosen, bias_times(-1)),
        )
    for where, chosen in _places_and_hidden(curved, len(layers)):
        yield (
            Slip.MISSING_ACTIVATION,
            phrase("mistakes.network.no_activation", where=where),
            altered(chosen, lambda layer: replace(layer, activation=Activation("linear"))),
        )
    for k in [k for k in layers if k not in curved][-_MOST_LAYERS:]:
        for extra in dict.fromkeys(
            [
                *(layers[n].activation for n in curved),
                *map(Activation, ("relu", "sigmoid", "tanh", "softmax")),
            ]
        ):
            words = phrase("mistakes.network.extra_activation", activation=extra.name, n=k)
            if is_joint(extra) and not layers[k].is_plain:
                continue
            yield Slip.EXTRA_ACTIVATION, words, altered([k], partial(replace, activation=extra))


def wrong_formulas(
    links: list[Link], link: Link, i: int, convention: Convention, computable: bool = False
) -> Iterator[tuple[Slip, str, Expr]]:
    """The same mistakes in unit i's equation; under softmax, in its sum.

    `computable` keeps indices in range.
    """
    total = unit_sum(link, i, convention)

    def finished(wrong: Expr) -> Expr:
        return wrong if link.joint else link.activate(wrong)

    if min(link.units, link.sources) > 1 and (link.units == link.sources or not computable):
        turned = Quantity(Role.WEIGHT, link.out.layer, link.weights.dims[::-1])
        swap = {link.weights[i, SOURCE]: turned[SOURCE, i]}
        yield Slip.TRANSPOSED, phrase("mistakes.formula.transposed"), finished(total.xreplace(swap))
    if link.bias is not None:
        bias = link.bias.entry(i)
        yield (
            Slip.MISSING_BIAS,
            phrase("mistakes.formula.no_bias"),
            finished(Terms(*(a for a in total.args if a != bias))),
        )
        yield (
            Slip.FLIPPED_SIGN,
            phrase("mistakes.formula.bias_subtracted"),
            finished(total.xreplace({bias: Minus(bias)})),
        )
    if link.linear or link.joint:
        usual = next(
            (k.function for k in links if not (k.linear or k.joint)), Nonlinearity(Activation("relu"), 1)
        )
        yield Slip.EXTRA_ACTIVATION, phrase("mistakes.formula.extra_activation"), Applied(usual, total)
    else:
        yield Slip.MISSING_ACTIVATION, phrase("mistakes.formula.no_activation"), total


def forward_mistakes(net: Network) -> Iterator[Mistake]:
    for name, words, wrong in wrong_networks(net):
        yield Mistake(name, words, lambda x, wrong=wrong: [Compiled(wrong)(x)])
    yield Mistake(Slip.FLIPPED_SIGN, phrase("mistakes.network.wrong_sign"), lambda x: [-Compiled(net)(x)])
    last = net.activations[-1]
    if not is_linear(last):
        yield Mistake(
            Slip.EXTRA_ACTIVATION,
            phrase("mistakes.network.twice", activation=last.name),
            lambda x: [kernel_of(last)(Compiled(net)(x).T).T],
        )


def gradient_mistakes(net: Network, loss: Loss, mean: bool) -> Iterator[Mistake]:
    links = chain(net)
    shares = backward_equations(links, loss)

    def gradients(
        x: Floats, y: Floats, of: Network = net, derived: list[Equation] | None = None
    ) -> list[Floats]:
        return [
            g / (len(x) if mean else 1)
            for g in Backward.of(chain(of), loss, derived)(x, y, parameters(of))[1]
        ]

    def scaled(factor: Callable[[Floats], float]) -> Callable[..., list[Floats]]:
        return lambda x, y: [g * factor(x) for g in gradients(x, y)]

    def rewritten(swap: dict[Expr, Expr]) -> Callable[..., list[Floats]]:
        return lambda x, y: gradients(
            x, y, net, [replace(own, right=own.right.xreplace(swap)) for own in shares]
        )

    yield Mistake(
        Slip.FLIPPED_SIGN,
        phrase("mistakes.gradient.flipped"),
        scaled(lambda _: -1),
    )
    if loss.name == "half_squared":
        yield Mistake(Slip.MISSING_HALF, phrase("mistakes.gradient.no_half"), scaled(lambda _: 2))
    if loss.name == "squared":
        yield Mistake(
            Slip.EXTRA_HALF,
            phrase("mistakes.gradient.no_two"),
            scaled(lambda _: 0.5),
        )
    if mean:
        yield Mistake(Slip.SUM_FOR_MEAN, phrase("mistakes.gradient.summed"), scaled(len))
    else:
        yield Mistake(
            Slip.MEAN_FOR_SUM,
            phrase("mistakes.gradient.averaged"),
            scaled(lambda x: 1 / len(x)),
        )
    read = [q for share in shares for q in entries_in(share.right)]
    slopes = {q.layer: q for q in read if q.role == Role.SLOPE}
    for where, chosen in _places_and_hidden(sorted(slopes), len(links)):
        yield Mistake(
            Slip.MISSING_SLOPE,
            phrase("mistakes.gradient.no_slope", where=where),
            rewritten({slopes[k]: sympy.S.One for k in chosen}),
        )
    for where, chosen in _places([k.out.layer for k in links[1:] if _is_square(k.layer)]):
        swap = {q: q[q.at[::-1]] for q in read if q.role == Role.WEIGHT and q.layer in chosen}
        yield Mistake(
            Slip.TRANSPOSED,
            phrase("mistakes.gradient.no_transpose", where=where),
            rewritten(swap),
        )

    def flipped(x: Floats, y: Floats) -> list[Floats]:
        return [g.T for g in gradients(x, y)]

    def unbiased(x: Floats, y: Floats) -> list[Floats]:
        return [g * (g.ndim > 1) for g in gradients(x, y)]

    yield Mistake(
        Slip.TRANSPOSED,
        phrase("mistakes.gradient.transposed"),
        flipped,
    )
    yield Mistake(Slip.MISSING_BIAS, phrase("mistakes.gradient.no_bias"), unbiased)
    for name, words, wrong in wrong_networks(net):
        if not loss.partner or wrong.activations[-1] == net.activations[-1]:
            yield Mistake(
                name,
                phrase("mistakes.gradient.forward", what=words),
                lambda x, y, wrong=wrong: gradients(x, y, wrong),
            )
