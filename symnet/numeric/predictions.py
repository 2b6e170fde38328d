"""What a network predicts for some rows, and how well."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symnet.model.network import Network, changed, layers_of
from symnet.model.numbers import Floats
from symnet.numeric.compile import Compiled
from symnet.numeric.datasets import Points

_BATCH = 4096  # rows


def flat_outputs(net: Network, x: Floats) -> Floats:
    """From a row of inputs for each example to a row of outputs, whatever shapes the network gives them."""
    function, rows = Compiled(net), x.reshape(len(x), *net.shapes[0])
    batches = [function(rows[start : start + _BATCH]) for start in range(0, max(1, len(x)), _BATCH)]
    return np.concatenate(batches).reshape(len(x), net.sizes[-1])


def scores(net: Network, x: Floats) -> Floats:
    """A column for each class, the largest for the predicted one. One output is cut halfway up its range."""
    name = net.activations[-1].name
    ends_in_activation = layers_of(net)[-1].skip_after is None
    centred = ends_in_activation and name in ("step", "heaviside", "sigmoid", "tanh", "softmax")
    z = flat_outputs(changed(net, [*net.activations[:-1], "linear"]) if centred else net, x)
    return z if net.sizes[-1] > 1 else np.column_stack([0 * z, z - (0 if centred else 0.5)])


def winners(net: Network, found: Floats) -> Any:
    """The predicted class for each row of scores."""
    if net.sizes[-1] == 1 and net.activations[-1].name == "heaviside":
        return (found[:, 1] >= 0).astype(int)
    return found.argmax(axis=1)


def true_classes(data: Points) -> Floats:
    return data.y.argmax(axis=1) if data.y.shape[1] > 1 else data.y[:, 0]


def shows_classes(net: Network, data: Points) -> bool:
    """Whether the targets are classes: one-hot rows, or the numbers of the outputs, or 0 and 1."""
    if data.y.shape[1] > 1:
        is_one_hot = np.isin(data.y, (0, 1)).all() and (data.y.sum(axis=1) == 1).all()
        return bool(is_one_hot or net.activations[-1].name == "softmax")
    return bool(np.isin(data.y, range(max(2, net.sizes[-1]))).all())


@dataclass(frozen=True)
class Quality:
    """Of classes, how many are right. Of numbers, the root of the mean squared error."""

    examples: int
    right: int | None = None
    rms_error: float | None = None

    @property
    def accuracy(self) -> float | None:
        return None if self.right is None else self.right / self.examples


def quality(net: Network, data: Points, classes: bool) -> Quality:
    if classes:
        return Quality(
            len(data.x), right=int((winners(net, scores(net, data.x)) == true_classes(data)).sum())
        )
    return Quality(len(data.x), rms_error=float(np.sqrt(np.mean((flat_outputs(net, data.x) - data.y) ** 2))))
