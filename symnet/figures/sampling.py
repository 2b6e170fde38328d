"""The numbers behind plots of a network: its outputs, its classes, and where it bends."""

from dataclasses import dataclass

import numpy as np

from symnet.derive.pieces import leak_of, pieces_of
from symnet.figures.marks import Interval, padded
from symnet.model.errors import SymnetError
from symnet.model.network import Network, is_dense_chain, require_numbers, shape_name
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.datasets import Points
from symnet.numeric.predictions import true_classes
from symnet.numeric.trace import trace

Box = tuple[Interval, Interval]


@dataclass(frozen=True)
class Joint:
    """Where a unit switches on or off. Layers and units count from 1."""

    x: float
    layer: int
    unit: int


def box_around(data: Points | None, interval: Interval | None) -> Box:
    if interval or data is None:
        return interval or (-2, 2), interval or (-2, 2)
    share = 0.5 if len(data.x) < 9 else 0.1
    return padded(data.x[:, 0], share), padded(data.x[:, 1], share)


def require_inputs(net: Network, data: Points | None, inputs: int, what: str) -> None:
    if net.sizes[0] != inputs:
        raise SymnetError(
            f"the {what} plot needs {inputs} inputs, and the network is {shape_name(net)}. "
            "See the kinds with: symnet list"
        )
    if data is not None and not np.isin(true_classes(data), range(max(2, net.sizes[-1]))).all():
        raise SymnetError(f"the targets are not classes. Number them from 0 to {max(2, net.sizes[-1]) - 1}.")


def require_one_input(net: Network, what: str) -> None:
    if net.sizes[0] != 1:
        raise SymnetError(
            f"the {what} plot needs one input, and the network is {shape_name(net)}. Try the boundary plot."
        )
    require_numbers(net)


def joints_of(net: Network) -> list[float]:
    """Where the function bends, if that is quick to find exactly."""
    if net.parameter_count >= 500 or not is_dense_chain(net):
        return []
    try:
        return [float(piece.start) for piece in pieces_of(net)[1:]]
    except SymnetError:
        return []


def interesting_interval(net: Network) -> Interval:
    """Around the joints, if the function has any."""
    joints = joints_of(net)
    if len(joints) < 2:
        return (joints[0] - 2, joints[0] + 2) if joints else (-2, 2)
    low, high = np.percentile(joints, [0, 100] if len(joints) < 12 else [10, 90])
    margin = (0.5 if len(joints) < 4 else 0.25) * (high - low)
    return low - margin, high + margin


def bending_layers(net: Network) -> list[int]:
    """The hidden layers whose activation is made of two lines."""
    return [k for k, activation in enumerate(net.activations[:-1], 1) if leak_of(activation) not in (None, 1)]


def switches(net: Network, interval: Interval) -> list[Joint]:
    """Layer by layer, since a layer's sums are straight between the joints of those before it."""
    joints: list[Joint] = []
    for layer in bending_layers(net):
        x = grid(interval, [joint.x for joint in joints])
        for unit, sums in enumerate(trace(net, x[:, None]).values[Role.PRE, layer], 1):
            for n in np.flatnonzero((sums[:-1] > 0) != (sums[1:] > 0)):
                root = x[n] + (x[n + 1] - x[n]) * sums[n] / (sums[n] - sums[n + 1])
                if x[0] < root < x[-1]:
                    joints.append(Joint(float(root), layer, unit))
    return joints


def grid(interval: Interval, joints: list[float]) -> Floats:
    """Inputs across the interval, the joints among them so that corners are sharp."""
    return np.union1d(np.linspace(*interval, 400), joints)
