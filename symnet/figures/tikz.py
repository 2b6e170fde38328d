"""A scene as TikZ that a person can edit: named nodes, named styles, the document's own fonts."""

import math
from collections.abc import Iterator

from symnet.figures.gaps import corners
from symnet.figures.scene import (
    AWAITED,
    BAND_CORNER,
    BAND_OPACITY,
    EDGE_WIDTH,
    FADED,
    FONT,
    FORK,
    SKIP_CORNER,
    SKIP_WIDTH,
    SMALL,
    TINT,
    TRACE_WIDTH,
    Item,
    Label,
    Scene,
    Trace,
    Wire,
)
from symnet.figures.theme import UNIT_ROLES, tone_name
from symnet.typeset import tree
from symnet.typeset.latex import latex
from symnet.typeset.latex_text import escape, font_preamble
from symnet.typeset.macros import defined_in, definitions_in

STANDALONE = r"""\documentclass{article}
%s
\usepackage{amsmath,amssymb,tikz}
\usepackage[paperwidth=%.1fpt, paperheight=%.1fpt, margin=1pt]{geometry}
\pagestyle{empty}
\setlength{\parindent}{0pt}
\setlength{\topskip}{0pt}
\begin{document}
%s\end{document}
"""


def pt(value: float) -> str:
    return f"{round(value, 1) + 0.0:g}"


def paint(name: str) -> str:
    return "symnet-" + name.replace(" ", "-")


def label_text(label: Label) -> str:
    if label.node == tree.VDOTS:  # \vdots has blank space on top, which would set it too low
        return r"\raisebox{0pt}[9pt]{$\vdots$}"
    parts = label.node.items if isinstance(label.node, tree.Row) else (label.node,)
    if any(isinstance(part, tree.Text) for part in parts):
        return "".join(escape(p.text) if isinstance(p, tree.Text) else f"${latex(p)}$" for p in parts)
    return f"${latex(label.node)}$"


def font_option(size: float) -> str:
    return rf"font=\fontsize{{{size:g}}}{{{size + 2:g}}}\selectfont"


def _styles(scene: Scene) -> Iterator[str]:
    diameter = max((i.w for i in scene.items if not i.box and i.role not in ("bias", "dots")), default=24)
    yield f"x=1pt, y=1pt, {font_option(FONT)}, text={paint('text')}, inner sep=0pt, outer sep=0pt"
    if scene.scale != 1:
        yield f"scale={scene.scale:g}, transform shape"
    yield f"unit/.style={{circle, line width=0.7pt, minimum size={pt(diameter)}pt}}"
    for role in UNIT_ROLES:
        size = ", minimum size=18pt" if role == "bias" else ""
        yield f"{role}/.style={{unit, draw={paint(role + ' line')}, fill={paint(role + ' fill')}{size}}}"
    yield "dots/.style={circle}"
    yield "block/.style={rectangle, rounded corners=3pt}"
    tip = "latex-" if scene.backward else "-latex"
    yield f"link/.style={{{tip}, line width={EDGE_WIDTH}pt, draw={paint('edge')}}}"
    yield f"bias link/.style={{link, draw={paint('bias line')}}}"
    if any(role for role, _ in scene.legend) or {"positive", "negative"} & {w.role for w in scene.wires}:
        yield f"positive/.style={{link, draw={paint('positive')}}}"
        dashes = ", dash pattern=on 3pt off 2pt" if scene.theme.dashes else ""
        yield f"negative/.style={{link, draw={paint('negative')}{dashes}}}"
    if scene.skips:
        pen = f"line width={SKIP_WIDTH}pt, draw={paint('text')}"
        yield f"skip/.style={{-latex, {pen}, rounded corners={SKIP_CORNER:g}pt}}"
        tint = f"fill={paint('edge')}, fill opacity={BAND_OPACITY}"
        yield f"band/.style={{{tint}, rounded corners={BAND_CORNER:g}pt}}"
    if scene.traces:
        yield f"wire/.style={{link, line width={TRACE_WIDTH}pt}}"
        yield f"value/.style={{text={paint('value')}}}"
        tint = f"fill={paint('tint')}, rounded corners=2pt, inner sep={TINT:g}pt"
        yield f"gradient/.style={{text={paint('gradient')}, {tint}}}"
    backing = "" if scene.transparent else f"fill={paint('background')}, "
    yield f"weight/.style={{{backing}fill opacity=1, inner xsep=0.8pt, inner ysep=0.4pt}}"
    yield f"note/.style={{{font_option(SMALL)}}}"
    yield "caption/.style={note, text height=0.76em, text depth=0.24em}"
    yield f"marked/.style={{draw={paint('highlight')}, line width=1.3pt}}"
    yield f"faded/.style={{opacity={FADED}, text opacity=1, text={paint('edge')}}}"
    if scene.steps > 1:
        yield f"awaited/.style={{opacity={AWAITED}, text opacity={AWAITED}}}"
    for step in range(2, scene.steps + 1):
        yield rf"step {step}/.code={{\alt<{step}->{{}}{{\pgfkeysalso{{awaited}}}}}}"
    things: list[Item | Wire] = [*scene.items, *scene.wires]
    for tone, thing in sorted({thing.tone: thing for thing in things if thing.tone is not None}.items()):
        name, lengths = tone_name(tone), scene.pen(thing).dashes
        pattern = " ".join(f"{'off' if n % 2 else 'on'} {dash:g}pt" for n, dash in enumerate(lengths))
        dashes = f", dash pattern={pattern}" if pattern else ""
        yield f"{name}/.style={{draw={paint(name + ' line')}{dashes}}}"
    for name, strokes in scene.glyphs.items():
        path = " ".join(" -- ".join(f"({pt(x)},{pt(y)})" for x, y in points) for points in strokes)
        yield rf"{name} curve/.pic={{\draw[pic actions, line width=0.8pt, line join=round] {path};}}"


def _font_style(label: Label) -> list[str]:
    styles = ["note"] if label.size == SMALL else []
    if label.size > FONT:
        styles = [font_option(label.size)]
    if label.lined:
        styles = ["caption"] if label.size == SMALL else ["caption", font_option(label.size)]
    return styles if label.tone is None else [*styles, f"text={paint(label.color)}"]


def _emphasis(thing: Item | Wire) -> list[str]:
    styles = [style for style, applies in (("marked", thing.marked), ("faded", thing.faded)) if applies]
    return styles if thing.tone is None else [*styles, tone_name(thing.tone)]


def _arrival(step: int) -> list[str]:
    """The last of its styles, since it overrides their opacity."""
    return [f"step {step}"] if step > 1 else []


def _arriving(label: Label, step: int) -> str:
    """A number would give the answer away, so it is not even faint before its step."""
    return (
        rf"\visible<{step}->{{{label_text(label)}}}"
        if step > 1 and label.number is not None
        else label_text(label)
    )


def _item(item: Item, pen: tree.Pen) -> Iterator[str]:
    styles = [item.role, *_emphasis(item)]
    if item.tone is not None:
        styles += [f"fill={paint(item.color('fill'))}", f"line width={pen.width:g}pt"]
    if item.box:
        styles += ["block", f"minimum width={pt(item.w)}pt", f"minimum height={pt(item.h)}pt"]
    elif item.role == "dots":
        styles.append(f"minimum size={pt(item.w)}pt")
    stacked = item.value or item.glyph
    if not stacked and item.label.size == SMALL:
        styles.append("note")
    styles += _arrival(item.step)
    line = (
        rf"\node[{', '.join(styles)}] ({item.name}) at ({pt(item.x)},{pt(item.y)}) "
        rf"{{{'' if stacked else _arriving(item.label, item.step)}}};"
    )
    for label in filter(None, (item.label, item.value) if stacked else ()):
        options = _font_style(label)
        if item.faded:
            options.append(f"text={paint('edge')}")
        options += [f"yshift={pt(label.y - item.y)}pt", *_arrival(item.step)]
        line += rf" \node[{', '.join(options)}] at ({item.name}) {{{_arriving(label, item.step)}}};"
    yield line
    if item.glyph and not item.value:
        faded = ", faded" if item.faded else ""
        own = f"draw={paint(item.color('line'))}{faded}, yshift={pt(item.glyph_y)}pt"
        yield rf"\pic[{', '.join([own, *_arrival(item.step)])}] at ({item.name}) {{{item.glyph} curve}};"


def _wire(wire: Wire, pen: tree.Pen, node: str) -> str:
    style = {"edge": "link", "fixed": "link", "bias": "bias link"}.get(wire.role, wire.role)
    styles = [style, *_emphasis(wire)]
    if pen.width != EDGE_WIDTH:
        styles.append(f"line width={pen.width:.2f}pt")
    styles += _arrival(wire.step)
    return rf"\draw[{', '.join(styles)}] ({wire.tail.name}) --{node} ({wire.head.name});"


def _weight(wire: Wire) -> str:
    node = ""
    if label := wire.label:
        share = math.dist(wire.start, (label.x, label.y)) / math.dist(wire.start, wire.tip)
        own = ["weight", *_font_style(label), f"pos={share:.3f}"]
        if label.number is not None:
            own.append(f"inner xsep={label.backing:g}pt")
        if label.angle:
            own.append("sloped")
        if wire.text_color not in ("text", "edge"):
            own.append(f"text={paint(wire.text_color)}")
        node = f" node[{', '.join([*own, *_arrival(wire.step)])}] {{{_arriving(label, wire.step)}}}"
    return node


def _edges(scene: Scene) -> Iterator[str]:
    wires = sorted(scene.wires, key=lambda wire: (wire.marked, not wire.faded))
    labels = [wire.label for wire in wires if wire.label]
    if not scene.transparent or not labels:
        yield from (_wire(wire, scene.pen(wire), _weight(wire)) for wire in wires)
        return
    yield r"\begin{scope}[even odd rule] % with a gap for each label"
    yield rf"\clip (0,0) rectangle ({pt(scene.width)},{pt(scene.height)})"
    for label in labels:
        yield "  " + "".join(f"({pt(x)},{pt(y)}) -- " for x, y in corners(label)) + "cycle"
    yield ";"
    yield from (_wire(wire, scene.pen(wire), "") for wire in wires)
    yield r"\end{scope}"
    for wire in (wire for wire in wires if wire.label):
        faded = "[faded]" if wire.faded else ""
        yield rf"\path{faded} ({wire.tail.name}) --{_weight(wire)} ({wire.head.name});"


def _skips(scene: Scene) -> Iterator[str]:
    for band in scene.bands:
        corner = f"({pt(band.x - band.w / 2)},{pt(band.y - band.h / 2)})"
        yield rf"\path[band] {corner} rectangle ++({pt(band.w)},{pt(band.h)});"
    for skip in scene.skips:
        path = " -- ".join(f"({pt(x)},{pt(y)})" for x, y in skip.points)
        yield rf"\draw[skip] {path};"


def _trace(trace: Trace) -> Iterator[str]:
    points = [f"({pt(x)},{pt(y)})" for x, y in trace.points]
    yield rf"\draw[{'wire, -' if trace.forks else 'wire'}] {' -- '.join(points)};"
    if trace.forks:
        yield rf"\fill[{paint('edge')}] {points[-1]} circle[radius={FORK:g}pt];"
    for label in trace.labels():
        styles = ", ".join(filter(None, [label.ink, *_font_style(label)]))
        node = rf"\node[{styles}] at ({pt(label.x)},{pt(label.y)}) {{{label_text(label)}}};"
        yield rf"\only<{label.step}->{{{node}}}" if label.step > 1 else node


def tikz(scene: Scene, standalone: bool = False) -> str:
    frame = f"({pt(-scene.padding)},0) rectangle ({pt(scene.width + scene.padding)},{pt(scene.height)});"
    paper = (
        rf"\useasboundingbox {frame}"
        if scene.theme["background"] == "#ffffff" or scene.transparent
        else rf"\fill[{paint('background')}, use as bounding box] {frame}"
    )
    body = [paper]
    if scene.skips:
        body += ["% Skip connections", *_skips(scene)]
    body.append("% Units")
    body += [line for item in scene.items for line in _item(item, scene.pen(item))]
    body += ["% Edges", *_edges(scene)]
    body += [line for trace in scene.traces for line in _trace(trace)]
    if scene.captions:
        body.append("% Captions")
    body += [
        rf"\node[{', '.join(_font_style(label))}] at ({pt(label.x)},{pt(label.y)}) {{{label_text(label)}}};"
        for label in scene.free_labels()
    ]
    body += [
        rf"\draw[{role}, -, line width=1.4pt] ({pt(a[0])},{pt(a[1])}) -- ({pt(b[0])},{pt(b[1])});"
        for role, a, b in scene.legend_strokes()
    ]
    macros = definitions_in([label.node for label in scene.labels()])
    lines = [
        r"% Generated by symnet. Needs \usepackage{amsmath,amssymb,tikz}.",
        *(f"% {line}" for line in macros),
        r"\begingroup",
        *(
            rf"\definecolor{{{paint(name)}}}{{HTML}}{{{color[1:].upper()}}}%"
            for name, color in scene.theme.colors.items()
        ),
        r"\begin{tikzpicture}[",
        *(f"    {style}," for style in _styles(scene)),
        "  ]",
        *(f"  {line}" for line in body),
        r"\end{tikzpicture}%",
        r"\endgroup",
    ]
    picture = "\n".join(lines) + "\n"
    if not standalone:
        return picture
    width, height = (scene.scale * side + 3 for side in (scene.width + 2 * scene.padding, scene.height))
    return defined_in(STANDALONE % (font_preamble(picture), width, height, picture), macros)
