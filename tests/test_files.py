"""Network files and data files."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES, HOSTILE, ROOT, random_network

import symnet
from symnet import Conv, Dense, Flatten, Network, SymnetError, load, sequential
from symnet.formats.data import Request, read_data
from symnet.model.kinds import KINDS, LayerKind, Shapes

pytestmark = pytest.mark.filterwarnings("ignore:.*taken by position")
STORED = ROOT / "tests" / "stored" / "format-1"


@given(st.integers(0, 10**6))
def test_saving_and_loading_gives_the_same_network(tmp_path_factory, seed):
    net, path = random_network(seed), tmp_path_factory.mktemp("saved") / "net.toml"
    symnet.save(net, path)
    assert load(path) == net


@pytest.mark.parametrize("name", [*EXAMPLES, "1-3-1"])
def test_examples_survive_saving(name, tmp_path):
    symnet.save(load(name), tmp_path / "net.toml")
    assert load(tmp_path / "net.toml") == load(name)


def test_fractions_settings_and_text_survive_saving(tmp_path):
    net = Network(
        [1, 1],
        [{"name": "elu", "alpha": "1/3"}],
        [[["1/6"]]],
        [[1e22]],
        title=HOSTILE + "\\ é 猫",
        input_names=["a\tb"],
    )
    symnet.save(net, tmp_path / "net.toml")
    assert load(tmp_path / "net.toml") == net


def test_a_custom_activation_cannot_be_saved(tmp_path):
    with pytest.raises(SymnetError, match="cannot be saved"):
        symnet.save(Network([1, 1], [symnet.Activation("sine", sympy.sin)]), tmp_path / "net.toml")
    assert not list(tmp_path.iterdir())


def test_stored_format_1_files_open_whole(tmp_path):
    net = load(STORED / "network.toml")
    assert (net.title, net.input_names, net.output_names) == ("Stored", ("age", "height"), ("score",))
    assert (net.example.tolist(), net.target.tolist(), net.exact_weight(1, 1, 2), net.biases[1]) == (
        [1, 2],
        [3],
        Fraction(1, 6),
        None,
    )
    assert net.activations[0] == symnet.Activation("elu", alpha=0.5)
    assert symnet.equations(net).text().splitlines()[0] == " s₁⁽¹⁾ = c₁⁽¹⁾ + u₁ v₁₁⁽¹⁾ + u₂ v₂₁⁽¹⁾"
    assert "102030" in symnet.diagram(net, theme=STORED / "theme.toml").svg()
    assert symnet.render(STORED / "template.md", net).startswith("# Stored (2-2-1)\n\n$$")


def test_a_stored_file_with_kinds_opens_whole_and_survives_saving(tmp_path):
    net = load(STORED.parent / "format-2" / "kinds.toml")
    first = [[[1, 0, -1], [0, "1/3", 0]], [[0, 0, 0], [1, 1, 1]]]
    layers = [
        Conv(2, 3, padding=1, activation="relu", skip=0, weights=first, bias=[0.5, 0]),
        Conv(1, 2, stride=2, dilation=2, dtype="float32", weights=[[[0.1, 1], [2, -1]]], bias=False),
        Flatten(),
        Dense(2, activation="relu", skip_after=3, weights=[[1, -1], [0, 2]], bias=[0, -1]),
        Dense(1, weights=[[1, 1]], bias=[0]),
    ]
    example = [1, 2, 3, 4, 5, 0, "1/3", 0, -1, 0]
    assert net == sequential((2, 5), layers, title="Stored kinds", example=example)
    assert reloaded(net, tmp_path) == net


def reloaded(net, folder):
    symnet.save(net, folder / "net.toml")
    return load(folder / "net.toml")


@pytest.mark.parametrize(
    ("inputs", "layers", "version"),
    [
        (2, [Dense(2), Dense(1, bias=[0.1], dtype="float32")], 1),
        (2, [Dense(2, skip=0), Dense(2, activation="relu", skip=1, skip_after=0)], 2),
        ((2, 3, 4), [Flatten(activation="softmax")], 2),
        ((1, 4), [Conv(2, 3, bias=False), Flatten(), Dense(1)], 2),
        ((1, 4), [Conv(1, 1, weights=[[[0.1]]], bias=[0.2], dtype="float32"), Flatten()], 2),
    ],
)
def test_a_network_is_saved_in_the_lowest_format_that_holds_it(inputs, layers, version, tmp_path):
    net = sequential(inputs, layers)
    for own in (net, net.initialized(1)):
        assert reloaded(own, tmp_path) == own
        assert f"\nformat = {version}\n" in (tmp_path / "net.toml").read_text()


def test_a_kind_from_outside_the_package_is_saved_and_loaded(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "gain", None)  # so that the kind is forgotten afterwards

    @dataclass(frozen=True)
    class Gain(LayerKind):
        name = "gain"
        order: tuple
        floor: float = 0.5
        signed: bool = True

        def shapes(self, source):
            return Shapes(units=source, weights=source)

    net = sequential(2, [Gain(((1, 2), (2, 1)), 1.0, False, weights=["1/3", 2], skip=0), Dense(1)])
    assert reloaded(net, tmp_path) == net
    with pytest.raises(SymnetError, match=r"layer 1, order: .*cannot be saved"):
        reloaded(sequential(2, [Gain(print)]), tmp_path)


LAYER = "inputs = 2\n[[layer]]\n"
CONV = "format = 2\ninputs = [2, 5]\n[[layer]]\nkind = 'conv'\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 3\nnew_key = 1", "format 3.*Upgrade"),
        ("class_names = ['a', 'b']\n" + LAYER + "units = 1", "Write format = 2"),
        ("format = 2\nclass_names = ['a', 'A']\n" + LAYER + "units = 1", "its own label"),
        ('format = "1"', "Write format = 1"),
        ('format = "2"', "Write format = 2"),
        ("input = 2", "Did you mean 'inputs'"),
        ("inputs = 2", r"\[\[layer\]\]"),
        (LAYER + "unit = 2", "layer 1: unknown key 'unit'. Did you mean 'units'"),
        (LAYER + "units = 0", "layer 1: units is 0"),
        (LAYER + "units = 1\ntitle = 'x'", "above the first"),
        (LAYER + "weights = [[1, nan]]", "row 1, column 2"),
        (LAYER + "weights = [[1, 1/6]]", "fractions in quotes"),
        (
            LAYER + "weights = [[1], [2]]\nbias = [0]",
            "layer 1: weights are 2×1, but 1 unit fed by 2 needs 1×2",
        ),
        ("notation = 'nielson'\n" + LAYER + "units = 1", "Did you mean 'nielsen'"),
        ("inputs = [1, 4]\n[[layer]]\nunits = 1", "a shape is no value of format 1. Write format = 2"),
        (LAYER + "kind = 'dense'\nunits = 1", "layer 1: kind is no key of format 1. Write format = 2"),
        (LAYER + "units = 2\nskip-after = 0", "skip_after is no key of format 1. Write format = 2"),
        (LAYER + "kernel = 2", "kernel is no key of format 1. Write format = 2"),
        ("format = 2\n" + LAYER + "kernel = 2", 'a dense layer has no kernel.*kind = "conv"'),
        ("format = 2\n" + LAYER + "kind = 'conv1d'", "Did you mean 'conv'"),
        ("format = 2\n" + LAYER + "units = 3\nskip = 0", "layer 1: .*inputs are 2, and this layer is 3"),
        ("format = 2\n" + LAYER + "units = 2\nskip = 1", "layer 1: skip, an earlier layer"),
        (CONV + "channels = 1", "layer 1: the key kernel is missing. Give kernel, or weights"),
        (CONV + "weights = [[[1, 2]]]", "layer 1: weights are 1×1×2, .*fed by 2×5, needs 1×2×2"),
        (CONV + "weights = [[[1, 2], [3]]]", "differ in length"),
        (CONV + "channels = 1\nkernel = 6", "layer 1: the kernel covers 2×6, but the layer is fed 2×5"),
        (CONV + "channels = 1\nkernel = 2\n[[layer]]\nunits = 1", "layer 2: .*fed 1×4. Put a flatten"),
        (CONV + "channels = 1\nkernel = [2, 2]", "layer 1: .*fed 2×5, which has 1 direction"),
        (CONV.replace("2, 5", "1, 5, 5, 5") + "channels = 1\nkernel = 2", "layer 1: .*1×5×5×5"),
    ],
)
def test_bad_network_files(text, message, tmp_path):
    (path := tmp_path / "net.toml").write_text(text)
    with pytest.raises(SymnetError, match=rf"net\.toml.*{message}"):
        load(path)


def test_letter_case_and_windows_line_ends(tmp_path):
    (path := tmp_path / "net.toml").write_bytes(
        b'\xef\xbb\xbfInputs = 2\r\n[[Layer]]\r\nUnits = 1\r\nActivation = "ReLU"\r\n'
    )
    assert load(path) == Network([2, 1], ["relu"])


def read(text, tmp_path, net=None, columns=()):
    (path := tmp_path / "data.csv").write_bytes(text.encode())
    found = read_data(
        path, net or Network([2, 1], input_names=["weight", "length"]), Request(columns=columns)
    )
    return [[*x, *y] for x, y in zip(found.x.floats.tolist(), found.y.floats.tolist(), strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,0\n3,4.25,1",
        "\ufeffweight,length,class\r\n1.5,-2,0\r\n3,4.25,1\r\n",
        "weight;length;class\n1,5;-2;0\n3;4,25;1\n;;\n",
        "sep=;\nweight;length;class\n1.5;-2;0\n3;4.25;1\n",
        "weight\tlength\tclass\n1.5\t−2\tFALSE\n\n3\t4.25\tTRUE\n",
        "Pets, 2024 survey\n\n,,\nweight,length,class,\n1.5,-2,0,\n3,4.25,1,\n",
        'Pets\n"weight", "length", "class"\n"1,5", "-2", "0"\n"3", "4,25", "1"\n',
        "Class,LENGTH,Weight\n0,-2,1.5\n1,4.25,3\n",
        ",weight,length,class\n0,1.5,-2,0\n1,3,4.25,1\n",
        "a,b,pet\n3/2,-2,cat\n3,4.25,Dog\n",
        "# made by hand\n1.5  -2  0\n3  4.25  1\n",
    ],
)
def test_data_as_people_save_it(text, tmp_path):
    assert read(text, tmp_path) == [[1.5, -2, 0], [3, 4.25, 1]]


def test_picking_columns(tmp_path):
    assert read("name,b,a,t\nTom,1,2,0\nRex,3,4,1\n", tmp_path, columns=["A", "b", "t"]) == [
        [2, 1, 0],
        [4, 3, 1],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("1,2\n3,4", "2 columns"),
        ("1,2,3,0\n3,4,5,1", "4 columns"),
        ("a,b,c\n1,,0\n3,4,1", "line 2, column 2: the cell is empty"),
        ("1,2x,0\n3,4,1", "line 1, column 2: '2x'"),
        ("a,b,c\nNA,NA,NA\n3,4,1", "line 2"),
        ("1,2,0\n3,nan,1", "line 2, column 2"),
        ("1.234;2;0\n3;4;1", "decimals or thousands"),
        ('"1,234",2,0\n3,4,1', "decimals or thousands"),
        ("1,5;2.5;0\n3;4;1", "also has decimal points"),
        ("a,b,c\n1,2,0\n3,4,1\nTotal,6,1", "line 4"),
        ("1,2,cat\n3,4,dog\n5,6,dgo", "Check the spelling"),
    ],
)
def test_ambiguous_or_broken_data_is_refused(text, message, tmp_path):
    with pytest.raises(SymnetError, match=message):
        read(text, tmp_path)


def test_float32_prints_short_and_computes_as_stored(tmp_path):
    net = symnet.load(STORED / "float32.toml")
    assert net.weights[0].tolist() == np.float32([[0.1, -2.7]]).tolist() and net.weights[1][0, 0] == 0.1
    assert symnet.equations(net, values=True).text().splitlines()[0] == "h₁ = a[0.3 + 0.1 x₁ − 2.7 x₂]"
    assert symnet.lambdify(net)([1, 0])[0] == 0.1 * (float(np.float32(0.1)) + float(np.float32(0.3)))
    assert "W1 = np.float32([[0.1], [-2.7]])" in symnet.listing(net) and symnet.verify(net).ok
    awkward = np.float32([[7.038531e-26, 3.4028235e38, 1e-45, *np.random.default_rng(0).normal(size=50)]])
    for own in (net, Network([53, 1], weights=[awkward], biases=False, dtype="float32")):
        symnet.save(own, tmp_path / "net.toml")
        assert symnet.load(tmp_path / "net.toml") == own
    assert "3.4028235e+38" in (tmp_path / "net.toml").read_text()
    with pytest.raises(SymnetError, match="too large for float32"):
        Network([1, 1], weights=[[[1e39]]], dtype="float32")


@pytest.mark.parametrize("name", ["net.onnx", "net.json", "net"])
def test_a_network_is_never_saved_under_the_suffix_of_another_format(tmp_path, name):
    with pytest.raises(symnet.SymnetError, match=r"ends in \.toml"):
        symnet.save(symnet.load("xor"), tmp_path / name)
    assert not list(tmp_path.iterdir())
