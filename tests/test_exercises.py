"""Problem sheets: their answers, their numbers, their wrong options, and Moodle's format."""

import base64
import csv
import html
import re
from collections import defaultdict
from itertools import combinations, groupby
from xml.etree import ElementTree

import numpy as np
import pytest
from made_up import leaks, made_up
from student import Student, numbers, stated
from support import HOSTILE, NOTATIONS, ROOT, pdf_text, pdflatex

import symnet
from symnet import Network, SymnetError, SymnetWarning, exercises, load
from symnet.api import papers

NETWORKS = [
    Network([1, 3, 1]),
    Network([1, 2, 2, 1]),
    Network([2, 1], ["step"]),
    Network([3, 1], ["sigmoid"]),
    Network([3, 2, 1], ["sigmoid", "sigmoid"]),
    Network([2, 2, 2], ["tanh", "linear"], biases=[True, False]),
    Network([2, 3, 3], ["relu", "softmax"]),
    Network([2, 2, 2, 1]),
]
VARIANTS = 5  # of each: 40 in all
BY_NAME = ["momentum", "adam", "decay", "initialization", "epochs", "dropout", "normalization"]


def key_of(folder):
    with (folder / "answers.csv").open() as file:
        return list(csv.DictReader(file))


def agrees(found, row):
    if isinstance(found, str | re.Pattern):
        return re.fullmatch(found if isinstance(found, re.Pattern) else re.escape(found), row["answer"])
    ways, answer = found if isinstance(found, list) else [[found]], numbers(row["answer"])
    return all(
        len(way) == len(answer) and np.abs(np.subtract(way, answer)).max() <= float(row["tolerance"]) + 1e-7
        for way in ways
    )


def bank(folder):
    """Moodle's questions by category."""
    found = defaultdict(list)
    for question in ElementTree.parse(folder / "moodle.xml").getroot():
        if question.get("type") == "category":
            category = question.findtext("category/text")
        else:
            found[category].append(question)
    return found


def check_options(question):
    answers = question.findall("answer")
    (right,) = (answer for answer in answers if answer.get("fraction") == "100")
    for wrong in (answer for answer in answers if answer is not right):
        assert wrong.get("fraction") == "0"
        assert re.search("transposed|missing|flipped|extra|a usual mistake", wrong.findtext("feedback/text"))
    if question.get("type") == "numerical":
        ranges = [(float(a.findtext("text")), float(a.findtext("tolerance"))) for a in answers]
        assert answers[0] is right and all(abs(a - b) > s + t for (a, s), (b, t) in combinations(ranges, 2))
    else:
        assert len({answer.findtext("text") for answer in answers}) == len(answers) > 1
        assert (question.get("type"), question.findtext("single")) == ("multichoice", "true")


def assert_solved(net, folder, variants=VARIANTS):
    key, weights = key_of(folder), set()
    for variant, rows in groupby(key, lambda row: int(row["variant"])):
        student = Student((folder / f"sheet-{variant:03}.tex").read_text(), [a.name for a in net.activations])
        assert all(0 < abs(v) < 8 and round(v, 1) == v for v in student.given.values())
        weights.add(tuple(student.given.values()))
        for question, parts in groupby(rows, lambda row: row["question"]):
            for found, row in zip(student.answers(question), parts, strict=True):
                assert agrees(found, row), (found, row)
    assert len(weights) == variants and max(float(row["tolerance"] or 0) for row in key) < 0.005

    by_name = {(f"{int(row['number']):02}{row['part']}", row["variant"]): row["answer"] for row in key}
    for question in (question for own in bank(folder).values() for question in own):
        check_options(question)
        name = question.findtext("name/text").split()
        if question.get("type") == "numerical":
            assert question.findtext("answer/text") == by_name[name[0], name[-1]]


@pytest.fixture
def no_pdfs(monkeypatch):
    """For tests that read only the other files."""
    monkeypatch.setattr(papers, "pdf_job", lambda *_: bytes)


def with_princes_optimizers(folder):
    """In the letters that the student reads."""
    text = (ROOT / "templates/notations/nielsen.toml").read_text()
    (file := folder / "mixed.toml").write_text(
        text.replace("[training]", '[training]\noptimizers = "prince"')
    )
    return file


@pytest.mark.parametrize("net", NETWORKS, ids=repr)
def test_answers_follow_from_the_printed_numbers(net, tmp_path, no_pdfs):
    exercises(net, tmp_path, "nielsen", variants=VARIANTS, seed=1)
    assert not {row["question"] for row in key_of(tmp_path)} & set(BY_NAME)
    assert_solved(net, tmp_path)


@pytest.mark.parametrize(("net", "as_prince"), [(NETWORKS[4], False), (NETWORKS[7], True)], ids=repr)
def test_answers_follow_in_the_questions_that_are_asked_by_name(net, as_prince, tmp_path, no_pdfs):
    notation = with_princes_optimizers(tmp_path) if as_prince else "nielsen"
    exercises(net, out := tmp_path / "out", notation, variants=3, questions=BY_NAME)
    assert ("conventions of Prince" in (out / "sheet-001.tex").read_text()) == as_prince
    assert_solved(net, out, 3)
    assert all(len(question.findall("answer")) > 1 for own in bank(out).values() for question in own)


def test_wrong_options_are_what_their_mistakes_give(tmp_path, no_pdfs):
    exercises(load("2-1"), tmp_path, "nielsen", questions="momentum,normalization")
    sheet = (tmp_path / "sheet-001.tex").read_text()
    *_, second_step, by_batch, _ = (question for (question,) in bank(tmp_path).values())

    def option(question, words):
        (found,) = (own for own in question.findall("answer") if words in own.findtext("feedback/text"))
        return numbers(found.findtext("text"))

    (w,), (rate,) = stated("w", sheet), stated(r"\\eta", sheet)
    assert option(second_step, "forgets") == pytest.approx([w * (1 - 2 * rate) ** 2])
    x = np.array([numbers(row) for row in re.findall(r"Example \d &(.*)", sheet)])
    unbiased = (x - x.mean(0)) / x.std(0, ddof=1)
    assert option(by_batch, "one less") == pytest.approx(unbiased.ravel(), abs=1e-4)
    assert "network" not in sheet.partition(r"\begin{document}")[2] + by_batch.findtext("questiontext/text")


def test_the_questions_by_name_compile_and_have_no_words_of_their_own(tmp_path):
    exercises(load("shallow"), out := tmp_path / "out", questions=BY_NAME, templates=made_up(tmp_path))
    texts = [own.text or "" for own in ElementTree.parse(out / "moodle.xml").iter("text")]
    found = leaks("\n".join([(out / "solutions-001.tex").read_text(), *texts]).replace("$course$", ""))
    assert found == ["Xavier", "in", "out"]  # the subscripts of three symbols
    pdflatex(out / "solutions-001.tex")


def test_the_student_notices_a_wrong_key(tmp_path):
    exercises(NETWORKS[4], tmp_path, "nielsen", questions=["gradient"])
    (row,) = key_of(tmp_path)
    (found,) = Student((tmp_path / "sheet-001.tex").read_text(), ["sigmoid"] * 2).answers("gradient")
    assert agrees(found, row) and not agrees(found, row | {"answer": f"{float(row['answer']) + 0.002:.4f}"})


@pytest.mark.parametrize("notation", NOTATIONS)
def test_sheets_compile_and_give_nothing_away(notation, tmp_path):
    nets = [load("mlp"), Network([8, 4, 3], ["elu", "softmax"]), load("perceptron")]
    exercises(nets[NOTATIONS.index(notation) % 3], tmp_path, notation)
    sheet, solutions = ((tmp_path / f"{name}-001.tex").read_text() for name in ("sheet", "solutions"))
    for row in key_of(tmp_path):
        if row["question"] in ("equations", "shapes", "active") and " " in row["answer"]:
            first = row["answer"].split(", ")[0] if row["question"] == "shapes" else row["answer"]
            assert f"${first}" in solutions and not re.search(rf"\${re.escape(first)}", sheet)
    assert r"\emph{Answer" not in sheet and "Solution" not in sheet
    assert not set("∈×=≈") & set(pdf_text(tmp_path / "figures" / "network.pdf"))
    pdflatex(tmp_path / "sheet-001.tex")
    pdflatex(tmp_path / "solutions-001.tex")


def test_no_two_questions_share_an_input(tmp_path, no_pdfs):
    """Or the lines of "find the mistake" would show the forward pass."""
    exercises(NETWORKS[0], tmp_path, variants=6)
    for path in tmp_path.glob("sheet-*.tex"):
        inputs = re.findall(r"\$x = ([^$]*)\$", path.read_text())
        assert len(set(inputs)) == len(inputs) == 6


def test_shapes_follow_the_books_convention(tmp_path):
    exercises(Network([3, 2, 1]), tmp_path, "udacity", questions="shapes")
    assert key_of(tmp_path)[0]["answer"] == r"3 \times 2, 2 \times 1"


def test_a_seed_reproduces_the_sheets(tmp_path):
    def files(name, **options):
        written = exercises(load("xor"), tmp_path / name, questions="forward,gradient", **options)
        return {path.name: path.read_bytes() for path in written.files}

    first = files("a", variants=2, seed=5)
    assert first == files("b", variants=2, seed=5)
    assert first["sheet-002.pdf"] == files("c", variants=3, seed=5)["sheet-002.pdf"]
    assert first["answers.csv"] != files("d", variants=2, seed=6)["answers.csv"]


def test_moodle_has_a_category_for_each_part_and_embeds_the_figure(tmp_path):
    sine = symnet.Activation("$$s$$ <i>", lambda z: z**3 / 4)
    net = Network([2, 2, 1], [sine, "linear"], input_names=[HOSTILE, "b"])
    exercises(net, tmp_path, variants=3, title=f"{HOSTILE} a/b ]]>", questions="equations,forward")
    assert (tmp_path / "moodle.xml").read_text().startswith("<?xml")
    categories = bank(tmp_path)
    assert [name.removeprefix(f"$course$/{HOSTILE} a-b ]]>/")[:4] for name in categories] == [
        "01 E",
        "02a ",
        "02b ",
    ]
    for name, questions in categories.items():
        assert len(questions) == 3 or "Equations" in name  # equal questions stand once
        for question in questions:
            text, file = question.findtext("questiontext/text"), question.find("questiontext/file")
            if "Equations" in name:
                assert f'src="@@PLUGINFILE@@/{file.get("name")}"' in text and file.get("encoding") == "base64"
                assert base64.b64decode(file.text).startswith(b"\x89PNG")
            formulas = re.findall(r"\\\(.*?\\\)|\\\[.*?\\\]", text)
            assert formulas and not any("<" in formula for formula in formulas)
            outside = html.unescape(re.sub(r"\\\(.*?\\\)|\\\[.*?\\\]", "", text))
            assert "<i>" not in text and "$$" not in outside and not re.search(r"\\\w", outside)
    pdflatex(tmp_path / "solutions-003.tex")


def test_a_big_network_gets_only_what_needs_no_numbers(tmp_path):
    with pytest.warns(SymnetWarning, match="too big for hand work"):
        exercises(load("mnist"), tmp_path)
    key = key_of(tmp_path)
    assert {row["question"] for row in key} == {"parameters", "shapes", "equations"}
    assert key[0]["answer"] == "101770"
    pdflatex(tmp_path / "solutions-001.tex")


@pytest.mark.parametrize(
    ("net", "options", "message"),
    [
        ("mnist", {"questions": ["forward"]}, "too big for hand work"),
        ("xor", {"questions": ["pieces"]}, "needs one input.*Choose from: parameters"),
        ("2-1", {"questions": ["dropout"]}, "needs a hidden layer.*Choose from: .*adam"),
        ("xor", {"questions": ["gradeint"]}, "Did you mean 'gradient'"),
        ("xor", {"questions": []}, "no question is chosen"),
        ("xor", {"variants": 0}, "from 1 to 1,000"),
        ("2-1", {"variants": 2, "questions": "equations"}, "only 1 different variant"),
    ],
)
def test_what_does_not_fit_is_refused(net, options, message, tmp_path):
    with pytest.raises(SymnetError, match=message):
        exercises(load(net), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_command_keeps_edited_sheets(cli, tmp_path):
    command = "exercises xor -o out --variants 2 --seed 1 --questions Forward"
    assert "answers.csv" in cli(command)[1]
    (tmp_path / "out" / "sheet-002.tex").write_text("mine")
    status, _, err = cli(command)
    assert status == 2 and "sheet-002.tex was changed by hand" in err
