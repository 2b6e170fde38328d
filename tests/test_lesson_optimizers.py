"""The lesson on optimisers, its valley, and paths on contours."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from symnet import Network
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.optimizers import (
    adaptive,
    comparison,
    momentum,
    narrow_valley,
    optimizers,
    rates,
)
from symnet.documents.lessons.optimizers.stage import CURVATURE, stage_for
from symnet.documents.subject import Subject
from symnet.documents.writers import WRITERS
from symnet.figures import engine
from symnet.figures.marks import Area, Curve
from symnet.figures.surfaces import Surface, Trail, paths_apart_plot, paths_plot
from symnet.figures.theme import load_theme
from symnet.model import optimizers as rules
from symnet.model.errors import CheckFailed
from symnet.model.nodes import Factors, Ratio, Terms
from symnet.numeric import valley
from symnet.typeset.notation import load_notation

BOWL = Surface(valley.loss_at, ("a", "b"))


@pytest.fixture
def unmeasured(monkeypatch):
    monkeypatch.setattr(engine, "measure", lambda contents, *_: [(10, 10)] * len(contents))


def lecture(notation="prince"):
    lec = Lecture(load_notation(notation), load_theme("default"), course=True)
    return lec, Subject(Network([1, 1]), lec.notation)


def printed(part):
    return " ".join(" ".join(WRITERS["md"].blocks(part.blocks).split()).split("$"))


def test_gradient_descent_ends_where_d2l_says():
    assert valley.path(valley.tuned("sgd", rate=0.4))[-1] == pytest.approx([-0.943467, -0.000073], abs=1e-6)
    assert valley.path(valley.tuned("sgd", rate=0.6))[-1] == pytest.approx(
        [-0.387814, -1673.365109], abs=1e-6
    )


@pytest.mark.parametrize("book", rules.BOOKS)
def test_momentum_takes_one_path_in_every_book(book):
    w, step = np.array([-5.0, -2.0]), np.zeros(2)
    for _ in range(20):
        step = 0.7 * step - 0.18 * np.array([0.2, 4]) * w
        w = w + step
    assert valley.path(valley.tuned("momentum", book))[-1] == pytest.approx(w)
    assert valley.tuned("momentum", book, rate=0.3).rate == Fraction(3, 10)
    for name in rules.DEFAULTS:
        x, y = valley.path(valley.tuned(name, book)).T
        assert 0.1 * x[-1] ** 2 + 2 * y[-1] ** 2 < 0.06 and x.max() < 1.4 and y.max() < 2.4


@pytest.mark.parametrize("notation", ["prince", "nielsen", "goodfellow", "ng", "d2l"])
def test_the_lesson_holds_with_the_rules_of_every_book(notation, unmeasured):
    parts = {part.title: part for part in optimizers(*lecture(notation))}
    averages = notation in ("prince", "ng")
    assert ("= 0.9424" if averages else "= 0.46") in printed(parts["Two steps by hand"])
    assert ("leaves out the factor" in printed(parts["Momentum"])) == averages
    assert " 19 " in printed(parts["What the momentum remembers"])


def _without_correction(own):
    for left, right in rules._adam(own):
        yield left, rules.M if left == rules.M_CORRECTED else right


def _undamped(own):
    yield rules.M, Terms(Factors(rules.BETA, rules.M), rules.G)
    yield rules.W, rules._less(rules.W, rules.RATE, rules.M)


FAULTS = {
    "bound": (rates.largest_rate, vars(rates), "BOUND", replace(rates.BOUND, rhs=Ratio(1, CURVATURE))),
    "factor": (rates.largest_rate, vars(rates), "FACTOR", Terms(1, Factors(rules.RATE, CURVATURE))),
    "no divergence": (rates.three_rates, rates.RATES, "large", Fraction("0.95")),
    "gradient": (narrow_valley.contours, vars(valley), "gradient_at", lambda w: np.array([0.1, 2]) * w),
    "no zigzag": (narrow_valley.zigzag, valley._SETTINGS, "sgd", {"rate": "0.2"}),
    "wild momentum": (momentum.rule, valley._SETTINGS, "momentum", {"rate": "0.2", "momentum": "0.9"}),
    "another book's sum": (momentum.unrolled, rules._RULES, "momentum", _undamped),
    "arrows": (momentum.nesterov, rules._RULES, "nesterov", _undamped),
    "no fading": (adaptive.adagrad_and_rmsprop, rules._RULES, "rmsprop", rules._adagrad),
    "no correction": (adaptive.correction, rules._RULES, "adam", _without_correction),
    "first step": (adaptive.first_step, rules._RULES, "adam", _without_correction),
    "a loser": (comparison.all_paths, valley._SETTINGS, "adagrad", {"rate": "0.3"}),
}


@pytest.mark.parametrize(("part", "table", "key", "value"), FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_caught(part, table, key, value, planting, unmeasured):
    planting.setitem(table, key, value)
    with pytest.raises(CheckFailed):
        part(stage_for(*lecture()))


def _trail(rate, steps=20, tone=0):
    return Trail([str(rate)], valley.path(valley.tuned("sgd", rate=rate), steps), tone)


def test_contours_lie_at_their_level(unmeasured):
    surface = replace(BOWL, box=((-5, 5), (-2, 2)), levels=[1])
    (area,) = (
        own for own in paths_plot(surface, [], load_theme("default")).panels[0].marks if type(own) is Area
    )
    x, y = area.outlines[0].T
    assert 0.1 * x**2 + 2 * y**2 == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("theme", ["default", "greyscale", "dark"])
def test_a_diverging_path_leaves_the_view_to_the_others(theme):
    trails = [_trail(0.4), _trail(0.6, tone=1), _trail(1e6, 200, tone=2)]
    canvas = paths_plot(BOWL, trails, load_theme(theme))
    (left, right), (low, high) = canvas.panels[0].limits()
    assert -6 < left < -5 and right < 0 and -3 < low < -2 and 1.2 < high < 2
    curves = [own for own in canvas.panels[0].marks if isinstance(own, Curve)]
    assert [len(own.x) for own in curves] == [21, 2, 2] and len({own.pen for own in curves}) == 3
    assert canvas.encode("svg") == paths_plot(BOWL, trails, load_theme(theme)).encode("svg")


@pytest.mark.parametrize(
    ("loss_at", "points"),
    [
        (valley.loss_at, [[-5, -2], [np.inf, np.nan]]),
        (valley.loss_at, [[-5, -2], [1e200, -1e305]]),
        (valley.loss_at, [[0, 0], [0, 0]]),
        (valley.loss_at, [[1, 1]]),
        (lambda w: np.log(w[:, 0]), [[2, 1], [0.1, 0]]),
        (lambda w: np.ones(len(w)), [[2, 1], [0, 0]]),
        (lambda w: np.full(len(w), np.nan), [[2, 1], [0, 0]]),
    ],
)
def test_awkward_paths_and_losses_are_drawn(loss_at, points):
    surface, trails = Surface(loss_at, ("a", "b")), [Trail(["x"], np.array(points, dtype=float), 0)]
    assert paths_plot(surface, trails, load_theme("default")).encode("svg")
    assert len(paths_apart_plot(surface, trails * 5, load_theme("default"), (412, 160)).panels) == 5
