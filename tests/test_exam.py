"""Exams and own questions: the file, the marks, the answers, and how variants differ."""

import re
from collections import defaultdict
from itertools import groupby, pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from student import Student, numbers, stated
from support import HOSTILE, ROOT, pdf_text, pdflatex
from test_exercises import agrees, key_of

import symnet
from symnet import Conv, Dense, Flatten, Network, SymnetWarning
from symnet.documents.exercises import example, own_answers
from symnet.model.errors import CheckFailed

STORED = ROOT / "tests" / "stored" / "format-1" / "exam.toml"
FINDS = ["pre(1, 2)", "output", "loss", "error(1, 2)", "bias_gradient(2, 1)", "new_weight(1, 2, 1)"]


def exam(folder, text, **options):
    (folder / "exam.toml").write_text(text)
    return symnet.exam(folder / "exam.toml", folder / "out", "nielsen", **options)


def own(finds):
    return "[[question]]\n" + "".join(f'[[question.part]]\nfind = "{name}"\n' for name in finds)


def by_part(folder):
    found = defaultdict(list)
    for row in key_of(folder):
        found[row["number"] + row["part"]].append(row)
    return found


def test_the_stored_exam(tmp_path):
    written = symnet.exam(STORED, tmp_path, variants=1)
    text, key = " ".join(pdf_text(tmp_path / "exam-001.pdf").split()), key_of(tmp_path)
    marks = [[float(row["marks"]) for row in rows] for _, rows in groupby(key, lambda row: row["number"])]
    assert marks == [[2, 2], [2, 3, 1.5, 2], [4, 2], [1, 1, 1], [2], [1, 1, 1]]
    for words in ("Seat:", "2027-02-15", "26.5 marks", "House prices (8.5 marks)", "is fed", "of question 1"):
        assert words in text
    assert "slope 0" not in text and "Marking" not in text and len(written.reports) == 3
    assert [row["answer"] for row in key if row["number"] == "5"] == ["0"]  # 1 xor 1
    solutions = (tmp_path / "solutions-001.tex").read_text()
    schemes = re.findall(r"(?s)Marking scheme & Marks(.*?)\\bottomrule", solutions)
    shares = [sum(map(float, re.findall(r"& ([\d.]+) \\\\", scheme))) for scheme in schemes]
    assert shares == [4, 8.5, 6, 2] and solutions.count("answers alone") == 2
    questions = ElementTree.parse(tmp_path / "moodle.xml").findall("question[defaultgrade]")
    assert [own.findtext("defaultgrade") for own in questions] == [row["marks"] for row in key]
    assert [own.get("type") for own in questions].count("essay") == 1
    house = (tmp_path / "exam-001.tex").read_text().partition("A house")[2]
    assert min(*stated("x", house), *stated("y", house), float(key[2]["answer"])) > 0


@pytest.mark.parametrize("activations", [["relu", "linear"], ["tanh", "sigmoid"]])
def test_own_answers_follow_from_the_paper(activations, tmp_path, unset):
    exam(tmp_path, f'network = "2-2-1"\nactivations = {activations}\n{own(FINDS)}', variants=2)
    for variant, rows in groupby(key_of(tmp_path / "out"), lambda row: row["variant"]):
        paper = (tmp_path / "out" / f"exam-00{variant}.tex").read_text()
        student = Student(paper, activations)
        text = student.sections["own"]
        (z, a), (y,), (rate,) = student.run(stated("x", text)), stated("y", text), stated(r"\\eta", text)
        slope = {
            at: student.slope_of_loss(text, at) for at in [("b", 1, 1, 0), ("b", 2, 0, 0), ("w", 1, 1, 0)]
        }
        *by_biases, by_weight = slope.values()
        moved = student.w[1][1, 0] - rate * by_weight
        expected = [z[1][1], a[2][0], (a[2][0] - y) ** 2 / 2, *by_biases, moved]
        assert all(agrees(found, row) for found, row in zip(expected, rows, strict=True))
        assert ("Round each" in paper) == ("tanh" in activations)


def test_an_own_question_on_a_convolution(tmp_path, unset):
    symnet.save(
        symnet.sequential((1, 4), [Conv(1, 2, activation="relu"), Flatten(), Dense(1)]), tmp_path / "c.toml"
    )
    exam(tmp_path, f'network = "c.toml"\n{own(["output", "bias_gradient(3, 1)"])}')
    paper = (tmp_path / "out" / "exam-001.tex").read_text().partition("have these values")[2]
    given = [float(n) for n in re.findall(r"= (-?[\d.]+)(?=[,$ \n])", paper.partition("The loss")[0])]
    kernel, bias, weights, last, x, y = np.split(given, [2, 3, 6, 7, 11])
    output = weights @ np.maximum(0, np.correlate(x, kernel) + bias) + last
    assert [float(row["answer"]) for row in key_of(tmp_path / "out")] == [*output, *(output - y)]


def test_fixed_numbers_give_the_published_step(tmp_path, unset):
    """Matt Mazur's "A Step by Step Backpropagation Example" has w5 = 0.35891648."""
    numbers = "keep_weights = true\ninput = [0.05, 0.1]\ntarget = [0.01, 0.99]\nrate = 0.5"
    exam(tmp_path, f'[[question]]\nnetwork = "backprop"\n{numbers}\nfind = "new_weight(2, 1, 1)"')
    assert agrees(0.35891648, *key_of(tmp_path / "out"))


def test_variants_are_equally_hard_and_share_no_answer(tmp_path, unset):
    written = symnet.exercises(
        Network([1, 3, 1]), tmp_path, "nielsen", variants=6, questions="parameters,forward,pieces,descent"
    )
    assert "No two variants share" in str(written)
    for rows in by_part(tmp_path).values():
        assert len({row["answer"] for row in rows}) == 6 and len({row["marks"] for row in rows}) == 1
    assert len({len(numbers(row["answer"])) for row in by_part(tmp_path)["3a"]}) == 1
    active = set()
    for path in tmp_path.glob("sheet-*.tex"):
        student = Student(path.read_text(), ["relu", "linear"])
        active.add(np.count_nonzero(student.run(stated("x", student.sections["forward"]))[1][1]))
        assert "Round" not in path.read_text() and "Name:" in path.read_text()
        text = student.sections["descent"]
        x, y, rate = stated("x", text), stated("y", text), stated(r"\\eta", text)[0]
        z, a = student.run(x)
        errors = {2: a[2] - y, 1: student.w[2].T @ (a[2] - y) * (z[1] > 0)}
        for k, error in errors.items():
            student.w[k], student.b[k] = (
                student.w[k] - rate * np.outer(error, a[k - 1]),
                student.b[k] - rate * error,
            )
        assert abs(student.run(x)[1][2] - y) < abs(a[2] - y), "the loss falls"
    assert len(active) == 1


def test_answers_that_run_out_are_reported_and_kept_apart(tmp_path, unset):
    written = symnet.exercises(Network([2, 1], ["step"]), tmp_path, variants=5, questions="boundary")
    assert "comes again): 1c (2)." in str(written)
    assert all(a["answer"] != b["answer"] for a, b in pairwise(by_part(tmp_path)["1c"]))


def test_a_sheet_names_its_matrices_and_hides_the_mistake(tmp_path, unset):
    symnet.exercises(symnet.load("2-3-2"), tmp_path, questions="shapes,mistake")
    shapes, mistake = (tmp_path / "sheet-001.tex").read_text().split(r"\section")[1:]
    assert r"\Theta}$ (into the hidden layer)" in shapes and r"\Phi}$ (into the output layer)" in shapes
    assert "a missing activation or an extra activation" in mistake
    assert len(re.findall(r"(?m)^  \(\d\) &\\quad \S+ = -?[\d.]+(?: \\\\)?$", mistake)) == 5


@pytest.mark.parametrize(("text", "is_added"), [("A student has {input}.", True), ("What is lost?", False)])
def test_a_story_alone_is_followed_by_its_task(text, is_added, tmp_path, unset):
    exam(tmp_path, f'network = "2-2-1"\n[[question]]\ntext = "{text}"\nfind = "loss"\n')
    paper = (tmp_path / "out" / "exam-001.tex").read_text()
    assert text[:10] in paper and ("Compute $C$" in paper) == is_added


def test_a_lecturers_text_stays_text(tmp_path):
    text = HOSTILE.replace("{", "{{").replace("}", "}}") + r" a <= 2 * 3 * 4 \VAR{{1 + 1}} #panic()"
    with pytest.warns(SymnetWarning, match="printed as it stands"):
        exam(tmp_path, f"fields = ['#a_%']\n[[question]]\ntext = '''{text}'''\nanswer = '''{text}'''")
    out = tmp_path / "out"
    for pdf in (out / "exam-001.pdf", pdflatex(out / "exam-001.tex")):
        printed = " ".join(pdf_text(pdf).split())
        assert r"a <= 2 * 3 * 4 \VAR{1 + 1} #panic()" in printed and "#a_%:" in printed
    assert "a &lt;= 2" in ElementTree.parse(out / "moodle.xml").findtext("question/questiontext/text")


def test_a_template_has_questions_of_its_own(tmp_path):
    (file := tmp_path / "quiz.tex.j2").write_text(
        r'\BLOCK{ set q = question("output", marks=3) }\VAR{q.parameters} \section{}'
        r"\label{sec:q} $\VAR{q.input}$ ANSWER \VAR{q.parts[0].answer} \VAR{q.parts[0].marks} END"
        r"\VAR{q.network}\VAR{q.loss}\VAR{q.rounding}\VAR{q.solution}\VAR{q.scheme}"
    )
    texts = [symnet.render(file, Network([2, 2, 1]), notation="nielsen", variant=n) for n in (1, 2, 2)]
    answers = [numbers(re.search("ANSWER(.*)END", text)[1]) for text in texts]
    assert texts[1] == texts[2] and answers[0] != answers[1]
    for text, answer in zip(texts, answers, strict=True):
        assert answer == [*Student(text, ["relu", "linear"]).run(stated("x", text))[1][2], 3]


@pytest.mark.parametrize(("owner", "name"), [(own_answers, "forward_sheet"), (example, "step")])
def test_a_wrong_working_stops_the_exam(owner, name, tmp_path, unset, monkeypatch):
    right = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda net, *rest: right(net.initialized(1), *rest))
    with pytest.raises(CheckFailed):
        exam(tmp_path, f'network = "2-2-1"\n{own(["loss" if owner is example else "output"])}')
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ('kind = "forwards"', "question 1: unknown kind 'forwards'. Did you mean 'forward'"),
        ('kind = "forward"\nmark = 1', "Did you mean 'marks'"),
        ('kind = "forward"\nmarks = [1, 2, 3]', "question 1: marks lists 3 numbers, and the question has 2"),
        ('kind = "forward"\nmarks = 0.5', "too few for 2 parts"),
        ('kind = "forward"\nmarks = 1.2', "whole or half"),
        ('kind = "forward"\ninput = [1, 2]', "input is for your own questions"),
        ('kind = "forward"\nwords.task = "Take {inptu}."', "words.task: there is no {inptu}"),
        ('kind = "pieces"', "it needs one input"),
        ('find = "unit(1, 3)"', "unit(1, 3): unit is 3. Give a whole number from 1 to 2"),
        ('find = "unit(1)"', "Write unit(layer, unit)"),
        ("find = \"__import__('os')\"", "names no quantity"),
        ('find = "output"\nanswer = "4"', "both find and answer"),
        ('find = "output"\ntext = "Take {x}."', "'{x}' stands for nothing"),
        ('find = "output"\ninput = [1]', "input has 1 value"),
        ('find = "output"\nrate = 0.1', "nothing that is asked needs it"),
        ('find = "output"\nkeep_weights = true', "no weights to keep"),
        ('find = "output"\nnetwork = "9-9-1"', "too big for hand work"),
        ('find = "error(1, 1)"\nnetwork = "xor"\nkeep_weights = true\ninput = [0, 1]', "has no slope"),
        ("[[question.part]]\nmarks = 1", "question 1, part (a): nothing is asked"),
    ],
)
def test_a_bad_file_is_refused(question, message, cli, unset):
    Path("exam.toml").write_text(f'network = "2-2-1"\n[[question]]\n{question}')
    status, _, err = cli("exam exam.toml -o out")
    assert status == 2 and err.startswith("symnet: exam.toml, ") and message in err
    assert not Path("out").exists()
