"""The lesson on residual networks, and builds of networks that are no chains of dense layers."""

import subprocess
import sys

import lectures
import numpy as np
import pytest

import symnet
from symnet import (
    Attention,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    Flatten,
    Graph,
    LayerNorm,
    MaxPool,
    MeanPool,
    Readout,
    SymnetError,
    sequential,
)
from symnet.checking import residual
from symnet.documents.layers_script import script_files
from symnet.model.losses import LOSSES

SKIPPING = [Dense(2, activation="tanh"), BatchNorm(), Dropout(0.5), Dense(2, skip=1), Dense(1)]
SCRIPTED = {
    "image": sequential(
        (2, 7, 6),
        [
            Conv(2, kernel=(3, 2), stride=(2, 1), padding=1, dilation=(1, 2), activation="gelu"),
            BatchNorm(running_mean=[1, 2], running_variance=[3, 4]),
            MaxPool(2, stride=1, padding=1),
            MeanPool(3, stride=2, padding=1, ceil=True, count_padding=False),
            Dropout(),
            Flatten(),
            Dense(3),
        ],
    ),
    "tokens": sequential(
        (3, 4),
        [
            Attention(heads=2, causal=True, output=True, skip=0),
            LayerNorm(),
            Graph(4, edges=[[1, 2], [2, 3]], aggregation="kipf", root=True, activation="tanh", skip_after=2),
            Readout("max"),
            Dense(3),
        ],
    ),
}


def run(folder):
    return subprocess.run([sys.executable, folder / "verify.py"], capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    x = np.random.default_rng(0).normal(size=(6, 2)).round(1)
    net = sequential(2, SKIPPING).initialized(0)
    return symnet.build(net, tmp_path_factory.mktemp("build"), "nielsen", data=(x, x[:, 0] * x[:, 1]))


def test_a_build_goes_from_the_whole_to_the_backward_pass(built):
    notes = (built.folder / "notes.tex").read_text(encoding="utf-8")
    keys = ("architecture", "data", "residual", "forward", "backward")
    places = [notes.index(rf"\label{{sec:{key}}}") for key in keys]
    assert places == sorted(places)
    assert lectures.too_early(built.folder) == {}


def test_most_of_at_most_thirty_slides_have_a_picture(built):
    slides = lectures.slides((built.folder / "handout.tex").read_text(encoding="utf-8"))
    assert len(slides) + 2 <= 30
    assert sum("includegraphics" in slide for slide in slides) >= 0.6 * len(slides)
    assert any("In training, layer 3 drops" in slide for slide in slides)


def test_it_writes_the_forms_that_exist_and_no_page(built):
    forms = {path.stem for path in (built.folder / "equations").iterdir()}
    assert forms == {"scalar", "index", "matrix", "compact", "backprop"}
    assert not (built.folder / "page.html").exists()
    assert any("page.html was not written" in note for note in built.notes)
    assert run(built.folder).returncode == 0


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [("image", "constant_values=-np.inf", "constant_values=9"), ("tokens", "q @ k.T", "k @ q.T")],
)
def test_the_script_agrees_for_every_kind_and_notices_a_fault(name, right, wrong, tmp_path):
    for file, data in script_files(SCRIPTED[name], 0, None, LOSSES["cross_entropy"]).items():
        (tmp_path / file).write_bytes(data)
    done = run(tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "finite differences" in done.stdout
    script = tmp_path / "verify.py"
    script.write_text(script.read_text(encoding="utf-8").replace(right, wrong), encoding="utf-8")
    assert run(tmp_path).stdout.startswith("MISMATCH")


def test_a_network_too_large_to_compute_is_sent_to_shapes(tmp_path):
    with pytest.raises(SymnetError, match="symnet shapes"):
        symnet.build(sequential((3, 224, 224), [Conv(64, kernel=3)]), tmp_path)


def test_blocks_unravel_into_binomially_many_paths():
    net = sequential(1, [Dense(1, skip=k) for k in range(4)])
    assert residual.path_count(net).value == 16
    assert np.bincount([len(path) for path in residual.paths(net, 16)]).tolist() == [1, 4, 6, 4, 1]


def test_the_lesson_on_residual_networks_stands_alone(tmp_path):
    symnet.course(tmp_path, lessons="residual")
    handout = (tmp_path / "handout.tex").read_text(encoding="utf-8")
    assert "3 blocks unravels into 8 paths" in handout
    assert lectures.too_early(tmp_path) == {}
