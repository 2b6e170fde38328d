"""Attention in pictures: its weights as heat maps, and the values that they route to one token."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.grids import CELL, Grid, Place, View, digits, matrix, some, text
from symnet.figures.lettering import Part
from symnet.figures.marks import Axis, Curve, Dots, Panel, Pen
from symnet.figures.scene import SMALL
from symnet.figures.sketch import (
    Bounds,
    Box,
    Mark,
    Sketch,
    Stroke,
    Writing,
    at_step,
    disc,
    in_a_column,
    in_a_row,
    moved,
    width_of,
)
from symnet.figures.styles import BESIDE, faded, joint_marker, pen
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.kinds.attention import ATTENTION, KEY, MIXED, QUERY, SCORE, VALUE
from symnet.model.nodes import Quantity
from symnet.model.numbers import Floats
from symnet.typeset import tree
from symnet.typeset.tree import Node

MOST_TOKENS, MOST_HEADS = 32, 8
_MOST_NUMBERED = 8  # tokens
_MOST_COLUMNS = 16  # of numbers, side by side
_PANELS = 4  # in a row
_SHADES = 20
_DARK, _DARK_GREY = 0.72, 0.52  # from this share of the colour on, a number is set in that of the paper


def heads_of(view: View) -> int:
    dims = view[ATTENTION].dims
    return int(dims[0]) if len(dims) == 3 else 1


def of_head(whole: Quantity, head: int, *at: int) -> Quantity:
    return whole[head, *at] if len(whole.dims) == 3 else whole[at]


def is_masked(view: View, query: int, key: int) -> bool:
    return bool(getattr(view.link.layer.kind, "causal", False)) and key > query


def _shade(view: View, share: float) -> str:
    theme = view.theme
    return faded(theme, theme["text" if theme.dashes else "positive"], round(share * _SHADES) / _SHADES)


def _mask(view: View, grid: Grid) -> list[Mark]:
    """A stair between the pairs that count and those that do not."""
    if not is_masked(view, 1, 2) or len(grid.first) == 1:
        return []
    stair = [(n + down, n + 0.5) for n in range(len(grid.first) - 1) for down in (-0.5, 0.5)]
    last = len(grid.first) - 1
    points = [grid.centre(*corner) for corner in (*stair, (last - 0.5, last + 0.5))]
    return [Stroke(points, Pen(view.theme["text"], 1))]


def _names(view: View, tokens: int) -> dict[int, Node]:
    every = 1 if tokens <= _MOST_NUMBERED else 4 * (1 + (tokens > 16))
    return {t: view.name(t) for t in range(1, tokens + 1) if t == 1 or t % every == 0}


def _panel(
    view: View, grid: Grid, shares: Mapping[Place, float], contents: Mapping[Place, Node]
) -> list[Mark]:
    theme = view.theme
    dark = _DARK_GREY if theme.dashes else _DARK
    colors = {place: theme["background"] for place, share in shares.items() if share >= dark}
    colors |= {place: theme["edge"] for place in grid.places if is_masked(view, *place)}

    def fill(*place: int) -> str | None:
        return None if is_masked(view, *place) else _shade(view, shares.get((place[0], place[1]), 0.15))

    frame = Box(0, 0, *grid.size, None, Pen(theme["edge"], 0.5))
    return [*grid.cells(theme, fill, contents, colors), frame, *_mask(view, grid)]


def _scale(view: View, largest: Node) -> list[Mark]:
    """For cells without numbers."""
    marks: list[Mark] = [Box(0, 3 * n, 8, 3.2, _shade(view, n / _SHADES)) for n in range(_SHADES + 1)]
    top = 3 * _SHADES
    frame = Box(0, top / 2, 8, top + 3.2, None, Pen(view.theme["edge"], 0.4))
    return [*marks, frame, Writing(0, -9, digits(0), SMALL), Writing(0, top + 9, largest, SMALL)]


def heat_maps(view: View, most_heads: int = MOST_HEADS, side: float = 96, captions: bool = True) -> Sketch:
    """A panel and a step for each head. Without numbers it shows which pairs count."""
    whole, heads = view[ATTENTION], range(1, min(heads_of(view), most_heads) + 1)
    tokens = min(view.count, MOST_TOKENS)
    numbered = tokens <= min(_MOST_NUMBERED, side / 14) and tokens * min(len(heads), _PANELS) <= _MOST_COLUMNS
    cell = min(26.0, side / tokens)
    grid = Grid(range(1, tokens + 1), range(1, tokens + 1), not view.in_rows, (cell, cell))
    entries = {(h, *place): of_head(whole, h, *place) for h in heads for place in grid.places}
    numbers = {key: view.number(q) for key, q in entries.items()} if view.number else {}
    largest = max(numbers.values()) if numbers and not numbered else 1
    written = view.written(numbers) if numbered else {}
    if numbered and not numbers:
        written = {
            key: digits(0) if is_masked(view, *key[1:]) else view.symbol(q) for key, q in entries.items()
        }
    names = _names(view, tokens)
    if numbered:
        grid = grid.fitting(written).fitting(names)
    panels = []
    for h in heads:
        shares = {key[1:]: float(own / largest) for key, own in numbers.items() if key[0] == h}
        panel = _panel(view, grid, shares, {key[1:]: own for key, own in written.items() if key[0] == h})
        for axis, title in enumerate(("query", "key")):
            is_left = bool(axis) == grid.flipped
            if not is_left or (h - 1) % _PANELS == 0:
                panel += grid.heads(axis, names, text(f"attention.picture.{title}") if captions else None)
        label = text("attention.picture.head", head=h) if heads_of(view) > 1 else view.symbol(whole)
        panels.append(at_step([*panel, grid.under(label, SMALL if heads_of(view) > 1 else 10)], h))
    rows = [in_a_row(panels[n : n + _PANELS], 12, centred=False) for n in range(0, len(panels), _PANELS)]
    marks = [mark for n, row in enumerate(rows) for mark in moved(row, 0, -n * (grid.size[1] + 52))]
    if numbers and not numbered:
        marks = in_a_row([marks, _scale(view, view.written({0: largest})[0])], 10)
    remarks = [
        [Writing(0, 0, text(f"attention.picture.some_{what}", shown=shown, all=count), SMALL)]
        for what, shown, count in (("tokens", tokens, view.count), ("heads", len(heads), heads_of(view)))
        if 1 < shown < count
    ]
    description = phrase("attention.picture.weights", tokens=view.count)
    return view.sketch(in_a_column([marks, *remarks], 2), description)


def tokens_marks(view: View, whole: Quantity, titles: bool = True) -> list[Mark]:
    """A matrix, with the names of its tokens."""
    tokens, features = (some(size, 5) for size in whole.dims)
    grid = Grid(tokens, features, not view.in_rows, (20, 17) if titles else (CELL, 13))
    contents = view.numerals({place: whole[place] for place in grid.places})
    if titles and not contents:
        contents = {place: view.symbol(whole[place]) for place in grid.places}
    names = {t: view.name(t) for t in tokens if t}
    grid = grid.fitting(contents).fitting({} if view.in_rows else names)
    marks = grid.cells(view.theme, lambda t, _: view.tint(view.tone(t, tokens)), contents)
    marks += grid.heads(0, names, text("attention.picture.token") if titles else None)
    if titles:
        marks += grid.heads(1, {i: digits(i) for i in features if i}, text("attention.picture.feature"))
    return [*marks, grid.under(view.symbol(whole))]


def routing(view: View, receiver: int) -> Sketch:
    """The values of the first head, then their attention weights, then what the receiver makes of them."""
    theme, tokens = view.theme, some(view.count, 4)
    shown = [t for t in tokens if t]
    values = view.tuples(view[VALUE], shown, 4)
    weights = {t: of_head(view[ATTENTION], 1, receiver, t) for t in shown}
    written = view.numerals(weights) or {t: view.symbol(q) for t, q in weights.items()}
    values = values or {t: text("attention.picture.value") for t in shown}
    width = max(width_of(own, SMALL) for own in values.values()) + 8
    spacing, end = min(36, 110 / max(1, len(tokens) - 1)), width / 2 + 62
    marks: list[Mark] = []
    for n, t in enumerate(tokens):
        y = spacing * ((len(tokens) - 1) / 2 - n)
        if t is None:
            marks.append(Writing(0, y, tree.VDOTS))
            continue
        name, color = view.name(t), view.ink(n)
        marks += [Box(0, y, width, 16, view.tint(n), Pen(color, 0.7), 3), Writing(0, y, values[t], SMALL)]
        marks.append(Writing(-width / 2 - 4 - width_of(name, SMALL) / 2, y, name, SMALL, color))
        thickness = 0.5 + 2.2 * float(view.number(weights[t])) if view.number else 0.9
        line = Pen(color, thickness, pen(theme, n).dashes)
        marks.append(Stroke([(width / 2, y), (end - 9, y * 0.17)], line, True, step=2))
        marks.append(Writing(width / 2 + 21, y * 0.67, written[t], SMALL, color, backed=True, step=2))
    top = spacing * (len(tokens) - 1) / 2
    marks.append(Writing(0, top + 17, text("attention.picture.values"), SMALL))
    return view.sketch([*marks, *at_step(_arrival(view, receiver, end, -top - 12), 2)])


def _arrival(view: View, receiver: int, x: float, bottom: float) -> list[Mark]:
    """Where the weighted values are added. The sum has no symbol, and so no number, if a skip joins it."""
    theme, result = view.theme, view.whole(MIXED) or view.link.pre
    marks: list[Mark] = [
        disc((x, 0), 8, theme["output fill"], Pen(theme["output line"], 0.7)),
        Writing(x, 0, tree.Sign("+", "tight")),
        Stroke([(x, -8), (x, bottom - 2)], Pen(theme["edge"], 0.7), True),
    ]
    lines = [text("attention.picture.numbered_output", token=receiver)]
    if view.names:
        lines = [text("attention.picture.output", token=view.names[receiver - 1])]
    if result != view.link.pre or view.link.layer.skip is None:
        lines[:0] = view.tuples(result, [receiver], 4).values()
    centre = min(x, x + 22 - max(width_of(line, SMALL) for line in lines) / 2)
    return [*marks, *(Writing(centre, bottom - 9 - 12 * n, line, SMALL) for n, line in enumerate(lines))]


def meeting(view: View) -> Sketch:
    """Each score stands where its query meets its key, and comes in the second step. Of the first head."""
    most = 5 if view.number is None else 4
    scores, cells = matrix(view, view[SCORE], most, named=True)
    marks = at_step([*cells, scores.under(view.symbol(view[SCORE]))], 2)
    for axis, role in enumerate((QUERY, KEY)):
        whole, is_left = view[role], bool(axis) == scores.flipped
        grid = Grid(scores.first, some(whole.dims[-1], 3), flipped=not is_left)
        contents = view.numerals({place: of_head(whole, 1, *place) for place in grid.places})
        grid = grid.fitting(contents) if is_left else Grid(grid.first, grid.second, True, scores.cell)
        own = grid.cells(view.theme, lambda t, _: view.tint(scores.first.index(t)), contents)
        title = text(f"attention.picture.{'keys' if axis else 'queries'}")
        own += grid.heads(0, {t: view.name(t) for t in grid.first if t}, title)
        edge = Bounds.of(own)
        dx, dy = -scores.size[0] / 2 - 6 - edge.right, scores.size[1] / 2 + 6 - edge.bottom
        marks += moved(own, dx, 0) if is_left else moved(own, 0, dy)
    return view.sketch(marks)


def reversed_tokens(view: View) -> Sketch:
    """The outputs; and in a second step, those of the same tokens from last to first."""
    count, number = view.count, view.number
    names = [*view.names] or [str(t) for t in range(1, count + 1)]
    shown = some(count, 5)
    tones = [shown.index(t) if t in shown else len(shown) + t for t in range(count, 0, -1)]
    other = replace(view, names=names[::-1], order=tones)
    if number:
        other.number = lambda q: number(q[count + 1 - q.at[0], q.at[1]])
    panels = [tokens_marks(own, view.link.out, titles=False) for own in (view, other)]
    return view.sketch(in_a_row([panels[0], at_step(panels[1], 2)], 26))


def root_plot(
    sizes: Sequence[int],
    runs: Mapping[str, Floats],
    labels: tuple[Sequence[Part], Sequence[Part]],
    theme: Theme,
) -> Canvas:
    """A curve for each run, over the sizes at equal distances."""
    x = np.arange(len(sizes))
    curves = [Curve(x, run, pen(theme, n)) for n, run in enumerate(runs.values())]
    dots = [Dots(x, run, joint_marker(theme, n)) for n, run in enumerate(runs.values())]
    across = Axis(labels[0], (-0.4, len(sizes) - 0.6), names=[str(size) for size in sizes])
    panel = Panel([*curves, *dots], across, Axis(labels[1], (0, 1)))
    return Canvas(BESIDE, theme, [[panel]], [(pen(theme, n), [name]) for n, name in enumerate(runs)])
