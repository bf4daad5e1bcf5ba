"""`synparse parse`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Encoding, Jobs, Sections
from treebanks.support.files import DEFAULT_ENCODING, STANDARD_STREAM, check_output


def command(
    file: Annotated[Path, typer.Argument(help="What to parse; - is standard input.")] = Path(
        STANDARD_STREAM
    ),
    model: Annotated[
        Path | None, typer.Option(help="A model file.", show_default="the bundled English model")
    ] = None,
    kind: Annotated[
        str, typer.Option("--input", help="text, lines, tokens, tagged, trees, jsonl or records.")
    ] = "text",
    text_field: Annotated[
        str | None, typer.Option(help="The records' field to parse.", show_default="text")
    ] = None,
    layout: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="ptb, pretty, psd, jsonl, csv or svg.",
            show_default="what --output's name says; else ptb, or jsonl for records",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="The file to write.", show_default="standard output")
    ] = None,
    phrases: Annotated[
        list[str] | None,
        typer.Option(help="The labels that csv and jsonl list, such as NP,S.", show_default="all"),
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(
            help="plain, or full: with function tags.", show_default="plain; full for psd"
        ),
    ] = None,
    empties: Annotated[
        bool | None,
        typer.Option(
            "--empties/--no-empties",
            help="Restore traces and other empty elements.",
            show_default="only for psd",
        ),
    ] = None,
    review: Annotated[
        Path | None, typer.Option(help="Also write a table of the sentences, least sure first.")
    ] = None,
    k_best: Annotated[int, typer.Option(help="Trees for each sentence, with scores.")] = 1,
    fast: Annotated[
        bool, typer.Option("--fast", help="Use only the model's first grammar, and prune harder.")
    ] = False,
    decoder: Annotated[str, typer.Option(help="brackets or max-rule.")] = "brackets",
    sections: Sections = None,
    skip_invalid: Annotated[
        bool,
        typer.Option("--skip-invalid", help="Leave out malformed input, and list it on stderr."),
    ] = False,
    jobs: Jobs = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Parse text into phrase-structure trees.

    Example: echo "Owls hunt mice." | synparse parse
    """
    for written in [output, review] if review else [output]:
        check_output(written, [file, model or Path(__file__).parent.with_name("english.model")])
    if str(file) == STANDARD_STREAM and sys.stdin.isatty():
        jobs = 1  # threads read ahead, and a person waits for each tree before typing more

    from parsing_ext.api.parser import Parser

    Parser.load(model).parse_file(
        file,
        output or STANDARD_STREAM,
        input=kind,
        format=layout,
        text_field=text_field,
        phrases=phrases or (),
        review=review,
        k_best=k_best,
        encoding=encoding,
        sections=sections,
        skip_invalid=skip_invalid,
        jobs=jobs,
        fast=fast,
        decoder=decoder,
        labels=labels,
        empties=empties,
    )
