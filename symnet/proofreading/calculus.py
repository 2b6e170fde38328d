"""The value of a call and of a derivative."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import reduce

from symnet.proofreading import functions
from symnet.proofreading.definitions import Definition, stated_symbol
from symnet.proofreading.evaluation import Algebra, Scope
from symnet.proofreading.functions import CURVES, drawn, usual_name
from symnet.proofreading.grids import Grid, entrywise, filled, single
from symnet.proofreading.readings import ACTIVATIONS, Choice, Reading
from symnet.proofreading.tape import Scalar, ancestors
from symnet.proofreading.tree import Kind, Mismatch, Node, Symbol, Undecided, contains, head, variables
from symnet.proofreading.world import Address, Context, Indices

NO_VALUE = (Undecided, Mismatch, ArithmeticError, ValueError)


class Calculus(Algebra):
    def __init__(
        self, context: Context, reading: Reading, point: int, corrections: dict[Definition, Node]
    ) -> None:
        super().__init__(context, reading, point)
        self.corrections = corrections
        self.variables: list[Scalar] | None = None  # of an arbitrary loss, while they are being collected
        self.latest: list[Scalar] = []  # those of them that no other depends on
        self.in_loss: set[Scalar] = set()
        if context.loss and context.is_backward and Choice.ANY_LOSS not in reading:
            self.is_measuring = True
            try:
                with self.forward_pass():
                    loss = self.value(context.loss, Scope({}, {}))
                self.in_loss = ancestors(loss.entries)
            except NO_VALUE:
                self.extents.clear()
            self.is_measuring = False

    @contextmanager
    def forward_pass(self) -> Iterator[None]:
        was_forward, self.is_forward = self.is_forward, True
        try:
            yield
        finally:
            self.is_forward = was_forward

    def choose_loss(self, evaluate: Callable[[], object]) -> None:
        """Makes the arbitrary loss a function of the latest quantities that `evaluate` differentiates by."""
        found: list[Scalar] = []
        self.variables = found
        self.start_over()
        try:
            with suppress(ArithmeticError, ValueError):
                evaluate()
        finally:
            self.variables = None
            self.start_over()
        earlier = ancestors(found)
        self.latest = [variable for variable in dict.fromkeys(found) if variable not in earlier]
        if found and not any(variable.sources for variable in found):
            raise Undecided("nothing links the two quantities of a derivative")

    def _derivative(self, node: Node, scope: Scope) -> Grid:
        top, bottom = node.parts
        named = head(top)
        is_loss = bool(named and named.text in self.naming.losses and not self._is_curve(top))
        with self.forward_pass():
            variable = self.value(bottom, scope)
        if Choice.DIFFERENTIALS in self.reading:
            above, below = (
                0.5 + drawn(self.point, side.only.order) for side in (self.value(top, scope), variable)
            )
            return self.constant(above / below)
        if named and is_loss and Choice.ANY_LOSS in self.reading:
            return self._laid_out(self._arbitrary_loss(named, variable), variable)
        try:
            with self.forward_pass():
                output = self.value(top, scope)
        except Undecided:
            if not is_loss:
                raise
        else:
            if self._note_link(node, output, variable):
                return self._laid_out(output, variable)
            if not (is_loss and self._is_stated(node, scope)) and self._is_independent(
                output, bottom, variable
            ):
                self.backward.is_linked.setdefault(id(node), False)
                return self._laid_out(output, variable)
        if is_loss:
            self.takes(Choice.ANY_LOSS)
        if is_loss and (stated := stated_symbol(node)):
            return self.quantity(stated, self.address(stated, scope.indices), stated.rank)
        raise Undecided("nothing links the two quantities of a derivative")

    def _note_link(self, derivative: Node, output: Grid, variable: Grid) -> bool:
        is_linked = any(
            entry in self.tape.gradient(each) for each in output.entries for entry in variable.entries
        )
        if is_linked:
            self.backward.is_linked[id(derivative)] = True
        return is_linked

    def _is_stated(self, derivative: Node, scope: Scope) -> bool:
        stated = stated_symbol(derivative)
        return bool(stated and any(self.matching(self.address(stated, scope.indices))))

    def _is_curve(self, node: Node) -> bool:
        return node.kind is Kind.CALL and len(node.parts) == 2 and not node.parts[0].text.isupper()

    def _is_independent(self, output: Grid, bottom: Node, variable: Grid) -> bool:
        """Whether the derivative is truly 0, and not unknown: the variable is of the same network."""
        if self.has_gaps:
            return False
        reached = ancestors(output.entries)
        if not reached or self.unfinished:
            return bool(reached) and set(variable.entries) <= self.in_loss
        name = head(bottom)
        inside = reached | self.in_loss
        return bool(set(variable.entries) & inside) or any(
            name
            and isinstance(key, tuple)
            and isinstance(key[0], Address)
            and key[0].key == name.key
            and value.entries[0] in inside
            for key, value in self.forward.values.items()
        )

    def _arbitrary_loss(self, loss: Symbol, variable: Grid) -> Grid:
        if self.variables is not None:
            self.variables += variable.entries
        name = (loss.key, loss.slots)
        weights = [self.tape.constant(0.5 + drawn(name, n)) for n in range(len(self.latest))]
        terms = list(map(self.tape.multiply, weights, self.latest))
        return single(self.tape.add(terms)) if terms else self.constant(0)

    def _laid_out(self, output: Grid, variable: Grid) -> Grid:
        def slope(of: Scalar, by: Scalar) -> Scalar:
            return self.tape.slope(self.tape.gradient(of).get(by, 0.0), of)

        if not variable.rank:
            return output.mapped(lambda entry: slope(entry, variable.only))
        if not output.rank:
            gradient = variable.mapped(lambda entry: slope(output.only, entry))
            return gradient.transposed() if self.takes(Choice.NUMERATOR_LAYOUT) else gradient
        if 2 in (output.rank, variable.rank):
            raise Undecided("a derivative has more than two axes")
        sizes = len(output.entries), len(variable.entries)
        jacobian = filled(*sizes, lambda row, column: slope(output.entries[row], variable.entries[column]))
        return jacobian.transposed() if self.takes(Choice.TRANSPOSED_JACOBIANS) else jacobian

    def _call(self, node: Node, scope: Scope) -> Grid:
        function, *written = node.parts
        assert isinstance(function, Symbol)
        address = self.address(function, scope.indices)._replace(key=function.key.rstrip("'"))
        definition, indices = self._definition_of(address, len(written))
        if (
            definition
            and not function.primes
            and definition.parameters == tuple(written)
            and not scope.arguments
        ):
            self.notes.definitions[definition] = None
            return self.expand(definition, indices)
        if usual_name(function.text) == "softmax" and isinstance(written[0], Symbol) and not written[0].lower:
            written[0] = replace(written[0], rank=max(written[0].rank, 1))
        arguments = [self.value(part, scope) for part in written]

        def apply(*values: Grid) -> Grid:
            if definition:
                return self._substituted(definition, indices, values)
            return self._undefined(function, address, values)

        if not function.primes:
            return apply(*arguments)
        if function.primes > 1 or len(arguments) > 1 or usual_name(function.text) == "softmax":
            raise Undecided("it has a higher derivative")

        def slope(z: Scalar) -> Scalar:
            probe = self.tape.made(("probe", z.order), z.value)
            return self.tape.slope(self.tape.gradient(apply(single(probe)).only).get(probe, 0.0), z)

        return arguments[0].mapped(slope)

    def _definition_of(self, address: Address, count: int) -> tuple[Definition | None, Indices]:
        if usual_name(address.key) in (*CURVES, "softmax", "max", "min"):
            return None, {}
        for definition, indices in self.matching(address):
            fits = definition.parameters is not None and len(definition.parameters) == count
            if (
                fits
                and len(definition.target.lower) == len(address.lower)
                and (definition, ()) not in self.unfinished
            ):
                return definition, indices
        return None, {}

    def _substituted(self, definition: Definition, indices: Indices, values: tuple[Grid, ...]) -> Grid:
        parameters = definition.parameters or ()
        body = self.corrections.get(definition, definition.body)
        keys = {parameter.key for parameter in parameters}
        used = variables(body)
        if not keys & {symbol.key for symbol in used} or any(
            self.candidates(s.key) for s in used if s.key not in keys
        ):
            raise Undecided("a function depends on its arguments through other symbols")
        self.notes.definitions[definition] = None

        def at(*arguments: Grid) -> Grid:
            names = [(parameter.key, parameter.upper, parameter.lower) for parameter in parameters]
            return self.value(body, Scope(indices, dict(zip(names, arguments, strict=True))))

        is_entrywise = len(values) == 1 and not contains(body, Kind.BIG_SUM, Kind.NORM, Kind.TRANSPOSE)
        self.unfinished.append((definition, ()))
        try:
            if is_entrywise and not any(symbol.rank for symbol in used if symbol.key not in keys):
                return values[0].mapped(lambda z: at(single(z)).only)
            return at(*values)
        finally:
            self.unfinished.pop()

    def _undefined(self, function: Symbol, address: Address, values: tuple[Grid, ...]) -> Grid:
        name, tape, first = usual_name(function.text), self.tape, values[0]
        if name in ("max", "min") and len(values) > 1 and not function.slots:
            pick = max if name == "max" else min
            return entrywise(lambda *all: tape.chosen(pick(all, key=lambda z: z.value), all), values)
        if name == "prod" and self.width == 1:
            return reduce(self.times, values)
        if name == "softmax" and not function.slots and (first.rank or self.width == 1):
            return functions.softmax(tape, first, by_rows=Choice.ROW_VECTORS in self.reading)
        if name == "diag" and first.rank < 2:
            size, zero = len(first.entries), tape.constant(0.0)
            return filled(size, size, lambda row, column: first.entries[row] if row == column else zero)
        is_known = name in CURVES and not function.slots
        if not is_known and len(name) > 1 and name[0] != "\\":
            raise Undecided(f"the function {function.text} is not defined")
        if len(values) > 1 or (
            function.text in self.naming.losses and not self._is_curve(Node(Kind.CALL, (function, function)))
        ):
            if function.text in self.naming.losses:
                raise Undecided("the loss is not defined")
            return single(
                functions.arbitrary_number(tape, address, [z for grid in values for z in grid.entries])
            )
        if function.text == "H" and self.takes(Choice.RELU):
            name = "step"
        elif not is_known:
            name = next((ACTIVATIONS[choice] for choice in ACTIVATIONS if self.takes(choice)), "")
        curve = CURVES[name] if name else functions.arbitrary_curve(address)
        return first.mapped(lambda z: functions.applied(tape, name or address, curve, z))
