"""Each kind of layer typed a second time, up to its activation, and sharing no code with its equations.

The numbers may be floats, complex, or SymPy's, since derivatives are taken through these functions too.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import sympy

from symnet.model.layer import Layer
from symnet.model.numbers import exact

Values = Mapping[Any, Any]  # a layer's parameters, by the names of their roles


def _real(number: Any) -> float:
    """Where a difference is taken, the number that it starts from."""
    if isinstance(number, sympy.Basic):
        number = number.xreplace(dict.fromkeys(number.free_symbols, sympy.S.Zero))
    return complex(number).real


def _largest(items: Sequence[Any]) -> Any:
    """Entry by entry, the first of the largest."""
    stacked = np.array(items)
    sizes = np.vectorize(_real)(stacked) if stacked.dtype == object else stacked.real
    return np.take_along_axis(stacked, sizes.argmax(axis=0)[None], axis=0)[0]


def _dense(_: Layer, values: Values, source: Any) -> Any:
    return np.array([source @ row for row in values["weight"]]).T + values.get("bias", 0)


def _per_axis(setting: Any, axes: int) -> list[Any]:
    return list(setting) if isinstance(setting, tuple) else [setting] * axes


def _ends(kind: Any, axes: int) -> list[tuple[int, int]]:
    return [own if isinstance(own, tuple) else (own, own) for own in _per_axis(kind.padding, axes)]


def _conv(layer: Layer, values: Values, source: Any) -> Any:
    kind: Any = layer.kind
    axes, weights, outputs = source.ndim - 1, values["weight"], layer.shapes.units[1:]
    padded = np.pad(source, [(0, 0), *_ends(kind, axes)])
    totals = np.reshape(values.get("bias", 0), (-1, *[1] * axes))
    for at in np.ndindex(*weights.shape[2:]):
        steps = zip(at, _per_axis(kind.dilation, axes), _per_axis(kind.stride, axes), outputs, strict=True)
        seen = [slice(k * gap, k * gap + stride * (n - 1) + 1, stride) for k, gap, stride, n in steps]
        totals = totals + np.tensordot(weights[:, :, *at], padded[:, *seen], 1)
    return totals


def _pooled(layer: Layer, source: Any) -> Iterator[tuple[list[Any], int]]:
    """For each window: the channels at its positions, and how many it has if padding counts."""
    kind: Any = layer.kind
    axes, sizes = source.ndim - 1, source.shape[1:]
    settings = list(
        zip(_per_axis(kind.kernel, axes), _per_axis(kind.stride, axes), _ends(kind, axes), sizes, strict=True)
    )
    for output in np.ndindex(*layer.shapes.units[1:]):
        spans = [
            range(i * stride - before, min(i * stride - before + kernel, size + after))
            for i, (kernel, stride, (before, after), size) in zip(output, settings, strict=True)
        ]
        positions = list(product(*spans))
        inside = (at for at in positions if all(0 <= i < size for i, size in zip(at, sizes, strict=True)))
        yield [source[:, *at] for at in inside], len(positions)


def _max_pool(layer: Layer, _: Values, source: Any) -> Any:
    return np.array([_largest(items) for items, _ in _pooled(layer, source)]).T.reshape(layer.shapes.units)


def _mean_pool(layer: Layer, _: Values, source: Any) -> Any:
    kind: Any = layer.kind
    means = [
        sum(items) / (size if kind.count_padding else len(items)) for items, size in _pooled(layer, source)
    ]
    return np.array(means).T.reshape(layer.shapes.units)


def _graph(layer: Layer, values: Values, source: Any) -> Any:
    kind: Any = layer.kind
    (adjacency,) = layer.kept.values()
    joined = adjacency.floats + kind.self_loops * np.eye(len(source))
    degrees, rows = joined.sum(axis=1), []
    for node, own in enumerate(source):
        others = np.flatnonzero(joined[node])
        divisors = {"sum": 1, "mean": degrees[node], "kipf": np.sqrt(degrees[node] * degrees[others])}
        if kind.aggregation == "max":
            gathered = _largest(source[others])
        else:
            shares = joined[node, others] / divisors[kind.aggregation]
            gathered = shares @ source[others] + float(exact(kind.self_weight)) * own
        rows.append(values["weight"] @ gathered + (values["root_weight"] @ own if kind.root else 0))
    return np.array(rows) + values.get("bias", 0)


def _readout(layer: Layer, _: Values, source: Any) -> Any:
    kind: Any = layer.kind
    if kind.aggregation == "max":
        return _largest(source)
    return sum(source) / (len(source) if kind.aggregation == "mean" else 1)


def _attention(layer: Layer, values: Values, source: Any) -> Any:
    kind: Any = layer.kind

    def projected(name: str, tokens: Any) -> Any:
        weights = values[f"{name}_weight"].reshape(-1, tokens.shape[1])
        return tokens @ weights.T + np.ravel(values.get(f"{name}_bias", 0))

    heads = []
    split = (np.split(projected(name, source), kind.heads, axis=1) for name in ("query", "key", "value"))
    for queries, keys, own in zip(*split, strict=True):
        rows = []
        for token, query in enumerate(queries):
            seen = token + 1 if kind.causal else len(keys)
            scores = keys[:seen] @ query / (len(query) ** 0.5 if kind.scaled else 1)
            shifted = scores - max(map(_real, scores))
            powers = np.array([sympy.exp(s) for s in shifted]) if shifted.dtype == object else np.exp(shifted)
            rows.append(powers @ own[:seen] / powers.sum())
        heads.append(np.array(rows))
    mixed = np.concatenate(heads, axis=1)
    return projected("output", mixed) if kind.output else mixed


def _scaled(centred: Any, variance: Any, layer: Layer, values: Values) -> Any:
    kind: Any = layer.kind
    return values["weight"] * centred / (variance + float(exact(kind.eps))) ** 0.5 + values.get("bias", 0)


def _layer_norm(layer: Layer, values: Values, source: Any) -> Any:
    kind: Any = layer.kind
    size = source.shape[-1]
    centred = source - source.sum(axis=-1, keepdims=True) / size
    variance = (centred * centred).sum(axis=-1, keepdims=True) / (size - 1 if kind.unbiased else size)
    return _scaled(centred, variance, layer, values)


def _batch_norm(layer: Layer, values: Values, source: Any) -> Any:
    mean, variance = (numbers.floats for numbers in layer.kept.values())
    return _scaled(source.T - mean, variance, layer, values).T


def _batch_norm_in_training(layer: Layer, values: Values, sources: Any, _: Any) -> Any:
    channels_last = np.moveaxis(sources, 1, -1)
    rows = channels_last.reshape(-1, channels_last.shape[-1])
    return np.moveaxis(_scaled(channels_last - rows.mean(0), rows.var(0), layer, values), -1, 1)


def _dropout_in_training(layer: Layer, _: Values, sources: Any, masks: Any) -> Any:
    kind: Any = layer.kind
    return np.where(masks, sources / (1 - float(exact(kind.p))), 0)


TOTALS: dict[str, Callable[[Layer, Values, Any], Any]] = {
    "dense": _dense,
    "conv": _conv,
    "max_pool": _max_pool,
    "mean_pool": _mean_pool,
    "flatten": lambda layer, values, source: source.ravel(),
    "dropout": lambda layer, values, source: source,
    "layer_norm": _layer_norm,
    "batch_norm": _batch_norm,
    "graph": _graph,
    "readout": _readout,
    "attention": _attention,
}
# These take and give a whole batch, with the examples first.
IN_TRAINING = {"dropout": _dropout_in_training, "batch_norm": _batch_norm_in_training}
