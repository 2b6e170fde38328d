"""Finding the function to check: in a file, on an object, or on a class, of which an object is then made."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from symnet.marking.calls import Argument, Given, Source, Style, Unfit, of_the_network
from symnet.marking.holdings import install, open_places
from symnet.marking.names import USUAL_NAMES, Parameter, Part, bare, parameter_named, place_of, words_in

_SIZES = {"sizes", "layersizes", "layers", "layerdims", "layersdims", "dims", "architecture", "shape"}
_BUNDLES = {"params", "parameters"}
_WIDTHS = {  # the words for a size, and its place in the network's sizes
    1: {"hidden", "hid", "h"},
    -1: {"output", "outputs", "out", "classes", "y"},
    0: {"input", "inputs", "in", "features", "x"},
}


@dataclass(frozen=True)
class Function:
    """`owner` is None for a plain function. Otherwise `target` is the name of a method."""

    name: str
    target: Any
    owner: Any = None

    @property
    def callable(self) -> Callable[..., Any]:
        return self.target if self.owner is None else getattr(self.owner, self.target)

    @property
    def arguments(self) -> tuple[Argument, ...]:
        found = arguments_of(self.callable)
        is_unbound = inspect.isclass(self.owner) and inspect.isfunction(
            inspect.getattr_static(self.owner, self.target)
        )
        return found[1:] if is_unbound else found

    @property
    def names_in_reach(self) -> dict[str, Any]:
        """Those of the file that it was written in."""
        function = self.callable
        while isinstance(function, partial):
            function = function.func
        return getattr(function, "__globals__", {})


def given_directly(function: Callable[..., Any]) -> Function:
    name = getattr(function, "__name__", "<>")
    if inspect.ismethod(function) and getattr(function.__self__, name, None) == function:
        return Function(name, name, function.__self__)
    return Function("f" if name.startswith("<") else name, function)


def arguments_of(function: Callable[..., Any]) -> tuple[Argument, ...]:
    anything = (Argument("X", is_required=False), Argument("Y", is_required=False))
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return anything
    found: list[Argument] = []
    for own in listed:
        if own.kind is own.VAR_POSITIONAL:
            found += anything
        elif own.kind is not own.VAR_KEYWORD:
            is_required = own.default is own.empty
            by_keyword = own.kind is own.KEYWORD_ONLY or not (is_required or own.kind is own.POSITIONAL_ONLY)
            found.append(Argument(own.name, is_required, by_keyword))
    return tuple(found)


def _owners(names: dict[str, Any]) -> list[tuple[str, Any]]:
    """The objects and then the classes that the file itself defines, the latest first."""
    module = names.get("__name__")
    latest = [(name, value) for name, value in reversed(names.items()) if not name.startswith("__")]
    objects = [(name, value) for name, value in latest if type(value).__module__ == module]
    return objects + [
        (name, own) for name, own in latest if inspect.isclass(own) and own.__module__ == module
    ]


def functions_in(names: dict[str, Any]) -> Iterator[Function]:
    """Plain functions first, then methods."""
    for name, value in list(names.items()):
        if callable(value) and not inspect.isclass(value) and not name.startswith("__"):
            yield Function(name, value)
    for name, owner in _owners(names):
        kind = owner if inspect.isclass(owner) else type(owner)
        for method in dir(kind):
            if not method.startswith("_") and inspect.isroutine(getattr(kind, method, None)):
                yield Function(f"{name}.{method}", method, owner)


def _dotted(names: dict[str, Any], name: str) -> Function | None:
    first, *middle, method = name.split(".")
    owner = names.get(first)
    for attribute in middle:
        owner = getattr(owner, attribute, None)
    return Function(name, method, owner) if callable(getattr(owner, method, None)) else None


def find(names: dict[str, Any], part: Part, wanted: Sequence[str]) -> Function | None:
    """The first of the `wanted` names that is there. With none wanted, the first of the usual names."""
    functions = list(functions_in(names))
    for name in wanted:
        found = (own for own in functions if own.name.rpartition(".")[2] == name)
        if function := _dotted(names, name) if "." in name else next(found, None):
            return function
    if wanted:
        return None
    for name in USUAL_NAMES[part].split():
        for own in functions:
            if bare(own.name.rpartition(".")[2]) == bare(name):
                return own
    # A method loss(X, y=None) gives the outputs, or with targets the gradients.
    methods = (own for own in functions if own.owner is not None and own.target == "loss")
    return next((own for own in methods if [a.is_required for a in own.arguments[:2]] == [True, False]), None)


@dataclass
class Objects:
    """Makes the objects whose methods are called, and gives them the network's weights if they lack them."""

    parameters: Sequence[Parameter]
    sizes: Sequence[int]

    def __post_init__(self) -> None:
        self._ready: dict[int, tuple[Style, Any]] = {}
        self._places: dict[int, Any] = {}

    def takes_weights(self, owner: Any) -> bool:
        if inspect.isclass(owner):
            return True
        if id(owner) not in self._places:
            self._places[id(owner)] = open_places(owner, self.parameters)
        return bool(self._places[id(owner)])

    def latest(self, owner: Any) -> Any:
        return self._ready[id(owner)][1] if id(owner) in self._ready else owner

    def ready(self, owner: Any, style: Style) -> Any:
        """The same object for as long as the style stays, so that its state is kept."""
        if not self.takes_weights(owner):
            return owner
        if id(owner) not in self._ready or self._ready[id(owner)][0] != style:
            self._ready.pop(id(owner), None)
            made = self._made(owner, style) if inspect.isclass(owner) else owner
            places = self._places[id(owner)] if made is owner else open_places(made, self.parameters)
            install(places, self.parameters, style.transposed)
            self._ready[id(owner)] = style, made
        return self.latest(owner)

    def _made(self, kind: type, style: Style) -> Any:
        arguments = arguments_of(kind)
        values = {own.name: self._value(own, arguments, style) for own in arguments}
        if unknown := [own.name for own in arguments if own.is_required and values[own.name] is None]:
            raise Unfit(f"symnet does not know what to give {kind.__name__} for {', '.join(unknown)}")
        return kind(**{name: value for name, value in values.items() if value is not None})

    def _value(self, argument: Argument, among: Sequence[Argument], style: Style) -> Any:
        name, words = argument.name, set(words_in(argument.name))
        named = parameter_named(name)
        if bare(name) in _SIZES:
            return list(self.sizes)
        if bare(name) in _BUNDLES:
            return of_the_network(Source(Given.BUNDLE), self.parameters, style)
        if named is None:
            place = next((place for place, usual in _WIDTHS.items() if words & usual), None)
            is_size = argument.is_required or not words.isdisjoint({"size", "dim", "n", "num"})
            if place is not None and is_size:
                return self.sizes[place]
            return 0.1 if argument.is_required and words & {"lr", "rate", "eta", "alpha"} else None
        if named.number is None:
            if not argument.is_required and bare(name) not in ("weights", "biases"):
                return None  # such as weight_scale
            given = Given.WEIGHTS if named.is_weight else Given.BIASES
            return of_the_network(Source(given), self.parameters, style)
        others = [own for other in among if (own := parameter_named(other.name))]
        place = place_of(named, others, self.parameters)
        return (
            None if place is None else of_the_network(Source(Given.PARAMETER, place), self.parameters, style)
        )
