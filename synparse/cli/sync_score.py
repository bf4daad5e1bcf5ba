"""`synparse sync-score`."""

from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Encoding, Jobs, Json
from synparse.cli.vector_options import (
    TAGS_OPTION,
    TagFormat,
    TagSetName,
    VectorFiles,
    VectorFormat,
    load_named,
)
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING


def command(
    vectors: VectorFiles,
    tags: Annotated[list[Path], TAGS_OPTION],
    neighbours: Annotated[
        str,
        typer.Option(metavar="N[,N...]", help="Neighbourhood sizes; the first is the main one."),
    ] = "200",
    bands: Annotated[bool, typer.Option("--bands", help="Score each frequency band.")] = False,
    band_edges: Annotated[
        str | None,
        typer.Option(
            metavar="N,N...", help="The least count of each band.", show_default="the paper's"
        ),
    ] = None,
    by_tag: Annotated[bool, typer.Option("--by-tag", help="Score each major tag.")] = False,
    tag_set: TagSetName = None,
    tag_format: TagFormat = None,
    format: VectorFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Measure how often a word's neighbours share its tag.

    Several spaces are compared on the words that all of them have.

    Example: synparse sync-score words.vec --tags train.mrg
    """
    from embeddings.measures.sync_score import PAPER_BANDS, sync_scores
    from synparse.cli.vector_text import json_report, sync_report
    from treebanks.formats.read_tagged import count_tags

    sizes = _numbers(neighbours, "--neighbours")
    edges = _numbers(band_edges, "--band-edges") if band_edges else PAPER_BANDS if bands else None
    counts = count_tags(tags, format=tag_format, encoding=encoding)
    spaces = load_named(vectors, format, encoding)
    results = sync_scores(spaces, counts, neighbours=sizes, bands=edges, tag_set=tag_set, jobs=jobs)
    print(json_report(results) if as_json else sync_report(results, edges is not None, by_tag))


def _numbers(text: str, option: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and int(part) > 0 for part in parts):
        raise SynparseError(f"{option} takes numbers from 1 up, such as 50,200, not {text!r}")
    return [int(part) for part in parts]
