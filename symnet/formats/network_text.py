"""A network as the text of a commented network file, in the lowest format that can hold it."""

import json
import os
from fractions import Fraction
from numbers import Integral
from pathlib import Path

from symnet.formats import shipped
from symnet.formats.files import FORMAT
from symnet.formats.layer_table import DEFAULT_KIND, NEWEST
from symnet.model.activations import Activation, kind_of, settings
from symnet.model.errors import SymnetError, brief, place
from symnet.model.kinds import Weighted, shape_text
from symnet.model.layer import Layer
from symnet.model.network import Network, example_of, is_dense_chain, layers_of, target_of
from symnet.model.numbers import Numbers

_SINGLE = 'dtype = "float32"  # each weight and bias stands for the nearest float32'


def network_text(net: Network, folder: Path) -> str:
    with_parameters = [layer for layer in layers_of(net) if layer.parameters]
    all_single = bool(with_parameters) and all(layer.single for layer in with_parameters)
    lines = _head(net, folder, all_single)
    for number, layer in enumerate(layers_of(net), 1):
        with place(f"layer {number}"):
            lines += ["", "[[layer]]", *_description(layer)]
        if layer.single and not all_single:
            lines.append(_SINGLE)
        lines += [*_weights(layer), *_bias(layer)]
    return "\n".join(lines) + "\n"


def _head(net: Network, folder: Path, all_single: bool) -> list[str]:
    notation, inputs = net.notation, net.shapes[0]
    if notation and shipped.is_path(notation):
        notation = Path(os.path.relpath(notation, folder)).as_posix()
    lines = [
        "# A symnet network. Edit it, then run: symnet build FILE -o DIR",
        f"format = {FORMAT if is_dense_chain(net) and not net.class_names else NEWEST}",
        _optional("title", net.title, '"My network"'),
        _optional("notation", notation, '"prince"  # see: symnet list'),
        f"inputs = {_value(inputs if len(inputs) > 1 else inputs[0])}",
    ]
    if all_single:
        lines.append(_SINGLE)
    lines.append(_optional("input_names", net.input_names, "[...]  # one for each input"))
    lines.append(_optional("output_names", net.output_names, "[...]  # one for each output"))
    if net.class_names:
        lines.append(f"class_names = {_value(net.class_names)}")
    lines.append(_optional("example", example_of(net), "[...]  # the input to work through"))
    lines.append(_optional("target", target_of(net), "[...]  # the output wanted for it, in a training step"))
    return lines


def _description(layer: Layer) -> list[str]:
    kind, lines = layer.described(), []
    if type(kind) is not DEFAULT_KIND:
        lines.append(f"kind = {_value(kind.name)}")
    for key in kind.setting_names():
        if getattr(kind, key) is not None:
            with place(key):
                lines.append(f"{key} = {_value(getattr(kind, key))}")
    lines.append(f"activation = {activation_text(layer.activation)}")
    if layer.skip is not None:
        lines.append(f"skip = {layer.skip}  # adds {_source(layer.skip)} before the activation")
    if layer.skip_after is not None:
        lines.append(
            f"skip_after = {layer.skip_after}  # adds {_source(layer.skip_after)} after the activation"
        )
    return lines


def _source(number: int) -> str:
    return f"the output of layer {number}" if number else "the inputs"


def _weights(layer: Layer) -> list[str]:
    shape = layer.shapes.weights
    if shape is None:
        return []
    receiver = "channel" if layer.kind.has_channels else "unit"
    remark = f'{shape_text(shape)}: one row per {receiver}; numbers, or fractions such as "1/6"'
    if layer.weights is None:
        return [f"# weights = {'[' * len(shape)}...]{', ...]' * (len(shape) - 1)}  # {remark}"]
    if len(shape) == 1:
        return [f"weights = {_list(layer.weights)}"]
    return [f"weights = [  # {remark}", *(f"  {_list(layer.weights, i)}," for i in range(shape[0])), "]"]


def _bias(layer: Layer) -> list[str]:
    if layer.shapes.bias is None:
        return []
    if layer.bias:
        return [f"bias = {_list(layer.bias)}"]
    if not layer.has_bias:
        return ["bias = false"]
    receiver = "channel" if layer.kind.has_channels else "unit"
    return [f"# bias = [...]  # one per {receiver}; false for none"]


def _optional(key: str, value: object, hint: str) -> str:
    return f"# {key} = {hint}" if value is None else f"{key} = {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, Weighted):
        return _table(value)
    if isinstance(value, Fraction):
        return f'"{value}"'
    if isinstance(value, Numbers):
        return _list(value)
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, float):
        return repr(float(value))
    raise SymnetError(
        f"{brief(value)} cannot be saved. Use an int, a float, a bool, text or a tuple of them."
    )


def _table(part: Weighted) -> str:
    items = []
    if part.weights:
        rows = "".join(f"  {_list(part.weights, i)},\n" for i in range(len(part.weights.floats)))
        items.append(f"weights = [\n{rows}]")
    if part.bias or not part.has_bias:
        items.append(f"bias = {_value(part.bias or False)}")
    return f"{{ {', '.join(items)} }}" if items else "true"


def _list(numbers: Numbers, *at: int) -> str:
    """The part of `numbers` whose indices begin with `at`, as nested lists."""
    if len(at) < numbers.floats.ndim - 1:
        items = [_list(numbers, *at, i) for i in range(numbers.floats.shape[len(at)])]
    else:
        items = [_number(numbers, (*at, i), value) for i, value in enumerate(numbers.spelled(*at).tolist())]
    return "[" + ", ".join(items) + "]"


def _number(numbers: Numbers, at: tuple[int, ...], value: float) -> str:
    fraction = numbers.fractions.get(at)
    return repr(value).removesuffix(".0") if fraction is None else f'"{fraction}"'


def activation_text(activation: Activation) -> str:
    if kind_of(activation) is None:
        raise SymnetError(
            f"the custom activation '{activation.name}' cannot be saved, because a network file holds no "
            "code. Keep this network in Python."
        )
    for key, value in settings(activation).items():
        return f'{{ name = "{activation.name}", {key} = {_list(Numbers.of([value], key))[1:-1]} }}'
    return f'"{activation.name}"'
