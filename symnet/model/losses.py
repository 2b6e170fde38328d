"""Losses for one example: a factor times a sum over the outputs."""

from dataclasses import dataclass

import sympy
from sympy import Expr, S, log

from symnet.model.activations import is_linear, kind_of
from symnet.model.errors import SymnetError, choose
from symnet.model.network import Network, changed, layers_of

OUTPUT, TARGET = sympy.symbols("p t", positive=True)


@dataclass(frozen=True)
class Loss:
    name: str
    factor: Expr
    term: Expr  # in OUTPUT and TARGET
    partner: str | None = None  # the output activation whose slope cancels against it
    targets_sum_to_one: bool = False


LOSSES = {
    loss.name: loss
    for loss in (
        Loss("squared", S.One, (OUTPUT - TARGET) ** 2),
        Loss("half_squared", S.Half, (OUTPUT - TARGET) ** 2),
        Loss(
            "binary_cross_entropy",
            -S.One,
            TARGET * log(OUTPUT) + (1 - TARGET) * log(1 - OUTPUT),
            "sigmoid",
        ),
        Loss("cross_entropy", -S.One, TARGET * log(OUTPUT), "softmax", targets_sum_to_one=True),
    )
}


def step_layer(net: Network) -> int | None:
    """The first layer through which no gradient passes."""
    kinds = (kind_of(layer.activation) for layer in layers_of(net))
    return next((k for k, kind in enumerate(kinds, 1) if kind and kind.jumps), None)


def _takes_scores(net: Network, loss: Loss) -> bool:
    return loss.name == "cross_entropy" and net.sizes[-1] > 1 and is_linear(net.activations[-1])


def as_seen_by(loss: Loss, net: Network) -> Network:
    """Cross-entropy reads linear outputs as the scores of classes, and applies the softmax itself."""
    return changed(net, [*net.activations[:-1], "softmax"]) if _takes_scores(net, loss) else net


def loss_for(net: Network, name: object) -> Loss:
    """The named loss, if gradients of it make sense for this network."""
    loss, last = LOSSES[choose(name, LOSSES, "loss")], layers_of(net)[-1]
    if k := step_layer(net):
        raise SymnetError(
            f"layer {k} is a step, whose slope is zero wherever it has one, "
            "so gradient descent cannot move its "
            "weights. Use sigmoid in its place"
            + (", or train with --rule perceptron." if len(net.sizes) == 2 else ".")
        )
    if loss.partner and last.skip_after is not None:
        raise SymnetError(
            f"{loss.name} needs outputs between 0 and 1, and the last layer adds to its own. "
            "Use skip in place of skip_after, or half_squared."
        )
    bounded = last.activation.name in ("sigmoid", "softmax") or _takes_scores(net, loss)
    if loss.partner and kind_of(last.activation) and not bounded:
        raise SymnetError(
            f"{loss.name} needs outputs between 0 and 1, and the output layer is {last.activation.name}. "
            f"Give it the activation {loss.partner}, or use half_squared."
        )
    if (
        loss.partner
        and last.units == 1
        and (loss.name == "cross_entropy" or last.activation.name == "softmax")
    ):
        raise SymnetError(
            "one output cannot share out probability among classes. Use sigmoid and binary_cross_entropy."
        )
    return loss
