"""Reading and writing treebanks as users see them, in `nltk.Tree`s."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from treebanks.formats import read_trees as reader
from treebanks.formats import whole_trees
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


def read_whole_trees(
    source: StrPath | Iterable[StrPath],
    *,
    encoding: str = DEFAULT_ENCODING,
    sections: str | None = None,
    skip_invalid: bool = False,
) -> Iterator["nltk.Tree"]:
    """Stream every tree of files or folders as it is written, with all its annotation.

    Each has the attributes `id`, `words` (as `read_trees` gives them), `comments` (those above
    it) and `closing_comments` (those below a file's last tree).
    """
    for whole in whole_trees.read_whole_trees(
        source, encoding=encoding, sections=sections, skip_invalid=skip_invalid
    ):
        tree = to_nltk(whole.tree)
        tree.id, tree.words = whole.id, whole.words
        tree.comments, tree.closing_comments = whole.comments, whole.closing_comments
        yield tree


def write_whole_trees(trees: Iterable[Any], path: StrPath, *, pretty: bool = True) -> None:
    """Write `nltk.Tree`s with their comments, indented as in a .psd corpus or one per line."""
    with write_text(path) as stream:
        for place, tree in enumerate([trees] if hasattr(trees, "label") else trees):
            above, below = getattr(tree, "comments", ()), getattr(tree, "closing_comments", ())
            text = whole_trees.format_whole(from_nltk(tree), above, below, pretty, not place)
            stream.write(text)
