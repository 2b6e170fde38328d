"""The passes of a batch, and the lessons on batches and on normalisation."""

import re
from dataclasses import replace

import numpy as np
import pytest
from lectures import too_early, uncoloured
from support import NOTATIONS

import symnet
from symnet import BatchNorm, Dense, LayerNorm, Network, SymnetError
from symnet.checking import normalization
from symnet.derive import batches
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import batches as batch_lesson
from symnet.documents.lessons import normalization as norm_lesson
from symnet.figures import tiles
from symnet.figures.theme import load_theme
from symnet.model import nodes
from symnet.model.errors import CheckFailed
from symnet.model.roles import Role
from symnet.typeset.notation import load_notation
from symnet.typeset.text import inline

NET = Network([2, 3, 1], ["relu", "linear"], [[[1, 1], [2, -1], [-1, 2]], [[1, 2, -1]]], [[0, -1, -1], [1]])
X, Y = [[1, 0], [2, 1], [0, 1], [1, 2]], [[0], [7], [3], [-1]]
VALUES = np.array([[1.0, 6, 2], [7, 2, 0], [9, 2, 4], [15, 6, 6]])  # those that the lesson normalises

# By hand, for half the squared error: the outputs are 4, 8, 1 and 2.
HIDDEN = np.array([[1, 3, 1, 3], [1, 2, 0, 0], [0, 0, 1, 2]])
ERRORS = np.array([[4, 1, -2, 3], [8, 2, 0, 0], [0, 0, 2, -3]])
FIRST, LAST = np.array([[9, 5], [12, 2], [-3, -4]]), np.array([[14, 6, 4]])


def matrices(latex):
    bodies = re.findall(r"\\begin\{bmatrix\}(.*?)\\end\{bmatrix\}", uncoloured(latex), re.S)
    numeric = (body for body in bodies if re.fullmatch(r"[-\d.&\\\s]+", body))
    return [[[float(cell) for cell in row.split("&")] for row in body.split(r"\\")] for body in numeric]


@pytest.mark.parametrize("notation", NOTATIONS)
def test_the_printed_matrices_are_those_found_by_hand(notation):
    printed = matrices(symnet.batch_pass(NET, X, Y, notation).latex())
    in_rows = sender_first = notation in ("udacity", "d2l")
    assert (HIDDEN.T if in_rows else HIDDEN).tolist() in printed
    errors = -ERRORS if notation == "udacity" else ERRORS
    assert (errors.T if in_rows else errors).tolist() in printed
    assert printed.count((FIRST.T if sender_first else FIRST).tolist()) == 1
    assert printed.count((LAST.T if sender_first else LAST).tolist()) == 1


@pytest.mark.parametrize("kind", [BatchNorm, LayerNorm])
def test_a_normalised_batch_has_the_gradients_of_pytorch(kind):
    torch = pytest.importorskip("torch")
    first, last = [[1, 2], [0.5, -1], [-2, 0.3]], [[2, 1, -1]]
    layers = [Dense(3, weights=first, bias=False), kind(), Dense(1, weights=last, bias=False)]
    found = symnet.batch_pass(symnet.sequential(2, layers), X, Y, digits=10)
    norm = (torch.nn.BatchNorm1d if kind is BatchNorm else torch.nn.LayerNorm)(3).double()
    x, y, w, v = (torch.tensor(own, dtype=torch.float64, requires_grad=True) for own in (X, Y, first, last))
    loss = ((norm(x @ w.T) @ v.T - y) ** 2).sum() / 2
    loss.backward()
    assert float(found.loss) == pytest.approx(loss.item())
    for own, theirs in zip([*found.weights, found.biases[1]], [w, norm.weight, v, norm.bias], strict=True):
        assert np.array(own, dtype=float) == pytest.approx(theirs.grad.numpy(), abs=1e-6)


def test_the_command_gives_shapes_and_works_a_data_set(cli):
    status, out, _ = cli("batch 2-3-1 --notation udacity")
    assert status == 0 and "H = X W + 1 b  ∈ ℝ^(N×3)" in out
    status, out, _ = cli("batch 2-3-1 --data xor --seed 0")
    assert status == 0 and "Y = [0  1  1  0]" in out


@pytest.mark.parametrize(
    ("net", "x", "y", "remedy"),
    [
        (NET, X, None, "both inputs and targets"),
        (NET, X * 3, Y * 3, "up to 10"),
        (symnet.sequential(2, [BatchNorm(), Dense(1)]).initialized(0), X[:1], Y[:1], "at least 2 examples"),
    ],
)
def test_a_batch_that_cannot_be_worked_is_refused(net, x, y, remedy):
    with pytest.raises(SymnetError, match=remedy):
        symnet.batch_pass(net, x, y)


def test_a_forgotten_transpose_is_noticed(planting):
    planting.setattr("symnet.derive.matrices.Transposed", lambda matrix: matrix)
    with pytest.raises(CheckFailed):
        symnet.batch_pass(Network([2, 2, 2]))


def test_taking_the_statistics_for_constants_is_noticed(planting):
    def direct_only(line):
        if line.whole.role != Role.UNIT_GRADIENT or not isinstance(line.entries.rhs, nodes.Terms):
            return line
        return batches.BatchLine(replace(line.entries, rhs=line.entries.rhs.args[0]), None)

    derived = batches.backward_lines
    planting.setattr(batches, "backward_lines", lambda *given: list(map(direct_only, derived(*given))))
    with pytest.raises(CheckFailed, match="equation for the dunit"):
        symnet.batch_pass(normalization.around(BatchNorm()))


def taught(lesson):
    lec = Lecture(load_notation("prince"), load_theme("default"), course=True)
    return lesson(lec, lec.subject(NET))


@pytest.fixture
def grids(monkeypatch):
    """The normalised values in each picture that is drawn."""
    drawn, draw = [], tiles.statistics_plot

    def recorded(values, statistics, result, theme):
        drawn.append([[float(inline(cell).replace("−", "-")) for cell in row] for row in result.numbers])
        return draw(values, statistics, result, theme)

    monkeypatch.setattr(tiles, "statistics_plot", recorded)
    return drawn


def normalised(axis):
    return ((VALUES - VALUES.mean(axis, keepdims=True)) / VALUES.std(axis, keepdims=True)).round(2)


def test_the_lessons_with_examples_as_rows(grids, unset, tmp_path):
    symnet.course(tmp_path, lessons="batches,normalization", notation="udacity")
    assert too_early(tmp_path) == {}
    assert LAST.T.tolist() in matrices((tmp_path / "handout.tex").read_text(encoding="utf-8"))
    assert grids == [normalised(0).tolist(), normalised(1).tolist()]


def test_the_pictures_with_examples_as_columns(grids, unset):
    taught(norm_lesson.normalization)
    assert grids == [normalised(0).T.tolist(), normalised(1).T.tolist()]


@pytest.mark.parametrize(
    ("lesson", "name", "value", "claim"),
    [
        (batch_lesson.batches, "batch_sizes.SIZES", (12, 12, 12), "zigzag"),
        (norm_lesson.normalization, "normalization.RATES", normalization.RATES[-1:], "smaller rate"),
    ],
)
def test_words_that_a_run_belies_are_not_printed(lesson, name, value, claim, unset, monkeypatch):
    monkeypatch.setattr(f"symnet.checking.{name}", value)
    with pytest.raises(CheckFailed, match=claim):
        taught(lesson)
