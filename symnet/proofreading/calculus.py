"""The value of a derivative."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from symnet.proofreading.calls import Calls
from symnet.proofreading.definitions import Definition, stated_symbol
from symnet.proofreading.evaluation import Scope
from symnet.proofreading.functions import drawn
from symnet.proofreading.grids import Grid, filled, single
from symnet.proofreading.readings import Choice, Reading
from symnet.proofreading.tape import Scalar, ancestors
from symnet.proofreading.tree import Mismatch, Node, Symbol, Undecided, head
from symnet.proofreading.world import Context

NO_VALUE = (Undecided, Mismatch, ArithmeticError, ValueError)


class Calculus(Calls):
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
        loss = named if named and named.text in self.naming.losses else None
        with self.forward_pass():
            variable = self.value(bottom, scope)
        if Choice.DIFFERENTIALS in self.reading:
            above, below = self.value(top, scope).only, variable.only
            return self.constant((1 + drawn(self.point, above.order)) / (1 + drawn(self.point, below.order)))
        if loss and Choice.ANY_LOSS in self.reading:
            return self._laid_out(self._arbitrary_loss(loss, variable), variable)
        stated = stated_symbol(node) if loss else None
        with self.forward_pass():
            output = self._loss_if_any(top, scope) if loss else self.value(top, scope)
        if output:
            is_linked = any(z in self.tape.gradient(y) for y in output.entries for z in variable.entries)
            is_stated = stated and not is_linked and any(self.matching(self.address(stated, scope.indices)))
            if is_linked or (not is_stated and self._is_independent(output, bottom, variable)):
                self.backward.is_linked[id(node)] = is_linked or self.backward.is_linked.get(id(node), False)
                return self._laid_out(output, variable)
        if loss:
            self.takes(Choice.ANY_LOSS)
        if stated:
            return self.quantity(stated, self.address(stated, scope.indices), stated.rank)
        raise Undecided("nothing links the two quantities of a derivative")

    def _loss_if_any(self, loss: Node, scope: Scope) -> Grid | None:
        """A matrix is none: then L = f(Y) only says that the loss depends on Y."""
        try:
            value = self.value(loss, scope)
        except Undecided:
            return None
        return value if value.rank < 2 else None

    def _is_independent(self, output: Grid, bottom: Node, variable: Grid) -> bool:
        """Whether the derivative is truly 0, and not unknown: the variable is of the same network."""
        addresses = [self.free[own][1] for own in output.entries + variable.entries if own in self.free]
        if len(addresses) == 2 and addresses[0]._replace(lower=()) == addresses[1]._replace(lower=()):
            return True  # two entries of one tensor
        reached = ancestors(output.entries)
        if self.has_gaps or not reached:
            return False
        if self.unfinished:  # in the definition of δ, a layer that is not there leaves δ to its formula
            return set(variable.entries) <= self.in_loss
        name = head(bottom)
        namesakes = [
            grid
            for (address, *_), grid in self.forward.quantities.items()
            if name and address.key == name.key
        ]
        return any(
            entry in reached or entry in self.in_loss
            for grid in (variable, *namesakes)
            for entry in grid.entries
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
