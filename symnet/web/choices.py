"""What a student may switch, and the networks that it takes to derive all of it.

The equations of a layer are the same for every activation that acts on each unit alone, apart from its
name. So only the kind of output and the loss call for another derivation: a `Variant`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from symnet.derive import backward, forward
from symnet.documents.subject import Subject
from symnet.model.activations import BUILT_IN, Activation, is_joint, is_linear, kind_of
from symnet.model.errors import SymnetError
from symnet.model.losses import LOSSES, Loss, loss_for
from symnet.model.network import Network, changed
from symnet.model.nodes import Statement
from symnet.numeric.verification import why_no_gradients

RULE, UNTRAINED = "rule", "none"  # in the place of a loss
_ANY_CURVE = Activation("sigmoid")


@cache
def has_slope(activation: Activation) -> bool:
    return why_no_gradients(Network([1, 2], [activation])) is None


def _jumps(activation: Activation) -> bool:
    kind = kind_of(activation)
    return kind is not None and kind.jumps


@dataclass(frozen=True)
class Variant:
    subject: Subject  # of the backward pass, if it has one
    follows_rule: bool = False

    @cached_property
    def forward(self) -> list[Statement]:
        return list(forward.scalar(self.subject.links, replace(self.subject.convention, split=True)))

    @cached_property
    def backward(self) -> list[Statement]:
        s = self.subject
        return list(backward.scalar(s.links, s.convention, s.loss)) if s.loss else []


@dataclass(frozen=True)
class Group:
    """Layers whose activation is switched together."""

    layers: tuple[int, ...]
    options: tuple[Activation, ...]


class Choices:
    """`loss` is the one that the page opens with, if its activations allow."""

    def __init__(self, s: Subject, loss: Loss) -> None:
        self._subject, self._net = s, s.net
        self._losses = dict.fromkeys([loss, LOSSES[s.speller.settings["training.squared_loss"]]])
        own = dict.fromkeys(s.net.activations)
        others = (Activation(name) for name in BUILT_IN if name not in {a.name for a in own})
        order = list(BUILT_IN)
        offered = sorted([*own, *others], key=lambda a: order.index(a.name) if kind_of(a) else len(order))
        self.groups = list(self._groups(offered))
        self.activations = [a for a in offered if any(a in group.options for group in self.groups)]
        self._variants: dict[tuple[Activation, str], Variant] = {}
        # For each activation of the output: its variants, by the name of the loss.
        self.outputs = {a: dict(self._for_output(a)) for a in self.groups[-1].options}
        self.variants = list(self._variants.values())
        self.loss = next(iter(self.outputs[s.net.activations[-1]]))
        trains = self.loss in LOSSES and not why_no_gradients(s.net)
        self.start = s.backward(LOSSES[self.loss]) if trains else s

    def _groups(self, offered: list[Activation]) -> Iterator[Group]:
        *hidden, last = self._net.activations
        each_alone = tuple(a for a in offered if not is_joint(a))
        numbers = tuple(range(1, len(hidden) + 1))
        for layers in [numbers] if len(set(hidden)) == 1 else [(k,) for k in numbers]:
            own = hidden[layers[0] - 1]
            yield Group(layers, (own,) if is_joint(own) else each_alone)
        shares = self._net.sizes[-1] > 1 or is_joint(last)
        yield Group((len(hidden) + 1,), tuple(offered) if shares else each_alone)

    def _with_output(self, output: Activation) -> Network:
        """Hidden layers keep their activation where it can stand for any other."""
        hidden = (a if _is_curve(a) or is_joint(a) else _ANY_CURVE for a in self._net.activations[:-1])
        return changed(self._net, [*hidden, output])

    def _for_output(self, output: Activation) -> Iterator[tuple[str, Variant]]:
        if _jumps(output) and self._net.sizes[1:] == (1,):
            yield RULE, self._variant(output, RULE)
        elif is_joint(output) and self._net.sizes[-1] == 1:
            yield UNTRAINED, self._variant(output, UNTRAINED)
        else:
            partners = [loss for loss in LOSSES.values() if loss.partner == output.name]
            is_own = output == self._net.activations[-1]
            for loss in dict.fromkeys([*self._losses, *partners] if is_own else [*partners, *self._losses]):
                if loss.partner is None:
                    yield loss.name, self._variant(self._like(output), loss.name)
                elif (is_own or loss in partners) and self._suits(output, loss):
                    yield loss.name, self._variant(output, loss.name)

    def _like(self, output: Activation) -> Activation:
        own = self._net.activations[-1]
        if is_linear(output) or is_joint(output):
            return output
        return own if _is_curve(own) else _ANY_CURVE

    def _suits(self, output: Activation, loss: Loss) -> bool:
        try:
            return has_slope(output) and bool(loss_for(self._with_output(output), loss.name))
        except SymnetError:
            return False

    def _variant(self, output: Activation, loss: str) -> Variant:
        if (output, loss) not in self._variants:
            s = replace(self._subject, net=self._with_output(output))
            self._variants[output, loss] = Variant(
                s.backward(LOSSES[loss]) if loss in LOSSES else s, loss == RULE
            )
        return self._variants[output, loss]


def _is_curve(activation: Activation) -> bool:
    return not is_linear(activation) and not is_joint(activation) and has_slope(activation)
