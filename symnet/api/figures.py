"""`symnet.diagram` and the figure it returns."""

from pathlib import Path
from typing import Any

from symnet.api.learning import edge_gradients
from symnet.derive.exact import exact_pass
from symnet.figures.diagram import FORMATS, KINDS, WEIGHTS, draw, encode
from symnet.figures.drawing import Drawing
from symnet.figures.scene import Scene
from symnet.figures.theme import load_theme
from symnet.formats.files import PathLike, as_path, write_files
from symnet.model.colouring import colouring_of
from symnet.model.errors import SymnetError, choose, place, whole
from symnet.model.graph import Highlight
from symnet.model.network import Network, is_dense_chain, one_input, require_dense_chain, require_numbers
from symnet.typeset.forms import speller_for

_DIRECTIONS = {
    "right": False,
    "up": True,
    "lr": False,
    "bt": True,
    "left-to-right": False,
    "bottom-to-top": True,
}


def format_of(path: Path, formats: tuple[str, ...]) -> str:
    with place(str(path)):
        return choose(path.suffix[1:], formats, "file suffix")


class Diagram:
    """A laid-out diagram. It displays in a notebook."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def save(self, path: PathLike, *, standalone: bool = False) -> Path:
        """Write .svg, .pdf, .png, .dot or .tex (TikZ); `standalone` makes the TikZ a whole document."""
        target = as_path(path)
        format = format_of(target, FORMATS)
        if standalone and format != "tex":
            raise SymnetError(f"{target}: standalone is for TikZ. Name a .tex file.")
        write_files({target: encode(self._scene, format, standalone)})
        return target

    def svg(self) -> str:
        return encode(self._scene, "svg").decode()

    def tikz(self, *, standalone: bool = False) -> str:
        return encode(self._scene, "tex", standalone).decode()

    def dot(self) -> str:
        return encode(self._scene, "dot").decode()

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Diagram of {self._scene.description}>"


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
    max_units: int = 8,
) -> Diagram:
    """Draw the "network" unit by unit, one "neuron", the "general" network of K layers, or "blocks".

    The neuron, the general network and `highlight` are for chains of dense layers.

    `weights` labels the edges: "none", "symbols", "values", "matrices", "auto" for what is legible, or
    "gradients" of `loss` at `input` and `target`.
    `input` shows each unit's value. `highlight` is "unit:LAYER,UNIT", "weight:LAYER,UNIT,SOURCE" or
    "paths:LAYER,UNIT,SOURCE". `signs` colours edges by sign and widens them by size; it is on with values.
    `color` gives a colour to each "layer", to each "unit" of layer 1 or of "unit:LAYER", or to each branch of
    "path:LAYER,UNIT,SOURCE", as in `symnet.equations`. Numbers have `digits` decimals; more if many are
    small.
    """
    kind, weights = choose(kind, KINDS, "kind"), choose(weights, WEIGHTS, "weights option")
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
        if asked[what] and kind in ("general", "blocks"):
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
        found={} if input is None else exact_pass(net, one_input(input, net.shapes[0], "the input")),
    )
    return Diagram(draw(drawing, kind))
