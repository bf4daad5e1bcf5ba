"""`synparse inspect`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Json


def command(
    model: Annotated[
        Path | None, typer.Argument(help="A model file.", show_default="the bundled English model")
    ] = None,
    top_words: Annotated[int, typer.Option(min=1, help="Words to show for each substate.")] = 5,
    as_json: Json = False,
) -> None:
    """Show a model's settings, the substates of each symbol and their top words.

    Example: synparse inspect parser.model
    """
    from parsing_ext.api.description import format_description
    from parsing_ext.api.parser import Parser

    found = Parser.load(model).inspect(top_words)
    print(json.dumps(found, indent=2, ensure_ascii=False) if as_json else format_description(found))
