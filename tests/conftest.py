import gc
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already use every core
os.environ.setdefault("KERAS_BACKEND", "torch")

import pytest
from hypothesis import settings
from sympy.core.cache import clear_cache

from symnet.cli import run
from symnet.documents.blocks import Figure
from symnet.documents.lecture import Lecture
from symnet.figures import engine

gc.set_threshold(200_000)  # as in the command: collecting among all that was imported is slow
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite tests/golden from today's print")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SYMNET_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"no test may skip here: {report.longrepr}"
    return report


@pytest.fixture
def planting(monkeypatch):
    """A `monkeypatch` for faults. Derivations are cached, so none may come from before it or outlive it."""
    clear_cache()
    yield monkeypatch
    clear_cache()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in a scratch folder: (status, standard output, standard error)."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = run([part for a in arguments for part in (a.split() if isinstance(a, str) else [str(a)])])
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def unset(monkeypatch):
    """Documents as text alone: drawing figures and setting PDFs are most of a build's time."""

    def blank(_, s, name, caption, *kind, **options):
        return Figure(name, caption, 90, 60, str.encode)

    monkeypatch.setattr(Lecture, "diagram", blank)
    monkeypatch.setattr(engine, "compile_typst", lambda *_, **__: b"<svg>")
