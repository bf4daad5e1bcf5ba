"""The Typer application that holds the commands."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from treebanks.support.files import check_output
from treebanks.support.version import __version__

_SEVERAL = ("--tags", "--text")  # options of several values
_PATHS_AS_TYPED = {"test", "spec"}  # the arguments that name a file in a plain string


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Read `--tags a b` as `--tags a --tags b`: Typer has no option of several values."""
        spread: list[str] = []
        for argument in args:
            if len(spread) > 1 and spread[-2] in _SEVERAL and not argument.startswith("-"):
                spread.append(spread[-2])
            spread += argument.split("=", 1) if argument.split("=")[0] in _SEVERAL else [argument]
        return super().parse_args(ctx, spread)


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Standard output must not lead into a file that the command reads."""

    @wraps(command)
    def run(**options: Any) -> None:
        if options.get("output") is None:
            lists = (value if isinstance(value, list) else [value] for value in options.values())
            paths = [value for values in lists for value in values if isinstance(value, Path)]
            check_output(None, [*paths, *map(options.get, _PATHS_AS_TYPED)])
        command(**options)

    return run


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
            app.command(name, cls=_Command)(_guarded(command))
    return app
