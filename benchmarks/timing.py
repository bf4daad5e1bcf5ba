"""Timing a whole process on a fixed number of cores (Linux)."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

_LONG_RUN = 12
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


class Timing(NamedTuple):
    wall: float  # seconds
    cpu: float  # seconds, user and system
    peak_mb: float  # resident; Linux counts at least the caller's size at the fork


def run(
    command: Sequence[object],
    *,
    stdin: Path | None = None,
    stdout: Path | None = None,
    cores: int = 1,
    stop_after: float | None = None,
) -> Timing:
    """Run a command pinned to `cores` cores. A failure raises, with the end of its stderr.

    Being stopped after `stop_after` seconds is no failure.
    """
    usable = sorted(os.sched_getaffinity(0))
    if not 1 <= cores <= len(usable):
        raise ValueError(f"cannot run on {cores} cores; {len(usable)} are usable")
    arguments = [str(argument) for argument in command]
    with (
        (stdin or Path(os.devnull)).open("rb") as source,
        (stdout or Path(os.devnull)).open("wb") as sink,
        tempfile.TemporaryFile() as errors,
    ):
        started = time.perf_counter()
        process = subprocess.Popen(
            arguments,
            stdin=source,
            stdout=sink,
            stderr=errors,
            env=os.environ | dict.fromkeys(_THREAD_LIMITS, str(cores)),
            preexec_fn=lambda: os.sched_setaffinity(0, usable[:cores]),
        )
        stopper = threading.Timer(
            stop_after or threading.TIMEOUT_MAX, os.kill, (process.pid, signal.SIGKILL)
        )
        stopper.daemon = True
        stopper.start()
        _, status, usage = os.wait4(process.pid, 0)
        stopper.cancel()
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode and not (stop_after and wall >= stop_after):
            errors.seek(0)
            tail = errors.read()[-2000:].decode(errors="replace")
            raise RuntimeError(f"{' '.join(arguments)} exited with {process.returncode}:\n{tail}")
    return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def typical(command: Sequence[object], **options: Any) -> Timing:
    """The middle one of three runs, or the only one if it takes over `_LONG_RUN` seconds."""
    first = run(command, **options)
    if first.wall > _LONG_RUN:
        return first
    return sorted([first, run(command, **options), run(command, **options)])[1]
