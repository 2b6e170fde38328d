"""Installed copies must work away from the checkout, and without Graphviz or TeX on the PATH."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, needs


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_builds(route, tmp_path):
    source, site, work = tmp_path / "source", tmp_path / "site", tmp_path / "work"
    work.mkdir()
    for folder in ("symnet", "templates"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    if route == "git":
        needs("git")
        for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m copy"):
            run("git", *command.split(), cwd=source)
        package = f"git+{source.as_uri()}"
    else:
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
        (package,) = (source / "dist").glob("*.whl")
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        package,
    )
    shutil.rmtree(source)
    bare = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(site), "PATH": ""}}
    assert str(site) in run(
        sys.executable, "-c", "from symnet.formats.shipped import templates; print(templates())", **bare
    )
    assert "checks passed" in run(
        sys.executable, site / "bin" / "symnet", "build", "xor", "-o", "out", **bare
    )
    assert (work / "out" / "notes.pdf").read_bytes().startswith(b"%PDF")
