"""`synparse neighbours`."""

from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Encoding, Json
from synparse.cli.vector_options import TAGS_OPTION, TagFormat, VectorFormat
from treebanks.support.files import DEFAULT_ENCODING


def command(
    vectors: Annotated[Path, typer.Argument(help="A file of vectors.")],
    words: Annotated[list[str], typer.Argument(help="The words to look up.")],
    tags: Annotated[list[Path] | None, TAGS_OPTION] = None,
    count: Annotated[int, typer.Option(min=1, help="Neighbours of each word.")] = 10,
    tag_format: TagFormat = None,
    format: VectorFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
    as_json: Json = False,
) -> None:
    """List a word's nearest neighbours, with their tags.

    Example: synparse neighbours words.vec the --tags train.mrg
    """
    from embeddings.files.load_save import load_vectors
    from embeddings.measures.word_neighbours import word_neighbours
    from synparse.cli.vector_text import json_report, neighbours_report
    from treebanks.formats.read_tagged import count_tags

    counts = count_tags(tags, format=tag_format, encoding=encoding) if tags else None
    space = load_vectors(vectors, format=format, encoding=encoding)
    results = word_neighbours(space, words, counts, count=count)
    print(json_report(results, ensure_ascii=False) if as_json else neighbours_report(results))
