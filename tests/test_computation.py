"""The computational graph. Expected numbers are worked by hand, or by the complex step in plain Python."""

import cmath
import re

import pytest
from support import pdf_text

import symnet
from symnet import Network, SymnetError, SymnetWarning, load
from symnet.derive import computation
from symnet.formats.words import wording
from symnet.model.errors import CheckFailed

UNIT = Network([2, 1], ["sigmoid"], [[[2, -1]]], [[-2]])
HIDDEN = Network(
    [2, 2, 1], ["tanh", "sigmoid"], [[[0.5, -1], [2, 0.25]], [[1.5, -0.5]]], [[0.1, -0.3], [0.2]]
)


def graph(net=UNIT, **options):
    return symnet.diagram(net, "computation", **options)


def at_example(**options):
    return graph(input=[3, 4], target=1, **options)


def labels(figure):
    """What each wire says, by the name of its start."""
    edges = re.findall(r'^\s*"?([\w-]+)"? -> "?([\w-]+)"? \[label=<(.*)>', figure.dot(), re.M)
    return {
        f"{tail} {head}" if tail.endswith("fork") else tail: re.findall(r">([^<]+)</font>", label)
        for tail, head, label in edges
    }


def numbers(figure):
    return {
        name: [float(text.rpartition("=")[2].replace("−", "-")) for text in texts]
        for name, texts in labels(figure).items()
    }


@pytest.mark.parametrize("notation", ["prince", "udacity", "d2l"])  # Udacity's error term has the other sign
def test_a_unit_by_hand(notation):
    wires = numbers(at_example(notation=notation))
    products = {tuple(wires.pop(name)) for name in ("product1", "product2")}
    assert products == {(6, -0.125), (-4, -0.125)}
    assert wires == {
        "weight1": [2, -0.375],
        "unit1": [3, -0.25],
        "weight2": [-1, -0.5],
        "unit2": [4, 0.125],
        "bias1": [-2, -0.125],
        "sum1": [0, -0.125],
        "activation1": [0.5, -0.5],
        "target1": [1],
        "loss1": [0.125, 1],
    }


def hidden_loss(nudged=None):
    values = {}

    def wire(name, value):
        values[name] = value.real
        return value + 1e-30j * (name == nudged)

    def unit(n, sources, weights, bias):
        total = wire(f"bias{n}", bias)
        for k, source, weight in zip((2 * n - 1, 2 * n), sources, weights, strict=True):
            total += wire(f"product{k}", wire(f"weight{k}", weight) * source)
        return wire(f"sum{n}", total)

    x1, x2 = wire("unit1", 1), wire("unit2", -2)
    h = []
    for n, weights, bias in ((1, [0.5, -1], 0.1), (2, [2, 0.25], -0.3)):
        sources = wire(f"unit1-fork product{2 * n - 1}", x1), wire(f"unit2-fork product{2 * n}", x2)
        h.append(wire(f"activation{n}", cmath.tanh(unit(n, sources, weights, bias))))
    y = wire("activation3", 1 / (1 + cmath.exp(-unit(3, h, [1.5, -0.5], 0.2))))
    return wire("loss1", -cmath.log(1 - y)), values


def test_every_wire_of_a_hidden_layer():
    with pytest.warns(SymnetWarning, match="--weights matrices"):
        figure = graph(HIDDEN, input=[1, -2], target=0, loss="binary_cross_entropy", digits=9)
    wires = numbers(figure)
    assert wires.pop("target1") == [0]
    expected = {name: [value, hidden_loss(name)[0].imag * 1e30] for name, value in hidden_loss()[1].items()}
    assert wires == {name: pytest.approx(pair, abs=1e-9) for name, pair in expected.items()}


def test_a_relu_on_its_corner_passes_nothing_back():
    net = Network([1, 1, 1], ["relu", "linear"], [[[2]], [[3]]], [[-2], [1]])
    wires = numbers(graph(net, input=1, target=3))
    assert (wires["activation1"], wires["sum1"], wires["weight1"]) == ([0, -6], [0, 0], [2, 0])


@pytest.mark.parametrize("operation", ["sum", "product", "loss", "branch"])
def test_a_wrong_local_rule_is_caught(operation, planting):
    right = computation._slope
    planting.setattr(
        computation, "_slope", lambda user, *rest: right(user, *rest) * (1 + (user.operation == operation))
    )
    with pytest.raises(CheckFailed, match="slope of the loss"):
        graph(HIDDEN, input=[1, -2], target=0)


def test_an_error_term_of_the_other_sign_is_caught(planting):
    planting.setattr(computation, "_worked", lambda q, sheet, _: sheet.values[computation.derivative_of(q)])
    with pytest.raises(CheckFailed, match="slope of the loss"):
        at_example(notation="udacity")


def test_symbols_without_an_example():
    wires = labels(graph(notation="udacity"))
    assert wires["sum1"] == ["h₁", "∂E/∂h₁"] and wires["product1"][1] == "∂E/∂h₁"
    with pytest.warns(SymnetWarning, match="--seed"):
        assert labels(graph(Network([2, 1]), input=[1, 2], target=1))["weight1"][0] == "w₁"


def test_a_larger_network_has_whole_layers_and_its_loss():
    wires = labels(graph(load("backprop"), notation="nielsen", digits=6))
    assert wires["weight2"] == ["w³", "∂C/∂w³"] and "product3" not in wires
    assert wires["loss1"] == ["C = 0.298371", "1"]  # as Mazur has it


def test_reveal_goes_forward_and_then_back(tmp_path):
    figure = at_example()
    pages = pdf_text(figure.save(tmp_path / "steps.pdf", reveal=True))
    assert pages.count("0.375") == 1 and pages.count("derivative") == 10
    steps = dict(re.findall(r"\\only<(\d+)->\{\\node\[(value|gradient)", figure.tikz(reveal=True)))
    assert steps == {str(n): "value" if n <= 5 else "gradient" for n in range(2, 11)}
    assert set(re.findall(r"\\only<\d+->\{\\node\[(\w+)", figure.tikz(reveal="backward"))) == {"gradient"}
    with pytest.raises(SymnetError, match="by operation"):
        figure.tikz(reveal="unit")


def test_width_and_decimal_comma():
    svg = graph(load("mlp"), width="10cm").svg(transparent=True)
    assert float(re.search(r'width="([\d.]+)pt"', svg)[1]) == pytest.approx(283.46, abs=0.1)
    with wording(None, decimal_comma=True):
        assert "0{,}375" in at_example().tikz()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("2-1 --highlight unit:1,1", "--highlight does not apply"),
        ("2-1 --direction up", "--direction up does not apply"),
        ("2-1 --no-biases", "--no-biases does not apply"),
        ("2-1 --seed 0 --input 1,2", "Give both an input and a target"),
        ("2-1 --width 3cm", r"it needs [\d.]+cm"),
        ("perceptron", "Use sigmoid"),
        ("backprop --weights values", "whole layers"),
        ("-".join("2" * 14), "the most is 12"),
    ],
)
def test_what_cannot_be_drawn_is_refused(arguments, remedy, cli):
    status, _, err = cli(f"diagram {arguments} --kind computation -o graph.svg")
    assert status == 2 and re.search(remedy, " ".join(err.split()))


def test_a_skip_is_refused():
    net = symnet.sequential(2, [symnet.Dense(2), symnet.Dense(2, skip=1), symnet.Dense(1)])
    with pytest.raises(SymnetError, match=r"skip connection\. Use the kind 'network'"):
        graph(net)
