"""Picking lines out of a result, by layer and unit or by their place in it."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

from sympy import Symbol

from symnet.derive.writing import with_index
from symnet.documents.blocks import Block, Math
from symnet.model.errors import SymnetError, SymnetWarning, brief, whole
from symnet.model.nodes import GAP, Quantity, Statement
from symnet.model.pace import Place, place_of
from symnet.typeset.breaking import PAGE_WIDTH, broken
from symnet.typeset.display import given_by
from symnet.typeset.tree import VDOTS, Line


def _numbers(given: Any, what: str) -> tuple[int, ...] | None:
    if given is None:
        return None
    several = given if isinstance(given, list | tuple | range) else [given]
    return tuple(sorted({whole(n, what, 1) for n in several}))


@dataclass(frozen=True)
class Wanted:
    """None is all."""

    layers: tuple[int, ...] | None
    units: tuple[int, ...] | None

    @classmethod
    def of(cls, layer: Any, unit: Any) -> "Wanted":
        return cls(_numbers(layer, "layer"), _numbers(unit, "unit"))

    def has(self, place: Place | None) -> bool:
        pairs = zip(place or (None, None), (self.layers, self.units), strict=True)
        return all(numbers is None or own in numbers for own, numbers in pairs)

    def nothing_among(self, places: Sequence[Place | None]) -> SymnetError:
        asked = (("layer", self.layers), ("unit", self.units))
        name = ", ".join(f"{what} {n[0] if len(n) == 1 else list(n)}" for what, n in asked if n is not None)
        layers = sorted({place[0] for place in places if place and isinstance(place[0], int)})
        remedy = f"There are equations of the layers {', '.join(map(str, layers))}."
        if not layers:
            remedy = "These equations belong to no layer: leave that out."
        elif self.units is not None:
            remedy += " Units count from 1 to their layer's size, and have equations only in the scalar form."
        return SymnetError(f"the selection is empty: no equation is of {name}. {remedy}")

    def warn_of_missing(self, found: Sequence[Place | None]) -> None:
        for n, (what, numbers) in enumerate((("layer", self.layers), ("unit", self.units))):
            if missing := sorted(set(numbers or ()) - {place[n] for place in found if place}):
                text = f"no equation is of {what} {brief(missing).strip('[]')}. The others are selected."
                warnings.warn(text, SymnetWarning, stacklevel=4)


def line_count(statement: Statement) -> int:
    return prod(statement.ranges.values()) if statement.listed and statement is not GAP else 1


def _with(statement: Statement, index: Symbol, value: int) -> Statement:
    lhs, rhs = (with_index(side, index, value) for side in (statement.lhs, statement.rhs))
    over = tuple(pair for pair in statement.over if pair[0] != index)
    return replace(statement, lhs=lhs, rhs=rhs, over=over)


def instance(statement: Statement, n: int) -> Statement:
    """Its equation number n, from 0."""
    for index, size in reversed(statement.ranges.items() if statement.listed else ()):
        n, value = divmod(n, size)
        statement = _with(statement, index, value + 1)
    return statement


def at_positions(statements: Sequence[Statement], positions: range) -> Iterator[Statement]:
    """A statement that is taken whole stays one, so a wide layer keeps its dots."""
    found, start = [], 0
    for statement in statements:
        if statement is GAP:
            found.append([GAP] if positions.step == 1 and positions.start < start < positions.stop else [])
            continue
        size = line_count(statement)
        own = [n - start for n in positions if start <= n < start + size]
        is_whole = len(own) == size and positions.step > 0
        found.append([statement] if is_whole else [instance(statement, n) for n in own])
        start += size
    return (own for some in (found if positions.step > 0 else reversed(found)) for own in some)


def _of_unit(statement: Statement, unit: int) -> Statement:
    """With the indices of its left side set to this unit, as far as they run."""
    q = statement.lhs
    if not statement.listed or not isinstance(q, Quantity) or not q.at:
        return statement
    rest = unit - 1
    for index, size in reversed(list(zip(q.at, q.dims, strict=True))[: 1 if q.is_weights else None]):
        rest, value = divmod(rest, size)
        if index in statement.ranges:
            statement = _with(statement, index, value + 1)
    return statement


def selected(statements: Sequence[Statement], wanted: Wanted) -> list[Statement]:
    found = []
    for statement in statements:
        for unit in wanted.units or [None]:
            own = statement if unit is None else _of_unit(statement, unit)
            one = replace(wanted, units=wanted.units and (unit or 0,))
            if one.has(place_of(given_by(own.lhs))):
                found.append(own)
    if not found:
        raise wanted.nothing_among([place_of(given_by(own.lhs)) for own in statements])
    wanted.warn_of_missing([place_of(given_by(own.lhs)) for own in found])
    return found


def selected_lines(blocks: Sequence[Block], wanted: Wanted) -> Math:
    """The worked lines among the blocks, as one display."""
    displays = [block for block in blocks if isinstance(block, Math)]
    places = [place_of(line.about) for block in displays for line in block.lines(PAGE_WIDTH)]
    if not any(map(wanted.has, places)):
        raise wanted.nothing_among(places)
    wanted.warn_of_missing(list(filter(wanted.has, places)))

    def lines(width: float) -> list[Line]:
        found = []
        for block in displays:
            own = block.lines(width)
            kept = [wanted.has(place_of(line.about)) for line in own]
            with_dots = wanted.units is None and any(kept)
            pairs = zip(own, kept, strict=True)
            found += [line for line, keep in pairs if keep or (with_dots and line.right == VDOTS)]
        return broken(found, width)

    return Math(lines, sum((block.warrant for block in displays[1:]), displays[0].warrant))


def warn_of_carrying() -> None:
    """A selection leaves out the sentence that says so."""
    text = "exact work would need too many digits here, so each result is used as rounded."
    warnings.warn(text, SymnetWarning, stacklevel=3)
