"""The process in which one submission runs: it answers requests until its input ends."""

import os
import pickle
import random
import sys
import time
from contextlib import suppress
from typing import Any

import numpy as np

from symnet.marking.program import Running
from symnet.marking.source import NotLoaded, described

MAX_MEMORY = 4 * 2**30


def _limit_memory() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has such a limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))


def _answer(program: Running, request: str, arguments: tuple[Any, ...]) -> Any:
    if request == "start":  # code that draws numbers then draws the same in every run
        random.seed(0)
        np.random.seed(0)
    try:
        return getattr(program, request)(*arguments)
    except NotLoaded as failure:
        return failure
    except Exception as error:
        return RuntimeError(described(error, "no file"))


def serve() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):  # the submission reads nothing, and what it prints is dropped
        os.dup2(nowhere, stream)
    _limit_memory()
    submission, parameters, sizes = pickle.load(requests)
    sys.path.append(str(submission.path.parent))  # last, since a classmate's file may be called random.py
    sys.argv = [submission.path.name]
    program, answer, seconds = Running(submission, parameters, sizes), None, 0.0
    with suppress(EOFError):
        while True:
            pickle.dump((answer, seconds), answers)
            answers.flush()
            request, arguments = pickle.load(requests)
            began = time.perf_counter()
            answer = _answer(program, request, arguments)
            seconds = time.perf_counter() - began
