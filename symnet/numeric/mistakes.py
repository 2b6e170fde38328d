"""The mistakes that people usually make, as computations: to name one in someone's code, and to
set as wrong answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import sympy

from symnet.derive.chain import chain
from symnet.model.activations import Activation, is_linear
from symnet.model.losses import Loss
from symnet.model.network import Layer, Network, layers_of, with_layers
from symnet.model.nodes import Quantity, Statement, Transposed
from symnet.model.numbers import Floats, Numbers
from symnet.numeric.compile import Compiled, kernel_of, parameters
from symnet.numeric.gradients import Backward, batch_statements

_MOST_LAYERS = 12  # of a deeper network, only the first and last few are tried one by one


@dataclass(frozen=True)
class Mistake:
    name: str  # the kind, such as "a missing bias"
    words: str  # what was done, and where
    # Outputs of (x), or gradients of (x, y) with weights and biases alternating.
    compute: Callable[..., list[Floats]]


def _places(layers: list[int]) -> list[tuple[str, list[int]]]:
    """Each layer alone, then all of them."""
    single = layers if len(layers) <= _MOST_LAYERS else [*layers[:6], *layers[-6:]]
    return [(f"layer {k}", [k]) for k in single] + [("every layer that needs it", layers)] * (len(layers) > 1)


def wrong_networks(net: Network) -> Iterator[tuple[str, str, Network]]:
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
    for where, chosen in _places([k for k, layer in layers.items() if layer.units == layer.sources > 1]):
        yield "transposed weights", f"the weight matrix is transposed in {where}", altered(chosen, transposed)
    for where, chosen in _places(biased):
        yield "a missing bias", f"the bias is left out in {where}", altered(chosen, bias_times(0))
        yield "a flipped sign", f"the bias is subtracted in {where}", altered(chosen, bias_times(-1))
    hidden = [k for k in curved if k < len(layers)]
    for where, chosen in _places(curved) + [("every hidden layer", hidden)] * (1 < len(hidden) < len(curved)):
        yield (
            "a missing activation",
            f"the activation is left out in {where}",
            altered(chosen, lambda layer: replace(layer, activation=Activation("linear"))),
        )
    for k in [k for k in layers if k not in curved][-_MOST_LAYERS:]:
        for extra in dict.fromkeys(
            [
                *(layers[n].activation for n in curved),
                *map(Activation, ("relu", "sigmoid", "tanh", "softmax")),
            ]
        ):
            words = f"{extra.name} is applied in layer {k}, which is linear"
            yield "an extra activation", words, altered([k], partial(replace, activation=extra))


def forward_mistakes(net: Network) -> Iterator[Mistake]:
    for name, words, wrong in wrong_networks(net):
        yield Mistake(name, words, lambda x, wrong=wrong: [Compiled(wrong)(x)])
    yield Mistake("a flipped sign", "the output has the wrong sign", lambda x: [-Compiled(net)(x)])
    last = net.activations[-1]
    if not is_linear(last):
        yield Mistake(
            "an extra activation",
            f"{last.name} is applied twice to the output",
            lambda x: [kernel_of(last)(Compiled(net)(x).T).T],
        )


def gradient_mistakes(net: Network, loss: Loss, mean: bool) -> Iterator[Mistake]:
    links = chain(net)
    statements = batch_statements(links, loss)

    def gradients(
        x: Floats, y: Floats, of: Network = net, derived: list[Statement] | None = None
    ) -> list[Floats]:
        return [
            g / (len(x) if mean else 1)
            for g in Backward.of(chain(of), loss, derived)(x, y, parameters(of))[1]
        ]

    def scaled(factor: Callable[[Floats], float]) -> Callable[..., list[Floats]]:
        return lambda x, y: [g * factor(x) for g in gradients(x, y)]

    def rewritten(swap: dict[sympy.Expr, sympy.Expr]) -> Callable[..., list[Floats]]:
        return lambda x, y: gradients(x, y, net, [replace(s, rhs=s.rhs.xreplace(swap)) for s in statements])

    yield Mistake(
        "a flipped sign",
        "the sign is flipped: this is the direction of descent, not the gradient",
        scaled(lambda _: -1),
    )
    if loss.name == "half_squared":
        yield Mistake(
            "a missing ½", "the ½ in the loss is left out, which doubles every gradient", scaled(lambda _: 2)
        )
    if loss.name == "squared":
        yield Mistake(
            "an extra ½",
            "the factor 2 from the square is left out, as if the loss had a ½",
            scaled(lambda _: 0.5),
        )
    if mean:
        yield Mistake("sum for mean", "the examples are summed, where the loss takes their mean", scaled(len))
    else:
        yield Mistake(
            "mean for sum",
            "the examples are averaged, where the loss takes their sum",
            scaled(lambda x: 1 / len(x)),
        )
    slopes: dict[int, Quantity] = {
        q.layer: q for s in statements for q in s.rhs.atoms(Quantity) if q.role == "slope"
    }
    hidden = sorted(k for k in slopes if k < len(links))
    for where, chosen in _places(sorted(slopes)) + [("every hidden layer", hidden)] * (
        1 < len(hidden) < len(slopes)
    ):
        yield Mistake(
            "a missing activation slope",
            f"the activation's slope is left out in {where}",
            rewritten({slopes[k]: sympy.S.One for k in chosen}),
        )
    for where, chosen in _places([k.out.layer for k in links[1:] if k.units == k.sources > 1]):
        swap = {
            Transposed(links[k - 1].weights): Transposed(Transposed(links[k - 1].weights)) for k in chosen
        }
        yield Mistake(
            "transposed weights",
            f"the error goes back through the weights of {where} without a transpose",
            rewritten(swap),
        )

    def flipped(x: Floats, y: Floats) -> list[Floats]:
        return [g.T for g in gradients(x, y)]

    def unbiased(x: Floats, y: Floats) -> list[Floats]:
        return [g * (g.ndim == 2) for g in gradients(x, y)]

    yield Mistake(
        "transposed weights",
        "each weight gradient is transposed; it needs one row per receiving unit",
        flipped,
    )
    yield Mistake("a missing bias", "the biases get no gradient", unbiased)
    for name, words, wrong in wrong_networks(net):
        if not loss.partner or wrong.activations[-1] == net.activations[-1]:
            yield Mistake(
                name, f"in the forward pass, {words}", lambda x, y, wrong=wrong: gradients(x, y, wrong)
            )
