"""Architectures as blocks, and the cone of a receptive field."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from architectures import ALEXNET, ENCODER, GRAPH, MNIST_1D, RESIDUAL, TRANSFORMER, VGG
from support import pdflatex
from test_diagrams import corners, touch

import symnet
from symnet import Conv, Dense, Flatten, SymnetError, diagram, sequential
from symnet.figures.layout import scale_to_fit
from symnet.figures.placed import Placed
from symnet.typeset.text import inline

LENET = symnet.load("lenet")
NETS = {"lenet": LENET, "residual": RESIDUAL, "transformer": TRANSFORMER, "vgg": VGG, "alexnet": ALEXNET}
NETS |= {"encoder": ENCODER, "graph": GRAPH, "line": MNIST_1D}


def blemishes(scene):
    """Words that touch each other, a shape or a skip, and whatever lies outside the picture."""
    texts = {label: corners(label) for label in scene.free_labels() if label.w}
    sides = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    shapes = [(item.x, item.y) + sides * (item.w, item.h) for item in scene.items]
    legs = [np.array(leg) for skip in scene.skips for leg in pairwise(skip.points)]
    found = [(a, b) for a, b in combinations(texts, 2) if touch(texts[a], texts[b])]
    found += [label for label in texts if any(touch(texts[label], own) for own in shapes + legs)]
    parts, size = [*texts.values(), *shapes, *legs], (scene.width, scene.height)
    return found + [own for own in parts if own.min() < 0 or (own.max(axis=0) > size).any()]


def lines_of(scene):
    return [[inline(line.node) for line in caption.lines] for caption in scene.captions]


@pytest.mark.parametrize(
    ("name", "kind"),
    [*((name, "blocks") for name in NETS), *((name, "field") for name in ("lenet", "vgg", "graph", "line"))],
)
def test_pictures_are_legible_on_a_slide(name, kind):
    scene = diagram(NETS[name], kind)._scene
    assert 9 * scale_to_fit(scene) >= 7
    assert name == "encoder" or blemishes(scene) == []


def test_lenet_falls_back_to_blocks_with_its_shapes_and_settings():
    scene = diagram(LENET)._scene
    assert lines_of(scene)[1] == ["6×28×28", "5×5 conv", "padding 2", "sigmoid"]
    assert [len(column) - 1 for column in scene.columns[:3]] == [1, 6, 6]
    assert diagram(LENET).svg() == diagram(LENET, "blocks").svg() and "layer8" in diagram(LENET).dot()
    for net, options in ((LENET, {"weights": "none"}), (sequential((1, 2, 2), [Conv(1, 2)]), {})):
        assert not isinstance(diagram(net, **options)._scene, Placed)


def test_every_layer_is_drawn_or_counted():
    repeated = [line for lines in lines_of(diagram(VGG)._scene) for line in lines if "layers" in line]
    assert repeated == ["(2 layers)"] * 2 + ["(3 layers)"] * 3 + ["(2 layers)"]
    lines = lines_of(diagram(ENCODER)._scene)
    (left_out,) = (int(own[0].split()[0]) for own in lines if "more" in own[0])
    assert sum("×" in own[0] for own in lines) - 1 + left_out == 60


def test_a_skip_leaves_after_its_origin_and_ends_at_its_sum():
    scene = diagram(TRANSFORMER)._scene
    x = {item.name: item.x for item in scene.items}
    for skip, (origin, end) in zip(scene.skips, [(0, 1), (2, 4)], strict=True):
        assert x[f"layer{origin}"] < skip.points[0][0] < x[f"layer{origin + 1}"]
        assert skip.points[-1][0] == pytest.approx(x[f"sum{end}-before"])
    before, after = (
        lines_of(diagram(sequential(2, [Dense(2, activation="relu", **{key: 0})]), "blocks")._scene)
        for key in ("skip", "skip_after")
    )
    assert (before[1:], after[1:]) == ([["2", "dense"], ["ReLU"]], [["2", "dense", "ReLU"]])


def test_the_cone_has_the_units_that_count():
    shaded = [lines[0] for lines in lines_of(diagram(LENET, "field")._scene)]
    assert shaded == ["16×16 of 28×28", "12×12 of 28×28", "6×6 of 14×14", "2×2 of 10×10", "1×1 of 5×5"]
    scene = diagram(sequential((1, 9), [Conv(1, 3, dilation=2), Conv(1, 2)]), "field")._scene
    inputs = {item.name for item in scene.columns[0] if item.role == "hidden"}
    assert inputs == {f"unit0-{i}" for i in range(2, 8)} and len(scene.wires) == 2 + 2 * 3
    assert lines_of(diagram(LENET, "field", layer=1)._scene)[0][0] == "5×5 of 28×28"


def test_a_width_and_steps():
    for kind in ("blocks", "field"):
        scene = diagram(LENET, kind, width="13cm")._scene
        assert scene.scale * (scene.width + 2 * scene.padding) == pytest.approx(13 * 72 / 2.54, rel=0.01)
    assert "step 2" in diagram(LENET, color="layer").tikz(reveal=True)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: diagram(LENET, "field", layer=6), "layer 6 has no positions"),
        (lambda: diagram(LENET, "field", color="layer"), "--color does not apply"),
        (lambda: diagram(LENET, "field").dot(), "no graph"),
        (lambda: diagram(LENET, "field").tikz(reveal=True), "no steps"),
        (lambda: diagram(LENET, "field", width="4cm"), "so little room"),
        (lambda: diagram(sequential((1, 4, 4), [Flatten(), Dense(2)]), "field"), "no cone"),
        (lambda: diagram(sequential((1, 99), [Conv(1, 50)]), "field"), "more than the 40"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(SymnetError, match=message):
        draw()


def test_the_tikz_compiles(tmp_path):
    pictures = [diagram(net, kind).tikz() for net in (RESIDUAL, MNIST_1D) for kind in ("blocks", "field")]
    head = r"\documentclass{article}\usepackage[margin=1cm]{geometry}\usepackage{amsmath,amssymb,tikz}"
    (tmp_path / "a.tex").write_text("\n\n".join([head, r"\begin{document}", *pictures, r"\end{document}"]))
    pdflatex(tmp_path / "a.tex")
