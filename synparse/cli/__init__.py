"""The command line. Each command imports its machinery only when it runs."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from treebanks.support.errors import SynparseError
from treebanks.support.progress import show_progress
from treebanks.support.version import __version__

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
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"synparse {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Train word vectors and parsers, parse text, and score both.

    Example: echo "Owls hunt mice." | synparse parse
    """


def build_app(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_root, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    for name in names:
        command = import_module(f"synparse.cli.{name.replace('-', '_')}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run one command. A user's mistake ends in one line and a non-zero status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # for file names
    gc.set_threshold(100_000)  # imports and trees make many objects and next to no garbage
    atexit.register(gc.freeze)  # nor is it worth a search through them at exit
    show_progress()
    try:
        named = [name for name in arguments[:1] if name in COMMANDS]
        try:
            build_app(named or COMMANDS)(arguments, prog_name="synparse")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (SynparseError, OSError) as error:
        print(f"synparse: {error}", file=sys.stderr)
        sys.exit(1)
    except MemoryError:
        print("synparse: out of memory; try a smaller input or fewer --jobs", file=sys.stderr)
        sys.exit(1)
    finally:
        show_progress(False)
