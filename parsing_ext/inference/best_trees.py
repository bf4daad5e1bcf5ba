"""The k best derivations of a forest whose edges and leaves have additive scores."""

from collections.abc import Sequence

import numpy as np

from parsing_ext.grammar.skeleton import NO_CHILD, ROOT_SYMBOL, Skeleton
from parsing_ext.inference.forest import (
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
)
from treebanks.support.jit import kernel
from treebanks.tree import Tree


@kernel
def _rank(edges: np.ndarray, gains: np.ndarray, scores: np.ndarray, backs: np.ndarray) -> None:
    """Keep each item's best `scores` [items, k]; `backs` gets their edges and children's ranks."""
    k = scores.shape[1]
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


@kernel
def _unfold(
    forest: Forest,
    backs: np.ndarray,
    rank: int,
    opened: np.ndarray,
    stack: np.ndarray,
    nodes: np.ndarray,
) -> int:
    """Fill `nodes` with the derivation of that rank, and return their number."""
    edges, items, _ = forest
    stack[0, 0], stack[0, 1] = TOP, rank
    depth, count = 1, 0
    while depth:
        depth -= 1
        item, rank = stack[depth, 0], stack[depth, 1]
        edge = backs[item, rank, 0]
        for place in range(1 if edge < 0 else opened.shape[1]):
            symbol = items[item, SYMBOL] if edge < 0 else opened[edges[edge, RULE], place]
            if symbol != NO_CHILD:
                nodes[count, SYMBOL] = symbol
                nodes[count, START], nodes[count, END] = items[item, START], items[item, END]
                count += 1
        for column, back in ((RIGHT, 2), (LEFT, 1)):
            if edge >= 0 and edges[edge, column] != NOTHING:
                stack[depth, 0], stack[depth, 1] = edges[edge, column], backs[item, rank, back]
                depth += 1
    return count


class Derivations:
    """Ranks a forest, given the gain of each edge and of each leaf."""

    def __init__(self, forest: Forest, edges: np.ndarray, leaves: np.ndarray, k: int) -> None:
        self._forest = forest
        scores = np.full((len(forest.items), k), -np.inf)
        scores[NOTHING, 0], scores[forest.leaves, 0] = 0, leaves
        self._backs = np.full((len(forest.items), k, 3), -1, np.int32)
        _rank(forest.edges, edges.astype(np.float64, copy=False), scores, self._backs)
        self.scores: list[float] = [score for score in scores[TOP].tolist() if score > -np.inf]

    def nodes(self, rank: int, opened: np.ndarray) -> np.ndarray:
        """The phrases and tags under that rank's root, parents first, as items: int32 [nodes, 3].

        `opened` holds each rule's phrase symbols, int32 [rules, most], padded with NO_CHILD.
        """
        words = self._forest.items[TOP, END]
        nodes = np.empty((words + 3 * words * opened.shape[1], 3), np.int32)
        stack = np.empty((words + 1, 2), np.int32)
        return nodes[: _unfold(self._forest, self._backs, rank, opened, stack, nodes)]


def build_tree(nodes: np.ndarray, skeleton: Skeleton, words: Sequence[str]) -> Tree:
    labels, first_tag = skeleton.labels, skeleton.first_tag
    siblings: list[Tree] = []
    above: list[tuple[list[Tree], int]] = []
    root, limit = Tree(labels[ROOT_SYMBOL], siblings), len(words)
    for symbol, start, end in nodes.tolist():
        while start >= limit:
            siblings, limit = above.pop()
        if symbol >= first_tag:
            siblings.append(Tree(labels[symbol], (), words[start]))
        else:
            children: list[Tree] = []
            siblings.append(Tree(labels[symbol], children))
            above.append((siblings, limit))
            siblings, limit = children, end
    return root
