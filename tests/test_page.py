"""The interactive page as a file. tests/test_page_in_browser.py drives it."""

import base64
import html
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy
from fontTools.ttLib import TTFont
from support import ROOT, pdflatex
from sympy.core.cache import clear_cache

import symnet
from symnet import Activation, Network, SymnetError
from symnet.derive import backward
from symnet.documents.build import page_name
from symnet.documents.lessons import LESSONS
from symnet.model.errors import CheckFailed
from symnet.model.nodes import Minus, Statement
from symnet.typeset import tree
from symnet.typeset.mathml import mathml, mathml_line
from symnet.web import formulas

pytestmark = pytest.mark.xdist_group("page")
SCRIPTS = sorted((ROOT / "templates" / "page").glob("*.js"))


def test_the_command_writes_the_same_bytes_and_overwrites_only_with_force(cli, tmp_path):
    assert cli("page xor -o xor.html") == (0, "Wrote xor.html\n", "")
    first = (tmp_path / "xor.html").read_bytes()
    status, _, err = cli("page shallow -o xor.html")
    assert status == 2 and "--force" in err and (tmp_path / "xor.html").read_bytes() == first
    clear_cache()
    assert cli("page xor -o xor.html --force")[0] == 0 and (tmp_path / "xor.html").read_bytes() == first


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("mnist -o a.html", "limited to 10,000 weights and biases, and the network has 101,770"),
        ("1-1-1-1-1-1-1-1-1-1 -o a.html", "limited to 8 layers"),
        ("xor -o a.pdf", "ends in .html"),
        ("xor -o a.html --rate 0", "not above zero"),
        ("xor -o a.html --data line", "2 inputs"),
        ("xor -o a.html --loss cross_entropy", "between 0 and 1"),
    ],
)
def test_refusals(cli, tmp_path, arguments, said):
    status, _, err = cli("page", arguments)
    assert status == 2 and said in err and not list(tmp_path.iterdir())


def test_what_a_page_cannot_compute_is_refused():
    with pytest.raises(SymnetError, match="a browser cannot compute gamma"):
        symnet.page(Network([1, 1], [Activation("factorial", lambda z: sympy.gamma(z**2 + 1))]))
    with pytest.raises(SymnetError, match="is a conv layer"):
        symnet.page(symnet.sequential((1, 4), [symnet.Conv(1, kernel=2)]))


def test_the_largest_page_is_under_a_megabyte_and_says_what_it_leaves_out():
    rng = np.random.default_rng(0)
    net = Network([980, 8, 8, 8, 8, 8, 8, 100, 8], ["tanh"] * 7 + ["softmax"]).initialized(0)
    page = symnet.page(net, data=(rng.normal(size=(50, 980)), rng.integers(8, size=50)))
    assert 9_500 < net.parameter_count <= 10_000 and len(page.html().encode()) < 1_000_000
    assert "have a slider" in page.notes[0] and "sample of 8 of the 50" in page.notes[1]


def test_a_wrong_formula_stops_the_page(planting):
    def negated(*arguments):
        *others, last = scalar(*arguments)
        return [*others, Statement(last.lhs, Minus(last.rhs), last.over, listed=True)]

    scalar = backward.scalar
    planting.setattr(backward, "scalar", negated)
    with pytest.raises(CheckFailed, match="the equation for"):
        symnet.page(symnet.load("xor"))


def test_a_wrong_slope_of_an_activation_that_is_only_offered_stops_the_page(planting):
    right = formulas.slope_formula
    planting.setattr(
        formulas, "slope_formula", lambda f, z: z if f.activation.name == "silu" else right(f, z)
    )
    with pytest.raises(CheckFailed, match="the slope of silu"):
        symnet.page(symnet.load("xor"))


def test_the_font_has_a_glyph_for_every_character_of_the_formulas():
    text = symnet.page(symnet.load("backprop"), "goodfellow").html()
    font = TTFont(io.BytesIO(base64.b64decode(re.search(r"base64,([\w+/=]+)", text)[1])))
    used = set(html.unescape("".join(re.findall(r">([^<>]+)</m(?:[ino]|text)>", text)))) - {" "}
    glyphs = font.getGlyphSet()
    assert len(used) > 60 and all(glyphs[font.getBestCmap()[ord(char)]].width > 0 for char in used)
    outlines = {font["CFF "].cff[0].CharStrings[name].bytecode for name in font.getBestCmap().values()}
    assert len(outlines) >= len(font.getBestCmap()) - 1  # none is the box of a missing one; spaces are alike
    assert font["MATH"].table.MathVariants.VertGlyphCount


def test_the_modules_can_be_joined_and_state_no_mathematics_of_networks():
    code = {path.name: re.sub(r"(?s)/\*\*.*?\*/|//[^\n]*", "", path.read_text()) for path in SCRIPTS}
    names = [
        name
        for source in code.values()
        for name in re.findall(r"(?m)^(?:export )?(?:async )?(?:function|const|let|class) (\w+)", source)
    ]
    assert len(names) == len(set(names)) > 100
    for file, source in code.items():
        assert file == "numerics.js" or not re.search(r"Math\.(exp|log\b|tanh)|sigmoid|relu|softmax", source)


X, TWO = tree.Letter("x"), tree.Digits("2")
MATHML = [
    (tree.Letter("h"), "<mi>ℎ</mi>"),
    (tree.Letter("ϕ"), "<mi>𝜙</mi>"),
    (tree.Letter("Ω", "bold"), "<mi>𝛀</mi>"),
    (tree.Letter("θ", "bold"), "<mi>𝜽</mi>"),
    (tree.Letter("a", "upright"), '<mi mathvariant="normal">a</mi>'),
    (tree.Script(X, TWO, primes=1), "<msubsup><mi>𝑥</mi><mn>2</mn><mn>′</mn></msubsup>"),
    (tree.Word("W1", bold=True), "<mi>𝐖𝟏</mi>"),
    (tree.Text("<b>&"), "<mtext>&lt;b&gt;&amp;</mtext>"),
    (tree.Sigma(X, TWO), "<munderover><mo>∑</mo><mi>𝑥</mi><mn>2</mn></munderover>"),
    (tree.Root(TWO), "<msqrt><mn>2</mn></msqrt>"),
]


@pytest.mark.parametrize(("node", "expected"), MATHML)
def test_mathml(node, expected):
    assert mathml(node) == expected


def test_a_line_may_break_before_each_term():
    line = mathml_line(tree.row(TWO, tree.Fence("()", tree.row(X, tree.PLUS, TWO)), tree.MINUS, X))
    pieces = ElementTree.fromstring(f"<p>{line}</p>")
    assert ["".join(piece.itertext()) for piece in pieces] == ["2(𝑥", "+2)", "−𝑥"]


def test_a_build_goes_on_without_a_page(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("symnet.web.contents.MAX_PARAMETERS", 1)
    status, out, _ = cli("build 3-1 -o out --activations step")
    assert status == 0 and "page.html was not written: a page is limited" in out
    assert (tmp_path / "out/notes.pdf").exists() and not (tmp_path / "out/page.html").exists()


def test_each_network_of_the_course_has_a_page_of_its_own():
    lessons = [own for own in LESSONS.values() if own.has_page]
    assert len(set(map(page_name, lessons))) == len({own.example for own in lessons})


def test_a_lesson_links_its_page_in_every_format(tmp_path):
    symnet.course(tmp_path, lessons="regression")
    assert '"data":"line"' in (tmp_path / "pages/1-1.html").read_text()
    assert "](pages/1-1.html)" in (tmp_path / "notes.md").read_text()
    assert re.search(rb"/URI ?\(pages/1-1.html\)", (tmp_path / "notes.pdf").read_bytes())
    source = tmp_path / "notes.tex"
    source.write_text("\\pdfobjcompresslevel=0\n" + source.read_text())
    assert re.search(rb"/URI ?\(pages/1-1.html\)", pdflatex(source).read_bytes())
