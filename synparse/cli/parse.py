"""`synparse parse`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Encoding, Jobs, Sections, SkipInvalid
from treebanks.support.errors import SynparseError
from treebanks.support.files import (
    DEFAULT_ENCODING,
    STANDARD_STREAM,
    check_output,
    plain_suffix,
    write_text,
)

_FORMAT_BY_SUFFIX = {".svg": "svg", ".jsonl": "jsonl"}
_OTHER_SUFFIXES = (".json", ".pdf", ".png")  # which brackets would belie


def command(
    file: Annotated[Path, typer.Argument(help="What to parse; - is standard input.")] = Path(
        STANDARD_STREAM
    ),
    model: Annotated[
        Path | None, typer.Option(help="A model file.", show_default="the bundled English model")
    ] = None,
    kind: Annotated[
        str, typer.Option("--input", help="text, lines, tokens, tagged, trees or jsonl.")
    ] = "text",
    layout: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="ptb, pretty, jsonl or svg.",
            show_default="what --output's name says, or ptb",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="The file to write.", show_default="standard output")
    ] = None,
    k_best: Annotated[int, typer.Option(help="Trees for each sentence, with scores.")] = 1,
    fast: Annotated[
        bool, typer.Option("--fast", help="Use only the model's first grammar, and prune harder.")
    ] = False,
    decoder: Annotated[str, typer.Option(help="brackets or max-rule.")] = "brackets",
    sections: Sections = None,
    skip_invalid: SkipInvalid = False,
    jobs: Jobs = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Parse text into phrase-structure trees.

    Example: echo "Owls hunt mice." | synparse parse
    """
    check_output(output, [file, model or Path(__file__).parent.with_name("english.model")])
    suffix = plain_suffix(output or STANDARD_STREAM)
    if layout is None and suffix in _OTHER_SUFFIXES:
        raise SynparseError(f"{output}: no format writes {suffix}; use .svg, .jsonl or --format")
    layout = layout or _FORMAT_BY_SUFFIX.get(suffix, "ptb")
    if str(file) == STANDARD_STREAM and sys.stdin.isatty():
        jobs = 1  # threads read ahead, and a person waits for each tree before typing more

    from parsing_ext.api.parser import Parser, analyse
    from parsing_ext.inference.engine import Options
    from synparse.cli.parse_report import reported
    from treebanks.formats.read_sentences import read_sentences
    from treebanks.output.write_parses import write_parses

    parser = Parser.load(model)
    sentences = read_sentences(
        file,
        kind,
        parser.tokeniser,
        encoding=encoding,
        sections=sections,
        skip_invalid=skip_invalid,
    )
    parses = analyse(parser, sentences, Options(k_best, fast, decoder), jobs)
    with write_text(output) as stream:
        write_parses(reported(parses, not stream.isatty()), stream, layout, k_best=k_best)
