"""Binarising trees a node at a time, with no copy."""

from collections.abc import Sequence

from treebanks.trees.tree import Tree

INTERMEDIATE = "@"


def binary_children(node: Tree) -> Sequence[Tree]:
    """A node's children with X over X merged, and at most two of them.

    Phrases branch to the left: X -> A B C D becomes X -> @X D, @X -> @X C and @X -> A B.
    """
    children = below_repeats(node)
    if len(children) <= 2:
        return children
    left, *middle, last = children
    label = INTERMEDIATE + node.label
    for child in middle:
        left = Tree(label, (left, child))
    return left, last


def below_repeats(node: Tree) -> Sequence[Tree]:
    """A node's children, once it is merged with any only child that is a phrase of its label."""
    children = node.children
    while len(children) == 1 and children[0].word is None and children[0].label == node.label:
        children = children[0].children
    return children
