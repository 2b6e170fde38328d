"""How long `symnet check` takes, as a whole process."""

import sys
from pathlib import Path

from measure import command, race

OUTPUTS = Path(__file__).parent.parent / "outputs"


def proofreading(folder):
    def run(*words):
        return lambda: command([sys.executable, "-m", "symnet", *words], folder)

    for notes in ("mlp", "course"):
        times = race(run("check", OUTPUTS / notes / "notes.tex"), run("equations", "1-3-3-1"), 3)
        yield f"`check` of the notes in `outputs/{notes}`, against `equations 1-3-3-1`", *times, 3
