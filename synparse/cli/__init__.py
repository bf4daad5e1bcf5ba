"""The command line. Each command imports its machinery only when it runs."""

import atexit
import gc
import io
import sys
from functools import partial

from synparse.cli.flags import FlagNames
from treebanks.support.errors import SynparseError
from treebanks.support.interrupts import run_interruptibly
from treebanks.support.progress import discard_rest, log, show_progress

# Each is a module here, with `_` for `-`, whose `command` is a function or a group of commands.
COMMANDS: list[str] = [
    "parse",
    "train",
    "inspect",
    "evalb",
    "embed",
    "sync-score",
    "word-benchmarks",
    "neighbours",
    "plot",
    "study",
    "data",
    "demo",
    "warm-up",
]


def main(arguments: list[str] | None = None) -> None:
    """Run one command. A user's mistake ends in one line and a non-zero status."""
    if arguments is None:  # the process is ours, and so are its signals
        run_interruptibly(partial(main, sys.argv[1:]))
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # for file names
    gc.set_threshold(100_000)  # imports and trees make many objects and next to no garbage
    atexit.register(_skip_last_collection)
    show_progress()
    log.addFilter(flags := FlagNames(_commands(arguments)))
    try:
        try:
            _run(arguments)
        finally:
            _flush()
    except (SynparseError, OSError) as error:
        log.error(f"synparse: {error}")
        sys.exit(1)
    except MemoryError:
        log.error("synparse: out of memory; try a smaller input or fewer --jobs")
        sys.exit(1)
    finally:
        show_progress(False)
        log.removeFilter(flags)


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # which torch loads, and which would report leaks
        gc.freeze()


def _commands(arguments: list[str]) -> list[str]:
    """Only the one that is named needs loading."""
    return [name for name in arguments[:1] if name in COMMANDS] or COMMANDS


def _run(arguments: list[str]) -> None:
    from synparse.cli.app import build_app  # only now that Ctrl-C is answered

    try:
        build_app(_commands(arguments))(arguments, prog_name="synparse")
    except SystemExit as stop:
        # Typer makes a failure of it, but the reader, such as `head`, has all it wants.
        if not isinstance(stop.__context__, BrokenPipeError):
            raise
        discard_rest(sys.stdout)


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        discard_rest(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise
