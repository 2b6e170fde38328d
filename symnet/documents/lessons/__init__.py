"""The lessons. Each arranges results for one network; the table says which networks it suits.

A lesson's words are in templates/words/KEY.toml.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from symnet.derive.pieces import leak_of
from symnet.documents.blocks import Part
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import building, fitting, functions, layers, limits, perceptron, products
from symnet.documents.lessons.activations import activations
from symnet.documents.lessons.backpropagation import backpropagation
from symnet.documents.lessons.basics import STEPS
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.activations import is_linear
from symnet.model.kinds import Attention, Conv, Graph, MaxPool, MeanPool
from symnet.model.network import Network, has_numbers, layers_of
from symnet.numeric.verification import why_no_gradients


@dataclass(frozen=True)
class Lesson:
    key: str
    parts: Callable[[Lecture, Subject], list[Part]]
    example: str  # the network that the course uses
    applies: Callable[[Network], bool] = lambda _: False  # to a build; the course has them all
    has_page: bool = True  # an interactive one, of its example

    @property
    def title(self) -> str:
        return phrase(f"{self.key}.title")


def _when_needed(name: str) -> Callable[[Lecture, Subject], list[Part]]:
    """The function of that name in the module of that name, which most builds never load."""
    return lambda lec, s: getattr(import_module(f"{__name__}.{name}"), name)(lec, s)


def _hidden(net: Network) -> int:
    return len(net.sizes) - 2


def is_unit(net: Network, *activations: str) -> bool:
    return net.sizes[1:] == (1,) and net.activations[0].name in activations


def is_piecewise(net: Network) -> bool:
    return net.sizes[0] == 1 and _hidden(net) > 0 and all(leak_of(a) is not None for a in net.activations)


def is_curved(net: Network) -> bool:
    return not all(map(is_linear, net.activations))


def _has_boundary(net: Network) -> bool:
    return is_unit(net, *STEPS, "sigmoid") and net.sizes[0] <= 2000


def _fits_a_line(net: Network) -> bool:
    return is_unit(net, "linear") and net.sizes[0] == 1 and _has_bias(net)


def _meets_xor(net: Network) -> bool:
    fails = is_unit(net, *STEPS) and net.sizes[0] == 2
    return fails or (net.parameter_count < 40 and limits.solves_xor(net))


def _has_bias(net: Network) -> bool:
    return any(layer.has_bias for layer in layers_of(net))


def _bends(net: Network) -> bool:
    return is_piecewise(net) and is_curved(net)


def _has(*kinds: type) -> Callable[[Network], bool]:
    return lambda net: any(isinstance(layer.kind, kinds) for layer in layers_of(net))


def _has_skip(net: Network) -> bool:
    return any(layer.skip is not None or layer.skip_after is not None for layer in layers_of(net))


LESSONS = {
    1: Lesson("perceptron", perceptron.perceptron, "perceptron", lambda net: _hidden(net) == 0),
    2: Lesson("boundary", perceptron.boundary, "perceptron", _has_boundary),
    3: Lesson("rule", fitting.training_rule, "perceptron", lambda net: is_unit(net, *STEPS)),
    4: Lesson("regression", fitting.regression, "1-1", _fits_a_line),
    5: Lesson("limits", limits.limits, "xor", _meets_xor),
    6: Lesson("dummy", layers.dummy_input, "perceptron", _has_bias),
    7: Lesson("shallow", layers.shallow, "shallow", lambda net: _hidden(net) == 1),
    8: Lesson("products", products.matrix_products, "sigmoid", lambda net: min(net.sizes[:2]) > 1),
    9: Lesson("code", products.weights_in_code, "sigmoid", lambda _: True),
    10: Lesson("building", building.building, "shallow", lambda net: _bends(net) and has_numbers(net)),
    11: Lesson("nonlinearity", functions.nonlinearity, "shallow", lambda net: _hidden(net) > 0),
    12: Lesson(
        "approximation", functions.approximation, "shallow", lambda net: _bends(net) and _hidden(net) == 1
    ),
    13: Lesson("deep", layers.deep, "mlp", lambda net: _hidden(net) > 1),
    14: Lesson("activations", activations, "mlp", is_curved),
    15: Lesson("backpropagation", backpropagation, "backprop", lambda net: why_no_gradients(net) is None),
    16: Lesson("likelihood", _when_needed("likelihood"), "1-1", has_page=False),
    17: Lesson("batches", _when_needed("batches"), "backprop", has_page=False),
    18: Lesson("optimizers", _when_needed("optimizers"), "backprop"),
    19: Lesson("initialization", _when_needed("initialization"), "xor", has_page=False),
    20: Lesson("regularization", _when_needed("regularization"), "backprop", has_page=False),
    21: Lesson("normalization", _when_needed("normalization"), "backprop", has_page=False),
    22: Lesson("convolution", _when_needed("convolution"), "backprop", _has(Conv), has_page=False),
    23: Lesson("pooling", _when_needed("pooling"), "backprop", _has(MaxPool, MeanPool), has_page=False),
    24: Lesson("residual", _when_needed("residual"), "backprop", _has_skip, has_page=False),
    25: Lesson("graphs", _when_needed("graphs"), "graph", _has(Graph), has_page=False),
    26: Lesson("attention", _when_needed("attention"), "attention", _has(Attention), has_page=False),
}

# The lessons that introduce a network. One of them applies to any, and its document opens with that one.
OPENING = (1, 7, 13)
# A network that is no chain of dense layers gets only the lessons from this one on.
FIRST_ON_OTHER_LAYERS = 22
