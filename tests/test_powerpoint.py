"""slides.pptx, read back as XML. No test runs PowerPoint."""

import io
import re
import sys
import time
import zipfile
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pptx_reader
import pytest
from PIL import Image
from pptx_reader import MATH, displays, placeholders, slides, words
from reader import Reader, equations
from sample_slides import said, sample
from support import HOSTILE, NOTATIONS, SMOOTH, frames, random_network
from test_read_back import read_latex

import symnet
from symnet.api.look import checked_look
from symnet.documents.blocks import Document, Part, Section, Slide
from symnet.documents.deck import deck_of
from symnet.documents.office.presentation import pptx_file
from symnet.documents.publish import figure_files
from symnet.formats.words import wording
from symnet.typeset import omml, tree
from symnet.typeset.prose import Table

pptx = pytest.importorskip("pptx")
pytestmark = pytest.mark.xdist_group("powerpoint")


def written(document, design=True):
    document = replace(document, look=checked_look(None, None, design, Path("out")))
    deck = deck_of(document)
    return pptx_file(deck, document.look.design, figure_files(deck.figures, ["pdf"]))


def alone(*shown, title="Alone", **about):
    return Document(title, [Section("only", title, [Part("", [], slides=shown)])], about)


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shallow")
    symnet.build(symnet.load("shallow"), folder, pptx=True)
    return folder


@pytest.fixture(scope="module")
def deck(built):
    return (built / "slides.pptx").read_bytes()


def test_it_has_the_slides_of_the_handout_with_titles_numbers_and_appendix(built, deck):
    tex, found = (built / "handout.tex").read_text(), [placeholders(slide) for slide in slides(deck)]
    assert len(found) == 1 + len(frames(tex)) and found[0] == {"ctrTitle": "A shallow network"}
    for number, (own, (title, _)) in enumerate(zip(found[1:], frames(tex), strict=True), 2):
        assert own["sldNum"] == str(number) and (own["title"] == title or re.search(r"[$\\'`]", title))
    in_appendix = len(frames(tex.partition("\\appendix")[2]))
    assert in_appendix and [own.get("ftr") for own in found].index("Appendix") == len(found) - in_appendix
    assert all(slide.shapes.title.text for slide in pptx.Presentation(io.BytesIO(deck)).slides)


def test_text_is_in_the_placeholder_and_code_and_tables_are_no_pictures(deck):
    assert any("def forward(x):" in placeholders(slide).get("obj", "") for slide in slides(deck))
    rows = [[words(cell) for cell in row] for slide in slides(deck) for row in slide.findall(".//{*}tr")]
    assert ["total", "", "", str(3 + 3 + 3 + 1)] in rows


@pytest.mark.parametrize("branch", ["Choice", "Fallback"])
def test_shapes_lie_on_the_slide_apart_from_each_other_and_pictures_have_alt_text(deck, branch):
    pictures = 0
    for slide in slides(deck, branch):
        numbers = [shape.get("id") for shape in slide.findall(".//{*}cNvPr")]
        assert len(set(numbers)) == len(numbers)
        for picture in slide.findall(".//{*}pic"):
            assert len(picture.find(".//{*}cNvPr").get("descr")) > 5
            pictures += 1
        boxes = [
            [int(value) / 12700 for part in frame for value in part.attrib.values()]
            for frame in slide.findall(".//{*}xfrm")
        ]
        assert all(x >= 0 and y >= 0 and x + w <= 960 and y + h <= 540 for x, y, w, h in boxes)
        for (x, y, w, h), (u, v, s, t) in combinations(boxes * (branch == "Choice"), 2):
            assert min(x + w, u + s) - max(x, u) < 1 or min(y + h, v + t) - max(y, v) < 1, words(slide)
    assert pictures >= 15


def test_equations_stand_only_where_powerpoint_looks_for_them(deck):
    for name, xml in parts(deck).items():
        if name.startswith("ppt/slides/slide"):
            assert b"oMath" not in re.sub(rb"<mc:Choice .*?</mc:Choice>", b"", xml) and b"&amp;" not in xml
            for declared, required in re.findall(rb'<mc:Choice ([^>]*) Requires="([^"]*)"', xml):
                assert all(b"xmlns:%s=" % prefix in declared for prefix in required.split())
    inline = [own for slide in slides(deck) for own in slide.findall(f".//{{*}}p/{{*}}m/{MATH}oMath")]
    assert len(inline) > 20 and len(set(re.findall(r'srgbClr val="(\w+)"', str(parts(deck))))) > 3


def test_the_arithmetic_on_the_slides_is_right(deck):
    compared = 0
    for sides in (sides for slide in slides(deck) for sides in equations(displays(slide))):
        numeric = [side for side in sides if re.fullmatch(r"([-+().\d]|\\times)+", "".join(side))]
        for one, other in pairwise(numeric):
            assert Reader(one, {}).read() == pytest.approx(Reader(other, {}).read(), rel=1e-3, abs=1e-9)
            compared += 1
    assert compared >= 4


def test_the_formulas_on_the_slides_are_true_of_the_network(deck):
    titles = "Each unit reads|One formula serves|A layer is one product|With a letter|With matrices"
    shown = [displays(slide) for slide in slides(deck)[1:] if re.match(titles, placeholders(slide)["title"])]
    assert len(shown) >= 4
    net = symnet.load("shallow")
    for text in shown:
        assert read_latex(text, "prince", net, "squared" if "partial" in text else None, False, None)


def read_back(result, book, net, loss, form):
    display = omml.OmmlPrinter(20).display(result._blocks()[0].lines(99))
    root = ElementTree.fromstring(f'<slide xmlns:a="a">{display}</slide>')
    return read_latex(displays(root), book, net, loss, True, form)


@pytest.mark.parametrize("book", NOTATIONS)
def test_every_form_in_every_notation_reads_back_true(book):
    net = random_network(NOTATIONS.index(book), SMOOTH, widest=3, depth=2)
    for form in ("scalar", "index", "matrix", "compact", "augmented"):
        assert read_back(symnet.equations(net, form, book, width=36), book, net, None, form)
    for form in ("index", "compact"):
        assert read_back(symnet.backprop(net, form, book, width=80), book, net, "half_squared", form)


@pytest.mark.parametrize("fault", ["upside down", "sum runs on"])
def test_a_fault_in_the_printer_is_caught(monkeypatch, fault):
    def upside_down(self, node, right=omml.OmmlPrinter.math):
        is_fraction = isinstance(node, tree.Frac)
        return right(self, replace(node, above=node.below, below=node.above) if is_fraction else node)

    if fault == "upside down":
        monkeypatch.setattr(omml.OmmlPrinter, "math", upside_down)
    else:
        monkeypatch.setattr(omml, "_ends_a_term", lambda _: False)
    net = symnet.Network([2, 2], ["tanh"], [np.array([[1, -0.5], [0.3, 0.2]])], [np.ones(2)])
    with pytest.raises((AssertionError, KeyError)):
        read_back(symnet.equations(net, "index", "nielsen"), "nielsen", net, None, "index")
        read_back(symnet.backprop(net, "index", "nielsen"), "nielsen", net, "half_squared", "index")


def test_other_programs_get_the_mathematics_of_a_sentence_as_text():
    w = tree.Script(tree.Letter("w"), tree.Digits("1"))
    half = tree.row(tree.Frac(tree.Digits("0.5"), tree.row(w, tree.PLUS, tree.Digits("2"))), tree.Letter("x"))
    with wording(None, decimal_comma=True), pytest.MonkeyPatch.context() as patch:
        patch.setattr("symnet.documents.blocks.warrant_of", lambda _: None)
        data = written(alone(Slide(("Half",), None, [[said("Take ", half, ".")]])))
    assert pptx_reader.latex(slides(data)[1].find(f".//{MATH}oMath")).count(r"\text{0,5}") == 1
    assert re.sub(r"\s", "", placeholders(slides(data, "Fallback")[1])["obj"]) == "Take(0,5/(w1+2))x."


def test_names_stay_text():
    name = HOSTILE + "</a:t><a14:m>]]>"
    table = Table([(name,)], [[(tree.Text(name),)]], "l")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("symnet.documents.blocks.warrant_of", lambda _: None)
        data = written(alone(Slide((name,), table, [[said(name, "\x01")]]), title=name, author=name))
    for branch in ("Choice", "Fallback"):
        assert [words(slide).count(name) for slide in slides(data, branch)] == [2, 5]
    assert pptx.Presentation(io.BytesIO(data)).core_properties.author == name


def test_the_same_input_gives_the_same_bytes(monkeypatch):
    first = written(document := replace(sample(), sections=[]))
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert written(document) == first and b"dcterms:modified" not in parts(first)["docProps/core.xml"]


def own_file(name, change=lambda _: None):
    """A 4:3 deck in Georgia, light on dark, with a slide that the master links to."""
    own = pptx.Presentation()
    slide = own.slides.add_slide(own.slide_layouts[0])
    slide.shapes.title.text = own.core_properties.subject = "Confidential"
    own.slide_master.placeholders[0].click_action.target_slide = slide
    own.slide_master.element.xpath("p:clrMap")[0].attrib.update({"tx1": "lt1", "bg1": "dk1"})
    own.slide_layouts[1].name = "Inhalt"
    change(own)
    own.save(buffer := io.BytesIO())
    with zipfile.ZipFile(name, "w") as archive:
        for part, content in parts(buffer.getvalue()).items():
            if name.endswith(".potx"):
                content = content.replace(b"presentation.main", b"template.main")
            archive.writestr(part, content.replace(b"Calibri", b"Georgia"))
    return name


def test_the_lecturers_file_gives_its_design_and_shape_and_none_of_its_slides(cli):
    name = "own.potx"
    before = Path(own_file(name)).read_bytes()
    status, out, _ = cli("course --lessons dummy -o out --pptx-template", name)
    assert (
        status == 0 and "“Inhalt”. It leaves out your 1 slide." in out and Path(name).read_bytes() == before
    )
    made, inside = pptx.Presentation("out/slides.pptx"), parts(Path("out/slides.pptx").read_bytes())
    assert {slide.slide_layout.name for slide in made.slides} == {"Title Slide", "Inhalt"}
    assert (made.slide_width, len(made.slide_layouts)) == (9144000, 11)
    assert b"Georgia" in inside["ppt/theme/theme1.xml"]
    assert not re.search(rb"Confidential|hlinkClick|template\.main", b"".join(inside.values()))
    assert "aspectratio=43" in Path("out/slides.tex").read_text()


def test_a_design_without_numbers_or_a_cover_still_gets_both(tmp_path):
    def bare(own):
        for shape in own.slide_layouts[1].element.xpath(".//p:sp[.//p:ph/@type='sldNum']"):
            shape.getparent().remove(shape)
        own.slide_layouts[0].element.attrib.pop("type")
        own.slide_layouts[0].element.xpath(".//p:ph")[0].set("type", "title")

    cover, outline, *_ = slides(written(sample(), own_file(str(tmp_path / "bare.pptx"), bare)))
    assert words(cover) == "A sampleA. Lecturer" and words(outline.find(".//{*}fld")) == "2"


def test_text_outside_the_placeholder_and_drawn_equations_have_its_colour(tmp_path):
    def orange(own):
        own.slide_master.element.xpath("p:txStyles/p:bodyStyle//a:schemeClr")[0].set("val", "accent6")

    data = written(sample(), own_file(str(tmp_path / "own.pptx"), orange))
    assert {own.get("val") for own in slides(data)[-1].findall(".//{*}tbl//{*}schemeClr")} == {"accent6"}
    pictures = (Image.open(io.BytesIO(png)) for name, png in parts(data).items() if name.endswith(".png"))
    inks = {ink for picture in pictures for _, ink in picture.convert("RGBA").getcolors(10**6)}
    assert (0xF7, 0x96, 0x46, 255) in inks  # accent 6 of the Office theme


def test_another_aspect_than_the_files_is_warned_of(tmp_path):
    with pytest.warns(symnet.SymnetWarning, match="nearer to 4:3 than to 16:9"):
        assert checked_look("16:9", None, own_file(str(tmp_path / "a.pptx")), tmp_path).aspect.name == "16:9"


def only_titles(own):
    for layout in list(own.slide_layouts)[1:]:
        own.slide_layouts.remove(layout)


def without(part):
    inside = parts(Path(own_file("own.pptx")).read_bytes())
    with zipfile.ZipFile("own.pptx", "w") as archive:
        for name in inside.keys() - {part}:
            archive.writestr(name, inside[name])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: None, "cannot read the file"),
        (lambda: Path("own.pptx").mkdir(), "cannot read the file"),
        (lambda: Path("own.pptx").write_text("text"), "Save it from PowerPoint"),
        (lambda: without("[Content_Types].xml"), "Save it from PowerPoint"),
        (lambda: without("ppt/theme/theme1.xml"), "Save it from PowerPoint"),
        (lambda: own_file("own.pptx", only_titles), "no layout has a title and a content placeholder"),
    ],
)
def test_an_unsuitable_file_is_refused_before_the_lessons(cli, monkeypatch, make, message):
    monkeypatch.setattr("symnet.api.documents.network_files", None)
    make()
    status, _, err = cli("build mlp -o out --pptx-template own.pptx")
    assert status == 2 and "own.pptx: " in err and message in err and not Path("out").exists()


def test_the_file_to_start_from_is_never_the_one_written(cli):
    status, _, err = cli("course -o . --force --pptx-template", own_file("slides.pptx"))
    assert status == 2 and "Give a copy" in err


def test_without_the_extra_the_message_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pptx", None)
    monkeypatch.setattr("symnet.api.documents.course_files", None)
    status, _, err = cli("course -o out --pptx")
    assert status == 2 and 'pip install ".[office]"' in err
