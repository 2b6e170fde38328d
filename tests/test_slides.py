"""Slides, handout and notes as they are set, in LaTeX and in Typst."""

import re
import subprocess

import pytest
from sample_slides import FILLER, figure, said, sample, subject
from support import ROOT, frames, needs, pdf_pages, pdf_text, pdflatex, smallest_type

from symnet.documents.blocks import Document, Part, Section, Slide
from symnet.documents.publish import no_progress, publish, source
from symnet.documents.slides import fits, layout_of
from symnet.figures.engine import compile_typst
from symnet.formats.words import wording
from symnet.model.errors import SymnetError, SymnetWarning
from symnet.typeset.forms import form_statements
from symnet.typeset.prose import Reference

OLD_TEMPLATES = ROOT / "tests" / "stored" / "format-1"


def published(folder, own=None):
    (folder / "figures").mkdir()
    for name, content in publish(sample(), own, no_progress).items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return published(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module", params=["typst", "latex"])
def pdfs(request, folder):
    if request.param == "typst":
        return {name: folder / f"{name}.pdf" for name in ("slides", "handout", "notes")}
    return {name: pdflatex(folder / f"{name}.tex") for name in ("slides", "handout", "notes")}


def words_by_page(pdf):
    """Each word that can be seen, with its place. Beamer hides a word by moving it off the page."""
    needs("pdftotext")
    boxes = subprocess.run(["pdftotext", "-bbox", pdf, "-"], capture_output=True, text=True).stdout
    pattern = r'xMin="([\d.]+)" yMin="([\d.]+)"[^>]*>([^<]*)<'
    return [
        {(word, round(float(x)), round(float(y))) for x, y, word in re.findall(pattern, page)}
        for page in boxes.split("<page ")[1:]
    ]


def alone(*slides):
    return Document("Alone", [Section("only", "Only", [Part("", [said("Text.")], slides=slides)])])


def test_slides_have_a_page_for_each_step_and_the_handout_one_for_each_slide(pdfs, folder):
    assert pdf_pages(pdfs["slides"]) == 2 + 4 + 1 + 2 + 3 + 1
    assert pdf_pages(pdfs["handout"]) == 2 + 5
    assert not re.search(r"uncover|-steps|includegraphics<", (folder / "handout.tex").read_text())


def test_steps_arrive_in_order_and_nothing_moves(pdfs):
    pages = words_by_page(pdfs["slides"])[2:6]
    seen = [" ".join(word for word, _, _ in page) for page in pages]
    assert [re.search(r"beside-(\d)", text)[1] for text in seen] == ["1", "2", "3", "3"]
    arrived = [[word in text for word in ("Alpha", "Gamma", "Omega")].count(True) for text in seen]
    assert arrived == [1, 1, 2, 3]
    assert [text.count("=") for text in seen] == [2, 4, 4, 4]
    for page in pages:
        assert {word for word in page if not word[0].startswith("beside-")} <= pages[-1]


def test_the_appendix_comes_last_and_is_not_in_the_outline(pdfs, folder):
    pages = [{word for word, _, _ in page} for page in words_by_page(pdfs["handout"])]
    assert ["Appendix" in page for page in pages] == [False] * 6 + [True]
    assert {"aside", "7"} <= pages[-1]
    after = (folder / "slides.tex").read_text().partition("\\appendix")[2]
    assert [title for title, _ in frames(after)] == ["Set aside"]


def test_nothing_is_under_seven_points(pdfs):
    assert smallest_type(pdfs["handout"]) == 7


def test_the_smallest_type_counts_the_scale_of_a_figure_and_no_subscript(tmp_path):
    files = {"a.pdf": figure("a", 100, 50).encode("pdf")}
    text = '#set text(8pt)\n$x_(i j)^2$ #v(1cm) #image("a.pdf", width: %spt)'
    for width, expected in ((100, 8), (70, 6.3)):
        (tmp_path / "b.pdf").write_bytes(compile_typst(text % width, "pdf", files))
        assert smallest_type(tmp_path / "b.pdf") == expected


def test_references_print_the_numbers_of_what_they_name(pdfs):
    text = pdf_text(pdfs["notes"])
    assert "See equation (2), picture 2 and part 3." in text
    assert re.findall(r"Figure (\d): Caption of (\w+)", text) == [("1", "beside"), ("2", "above")]
    assert re.findall(r"\(\d\)", text) == ["(2)", "(1)", "(2)"]
    assert "3 The third part" in text
    assert "and (2)." in pdf_text(pdfs["handout"])


def test_markdown_has_the_same_numbers(folder):
    text = (folder / "notes.md").read_text()
    assert "See equation (2), picture 2 and part 3." in text
    assert "**Figure 2:** Caption of above." in text and "## 3. The third part" in text
    assert ["bmatrix" in math for math in re.findall(r"\$\$([^$]*)\\text\{\([12]\)\}", text)] == [False, True]


def test_a_reference_to_nothing_is_refused():
    with pytest.raises(SymnetError, match="refers to fig:gone, which is not in the notes"):
        source(alone(Slide(("See ", Reference("fig:gone")))), "slides.tex", None)


def test_a_long_table_breaks_across_pages_under_its_header(pdfs):
    pages = [{word for word, _, _ in page} for page in words_by_page(pdfs["notes"])]
    assert {"symbol0", "Meaning"} <= pages[1] and {"symbol44", "Meaning"} <= pages[2]


def test_a_figure_has_the_files_that_its_places_need(folder):
    assert sorted(path.name for path in (folder / "figures").iterdir()) == [
        *("above.pdf", "above.svg", "beside-steps.pdf", "beside.pdf", "beside.svg"),
        *("cover.pdf", "strip-steps.pdf", "strip.pdf"),
    ]


def test_a_long_slide_gets_smaller_type_and_a_longer_one_is_left_out():
    lengths = {"some": 5, "many": 27, "endless": 60}
    short, long, endless = (Slide((f"Of {name}",), None, [[said(FILLER * n)]]) for name, n in lengths.items())
    assert [fits(short), fits(long)] == [True, False]
    assert 8 <= layout_of(long).size < 10 <= layout_of(short).size
    with pytest.warns(SymnetWarning, match="“Of endless” is left out"):
        tex = source(alone(short, endless, long), "slides.tex", None)
    assert [title for title, _ in frames(tex)] == ["Of some", "Of many"]


def test_a_picture_stands_above_a_display_that_a_column_would_spoil():
    s, picture = subject("mlp"), figure("low", 205, 70)
    assert layout_of(Slide(("Narrow",), picture, [[s.form("compact")]])).beside
    wide = s.define(form_statements("matrix", s.speller)[1:2])
    assert not layout_of(Slide(("Wide",), picture, [[wide]])).beside


@pytest.mark.filterwarnings("ignore:.*the translation lacks")
def test_the_words_around_the_lessons_are_the_lecturers(tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words" / "common.toml").write_text('language = "de"')
    words = 'outline = "Inhalt"\nfigure = "Bild"\nappendix = "Anhang"'
    (tmp_path / "words" / "document.toml").write_text(words)
    with wording(tmp_path):
        names = ("notes.tex", "notes.typ", "notes.md", "slides.tex", "slides.typ")
        texts = {name: source(sample(), name, None) for name in names}
    for name, text in texts.items():
        assert "Inhalt" in text and ("Bild" if "notes" in name else "Anhang") in text
        assert not re.search("Outline|Figure|Appendix", text)
    assert all('lang: "de"' in texts[name] for name in ("notes.typ", "slides.typ"))


def test_templates_copied_before_slides_had_steps_still_work(tmp_path):
    folder = published(tmp_path, OLD_TEMPLATES)
    assert pdf_pages(folder / "slides.pdf") == 7 and pdf_pages(pdflatex(folder / "slides.tex")) == 13
    assert all(word in pdf_text(folder / "slides.pdf") for word in ("Omega", "beside-3", "Set aside"))
    for notes in (folder / "notes.pdf", pdflatex(folder / "notes.tex")):
        assert "See equation (2), picture 2 and part 3." in pdf_text(notes) and "symbol44" in pdf_text(notes)
