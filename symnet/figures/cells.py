"""Pictures made of cells, in no particular format. Lengths are points, and y runs downwards.

Colours are names in a `palette`. A part is shown from its `first` step to its `last`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from symnet.figures.scene import FONT, SMALL
from symnet.figures.theme import Theme, tone_name
from symnet.model.colouring import STEM
from symnet.typeset import measure, tree
from symnet.typeset.highlight import color_of, ink_of, mixed
from symnet.typeset.prose import prose_width

TONES = 9
CAPTION_HEIGHT = 11.0
DOTS = 12.0  # the room of the dots that stand for more cells
GRID_PEN, PADDING_PEN = tree.Pen(0.45, ()), tree.Pen(0.5, (0.9, 1.6))
_HEAVY_PEN = tree.Pen(0.9, ())
_BLANK, _LEAST_SIDE = 10.0, 19.0
_MARGIN = 3.0


@dataclass(frozen=True)
class Part:
    x: float
    y: float
    first: int = field(default=1, kw_only=True)
    last: int | None = field(default=None, kw_only=True)

    def shows_in(self, step: int) -> bool:
        return self.first <= step <= (self.last or step)


@dataclass(frozen=True)
class Box(Part):
    """Around (x, y)."""

    width: float
    height: float
    fill: str | None = None
    line: str | None = "grid"
    pen: tree.Pen = GRID_PEN
    is_round: bool = False


@dataclass(frozen=True)
class Arrow(Part):
    dx: float
    dy: float
    color: str = "edge"
    pen: tree.Pen = GRID_PEN


@dataclass(frozen=True)
class Writing(Part):
    """Around (x, y)."""

    node: tree.Node
    size: float = FONT
    color: str = "text"


@dataclass(frozen=True)
class Board:
    width: float
    height: float
    parts: Sequence[Part] = ()

    def at(self, x: float, y: float) -> list[Part]:
        return [replace(part, x=part.x + x, y=part.y + y) for part in self.parts]

    def from_step(self, step: int) -> "Board":
        return replace(self, parts=[replace(part, first=step, last=None) for part in self.parts])

    def only_in(self, step: int) -> "Board":
        return replace(self, parts=[replace(part, first=step, last=step) for part in self.parts])


@dataclass(frozen=True)
class Picture:
    """A finished board."""

    board: Board
    theme: Theme
    description: str
    rounded: bool = False  # whether any of its numbers is
    scale: float = 1
    margin: float = _MARGIN  # left and right

    @property
    def width(self) -> float:
        return self.board.width + 2 * self.margin

    @property
    def height(self) -> float:
        return self.board.height + 2 * _MARGIN

    @property
    def parts(self) -> list[Part]:
        """In the order in which they are painted: fills, lines, words."""

        def depth(part: Part) -> int:
            if isinstance(part, Box):
                return 0 if part.line is None else 1
            return 2

        return sorted(self.board.at(self.margin, _MARGIN), key=depth)

    @property
    def steps(self) -> int:
        return max(part.first for part in self.board.parts)

    @property
    def labels(self) -> tuple[tree.Node, ...]:
        return tuple(dict.fromkeys(part.node for part in self.board.parts if isinstance(part, Writing)))


@dataclass(frozen=True)
class Cell:
    node: tree.Node | None = None
    fill: str | None = None
    is_padding: bool = False
    first: int = 1  # the step that brings its fill, and what is written in it
    is_faint: bool = False


def series_tone(tone: int, theme: Theme) -> int:
    """The highlight's colour follows the theme's others, so that a 3×3 kernel has nine."""
    return STEM if tone % TONES == len(theme.series) and not theme.dashes else tone % TONES


def fill_of(tone: int) -> str:
    return f"{tone_name(tone % TONES)} fill"


def line_of(tone: int) -> str:
    return f"{tone_name(tone % TONES)} line"


def palette(theme: Theme) -> dict[str, str]:
    """Without colours, the tones are shades of grey."""
    paper, colors = theme["background"], dict(theme.colors)
    colors |= {"grid": mixed(theme["edge"], paper, 0.3), "shade": mixed(theme["edge"], paper, 0.7)}
    for tone in range(TONES):
        own = series_tone(tone, theme)
        line = ink_of(own, theme, paper).color if theme.dashes else color_of(own, theme)
        paleness = (0.86, 0.74, 0.62, 0.94)[tone % 4] if theme.dashes else 0.76
        colors |= {line_of(tone): line, fill_of(tone): mixed(line, paper, paleness)}
    return colors


def width_of(node: tree.Node, size: float = FONT) -> float:
    return size * (prose_width((node.text,)) if isinstance(node, tree.Text) else measure.width(node))


def cell_size(nodes: Iterable[tree.Node | None]) -> tuple[float, float]:
    """Square, unless something is too wide for that."""
    written = [node for node in nodes if node is not None]
    if not written:
        return _BLANK, _BLANK
    is_tall = any(isinstance(part, tree.Script) and part.sup and part.sub for part in tree.walk(written))
    width = max(_LEAST_SIDE, 6 + max(map(width_of, written)))
    return width, _LEAST_SIDE if is_tall or width < 27 else 15.0


def cell_parts(cell: Cell, x: float, y: float, size: tuple[float, float]) -> list[Part]:
    parts: list[Part] = [Box(x, y, *size, pen=PADDING_PEN if cell.is_padding else GRID_PEN)]
    if cell.fill:
        parts.append(Box(x, y, *size, cell.fill, None, first=cell.first))
    if cell.node is not None:
        color = "grid" if cell.is_padding or cell.is_faint else "text"
        parts.append(Writing(x, y, cell.node, color=color, first=cell.first))
    return parts


@dataclass(frozen=True)
class Grid:
    """Rows of cells. Dots stand at the sides where it is cut: (before, after) for each direction."""

    rows: Sequence[Sequence[Cell]]
    cut_down: tuple[bool, bool] = (False, False)
    cut_across: tuple[bool, bool] = (False, False)
    size: tuple[float, float] | None = None  # of a cell, unless what is written decides

    def board(self, shaded: Iterable[tuple[int, int, str, int]] = (), is_outlined: bool = False) -> Board:
        """`shaded` are fills for one step: a row and a column from 0, the colour, and the step."""
        size = width, height = self.size or cell_size(cell.node for row in self.rows for cell in row)
        left, top = DOTS * self.cut_across[0], DOTS * self.cut_down[0]
        right, bottom = left + width * len(self.rows[0]), top + height * len(self.rows)

        def centre(row: int, column: int) -> tuple[float, float]:
            return left + (column + 0.5) * width, top + (row + 0.5) * height

        parts = [
            part
            for r, row in enumerate(self.rows)
            for c, cell in enumerate(row)
            for part in cell_parts(cell, *centre(r, c), size)
        ]
        line = "text" if is_outlined else None
        parts += [
            Box(*centre(r, c), *size, fill, line, _HEAVY_PEN, first=n, last=n) for r, c, fill, n in shaded
        ]
        for is_cut, x in zip(self.cut_across, (left - DOTS / 2, right + DOTS / 2 + 1), strict=True):
            parts += [Writing(x, (top + bottom) / 2, tree.CDOTS, SMALL, "edge")] * is_cut
        for is_cut, y in zip(self.cut_down, (top - DOTS / 2, bottom + DOTS / 2 + 1), strict=True):
            parts += [Writing((left + right) / 2, y, tree.VDOTS, SMALL, "edge")] * is_cut
        return Board(right + DOTS * self.cut_across[1], bottom + DOTS * self.cut_down[1], parts)


def written(node: tree.Node, size: float = FONT, color: str = "text") -> Board:
    width, height = width_of(node, size), size * (2.5 if measure.height(node) else 1.5)
    return Board(width, height, [Writing(width / 2, height / 2, node, size, color)])


def caption(*lines: str) -> Board:
    """Empty lines are left out."""
    texts = [tree.Text(line) for line in lines if line]
    width = max((width_of(text, SMALL) for text in texts), default=0)
    parts = [
        Writing(width / 2, (n + 0.5) * CAPTION_HEIGHT, own, SMALL, "edge") for n, own in enumerate(texts)
    ]
    return Board(width, CAPTION_HEIGHT * len(texts), parts)


def arrow(length: float = 22) -> Board:
    return Board(length, 8, [Arrow(0, 4, length, 0, pen=tree.Pen(0.7, ()))])


def stacked(boards: Iterable[Board], gap: float = 4) -> Board:
    """From the top down, and centred."""
    boards = [board for board in boards if board.height]
    width, top = max(board.width for board in boards), 0.0
    parts: list[Part] = []
    for board in boards:
        parts += board.at((width - board.width) / 2, top)
        top += board.height + gap
    return Board(width, top - gap, parts)


def overlaid(boards: Sequence[Board]) -> Board:
    """Each in a step of its own."""
    width, height = max(board.width for board in boards), max(board.height for board in boards)
    steps = (board.only_in(n).at((width - board.width) / 2, 0) for n, board in enumerate(boards, 1))
    return Board(width, height, [part for parts in steps for part in parts])


def side_by_side(items: Sequence[Board | tuple[Board, Board]], gap: float = 8) -> Board:
    """Their middles are level. The second of a pair is a caption, which hangs under the first."""
    pairs = [item if isinstance(item, tuple) else (item, Board(0, 0)) for item in items]
    middle, left, bottom = max(body.height for body, _ in pairs) / 2, 0.0, 0.0
    parts: list[Part] = []
    for pair in pairs:
        column, top = stacked(pair), middle - pair[0].height / 2
        parts += column.at(left, top)
        left, bottom = left + column.width + gap, max(bottom, top + column.height)
    return Board(left - gap, bottom, parts)
