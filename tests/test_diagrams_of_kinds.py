"""Graphs, diagrams and plots of networks that are not chains of dense layers."""

import warnings
from dataclasses import dataclass

import numpy as np
import pytest
from support import pdflatex
from test_architecture_pictures import blemishes
from test_diagrams import faults, ink, laid_out_by_dot

import symnet
from symnet import Conv, Dense, Flatten, SymnetError, SymnetWarning, diagram, sequential
from symnet.model.graph import subgraph
from symnet.model.kinds import KINDS, LayerKind, Shapes
from symnet.model.tensors import Equation, indices
from symnet.typeset.latex import latex
from symnet.typeset.text import inline

CNN = sequential((1, 6), [Conv(2, kernel=3, activation="relu"), Flatten(), Dense(1)]).initialized(0)
LONG = sequential(
    (1, 100),
    [Conv(4, 3, padding=1, activation="relu"), Conv(4, 3, padding=1, skip=1), Flatten(), Dense(10)],
)
TANGLED = sequential(
    2,
    [
        Dense(2, activation="relu", skip_after=0),
        Dense(2, activation="tanh", skip=0),
        Dense(2, activation="relu", skip=1),
        Dense(2, activation="relu", skip=3, skip_after=0),
        Dense(1),
    ],
).initialized(0)
DEEP = sequential(2, [Dense(2, activation="relu", skip=None if k % 2 else k - 2) for k in range(1, 13)])
NETS = {"cnn": CNN, "long": LONG, "tangled": TANGLED, "deep": DEEP}


def scene_of(net, **options):
    with warnings.catch_warnings(action="ignore", category=SymnetWarning):
        return diagram(net, **options)._scene


@pytest.mark.parametrize(("stride", "padding", "dilation"), [(1, 0, 1), (2, 1, 1), (3, 4, 2)])
def test_the_graph_of_a_convolution_is_that_of_a_plain_loop(stride, padding, dilation):
    net = sequential((2, 7), [Conv(3, 3, stride, padding, dilation)]).initialized(0)
    (weights,), (bias,), length = net.weights, net.biases, net.shapes[1][1]
    expected = {}
    for c, i, d, k in np.ndindex(3, length, 2, 3):
        head, seen = (1, 1 + c * length + i), stride * i + dilation * k - padding
        expected[(0, 0), head] = {"role": "bias", "weight": bias[c]}
        if 0 <= seen < 7:
            expected[(0, 1 + 7 * d + seen), head] = {"role": "weight", "weight": weights[c, d, k]}
    graph = symnet.graph(net)
    assert dict(graph.edges) == expected
    part = subgraph(net, [[2, 3, 9], [1, length + 2]])
    assert dict(part.edges) == dict(graph.subgraph(part.nodes).edges)


def test_flatten_and_skips_make_edges_without_weights():
    copies = list(symnet.graph(CNN).in_edges([(2, i) for i in range(1, 9)], data=True))
    assert copies == [((1, i), (2, i), {"role": "fixed"}) for i in range(1, 9)]
    graph = symnet.graph(sequential(2, [Dense(3), Dense(2, skip_after=0)]))
    assert graph.edges[(0, 2), (2, 2)] == {"role": "skip", "added": "after"}
    assert graph.number_of_edges() == 9 + 8 + 2


def test_a_skip_beside_a_weight_keeps_both_edges():
    graph = symnet.graph(sequential(2, [Dense(2, skip=0)]))
    assert [edge["role"] for edge in graph[0, 1][1, 1].values()] == ["weight", "skip"]


def test_the_edge_limit_counts_uses_and_not_parameters():
    with pytest.raises(SymnetError, match="up to 2,500,050,000 edges"):
        symnet.graph(sequential((1, 99_999), [Conv(1, kernel=50_000)]))


def test_a_kind_from_outside_is_drawn():
    @dataclass(frozen=True)
    class Rise(LayerKind):
        name = "rise"

        def equation(self, x, w, b, f):
            (i,) = indices("i", f.dims)
            return Equation(f[i], w[i, 1] * x[i + 1] - x[i])

        def shapes(self, source):
            return Shapes(units=(source[0] - 1,), weights=(source[0] - 1, 1))

    del KINDS["rise"]
    net = sequential(3, [Rise()])
    roles = {(tail[1], head[1]): role for tail, head, role in symnet.graph(net).edges(data="role")}
    assert roles == {(1, 1): "fixed", (2, 1): "weight", (2, 2): "fixed", (3, 2): "weight"}
    scene = scene_of(net)
    assert len(scene.wires) == 4 and inline(scene.captions[1].lines[0].node) == "Output: rise"


@pytest.mark.parametrize("name", NETS)
@pytest.mark.parametrize("kind", ["network", "blocks"])
@pytest.mark.parametrize(("direction", "weights"), [("right", "auto"), ("up", "none")])
def test_figures_are_legible_and_clear(name, kind, direction, weights):
    with warnings.catch_warnings(action="error", category=SymnetWarning):
        scene = diagram(NETS[name], kind, direction=direction, weights=weights)._scene
    assert (blemishes if (kind, direction) == ("blocks", "right") else faults)(scene) == []


def test_a_diagram_has_the_edges_of_the_graph_and_a_gap_between_channels():
    scene = scene_of(CNN, weights="none")
    assert len(scene.wires) == symnet.graph(CNN).number_of_edges()
    steps = -np.diff([item.y for item in scene.columns[1]])
    assert steps.argmax() == 3 and steps[3] > 1.3 * steps[0]
    assert "2×4 ReLU units" in [inline(label.node) for label in scene.free_labels()]


def test_each_shared_weight_is_labelled_once_with_its_value():
    net = sequential((1, 7), [Conv(2, 3, padding=1, weights=[[[1, 2, 3]], [[4, 5, 6]]], bias=[7, 8])])
    labelled = [wire for wire in scene_of(net, weights="values", max_units=14).wires if wire.label]
    found = {latex(wire.label.node): (wire.tail.name, wire.head.name) for wire in labelled}
    assert len(labelled) == 8 and (found["1"], found["6"]) == (("x1", "y2"), ("x3", "y9"))


def test_each_skip_says_where_it_is_added():
    found = [(skip.origin, skip.end, skip.label.node.text) for skip in scene_of(TANGLED).skips]
    assert found[:3] == [(0, 1, "added after ReLU"), (0, 2, "added before tanh"), (1, 3, "added before ReLU")]


def test_units_show_their_values_and_edges_their_gradients():
    net = sequential((1, 3), [Conv(2, 2, weights=[[[1, 2]], [[3, -1]]], bias=False)])
    scene = scene_of(net, weights="gradients", input=[1, 0, 2], target=[0, 0, 0, 0])
    assert [latex(item.value.node) for item in scene.columns[1]] == ["1", "4", "3", "-2"]
    assert {latex(wire.label.node) for wire in scene.wires if wire.label} == {"1", "8", "3", "-4"}


def test_tikz_looks_like_the_pdf_and_dot_has_the_skip(tmp_path):
    figure = diagram(LONG, theme="dark")
    pdfs = figure.save(tmp_path / "own.pdf"), pdflatex(figure.save(tmp_path / "tikz.tex", standalone=True))
    size = round(figure._scene.width), round(figure._scene.height)
    crops = [ink(pdf, size).reshape(size[::-1])[8:-8, 8:-8].ravel() for pdf in pdfs]
    assert np.corrcoef(*crops)[0, 1] > 0.93
    assert laid_out_by_dot(figure) and "label=added" in figure.dot()


@pytest.mark.parametrize("options", [{"kind": "neuron"}, {"kind": "general"}, {"highlight": "unit:1,1"}])
def test_diagrams_for_dense_chains_refuse(options):
    with pytest.raises(SymnetError, match="chain of dense layers, and layer 1 is a conv layer"):
        diagram(CNN, **options)


@pytest.mark.parametrize("kind", ["buildup", "approximation", "plane", "regions"])
def test_plots_for_dense_chains_refuse(kind):
    with pytest.raises(SymnetError, match="chain of dense layers, and layer 1 has a skip"):
        symnet.plot(kind, TANGLED)


def test_numeric_plots_take_any_network():
    curve = sequential((1, 1), [Conv(2, 1, activation="relu"), Conv(2, 1, skip=1)]).initialized(0)
    plane = sequential((1, 2), [Conv(2, 2, activation="tanh"), Flatten(), Dense(1)]).initialized(0)
    assert "<svg" in symnet.plot("function", curve).svg()
    assert "<svg" in symnet.plot("boundary", plane, data="xor").svg()
    assert "<svg" in symnet.plot("loss", symnet.train(plane, [[[0, 1]]], [[1]], steps=3)).svg()
