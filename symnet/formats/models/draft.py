"""A layer while it is being gathered from a model's steps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from symnet.formats.models.adjacency import graph_settings
from symnet.formats.models.steps import Shape
from symnet.model.activations import Activation, is_linear
from symnet.model.kinds import Attention, BatchNorm, Graph, LayerKind


@dataclass
class Draft:
    kind: type[LayerKind]
    shape: Shape
    weights: Any = None  # one row per unit or channel, in the model's own type until something is folded in
    bias: Any = None
    settings: dict[str, Any] = field(default_factory=dict)  # those that the weights do not show
    activation: Activation = field(default_factory=lambda: Activation("linear"))
    skip: int | None = None
    skip_after: int | None = None
    is_kept: bool = False  # a skip connection takes its output, which must now stay as it is
    parts: dict[str, tuple[Any, ...]] = field(default_factory=dict)  # attention's; `weights` are its output's
    mixing: Any = None  # a graph layer's: how much each node takes of each other
    what: str = ""  # the step that mixes them

    @classmethod
    def of_norm(cls, norm: BatchNorm, shape: Shape) -> "Draft":
        settings = {key: getattr(norm, key) for key in norm.setting_names()}
        gain = np.ones(shape[0], np.float32) if norm.weights is None else norm.weights
        return cls(BatchNorm, shape, gain, norm.bias, settings)

    @property
    def is_open(self) -> bool:
        """Whether its activation is still to come."""
        return is_linear(self.activation) and self.skip_after is None and not self.is_kept

    @property
    def is_free(self) -> bool:
        """Whether its weights alone give its values, and nothing but the next step takes them."""
        return self.weights is not None and self.skip is None and self.skip_after is None and not self.is_kept

    @property
    def awaits_weights(self) -> bool:
        """Whether a dense layer that follows is a part of it."""
        return self.kind in (Attention, Graph) and self.weights is None and self.is_open and self.skip is None

    def scale(self, factor: Any, offset: Any) -> None:
        """Both have a number for each row of the weights."""
        factor = factor.astype(float)
        self.weights = (self.weights.T * factor).T
        if self.bias is not None or offset.any():
            self.bias = (0 if self.bias is None else self.bias) * factor + offset

    def finished(self) -> LayerKind:
        weights, bias, settings, parts = self.weights, self.bias, dict(self.settings), dict(self.parts)
        if self.kind is Graph:
            settings |= graph_settings(self.mixing, self.what)
            weights = np.eye(self.shape[1], dtype=self.mixing.dtype) if weights is None else weights
        arrays = [weights, bias, *(array for part in parts.values() for array in part)]
        single = all(array is None or array.dtype == np.float32 for array in arrays)
        if parts and weights is not None:
            parts["output"], weights, bias = (weights, bias), None, None
        for name, (matrix, offset) in parts.items():
            settings[name] = {"weights": matrix, "bias": False if offset is None else offset}
        shown = {} if weights is None else self.kind.settings_from(weights.shape)
        return self.kind(
            **(shown | settings),
            activation=self.activation,
            weights=weights,
            bias=bias,
            dtype="float32" if single else "float64",
            skip=self.skip,
            skip_after=self.skip_after,
        )
