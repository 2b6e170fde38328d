"""The manual's examples, run in order in an empty folder.

A `console` block holds commands, each perhaps with its output; a `pycon` block is a doctest; any block that
follows a line such as "`net.toml`:" is that file. In outputs, ... stands for anything.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import ROOT, pdf_text, pdflatex

import symnet

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:^`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.M | re.S)


def run_console(cli, text):
    for command, shown in re.findall(r"^\$ symnet (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        status, out, err = cli(*map(Path, shlex.split(command, comments=True)))
        assert status == ("FAILED" in shown) and "warning" not in err, f"{command}\n{err}"
        remarks = re.sub(r"(?m)^.*: [\d,]+ of [\d,]+\n", "", err)  # progress, on a slow machine
        pattern = ".*".join(map(re.escape, shown.split("...")))
        assert not shown or re.fullmatch(pattern, out + remarks, re.S), f"{command}\n{out}{remarks}"


def run_page(page, cli, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    names = {}
    for file, language, text in BLOCK.findall(page.read_text()):
        if file:
            Path(file).write_text(text)
        elif language == "console":
            run_console(cli, text)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
            assert result.attempted and not result.failed
            names = test.globs
        else:
            assert language == "sh"  # the make targets


@pytest.mark.parametrize("page", [p for p in PAGES if "```" in p.read_text()], ids=lambda page: page.stem)
def test_examples(page, cli, monkeypatch):
    if page.stem == "models":
        pytest.importorskip("sklearn")
    if page.stem == "slides":
        pytest.importorskip("pptx")
    run_page(page, cli, monkeypatch)
    if page.stem == "gallery":
        assert {p.name for p in Path().iterdir()} == {p.name for p in (ROOT / "docs" / "gallery").iterdir()}
    if page.stem == "documents":
        pdflatex(Path("talk.tex").resolve())
    if page.stem == "deck":
        text = pdf_text(pdflatex(Path("deck.tex").resolve()))
        assert Path("deck.tex").read_text().count(r"\begin{frame}") == 10 and "10 / 10" in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
        assert (page.parent / link).is_file(), link


def test_every_public_name_is_documented():
    manual = (ROOT / "docs" / "python.md").read_text()
    for name in symnet.__all__:
        assert getattr(symnet, name).__doc__ and f"`{name}" in manual, name


def test_the_tour_runs_and_every_result_displays_richly(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    pytest.importorskip("sklearn")
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [o for o in outputs if o.get("name") == "stderr"] == []
    media = [set(o.data) - {"text/plain"} for o in outputs if o.output_type == "execute_result"]
    assert all(media) and set().union(*media) == {"image/svg+xml", "text/latex", "text/markdown", "text/html"}


def test_make_demo_can_rebuild_over_the_committed_outputs(cli):
    shutil.copytree(ROOT / "outputs" / "mlp", "mlp")
    status, _, err = cli("build mlp -o mlp")
    assert status == 0, err
