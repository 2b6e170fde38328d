"""Saying why a step has no place in any layer."""

from typing import NoReturn

import numpy as np

from symnet.formats.models.draft import Draft
from symnet.formats.models.refusals import refuse
from symnet.formats.models.scaling import Scaling
from symnet.model.activations import is_linear
from symnet.model.kinds import Flatten


def refuse_before(scaling: Scaling, units: int, what: str) -> NoReturn:
    """It works on this many units, and cannot be folded into `what`."""
    steps = " and ".join(dict.fromkeys(scaling.names))
    if not np.array_equal(scaling.columns, np.arange(units)):
        refuse(f"{steps}, which reorders or drops the values before {what},", "Keep all of them.")
    remedy = "The layer's weights cannot take it in. Apply it to the data, or leave it off."
    refuse(f"{steps}, which scales or shifts the values before {what},", remedy)


def refuse_last(scaling: Scaling, layer: Draft) -> NoReturn:
    refuse(f"{scaling.names[0]}, {_why_unfolded(layer)},", "No layer follows to fold it into; leave it off.")


def refuse_activation(what: str, layer: Draft | None, waiting: Scaling | None) -> NoReturn:
    if layer and is_linear(layer.activation):
        if layer.is_kept:
            remedy = "Start the skip connection after the activation."
            refuse(f"a skip connection that takes the values before {what}", remedy)
        if waiting:
            step = f"{waiting.names[0]}, {_why_unfolded(layer)} and before {what},"
            refuse(step, "No layer's weights can take it in; leave it off.")
    if layer and layer.skip_after is not None:
        remedy = "A layer has one activation, with one skip before it and one after it."
        refuse(f"{what}, after both an activation and a skip connection, or after two skips,", remedy)
    refuse(f"{what}, an activation with no dense layer of its own before it,")


def _why_unfolded(layer: Draft) -> str:
    """Why a scaling did not go into the layer before it."""
    if not is_linear(layer.activation):
        return "after the last activation"
    if layer.kind is Flatten:
        return "after the values are flattened"
    if layer.weights is None:
        return "after a layer without weights"
    return "which varies with the position" if layer.is_free else "after a skip connection"
