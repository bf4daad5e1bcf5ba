"""Ways to make trees that only tests need."""

import io

from treebanks.formats.brackets import read_brackets
from treebanks.trees.annotation import recognise
from treebanks.trees.binarise import INTERMEDIATE, binary_children
from treebanks.trees.normalise import normalise
from treebanks.trees.tree import Tree


def parse_tree(text):
    batches = read_brackets(io.StringIO(text, newline=None), "the text")
    (tree,) = [tree for arrays in batches for tree in normalise(recognise(arrays)).trees()]
    return tree


def binarise(tree):
    return _rebuild(tree, binary_children)


def unbinarise(tree):
    """The inverse of `binarise`, but for X over X."""
    return _rebuild(tree, _without_intermediates)


def collapse_repeats(tree):
    return unbinarise(binarise(tree))


def _rebuild(tree, new_children):
    root = Tree(tree.label, tree.children, tree.word)
    for node in root.nodes():
        node.children = [Tree(c.label, c.children, c.word) for c in new_children(node)]
    return root


def _without_intermediates(node):
    children = []
    stack = list(reversed(node.children))
    while stack:
        child = stack.pop()
        if child.word is None and child.label.startswith(INTERMEDIATE):
            stack.extend(reversed(child.children))
        else:
            children.append(child)
    return children
