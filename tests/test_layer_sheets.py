"""Sheets on convolution, pooling, graphs and attention, solved from what they print."""

import csv
import re
from fractions import Fraction
from math import exp, sqrt

import numpy as np
import pytest
from architectures import GRAPH, PATH, TRANSFORMER, VGG
from numpy.testing import assert_allclose

import symnet
from symnet import Attention, Conv, Graph, MaxPool, SymnetError, sequential
from symnet.documents.exercises import QUESTIONS, chosen_questions, messages, sliding
from symnet.documents.exercises.draws import Variant
from symnet.documents.exercises.question import Unsuitable
from symnet.documents.explain import arithmetic
from symnet.documents.subject import Subject
from symnet.documents.writers import WRITERS
from symnet.model.errors import CheckFailed
from symnet.typeset.notation import load_notation
from symnet.typeset.prose import prose

LENET = symnet.load("lenet")


def posed(net, key, seed=0, is_one_of_many=False):
    """The question's LaTeX, the words of each part, the answers, and the question."""
    v = Variant(Subject(net, load_notation("prince"), 12), np.random.default_rng(seed), is_one_of_many)
    while True:
        try:
            question = QUESTIONS[key].make(v)
        except Unsuitable:
            continue
        keys = [[float(Fraction(n)) for n in ask.right.key.strip("()").split(",")] for ask in question.asks]
        parts = [prose(ask.prompt, "latex") for ask in question.asks]
        return WRITERS["tex"].blocks(question.prompt, 33), parts, keys, question


def integers(text):
    return [int(n) for n in re.findall(r"-?\d+", text)]


def matrices(text):
    bodies = re.findall(r"\\begin\{bmatrix\}(.*?)\\end", text, re.S)
    return [np.array([integers(row) for row in body.split(r"\\")]) for body in bodies]


def pairs(text):
    return np.array([integers(own) for own in re.findall(r"\(-?\d+, -?\d+\)", text)])


def test_lenets_sheet(tmp_path):
    symnet.exercises(LENET, tmp_path)
    answers = {}
    for row in csv.DictReader((tmp_path / "answers.csv").read_text(encoding="utf-8-sig").splitlines()):
        answers.setdefault(row["question"], []).append(row["answer"])
    assert list(answers) == ["sizes", "counts", "field", "convolution", "pooling"]
    assert answers["sizes"] == ["28", "10", "5", "400"] and answers["field"][:2] == ["6", "16"]
    assert answers["counts"] == ["156", "2416", "48120", "61706"]
    assert "counted at one end only" in (tmp_path / "moodle.xml").read_text(encoding="utf-8")


def test_each_network_gets_the_questions_on_its_layers():
    assert chosen_questions(GRAPH, None) == ["counts", "graph"]
    assert chosen_questions(TRANSFORMER, None) == ["counts", "attention"]
    assert not {"counts", "sizes", "field"} & set(chosen_questions(symnet.load("mlp"), None))
    assert posed(VGG, "counts")[2][-1] == [138_357_544]
    with pytest.raises(SymnetError, match="it needs a graph layer"):
        chosen_questions(LENET, ["graph"])


@pytest.mark.parametrize("seed", range(3))
def test_other_variants_have_other_sizes(seed):
    text, _, keys, _ = posed(LENET, "sizes", seed, is_one_of_many=True)
    side = integers(re.search(r"shape (\$.*?\$)", text)[1])[1]
    channels, last = int(re.findall(r"(\d+) channels", text)[-1]), (side // 2 - 4) // 2
    assert keys == [[side], [side // 2 - 4], [last], [channels * last**2]]


@pytest.mark.parametrize(
    ("net", "stride", "padding"), [(LENET, 1, 1), (sequential((3, 20, 20), [Conv(4, 5, 3)]), 2, 0)]
)
def test_a_convolution(net, stride, padding):
    text, parts, keys, question = posed(net, "convolution")
    found, (bias,) = matrices(text), integers(re.search(r"bias is (\$.*?\$)", text)[1])
    channels, kernels = found[: len(found) // 2], found[len(found) // 2 :]
    for part, key in zip(parts, keys, strict=True):
        row, column = (stride * (n - 1) for n in integers(part))
        terms = (
            weight * np.pad(x, padding)[row + m, column + n]
            for x, kernel in zip(channels, kernels, strict=True)
            for (m, n), weight in np.ndenumerate(kernel)
        )
        assert key == [sum(terms) + bias]
    assert any("flipped" in wrong.mistake for ask in question.asks for wrong in ask.wrong)


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_max_pooling(seed):
    text, parts, keys, _ = posed(sequential((2, 13, 13), [MaxPool(3, 2)]), "pooling", seed)
    (x,), (*arriving, row, column) = matrices(text), integers(parts[1].replace("counted from 1", ""))
    largest = [x[i : i + 3, j : j + 3].max() for i in (0, 2) for j in (0, 2)]
    sent = sum(own for own, winner in zip(arriving, largest, strict=True) if winner == x[row - 1, column - 1])
    assert keys == [largest, [sent]]


@pytest.mark.parametrize("aggregation", ["sum", "mean", "kipf", "max"])
def test_a_graph_layer(aggregation):
    text, parts, keys, _ = posed(sequential((7, 3), [Graph(4, edges=PATH, aggregation=aggregation)]), "graph")
    (*x, weights), (node,), (far,) = pairs(text), integers(parts[0]), integers(parts[2])
    senders = [node - 1, node, node + 1]
    shares = {
        "sum": [1] * 3,
        "mean": [1 / 3] * 3,
        "kipf": [1 / sqrt(6 if u in (1, 7) else 9) for u in senders],
    }
    heard = np.array([x[u - 1] for u in senders])
    gathered = heard.max(axis=0) if aggregation == "max" else shares[aggregation] @ heard
    assert_allclose(keys[0], gathered, atol=1e-3)
    assert_allclose(keys[1], weights @ gathered + integers(re.search(r"bias (\$.*?\$)", text)[1]), atol=4e-3)
    assert keys[2] == [sum(abs(u - far) <= 2 for u in range(1, 8))]


@pytest.mark.parametrize("causal", [False, True])
def test_attention(causal):
    text, parts, keys, question = posed(sequential((5, 8), [Attention(heads=2, causal=causal)]), "attention")
    x, (query, key, value), token = pairs(text), matrices(text), integers(parts[0])[0]
    scores = [(query @ x[token - 1]) @ (key @ own) / sqrt(2) for own in x[: token if causal else 3]]
    weights = [exp(score) / sum(map(exp, scores)) for score in scores] + [0] * causal
    for found, expected in zip(keys, (scores, weights, weights @ (x @ value.T)), strict=True):
        assert_allclose(found, expected, atol=1e-3)
    assert len(question.asks[1].wrong) >= 3


def test_planted_faults_are_caught(monkeypatch):
    under, gathered = sliding._under, messages._gathered
    faults = [
        (sliding, "_under", lambda *own: under(*own)[..., ::-1] + 1, LENET, "convolution"),
        (sliding, "_sent_back", lambda *_: [(11, 1)], LENET, "pooling"),
        (messages, "_gathered", lambda *own: gathered(*own) + 1, GRAPH, "graph"),
        (arithmetic, "prod", sum, TRANSFORMER, "attention"),
    ]
    for module, name, fault, net, key in faults:
        with monkeypatch.context() as patch, pytest.raises(CheckFailed):
            patch.setattr(module, name, fault)
            posed(net, key)
