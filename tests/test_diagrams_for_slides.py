"""Colours that diagrams and equations share, diagrams in a given room, their steps and their numbers."""

import re
import subprocess
from fractions import Fraction

import numpy as np
import pytest
import sympy
from support import article, needs, pdf_pages, pdflatex
from test_diagrams import faults

import symnet
from symnet import Network, SymnetError, diagram, load
from symnet.derive.exact import exact_pass
from symnet.figures import engine
from symnet.figures.diagram import draw, draw_path, encode
from symnet.figures.drawing import Drawing
from symnet.figures.theme import load_theme
from symnet.formats.words import wording
from symnet.model import nodes
from symnet.model.colouring import by_layer, by_unit, chosen
from symnet.model.graph import Highlight
from symnet.model.network import one_input
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.display import display
from symnet.typeset.forms import speller_for
from symnet.typeset.highlight import inks
from symnet.typeset.latex import latex
from symnet.typeset.lower import Lowering
from symnet.typeset.measure import display_width
from symnet.typeset.text import inline, text_display

pytestmark = pytest.mark.filterwarnings("error::symnet.SymnetWarning")

BLUE, RED, GREEN, HIGHLIGHT = "0072B2", "D55E00", "009E73", "C2255C"
BESIDE, ABOVE, ALONE = (205, 150), (412, 110), (412, 185)


def drawn(net, kind="network", **options):
    speller = speller_for(net, None, "general" if kind == "general" else "scalar")
    return draw(Drawing(net, speller, load_theme("default"), **{"weights": "auto", **options}), kind)


def values_at(net, x):
    return exact_pass(net, one_input(x, net.shapes[0], "x"))


def colors_in(source):
    found = re.findall(r"\\textcolor\[HTML\]\{(\w+)\}\{((?:[^{}]|\{[^{}]*\})*)\}", source)
    return {symbol: color for color, symbol in found}


def edge_labels(scene):
    return [inline(wire.label.node) for wire in scene.wires if wire.label]


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        ("layer", {r"\theta_{21}": BLUE, r"\psi_{32}": RED, r"\phi'_3": GREEN, "x": None}),
        ("unit", {r"\theta_{21}": RED, r"\psi_{32}": RED, r"\psi_{21}": BLUE, r"\psi_{10}": None}),
        ("unit:2", {r"\theta_{21}": None, r"\psi_{32}": GREEN, r"\psi_{10}": BLUE, r"\phi'_2": RED}),
        (
            "path:1,2,1",
            {r"\theta_{21}": HIGHLIGHT, r"\psi_{32}": GREEN, r"\psi_{31}": None, r"\phi'_1": BLUE},
        ),
    ],
)
def test_a_weight_has_one_colour_in_equations_and_diagram(color, expected):
    printed = colors_in(symnet.equations(load("mlp"), color=color).latex())
    assert {symbol: printed.get(symbol) for symbol in expected} == expected
    figure = diagram(load("mlp"), color=color, weights="symbols")
    scene = figure._scene
    for wire in scene.wires:
        own = None if wire.tone is None else scene.theme[wire.color][1:].upper()
        assert own == printed.get(latex(wire.label.node))
    for code in filter(None, expected.values()):
        assert code in figure.tikz() and code.lower() in figure.dot() and code.lower() in figure.svg()


def test_gradients_follow_their_owners_and_units_among_dots_differ():
    net = load("mnist")
    link = speller_for(net, None, "scalar").links[1]
    assert len({by_unit(net, 2).tone(link.out[i]) for i in (1, 2, 10)}) == 3
    assert by_unit(net, 2).tone(link.pre[2].as_role(Role.ERROR)) == 1
    assert by_unit(net, 1, outgoing=False).tone(link.weights[1, 2]) is None
    assert by_layer(net).tone(link.weights.as_role(Role.WEIGHT_GRADIENT)) == 1


def test_a_coloured_sum_keeps_its_brackets_and_breaks():
    speller = speller_for(load("shallow"), None, "scalar")
    w, h = speller.links[0].weights[1, 1], speller.links[0].out[1]
    short, long = nodes.Terms(h, nodes.Minus(w)), nodes.Terms(*[nodes.Factors(w, h)] * 12)
    statements = [nodes.Statement(h, nodes.Factors(w, nodes.Raised(short, 2))), nodes.Statement(h, long)]
    color = inks(chosen({short: 0, long: 1}), load_theme("default"))
    lines = display(statements, Lowering(speller, color=color), 20, 8)
    assert text_display(lines) == text_display(display(statements, Lowering(speller), 20, 8))
    assert display_width(lines) <= 20 and all(RED in latex(line.right) for line in lines[1:])


def test_colours_bring_back_no_factor_of_one_but_a_highlight_does():
    assert "1 x" not in str(symnet.equations(load("xor"), values=True, color="unit"))
    assert "1 x₂" in str(symnet.equations(load("xor"), values=True, highlight="weight:1,1,2"))


@pytest.mark.parametrize("theme", ["default", "dark"])
def test_every_ink_is_legible_on_white_paper(theme):
    for tone in range(8):
        color = inks(chosen({sympy.S.One: tone}), load_theme(theme))(sympy.S.One).color
        light = (np.array(list(bytes.fromhex(color[1:]))) / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]
        assert 1.05 / (light + 0.05) > 3.2


def test_greyscale_has_the_same_dashes_in_both_and_compiles(tmp_path):
    options = {"color": "unit", "theme": "greyscale"}
    equations, figure = symnet.equations(load("shallow"), **options), diagram(load("shallow"), **options)
    assert r"\rule{3pt}{0.8pt}\kern1.6pt" in equations.latex().splitlines()[2]
    assert re.search(r"tone 2/.style=.*on 3pt off 1.6pt", figure.tikz())
    assert "dash: (3pt, 1.6pt)" in equations.typst().splitlines()[2]
    engine.compile_typst(equations.typst(), "pdf")
    pdflatex(article(tmp_path, equations.latex() + figure.tikz()))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: diagram(net, color="red"), "layer, unit, path"),
        (lambda net: diagram(net, color="unit:4"), "from 1 to 3"),
        (lambda net: diagram(net, color="layer:1"), "unit:LAYER"),
        (lambda net: diagram(net, color="path:1,1"), "LAYER,UNIT,SOURCE"),
        (lambda net: diagram(net, color="unit", signs=True), "one or the other"),
        (lambda net: diagram(net, "blocks", color="unit"), "no place for colours by unit"),
        (lambda net: symnet.equations(net, "compact", color="unit"), "colour by layer"),
    ],
)
def test_a_colouring_that_cannot_be_shown_is_refused(call, message):
    with pytest.raises(SymnetError, match=message):
        call(load("mlp"))


@pytest.mark.parametrize("room", [BESIDE, ABOVE, ALONE])
@pytest.mark.parametrize(
    ("sizes", "kind"),
    [
        ([1, 3, 3, 1], "network"),
        ([784, 128, 10], "network"),
        ([2, *[3] * 11, 1], "network"),
        ([8, 1], "neuron"),
        ([4, 5, 3], "general"),
        ([2, *[3] * 11, 1], "blocks"),
    ],
)
def test_a_diagram_fits_its_room_and_uses_it(sizes, kind, room):
    scene = drawn(Network(sizes), kind, room=room)
    assert scene.width <= room[0] and scene.height <= room[1] and faults(scene) == []
    assert max(scene.width / room[0], scene.height / room[1]) > 0.9


def test_detail_goes_as_the_room_shrinks():
    net = load("mlp")
    mark = Highlight.of("paths:1,2,1", net)
    roomy, tight = (drawn(net, room=room, highlight=mark) for room in (ALONE, BESIDE))
    assert (len(edge_labels(roomy)), len(edge_labels(tight))) == (22, 7) and faults(tight) == []
    for keep in (False, True):
        roles = {item.role for item in drawn(net, room=ABOVE, keep_biases=keep).items}
        assert ("bias" in roles) == keep


def test_one_layer_alone():
    scene = drawn(load("mlp"), only_layer=2, biases=False)
    assert [[item.name for item in column] for column in scene.columns] == [
        ["h1-1", "h1-2", "h1-3"],
        ["h2-1", "h2-2", "h2-3"],
    ]


def numbers_by_page(scene, tmp_path):
    path = tmp_path / "steps.pdf"
    path.write_bytes(encode(scene, "steps"))
    assert pdf_pages(path) == scene.steps
    needs("pdftotext")
    text = subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout
    return [set(re.findall(r"0\.\d+", page)) for page in text.split("\f")[:-1]]


def test_values_arrive_forwards_and_errors_backwards(tmp_path):
    net = Network([1, 1, 1], ["linear"] * 2, [[[0.5]], [[0.5]]], False)
    forward = drawn(net, weights="none", found=values_at(net, [0.8]), reveal="forward")
    assert numbers_by_page(forward, tmp_path) == [{"0.8", "0.4"}, {"0.8", "0.4", "0.2"}]
    errors = {1: [sympy.Rational(3, 10)], 2: [sympy.Rational(6, 10)]}
    backward = drawn(net, weights="none", errors=errors, reveal="backward")
    assert numbers_by_page(backward, tmp_path) == [{"0.6"}, {"0.6", "0.3"}]
    assert b"latex-," in encode(backward, "tex") and b"dir=back" in encode(backward, "dot")


@pytest.mark.parametrize(
    ("weights", "labels", "rounded"),
    [
        ([2, -0.125, 0], ["2", "−0.125", "0"], False),
        ([Fraction(1, 3), 0.5, -0.4999], ["0.33", "0.5", "−0.50"], True),
        ([Fraction(1, 3), 0.0012, 0], ["0.333", "0.001", "0"], True),
        ([1e-9, *[Fraction(2, 3)] * 7], ["0.00", *["0.67"] * 7], True),
        ([1.26e-9, 2, 0], ["1.3×10⁻⁹", "2.0×10⁰", "0"], True),
    ],
)
def test_the_numbers_of_a_figure_have_one_format(weights, labels, rounded):
    scene = diagram(
        Network([len(weights), 1], weights=[[weights]], biases=False), "neuron", weights="values"
    )._scene
    assert edge_labels(scene) == labels and scene.rounded == rounded
    assert ("values are rounded" in [inline(label.node) for _, label in scene.legend]) == rounded


def test_the_gradients_of_a_deep_network_show_every_layer():
    """With y = x/2⁸ and a target of y − 1, the first bias has the gradient 1/2⁷ and the last 1."""
    net = Network([1] * 9, ["linear"] * 8, [[[0.5]]] * 8, [[0]] * 8)
    scene = diagram(net, weights="gradients", input=[1], target=[Fraction(1, 256) - 1])._scene
    sizes = [float(inline(c.lines[0].node)) for c in scene.captions if c.side == "after"]
    assert len(scene.columns) == 9 and faults(scene) == []
    assert sizes == pytest.approx([0.5**n for n in range(7, -1, -1)], abs=0.0051)


@pytest.mark.parametrize("slope", ["x", "sigmoid(h)", "sigmoidsigmoid(h)"])
def test_a_path_of_seven_fits_a_slide(slope):
    scene = draw_path([tree.Letter("h")] * 7, [tree.Word(slope)] * 6, load_theme("default"))
    assert scene.width <= 412 and faults(scene) == []
    assert [scene.theme[wire.color][1:].upper() for wire in scene.wires[:3]] == [BLUE, RED, GREEN]


def test_a_lecturer_can_reword_a_diagram(tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words" / "diagrams.toml").write_text('format = 1\n[layer]\nnumbered = "{number}. Schicht"\n')
    with wording(tmp_path):
        assert "$2$. Schicht" in diagram(load("mlp")).tikz()
