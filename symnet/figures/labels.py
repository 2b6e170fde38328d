"""The axis labels and legends of a plot. A long name takes several lines, and the figure grows for them."""

from collections.abc import Callable, Sequence
from typing import Any

from symnet.figures.lettering import Part, needs_its_own_line, text_width, words, wrapped
from symnet.model.connections import entry_of
from symnet.typeset import measure, tree
from symnet.typeset.spelling import Speller

LABEL_SIZE, LEGEND_SIZE = 10, 9  # points
_LINE = 1.2 * LABEL_SIZE
_HANDLE = 1.9 * LEGEND_SIZE  # what a legend shows before each name

Entry = tuple[Any, Sequence[Part]]  # of a legend: what is drawn, and its label
Named = tuple[Any, str]  # the same, with a user's name as the label


def put(setter: Callable[..., Any], *parts: Part, **style: Any) -> None:
    """Such as ``put(axes.set_xlabel, node)``."""
    text, families = words(*parts)
    setter(text, family=families, **style)


def input_symbol(speller: Speller, n: int) -> tree.Node:
    """Of input n, from 0."""
    return speller.quantity(entry_of(speller.links[0].source, n + 1))


def unit_symbol(speller: Speller, n: int, layer: int = 0) -> tree.Node:
    """Of unit n, from 0, in a layer from 1; by default of an output."""
    return speller.quantity(entry_of(speller.links[layer - 1].out, n + 1))


def named(names: Sequence[str] | None, n: int, symbol: tree.Node, room: float = 140) -> list[Part]:
    """An axis label: the symbol, and the user's name for it, in lines of `room` points."""
    if not names:
        return [symbol]
    if needs_its_own_line(names[n]):
        return [symbol, ":\n", wrapped(names[n], room, LABEL_SIZE)]
    indent = LABEL_SIZE * (measure.width(symbol) + 0.7)
    return [symbol, ": ", wrapped(names[n], room, LABEL_SIZE, indent)]


def size_of(figure: Any) -> tuple[float, float]:
    """In points."""
    width, height = figure.get_size_inches()
    return round(72 * float(width), 2), round(72 * float(height), 2)


def grow(figure: Any, wider: float = 0, taller: float = 0) -> None:
    width, height = size_of(figure)
    figure.set_size_inches((width + wider) / 72, (height + taller) / 72)


def legend(owner: Any, entries: Sequence[Entry], **where: Any) -> Any:
    """`owner` is the axes, or the figure."""
    box = owner.legend([handle for handle, _ in entries], ["."] * len(entries), **where)
    for label, (_, parts) in zip(box.get_texts(), entries, strict=True):
        text, families = words(*parts)
        label.set(text=text, family=families)
    return box


def extent_of(artist: Any) -> tuple[float, float]:
    """Width and height, in points."""
    width, height = artist.get_window_extent().size * 72 / artist.figure.dpi
    return width, height


def legend_below(figure: Any, names: Sequence[Named], most_columns: int = 4) -> None:
    """In as many columns as fit. The figure has room for one line, and grows by the rest."""
    room = size_of(figure)[0] - 2 * LEGEND_SIZE
    entries = [(handle, [wrapped(name, room - _HANDLE, LEGEND_SIZE)]) for handle, name in names]
    widest = _HANDLE + max(text_width(text, LEGEND_SIZE) for _, (text,) in entries)
    fitting = int((room + LEGEND_SIZE) // (widest + LEGEND_SIZE))
    columns = max(1, min(most_columns, len(entries), fitting))
    box = legend(figure, entries, loc="outside lower center", ncols=columns)
    if columns < len(entries) or any("\n" in text for _, (text,) in entries):
        grow(figure, taller=extent_of(box)[1] - 2 * LEGEND_SIZE)


def key_below(figure: Any, entries: Sequence[Entry]) -> None:
    """A legend of short labels, in rows of four at most."""
    rows = -(-len(entries) // 4)
    if entries:
        legend(figure, entries, loc="outside lower center", ncols=-(-len(entries) // rows), borderpad=0.1)


def legend_beside(figure: Any, names: Sequence[Named]) -> None:
    """The figure has room for short names. Longer ones, or too many, go below."""
    widest = max(text_width(name, LEGEND_SIZE) for _, name in names)
    if widest < 5 * LEGEND_SIZE and 1.5 * LEGEND_SIZE * len(names) < size_of(figure)[1]:
        legend(figure, [(handle, [name]) for handle, name in names], loc="outside right center")
    else:
        grow(figure, taller=2 * LEGEND_SIZE)
        legend_below(figure, names)


def make_room_for_labels(figure: Any) -> None:
    """A plot is sized for axis labels of one line. It grows by the others."""
    wider, taller = 0.0, 0.0
    for axes in figure.axes:
        if "\n" in axes.get_xlabel():
            taller = max(taller, extent_of(axes.xaxis.label)[1] - _LINE)
        if "\n" in axes.get_ylabel():
            wider += extent_of(axes.yaxis.label)[0] - _LINE
    if wider or taller:
        grow(figure, wider, taller)
