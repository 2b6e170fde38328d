"""What a diagram is made of, in no particular format. Lengths are points, and y runs upwards."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from symnet.figures.theme import Theme
from symnet.typeset import tree
from symnet.typeset.typst import quoted, typst

FONT = 10.0  # subscripts are then 7 pt
SMALL = 9.0
GLYPH = (13.0, 6.0)  # the box of an activation's curve
EDGE_WIDTH = 0.5
FADED = 0.28  # opacity

Point = tuple[float, float]


@dataclass(eq=False)
class Label:
    """`x` and `y` are its centre. A `lined` one is as tall as a line of text, so that baselines agree."""

    node: tree.Node
    size: float = FONT
    lined: bool = False
    w: float = 0
    h: float = 0
    x: float = 0
    y: float = 0
    angle: float = 0  # degrees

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
    w: float = 0
    h: float = 0
    x: float = 0
    y: float = 0
    glyph_y: float = 0


@dataclass(eq=False)
class Wire:
    tail: Item
    head: Item
    role: str  # edge, bias, positive or negative
    label: Label | None = None
    width: float = EDGE_WIDTH
    faded: bool = False
    marked: bool = False
    start: Point = (0, 0)  # on the borders of its ends, from Graphviz
    tip: Point = (0, 0)

    @property
    def color(self) -> str:
        return "highlight" if self.marked else "bias line" if self.role == "bias" else self.role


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
    width: float = 0
    height: float = 0

    @property
    def items(self) -> list[Item]:
        return [item for column in self.columns for item in column]

    def free_labels(self) -> Iterator[Label]:
        yield from (line for caption in self.captions for line in caption.lines)
        yield from (item.outside for item in self.items if item.outside)
        yield from (label for _, label in self.legend)

    def labels(self) -> Iterator[Label]:
        yield from (label for item in self.items for label in (item.label, item.value) if label)
        yield from (wire.label for wire in self.wires if wire.label)
        yield from self.free_labels()

    def legend_strokes(self) -> Iterator[tuple[str, Point, Point]]:
        for role, label in self.legend:
            if role:
                yield role, (label.x - label.w / 2 - 20, label.y), (label.x - label.w / 2 - 4, label.y)
