"""Ways to make trees that only tests need."""

import io

from treebanks.binarise import INTERMEDIATE, _rebuild
from treebanks.brackets import read_brackets
from treebanks.normalise import normalise


def parse_tree(text):
    forests = read_brackets(io.StringIO(text, newline=None), "the text")
    (tree,) = [tree for forest in forests for tree in normalise(forest).trees()]
    return tree


def unbinarise(tree):
    """The exact inverse of `binarise`."""
    return _rebuild(tree, _without_intermediates)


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
