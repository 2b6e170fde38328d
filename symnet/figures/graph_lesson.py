"""The pictures of the lesson on graphs, each small enough for a slide."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Expr

from symnet.figures.grids import matrix, table, text
from symnet.figures.messages import GraphView
from symnet.figures.scene import SMALL
from symnet.figures.sketch import Bounds, Mark, Sketch, Writing, at_step, in_a_column, in_a_row
from symnet.formats.words import phrase
from symnet.model.nodes import Quantity
from symnet.typeset import tree
from symnet.typeset.tree import Node

_MOST_COLUMNS = 5  # of a table


def _caption(node: Node) -> list[Mark]:
    return [Writing(0, 0, node, SMALL)]


def with_adjacency(graph: GraphView) -> Sketch:
    view = graph.view
    drawn = graph.within(130, 66).labelled(view.tuples(view.link.source, graph.nodes))
    both = in_a_row([drawn, at_step(graph.adjacency(), 2)], 26)
    return view.sketch(in_a_column([both, graph.remark()], 3))


def into_one_node(graph: GraphView) -> Sketch:
    longest, shortest = (54, 50) if graph.shares() else (44, 34)
    return graph.view.sketch(replace(graph, length=longest).within(125, 90, shortest).messages())


def with_outputs(graph: GraphView) -> Sketch:
    view = graph.view
    return view.sketch(graph.within(110, 80).labelled(view.tuples(view.link.out, graph.nodes)))


def product(graph: GraphView, result: Quantity, factors: Sequence[Quantity]) -> Sketch:
    """Each matrix above its symbol."""
    view, groups = graph.view, []
    for whole in (result, *factors):
        grid, cells = matrix(view, whole)
        if whole not in (result, view.link.source):
            contents = view.numerals({place: whole[place] for place in grid.places})
            shown, number = grid.first, view.number

            def fill(t: int, u: int, whole: Quantity = whole) -> str | None:
                is_taken = (
                    number(whole[t, u]) if number else graph.entry(t, u) or (t == u and graph.has_loops)
                )
                return view.tint(shown.index(u)) if is_taken else None

            cells = grid.cells(view.theme, fill, contents)
        groups.append([*cells, grid.under(view.symbol(whole))])
    groups.insert(1, [Writing(0, 0, tree.EQUALS)])
    return view.sketch(in_a_row(groups, 9, centred=False))


def over_a_table(
    graph: GraphView, nodes: Sequence[int], rows: Mapping[str, Mapping[int, Expr]], labels: Mapping[int, Node]
) -> Sketch:
    """The table has a column for each of these nodes. A tall graph is left out."""
    tones = {node: graph.tone(node) for node in nodes[:_MOST_COLUMNS]}
    numbers = table(graph.view, rows, tones, text("graphs.picture.node"))
    drawn = graph.within(110, 46).labelled(labels)
    own = Bounds.of(drawn)
    return graph.view.sketch(in_a_column([drawn if own.top - own.bottom < 85 else [], numbers], 5))


def hops(graph: GraphView, node: int, reached: Sequence[Sequence[int]]) -> Sketch:
    """A step for each further layer. The node itself has a colour of its own."""
    graph, panels = graph.within(72, 70, 25), []
    for n, nodes in enumerate(reached, 1):
        drawn = [*graph.edges(), *graph.discs({**dict.fromkeys(nodes, 0), node: 1})]
        panels.append(at_step(in_a_column([drawn, _caption(text("graphs.picture.layers", n=n))], 5), n))
    while len(panels) > 1 and (row := Bounds.of(in_a_row(panels, 20))).right - row.left > 400:
        panels.pop()
    return graph.view.sketch(in_a_row(panels, 20))


def renumbered(graph: GraphView, order: Sequence[int], readout: Quantity | None) -> Sketch:
    """With its outputs, as it is and with the nodes in that order, which counts from 0."""
    view, graph = graph.view, graph.within(85, 50)
    labels = view.tuples(view.link.out, graph.nodes, 3)
    joined = view.tuples(readout, [0]) if readout else {}
    caption = (
        _caption(tree.row(tree.Text(phrase("graphs.picture.readout") + " "), joined[0])) if joined else []
    )
    numbers = {old + 1: new for new, old in enumerate(order, 1)}
    panels = [in_a_column([graph.labelled(labels, own), caption], 2) for own in (None, numbers)]
    if (row := Bounds.of(in_a_row(panels, 26))).right - row.left > 400:
        panels = [graph.labelled({}, own) for own in (None, numbers)]
    return view.sketch(in_a_row([panels[0], at_step(panels[1], 2)], 26))
