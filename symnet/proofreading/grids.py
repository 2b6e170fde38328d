"""Vectors and matrices of the tape's numbers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symnet.proofreading.tape import Scalar, Tape
from symnet.proofreading.tree import Mismatch


class Grid(NamedTuple):
    """A number is a grid of 1×1."""

    rows: int
    columns: int
    entries: tuple[Scalar, ...]  # row by row

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def rank(self) -> int:
        return (self.rows > 1) + (self.columns > 1)

    @property
    def only(self) -> Scalar:
        if self.rank:
            raise Mismatch("a vector stands where a number is needed")
        return self.entries[0]

    def at(self, row: int, column: int) -> Scalar:
        """From 0. An axis of length 1 stretches."""
        return self.entries[row % self.rows * self.columns + column % self.columns]

    def entry(self, indices: Sequence[object]) -> "Grid | None":
        """By a document's indices, which count from 1. None if they do not fit."""
        numbers = [index % 100 for index in indices if isinstance(index, int)]
        sizes = self.shape if len(indices) == 2 else (len(self.entries),)
        if len(numbers) != len(indices) or not self.rank <= len(numbers) <= 2 or not self.rank:
            return None
        if not all(1 <= number <= size for number, size in zip(numbers, sizes, strict=True)):
            return None
        return single(
            self.at(numbers[0] - 1, numbers[1] - 1) if numbers[1:] else self.entries[numbers[0] - 1]
        )

    def diagonal(self) -> "Grid | None":
        """None unless it is a diagonal matrix."""
        rest = [entry for n, entry in enumerate(self.entries) if n % (self.columns + 1)]
        if self.rank < 2 or self.rows != self.columns or any(entry.value for entry in rest):
            return None
        return Grid(self.rows, 1, self.entries[:: self.columns + 1])

    def transposed(self) -> "Grid":
        return filled(self.columns, self.rows, lambda row, column: self.at(column, row))

    def mapped(self, function: Callable[[Scalar], Scalar]) -> "Grid":
        return Grid(self.rows, self.columns, tuple(map(function, self.entries)))


def single(value: Scalar) -> Grid:
    return Grid(1, 1, (value,))


def filled(rows: int, columns: int, entry: Callable[[int, int], Scalar]) -> Grid:
    return Grid(
        rows, columns, tuple([entry(row, column) for row in range(rows) for column in range(columns)])
    )


def entrywise(combine: Callable[..., Scalar], grids: Sequence[Grid]) -> Grid:
    """Numbers and vectors stretch to fit a matrix. A row beside a column is taken for the same vector."""
    every = [entry for grid in grids for entry in grid.entries]
    if len(every) == len(grids):
        return single(combine(*every))
    largest = max(grids, key=lambda grid: len(grid.entries))
    if largest.rank == 1:
        grids = [grid if grid.shape == largest.shape else grid.transposed() for grid in grids]
    if any(grid.rows not in (1, largest.rows) or grid.columns not in (1, largest.columns) for grid in grids):
        raise Mismatch("the shapes do not fit")
    return filled(*largest.shape, lambda row, column: combine(*[grid.at(row, column) for grid in grids]))


def matrix_product(tape: Tape, a: Grid, b: Grid) -> Grid:
    if a.columns != b.rows:
        raise Mismatch("the shapes of a product do not fit")

    def entry(row: int, column: int) -> Scalar:
        return tape.add([tape.multiply(a.at(row, k), b.at(k, column)) for k in range(a.columns)])

    return filled(a.rows, b.columns, entry)
