"""Packed forests of trees. A gold tree is a forest with one derivation."""

from typing import NamedTuple

import numpy as np

from treebanks.support.jit import kernel

PARENT, RULE, LEFT, RIGHT = range(4)  # the columns of edges
SYMBOL, START, END = range(3)  # the columns of items; a span is the words START to END - 1
NOTHING, TOP = 0, 1  # in a sentence's forest: the right child of unary edges, and the root item


class Forest(NamedTuple):
    """An item's edges are adjacent, and come before the edges of its children."""

    edges: np.ndarray  # int32 [edges, 4]
    items: np.ndarray  # int32 [items, 3]
    leaves: np.ndarray  # int32 [leaves]: the items that are a tag over a word


@kernel
def _keep_edges(forest: Forest, keep: np.ndarray, pruned: Forest, names: np.ndarray) -> tuple:
    edges, items, leaves = forest
    edge_count, item_count, leaf_count = 0, TOP + 1, 0
    for edge in range(len(edges)):
        if not keep[edge] or names[edges[edge, PARENT]] < 0:
            continue
        for column in (PARENT, LEFT, RIGHT):
            item = edges[edge, column]
            if names[item] < 0:
                names[item] = item_count
                item_count += 1
            pruned.edges[edge_count, column] = names[item]
        pruned.edges[edge_count, RULE] = edges[edge, RULE]
        edge_count += 1
    for item in range(len(items)):
        if names[item] >= 0:
            for column in (SYMBOL, START, END):
                pruned.items[names[item], column] = items[item, column]
    for leaf in range(len(leaves)):
        if names[leaves[leaf]] >= 0:
            pruned.leaves[leaf_count] = leaf
            leaf_count += 1
    return edge_count, item_count, leaf_count


def prune(forest: Forest, keep: np.ndarray) -> tuple[Forest, np.ndarray]:
    """The part of a sentence's forest that the root reaches by edges marked in `keep` [edges].

    Also returns which of the old leaves are left, as positions in `forest.leaves`.
    """
    names = np.full(len(forest.items), -1, np.int32)
    names[NOTHING], names[TOP] = NOTHING, TOP
    room = Forest(*map(np.empty_like, forest))
    edges, items, leaves = _keep_edges(forest, keep, room, names)
    kept = room.leaves[:leaves]
    return Forest(room.edges[:edges], room.items[:items], names[forest.leaves[kept]]), kept
