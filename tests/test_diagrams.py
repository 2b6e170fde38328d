"""Diagrams: their geometry, their formats and their text."""

import json
import math
import re
import subprocess
import sys
import warnings
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy
from PIL import Image, ImageFilter
from support import (
    EXAMPLES,
    HOSTILE,
    NOTATIONS,
    article,
    needs,
    pdf_pages,
    pdf_text,
    pdflatex,
    random_network,
)

import symnet
from symnet import Network, SymnetWarning, diagram, load
from symnet.figures import layout
from symnet.figures.dot import _run
from symnet.typeset.latex import latex


def corners(label):
    c, s = math.cos(math.radians(label.angle)), math.sin(math.radians(label.angle))
    offsets = [(u * label.w / 2, v * label.h / 2) for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return np.array([(label.x + c * u - s * v, label.y + s * u + c * v) for u, v in offsets])


def outline(item):
    if item.box:
        return np.array(
            [
                (item.x + u * item.w / 2, item.y + v * item.h / 2)
                for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1))
            ]
        )
    return np.array(
        [
            (item.x + item.w / 2 * math.cos(a), item.y + item.h / 2 * math.sin(a))
            for a in np.linspace(0, 2 * math.pi, 32, endpoint=False)
        ]
    )


def touch(a, b):
    """Two convex polygons, or a polygon and a segment."""
    if (a.min(axis=0) > b.max(axis=0)).any() or (b.min(axis=0) > a.max(axis=0)).any():
        return False
    sides = np.concatenate([np.roll(p, 1, axis=0) - p for p in (a, b)])
    u, v = (p @ np.column_stack([-sides[:, 1], sides[:, 0]]).T for p in (a, b))
    return not ((u.min(axis=0) > v.max(axis=0)) | (v.min(axis=0) > u.max(axis=0))).any()


def faults(scene):
    owner = {wire.label: wire for wire in scene.wires} | {
        label: item for item in scene.items for label in (item.label, item.value)
    }
    boxes, units = (
        {label: corners(label) for label in scene.labels()},
        {item: outline(item) for item in scene.items},
    )
    found = [("labels", a, b) for a, b in combinations(boxes, 2) if touch(boxes[a], boxes[b])]
    found += [("units", a, b) for a, b in combinations(units, 2) if touch(units[a], units[b])]
    for label, box in boxes.items():
        found += [
            ("unit", label, item)
            for item in units
            if owner.get(label) is not item and touch(box, units[item])
        ]
        found += [
            ("edge", label, w)
            for w in scene.wires
            if w.label is not label and not w.behind and touch(box, np.array([w.start, w.tip]))
        ]
    for skip in scene.skips:
        legs = [np.array(leg) for leg in pairwise(skip.points)]
        shapes = [*boxes.values(), *(units[item] for item in units if not item.box)]
        found += [("skip", skip, shape) for shape in shapes if any(touch(shape, leg) for leg in legs)]
    found += [
        ("adrift", w)
        for w in scene.wires
        if w.label and not touch(boxes[w.label], np.array([w.start, w.tip]))
    ]
    found += [
        ("clipped", p)
        for p in [*boxes.values(), *units.values(), *(np.array(skip.points) for skip in scene.skips)]
        if p.min() < 0 or (p.max(axis=0) > (scene.width, scene.height)).any()
    ]
    for column in scene.columns:
        numbered = sorted(
            (int(n[1]), item.x if scene.upward else -item.y)
            for item in column
            if (n := re.fullmatch(r"(?:[xy]|h\d+-)(\d+)", item.name))
        )
        found += [("order", a, b) for a, b in pairwise(numbered) if a[1] >= b[1]]
    return found


def random_diagram(seed):
    rng = np.random.default_rng(seed)
    net = random_network(
        seed, ["relu", "tanh", "sigmoid"], widest=(4, 4, 14)[seed % 3], depth=9 if seed % 11 == 0 else None
    )
    names = (
        {
            "input_names": [f"feature {n}" for n in range(net.sizes[0])],
            "output_names": ["out"] * net.sizes[-1],
        }
        if seed % 4 == 1
        else {}
    )
    net = Network(net.sizes, net.activations, net.weights, net.biases, **names)
    kind = rng.choice(["network"] * 4 + ["neuron", "general", "blocks"])
    options = {
        "notation": rng.choice(NOTATIONS),
        "direction": rng.choice(["right", "right", "up"]),
        "biases": rng.random() < 0.8,
    }
    options["weights"] = rng.choice(
        ["auto", "none", "matrices", *["symbols", "values"] * (kind in ("network", "neuron"))]
    )
    if kind in ("network", "neuron"):
        options["input"] = rng.integers(-3, 4, net.sizes[0]) if rng.random() < 0.3 else None
        options["highlight"] = rng.choice([None, None, f"unit:1,{net.sizes[1]}", f"paths:1,1,{net.sizes[0]}"])
    with warnings.catch_warnings(action="ignore", category=SymnetWarning):
        return diagram(net, kind, **options)


@pytest.mark.parametrize("seed", range(48))
def test_nothing_touches_and_nothing_is_clipped(seed):
    assert faults(random_diagram(seed)._scene) == []


def test_the_geometric_test_fails_for_labels_at_midpoints(monkeypatch):
    def at_midpoints(wires, items, manner):
        for wire in (wire for wire in wires if wire.label):
            wire.label.x, wire.label.y = (wire.tail.x + wire.head.x) / 2, (wire.tail.y + wire.head.y) / 2
        return True

    monkeypatch.setattr(layout, "place_labels", at_midpoints)
    assert {"labels", "edge"} <= {
        fault[0] for fault in faults(diagram(load("mlp"), weights="symbols")._scene)
    }


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("notation", NOTATIONS)
def test_default_figures_fit_a_slide_and_a_page(name, notation):
    scene = diagram(load(name), notation=notation)._scene
    scale = min(1, 160 / 25.4 * 72 / scene.width, 90 / 25.4 * 72 / scene.height)  # A4 text is 160 mm wide too
    assert scene.width > scene.height and min(label.size for label in scene.labels()) * scale >= 7
    assert faults(scene) == []


@pytest.mark.parametrize("max_units", [8, 20])
def test_an_illegible_request_warns_and_names_the_better_option(max_units):
    with pytest.warns(SymnetWarning) as caught:
        diagram(load("20-20"), weights="symbols", max_units=max_units)
    assert "--weights matrices" in str(caught[0].message)


def test_a_bias_node_for_each_layer_and_an_edge_for_each_parameter():
    graph, scene = symnet.graph(load("1-3-1")), diagram(load("1-3-1"))._scene
    ones = [node for node, role in graph.nodes(data="role") if role == "bias"]
    assert len(ones) == 2 and all(graph.in_degree(node) == 0 for node in ones)
    assert graph.number_of_edges() == len(scene.wires) == 10
    assert symnet.graph(load("xor")).edges[(1, 2), (2, 1)]["weight"] == -2


@pytest.mark.parametrize("notation", NOTATIONS)
def test_each_edge_carries_the_symbol_of_its_weight(notation):
    eqs = symnet.equations(load("2-3-2"), notation=notation)
    for wire in diagram(load("2-3-2"), notation=notation, weights="symbols")._scene.wires:
        at = {"layer": 1 + (wire.head.role == "output"), "unit": int(wire.head.name[-1])}
        symbol = (
            eqs.symbol("bias", **at)
            if wire.tail.role == "bias"
            else eqs.symbol("weight", source=int(wire.tail.name[-1]), **at)
        )
        assert symbol.name in (latex(wire.label.node), f"{{{latex(wire.label.node)}}}")


def test_a_wide_layer_has_dots_and_its_true_last_index():
    column = diagram(load("mnist"))._scene.columns[0]
    assert [latex(item.label.node) for item in column] == ["1", "x_1", "x_2", r"\vdots", "x_{784}"]


def test_values_signs_and_fading():
    scene = diagram(load("xor"), weights="values", input=[1, 0])._scene
    assert {item.name: (latex(item.value.node), item.faded) for item in scene.columns[1][1:]} == {
        "h1-1": ("1", False),
        "h1-2": ("0", True),
    }
    small, large = (next(w for w in scene.wires if w.tail.name == name) for name in ("h1-1", "h1-2"))
    assert (
        (small.role, large.role, latex(large.label.node)) == ("positive", "negative", "-2")
        and large.width > small.width
        and scene.legend
    )


@pytest.mark.parametrize(
    ("highlight", "edges"),
    [("unit:2,1", 4), ("weight:2,1,3", 1), ("paths:1,2,1", 1 + 3 + 3), (("paths", 2, 1, 0), 2)],
)
def test_highlights_mark_the_same_edges_and_terms(highlight, edges):
    assert sum(wire.marked for wire in diagram(load("mlp"), highlight=highlight)._scene.wires) == edges
    assert (
        symnet.equations(load("mlp"), highlight=highlight).latex().count(r"\textcolor[HTML]{C2255C}") == edges
    )


def test_a_highlighted_unit_is_drawn_even_among_dots():
    assert "h1-50" in [
        item.name for item in diagram(load("mnist"), highlight="unit:1,50")._scene.items if item.marked
    ]


def test_a_custom_activation_has_its_own_glyph():
    (stroke,) = diagram(Network([1, 1], [symnet.Activation("square", lambda z: z**2)]))._scene.glyphs[
        "activation 1"
    ]
    assert stroke[0][1] == stroke[-1][1] > min(y for _, y in stroke)


def test_both_graphviz_routes_agree(monkeypatch):
    needs("dot")
    own = diagram(load("mlp"))._scene.wires
    monkeypatch.setattr("symnet.figures.dot._run", _run.__wrapped__)
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    for a, b in zip(own, diagram(load("mlp"))._scene.wires, strict=True):
        assert math.dist(a.start, b.start) < 1 and math.dist(a.tip, b.tip) < 1
        assert abs(math.dist(b.tip, (b.head.x, b.head.y)) - b.head.w / 2) < 1


def laid_out_by_dot(figure):
    needs("dot")
    return json.loads(
        subprocess.run(
            ["dot", "-Tjson"], input=figure.dot(), capture_output=True, text=True, check=True
        ).stdout
    )["objects"]


@pytest.mark.parametrize("sizes", ["2-12-2", "4-5-5-3", "1-3-3-1"])
@pytest.mark.parametrize("direction", ["right", "up"])
def test_plain_dot_keeps_the_units_in_order(sizes, direction):
    with warnings.catch_warnings(action="ignore", category=SymnetWarning):
        figure = diagram(load(sizes), max_units=12, direction=direction)
    at = {
        node["name"]: list(map(float, node["pos"].split(",")))
        for node in laid_out_by_dot(figure)
        if "pos" in node
    }
    for column in figure._scene.columns:
        across = [at[item.name][0] if direction == "up" else -at[item.name][1] for item in column]
        assert across == sorted(across)
    assert faults(figure._scene) == []


def test_a_name_stays_text_in_every_format(tmp_path):
    figure = diagram(Network([1, 1], input_names=[HOSTILE], output_names=["Größe \\N &amp;"], title=HOSTILE))
    assert HOSTILE in pdf_text(figure.save(tmp_path / "a.pdf"))
    assert HOSTILE in ElementTree.fromstring(figure.svg())[0].text
    drawn = [op["text"] for node in laid_out_by_dot(figure) for op in node.get("_ldraw_", []) if "text" in op]
    assert HOSTILE in drawn and "Größe \\N &amp;" in drawn
    text = pdf_text(pdflatex(figure.save(tmp_path / "a.tex", standalone=True)))
    assert HOSTILE in text and "Größe" in text


def test_other_scripts_appear_or_are_named(tmp_path):
    figure = diagram(Network([1, 1], input_names=["Вес"]))
    assert "Вес" in pdf_text(figure.save(tmp_path / "a.pdf"))
    with pytest.warns(SymnetWarning, match="pdflatex has no glyph for 'В'"):
        figure.tikz()
    with pytest.warns(SymnetWarning, match="'猫' .U.732B"):
        diagram(Network([1, 1], input_names=["猫"]))


def ink(pdf, size):
    needs("pdftoppm")
    subprocess.run(["pdftoppm", "-r", "100", "-gray", "-singlefile", pdf, pdf.with_suffix("")], check=True)
    return np.asarray(
        Image.open(pdf.with_suffix(".pgm")).resize(size).filter(ImageFilter.GaussianBlur(4)), dtype=float
    ).ravel()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mlp", {}),
        ("mlp", {"weights": "values", "input": [0.8], "theme": "dark"}),
        ("xor", {"direction": "up", "highlight": "paths:1,1,1", "theme": "greyscale"}),
        ("perceptron", {"kind": "neuron"}),
        ("mnist", {"kind": "general"}),
        ("mnist", {"kind": "blocks"}),
    ],
)
def test_tikz_compiles_and_looks_like_the_pdf(name, options, tmp_path):
    figure = diagram(load(name), **options)
    own, tikz = (
        figure.save(tmp_path / "own.pdf"),
        pdflatex(figure.save(tmp_path / "tikz.tex", standalone=True)),
    )
    size = round(figure._scene.width), round(figure._scene.height)
    crop = [ink(pdf, size).reshape(size[::-1])[8:-8, 8:-8].ravel() for pdf in (own, tikz)]
    assert pdf_pages(tikz) == 1 and np.corrcoef(*crop)[0, 1] > 0.93


def test_tikz_can_be_input_and_has_names(tmp_path):
    figure = diagram(Network([2, 1], [symnet.Activation("a_b", sympy.sin)]))
    figure.save(tmp_path / "network.tex")
    assert "(x1) --" in figure.tikz() and "hidden/.style" in figure.tikz()
    pdflatex(article(tmp_path, r"\noindent\input{network}"))


def test_the_same_diagram_gives_the_same_bytes(tmp_path):
    for suffix in ("svg", "pdf", "png", "tex", "dot"):
        first, second = (diagram(load("xor")).save(tmp_path / f"{n}.{suffix}").read_bytes() for n in (1, 2))
        assert first == second
