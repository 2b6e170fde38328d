"""Where the things on a slide stand, and how large. Beamer and Typst set the same Layout."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symnet.documents.blocks import Block, Figure, Math, Slide
from symnet.documents.look import WIDESCREEN, Body
from symnet.documents.room import (
    DISPLAY_SLACK,
    SMALLEST_SCALE,
    Content,
    Display,
    content_height,
    em_width,
    full_width,
    line_count,
    text_height,
)
from symnet.model.errors import SymnetWarning
from symnet.typeset import tree
from symnet.typeset.prose import Prose, plain, prose_width

USUAL_SIZE, KEY_SIZE, TITLE_SIZE = 10.0, 7.5, 13.0
GUTTER = 14.0
GAP = 6.0  # between blocks
POINT_PADDING = 5.0
_SMALLER_SIZES = (9.0, 8.0)
_NARROWEST_COLUMN = 120.0
_BOLD = 1.15  # its width, beside that of roman type
_FLAT = 3.6  # a figure so many times as wide as it is high belongs above the text
_SCRAP = 1.5  # the damage of one more line in a sum
_SPARSE = 0.9  # things grow until they fill this share of the height


@dataclass(frozen=True)
class Shown:
    step: int
    content: Content


@dataclass(frozen=True)
class Layout:
    slide: Slide
    body: Body
    size: float  # of the type
    picture: Content | None
    column: Sequence[Shown]
    beside: bool = False
    scale: float = 1  # of the picture, if it is a figure
    strip_scale: float = 1
    damage: float = 0  # done to displays by a narrow column

    @cached_property
    def picture_width(self) -> float:
        if isinstance(self.picture, Figure):
            return self.picture.width * self.scale
        return min(self.body.width, full_width(self.picture, self.size)) if self.picture else 0

    @cached_property
    def column_width(self) -> float:
        """Beside a narrow picture, it takes no more than it can use."""
        if not self.beside:
            return self.body.width
        wanted = max(full_width(shown.content, self.size) + 6 for shown in self.column)
        return min(self.body.width - GUTTER - self.picture_width, max(wanted, self.body.width / 2))

    @cached_property
    def left_width(self) -> float:
        return self.body.width - GUTTER - self.column_width if self.beside else self.body.width

    @cached_property
    def point_width(self) -> float:
        """Of its text, whose lines are about equally long."""
        em, room = em_width(self.size), self.body.width - 4 * POINT_PADDING
        even = prose_width(self.slide.point) * em / self.point_lines + 1
        return min(room, even + 4 * em * (self.point_lines > 1))

    @cached_property
    def point_lines(self) -> int:
        return line_count(self.slide.point, (self.body.width - 4 * POINT_PADDING) / em_width(self.size))

    @cached_property
    def steps(self) -> int:
        figures = (block.steps for block in self.slide.blocks if isinstance(block, Figure))
        count = max(1, len(self.slide.steps), *figures)
        return count + 1 if self.slide.point and count > 1 else count

    @cached_property
    def height(self) -> float:
        """It is infinite if anything is too wide."""
        if self.picture_width > self.body.width + 0.01 or self.column_width < _NARROWEST_COLUMN:
            return math.inf
        slide, width = self.slide, self.column_width
        rows = [content_height(shown.content, width, self.size) for shown in self.column]
        if self.beside:
            rows = [max(self._picture_height(), _stacked(rows))]
        elif self.picture:
            rows.append(self._picture_height())
        if slide.strip:
            rows.append(slide.strip.height * self.strip_scale)
        if slide.point:
            rows.append(text_height(slide.point, self.point_width, self.size) + 2 * POINT_PADDING)
        if slide.key:
            rows.append(text_height(slide.key, self.body.width, KEY_SIZE) - GAP / 2)
        return _stacked(rows)

    def _picture_height(self) -> float:
        if isinstance(self.picture, Figure):
            return self.picture.height * self.scale
        return content_height(self.picture, self.left_width, self.size) if self.picture else 0

    @cached_property
    def gap(self) -> float:
        """Between blocks: twice the least, if there is room to spare."""
        gaps = len(self.column) + bool(self.slide.strip) + bool(self.slide.point) - self.beside
        return 2 * GAP if self.height + GAP * (gaps + 2) <= self.body.height else GAP

    @cached_property
    def cost(self) -> float:
        """The best of those that fit has the lowest."""
        shrunk = max(0, 1 - self.scale) + max(0, 1 - self.strip_scale) / 2
        is_flat = isinstance(self.picture, Figure) and self.picture.width > _FLAT * self.picture.height
        misplaced = self.beside == is_flat
        return self.damage + 8 * shrunk + 0.9 * misplaced + 1.5 * (USUAL_SIZE - self.size)


def _stacked(heights: Sequence[float]) -> float:
    return sum(heights) + (GAP + 1) * max(0, len(heights) - 1)


def _symbols(lines: Sequence[tree.Line]) -> int:
    """Fewer in a narrow column means that dots have taken their place."""
    return len(re.findall(r"Letter\(|Digits\(", repr(lines)))


def _scraps(lines: Sequence[tree.Line]) -> int:
    """The lines that go on with a sum or a product, and so begin with a space."""
    return sum(isinstance(line.right, tree.Row) and line.right.items[0] == tree.QUAD for line in lines)


def _set(block: Block, step: int, ems: float, body: Body) -> tuple[Content, float]:
    """The block for a column of this width, and the damage done to it."""
    if not isinstance(block, Math):
        return block, 0
    wide = _display(block, step, body.width / USUAL_SIZE)
    if wide.width <= ems:
        return wide, 0
    narrow = _display(block, step, ems)
    damage = 0.1 + _SCRAP * max(0, _scraps(narrow.lines) - _scraps(wide.lines))
    if _symbols(narrow.lines) < _symbols(wide.lines):
        damage += 10
    return narrow, damage


def _display(block: Math, step: int, ems: float) -> Display:
    lines = block.lines(math.floor(ems - DISPLAY_SLACK))
    return Display(tuple(lines), (step,) * len(lines))


def _column(slide: Slide, ems: float, body: Body) -> tuple[list[Shown], float]:
    column: list[Shown] = []
    damage = 0.0
    for step, blocks in enumerate(slide.steps, 1):
        for block in blocks:
            content, done = _set(block, step, ems, body)
            damage += done
            last = column[-1].content if column else None
            if isinstance(content, Display) and isinstance(last, Display):
                both = Display(last.lines + content.lines, last.steps + content.steps)
                if both.width <= ems:
                    column[-1] = Shown(column[-1].step, both)
                    continue
            column.append(Shown(step, content))
    return column, damage


def _shrunk(layout: Layout) -> Layout | None:
    """With its figures as much smaller as it takes."""
    slide, width = layout.slide, layout.body.width
    for percent in (100, 96, 92, 88, 84, 80, 100 * SMALLEST_SCALE):
        scale, strip_scale = layout.scale, 1.0
        if isinstance(slide.picture, Figure):
            scale = min(scale, percent / 100, width / slide.picture.width)
        if slide.strip:
            strip_scale = min(max(percent / 100, 0.8), width / slide.strip.width)
        smaller = replace(layout, scale=scale, strip_scale=strip_scale)
        if min(scale, strip_scale) >= SMALLEST_SCALE and smaller.height <= layout.body.height:
            return smaller
    return None


def _above(slide: Slide, body: Body, size: float) -> Layout:
    ems = body.width / em_width(size)
    picture = _set(slide.picture, 1, ems, body)[0] if slide.picture else None
    return Layout(slide, body, size, picture, _column(slide, ems, body)[0])


def _beside(slide: Slide, body: Body, size: float) -> Iterator[Layout]:
    if slide.picture is None or not any(slide.steps):
        return
    if isinstance(slide.picture, Figure):
        choices = [(scale, body.width) for scale in (1, 0.9, 0.8, SMALLEST_SCALE)]
    else:
        choices = [(1, body.width), (1, (body.width - GUTTER) / 2)]
    for scale, room in choices:
        picture, damage = _set(slide.picture, 1, room / em_width(size), body)
        layout = Layout(slide, body, size, picture, [], beside=True, scale=scale)
        left = body.width - GUTTER - layout.picture_width
        if left >= _NARROWEST_COLUMN:
            column, more = _column(slide, left / em_width(size), body)
            yield replace(layout, column=column, damage=damage + more)


def _best(slide: Slide, body: Body, size: float) -> Layout | None:
    if title_size(slide.title, body.width, TITLE_SIZE) is None:
        return None
    best = _shrunk(_above(slide, body, size))
    for candidate in _beside(slide, body, size):
        layout = _shrunk(candidate)
        if layout and (best is None or layout.cost < best.cost):
            best = layout
        if (
            best and best.scale == 1 and best.beside and best.damage < _SCRAP
        ):  # a smaller picture gains nothing
            break
    return best


def _enlarged(layout: Layout) -> Layout:
    """A sparse slide gets larger type and a larger picture, in step."""
    if min(layout.scale, layout.strip_scale) < 0.97 or layout.damage > _SCRAP:
        return layout
    if isinstance(layout.picture, Figure):
        choices = [(11, 1.25), (11, 1.15), (11, 1.05), (10, 1.2), (10, 1.1), (11, layout.scale)]
    else:
        choices = [(12, 1), (11, 1)]
    larger = (replace(layout, size=size, scale=scale) for size, scale in choices)
    return next((own for own in larger if _is_roomy(own, layout)), layout)


def _is_roomy(larger: Layout, usual: Layout) -> bool:
    squeezed = larger.column_width < min(usual.column_width, 0.4 * larger.body.width)
    tallest = max(_SPARSE * larger.body.height, min(usual.height + 2, larger.body.height))
    return not squeezed and larger.point_lines <= usual.point_lines and larger.height <= tallest


def title_size(title: Prose, width: float, usual: float) -> float | None:
    """On one line if 10 pt type allows, and else on two."""
    for size in (usual, 13, 12, 11, 10):
        if prose_width(title) * _BOLD * size <= width:
            return size
    return next((size for size in (10, 9, 8) if line_count(title, width / em_width(size) / 1.2) <= 2), None)


def fits(slide: Slide, body: Body = WIDESCREEN) -> bool:
    """Whether there is room for it in type of the usual size."""
    return _best(slide, body, USUAL_SIZE) is not None


def layout_of(slide: Slide, body: Body = WIDESCREEN) -> Layout | None:
    if layout := _best(slide, body, USUAL_SIZE):
        smaller = _best(slide, body, _SMALLER_SIZES[0]) if layout.damage > _SCRAP else None
        return smaller if smaller and smaller.cost < layout.cost else _enlarged(layout)
    return next(filter(None, (_best(slide, body, size) for size in _SMALLER_SIZES)), None)


def laid_out(slides: Iterable[Slide], body: Body = WIDESCREEN) -> Iterator[Layout]:
    for slide in slides:
        if layout := layout_of(slide, body):
            yield layout
        else:
            warnings.warn(
                f"the slide “{plain(slide.title)}” is left out, since it does not fit even in "
                f"{_SMALLER_SIZES[-1]:g} pt type. The notes have what it says.",
                SymnetWarning,
                stacklevel=2,
            )
