"""From a request to a finished diagram: choosing what is legible, and saying so where nothing is."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from math import prod

from symnet.derive.fields import has_rows
from symnet.figures import engine
from symnet.figures.architecture import architecture
from symnet.figures.circuit_dot import circuit_dot
from symnet.figures.dot import dot_source, route
from symnet.figures.drawing import Drawing
from symnet.figures.field import field
from symnet.figures.fitting import fitted
from symnet.figures.kinds import SCENES
from symnet.figures.layout import PAGE, SLIDE, TIDY_SCALE, lay_out, scale_to_fit
from symnet.figures.path import path_scene
from symnet.figures.placed import Placed
from symnet.figures.placement import MANNERS, Manner
from symnet.figures.render import render
from symnet.figures.rows import MAX_COLUMNS
from symnet.figures.scene import FONT, Point, Scene
from symnet.figures.sizing import at_width, lacks_labels
from symnet.figures.theme import Theme
from symnet.figures.tikz import tikz
from symnet.model.connections import terms_of
from symnet.model.errors import SymnetError, SymnetWarning
from symnet.model.lengths import CENTIMETRE
from symnet.model.network import Network, is_dense_chain, layers_of
from symnet.typeset.latex_text import beyond_pdflatex
from symnet.typeset.tree import Node, Text

LAYER_KINDS = ("messages", "attention", "flow")
KINDS = (*SCENES, "field", "computation", "window", "shared", *LAYER_KINDS)
WEIGHTS = ("auto", "none", "symbols", "values", "matrices", "gradients")
FORMATS = ("svg", "pdf", "png", "tex", "dot")
LEGIBLE = 7.0  # points
_MOST_LABELS = 80  # in one gap; the figure would be a metre tall
_MOST_LABELS_BY_DEFAULT = 16
_LAYER_LENGTH = 62.0
_TIDY = MANNERS[:2]  # labels in one column
_SCALES = (1.0, 0.9, 0.8)  # the smallest words are then over 7 pt

Manners = tuple[Manner, ...]


def _warn(message: str) -> None:
    warnings.warn(message, SymnetWarning, stacklevel=4)


def _is_legible(scene: Scene) -> bool:
    return FONT * scale_to_fit(scene) >= LEGIBLE


def _versions(drawing: Drawing, manners: Manners) -> list[tuple[Drawing, Manners]]:
    """Ways to draw a network with channels or skips unit by unit, from the fullest to the smallest.

    Such a figure is tall. Its units shrink without their curves, which the captions name anyway.
    """
    versions = [(drawing, manners)]
    if drawing.weights in ("symbols", "values") and _shares_weights(drawing.net):
        versions = [(replace(drawing, only_first=True), MANNERS)]
        if SCENES["network"](drawing).most_labels <= _MOST_LABELS_BY_DEFAULT:
            versions.insert(0, (drawing, _TIDY))
    if drawing.glyphs and drawing.captions and not drawing.found and not drawing.upward:
        return [
            (replace(version, glyphs=glyphs), own) for version, own in versions for glyphs in (True, False)
        ]
    return versions


def _shares_weights(net: Network) -> bool:
    terms = (term for k, layer in enumerate(layers_of(net), 1) for term in terms_of(layer, k))
    return any(term.parameter and term.most_uses > prod(term.parameter.dims) for term in terms)


def _laid_out(scene: Scene, most_labels: int, manners: Manners, least_scale: float = 0) -> Scene | None:
    return scene if scene.most_labels <= most_labels and lay_out(scene, manners, least_scale) else None


def _attempt(
    drawing: Drawing, kind: str, most_labels: int, manners: Manners = MANNERS, insist: bool = True
) -> Scene | None:
    """The first version that is legible; or else, on `insist`, the smallest."""
    if kind != "network" or is_dense_chain(drawing.net):
        return _laid_out(SCENES[kind](drawing), most_labels, manners)
    versions = _versions(drawing, manners)
    for version, own in versions[:-1] if insist else versions:
        scene = _laid_out(SCENES[kind](version), most_labels, own, LEGIBLE / FONT)
        if scene and _is_legible(scene):
            return scene
    smallest, own = versions[-1]
    return _laid_out(SCENES[kind](smallest), most_labels, own) if insist else None


def _may_label_edges(drawing: Drawing, kind: str) -> bool:
    net = drawing.net
    if kind == "network":
        return max(net.sizes) <= drawing.max_units or bool(drawing.highlight) or _shares_weights(net)
    return kind == "neuron" or (kind == "general" and len(net.sizes) == 2)


def _chosen(drawing: Drawing, kind: str) -> Scene:
    """Labels on the edges if they fit a slide tidily; else on each gap's matrix; else none."""
    if _may_label_edges(drawing, kind):
        request = replace(
            drawing,
            weights="values" if drawing.found else "symbols",
            only_marked=kind == "network" and drawing.highlight is not None,
        )
        scene = _attempt(
            request,
            kind,
            _MOST_LABELS if kind == "neuron" else _MOST_LABELS_BY_DEFAULT,
            MANNERS if drawing.highlight else _TIDY,
            insist=False,
        )
        if scene and (scale_to_fit(scene) > TIDY_SCALE or kind == "neuron"):
            return scene
        if scene and _shares_weights(drawing.net) and _is_legible(scene):
            return scene
    for weights in ["matrices", "none"] if drawing.shapes else ["none"]:
        scene = _attempt(replace(drawing, weights=weights), kind, _MOST_LABELS)
        assert scene is not None
        if _is_legible(scene):
            break
    assert scene is not None
    return scene


def _deep_gradients(drawing: Drawing) -> Scene:
    """Every layer, since how the gradients change with depth is the point: so one number for each."""
    widest = SLIDE[0] * FONT / LEGIBLE
    room = min(max(SLIDE[0], _LAYER_LENGTH * len(drawing.net.sizes)), widest), SLIDE[1]
    if drawing.upward:
        room = PAGE
    return fitted(replace(drawing, weights="largest", found={}, room=room), "network")


def _requested(drawing: Drawing, kind: str) -> Scene:
    net = drawing.net
    if drawing.edge_values is not None and kind == "network" and len(net.sizes) > 4 and is_dense_chain(net):
        scene = _attempt(drawing, kind, _MOST_LABELS) if len(net.sizes) <= MAX_COLUMNS else None
        return scene if scene and _is_legible(scene) else _deep_gradients(drawing)
    better = "Use --weights matrices."
    if is_dense_chain(net):
        better = "Use --weights matrices, or label one unit's edges with --highlight unit:LAYER,UNIT."
    scene = _attempt(drawing, kind, _MOST_LABELS)
    if scene is None:
        _warn(
            "there are too many edges for each to carry a legible label, so the matrices are labelled. "
            f"{better}"
        )
        scene = _attempt(replace(drawing, weights="matrices"), kind, _MOST_LABELS)
        assert scene is not None
    elif (
        drawing.weights in ("symbols", "values") and kind == "network" and max(net.sizes) > drawing.max_units
    ):
        labelled = sum(wire.label is not None for wire in scene.wires)
        if labelled < net.parameter_count:
            _warn(
                f"a label on each of the {net.parameter_count:,} parameters cannot be legible: "
                f"{labelled} are labelled, and dots stand for the rest. {better}"
            )
    return scene


def _for_a_slide(drawing: Drawing, kind: str) -> Scene:
    scene = _chosen(drawing, kind) if drawing.weights == "auto" else _requested(drawing, kind)
    if (size := FONT * scale_to_fit(scene)) < LEGIBLE:
        crowded = sum(wire.label is not None for wire in scene.wires) > 8 and kind == "network"
        _warn(
            f"fitted to a {'page' if scene.upward else 'slide'}, this figure's symbols are {size:.1f} pt, "
            "and under "
            f"{LEGIBLE:g} pt is not legible. "
            f"Use {'--weights matrices' if crowded else '--max-units 4 or --kind blocks'}."
        )
    return scene


def _is_better_as_blocks(drawing: Drawing) -> bool:
    """Maps, tokens and nodes say little once dots stand for some units, unless units were asked about."""
    net = drawing.net
    if drawing.weights != "auto" or drawing.found or drawing.signs or drawing.highlight:
        return False
    if drawing.only_layer or not (has_rows(net) or len(net.shapes[0]) > 2):
        return False
    is_abridged = max(net.sizes) > drawing.max_units or len(net.sizes) > drawing.max_layers
    return is_abridged or not _is_legible(_chosen(replace(drawing, room=None), "network"))


def _kind_drawn(drawing: Drawing, kind: str) -> str:
    """Plain blocks are left for dense chains, for one layer, and for the direction up."""
    if kind == "network" and _is_better_as_blocks(drawing):
        kind = "blocks"
    is_plain = is_dense_chain(drawing.net) or drawing.upward or drawing.only_layer
    return "architecture" if kind == "blocks" and not is_plain else kind


_PLACED = {"architecture": architecture, "field": field}


def _placed(drawing: Drawing, kind: str, room: Point) -> tuple[Scene, float]:
    """With the scale at which it fits. Its type shrinks a little where that saves a row, or layers."""
    versions = []
    for scale in _SCALES:
        scene = _PLACED[kind](drawing, (room[0] / scale, room[1] / scale))
        is_over = scene.width * scale > room[0] or scene.height * scale > room[1]
        breaks = sum(len(column) == 1 and column[0].role == "dots" for column in scene.columns)
        if not is_over and not breaks:
            return scene, scale
        if not is_over:
            versions.append((breaks - len(scene.columns), breaks, scale, scene))
    if versions:
        *_, scale, scene = min(versions, key=lambda own: own[:2])
    return scene, scale


def draw(drawing: Drawing, kind: str) -> Scene:
    if (kind := _kind_drawn(drawing, kind)) in _PLACED:
        return _placed(drawing, kind, drawing.room or SLIDE)[0]
    return _routed(fitted(drawing, kind) if drawing.room else _for_a_slide(drawing, kind))


def _placed_at_width(drawing: Drawing, kind: str, width: float, height: float | None) -> Scene:
    scene, scale = _placed(drawing, kind, (width, height or PAGE[1]))
    if scene.width * scale > width or (height and scene.height * scale > height):
        sides = (f"{side * scale / CENTIMETRE + 0.05:.1f}cm" for side in (scene.width, scene.height))
        raise SymnetError(
            f"this diagram would not be legible in so little room. Give it {' by '.join(sides)}."
        )
    scene.scale, scene.padding = scale, (width / scale - scene.width) / 2
    return scene


def draw_at_width(drawing: Drawing, kind: str, width: float, height: float | None) -> Scene:
    if (kind := _kind_drawn(drawing, kind)) in _PLACED:
        return _placed_at_width(drawing, kind, width, height)
    scene = at_width(drawing, kind, width, height)
    if lacks_labels(scene, drawing):
        _warn(
            "at this size the weights have no room for legible labels, so they have none. Give a greater "
            "--width or --height, draw one --layer, or label a few with --highlight."
        )
    return _routed(scene)


def _routed(scene: Scene) -> Scene:
    route(scene)
    engine.warn_of_missing_glyphs(_words(scene))
    return scene


def draw_path(nodes: Sequence[Node], slopes: Sequence[Node], theme: Theme) -> Scene:
    """Circles in a row, with slope n over edge n in tone n, counted from 0."""
    scene = path_scene(nodes, slopes, theme)
    route(scene)
    return scene


def _words(scene: Scene) -> str:
    parts = (part for label in scene.labels() for part in getattr(label.node, "items", (label.node,)))
    return "".join(part.text for part in parts if isinstance(part, Text))


def warn_of_pdflatex(source: str) -> None:
    if missing := beyond_pdflatex(source):
        _warn(
            f"pdflatex has no glyph for {engine.described(missing)}. "
            "Compile the .tex output with LuaLaTeX and a font that has it."
        )


def encode(scene: Scene, format: str, standalone: bool = False) -> bytes:
    if format == "tex":
        source = tikz(scene, standalone)
        warn_of_pdflatex(source)
        return source.encode()
    if format == "dot" and isinstance(scene, Placed):
        if scene.as_graph is None:
            raise SymnetError("a receptive field is no graph for dot. Name a .svg, .png, .pdf or .tex file.")
        return dot_source(scene.as_graph).encode()
    if format == "dot":
        return (circuit_dot(scene) if scene.traces else dot_source(scene)).encode()
    return render(scene, format)
