"""Progress and notes on standard error. The library is quiet until `show_progress` is called."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

log = logging.getLogger("synparse")
log.addHandler(logging.NullHandler())

_SECONDS_BETWEEN_LINES = 10
_one_bar = threading.Lock()  # a terminal has room for one live bar; inner tasks stay silent


def discard_rest(stream: IO[str]) -> None:
    """Send what is still written to a broken standard stream nowhere, the flush at exit too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, since a live bar replaces the stream to print above itself.
        try:
            print(record.getMessage(), file=sys.stderr, flush=True)
        except BrokenPipeError:  # the work is still wanted, if its notes are not
            discard_rest(sys.stderr)


_handler = _StandardError()


def show_progress(enabled: bool = True) -> None:
    """Print progress and notes on standard error, as the command line does."""
    log.setLevel(logging.INFO if enabled else logging.NOTSET)
    (log.addHandler if enabled else log.removeHandler)(_handler)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`, which any thread may call: a bar on a terminal, lines elsewhere."""
    if _handler not in log.handlers or not _one_bar.acquire(blocking=False):
        yield lambda amount: None
        return
    try:
        with (_bar if sys.stderr.isatty() else _lines)(description, total) as advance:
            yield advance
    finally:
        _one_bar.release()


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        handle = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(handle, amount)


@contextmanager
def _lines(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    done = 0.0
    started = printed = time.monotonic()
    lock = threading.Lock()

    def advance(amount: float) -> None:
        nonlocal done, printed
        with lock:
            done += amount
            now = time.monotonic()
            if now - printed < _SECONDS_BETWEEN_LINES or not done:
                return
            printed = now
            if total:
                left = (now - started) * max(total - done, 0) / done
                log.info(f"{description}: {done / total:.0%}, about {left:.0f} s left")
            else:
                log.info(f"{description}: {done:,.0f}")

    yield advance
