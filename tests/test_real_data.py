"""Training as it is done on real files: scaled, validated, stopped early, interrupted, and reported."""

import csv
import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import plain_output

import symnet
from symnet import Conv, Dense, Flatten, Network, SymnetError, SymnetWarning
from symnet.numeric.descent import Descent

RNG = np.random.default_rng(0)
AREA, ROOMS = RNG.uniform(800, 4000, 40), RNG.integers(1, 6, 40)
HOUSES, PRICES = np.column_stack([AREA, ROOMS]), 130 * AREA + 9000 * ROOMS + RNG.normal(5e4, 1e4, 40)
TANH = Network([2, 6, 1], "tanh,linear")


def test_the_saved_network_is_the_one_trained_on_scaled_columns():
    scaled = (HOUSES - HOUSES.mean(0)) / HOUSES.std(0)
    by_hand = symnet.train(TANH, scaled, (PRICES - PRICES.mean()) / PRICES.std(), reduction="mean").network
    with warnings.catch_warnings(action="error"):
        run = symnet.train(TANH, HOUSES, PRICES, reduction="mean", standardize=True)
    outputs = plain_output(run.network, HOUSES)[:, 0]
    assert_allclose(outputs, plain_output(by_hand, scaled)[:, 0] * PRICES.std() + PRICES.mean())
    assert (
        run.rms_error == pytest.approx(np.sqrt(np.mean((outputs - PRICES) ** 2))) and run.rms_error < 15_000
    )
    assert run.accuracy is None and f"an RMS error of {run.rms_error:.0f}"[:17] in run.text()


def test_trained_weights_go_on_and_drawn_ones_are_for_the_scaled_columns():
    settings = {"reduction": "mean", "standardize": True, "steps": 200}
    first = symnet.train(TANH, HOUSES, PRICES, **settings)
    assert symnet.train(first.network, HOUSES, PRICES, **settings).losses[0] == pytest.approx(
        first.losses[-1]
    )
    assert_allclose(symnet.train(TANH.initialized(0), HOUSES, PRICES, **settings).losses, first.losses)


def test_constant_columns_and_missing_biases_are_scaled_too():
    x = np.column_stack([AREA, np.zeros(40), np.full(40, 7)])
    for net in (Network([3, 1]), Network([3, 1], biases=False)):
        run = symnet.train(net, x, 3 * AREA + 70, reduction="mean", standardize=True, rate=0.3)
        assert run.rms_error < 1e-3


@pytest.mark.parametrize("padding", [0, [[0, 1]]])
def test_a_convolution_takes_up_a_scale_for_each_channel(padding):
    x = np.random.default_rng(2).normal([[500], [-3]], [[100], [0.1]], (40, 2, 5))
    net = symnet.sequential((2, 5), [Conv(2, 2, padding=padding, activation="tanh"), Flatten(), Dense(1)])
    centred = x if padding else x - x.mean(axis=(0, 2), keepdims=True)
    scaled, y = centred / np.sqrt((centred**2).mean(axis=(0, 2), keepdims=True)), np.arange(40) % 2
    ours = symnet.train(net, x, y, standardize=True, reduction="mean", steps=5).network
    by_hand = symnet.train(net, scaled, y, reduction="mean", steps=5).network
    assert_allclose(symnet.lambdify(ours)(x), symnet.lambdify(by_hand)(scaled))


def test_what_cannot_keep_the_scale_is_refused():
    net = symnet.sequential(2, [Dense(2, skip=0), Dense(1)])
    with pytest.raises(SymnetError, match="Begin the network with a batch_norm layer"):
        symnet.train(net, HOUSES, PRICES, standardize=True)


def test_a_result_with_one_class_is_said_so():
    net = Network([1, 1], weights=[[[0.1]]], biases=[[0]])
    with pytest.warns(SymnetWarning, match="every example in the same class"):
        symnet.train(net, [[0], [1]], [0, 1], steps=100, rate=1e-4)


def test_a_constant_result_names_its_remedy():
    with pytest.warns(SymnetWarning) as caught:
        symnet.train(TANH, HOUSES, PRICES, reduction="mean", steps=50)
    messages = [str(warning.message) for warning in caught]
    assert (
        "input 1 reaches" in messages[0] and "is constant" in messages[-1] and "--standardize" in messages[-1]
    )
    dead = Network([2, 2, 1], weights=[[[-1, -1], [-1, -1]], [[1, 1]]], biases=[[-1, -1], [0]])
    with pytest.warns(SymnetWarning, match="is constant.*--init he"):
        symnet.train(dead, *symnet.dataset("xor"))
    with pytest.warns(SymnetWarning, match="no input exceeds"):
        symnet.train(TANH, HOUSES / 1e6, PRICES / 1e6, steps=0)


def test_divergence_advises_scaling_only_where_it_is_not_done():
    for standardize in (False, True):
        with pytest.raises(SymnetError, match="diverged") as caught, warnings.catch_warnings(action="ignore"):
            symnet.train(Network([1, 1]), [100, 300, 700], [1, 2, 5], rate=9, standardize=standardize)
        assert ("--standardize" in str(caught.value)) != standardize


def test_held_out_rows_have_no_say_in_the_weights():
    def trained(prices, seed=0):
        settings = {"reduction": "mean", "standardize": True, "validation": 0.25, "steps": 2, "seed": seed}
        return symnet.train(Network([2, 1]), HOUSES, prices, **settings)

    run = trained(PRICES)
    held = [n for n in range(40) if trained(PRICES + 1e4 * (np.arange(40) == n)).network == run.network]
    misses = plain_output(run.network, HOUSES[held])[:, 0] - PRICES[held]
    assert len(held) == 10 and run.validation_rms_error == pytest.approx(np.sqrt(np.mean(misses**2)))
    assert len(run.validation_losses) == 3 and run.training_losses[-1] == pytest.approx(run.losses[-1])
    assert trained(PRICES, seed=1).validation_rms_error != run.validation_rms_error


def test_early_stopping_goes_back_to_the_best_epoch():
    x, y = np.random.default_rng(1).normal(size=(2, 30, 1))
    settings = {"optimizer": "adam", "rate": 0.02, "validation": 0.4, "batch_size": 6}
    run = symnet.train(Network([1, 30, 1]), x, x + y, epochs=500, patience=10, **settings)
    assert run.best_epoch == run.validation_losses.argmin() == len(run.validation_losses) - 11
    assert (
        run.network == symnet.train(Network([1, 30, 1]), x, x + y, epochs=run.best_epoch, **settings).network
    )
    assert "best" in symnet.plot("loss", run).svg()


def test_ctrl_c_keeps_the_weights_reached(cli, monkeypatch):
    expected = symnet.train(Network([2, 3, 1]), *symnet.dataset("xor"), steps=7).network
    steps = Descent.steps

    def interrupted(self, total):
        for step in steps(self, total):
            if step == 7:
                raise KeyboardInterrupt
            yield step

    monkeypatch.setattr(Descent, "steps", interrupted)
    status, out, err = cli("train 2-3-1 --data xor -o net.toml")
    assert status == 130 and "After 7 steps" in out and "interrupted" in err
    assert symnet.load("net.toml") == expected


@pytest.mark.parametrize(("name", "sizes"), [("wine", "13-8-3"), ("digits", "64-32-10")])
def test_scikit_learns_data_trains_from_one_command(cli, name, sizes):
    data = getattr(pytest.importorskip("sklearn.datasets"), f"load_{name}")()
    labels = [str(data.target_names[n]) for n in data.target]
    with Path("data.csv").open("w", newline="") as file:
        rows = ([label, *row] for label, row in zip(labels, data.data.tolist(), strict=True))
        csv.writer(file).writerows([["kind", *data.feature_names], *rows])
    options = "--standardize --validation 0.25 --optimizer adam --loss cross_entropy --rate 0.01 --steps 150"
    status, out, _ = cli(f"train {sizes} --data data.csv --target-column kind {options} --json -o net.toml")
    report = json.loads(out)
    assert status == 0 and report["accuracy"] > 0.99 and report["validation_accuracy"] > 0.93
    predicted = plain_output(symnet.load("net.toml"), data.data).argmax(axis=1)
    overall = 0.75 * report["accuracy"] + 0.25 * report["validation_accuracy"]
    assert (predicted == data.target).mean() == pytest.approx(overall, abs=1e-3)


def test_eval_names_the_classes_as_text(cli):
    Path("pets.csv").write_text('size,pet\n-2,=cat\n-1,=cat\n1,"dog, big"\n2,"dog, big"\n')
    for sizes, last in (("1-2", "softmax"), ("1-1", "sigmoid")):
        assert (
            "4 of 4 right (100%)"
            in cli(f"train {sizes} --activations {last} --data pets.csv -o n.toml --force")[1]
        )
        rows = list(csv.reader(cli("eval n.toml --data pets.csv")[1].splitlines()))
        assert [row[-1] for row in rows] == ["'=cat", "'=cat", "dog, big", "dog, big"]
        assert json.loads(cli("eval n.toml --data pets.csv --json")[1])["class"][::3] == ["=cat", "dog, big"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--validation 25", "'25' is no share"),
        ("--validation 0.01", "leaves none to validate on"),
        ("--patience 3", "Add a validation share"),
        ("--standardize --fixed-biases", "cannot be fixed"),
        ("--init kaiming", "unknown init"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    status, _, err = cli(f"train 2-1 --data xor {options}")
    assert status == 2 and message in err
