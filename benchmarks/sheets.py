"""Many variants of a problem sheet, against the same command at an earlier commit of this repository."""

import io
import resource
import subprocess
import sys
import tarfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
EARLIER = "7f95828"
COMMAND = [sys.executable, "-m", "symnet", "exercises", "mlp", "--variants", "100", "--force", "-o"]


def _processor_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _timed(source, output):
    """Seconds on the clock, and on all processors. `python -m` takes symnet from the folder it runs in."""
    clock, processors = time.perf_counter(), _processor_time()
    subprocess.run([*COMMAND, output], cwd=source, check=True, capture_output=True)
    return time.perf_counter() - clock, _processor_time() - processors


def sheets(folder):
    archive = subprocess.run(
        ["git", "archive", EARLIER, "symnet", "templates"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        print(f"Skipped the sheets: this copy lacks the commit {EARLIER}.", file=sys.stderr)
        return
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / EARLIER, filter="data")
    rounds = [(_timed(ROOT, folder / "now"), _timed(folder / EARLIER, folder / "then")) for _ in range(3)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    yield f"`exercises`: 100 variants, against commit {EARLIER}", ours[0], theirs[0], 0.5
    yield "… its processor time", ours[1], theirs[1], 1
