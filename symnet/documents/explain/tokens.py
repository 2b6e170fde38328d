"""One layer on tokens or nodes: its equations as its kind states them, and single entries worked out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.tokens import Found, checked_pass, up_to
from symnet.checking.warrant import NOTHING, given
from symnet.checking.worked import line_holds
from symnet.derive import forward
from symnet.derive.arranging import in_order, lettered, term_by_term
from symnet.derive.chain import Link
from symnet.derive.writing import written_out
from symnet.documents.blocks import Figure, Math, Part
from symnet.documents.lecture import MAX_WORKED_PARAMETERS, Lecture
from symnet.documents.lessons import forms
from symnet.documents.prose import Inline, inline, joined, say
from symnet.documents.subject import Subject, fitted
from symnet.documents.topic import Topic
from symnet.figures.grids import View
from symnet.figures.sketch import Sketch
from symnet.figures.sketch_formats import render
from symnet.formats.network_file import read_network
from symnet.model.colouring import Colouring
from symnet.model.layer import Layer
from symnet.model.network import Network, example_of, has_numbers, layers_of
from symnet.model.nodes import Component, Quantity, Statement
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.prose import Prose
from symnet.typeset.rounding import significant
from symnet.typeset.tree import Line

RESULT = (Role.PRE, Role.UNIT)  # the roles of a layer's last lines
_MOST_WORKED_INPUTS = 20_000


def prerequisites(lec: Lecture) -> list[Part]:
    """For a course that leaves out the lessons on layers and matrices."""
    if not lec.course or "matrices" in lec.taught:
        return []
    return forms.network(lec, lec.subject(read_network("xor")))


def sketched(name: str, caption: Prose, sketch: Sketch) -> Figure:
    if sketch.rounded:
        caption = joined(caption, " ", say("symbols.key.rounded"))
    figure = Figure(name, caption, sketch.width, sketch.height, partial(render, sketch), sketch.steps)
    return replace(figure, rounded=sketch.rounded, labels=tuple(sketch.labels))


@dataclass(frozen=True)
class OneLayer:
    """Layer `k` of the subject. It has numbers if the network has them up to there, and an input `x`."""

    lec: Lecture
    s: Subject
    k: int
    x: Numbers | None
    names: Sequence[str] = ()  # of the tokens

    @classmethod
    def of(cls, lec: Lecture, s: Subject, k: int) -> "OneLayer":
        """At the network's own example, or at simple numbers."""
        simple = Numbers(
            np.resize([1.0, 0.5, 2.0, 0.0, 1.5, 1.0, 0.0], min(s.net.sizes[0], _MOST_WORKED_INPUTS))
        )
        return cls(lec, s, k, example_of(s.net) or simple)

    def like(self, net: Network, x: Numbers | None) -> "OneLayer":
        """The first layer of another network."""
        s = Subject(net, self.s.notation, self.s.digits, checker=self.s.checker)
        return OneLayer(self.lec, s, 1, x, self.names)

    @property
    def link(self) -> Link:
        return self.s.links[self.k - 1]

    @property
    def layer(self) -> Layer:
        return layers_of(self.s.net)[self.k - 1]

    @property
    def kind(self) -> Any:
        return self.layer.kind

    @cached_property
    def found(self) -> Found | None:
        part = up_to(self.s.net, self.k)
        is_small = part.parameter_count <= MAX_WORKED_PARAMETERS and max(part.sizes) <= _MOST_WORKED_INPUTS
        if self.x is None or not (has_numbers(part) and is_small):
            return None
        return checked_pass(part, self.x, significant(self.s.digits))

    @property
    def is_workable(self) -> bool:
        return self.found is not None and self.found.carried is not None

    def view(self) -> View:
        """For one picture."""
        number = self.found.number if self.found else None
        return View(self.link, self.s.speller, self.lec.theme, number, names=self.names)

    def whole(self, role: Role) -> Quantity:
        return self.link.out if role == Role.UNIT else self.view()[role]

    def topic(self, key: str, /, **values: Any) -> Topic:
        rows, features = self.link.source.dims
        return self.lec.topic(
            key,
            in_rows=self.s.convention.rows,
            in_course=self.lec.course,
            is_new="matrices" not in self.lec.taught,
            has_numbers=self.found is not None,
            count=given(rows),
            features=given(features),
            inputs=self.s.symbol(self.link.source),
            **values,
        )

    def figure(self, t: Topic, sketch: Sketch) -> Figure:
        return sketched(self.lec.fresh(t.key.replace(".", "-")), t.say("caption"), sketch)

    def _giving(self, lines: Iterable[Statement], roles: Sequence[Role]) -> list[Statement]:
        own = (line for line in lines if line.lhs.layer == self.k and line.lhs.role in roles)
        return list(own)

    @cached_property
    def _by_indices(self) -> list[Statement]:
        return list(forward.index(self.s.links, self.s.convention))

    @cached_property
    def _in_matrices(self) -> list[Statement]:
        return list(forward.compact(self.s.links, self.s.convention))

    def entry_lines(self, *roles: Role) -> list[Statement]:
        return self._giving(self._by_indices, roles)

    def matrix_lines(self, *roles: Role) -> list[Statement]:
        """Those that have no form in matrices keep their indices."""
        return self._giving(self._in_matrices, roles)

    def entry(self, role: Role) -> Inline:
        """With the indices that its equation gives it."""
        return self.s.symbol(self.entry_lines(role)[0].lhs)

    def matrix(self, role: Role) -> Inline:
        """Of one head, as pictures label it."""
        return inline(self.view().symbol(self.whole(role)), NOTHING)

    def index(self, index: Expr | int) -> Inline:
        """Its letter; or 1, if that is its only value."""
        return inline(self.s.math(sympy.sympify(index)), NOTHING)

    def block(self, lines: list[Statement], defining: bool = True) -> Math:
        s = replace(self.s, max_units=4)
        return s.warranted(lines, s.check(lines, defining))

    def entries(self, *roles: Role) -> Math:
        return self.block(self.entry_lines(*roles))

    def matrices(self, *roles: Role) -> Math:
        return self.block(self.matrix_lines(*roles), defining=False)

    def _in_full(self, role: Role) -> Statement:
        """Without the name that its right side has."""
        (own,) = (step for step in self.link.steps if step.left.role == role)
        over = tuple((index, index.size) for index in own.left.at)
        return Statement(
            own.left,
            in_order(own.right, self.s.convention),
            over,
            via=(in_order(own.written, self.s.convention),),
        )

    def spelled_out(self, role: Role) -> Statement:
        return lettered(self._in_full(role), self.s.links, self.s.convention)

    def values(self, *wholes: Quantity) -> Math:
        """Of parameters, side by side."""
        lines = [Statement(q, forward.entries(q, self.s.convention)) for q in wholes]
        first, *others = (self.s.relation(line, values=True) for line in lines)
        assert isinstance(first, tree.Row)
        rest = (tree.row(tree.COMMA, tree.QUAD, own) for own in others)
        line = Line(first.items[0], tree.row(*first.items[1:], *rest))
        return fitted([line], self.s.check(lines, defining=True))

    def _formula(self, entry: Quantity, split: bool) -> Expr:
        """With every term. If `split`, the layer's sums stand apart from its activation."""
        if any(
            step.left.role == entry.role and isinstance(step.shorthand, Component) for step in self.link.steps
        ):
            line = self._in_full(entry.role)
            line = replace(line, rhs=term_by_term(line.rhs))
        else:
            lines = forward.scalar([self.link], replace(self.s.convention, split=split))
            line = next(own for own in lines if own.lhs.role == entry.role)
        return written_out(line.rhs, None, dict(zip(line.lhs.at, entry.at, strict=True)))

    def worked(
        self,
        entries: Sequence[Quantity],
        tone: Callable[[Quantity], int | None] = lambda _: None,
        tidied: Callable[[Expr], Expr] = lambda formula: formula,
    ) -> Math:
        """Each as numbers and result. Every result is carried on as it prints."""
        assert self.found is not None and self.found.carried is not None
        sheet, lines, warrant = self.found.carried, [], NOTHING
        tones = Colouring(lambda own: tone(own) if isinstance(own, Quantity) else None, "unit")
        lowering = replace(self.lec.coloured(self.s, tones).lowering(), leaf=sheet.leaf)
        sums = (
            [] if self.link.sums_are_units else [q.as_role(Role.PRE) for q in entries if q.role == Role.UNIT]
        )
        split = any(q in sheet.rounded for q in sums)
        for entry in [*sums, *entries] if split else entries:
            formula = tidied(self._formula(entry, split))
            warrant += line_holds(formula, sheet.leaf(entry), sheet.leaf, significant(self.s.digits))
            (numbers, is_rough), result = lowering.side(formula), lowering.lower(entry)
            parts = [tree.APPROX if is_rough else tree.EQUALS, numbers]
            if tree.uncolored(numbers) != tree.uncolored(result):
                parts += [tree.APPROX if entry in sheet.rounded else tree.EQUALS, result]
            lines.append(Line(self.s.math(entry), tree.row(*parts)))
        return fitted(lines, warrant)
