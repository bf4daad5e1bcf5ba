"""`synparse plot`."""

from pathlib import Path
from typing import Annotated

import typer

from synparse.cli.options import Encoding
from synparse.cli.vector_options import (
    TAGS_OPTION,
    TagFormat,
    TagSetName,
    VectorFiles,
    VectorFormat,
    load_named,
)
from treebanks.support.files import DEFAULT_ENCODING, check_output


def command(
    vectors: VectorFiles,
    tags: Annotated[list[Path], TAGS_OPTION],
    output: Annotated[Path, typer.Option(help="The picture: .png, .svg or .pdf.")],
    tag_set: TagSetName = None,
    tag_format: TagFormat = None,
    format: VectorFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Draw spaces on two principal components, coloured by category.

    Example: synparse plot words.vec --tags train.mrg --output words.png
    """
    check_output(output, [vectors, tags, tag_set])

    from embeddings.measures.picture import picture_format, plot_vectors
    from treebanks.formats.read_tagged import count_tags

    picture_format(output)
    counts = count_tags(tags, format=tag_format, encoding=encoding)
    plot_vectors(load_named(vectors, format, encoding), counts, output, tag_set=tag_set)
