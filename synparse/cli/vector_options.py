"""Options of the commands that measure word vectors."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from treebanks.support.files import list_files

if TYPE_CHECKING:
    from treebanks.vectors.word_vectors import WordVectors

VectorFiles = Annotated[list[Path], typer.Argument(metavar="VECTORS...", help="Files of vectors.")]
VectorFormat = Annotated[
    str | None,
    typer.Option(
        "--format",
        help="Of the vectors: text, binary, fasttext, senna or gensim (a pickle: trust it first).",
        show_default="what the file shows",
    ),
]
TAGS_OPTION = typer.Option(
    metavar="TAGGED...", help="Treebanks, BNC XML, CoNLL-U or word/TAG text: files or folders."
)
TagFormat = Annotated[
    str | None,
    typer.Option(
        help="treebank, bnc, conllu, conllu-xpos or slash.", show_default="what the file shows"
    ),
]
TagSetName = Annotated[
    str | None,
    typer.Option(
        help="penn, c5, brown, universal, french, or a file of major classes.",
        show_default="the one that fits",
    ),
]


def load_named(paths: list[Path], format: str | None, encoding: str) -> dict[str, "WordVectors"]:
    """Each space under its path; a path given again gets its position too."""
    from embeddings.files.load_save import load_vectors

    list_files(paths)  # a missing file is reported before any long load
    return {
        f"{path} ({place + 1})" if path in paths[:place] else str(path): load_vectors(
            path, format=format, encoding=encoding
        )
        for place, path in enumerate(paths)
    }
