"""The k best derivations of a forest whose edges and leaves have additive scores."""

from typing import NamedTuple

import numpy as np

from parsing_ext.forests.forest import (
    END,
    LEFT,
    NOTHING,
    PARENT,
    RIGHT,
    RULE,
    START,
    SYMBOL,
    TOP,
    Forest,
    cell_of,
)
from parsing_ext.grammar.skeleton import NO_CHILD
from treebanks.kernels.arrays import empty, zeros
from treebanks.kernels.jit import kernel


class Ranking(NamedTuple):
    """Each item's k best derivations."""

    scores: np.ndarray  # float64 [items, k]; minus infinity where there are fewer
    backs: np.ndarray  # int32 [items, k, 3]: the edge, or -1 at a leaf, and its children's ranks

    def best_scores(self) -> list[float]:
        return [score for score in self.scores[TOP].tolist() if score > -np.inf]


@kernel
def rank_derivations(forest: Forest, gains: np.ndarray, leaf_gains: np.ndarray, k: int) -> Ranking:
    """`gains` is float64 [edges] and `leaf_gains` float64 [leaves]."""
    edges, items, leaves = forest
    scores, backs = empty((len(items), k), np.float64), empty((len(items), k, 3), np.int32)
    for item in range(len(items)):
        for rank in range(k):
            scores[item, rank], backs[item, rank, 0] = -np.inf, -1
    scores[NOTHING, 0] = 0
    for leaf in range(len(leaves)):
        scores[leaves[leaf], 0] = leaf_gains[leaf]
    for edge in range(len(edges) - 1, -1, -1):
        parent, left, right = edges[edge, PARENT], edges[edge, LEFT], edges[edge, RIGHT]
        for a in range(k):
            for b in range(k // (a + 1)):  # (a + 1)(b + 1) − 1 pairs are at least as good
                score = gains[edge] + scores[left, a] + scores[right, b]
                if not score > scores[parent, k - 1]:
                    break
                rank = k - 1
                while rank > 0 and score > scores[parent, rank - 1]:
                    scores[parent, rank] = scores[parent, rank - 1]
                    for column in range(3):
                        backs[parent, rank, column] = backs[parent, rank - 1, column]
                    rank -= 1
                scores[parent, rank] = score
                backs[parent, rank, 0], backs[parent, rank, 1], backs[parent, rank, 2] = edge, a, b
    return Ranking(scores, backs)


@kernel
def unfold(
    forest: Forest, backs: np.ndarray, rank: int, opened: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The phrases and tags under that rank's root, parents first, as items: int32 [nodes, 3].

    Also returns each phrase's entry in `table` [cells, phrases], float64 [nodes].
    `opened` holds each rule's phrase symbols, int32 [rules, most], padded with NO_CHILD.
    """
    edges, items, _ = forest
    words = items[TOP, END]
    nodes = empty((words + 3 * words * opened.shape[1], 3), np.int32)
    posteriors = zeros(len(nodes), np.float64)
    stack = empty((words + 1, 2), np.int32)
    stack[0, 0], stack[0, 1] = TOP, rank
    depth, count = 1, 0
    while depth:
        depth -= 1
        item, rank = stack[depth, 0], stack[depth, 1]
        edge = backs[item, rank, 0]
        for place in range(1 if edge < 0 else opened.shape[1]):
            symbol = items[item, SYMBOL] if edge < 0 else opened[edges[edge, RULE], place]
            if symbol != NO_CHILD:
                start, end = items[item, START], items[item, END]
                nodes[count, SYMBOL], nodes[count, START], nodes[count, END] = symbol, start, end
                if edge >= 0:
                    posteriors[count] = table[cell_of(words, start, end), symbol - 1]
                count += 1
        for side in range(1, -1, -1):
            if edge >= 0 and edges[edge, LEFT + side] != NOTHING:
                stack[depth, 0] = edges[edge, LEFT + side]
                stack[depth, 1] = backs[item, rank, 1 + side]
                depth += 1
    return nodes[:count], posteriors[:count]
