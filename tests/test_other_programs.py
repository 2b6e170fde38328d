"""What GitHub, pandoc, the TeX engines and Typst make of the output."""

import io
import logging
import re
import subprocess
import warnings

import numpy as np
import pytest
import sympy
from markdown_it import MarkdownIt
from PIL import Image
from support import FORMS, NOTATIONS, ROOT, needs, pdf_pages, pdf_text, pdflatex

import symnet
from symnet import Activation, Network, SymnetWarning, load
from symnet.documents import build, publish
from symnet.typeset import tree
from symnet.typeset.latex_text import escape
from symnet.typeset.prose import Table, prose

FORMULA = re.compile(r"\$\$.+?\$\$|(?<![\\$])\$[^$\n]+\$", re.S)
FORBIDDEN_ON_GITHUB = re.compile(r"phantom|operatorname|unicode|#")


def after_commonmark(markdown):
    """The text that is left, with a NUL wherever markup was found."""
    pieces = []
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        for token in block.children or [block]:
            pieces.append({"text": token.content, "softbreak": "\n", "hardbreak": "\n"}.get(token.type, "\0"))
    return "".join(pieces)


def assert_survives(markdown):
    markdown = re.sub(r"```.*?```", "", markdown, flags=re.S)
    left, formulas = after_commonmark(markdown), list(FORMULA.finditer(markdown))
    assert formulas
    position = 0
    for formula in formulas:
        expected = re.sub(r"\n +", "\n", formula[0]).replace("\\\\\n", "\\\n")  # GitHub restores this one
        position = left.find(expected, position)
        assert position >= 0 and not FORBIDDEN_ON_GITHUB.search(formula[0]), formula[0]
        before, after = markdown[: formula.start()][-1:], markdown[formula.end() :][:1]
        assert before in " \n(" and not after.isalnum(), f"{before}{formula[0]}{after}"
    needs("pandoc")
    command = [
        "pandoc",
        "--from=markdown",
        "--to=html",
        "--mathml",
    ]  # the converter behind Word and Typst too
    done = subprocess.run(command, input=markdown, capture_output=True, encoding="utf-8", check=True)
    assert not done.stderr and done.stdout.count("<math ") == len(formulas), done.stderr[:2000]


@pytest.fixture
def only_markdown(monkeypatch):
    """Figures and PDFs are most of a build's time."""

    def notes(document, own, *_):
        return {"notes.md": publish.source(document, "notes.md", own).encode()}

    monkeypatch.setattr(build, "publish", notes)


def test_the_course_survives_github_and_pandoc(only_markdown, tmp_path):
    symnet.course(tmp_path, "goodfellow")
    for folder in (tmp_path, ROOT / "outputs" / "course"):
        assert_survives((folder / "notes.md").read_text())


@pytest.mark.parametrize("notation", NOTATIONS)
def test_a_build_survives_github_and_pandoc(notation, only_markdown, tmp_path):
    symnet.build(load("xor"), tmp_path, notation)
    forms = [symnet.equations(load("mlp"), form, notation).markdown() for form in FORMS]
    assert_survives("\n\n".join([(tmp_path / "notes.md").read_text(), *forms]))


def test_names_highlights_and_broken_brackets_survive(tmp_path):
    names = ["my_act_2", "*a* `b` <i>&amp;", "\\{x}$#%^~|[a](b)"]
    net = Network([2, 6, 6, 2], [Activation(name, lambda z: sympy.Abs(z / (1 + z**2))) for name in names])
    (template := tmp_path / "talk.md").write_text(
        r"""\VAR{equations("matrix", values=True, highlight="unit:1,1")}

\VAR{equations("expanded", "ng")}

\VAR{backprop("compact", "nielsen")}

Both $\VAR{symbol("weight", 1, 1, 2)}$ and $\VAR{symbol("weight", 2, 2, 1)}$.
"""
    )
    markdown = symnet.render(template, net.initialized())
    assert r"\text{my}{\underline{\ }}\text{act}" in markdown
    assert_survives(markdown)


def test_tall_formulas_survive_in_a_table():
    x = tree.Letter("x")
    cells = [
        tree.Matrix(((x, x), (x, x))),
        tree.Fence("||", tree.Frac(x, x)),
        tree.Cases(((x, tree.Text("if ")), (x, tree.Text("otherwise")))),
        tree.row(tree.Fence("[]", x), tree.Fence("()", x), tree.Sign("∘"), tree.Letter("Δ"), tree.THIN),
    ]
    assert_survives(Table([("Formula",)], [[(cell,)] for cell in cells], "l").spelled("markdown", 40))


@pytest.mark.parametrize("line", ["1. May 2025", "- draft -", "+ more", "---"])
def test_a_line_of_text_begins_no_list(line):
    assert after_commonmark(prose((line,), "markdown")).strip("\0") == line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ștefan Größe", "Ștefan Größe"),
        ("Nguyễn", r"Nguy\~{\^{e}}n"),
        ("ǐ ị ẹ\u0301", r"\v{\i} \d{i} \d{\'{e}}"),
        ("Auf\u200clage a\u200db", r"Auf\mbox{}lage ab"),
        ("می\u200cرود", "می\u200cرود"),
    ],
)
def test_letters_in_latex(text, expected):
    assert escape(text) == expected


AUTHOR = "Ștefan Țiriac, Nguyễn Größe, Auf\u200clage"


@pytest.fixture(scope="module")
def accented(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accented")
    with warnings.catch_warnings():
        warnings.simplefilter("error", SymnetWarning)
        symnet.build(Network([1, 1], ["step"], input_names=[AUTHOR]), folder, author=AUTHOR)
    return folder


def test_typst_and_pdflatex_set_accents(accented):
    assert "Ștefan Țiriac, Nguyễn Größe" in pdf_text(accented / "notes.pdf")
    text = pdf_text(pdflatex(accented / "notes.tex"))
    assert "Größe" in text and "U+" not in text


@pytest.mark.parametrize("name", ["notes.tex", "slides.tex"])
def test_lualatex_keeps_the_letters(accented, name):
    assert "Ștefan Țiriac, Nguyễn Größe" in pdf_text(pdflatex(accented / name, program="lualatex"))


@pytest.mark.parametrize(("program", "shown"), [("pdflatex", "U+0412"), ("lualatex", "Größe Вес")])
def test_standalone_tikz_compiles_in_any_script(program, shown, tmp_path):
    figure = symnet.diagram(Network([1, 1], input_names=["Größe Вес"], output_names=[AUTHOR]), theme="dark")
    with pytest.warns(SymnetWarning, match="pdflatex has no glyph"):
        source = figure.save(tmp_path / "figure.tex", standalone=True)
    pdf = pdflatex(source, program=program)
    assert shown in pdf_text(pdf) and pdf_pages(pdf) == 1


def plot_with(kind, names):
    inputs = {"function": 1, "regression": 1, "plane": 3}.get(kind, 2)
    sizes = [inputs, 1] if kind == "plane" else [inputs, 3, 1]
    net = Network(sizes, input_names=names[:inputs], class_names=names[1:]).initialized(1)
    x = np.random.default_rng(0).normal(scale=3, size=(12, inputs))
    y = np.arange(12) % 2
    if kind == "training":
        return symnet.plot(kind, symnet.train(net, x, y, steps=2, rate=0.001))
    return symnet.plot(kind, net, data=None if kind in ("function", "regions") else (x, y))


@pytest.mark.parametrize("length", [14, 40, 200])
@pytest.mark.parametrize("kind", ["function", "regression", "boundary", "regions", "plane", "training"])
def test_long_names_stay_inside_a_plot(kind, length, tmp_path):
    names = [(words * 20)[:length] for words in ("mean_radius_of_", "Width of the petal, ", "Größenmaßstab")]
    canvas = plot_with(kind, names)._canvas
    (tmp_path / "plot.pdf").write_bytes(canvas.encode("pdf"))
    needs("pdftotext")
    command = ["pdftotext", "-raw", tmp_path / "plot.pdf", "-"]
    shown = "".join(
        subprocess.run(command, capture_output=True, text=True).stdout.replace("\u200b", "").split()
    )
    assert names[kind == "training"].replace(" ", "") in shown
    pixels = np.asarray(Image.open(io.BytesIO(canvas.encode("png"))).convert("L"))
    assert (pixels[[0, -1]] == 255).all() and (pixels[:, [0, -1]] == 255).all(), "something is cut off"
    assert sum(frame.height for frame in canvas.arrangement.frames) > 40


def test_a_plot_finds_a_font_or_warns_once(caplog):
    caplog.set_level(logging.WARNING)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        plot_with("boundary", [AUTHOR, "Вес", "می\u200cرود"]).svg()
        assert not caught
        plot = plot_with("boundary", ["猫", "犬", "Вес"])
        assert plot.svg() == plot.svg()
    assert [warning.category for warning in caught] == [SymnetWarning] and "'猫'" in str(caught[0].message)
    assert not caplog.records


def test_the_version(cli):
    status, out, _ = cli("--version")
    assert status == 0 and re.fullmatch(r"symnet \d+\.\d+\S*\n", out)


@pytest.mark.parametrize(
    ("command", "message"), [("build xor", "Missing option"), ("eval", "Missing argument")]
)
def test_what_is_missing_is_named(command, message, cli):
    status, _, err = cli(command)
    assert status == 2 and message in err
