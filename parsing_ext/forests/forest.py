"""Packed forests of trees. A gold tree is a forest with one derivation."""

from typing import NamedTuple

import numpy as np

from treebanks.kernels.arrays import empty
from treebanks.kernels.jit import helper, kernel

PARENT, RULE, LEFT, RIGHT = range(4)  # the columns of edges
SYMBOL, START, END = range(3)  # the columns of items; a span is the words START to END - 1
NOTHING, TOP = 0, 1  # in a sentence's forest: the right child of unary edges, and the root item


class Forest(NamedTuple):
    """An item's edges are adjacent, and come before the edges of its children."""

    edges: np.ndarray  # int32 [edges, 4]
    items: np.ndarray  # int32 [items, 3]
    leaves: np.ndarray  # int32 [leaves]: the items that are a tag over a word


@helper
def cell_of(words: int, start: int, end: int) -> int:
    """Spans are numbered as `np.triu_indices(words + 1, 1)` lists them."""
    return start * words - (start * (start - 1) >> 1) + end - start - 1


@kernel
def prune(forest: Forest, posteriors: np.ndarray, least: float) -> tuple[Forest, np.ndarray]:
    """What the root reaches by the edges whose `posteriors` [edges] are above `least`.

    Also returns which of the old leaves are left, as positions in `forest.leaves`.
    """
    edges, items, leaves = forest
    new_edges, new_items = empty(edges.shape, np.int32), empty(items.shape, np.int32)
    new_leaves, kept = empty(len(leaves), np.int32), empty(len(leaves), np.int64)
    names = empty(len(items), np.int32)
    for item in range(len(items)):
        names[item] = item if item <= TOP else -1
    edge_count, item_count, leaf_count = 0, TOP + 1, 0
    for edge in range(len(edges)):
        if not posteriors[edge] > np.float32(least) or names[edges[edge, PARENT]] < 0:
            continue
        for column in (PARENT, LEFT, RIGHT):
            item = edges[edge, column]
            if names[item] < 0:
                names[item] = item_count
                item_count += 1
            new_edges[edge_count, column] = names[item]
        new_edges[edge_count, RULE] = edges[edge, RULE]
        edge_count += 1
    for item in range(len(items)):
        if names[item] >= 0:
            for column in (SYMBOL, START, END):
                new_items[names[item], column] = items[item, column]
    for leaf in range(len(leaves)):
        if names[leaves[leaf]] >= 0:
            new_leaves[leaf_count], kept[leaf_count] = names[leaves[leaf]], leaf
            leaf_count += 1
    pruned = Forest(new_edges[:edge_count], new_items[:item_count], new_leaves[:leaf_count])
    return pruned, kept[:leaf_count]


@kernel
def tagged(forest: Forest, first_tag: int) -> tuple[np.ndarray, np.ndarray]:
    """The position and the tag of each leaf, int64 [leaves]."""
    positions, tags = empty(len(forest.leaves), np.int64), empty(len(forest.leaves), np.int64)
    for leaf in range(len(forest.leaves)):
        item = forest.leaves[leaf]
        positions[leaf] = forest.items[item, START]
        tags[leaf] = forest.items[item, SYMBOL] - first_tag
    return positions, tags
