"""A lecturer's own words, decimal commas, and formulas with numbers in them."""

import re
import shutil
import warnings
from pathlib import Path
from xml.etree import ElementTree

import pytest
import sympy
from made_up import WORDS, leaks, made_up
from support import ROOT, pdf_text, pdflatex

import symnet
from symnet import Activation, Network, SymnetError, SymnetWarning, load
from symnet.formats.words import entry_for, phrase, wording


def written(folder, text, name="sheets.toml"):
    (folder / "words").mkdir(parents=True, exist_ok=True)
    (folder / "words" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def moodle_texts(folder):
    return [own.text or "" for own in ElementTree.parse(folder / "moodle.xml").iter("text")]


def test_leaks_are_found():
    assert leaks(r"\section{Shäpés} $\text{if } \mathrm{ReLU}$ <em>the</em> nét % a comment") == ["if", "the"]


@pytest.mark.parametrize(
    "net",
    [
        Network([1, 2, 1]),
        Network([2, 1], ["step"]),
        Network([2, 2, 2], ["tanh", "softmax"], biases=[False, True]),
    ],
    ids=["relu", "step", "softmax"],
)
def test_no_english_is_left_in_sheets(net, tmp_path):
    symnet.exercises(net, out := tmp_path / "out", templates=made_up(tmp_path))
    for text in (pdf_text(out / "solutions-001.pdf"), *(path.read_text() for path in out.glob("*.tex"))):
        assert leaks(text) == []
    assert leaks("\n".join(moodle_texts(out)).replace("$course$", "")) == []
    assert (out / "answers.csv").read_text().isascii()


def test_no_english_is_left_in_results(tmp_path):
    unit, (x, y) = load("perceptron"), symnet.dataset("xor")
    both = Activation("tanh2", lambda z: sympy.Piecewise((z, (z > 0) & (z < 1)), (1, z >= 1), (0, True)))
    with wording(made_up(tmp_path)):
        results = [
            *(symnet.boundary(Network([n, 1], ["step"])) for n in (1, 2, 3)),
            symnet.boundary(Network([3, 1], ["step"], [[[1, 0, 0]]], [[1]])),
            symnet.separable(x, y),
            symnet.separable(*symnet.dataset("or")),
            symnet.least_squares(x, y),
            symnet.train(unit, x, y, rule="perceptron", epochs=9),
            symnet.train(Network([2, 1]), x, y, steps=1),
            symnet.collapse(load("xor")),
            symnet.conventions(unit),
            symnet.counts(load("xor")),
            symnet.interpolate(abs, 2),
            symnet.worked_step(
                Network([1, 1], ["sigmoid"], [[[1]]], [[1]]), 1, 0, carry=True, fixed_biases=True
            ),
            symnet.backprop(Network([1, 1, 2], [both, "linear"]), "index", "udacity", loss="cross_entropy"),
        ]
        assert leaks("\n".join(result.latex() for result in results)) == []
        assert leaks(f"```{symnet.listing(unit)}```") == []


def test_a_copy_of_the_shipped_words_passes_every_check(cli):
    assert cli("templates -o mine")[0] == 0
    assert {path.name for path in Path("mine/words").iterdir()} == {path.name for path in WORDS.iterdir()}
    with warnings.catch_warnings(action="error"), wording(Path("mine")):
        assert phrase("sheets.title") == "Problem sheet"


def test_every_key_in_the_code_is_shipped():
    files = "|".join(path.stem for path in WORDS.iterdir())
    code = "\n".join(path.read_text() for path in (ROOT / "symnet").rglob("*.py"))
    keys = re.findall(rf'\b(?:phrase|say|line)\(\s*"((?:{files})\.[\w.]*\w)"', code)
    assert len(keys) > 100
    for key in keys:
        entry_for(key)


MISTAKES = {
    "no quotes": ("# head\ntitle = Blatt\n", 2, "not valid TOML"),
    "unclosed quotes": ('title = """Blatt\n\n[forward]\ntask = """Nimm {input}."""\n', 1, "not valid TOML"),
    "unclosed to the end": ('caption = "a"\ntitle = """Blatt\n\n\n', 2, "not valid TOML"),
    "twice": ('title = "a"\n\ntitle = "b"\n', 3, "each entry once"),
    "twice, in another case": ('title = "a"\nTitle = "b"\n', 2, "also in"),
    "entry": ('[forward]\ntitle = "a"\ntsak = "b"\n', 3, "Did you mean 'forward.task'"),
    "table": ('title = "a"\n[froward]\n\ntitle = "b"\n', 2, "Did you mean 'forward'"),
    "empty table": ("\n[nothing]\n", 2, "unknown table"),
    "slot": ('[forward]\ntitle = "a"\ntask = """{input}\n\n{inp}"""\n', 5, "Did you mean '{input}'"),
    "choice": ('title = "{n|a|b}"\n', 1, "no {n|…} here"),
    "unclosed slot": ('[forward]\ntask = """{input}\n{input und\nso"""\n', 3, "Close it"),
    "unclosed term": ('title = """*a*\n*b"""\n', 2, "Close it"),
    "star in a choice": ('[other_network]\ninputs = "{n} {n|*a|b}"\n', 2, "Close it"),
    "formula": ('title = """\nBlatt\nx = 1"""\n', 3, "mathematics that nothing has checked"),
    "dollars": ("title = '$x$'\n", 1, "mathematics"),
    "command": ('\ntitle = "Blatt \\theta"\n', 2, "'\\theta' would be mathematics"),
    "control character": ('title = "a\\u0000"\n', 1, "U+0000"),
    "number": ('title = "a"\n[forward]\ntitle = 3\n', 3, "Give text in quotes"),
    "list": ('title = [\n"a"]\n', 1, "Give text in quotes"),
    "empty": ('[forward]\ntitle = " "\n', 2, "is empty"),
    "a name in a text": (
        '[shapes]\ntitle = """\n[forward]\ntitle."""\n[forward]\ntitle = "{x}"\n',
        6,
        "no {x}",
    ),
    "dotted": ('title = "a"\nshapes.title = "b"\nforward = { title = "{x}" }\n', 3, "no {x}"),
    "windows": ('title = "a"\r\n\r\ncaption = "{x}"\r\n', 3, "no {x}"),
    "encoding": ('format = 1\ntitle = "Übung"\n'.encode("cp1252"), 2, "encoding UTF-8"),
    "utf-16": ('title = "a"\n'.encode("utf-16"), 1, "encoding UTF-8"),
    "format": ("# head\nformat = 2\n", 2, "Upgrade symnet"),
    "a choice by words": ('\nsolutions = "{title} {title|a|b}"\n', 2, "is no number"),
}


@pytest.mark.parametrize(("text", "line", "remedy"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_in_the_words_is_refused_with_its_line(text, line, remedy, cli):
    written(Path("mine"), text)
    status, _, err = cli("exercises 1-1 -o out --templates mine --questions parameters")
    message = " ".join(err.split())
    assert status == 2 and f"sheets.toml, line {line}: " in message and remedy in message
    assert not Path("out").exists()


@pytest.mark.parametrize(("name", "remedy"), [("sheet.toml", "mean 'sheets'"), ("sheets.toml.txt", "Rename")])
def test_a_misnamed_file_is_not_passed_over(name, remedy, tmp_path):
    with pytest.raises(SymnetError, match=remedy), wording(written(tmp_path, "", name)):
        pass


def test_a_slot_that_is_left_out_warns(tmp_path):
    folder = written(tmp_path, '\nvariant = "{title}"')
    with pytest.warns(SymnetWarning, match="line 2: {n} is left out"), wording(folder):
        assert phrase("sheets.variant", title="T", n=2) == "T"


def test_an_unfinished_translation_warns_once(tmp_path):
    file = made_up(tmp_path) / "words" / "sheets.toml"
    file.write_text(re.sub(r"(?m)^(forward|active)\.title.*", "", file.read_text()))
    with pytest.warns(SymnetWarning) as caught, wording(tmp_path):
        assert phrase("sheets.active.title") == "Active units"
    (warning,) = caught
    assert re.search("lacks 2 texts.* forward.title in sheets.toml", str(warning.message))


def test_stored_format_1_words_are_used(tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "format-1" / "words", tmp_path / "words")
    with pytest.warns(SymnetWarning, match="lacks"):
        symnet.exercises(Network([1, 2, 1]), tmp_path / "out", questions="parameters", templates=tmp_path)
    text = pdf_text(tmp_path / "out" / "solutions-001.pdf")
    assert "Lösungen: Übungsblatt" in text and "Parameter zählen" in text and "Antworten:" in text
    assert re.search(r"solches Netz mit \d+ Eingängen, \d+ hidden units und \d+ outputs\?", text)


def test_special_characters_stay_text(tmp_path):
    text = '50% R&D_1 #x @y [z] ~ ^ $ // "q"'
    own = written(tmp_path, f"title = '{text}'\n[parameters]\ntitle = '{text}'\nask = '{text}'")
    written(own, f"[formula]\nif = '{text[:13]}'", "common.toml")
    symnet.exercises(Network([1, 2, 1]), out := tmp_path / "out", questions="parameters", templates=own)
    assert pdf_text(out / "sheet-001.pdf").count(text) == 3
    assert pdf_text(pdflatex(out / "sheet-001.tex")).count("50% R&D_1 #x @y [z]") == 3
    texts = moodle_texts(out)
    assert f"01a {text}, variant 1" in texts and texts[0].count("/") == 2


def test_words_in_a_listing_stay_a_comment(tmp_path):
    text = '[listing]\nshape = """{matrix}\n{rows}\u2028{columns}\nraise"""'
    with wording(written(tmp_path, text, "remarks.toml")):
        assert "# W1 2 1 raise\n" in symnet.listing(load("perceptron"))


def test_decimal_commas_in_every_format():
    net = Network([2, 1], weights=[[[0.5, 2]]], biases=[[1]])
    with wording(None, decimal_comma=True):
        worked = symnet.evaluate(net, [1.5, 1])
        assert worked.text().startswith("x₁ = 1,5;   x₂ = 1") and worked.text().endswith("= 3,75")
        assert "1{,}5; " in worked.latex() and "3{,}75" in worked.markdown()
        assert r'3 class("normal", \,) 75' in worked.typst()
        assert "x = (1,5; 1)" in symnet.worked_step(net, [1.5, 1], 0).text()
        assert "[[0.5], [2]]" in symnet.listing(net)
    assert worked.text().endswith("= 3.75")


def test_sheets_with_decimal_commas_keep_the_point_for_machines(cli):
    command = "exercises 2-1 --activations sigmoid --questions forward,descent"
    assert cli(command, "-o point")[0] == cli(command, "-o comma --decimal-comma")[0] == 0
    assert Path("comma/answers.csv").read_text() == Path("point/answers.csv").read_text()
    point, comma = (pdf_text(f"{folder}/solutions-001.pdf") for folder in ("point", "comma"))
    assert re.findall(r"\d+,\d+", comma) == [n.replace(".", ",") for n in re.findall(r"\d+[.,]\d+", point)]
    assert not re.search(r"\d\.\d", comma)
    for question in ElementTree.parse("comma/moodle.xml").iterfind("question[@type='numerical']"):
        assert "0{,}" in question.findtext("questiontext/text")
        assert all(re.fullmatch(r"-?[\d.]+", own.text) for own in question.iterfind("answer/text"))


@pytest.mark.parametrize(
    ("weights", "bias", "expected"),
    [
        ([1, -1, 0], 0, "y = x₁ − x₂"),
        ([0, -1, 2], 1, "y = −x₂ + 2 x₃ + 1"),
        ([0, 0, 0], 0, "y = 0"),
        ([0, 0, 0], -1, "y = −1"),
        ([0] * 12, 0, "y = 0 x₁ + 0 x₂ + ⋯ + 0 x₁₂"),
        ([1e-30, 0, 0], 0, "y = 10⁻³⁰ x₁"),
        ([0.99999999, 1, 0], 0, "y ≈ 1.000 x₁ + x₂"),
    ],
)
def test_a_formula_with_numbers_reads_as_by_hand(weights, bias, expected):
    assert (
        symnet.equations(Network([len(weights), 1], weights=[[weights]], biases=[[bias]]), values=True).text()
        == expected
    )


def test_a_lone_product_with_zero_is_zero():
    net = Network([1, 1], weights=[[[0]]], biases=[None])
    assert symnet.equations(net, "matrix", values=True).text() == "y = 0"


def test_numbers_alone_keep_their_zeros_and_ones():
    net = Network([2, 1], weights=[[[1, 0]]], biases=[[0]])
    assert symnet.evaluate(net, [3, 4]).text().endswith("= 1×3 + 0×4 + 0 = 3")


def test_a_highlighted_weight_is_printed_even_if_it_is_one():
    assert re.search(
        r"textcolor.*\{1\}", symnet.equations(load("xor"), values=True, highlight="weight:1,1,1").latex()
    )
