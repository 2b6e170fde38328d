"""The table of shapes, parameters and receptive fields."""

import json
from dataclasses import replace

import numpy as np
import pytest
from architectures import ALEXNET, GRAPH, MNIST_1D, PATH, RESIDUAL, TRANSFORMER, VGG
from support import pdflatex

import symnet
from symnet import Attention, BatchNorm, Conv, Dense, Flatten, Graph, MaxPool, MeanPool, sequential, shapes
from symnet.cli import run
from symnet.derive import fields
from symnet.documents.explain import shape_formulas
from symnet.documents.explain.shapes import shape_table
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.architectures import architecture_parts
from symnet.documents.subject import Subject
from symnet.figures.theme import load_theme
from symnet.model.errors import CheckFailed
from symnet.model.kinds.windows import Window
from symnet.model.layer import Layer
from symnet.typeset.notation import load_notation
from symnet.typeset.prose import prose

LENET = symnet.load("lenet")


def weight_counts(net):
    counted = zip(shapes(net).counts, shapes(net).outputs, strict=True)
    return [count - shape[0] for count, shape in counted if count]


def test_the_published_shapes_and_counts():
    """Dive into Deep Learning's LeNet; Prince's notebook 10.2 and problem 10.16; CS231n's VGG-16."""
    maps = [(6, 28, 28), (6, 14, 14), (16, 10, 10), (16, 5, 5)]
    assert shapes(LENET).outputs == [*maps, (400,), (120,), (84,), (10,)]
    assert shapes(MNIST_1D).outputs == [(15, 19), (15, 9), (15, 4), (60,), (10,)]
    assert (shapes(MNIST_1D).parameters, shapes(ALEXNET).parameters) == (2050, 62_378_344)
    assert weight_counts(ALEXNET) == [34848, 614400, 884736, 1327104, 884736, 37748736, 16777216, 4096000]
    convs = [1728, 36864, 73728, 147456, 294912, 589824, 589824, 1179648, *[2359296] * 5]
    assert weight_counts(VGG) == [*convs, 102760448, 16777216, 4096000]
    assert round(shapes(VGG).parameters, -6) == 138e6


@pytest.mark.parametrize(
    ("layers", "seen"),
    [
        ([Conv(1, 3)] * 3, [3, 5, 7]),
        ([Conv(1, 7)] * 3, [7, 13, 19]),
        ([Conv(1, 5, 2), Conv(1, 3), Conv(1, 5, dilation=2)], [5, 9, 25]),
        ([Conv(1, 3, padding=[[2, 0]]), Conv(1, 1, skip=0), Flatten(), Dense(1)], [3, 3, 3, 100]),
        ([MaxPool(3), Conv(1, 3, padding=1), Flatten(), Dense(1)], [3, 9, 9, 99]),
    ],
)
def test_receptive_fields_by_hand(layers, seen):
    assert shapes(sequential((1, 100), layers)).fields == [(n,) for n in seen]


def test_the_counts_of_exam_questions():
    assert shapes(sequential((3, 20), [Conv(4, 3), Conv(10, 5)])).counts == [36 + 4, 200 + 10]
    assert shapes(symnet.Network([1, *[20] * 10, 1])).parameters == 3841
    assert shapes(sequential(1, [*[Dense(20), BatchNorm()] * 10, Dense(1)])).parameters == 4241
    assert shapes(sequential((512, 7, 7), [BatchNorm(), Conv(512, 3, padding=1)])).parameters == 2_360_832
    narrow = [BatchNorm(), Conv(128, 1), BatchNorm(), Conv(128, 3, padding=1), BatchNorm(), Conv(512, 1)]
    assert shapes(sequential((512, 7, 7), narrow)).parameters == 280_832
    assert shapes(sequential((5, 8), [Attention(), Attention(output=True)])).counts == [216, 288]


def test_tokens_and_nodes():
    assert shapes(GRAPH).fields == [(3,), (5,), (7,)]
    assert shapes(sequential((6, 4), [Dense(4), Attention(causal=True)])).fields == [(1,), (6,)]
    assert shapes(sequential((5000, 4), [Dense(4), Attention(causal=True)])).fields == [(1,), (5000,)]
    alone = [Graph(2, edges=PATH, self_loops=False), Graph(2, edges=PATH, self_loops=False, skip=1)]
    assert shapes(sequential((7, 2), alone)).fields == [(2,), (5,)]


@pytest.mark.parametrize("seed", range(12))
def test_a_field_is_the_span_of_the_inputs_that_move_a_unit(seed):
    rng, layers = np.random.default_rng(seed), []
    for k in (0, 2):
        kernel, stride, dilation, after = map(int, rng.integers(1, [4, 3, 3, 3]))
        layers += [Conv(1, kernel, stride, dilation=dilation) if seed % 2 else MeanPool(kernel, stride)]
        layers += [Conv(1, 2, padding=[[after - 1, 2 - after]], skip=k + 1)]
    net = sequential((1, 60), layers).initialized(seed)
    outputs = symnet.lambdify(net)(np.vstack([np.zeros(60), np.eye(60)]).reshape(61, 1, 60)).reshape(61, -1)
    moved = np.flatnonzero(np.abs(outputs[1:] - outputs[0])[:, outputs.shape[1] // 2] > 1e-14)
    assert shapes(net).fields[-1] == (moved[-1] - moved[0] + 1,)


def test_a_skip_that_sees_other_inputs_widens_the_field():
    shifted = [Conv(1, 1, padding=[[2, 0]]), Conv(1, 3, dilation=1), Conv(1, 2, padding=[[0, 1]], skip=0)]
    assert shapes(sequential((1, 9), shifted)).fields == [(1,), (3,), (4,)]
    unlike = [Conv(1, 1, stride=2, padding=3, skip=0)]
    assert "varies" in shapes(sequential((1, 7), unlike)).text()


def test_formulas_have_the_layers_numbers():
    text = shapes(LENET).text()
    for line in ("⌊(28 + 2 · 2 − 5)/1⌋ + 1 = 28", "16 · 6 · 5 · 5 + 16 = 2416", "6 + (5 − 1) · 2 = 14"):
        assert line in text
    assert "4 · (8 · 8 + 8) = 288" in shapes(TRANSFORMER).text()
    odd = sequential((1, 9, 12), [Conv(2, (3, 2), padding=[[0, 1], 0], dilation=2), MaxPool(3, ceil=True)])
    assert "⌊(9 + 0 + 1 − 2 · (3 − 1) − 1)/1⌋ + 1 = 6" in shapes(odd).text()
    assert "⌈(10 + 2 · 0 − 3)/3⌉ + 1 = 4" in shapes(odd).text()


def test_a_table_is_shortened_and_keeps_its_total():
    text = shape_table(VGG, 8).spelled("text", 40)
    assert len(text.splitlines()) == 11 and "⋮" in text and "138 357 544" in " ".join(text.split())


def test_counts_has_every_matrix_of_attention_and_graph_layers():
    for net, rows in ((TRANSFORMER, [72] * 4 + [16, 288, 264, 16, 872]), (GRAPH, [16, 10, 8, 0, 34])):
        assert [int(line.split()[-1]) for line in symnet.counts(net).text().splitlines()[1:]] == rows


def test_the_command(capsys, tmp_path):
    assert run(["shapes", "lenet", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["parameters"] == 61706 and found["layers"][2]["receptive_field"] == [14, 14]
    for suffix in ("tex", "typ", "md", "txt", "svg"):
        assert run(["shapes", "lenet", "-o", str(tmp_path / f"a.{suffix}")]) == 0
    assert run(["shapes", "lenet", "--json", "--format", "latex"]) == 2


def test_the_latex_compiles(tmp_path):
    head = r"\documentclass{article}\usepackage{amsmath,amssymb,array,booktabs}\begin{document}"
    (tmp_path / "a.tex").write_text(head + shapes(LENET).latex() + r"\end{document}")
    pdflatex(tmp_path / "a.tex")


def test_the_lesson_states_lenets_numbers():
    lec = Lecture(load_notation("prince"), load_theme("default"), course=True)
    parts = architecture_parts(lec, Subject(symnet.load("xor"), lec.notation))
    points = [prose(slide.point, "text") for part in parts for slide in part.slides]
    assert len(points) == 3 and "3, 4 and then 8" in points[0]
    assert f"only {6 * 26 + 16 * 151} parameters" in points[2] and "96%" in points[2]


def test_planted_faults_are_caught(monkeypatch):
    reaches, put = fields.Fields.reaches, shape_formulas._put
    faults = [
        (Layer, "parameters", property(lambda layer: 1)),
        (fields.Fields, "reaches", lambda *own: [replace(r, first=0) for r in reaches(*own)]),
        (shape_formulas, "_put", lambda rule, values: put(rule.replace("+ 1", ""), values)),
    ]
    for owner, name, fault in faults:
        with monkeypatch.context() as patch, pytest.raises(CheckFailed):
            patch.setattr(owner, name, fault)
            shapes(RESIDUAL)
    monkeypatch.setattr(fields.Fields, "_most_rows", lambda _: [1, 3, 7, 7])
    with pytest.raises(CheckFailed):
        shapes(GRAPH)
    monkeypatch.setattr(Window, "outputs", property(lambda window: window.padded // window.stride))
    with pytest.raises(CheckFailed):
        shapes(sequential((1, 11), [Conv(1, 4)]))
