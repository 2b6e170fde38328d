"""`symnet.diagram` of the kinds "messages", "attention" and "flow", each of which draws one layer."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symnet.api.figures import Diagram
from symnet.checking.tokens import checked_pass, first_layer, up_to
from symnet.figures.attention import heat_maps
from symnet.figures.attention_flow import flow
from symnet.figures.grids import View
from symnet.figures.messages import GraphView, messages_sketch
from symnet.figures.sketch import Sketch
from symnet.figures.sketch_formats import render, tikz
from symnet.figures.theme import load_theme
from symnet.model.errors import SymnetError, brief, whole
from symnet.model.kinds import Attention, Graph, LayerKind
from symnet.model.lengths import CENTIMETRE, points
from symnet.model.network import Network, example_of, has_numbers, layers_of, one_input
from symnet.typeset.forms import speller_for

_LAYERS: dict[str, type[LayerKind]] = {"messages": Graph, "attention": Attention, "flow": Attention}
_LEAST_SCALE = 0.785  # the smallest labels are then 7 pt


class LayerDiagram(Diagram):
    """A laid-out diagram of one layer. With `reveal`, its parts arrive one after another."""

    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch

    def _encoded(
        self, format: str, standalone: bool = False, reveal: bool | str = False, transparent: bool = False
    ) -> bytes:
        if format == "dot":
            raise SymnetError("Graphviz cannot draw this kind. Name a .svg, .png, .pdf or .tex file.")
        if standalone and format != "tex":
            raise SymnetError("standalone is for TikZ. Name a .tex file.")
        if reveal and (standalone or format not in ("tex", "pdf")):
            raise SymnetError("this has no steps to reveal. Use TikZ inside a Beamer frame, or a .pdf file.")
        if reveal and reveal is not True:
            raise SymnetError(
                f"this diagram arrives in steps of its own, and not by {reveal}. "
                "Use --reveal (in Python, reveal=True)."
            )
        sketch = replace(self._sketch if reveal else self._sketch.still(), transparent=transparent)
        if format == "tex":
            return tikz(sketch, standalone).encode()
        return render(sketch, "steps" if reveal else format)

    def dot(self) -> str:
        return self._encoded("dot").decode()

    def __repr__(self) -> str:
        return f"<Diagram of {self._sketch.description}>"


@dataclass(frozen=True)
class Request:
    """The options of `symnet.diagram` that these kinds take."""

    notation: Any
    input: Any
    highlight: Any
    theme: Any
    captions: bool
    digits: int
    layer: int | None
    width: str | None
    height: str | None


def _layer_number(net: Network, kind: str, asked: int | None) -> int:
    wanted, layers = _LAYERS[kind], layers_of(net)
    first = first_layer(net, wanted)
    if first is None:
        raise SymnetError(
            f"the {kind} diagram draws a layer of the kind '{wanted.name}', and this network has none. "
            f"Use the kind 'network', or try the example '{wanted.name}'."
        )
    k = first if asked is None else whole(asked, "layer", 1, len(layers))
    if not isinstance(layers[k - 1].kind, wanted):
        raise SymnetError(
            f"layer {k} is of the kind '{layers[k - 1].kind.name}', but the {kind} diagram draws one of the "
            f"kind '{wanted.name}'. Use --layer {first}."
        )
    return k


def _receiver(highlight: Any, nodes: int) -> int | None:
    if highlight is None:
        return None
    named = highlight[0] if isinstance(highlight, list | tuple) and len(highlight) == 1 else highlight
    found = re.fullmatch(r"\s*node\s*:\s*([0-9]{1,9})\s*", named, re.I) if isinstance(named, str) else None
    if found is None:
        raise SymnetError(
            f"{brief(named)} will not do. Highlight the one node that receives, such as node:1."
        )
    return whole(int(found[1]), "the node", 1, nodes)


def _with_numbers(view: View, net: Network, r: Request, are_needed: bool) -> View:
    """At the input given, or else at the network's own example."""
    part = up_to(net, view.link.out.layer)
    x = example_of(net) if r.input is None else one_input(r.input, net.shapes[0], "the input")
    if x is None and are_needed:
        raise SymnetError("attention weights depend on the input. Give one with --input (in Python, input=).")
    if x is None or not (are_needed or r.input is not None or has_numbers(part)):
        return view
    return replace(view, number=checked_pass(part, x).number)


def _sized(sketch: Sketch, r: Request) -> Sketch:
    if r.width is None:
        return sketch
    width = points(r.width, "width")
    height = np.inf if r.height is None else points(r.height, "height")
    scale = min(1, width / sketch.width, height / sketch.height)
    if scale < _LEAST_SCALE:
        sides = (side * _LEAST_SCALE / CENTIMETRE + 0.05 for side in (sketch.width, sketch.height))
        raise SymnetError(
            "this diagram would not be legible in so little room: with labels of 7 pt "
            f"it needs {' by '.join(f'{side:.1f}cm' for side in sides)}. Give it that."
        )
    return replace(sketch.widened(width / scale), scale=scale)


def layer_diagram(net: Network, kind: str, r: Request, others: dict[str, bool]) -> Diagram:
    """`others` tells of each other option whether it was given."""
    unfit = {
        "--highlight": kind != "messages" and r.highlight is not None,
        "--input": kind == "flow" and r.input is not None,
    }
    for option, is_given in (others | unfit).items():
        if is_given:
            raise SymnetError(f"{option} does not apply to the {kind} diagram. Leave it out.")
    k, speller = _layer_number(net, kind, r.layer), speller_for(net, r.notation)
    view = View(speller.links[k - 1], speller, load_theme(r.theme), digits=whole(r.digits, "digits", 1, 30))
    if kind == "flow":
        sketch = flow(view, r.captions)
    elif kind == "attention":
        sketch = heat_maps(_with_numbers(view, net, r, are_needed=True), side=128, captions=r.captions)
    else:
        receiver = _receiver(r.highlight, view.count)
        graph = GraphView.of(_with_numbers(view, net, r, are_needed=False), receiver)
        sketch = messages_sketch(graph, r.captions)
    return LayerDiagram(_sized(sketch, r))
