"""`synparse data`: list and download open treebanks, text and word benchmarks."""

from typing import Annotated

import typer

command = typer.Typer(
    no_args_is_help=True,
    help="List and download open treebanks, text and benchmarks.\n\nExample: synparse data list",
)


@command.command("list")
def list_command() -> None:
    """Show each data set, its licence, and where it is or how to get it.

    Example: synparse data list
    """
    from treebanks.data.catalogue import list_data

    for dataset in list_data():
        absent = "to download" if dataset.recipe else "to get by hand"
        print(f"{dataset.name:16}{dataset.about} ({dataset.licence})")
        print(f"{'':16}{dataset.location or absent}")


@command.command("get")
def get_command(
    name: Annotated[str, typer.Argument(help="A name from `synparse data list`.")],
) -> None:
    """Print a data set's path, after downloading it unless $SYNPARSE_DATA or the cache has it.

    Example: synparse data get craft
    """
    from treebanks.data.catalogue import get_data

    print(get_data(name))
