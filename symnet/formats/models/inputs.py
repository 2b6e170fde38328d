"""The network's inputs, and how they differ from the model's."""

from typing import Any

import numpy as np

from symnet.formats.models.places import counted, is_in_order
from symnet.formats.models.scaling import Scaling
from symnet.formats.models.steps import Layout, Shape
from symnet.model.kinds import shape_text


def is_turned(numbers: Any) -> bool:
    """Whether they count along their first axis fastest, as values with their channels last do."""
    first, *others = numbers.shape
    return np.array_equal(numbers, np.moveaxis(counted((*others, first)), -1, 0))


class Inputs:
    """They are a vector, unless the first layer arranges them."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.count = layout, layout.inputs
        self.shape: Shape = (self.count,)
        self.first_axis = ""  # what it counts, if there are several
        self.places = np.arange(self.count)  # where the network takes each of the model's inputs
        self.scaling = np.ones(self.count), np.zeros(self.count)  # the factor and offset folded into layer 1

    def renumbered(self, numbers: Any) -> Any:
        """From numbers of the model's inputs, those of the network's. Both count from 1, and 0 stays."""
        return np.concatenate([[0], self.places + 1])[numbers]

    def arrange(self, numbers: Any, first_axis: str) -> list[str]:
        """As these numbers of the model's inputs show. Returns what the user should know."""
        self.shape, self.first_axis, self.places = numbers.shape, first_axis, np.argsort(numbers.ravel())
        has_one_last = self.shape[0] == 1 and self.shape != self.layout.example == (*self.shape[1:], 1)
        if is_in_order(numbers) and not has_one_last:
            return []
        return [
            f"The model takes its {first_axis} last. The network has PyTorch's layouts, {first_axis} first: "
            f"give it examples of {shape_text(self.shape)}, as from np.moveaxis(X, -1, 1)."
        ]

    def fold(self, scaling: Scaling) -> list[str]:
        """The first layer takes it in. Returns what the user should know."""
        factor, offset = self.scaling
        factor[scaling.columns], offset[scaling.columns] = scaling.factor, scaling.offset
        unused = sorted(set(range(self.count)) - set(scaling.columns.tolist()))
        listed = ", ".join(str(column + 1) for column in unused[:10])
        more = f" and {len(unused) - 10} more" if len(unused) > 10 else ""
        return [f"The inputs that the model drops have weights of zero: {listed}{more}."] if unused else []
