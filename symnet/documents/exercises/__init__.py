"""Problem sheets. The table says which networks each question suits; `variant` draws one sheet's numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from symnet.documents.exercises import (
    backward,
    draws,
    dropout,
    epochs,
    forward,
    initialization,
    lines,
    normalization,
    optimizers,
    structure,
)
from symnet.documents.exercises.question import Question, Unsuitable
from symnet.documents.lessons import is_curved, is_piecewise, is_unit
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.errors import CheckFailed, SymnetError, choose, count
from symnet.model.network import Network, layers_of, shape_name
from symnet.numeric.verification import why_no_gradients

_ATTEMPTS = 400
_FRESH_WEIGHTS = 100  # after so many attempts, a tiny network may repeat its weights with other inputs


@dataclass(frozen=True)
class Kind:
    make: Callable[[draws.Variant], Question]
    needs: str = "any network"
    suits: Callable[[Network], object] = lambda _: True
    by_hand: bool = True  # it needs numbers, and so a small network
    on_network: bool = True  # else it stands alone, and the network need not be described
    by_default: bool = True  # else it comes only when it is named


def _alone(make: Callable[[draws.Variant], Question]) -> Kind:
    return Kind(make, by_hand=False, on_network=False, by_default=False)


def _smooth(net: Network) -> bool:
    return why_no_gradients(net) is None


QUESTIONS = {
    "parameters": Kind(structure.parameters, by_hand=False),
    "shapes": Kind(
        structure.shapes, "a first matrix that is not square, or at most five layers",
        lambda net: net.sizes[0] != net.sizes[1] or len(net.sizes) <= draws.MAX_LAYERS + 1, by_hand=False,
    ),
    "equations": Kind(structure.equations, by_hand=False),
    "forward": Kind(forward.forward_pass),
    "active": Kind(
        forward.active, "a ReLU layer of two units or more, with biases",
        lambda net: any(k.activation.name == "relu" and k.units > 1 and k.has_bias for k in layers_of(net)),
    ),
    "boundary": Kind(
        lines.boundary, "a single step or sigmoid unit",
        lambda net: is_unit(net, "step", "heaviside", "sigmoid"),
    ),
    "perceptron": Kind(
        lines.perceptron, "a single step unit",
        lambda net: is_unit(net, "step", "heaviside"),
    ),
    "pieces": Kind(
        lines.pieces, "one input, hidden ReLU units and one output",
        lambda net: is_piecewise(net) and is_curved(net) and net.sizes[-1] == 1,
    ),
    "gradient": Kind(backward.gradient, "activations with slopes", _smooth),
    "descent": Kind(backward.descent, "activations with slopes", _smooth),
    "mistake": Kind(forward.mistake),
    "momentum": _alone(optimizers.momentum),
    "adam": _alone(optimizers.adam),
    "decay": _alone(optimizers.decay),
    "initialization": Kind(initialization.initialization, by_hand=False, by_default=False),
    "epochs": _alone(epochs.epochs),
    "dropout": Kind(
        dropout.dropout, "a hidden layer of two units or more", dropout.droppable, by_default=False
    ),
    "normalization": _alone(normalization.normalization),
}  # fmt: skip


def title_of(key: str) -> str:
    return phrase(f"sheets.{key}.title")


def too_big(net: Network) -> str:
    return (
        f"{shape_name(net)} is too big for hand work: the limit is {draws.MAX_PARAMETERS} parameters, "
        f"{draws.MAX_WIDTH} units a layer and {draws.MAX_LAYERS} layers"
    )


def chosen_questions(net: Network, asked: Sequence[str] | None) -> list[str]:
    """Those asked for, in their order; or all the usual ones that suit the network."""
    small = draws.fits_hand_work(net)
    suited = [key for key, kind in QUESTIONS.items() if kind.suits(net) and (small or not kind.by_hand)]
    usual = [key for key in suited if QUESTIONS[key].by_default]
    keys = usual if asked is None else list(dict.fromkeys(choose(k, QUESTIONS, "question") for k in asked))
    for key in (key for key in keys if key not in suited):
        reason = too_big(net) if QUESTIONS[key].suits(net) else f"it needs {QUESTIONS[key].needs}"
        raise SymnetError(
            f"the question '{key}' does not fit, since {reason}. Choose from: {', '.join(suited)}."
        )
    if not keys:
        raise SymnetError(f"no question is chosen. Choose from: {', '.join(suited)}.")
    return keys


@dataclass(frozen=True)
class Sheet:
    number: int
    s: Subject  # with this variant's weights, if any question needs numbers
    questions: dict[str, Question]


def variant(s: Subject, keys: Sequence[str], seed: int, number: int, seen: set[object]) -> Sheet:
    """Draws until every question is sound, and the sheet is unlike those `seen`."""
    rng, by_hand = np.random.default_rng([seed, number]), any(QUESTIONS[key].by_hand for key in keys)
    failures = dict.fromkeys(keys, 0)
    for attempt in range(_ATTEMPTS):
        own = replace(s, net=draws.drawn_network(s.net, rng)) if by_hand else s
        if by_hand and own.net in seen and attempt < _FRESH_WEIGHTS:
            continue
        numbers, questions = draws.Variant(own, rng), {}
        try:
            for key in sorted(keys, key=lambda key: (-failures[key], not QUESTIONS[key].by_hand)):
                questions[key] = QUESTIONS[key].make(numbers)
        except CheckFailed:
            raise
        except (Unsuitable, SymnetError):  # the latter: a custom activation is undefined somewhere
            failures[key] += 1
            continue
        content = own.net, tuple((ask.prompt, ask.right) for key in keys for ask in questions[key].asks)
        if content not in seen:
            seen |= {own.net, content}
            return Sheet(number, own, {key: questions[key] for key in keys})
    hardest = max(keys, key=failures.__getitem__)
    if number == 1 or failures[hardest] == _ATTEMPTS:
        raise SymnetError(
            f"no small numbers were found that make a sound '{hardest}' question on this network. Leave it "
            "out with --questions, or use a shallower network."
        )
    raise SymnetError(
        f"these questions gave only {count(number - 1, 'different variant')}. Ask for fewer, "
        "or add questions."
    )
