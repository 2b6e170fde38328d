"""`symnet.diagram` and the figure it returns."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from symnet.api.computation import Request, computation_scene
from symnet.api.learning import edge_gradients
from symnet.derive.exact import exact_pass
from symnet.figures.circuit import in_steps
from symnet.figures.diagram import FORMATS, KINDS, LAYER_KINDS, WEIGHTS, draw, draw_at_width, encode
from symnet.figures.drawing import Drawing
from symnet.figures.reveal import paced
from symnet.figures.scene import Scene
from symnet.figures.theme import load_theme
from symnet.formats.files import PathLike, as_path, write_files
from symnet.model.colouring import colouring_of
from symnet.model.errors import SymnetError, choose, place, whole
from symnet.model.graph import Highlight
from symnet.model.lengths import points
from symnet.model.network import Network, is_dense_chain, one_input, require_dense_chain, require_numbers
from symnet.model.pace import Pace
from symnet.typeset.display import MAX_UNITS
from symnet.typeset.forms import pace_of, speller_for

_DIRECTIONS = {
    "right": False,
    "up": True,
    "lr": False,
    "bt": True,
    "left-to-right": False,
    "bottom-to-top": True,
}
_REVEALS = ("layer", "unit", "backward")


class Diagram:
    """A laid-out diagram. It displays in a notebook."""

    def __init__(self, scene: Scene, pace: Pace, only_layer: int | None) -> None:
        self._scene, self._pace, self._only_layer = scene, pace, only_layer

    def save(
        self,
        path: PathLike,
        *,
        standalone: bool = False,
        reveal: bool | str = False,
        transparent: bool = False,
    ) -> Path:
        """Write .svg, .pdf, .png, .dot or .tex (TikZ). With `reveal`, a PDF has a page for each step."""
        target = as_path(path)
        with place(str(target)):
            content = self._encoded(
                choose(target.suffix[1:], FORMATS, "file suffix"), standalone, reveal, transparent
            )
        write_files({target: content})
        return target

    def svg(self, *, transparent: bool = False) -> str:
        return self._encoded("svg", transparent=transparent).decode()

    def tikz(self, *, standalone: bool = False, reveal: bool | str = False, transparent: bool = False) -> str:
        """`standalone` makes it a whole document.

        `reveal` gives Beamer overlays in step with those of the equations: by "layer", by "unit", or
        "backward" as in `symnet.backprop`. True is by layer, or by unit if only one layer is drawn.
        A computational graph steps forward and then back, or only "backward".
        """
        return self._encoded("tex", standalone, reveal, transparent).decode()

    def _encoded(
        self, format: str, standalone: bool = False, reveal: bool | str = False, transparent: bool = False
    ) -> bytes:
        if standalone and format != "tex":
            raise SymnetError("standalone is for TikZ. Name a .tex file.")
        if transparent and format == "dot":
            raise SymnetError("only a picture can be transparent. Name a .svg, .png, .pdf or .tex file.")
        scene = replace(self._scene, transparent=transparent)
        if not reveal:
            return encode(scene, format, standalone)
        if standalone or format not in ("tex", "pdf"):
            raise SymnetError("this has no steps to reveal. Use TikZ inside a Beamer frame, or a .pdf file.")
        return encode(self._in_steps(scene, reveal), "steps" if format == "pdf" else format)

    def _in_steps(self, scene: Scene, reveal: bool | str) -> Scene:
        if not scene.traces:
            return paced(scene, self._pace_for(reveal), self._only_layer)
        if reveal is not True and choose(reveal, _REVEALS, "way to reveal a diagram") != "backward":
            raise SymnetError(
                f"a computational graph arrives by operation, and not by {reveal}. Use --reveal (in Python, "
                "reveal=True), or reveal it 'backward' for the gradients alone."
            )
        return in_steps(scene, forward=reveal is True)

    def _pace_for(self, reveal: bool | str) -> Pace:
        places = [item.place for column in self._scene.columns[1:] for item in column if item.place]
        if not places:
            raise SymnetError("a receptive field has no steps to reveal. Leave that out.")
        if any(item.name == "sum" for item in self._scene.items):
            raise SymnetError("a neuron has no layers or units to reveal. Use the kind 'network'.")
        has_units = all(unit is not None for _, unit in places)
        if reveal is True:
            reveal = "unit" if has_units and (self._only_layer or len(self._pace.layers) == 1) else "layer"
        way = choose(reveal, _REVEALS, "way to reveal a diagram")
        if way == "unit" and not has_units:
            raise SymnetError("blocks show no single units. Reveal them by layer.")
        return replace(self._pace, way=way)

    def dot(self) -> str:
        return encode(self._scene, "dot").decode()

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Diagram of {self._scene.description}>"


def _refuse_in_a_graph(given: dict[str, bool]) -> None:
    for option in filter(given.get, given):
        raise SymnetError(
            f"{option} does not apply to a computational graph, which shows every operation from left to "
            "right in its own two colours. Leave it out, or use the kind 'network'."
        )


def diagram(
    net: Network,
    kind: str = "network",
    notation: PathLike | None = None,
    *,
    weights: str = "auto",
    input: Any = None,
    target: Any = None,
    loss: str = "half_squared",
    highlight: Any = None,
    color: Any = None,
    theme: PathLike = "default",
    direction: str = "right",
    biases: bool = True,
    captions: bool = True,
    glyphs: bool = True,
    signs: bool | None = None,
    digits: int = 2,
    max_units: int = MAX_UNITS,
    layer: int | None = None,
    width: str | None = None,
    height: str | None = None,
) -> Diagram:
    """Draw the "network" unit by unit, one "neuron", the "general" network of K layers, or "blocks".

    Blocks show any architecture with its shapes and skips, and take the place of the network where maps,
    tokens or nodes are too many. "field" is the receptive field of one unit: of `layer`, or else of the last.
    "computation" is the computational graph of `loss`, with values forward and gradients back: numbers at
    `input` and `target`, or else symbols. It, the neuron, the general network and `highlight` are for chains
    of dense layers.

    "window" shades one window of a convolution or pooling `layer`, by default the first, and writes out its
    result. "shared" draws that layer's wiring beside its matrix. Both show numbers if given an `input`.

    "messages" is a graph layer's graph and adjacency matrix, with the messages into one node (`highlight` is
    "node:N"). "attention" is the heat map of an attention layer at `input`, and "flow" shows its matrices.
    Each draws the first such `layer`, unless another is given.

    `weights` labels the edges: "none", "symbols", "values", "matrices", "auto" for what is legible, or
    "gradients" of `loss` at `input` and `target`.
    `input` shows each unit's value. `highlight` is "layer:LAYER", "unit:LAYER,UNIT",
    "weight:LAYER,UNIT,SOURCE" or "paths:LAYER,UNIT,SOURCE", or a list of such.
    `signs` colours edges by sign and widens them by size; it is on with values.
    `color` gives a colour to each "layer", to each "unit" of layer 1 or of "unit:LAYER", or to each branch of
    "path:LAYER,UNIT,SOURCE", as in `symnet.equations`. Numbers have `digits` decimals; more if many are
    small. `layer` draws that one alone, with its sources.

    With a `width` such as "10cm", and perhaps a greatest `height`, it is exactly so wide. Its type stays
    legible, and what has no room is left out: first curves and captions, last units.
    """
    kind, weights = choose(kind, KINDS, "kind"), choose(weights, WEIGHTS, "weights option")
    if height is not None and width is None:
        raise SymnetError("a height goes with a width. Give both.")
    if kind in ("window", "shared"):
        from symnet.api.windows import Options, window_diagram  # it builds on this module

        given = {
            "--weights": weights != "auto",
            "--target": target is not None,
            "--highlight": highlight is not None,
            "--color": color is not None,
            "--signs": bool(signs),
            "--direction up": _DIRECTIONS[choose(direction, _DIRECTIONS, "direction")],
            "--no-biases": not biases,
            "--no-glyphs": not glyphs,
        }
        options = Options(notation, input, layer, theme, captions, digits, max_units, width, height)
        return window_diagram(net, kind, options, given)
    if kind in LAYER_KINDS:
        from symnet.api import layer_diagrams

        given = {
            "--weights": weights != "auto",
            "--target": target is not None,
            "--color": color is not None,
            "--signs": bool(signs),
            "--direction up": _DIRECTIONS[choose(direction, _DIRECTIONS, "direction")],
            "--no-biases": not biases,
            "--no-glyphs": not glyphs,
            "--max-units": max_units != MAX_UNITS,
        }
        own = layer_diagrams.Request(
            notation, input, highlight, theme, captions, digits, layer, width, height
        )
        return layer_diagrams.layer_diagram(net, kind, own, given)
    if kind == "computation":
        _refuse_in_a_graph(
            {
                "--weights none": weights == "none",
                "--highlight": highlight is not None,
                "--color": color is not None,
                "--signs": bool(signs),
                "--direction up": _DIRECTIONS[choose(direction, _DIRECTIONS, "direction")],
                "--no-biases": not biases,
                "--no-glyphs": not glyphs,
                "--max-units": max_units != MAX_UNITS,
                "--layer": layer is not None,
            }
        )
        request = Request(
            notation,
            weights,
            input,
            target,
            loss,
            load_theme(theme),
            digits=whole(digits, "digits", 1, 30),
            legend=captions,
            width=None if width is None else points(width, "width"),
            height=None if height is None else points(height, "height"),
        )
        scene = computation_scene(net, request)
        return Diagram(scene, pace_of(speller_for(net, notation), "layer", max_units), None)
    if kind == "field":
        up = _DIRECTIONS[choose(direction, _DIRECTIONS, "direction")]
        given = {
            "--weights": weights != "auto",
            "--highlight": highlight,
            "--color": color,
            "--direction up": up,
        }
        for option in filter(given.get, given):
            raise SymnetError(f"{option} does not apply to a receptive field. Leave it out.")
    if kind in ("neuron", "general"):
        require_dense_chain(net, f"the {kind} diagram")
    speller = speller_for(net, notation, "general" if kind == "general" else "scalar")
    colouring = None if color is None else colouring_of(color, net)
    if colouring and signs:
        raise SymnetError("signs and color would both colour the edges. Use one or the other.")
    if signs is None:
        signs = weights in ("values", "gradients") and colouring is None
    asked = {"values": weights in ("values", "gradients") or signs, "input": input is not None}
    if colouring and colouring.way != "layer":
        asked[f"colours by {colouring.way}"] = True
    if kind == "general":
        asked["highlight"] = highlight is not None
    else:
        asked["symbols"] = weights == "symbols"
    for what in asked:
        if asked[what] and kind in ("general", "blocks", "field"):
            others = "'network' or 'neuron'" if is_dense_chain(net) else "'network'"
            raise SymnetError(f"the {kind} diagram has no place for {what}. Use the kind {others}.")
    if asked["values"]:
        require_numbers(net)
    edge_values = None
    if weights == "gradients":
        weights, (input, edge_values) = "values", edge_gradients(net, loss, input, target)
    elif target is not None:
        raise SymnetError(
            'a target is for showing gradients. Add --weights gradients (in Python, weights="gradients").'
        )
    mark = None if highlight is None else Highlight.of(highlight, net)
    if colouring and mark is None:
        mark = colouring.paths
    if layer is not None and kind == "general":
        raise SymnetError("the general diagram stands for any layers. Leave the layer out.")
    drawing = Drawing(
        net,
        speller,
        load_theme(theme),
        weights,
        upward=_DIRECTIONS[choose(direction, _DIRECTIONS, "direction")],
        biases=biases,
        captions=captions,
        glyphs=glyphs,
        signs=signs,
        digits=whole(digits, "digits", 1, 30),
        max_units=whole(max_units, "max_units", 3, 64),
        highlight=mark,
        colouring=colouring,
        edge_values=edge_values,
        only_layer=None if layer is None else whole(layer, "layer", 1, len(net.sizes) - 1),
        found={} if input is None else exact_pass(net, one_input(input, net.shapes[0], "the input")),
    )
    if width is None:
        scene = draw(drawing, kind)
    else:
        most = None if height is None else points(height, "height")
        scene = draw_at_width(drawing, kind, points(width, "width"), most)
    return Diagram(scene, pace_of(speller, "layer", drawing.max_units), drawing.only_layer)
