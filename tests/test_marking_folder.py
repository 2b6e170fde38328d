"""`symnet mark`: a folder of submissions, each in its own process; and `verify` on their files."""

import csv
import json
from pathlib import Path

import pytest
from submissions import HELD, NET, ROWS, STYLES

import symnet
from symnet.marking.judge import Judge

RIGHT = HELD + ROWS


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "# Mine"}, *code]})


def hand_in(files):
    symnet.save(NET, "net.toml")
    for name, text in files.items():
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_text(text)


def in_gradients(line):
    return RIGHT.replace("    S =", f"    {line}\n    S =")


def test_every_submission_is_a_row_whatever_it_does(cli):
    cells = "%matplotlib inline\n!ls\n" + HELD, "1 / 0", "%%time\n" + ROWS, "%%bash\nexit 1"
    expected = {
        "=noisy\x1b.py": (in_gradients("print('\\x1b[2J')"), 2, "Gradients: right."),
        "Ann Lee/work.ipynb": (notebook(*cells), 2, "Cell 3 did not run to its end: ZeroDivisionError"),
        "dies.py": (in_gradients("import os; os._exit(0)"), 1, "It ended its process"),
        "exits.py": (RIGHT + "raise SystemExit", 0, "SystemExit at line"),
        "needs.py": ("import a_library_that_is_absent", None, "not checked"),
        "syntax.py": ("\ndef forward(X)\n", 0, "SyntaxError at line 2"),
    }
    hand_in({name: text for name, (text, _, _) in expected.items()} | {"late.zip": "", ".hidden.py": ""})
    status, out, _ = cli("mark net.toml class")
    assert status == 0 and "\x1b" not in out and "nor .ipynb: late.zip" in out
    with Path("class-marks/marks.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["file"] for row in rows] == [r"'=noisy\x1b.py", *list(expected)[1:]]
    for row, (_, mark, words) in zip(rows, expected.values(), strict=True):
        name = row["file"].lstrip("'").replace("\\", "_")
        assert row["mark"] == str("" if mark is None else mark)
        assert words in Path(f"class-marks/feedback/{name}.txt").read_text()


def test_a_submission_that_loops_is_stopped(cli):
    hand_in({"a.py": "def forward(X):\n    while True: pass"})
    (only,) = symnet.mark(NET, "class", forward="forward", timeout=0.2).submissions
    assert only.mark == 0 and "time limit of 0.2 s" in only.feedback


def test_json_is_the_same_each_time_and_edited_marks_are_kept(cli):
    hand_in({"a.py": RIGHT.replace("+ b2)\n\n", "+ b2 + np.random.rand())\n\n")})
    command = "mark net.toml class --forward predict,forward --json -o out"
    status, first, _ = cli(command)
    (row,) = json.loads(first)["submissions"]
    assert (status, row["file"], row["ok"], row["out_of"]) == (0, "a.py", False, 1) and row["feedback"]
    Path("out/marks.csv").write_text("mine")
    status, second, err = cli(command)
    assert (status, second) == (2, first) and "--force" in err and Path("out/marks.csv").read_text() == "mine"


def test_an_adapter_calls_the_code_and_its_own_faults_are_not_the_students(cli):
    hand_in({"a.py": RIGHT.replace("def forward(X)", "def run(label, X)"), "b.py": RIGHT})
    Path("class/adapter.py").write_text("def forward(code, X):\n    return code.run('test', X)\n")
    a, b = symnet.mark(NET, "class", adapter="class/adapter.py").submissions
    assert a.ok and b.verdict == "not checked" and "adapter raised AttributeError at line 2" in b.feedback


def test_a_fault_of_symnet_costs_no_marks(cli, monkeypatch):
    hand_in({"a.py": RIGHT})
    monkeypatch.setattr(Judge, "finding", lambda *_: 1 / 0)
    (only,) = symnet.mark(NET, "class", forward="forward").submissions
    assert only.mark is None and "symnet itself failed" in only.feedback


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("net.toml nowhere", "is not a folder"),
        ("net.toml empty", "no .py or .ipynb"),
        ("3-5-2 class", "--seed 0"),
        ("net.toml class --forward a.py:f", "Give a function's name"),
        ("net.toml class --convention colums", "Did you mean 'columns'"),
        ("net.toml class --reduction average", "mean_all"),
        ("net.toml class --timeout 0", "Give seconds"),
        ("net.toml class --adapter net.toml", "net.toml: it adapts nothing"),
        ("net.toml class --adapter class/a.py -o net.toml", "is a file"),
    ],
)
def test_bad_input(words, message, cli):
    hand_in({"a.py": RIGHT})
    Path("empty").mkdir()
    status, out, err = cli(f"mark {words}")
    assert status == 2 and message in err and not out


def test_verify_takes_a_method_and_finds_the_forward_pass_itself(cli):
    hand_in({"a.py": STYLES["class_with_own_weights"].source})
    status, out, _ = cli("verify net.toml --against class/a.py:MLP.backward")
    assert status == 0 and "Called as MLP.backward(Y)" in out
