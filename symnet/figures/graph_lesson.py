"""The pictures of the lesson on graphs, each small enough for a slide."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Expr

from symnet.figures.grids import Grid, matrix, table, text
from symnet.figures.messages import GraphView
from symnet.figures.scene import SMALL
from symnet.figures.sketch import Bounds, Mark, Sketch, Writing, at_step, in_a_column, in_a_row
from symnet.formats.words import phrase
from symnet.model.nodes import Quantity
from symnet.typeset import tree
from symnet.typeset.tree import Node

_WIDEST = 400.0  # points; it may still be shrunk to a slide at 4:3


def _caption(node: Node) -> list[Mark]:
    return [Writing(0, 0, node, SMALL)]


def with_adjacency(graph: GraphView) -> Sketch:
    view = graph.view
    drawn = graph.within(130, 66, 35).labelled(graph.features(view.link.source))
    both = in_a_row([drawn, at_step(graph.adjacency(), 2)], 26)
    return view.sketch(in_a_column([both, graph.remark()], 3))


def into_one_node(graph: GraphView) -> Sketch:
    longest, shortest = (54, 50) if graph.shares() else (44, 34)
    return graph.view.sketch(replace(graph, length=longest).within(125, 90, shortest).messages())


def with_outputs(graph: GraphView) -> Sketch:
    view = graph.view
    return view.sketch(graph.within(110, 80, 36).labelled(graph.features(view.link.out)))


def _shares(graph: GraphView, whole: Quantity) -> tuple[Grid, list[Mark]]:
    """A cell has the colour of its sender, if anything is sent."""
    view = graph.view
    grid, _ = matrix(view, whole)

    def fill(t: int, u: int) -> str | None:
        is_sent = graph.entry(t, u) or (t == u and graph.has_loops)
        return view.tint(grid.first.index(u)) if is_sent else None

    return grid, grid.cells(view.theme, fill, view.numerals({place: whole[place] for place in grid.places}))


def product(graph: GraphView, result: Quantity, factors: Sequence[Quantity]) -> Sketch:
    """Each matrix above its symbol; without its numbers, if they have no room."""
    view, groups = graph.view, []
    for whole in (result, *factors):
        grid, cells = matrix(view, whole) if whole in (result, view.link.source) else _shares(graph, whole)
        groups.append([*cells, grid.under(view.symbol(whole))])
    groups.insert(1, [Writing(0, 0, tree.EQUALS)])
    sketch = view.sketch(in_a_row(groups, 9, centred=False))
    if sketch.width > _WIDEST and view.number:
        return product(replace(graph, view=replace(view, number=None, rounded=False)), result, factors)
    return sketch


def over_a_table(graph: GraphView, nodes: Sequence[int], rows: Mapping[str, Mapping[int, Expr]]) -> Sketch:
    """The table has a column for each of these nodes. A tall graph is left out."""
    tones = {node: graph.tone(node) for node in nodes}
    numbers = table(graph.view, rows, tones, text("graphs.picture.node"))
    drawn = graph.within(110, 46).labelled({})
    own = Bounds.of(drawn)
    return graph.view.sketch(in_a_column([drawn if own.top - own.bottom < 85 else [], numbers], 5))


def hops(graph: GraphView, node: int, reached: Sequence[Sequence[int]]) -> Sketch:
    """A step for each further layer. The node itself has a colour of its own."""
    graph, panels = graph.within(72, 70, 25), []
    for n, nodes in enumerate(reached, 1):
        drawn = [*graph.edges(), *graph.discs({**dict.fromkeys(nodes, 2), node: 1})]
        panels.append(at_step(in_a_column([drawn, _caption(text("graphs.picture.layers", n=n))], 5), n))
    while len(panels) > 1 and Bounds.of(in_a_row(panels, 20)).width > _WIDEST:
        panels.pop()
    return graph.view.sketch(in_a_column([in_a_row(panels, 20), graph.remark()], 3))


def renumbered(graph: GraphView, order: Sequence[int], readout: Quantity | None) -> Sketch:
    """With its outputs, as it is and with the nodes in that order, which counts from 0."""
    view, graph = graph.view, graph.within(85, 50, 35)
    labels = graph.features(view.link.out)
    joined = view.tuples(readout, [0]) if readout else {}
    caption = (
        _caption(tree.row(tree.Text(phrase("graphs.picture.readout") + " "), joined[0])) if joined else []
    )
    numbers = {old + 1: new for new, old in enumerate(order, 1)}
    panels = [in_a_column([graph.labelled(labels, own), caption], 2) for own in (None, numbers)]
    if Bounds.of(in_a_row(panels, 26)).width > _WIDEST:
        panels = [graph.labelled({}, own) for own in (None, numbers)]
    return view.sketch(in_a_row([panels[0], at_step(panels[1], 2)], 26))
