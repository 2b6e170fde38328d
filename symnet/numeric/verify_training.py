"""Layers that work otherwise in training: the compiled pass of a batch against the plain loop."""

from collections.abc import Sequence

import numpy as np

from symnet.derive.chain import chain
from symnet.model.in_numpy import in_numpy
from symnet.model.losses import OUTPUT, TARGET, Loss, as_seen_by
from symnet.model.network import Network, in_training, layers_of
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.compile import parameters
from symnet.numeric.gradients import Backward, by_role, drawn_for
from symnet.numeric.loop import loop_in_training
from symnet.numeric.loop_kinds import IN_TRAINING, TOTALS
from symnet.numeric.report import Check, Tally
from symnet.numeric.verify_gradients import drawn_targets

_EXAMPLES = 5
_STEP, _TOLERANCE = 1e-6, 1e-5


def has_plain_loops(net: Network) -> bool:
    kinds = (layer.kind for layer in layers_of(net))
    return all(kind.name in (IN_TRAINING if kind.differs_in_training() else TOTALS) for kind in kinds)


def training_check(net: Network, loss: Loss, seed: int) -> Check:
    """The weights are drawn anew, so that no output saturates and no unit sits on a corner."""
    rng, tally = np.random.default_rng(seed), Tally()
    net = in_training(as_seen_by(loss, net)).initialized(seed)
    links, values = chain(net), [own + rng.normal(0, 0.01, own.shape) for own in parameters(net)]
    x, y = rng.uniform(-1, 1, (_EXAMPLES, net.sizes[0])), drawn_targets(net, loss, rng, _EXAMPLES)
    given, term = drawn_for(links, _EXAMPLES, rng), in_numpy([OUTPUT, TARGET], loss.factor * loss.term)
    masks = {q.layer: np.moveaxis(own, -1, 0) for q, own in given.items() if q.role == Role.MASK}

    def by_loop(moved: Sequence[Floats]) -> float:
        outputs = loop_in_training(layers_of(net), by_role(net, moved), x.reshape(-1, *net.shapes[0]), masks)
        return float(term(outputs.reshape(y.shape), y).sum())

    with np.errstate(all="ignore"):
        total, gradients = Backward.of(links, loss)(x, y, values, given)
        tally.add(total, by_loop(values), np.array(1 + abs(total)), "the loss")
        direction = [rng.normal(size=own.shape) / own.size**0.5 for own in values]
        ahead, behind = (
            by_loop([own + step * way for own, way in zip(values, direction, strict=True)])
            for step in (_STEP, -_STEP)
        )
    slopes = [np.vdot(gradient, way) for gradient, way in zip(gradients, direction, strict=False)]
    size = np.array(1 + np.abs(slopes).sum())
    tally.add(sum(slopes), (ahead - behind) / (2 * _STEP), size, "the gradients")
    what = f"the loss and gradients of a batch of {_EXAMPLES} in training against the plain loop"
    return tally.check("training", what, _TOLERANCE)
