"""Questions on an architecture: the sizes of its outputs, its parameters and its receptive fields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import lcm, prod
from typing import Any

from symnet.checking import shapes as checks
from symnet.checking.warrant import equal, given
from symnet.derive.fields import Fields, has_rows, windows_in
from symnet.documents.blocks import Block, flowed, line
from symnet.documents.exercises.draws import Variant
from symnet.documents.exercises.question import Ask, Pitfall, Question, count_of, unsuitable_unless
from symnet.documents.explain.shape_formulas import explained, worked_for
from symnet.documents.explain.shapes import Measured, described, measured, shape_cell, table_of
from symnet.documents.prose import joined, say
from symnet.model.connections import skips_into
from symnet.model.kinds import Attention, Conv, LayerKind, Weighted
from symnet.model.kinds.windows import Window
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of, sequential
from symnet.model.roles import Role, family
from symnet.typeset.prose import Prose, Table

_MOST_PARTS = 3  # on single layers
_WIDTHS = ("channels", "units", "key_units")  # the settings that other variants change


def pitfall(name: str, compute: Callable[[], Any]) -> Pitfall:
    return Pitfall(name, compute, "layer_sheets")


def has_windows(net: Network) -> bool:
    return any(map(windows_in, layers_of(net)))


def _widened(layer: Layer, wider: Callable[[int], int]) -> LayerKind:
    kind, changes = layer.bare.described(), dict[str, Any]()
    for name in kind.setting_names():
        value = getattr(kind, name)
        if name in _WIDTHS and value:
            changes[name] = wider(value)
        elif isinstance(value, Weighted) and value.rows:
            changes[name] = Weighted(wider(value.rows), value.has_bias)
        elif name.startswith("running_"):
            changes[name] = None
    return replace(kind, **changes)


def _varied(v: Variant) -> Network:
    """The network itself; or for one of many sheets, with other widths and a larger input."""
    net, layers = v.s.net, layers_of(v.s.net)
    if not v.is_one_of_many:
        return net
    step, more = lcm(*(getattr(layer.kind, "heads", 1) for layer in layers)), dict[int, int]()

    def wider(width: int) -> int:
        """Equal widths stay equal, as skips need."""
        return width + step * more.setdefault(width, v.one_of(range(8)))

    first, *rest = net.shapes[0]
    if has_rows(net) or not rest:
        inputs = [*net.shapes[0][:-1], wider(net.shapes[0][-1])]
    else:
        is_added = any(0 in skips_into(layer).values() for layer in layers)
        larger = v.one_of(range(max(rest) + 8))
        inputs = [wider(first) if is_added else first, *(size + larger for size in rest)]
    return sequential(inputs, [_widened(layer, wider) for layer in layers])


def _width(layer: Layer, net: Network) -> Prose:
    """What is chosen about its output. The rest follows."""
    shape, matrices = layer.shapes.units, [part for part in layer.parts if part.weights]
    if not matrices or layer.kind.starts_neutral:
        return ()
    if windows_in(layer):
        words = [say("layer_sheets.network.channels", n=given(shape[0]))]
    elif len(matrices) > 1:
        rows = [(part.name or "main", given(part.stored[part.roles[0]][0])) for part in matrices]
        words = [say(f"layer_sheets.network.parts.{name}", n=n) for name, n in rows]
    else:
        words = [say(f"layer_sheets.network.{'features' if shape[1:] else 'units'}", n=given(shape[-1]))]
    return joined(*[part for own in words for part in (", ", own)][1:])


def _biases(layer: Layer) -> Prose:
    biased = [part for part in layer.parts if part.bias]
    if not layer.parameters:
        return ()
    if len(biased) in (0, len(layer.parts)):
        return say(f"layer_sheets.network.{'yes' if biased else 'no'}")
    names = [say(f"layer_sheets.network.biased.{part.name or 'main'}") for part in biased]
    return joined(*[part for own in names for part in (", ", own)][1:])


def _network(net: Network, last: int, with_biases: bool = False) -> list[Block]:
    """Its layers up to `last`, without anything that a question asks."""
    rows = [
        [joined(given(k)), described(layer), _width(layer, net), _biases(layer)]
        for k, layer in enumerate(layers_of(net)[:last], 1)
    ]
    header = [(), *(say(f"layer_sheets.network.{name}") for name in ("layer", "gives", "biases"))]
    layout = "rows" if has_rows(net) else ("vector", "line", "maps")[min(len(net.shapes[0]), 3) - 1]
    opening = line(f"layer_sheets.network.input.{layout}", shape=shape_cell(given(net.shapes[0])))
    usual = [line("layer_sheets.network.usual")] if has_windows(net) else []
    end = 4 if with_biases else 3
    return [opening, *usual, Table(header[:end], [row[:end] for row in rows], "rlpl"[:end])]


def _spread(layers: Sequence[Measured], most: int = _MOST_PARTS) -> list[Measured]:
    """The first, the last and some between."""
    places = {round(n * (len(layers) - 1) / max(most - 1, 1)) for n in range(most)}
    return [layers[n] for n in sorted(places)]


def _working(net: Network, layers: Sequence[Measured], *topics: str) -> list[Block]:
    return flowed(explained([own for own in worked_for(net, layers) if own.topic in topics]))


def _axis(net: Network, key: str, **values: Any) -> Prose:
    return say(f"layer_sheets.{key}", is_line=len(net.shapes[0]) == 2, **values)


def _size_mistakes(w: Window) -> list[Pitfall]:
    room = w.padded - w.reach
    return [
        pitfall("padded_once", lambda: (room - w.after) // w.stride + 1),
        pitfall("no_first_window", lambda: room // w.stride),
        pitfall("no_stride", lambda: room + 1),
        pitfall("rounded_up", lambda: -(-room // w.stride) + 1 if not w.ceil else w.outputs),
        pitfall("no_dilation", lambda: (w.padded - w.kernel) // w.stride + 1),
        pitfall("no_window", lambda: w.padded // w.stride),
    ]


def sizes(v: Variant) -> Question:
    net = _varied(v)
    layers = measured(net)
    sliding = [own for own in layers if windows_in(own.layer)]
    asks = []
    for own in _spread(sliding):
        window, prompt = windows_in(own.layer)[0], _axis(net, "sizes.ask", n=given(own.number))
        size = own.length
        asks.append(count_of(v.s, prompt, size, _size_mistakes(window)).after(say("layer_sheets.sizes.step")))
    last = sliding[-1]
    channels, *positions = last.shape.value
    values = checks.arithmetic("·".join(map(str, last.shape.value)), last.layer.units)
    mistakes = [
        pitfall("one_channel_counted", lambda: prod(positions)),
        pitfall("one_axis", lambda: channels * positions[0]),
    ]
    asks.append(count_of(v.s, say("layer_sheets.sizes.ask_values", n=given(last.number)), values, mistakes))
    total = line(
        "layer_sheets.sizes.values", n=given(last.number), shape=shape_cell(last.shape), total=values
    )
    return Question(_network(net, last.number), asks, [*_working(net, sliding, "size"), total])


def _count_mistakes(layer: Layer, net: Network) -> Iterator[Pitfall]:
    biases = sum(prod(shape) for role, shape in layer.parameter_shapes.items() if family(role) == Role.BIAS)
    weights, shape = layer.parameters - biases, layer.shapes.units
    yield pitfall("no_biases", lambda: weights)
    if windows_in(layer):
        yield pitfall("one_input_channel", lambda: weights // layer.source_shape[0] + biases)
        yield pitfall("bias_by_position", lambda: weights + biases * prod(shape[1:]))
        yield pitfall("weights_by_position", lambda: layer.parameters * prod(shape[1:]))
    elif has_rows(net) and shape[1:]:
        yield pitfall("weights_by_row", lambda: layer.parameters * shape[0])
        yield pitfall("weights_by_head", lambda: layer.parameters * getattr(layer.kind, "heads", 1))
    if layer.kind.starts_neutral:
        yield pitfall("statistics", lambda: layer.parameters + 2 * weights)


def _attention_weights(v: Variant, own: Measured) -> tuple[Ask, Block]:
    kind: Any = own.layer.kind
    tokens, heads, own_size = v.one_of(range(10, 41)), kind.heads, own.layer.source_shape[1]
    pairs = sum(token if kind.causal else tokens for token in range(1, tokens + 1))
    rule = f"{heads}·{tokens}·({tokens} + 1)/2" if kind.causal else f"{heads}·{tokens}·{tokens}"
    count = checks.arithmetic(rule, heads * pairs)
    mistakes = [
        pitfall("one_head", lambda: pairs),
        pitfall("unmasked", lambda: heads * tokens**2),
        pitfall("weight_by_feature", lambda: tokens * own_size),
        pitfall("weights_are_parameters", lambda: own.layer.parameters),
    ]
    values = {
        "n": given(own.number),
        "tokens": given(tokens),
        "is_causal": kind.causal,
        "heads": given(heads),
    }
    ask = count_of(v.s, say("layer_sheets.counts.ask_weights", **values), count, mistakes)
    return ask, line("layer_sheets.counts.weights", count=count, **values)


def _worth_counting(layers: Sequence[Measured]) -> list[Measured]:
    """The largest of each kind, and then the first others."""
    by_size = sorted(layers, key=lambda own: (own.parameters.value, -own.number))
    largest = {own.layer.kind.name: own.number for own in by_size}.values()
    chosen = sorted(layers, key=lambda own: own.number not in largest)[:_MOST_PARTS]
    return sorted(chosen, key=lambda own: own.number)


def counts(v: Variant) -> Question:
    net = _varied(v)
    layers = measured(net)
    weighted = [own for own in layers if own.parameters.value]
    asks = []
    for own in _worth_counting(weighted):
        prompt = say("layer_sheets.counts.ask", n=given(own.number))
        asks.append(count_of(v.s, prompt, own.parameters, _count_mistakes(own.layer, net)))
    total = equal(net.parameter_count, sum(own.parameters.value for own in layers), "the layers add up")
    forgotten = sum(next(_count_mistakes(own.layer, net)).compute() for own in weighted)
    if len(weighted) > 1:
        ask = count_of(
            v.s, say("layer_sheets.counts.ask_all"), total, [pitfall("no_biases", lambda: forgotten)]
        )
        asks.append(ask.after(say("layer_sheets.counts.step")))
    solution: list[Block] = [line("layer_sheets.counts.table"), table_of(net, layers, with_fields=False)]
    solution += _working(net, layers, "kernel", "matrix", "parts", "each", "other")
    for own in [own for own in layers if isinstance(own.layer.kind, Attention)][:1]:
        ask, how = _attention_weights(v, own)
        asks, solution = [*asks, ask], [*solution, how]
    return Question(_network(net, len(layers), with_biases=True), asks, solution)


def _field_mistakes(layers: Sequence[Measured]) -> list[Pitfall]:
    windows = [window for own in layers for window in windows_in(own.layer)[:1]]
    strides = [prod(w.stride for w in windows[:n]) for n in range(len(windows) + 1)]
    return [
        pitfall("no_strides", lambda: 1 + sum(w.reach - 1 for w in windows)),
        pitfall("own_stride", lambda: 1 + sum((w.reach - 1) * strides[n] for n, w in enumerate(windows, 1))),
        pitfall("no_overlap", lambda: sum(w.reach for w in windows)),
        pitfall("last_window", lambda: windows[-1].reach),
    ]


def _sliding_so_far(net: Network) -> int:
    """The last layer with a window, before any that reads all positions."""
    fields = Fields(net)
    reaches = fields.reaches(0) if has_windows(net) else []
    return max(
        (k for k, own in enumerate(reaches) if k and own.jump and windows_in(fields.layers[k - 1])), default=0
    )


def has_field(net: Network) -> bool:
    return _sliding_so_far(net) > 0


def field(v: Variant) -> Question:
    """Its last part puts a new convolution on top, padded so that it fits any input."""
    last, kernel, dilation = _sliding_so_far(v.s.net), v.one_of(range(2, 8)), v.one_of([1, 2])
    kept = [layer.bare.described() for layer in layers_of(v.s.net)[:last]]
    net = sequential(
        v.s.net.shapes[0], [*kept, Conv(1, kernel, padding=kernel * dilation, dilation=dilation)]
    )
    layers = measured(net)
    sliding = [own for own in layers[:-1] if windows_in(own.layer)]
    asked = sliding[1:] or sliding
    asks = []
    for own in [*([v.one_of(asked)] if v.is_one_of_many else _spread(asked, 2)), layers[-1]]:
        unsuitable_unless(own.field)
        values = {"n": given(min(own.number, last)), "kernel": given(kernel), "dilation": given(dilation)}
        key = "field.ask_next" if own.number > last else "field.ask"
        size = own.field_length
        ask = count_of(v.s, _axis(net, key, **values), size, _field_mistakes(layers[: own.number]))
        asks.append(ask.after(say("layer_sheets.field.step")))
    prompt = [*_network(net, last), line("layer_sheets.field.task")]
    return Question(prompt, asks, _working(net, layers, "field"))
