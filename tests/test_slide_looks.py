"""Slides at both aspects, and in Beamer's themes."""

import re
import subprocess
import warnings
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sample_slides import sample
from support import ROOT, frames, needs, pdf_pages, pdf_text, pdflatex, smallest_type

import symnet
from symnet.api.look import checked_look
from symnet.documents.blocks import Document, Part, Section, Slide
from symnet.documents.publish import no_progress, publish, source

pytestmark = pytest.mark.xdist_group("looks")


def page_of(pdf, number):
    """In grey, a pixel to the point."""
    needs("pdftoppm")
    pages = ["-f", str(number), "-l", str(number)]
    subprocess.run(["pdftoppm", "-gray", "-r", "72", "-singlefile", *pages, pdf, pdf.with_suffix("")])
    return np.asarray(Image.open(pdf.with_suffix(".pgm")), dtype=int)


def is_seen(word, pdf):
    """Whether it stands out from what is behind it, where it first occurs."""
    needs("pdftotext")
    pages = subprocess.run(["pdftotext", "-bbox", pdf, "-"], capture_output=True, text=True).stdout
    before, _, _ = pages.partition(f">{word}</word>")
    left, top, right, bottom = (round(float(n)) for n in re.findall(r'"([\d.]+)"', before)[-4:])
    return np.ptp(page_of(pdf, before.count("<page "))[top + 2 : bottom - 2, left:right]) > 120


def needs_theme(name):
    needs("kpsewhich")
    if subprocess.run(["kpsewhich", f"beamertheme{name}.sty"], capture_output=True).returncode:
        pytest.skip(f"Beamer's theme {name} is not installed")


@pytest.fixture(scope="module")
def narrow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("narrow")
    with warnings.catch_warnings():
        warnings.simplefilter("error", symnet.SymnetWarning)  # such as that a slide is left out
        symnet.build(
            symnet.load("mlp"), folder, aspect="4:3", beamer_theme="madrid", author="A. Longname, " * 4
        )
    return folder


def test_the_pdf_has_the_aspect_and_every_slide(narrow):
    assert page_of(narrow / "slides.pdf", 1).shape == page_of(narrow / "handout.pdf", 1).shape == (273, 363)
    assert pdf_pages(narrow / "handout.pdf") == 1 + len(frames((narrow / "handout.tex").read_text())) > 25
    assert smallest_type(narrow / "handout.pdf") >= 7


@pytest.mark.parametrize("theme", ["Madrid", "metropolis"])
def test_a_whole_deck_compiles_at_4_3_with_its_titles_and_legible_type(narrow, theme):
    needs_theme(theme)
    text = (narrow / "handout.tex").read_text()
    assert "\\usetheme{Madrid}" in text
    (tex := narrow / f"{theme}.tex").write_text(text.replace("{Madrid}", f"{{{theme}}}"))
    pdf = pdflatex(tex)
    assert page_of(pdf, 1).shape == (273, 363) and smallest_type(pdf) >= 7
    assert is_seen("layers", pdf) and is_seen("Outline", pdf)


def sections_of(letters, theme=None):
    slides = [[Slide((f"Title{letter}",))] for letter in letters]
    sections = [Section(f"s{n}", f"Part{n}x", [Part("", [], own)]) for n, own in enumerate(slides)]
    return Document("Cover", sections, outline=False, look=checked_look(None, theme, False, ROOT))


def test_warsaws_headline_names_only_the_current_section(tmp_path):
    (tex := tmp_path / "slides.tex").write_text(source(sections_of("abc", "Warsaw"), "slides.tex", None))
    pdf = pdflatex(tex, runs=2)
    assert re.findall(r"Part(\d+)x", pdf_text(pdf)) == ["0", "1", "2"] and is_seen("Titlea", pdf)


@pytest.mark.parametrize("before", ["\\usepackage{amsmath", "\\begin{document}"])
def test_a_theme_added_by_hand_keeps_the_titles(tmp_path, before):
    text = source(sections_of("a"), "slides.tex", None)
    (tex := tmp_path / "slides.tex").write_text(text.replace(before, "\\usetheme{Madrid}\n" + before))
    pdf = pdflatex(tex)
    assert is_seen("Cover", pdf) and is_seen("Titlea", pdf)
    assert page_of(pdf, 2)[10, -10] < 128  # on the theme's own bar


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--aspect", "3:2", "Choose from: 16:9, 4:3"),
        ("--beamer-theme", "Madrid}\\relax{", "letters only"),
        ("--beamer-theme", "Zürich", "letters only"),
    ],
)
def test_bad_settings_are_refused(cli, option, value, message):
    status, _, err = cli("course -o out", option, value)
    assert status == 2 and message in err


def test_an_old_template_that_ignores_the_settings_is_named():
    document = replace(sample(), look=checked_look("4:3", "Madrid", False, ROOT))
    with pytest.warns(symnet.SymnetWarning) as caught:
        publish(document, ROOT / "tests" / "stored" / "format-1", no_progress)
    unused = [re.search(r"does not use '(\w+)'", str(warning.message))[1] for warning in caught]
    assert unused == ["beamer_theme", "aspect", "page_width"]
