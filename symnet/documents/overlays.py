"""The step in which each line of a result arrives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from symnet.model.errors import SymnetError, choose
from symnet.model.pace import Pace, Place, place_of
from symnet.typeset.environments import equations_in
from symnet.typeset.tree import VDOTS, Line

WAYS = ("layer", "unit", "equation")


def steps_of(lines: Sequence[Line], reveal: Any, pace: Pace | None) -> list[int]:
    """Without a `pace`, layers and units arrive in the order of their lines."""
    if reveal is False or reveal is None:
        return [1] * len(lines)
    places = [place_of(line.about) for line in lines]
    known = [place for place in places if place]
    way = _usual_way(known) if reveal is True else choose(reveal, WAYS, "way to reveal")
    if way == "equation":
        return [step for step, own in enumerate(equations_in(lines), 1) for _ in own]
    if not known or (way == "unit" and all(unit is None for _, unit in known)):
        raise SymnetError(f"these lines belong to no single {way}s. Reveal them by equation.")
    if way == "layer" and pace and pace.way == "backward":
        found = {place: pace.step(place) for place in known}
    elif pace and pace.way != "backward":
        found = {place: replace(pace, way=way).step(place) for place in known}
    else:
        found = _in_order(known, way)
    first, step, steps = min(found.values()), 1, []
    for n, place in enumerate(places):
        if place is None and lines[n].right == VDOTS:
            place = next(filter(None, places[n:]), None)  # dots come with what follows them
        if place:
            step = found[place] - first + 1
        steps.append(step)
    return steps


def _usual_way(places: Sequence[Place]) -> str:
    if len({layer for layer, _ in places}) > 1:
        return "layer"
    return "unit" if len({unit for _, unit in places if unit}) > 1 else "equation"


def _in_order(places: Sequence[Place], way: str) -> dict[Place, int]:
    order: dict[Any, int] = {}
    return {place: order.setdefault(place if way == "unit" else place[0], len(order)) for place in places}
