"""How long `symnet check` takes, as a whole process."""

import sys
from pathlib import Path

from measure import command, race

MLP, COURSE = (Path(__file__).parent.parent / "outputs" / name / "notes.tex" for name in ("mlp", "course"))


def proofreading(folder):
    def run(*words):
        return lambda: command([sys.executable, "-m", "symnet", *words], folder)

    times = race(run("check", MLP), run("equations", "1-3-3-1"), 5)
    yield "`check` of the notes on `mlp`, against `equations 1-3-3-1`", *times, 3
    growth = COURSE.stat().st_size / MLP.stat().st_size
    times = race(run("check", COURSE), run("check", MLP), 3)
    yield (
        f"`check` of the course's notes, which are {growth:.1f} times as long, against those",
        *times,
        growth,
    )
