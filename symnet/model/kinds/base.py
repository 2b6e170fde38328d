"""What a kind of layer must say, and what every layer may have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from symnet.model.errors import SymnetError, brief, choose, place
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.model.tensors import Equation

Shape = tuple[int, ...]
KINDS: dict[str, type["LayerKind"]] = {}  # by their names in network files


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape))


@dataclass(frozen=True)
class Part:
    """Weights and their bias. The equations may split the rows or the columns of a `matrix` over two axes."""

    roles: tuple[Role, Role]
    weights: Shape | None
    bias: Shape | None
    name: str = ""  # its key in a network file, unless it is the layer's `weights` and `bias`
    matrix: Shape | None = None

    @property
    def shapes(self) -> dict[Role, Shape]:
        """In the equations."""
        return {
            role: shape for role, shape in zip(self.roles, (self.weights, self.bias), strict=True) if shape
        }

    @property
    def stored(self) -> dict[Role, Shape]:
        """In files and for users, as in PyTorch."""
        if self.matrix is None:
            return self.shapes
        return {role: self.matrix if role == self.roles[0] else self.matrix[:1] for role in self.shapes}


@dataclass(frozen=True)
class Weighted:
    """A setting that holds a `Part`: ``{ weights, bias }``, each as those of a layer."""

    rows: int | None  # if the weights are given
    has_bias: bool
    weights: Numbers | None = field(default=None, compare=False, repr=False)
    bias: Numbers | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, given: Any, name: str, has_bias: bool = True) -> "Weighted | None":
        """True stands for one with symbols alone, and None or False for none."""
        if isinstance(given, Weighted) or given is None or given is False:
            return given or None
        with place(name):
            if given is not True and not isinstance(given, Mapping):
                raise SymnetError(
                    f"{brief(given)} will not do. Give a table: {{ weights = [[…]], bias = […] }}."
                )
            keys = ["weights", "bias"]
            table = {} if given is True else {choose(key, keys, "key"): own for key, own in given.items()}
            weights, bias = table.get("weights"), table.get("bias", has_bias)
            weights = None if weights is None else Numbers.of(weights, "weights")
            if weights and weights.floats.ndim != 2:
                raise SymnetError(
                    "the weights are not a list of rows, [[…], […]]. Give one row for each result."
                )
            values = None if bias is None or isinstance(bias, bool) else Numbers.of(bias, "bias")
            if (values or bias is True) and not has_bias:
                raise SymnetError("it has no bias of its own. Leave that out.")
        rows = len(weights.floats) if weights else None
        return cls(rows, values is not None or bias is True, weights, values)


@dataclass(frozen=True)
class Shapes:
    """Of a layer's tensors, for one example. The first axis of the weights is the receiving one."""

    units: Shape
    weights: Shape | None = None
    bias: Shape | None = None
    more: tuple[Part, ...] = ()  # each is held by the `Weighted` setting that has its name


@dataclass(frozen=True, kw_only=True)
class LayerKind:
    """A layer for `symnet.sequential`. The fields that a kind adds are its settings.

    Every layer may have an `activation`, `weights` and a `bias` as in `Network`. `skip` is the number of an
    earlier layer (0 for the inputs) whose output is added before the activation, and `skip_after` of one
    that is added after it.
    """

    name: ClassVar[str]
    symbols: ClassVar[Mapping[Role, str]] = {}  # its own letters, as "A or C"; x, w and b are the notation's
    has_channels: ClassVar[bool] = False  # it takes channels × positions; else two axes are rows × features
    starts_neutral: ClassVar[bool] = False  # with weights of 1 and biases of 0, unless others are given

    activation: Any = field(default="linear", compare=False, repr=False)
    weights: Any = field(default=None, compare=False, repr=False)
    bias: Any = field(default=True, compare=False, repr=False)
    dtype: str = field(default="float64", compare=False, repr=False)
    skip: int | None = field(default=None, compare=False, repr=False)
    skip_after: int | None = field(default=None, compare=False, repr=False)

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "name"):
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

    def rows_joined(self, source: Shape) -> Floats | None:
        """Where rows act on each other: which one (down) depends on which (across). None is all on all."""
        return None

    def kept(self, source: Shape) -> Mapping[Role, Numbers]:
        """Its numbers that are no parameters."""
        return {}

    # The rest is for a kind that works otherwise in training than in use.

    def in_training(self, x: Quantity, w: Any, b: Any, f: Quantity) -> Equation | Sequence[Equation]:
        return self.equation(x, w, b, f)

    def drawn(self, rng: Any, shape: Shape) -> Mapping[Role, Floats]:
        """What is random, anew for each batch. `shape` is that of its source, and then the examples."""
        return {}

    def keeping(self, x: Quantity, f: Quantity) -> Sequence[Equation]:
        """The new value of what it keeps, after a batch."""
        return ()

    def with_kept(self, values: Mapping[Role, Floats]) -> "LayerKind":
        return self

    @classmethod
    def differs_in_training(cls) -> bool:
        return cls.in_training is not LayerKind.in_training
