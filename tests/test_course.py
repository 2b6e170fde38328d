"""What the course prints, read as a student would; and that `outputs/` is what `make demo` writes."""

import re
from itertools import pairwise

import books
import numpy as np
import pytest
from calculator import displays, number, worked
from lectures import too_early, uncoloured
from numpy.testing import assert_allclose
from reader import Reader, equations, symbol
from support import ROOT, frames, pdf_pages, pdflatex, smallest_type

import symnet
from symnet import load

pytestmark = pytest.mark.xdist_group("course")  # one worker builds it
KEYS = """perceptron boundary rule regression limits dummy shallow products code building
nonlinearity approximation deep activations backpropagation
likelihood batches optimizers initialization regularization normalization
convolution pooling residual graphs attention"""
TEXT = (".tex", ".md", ".py", ".dot")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    symnet.build(load("mlp"), folder / "mlp")
    symnet.course(folder / "course")
    return folder


@pytest.fixture(scope="module")
def notes(demo):
    return (demo / "course" / "notes.tex").read_text()


def part(notes, title):
    """The last with this heading, without its colours."""
    text = re.findall(rf"\\subsection\*\{{{title}\}}(.*?)\\(?:sub)?section", notes, re.S)[-1]
    return uncoloured(text)


def table_rows(text):
    body = re.search(r"\\midrule\n(.*?)\\bottomrule", text, re.S)[1]
    return [
        [cell.strip(" $") for cell in row.rstrip("\\ ").split(" & ")] for row in body.strip().splitlines()
    ]


def test_the_committed_outputs_are_current(demo):
    def texts(folder):
        paths = (path for path in folder.rglob("*") if path.suffix in TEXT and path.parent.name != "tex")
        return {path.relative_to(folder): path.read_text() for path in paths}

    fresh, committed = texts(demo), texts(ROOT / "outputs")
    stale = [str(name) for name in fresh | committed if fresh.get(name) != committed.get(name)]
    assert len(fresh) > 15 and not stale, "run make demo, and look at what changed"


@pytest.mark.parametrize("name", ["mlp", "course"])
def test_nothing_is_used_before_it_is_explained(demo, name):
    assert too_early(demo / name) == {}


def test_the_course_is_set_legibly_and_mostly_in_pictures(demo, notes):
    folder = demo / "course"
    slides = frames((folder / "handout.tex").read_text())
    assert sum(r"\includegraphics" in body for _, body in slides) >= 0.6 * len(slides)
    assert re.findall(r"\\label\{sec:(\w+)\}", notes) == [*KEYS.split(), "summary", "symbols", "checks"]
    assert smallest_type(folder / "handout.pdf") >= 7
    pdflatex(folder / "notes.tex")
    assert pdf_pages(pdflatex(folder / "handout.tex")) == pdf_pages(folder / "handout.pdf") == 1 + len(slides)


def test_the_fit_can_be_reproduced_from_what_is_printed(notes):
    best, steps = part(notes, "The best line"), part(notes, "The same line in small steps")
    rows = re.findall(r"^ *(?:age|mass) .*", best, re.M)
    x, y = (np.array(re.findall(r"\$([\d.]+)\$", row), dtype=float) for row in rows)

    def line_in(text):
        return [float(n) for n in re.search(r"approx ([\d.]+)\\,x \+ ([\d.]+)", text).groups()]

    assert_allclose(line_in(best), np.polyfit(x, y, 1), atol=1e-4)
    rate, w, b = float(re.search(r"bias by \$([\d.]+)\$", steps)[1]), 0, 0
    for _ in range(int(re.search(r"After (\d+) steps", steps)[1])):
        errors = w * x + b - y
        w, b = w - rate * np.mean(errors * x), b - rate * np.mean(errors)
    assert_allclose(line_in(steps), [w, b], atol=1e-3)


def test_the_slope_of_softmax(notes):
    assert r"y_k(\mathbb{I}[m = k] - y_m)" in part(notes, "The slope of softmax")  # Bishop's equation 4.106


def test_the_worked_step_of_mlp_moves_most_parameters(demo):
    step = part((demo / "mlp" / "notes.tex").read_text(), "One step, with numbers")
    updates = re.findall(r"\\leftarrow.*", step)
    assert len(updates) == 22 and sum(r"\times 0 =" in update for update in updates) < 11
    assert "The loss falls" in step


def test_the_update_rule_goes_against_the_gradient(notes):
    net = load("backprop")
    names, _ = books.names("prince", net, net.example, net.target, "squared")
    names[symbol("alpha")] = 0.25
    rules = equations(displays(part(notes, "Gradient descent"))[-1])
    assert len(rules) == 1
    for old, new in rules:
        reader = Reader(old, names)
        before, gradient = reader.read(), names[symbol("ell", "i"), reader.seen[0]]
        assert_allclose(Reader(new, names).read(), before - 0.25 * gradient)


def test_the_definition_of_softmax(notes):
    ((_, definition),) = equations(
        displays(part(notes, "The softmax activation"))[0].replace(r"+ \cdots", "")
    )
    names = {
        symbol("z", "1"): 0.0,
        symbol("z", "n"): np.log(3),
        symbol("z", "i"): np.log(3),
        "lettered": False,
    }
    assert Reader(definition, names).read() == pytest.approx(3 / 4)


def test_the_perceptron_rules_table_moves_the_sum_towards_the_target(notes):
    x, w = np.array([[2.0], [-1.0]]), np.array([[0.5], [3.0]])
    names = {symbol("w", bold=True): w, symbol("x", bold=True): x, symbol("b"): 1.0, symbol("eta"): 0.1}
    rows = table_rows(part(notes, "Learning from errors"))
    assert [row[:2] for row in rows] == [["1", "0"], ["0", "1"]]
    for target, output, *rules in rows:
        weights, bias = (
            Reader(equations("&".join(["", rule])[1:] + "&")[0][1], names).read() for rule in rules
        )
        error = int(target) - int(output)
        assert_allclose([*weights.flat, bias], [*(w + 0.1 * error * x).flat, 1 + 0.1 * error])


def test_the_matrix_products(notes):
    products = [
        [number(side, None) for side in sides[1:]]
        for title in ("Row times column", "Order matters")
        for sides in equations(displays(part(notes, title))[0])
    ]
    assert len(products) == 3
    for factors, result in products:
        assert np.array_equal(factors, result) and np.size(result) > 1
    cells = [float(result) for _, result in worked(part(notes, "Row times column"), None)]
    assert cells == list(products[0][1].flat)


def test_the_counts(notes):
    def whole(cell):
        return int(re.sub(r"\D", "", cell))

    def parameters(sizes):
        return [(sources + 1) * units for sources, units in pairwise(sizes)]

    counted = [whole(row[-1]) for row in table_rows(part(notes, "Counting the parameters"))]
    assert counted == [*parameters([1, 3, 3, 1]), 22]
    assert "at most $16$ linear regions" in part(notes, "Linear regions")  # 1 + 5 + 10
    for layers, units, total, regions in (
        map(whole, row) for row in table_rows(part(notes, "What depth buys"))
    ):
        assert (total, regions) == (sum(parameters([1, *[units] * layers, 1])), (units + 1) ** layers)


def test_the_worked_step_follows_from_its_printed_numbers(notes):
    assert len(list(worked(part(notes, "One step, with numbers"), ("a", "sigmoid", "[")))) > 40


def test_the_letter_for_the_activation_is_explained_wherever_its_meaning_changes(demo):
    slides = uncoloured((demo / "course" / "handout.tex").read_text())
    meanings = {
        "One unit is already a network": "step",
        "A hidden layer solves XOR": "ReLU",
        "Units side by side answer several questions": "step",
        "Each hidden unit adds one bend to the function": "ReLU",
        "Where paths branch, their products add": "sigmoid",
    }
    for title, meaning in meanings.items():
        so_far = slides[: slides.index(r"\end{frame}", slides.index(f"{{{title}"))]
        assert re.findall(r"\$\\mathrm\{a\}\$: the (\w+) activation", so_far)[-1] == meaning


def test_a_slope_at_a_corner_is_called_a_convention(notes):
    assert "convention" in part(notes, "The slope of ReLU") and "convention" not in part(
        notes, "The slope of ELU"
    )
