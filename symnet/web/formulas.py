"""The page's formulas: checked like any others, and printed with a tag on each quantity."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr

from symnet.checking import activations as checks
from symnet.checking.perceptron import rule_holds
from symnet.checking.warrant import NOTHING
from symnet.derive import backward, perceptron
from symnet.derive.slopes import slope_formula
from symnet.derive.writing import instances, written_out
from symnet.documents.subject import Subject
from symnet.model.activations import Activation, Z, is_joint, settings
from symnet.model.nodes import Nonlinearity, Quantity, Statement
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.display import formula_line, formula_of, formulas_in, slope_line, slopes_in
from symnet.typeset.lower import Lowering
from symnet.typeset.mathml import Tag, mathml, mathml_line
from symnet.typeset.numbers import number_node
from symnet.typeset.spelling import Speller, name_of
from symnet.typeset.tree import Line, Node
from symnet.web.choices import Choices, Variant, has_slope
from symnet.web.javascript import array_name

_ANY_NUMBER = sympy.Rational(7, 5)  # where a formula is laid out for numbers that are not yet known


def key_of(q: Quantity) -> str:
    """Such as "weight1.2.3"."""
    return ".".join([array_name(q), *map(str, q.at)])


class _Unlettered(Speller):
    """A book's letter stands for the activations that the page opens with. Any others go by their names."""

    def __init__(self, speller: Speller, named: Sequence[Activation] = ()) -> None:
        vars(self).update(vars(speller), settings=speller.settings | {"training.indicator": False})
        self._named = named

    def function(self, function: Nonlinearity, on_vector: bool = False) -> Node:
        """Unless it is `named`, a place for the script to fill."""
        if self._named and function.activation:
            return _name(function.activation, self._named)
        return tree.Colored(tree.row(), Tag("", key=f"name{function.layer}"))

    def is_generic(self, function: Nonlinearity) -> bool:
        return False


def _tagging(speller: Speller, live: bool) -> Lowering:
    def tag(expr: Expr) -> Tag | None:
        return Tag("", key=key_of(expr), live=live) if isinstance(expr, Quantity) else None

    return Lowering(speller, lambda q: _ANY_NUMBER if live else q, color=tag)


def _whole(line: Line) -> str:
    return mathml_line(tree.row(*filter(None, [line.left, line.right])))


def _name(activation: Activation, among: Sequence[Activation]) -> Node:
    if sum(other.name == activation.name for other in among) <= 1 or not settings(activation):
        return name_of(activation)
    (value,) = settings(activation).values()
    return tree.Script(name_of(activation), number_node(value, 17)[0])


@dataclass
class Formulas:
    """`lines` gathers the equations of all variants, which share most. `warrant` counts what was checked."""

    choices: Choices
    shown: Sequence[Quantity]  # what has a place in the diagram or a slider

    def __post_init__(self) -> None:
        self.lines: dict[tuple[str, ...], int] = {}
        self.warrant = NOTHING
        self._numbers: dict[tuple[Expr, Any], str] = {}

    def variant(self, variant: Variant) -> dict[str, Any]:
        s = variant.subject
        self.warrant += s.check(variant.forward, defining=True) + s.check(variant.backward)
        last = s.links[-1]
        output = last.pre if s.speller.ends_in_scores else last.out
        symbols = {key_of(q): s.math(q) for q in (*self.shown, backward.scalar_of(Role.RATE, s.links))}
        for q in (q for q in self.shown if q.entry() == last.out):
            target = perceptron.TARGET if variant.follows_rule else q.as_role(Role.TARGET)
            symbols |= {key_of(q): s.math(output[q.at]), key_of(q.as_role(Role.TARGET)): s.math(target)}
        if variant.follows_rule:
            symbols[key_of(backward.scalar_of(Role.RATE, s.links))] = s.math(perceptron.RATE)
        return {
            "forward": list(self._numbered(s, variant.forward)),
            "backward": list(self._numbered(s, variant.backward)),
            "aliases": [mathml_line(s.relation(line)) for line in self._aliases(s)],
            "update": [mathml_line(s.relation(line)) for line in self._update(variant)],
            "symbols": {key: mathml(symbol) for key, symbol in symbols.items()},
            "output": array_name(output),
        }

    def _aliases(self, s: Subject) -> list[Statement]:
        """The backward pass may have a symbol for a linear output's sums that the forward one lacks."""
        last = s.links[-1]
        if not last.sums_are_units or s.math(last.pre) == s.math(last.out):
            return []
        lines = [Statement(last.pre, last.out)]
        self.warrant += s.check(lines, defining=True)
        return lines

    def _update(self, variant: Variant) -> list[Statement]:
        s = variant.subject
        if variant.follows_rule:
            rule = perceptron.rule(s.links[0], s.convention)
            self.warrant += rule_holds(rule, s.setting)
            return rule
        lines = backward.update(s.links[0].weights[1, 1], s.links, s.convention) if s.loss else []
        self.warrant += s.check(lines)
        return lines

    def _numbered(self, s: Subject, statements: Iterable[Statement]) -> Iterator[int | None]:
        """The place of each printed line in `lines`, with None for dots."""
        speller = _Unlettered(s.speller)
        symbols, numbers = _tagging(speller, live=False), _tagging(speller, live=True)
        for statement in statements:
            for at in instances(statement, s.max_units):
                if at is None:
                    yield None
                    continue
                lhs, rhs = (written_out(side, s.max_units, at) for side in (statement.lhs, statement.rhs))
                if rhs not in self._numbers:
                    self._numbers[rhs] = "" if _is_one_quantity(rhs) else mathml_line(numbers.lower(rhs))
                sides = (mathml_line(symbols.lower(side)) for side in (lhs, rhs))
                yield self.lines.setdefault((key_of(lhs), *sides, self._numbers[rhs]), len(self.lines))

    def activation(self, activation: Activation) -> dict[str, Any]:
        """Its name, its definition and its slope."""
        name = _name(activation, self.choices.activations)
        lowering = Lowering(_Unlettered(self.choices.start.speller, self.choices.activations))
        function = Nonlinearity(activation, 1)
        slopes = {function: slope_formula(function, Z)} if _has_own_slope(activation) else {}
        return {
            "name": mathml(name),
            **self._definitions({function: formula_of(activation)}, slopes, lowering),
        }

    def _definitions(
        self, formulas: dict[Any, Expr], slopes: dict[Any, Expr], lowering: Lowering
    ) -> dict[str, list[str]]:
        for own, holds in ((formulas, checks.formula_holds), (slopes, checks.slope_holds)):
            self.warrant += sum((holds(f.activation, formula) for f, formula in own.items()), NOTHING)
        return {
            "definitions": [_whole(formula_line(*pair, lowering)) for pair in formulas.items()],
            "slopes": [_whole(slope_line(*pair, lowering)) for pair in slopes.items()],
        }

    def book(self) -> dict[str, Any]:
        """How the book writes the activations that the page opens with."""
        s = self.choices.start
        spellings = {f"name{link.out.layer}": s.speller.function(link.function) for link in s.links}
        slopes = (q.as_role(Role.SLOPE) for q in self.shown if q.role == Role.UNIT and q.layer)
        spellings |= {key_of(q): s.speller.quantity(q) for q in slopes}
        return {
            "spellings": {key: mathml(node) for key, node in spellings.items()},
            **self._definitions(
                formulas_in(s.links), slopes_in(s.speller, s.links) if s.loss else {}, s.lowering()
            ),
        }


def _has_own_slope(activation: Activation) -> bool:
    return has_slope(activation) and not is_joint(activation)


def _is_one_quantity(expr: Expr) -> bool:
    return isinstance(expr, Quantity) or (len(expr.args) == 1 and _is_one_quantity(expr.args[0]))
