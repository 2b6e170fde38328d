"""What the plots show, against values worked out by hand."""

import io
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import symnet
from symnet import Network, load
from symnet.figures import buildup, curves, predictions, training
from symnet.figures.marks import Area, Arrow, Curve, Dots, Note
from symnet.figures.theme import load_theme
from symnet.figures.ticks import significant
from symnet.formats.words import wording
from symnet.numeric.datasets import Points
from symnet.typeset.forms import speller_for
from symnet.typeset.tree import Letter

THEME = load_theme("default")
BLUE, ORANGE, GREEN = THEME.series[:3]
LABELS = Letter("w"), Letter("L")
# |x|, and then |x| − 1 rectified: joints at 0 from the first layer, and at −1 and 1 from the second.
DEEP = Network([1, 2, 1, 1], weights=[[[1], [-1]], [[1, 1]], [[2]]], biases=[[0, 0], [-1], [0]])
ZIGZAG = Network([1, 3, 1], weights=[[[1], [1], [1]], [[1, -2, 2]]], biases=[[0, -1, -2], [0]])


def marks(plot, kind, panel=0):
    return [mark for mark in getattr(plot, "_canvas", plot).panels[panel].marks if isinstance(mark, kind)]


def dots_by_color(plot, panel=0):
    found = {}
    for dots in marks(plot, Dots, panel):
        found.setdefault(dots.marker.fill, set()).update(np.ravel(dots.x).round(4).tolist())
    return {color: sorted(places) for color, places in found.items() if places}


def texts(canvas):
    return [placed.text.words() for placed in canvas.arrangement.texts]


def data_plot(net, x, y, marked=None):
    return predictions.data_plot(net, Points(x, y), speller_for(net, None), THEME, marked)


def test_a_joint_has_the_colour_of_its_unit_or_layer():
    by_unit = symnet.plot("function", load("shallow"), color="unit")
    assert dots_by_color(by_unit) == {BLUE: [0.3], ORANGE: [0.5], GREEN: [0.7692]}
    assert dots_by_color(symnet.plot("function", DEEP, color="layer")) == {BLUE: [0], ORANGE: [-1, 1]}
    assert dots_by_color(symnet.plot("function", DEEP, color="unit:2"))[BLUE] == [-1, 1]


def test_a_path_is_the_gap_to_the_function_without_its_weight():
    rest, whole = marks(symnet.plot("function", load("shallow"), color="path:2,1,2"), Curve)
    assert_allclose(whole.y - rest.y, -np.maximum(0, 2 * whole.x - 1), atol=1e-12)


def test_a_line_between_regions_has_the_colour_of_its_unit():
    net = Network([2, 2, 1], weights=[[[1, 0], [0, 2]], [[1, 1]]], biases=[[-1, 1], [0]])
    lines = marks(symnet.plot("regions", net, color="unit"), Curve)
    assert {x for line in lines if line.pen.color == BLUE for x in line.x} == {1}
    assert {y for line in lines if line.pen.color == ORANGE for y in line.y} == {-0.5}
    assert sum(np.ptp(line.x) + np.ptp(line.y) for line in lines) == 8
    regions = marks(symnet.plot("regions", net, color="path:1,1,1"), Area)
    assert all((area.fill != "#ffffff") == (area.outlines[0][:, 0].mean() > 1) for area in regions)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("activations --color unit", "no units, layers or paths to colour"),
        ("function mlp --color layr", "Did you mean 'layer'"),
        ("function mlp --color path:1,9,1", "from 1 to 3"),
        ("function mlp --color unit:3", "layer 3 is the output"),
        ("function mlp --activations tanh,tanh,linear --color layer", "make none"),
        ("function mlp --interval 1,1.00000000000000000001", "cannot be drawn"),
        ("buildup mlp --color path:1,1,1", "no paths"),
        ("buildup 1-2-2-2-1 --seed 0", "1-D-E-1"),
    ],
)
def test_what_a_plot_cannot_show_is_refused(cli, command, message):
    status, _, err = cli(f"plot {command} -o a.svg")
    assert status == 2 and message in err


def test_the_buildup_of_two_layers_tells_old_joints_from_new():
    plot = symnet.plot("buildup", DEEP)
    stages = [marks(plot, Curve, n)[0] for n in range(4)]
    x = stages[0].x
    for stage, expected in zip(
        stages, [abs(x) - 1, *(k * np.maximum(abs(x) - 1, 0) for k in (1, 2, 2))], strict=True
    ):
        assert_allclose(stage.y, expected, atol=1e-12)
    assert dots_by_color(plot, 0) == {"#ffffff": [0]} and dots_by_color(plot, 1)[BLUE] == [-1, 1]


def test_each_stroke_of_a_fold_gets_a_copy_of_the_second_network():
    second = Network([1, 1, 1], weights=[[[1]], [[1]]], biases=[[-0.25], [0]])
    copies = marks(buildup.folding_plot(ZIGZAG, second, THEME), Curve, 2)
    assert [copy.pen.color for copy in copies] == [BLUE, ORANGE, GREEN]
    ends = [(*copy.x[[0, -1]], *copy.y[[0, -1]]) for copy in copies]
    assert_allclose(ends, [(0, 1, 0, 0.75), (1, 2, 0.75, 0), (2, 3, 0, 0.75)], atol=0.01)


@pytest.mark.parametrize(("start", "lowest"), [(0.5, 2), (5, 2), (1000, 1000.01), (0, -4)])
def test_descent_shows_the_valley_and_the_step(start, lowest):
    slope = 2 * (start - lowest)
    plot = training.descent_plot(lambda w: (w - lowest) ** 2, start, slope, start - slope / 4, LABELS, THEME)
    (loss, tangent), (arrow,) = marks(plot, Curve), marks(plot, Arrow)
    assert 0.2 < loss.y.argmin() / len(loss.y) < 0.8
    assert_allclose(np.diff(tangent.y) / np.diff(tangent.x), slope)
    assert_allclose(arrow.end, [(start + lowest) / 2, (start - lowest) ** 2 / 4])


def test_bars_are_the_largest_ten_in_their_order():
    plot = predictions.bars_plot([3, 0, 9, 1, 2, 4, 5, 6, 7, 8, -1, 2.5], list("abcdefghijkl"), THEME)
    assert "".join(plot.panels[0].y.names) == "acdefghijl"
    assert [n for n, bar in enumerate(marks(plot, Area)) if bar.fill == THEME["highlight"]] == [1]


@pytest.mark.parametrize(
    ("sizes", "y", "kind"),
    [
        ([1, 2], [[0], [1]], "function"), ([2, 1], [[0], [1]], "regions"), ([2, 1], [[0], [2]], "agreement"),
        ([3, 2], [[0, 1], [1, 0]], "confusion"), ([3, 2], [[1, 1], [1, 0]], "agreement"),
        ([2, 11], [[10], [3]], "confusion"),
    ],
)  # fmt: skip
def test_data_get_the_picture_that_suits_them(sizes, y, kind):
    net, x, y = Network(sizes).initialized(0), np.eye(2, sizes[0]), np.array(y, dtype=float)
    assert predictions.data_kind(net, Points(x, y)) == kind
    plot = data_plot(net, x, y, marked=1)
    assert plot.width <= 200 and plot.height <= 150 and plot.encode("pdf")


def test_a_confusion_grid_has_a_row_for_each_true_class():
    net = Network([3, 3], weights=[np.eye(3)], biases=False)
    plot = data_plot(net, np.eye(3)[[0, 0, 1, 2, 2, 2]], np.array([[0.0], [0], [0], [1], [2], [2]]))
    assert "".join(note.parts[0] for note in marks(plot, Note)) == "210001002"


def test_many_rows_far_from_the_origin_stay_small_and_in_view():
    x = np.random.default_rng(0).normal([2e9, 1e-5], [30, 1e-6], (100_000, 2))
    net = Network([2, 1], ["sigmoid"], [[[1, 0]]], [[-2e9]])
    plot = data_plot(net, x, 1.0 * (x[:, :1] > 2e9), marked=77)
    assert len(plot.encode("pdf")) < 60_000 and marks(plot, Dots)[-1].x == x[77, 0]
    assert_allclose(marks(plot, Curve)[0].x, 2e9, rtol=1e-12)
    assert np.ptp(plot.panels[0].x.limits) < 400


def test_the_rule_on_unscaled_data_shows_each_boundary():
    plot = symnet.plot("training", Network([2, 1], ["step"]), data="pets")
    assert [len(marks(plot, Curve, n)) for n in range(8)] == [0] + [1] * 7
    titles = [panel.title[0] for panel in plot._canvas.panels]
    assert (titles[0], titles[-1]) == ("start: 20 wrong", "update 9: 0 wrong")


def test_a_point_is_drawn_where_its_ticks_say():
    """The pixels of a dot at (2, 30), against the places of the numbers 2 and 30."""
    net = Network([1, 1], weights=[[[10]]], biases=False)
    plot = curves.function_plot(
        net, speller_for(net, None), THEME, (0, 4), data=Points(np.array([[2.0]]), np.array([[30.0]]))
    )
    pixels = np.asarray(Image.open(io.BytesIO(plot.encode("png"))).convert("RGB"))
    ticks = {placed.text.words(): placed for placed in plot.arrangement.texts}
    row, column = (round(place * 200 / 72) for place in (ticks["30"].y, ticks["2"].x))
    assert "#" + bytes(pixels[row, column]).hex() == THEME["edge"]


def test_plots_keep_the_wording_in_which_they_were_made(tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words" / "plots.toml").write_text('format = 1\nactivation.slope = "Steigung"')
    with wording(tmp_path, decimal_comma=True):
        plot = curves.activation_plot([symnet.Activation("sigmoid")], THEME)
    assert {"Steigung", "0,5"} <= set(texts(plot)) and not any("." in text for text in texts(plot))
    assert b"Steigung" in plot.encode("svg")


def test_numbers_in_a_plot_share_one_format():
    assert significant([0.7213, 0.1, -0.0001], 3) == [("0.721",), ("0.100",), ("0.000",)]
    assert significant([1234.5, 20], 3) == [("1230",), ("20",)]
    assert significant([2.5e-7], 2)[0][0] == "2.5×"


@pytest.mark.parametrize(
    ("make", "width", "height"),
    [
        (lambda net, speller: buildup.units_strip(net, speller, THEME), 412, 62),
        (lambda net, speller: buildup.buildup_plot(net, speller, THEME), 412, 175),
        (lambda net, speller: curves.function_plot(net, speller, THEME, color="unit"), 200, 150),
        (
            lambda net, speller: curves.collapse_plot(net, Network([1, 1]).initialized(0), speller, THEME),
            200,
            150,
        ),
        (lambda *_: training.spread_plot(np.linspace(-1, 1, 50), 0.6, THEME), 200, 150),
        (lambda *_: training.loss_shape_plot(lambda p: -np.log(p), (0, 1), 1, LABELS, THEME), 200, 150),
    ],
)
def test_plots_fit_a_slide_unscaled(make, width, height):
    net = load("shallow")
    plot = make(net, speller_for(net, None))
    size = re.search(rb'viewBox="0 0 ([\d.]+) ([\d.]+)"', plot.encode("svg"))
    assert float(size[1]) <= width + 0.01 and float(size[2]) <= height + 0.01
    assert min(placed.text.size for placed in plot.arrangement.texts) >= 7
