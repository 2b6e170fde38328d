"""All that the page's script is told: the type `Page` in templates/page/types.d.ts."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from symnet.checking.warrant import Warrant
from symnet.derive import backward
from symnet.derive.chain import parameters_of
from symnet.derive.writing import shown
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.backpropagation import lesson_loss
from symnet.documents.subject import Subject
from symnet.figures.scene import Scene
from symnet.formats import shipped
from symnet.formats.network_text import activation_text, network_text
from symnet.formats.words import has_decimal_comma, phrase, texts_of
from symnet.model.activations import Activation, kind_of, settings
from symnet.model.errors import TooLarge
from symnet.model.labels import classes_of
from symnet.model.losses import LOSSES
from symnet.model.network import (
    Network,
    changed,
    has_numbers,
    layers_of,
    with_example,
    with_layers,
    with_notation,
)
from symnet.model.nodes import Quantity
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import parameters
from symnet.typeset.display import MAX_UNITS
from symnet.typeset.spelling import activation_name
from symnet.web import examples, geometry, optimizers
from symnet.web.arithmetic import arithmetic
from symnet.web.choices import Choices
from symnet.web.formulas import Formulas, key_of
from symnet.web.javascript import array_name

MAX_PARAMETERS = 10_000
MAX_LAYERS = 8
MAX_SLIDERS = 160  # of weights and biases; with more, wide layers get dots
MAX_INPUT_SLIDERS = 32
MAX_BARS = 16
_ABRIDGED = 4  # units that are then shown of a wide layer, the dots among them
_MANY = 2_000  # parameters; their numbers then take room that the formulas must give up
_RATE = Fraction(1, 10)


@dataclass(frozen=True)
class Contents:
    fields: dict[str, Any]
    arithmetic: str
    notes: list[str]  # what falls short of the whole network and the whole data
    warrant: Warrant


def require_room(net: Network) -> None:
    for found, limit, what in (
        (net.parameter_count, MAX_PARAMETERS, "weights and biases"),
        (len(net.sizes) - 1, MAX_LAYERS, "layers"),
    ):
        if found > limit:
            raise TooLarge(
                f"a page is limited to {limit:,} {what}, and the network has {found:,}. "
                "Make one of a smaller network of the same kind."
            )


def _with_numbers(net: Network, seed: int) -> Network:
    """Drawn ones have two decimals, as if set by a slider."""

    def kept(own: Numbers | None, drawn: Numbers | None) -> Numbers | None:
        return own or (drawn and Numbers(drawn.floats.round(2) + 0.0))

    pairs = zip(layers_of(net), layers_of(net.initialized(seed)), strict=True)
    layers = [
        replace(own, weights=kept(own.weights, new.weights), bias=kept(own.bias, new.bias))
        for own, new in pairs
    ]
    return with_layers(net, layers)


def _max_units(net: Network) -> int:
    counts = [len(list(filter(None, shown(size, MAX_UNITS)))) for size in net.sizes]
    sliders = sum((sources + 1) * units for sources, units in pairwise(counts))
    return MAX_UNITS if sliders <= MAX_SLIDERS and net.parameter_count <= _MANY else _ABRIDGED


def _drawn(scene: Scene) -> tuple[list[Quantity], list[Quantity]]:
    """The units, and the parameters by the unit that they lead to."""
    units = [item.quantity for item in scene.items if item.quantity is not None]
    weights = [wire.quantity for wire in scene.wires if wire.quantity is not None]
    return units, sorted(weights, key=lambda q: (q.layer, q.at))


def _sliders(s: Subject, units: list[Quantity], weights: list[Quantity]) -> dict[str, Any]:
    source = s.links[0].source
    inputs = [q for q in units if q.layer == 0]
    if source.dims[0] <= MAX_INPUT_SLIDERS:
        inputs = [source[j] for j in range(1, source.dims[0] + 1)]
    return {
        "inputs": inputs,
        "targets": [q.as_role(Role.TARGET) for q in units if q.layer == len(s.links)],
        "parameters": weights,
    }


def _bars(s: Subject) -> list[Quantity]:
    """Outputs that the plot shows, though the diagram may not."""
    out = s.links[-1].out
    return [out[i] for i in range(1, out.dims[0] + 1)] if out.dims[0] <= MAX_BARS else []


def _id(activation: Activation, among: list[Activation]) -> str:
    """In the address."""
    if kind_of(activation) is None:
        return f"own{among.index(activation)}"
    return ":".join([activation.name, *(f"{float(value):g}" for value in settings(activation).values())])


def _activation(activation: Activation, choices: Choices, formulas: Formulas) -> dict[str, Any]:
    label = activation_name(activation)
    if sum(other.name == activation.name for other in choices.activations) > 1:
        label += "".join(f" ({float(value):g})" for value in settings(activation).values())
    variants = choices.outputs.get(activation, {})
    return {
        "id": _id(activation, choices.activations),
        "label": label,
        "glyph": geometry.glyph_path(activation),
        "saved": activation_text(activation) if kind_of(activation) else None,
        "variants": {loss: choices.variants.index(variant) for loss, variant in variants.items()},
        **formulas.activation(activation),
    }


def _file_head(net: Network) -> str:
    """Of the network file that the page saves, up to its example. A path would not hold where it is saved."""
    bare = with_example(changed(net, ["linear"] * len(net.activations)), None, None)
    if net.notation and shipped.is_path(net.notation):
        bare = with_notation(bare, "")
    head = network_text(bare, Path()).partition("\n\n[[layer]]\n")[0].split("\n")
    return "\n".join(line for line in head if not line.startswith(("# ", "dtype", 'notation = ""')))


def _notes(net: Network, sliders: int, sets: list[examples.DataSet]) -> list[str]:
    notes = []
    if sliders < net.parameter_count:
        notes.append(phrase("page.notes.abridged", shown=sliders, n=net.parameter_count))
    for own in sets:
        if len(own.points.x) < own.rows:
            notes.append(phrase("page.notes.thinned", shown=len(own.points.x), n=own.rows))
    return notes


def contents(lec: Lecture, original: Network) -> Contents:
    require_room(original)
    net = original if has_numbers(original) else _with_numbers(original, lec.seed)
    s = Subject(net, lec.notation, max_units=_max_units(net), checker=lec.checker)
    choices = Choices(s, lesson_loss(lec, s))
    scene = geometry.scene_of(choices.start, lec.theme)
    units, weights = _drawn(scene)
    sliders = _sliders(s, units, weights)
    formulas = Formulas(choices, list(dict.fromkeys([*sliders["inputs"], *units, *_bars(s), *weights])))
    sets = examples.offered(net, lec.data)
    data = examples.opening(net, sets, lec.data)
    x, target = examples.first_example(net, data)
    arrays = {array_name(q): own for q, own in zip(parameters_of(s.links), parameters(net), strict=True)}
    arrays |= {
        array_name(s.links[0].source): x,
        array_name(s.links[-1].out.as_role(Role.TARGET)): target,
        array_name(backward.scalar_of(Role.RATE, s.links)): np.array(float(lec.rate or _RATE)),
    }
    offered = optimizers.offered(choices.start, lec.rate or _RATE)
    rules, rules_warrant = optimizers.described(choices.start, offered)
    fields = {
        "sizes": net.sizes,
        "start": {
            "values": {name: own.ravel().tolist() for name, own in arrays.items()},
            "activations": [choices.activations.index(own) for own in net.activations],
            "loss": choices.loss,
            "optimizer": optimizers.PLAIN,
            "data": data.name if data else "none",
        },
        "groups": [
            {"layers": group.layers, "options": list(map(choices.activations.index, group.options))}
            for group in choices.groups
        ],
        "activations": [_activation(own, choices, formulas) for own in choices.activations],
        "losses": {
            name: {
                "label": phrase(f"common.losses.{name}"),
                "needsProbabilities": loss.partner is not None,
                "needsSumOfOne": loss.targets_sum_to_one,
            }
            for name, loss in LOSSES.items()
        },
        "optimizers": rules,
        "variants": list(map(formulas.variant, choices.variants)),
        "lines": list(formulas.lines),
        "book": formulas.book(),
        "diagram": geometry.geometry(scene),
        "sliders": {kind: list(map(key_of, own)) for kind, own in sliders.items()},
        "ranges": examples.input_ranges(net, x),
        "dataSets": [own.fields() for own in sets],
        "inputNames": net.input_names,
        "outputNames": net.output_names,
        "classNames": classes_of(net),
        "fileHead": _file_head(net),
        "series": len(lec.theme.series),
        "decimalComma": has_decimal_comma(),
        "words": texts_of("page"),
    }
    notes = _notes(net, len(weights), sets)
    if net is not original:
        notes.append(phrase("page.notes.drawn"))
    return Contents(fields, arithmetic(choices, offered), notes, formulas.warrant + rules_warrant)
