"""What the names in someone's code stand for: of functions, of arguments, and the keys of a dict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Part(StrEnum):
    """What is marked."""

    FORWARD = "forward"
    GRADIENTS = "gradients"


USUAL_NAMES = {
    Part.FORWARD: "forward forward_propagation forward_prop forward_pass feedforward l_model_forward "
    "compute_network_output predict_proba predict",
    Part.GRADIENTS: "gradients compute_gradients backward backward_propagation backward_prop backward_pass "
    "backprop backpropagation l_model_backward loss_and_gradients gradient grads grad",
}
_WEIGHT = re.compile(r"(d|g|grad)?(w[ho]?|ws|weights?|thetas?|omegas?)")
_BIAS = re.compile(r"(d|g|grad)?(b[ho]?|bs|bias|biases|betas?)")
_GRADIENT = {"d", "dl", "grad", "grads", "gradient", "gradients", "nabla", "delta"}
_OUTPUT_LAYER = {"o", "ho", "wo", "bo", "out", "output"}
_HIDDEN_LAYER = {"h", "ih", "wh", "bh", "hid", "hidden"}


@dataclass(frozen=True, eq=False)
class Parameter:
    """One array of the network. `values` is None where a layer has no weights, or no bias."""

    layer: int
    is_weight: bool
    label: str  # W1, b1
    values: Any


@dataclass(frozen=True)
class Named:
    """A name that speaks of weights or biases. Without a `number`, it speaks of all layers'."""

    is_weight: bool
    number: int | None
    is_gradient: bool


def bare(name: str) -> str:
    return name.replace("_", "").lower()


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def number_in(name: str) -> int | None:
    """The layer that a name speaks of. "Hidden" and "output" count as 1 and 2."""
    words = set(words_in(name))
    if digits := re.search(r"\d{1,3}", name):
        return int(digits[0])
    if words & _OUTPUT_LAYER:
        return 2
    return 1 if words & _HIDDEN_LAYER else None


def parameter_named(name: str) -> Named | None:
    """
    >>> parameter_named("dW2"), parameter_named("dZ2")
    (Named(is_weight=True, number=2, is_gradient=True), None)
    """
    words = words_in(name)
    for word in words:
        weight = _WEIGHT.fullmatch(word)
        if match := weight or _BIAS.fullmatch(word):
            is_gradient = bool(match[1]) or not {"g", *_GRADIENT}.isdisjoint(words)
            return Named(bool(weight), number_in(name), is_gradient)
    return None


def speaks_of_gradients(name: str) -> bool:
    named = parameter_named(name)
    return named.is_gradient if named else not _GRADIENT.isdisjoint(words_in(name))


def place_of(named: Named, among: Sequence[Named], parameters: Sequence[Parameter]) -> int | None:
    """Its index in `parameters`. The names `among` which it stands show how layers are counted."""
    places = [n for n, own in enumerate(parameters) if own.is_weight == named.is_weight]
    alike = (own.number for own in among if own.is_weight == named.is_weight)
    numbers = sorted({number for number in alike if number is not None})
    if named.number is None:
        return None
    if len(numbers) == len(places):
        return places[numbers.index(named.number)]
    layer = named.number + any(own.number == 0 for own in among)
    return next((n for n in places if parameters[n].layer == layer), None)
