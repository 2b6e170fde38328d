"""A model as a dataflow graph, in terms that belong to no library. Each reader makes one from a run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from symnet.model.activations import Activation
from symnet.model.kinds import BatchNorm

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Dense:
    """Weights times the values along `axis`. Axes count from the end."""

    weights: Any  # one row per unit
    bias: Any = None  # broadcasts against the result
    axis: int = -1
    result_axis: int = -1  # along which the units lie
    activation: Activation | None = None  # if it is part of the same step


@dataclass(frozen=True)
class Window:
    """It slides along the last axes, or with `channels_last`, along those before the last."""

    kernel: Shape
    stride: Shape
    padding: tuple[tuple[int, int], ...]  # before and after each axis
    dilation: Shape
    channels_last: bool = False

    @property
    def pads(self) -> bool:
        return any(map(any, self.padding))

    def keeping_size(self, sizes: Shape, extra_first: bool = False) -> "Window":
        """With the padding "same", for ⌈size / stride⌉ outputs. An odd zero goes last, or `extra_first`."""
        padding = []
        for size, kernel, stride, dilation in zip(
            sizes, self.kernel, self.stride, self.dilation, strict=True
        ):
            zeros = max(0, (size - 1) // stride * stride + dilation * (kernel - 1) + 1 - size)
            less, more = zeros // 2, zeros - zeros // 2
            padding.append((more, less) if extra_first else (less, more))
        return replace(self, padding=tuple(padding))


@dataclass(frozen=True)
class Convolve:
    weights: Any  # channels × source channels × kernel
    bias: Any
    window: Window


@dataclass(frozen=True)
class Pool:
    how: str  # "max" or "mean"
    window: Window
    ceil: bool = False
    counts_padding: bool = False


@dataclass(frozen=True)
class Pad:
    """Zeros are put around the values. Replaying the step shows where."""


@dataclass(frozen=True)
class Normalize:
    """Layer normalisation, over the last axis."""

    gain: Any
    offset: Any
    eps: float


@dataclass(frozen=True)
class Add:
    """The sum of two values that both depend on the input."""


@dataclass(frozen=True)
class Skip:
    """An earlier value is added. The steps of the shortcut may only reshape it on the way."""

    start: "Step"
    shortcut: tuple["Step", ...]


@dataclass(frozen=True)
class Reduce:
    how: str  # "sum", "mean" or "max"
    axes: tuple[int, ...]  # none stands for all


@dataclass(frozen=True)
class Scale:
    """factor × value + offset. Both broadcast against the result."""

    factor: Any
    offset: Any
    norm: BatchNorm | None = None  # the layer that it is, for where it cannot be folded


@dataclass(frozen=True)
class Product:
    """The matrix product of two values that both depend on the input."""

    then: Scale


@dataclass(frozen=True)
class Activate:
    activation: Activation
    axis: int | None = None  # of a softmax
    logarithm: bool = False  # the step gives the logarithm of the activation


@dataclass(frozen=True)
class Move:
    """Values are reshaped, reordered or picked. Replaying the step shows where each one goes."""

    flattens: bool = False


@dataclass(frozen=True)
class Dropout:
    """Nothing happens outside training."""


@dataclass(frozen=True)
class Unknown:
    """Anything else. It may yet be part of an activation; if not, it is refused in these words."""

    detail: str = ""  # follows the step's name
    remedy: str = ""


_Layer = Dense | Convolve | Pool | Normalize | Reduce
Action = _Layer | Add | Product | Skip | Pad | Scale | Activate | Move | Dropout | Unknown

STAYS_ON = Unknown(", which stays on outside training,", "Pass it training=self.training.")
TANH_GELU = Unknown(" with the tanh approximation", "Use the exact GELU.")
CLASS_ONLY = Unknown(", which gives a class in place of scores,", "Return the scores too.")


@dataclass(frozen=True, eq=False)
class Step:
    """One value that depends on the model's input, and how it comes about."""

    what: str  # its name in messages
    action: Action  # with the constant arguments; with several sources, Add, Product, Move or Unknown
    sources: tuple["Step", ...]
    shape: Shape
    replay: Callable[..., Any] | None = None  # the library's own computation: an array for each source
    real: bool = True  # not a class or a truth value

    def __repr__(self) -> str:
        return f"<Step {self.what} {self.shape}>"


@dataclass(frozen=True)
class Layout:
    """The shape of the array that a model is given, and the axis that counts its examples, if any."""

    shape: Shape
    axis: int | None = 0
    is_guess: bool = False  # good enough for dense layers, whose weights confirm it, and for no others

    @property
    def examples(self) -> int:
        return 1 if self.axis is None else self.shape[self.axis]

    @property
    def example(self) -> Shape:
        return tuple(n for axis, n in enumerate(self.shape) if axis != self.axis)

    @property
    def inputs(self) -> int:
        return prod(self.example)

    def filled(self, rows: Any) -> Any:
        """The array that holds the first of these flat rows, and as many others as it has room for."""
        if self.axis is None:
            return np.reshape(rows[0], self.shape)
        return np.moveaxis(np.resize(rows, (self.examples, *self.example)), 0, self.axis)

    def first(self) -> Any:
        """True at the entries of the first example."""
        rows = np.zeros((self.examples, self.inputs), dtype=bool)
        rows[0] = True
        return self.filled(rows)


@dataclass(frozen=True)
class Graph:
    layout: Layout
    steps: list[Step]  # the input, then the others in the order in which they ran
    outputs: dict[str, Step]  # by their names in messages

    def leading_to(self, end: Step) -> list[Step]:
        needed = ancestry(end)
        return [step for step in self.steps if step in needed]


def ancestry(end: Step) -> set[Step]:
    """A step, and all that it depends on."""
    found, waiting = set(), [end]
    while waiting:
        step = waiting.pop()
        if step not in found:
            found.add(step)
            waiting += step.sources
    return found


def replayed(steps: Iterable[Step], values: dict[Step, Any]) -> None:
    """Adds the results of `steps` to `values`."""
    for step in steps:
        assert step.replay is not None
        values[step] = step.replay(*(values[source] for source in step.sources))


def padding(mode: str, value: Any) -> Pad | Unknown:
    if mode != "constant":
        return Unknown(f", with the padding mode '{mode}',", "Pad with zeros.")
    return Unknown(f", which pads with {setting(value):g},", "Pad with zeros.") if np.any(value) else Pad()


def arithmetic(operation: str, constant: Any, value_first: bool) -> Action:
    """The value and a constant under "add", "sub", "mul" or "div"."""
    constant = np.asarray(constant)
    if constant.dtype == bool:
        constant = constant.astype(float)
    if operation == "add":
        return Scale(1, constant)
    if operation == "sub":
        return Scale(1, -constant) if value_first else Scale(-1, constant)
    if operation == "mul":
        return Scale(constant, 0)
    if not value_first:
        return Unknown(", a division by a layer's values,")
    if not constant.all():
        return Unknown(", a division by zero,", "Keep the divisor above zero.")
    return Scale(1 / constant.astype(float), 0)


def normalization(mean: Any, spread: Any, gain: Any = None, offset: Any = None) -> Scale:
    """gain × (value − mean) / spread + offset."""
    factor = (1 if gain is None else gain) / np.asarray(spread, dtype=float)
    return Scale(factor, (0 if offset is None else offset) - factor * mean)


def batch_norm(norm: BatchNorm, axis: int, shape: Shape) -> Scale:
    """As at inference, with one number for each entry along `axis`."""
    spread = np.sqrt(np.array(norm.running_variance) + norm.eps)
    scale = normalization(np.array(norm.running_mean), spread, norm.weights, norm.bias)
    lined_up = (-1, *[1] * (len(shape) - 1 - axis % len(shape)))
    return Scale(np.reshape(scale.factor, lined_up), np.reshape(scale.offset, lined_up), norm)


def convolution(weights: Any, bias: Any, window: Window, groups: int) -> Convolve | Unknown:
    if weights.ndim > 4:
        return Unknown(f", a {weights.ndim - 2}-D convolution,", "Use one or two dimensions.")
    if groups != 1:
        return Unknown(f", with groups = {groups},", "Use groups = 1.")
    return Convolve(weights, bias, window)


def reduction(how: str, axes: Any) -> Reduce:
    """`axes` is one, several, or None for all."""
    return Reduce(how, () if axes is None else tuple(np.ravel(axes).tolist()))


def product(matrix: Any, value_first: bool, source: Shape, bias: Any = None) -> Action:
    """value @ matrix, or matrix @ value, by NumPy's rules."""
    if matrix.ndim == 1:
        weights = matrix[None]
    elif prod(matrix.shape[:-2]) == 1:
        weights = matrix.reshape(matrix.shape[-2:])
        weights = weights.T if value_first else weights
    else:
        return Unknown(", with several weight matrices side by side,")
    axis = -1 if value_first or len(source) == 1 else -2
    return Dense(weights, bias, axis, axis)


def setting(value: Any) -> float:
    """An activation's setting. A float32 that stands for 0.01 is read as 0.01."""
    return float(str(np.ravel(value)[0]))


def leaky_relu(slopes: Any) -> Action:
    if len(np.unique(slopes)) > 1:
        return Unknown(", with a slope for each unit,", "Use one slope for the whole layer.")
    slope = setting(slopes)
    return Activate(Activation("leaky_relu", slope=slope) if slope else Activation("relu"))
