"""Values for a document's symbols: random for the free ones, and by its definition for each other."""

from collections.abc import Callable
from contextlib import suppress

from symnet.proofreading.definitions import Definition, Role
from symnet.proofreading.functions import drawn
from symnet.proofreading.grids import Grid, filled, single
from symnet.proofreading.naming import may_be_a_batch
from symnet.proofreading.readings import Choice
from symnet.proofreading.scripts import ALL
from symnet.proofreading.tape import Scalar
from symnet.proofreading.tree import Symbol, Undecided
from symnet.proofreading.world import LETTER_STEP, Address, Indices, OutOfRange, World

MAX_DEPTH = 80  # of definitions within definitions
TARGETS = ("y", "t")


class Quantities(World):
    def expand(self, definition: Definition, indices: Indices) -> Grid:
        raise NotImplementedError

    def quantity(self, symbol: Symbol, address: Address, rank: int) -> Grid:
        self.context.work.step()
        key = (address, rank, symbol.bold)
        value = self.forward.quantities.get(key) or (
            None if self.is_forward else self.backward.quantities.get(key)
        )
        if value is None:
            if not rank:
                self._mind_extents(address)
            value = self.notes.quantities[key] = self._looked_up(symbol, address, rank)
        return value

    def _mind_extents(self, address: Address) -> None:
        """While the loss is first computed, each tensor's size is noted. Afterwards it is held to."""
        numbers = [index % LETTER_STEP if isinstance(index, int) else 1 for index in address.lower]
        tensor = (address.key, address.upper, len(numbers))
        if self.is_measuring:
            self.extents[tensor] = list(map(max, numbers, self.extents.get(tensor, numbers)))
        elif any(n > extent for n, extent in zip(numbers, self.extents.get(tensor, ()), strict=False)):
            raise OutOfRange("an index is beyond its layer")

    def _looked_up(self, symbol: Symbol, address: Address, rank: int) -> Grid:
        has_skipped = False
        for definition, indices in self.matching(address, symbol.text):
            target = definition.target
            more = len(target.lower) - len(address.lower)
            if more > 0 or (ALL.letter in address.lower and ALL not in target.lower):
                if rank:
                    return self._assembled(symbol, address, more or rank)
                continue
            if (more < 0 or rank) and self._names_the_example(symbol):
                continue
            try:
                value = self._defined(definition, indices)
            except Undecided:
                if definition.role is not Role.FORMULA or definition.has_derivative:
                    raise
                self.has_gaps = has_skipped = True
                continue
            if value and (part := self._part(value, target, symbol, address, rank)):
                if has_skipped:
                    self.guessed.add(symbol.text)
                return part
        if address.key.startswith("∂"):
            raise Undecided("nothing links the two quantities of a derivative")
        if not rank and not self.is_measuring and not symbol.rank and len(symbol.lower) == len(address.lower):
            rank = self._measured_rank(address, (0, 1, 2)) or 0  # the loss may have shown it to be a whole
        return self._assembled(symbol, address, rank) if rank else single(self._free(symbol, address))

    def _names_the_example(self, symbol: Symbol) -> bool:
        """The y_i of a loss ℓ_i is no entry of a vector y."""
        loss = self.context.loss
        return bool(loss and loss.lower and symbol.key in TARGETS and symbol.lower[:1] == loss.lower)

    def _part(self, value: Grid, target: Symbol, symbol: Symbol, address: Address, rank: int) -> Grid | None:
        """What the address picks from a definition's value. None if it is only of a namesake."""
        sliced = [index for slot, index in zip(target.lower, address.lower, strict=False) if slot == ALL]
        within = [index for index in (*sliced, *address.lower[len(target.lower) :]) if index != ALL.letter]
        if within:
            return value if self.width == 1 and target.rank and not value.rank else value.entry(within)
        is_a_namesake = symbol.lower and symbol.bold != target.bold and bool(rank) != bool(value.rank)
        return None if is_a_namesake else value

    def _measured_rank(self, address: Address, ranks: tuple[int, ...]) -> int | None:
        name, count = address.key.rpartition("∂")[2], len(address.lower)
        return next((rank for rank in ranks if (name, address.upper, count + rank) in self.extents), None)

    def _defined(self, definition: Definition, indices: Indices) -> Grid | None:
        """None if it is of no use here: it leads back to itself, or its derivative has no value."""
        key = (definition, tuple(indices.items()))
        if key in self.unfinished:
            return None
        if len(self.unfinished) > MAX_DEPTH:
            raise Undecided("its definitions go too deep")
        value = self.forward.expansions.get(key) or (
            None if self.is_forward else self.backward.expansions.get(key)
        )
        if value is None:
            self.unfinished.append(key)
            try:
                value = self.notes.expansions[key] = self.expand(definition, indices)
            except Undecided:
                has_formula = any(
                    each.role is Role.FORMULA for each in self.candidates(definition.target.key)
                )
                if definition.role is Role.MEANING and has_formula:
                    return None
                raise
            finally:
                self.unfinished.pop()
        self.notes.definitions[definition] = None
        return value

    def _assembled(self, symbol: Symbol, address: Address, rank: int) -> Grid:
        """A vector or matrix, from its entries."""
        if Choice.LETTERS_NAME_LAYERS in self.reading:
            raise Undecided("a vector has no index letter")
        if rank == 1 and may_be_a_batch(symbol) and not address.lower and self.takes(Choice.BATCHES):
            rank = 2
        lower = address.lower
        if ALL.letter not in lower:
            measured = None if self.is_measuring else self._measured_rank(address, (rank, 2, 1, 0))
            open_axes = (ALL.letter,) * (rank if measured is None else measured)
            is_a_slice = len(lower) == len(open_axes) == 1 and self.naming.has_two_indices(symbol)
            lower = open_axes + lower if is_a_slice and self.takes(Choice.COLUMNS) else lower + open_axes
        tensor = (address.key.rpartition("∂")[2], address.upper, len(lower))
        extents = None if self.is_measuring else self.extents.get(tensor)
        axes = [place for place, index in enumerate(lower) if index == ALL.letter]
        if len(axes) > 2:
            raise Undecided("a tensor has more than two axes")
        sizes = [max(extents[axis], 1) if extents else self.width for axis in axes]

        def entry(*numbers: int) -> Scalar:
            indices = list(lower)
            for axis, number in zip(axes, numbers, strict=False):
                indices[axis] = number + 1
            return self.quantity(symbol, Address(address.key, address.upper, tuple(indices)), 0).only

        if len(axes) != 1:
            rows, columns = sizes or (1, 1)
            return filled(rows, columns, entry)
        vector = self._vector(sizes[0], entry)
        return vector.transposed() if Choice.ROW_VECTORS in self.reading else vector

    def _vector(self, size: int, entry: Callable[[int], Scalar]) -> Grid:
        """It ends where its layer or its definitions end."""
        entries = [entry(0)]
        with suppress(OutOfRange):
            for number in range(1, size):
                entries.append(entry(number))
        defined = [own for own in entries if own not in self.free]
        if defined and defined == entries[: len(defined)]:
            entries = defined
        return Grid(len(entries), 1, tuple(entries))

    def _free(self, symbol: Symbol, address: Address) -> Scalar:
        """At the first point all values are positive, so that every logarithm and every ReLU has its say."""
        value = round(0.15 + 0.8 * drawn(self.point, *address), 3)
        numbers = [index % LETTER_STEP for index in address.lower if isinstance(index, int)]
        if address.key in TARGETS:
            if numbers and self.width > 1 and self.takes(Choice.ONE_HOT):
                classes = self.context.classes or self.width
                value = (1 + sum(numbers) % classes) / sum(range(classes + 1))
        elif self.point and drawn(self.point, "sign", *address) < 0.35:
            value = -value
        scalar = self.tape.made(address, value)
        self.free[scalar] = (symbol, address)
        return scalar
