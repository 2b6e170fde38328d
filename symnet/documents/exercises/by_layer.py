"""What the questions on one layer by hand share: finding it, their rounding, and a second opinion."""

from symnet.documents.exercises.question import rounded
from symnet.documents.explain.arithmetic import Arithmetic
from symnet.documents.subject import Subject
from symnet.model.kinds import LayerKind
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of, sequential
from symnet.model.numbers import Floats
from symnet.model.roles import Role
from symnet.numeric.trace import trace


def first_of(net: Network, *kinds: type[LayerKind]) -> Layer:
    return next(own for own in layers_of(net) if isinstance(own.kind, kinds))


def has_kind(net: Network, *kinds: type[LayerKind]) -> bool:
    return any(isinstance(layer.kind, kinds) for layer in layers_of(net))


def computed(layer: LayerKind, x: Floats, role: Role = Role.PRE) -> Floats:
    """By the code that is compiled from the layer's equations."""
    return trace(sequential(x.shape, [layer]), x.reshape(1, -1).astype(float)).values[role, 1][..., 0]


def by_hand(s: Subject) -> Arithmetic:
    """Rounded as students round."""
    return Arithmetic(s, rounded)
