"""The student's ``verify.py`` for a network that is no chain of dense layers."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from symnet.documents import templates
from symnet.documents.script import array_source, forward_function
from symnet.formats.words import as_shipped
from symnet.model.activations import is_linear
from symnet.model.kinds import shape_text
from symnet.model.layer import Layer
from symnet.model.losses import Loss, as_seen_by
from symnet.model.network import Network, completed, has_numbers, layers_of
from symnet.model.numbers import Floats, exact
from symnet.numeric.listing import INLINE_PARAMETERS, WEIGHTS_FILE, function_names
from symnet.numeric.loop import TOTALS
from symnet.numeric.record_layers import Recorded, recorded

_SETTINGS = {  # that a kind's function in the template takes, after its arrays
    "graph": ("aggregation", "self_loops", "self_weight"),
    "readout": ("aggregation",),
    "attention": ("heads", "scaled", "causal"),
    "layer_norm": ("eps", "unbiased"),
    "batch_norm": ("eps",),
    "mean_pool": ("count_padding",),
}


def unknown_kinds(net: Network) -> list[str]:
    """Those of the lecturer's own, for which the template has no function."""
    return sorted({layer.kind.name for layer in layers_of(net)} - set(TOTALS))


def _arrays(layer: Layer) -> dict[str, Floats]:
    """Its parameters, shaped as in files, and what it keeps."""
    stored = {role: shape for part in layer.parts for role, shape in part.stored.items()}
    kept = {} if layer.kind.name == "mean_pool" else layer.kept
    found = {str(role): numbers.floats.reshape(stored[role]) for role, numbers in layer.values.items()}
    return found | {str(role): numbers.floats for role, numbers in kept.items()}


def _settings(layer: Layer) -> Iterator[str]:
    kind: Any = layer.kind
    if kind.has_channels:
        windows = kind.windows(layer.source_shape)
        if kind.name != "conv":
            yield f"shape={layer.shapes.units[1:]}, kernel={tuple(own.kernel for own in windows)}"
        yield f"stride={tuple(own.stride for own in windows)}"
        yield f"padding={tuple((own.before, own.after) for own in windows)}"
        if kind.name == "conv":
            yield f"dilation={tuple(own.dilation for own in windows)}"
    for name in _SETTINGS.get(kind.name, ()):
        if name in ("eps", "self_weight"):
            yield f"{name}={float(exact(getattr(kind, name)))}"
        else:
            yield f"{name}={getattr(kind, name)!r}".replace("'", '"')


def _steps(net: Network) -> Iterator[str]:
    """The lines of the forward pass."""
    names = function_names(net)
    for k, layer in enumerate(layers_of(net), 1):
        arguments = [f"h{k - 1}", *[f"**LAYERS[{k}]"] * bool(_arrays(layer)), *_settings(layer)]
        value = f"{layer.kind.name}({', '.join(arguments)})"
        value += "" if layer.skip is None else f" + h{layer.skip}"
        after = "" if layer.skip_after is None else f" + h{layer.skip_after}"
        shape = f"  # {shape_text(layer.shapes.units).replace('×', ' x ')}"
        if is_linear(layer.activation):
            yield f"h{k} = {value}{after}{shape}"
        else:
            yield f"z{k} = {value}"
            yield f"h{k} = activate({names[layer.activation]}, z{k}){after}{shape}"


def _stored(arrays: dict[int, dict[str, Floats]], found: Recorded) -> bytes:
    named = {f"{name}{k}": array for k, own in arrays.items() for name, array in own.items()}
    np.savez(buffer := io.BytesIO(), **named, inputs=found.x, outputs=found.y)  # type: ignore[arg-type]
    return buffer.getvalue()


def script_files(given: Network, seed: int, own: Path | None, loss: Loss | None) -> dict[str, bytes]:
    """Without a `loss`, only the outputs are checked."""
    net = completed(given, seed)
    found = recorded(net, loss, seed)
    arrays = {k: held for k, layer in enumerate(layers_of(net), 1) if (held := _arrays(layer))}
    numbers = sum(array.size for own in arrays.values() for array in own.values())
    stored = max(numbers, found.x.size, found.y.size) > INLINE_PARAMETERS
    names = {own: name for own, name in function_names(net).items() if not is_linear(own)}
    variables = {
        "kinds": {layer.kind.name for layer in layers_of(net)},
        "drawn": not has_numbers(given),
        "stored": stored,
        "arrays": {
            k: {
                name: f'STORED["{name}{k}"]' if stored else array_source(array, 8)
                for name, array in own.items()
            }
            for k, own in arrays.items()
        },
        "activations": [forward_function(name, activation) for activation, name in names.items()],
        "input_shape": net.shapes[0],
        "steps": list(_steps(net)),
        "depth": len(layers_of(net)),
        "inputs": "" if stored else array_source(found.x, 0),
        "outputs": "" if stored else array_source(found.y, 0),
        "loss": loss and loss.name,
        "loss_words": loss and as_shipped(f"common.losses.{loss.name}"),
        "scores": bool(loss and as_seen_by(loss, net) is not net),
        "target": array_source(found.target, 0),
        "gradients": found.gradients,
    }
    files = {"verify.py": templates.fill(templates.find("verify_layers.py.j2", own), variables).encode()}
    return files | ({WEIGHTS_FILE: _stored(arrays, found)} if stored else {})
