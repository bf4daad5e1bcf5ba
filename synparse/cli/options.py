"""Options that mean the same in every command."""

from typing import Annotated

import typer

Jobs = Annotated[
    int | None, typer.Option(min=1, help="Threads to use.", show_default="all usable cores")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]
Encoding = Annotated[str, typer.Option(help="Encoding of the text files read.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Sections = Annotated[
    str | None,
    typer.Option(help="Penn Treebank sections to read from a folder, such as 02-21 or 00,22."),
]
SkipInvalid = Annotated[
    bool,
    typer.Option("--skip-invalid", help="Leave out malformed trees, and list them on stderr."),
]
