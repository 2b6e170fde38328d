"""The words of a diagram: headings of layers, shapes of parameters, what skips do, and the legend."""

from collections.abc import Sequence
from math import prod
from typing import Any

from symnet.derive.chain import Link
from symnet.derive.fields import windows_in
from symnet.figures.drawing import Drawing
from symnet.figures.scene import SMALL, Caption, Label, Skip, words
from symnet.formats.words import has_entry, phrase
from symnet.model import activations
from symnet.model.connections import skips_into
from symnet.model.kinds import shape_text
from symnet.model.layer import Layer
from symnet.model.network import Network, is_dense_chain, layers_of, shape_name
from symnet.typeset import pattern, tree
from symnet.typeset.display import shape_of
from symnet.typeset.numbers import with_decimal_mark
from symnet.typeset.spelling import activation_name

_NUMBER = "\0"  # holds the place of a layer's number, which is mathematics
_TITLES = {
    "input": "diagrams.layer.input",
    "hidden": "diagrams.layer.hidden",
    "output": "diagrams.layer.output",
}
_SKIPS = {"before": "diagrams.skip.before", "after": "diagrams.skip.after"}


def kind_name(layer: Layer) -> str:
    key = f"diagrams.kinds.{layer.kind.name}"
    return phrase(key) if has_entry(key) else layer.kind.name


def name_and_settings(layer: Layer) -> list[str]:
    """Such as "5×5 conv" and "stride 2"; or "attention" and "4 heads". What changes nothing is left out."""
    windows, found = windows_in(layer), [kind_name(layer)]
    if windows:
        kernel = shape_text(tuple(window.kernel for window in windows))
        if len(windows) > 1:
            found = [phrase("shapes.settings.square", n=kernel, kind=found[0])]
        else:
            found.append(phrase("shapes.settings.kernel", n=kernel))
        by_axis = {
            ("stride", "1"): [str(window.stride) for window in windows],
            ("padding", "0"): ["+".join(map(str, dict.fromkeys([w.before, w.after]))) for w in windows],
            ("dilation", "1"): [str(window.dilation) for window in windows],
        }
        for (name, usual), values in by_axis.items():
            if set(values) != {usual}:
                found.append(phrase(f"shapes.settings.{name}", n="×".join(dict.fromkeys(values))))
        return [*found, phrase("shapes.settings.ceil")] if windows[0].ceil else found
    for name in layer.kind.setting_names():
        key, value = f"shapes.settings.{name}", getattr(layer.kind, name)
        if isinstance(value, str) and has_entry(f"{key}.{value}"):
            found.append(phrase(f"{key}.{value}"))
        elif has_entry(key) and value:
            found.append(phrase(key, n=value if isinstance(value, int) else with_decimal_mark(str(value))))
    return found


def matrices(drawing: Drawing, link: Link) -> list[Label]:
    return [Label(shape_of(q, drawing.speller), tone=drawing.tone(q)) for q in link.parameters]


def layer_captions(drawing: Drawing, layers: Sequence[Any], side: str) -> list[Caption]:
    """`layers` has one for each column, and None for dots. The parameters' shapes go on `side`."""
    captions = []
    for c, k in enumerate(layers):
        if k is None:
            continue
        if drawing.captions:
            contents = [] if drawing.brief else _contents(drawing, k)
            captions.append(Caption(c, "before", [_title(drawing, k), *contents]))
        if not c or layers[c - 1] is None or not drawing.link(k).parameters:
            continue
        if drawing.weights == "matrices":
            captions.append(Caption(c - 0.5, side, matrices(drawing, drawing.link(k))))
        elif drawing.weights == "largest":
            captions.append(Caption(c - 0.5, side, [_largest(drawing, k)]))
    return captions


def _largest(drawing: Drawing, k: int) -> Label:
    sizes = (abs(value) for q, value in (drawing.edge_values or {}).items() if q.layer == k)
    return Label(tree.row(), SMALL, lined=True, number=drawing.remembered(("largest", k), lambda: max(sizes)))


def _title(drawing: Drawing, k: Any) -> Label:
    role = drawing.role(k)
    title = phrase(_TITLES[role])
    if role == "hidden" and len(drawing.speller.links) > 2:
        title = phrase("diagrams.layer.numbered", number=_NUMBER)
    if k != 0 and not is_dense_chain(drawing.net):
        name = kind_name(layers_of(drawing.net)[k - 1])
        title = phrase("diagrams.layer.with_kind", title=title, kind=name)
    before, numbered, after = title.partition(_NUMBER)
    parts: list[tree.Node] = [tree.Text(before)]
    if numbered:
        parts += [pattern.index_node(drawing.speller.layer_number(k)), tree.Text(after)]
    node = tree.row(*(part for part in parts if part != tree.Text("")))
    by_layer = drawing.colouring is not None and drawing.colouring.way == "layer"
    return Label(node, SMALL, lined=True, tone=drawing.tone(drawing.units(k)) if by_layer else None)


def _contents(drawing: Drawing, k: Any) -> list[Label]:
    """Such as "3 ReLU units" or "2×6 values"."""
    shape = drawing.units(k).dims
    activation = None if k == 0 else drawing.link(k).activation
    if not isinstance(shape[0], int):
        return [words(activation_name(activation))] if activation else []
    size, n = shape_text(shape), prod(shape)
    if activation is None or (drawing.link(k).linear and not drawing.link(k).parameters):
        return [words(phrase("diagrams.layer.values", size=size, n=n))]
    return [words(phrase("diagrams.layer.units", size=size, n=n, activation=activation_name(activation)))]


def skips(net: Network, layers: Sequence[int | None]) -> list[Skip]:
    """A skip to or from a layer that is left out ends at the dots."""

    def column(k: int) -> int:
        c, shown = max((c, shown) for c, shown in enumerate(layers) if shown is not None and shown <= k)
        return c if shown == k else c + 1

    found = []
    for k, layer in enumerate(layers_of(net), 1):
        for added, origin in skips_into(layer).items():
            text = phrase(_SKIPS[added], activation=activation_name(layer.activation))
            if activations.is_linear(layer.activation):
                text = phrase("diagrams.skip.added")
            if column(origin) != column(k):
                found.append((column(origin), column(k), text))
    return [Skip(origin, end, words(text)) for origin, end, text in dict.fromkeys(found)]


def description(net: Network) -> str:
    names = [*(net.input_names or ())[:20], *(net.output_names or ())[:20]]
    title, shape = net.title or phrase("diagrams.description.untitled"), shape_name(net)
    text = phrase("diagrams.description.plain", title=title, shape=shape)
    if names:
        text = phrase("diagrams.description.named", title=title, shape=shape, names=", ".join(names))
    return " ".join(text.split())


def legend(drawing: Drawing, rounded: bool) -> list[tuple[str | None, Label]]:
    entries: list[tuple[str | None, str]] = []
    if drawing.signs:
        entries += [("positive", "diagrams.legend.positive"), ("negative", "diagrams.legend.negative")]
    if drawing.edge_values is not None:
        entries.append((None, "diagrams.legend.gradients"))
    elif drawing.signs:
        entries.append((None, "diagrams.legend.sizes"))
    if drawing.weights == "largest":
        entries.append((None, "diagrams.legend.largest"))
    if drawing.only_first:
        entries.append((None, "diagrams.legend.repeats"))
    if rounded:
        entries.append((None, "diagrams.legend.rounded"))
    return [(role, words(phrase(key))) for role, key in entries]
