"""The proofreader, on small documents with one planted slip each, and on ones that only look wrong."""

import json
import random
import re
import warnings

import pytest
from support import ROOT

import symnet

INDEX = r"""
z^l_j = \sum_k w^l_{jk} a^{l-1}_k + b^l_j
a^l_j = \sigma(z^l_j)
C = \frac{1}{2} \sum_j (y_j - a^L_j)^2
\delta^l_j \equiv \frac{\partial C}{\partial z^l_j}
\delta^L_j = (a^L_j - y_j) \sigma'(z^L_j)
\delta^l_j = \sigma'(z^l_j) \sum_k w^{l+1}_{kj} \delta^{l+1}_k
\frac{\partial C}{\partial w^l_{jk}} = a^{l-1}_k \delta^l_j
w^l_{jk} \leftarrow w^l_{jk} - \eta \frac{\partial C}{\partial w^l_{jk}}
"""
MATRIX = r"""
\mathbf{u}^{(l)} = \mathbf{V}^{(l)} \mathbf{h}^{(l-1)} + \mathbf{c}^{(l)}
\mathbf{h}^{(l)} = g(\mathbf{u}^{(l)})
\nabla_{\bm u^{(l)}} E = g'(\bm u^{(l)}) \odot {\mathbf{V}^{(l+1)}}^\top \nabla_{\bm u^{(l+1)}} E
\nabla_{\mathbf{V}^{(l)}} E = (\nabla_{\mathbf{u}^{(l)}} E) (\mathbf{h}^{(l-1)})^\top
"""
ROWS = r"""
h_1 = \tanh(x U_1 + b_1)
o = h_1 U_2 + b_2
J = \frac12 \|o - y\|^2
g_2 = o - y
g_1 = (g_2 U_2^T) \circ (1 - h_1 \circ h_1)
\partial J / \partial U_2 = h_1^T g_2
\partial J / \partial U_1 = x^T g_1
\partial J / \partial b_1 = g_1
"""
LETTERS = r"""
a_j = \sum_i w_{ji} x_i
z_j = h(a_j)
a_k = \sum_j w_{kj} z_j
E = \frac12 \sum_k (a_k - t_k)^2
\frac{\partial E}{\partial w_{ji}} = x_i h'(a_j) \sum_k w_{kj} (a_k - t_k)
"""
SOFTMAX = r"""
p_k = \frac{e^{s_k}}{\sum_j e^{s_j}}
L = -\sum_k y_k \ln p_k
\frac{\partial p_k}{\partial s_j} = p_k (\delta_{kj} - p_j)
\frac{\partial L}{\partial s_k} = p_k - y_k
"""
SCALAR = r"""
\sigma(x) = \frac{1}{1 + e^{-x}}
\sigma'(x) = \frac{e^{-x}}{(1 + e^{-x})^2} = \sigma(x) (1 - \sigma(x))
q = \sigma(w x + b)
L = (q - y)^2 + \lambda w^2
\frac{dL}{dw} = 2 (q - y) q (1 - q) x + 2 \lambda w
0.45 \times 0.62 + 0.35 = 0.629
"""
CLASSES = r"""
p_k = \frac{e^{s_k}}{\sum_j e^{s_j}}
L_i = -\log_2 p_{y_i}
\frac{\partial L_i}{\partial s_k} = \frac{1}{\ln 2} (p_k - \mathbb{1}(y_i = k))
"""
PRIMED = r"""
u_1 = v_{11} x_1 + v_{12} x_2, \quad u_2 = v_{21} x_1 + v_{22} x_2, \quad h_j = g(u_j)
u'_k = \sum_{j=1}^2 v'_{kj} h_j, \quad q_k = \mathrm{softmax}_k(u'_1, u'_2)
E = -\sum_{k=1}^2 t_k \ln q_k, \quad \delta_1 = \frac{\partial E}{\partial u_1}
\delta'_k = q_k - t_k
\delta_2 = g'(u_2) (v'_{12} \delta'_1 + v'_{22} \delta'_2)
"""
LOGISTIC = r"""
\sigma(z) = \frac{1}{1 + e^{-z}}
z = \sum_j w_j x_j + b, \quad a = \sigma(z)
C = -y \ln a - (1 - y) \ln{(1 - a)}
\frac{\partial C}{\partial w_j} = x_j (\sigma{(z)} - y)
\log \sigma(z) = -\log(1 + e^{-z})
\tanh'(z) = 1 - \tanh^2(z)
0.7 - 0.1 \times (-0.315) = 0.7315
"""
ENTRIES = r"""
\mathbf{z} = \mathbf{W} \mathbf{x} + \mathbf{b}
z_j = \sum_k W_{jk} x_k + b_j
C = \frac12 \|\mathbf{z} - \mathbf{y}\|^2 = \frac12 \sum_j |z_j - y_j|^2
\nabla_{\mathbf{x}} C = \mathbf{W}^\top (\mathbf{z} - \mathbf{y})
"""
SHAPES = r"""
W \in \mathbb{R}^{m \times n}
x \in \mathbb{R}^m
z = W^\top x
"""
DOCUMENTS = {"index": INDEX, "matrix": MATRIX, "rows": ROWS, "letters": LETTERS, "softmax": SOFTMAX}
DOCUMENTS |= {"scalar": SCALAR, "shapes": SHAPES, "classes": CLASSES, "primed": PRIMED}
DOCUMENTS |= {"logistic": LOGISTIC, "entries": ENTRIES}


@pytest.fixture
def checked(tmp_path):
    def check(text, name="notes.tex"):
        (tmp_path / name).write_text(text)
        return symnet.check(tmp_path / name)

    return check


def displayed(formulas):
    return "".join(f"\\[ {line} \\]\n" for line in formulas.strip().splitlines()) + "Gradient descent."


@pytest.mark.parametrize(
    ("name", "judged"),
    [
        *{"index": 4, "matrix": 2, "rows": 3, "letters": 1, "softmax": 2, "scalar": 3}.items(),
        *{"classes": 1, "primed": 2, "logistic": 4, "entries": 3}.items(),
    ],
)
def test_true_claims_are_judged(checked, name, judged):
    report = checked(displayed(DOCUMENTS[name]))
    assert (report.findings, report.read, report.judged) == ((), report.equations, judged)


@pytest.mark.parametrize(
    ("name", "line", "true", "false", "fix"),
    [
        ("index", 6, "{kj}", "{jk}", "Write w^{l+1}_{kj} for w^{l+1}_{jk}."),
        ("index", 6, "w^{l+1}", "w^l", "Write w^{l+1}_{kj} for w^l_{kj}."),
        ("index", 6, r"\sigma'", r"\sigma", r"Write \sigma' for \sigma."),
        ("index", 6, r"\sigma'(z^l_j)", "", r"\sigma'(z^l_j) for"),
        ("index", 5, "a^L_j - y_j", "y_j - a^L_j", "Write -"),
        ("index", 5, r"'(z", r"'(a", r"Write \sigma'(z^L_j) for \sigma'(a^L_j)."),
        ("index", 7, "a^{l-1}_k", "a^{l-1}_j", "Write a^{l-1}_k for a^{l-1}_j."),
        ("index", 8, r"- \eta", r"+ \eta", r"Write -\eta"),
        ("index", 8, r"\partial w^l_{jk}", r"\partial w^l_{kj}", "Write w^l_{jk} for w^l_{kj}."),
        ("matrix", 3, r"}^\top", "}", r"Write (\mathbf{V}^{(l+1)})^\top for"),
        ("matrix", 4, "(l-1)", "(l)", r"Write \mathbf{h}^{(l-1)} for \mathbf{h}^{(l)}."),
        ("rows", 5, "U_2^T", "U_2", r"Write U_2^\top for U_2."),  # and not the two lines that use it
        ("rows", 4, "o - y", "o + y", "Write o - y for o + y."),
        ("letters", 5, "h'(a_j)", "h'(a_i)", "Write a_j for a_i."),
        ("softmax", 3, "- p_j", "- p_k", r"Write p_j (\delta_{kj} - p_k) for"),
        ("softmax", 4, "p_k - y_k", "p_k + y_k", "Write p_k - y_k for p_k + y_k."),
        ("scalar", 2, ")^2", ")", None),
        ("scalar", 5, r"2 \lambda", r"\lambda", r"Write 2 \lambda w for \lambda w."),
        ("scalar", 6, "0.629", "0.692", "Write 0.629 for 0.692"),
        ("index", 1, r"\sum_k", r"\sum_j", "Sum over k, not over j."),
        ("index", 6, r"\sum_k", r"\sum_i", "Sum over k, not over i."),
        ("index", 7, "a^{l-1}_k ", "", "a^{l-1}_k for"),
        ("matrix", 4, "= (", "= 2 (", None),  # whatever the loss is
        ("scalar", 5, r"\frac{dL}{dw} = 2", r"{dL \over dw} = -2", None),
        ("classes", 3, "p_k -", "p_k +", r"Write p_k - \mathbb{I}[y_i = k] for"),
        ("primed", 4, "- t_k", "+ t_k", "Write q_k - t_k for"),
        ("primed", 5, "v'_{12}", "v'_{21}", "Write v'_{12} for v'_{21}."),
        ("logistic", 4, r"x_j (\sigma", r"(x_j \sigma", r"Write x_j (\sigma(z) - y) for"),
        ("logistic", 5, "1 + e", "e", r"Write 1 + \exp(-z) for"),
        ("logistic", 6, "1 -", "-", "Write 1 - "),
        ("logistic", 7, "0.7315", "0.6685", "Write 0.7315 for 0.6685"),
        ("scalar", 2, r"\frac{e^{-x}}", r"\frac{e^{-1}}", "Write -x for -1."),
        ("scalar", 2, r"(x) (1", r"(x) - (1", None),
        ("entries", 2, "b_j", "b_k", "+ b_j for"),
        ("entries", 3, "y_j|^2", "y_j|", "|^2 for"),
        ("entries", 4, r"\mathbf{W}^", r"\mathbf{x}^", r"Write \mathbf{W} for \mathbf{x}."),
        ("shapes", 3, r"^\top", "", r"Write W^\top for W."),
    ],
)
def test_a_slip_is_found_on_its_line(checked, name, line, true, false, fix):
    lines = DOCUMENTS[name].strip().splitlines()
    assert true in lines[line - 1]
    lines[line - 1] = lines[line - 1].replace(true, false)
    (finding,) = checked(displayed("\n".join(lines))).findings
    assert finding.line == line and (fix or "") in finding.fix


def test_a_row_for_a_column_is_found_where_the_other_lines_keep_their_shapes(checked):
    text = (ROOT / "outputs" / "mlp" / "notes.tex").read_text()
    place = text.rindex(true := r"\mathbf{h}^{\top}")
    (finding,) = checked(text[:place] + r"\mathbf{h}" + text[place + len(true) :]).findings
    assert finding.line == text.count("\n", 0, place) + 1 and "transpose" in finding.message


def test_the_courses_notes_raise_nothing():
    report = symnet.check(ROOT / "outputs" / "course" / "notes.tex")
    assert not report.findings and report.judged > 100


def test_a_counterexample_is_one(checked):
    (finding,) = checked(displayed("L = (w x - y)^2\n\\frac{dL}{dw} = (w x - y) x")).findings
    given = {name: float(value) for name, value in re.findall(r"(\w) = ([-\d.]+\d)", finding.message)}
    left, right = map(float, re.findall(r"side (?:is )?([-\d.]+\d)", finding.message))
    residual = (given["w"] * given["x"] - given["y"]) * given["x"]
    assert (left, right) == pytest.approx((2 * residual, residual), rel=1e-3)


@pytest.mark.parametrize(
    "formulas",
    [
        r"w^\top x_1 + b = w^\top x_2 + b",  # a condition
        r"(3 \times 4)(4 \times 2) = 3 \times 2",  # sizes
        r"\frac{224 - 11}{4} + 1 = 54",  # rounded down
        r"784 \times 128 = 100,352",
        r"\log 8 = 3",
        r"p_i = e^{z_i} / \sum_i e^{z_i}",  # careless, but it has one meaning
        r"\mathbf{z} - \boldsymbol{\Lambda} \mathbf{z} = (\mathbf{I} - \boldsymbol{\Lambda}) \mathbf{z}",
        r"z_j = \mathbf{w}_j^\top \mathbf{a} \quad \frac{\partial z_j}{\partial w_{ij}} = a_i",  # a column
        r"0{,}5 \cdot 0{,}5 = 0{,}25",
        INDEX + r"\frac{\partial C}{\partial b^l_1} = \frac{\partial C}{\partial b^l_2}",  # symmetry
        INDEX + r"\delta^L_j = a^L_j - y_j",  # with another loss, which only the words name
        INDEX + r"v \leftarrow \beta v + \frac{\partial C}{\partial w^l_{jk}}, \quad w \leftarrow w - \eta v",
        INDEX + r"w^l \leftarrow w^l - \eta \frac{\hat m}{\sqrt{\hat v} + \epsilon}",
        SOFTMAX + r"\frac{\partial p_k}{\partial s_j} = -p_k p_j",  # for k ≠ j
        SOFTMAX + r"\frac{\partial p_k}{\partial s_j} = p_k (1 - p_k)",  # for k = j
        r"\nabla_x x^\top A x = (A + A^\top) x",
        r"f(x, y) = x y \to \partial f/\partial x = y \hspace{1cm} \partial f/\partial y = x",
        "z = w a + b\n" + r"\frac{\partial z}{\partial w} = x",  # a is x, in the words
        "z_i = \\sum_k w_k x_{i+k}\n" + r"\frac{\partial L}{\partial w_k} = \sum_i \delta_i x_{i+k}",
        r"A = \mathrm{softmax}(Q K^\top / \sqrt{d}) V" + "\n" + r"\frac{\partial L}{\partial V} = A^\top G",
        "z_j = \\sum_i w_{ij} x_i\nz = W^\\top x\nz = W x\n" + r"\frac{\partial z_j}{\partial w_{ij}} = x_i",
    ],
)
def test_what_may_be_meant_raises_nothing(checked, formulas):
    assert not checked(displayed(formulas)).findings


def test_own_notes_hold_and_seeded_slips_in_them_are_found(checked):
    text = (ROOT / "outputs" / "mlp" / "notes.tex").read_text()
    report = checked(text)
    assert not report.findings and report.judged > report.equations / 3
    lines = text.split("\n")
    gradients = [
        n for n, line in enumerate(lines) if re.match(r" *\\frac\{\\partial.* &= \\(frac|mathbb)", line)
    ]
    chosen = random.Random(0).sample(gradients, 3)
    for n in chosen:
        lines[n] = lines[n].replace("&= ", "&= -")
    assert {finding.line for finding in checked("\n".join(lines)).findings} == {n + 1 for n in chosen}


WRONG = r"\frac{d}{dx} \tanh(x) = 1 + \tanh^2(x)"


def test_latex_is_read_with_its_macros_and_inputs(checked, tmp_path):
    (tmp_path / "defs.tex").write_text(r"\newcommand{\by}[2][x]{\frac{d #2}{d #1}} \def\th{\tanh}")
    (tmp_path / "part.tex").write_text(
        "\n\\begin{align*}\n\\by{\\th(x)} &= 1 \\\\\n &\\quad + \\th^2(x)\n\\end{align*}"
    )
    hidden = f"% ${WRONG}$\n\\begin{{verbatim}}${WRONG}$\\end{{verbatim}} \\$5"
    (finding,) = checked(f"\\input{{defs}}\n{hidden}\n\\input{{part.tex}}\\input{{notes}}").findings
    assert (finding.file, finding.line) == (str(tmp_path / "part.tex"), 4)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_markdown_is_read_without_its_code(checked, ending):
    lines = [
        "\ufeffFor $5 or $6: `$1 + 1 = 3$`",
        "```python",
        "$$1 + 1 = 3$$",
        "```",
        "```math",
        WRONG,
        "```",
    ]
    assert [finding.line for finding in checked(ending.join(lines), "notes.md").findings] == [6]


def test_a_notebook_gives_the_cell_and_the_line_of_its_file(checked):
    cells = [{"cell_type": "code", "source": ["'$1 + 1 = 3$'"]}]
    cells += [{"cell_type": "markdown", "source": ["Then\n", f"$${WRONG}$$"]}]
    text = json.dumps({"cells": cells}, indent=1)
    (finding,) = checked(text, "notes.ipynb").findings
    assert finding.cell == 2 and "tanh" in text.splitlines()[finding.line - 1]


def test_comments_settle_what_only_the_words_say(checked):
    assert not checked(f"% symnet: ignore\n\\[{WRONG}\\]\n${WRONG}$ % symnet: ignore").findings
    assert not checked(f"<!-- symnet: ignore -->\n$${WRONG}$$", "notes.md").findings
    rows = f"\\begin{{align}}\n1 + 1 &= 3 \\\\ % symnet: ignore\n{WRONG}\n\\end{{align}}"
    assert [finding.line for finding in checked(rows).findings] == [3]
    assert checked("% symnet: W is 3x4\n% symnet: x is 3\n$z = W x$").findings
    claim = r"$z = w a + b$, $\frac{\partial z}{\partial w} = x$"
    assert (checked(claim).judged, checked(f"% symnet: a = x\n{claim}").judged) == (0, 1)


def test_the_command(cli, tmp_path):
    (tmp_path / "a.tex").write_text(f"${WRONG}$")
    (tmp_path / "b.md").write_text(r"$$y = \oint f$$ $$z = w x$$")
    status, out, _ = cli("check a.tex b.md --json")
    report = json.loads(out)
    assert (status, report["equations"], report["read"], report["judged"]) == (1, 3, 2, 1)
    assert list(report["findings"][0]) == ["file", "line", "message", "fix"]
    assert cli("check a.tex")[1].startswith("a.tex:1: a sign is wrong")
    status, out, _ = cli("check b.md --why")
    assert status == 0 and r"b.md:1: not read: \oint" in out and "Nothing is said of the other 2" in out


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tex", rb"\def\x{\x\x} $\x = 1$", r"a.tex:1: the macro \x does not stop"),
        ("a.tex", b"x" * 2_000_001, "limit of 2,000,000 characters"),
        ("a.md", b"\\( " * 20_001, "limit of 20,000 formulas"),
        ("a.tex", b"\xff\xfe", "not UTF-8"),
        ("a.tex", b"% symnet: W has rows", "a.tex:1: the comment 'W has rows'"),
        ("a.ipynb", b'{"cells": 3}', "not a notebook"),
        ("a.pdf", b"%PDF", "Give a .tex, .md or .ipynb file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused(cli, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    status, _, err = cli("check", name)
    assert status == 2 and message in err


def test_broken_latex_is_named(cli, tmp_path):
    (tmp_path / "a.tex").write_text("\\input{gone}\n\\[ x = " + "{(" * 3000 + "\\]\n\\begin{align} x = 1")
    status, out, err = cli("check a.tex")
    assert status == 0 and "Of 2 equations, 0 read" in out
    assert "a.tex:1: 'gone' is not there" in err and r"a.tex:3: \begin{align} is not closed" in err


@pytest.mark.parametrize("seed", range(4))
def test_no_mangled_document_crashes(checked, seed):
    rng = random.Random(seed)
    pieces = re.findall(r"\\[A-Za-z]+|\S", "".join(DOCUMENTS.values()))
    pieces += [
        r"\begin{cases}",
        r"\end{cases}",
        r"\begin{bmatrix}",
        r"\end{bmatrix}",
        "&",
        "\\\\",
        "$",
        "²",
        "9" * 40,
    ]
    for _ in range(15):
        words = re.findall(r"\\[A-Za-z]+ ?|.", displayed(rng.choice(list(DOCUMENTS.values()))), re.S)
        for _ in range(rng.randint(1, 6)):
            place = rng.randrange(len(words))
            words[place : place + rng.randint(0, 2)] = [f"{rng.choice(pieces)} "] * rng.randint(0, 1)
        with warnings.catch_warnings(action="ignore"):
            report = checked("".join(words))
        assert report.judged <= report.read <= report.equations
