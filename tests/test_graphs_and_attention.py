"""Diagrams and lessons on graph layers and attention: published values, plain NumPy, and planted faults."""

import math
import re
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from support import squeezed

import symnet
from symnet import Attention, Dense, Graph, Readout, SymnetError, load, sequential
from symnet.checking import tokens as checks
from symnet.documents.blocks import Math
from symnet.documents.explain import tokens as explain
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.attention import attention
from symnet.documents.lessons.graphs import graphs
from symnet.documents.look import ASPECTS
from symnet.documents.slides import layout_of
from symnet.documents.subject import Subject
from symnet.figures.node_places import places_of
from symnet.figures.theme import load_theme
from symnet.model.errors import CheckFailed
from symnet.model.network import example_of, layers_of
from symnet.numeric import loop
from symnet.typeset import tree
from symnet.typeset.notation import load_notation
from symnet.typeset.text import inline

X = np.array([[1, 0, 1, 0], [0, 2, 0, 1], [1, 1, 0, 2]])
QUERIES, KEYS = X @ np.array([[0, 1, -1, 0], [0, 1, 1, 0]]).T, X @ np.array([[1, 0, 1, 0], [0, 0, 0, 1]]).T
DIRECTED = [[0, 1, 0], [0, 0, 2], [0, 0, 0]]


def labels(diagram):
    """Of its TikZ, in the order in which they are drawn."""
    return [own.replace("$", "") for own in re.findall(r"\\node\[.*?\] at \S+ \{(.*)\};", diagram.tikz())]


def taught(lesson, net, notation="prince", course=False):
    lec = Lecture(load_notation(notation), load_theme("default"), course=course, taught={"matrices"})
    return lesson(lec, Subject(net, lec.notation, checker=lec.checker))


@cache
def course(lesson):
    return taught(lesson, load("graph" if lesson is graphs else "attention"), course=True)


def printed(parts):
    lines = (line for part in parts for b in part.blocks if isinstance(b, Math) for line in b.lines(60))
    return [squeezed(inline(tree.row(*filter(None, (own.left, own.right))))) for own in lines]


def pictured(part):
    return [inline(label) for label in part.slides[0].picture.labels]


@pytest.mark.parametrize("notation", ["prince", "d2l"])
def test_the_heat_map_has_each_weight_where_the_notation_puts_it(notation):
    powers = np.exp(QUERIES @ KEYS.T / math.sqrt(2))
    weights = powers / powers.sum(axis=1, keepdims=True)
    tikz = symnet.diagram(load("attention"), "attention", notation).tikz()
    cells = re.findall(r"at \((.*?),(.*?)\) \{\$(0\.\d\d)\$\}", tikz)
    in_reading_order = [own[2] for own in sorted(cells, key=lambda own: (-float(own[1]), float(own[0])))]
    assert in_reading_order == [f"{own:.2f}" for own in (weights if notation == "d2l" else weights.T).flat]


def test_each_head_has_a_panel_and_a_causal_triangle():
    net = sequential([4, 4], [Attention(heads=2, causal=True)]).initialized(seed=0)
    found = labels(symnet.diagram(net, "attention", input=np.eye(4)))
    assert found.count("0") == 12 and {"head 1", "head 2"} <= set(found)


@pytest.mark.parametrize(
    ("notation", "shapes"), [("d2l", "54 56 56 52 55 55 52"), ("prince", "45 65 65 25 55 55 25")]
)
def test_the_flow_has_the_shapes_of_the_notation(notation, shapes):
    net = sequential([5, 4], [Attention(units=2, key_units=6)])
    found = (re.search(r"(\d)\D*times\D*(\d)", own) for own in labels(symnet.diagram(net, "flow", notation)))
    assert [own[1] + own[2] for own in found if own] == shapes.split()


def test_messages_follow_the_direction_of_the_edges():
    net = sequential([3, 1], [Graph(1, DIRECTED, weights=[[1]], bias=False)])
    for node, gathered in enumerate([1 + 10, 10 + 2 * 100, 100], 1):
        diagram = symnet.diagram(net, "messages", input=[1, 10, 100], highlight=f"node:{node}")
        assert f"Node {node} gathers {gathered}" in labels(diagram)


def test_large_layers_are_shortened():
    ring = sequential([200, 2], [Graph(2, edges=[[n + 1, (n + 1) % 200 + 1] for n in range(200)])])
    assert "Of 200 nodes, the 12 nearest to node 1 are drawn." in labels(symnet.diagram(ring, "messages"))
    net = sequential([40, 2], [Attention()]).initialized(seed=0)
    assert "The first 32 of 40 tokens." in labels(symnet.diagram(net, "attention", input=np.ones((40, 2))))


@pytest.mark.parametrize("seed", range(4))
def test_no_edge_runs_through_a_node(seed):
    matrix = np.triu(np.random.default_rng(seed).random((8, 8)) < 0.15 + 0.2 * seed, 1) * 1.0
    places = places_of(matrix)
    assert min(math.dist(*pair) for pair in combinations(places, 2)) > 0.65
    for a, b in np.argwhere(matrix):
        others, along = np.delete(places, [a, b], axis=0), np.linspace(places[a], places[b], 50)
        assert np.linalg.norm(others[:, None] - along, axis=-1).min() > 0.33


def test_files_are_the_same_each_time_and_have_the_width_asked_for(tmp_path):
    first, second = (symnet.diagram(load("graph"), "messages", theme="dark", width="9cm") for _ in range(2))
    assert first.svg() == second.svg() and first.tikz() == second.tikz()
    assert float(re.search(r'width="([\d.]+)pt"', first.svg())[1]) == pytest.approx(9 * 72 / 2.54, abs=0.5)
    assert r"\only<2->" in first.tikz(reveal=True) and r"\only" not in first.tikz()
    assert first.save(tmp_path / "a.pdf", reveal=True).read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("name", "kind", "options", "message"),
    [
        ("xor", "messages", {}, "kind 'graph', and this network has none"),
        ("attention", "flow", {"layer": 2}, "layer 2 is of the kind 'layer_norm'.*Use --layer 1"),
        ("attention", "flow", {"input": X}, "--input does not apply to the flow diagram"),
        ("attention", "attention", {"input": [1, 2]}, "has 2 values, but the network has 12 inputs"),
        ("attention", "attention", {"weights": "values"}, "--weights does not apply"),
        ("graph", "messages", {"highlight": "node:6"}, "the node.*5"),
        ("graph", "messages", {"highlight": "unit:1,1"}, "such as node:1"),
        ("graph", "messages", {"width": "3cm"}, "would not be legible.*it needs"),
    ],
)
def test_refusals(name, kind, options, message):
    with pytest.raises(SymnetError, match=message):
        symnet.diagram(load(name), kind, **options)


def test_a_heat_map_needs_weights_and_an_input():
    net = sequential([2, 2], [Attention()])
    with pytest.raises(SymnetError, match="Give one with --input"):
        symnet.diagram(net, "attention")
    with pytest.raises(SymnetError, match="--seed 0"):
        symnet.diagram(net, "attention", input=np.eye(2))


def test_the_graph_lesson_by_hand():
    lines = printed(course(graphs))
    assert "g₃,₂=2+0+0+1=3" in lines
    assert "h₃,₁⁽¹⁾=a[4+3×2+(−2)×3]=4" in lines


def test_the_five_rules_give_the_published_values():
    (part,) = (own for own in course(graphs) if "same names" in own.title)
    expected = "3 6 5  1.5 2 2.5  1.32 2.30 2.32  3 4 5  2.41 4.83 4.41"
    assert pictured(part)[3:18] == expected.split()


def test_attention_by_hand_can_be_redone_from_its_printed_numbers():
    lines = printed(course(attention))
    scores = [round(own / math.sqrt(2), 3 + (own == 1)) for own in KEYS @ QUERIES[2]]
    weights = [round(math.exp(own) / sum(map(math.exp, scores)), 4) for own in scores]
    results = [float(own.rpartition("≈")[2]) for own in lines if "≈" in own]
    assert results == [*scores, *weights, round(2 * weights[0] + 2 * weights[2], 3)]


def test_hops():
    path = np.eye(5, k=1) + np.eye(5, k=-1)
    assert [own.value for own in checks.within_hops(path, 0, 3)] == [[0, 1], [0, 1, 2], [0, 1, 2, 3]]
    assert [own.value for own in checks.within_hops(np.array(DIRECTED), 1, 2)] == [[1, 2], [1, 2]]


@pytest.mark.parametrize(
    ("lesson", "notation", "inputs", "layers", "has_weights"),
    [
        (graphs, "d2l", [3, 1], [Graph(2, DIRECTED, aggregation="mean", activation="tanh")], True),
        (graphs, "bishop", [3, 2], [Graph(2, edges=[[1, 2]], aggregation="max", root=True, skip=0)], True),
        (graphs, "ng", [30, 9], [Dense(5), Graph(7, edges=[[1, 30]]), Readout("max")], False),
        (attention, "udacity", [3, 2], [Attention(heads=2, causal=True, output=True, skip=0)], True),
        (attention, "nielsen", [50, 6], [Dense(8), Attention(scaled=False)], False),
        (attention, "goodfellow", [1, 1], [Attention(activation="tanh")], True),
    ],
)
def test_lessons_on_other_networks_fit_seven_slides(lesson, notation, inputs, layers, has_weights):
    net = sequential(inputs, layers)
    parts = taught(lesson, net.initialized(seed=0) if has_weights else net, notation)
    slides = [slide for part in parts for slide in part.slides]
    assert 6 <= len(slides) <= 7
    for slide in slides:
        while slide.briefer:
            slide = slide.briefer
        assert all(layout_of(slide, aspect.body) for aspect in ASPECTS.values())


def test_a_wrong_number_is_caught(monkeypatch):
    right = loop.TOTALS["graph"]
    monkeypatch.setitem(loop.TOTALS, "graph", lambda *given: right(*given) + 0.01)
    with pytest.raises(CheckFailed, match="agree with a second computation"):
        checks.checked_pass(load("graph"), example_of(load("graph")))


def test_a_wrong_worked_line_is_caught(monkeypatch):
    monkeypatch.setattr(explain, "term_by_term", lambda side, right=explain.term_by_term: 2 * right(side))
    with pytest.raises(CheckFailed, match="each worked line gives its result"):
        taught(attention, load("attention"))


def test_false_claims_about_order_are_caught():
    graph, layer = layers_of(load("graph"))[0], layers_of(load("attention"))[0]
    with pytest.raises(CheckFailed, match="follow the order"):  # the features alone are reordered
        checks.require_equivariant(graph, [4, 3, 2, 1, 0])
    with pytest.raises(CheckFailed, match="follow the order"):
        checks.require_equivariant(replace(layer, kind=replace(layer.kind, causal=True)), [2, 1, 0])
    with pytest.raises(CheckFailed, match="later token"):
        checks.require_blind_to_later(layer)
