"""What a kind of layer must say, and what every layer may have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.model.tensors import Equation

Shape = tuple[int, ...]
KINDS: dict[str, type["LayerKind"]] = {}  # by their names in network files


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape))


@dataclass(frozen=True)
class Shapes:
    """Of a layer's tensors, for one example. The first axis of the weights is the receiving one."""

    units: Shape
    weights: Shape | None = None
    bias: Shape | None = None


@dataclass(frozen=True, kw_only=True)
class LayerKind:
    """A layer for `symnet.sequential`. The fields that a kind adds are its settings.

    Every layer may have an `activation`, `weights` and a `bias` as in `Network`. `skip` is the number of an
    earlier layer (0 for the inputs) whose output is added before the activation, and `skip_after` of one
    that is added after it.
    """

    name: ClassVar[str]
    symbols: ClassVar[Mapping[Role, str]] = {}  # its own letters, as in a notation file; x is its source's
    starts_neutral: ClassVar[bool] = False  # with weights of 1 and biases of 0, unless others are given

    activation: Any = field(default="linear", compare=False, repr=False)
    weights: Any = field(default=None, compare=False, repr=False)
    bias: Any = field(default=True, compare=False, repr=False)
    dtype: str = field(default="float64", compare=False, repr=False)
    skip: int | None = field(default=None, compare=False, repr=False)
    skip_after: int | None = field(default=None, compare=False, repr=False)

    def __init_subclass__(cls) -> None:
        KINDS[cls.name] = cls

    @classmethod
    def setting_names(cls) -> list[str]:
        return [own.name for own in fields(cls) if own.compare]

    @classmethod
    def settings_from(cls, weights: Shape) -> dict[str, Any]:
        """The settings that a network file may leave out, since the weights show them."""
        return {}

    def shapes(self, source: Shape) -> Shapes:
        """Raises a SymnetError if the settings are wrong, or the source does not fit them."""
        raise NotImplementedError

    def equation(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Equation | Sequence[Equation]:
        """The layer before its activation, f, from its source x, its weights w and its bias b.

        Of several equations, the last gives f, and the others what it is computed from.
        """
        raise NotImplementedError

    # The rest is for a kind that works otherwise in training than in use.

    def in_training(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Equation | Sequence[Equation]:
        return self.equation(x, w, b, f)

    def drawn(self, rng: Any, shape: Shape) -> Mapping[Role, Floats]:
        """What is random, anew for each batch. `shape` is that of its source, and then the examples."""
        return {}

    def kept(self, source: Shape) -> Mapping[Role, Numbers]:
        """What it has learnt of the data, beside its parameters."""
        return {}

    def keeping(self, x: Quantity, f: Quantity) -> Sequence[Equation]:
        """The new value of each of those, after a batch."""
        return ()

    def with_kept(self, values: Mapping[Role, Floats]) -> "LayerKind":
        return self

    @classmethod
    def differs_in_training(cls) -> bool:
        return cls.in_training is not LayerKind.in_training
