"""Running ONNX's pooling. Its own evaluator is wrong for some paddings with stride 1, and for ceil_mode."""

from math import ceil
from typing import Any

import numpy as np


def pooled(kind: str, given: dict[str, Any], x: Any) -> Any:
    """MaxPool or AveragePool with these attributes. Either may be taken along one axis after another."""
    axes, automatic = x.ndim - 2, given.get("auto_pad", b"NOTSET")
    pads = given.get("pads", [0] * 2 * axes)
    strides, dilations = (given.get(key, [1] * axes) for key in ("strides", "dilations"))
    for axis, kernel in enumerate(given["kernel_shape"]):
        x = np.moveaxis(x, 2 + axis, -1)
        size, stride, before, after = x.shape[-1], strides[axis], pads[axis], pads[axes + axis]
        reach = dilations[axis] * (kernel - 1) + 1
        if automatic.startswith(b"SAME"):
            zeros = max(0, (ceil(size / stride) - 1) * stride + reach - size)
            before = zeros // 2 if automatic == b"SAME_UPPER" else ceil(zeros / 2)
            after = zeros - before
        if reach > before + size + after:
            raise ValueError(f"a window of {reach} does not fit {size} values")
        overhang = stride - 1 if given.get("ceil_mode") else 0
        results = []
        for start in range(-before, min(size, size + after - reach + overhang + 1), stride):
            places = np.arange(start, min(start + reach, size + after), dilations[axis])
            window = x[..., places[(places >= 0) & (places < size)]]
            count = len(places) if given.get("count_include_pad") else window.shape[-1]
            results.append(window.max(-1) if kind == "MaxPool" else window.sum(-1) / count)
        x = np.moveaxis(np.stack(results, -1), -1, 2 + axis)
    return x
