"""Reading and writing treebanks as users see them, in `nltk.Tree`s."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from treebanks.formats import read_trees as reader
from treebanks.formats.write_trees import format_tree
from treebanks.support.files import DEFAULT_ENCODING, StrPath, write_text
from treebanks.trees.nltk_bridge import from_nltk, to_nltk

if TYPE_CHECKING:
    import nltk


def read_trees(
    source: reader.TreeSource,
    *,
    encoding: str = DEFAULT_ENCODING,
    limit: int | None = None,
    sections: str | None = None,
    skip_invalid: bool = False,
) -> Iterator["nltk.Tree"]:
    """Stream the normalised trees of files or folders, or normalise trees in memory.

    `limit` keeps the first trees, `sections` chooses Penn Treebank sections such as "02-21",
    and `skip_invalid` leaves out malformed trees instead of raising.
    """
    trees = reader.read_trees(
        source, encoding=encoding, limit=limit, sections=sections, skip_invalid=skip_invalid
    )
    return map(to_nltk, trees)


def write_trees(trees: Iterable[Any], path: StrPath, *, pretty: bool = False) -> None:
    """Write `nltk.Tree`s, one per line or indented. The file appears whole or not at all."""
    with write_text(path) as stream:
        for tree in [trees] if hasattr(trees, "label") else trees:
            stream.write(format_tree(from_nltk(tree), pretty=pretty) + "\n")
