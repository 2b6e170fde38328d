"""A scene as SVG, PDF or PNG, drawn by Typst so that labels are in the type of the equations."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from symnet.figures import engine
from symnet.figures.gaps import visible_parts
from symnet.figures.scene import (
    AWAITED,
    BAND_CORNER,
    BAND_OPACITY,
    FADED,
    FORK,
    NEGATIVE_DASHES,
    SKIP_CORNER,
    SKIP_WIDTH,
    TINT,
    TRACE_WIDTH,
    Band,
    Item,
    Label,
    Point,
    Scene,
    Skip,
    Trace,
    Wire,
)
from symnet.typeset.typst import typst_dashes


class _Painter:
    def __init__(self, scene: Scene, step: int) -> None:
        self.scene, self.step = scene, step
        self.edge_labels = [
            wire.label for wire in scene.wires if wire.label and self.shows(wire.label, wire.step)
        ]

    def color(self, name: str, faded: bool = False, step: int = 1) -> str:
        opacity = f"{round(255 * FADED):02x}" if faded else ""
        if step > self.step:
            opacity = f"{round(255 * AWAITED):02x}"
        return f'rgb("{self.scene.theme[name]}{opacity}")'

    def shows(self, label: Label, step: int) -> bool:
        return label.number is None or step <= self.step

    def point(self, point: Point) -> str:
        return f"({point[0]:.2f}pt, {self.scene.height - point[1]:.2f}pt)"

    def path(self, points: Sequence[Point], style: str) -> str:
        first, *rest = map(self.point, points)
        return f"#place(curve({style}, curve.move({first}), {', '.join(f'curve.line({p})' for p in rest)}))"

    def stroke(self, color: str, width: float, dashes: tuple[float, ...] = ()) -> str:
        return f'stroke: (paint: {color}, thickness: {width:.2f}pt, join: "round"{typst_dashes(dashes)})'

    def centred(self, thing: Item | Label | Band, content: str) -> str:
        return (
            f"#place(dx: {thing.x - thing.w / 2:.2f}pt, dy: "
            f"{self.scene.height - thing.y - thing.h / 2:.2f}pt, {content})"
        )

    def label(self, label: Label, color: str, backed: bool = False) -> str:
        backing = ""
        if backed and not self.scene.transparent:
            backing = f", fill: {self.color('background')}, outset: (x: {label.backing:g}pt, y: 0.4pt)"
        body = (
            f"box(width: {label.w + 0.02:.3f}pt, height: {label.h:.2f}pt{backing}, text(fill: {color}, "
            f"{label.typst()}))"
        )
        return self.centred(label, f"rotate({-label.angle:.2f}deg, {body})" if label.angle else body)

    def arrowhead(self, start: Point, tip: Point, color: str, width: float) -> tuple[Point, str]:
        """Where the line towards `tip` must stop, and the head."""
        (x0, y0), (x1, y1) = start, tip
        head = (2.8 + 3 * width) / math.hypot(x1 - x0, y1 - y0)  # as TikZ's "latex" tip
        dx, dy = head * (x1 - x0), head * (y1 - y0)
        barbs = [(x1 - dx + side * dy, y1 - dy - side * dx) for side in (0.33, -0.33)]
        return (x1 - 0.95 * dx, y1 - 0.95 * dy), self.path([tip, *barbs], f"fill: {color}, stroke: none")

    def wire(self, wire: Wire) -> Iterator[str]:
        color, pen = self.color(wire.color, wire.faded, wire.step), self.scene.pen(wire)
        start, tip = (wire.tip, wire.start) if self.scene.backward else (wire.start, wire.tip)
        stop, head = self.arrowhead(start, tip, color, pen.width)
        for part in (
            visible_parts(start, stop, self.edge_labels) if self.scene.transparent else [[start, stop]]
        ):
            yield self.path(part, self.stroke(color, pen.width, pen.dashes))
        yield head

    def skip(self, skip: Skip) -> Iterator[str]:
        points, color = skip.points, self.color("text")
        stop, head = self.arrowhead(points[-2], points[-1], color, SKIP_WIDTH)
        steps = [f"curve.move({self.point(points[0])})"]
        for before, corner, after in zip(points, points[1:], points[2:], strict=False):
            steps.append(f"curve.line({self.point(_near(corner, before))})")
            steps.append(f"curve.quad({self.point(corner)}, {self.point(_near(corner, after))})")
        steps.append(f"curve.line({self.point(stop)})")
        yield f"#place(curve({self.stroke(color, SKIP_WIDTH)}, {', '.join(steps)}))"
        yield head

    def trace(self, trace: Trace) -> Iterator[str]:
        color, (*way, tip) = self.color("edge"), trace.points
        if trace.forks:
            corner = f"dx: {tip[0] - FORK:.2f}pt, dy: {self.scene.height - tip[1] - FORK:.2f}pt"
            stop, head = tip, f"#place({corner}, circle(radius: {FORK:g}pt, fill: {color}))"
        else:
            stop, head = self.arrowhead(way[-1], tip, color, TRACE_WIDTH)
        yield self.path([*way, stop], self.stroke(color, TRACE_WIDTH))
        yield head
        for label in (label for label in trace.labels() if label.step <= self.step):
            if label is trace.gradient:
                size = f"width: {label.w:.2f}pt, height: {label.h:.2f}pt, outset: {TINT:g}pt"
                yield self.centred(label, f"box({size}, radius: 2pt, fill: {self.color('tint')})")
            yield self.label(label, self.color(label.color))

    def band(self, band: Band) -> str:
        size = f"width: {band.w:.2f}pt, height: {band.h:.2f}pt"
        tint = f"{self.color('edge')}.transparentize({1 - BAND_OPACITY:.0%})"
        return self.centred(band, f"rect(radius: {BAND_CORNER:g}pt, {size}, fill: {tint})")

    def item(self, item: Item) -> Iterator[str]:
        def color(name: str) -> str:
            return self.color(name, item.faded, item.step)

        if item.role != "dots":
            pen = self.scene.pen(item)
            outline = self.stroke(color(item.outline), pen.width, pen.dashes)
            style = f"fill: {color(item.color('fill'))}, {outline}"
            shape = "rect(radius: 3pt, " if item.box else "ellipse("
            yield self.centred(item, f"{shape}width: {item.w:.2f}pt, height: {item.h:.2f}pt, {style})")
        if item.glyph and not item.value:
            stroke = self.stroke(color(item.color("line")), 0.8)
            for points in self.scene.glyphs[item.glyph]:
                yield self.path([(item.x + x, item.y + item.glyph_y + y) for x, y in points], stroke)
        for label in filter(None, (item.label, item.value)):
            if self.shows(label, item.step):
                yield self.label(label, self.color("edge" if item.faded else "text", step=item.step))

    def lines(self) -> Iterator[str]:
        scene = self.scene
        yield from map(self.band, scene.bands)
        for skip in scene.skips:
            yield from self.skip(skip)
        for wire in sorted(scene.wires, key=lambda wire: (wire.marked, not wire.faded)):
            yield from self.wire(wire)
        for trace in scene.traces:
            yield from self.trace(trace)
        for item in scene.items:
            yield from self.item(item)
        for wire in scene.wires:
            if wire.label and self.shows(wire.label, wire.step):
                yield self.label(wire.label, self.color(wire.text_color, step=wire.step), backed=True)
        for label in scene.free_labels():
            yield self.label(label, self.color(label.color))
        for role, *ends in scene.legend_strokes():
            dashes = NEGATIVE_DASHES if role == "negative" and scene.theme.dashes else ()
            yield self.path(ends, self.stroke(self.color(role), 1.4, dashes))


def _near(corner: Point, other: Point) -> Point:
    """Where the rounding of a corner begins, on the way to the other point."""
    share = SKIP_CORNER / math.dist(corner, other)
    return corner[0] + share * (other[0] - corner[0]), corner[1] + share * (other[1] - corner[1])


def _page(scene: Scene, step: int) -> str:
    body = "\n".join(_Painter(scene, step).lines())
    if scene.scale == 1 and not scene.padding:
        return body
    box = f"box(width: {scene.width:.2f}pt, height: {scene.height:.2f}pt)[\n{body}\n]"
    scaled = f"scale({scene.scale:.0%}, origin: top + left, reflow: true, {box})"
    return f"#place(dx: {scene.scale * scene.padding:.2f}pt, {scaled})"


def render(scene: Scene, format: str) -> bytes:
    """The format "steps" is a PDF with a page for each step."""
    steps = range(1, scene.steps + 1) if format == "steps" else [scene.steps]
    width, height = (scene.scale * side for side in (scene.width + 2 * scene.padding, scene.height))
    paper = "none" if scene.transparent else f'rgb("{scene.theme["background"]}")'
    size = f"width: {width:.2f}pt, height: {height:.2f}pt"
    source = f"{engine.PREAMBLE}#set page({size}, margin: 0pt, fill: {paper})\n"
    source += "\n#pagebreak()\n".join(_page(scene, step) for step in steps)
    data = engine.compile_typst(
        source, "pdf" if format == "steps" else format, longest_side=max(width, height)
    )
    return titled(data, scene.description) if format == "svg" else data


def titled(svg: bytes, description: str) -> bytes:
    """Letters are drawn as outlines, so the words go in a title, for search and for screen readers."""
    opening, rest = svg.split(b">", 1)
    return opening + f"><title>{escape(description, quote=False)}</title>".encode() + rest
