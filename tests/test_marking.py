"""Someone's code: its convention is found, right code passes, and wrong code is told where and why."""

import random
import re

import numpy as np
import pytest
from mutants import findings, is_wrong, mutants, passes, task_for
from submissions import B1, B2, HELD, NET, PLAIN, ROWS, STYLES, W1, W2, answers

import symnet
from symnet.testing import assert_matches

TASK = task_for(NET)
CLASSES = symnet.Network([3, 3, 3], ["relu", "softmax"]).initialized(2)
SOFTMAX = """
import numpy as np

def forward(X, W1, b1, W2, b2):
    E = np.exp(np.maximum(0, X @ W1 + b1) @ W2 + b2)
    return E / E.sum(axis=-1, keepdims=True)

def backward(X, y, W1, b1, W2, b2):
    H, D = np.maximum(0, X @ W1 + b1), forward(X, W1, b1, W2, b2)
    D[np.arange(len(X)), y] -= 1
    D /= len(X)
    F = D @ W2.T * (H > 0)
    return X.T @ F, F.sum(axis=0), H.T @ D, D.sum(axis=0)
"""


def told(found):
    return "\n".join(line for own in found for line in own.paragraph())


def functions(source):
    exec(source, names := {})
    return names


@pytest.mark.parametrize("name", STYLES)
def test_right_code_passes_in_its_own_convention(name, tmp_path):
    style = STYLES[name]
    found = findings(TASK, style.source, tmp_path)
    assert passes(found) and style.convention in found[1].convention, told(found)


@pytest.mark.parametrize("sizes", ["3, 5, 2", "784, 30, 10"])
def test_an_object_with_weights_of_its_own_stands_for_its_class(sizes, tmp_path):
    assert passes(findings(TASK, STYLES["class_with_own_weights"].source + f"net = MLP({sizes})", tmp_path))


def test_the_right_programs_are_right_by_finite_differences():
    source, calling = STYLES["columns_and_cache"].source, STYLES["columns_and_cache"].calling
    rng = np.random.default_rng(99)
    _, y = rng.normal(size=(1, 3)), rng.random(2)
    right, step = answers(source, calling), np.eye(1, W1.size).reshape(W1.shape) * 1e-6
    up, down = (answers(source, calling, (W1 + own, B1, W2, B2))[0] - y for own in (step, -step))
    assert right[1][0] == pytest.approx((up @ up - down @ down) / 4e-6, rel=1e-5)
    for style in STYLES.values():
        assert not is_wrong(style.source, style.calling, right)


def test_no_wrong_mutant_passes(tmp_path):
    rng = random.Random(0)
    for style in (STYLES[name] for name in ("rows", "vectors", "bias_last")):
        right = answers(style.source, style.calling)
        for mutant in mutants(style.source, lambda edits: rng.sample(edits, 3)):
            assert passes(findings(TASK, mutant, tmp_path)) != is_wrong(mutant, style.calling, right), mutant


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "1 - H ** 2",
            "1 - np.tanh(H) ** 2",
            r"in layer 1, the slope is taken at the act.*W2 and b2",
        ),
        ("P * (1 - P)", "P * (1 + P)", r"all 4 .*h \(1 \+ h\).*goes wrong in layer 2: W2 and b2"),
        ("D2.T @ H", "D2.T @ S", "the sums z are used"),
        ("D2.sum(axis=0)", "D2.sum()", r"in layer 2, .* summed over the units too.*Right: .* W1, b1 and W2"),
        ("D1.sum(axis=0)", "D1", "in layer 1, the bias gradient is not summed.*Each example alone is right"),
        ("D1.sum(axis=0)", "D1.mean(axis=0)", "b1 is divided by the number of examples"),
        ("(P - Y)", "0.1 * (P - Y)", "each of W1, b1, W2 and b2 is 0.1 times the right one"),
        ("D1.T @ X,", "D1.T @ X + W1 / 4,", "0.25 times W1 added"),
        ("np.exp(-z)", "np.exp(z)", r"in layer 2, sigmoid is computed as 1 / \(1 \+ exp\(z\)\)"),
        ("    S =", "    X, Y = X[-1:], Y[-1:]\n    S =", "only the last example"),
        ("H ** 2)", "H ** 3) / len(X)", r"\A(?!.*numbers match).*layer 1: W1 and b1"),
        ("b2 = np", "b2 = 1 + np", r"\A(?!.*numbers match).*its own b2 are not the network's"),
        ("    P =", "    kept.append(H)\n    H = kept[0]\n    P =", "state kept .* right as the first call"),
        ("    return [D1", "    W2[:] -= D2.T @ H\n    return [D1", "the call changes W2"),
        ("[D1.T @ X,", "[np.add(total, D1.T @ X, out=total),", "of W1 are added up.*first call is right"),
        ("(P - Y)", "(P - Y + np.random.rand())", r"\A(?!.*numbers match).*another answer each time"),
        ("D2 @ W2", "D3 @ W2", r"NameError at line \d+: name 'D3'"),
    ],
)
def test_wrong_code_is_told_where_and_why(old, new, words, tmp_path):
    source = (HELD + "kept, total = [], np.zeros((5, 3))\n" + ROWS).replace(old, new)
    found = findings(TASK, source, tmp_path)
    assert not passes(found) and re.search(words, told(found), re.S | re.I), told(found)


def test_gradients_that_all_went_into_one_of_two_lists_do_not_pass(tmp_path):
    source = ROWS.replace(
        "D2.T @ H], [D1.sum(axis=0), D2.sum(axis=0)]", "D1.sum(0), D2.T @ H, D2.sum(0)], []"
    )
    assert not passes(findings(TASK, HELD + source, tmp_path))


def test_returned_activations_show_the_layer_that_goes_wrong(tmp_path):
    source = STYLES["columns_and_cache"].source.replace('A1 + params["b2"]', 'A1 * params["b2"] ** 3')
    assert "first goes wrong in layer 2." in told(findings(TASK, source, tmp_path)[:1])


@pytest.mark.parametrize(
    ("error", "loss", "reduction"),
    [
        ("2 * (P - Y) * P * (1 - P)", "squared", "sum"),
        ("(P - Y) / len(X)", "binary_cross_entropy", "mean"),
        ("(P - Y) * P * (1 - P) / Y.size", "half_squared", "mean_all"),
    ],
)
def test_another_loss_is_no_bug(error, loss, reduction, tmp_path):
    source = HELD + ROWS.replace("(P - Y) * P * (1 - P)", error)
    text, gradients = told(findings(TASK, source, tmp_path)), functions(source)["gradients"]
    assert "right for another loss" in text and f"gradients of {loss}" in text and "wrong" not in text
    with pytest.raises(AssertionError, match=f"another loss.*--loss {loss} --reduction {reduction}"):
        assert_matches(NET, against_gradients=gradients)
    assert_matches(NET, against_gradients=gradients, loss=loss, reduction=reduction)
    assert_matches(NET, against_gradients=gradients, loss="any")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("", "", None),
        ("axis=-1, keepdims=True", "", "softmax sums over the whole batch"),
        (", keepdims=True", "", "Each example alone is right"),
        ("X.T @ F,", "F.T @ X,", "W1 is transposed"),
        ("X.T @ F, F.sum(axis=0), H.T @ D", "H.T @ D, F.sum(axis=0), X.T @ F", "W1 and W2 differ"),
    ],
)
def test_square_layers_and_single_examples_hide_no_mistake(old, new, words, tmp_path):
    found = findings(task_for(CLASSES, "cross_entropy", "mean"), SOFTMAX.replace(old, new), tmp_path)
    assert passes(found) if words is None else words in told(found), told(found)


@pytest.mark.parametrize(
    "source",
    [
        "def forward(X, squash): return squash(X)",
        "def forward(X, params): return X @ params['first']",
        "def forward(X): return 'done'",
        "class Net:\n  def __init__(self, config): pass\n  def forward(self, X): return X",
    ],
)
def test_what_symnet_cannot_call_or_read_is_not_held_against_the_student(source, tmp_path):
    assert findings(TASK, PLAIN + source, tmp_path)[0].verdict == "not checked"


def test_the_assertion_finds_conventions_unless_one_is_fixed():
    code = functions(STYLES["columns_and_cache"].source)
    assert_matches(NET, code["forward_prop"], against_gradients=code["backward_prop"], convention="columns")
    assert_matches(NET, against_gradients=code["backward_prop"])
    model = functions(STYLES["object_with_loss"].source)["model"]
    assert_matches(NET, model.forward, against_gradients=model.loss_and_gradients)
    for function, convention in ((code["forward_prop"], "rows"), (code["forward_prop"], "inputs-first")):
        with pytest.raises(AssertionError):
            assert_matches(NET, function, convention=convention)


def test_a_single_layer_is_given_its_arrays_themselves():
    def propagate(w, b, X, Y):
        error = 1 / (1 + np.exp(-(w.T @ X + b))) - Y
        return {"dw": X @ error.T, "db": error.sum()}, 0.5

    net = symnet.Network([2, 1], ["sigmoid"]).initialized(1)
    assert_matches(net, against_gradients=propagate, loss="binary_cross_entropy")


def test_other_kinds_of_layer_are_checked_array_by_array():
    layers = [symnet.Conv(2, kernel=2, activation="tanh"), symnet.Flatten(), symnet.Dense(1, bias=False)]
    net = symnet.sequential((1, 4), layers).initialized(1)
    (kernel, _, dense), (bias, *_) = net.weights, net.biases

    def gradients(X, Y, slip=1):
        windows = np.stack([X[:, 0, :-1], X[:, 0, 1:]], axis=-1)
        H = np.tanh(np.einsum("npk,ck->ncp", windows, kernel[:, 0]) + bias[:, None])
        E = H.reshape(len(X), -1) @ dense.T - Y
        D = (E @ dense).reshape(H.shape) * (1 - H**2)
        weights = [np.einsum("ncp,npk->ck", D, windows)[:, None], None, E.T @ H.reshape(len(X), -1)]
        return weights, [slip * D.sum(axis=(0, 2)), None, None]

    assert_matches(net, against_gradients=gradients)
    with pytest.raises(AssertionError, match=r"(?s)layer 1: b1.*of W1 and W3.*b1 has the wrong sign"):
        assert_matches(net, against_gradients=lambda X, Y: gradients(X, Y, -1))
