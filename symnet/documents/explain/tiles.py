"""The lines and the worked numbers of a batch, as tiles for a picture."""

from collections.abc import Iterator

import numpy as np
from sympy import Expr

from symnet.derive.batches import SIZE, BatchLine
from symnet.documents.explain.batches import BatchPass, WorkedBatch, shape_node
from symnet.figures.tiles import Tile
from symnet.model import nodes
from symnet.model.nodes import Quantity
from symnet.typeset import tree


def _tile(own: BatchPass, matrix: Expr, examples: int) -> Tile:
    is_transposed = isinstance(matrix, nodes.Transposed)
    whole = matrix.args[0] if is_transposed else matrix
    dims = own.shape(whole) if isinstance(whole, Quantity) else [SIZE, 1]
    if is_transposed:
        dims.reverse()
    rows, columns = (examples if size == SIZE else size for size in dims)
    tinted = dims.index(SIZE) if SIZE in dims else None
    return Tile(own.lowering.lower(matrix), (rows, columns), tinted, shape_node(dims))


def _side(own: BatchPass, side: Expr, examples: int) -> Iterator[Tile | tree.Node]:
    if not isinstance(side, nodes.Terms | nodes.Factors | nodes.Minus):
        yield _tile(own, side, examples)
        return
    if isinstance(side, nodes.Minus):
        yield tree.NEGATIVE
    for n, part in enumerate(side.args):
        if n and isinstance(side, nodes.Terms):
            yield tree.PLUS
        yield from _side(own, part, examples)


def line_as_tiles(own: BatchPass, line: BatchLine, examples: int) -> list[Tile | tree.Node]:
    """For sums and products of matrices. Each example has a colour."""
    return [_tile(own, line.printed.lhs, examples), tree.EQUALS, *_side(own, line.printed.rhs, examples)]


def _numeral(value: float, decimals: int) -> tree.Node:
    digits = tree.Digits(f"{abs(value):.{decimals}f}")
    return tree.row(tree.NEGATIVE, digits) if value < 0 else digits


def numbers_as_tile(worked: WorkedBatch, line: BatchLine, by_example: bool) -> Tile:
    """What the line gives, to two decimals, with a colour for each example, or else for each unit."""
    own, whole = worked.of, line.whole
    values = worked.entries(whole)
    decimals = 0 if all(value.is_Integer for value in values) else 2
    cells = np.array([_numeral(float(value), decimals) for value in values], dtype=object)
    cells = cells.reshape(-1, worked.batch.size if SIZE in whole.dims else 1)
    rows = own.speller.convention.rows
    cells = cells.T if rows else cells
    return Tile(
        own.lowering.lower(line.entries.lhs), cells.shape, int(by_example != rows), numbers=cells.tolist()
    )
