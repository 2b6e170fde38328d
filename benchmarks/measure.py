"""Timing, and memory."""

import os
import subprocess
import time
import tracemalloc

from sympy.core.cache import clear_cache


def race(ours, theirs, rounds, derived_anew=True):
    """The best time of each, in seconds. They take turns, so that both meet the same load."""
    times = {ours: [], theirs: []}
    ours()  # imports happen on first use
    for _ in range(rounds):
        for job, own in times.items():
            if derived_anew:
                clear_cache()
            start = time.perf_counter()
            job()
            own.append(time.perf_counter() - start)
    return tuple(map(min, times.values()))


def command(arguments, folder):
    """Runs it, and returns its peak resident memory in MB (on Linux)."""
    process = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, arguments)
    return round(usage.ru_maxrss / 1024)


def peak_memory(job):
    """What Python and NumPy allocate at most during the call, in MB."""
    clear_cache()  # or a small network would find its equations derived, and a deep one would not
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20
