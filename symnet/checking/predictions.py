"""What a network predicts for some examples, held against its compiled outputs."""

import numpy as np

from symnet.checking.warrant import CLAIM, Number, close, equal, require
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.predictions import flat_outputs
from symnet.numeric.trace import trace

_TIE = 1e-9
_ROWS_AT_ONCE = 2_000


def predicted_class(net: Network, x: Floats, predicted: Floats) -> Number:
    """Each has the largest output. A single output is cut halfway up its range."""
    y = flat_outputs(net, x)
    if y.shape[1] == 1:
        y = np.column_stack([np.full(len(y), 0 if net.activations[-1].name == "tanh" else 0.5), y])
    chosen = np.take_along_axis(y, predicted.astype(int)[:, None], axis=1)[:, 0]
    require((chosen >= y.max(axis=1) - _TIE).all(), "the predicted class has the largest output")
    return Number(predicted.tolist(), CLAIM)


def right(net: Network, x: Floats, predicted: Floats, classes: Floats) -> Number:
    pairs = zip(predicted_class(net, x, predicted).value, classes.tolist(), strict=True)
    found = int((predicted == classes).sum())
    return equal(found, sum(one == other for one, other in pairs), "the right answers are counted")


def typical_error(net: Network, x: Floats, y: Floats) -> Number:
    """The root of the mean squared difference."""
    squares = 0.0
    for start in range(0, len(x), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        squares += (
            (trace(net, x[rows]).values[Role.UNIT, len(net.sizes) - 1].reshape(y.shape[1], -1).T - y[rows])
            ** 2
        ).sum()
    found = np.sqrt(np.mean((flat_outputs(net, x) - y) ** 2))
    return close(found, np.sqrt(squares / y.size), "the error is that of the outputs")
