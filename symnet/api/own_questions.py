"""Reading a lecturer's own question: what it asks for, the names in its text, and its fixed numbers."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from symnet.api.equations import quantity_in
from symnet.derive.pieces import leak_of
from symnet.documents.exercises import too_big
from symnet.documents.exercises.draws import fits_hand_work, values_for
from symnet.documents.exercises.example import saturates
from symnet.documents.exercises.own import Own, OwnPart, Slot, Text
from symnet.documents.exercises.own_answers import Wanted
from symnet.documents.exercises.paper import Stage
from symnet.documents.exercises.question import DECIMALS, is_short
from symnet.documents.explain.passes import lecture_loss
from symnet.documents.subject import Subject
from symnet.formats.exam_file import PARAGRAPH_BREAK
from symnet.model.activations import is_linear
from symnet.model.errors import SymnetError, brief, choose, count, place
from symnet.model.losses import Loss, as_seen_by, loss_for
from symnet.model.network import Network, has_numbers, layers_of, one_input
from symnet.model.nodes import Quantity
from symnet.model.numbers import Numbers, checked_rate
from symnet.model.roles import Role

# What each name takes in its brackets.
_OF_UNIT, _OF_WEIGHT = ("layer", "unit"), ("layer", "unit", "source")
_ASKABLE = {
    "output": ("unit",), "unit": _OF_UNIT, "pre": _OF_UNIT, "loss": (), "error": _OF_UNIT,
    "weight_gradient": _OF_WEIGHT, "bias_gradient": _OF_UNIT, "new_weight": _OF_WEIGHT, "new_bias": _OF_UNIT,
}  # fmt: skip
_NAMEABLE = {name.removeprefix("new_"): own for name, own in _ASKABLE.items()} | {"input": ("unit",)}
GIVEN = ("input", "target", "rate")
_CALL = re.compile(r"\s*([A-Za-z][A-Za-z_ -]*?)\s*(?:\(\s*(\d{1,9}(?:\s*,\s*\d{1,9})*)?\s*\))?\s*")
_BRACES = re.compile(r"(\{\{|\}\}|\{[^{}]*\}|[{}])")


def _quantity(written: Any, s: Subject, names: Mapping[str, Sequence[str]]) -> Quantity:
    call = _CALL.fullmatch(written) if isinstance(written, str) else None
    if call is None:
        raise SymnetError(
            f"{brief(written)} names no quantity. Write a name and its numbers, such as output or unit(1, 2)."
        )
    name, places = choose(call[1], names, "quantity"), [int(n) for n in re.findall(r"\d+", call[2] or "")]
    if len(places) != len(names[name]) and (places or len(names[name]) > 1):
        form = f"{name}({', '.join(names[name])})" if names[name] else name
        raise SymnetError(f"{brief(written)} has {count(len(places), 'number')}. Write {form}.")
    at = dict(zip(names[name], places, strict=False))
    with place(written.strip()):
        q = quantity_in(s.links, name.removeprefix("new_"), at.get("layer"), at.get("unit"), at.get("source"))
        if q.role == Role.PRE and s.links[q.layer - 1].linear:
            raise SymnetError(f"layer {q.layer} is linear, so its sums are its outputs. Write unit for pre.")
    return q


def wanted_in(written: Any, s: Subject) -> Wanted:
    return Wanted(_quantity(written, s, _ASKABLE))


def text_of(written: str, s: Subject | None, slots: Sequence[str] = ()) -> Text:
    """One paragraph. Without a network, no symbol can be named in it."""
    pieces: list[str | Slot | Quantity] = []
    for piece in filter(None, _BRACES.split(" ".join(written.split()))):
        name = piece[1:-1].strip().lower()
        if piece in ("{{", "}}"):
            pieces.append(piece[0])
        elif not _BRACES.fullmatch(piece):
            pieces.append(piece)
        elif name in slots:
            pieces.append(Slot(name))
        elif s and name not in GIVEN and re.sub(r"\s*\(.*", "", name) in _NAMEABLE:
            pieces.append(_quantity(name, s, _NAMEABLE))
        else:
            known = [*(f"{{{slot}}}" for slot in slots), *(["a symbol such as {unit(1, 1)}"] if s else [])]
            offer = f"Here you can name {', '.join(known)}. " if known else "No network is at hand here. "
            raise SymnetError(f"{brief(piece)} stands for nothing. {offer}For a brace itself, write two.")
    return pieces


def paragraphs_of(written: str, s: Subject | None, slots: Sequence[str] = ()) -> list[Text]:
    return [text_of(own, s, slots) for own in PARAGRAPH_BREAK.split(written) if own.strip()]


def _require_short(numbers: Numbers, what: str, remedy: str) -> None:
    for at, value in np.ndenumerate(numbers.floats):
        if at not in numbers.fractions and not (is_short(value) and abs(value) < 1e4):
            raise SymnetError(
                f"{what} has the value {float(value)}, and hand work ends at 4 digits before the point and "
                f"{DECIMALS} after it. {remedy}."
            )


def require_weights_to_keep(net: Network) -> None:
    if not has_numbers(net):
        raise SymnetError(
            "the network has no weights to keep. Give them in its file, or leave out keep_weights."
        )
    for k, layer in enumerate(layers_of(net), 1):
        for numbers in filter(None, (layer.weights, layer.bias)):
            _require_short(numbers, f"layer {k}", "Round the weights, or leave out keep_weights")


def _fixed(givens: Mapping[str, Any], key: str, shape: Any, noun: str) -> Numbers | None:
    if givens.get(key) is None:
        return None
    numbers = one_input(givens[key], shape, key, noun)
    _require_short(numbers, key, "Round it")
    return numbers


def _require_target_for(loss: Loss, y: Numbers) -> None:
    is_shared_out = not loss.targets_sum_to_one or abs(y.floats.sum() - 1) < 1e-9
    if loss.partner and not (is_shared_out and ((y.floats >= 0) & (y.floats <= 1)).all()):
        adding = " that add up to 1" if loss.targets_sum_to_one else ""
        raise SymnetError(
            f"target is {brief(y.floats.tolist())}. For {loss.name}, give values from 0 to 1{adding}."
        )


def _require_slopes(net: Network, x: Numbers) -> None:
    values = values_for(net, x)
    for k, activation in enumerate(net.activations, 1):
        has_corner = leak_of(activation) is not None and not is_linear(activation)
        if has_corner and (abs(values[Role.PRE, k]) < 1e-12).any():
            raise SymnetError(
                f"at this input a sum of layer {k} is 0, where {activation.name} has no slope. "
                "Give another input."
            )


def _require_unsaturated(net: Network, x: Numbers, loss: Loss) -> None:
    if saturates(loss, values_for(net, x)[Role.UNIT, len(net.sizes) - 1]):
        raise SymnetError(
            f"at this input an output is so near 0 or 1 that {DECIMALS} decimals do not fix its logarithm. "
            "Give another input."
        )


def own_question(
    stage: Stage, paragraphs: Sequence[Text], parts: Sequence[OwnPart], givens: Mapping[str, Any]
) -> Own:
    """`givens` has what the lecturer fixes of input, target, rate, loss and positive."""
    net = stage.s.net
    x, y = _fixed(givens, "input", net.shapes[0], "input"), _fixed(givens, "target", net.shapes[-1], "output")
    rate = None if givens.get("rate") is None else checked_rate(givens["rate"])
    loss = None if givens.get("loss") is None else loss_for(net, givens["loss"])
    if not isinstance(positive := givens.get("positive"), bool | None):
        raise SymnetError(f"positive is {brief(positive)}. Write true or false, without quotes.")
    if positive and x and x.floats.min() <= 0:
        raise SymnetError(f"positive is true, and input is {brief(x.floats.tolist())}. Change one of them.")
    own = Own(paragraphs, parts, x, y, rate, loss, stage.keeps_weights, bool(positive))
    used = {"target": own.has_target, "loss": own.has_target, "rate": own.has_rate}
    for key in (
        key for key, value in givens.items() if value is not None and not used.get(key, own.has_numbers)
    ):
        raise SymnetError(f"{key} is given, but nothing that is asked needs it. Remove it.")
    if own.has_numbers and not fits_hand_work(net):
        raise SymnetError(f"{too_big(net)}. Use a smaller network.")
    if own.has_target:
        loss_for(net, "half_squared")  # refuses a network without slopes
        loss = loss or lecture_loss(stage.s)
        if x and own.is_fixed:
            _require_unsaturated(as_seen_by(loss, net), x, loss)
        if y:
            _require_target_for(loss, y)
        if x and own.is_fixed and any(wanted.derivative is not None for wanted in own.wanted):
            _require_slopes(as_seen_by(loss, net), x)
    return own
