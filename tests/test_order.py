"""Nothing is used before it is explained: in each lesson alone, and in every kind of build.

The whole course and the examples are held to the same where they are built with their figures.
"""

import lectures
import pytest
from lectures import too_early
from support import NOTATIONS

import symnet
from symnet import Network
from symnet.documents import symbols
from symnet.documents.lessons import LESSONS, basics

pytestmark = pytest.mark.usefixtures("unset")

OTHERS = {
    "a line": Network([1, 1]),
    "logistic": Network([2, 1], ["sigmoid"]).initialized(0),
    "one layer": Network([3, 3], ["softmax"]).initialized(0),
    "scores": Network([2, 3, 2], ["gelu", "linear"], output_names=["a", "b"]).initialized(0),
    "mixed": Network([2, 3, 3, 2, 1], ["leaky_relu", "tanh", "elu", "sigmoid"], biases=False),
}


@pytest.mark.parametrize("lessons", [*map(str, LESSONS), "3,8,14", "4,7,15"])
def test_some_lessons(lessons, tmp_path):
    symnet.course(tmp_path, lessons=lessons)
    assert too_early(tmp_path) == {}


@pytest.mark.parametrize(("n", "name"), list(enumerate(OTHERS, 3)))
def test_a_build(n, name, tmp_path):
    symnet.build(OTHERS[name], tmp_path, NOTATIONS[n % len(NOTATIONS)])
    assert too_early(tmp_path) == {}


def test_a_missing_explanation_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(basics, "activation", lambda *_: [])
    monkeypatch.setattr(symbols._Reader, "puzzled_by", lambda *_: [])
    symnet.course(tmp_path, lessons="deep")
    found = too_early(tmp_path)
    assert "relu" in found["terms in the notes"] and "relu" in found["terms on slides"]
    assert r"\psi" in found["symbols in the notes"] and r"\psi" in found["symbols on slides"]


def test_the_terms_of_a_first_course_are_among_those_defined():
    expected = (
        "multilayer perceptron, neuron, linearly separable, linear region, saturate, relu, sigmoid, matrix"
    )
    assert set(expected.split(", ")) <= lectures.terms()
