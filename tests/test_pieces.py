"""Pieces for a lecturer's own deck: selections, environments, overlays, pictures, widths and macros."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import ROOT, article, pdf_pages, pdflatex, smallest_type
from test_read_back import read_back

import symnet

MLP = symnet.load("mlp")
MACROS = r"""based_on = "goodfellow"
[macros]
mat = '\mathbf{#1}'
'\vec' = '\bm{#1}'
net = '\operatorname{net}'
W = '\mat{W}'
[symbols]
input = { entry = 'x^{\text{in}}_{#i}', whole = '\vec{x}' }
pre = { entry = '\net^{(#l)}_{#i}', whole = '\mat{net}^{(#l)}' }
weight = { entry = 'W^{(#l)}_{#i#j}', whole = '\W^{(#l)}' }
"""


def rows(latex):
    return [line.strip().removesuffix(r" \\") for line in latex.splitlines() if "&" in line]


@pytest.mark.parametrize("make", [symnet.equations, symnet.backprop])
def test_a_slice_prints_those_lines_of_the_whole_in_their_colours(make):
    eqs = make(MLP, color="layer", highlight=["unit:1,2", "layer:3"], width=99)
    whole = rows(eqs.latex())[: len(eqs)]
    for part in (slice(3), slice(2, 6), slice(None, None, -2), slice(-1, None)):
        assert rows(eqs[part].latex()) == whole[part] and "textcolor" in eqs[part].latex()
        assert [eq.rhs for eq in eqs[part]] == [eq.rhs for eq in list(eqs)[part]]
    assert rows((eqs[:1] + eqs[4:][1:2]).latex()) == [whole[0], whole[5]]


@pytest.mark.parametrize("book", ["prince", "nielsen", "udacity"])
def test_selections_read_back_as_true(book):
    net = symnet.Network([2, 3, 2], ["tanh", "sigmoid"]).initialized(1)
    back = symnet.backprop(net, notation=book)
    assert len(back.select(layer=1, unit=2)) == 4  # its error term, two weights and a bias
    for some in (back[3:9], back.select(layer=1, unit=2), back.select(unit=[1, 2])):
        assert read_back(some, book, net, "half_squared", complete=False) > 0


def test_selecting_in_wide_layers_and_channels():
    wide = symnet.equations(symnet.load("mnist"))
    assert len(wide.select(layer=1)) == 128 and r"\vdots" in wide[:128].latex()
    assert wide.select(layer=1, unit=50)[0].lhs == wide.symbol("unit", layer=1, unit=50)
    conv = symnet.equations(symnet.load(ROOT / "docs/gallery/conv.toml"))
    assert conv.select(layer=1, unit=5)[0].lhs == conv.symbol("unit", layer=1, unit=5)


def test_the_parts_of_a_worked_step_make_up_the_whole():
    step = symnet.worked_step(symnet.load("backprop"))
    parts = [step.select(name) for name in ("forward", "errors", "gradients", "weights", "loss")]
    assert [row for part in parts for row in rows(part.latex())] == rows(step.latex())
    assert re.findall(r"(\S+) ←", step.select("weights", layer=1, unit=2).text()) == ["θ₂₁", "θ₂₂", "θ₂₀"]


def test_several_highlights_mark_the_same_weights_in_equations_and_diagram():
    marks = ["layer:1", ("weight", 2, 3, 1), "weight:3,1,0"]
    expected = {rf"\theta_{{{i}{j}}}" for i in "123" for j in "01"} | {r"\psi_{31}", r"\phi'_0"}
    assert (
        set(re.findall(r"C2255C\}\{(\S+?\}?)\}", symnet.equations(MLP, highlight=marks).latex())) == expected
    )
    tikz = symnet.diagram(MLP, weights="symbols", highlight=marks).tikz()
    assert set(re.findall(r"\\draw\[.*marked.*\$(.*)\$", tikz)) == expected


def test_each_equation_has_one_number_and_each_environment_compiles(tmp_path):
    long = symnet.equations(symnet.Network([9, 9, 1]), width=16)
    numbered = long.latex("align", label="eq:h")
    assert re.findall(r"label\{(.*?)\}", numbered) == ["eq:h", "eq:h-2", "eq:h-3", "eq:h-4"]
    assert numbered.count(r"\notag") == len(rows(numbered)) - 4
    step = symnet.worked_step(symnet.load("xor"), [1, 1], [1])
    body = [numbered, long[:2].latex(label="a"), long[0].latex("equation*"), step.latex("align", label="s")]
    body += [rf"\[{step.select('errors').latex('aligned')}\]", symnet.equations(MLP)[:2].latex("inline")]
    pdflatex(article(tmp_path, "\n\n".join([*body, r"\eqref{eq:h-4} \eqref{a} \eqref{s-9}"])))


def steps_of_equations(latex):
    found = (re.match(r"(?:\\uncover<(\d+)->\{(.*?)\}|(\S.*?)) &", row) for row in rows(latex))
    return {own[2] or own[3]: int(own[1] or 1) for own in found if own}


def steps_of_tikz(tikz, command):
    lines = (line for line in tikz.splitlines() if line.startswith(f"  \\{command}[") and "$" in line)
    steps = ((re.search(r"\$(.*?)\$", line)[1], re.search(r"step (\d+)", line)) for line in lines)
    return {name: int(step[1]) if step else 1 for name, step in steps}


@pytest.mark.parametrize(
    ("sizes", "reveal", "layer", "last"),
    [("1-3-3-1", True, None, 3), ("1-3-3-1", "unit", None, 7), ("1-3-3-1", True, 2, 3),
     ("2-20-2", "unit", None, 5), ("2-2-2-2-2-2-2-2-2-1", True, None, 9)],
)  # fmt: skip
def test_a_unit_arrives_with_its_equation(sizes, reveal, layer, last):
    net = symnet.load(sizes)
    lines = steps_of_equations(symnet.equations(net).select(layer=layer).latex(reveal=reveal))
    units = steps_of_tikz(symnet.diagram(net, width="9cm", layer=layer).tikz(reveal=reveal), "node")
    shared = lines.keys() & units.keys()
    assert len(shared) >= 3 and all(lines[name] == units[name] for name in shared)
    assert max(lines.values()) == max(units.values()) == last


def test_going_backward_an_edge_arrives_with_its_gradient():
    lines = steps_of_equations(symnet.backprop(MLP).latex(reveal=True))
    edges = steps_of_tikz(symnet.diagram(MLP, weights="symbols").tikz(reveal="backward"), "draw")
    assert len(edges) == 22 and edges[r"\theta_{11}"] == 3
    assert all(lines[rf"\frac{{\partial \ell_i}}{{\partial {name}}}"] == step for name, step in edges.items())


@pytest.mark.parametrize(
    ("name", "centimetres"), [("mlp", 10), ("mlp", 4.5), ("mnist", 6), ("perceptron", 16)]
)
def test_a_diagram_has_its_width_and_legible_type(name, centimetres, tmp_path):
    figure = symnet.diagram(symnet.load(name), width=f"{centimetres}cm")
    width = float(re.search(r'width="([\d.]+)pt"', figure.svg())[1])
    assert width == pytest.approx(centimetres * 72 / 2.54, abs=0.01)
    assert smallest_type(figure.save(tmp_path / "a.pdf")) >= 7
    if centimetres < 5:
        pdflatex(article(tmp_path, rf"\hbox to {centimetres}cm{{\hfil{figure.tikz(transparent=True)}\hfil}}"))


def test_labels_without_room_are_reported():
    with pytest.warns(symnet.SymnetWarning, match="no room"):
        symnet.diagram(symnet.load("6-6-1"), weights="symbols", width="5cm")


@pytest.mark.parametrize(
    "command", ["equations xor", "backprop xor", "diagram xor --weights values", "plot function shallow"]
)
def test_pictures_are_transparent_when_asked(cli, command):
    assert cli(command, "-o paper.png")[0] == cli(command, "-o clear.png --transparent")[0] == 0
    paper, clear = (np.array(Image.open(f"{name}.png").convert("RGBA")) for name in ("paper", "clear"))
    assert (paper[..., 3] == 255).all() and 0.5 < (clear[..., 3] == 0).mean() < 1
    assert not (clear == 255).all(axis=-1).any()  # nor is there white behind a label


def test_the_suffix_picks_the_format(cli):
    beginnings = {"svg": b"<svg", "pdf": b"%PDF", "tex": rb"\begin{align*}", "typ": b"#block", "md": b"$$"}
    for suffix, beginning in beginnings.items():
        assert cli(f"equations xor -o e.{suffix}")[0] == 0
        assert Path(f"e.{suffix}").read_bytes().startswith(beginning)
    assert cli("diagram mlp --reveal -o d.pdf")[0] == 0 and pdf_pages("d.pdf") == 3
    assert "0,65" in cli("equations shallow --values --decimal-comma --lines 3")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("equations xor --environment aling", "Did you mean 'align'"),
        ("equations xor --environment aligned --label a", "no number"),
        ("equations xor --label a}b", "the label is"),
        ("equations xor --layer 3", "selection is empty"),
        ("equations xor --form compact --layer 1 --unit 1", "scalar form"),
        ("equations xor --lines 2-9", "there are 3"),
        ("equations xor --reveal -o e.svg", "is for LaTeX"),
        ("equations xor --transparent -o e.tex", "only a picture"),
        ("backprop backprop --part eror", "Did you mean 'errors'"),
        ("diagram mlp --width 2cm -o d.svg", "would not be legible"),
        ("diagram mlp --width 10 -o d.svg", "with its unit"),
        ("diagram mlp --reveal -o d.svg", "no steps"),
    ],
)
def test_what_cannot_be_done_is_refused(cli, command, message):
    status, _, err = cli(command)
    assert status == 2 and message in err and not list(Path().iterdir())


def test_a_number_that_selects_nothing_is_reported(cli):
    status, out, err = cli("equations xor --layer 1,5")
    assert status == 0 and "layer 5" in err and out == cli("equations xor --layer 1")[1]
    assert "unit 3" in cli("backprop backprop --part errors --layer 2 --unit 1,3")[2]
    assert cli("backprop backprop --part errors --layer 2 --unit 1,2")[2] == ""


def test_a_selection_says_when_its_step_had_to_carry(cli):
    step = "backprop 2-3-3-2 --activations tanh,tanh,softmax --seed 3 --input 1,2 --target 1,0 --rate 0.5"
    assert "used as rounded" in cli(step)[1] and "used as rounded" in cli(f"{step} --part errors")[2]
    assert "used as rounded" not in cli(f"{step} --part errors --carry")[2]


def test_an_empty_slice_is_a_sequence_but_does_not_print():
    empty = symnet.equations(MLP)[9:]
    assert list(empty) == []
    with pytest.raises(symnet.SymnetError, match="selection is empty"):
        empty.latex()


def test_latex_keeps_a_macro_and_other_formats_use_its_meaning(cli):
    Path("mine.toml").write_text(MACROS)
    written_out = MACROS[MACROS.index("[symbols]") :].replace(r"\mat{net}", r"\mathbf{net}")
    for macro, meaning in {r"\net": r"\mathrm{net}", r"\W": r"\mathbf{W}", r"\vec": r"\bm"}.items():
        written_out = written_out.replace(macro, meaning)
    Path("plain.toml").write_text(f'based_on = "goodfellow"\n{written_out}')
    mine, plain = (symnet.equations(symnet.load("xor"), "compact", f"{n}.toml") for n in ("mine", "plain"))
    assert rows(mine.latex())[0] == r"\mat{net}^{(1)} &= \boldsymbol{b}^{(1)} + \W^{(1)} \vec{x}"
    assert all(getattr(mine, way)() == getattr(plain, way)() for way in ("typst", "markdown", "text"))
    scalar = symnet.equations(symnet.load("xor"), notation="mine.toml")
    assert r"\net" not in scalar[0].lhs.name and symnet.latex(scalar[0].lhs) == r"\net^{(1)}_1"


def test_whole_documents_define_the_macros(cli):
    Path("mine.toml").write_text(MACROS)
    assert cli("diagram xor --notation mine.toml --weights matrices --standalone -o d.tex")[0] == 0
    assert cli("exercises xor --notation mine.toml --questions equations -o sheets")[0] == 0
    assert cli("course --notation mine.toml --lessons deep -o course")[0] == 0
    for name in ("d.tex", "sheets/solutions-001.tex", "course/slides.tex"):
        assert re.search(r"\\(W|net)\^", Path(name).read_text())
        pdflatex(Path(name).resolve())
    assert not re.search(
        r"\\(W|net|mat)\b", Path("sheets/moodle.xml").read_text() + Path("course/notes.md").read_text()
    )


@pytest.mark.parametrize(
    ("macros", "message"),
    [
        (r"a = '\aa'" "\n" r"aa = '\mathbf{\a}'", r"\a → \aa → \a"),
        (r"mat = '\mat{#1}'", "stands for itself"),
        (r"mat = '\mathbff{#1}'", r"Did you mean '\mathbf'"),
        (r"mat = '\input{#1}'", "not allowed"),
        (r"mat = '#2'", "not allowed"),
        (r"mat = 'W_1'", "goes on after"),
        (r"net = '\mathrm{net}'" "\n" r"big = '\mathbf{\net}'", "would not make"),
        (r"frac = 'x'", "another name"),
        ("'a}' = 'x'", "no name of a macro"),
        ("mat = 3", "is no symbol"),
        (r"[symbols]" "\n" r"bias = { entry = '\nett_{#i}', whole = 'b' }", "[macros]"),
    ],
)
def test_a_faulty_macro_is_named(cli, macros, message):
    Path("n.toml").write_text(f"based_on = 'ng'\n[macros]\n{macros}\n")
    status, _, err = cli("equations xor --notation n.toml")
    assert status == 2 and "n.toml" in err and message in err


def test_render_takes_words_and_decimal_commas_in_any_format(cli):
    Path("words").mkdir()
    Path("words/common.toml").write_text('[formula]\nif = "falls"\n')
    Path("t.md").write_text(
        r"\VAR{equations(values=True)[2].inline()} $\VAR{equations(values=True)[3].rhs}$ \VAR{backprop()}"
    )
    status, out, _ = cli("render t.md shallow --templates . --decimal-comma")
    assert status == 0 and "0{,}65" in out and "$-0{,}3 + 2" in out and "falls" in out


def test_a_template_cannot_save_outside_its_folder(cli):
    Path("t.tex").write_text(r"\VAR{equations().save('e.tex')}")
    assert cli("render t.tex xor")[0] == 2 and not Path("e.tex").exists()
