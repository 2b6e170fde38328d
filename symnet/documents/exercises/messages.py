"""A graph layer by hand, and how far its messages travel."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from symnet.checking.warrant import equal, given
from symnet.derive.fields import Fields
from symnet.documents.blocks import Block, Bullets, line
from symnet.documents.exercises.architecture import pitfall
from symnet.documents.exercises.by_layer import by_hand, computed, first_of
from symnet.documents.exercises.draws import Variant, signed
from symnet.documents.exercises.question import DECIMALS, Ask, Question, count_of, numbers, unsuitable_unless
from symnet.documents.explain.arithmetic import RootOf
from symnet.documents.prose import joined, listed, say
from symnet.documents.subject import Subject
from symnet.model.kinds import Graph
from symnet.model.kinds.graph import ADJACENCY
from symnet.model.layer import Layer
from symnet.model.network import sequential
from symnet.model.numbers import Floats, exact
from symnet.typeset.prose import Prose, Table

_MOST_NODES, _FEATURES = 8, 2


def _adjacency(v: Variant, layer: Layer) -> Floats:
    """The layer's own. For a large, directed or weighted graph, a small tree stands in."""
    own = layer.kept[ADJACENCY].floats
    is_simple = np.array_equal(own, own.T) and set(own.flat) == {0, 1} and own.any(axis=1).all()
    if is_simple and len(own) <= _MOST_NODES and own.sum(axis=1).max() > 1:
        return own
    edges = np.zeros((5, 5))
    for node in range(1, 5):
        edges[node, v.rng.integers(node)] = 1
    return edges + edges.T


def _gathered(kind: Graph, adjacency: Floats, x: Floats, t: int) -> Floats:
    joins = adjacency + kind.self_loops * np.eye(len(x))
    degrees = joins.sum(axis=1)
    if kind.aggregation == "max":
        return np.asarray(x[joins[t] > 0].max(axis=0))
    divisors = {"sum": 1, "mean": degrees[t], "kipf": np.sqrt(degrees[t] * degrees)}
    return np.asarray(joins[t] / divisors[kind.aggregation] @ x + float(exact(kind.self_weight)) * x[t])


def _gathering(s: Subject, kind: Graph, x: Floats, t: int) -> tuple[list[Block], list[Fraction]]:
    """The lines that lead to what node t gathers, and that as it is carried on."""
    joins = np.array(kind.adjacency) + kind.self_loops * np.eye(len(x))
    senders, degrees = np.flatnonzero(joins[t]), joins.sum(axis=1)
    names = listed([given(int(u) + 1) for u in senders])
    blocks: list[Block] = [
        line("layer_sheets.graph.senders", node=given(t + 1), n=len(senders), senders=names)
    ]
    if kind.aggregation == "max":
        largest = [Fraction(max(own)) for own in x[senders].T.tolist()]
        checked = equal(largest, x[senders].max(axis=0).tolist(), "the largest are found")
        return [*blocks, line("layer_sheets.graph.largest", values=s.cell(checked))], largest
    shares: list[list[Fraction]] = [[] for _ in senders]
    if kind.aggregation != "sum":
        is_mean = kind.aggregation == "mean"
        divisors = [degrees[t] if is_mean else RootOf([degrees[t], degrees[u]]) for u in senders]
        lines, found = zip(*(by_hand(s).sum_of([[1]], own) for own in divisors), strict=True)
        shares = [[own] for own in found]
        blocks.append(
            line(
                "layer_sheets.graph.shares",
                n=1 if is_mean else len(lines),
                shares=listed(lines[:1] if is_mean else lines),
            )
        )
    extra = exact(kind.self_weight)
    sums = [
        by_hand(s).sum_of(
            [
                *([*share, own[u]] for share, u in zip(shares, senders, strict=True)),
                *[[extra, own[t]]] * bool(extra),
            ],
        )
        for own in x.T
    ]
    blocks += [line("layer_sheets.graph.gathers"), Bullets([joined(worked) for worked, _ in sums])]
    return blocks, [value for _, value in sums]


def _rule(s: Subject, kind: Graph) -> list[Block]:
    blocks: list[Block] = [
        line("layer_sheets.graph.neighbours", has_loops=kind.self_loops),
        line(f"layer_sheets.graph.{kind.aggregation}"),
    ]
    if extra := exact(kind.self_weight):
        blocks.append(line("layer_sheets.graph.self_weight", weight=s.cell(given(extra))))
    blocks.append(line("layer_sheets.graph.weights", weights=by_hand(s).array(kind.weights[0])))
    if kind.root:
        blocks.append(line("layer_sheets.graph.root", weights=by_hand(s).array(kind.root.weights.floats[0])))
    if kind.bias:
        blocks.append(line("layer_sheets.graph.bias", bias=s.cell(given(int(kind.bias[0])))))
    return blocks


def _graph(s: Subject, adjacency: Floats, x: Floats) -> Table:
    def row(t: int) -> list[Prose]:
        neighbours = listed([given(int(u) + 1) for u in np.flatnonzero(adjacency[t])])
        return [joined(given(t + 1)), neighbours, joined(by_hand(s).array(x[t]))]

    header = [say(f"layer_sheets.graph.columns.{name}") for name in ("node", "neighbours", "features")]
    return Table(header, list(map(row, range(len(x)))), "rll")


def _reach(v: Variant, kind: Graph, x: Floats) -> tuple[Ask, Block]:
    """Of two layers: from the cone of the equations, and from the square of the matrix."""
    t, nodes = v.one_of(range(len(x))), len(x)
    bare = replace(kind, units=_FEATURES, weights=None, bias=True, root=bool(kind.root))
    seen = sorted(Fields(sequential(x.shape, [bare, bare])).cone(2, 0, t + 1)[0])
    adjacency = np.array(kind.adjacency)
    joins = adjacency + bool(kind.self_loops or kind.root or exact(kind.self_weight)) * np.eye(nodes)
    count = equal(len(seen), np.count_nonzero((joins @ joins)[t]), "two layers reach two edges far")
    mistakes = [
        pitfall("one_edge", lambda: np.count_nonzero(joins[t])),
        pitfall("not_itself", lambda: len(seen) - 1),
        pitfall("walks", lambda: (joins @ joins)[t].sum()),
    ]
    ask = count_of(v.s, say("layer_sheets.graph.ask_reach", node=given(t + 1)), count, mistakes)
    return ask, line(
        "layer_sheets.graph.reach", node=given(t + 1), n=count, nodes=listed(list(map(given, seen)))
    )


def _small(v: Variant, layer: Layer, adjacency: Floats) -> Graph:
    """With the layer's settings, and one output."""
    own: Any = layer.kind
    weights, root = signed(v.rng, 3, (2, 1, _FEATURES))
    return Graph(
        1,
        adjacency,
        aggregation=own.aggregation,
        self_loops=own.self_loops,
        self_weight=own.self_weight,
        root={"weights": root} if own.root else None,
        weights=weights,
        bias=[signed(v.rng, 3)] if layer.has_bias else False,
    )


def _misgathered(kind: Graph, x: Floats, t: int) -> dict[str, Floats]:
    """By the names of the usual mistakes."""
    adjacency, other_loops = np.array(kind.adjacency), replace(kind, self_loops=not kind.self_loops)
    wrong = {"no_self_loop" if kind.self_loops else "self_loop": _gathered(other_loops, adjacency, x, t)}
    if kind.self_loops:
        wrong["two_self_loops"] = _gathered(kind, adjacency + np.eye(len(x)), x, t)
    for name in ("sum", "mean"):
        wrong[f"gathered_{name}"] = _gathered(replace(kind, aggregation=name), adjacency, x, t)
    return wrong


def _output(s: Subject, kind: Graph, x: Floats, t: int, gathered: list[Fraction]) -> tuple[Ask, Block]:
    adjacency, (weights,) = np.array(kind.adjacency), kind.weights
    terms: list[Any] = list(zip(weights, gathered, strict=True))
    if kind.root:
        terms += zip(kind.root.weights.floats[0], x[t], strict=True)
    worked, carried = by_hand(s).sum_of([*terms, kind.bias] if kind.bias else terms)
    full, bias = float(computed(kind, x)[t, 0]), kind.bias[0] if kind.bias else 0
    senders = adjacency[t].sum() + kind.self_loops if kind.aggregation == "sum" else 1
    right = _gathered(kind, adjacency, x, t)
    wrong = {"bias_gathered": full + bias * (senders - 1), "no_bias": full - bias}
    wrong |= {name: full + weights @ (own - right) for name, own in _misgathered(kind, x, t).items()}
    mistakes = [pitfall(name, partial(float, own)) for name, own in wrong.items()]
    ask = numbers(s, say("layer_sheets.graph.ask_output", node=given(t + 1)), carried, full, mistakes)
    return ask, line("layer_sheets.graph.output", worked=worked)


def graph(v: Variant) -> Question:
    s, layer = v.s, first_of(v.s.net, Graph)
    adjacency = _adjacency(v, layer)
    kind, x = _small(v, layer, adjacency), signed(v.rng, 4, (len(adjacency), _FEATURES))
    t = int(v.one_of(np.flatnonzero(adjacency.sum(axis=1) >= 2)))
    working, gathered = _gathering(s, kind, x, t)
    mistakes = [pitfall(name, own.copy) for name, own in _misgathered(kind, x, t).items()]
    asked = say("layer_sheets.graph.ask_gathered", node=given(t + 1))
    first = numbers(s, asked, gathered, _gathered(kind, adjacency, x, t), mistakes)
    unsuitable_unless(len(first.wrong) > 1 and all(gathered))
    (second, output), (third, reach) = _output(s, kind, x, t, gathered), _reach(v, kind, x)
    prompt = [
        line("layer_sheets.graph.given"),
        _graph(s, adjacency, x),
        *_rule(s, kind),
    ]
    if kind.aggregation in ("mean", "kipf"):
        prompt.append(line("layer_sheets.rounding", n=given(DECIMALS)))
    return Question(
        prompt, [first.after(say("layer_sheets.graph.step")), second, third], [*working, output, reach]
    )
