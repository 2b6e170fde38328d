"""Problem sheets. The table says which networks each question suits; variants.py draws their numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symnet.documents.exercises import (
    architecture,
    attending,
    backward,
    by_layer,
    draws,
    dropout,
    epochs,
    forward,
    initialization,
    lines,
    messages,
    mistake,
    normalization,
    optimizers,
    sliding,
    structure,
)
from symnet.documents.exercises.question import Draft, Question
from symnet.documents.lessons import is_curved, is_piecewise, is_unit
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError, choose
from symnet.model.kinds import Attention, Conv, Graph, LayerKind, MaxPool, MeanPool
from symnet.model.network import Network, is_dense_chain, layers_of, require_dense_chain, shape_name
from symnet.numeric.verification import why_no_gradients


@dataclass(frozen=True)
class Kind:
    make: Callable[[draws.Variant], Question | Draft]
    needs: str = "any network"
    suits: Callable[[Network], object] = lambda _: True
    by_hand: bool = True  # it needs numbers, and so a small network
    on_network: bool = True  # else it stands alone, and the network need not be described
    by_default: bool = True  # else it comes only when it is named
    dense_only: bool = True  # it is for multilayer perceptrons
    is_own: bool = False  # the lecturer wrote it, so its paragraphs stay as they are
    words: str = "sheets"  # the file that has its title


def _alone(make: Callable[[draws.Variant], Question]) -> Kind:
    return Kind(make, by_hand=False, on_network=False, by_default=False, dense_only=False)


def _of_layers(
    make: Callable[[draws.Variant], Question], needs: str, suits: Callable[[Network], object]
) -> Kind:
    """It describes as much of the network as it needs."""
    return Kind(make, needs, suits, by_hand=False, on_network=False, dense_only=False, words="layer_sheets")


def _has(*kinds: type[LayerKind]) -> Callable[[Network], bool]:
    return lambda net: by_layer.has_kind(net, *kinds)


def _smooth(net: Network) -> bool:
    return why_no_gradients(net) is None


QUESTIONS = {
    "parameters": Kind(structure.draft_parameters, by_hand=False),
    "shapes": Kind(
        structure.draft_shapes, "a first matrix that is not square, or at most five layers",
        lambda net: net.sizes[0] != net.sizes[1] or len(net.sizes) <= draws.MAX_LAYERS + 1, by_hand=False,
    ),
    "equations": Kind(structure.draft_equations, by_hand=False),
    "forward": Kind(forward.draft_forward_pass),
    "active": Kind(
        forward.draft_active, "a ReLU layer of two units or more, with biases",
        lambda net: any(k.activation.name == "relu" and k.units > 1 and k.has_bias for k in layers_of(net)),
    ),
    "boundary": Kind(
        lines.draft_boundary, "a single step or sigmoid unit",
        lambda net: is_unit(net, "step", "heaviside", "sigmoid"),
    ),
    "perceptron": Kind(
        lines.draft_perceptron, "a single step unit",
        lambda net: is_unit(net, "step", "heaviside"),
    ),
    "pieces": Kind(
        lines.draft_pieces, "one input, hidden ReLU units and one output",
        lambda net: is_piecewise(net) and is_curved(net) and net.sizes[-1] == 1,
    ),
    "gradient": Kind(backward.draft_gradient, "activations with slopes", _smooth),
    "descent": Kind(backward.draft_descent, "activations with slopes", _smooth),
    "mistake": Kind(mistake.draft_mistake),
    "momentum": _alone(optimizers.momentum),
    "adam": _alone(optimizers.adam),
    "decay": _alone(optimizers.decay),
    "initialization": Kind(initialization.initialization, by_hand=False, by_default=False),
    "epochs": _alone(epochs.epochs),
    "dropout": Kind(
        dropout.dropout, "a hidden layer of two units or more", dropout.droppable, by_default=False
    ),
    "normalization": _alone(normalization.normalization),
    "sizes": _of_layers(architecture.sizes, "a convolution or pooling", architecture.has_windows),
    "counts": _of_layers(
        architecture.counts, "a network with parameters that is no chain of dense layers",
        lambda net: net.parameter_count and not is_dense_chain(net),
    ),
    "field": _of_layers(architecture.field, "a convolution or pooling", architecture.has_field),
    "convolution": _of_layers(sliding.convolution, "a convolution", _has(Conv)),
    "pooling": _of_layers(sliding.pooling, "a pooling layer", _has(MaxPool, MeanPool)),
    "graph": _of_layers(messages.graph, "a graph layer", _has(Graph)),
    "attention": _of_layers(attending.attention, "an attention layer", _has(Attention)),
}  # fmt: skip


def title_of(key: str) -> str:
    return phrase(f"{QUESTIONS[key].words}.{key}.title")


def too_big(net: Network) -> str:
    return (
        f"{shape_name(net)} is too big for hand work: the limit is {draws.MAX_PARAMETERS} parameters, "
        f"{draws.widest(net)} units a layer and {draws.MAX_LAYERS} layers"
    )


def chosen_questions(net: Network, asked: Sequence[str] | None) -> list[str]:
    """Those asked for, in their order; or all the usual ones that suit the network."""
    small, dense = draws.fits_hand_work(net), is_dense_chain(net)
    suited = [
        key
        for key, kind in QUESTIONS.items()
        if (dense or not kind.dense_only) and kind.suits(net) and (small or not kind.by_hand)
    ]
    usual = [key for key in suited if QUESTIONS[key].by_default]
    keys = usual if asked is None else list(dict.fromkeys(choose(k, QUESTIONS, "question") for k in asked))
    for key in (key for key in keys if key not in suited):
        if QUESTIONS[key].dense_only:
            require_dense_chain(net, f"the question '{key}'")
        reason = too_big(net) if QUESTIONS[key].suits(net) else f"it needs {QUESTIONS[key].needs}"
        raise SymnetError(
            f"the question '{key}' does not fit, since {reason}. Choose from: {', '.join(suited)}."
        )
    if not keys:
        if asked is None:
            raise SymnetError(f"no usual question suits this network. Name some of: {', '.join(suited)}.")
        raise SymnetError(f"no question is chosen. Choose from: {', '.join(suited)}.")
    return keys
