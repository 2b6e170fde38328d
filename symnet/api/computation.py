"""`symnet.diagram` of the kind "computation": which graph is drawn, and with which numbers."""

import warnings
from dataclasses import dataclass
from typing import Any

from symnet.api.learning import one_example
from symnet.api.numbers import subject
from symnet.checking.computation import checked_flow
from symnet.derive.computation import graph_of, is_tiny
from symnet.derive.step import MAX_PARAMETERS
from symnet.figures.circuit import Circuit, for_a_slide, in_room, suits_a_slide
from symnet.figures.scene import Scene
from symnet.figures.theme import Theme
from symnet.model.errors import SymnetError, SymnetWarning
from symnet.model.losses import loss_for
from symnet.model.network import (
    Network,
    example_of,
    has_numbers,
    require_dense_chain,
    require_numbers,
    target_of,
)

_MOST_LAYERS = 12


@dataclass(frozen=True)
class Request:
    """The options of `symnet.diagram` that this kind takes."""

    notation: Any
    weights: str
    input: Any
    target: Any
    loss: str
    theme: Theme
    digits: int
    legend: bool
    width: float | None
    height: float | None


def _warn(message: str) -> None:
    warnings.warn(message, SymnetWarning, stacklevel=4)


def _require_drawable(net: Network) -> None:
    try:
        require_dense_chain(net, "the computational graph")
    except SymnetError as error:
        raise SymnetError(f"{error} Use the kind 'network' or 'blocks'.") from None
    if (layers := len(net.sizes) - 1) > _MOST_LAYERS:
        raise SymnetError(
            f"a computational graph of {layers} layers would not fit a page; the most is {_MOST_LAYERS}. "
            "Draw a network with fewer, or use the kind 'general'."
        )


def _shows_numbers(net: Network, r: Request) -> bool:
    """Those of the example given, or else of the network's own."""
    has_example = r.input is not None or r.target is not None
    if r.weights == "symbols":
        if has_example:
            raise SymnetError("symbols leave no place for an input or a target. Use one or the other.")
        return False
    if r.weights in ("values", "gradients"):
        require_numbers(net)
        return True
    if not has_example:
        is_workable = has_numbers(net) and net.parameter_count <= MAX_PARAMETERS
        return is_workable and example_of(net) is not None and target_of(net) is not None
    if not has_numbers(net):
        _warn("the network has no numbers, so the graph shows symbols. Give it some, or add --seed 0.")
    elif net.parameter_count > MAX_PARAMETERS:
        _warn(f"numbers are worked for up to {MAX_PARAMETERS:,} parameters, so the graph shows symbols.")
    return has_numbers(net) and net.parameter_count <= MAX_PARAMETERS


def computation_scene(net: Network, r: Request) -> Scene:
    _require_drawable(net)
    loss = loss_for(net, r.loss)
    s = subject(net, r.notation).backward(loss)
    graph = graph_of(s.links, s.convention, scalar=is_tiny(s.links) and r.weights != "matrices")
    if r.weights in ("values", "gradients") and not graph.is_scalar:
        raise SymnetError(
            f"this network is too large for a number on each wire. Leave out --weights {r.weights} to draw "
            "whole layers, or use the kind 'network'."
        )
    s.check(graph.equations)
    flow = None
    if _shows_numbers(net, r):
        flow = checked_flow(graph, s.setting, *one_example(net, loss, r.input, r.target))
    circuit = Circuit(graph, s.speller, loss, r.theme, flow, r.digits, r.legend)
    if r.width is not None:
        return in_room(circuit, r.width, r.height)
    scene = for_a_slide(circuit)
    if not suits_a_slide(scene):
        less = "Use --weights matrices" if graph.is_scalar else "Draw a network with fewer layers"
        _warn(f"fitted to a slide, this graph's labels would not be legible. {less}, or put it on a page.")
    return scene
