"""Why a training run may fail, or has failed, without any sign of it; and the remedy."""

import math
from collections.abc import Iterator

import numpy as np

from symnet.model.network import Network, layers_of
from symnet.numeric.datasets import Points
from symnet.numeric.predictions import flat_outputs, scores, true_classes, winners

_LARGE, _SMALL = 20, 0.02  # drawn weights suit inputs and targets near 1
_CONSTANT = 1e-3  # of the targets' range: outputs that vary less say nothing about them
_SAMPLE = 2000  # rows
_RANGES = {
    "sigmoid": (0, 1),
    "softmax": (0, 1),
    "tanh": (-1, 1),
    "relu": (0, math.inf),
    "softplus": (0, math.inf),
    "gelu": (-0.17, math.inf),
    "silu": (-0.2785, math.inf),
}
_STANDARDIZE = "with --standardize (in Python, standardize=True)"


def _sample(data: Points) -> slice:
    return slice(None, None, max(1, len(data.x) // _SAMPLE))


def about_inputs(net: Network, data: Points) -> Iterator[str]:
    if layers_of(net)[0].kept:  # the first layer scales them itself
        return
    sample = data.x[_sample(data)]
    if _SMALL <= max(sample.max(), -sample.min()) <= _LARGE:  # which spares two passes over a large table
        return
    sizes = np.maximum(data.x.max(axis=0), -data.x.min(axis=0))
    largest = int(sizes.argmax())
    name = f"'{net.input_names[largest]}'" if net.input_names else largest + 1
    if sizes[largest] > _LARGE:
        yield (
            f"input {name} reaches {sizes[largest]:g} in size, so training may stall or diverge. "
            f"Scale the inputs to about 1 {_STANDARDIZE}."
        )
    elif 0 < sizes[largest] < _SMALL:
        yield (
            f"no input exceeds {sizes[largest]:g} in size, so training may stall. "
            f"Scale the inputs to about 1 {_STANDARDIZE}."
        )


def about_targets(net: Network, data: Points, standardized: bool) -> Iterator[str]:
    activation = net.activations[-1].name
    bounded = activation in _RANGES and layers_of(net)[-1].skip_after is None
    low, high = _RANGES[activation] if bounded else (-math.inf, math.inf)
    least, most = data.y.min(), data.y.max()
    if least < low or most > high:
        yield (
            f"the targets go from {least:g} to {most:g}, but a {activation} output cannot reach "
            f"{least if least < low else most:g}. Scale the targets, or make the output linear."
        )
    elif max(most, -least) > _LARGE and not standardized:
        yield (
            f"the targets reach {max(most, -least):g} in size, so training may stall or diverge. "
            f"Scale them to about 1: give the network a linear, dense output and train {_STANDARDIZE}."
        )


def _has_one_class(net: Network, data: Points, right: int) -> bool:
    """Where the data has several. Then exactly the examples of one are `right`."""
    counts = np.unique(true_classes(data), return_counts=True)[1]
    return len(counts) > 1 and right in counts and len(set(winners(net, scores(net, data.x)))) == 1


def about_result(net: Network, data: Points, right: int | None, badly_scaled: bool) -> Iterator[str]:
    """`right` counts the examples that get their class, if that can be expected."""
    rows = _sample(data)
    with np.errstate(all="ignore"):
        varies = np.ptp(flat_outputs(net, data.x[rows]), axis=0).max()
    if varies < _CONSTANT * np.ptp(data.y[rows], axis=0).max():
        remedy = "Lower the rate, draw the weights with another --seed or --init he, or take more steps."
        if badly_scaled:
            remedy = f"Train again {_STANDARDIZE}."
        yield f"the trained network is constant: it gives every example the same output. {remedy}"
    elif right is not None and _has_one_class(net, data, right):
        yield (
            "the trained network puts every example in the same class. Take more steps, try another rate, "
            "or draw the weights with another --seed."
        )
