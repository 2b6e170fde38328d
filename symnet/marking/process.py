"""A `Program` in a process of its own, with a time limit. That is no sandbox: it has the user's rights."""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

from symnet.marking.calls import Array, Call
from symnet.marking.holdings import Holdings
from symnet.marking.names import Parameter, Part
from symnet.marking.program import Contents, Submission
from symnet.marking.source import NotLoaded

_STARTUP_SECONDS = 120  # for Python and NumPy, which are not the submission's time
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from symnet.marking.worker import serve; serve()"
_ENVIRONMENT = {
    "MPLBACKEND": "Agg",  # plt.show() opens no window
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


class Stopped(Exception):
    """The process ran out of time, or ended. The message is a clause about the submission."""


def _relay(stream: IO[bytes], answers: SimpleQueue[Any]) -> None:
    with stream, suppress(Exception):  # whatever ends the stream, there is no further answer
        while True:
            answers.put(pickle.load(stream))
    answers.put(None)


class Process:
    """Loading may take `seconds`, and so may all the calls of each function together."""

    can_restart = True

    def __init__(
        self, submission: Submission, parameters: Sequence[Parameter], sizes: Sequence[int], seconds: float
    ) -> None:
        self._setup, self._seconds = (submission, parameters, sizes), seconds
        self._left = dict.fromkeys(Part, seconds)
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def start(self) -> Contents:
        if self._process is None:
            self._begin()
        try:
            return self._ask(("start", ()), self._seconds)[0]
        except Stopped as stopped:
            raise NotLoaded(str(stopped)) from None

    def call(self, part: Part, call: Call, x: Array, y: Array) -> Any:
        answer, seconds = self._ask(("call", (part, call, x, y)), self._left[part])
        self._left[part] -= seconds
        return answer

    def holdings(self, part: Part) -> Holdings:
        return self._ask(("holdings", (part,)), _STARTUP_SECONDS)[0]

    def _begin(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-P", "-c", _SERVE, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._setup[0].path.parent,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,
        )
        self._answers: SimpleQueue[Any] = SimpleQueue()
        Thread(target=_relay, args=(self._process.stdout, self._answers), daemon=True).start()
        try:
            self._ask(self._setup, _STARTUP_SECONDS)
        except Stopped:
            raise RuntimeError("no process could be started for the submission") from None

    def _ask(self, request: Any, seconds: float) -> tuple[Any, float]:
        assert self._process and self._process.stdin
        with suppress(OSError):  # a process that has ended gives no answer, below
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
        try:
            reply = self._answers.get(timeout=max(0, seconds))
        except Empty:
            self._end()
            raise Stopped(f"it ran past the time limit of {self._seconds:g} s, and was stopped") from None
        if reply is None:
            self._end()
            raise Stopped("it ended its process: it exits, crashes or runs out of memory")
        if isinstance(reply[0], Exception):
            raise reply[0]
        return reply

    def _end(self) -> None:
        """Also ends what the submission has started, where there are process groups."""
        if self._process is None:
            return
        process, self._process = self._process, None
        with suppress(OSError, AttributeError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
        with suppress(OSError):
            assert process.stdin
            process.stdin.close()
