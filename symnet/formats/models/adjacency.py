"""Reading a graph and its aggregation off the constant matrix that mixes the nodes."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from symnet.formats.models.refusals import refuse
from symnet.model.numbers import Floats

_TOLERANCE = 1e-6  # the matrix may have been normalised in float32


def graph_settings(mixing: Any, what: str) -> dict[str, Any]:
    """Those of the graph layer in which node i takes this share of node j. The plainest that fit count."""
    mixing = np.asarray(mixing, dtype=float)
    for adjacency, aggregation, loops in _candidates(mixing):
        with np.errstate(all="ignore"):
            shares = _shares(adjacency + loops * np.eye(len(mixing)), aggregation)
        own = 0 if loops else mixing[0, 0]
        if np.allclose(shares + own * np.eye(len(mixing)), mixing, rtol=_TOLERANCE, atol=0):
            settings = {"aggregation": aggregation, "self_loops": loops, "self_weight": _short(own)}
            return {"adjacency": adjacency, **settings}
    refuse(
        f"{what}, whose matrix gives the nodes different shares of themselves,",
        "Give its diagonal one value, or normalise A + I by the degrees.",
    )


def _candidates(mixing: Floats) -> Iterator[tuple[Floats, str, bool]]:
    own = mixing.diagonal()
    others = mixing - np.diag(own)
    yield from product([(others > 0) * 1.0], ("sum", "mean", "kipf"), (True, False))
    yield from product([others], ["sum"], (True, False))
    if own.all():  # weighted edges: a loop of weight 1 shows each node's degree
        yield _rounded(others / own[:, None]), "mean", True
        yield _rounded(others / np.sqrt(np.outer(own, own))), "kipf", True


def _shares(joined: Floats, aggregation: str) -> Floats:
    degrees = joined.sum(axis=1, keepdims=True)
    if aggregation == "sum":
        return joined
    return np.asarray(joined / (degrees if aggregation == "mean" else np.sqrt(degrees * degrees.T)))


def _rounded(weights: Floats) -> Floats:
    """Without the noise of a division, where they are short decimals."""
    short = weights.round(4)
    return short if np.allclose(short, weights, rtol=_TOLERANCE / 2, atol=0) else weights


def _short(share: float) -> float:
    return int(share) if share % 1 == 0 else float(share)
