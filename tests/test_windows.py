"""The diagrams "window" and "shared", and the lessons on convolution and pooling."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from lectures import too_early
from support import pdf_pages, pdflatex

import symnet
from symnet import Conv, Dense, Flatten, MaxPool, MeanPool, SymnetError, sequential
from symnet.derive.windows import Sliding
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import LESSONS
from symnet.documents.look import ASPECTS, Look
from symnet.documents.slides import layout_of
from symnet.documents.subject import Subject
from symnet.figures.theme import load_theme
from symnet.model.errors import CheckFailed
from symnet.model.kinds.windows import Window
from symnet.model.nodes import Minus
from symnet.typeset.notation import load_notation

IMAGE = [1, 2, 0, 1, 0, 1, 3, 2, 2, 1, 0, 1, 1, 0, 2, 3]
SQUARE = sequential((1, 4, 4), [Conv(1, 2, weights=[[[[1, 0], [-1, 2]]]], bias=False)])
LINE = sequential((1, 5), [Conv(1, 2, stride=2, padding=1, dilation=2, weights=[[[2, -3]]], bias=[1])])
LARGE = sequential(
    (1, 400, 400), [Conv(64, 2, stride=2, activation="relu"), MaxPool(2), Flatten(), Dense(10)]
)


def written(tikz):
    """(x, y, LaTeX) of each piece of mathematics, without colours."""
    plain = re.sub(r"\\textcolor\[HTML\]\{\w+\}", "", tikz)
    found = re.findall(r"at \((.+?),(.+?)\) \{\$(.*)\$\};", plain)
    return [(float(x), float(y), re.sub(r"[{} ]|\\,", "", text)) for x, y, text in found]


def numbers(tikz):
    return [float(text) for _, _, text in written(tikz) if re.fullmatch(r"-?[\d.]+", text)]


def shaded(tikz, tone):
    """What is written in the cells of one colour."""
    pattern = rf"fill=symnet-tone-{tone}-fill\] \((.+?),(.+?)\) rectangle \+\+\((.+?),(.+?)\)"
    boxes = [list(map(float, box)) for box in re.findall(pattern, tikz)]
    return [
        text for x, y, text in written(tikz) if any(0 < x - a < w and 0 < y - b < h for a, b, w, h in boxes)
    ]


def test_a_window_on_an_image():
    tikz = symnet.diagram(SQUARE, "window", input=IMAGE).tikz()
    assert numbers(tikz) == [*IMAGE, 1, 0, -1, 2, 3, 7, 1, 0, 0, 5, 1, 5, 4]
    assert (shaded(tikz, 1), shaded(tikz, 3)) == (["1", "2", "0", "1"], ["3"])
    assert written(tikz)[-1][2] == r"y_1,1=1\times1+0\times2+(-1)\times0+2\times1=3"


def test_stride_padding_and_dilation():
    tikz = symnet.diagram(LINE, "window", input=[4, 5, 6, 7, 8]).tikz()
    assert numbers(tikz) == [0, 4, 5, 6, 7, 8, 0, 2, -3, 1 - 15, 1 + 10 - 21, 1 + 14]
    assert (shaded(tikz, 1), shaded(tikz, 3)) == (["5", "7"], ["-10"])


@pytest.mark.parametrize(("kind", "outputs"), [(MaxPool(2), [2, 3, 2, 3]), (MeanPool(2), [1, 1.5, 1, 1.5])])
def test_pooling(kind, outputs):
    net = sequential((1, 4, 4), [kind])
    assert numbers(symnet.diagram(net, "window", input=IMAGE).tikz()) == [*IMAGE, *outputs]


def test_the_banded_matrix_gives_the_outputs():
    found = numbers(symnet.diagram(LINE, "shared", input=[4, 5, 6, 7, 8]).tikz())
    x, y, matrix = found[:5], found[5:8], np.reshape(found[8:], (3, 5))
    assert matrix.tolist() == [[0, -3, 0, 0, 0], [0, 2, 0, -3, 0], [0, 0, 0, 2, 0]]
    assert (matrix @ x + 1).tolist() == y


def test_each_weight_has_one_colour():
    tikz = symnet.diagram(sequential((1, 6), [Conv(1, 3)]), "shared", "nielsen").tikz()
    for k in (1, 2, 3):
        assert shaded(tikz, k) == [f"w^2_{k}"] * 4
    assert list(Counter(re.findall(r"-latex, draw=([\w-]+)", tikz)).values()) == [4, 4, 4]


def test_a_large_map_is_cropped_where_it_is_not_empty():
    x = np.zeros((1, 30, 30))
    x[0, 11:13, 20:22] = [[1, 2], [3, 4]]
    net = sequential((1, 30, 30), [Conv(1, 2, weights=[[[[1, 1], [1, 1]]]], bias=False)])
    tikz = symnet.diagram(net, "window", input=x).tikz()
    assert shaded(tikz, 3) == ["10"] and written(tikz)[-1][2].startswith("y_12,21=")
    assert r"\cdots" in tikz and r"\vdots" in tikz


def test_a_wide_window_gives_up_its_labels_to_slide():
    assert r"\only<2-" in symnet.diagram(sequential((1, 28, 28), [Conv(2, 5)]), "window", width="12cm").tikz(
        reveal=True
    )


def test_formats_and_steps(tmp_path):
    figure = symnet.diagram(SQUARE, "window", input=IMAGE, theme="dark", width="9cm")
    assert figure.svg() == symnet.diagram(SQUARE, "window", input=IMAGE, theme="dark", width="9cm").svg()
    assert float(re.search(r'width="([\d.]+)pt"', figure.svg())[1]) == pytest.approx(9 * 72 / 2.54, abs=1.1)
    assert pdf_pages(figure.save(tmp_path / "steps.pdf", reveal=True)) == 9
    assert r"\only<9->" in figure.tikz(reveal=True) and r"\only" not in figure.tikz()
    pdflatex(figure.save(tmp_path / "window.tex", standalone=True))


@pytest.mark.parametrize(
    ("net", "options", "message"),
    [
        (symnet.Network([2, 1]), {}, "has neither"),
        (LARGE, {"layer": 3}, "layer 3 is flatten.*Choose layer 1 or 2"),
        (SQUARE, {"input": [1, 2]}, "2 values"),
        (sequential((1, 2), [Conv(1, 2)]), {"input": [1, 2]}, "no weight values"),
        (SQUARE, {"color": "layer"}, "--color does not apply"),
        (SQUARE, {"width": "2cm"}, "it needs"),
    ],
)
def test_bad_requests(net, options, message):
    with pytest.raises(SymnetError, match=message):
        symnet.diagram(net, "window", **options)


def test_a_wrong_position_is_caught(planting):
    seen = Window.seen
    planting.setattr(Window, "seen", lambda self, i, k: seen(self, i, self.kernel + 1 - k))
    with pytest.raises(CheckFailed, match="plain loop"):
        symnet.diagram(SQUARE, "window", input=IMAGE)


def test_the_lesson_of_the_course(tmp_path, unset):
    symnet.course(tmp_path, "nielsen", lessons="22")
    assert too_early(tmp_path) == {}
    notes = re.sub(r"\s|\\,|[{}]", "", (tmp_path / "notes.tex").read_text())
    last_gradient = np.dot([1, -2, 3, 2], [2, 0, 4, 5])
    for expected in (f"2\\times5={last_gradient}", f"={8 * 3 * 9 + 8}", str(28**4)):
        assert expected in notes


@pytest.mark.parametrize("lessons", ["23", "22,23"])
def test_pooling_ends_with_lenet_if_convolution_came_before(lessons, tmp_path, unset):
    symnet.course(tmp_path, "nielsen", lessons=lessons)
    assert too_early(tmp_path) == {}
    assert ("LeNet" in (tmp_path / "notes.tex").read_text()) == ("22" in lessons)


def test_only_layers_with_weights_have_weighted_sums():
    kinds = [symnet.Conv(1, 3), symnet.MaxPool(2), symnet.Flatten(), symnet.Dropout(), symnet.Dense(2)]
    net = symnet.sequential((1, 6), [replace(kind, activation="relu") for kind in kinds])
    s = Subject(net, load_notation("nielsen"))
    meanings = [s.speller.symbol(link.pre).sense.meaning for link in s.links]
    assert meanings == ["all_sum", *["all_unactivated"] * 3, "all_sum"]


def lesson(number, net, notation="prince"):
    lec = Lecture(load_notation(notation), load_theme("default"), False, look=Look(ASPECTS["4:3"]))
    return LESSONS[number].parts(lec, Subject(net, lec.notation))


@pytest.mark.parametrize("number", [22, 23])
def test_the_lessons_on_a_large_network(number):
    assert LESSONS[number].applies(LARGE) and not LESSONS[number].applies(symnet.Network([2, 1]))
    slides = [slide for part in lesson(number, LARGE, "udacity") for slide in part.slides]
    assert 3 <= len(slides) <= 5
    for slide in slides:
        while slide.briefer:
            slide = slide.briefer
        assert layout_of(slide, ASPECTS["4:3"].body)


@pytest.mark.parametrize(("number", "method"), [(22, "gradient"), (23, "sent_back")])
def test_a_wrong_gradient_is_caught(planting, number, method):
    right = getattr(Sliding, method)

    def wrong(*arguments):
        line = right(*arguments)
        return replace(line, rhs=Minus(line.rhs))

    planting.setattr(Sliding, method, wrong)
    with pytest.raises(CheckFailed):
        lesson(number, sequential((1, 6), [Conv(1, 3), MeanPool(2)]))
