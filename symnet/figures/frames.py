"""Where the panels of a plot go, and every text around them. Lengths are points, and y runs downwards."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import cos, radians, sin
from typing import Any

import numpy as np

from symnet.figures.lettering import Part, Text, sizes_of
from symnet.figures.marks import Axis, Entry, Marker, Note, Panel, Pen
from symnet.figures.ticks import ticks_of
from symnet.model.errors import SymnetError

TICK, SAMPLE = 2.5, 13.0  # lengths: of a tick, and of a line in the legend
_EDGE, _GAP, _PAD = 2.0, 5.0, 2.0  # around the plot, between panels, and between texts
_LABEL_SIZE, _LEGEND_SIZE = 10, 9
_LEAST_SIDE = 60  # of a lone panel; for less, the plot grows
_SHORTEST, _LONGEST = 1e-300, 1e300  # of an axis, in its own units
_SLANT = 40  # degrees, of names that have no room side by side

Ticks = list[tuple[float, Text | None]]
Grid = Sequence[Sequence[Panel]]  # rows; those after the first may be shorter


@dataclass(frozen=True)
class Placed:
    """`x` and `y` are its centre. `angle` turns it anticlockwise."""

    text: Text
    x: float
    y: float
    width: float
    height: float
    angle: float = 0
    color: str | None = None


def _text(parts: Sequence[Part], size: float, room: float | None = None) -> Text | None:
    return Text(tuple(parts), size, room) if any(parts) else None


def _ticks(axis: Axis, limits: tuple[float, float]) -> Ticks:
    return [(value, _text(label, axis.size)) for value, label in ticks_of(axis, limits)]


def _uncrowded(ticks: Ticks, place: Callable[[float], Any], room: float) -> Ticks:
    """Those whose numbers are shown: all, or as many as have room, with zero among them."""
    zero = next((n for n, (value, _) in enumerate(ticks) if value == 0), 0)
    for stride in range(1, len(ticks)):
        if abs(place(ticks[stride][0]) - place(ticks[0][0])) >= room:
            kept = ticks[zero % stride :: stride]
            return kept if len(kept) > 1 else ticks[::stride]
    return ticks[:1]


class Frame:
    """A panel with its texts, and then its place."""

    def __init__(self, panel: Panel, row: int, column: int, room: tuple[float, float]) -> None:
        self.panel, self.row, self.column = panel, row, column
        self.x_limits, self.y_limits = panel.limits()
        for low, high in (self.x_limits, self.y_limits):
            if not _SHORTEST < abs(high - low) < _LONGEST:
                raise SymnetError(f"an axis from {low:g} to {high:g} cannot be drawn. Give another interval.")
        self.x_ticks, self.y_ticks = _ticks(panel.x, self.x_limits), _ticks(panel.y, self.y_limits)
        self.title = _text(panel.title, panel.title_size, room[0])
        self.x_label = _text(panel.x.label, _LABEL_SIZE, room[0] - 10)
        self.y_label = _text(panel.y.label, _LABEL_SIZE, max(50, room[1] - 30))
        self.notes = [
            (mark, Text(tuple(mark.parts), mark.size)) for mark in panel.marks if isinstance(mark, Note)
        ]
        self.left = self.top = self.width = self.height = 0.0
        self.slanted = False

    def texts(self) -> Iterator[Text]:
        listed = (text for _, text in (*self.x_ticks, *self.y_ticks, *self.notes))
        return filter(None, (self.title, self.x_label, self.y_label, *listed))

    def across(self, x: Any) -> Any:
        """From the panel's left side."""
        low, high = self.x_limits
        return (np.asarray(x, dtype=float) - low) / (high - low) * self.width

    def down(self, y: Any) -> Any:
        """From the panel's top."""
        low, high = self.y_limits
        return (high - np.asarray(y, dtype=float)) / (high - low) * self.height


class Arrangement:
    """Texts take the room that they need, and the panels share the rest."""

    def __init__(self, width: float, height: float, grid: Grid, legend: Sequence[Entry]) -> None:
        self.width, self.height = width, height
        self._shares, self._rows = [panel.width for panel in grid[0]], len(grid)
        self.frames = [
            Frame(panel, r, c, (width * self._shares[c] / sum(self._shares) - 2 * _EDGE, height / len(grid)))
            for r, row in enumerate(grid)
            for c, panel in enumerate(row)
        ]
        room = width - SAMPLE - 2 * _EDGE - 2 * _PAD
        entries = [(sample, Text(tuple(parts), _LEGEND_SIZE, room, "left")) for sample, parts in legend]
        around = [text for frame in self.frames for text in frame.texts()]
        self._sizes = sizes_of([*around, *(text for _, text in entries)])
        self.texts: list[Placed] = []
        self.samples: list[tuple[Pen | Marker, float, float]] = []  # of the legend, with their centres
        self._share_width()
        lines = self._legend_lines(entries)
        heights = [max(self._size(text)[1] for _, text in line) + _PAD for line in lines]
        self._share_height(sum(heights))
        for n, line in enumerate(lines):
            self._place_legend(line, self.height - _EDGE - sum(heights[n:]) + (heights[n] + _PAD) / 2)
        for frame in self.frames:
            self._place_texts(frame)

    def _size(self, text: Text | None) -> tuple[float, float]:
        return self._sizes[text] if text else (0, 0)

    def _widest(self, ticks: Ticks) -> float:
        return max((self._size(text)[0] for _, text in ticks), default=0)

    def _stands_upright(self, label: Text | None) -> bool:
        """A lone symbol is easier to read unturned."""
        return label is not None and not label.words() and self._size(label)[0] < 16

    def _y_label_width(self, frame: Frame) -> float:
        return self._size(frame.y_label)[0 if self._stands_upright(frame.y_label) else 1]

    def _y_ticks_width(self, frame: Frame) -> float:
        return self._widest(frame.y_ticks) + TICK + _PAD if frame.y_ticks else 0

    def _x_ticks_height(self, frame: Frame) -> float:
        if not (widest := self._widest(frame.x_ticks)):
            return TICK if frame.x_ticks else 0
        if frame.slanted:
            return TICK + widest * sin(radians(_SLANT)) + frame.panel.x.size * cos(radians(_SLANT))
        return TICK + 1 + frame.panel.x.size

    def _share_width(self) -> None:
        columns = [[f for f in self.frames if f.column == c] for c in range(len(self._shares))]
        margins = [
            _GAP
            + max(self._y_ticks_width(f) + self._y_label_width(f) + _PAD * bool(f.y_label) for f in column)
            for column in columns
        ]
        margins[0] += _EDGE - _GAP
        taken = sum(margins) + _EDGE + 2 * _PAD
        self.width = max(self.width, round(taken + _LEAST_SIDE * len(columns) ** 0.5))
        left = 0.0
        for column, margin, share in zip(columns, margins, self._shares, strict=True):
            width = (self.width - taken) * share / sum(self._shares)
            for frame in column:
                frame.left, frame.width = left + margin, width
                if names := frame.panel.x.names:
                    frame.slanted = self._widest(frame.x_ticks) > width / len(names) - _PAD
            left += margin + width

    def _above(self, frame: Frame) -> float:
        return self._size(frame.title)[1] + _PAD + 1

    def _share_height(self, legend: float) -> None:
        rows = [[f for f in self.frames if f.row == r and f.panel.rows == 1] for r in range(self._rows)]
        above = [max(map(self._above, row)) for row in rows]
        below = [
            max(
                self._x_ticks_height(f) + self._size(f.x_label)[1] + 1
                for f in self.frames
                if f.row + f.panel.rows - 1 == r
            )
            for r in range(self._rows)
        ]
        taken = sum(above) + sum(below) + 2 * _EDGE + legend
        least = 2 * _LEAST_SIDE if self.frames[0].panel.is_square else min(_LEAST_SIDE, self.height / 2)
        self.height = max(self.height, round(taken + least))
        height, top = (self.height - taken) / self._rows, _EDGE
        for row, over, under in zip(rows, above, below, strict=True):
            for frame in row:
                frame.top, frame.height = top + over, height
            top += over + height + under
        for frame in self.frames:
            if frame.panel.rows > 1:
                frame.top = _EDGE + self._above(frame)
                frame.height = top - below[-1] - frame.top
            if frame.panel.is_square:
                side = min(frame.width, frame.height)
                frame.left, frame.top = (
                    frame.left + (frame.width - side) / 2,
                    frame.top + (frame.height - side) / 2,
                )
                frame.width = frame.height = side

    def _entry_width(self, entry: tuple[Pen | Marker, Text]) -> float:
        sample, text = entry
        return (SAMPLE if isinstance(sample, Pen) else SAMPLE / 2) + 2 * _PAD + self._size(text)[0]

    def _line_width(self, line: Sequence[Any]) -> float:
        return sum(map(self._entry_width, line)) + 2 * _GAP * (len(line) - 1)

    def _legend_lines(self, entries: list[Any]) -> list[list[Any]]:
        """As few as fit, evenly filled."""
        lines = []
        for count in range(1, len(entries) + 1):
            length = -(-len(entries) // count)
            lines = [entries[start : start + length] for start in range(0, len(entries), length)]
            if max(map(self._line_width, lines)) <= self.width - 2 * _EDGE:
                break
        return lines

    def _place_legend(self, line: list[Any], y: float) -> None:
        """Under the middle of the panels, if it can be."""
        width = self._line_width(line)
        middle = (self.frames[0].left + self.width - _EDGE) / 2
        x = min(middle - width / 2, self.width - _EDGE - width)
        for entry in line:
            (sample, text), end = entry, x + self._entry_width(entry)
            start = end - self._size(text)[0]
            self.samples.append((sample, (x + start) / 2 - _PAD, y))
            self._put(text, (start + end) / 2, y)
            x = end + 2 * _GAP

    def _put(self, text: Text | None, x: float, y: float, angle: float = 0, color: str | None = None) -> None:
        """Moved inwards if it would leave the plot."""
        if text is None:
            return
        width, height = self._size(text)
        c, s = abs(cos(radians(angle))), abs(sin(radians(angle)))
        across, up = (c * width + s * height) / 2 + 1, (s * width + c * height) / 2 + 1
        x, y = min(max(x, across), self.width - across), min(max(y, up), self.height - up)
        self.texts.append(Placed(text, x, y, width, height, angle, color))

    def _place_y_label(self, frame: Frame) -> None:
        """An upright one goes between two numbers, since beside one it would read as part of it."""
        x = frame.left - self._y_ticks_width(frame) - _PAD - self._y_label_width(frame) / 2
        middle = frame.height / 2
        if not self._stands_upright(frame.y_label):
            return self._put(frame.y_label, x, frame.top + middle, 90)
        gaps = [float(frame.down((a + b) / 2)) for (a, _), (b, _) in pairwise(frame.y_ticks)]
        self._put(frame.y_label, x, frame.top + min(gaps, key=lambda y: abs(y - middle), default=middle))

    def _place_texts(self, frame: Frame) -> None:
        middle, bottom = frame.left + frame.width / 2, frame.top + frame.height
        self._put(frame.title, middle, frame.top - _PAD - self._size(frame.title)[1] / 2)
        along, up = frame.x_ticks, frame.y_ticks
        if not frame.panel.x.names:
            along = _uncrowded(along, frame.across, self._widest(along) + _GAP)
        if not frame.panel.y.names:
            up = _uncrowded(up, frame.down, frame.panel.y.size + _PAD)
        for value, text in along:
            x, (width, height) = frame.left + frame.across(value), self._size(text)
            if frame.slanted:
                back, down = width / 2 * cos(radians(_SLANT)), width / 2 * sin(radians(_SLANT))
                self._put(text, x - back + 1, bottom + TICK + height / 3 + down, _SLANT)
            else:
                self._put(text, x, bottom + TICK + 1 + height / 2)
        for value, text in up:
            self._put(text, frame.left - TICK - _PAD - self._size(text)[0] / 2, frame.top + frame.down(value))
        self._put(
            frame.x_label, middle, bottom + self._x_ticks_height(frame) + self._size(frame.x_label)[1] / 2
        )
        self._place_y_label(frame)
        for note, text in frame.notes:
            x = frame.left + frame.across(note.x) + (0 if note.centred else 3 + self._size(text)[0] / 2)
            self._put(text, x, frame.top + frame.down(note.y), color=note.color)
