"""`synparse inspect`."""

import json
from pathlib import Path
from typing import Annotated, Any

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
    from parsing_ext.api.parser import Parser

    found = Parser.load(model).inspect(top_words)
    print(json.dumps(found, indent=2, ensure_ascii=False) if as_json else format_description(found))


def format_description(description: dict[str, Any]) -> str:
    sections = {
        "Settings": description["settings"],
        "Training data": description["data"],
        "Substates of phrases in the first grammar": description["phrases"],
        "Top words of each tag's substates": {
            f"{tag}_{substate}": " ".join(words)
            for tag, substates in description["tags"].items()
            for substate, words in enumerate(substates)
        },
    }
    return "\n\n".join(
        "\n".join([title, *(f"  {name:<14} {value}" for name, value in rows.items())])
        for title, rows in sections.items()
    )
