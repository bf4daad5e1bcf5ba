"""How a command ends on Ctrl-C, SIGTERM or SIGHUP: tidily, at once, with the signal's status."""

import _thread
import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_SECONDS_BETWEEN_TRIES = 0.1
_TRIES = 100


def run_interruptibly(program: Callable[[], None]) -> None:
    """Run the whole of this process's work. Each signal unwinds it as a `KeyboardInterrupt`."""
    received: list[signal.Signals] = []
    running = True

    def interrupt(number: int, _: object) -> None:
        if not received:
            if not running:
                os._exit(128 + number)
            received.append(signal.Signals(number))
            # A finaliser, or a C extension whose import is cut short, would print the interrupt.
            sys.unraisablehook, sys.excepthook = (lambda _: None), (lambda *_: None)
            _thread.start_new_thread(_insist, (received[0],))  # `threading` would take locks
        if running and sys.exception() is None:  # a second signal must not cut the tidying short
            raise KeyboardInterrupt

    try:
        try:
            for number in _SIGNALS:
                if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                    signal.signal(number, interrupt)
            program()
        finally:
            running = False
    except BaseException:  # an import may turn the interrupt into an error of its own
        if not received:
            raise
    if received:
        gc.collect()  # closes any writer that was between its `yield` and its `with`
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(128 + received[0])  # without waiting for threads that compute or compile


def _insist(number: signal.Signals) -> None:
    """An interrupt is lost if it is raised in a finaliser, and tidying may hang on a full pipe."""
    for _ in range(_TRIES):
        time.sleep(_SECONDS_BETWEEN_TRIES)
        _thread.interrupt_main(number)
    os._exit(128 + number)
