"""The passes of a batch in training: in matrices with their shapes, and worked through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr

from symnet.checking.batches import Batch, BatchChecker, worked_batch
from symnet.checking.passes import CheckedSheet
from symnet.checking.warrant import DEFINITION, NOTHING, Warrant
from symnet.derive import batches
from symnet.derive.batches import SIZE, BatchLine, for_all, is_transposed
from symnet.derive.chain import chain
from symnet.derive.exact import each_entry
from symnet.derive.wholes import grid
from symnet.derive.writing import written_out
from symnet.documents.blocks import Math
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import Subject, fitted
from symnet.model import nodes
from symnet.model.losses import Loss, as_seen_by
from symnet.model.network import Network, in_training
from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.typeset import pattern, tree
from symnet.typeset.batch_spelling import BatchSpeller
from symnet.typeset.breaking import broken
from symnet.typeset.display import display
from symnet.typeset.lower import Lowering
from symnet.typeset.measure import width as width_of
from symnet.typeset.rounding import significant
from symnet.typeset.tree import Line, Node, row

_GAP = row(tree.COMMA, tree.QUAD)


def shape_node(dims: Sequence[Any]) -> Node:
    return tree.joined(map(pattern.index_node, dims), tree.Sign("×"))


def by_entries(lines: Sequence[BatchLine]) -> list[BatchLine]:
    """To be printed with indices, even where they have a form in matrices."""
    return [replace(line, matrices=None) for line in lines]


def giving(lines: Sequence[BatchLine], layer: int, *roles: Role) -> list[BatchLine]:
    """Those for one layer's quantities in these roles."""
    return [line for line in lines if line.whole.layer == layer and line.whole.role in roles]


@dataclass(frozen=True)
class BatchPass:
    s: Subject
    loss: Loss

    @cached_property
    def net(self) -> Network:
        return in_training(as_seen_by(self.loss, self.s.net))

    @cached_property
    def speller(self) -> BatchSpeller:
        return BatchSpeller(self.s.speller, chain(self.net))

    @cached_property
    def _checker(self) -> BatchChecker:
        return BatchChecker(self.net, self.loss, self.speller.convention)

    def coloured(self, color: Callable[[Expr], Any]) -> "BatchPass":
        """A copy that shares what has been derived and compiled so far."""
        other = replace(self, s=replace(self.s, color=color))
        vars(other).update(vars(self), s=other.s)
        return other

    @property
    def lowering(self) -> Lowering:
        return Lowering(self.speller, digits=self.s.digits, color=self.s.color)

    @cached_property
    def forward(self) -> list[BatchLine]:
        return batches.forward_lines(self.speller.links, self.speller.convention)

    @cached_property
    def total(self) -> BatchLine:
        return batches.loss_line(self.speller.links, self.speller.convention, self.loss)

    @cached_property
    def backward(self) -> list[BatchLine]:
        return batches.backward_lines(self.speller.links, self.speller.convention, self.loss)

    @cached_property
    def keeping(self) -> list[BatchLine]:
        return batches.keeping_lines(self.speller.links, self.speller.convention)

    @property
    def inputs(self) -> Quantity:
        return for_all(self.speller.links[0].source)

    @property
    def targets(self) -> Quantity:
        return for_all(self.speller.links[-1].out.as_role(Role.TARGET))

    @property
    def masks(self) -> list[Quantity]:
        return [for_all(q) for link in self.speller.links for q in link.given if q.role == Role.MASK]

    @property
    def size(self) -> Inline:
        return inline(tree.meaning(tree.Script(pattern.index_node(SIZE)), "kinds.batch_size"), NOTHING)

    def loss_of_example(self, number: int) -> tree.Node:
        letter = self.speller.settings["training.loss"].base
        return tree.meaning(tree.Script(letter, tree.Digits(str(number))), "batches.one")

    def size_is(self, examples: int) -> Inline:
        return inline(row(self.size, tree.EQUALS, tree.Digits(str(examples))), DEFINITION)

    def symbol(self, q: Quantity) -> Inline:
        return inline(self.speller.quantity(q), NOTHING)

    def said(self, lines: Sequence[BatchLine]) -> list[BatchLine]:
        """Where a linear layer's sums have the symbol of its units, no line needs to equate the two."""
        sides = ((line.printed.lhs, line.printed.rhs) for line in lines)
        alike = (isinstance(rhs, Quantity) and self.symbol(lhs) == self.symbol(rhs) for lhs, rhs in sides)
        return [line for line, is_idle in zip(lines, alike, strict=True) if not is_idle]

    def shape(self, whole: Quantity) -> list[Any]:
        """As it stands on the page: rows, then columns."""
        dims = list(whole.dims) if whole.dims[1:] else [whole.dims[0], 1]
        if is_transposed(whole, self.speller.convention) and not (whole.is_weights and dims[2:]):
            return [dims[-1], *dims[:-1]]
        return dims

    def _reals(self, whole: Quantity) -> Node:
        return row(tree.IN, tree.Script(tree.Letter("R", "blackboard"), sup=shape_node(self.shape(whole))))

    def shape_of(self, whole: Quantity) -> Inline:
        return inline(row(self.speller.quantity(whole), self._reals(whole)), DEFINITION)

    def shapes(self, *groups: Sequence[Quantity]) -> Math:
        """A line for each group."""
        lines = []
        for first, *others in filter(None, groups):
            rest = (row(_GAP, self.speller.quantity(q), self._reals(q)) for q in others)
            lines.append(Line(self.speller.quantity(first), row(self._reals(first), *rest)))
        return fitted(lines, Warrant(definitions=sum(map(len, groups))))

    def given_shapes(self) -> Math:
        return self.shapes([self.inputs, self.targets], *(link.parameters for link in self.speller.links))

    def block(self, lines: Sequence[BatchLine], with_shapes: bool = True) -> Math:
        lines = self.said(lines)
        warrant = self._checker.check([line.printed for line in lines])

        def at(width: float) -> list[Line]:
            found = []
            for line in lines:
                *first, last = display([line.printed], self.lowering, width, self.s.max_units)
                if line.matrices and with_shapes:
                    last = replace(last, right=row(last.right, tree.QUAD, self._reals(line.whole)))
                found += [*first, last]
            return broken(found, width)

        return Math(at, warrant)

    def worked(self, batch: Batch, backward: bool = True) -> "WorkedBatch":
        lines = [*self.forward, self.total, *(self.backward if backward else ())]
        self._checker.check([line.entries for line in lines])
        rounding, convention = significant(self.s.digits), self.speller.convention
        return WorkedBatch(self, batch, worked_batch(self.net, self.loss, lines, convention, batch, rounding))


@dataclass(frozen=True)
class WorkedBatch:
    of: BatchPass
    batch: Batch
    sheet: CheckedSheet

    def _sized(self, whole: Quantity) -> Quantity:
        dims = tuple(self.batch.size if size == SIZE else size for size in whole.dims)
        return Quantity(whole.role, whole.layer, dims)

    def entries(self, whole: Quantity) -> list[Expr]:
        """As they print, the last index running fastest."""
        return [self.sheet.leaf(q) for q in each_entry(self._sized(whole))]

    def _grid(self, whole: Quantity, flip: bool = False) -> Expr:
        if not whole.dims:
            return whole
        across = is_transposed(whole, self.of.speller.convention)
        if len(whole.dims) == 1 and batches.is_of_an_example(whole):  # its one axis has the examples
            across = not across
        return written_out(grid(whole, across != flip), None, {})

    def _filled(self, expr: Expr, flip: bool = False) -> Expr:
        match expr:
            case nodes.Transposed():
                return self._filled(expr.args[0], not flip)
            case Quantity():
                return self._grid(expr, flip)
            case nodes.Ones():
                ones = [sympy.S.One] * self.batch.size
                return nodes.Grid(*([nodes.Listing(*ones)] if flip else map(nodes.Listing, ones)))
            case nodes.Node():
                return type(expr)(*map(self._filled, expr.args))
        return expr

    def _numbers(self, expr: Expr) -> Node:
        return replace(self.of.lowering, leaf=self.sheet.leaf).lower(self._filled(expr))

    def given(self, *groups: Sequence[Quantity]) -> Math:
        """A line for each group."""
        lines = []
        for group in filter(None, groups):
            stated = [
                row(self.of.speller.quantity(q), tree.EQUALS, self._numbers(self._sized(q))) for q in group
            ]
            first, *rest = tree.joined(stated, _GAP).items  # type: ignore[attr-defined]
            lines.append(Line(first, row(*rest)))
        return fitted(lines, Warrant(definitions=sum(map(len, groups))))

    def start(self) -> Math:
        links = self.of.speller.links
        return self.given(
            [self.of.inputs, self.of.targets], *(link.parameters for link in links), self.of.masks
        )

    def block(self, lines: Sequence[BatchLine], with_operands: bool = True) -> Math:
        """Each as formula, operands and result. Operands that do not fit the width are left out."""
        lines = self.of.said(lines)
        warrant = self.of.block(lines).warrant + Warrant(claims=len(lines))

        def at(width: float) -> list[Line]:
            return broken([own for line in lines for own in self._lines(line, width, with_operands)], width)

        return Math(at, warrant)

    def _lines(self, line: BatchLine, width: float, with_operands: bool) -> list[Line]:
        statement, lowering = self.batch.sized(line.printed, self.of.net), self.of.lowering
        whole = statement.lhs.entry()
        is_rounded = any(q in self.sheet.rounded for q in each_entry(whole))
        result = row(tree.APPROX if is_rounded else tree.EQUALS, self._numbers(whole))
        *first, last = display([statement], lowering, width, self.of.s.max_units)
        if statement.rhs.is_Number:
            return [last]
        if statement.lhs.at:
            return [*first, last, Line(lowering.lower(whole), result, about=whole)]
        steps = [result]
        if with_operands and line.matrices and not isinstance(statement.rhs, Quantity | nodes.Applied):
            operands = row(tree.EQUALS, self._numbers(statement.rhs))
            steps = [operands, result] if width_of(operands) < width - 6 else steps
        found = [*first, last]
        for step in steps:
            if width_of(found[-1].right) + width_of(step) < width - 6:
                found[-1] = replace(found[-1], right=row(found[-1].right, step))
            else:
                found.append(Line(None, step, about=whole))
        return found
