"""The data that a page offers: the lecturer's, and the shipped sets that fit the network."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symnet.figures.sampling import interesting_interval
from symnet.formats.words import phrase
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.numeric.compile import Compiled
from symnet.numeric.datasets import DATASETS, Points, points

MAX_EXAMPLES = 1_000
MAX_NUMBERS = 8_000  # inputs and targets of all examples
GIVEN = "given"


@dataclass(frozen=True)
class DataSet:
    name: str
    points: Points  # with a target for each output
    rows: int  # before it was thinned

    def fields(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "label": phrase(f"page.data.{self.name}"),
            "inputs": self.points.x.tolist(),
            "targets": self.points.y.tolist(),
            "inputNames": self.points.input_names,
            "classNames": self.points.class_names,
        }


def _given(data: Points) -> DataSet:
    """A sample, in the order given, if there is too much of it."""
    rows, most = len(data.x), min(MAX_EXAMPLES, MAX_NUMBERS // (data.x.shape[1] + data.y.shape[1]))
    kept = np.sort(np.random.default_rng(0).permutation(rows)[: max(most, 1)])
    return DataSet(GIVEN, replace(data, x=data.x[kept], y=data.y[kept]), rows)


def _shipped(net: Network, name: str) -> DataSet | None:
    own, outputs = points(name), net.sizes[-1]
    if outputs == 2 and np.isin(own.y, (0, 1)).all():
        own = replace(own, y=np.column_stack([1 - own.y, own.y]))
    fits = (own.x.shape[1], own.y.shape[1]) == (net.sizes[0], outputs)
    return DataSet(name, own, len(own.x)) if fits else None


def offered(net: Network, data: Points | None) -> list[DataSet]:
    shipped = [own for name in DATASETS if (own := _shipped(net, name))]
    if data is None or _same(shipped, data):
        return shipped
    return [_given(data), *shipped]


def _same(sets: list[DataSet], data: Points) -> DataSet | None:
    alike = (
        own for own in sets if np.array_equal(own.points.x, data.x) and np.array_equal(own.points.y, data.y)
    )
    return next(alike, None)


def opening(net: Network, sets: list[DataSet], data: Points | None) -> DataSet | None:
    """The lecturer's; or else a set that the network gets all right, and so was made for."""
    if data is not None:
        return _same(sets, data) or sets[0]
    outputs = Compiled(net)
    return next((own for own in sets if np.array_equal(outputs(own.points.x), own.points.y)), None)


def first_example(net: Network, data: DataSet | None) -> tuple[Floats, Floats]:
    """The input and the target that the page opens with."""
    x = net.example
    if x is None:
        x = np.resize([1.0, 0.5, -0.5, 1.5], net.sizes[0]) if data is None else data.points.x[0]
    if net.target is not None:
        return x, net.target
    if data is None:
        return x, np.eye(1, net.sizes[-1])[0]
    return x, data.points.y[np.square(data.points.x - x).sum(axis=1).argmin()]


def input_ranges(net: Network, x: Floats) -> list[list[float]]:
    """What the plot and the sliders span where there is no data."""
    low, high = map(float, interesting_interval(net)) if net.sizes[0] == 1 else (-2.0, 2.0)
    return [_rounded_outwards(min(low, 1.25 * value), max(high, 1.25 * value)) for value in x.tolist()]


def _rounded_outwards(low: float, high: float) -> list[float]:
    step = 10.0 ** math.ceil(math.log10((high - low) / 5)) / 2
    return [step * math.floor(low / step), step * math.ceil(high / step)]
