"""Binarising trees. Each function makes new phrases and shares the leaves."""

from collections.abc import Callable, Sequence

from treebanks.tree import Tree

INTERMEDIATE = "@"


def binarise(tree: Tree) -> Tree:
    """Branch to the left: X -> A B C D becomes X -> @X D, @X -> @X C and @X -> A B."""
    return _rebuild(tree, lambda node: _branch_left(node.label, node.children))


def binary_children(node: Tree) -> Sequence[Tree]:
    """A phrase's children after `collapse_repeats` and `binarise`, with no copy of the tree."""
    return _branch_left(node.label, _below_repeats(node))


def collapse_repeats(tree: Tree) -> Tree:
    """Merge each phrase with an only child that is a phrase of the same label."""
    return _rebuild(tree, _below_repeats)


def _rebuild(tree: Tree, new_children: Callable[[Tree], Sequence[Tree]]) -> Tree:
    """Copy from the top down, asking `new_children` for the children of each phrase."""
    if tree.word is not None:
        return tree
    root = Tree(tree.label, tree.children)
    stack = [root]
    while stack:
        node = stack.pop()
        children = []
        for child in new_children(node):
            if child.word is None:
                child = Tree(child.label, child.children)
                stack.append(child)
            children.append(child)
        node.children = children
    return root


def _branch_left(parent: str, children: Sequence[Tree]) -> Sequence[Tree]:
    if len(children) <= 2:
        return children
    left, *middle, last = children
    label = INTERMEDIATE + parent
    for child in middle:
        left = Tree(label, (left, child))
    return left, last


def _below_repeats(node: Tree) -> Sequence[Tree]:
    children = node.children
    while len(children) == 1 and children[0].word is None and children[0].label == node.label:
        children = children[0].children
    return children
