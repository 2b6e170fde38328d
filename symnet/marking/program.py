"""Someone's code behind three requests: start, call, and say what it holds. Answers are plain data."""

import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass
from functools import partial
from numbers import Real
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np

from symnet.marking.calls import Argument, Array, Call, Plan, Supplies, Unfit, UnknownKey
from symnet.marking.functions import Function, Objects, find, functions_in, given_directly
from symnet.marking.holdings import Holdings, holdings_of, is_of_other_sizes
from symnet.marking.names import Parameter, Part, speaks_of_gradients
from symnet.marking.source import NotLoaded, described, load, places_of, quoted

_DEPTH = 8
_MISUSE = (ValueError, TypeError, LookupError, AttributeError, AssertionError)


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: tuple[Argument, ...]
    is_given_weights: bool  # its object is, by symnet


@dataclass(frozen=True)
class Contents:
    """The functions that were found, and the names of all."""

    functions: dict[Part, Signature]
    names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Raised:
    text: str
    is_ours: bool = False  # it did not come from the code that is checked
    may_be_misuse: bool = True  # arguments of the wrong kind or shape give such an error
    lines: tuple[int, ...] = ()  # through which it came

    @property
    def rank(self) -> tuple[bool, tuple[int, ...]]:
        """Larger the further the code came."""
        return not self.may_be_misuse, self.lines


class Program(Protocol):
    can_restart: bool

    def start(self) -> Contents:
        """Afresh, if it `can_restart`. Raises NotLoaded."""

    def call(self, part: Part, call: Call, x: Array, y: Array) -> Any:
        """What the function returns, or `Raised`."""

    def holdings(self, part: Part) -> Holdings: ...


@dataclass(frozen=True)
class Submission:
    """A file, and the names that each function may have in it. No names stand for the usual ones."""

    path: Path
    names: Mapping[Part, Sequence[str]] = field(default_factory=dict)
    adapter: Path | None = None


def plain(value: Any, depth: int = _DEPTH) -> Any:
    """A copy made of arrays, floats, lists, tuples and dicts. All else becomes the name of its type."""
    if value is None:
        return None
    if isinstance(value, Real):
        return float(value)
    if depth and isinstance(value, Mapping):
        return {quoted(str(key)): plain(own, depth - 1) for key, own in value.items()}
    if depth and isinstance(value, list | tuple):
        items = [plain(own, depth - 1) for own in value]
        return items if isinstance(value, list) else tuple(items)
    if depth and (is_dataclass(value) or isinstance(value, SimpleNamespace)):
        return plain(getattr(value, "__dict__", None), depth - 1)
    if hasattr(value, "__array__") and not inspect.isclass(value):
        array = np.asarray(value.detach() if hasattr(value, "detach") else value)
        if array.dtype.kind in "biuf":
            return array.astype(float)
        if depth and array.dtype.kind == "O":
            return plain(array.tolist(), depth - 1)
    if depth and isinstance(value, zip | map | reversed):
        return plain(list(value), depth - 1)
    return quoted(type(value).__name__)


class Running:
    """A `Program` in this process: a file, or functions that are already there."""

    def __init__(
        self,
        code: Submission | Mapping[Part, Callable[..., Any]],
        parameters: Sequence[Parameter],
        sizes: Sequence[int],
    ) -> None:
        self._code, self._parameters, self._sizes = code, parameters, sizes
        self.can_restart = isinstance(code, Submission)

    def start(self) -> Contents:
        self._objects = Objects(self._parameters, self._sizes)
        names, notes = (), ()
        if isinstance(self._code, Submission):
            names, notes = self._load(self._code)
        else:
            self._functions = {part: given_directly(own) for part, own in self._code.items()}
        self._add_forward_pass()
        signatures = {
            part: Signature(quoted(own.name), own.arguments, self._is_given_weights(own))
            for part, own in self._functions.items()
        }
        return Contents(signatures, names, notes)

    def _load(self, submission: Submission) -> tuple[Any, Any]:
        loaded = load(submission.path)
        names = vars(loaded.module)
        found = {part: find(names, part, wanted) for part, wanted in submission.names.items()}
        self._functions = {part: self._fitting(function) for part, function in found.items() if function}
        if submission.adapter:
            try:
                adapter = vars(load(submission.adapter, "adapter").module)
            except NotLoaded as failure:
                raise NotLoaded(f"the adapter raised {failure.reason}", is_ours=True) from None
            for part in filter(adapter.get, Part):
                self._functions[part] = Function(
                    f"the adapter's {part}", partial(adapter[part], loaded.module)
                )
        own = (f.name for f in functions_in(names) if f.names_in_reach is names)
        return tuple(map(quoted, own)), tuple(loaded.notes)

    def _fitting(self, function: Function) -> Function:
        """The method of the class, if the object is of no use."""
        if not is_of_other_sizes(function.owner, self._parameters):
            return function
        kind = type(function.owner)
        return Function(f"{kind.__name__}.{function.target}", function.target, kind)

    def _add_forward_pass(self) -> None:
        """The gradients may need its cache, also where it is not checked itself."""
        gradients = self._functions.get(Part.GRADIENTS)
        if gradients is None or Part.FORWARD in self._functions:
            return
        names, arguments = gradients.names_in_reach, gradients.arguments
        if gradients.owner is not None:
            kind = gradients.owner if inspect.isclass(gradients.owner) else type(gradients.owner)
            names = {"__name__": kind.__module__, "self": gradients.owner}
        elif not self.can_restart:  # of the caller's own functions, none is run without need
            required = [own.name for own in arguments if own.is_required]
            if len(required) <= 2 and not any("cache" in name for name in required):
                return
        is_missing = isinstance(self._code, Submission) and Part.FORWARD in self._code.names
        if not is_missing and (forward := find(names, Part.FORWARD, ())):
            self._functions[Part.FORWARD] = forward

    def _is_given_weights(self, function: Function) -> bool:
        """Never an object of the caller's own, which must stay as it is."""
        return self.can_restart and function.owner is not None and self._objects.takes_weights(function.owner)

    def _run(self, part: Part, plan: Plan, supplies: Supplies) -> Any:
        function = self._functions[part]
        owner = function.owner
        if self._is_given_weights(function):
            owner = self._objects.ready(owner, supplies.call.style)
        by_position, by_keyword = supplies.arguments(plan)
        result = Function(function.name, function.target, owner).callable(*by_position, **by_keyword)
        if part is Part.GRADIENTS and (result is None or isinstance(result, Real)):
            kept = getattr(owner, "__dict__", {})
            return {name: kept[name] for name in kept if speaks_of_gradients(name)} or result
        return result

    def call(self, part: Part, call: Call, x: Array, y: Array) -> Any:
        supplies = Supplies(call, self._parameters, x, y)
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            try:
                if call.forward_plan is not None:
                    supplies.result = self._run(Part.FORWARD, call.forward_plan, supplies)
                return plain(self._run(part, call.plan, supplies))
            except Unfit as unfit:
                return Raised(quoted(str(unfit)), is_ours=True)
            except (Exception, SystemExit) as error:
                return self._raised(error)

    def _raised(self, error: BaseException) -> Raised:
        ours = str(Path(__file__).parent)
        beyond = [name for name, _ in places_of(error) if not name.startswith(ours)]
        file = beyond[0] if beyond else ours
        if isinstance(self._code, Submission):
            file, adapter = str(self._code.path), self._code.adapter
            if adapter and places_of(error, str(adapter)) and not places_of(error, file):
                return Raised(f"the adapter raised {described(error, str(adapter))}", is_ours=True)
        if not beyond:
            return Raised(f"symnet raised {described(error, 'no file')}", is_ours=True)
        lines = tuple(line or 0 for _, line in places_of(error, file))
        if isinstance(error, UnknownKey):
            return Raised(quoted(f"symnet cannot tell what the key {error} stands for"), True, lines=lines)
        is_ours = isinstance(error, ModuleNotFoundError)
        return Raised(described(error, file), is_ours, isinstance(error, _MISUSE), lines)

    def holdings(self, part: Part) -> Holdings:
        function = self._functions[part]
        own = holdings_of(self._objects.latest(function.owner), self._parameters)
        return own if own.intact else holdings_of(function.names_in_reach, self._parameters)
