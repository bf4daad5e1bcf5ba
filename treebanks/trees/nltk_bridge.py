"""Conversion to and from `nltk.Tree`. NLTK is slow to import, so only `to_nltk` loads it."""

from typing import TYPE_CHECKING, Any

from treebanks.support.errors import SynparseError
from treebanks.trees.tree import Tree, rebuild

if TYPE_CHECKING:
    import nltk


def to_nltk(tree: Tree) -> "nltk.Tree":
    from nltk import Tree as NltkTree

    def convert(node: Tree, children: list[Any]) -> Any:
        return NltkTree(node.full_label, children if node.word is None else [node.word])

    return rebuild(tree, convert)


def from_nltk(tree: "nltk.Tree | Tree") -> Tree:
    """The same tree, not normalised. Every word must be the only child of its tag."""
    if isinstance(tree, Tree):
        return tree
    top: list[Tree] = []
    stack = [(tree, top)]
    while stack:
        node, siblings = stack.pop()
        if not (isinstance(node, list) and hasattr(node, "label")):
            if node is tree:
                raise TypeError(f"expected an nltk.Tree, not {type(node).__name__}")
            raise SynparseError(f"{node!r} in a tree is not a word under a tag of its own")
        label = str(node.label())
        if len(node) == 1 and isinstance(node[0], str):
            if not node[0]:
                raise SynparseError(f"an empty word under the tag {label}")
            siblings.append(Tree(label, (), node[0]))
        else:
            children: list[Tree] = []
            siblings.append(Tree(label, children))
            stack.extend((child, children) for child in reversed(node))
    return top[0]
