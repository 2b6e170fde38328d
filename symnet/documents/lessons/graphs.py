"""Lesson 25: graph layers, in which each node gathers the features of its neighbours."""

from dataclasses import replace
from typing import Any

import numpy as np
from sympy import Expr

from symnet.checking import tokens as checks
from symnet.checking.warrant import given
from symnet.documents.blocks import Block, Part
from symnet.documents.explain.tokens import RESULT, OneLayer, prerequisites
from symnet.documents.lecture import Lecture
from symnet.documents.subject import Subject
from symnet.documents.topic import Step, Topic, or_briefer
from symnet.figures import graph_lesson as pictures
from symnet.figures.messages import GraphView
from symnet.model.kinds import Graph, Readout
from symnet.model.kinds.graph import ADJACENCY, DEGREE, GATHERED, MIXING
from symnet.model.network import sequential
from symnet.model.nodes import Among, Factors, Largest, Quantity, Terms
from symnet.model.numbers import Floats, Numbers, exact
from symnet.model.roles import Role

_MOST_NODES = 7  # on a slide
_MOST_TERMS = 4  # of a unit that is worked by hand
_HOPS = 3
_PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
_RULES: dict[str, dict[str, Any]] = {
    "sum": {},
    "mean": {"aggregation": "mean"},
    "kipf": {"aggregation": "kipf"},
    "prince_mean": {"aggregation": "mean", "self_loops": False, "self_weight": 1},
    "prince_kipf": {"aggregation": "kipf", "self_loops": False, "self_weight": 1},
}


def _anew(graph: GraphView, own: OneLayer) -> GraphView:
    """For another picture, with the nodes where they were."""
    return replace(graph, view=own.view())


def _topic(own: OneLayer, graph: GraphView, key: str) -> Topic:
    line = own.entry_lines(GATHERED)[0]
    receiver, feature = line.lhs.at
    sender = next(q.at[0] for q in line.rhs.atoms(Quantity) if q.role == Role.UNIT)
    return own.topic(
        f"graphs.{key}",
        node=given(graph.receiver),
        t=own.index(receiver),
        u=own.index(sender),
        j=own.index(feature),
        adjacency=own.s.symbol(own.whole(ADJACENCY)),
        is_directed=graph.is_directed,
        is_weighted=graph.is_weighted,
        has_loops=graph.has_loops,
    )


def _graph(own: OneLayer, graph: GraphView) -> Part:
    t = _topic(own, graph, "graph")
    figure = own.figure(t, pictures.with_adjacency(graph))
    slide = or_briefer(t.slide(figure, "lead", "matrix"), t.slide(figure, "brief"))
    return t.part(slide, figure=figure, story=t.passage("story") if own.lec.course else None)


def _without_strangers(own: OneLayer, formula: Expr) -> Expr:
    """Without the nodes that send nothing, and without shares of 1."""
    assert own.found is not None
    number = own.found.number

    def share(term: Expr) -> Any:
        return next(number(q) for q in term.atoms(Quantity) if q.role in (MIXING, ADJACENCY))

    def bare(term: Expr) -> Expr:
        is_whole = isinstance(term, Among) or (isinstance(term, Factors) and share(term) == 1)
        return next(q for q in term.atoms(Quantity) if q.role == Role.UNIT) if is_whole else term

    if not isinstance(formula, Terms | Largest):
        return formula
    terms = [bare(term) for term in formula.args if share(term)]
    return type(formula)(*terms) if terms else formula


def _gathering(own: OneLayer, graph: GraphView) -> Block | None:
    if not own.is_workable or not 0 < np.count_nonzero(graph.matrix[graph.receiver - 1]) <= _MOST_TERMS:
        return None
    gathered = own.whole(GATHERED)
    return own.worked(
        [gathered[graph.receiver, j] for j in range(1, min(2, gathered.dims[1]) + 1)],
        lambda q: graph.tone(q.at[0]) if q.role == Role.UNIT and q.at[0] in graph.nodes else None,
        lambda formula: _without_strangers(own, formula),
    )


def _messages(own: OneLayer, graph: GraphView) -> Part:
    t = _topic(own, graph, "messages")
    t = t.given(rule=t.say(own.kind.aggregation), gathered=own.entry(GATHERED))
    t = t.given(
        self_loop=t.say("loop" if own.kind.self_loops else "apart" if exact(own.kind.self_weight) else "none")
    )
    figure, worked = own.figure(t, pictures.into_one_node(graph)), _gathering(own, graph)
    equations = own.entries(DEGREE, MIXING, GATHERED)
    shown = own.entry_lines(DEGREE, MIXING)
    if own.kind.aggregation != "max":  # a maximum needs the whole width, which the next slide has
        shown += own.entry_lines(GATHERED)
    lead: Step = ["lead", own.block(shown)] if shown else "lead"
    versions = [t.slide(figure, lead), t.slide(figure, "lead")]
    if worked:
        versions.insert(0, t.slide(figure, lead, ["then", worked]))
    example = t.passage("example", worked=worked) if worked else None
    return t.part(or_briefer(*versions), figure=figure, equations=equations, example=example)


def _matrices(own: OneLayer, graph: GraphView) -> Part:
    (line,), link = own.matrix_lines(GATHERED), own.link
    t = _topic(own, graph, "matrices").given(
        gathered=own.s.symbol(own.whole(GATHERED)),
        parameters=given(own.layer.parameters),
        has_root=bool(own.kind.root),
        has_skip=link.layer.skip is not None or link.layer.skip_after is not None,
        is_product=not line.lhs.at,
    )
    gathering, layer = own.matrices(GATHERED), own.matrices(*RESULT)
    if line.lhs.at:  # a maximum is no product
        slide = t.slide(None, ["lead", gathering], ["then", layer])
        return t.part(slide, gathering=gathering, layer=layer, picture=None)
    figure = own.figure(t, pictures.product(graph, line.lhs, line.rhs.args))
    slide = or_briefer(
        t.slide(figure, ["lead", gathering], ["then", layer]),
        t.slide(figure, gathering, layer),
        t.slide(figure, gathering, layer, point=()),
    )
    (shares,) = (q for q in line.rhs.args if q != link.source)
    picture = t.passage("picture", figure=figure, shares=own.s.symbol(shares))
    return t.part(slide, gathering=gathering, layer=layer, picture=picture)


def _by_hand(own: OneLayer, graph: GraphView) -> list[Part]:
    link = own.link
    if not own.is_workable or max(link.weights.dims) > _MOST_TERMS:
        return []
    assert own.found is not None
    t, gathered = _topic(own, graph, "hand"), own.whole(GATHERED)
    entries = [gathered[graph.receiver, j + 1] for j in range(gathered.dims[1])]
    t = t.given(gathered=own.s.cell(own.found.as_carried(entries, own.s.digits)))
    figure, parameters = own.figure(t, pictures.with_outputs(graph)), own.values(*link.parameters)
    worked = own.worked(
        [link.out[graph.receiver, i + 1] for i in range(min(2, link.out.dims[1]))],
        lambda q: graph.tone(graph.receiver) if q.role in (GATHERED, Role.UNIT) else None,
    )
    slide = or_briefer(t.slide(figure, parameters, ["lead", worked]), t.slide(figure, ["lead", worked]))
    return [t.part(slide, figure=figure, parameters=parameters, worked=worked)]


def _with_rule(own: OneLayer, matrix: Floats, rule: str) -> OneLayer:
    """A layer that only gathers. Each node's one feature is its number."""
    layer = Graph(1, matrix, weights=[[1]], bias=False, **_RULES[rule])
    return own.like(sequential([len(matrix), 1], [layer]), Numbers(np.arange(1.0, len(matrix) + 1)))


def _normalizing(own: OneLayer, graph: GraphView) -> Part:
    t, node = _topic(own, graph, "normalizing"), graph.receiver
    mean, kipf = (_with_rule(own, graph.matrix, rule) for rule in ("mean", "kipf"))
    assert mean.found is not None and kipf.found is not None
    senders = sorted([node, *[u for u in graph.nodes if graph.entry(node, u)][:_MOST_TERMS]])
    rows = {
        t.text("degree"): {u: mean.found.number(mean.whole(DEGREE)[u]) for u in senders},
        t.text("mean"): {u: mean.found.number(mean.whole(MIXING)[node, u]) for u in senders},
        t.text("kipf"): {u: kipf.found.number(kipf.whole(MIXING)[node, u]) for u in senders},
    }
    figure = own.figure(t, pictures.over_a_table(graph, senders, rows))
    degree, by_mean, by_kipf = mean.entries(DEGREE), mean.entries(MIXING), kipf.entries(MIXING)
    t = t.given(d=mean.entry(DEGREE))
    steps = ["lead", degree], ["first", by_mean], ["second", by_kipf]
    slide = or_briefer(
        t.slide(figure, *steps),
        t.slide(figure, *steps, point=()),
        t.slide(figure, ["brief", degree], by_mean, by_kipf, point=()),
    )
    return t.part(slide, figure=figure, degrees=degree, by_mean=by_mean, by_kipf=by_kipf)


def _variants(own: OneLayer) -> Part:
    layers = {rule: _with_rule(own, _PATH, rule) for rule in _RULES}
    graph, mean, kipf = GraphView.of(layers["sum"].view()), layers["prince_mean"], layers["prince_kipf"]
    t = own.topic("graphs.variants")
    rows = {
        t.text(rule): {u: layer.found.number(layer.whole(GATHERED)[u, 1]) for u in graph.nodes}
        for rule, layer in layers.items()
        if layer.found
    }
    figure = own.figure(t, pictures.over_a_table(graph, graph.nodes, rows))
    degree, by_mean, by_kipf = mean.entries(DEGREE), mean.entries(MIXING), kipf.entries(MIXING)
    steps = ["lead", degree], ["first", by_mean], ["second", by_kipf]
    slide = or_briefer(t.slide(figure, *steps), t.slide(figure, *steps, point=()))
    return t.part(slide, figure=figure, degrees=degree, by_mean=by_mean, by_kipf=by_kipf)


def _hops(own: OneLayer, graph: GraphView) -> Part:
    """Seen from a node at the rim."""
    node = min(graph.nodes, key=lambda n: np.count_nonzero(graph.matrix[n - 1]) or np.inf)
    reached = [[n + 1 for n in own.value] for own in checks.within_hops(graph.matrix, node - 1, _HOPS)]
    t = _topic(own, graph, "hops").given(node=given(node))
    figure = own.figure(t, pictures.hops(graph, node, reached))
    slide = or_briefer(t.slide(figure, "lead", "then"), t.slide(figure, "lead", point=()))
    return t.part(slide, figure=figure)


def _order(own: OneLayer, graph: GraphView) -> Part:
    order = range(len(graph.matrix))[::-1]
    checks.require_equivariant(own.layer, order, graph.matrix)
    k = next((n for n, link in enumerate(own.s.links, 1) if isinstance(link.layer.kind, Readout)), None)
    readout = None if k is None else replace(own, k=k)
    follows = readout if readout and readout.k == own.k + 1 and readout.found else None
    if follows and follows.found:
        graph = replace(graph, view=replace(graph.view, number=follows.found.number))
    t = _topic(own, graph, "order")
    t = t.given(rule=t.say(readout.kind.aggregation if readout else "mean"))
    figure = own.figure(t, pictures.renumbered(graph, order, follows.link.pre if follows else None))
    equation = [readout.entries(*RESULT)] if readout else []
    slide = or_briefer(
        t.slide(figure, ["lead", *equation], "then"),
        t.slide(figure, ["lead", *equation]),
        t.slide(figure, "lead"),
    )
    return t.part(slide, figure=figure, equation=equation[0] if equation else None)


def graphs(lec: Lecture, s: Subject) -> list[Part]:
    k = checks.first_layer(s.net, Graph)
    if k is None:
        return []
    parts, own = prerequisites(lec), OneLayer.of(lec, s, k)
    graph = GraphView.of(own.view(), most=_MOST_NODES)
    parts += [step(own, _anew(graph, own)) for step in (_graph, _messages, _matrices)]
    parts += [*_by_hand(own, _anew(graph, own)), _normalizing(own, _anew(graph, own))]
    if lec.course:
        parts.append(_variants(own))
    return [*parts, _hops(own, _anew(graph, own)), _order(own, _anew(graph, own))]
