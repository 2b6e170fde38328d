"""Layers whose examples are rows × features, where a row is a token or a node."""

from typing import Any, NoReturn

import numpy as np

from symnet.formats.models import channels
from symnet.formats.models.draft import Draft
from symnet.formats.models.places import Places, counted
from symnet.formats.models.refusals import BatchMisread, Misfit, refuse
from symnet.formats.models.scaling import per_entry
from symnet.formats.models.stack import Stack
from symnet.formats.models.steps import Dense, Normalize, Shape, Step
from symnet.model import kinds

ROWS = "tokens or nodes"


def may_be_adjacency(dense: Dense) -> bool:
    matrix = dense.weights
    return bool(dense.bias is None and len(matrix) == matrix.shape[1] and matrix.min() >= 0)


def lines_of(stack: Stack, places: Places, axis: int, what: str) -> Any:
    """The values as lines along the axis, for a step that treats each line alike."""
    lines = places.along([axis])
    if not lines.all() or (stack.layers and not stack.has_rows) or stack.inputs.layout.is_guess:
        remedy = "Put a Flatten before it."
        if stack.inputs.first_axis == "channels":
            remedy += " The positions of a convolution cannot become tokens."
        elif stack.inputs.layout.is_guess:
            remedy += " For tokens or nodes, give the shape of one example, such as input_shape=(5, 8)."
        refuse(f"{what}, which does not take the values before it as one flat vector,", remedy, Misfit)
    return lines


def multiply(stack: Stack, places: Places, dense: Dense, step: Step) -> Places:
    """Along the features, a matrix is a dense layer for each row. Along the rows, it is a graph."""
    lines = lines_of(stack, places, dense.axis, step.what)
    by_feature = lines[np.argsort(lines[:, 0])].T
    if not stack.layers:
        is_mixing = may_be_adjacency(dense) and np.array_equal(by_feature, counted(by_feature.shape))
        stack.arrange(by_feature if is_mixing else by_feature.T, step.what, ROWS)
        lines = stack.inputs.renumbered(lines)
    else:
        is_mixing = stack.shape[0] > 1 and np.array_equal(by_feature, counted(stack.shape))
    if is_mixing:
        _mix(stack, dense, step.what)
        return places.replaced([dense.axis], lines)
    rows, features = _rows_and_features(stack, lines, step.what)
    stack.dense_on_rows(dense.weights[:, np.argsort(features)], step.what)
    return places.replaced([dense.axis], counted(stack.shape)[rows])


def _rows_and_features(stack: Stack, lines: Any, what: str) -> tuple[Any, Any]:
    """The row that each line is, and the order of the features in all of them. Both count from 0."""
    rows, features = np.divmod(lines - 1, stack.shape[1])
    if lines.shape != stack.shape or (rows != rows[:, :1]).any() or (features != features[0]).any():
        refuse_mixed(what)
    return rows[:, 0], features[0]


def refuse_mixed(what: str) -> NoReturn:
    refuse(
        f"{what}, which does not take the features of each token or node,",
        "Keep the values as tokens × features, or flatten them.",
        Misfit,
    )


def _mix(stack: Stack, dense: Dense, what: str) -> None:
    if not may_be_adjacency(dense):
        remedy = "Only an adjacency matrix may: a square one, without negative entries or a bias."
        refuse(f"{what}, which mixes the tokens or nodes with weights,", remedy)
    stack.add(Draft(kinds.Graph, stack.shape, mixing=dense.weights, what=what), what)
    _join_with_dense(stack)


def scale_nodes(stack: Stack, factor: Any, offset: Any) -> bool:
    """Takes a factor for each node, such as one over its degree, into the graph before it, if it can."""
    layer = stack.layers[-1] if stack.is_open else None
    if not layer or layer.mixing is None or layer.skip is not None or layer.bias is not None or offset.any():
        return False
    factors = per_entry(factor, layer.shape, 0)
    if factors is None or factors.min() <= 0 or (factors == 1).all():
        return False
    layer.mixing = layer.mixing * factors[:, None]
    _join_with_dense(stack)
    return True


def _join_with_dense(stack: Stack) -> None:
    """A (X W) is (A X) W. A bias passes only through a mean, whose shares add up to 1."""
    *earlier, graph = stack.layers
    dense = earlier[-1] if earlier else None
    if not dense or dense.kind is not kinds.Dense or not (dense.is_open and dense.is_free):
        return
    is_mean = np.allclose(graph.mixing.sum(axis=1), 1, rtol=0, atol=1e-6)
    if graph.weights is None and (dense.bias is None or is_mean):
        graph.weights, graph.bias = dense.weights, dense.bias
        del stack.layers[-2]


def normalize(stack: Stack, places: Places, norm: Normalize, step: Step) -> Places:
    if places.is_one_line(-1) and not stack.has_rows:
        stack.flatten()
        features = places.order
    elif stack.layers and not stack.has_rows:
        refuse(f"{step.what}, on the channels of a convolution,", "Use BatchNorm, or flatten them first.")
    else:
        lines = lines_of(stack, places, -1, step.what)
        if not stack.layers:
            stack.arrange(lines, step.what, ROWS)
            places, lines = Places(stack.inputs.renumbered(places.numbers)), stack.inputs.renumbered(lines)
        _, features = _rows_and_features(stack, lines, step.what)
    gain, offset = (None if own is None else own[np.argsort(features)] for own in (norm.gain, norm.offset))
    if gain is None:
        gain = np.ones(len(features), np.float32)
        stack.notes.append(f"{step.what} has no scale of its own. Its layer has weights of 1.")
    stack.add(Draft(kinds.LayerNorm, stack.shape, gain, offset, {"eps": norm.eps}), step.what)
    return places


def reduce(stack: Stack, groups: Any, how: str, step: Step) -> Any:
    """A readout or global pooling, of which each group is one value. Returns the numbers of these."""
    shape = stack.shape if stack.layers else stack.inputs.layout.example
    if stack.inputs.first_axis == "channels" and stack.width == len(groups) == shape[0]:  # one position each
        return groups
    axes = _axes_within(groups, shape)
    is_readout = axes == (0,) and len(shape) == 2 and (stack.has_rows or not stack.layers)
    if not is_readout and (not axes or 0 in axes or stack.has_rows or len(shape) > 3):
        what = f"{step.what}, over other values than the tokens, the nodes or the positions of each channel,"
        refuse(what, "Take it over those.", Misfit if groups.shape[1] > 1 else BatchMisread)
    stack.arrange(counted(shape), step.what, ROWS if is_readout else "channels")
    if is_readout:
        stack.add(Draft(kinds.Readout, shape[1:], settings={"aggregation": how}), step.what)
    else:
        channels.pool_whole(stack, axes, how, step.what)
    return np.argsort(np.argsort(groups.min(axis=1))) + 1


def _axes_within(groups: Any, shape: Shape) -> tuple[int, ...]:
    """The axes of the values that every group covers whole, and no others. None if there are no such."""
    places = np.unravel_index(groups - 1, shape)
    axes = tuple(axis for axis, at in enumerate(places) if (at != at[:, :1]).any())
    return axes if np.prod([shape[axis] for axis in axes]) == groups.shape[1] else ()
