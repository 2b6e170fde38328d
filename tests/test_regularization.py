"""The lesson on regularisation: its formulas by hand, its experiment in plain NumPy, and planted faults."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import sympy
from support import squeezed

import symnet
from symnet import Network, SymnetError
from symnet.checking import regularization as checks
from symnet.derive import regularization as derived
from symnet.derive.chain import chain
from symnet.documents.blocks import Math
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.regularization import dropout, penalty
from symnet.figures.fits import fits_plot
from symnet.figures.theme import load_theme
from symnet.model.errors import CheckFailed
from symnet.model.kinds.dropout import Dropout
from symnet.model.losses import LOSSES
from symnet.model.network import in_training
from symnet.model.nodes import Factors, Ratio
from symnet.model.optimizers import BOOKS, G, optimizer_for
from symnet.numeric import overfitting
from symnet.numeric.datasets import points, wave
from symnet.typeset import tree
from symnet.typeset.forms import speller_for
from symnet.typeset.notation import load_notation
from symnet.typeset.text import inline

LOSS = sympy.Symbol("loss")


@cache
def lecture(notation):
    lec = Lecture(load_notation(notation), load_theme("default"), course=True)
    return lec, lec.subject(Network([2, 2, 1])).backward(LOSSES["squared"])


def printed(*parts):
    lines = (line for part in parts for b in part.blocks if isinstance(b, Math) for line in b.lines(60))
    return [squeezed(inline(tree.row(*filter(None, (own.left, own.right))))) for own in lines]


@cache
def run(strength):
    adam = optimizer_for("adam", "prince", rate=overfitting.RATE, weight_decay=strength)
    return overfitting.trained(adam, watched=not strength)


@pytest.mark.parametrize(
    ("notation", "slope", "gathered", "result"),
    [("prince", "=2λφ", "=(1−2αλ)φ−", "=1.87"), ("d2l", "=λw", "=(1−ηλ)w−", "=1.91")],
)
def test_the_penalty_follows_the_book(notation, slope, gathered, result):
    assert printed(penalty.penalty(*lecture(notation)))[1].endswith(slope)
    _, rule, worked, plain = printed(penalty.decay(*lecture(notation)))
    assert rule.startswith(gathered) and worked.endswith(result) and plain.endswith("=1.95")


def test_the_worked_mask():
    lines = printed(dropout.dropout(*lecture("prince"))[1])
    assert [line.rpartition("=")[2] for line in lines] == ["2", "0", "0", "3"]


def test_the_wave_is_seeded_and_near_the_sine():
    first, again = (wave(np.random.default_rng(0)) for _ in range(2))
    assert first.x.ravel().tolist() == [n / 2 for n in range(-6, 7)] and (first.y == again.y).all()
    assert 0.3 < np.abs(first.y - np.sin(first.x)).max() < 0.61


def test_the_penalised_run_is_that_of_plain_numpy():
    data, held = overfitting.training_data(), overfitting.validation_data()
    p = np.array([np.full(30, 3.0), -3 * np.linspace(-3, 3, 30), np.zeros(30), np.zeros(30)])
    m, v = 0 * p, 0 * p  # the last row holds the output's bias thirty times
    for t in range(1, 1001):
        h = np.tanh(data.x * p[0] + p[1])
        out = 2 * (h @ p[2] + p[3, 0] - data.y[:, 0])[:, None] / len(h)
        hidden = out * p[2] * (1 - h**2)
        g = np.array([hidden * data.x, hidden, out * h, out + 0 * h]).sum(axis=1)
        g[[0, 2]] += 0.02 * p[[0, 2]]
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        p -= 0.005 * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    misses = np.tanh(held.x * p[0] + p[1]) @ p[2] + p[3, 0] - held.y[:, 0]
    assert run("0.01").validation == pytest.approx(np.mean(misses**2), rel=1e-3)


def test_runs_that_do_not_show_what_is_said_are_refused():
    none, some, much = run(0), run("0.01"), run(1)
    stopped = overfitting.stopped_early(optimizer_for("adam", rate=overfitting.RATE))
    checks.require_overfitted(none)
    checks.require_best_between(none, some, much)
    assert checks.best_epoch(none, stopped).value == stopped.best_epoch
    never_rises = replace(none.outcome, validation=sorted(none.outcome.validation, reverse=True))
    for fault in (
        lambda: checks.require_overfitted(some),
        lambda: checks.require_best_between(none, much, some),
        lambda: checks.best_epoch(replace(none, outcome=never_rises), stopped),
        lambda: checks.best_epoch(none, replace(stopped, best_epoch=3)),
        lambda: checks.validation_loss(none.validation, some.outcome),
    ):
        with pytest.raises(CheckFailed):
            fault()


def test_the_other_books_factor_is_noticed():
    prince, pytorch = (optimizer_for("sgd", book, weight_decay=0.2) for book in ("prince", "pytorch"))
    for formula, slope in (("pytorch", "prince"), ("prince", "pytorch")):
        with pytest.raises(CheckFailed):
            checks.penalty_holds(derived.penalty(BOOKS[formula]), derived.penalty_slope(BOOKS[slope]), prince)
    with pytest.raises(CheckFailed):
        checks.step_holds(derived.decay_step(pytorch, G), G, prince)


def test_adamw_that_is_only_adam_is_noticed(monkeypatch):
    monkeypatch.setattr(penalty, "as_in_book", lambda s, name, **given: optimizer_for("adam", **given))
    with pytest.raises(CheckFailed, match="AdamW shrinks both"):
        penalty.adamw(*lecture("prince"))


@pytest.mark.parametrize("factor", [derived.MASK[derived.J], Ratio(1, 1 - derived.P)], ids=["mask", "scale"])
def test_half_a_backward_line_is_noticed(factor):
    (link,) = chain(in_training(symnet.sequential(4, [Dropout(0.4)])))
    forward, backward = derived.dropout_forward(link), derived.dropout_backward(link, LOSS)
    checks.dropout_holds(forward, backward, link, 0.4)
    with pytest.raises(CheckFailed):
        checks.dropout_holds(forward, replace(backward, rhs=Factors(factor, backward.rhs.args[1])), link, 0.4)


def test_masks_that_keep_with_the_probability_of_dropping_are_noticed(monkeypatch):
    drawn = Dropout.drawn
    monkeypatch.setattr(Dropout, "drawn", lambda *given: {k: 1 - m for k, m in drawn(*given).items()})
    with pytest.raises(CheckFailed, match="formula for mean"):
        dropout.dropout(*lecture("prince"))


def fits_of(nets, data="line", **options):
    speller = speller_for(Network([1, 1]), load_notation("prince"), "scalar")
    return fits_plot([(["a"], net) for net in nets], points(data), speller, load_theme("default"), **options)


def test_fits_share_their_axes():
    canvas = fits_of([Network([1, 1], weights=[[[n]]], biases=[[1]]) for n in range(5)], truth=np.cos)
    assert len(canvas.panels) == 5 and len({panel.limits() for panel in canvas.panels}) == 1
    for n, panel in enumerate(canvas.panels):
        truth, fit, _ = panel.marks
        assert np.allclose(truth.y, np.cos(truth.x)) and np.allclose(fit.y, n * fit.x + 1)


@pytest.mark.parametrize(
    ("sizes", "data", "message"),
    [
        ([], "line", "0 networks"),
        ([[2, 1]], "line", "one input"),
        ([[1, 2]], "line", "one output"),
        ([[1, 1]], "xor", "2 inputs"),
    ],
)
def test_what_is_no_curve_is_refused(sizes, data, message):
    with pytest.raises(SymnetError, match=message):
        fits_of([Network(own).initialized(0) for own in sizes], data)
