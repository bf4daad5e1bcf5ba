"""Options that mean the same in every command."""

from typing import Annotated

import typer

Jobs = Annotated[
    int | None, typer.Option(min=1, help="Threads to use.", show_default="all usable cores")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]
Encoding = Annotated[str, typer.Option(help="Encoding of the text files read.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
