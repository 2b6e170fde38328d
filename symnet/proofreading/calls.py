"""The value of a call: of a function that the document defines, that everyone knows, or that could be any."""

import math
from dataclasses import replace
from functools import partial, reduce

from symnet.proofreading import functions
from symnet.proofreading.definitions import Definition
from symnet.proofreading.evaluation import Algebra, Scope
from symnet.proofreading.functions import CURVES, usual_name
from symnet.proofreading.grids import Grid, entrywise, filled, single
from symnet.proofreading.naming import ANY
from symnet.proofreading.readings import ACTIVATIONS, Choice
from symnet.proofreading.tape import Scalar
from symnet.proofreading.tree import Kind, Node, Symbol, Undecided, contains, variables
from symnet.proofreading.world import Address, Index, Indices, NoSuchOutput

_BASES: dict[tuple[Index, ...], float] = {(2,): 2, (1, 0): 10, ("e",): math.e}  # digits are read one by one


def _takes_any(function: Definition) -> bool:
    return any(parameter.key.startswith(ANY) for parameter in function.parameters or ())


class Calls(Algebra):
    def _call(self, node: Node, scope: Scope) -> Grid:
        function, *written = node.parts
        assert isinstance(function, Symbol)
        is_softmax = usual_name(function.text) == "softmax"
        address = self.address(function, scope.indices)._replace(key=function.key.rstrip("'"))
        definition, indices = self._definition_of(address, len(written))
        # J(w, b) only names the document's w and b. The z that σ(z) is defined with is any number.
        only_names_them = (
            definition and definition.parameters == tuple(written) and not _takes_any(definition)
        )
        if definition and only_names_them and not function.primes and not scope.arguments:
            self.notes.definitions[definition] = None
            self.unfinished.append((definition, ()))
            try:
                return self.expand(definition, indices)
            finally:
                self.unfinished.pop()
        if is_softmax and len(written) == 1 and isinstance(written[0], Symbol) and not written[0].lower:
            written[0] = replace(written[0], rank=max(written[0].rank, 1))
        arguments = [self.value(part, scope) for part in written]

        def apply(*values: Grid) -> Grid:
            if definition:
                return self._substituted(definition, indices, values)
            return self._known(function, address, values) or self._arbitrary(function, address, values)

        def slope(z: Scalar) -> Scalar:
            probe = self.tape.made(("probe", z.order), z.value)
            return self.tape.slope(self.tape.gradient(apply(single(probe)).only).get(probe, 0.0), z)

        if function.primes > 1 or (function.primes and (len(arguments) > 1 or is_softmax)):
            raise Undecided("it has a prime that is not the slope of a curve")
        return arguments[0].mapped(slope) if function.primes else apply(*arguments)

    def _definition_of(self, address: Address, count: int) -> tuple[Definition | None, Indices]:
        if usual_name(address.key) in (*CURVES, "softmax", "max", "min"):
            return None, {}
        for definition, indices in self.matching(address):
            form = (len(definition.parameters or ()), len(definition.target.lower))
            if form == (count, len(address.lower)) and (definition, ()) not in self.unfinished:
                return definition, indices
        return None, {}

    def _substituted(self, definition: Definition, indices: Indices, values: tuple[Grid, ...]) -> Grid:
        parameters = definition.parameters or ()
        body = self.corrections.get(definition, definition.body)
        keys = {parameter.key for parameter in parameters}
        used = variables(body)
        others = [symbol for symbol in used if symbol.key not in keys]
        if others == used or any(self.candidates(symbol.key) for symbol in others):
            raise Undecided("a function depends on its arguments through other symbols")
        self.notes.definitions[definition] = None

        def at(*arguments: Grid) -> Grid:
            names = [(parameter.key, parameter.upper, parameter.lower) for parameter in parameters]
            return self.value(body, Scope(indices, dict(zip(names, arguments, strict=True))))

        is_entrywise = len(values) == 1 and not contains(body, Kind.BIG_SUM, Kind.NORM, Kind.TRANSPOSE)
        self.unfinished.append((definition, ()))
        try:
            if is_entrywise and not any(symbol.rank for symbol in others):
                return values[0].mapped(lambda z: at(single(z)).only)
            return at(*values)
        finally:
            self.unfinished.pop()

    def _with_subscript(self, name: str, lower: tuple[Index, ...], values: tuple[Grid, ...]) -> Grid | None:
        """One output of a softmax, whose arguments may be listed; or a logarithm to a base."""
        tape, scores = self.tape, tuple(entry for grid in values for entry in grid.entries)
        if name == "softmax" and len(lower) == 1 and isinstance(lower[0], int) and len(scores) > 1:
            if output := functions.softmax(tape, Grid(len(scores), 1, scores), by_rows=False).entry(lower):
                return output
            raise NoSuchOutput("an index is beyond its layer")
        if name == "log" and lower in _BASES:
            scale = tape.constant(math.log(_BASES[lower]))
            return values[0].mapped(lambda z: tape.divide(functions.known(tape, name, z), scale))
        return None

    def _known(self, function: Symbol, address: Address, values: tuple[Grid, ...]) -> Grid | None:
        name, tape, first = usual_name(function.text), self.tape, values[0]
        if function.slots:
            return self._with_subscript(name, address.lower, values) if not function.upper else None
        if name in ("max", "min") and len(values) > 1:
            pick = max if name == "max" else min
            return entrywise(lambda *rivals: tape.chosen(pick(rivals, key=lambda z: z.value), rivals), values)
        if name == "prod" and self.width == 1:  # whichever product fits
            return reduce(self.times, values)
        if name == "softmax" and (first.rank or self.width == 1):
            return functions.softmax(tape, first, by_rows=Choice.ROW_VECTORS in self.reading)
        if name == "diag" and first.rank < 2:
            size, zero = len(first.entries), tape.constant(0.0)
            return filled(size, size, lambda row, column: first.entries[row] if row == column else zero)
        if function.text == "H" and self.takes(Choice.RELU):  # Heaviside's
            name = "step"
        if name in CURVES and len(values) == 1:
            return first.mapped(lambda z: functions.known(tape, name, z))
        return None

    def _arbitrary(self, function: Symbol, address: Address, values: tuple[Grid, ...]) -> Grid:
        if function.is_a_word or function.text in self.naming.losses:
            raise Undecided(f"the function {function.text} is not defined")
        if len(values) > 1:
            entries = [entry for grid in values for entry in grid.entries]
            return single(functions.arbitrary_number(self.tape, address, entries))
        for choice, name in ACTIVATIONS.items():
            if self.takes(choice):
                return values[0].mapped(partial(functions.known, self.tape, name))
        return values[0].mapped(
            partial(functions.applied, self.tape, address, functions.arbitrary_curve(address))
        )
