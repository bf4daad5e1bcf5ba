"""`synparse neighbours`."""

from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Encoding, Json
from synparse.cli.vector_options import TAGS_OPTION, TagFormat, VectorFormat, tags_command
from treebanks.support.files import DEFAULT_ENCODING

command = tags_command()


@command.callback()
def neighbours(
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
    import json
    from dataclasses import asdict

    from embeddings.files.load_save import load_vectors
    from embeddings.measures.word_neighbours import word_neighbours
    from synparse.cli.vector_text import neighbours_report
    from treebanks.formats.read_tagged import count_tags

    counts = count_tags(tags, format=tag_format, encoding=encoding) if tags else None
    space = load_vectors(vectors, format=format, encoding=encoding)
    results = word_neighbours(space, words, counts, count=count)
    if as_json:
        print(json.dumps([asdict(result) for result in results], indent=2, ensure_ascii=False))
    else:
        print(neighbours_report(results))
