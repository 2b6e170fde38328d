"""The command line."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import symnet
from symnet.cli import COMMANDS


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("equations mpl", "Did you mean 'mlp'"),
        ("equations missing.toml", "missing.toml: cannot read"),
        ("equations 1-0-1", "layer 1 is 0"),
        ("equations 1-1000000000-1", "100,000"),
        ("equations 1-9-9-9-9-9-9-9-9-1 --form expanded", "Use the scalar or the compact form"),
        ("equations mlp --form matirx", "Did you mean 'matrix'"),
        ("equations mlp --notation bishp", "Did you mean 'bishop'"),
        ("equations mlp --format latx", "Did you mean 'latex'"),
        ("equations mlp --activations relu,sigmod,linear", "Did you mean 'sigmoid'"),
        ("equations 1-3-1 --values", "--seed"),
        ("eval xor --input 1", "1 value, but the network has 2 inputs"),
        ("eval xor --input 1,x", "'x' is not a finite number"),
        ("eval 2-1 --input 1,2", "no weight values"),
        ("diagram xor -o a.jpg", "file suffix"),
        ("diagram xor -o a.svg --highlight unit:1,3", "from 1 to 2"),
        ("diagram xor -o a.svg --theme drak", "Did you mean 'dark'"),
        ("plot boundry xor -o a.svg", "Did you mean 'boundary'"),
        ("plot buildup xor -o a.svg", "one input"),
        ("plot function mlp -o a.gif", "only the training plot"),
        ("build xor -o taken/out", "is a file"),
        ("init xor -o taken", "exists"),
        ("course -o out --lessons 27", "from 1 to 26"),
        ("backprop perceptron", "--rule perceptron"),
        ("backprop mlp --loss cross_entropy", "softmax"),
        ("train mlp --data line --rate 100", "Lower the rate"),
        ("train xor --data xor --rule perceptron", "single unit"),
        ("verify xor --against nowhere.py:f", "names no function"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, command, message):
    Path("taken").write_text("mine")
    status, out, err = cli(command)
    assert (status, out) == (2, "") and message in err and len(err.splitlines()) == 1
    assert os.listdir() == ["taken"] and Path("taken").read_text() == "mine"


def test_eval(cli):
    assert cli("eval perceptron --input 15,43") == (0, "y = 0\n", "")
    assert "(−3.1)×15 + 0.9×43 + 2.5 = −5.3" in cli("eval perceptron --input 15,43 --steps")[1]
    assert json.loads(cli("eval shallow --input -1 --json")[1]) == {"input": [-1], "output": [2.3]}
    assert cli("eval xor --data xor")[1].split() == ["0", "1", "1", "0"]


def test_eval_of_many_rows_is_exact_at_a_step(cli):
    symnet.save(symnet.Network([1, 1], ["step"], [[[0.1]]], [[-0.3]]), "step.toml")
    Path("rows.csv").write_text("x\n" + "3\n3.1\n" * 600)
    assert cli("eval step.toml --data rows.csv")[1].split() == ["0", "1"] * 600


def test_init_list_and_verify(cli):
    assert cli("init 2-3-1 -o net.toml --activations Tanh,ReLU --notation ng --seed 4")[0] == 0
    assert (
        symnet.load("net.toml").weights[0].tolist() == symnet.load("2-3-1").initialized(4).weights[0].tolist()
    )
    status, out, _ = cli("verify net.toml --json")
    assert status == 0 and json.loads(out)["ok"] and len(json.loads(out)["checks"]) == 7
    assert all(word in cli("list")[1] for word in ("mnist", "goodfellow", "softplus", "greyscale", "spirals"))


def test_verify_against_a_file(cli):
    Path("mine.py").write_text(
        "import numpy as np\nprint('loaded')\n"
        "def right(X): return np.maximum(0, X @ np.ones((2, 2)) + [0, -1]) @ [1, -2]\n"
        "def wrong(X): return np.maximum(0, X @ np.ones((2, 2))) @ [1, -2]\n"
    )
    assert cli("verify xor --against mine.py:right")[0] == 0
    status, out, _ = cli("verify xor --against mine.py:wrong")
    assert status == 1 and "a missing bias" in out and "X = [[1, 0]]" in out and "loaded" not in out


def test_train_saves_a_file_with_the_same_numbers(cli):
    status, out, _ = cli(
        "train 2-3-1 --data xor --activations tanh,linear --steps 30 -o net.toml --curve loss.svg --json"
    )
    assert status == 0 and Path("loss.svg").exists()
    assert [w.tolist() for w in symnet.load("net.toml").weights] == json.loads(out)["weights"]
    assert (
        "Epoch 4 is the first without an error: w = (1, 1) and b = 0"
        in cli("train 2-1 --activations step --data or --rule perceptron --rate 1")[1]
    )


def test_backprop_with_diagrams(cli):
    assert "∂" in cli("backprop backprop --weight 1,1,1 --diagram paths.svg")[1]
    assert "New loss" in cli("backprop backprop --steps --rate 0.5 --carry --diagram gradients.svg")[1]
    assert sorted(os.listdir()) == ["gradients.svg", "paths.svg"]


def test_a_missing_weight_is_reported_under_its_option(cli):
    status, _, err = cli("backprop backprop --weight 3,1,2")
    assert status == 2 and "--weight '3,1,2': the layer, counted after the inputs," in err
    status, _, err = cli("backprop backprop --weight 1,1")
    assert status == 2 and "LAYER,UNIT,SOURCE" in err and "paths" not in err


def modules_after(code):
    program = f"import sys\n{code}\nprint(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def modules_of(command):
    return modules_after(f"from symnet.cli import run; assert run({command.split()}) == 0")


def test_equations_load_only_what_they_need():
    """`python -X importtime -m symnet equations 1-3-3-1` shows who imports a module."""
    unneeded = {"numpy", "pydantic", "rich", "contourpy", "networkx", "typst", "jinja2", "graphviz"}
    unneeded |= {"torch", "onnx"}
    unneeded |= {"symnet.numeric", "symnet.documents.explain", "symnet.documents.lessons"}
    unneeded |= {"symnet.derive.backward", "symnet.formats.models", "symnet.formats.data"}
    loaded_in_vain = unneeded & modules_of("equations 1-3-3-1 --format latex")
    assert not loaded_in_vain


@pytest.mark.parametrize(
    "line",
    [
        "xor --values --form Matrix --shapes --format tex --notation ng",
        "xor --activations tanh,linear --highlight unit:1,1 --theme dark --format latex",
        "xor --form index --form compact",
        "xor --notation --values",
        "xor --form",
        "xor --values yes",
        "xor --net mlp",
        "xor mlp",
        "xor --max_units 3",
        "xor --return x",
        "xor --help",
    ],
)
def test_equations_read_a_line_as_typer_does(cli, line, monkeypatch):
    quickly = cli("equations", line)
    monkeypatch.setattr("symnet.cli.simple_arguments", lambda command, words: None)
    assert quickly == cli("equations", line)


@pytest.mark.parametrize(
    "line", ["mpl -o out --title A", "xor --theme dark", "xor -o", "xor -o out --seed x"]
)
def test_build_reads_a_line_as_typer_does(cli, line, monkeypatch):
    quickly = cli("build", line)
    monkeypatch.setattr("symnet.cli.simple_arguments", lambda command, words: None)
    assert quickly == cli("build", line)


def test_help_loads_no_mathematics():
    assert not {"numpy", "sympy"} & modules_of("equations --help")


def test_equations_get_numpy_when_they_need_it():
    assert "numpy" in modules_of("equations 1-3-1 --values --seed 0")


def test_postponed_numpy_is_numpy_and_later_imports_get_the_real_one():
    modules_after(
        "from symnet.cli.startup import numpy_postponed\n"
        "with numpy_postponed(): import numpy as early\n"
        "assert 'numpy' not in sys.modules\n"
        "import numpy as late\n"
        "assert type(late) is type(sys) and early.ndarray is late.ndarray"
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_help_says_what_each_option_takes(cli, command):
    status, out, _ = cli(command, "--help")
    assert status == 0 and "Options:" in out
    assert not re.search(r"<\w+>|\b(TEXT|INTEGER|FLOAT|PATH)\b", out)


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("equations xor", "--form"),
        ("equations xor", "--format"),
        ("backprop xor", "--form"),
        ("backprop xor", "--loss"),
        ("diagram xor -o a.svg", "--kind"),
        ("diagram xor -o a.svg", "--weights"),
        ("train xor --data xor", "--rule"),
        ("train xor --data xor", "--reduction"),
    ],
)
def test_help_shows_the_choices_that_are_taken(cli, command, option):
    shown = re.search(rf"{option} (\S+)", cli(command, "--help")[1])[1]
    taken = re.search(r"Choose from: (.*)\.", cli(command, option, "nonsense")[2])[1]
    assert shown.split("|") == taken.split(", ")


def test_choices_may_be_spelled_freely(cli):
    freely = cli("backprop xor --form Compact --loss Half-Squared --format tex")
    assert freely[0] == 0 and freely == cli("backprop xor --form compact --loss half_squared --format latex")


def test_a_mistyped_command_is_refused(cli):
    status, _, err = cli("equatons xor")
    assert status == 2 and "equatons" in err
