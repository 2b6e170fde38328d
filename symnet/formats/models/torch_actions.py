"""What each of PyTorch's basic operations does, in neutral terms."""

from typing import Any

import numpy as np

from symnet.formats.models import steps
from symnet.formats.models.steps import (
    Action,
    Activate,
    Add,
    Convolve,
    Move,
    Normalize,
    Pool,
    Product,
    Scale,
    Shape,
    Unknown,
    Window,
)
from symnet.model.activations import Activation
from symnet.model.kinds import BatchNorm

VALUE = object()  # stands among the arguments for the value that depends on the input

# The names of the left and the right factor. Where neither is "self", that is the bias.
PRODUCTS = {
    "mm": ("self", "mat2"),
    "bmm": ("self", "mat2"),
    "mv": ("self", "vec"),
    "dot": ("self", "tensor"),
    "addmm": ("mat1", "mat2"),
    "sparse_addmm": ("mat1", "mat2"),
    "addmv": ("mat", "vec"),
    "baddbmm": ("batch1", "batch2"),
}
_SAME_NAME = {"relu", "tanh", "sigmoid", "silu"}
_COPIES = {
    *("clone", "copy", "to_copy", "unsafe_view", "squeeze", "unsqueeze", "t", "transpose"),
    *("index", "index_select", "gather", "flip", "roll", "repeat"),
}
_REDUCTIONS = {"sum": "sum", "mean": "mean", "max": "max", "amax": "max"}


def _product(name: str, given: dict[str, Any], source: Shape) -> Action:
    left, right = (given[key] for key in PRODUCTS[name])
    if left is not VALUE and right is not VALUE:
        return Unknown(", which takes the values as its bias,")
    matrix = right if left is VALUE else left
    if given.get("alpha", 1) != 1:
        matrix = given["alpha"] * matrix
    bias = given["beta"] * given["self"] if "beta" in given else None
    if name == "sparse_addmm" and not given["beta"]:
        bias = None
    return steps.product(matrix, left is VALUE, source, bias)


def _arithmetic(name: str, given: dict[str, Any]) -> Action:
    left, right = given["self"], given["other"]
    if name == "rsub":
        name, left, right = "sub", right, left
    if given.get("rounding_mode"):
        return Unknown(", with rounding,")
    alpha = given.get("alpha", 1)  # multiplies the right operand
    if left is VALUE:
        return steps.arithmetic(name, alpha * right, True)
    action = steps.arithmetic(name, left, False)
    return Scale(alpha * action.factor, action.offset) if isinstance(action, Scale) else action


def _batch_norm(given: dict[str, Any], source: Shape) -> Action:
    if given.get("running_mean") is None:
        return Unknown(", which keeps no running statistics,", "Use track_running_stats=True.")
    if given.get("training"):
        return steps.STAYS_ON
    norm = BatchNorm(
        given["eps" if "eps" in given else "epsilon"],
        given.get("momentum", 0.1),
        given["running_mean"],
        given["running_var"],
        weights=given["weight"],
        bias=given["bias"],
    )
    return steps.batch_norm(norm, 1, source)


def _layer_norm(given: dict[str, Any]) -> Action:
    if len(given["normalized_shape"]) > 1:
        return Unknown(", over several axes,", "Normalise over the last axis alone.")
    return Normalize(given["weight"], given["bias"], given["eps"])


def _activation(name: str, given: dict[str, Any]) -> Action:
    if name in _SAME_NAME:
        return Activate(Activation(name))
    if name in ("softmax", "safe_softmax", "log_softmax"):
        return Activate(Activation("softmax"), given["dim"], logarithm=name == "log_softmax")
    if name == "gelu":
        return Activate(Activation(name)) if given["approximate"] == "none" else steps.TANH_GELU
    if name == "softplus" and given["beta"] != 1:
        return Unknown(f" with beta = {given['beta']}", "Use beta = 1.")
    if name == "softplus" and given["threshold"] >= 20:
        return Activate(Activation(name))
    if name == "elu" and given["scale"] == given["input_scale"] == 1:
        return Activate(Activation(name, alpha=given["alpha"]))
    if name == "leaky_relu":
        return steps.leaky_relu(given["negative_slope"])
    if name == "prelu_kernel":
        return steps.leaky_relu(given["weight"])
    return Unknown()


def _window(kernel: Any, given: dict[str, Any], axes: int) -> Window:
    def per_axis(setting: Any) -> Shape:
        return tuple(np.broadcast_to(setting, axes).tolist())

    padding = tuple((zeros, zeros) for zeros in per_axis(given["padding"]))
    stride, dilation = per_axis(given["stride"] or kernel), per_axis(given.get("dilation", 1))
    return Window(per_axis(kernel), stride, padding, dilation)


def convolution(given: dict[str, Any]) -> Convolve | Unknown:
    if given["transposed"]:
        return Unknown(", a transposed convolution,")
    if given["weight"] is VALUE or given["bias"] is VALUE:
        return Unknown(", whose weights depend on the input,")
    kernel = given["weight"].shape[2:]
    return steps.convolution(
        given["weight"], given["bias"], _window(kernel, given, len(kernel)), given["groups"]
    )


def _pool(name: str, given: dict[str, Any], source: Shape) -> Action:
    how = "max" if "max" in name else "mean"
    if "adaptive" in name:
        return _adaptive_pool(how, source[-2:], tuple(given["output_size"]))
    if given.get("divisor_override"):
        return Unknown(", with divisor_override,", "Take the plain mean.")
    window = _window(given["kernel_size"], given, 2)
    return Pool(how, window, given["ceil_mode"], given.get("count_include_pad", False))


def _adaptive_pool(how: str, sizes: Shape, outputs: Shape) -> Action:
    if outputs == sizes:
        return Move()
    if outputs == (1, 1):
        return steps.reduction(how, (-2, -1))
    kernels, strides = [], []
    for size, count in zip(sizes, outputs, strict=True):
        starts, ends = np.arange(count) * size // count, -(np.arange(1, count + 1) * -size // count)
        kernels.append(int(ends[0]))
        strides.append(int(starts[1]) if count > 1 else size)
        if not strides[-1] or (starts != strides[-1] * np.arange(count)).any() or np.ptp(ends - starts):
            detail = f", whose windows differ where it pools {size} values to {count},"
            return Unknown(detail, "Choose an output size that divides the input's.")
    return Pool(how, Window(tuple(kernels), tuple(strides), ((0, 0), (0, 0)), (1, 1)))


def join(name: str, given: dict[str, Any]) -> Action:
    """An operation on several values that depend on the input."""
    if name == "add" and given["alpha"] == 1:
        return Add()
    if name in ("mm", "bmm"):
        return Product(Scale(1, 0))
    if name == "baddbmm" and given["self"] is not VALUE:
        return Product(Scale(given["alpha"], given["beta"] * given["self"] if given["beta"] else 0))
    if name in ("cat", "stack"):
        return Move()
    return Unknown(", a join of two branches other than their plain sum,")


def action(name: str, given: dict[str, Any], source: Shape) -> Action:
    """`given` has the operation's arguments by name, with arrays for tensors, and VALUE once."""
    if name in PRODUCTS:
        return _product(name, given, source)
    if name == "convolution":
        return convolution(given)
    if name in ("add", "sub", "rsub", "mul", "div"):
        return _arithmetic(name, given)
    if name == "neg":
        return Scale(-1, 0)
    if name in _REDUCTIONS:
        return steps.reduction(_REDUCTIONS[name], given.get("dim"))
    if name.removeprefix("adaptive_").removesuffix("_with_indices") in ("max_pool2d", "avg_pool2d"):
        return _pool(name, given, source)
    if name == "constant_pad_nd":
        return steps.padding("constant", given["value"]) if max(given["pad"]) > 0 else Move()
    if name == "native_layer_norm":
        return _layer_norm(given)
    if "batch_norm" in name:
        return _batch_norm(given, source)
    if name in ("cat", "stack"):
        return Move() if len(given["tensors"]) == 1 else Unknown(", which adds constants to the values,")
    if name in _COPIES:
        return Move()
    return _activation(name, given)
