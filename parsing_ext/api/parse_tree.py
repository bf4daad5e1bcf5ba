"""The trees that the library returns. Importing this module loads NLTK, which is slow."""

from typing import Any

import nltk

from treebanks.text.sentence import Parse
from treebanks.trees.nltk_bridge import to_nltk


class ParseTree(nltk.Tree):
    """An `nltk.Tree` whose copies keep their attributes. It equals a plain tree of its shape.

    The root has `score`, `offsets`, `fallback`, `tags_ignored` and `unknown_tags`, and each
    phrase has a `confidence`.
    """

    __module__ = "synparse"  # the name that users' pickles hold

    def copy(self, deep: bool = False) -> "ParseTree":
        copied = super().copy(deep)
        pairs = zip(self.subtrees(), copied.subtrees(), strict=True) if deep else [(self, copied)]
        for node, twin in pairs:
            attributes = vars(node).items()
            vars(twin).update({k: v.copy() if isinstance(v, list) else v for k, v in attributes})
        return copied

    def __eq__(self, other: Any) -> bool:
        comparable = type(other) in (nltk.Tree, ParseTree)
        return comparable and self.label() == other.label() and list.__eq__(self, other)

    def __repr__(self) -> str:
        return super().__repr__().removeprefix("Parse")


def to_parse_tree(parse: Parse) -> ParseTree:
    assert parse.tree is not None
    tree = to_nltk(parse.tree, ParseTree)
    tree.score, tree.offsets, tree.fallback = parse.score, parse.sentence.offsets, parse.fallback
    tree.tags_ignored, tree.unknown_tags = parse.tags_ignored, parse.unknown_tags
    return tree
