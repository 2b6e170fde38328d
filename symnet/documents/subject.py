"""One network in one notation, with what it takes to talk about it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import groupby
from typing import Any

import sympy
from sympy import Expr

from symnet.checking.statements import Checker, Setting
from symnet.checking.warrant import DEFINITION, NOTHING, Number, Warrant, require
from symnet.derive.chain import Convention, Link, chain
from symnet.derive.writing import parameter_values, written_out
from symnet.documents.blocks import Math
from symnet.documents.prose import Inline, Words, inline, quoted, say
from symnet.formats.words import phrase
from symnet.model.losses import Loss, as_seen_by
from symnet.model.network import Network, layers_of
from symnet.model.nodes import GAP, Dots, Listing, Quantity, Statement
from symnet.model.roles import Role
from symnet.typeset import pattern, tree
from symnet.typeset.breaking import broken
from symnet.typeset.display import MAX_UNITS, display
from symnet.typeset.forms import backward_speller, form_lines, form_statements, speller_for
from symnet.typeset.guards import Calculation, guard_digits
from symnet.typeset.lower import Lowering
from symnet.typeset.notation import Notation
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.prose import Prose
from symnet.typeset.spelling import Speller, name_of
from symnet.typeset.tree import Line, Node

MAX_LAYERS = 6  # a document shows the first and last two of a deeper network


def fitted(lines: list[Line], warrant: Warrant) -> Math:
    return Math(lambda width: broken(lines, width), warrant)


def _as_spelled(net: Network) -> Hashable:
    """Networks that differ only in their numbers have the same symbols."""
    return tuple(chain(net)), any(layer.single for layer in layers_of(net))


@dataclass(frozen=True)
class Subject:
    net: Network
    notation: Notation
    digits: int = DEFAULT_DIGITS
    max_units: int = MAX_UNITS
    general: bool = False
    forward: "Subject | None" = None  # in the backward pass, which some books write differently
    guards: Mapping[Fraction, int] = field(default_factory=dict)
    loss: Loss | None = None  # in the backward pass
    checker: Checker = field(default_factory=Checker, compare=False)
    color: Callable[[Expr], Any] = field(default=lambda _: None, compare=False)
    spellers: dict[Any, Speller] = field(default_factory=dict, compare=False)  # shared with its copies

    def backward(self, loss: Loss) -> "Subject":
        return replace(self, net=as_seen_by(loss, self.net), forward=self, loss=loss)

    def guarded(self, calculations: Sequence[Calculation], most: int | None = None) -> "Subject":
        """With the digits that a reader needs to redo these."""
        return replace(self, guards=guard_digits(calculations, self.digits, most))

    @cached_property
    def speller(self) -> Speller:
        key = _as_spelled(self.net), self.general, self.forward and _as_spelled(self.forward.net)
        if key not in self.spellers:
            self.spellers[key] = self._new_speller("general" if self.general else "scalar")
        return self.spellers[key]

    def _new_speller(self, form: str) -> Speller:
        if self.forward is None:
            return speller_for(self.net, self.notation, form)
        return backward_speller(speller_for(self.forward.net, self.notation, form), self.net, form)

    @property
    def links(self) -> list[Link]:
        return self.speller.links

    @property
    def convention(self) -> Convention:
        return self.speller.convention

    @property
    def setting(self) -> Setting:
        return Setting(self.net, self.links, self.convention, self.loss)

    @cached_property
    def letter(self) -> Prose:
        """What the book's letter for an activation stands for, if it is used."""
        if self.speller.generic is None:
            return ()
        blank = tree.Fence(self.speller.settings["function.brackets"], tree.Sign("·", "tight"))
        written = tree.row(self.speller.function(self.links[0].function), blank)
        return say(
            "symbols.letter.stated", letter=inline(written, DEFINITION), name=name_of(self.speller.generic)
        )

    def lowering(self, values: bool = False) -> Lowering:
        leaf = parameter_values(self.net) if values else lambda q: q
        return Lowering(self.speller, leaf, self.digits, self.color, self.guards)

    def math(self, expr: Expr, values: bool = False) -> Node:
        """Unchecked, so no block takes it without a warrant."""
        return self.lowering(values).lower(written_out(expr, self.max_units, {}))

    def symbol(self, *symbols: Expr) -> Inline:
        """One, or several with commas between them."""
        require(all(own.is_Symbol or isinstance(own, Quantity) for own in symbols), "a symbol is no formula")
        return inline(tree.joined(map(self.math, symbols), tree.COMMA), NOTHING)

    def named(self, symbol: sympy.Symbol, meaning: str) -> Inline:
        """A letter of a lesson's own, with its entry in the table of symbols."""
        return inline(tree.meaning(pattern.fill(pattern.parse(symbol.name), {}), meaning), NOTHING)

    def size(self, size: Expr, meaning: str) -> Inline:
        """A depth or a width in a network of any size, in the book's letters."""
        return inline(tree.meaning(pattern.index_node(self.speller.layer_number(size)), meaning), NOTHING)

    def equals(self, left: Expr, number: Number) -> Inline:
        """``left = number``, or ≈ if it prints rounded. A list prints as a tuple."""
        right, rounded = self.number(number)
        written = tree.row(self.symbol(left), tree.APPROX if rounded else tree.EQUALS, right)
        return inline(written, DEFINITION if number.warrant == NOTHING else number.warrant)

    def cell(self, number: Number) -> Inline:
        """A number standing alone, with ≈ in front if it is rounded."""
        node, rounded = self.number(number)
        return inline(tree.row(tree.Sign("≈", "tight"), node) if rounded else node, number.warrant)

    def number(self, number: Number) -> tuple[Node, bool]:
        """As it prints, and whether that is rounded."""
        require(isinstance(number, Number), "a number is given or checked before it is printed")

        def as_sympy(value: Any) -> Expr:
            if isinstance(value, sympy.Basic):
                return value
            return sympy.Rational(Fraction(value)) if number.exact else sympy.Float(float(value))

        items = number.value if isinstance(number.value, list | tuple) else [number.value]
        if len(items) > self.max_units:
            items = [*items[:2], Dots(), items[-1]]
        node, rounded = self.lowering().side(
            Listing(*map(as_sympy, items)) if len(items) > 1 else as_sympy(items[0])
        )
        return node, rounded or not number.exact

    def check(self, statements: Iterable[Statement], defining: bool = False) -> Warrant:
        return self.checker.check(list(statements), self.setting, defining)

    def claim(self, statements: Iterable[Statement]) -> Math:
        kept = self.some_layers(list(statements))
        return self.warranted(kept, self.check(kept))

    def define(self, statements: Iterable[Statement], values: bool = False) -> Math:
        kept = self.some_layers(list(statements))
        return self.warranted(kept, self.check(kept, defining=True), self.lowering(values))

    def stated(self, statement: Statement, defining: bool = False) -> Inline:
        """For use inside a sentence."""
        return inline(self.relation(statement), self.check([statement], defining))

    def relation(self, statement: Statement, values: bool = False) -> Node:
        """Unchecked, like `math`."""
        sign = tree.Sign(statement.relation, "relation")
        return tree.row(self.math(statement.lhs, values), sign, self.math(statement.rhs, values))

    def warranted(
        self, statements: list[Statement], warrant: Warrant, lowering: Lowering | None = None
    ) -> Math:
        """Statements that a check of their own kind has passed."""
        lines = cache(lambda width: display(statements, lowering or self.lowering(), width, self.max_units))
        return Math(lines, warrant)

    def form(self, name: str, values: bool = False) -> Math:
        own = replace(self, general=True) if name == "general" else self
        statements = own.some_layers(form_statements(name, own.speller, values))
        lines = cache(lambda width: form_lines(name, statements, own.lowering(values), width, self.max_units))
        return Math(lines, own.check(statements, defining=name == "scalar"))

    def by_layer(self, statements: Iterable[Statement]) -> list[Math]:
        """A display for each layer, in the order given."""

        def layer_of(statement: Statement) -> Any:
            return next((q.layer for q in statement.lhs.atoms(Quantity)), None)

        return [self.claim(own) for _, own in groupby(self.some_layers(list(statements)), layer_of)]

    def layer_name(self, layer: int) -> Words:
        """In words, since the books number their layers differently."""
        if layer == 0:
            return quoted(phrase("common.layers.inputs"))
        if layer == len(self.links):
            return quoted(phrase("common.layers.output"))
        if len(self.links) == 2:
            return quoted(phrase("common.layers.hidden"))
        return quoted(phrase("common.layers.numbered", n=layer))

    def shown_links(self) -> Sequence[Link | None]:
        return self.links if len(self.links) <= MAX_LAYERS else [*self.links[:2], None, *self.links[-2:]]

    def some_layers(self, statements: list[Statement]) -> list[Statement]:
        left_out = set(range(3, len(self.links) - 1)) if len(self.links) > MAX_LAYERS else set()
        kept: list[Statement] = []
        for s in statements:
            hidden = any(
                q.layer + int(q.folded and q.role == Role.UNIT) in left_out for q in s.lhs.atoms(Quantity)
            )
            if not hidden:
                kept.append(s)
            elif not kept or kept[-1] is not GAP:
                kept.append(GAP)
        return kept
