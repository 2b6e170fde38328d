"""Built folders, the course and lecturers' own templates."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sympy
from lectures import too_early
from made_up import leaks, made_up
from support import (
    EXAMPLES,
    FORMS,
    HOSTILE,
    NOTATIONS,
    article,
    frames,
    pdf_pages,
    pdf_text,
    pdflatex,
    plain_output,
    smallest_type,
)

import symnet
from symnet import Activation, Network, SymnetError, load
from symnet.derive import perceptron, pieces, products
from symnet.model.nodes import Minus, Terms
from symnet.numeric.predictions import scores

TINY = "1-1 --activations step"
CODE = "import numpy as array def return forward dot maximum axis keepdims True sum verify linear sin"
CODE += " pages html in out"  # the last two are subscripts


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def compiles(folder, deck="slides"):
    pdflatex(folder / "notes.tex")
    assert pdf_pages(pdflatex(folder / f"{deck}.tex")) == pdf_pages(folder / f"{deck}.pdf")
    for image in re.findall(r"!\[\]\((.*?)\)", (folder / "notes.md").read_text()):
        assert (folder / image).is_file()


def student_script(folder):
    return subprocess.run([sys.executable, "-I", folder / "verify.py"], capture_output=True, text=True)


SOFTMAX = Network([2, 4, 4, 3], ["relu", "relu", "softmax"]).initialized(1)
LESSONS_OF = {
    "perceptron": "perceptron boundary rule limits dummy code activations",
    "xor": "shallow limits dummy products code nonlinearity activations backpropagation",
    "shallow": "shallow dummy code building nonlinearity approximation activations backpropagation",
    "mlp": "deep dummy code building nonlinearity activations backpropagation",
    "sigmoid": "shallow dummy products code nonlinearity activations backpropagation",
    "mnist": "shallow dummy products code nonlinearity activations backpropagation",
    "backprop": "shallow dummy products code nonlinearity activations backpropagation",
    "softmax": "deep dummy products code nonlinearity activations backpropagation",
}


@pytest.mark.parametrize(("name", "notation"), list(zip(LESSONS_OF, NOTATIONS, strict=True)))
def test_every_example_compiles_to_a_lecture_that_can_be_given(name, notation, tmp_path):
    symnet.build(load(name) if name in EXAMPLES else SOFTMAX, tmp_path, notation)
    labels = re.findall(r"\\label\{sec:(\w+)\}", (tmp_path / "notes.tex").read_text())
    assert labels == [*LESSONS_OF[name].split(), "symbols", "checks"]
    handout = (tmp_path / "handout.tex").read_text()
    main = frames(handout.partition(r"\appendix")[0])
    assert 1 + len(main) <= 30 and sum(r"\includegraphics" in body for _, body in main) >= 0.6 * len(main)
    assert not re.search(
        r"\(\d+/\d+\)|\\(only|uncover|onslide|pause)", handout.partition(r"\begin{document}")[2]
    )
    assert too_early(tmp_path) == {} and smallest_type(tmp_path / "handout.pdf") >= 7
    compiles(tmp_path, "handout")


def test_a_translated_course_compiles_with_no_english_left(tmp_path):
    words = made_up(tmp_path / "mine")
    symnet.course(tmp_path, "d2l", author="Zoë & Cö", templates=words, decimal_comma=True)
    for name in ("notes.pdf", "handout.pdf"):
        text = pdf_text(tmp_path / name)
        assert leaks(text, allowed=CODE) == [] and "Zoë & Cö" in text and "0,5" in text
    assert not re.search(r"\d\.\d", pdf_text(tmp_path / "handout.pdf").split("def forward")[-1])
    assert leaks((tmp_path / "notes.md").read_text(encoding="utf-8").partition("-->")[2], allowed=CODE) == []
    compiles(tmp_path, "handout")


def test_a_translated_build_has_no_english_left(tmp_path):
    x = np.random.default_rng(0).normal(size=(9, 2)).round(1)
    symnet.build(SOFTMAX, tmp_path, templates=made_up(tmp_path / "mine"), data=(x, np.arange(9) % 3))
    for name in ("notes.pdf", "handout.pdf"):
        assert leaks(pdf_text(tmp_path / name), allowed=CODE) == []


def test_the_lecturers_data_is_in_the_worked_examples(cli, unset):
    rows = [(1.5, 0.5, "oak"), (0.2, 2, "elm"), (3, 1, "ash"), (0.1, 0.3, "oak")]
    Path("trees.csv").write_text("height,girth,tree\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows))
    symnet.save(SOFTMAX, "net.toml")
    assert cli("build net.toml --data trees.csv -o out")[0] == 0
    notes, names = Path("out/notes.md").read_text(encoding="utf-8"), ["ash", "elm", "oak"]
    predicted = [names[n] for n in plain_output(SOFTMAX, [row[:2] for row in rows]).argmax(axis=1)]
    assert "(1.5, 0.5)" in notes and f"“{predicted[0]}”. The data say “oak”." in notes
    right = sum(name == row[2] for name, row in zip(predicted, rows, strict=True))
    assert f"for {right} of them" in notes and Path("out/figures/data.pdf").is_file()


def test_a_wrong_prediction_stops_the_build(cli, unset, monkeypatch):
    monkeypatch.setattr("symnet.documents.lessons.data.scores", lambda net, x: -scores(net, x))
    status, _, err = cli("build perceptron --data pets -o out")
    assert status == 1 and "predicted class" in err


@pytest.mark.parametrize(
    ("command", "message"), [("2-3-1 --data pets", "no weights"), ("sigmoid --data pets", "3")]
)
def test_data_that_does_not_suit_is_refused(command, message, cli):
    status, _, err = cli(f"build {command} -o out")
    assert status == 2 and message in err and not os.listdir()


def test_a_reworded_lesson_may_move_its_blocks_but_not_lose_one_that_it_cites(cli, unset):
    Path("mine/words").mkdir(parents=True)
    words = "[folding]\nnotes = '''\n{figure}\n\nOur own words on Figure {figure}.\n\n{equations}\n'''\n"
    Path("mine/words/dummy.toml").write_text(words)
    assert cli("course --lessons dummy --templates mine -o out")[0] == 0
    assert re.search(
        r"dummy\.svg.*Our own words on Figure \d\.\s+\$\$", Path("out/notes.md").read_text(), re.S
    )
    Path("mine/words/dummy.toml").write_text(words.replace("{figure}\n\n", "", 1))
    status, _, err = cli("course --lessons dummy --templates mine -o out")
    assert status == 2 and "dummy.toml, line 3" in err and "not placed" in err


def test_build_writes_every_file_and_the_same_bytes_each_time(tmp_path):
    for seed in "12":
        command = [sys.executable, "-m", "symnet", "build", "mlp", "-o", tmp_path / seed]
        out = subprocess.run(
            command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, text=True, check=True
        ).stdout
    files = contents(tmp_path / "1")
    assert files == contents(tmp_path / "2") and "notes.{tex,md,pdf}" in out and "checks passed" in out
    expected = [
        "notes.tex",
        "notes.pdf",
        "notes.md",
        "slides.tex",
        "slides.pdf",
        "verify.py",
        "page.html",
        "figures/function.pdf",
    ]
    expected += [f"equations/{form}.tex" for form in FORMS] + [
        f"figures/network.{end}" for end in ("svg", "pdf", "png", "tex", "dot")
    ]
    assert set(expected) <= set(files)
    pdflatex(
        article(
            tmp_path / "1", "\n".join(rf"\input{{{name}}}" for name in files if name.startswith("equations/"))
        )
    )


def test_some_lessons(cli, unset):
    assert cli("course -o out --lessons 8,Rule")[0] == 0
    assert re.findall(r"^## \d+\. (.*)", Path("out/notes.md").read_text(), re.M) == [
        "The perceptron rule",
        "Matrix products",
        "Summary",
        "Symbols",
        "How these notes were checked",
    ]


ODD = Network(
    [2, 3, 2, 3], [Activation("R&D_1", lambda z: sympy.sin(z / 3) * sympy.sqrt(2 + z**2)), "gelu", "softmax"],
    biases=[True, False, True],
    title=HOSTILE, input_names=[HOSTILE, "\\input{x} #panic() é"],
)  # fmt: skip


def test_users_text_stays_text(tmp_path):
    symnet.build(ODD.initialized(), tmp_path, author=HOSTILE)
    compiles(tmp_path)
    for pdf in ("notes.pdf", "slides.pdf", "tex/notes.pdf", "tex/slides.pdf"):
        assert pdf_text(tmp_path / pdf).count(HOSTILE) >= 2
    assert r"50% of R\&D\_cost \#1 \<b\> \$x\$" in (tmp_path / "notes.md").read_text()
    assert student_script(tmp_path).returncode == 0 and "R&D" not in (tmp_path / "verify.py").read_text()


@pytest.mark.parametrize("name", ["perceptron", "mlp", "mnist"])
def test_the_students_script(name, tmp_path, unset):
    symnet.build(load(name), tmp_path)
    script, done = (tmp_path / "verify.py").read_text(), student_script(tmp_path)
    assert done.returncode == 0 and done.stdout.startswith("OK"), done.stderr
    assert len(script.splitlines()) < 200 and set(re.findall(r"^(?:import|from) (\w+)", script, re.M)) <= {
        "sys",
        "pathlib",
        "numpy",
        "sympy",
    }
    (tmp_path / "verify.py").write_text(script.replace("z = W @ h + b", "z = W @ h"))
    done = student_script(tmp_path)
    assert done.returncode == 1 and done.stdout.startswith("MISMATCH")


def test_a_rebuild_keeps_edits_and_strangers(cli, unset):
    assert cli(f"build {TINY} -o out")[0] == cli(f"build {TINY} -o out --notation ng")[0] == 0
    Path("out/notes.tex").write_text("mine")
    Path("out/other.txt").write_text("also mine")
    before = contents("out")
    status, _, err = cli(f"build {TINY} -o out")
    assert status == 2 and "notes.tex" in err and "--force" in err and contents("out") == before
    assert cli(f"build {TINY} -o out --keep-edited")[0] == 0
    assert contents("out")["notes.tex"] == b"mine" and contents("out")["notes.md"] != before["notes.md"]
    assert cli(f"build {TINY} -o out")[0] == 2 and cli("build 1-1 -o out --force")[0] == 0
    assert contents("out")["notes.tex"] != b"mine" and contents("out")["other.txt"] == b"also mine"
    assert "figures/activation-1.pdf" in before and "figures/activation-1.pdf" not in contents("out")


def test_a_file_that_symnet_did_not_write_is_kept(cli):
    Path("verify.py").write_text("mine")
    assert cli(f"build {TINY} -o .")[0] == 2 and os.listdir() == ["verify.py"]


def test_a_failed_write_leaves_earlier_files_whole(cli, unset):
    cli(f"build {TINY} -o out")
    os.remove("out/verify.py")
    os.mkdir("out/verify.py")
    before = contents("out")
    assert cli(f"build {TINY} -o out --notation ng")[0] == 2 and contents("out") == before


def bias_against_its_weights(link, c, case=None, rule=perceptron.rule):
    weights, bias = rule(link, c, case)
    return [weights, type(bias)(bias.lhs, Terms(bias.lhs, Minus(bias.rhs.args[1])))]


@pytest.mark.parametrize(
    ("module", "name", "wrong", "command"),
    [
        (products, "plus_bias", lambda weighted, bias, c: Terms(weighted), "build xor"),
        (perceptron, "rule", bias_against_its_weights, "course --lessons 3"),
        (pieces, "_rectified", lambda curve, leak: curve, "build shallow"),
    ],
)
def test_a_failed_check_stops_the_build_with_status_1(module, name, wrong, command, cli, monkeypatch):
    monkeypatch.setattr(module, name, wrong)
    status, _, err = cli(f"{command} -o out")
    assert status == 1 and "nothing was written" in err and not os.listdir()


def test_shipped_templates_can_be_overridden(cli, unset):
    assert cli("templates -o mine")[0] == 0
    path = Path("mine/documents/notes.md.j2")
    path.write_text("Our department\n" + path.read_text())
    assert cli(f"build {TINY} -o out --templates mine --notation mine/notations/prince.toml")[0] == 0
    assert Path("out/notes.md").read_text().startswith("Our department\n")


def test_render_fills_a_lecturers_template(tmp_path):
    body = r"""\VAR{title}: $\VAR{symbol("weight", layer=2, source=2)} = \VAR{weight(2, 1, 2)}$,
so $\VAR{output([1, 1])}$.
\VAR{equations("matrix", values=True)} \VAR{counts()} \VAR{chain_rule(1, 1, 1)}

\includegraphics{\VAR{diagram("figures/net.pdf")}}

\includegraphics{\VAR{plot("regions.pdf", "regions")}}

\VAR{tikz()}"""
    xor, template = load("xor"), article(tmp_path, body)
    net = Network(xor.sizes, xor.activations, xor.weights, xor.biases, title="50% & more")
    text = symnet.render(template, net, tmp_path / "out" / "talk.tex")
    assert r"50\% \& more: $\phi_2 = -2$, so $0$." in " ".join(text.split())
    pdflatex(tmp_path / "out" / "talk.tex")
    (tmp_path / "out" / "talk.tex").write_text("edited")
    with pytest.raises(SymnetError, match="changed by hand"):
        symnet.render(template, net, tmp_path / "out" / "talk.tex")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\n\\VAR{equation()}", "line 2: .*Did you mean 'equations'"),
        ("\\VAR{equations('matirx')}", "line 1: .*Did you mean 'matrix'"),
        ("\\BLOCK{ if }", "line 1"),
        ("\\VAR{title.__class__.__mro__}", "unsafe"),
        ("\\VAR{diagram('../away.svg')}", "inside its folder"),
    ],
)
def test_bad_templates(text, message, tmp_path):
    (tmp_path / "talk.tex").write_text(text)
    with pytest.raises(SymnetError, match=rf"talk\.tex.*{message}"):
        symnet.render(tmp_path / "talk.tex", load("xor"), tmp_path / "out.tex")
