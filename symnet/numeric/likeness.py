"""Comparing an imported network with the outputs of the model that it came from."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.network import Network, layers_of, with_layers
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled
from symnet.numeric.trace import Trace, trace

EXAMPLES = 48
_ROUNDING = float(np.finfo(np.float32).eps)
_MARGIN = 50  # a model rounds in every sum, in an order of its own


def _last_rows(net: Network, by_layer: Mapping[Any, Floats]) -> Floats:
    """The entries for the outputs, as a flat row for each example."""
    return by_layer[Role.UNIT, len(net.sizes) - 1].reshape(net.sizes[-1], -1).T


def _allowance(net: Network, found: Trace, x: Floats, rng: np.random.Generator) -> Floats:
    """What float32 can do to the outputs: in the last layer's terms, and by rounding every weight."""

    def nudged(numbers: Numbers | None) -> Numbers | None:
        return numbers and Numbers(
            numbers.floats * (1 + _ROUNDING * rng.uniform(-1, 1, numbers.floats.shape))
        )

    layers = [own.with_values({role: nudged(n) for role, n in own.values.items()}) for own in layers_of(net)]
    outputs = Compiled(with_layers(net, layers))(x).reshape(len(x), -1)
    moved = np.abs(outputs - _last_rows(net, found.values))
    typical = np.median(moved.max(axis=1))  # one nudge may happen to cancel
    rounding = _ROUNDING * _last_rows(net, found.sizes)
    return _MARGIN * (rounding + moved.max(axis=1, keepdims=True) + typical) + 1e-30


def require_likeness(net: Network, predict: Callable[[Floats], Any], scaling: tuple[Any, Any]) -> None:
    """On seeded inputs from small to large, so that no saturated output hides a difference.

    `scaling` is the factor and offset that the model applies first: the inputs are drawn in its data's range.
    """
    rng, (factor, offset) = np.random.default_rng(0), scaling
    scaled = rng.normal(size=(EXAMPLES, net.sizes[0])) * np.geomspace(0.01, 30, EXAMPLES)[:, None]
    x = ((scaled - offset) / np.where(factor == 0, 1, factor)).astype(np.float32).astype(float)
    try:
        with np.errstate(all="ignore"):
            theirs = np.asarray(predict(x.copy()), dtype=float).reshape(len(x), -1)
    except SymnetError:
        raise
    except Exception as error:  # the model is someone else's code
        raise SymnetError(
            f"the model fails on rows of {net.sizes[0]} numbers ({type(error).__name__}: {error}), so the "
            "import cannot be checked. Give a model that takes one row per example."
        ) from error
    if (theirs.shape[1], net.sizes[-1]) == (2, 1):  # a score for each of two classes
        theirs = theirs[:, 1:]
    found = trace(net, x)
    ours = _last_rows(net, found.values)
    if theirs.shape != ours.shape:
        difference = f"it gives {theirs.shape[1]} outputs, and its layers {ours.shape[1]}"
    else:
        excess = np.nan_to_num(np.abs(theirs - ours) / _allowance(net, found, x, rng), nan=np.inf)
        overflowed = ~np.isfinite(theirs).all(axis=1)
        if not overflowed[: EXAMPLES // 2].any():  # an exponential written by hand does, on large inputs
            excess[overflowed] = 0
        if excess.max() <= 1:
            return
        at = np.unravel_index(excess.argmax(), excess.shape)
        difference = f"on a test input it gives {theirs[at]:.7g}, and its layers {ours[at]:.7g}"
    raise CheckFailed(
        f"the model does more than its layers show: {difference}. Remove any hook or custom call, "
        "or write each step as a layer."
    )
