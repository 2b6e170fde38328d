"""What a diagram is made of, in no particular format. Lengths are points, and y runs upwards."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sympy import Expr

from symnet.figures.theme import Theme, tone_name
from symnet.model.nodes import Quantity
from symnet.typeset import tree
from symnet.typeset.highlight import pen_of
from symnet.typeset.typst import quoted, typst

FONT = 10.0  # subscripts are then 7 pt
SMALL = 9.0
GLYPH = (13.0, 6.0)  # the box of an activation's curve
EDGE_WIDTH = 0.5
FADED = 0.28  # opacity
TONED_WIDTH = 0.8
MARKED_WIDTH = 1.3
AWAITED = 0.12  # the opacity of what a later step brings
NEGATIVE_DASHES = (3, 2)
SKIP_WIDTH = 0.9
SKIP_CORNER = 6.0  # radius
BAND_CORNER = 8.0
BAND_OPACITY = 0.16
CAPTION_LEADING = 1.5
TRACE_WIDTH = 0.6
FORK = 1.6  # the radius of the dot where a wire forks
TINT = 1.5  # how far the tint under a gradient reaches beyond it

Point = tuple[float, float]


@dataclass(eq=False)
class Label:
    """`x` and `y` are its centre. A `lined` one is as tall as a line of text, so that baselines agree."""

    node: tree.Node
    size: float = FONT
    lined: bool = False
    number: Expr | None = None  # the node ends with it, once the figure's numbers are written
    tone: int | None = None
    w: float = 0
    h: float = 0
    x: float = 0
    y: float = 0
    angle: float = 0  # degrees
    ink: str | None = None  # on a trace: "value" or "gradient"
    step: int = 1  # in which one on a trace arrives

    @property
    def color(self) -> str:
        if self.tone is not None:
            return f"{tone_name(self.tone)} text"
        return self.ink or "text"

    @property
    def backing(self) -> float:
        """How far its edge is hidden on either side. A minus must not run into the line."""
        return 0.8 if self.number is None else 1.8

    def typst(self) -> str:
        edges = (
            "top-edge: 0.76em, bottom-edge: -0.24em"
            if self.lined
            else 'top-edge: "bounds", bottom-edge: "bounds"'
        )
        parts = self.node.items if isinstance(self.node, tree.Row) else (self.node,)
        if any(isinstance(part, tree.Text) for part in parts):
            body = " + ".join(
                f"text({quoted(p.text)})" if isinstance(p, tree.Text) else f"${typst(p)}$" for p in parts
            )
        else:
            body = f"${typst(self.node)}$"
        return f"box(text(size: {self.size:g}pt, {edges}, {body}))"


def words(text: str) -> Label:
    return Label(tree.Text(text), SMALL, lined=True)


@dataclass(eq=False)
class Item:
    """A unit, a "1", a block or dots."""

    name: str
    role: str  # input, hidden, output, bias or dots
    label: Label
    value: Label | None = None
    glyph: str | None = None  # a key of Scene.glyphs
    outside: Label | None = None  # the user's name for it
    box: Point | None = None  # the least size of a box; None is a circle
    faded: bool = False
    marked: bool = False
    tone: int | None = None
    place: tuple[Any, Any] | None = None  # its layer, and its unit if it is a single one
    step: int = 1  # in which it arrives
    rows: float = 1  # how much of its column it takes
    space: float = 0  # rows left free before it
    w: float = 0
    h: float = 0
    x: float = 0
    y: float = 0
    glyph_y: float = 0
    quantity: Quantity | None = None  # of a unit

    def color(self, part: str) -> str:
        """Of its "line" or its "fill"."""
        return f"{self.role if self.tone is None else tone_name(self.tone)} {part}"

    @property
    def outline(self) -> str:
        return "highlight" if self.marked and self.tone is None else self.color("line")


@dataclass(eq=False)
class Wire:
    tail: Item
    head: Item
    role: str  # edge, bias, positive, negative, or fixed if it has no parameter
    label: Label | None = None
    width: float = EDGE_WIDTH
    faded: bool = False
    marked: bool = False
    tone: int | None = None
    behind: bool = False  # labels may cover it
    start: Point = (0, 0)  # on the borders of its ends, from Graphviz
    tip: Point = (0, 0)
    quantity: Quantity | None = None  # its parameter

    @property
    def color(self) -> str:
        if self.tone is not None:
            return f"{tone_name(self.tone)} line"
        if self.marked:
            return "highlight"
        return {"bias": "bias line", "fixed": "edge"}.get(self.role, self.role)

    @property
    def text_color(self) -> str:
        if self.faded:
            return "edge"
        if self.tone is not None:
            return f"{tone_name(self.tone)} text"
        return "highlight" if self.marked else "text"

    @property
    def step(self) -> int:
        return max(self.tail.step, self.head.step)


@dataclass(eq=False)
class Skip:
    """One arrow for all units, from column `origin` around those between to column `end`."""

    origin: int
    end: int
    label: Label
    points: list[Point] = field(default_factory=list)  # its start, corners and tip


@dataclass(eq=False)
class Trace:
    """A wire of a computational graph, with its value above it and the loss's derivative below."""

    value: Label
    gradient: Label | None
    source: Label | None = None  # the symbol at which it starts
    tail: str = ""  # the names of its ends; the wire in the legend has none
    head: str = ""
    points: list[Point] = field(default_factory=list)  # its start, corners and tip
    forks: bool = False  # it ends in a dot, and not in an arrowhead
    turns: tuple[int, int] = (1, 1)  # when it is reached going forward, and going back

    def labels(self) -> list[Label]:
        return [label for label in (self.source, self.value, self.gradient) if label]


@dataclass(eq=False)
class Band:
    """A tint behind the units of a layer, which shows that a skip means them all."""

    w: float
    h: float
    x: float
    y: float


@dataclass
class Caption:
    """Lines beside column `at`, or beside a gap if `at` ends in .5: "before" (above), "after" or "on" it."""

    at: float
    side: str
    lines: list[Label]


@dataclass
class Scene:
    columns: list[list[Item]]
    wires: list[Wire]
    captions: list[Caption]
    glyphs: dict[str, list[list[Point]]]  # strokes around (0, 0)
    theme: Theme
    description: str
    upward: bool = False
    legend: list[tuple[str | None, Label]] = field(default_factory=list)  # a wire's role, and its meaning
    skips: list[Skip] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)  # a computational graph has these for wires
    notes: list[Label] = field(default_factory=list)  # in its legend
    backward: bool = False  # the edges point to the inputs
    steps: int = 1
    rounded: bool = False  # whether any of its numbers is
    margin: float = 4.0
    width: float = 0
    height: float = 0
    padding: float = 0  # left and right, which brings it to the width that was asked for
    scale: float = 1
    transparent: bool = False

    @property
    def items(self) -> list[Item]:
        return [item for column in self.columns for item in column]

    @property
    def most_labels(self) -> int:
        """In one gap."""
        return max(
            sum(wire.label is not None and wire.head in column for wire in self.wires)
            for column in map(set, self.columns)
        )

    def column_of(self, item: Item) -> list[Item]:
        return next(column for column in self.columns if item in column)

    def pen(self, thing: Item | Wire) -> tree.Pen:
        """Of an edge, or of a unit's outline."""
        if self.theme.dashes and thing.tone is not None:
            return pen_of(thing.tone)
        if isinstance(thing, Item):
            return tree.Pen(MARKED_WIDTH if thing.marked else 0.7, ())
        return tree.Pen(
            thing.width, NEGATIVE_DASHES if self.theme.dashes and thing.role == "negative" else ()
        )

    def point(self, u: float, v: float) -> Point:
        """u runs along the flow, and v across it (down, or right)."""
        return (v, u) if self.upward else (u, -v)

    def extent(self, thing: Item | Label) -> tuple[float, float]:
        """Along the flow, and across it."""
        return (thing.h, thing.w) if self.upward else (thing.w, thing.h)

    def block(self, caption: Caption) -> tuple[float, float]:
        """The extent of all its lines."""
        w = max(line.w for line in caption.lines)
        h = sum(line.h + CAPTION_LEADING for line in caption.lines) - CAPTION_LEADING
        return (h, w) if self.upward else (w, h)

    def free_labels(self) -> Iterator[Label]:
        yield from (line for caption in self.captions for line in caption.lines)
        yield from (item.outside for item in self.items if item.outside)
        yield from (skip.label for skip in self.skips)
        yield from (label for _, label in self.legend)
        yield from self.notes

    def labels(self) -> Iterator[Label]:
        yield from (label for item in self.items for label in (item.label, item.value) if label)
        yield from (wire.label for wire in self.wires if wire.label)
        yield from (label for trace in self.traces for label in trace.labels())
        yield from self.free_labels()

    def legend_strokes(self) -> Iterator[tuple[str, Point, Point]]:
        for role, label in self.legend:
            if role:
                yield role, (label.x - label.w / 2 - 20, label.y), (label.x - label.w / 2 - 4, label.y)
